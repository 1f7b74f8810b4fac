"""Reads C and C++, whose grammars know no preprocessor.

One unexpanded macro or `#ifdef` can cost a grammar a whole struct. `Skeleton` blanks out directives, function bodies
and attribute macros, and leaves the rest where it was. The grammars then seldom fail, and have much less to read.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from fff_tui.syntax.languages import ARGUMENTS
from fff_tui.syntax.nesting import RawDefinition, decoded, dotted
from fff_tui.syntax.outline import SymbolKind
from fff_tui.text import Span

COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[^\n]*"
STRING = rb'"(?:[^"\\\n]++|\\\r?.)*+"' rb"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
RAW_STRING = rb'"(?<=R")(?P<fence>\w{0,16})\(.*?\)(?P=fence)"'
DIRECTIVE = rb"\#[ \t]*(?P<word>\w*)[ \t]*(?P<rest>(?:[^\n\\/\"]++|\\\r?.|%b|%b|[/\"])*+)" % (COMMENT, STRING)
# The look-ahead lets the search skip quickly to a character that matters.
NOT_DECLARATIONS = re.compile(rb"(?=[/\"'#])(?:%b)" % b"|".join([COMMENT, RAW_STRING, STRING, DIRECTIVE]), re.DOTALL)
EMPTY_LITERALS = {b'"': b'""', b"'": b"0"}
MACRO_NAME = re.compile(rb"[\w$\x80-\xff]+")
INCLUDED = re.compile(rb'[<"]([^>"\n]+)')
FALSE_CONDITION = re.compile(rb"0\s*(?:/[/*]|$)")

# Only its arguments tell one `TEST(Suite, Case) { ... }` from the next, so they count as part of the name.
MACRO_AS_HEAD = re.compile(rb"\s*(?<![^\n])(?:static )?([A-Z][A-Z0-9_]+%b)\s*" % ARGUMENTS)
# Whatever its spelling, `printflike(3, 4)` amid a declaration is an attribute: no function's parameters are numbers.
NUMBERED_ATTRIBUTE = re.compile(rb"(?m)^\w[\w \t*]{0,80}[ \t*](\w+\(\d[\d, ]*\))\s+[\w*]")
MODULE_LINE = re.compile(rb'(?m)^[ \t]*(?:export\s+)?(?:module|import)\b[\w\s.:<>/"]*;')
EXPORT = re.compile(
    rb"export(?<![\w.>]export)(?<!struct export)(?<!union export)(?<!enum export)"
    rb"(?:\s*(?P<block>\{)|(?=\s+[A-Za-z_\[]))"
)
# With the macros before it, which need no semicolon, as in Qt's `Q_OBJECT public slots:`.
ACCESS_LABEL = re.compile(
    rb"(?:\s*+[A-Z_][A-Z0-9_]++(?<!Q_SIGNALS)\s*+(?:%b)?)*+\s*+"
    rb"(?P<label>(?:(?:public|private|protected)(?:\s+(?:slots|Q_SLOTS))?|signals|Q_SIGNALS)\s*:)(?!:|\s*\d)"
    % ARGUMENTS
)
ATTRIBUTE = re.compile(
    rb"__(?<!define __)(?<!\w__)(?:(?:printf|scanf|aligned)\([\d, ]+\)"
    rb"|(?:init|exit|user|iomem|rcu|percpu|force|cold|weak|ref|sched"
    rb"|must_check|always_inline|(?:maybe|always)_unused|read_mostly|init(?:data|const)|ro_after_init|packed|pure)\b)"
)
STATEMENT_END = re.compile(rb"[;{}]")
BRACE = re.compile(rb"[{}]")
BEFORE_BODY = re.compile(rb"(?:\)(?:\s*(?:const|override|final|noexcept)\b)*|=)\s*$")
DEFINES_TYPE = re.compile(rb"(?:struct|union|enum|class)(?:\s+\w+)?\s*(?::[\w\s:<>,]+)?\{|typedef\s|using\s+\w+\s*=")
CPP_ONLY = re.compile(
    rb"(?m)::|^[ \t]*(?:namespace\b[\w\s]*\{|template\s*<|class\s+\w[\w\s]*[{:;]|(?:public|private):|virtual\s+[\w~])"
    rb"|\)\s*const\s*[{;]|\)\s*\{ *\}\s*\};"  # a struct's methods
)

# The words of a declaration.
MACRO_LIKE = re.compile(rb"\b(?:__\w+|_?[A-Z][A-Z0-9_]{2,}|asmlinkage|noinline\w*|notrace|noinstr|randomized_\w+)\b")
TYPE_ARGUMENTS = rb"<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
NAME_PART = rb"(?:operator\b\s*(?:\(\)|[^(]*)|~?\w+(?:\s*%b)?)" % TYPE_ARGUMENTS
POINTER_TO_FUNCTION = rb"\([\w\s]*[*&^][\w\s*]*(?:\[\w*\])?\)(?=\s*[(\[])"
WORD = re.compile(
    rb"[\s*&]*+(?P<name>(?:::)?%b(?:::\s*%b)*|%b)(?:\s*(?!%b)(?P<arguments>%b))?"
    % (NAME_PART, NAME_PART, POINTER_TO_FUNCTION, POINTER_TO_FUNCTION, ARGUMENTS)
)
AFTER_BRACKETS = re.compile(rb"\s*(?:\[[^\]]*\]\s*)+((?:\w+\s*(?:%b\s*)?)+)" % ARGUMENTS)
CALLING_CONVENTION = re.compile(rb"\(\s*(\w+)\s*\*\s*\w+\)\s*\(")  # as in `(WINAPI *name)(void)`
LABEL = re.compile(rb'(?:[^:]*\b(?:public|private|protected|signals)(?:\s+\w+)?\s*:(?!:)|\s*extern\s*"")*')
PARAMETERS = re.compile(rb"\(\s*(?:void\s*)?\)|\([^(]*?[A-Za-z_>][\s*&]+[A-Za-z_),]")

TAGS = frozenset({b"struct", b"union", b"enum"})
CPP_TAGS = frozenset({b"class", b"namespace"})  # which C is free to use as names
PRIMITIVES = frozenset(b"void char short int long float double signed unsigned bool auto".split())
QUALIFIERS = frozenset(
    b"static extern inline const volatile register typedef virtual explicit constexpr friend mutable using template "
    b"typename override final noexcept throw thread_local".split()
)

# Types of nodes in a declarator.
NAME_NODES = frozenset(
    {"identifier", "field_identifier", "type_identifier", "primitive_type", "destructor_name", "operator_name"}
)
NAMED_BY_FIELD = frozenset({"qualified_identifier", "template_function", "template_method", "template_type"})
VALUE_DECLARATORS = frozenset({"pointer_declarator", "reference_declarator", "array_declarator"})


@dataclass
class Conditional:
    branch_start: int
    is_skipped: bool
    is_unbalanced: bool = False  # an earlier branch has unmatched braces, which the others would repeat


class Skeleton:
    """A file with only its declarations left in `source`. Its macros are in `found`, and its headers in `includes`."""

    def __init__(self, content: bytes, *, is_cpp: bool) -> None:
        self.found: list[RawDefinition] = []
        self.includes: list[tuple[int, str]] = []
        self._content = content
        self._text = bytearray(content)
        self._conditionals: list[Conditional] = []
        for match in NOT_DECLARATIONS.finditer(content):
            self._remove(match)
        for match in NUMBERED_ATTRIBUTE.finditer(bytes(self._text)):
            self._blank(*match.span(1))
        self._is_balanced = self._text.count(b"{") == self._text.count(b"}")
        self._remove_exports(is_cpp=is_cpp)
        self._simplify_statements()
        self.source = bytes(self._text)
        self.is_cpp = is_cpp or bool(CPP_ONLY.search(self.source))

    def _blank(self, start: int, end: int, leaving: bytes = b"") -> None:
        self._text[start:end] = leaving.ljust(end - start)

    def _remove(self, match: re.Match[bytes]) -> None:
        content, (start, end) = match.string, match.span()
        self._blank(start, end, EMPTY_LITERALS.get(content[start : start + 1], b""))
        word, rest = match["word"], match.start("rest")
        if word == b"define" and (name := MACRO_NAME.match(content, rest)):
            self.found.append(RawDefinition(SymbolKind.MACRO, *name.span(), end))
        elif word in (b"include", b"import") and (path := INCLUDED.match(content, rest)):
            self.includes.append((start, decoded(path[1])))
        elif word in (b"if", b"ifdef", b"ifndef"):
            self._conditionals.append(Conditional(end, is_skipped=bool(FALSE_CONDITION.match(match["rest"]))))
        elif word in (b"else", b"elif", b"endif") and self._conditionals:
            self._end_branch(start)
            if word == b"endif":
                self._conditionals.pop()

    def _end_branch(self, end: int) -> None:
        conditional = self._conditionals[-1]
        branch = self._text[conditional.branch_start : end]
        if conditional.is_skipped:
            self._blank(conditional.branch_start, end)
        elif branch.count(b"{") != branch.count(b"}") or branch.count(b"(") != branch.count(b")"):
            conditional.is_unbalanced = True
        conditional.branch_start, conditional.is_skipped = end, conditional.is_unbalanced

    def _remove_exports(self, *, is_cpp: bool) -> None:
        """Blanks C++20's module syntax, which the grammar does not know. In C, `module name;` declares a variable."""
        text = bytes(self._text)
        if is_cpp and (b"module" in text or b"import" in text):
            for match in MODULE_LINE.finditer(text):
                self._blank(*match.span())
        for match in EXPORT.finditer(text):
            if match["block"]:
                close = self._closing_brace(match.start("block"))
                self._blank(close, close + 1)
            self._blank(*match.span())

    def _simplify_statements(self) -> None:
        text, start = self._text, 0
        while stop := STATEMENT_END.search(text, start):
            if label := ACCESS_LABEL.match(text, start):
                self._blank(start, label.start("label"))
                self._blank(*label.span("label"), b"public:")
                start = label.end()
                continue
            end, opens_block = stop.start(), stop[0] == b"{"
            head = MACRO_AS_HEAD.fullmatch(text, start, end) if opens_block else None
            if head:
                self.found.append(RawDefinition(SymbolKind.FUNCTION, *head.span(1), self._closing_brace(end) + 1))
                self._blank(start, end)
            elif MACRO_LIKE.search(text, start, end):
                for span in _attribute_spans(bytes(text[start : end + 1]), follows_block=text.endswith(b"}", 0, start)):
                    self._blank(start + span[0], start + span[1])
            if head or (opens_block and BEFORE_BODY.search(text, start, end)):
                close = self._closing_brace(end)
                if close > end and not DEFINES_TYPE.search(text, end, close):
                    self._blank(end + 1, close)
                    end = close
            start = end + 1

    def _closing_brace(self, opening: int) -> int:
        """Returns the position of the matching brace, or that of the opening one if there is none."""
        depth = 0
        for brace in BRACE.finditer(self._text, opening):
            depth += 1 if brace[0] == b"{" else -1
            is_closing = depth == 0 if self._is_balanced else self._looks_closing(brace.start(), opening, depth)
            if is_closing:
                return brace.start()
        return opening

    def _looks_closing(self, position: int, opening: int, depth: int) -> bool:
        """Where a brace is missing or left over, the layout says which one closes a block."""
        first, last = (self._content.rfind(b"\n", 0, each) + 1 for each in (opening, position))
        if first == last:
            return depth == 0
        indent = self._content[last:position]
        is_first_on_line = self._text.startswith(b"}", position) and not indent.strip()
        return is_first_on_line and self._content.startswith(indent, first)


