"""Tells without a parser which lines look like a definition of a name, and which cannot be one."""

import re
from collections.abc import Iterable

from fff_tui.match.regex import RegexTest, compile_test
from fff_tui.syntax.languages import CSS, SCSS, Language
from fff_tui.text import Span

KEYWORD = (
    r"(?:def|class|fn|func?|function|interface|trait|type(?:alias)?|mod(?:ule)?|object|record|protocol"
    r"|define|macro_rules!|alias|const|using|va[lr]|pub\S* struct|(?:const|final) \S+)"
)

# A shape is a choice of what comes before the name, from the start of its line, and a choice of what follows it.
WITHOUT_KEYWORD = (
    (
        r"\w(?:[^=(\n]|\([\d, ]+\))*[\t *&:.]",  # static __alloc_size(1) void *name(
        r"[\t ]*(?:[\w@<:][\w<>\[\],.:?*&]*[ *&.]+)*",  # public List<T> name(
    ),
    (
        r"(?: final)?[\t ]*(?:[{(<:\[][^;\n]*|/[/*].*)?$",  # a call would end in a semicolon
        r"(?: +\w+)? *=(?:[^;(\n]*|[^;\n]*[^;,\n])$",  # and so would an assignment, or in a comma within a call
        r" ?[{(:=].*(?:\}|=>|function)",  # a body on the same line
    ),
)
WITH_KEYWORD = (
    (
        rf"[\t #]*(?:[\w@()]+ )*{KEYWORD}[\t *]+(?:[(<].*[)>] )?(?:\S+[.:])?",  # func (s *Server) name
        r".*[{;] ?(?:[\w()]+ )*(?:fn|fun|class|struct|enum|impl) ",  # cfg_net! { pub struct name; }
        r"[\t ]*(?:(?:scope|task) :?|define_method\W+)|.*(?:\.prototype|exports)\.",  # scope :name, -> { all }
        r".*function\*? ",  # app.use(function name() {
        r"[\t ]*typedef.*[\t *]",  # typedef void (*name)(int);
        r"\}.* \**",  # } name;
    ),
    (
        r"[\t ]*(?:[^\w\s*&,]|, ->|$)",
        r"[\t ]+\w[^;=\n]*$",  # class name extends Base {
    ),
)

# The regexes before and after the name. An engine is asked for each pair alone, so that it can skip from name to name.
SHAPES = [(f"^(?:{'|'.join(before)})", f"(?:{'|'.join(after)})") for before, after in (WITH_KEYWORD, WITHOUT_KEYWORD)]

# In none of the languages is a name defined in these places.
NEAREST_CHARACTERS = 200  # of the line before the name
USE_LINE = re.compile(r"[\t ]*(?://|\* (?!.*\*/)[^;=(,]*\w |# (?! *define)|from \S+ import |#include\b)")
USE_AFTER = re.compile(r"\.\w|->\w")
LAST_ARGUMENT_END = re.compile(r"\)+;")
AFTER_TYPE = re.compile(r"[\t ]+(?:\*|\w+[;,)\[]|\w+ =)")  # `struct name *other`
BEFORE_USE = ("->", "== ", "!= ", "|| ", "if (", "!")
BEFORE_CALL = ("= ", "(", ").", "\treturn ", " return ")
BEFORE_ARGUMENT = (", ", "(", "| ", "*", "&", "\t", "  ")  # unlike the field in C#'s `record A(int name);`

# What follows a part of a key on its line.
AFTER_KEY = re.compile(r"[^\n:=\]]{0,300}+[:=\]]")


def shape_test(name_regex: str) -> RegexTest:
    """Builds a test of whether some line looks like a definition. It only decides which files are parsed first."""
    shapes = "|".join(f"{before}(?:{name_regex}){after}" for before, after in SHAPES)
    # With ASCII's letters alone, it compiles several times faster.
    return compile_test("(?mR)" + shapes.replace(r"\w", "[0-9A-Za-z_]"))


def may_define(text: str, names: Iterable[Span]) -> bool:
    """Returns false only if each of these names is surely a use, or in a comment."""
    return not all(_is_use(text, start, end) for start, end in names)


def may_hold_key(text: str, names: Iterable[Span], language: Language | None) -> bool:
    """Returns false only if none of these names can be in a key or a selector."""
    return any(language in (CSS, SCSS) or AFTER_KEY.match(text, end) for _, end in names)


def _is_use(text: str, start: int, end: int) -> bool:
    if USE_AFTER.match(text, end):
        return True
    _, newline, before = text[max(0, start - NEAREST_CHARACTERS) : start].rpartition("\n")
    if (newline or start <= NEAREST_CHARACTERS) and USE_LINE.match(before):
        return True
    if before.endswith(BEFORE_ARGUMENT) and LAST_ARGUMENT_END.match(text, end):
        return True
    if before.endswith("struct ") and AFTER_TYPE.match(text, end):
        return True
    if before.endswith("|| ") and text.startswith("=", end):  # as in Bash's `[[ $name ]] || name=1`
        return False
    return before.endswith(BEFORE_USE) or (text.startswith("(", end) and before.endswith(BEFORE_CALL))
