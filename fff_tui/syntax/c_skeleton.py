"""Blanks out of C or C++ all that is not a declaration, and leaves the rest where it was.

The grammars know no preprocessor, so one unexpanded macro or `#ifdef` can cost them a whole struct. Without
directives, function bodies and attribute macros, they seldom fail, and have much less to read.
"""

import re
from dataclasses import dataclass

from fff_tui.syntax.c_attributes import ARGUMENTS, MACRO_LIKE, surplus
from fff_tui.syntax.nesting import Found, decoded
from fff_tui.syntax.outline import Kind

COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[^\n]*"
STRING = rb'"(?:[^"\\\n]++|\\\r?.)*+"' rb"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
RAW_STRING = rb'"(?<=R")(?P<fence>\w{0,16})\(.*?\)(?P=fence)"'
DIRECTIVE = rb"\#[ \t]*(?P<word>\w*)[ \t]*(?P<rest>(?:[^\n\\/\"]++|\\\r?.|%b|%b|[/\"])*+)" % (COMMENT, STRING)
# The look-ahead lets the search skip quickly to a character that matters.
NOT_DECLARATIONS = re.compile(rb"(?=[/\"'#])(?:%b)" % b"|".join([COMMENT, RAW_STRING, STRING, DIRECTIVE]), re.DOTALL)
EMPTY_LITERALS = {b'"': b'""', b"'": b"0"}
MACRO_NAME = re.compile(rb"[\w$\x80-\xff]+")
INCLUDED = re.compile(rb'[<"]([^>"\n]+)')
NEVER = re.compile(rb"0\s*(?:/[/*]|$)")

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
STATEMENT_END = re.compile(rb"[;{}]")
BRACE = re.compile(rb"[{}]")
BEFORE_BODY = re.compile(rb"(?:\)(?:\s*(?:const|override|final|noexcept)\b)*|=)\s*$")
DEFINES_TYPE = re.compile(rb"(?:struct|union|enum|class)(?:\s+\w+)?\s*(?::[\w\s:<>,]+)?\{|typedef\s|using\s+\w+\s*=")
CPP_ONLY = re.compile(
    rb"(?m)::|^[ \t]*(?:namespace\b[\w\s]*\{|template\s*<|class\s+\w[\w\s]*[{:;]|(?:public|private):|virtual\s+[\w~])"
    rb"|\)\s*const\s*[{;]|\)\s*\{ *\}\s*\};"  # a struct's methods
)


@dataclass
class Conditional:
    branch_start: int
    is_skipped: bool
    has_opened_or_closed: bool = False  # an earlier branch has unmatched braces, which the others would repeat


class Skeleton:
    """`source` is for the grammar. What only the preprocessor understands is in `found` and `includes`."""

    def __init__(self, content: bytes, *, is_cpp: bool) -> None:
        self.found: list[Found] = []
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
            self.found.append(Found(Kind.MACRO, *name.span(), end))
        elif word in (b"include", b"import") and (path := INCLUDED.match(content, rest)):
            self.includes.append((start, decoded(path[1])))
        elif word in (b"if", b"ifdef", b"ifndef"):
            self._conditionals.append(Conditional(end, is_skipped=bool(NEVER.match(match["rest"]))))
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
            conditional.has_opened_or_closed = True
        conditional.branch_start, conditional.is_skipped = end, conditional.has_opened_or_closed

    def _remove_exports(self, *, is_cpp: bool) -> None:
        """The grammar knows nothing of C++20's modules. In C, `module name;` declares a variable."""
        text = bytes(self._text)
        for match in MODULE_LINE.finditer(text) if is_cpp and (b"module" in text or b"import" in text) else ():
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
                self.found.append(Found(Kind.FUNCTION, *head.span(1), self._closing_brace(end) + 1))
                self._blank(start, end)
            elif MACRO_LIKE.search(text, start, end):
                for span in surplus(bytes(text[start : end + 1]), follows_block=text.endswith(b"}", 0, start)):
                    self._blank(start + span[0], start + span[1])
            if head or (opens_block and BEFORE_BODY.search(text, start, end)):
                close = self._closing_brace(end)
                if close > end and not DEFINES_TYPE.search(text, end, close):
                    self._blank(end + 1, close)
                    end = close
            start = end + 1

    def _closing_brace(self, opening: int) -> int:
        """Its position, or that of the opening one if there is none."""
        depth = 0
        for brace in BRACE.finditer(self._text, opening):
            depth += 1 if brace[0] == b"{" else -1
            if depth == 0 if self._is_balanced else self._looks_closing(brace.start(), opening, depth):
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