class Word(NamedTuple):
    name: bytes
    arguments: bytes
    span: Span
    is_macro_like: bool


def _attribute_spans(statement: bytes, *, follows_block: bool) -> list[Span]:
    """Finds the attribute macros in a statement, which ends with its `;` or a brace.

    In `static __always_inline __alloc_size(1) void *kmalloc(size_t size)`, a grammar expects one word for the type and
    one for the name. The file does not say which macros are attributes, so this goes by how the words look.
    """
    label = LABEL.match(statement)
    position = label.end() if label else 0
    words = []
    while match := WORD.match(statement, position):
        name, position = match["name"], match.end()
        span = match.start("name"), position
        words.append(Word(name, match["arguments"] or b"", span, bool(MACRO_LIKE.fullmatch(name))))
    following = statement[position:].lstrip()[:1]
    candidates = [word for word in words if word.name.partition(b"<")[0].strip() not in QUALIFIERS]
    if statement.endswith(b"}"):  # the end of an enum, or macros that need no semicolon
        return [word.span for word in words if word.arguments]
    ends_type = follows_block and following == b";" and b"\n" not in statement
    if ends_type and all(map(_is_attribute, candidates[1:])):  # as in `} name __packed;`
        return [word.span for word in candidates if _is_attribute(word)]

    kept = _type_and_name(candidates, opens_block=statement.endswith(b"{") and following in b"{:")
    if len(kept) == 2 and kept[0].is_macro_like and kept[1].arguments and following == b":":
        kept = kept[1:]  # a constructor has no type
    spans = [word.span for word in candidates if word not in kept]
    inner = (AFTER_BRACKETS.match(statement, position), CALLING_CONVENTION.search(statement))
    spans += [found.span(1) for found in inner if found]
    if len(kept) == 2 and kept[0].is_macro_like and kept[0].arguments:
        spans.append((kept[0].span[1] - len(kept[0].arguments), kept[0].span[1]))
    if kept and (name := kept[-1]).arguments:
        if len(kept) == 1 and name.is_macro_like and following == b";":  # as in `EXPORT_SYMBOL(name);`
            return [(words[0].span[0], len(statement))]
        if kept[0] is not name or name.is_macro_like:  # parameters have attributes too
            spans.append((name.span[1] - len(name.arguments) + 1, name.span[1] - 1))
    return spans


def _is_attribute(word: Word) -> bool:
    """Whether the word looks too much like an attribute to be a name."""
    is_reserved = word.name.startswith(b"__") and word.name.islower() and not word.name.endswith(b"_t")
    return word.is_macro_like and (bool(word.arguments) or is_reserved)


def _type_and_name(words: list[Word], *, opens_block: bool) -> list[Word]:
    for index, word in enumerate(words):
        if word.name in TAGS or (word.name in CPP_TAGS and (opens_block or index == 0)):
            is_scoped_enum = word.name == b"enum" and any(other.name in (b"class", b"struct") for other in words)
            end = index + 2 if is_scoped_enum else index + 1
            return words[index:end] + _after_tag(words[end:], opens_block=opens_block)
    if primitives := [word for word in words if word.name in PRIMITIVES]:
        return primitives + _likeliest_name(words[words.index(primitives[-1]) + 1 :])

    is_constructor = bool(words) and bool(words[0].arguments) and not words[0].is_macro_like
    name = words[:1] if is_constructor and all(word.is_macro_like for word in words[1:]) else _likeliest_name(words[1:])
    if not name:
        return words
    before = words[: words.index(name[0])]
    bare = [word for word in before if not word.arguments]
    plain = [word for word in before if not word.is_macro_like]
    is_variable = not name[0].arguments  # whose type can be a macro's call, as in `STACK_OF(X509) *certificates`
    return (plain or bare or (before if is_variable else []))[-1:] + name


def _after_tag(words: list[Word], *, opens_block: bool) -> list[Word]:
    """Picks the tag from the words after `struct` or the like, and the name if something of that type is declared."""
    bare = [word for word in words if not word.arguments]
    if not bare:
        return []
    after_tag = words[words.index(bare[0]) + 1 :]
    if not opens_block or any(word.arguments for word in after_tag):
        return [bare[0], *_likeliest_name(after_tag)]
    plain = [word for word in bare if not word.is_macro_like]
    return (plain or [word for word in bare if not _is_attribute(word)] or bare)[-1:]


def _likeliest_name(words: list[Word]) -> list[Word]:
    """Picks one of the words that follow a type, or none if there are none."""
    plain = [word for word in words if not word.is_macro_like]
    plain_calls = [word for word in plain if word.arguments]
    macro_like_calls = [word for word in words if PARAMETERS.match(word.arguments)]
    bare = [word for word in words if not word.arguments]
    return plain_calls[-1:] or macro_like_calls[:1] or plain[-1:] or bare[:1] or words[:1]


def read_declarator(
    declarator: Node, whole: Node, kind: SymbolKind, content: bytes, *, is_declaration: bool
) -> RawDefinition | None:
    """Reads the name out of a declarator, which wraps it to any depth, as in `*(*A::name[2])(int)`.

    `kind` is that of the whole statement. Only the declarator tells a prototype from a variable.
    """
    node: Node | None = declarator
    call, qualifier = None, ""
    while node and node.type not in NAME_NODES and node.type != "operator_cast":
        if node.type == "function_declarator":
            call = node
        elif node.type in VALUE_DECLARATORS:
            call = None
        if scope := node.child_by_field_name("scope"):
            scope = scope.child_by_field_name("name") or scope
            qualifier = dotted(qualifier, decoded(content[scope.start_byte : scope.end_byte]))
        node = _inner_declarator(node)
    if node is None:
        return None

    name_end = node.end_byte
    is_value = kind in (SymbolKind.VARIABLE, SymbolKind.FIELD)
    end = declarator.end_byte if is_value or kind is SymbolKind.TYPE else whole.end_byte
    if node.type == "operator_cast":
        name_end, call = content.find(b"(", node.start_byte), node
    if call and is_value:
        kind, is_declaration = SymbolKind.FUNCTION, True
    if qualifier and kind is SymbolKind.FUNCTION:
        kind = SymbolKind.METHOD
    return RawDefinition(kind, node.start_byte, name_end, end, qualifier, is_declaration=is_declaration)


def _inner_declarator(node: Node) -> Node | None:
    if node.type in NAMED_BY_FIELD:
        return node.child_by_field_name("name")
    if inner := node.child_by_field_name("declarator"):
        return inner
    return next(
        (child for child in node.named_children if child.type in NAME_NODES or "declarator" in child.type), None
    )


def without_attributes(content: bytes) -> bytes:
    """Blanks the well-known macros that stand among a declaration's words, where the grammar trips on them."""
    return ATTRIBUTE.sub(lambda found: b" " * len(found[0]), content)


def is_cpp(content: bytes) -> bool:
    return bool(CPP_ONLY.search(NOT_DECLARATIONS.sub(b" ", content)))
