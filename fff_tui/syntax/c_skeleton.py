"""Blanks out of C or C++ all that is not a declaration, and leaves the rest where it was.

The grammars know no preprocessor, so one unexpanded macro or `#ifdef` can cost them a whole struct. Without
directives, function bodies and attribute macros, they seldom fail, and have much less to read.
"""

import re
from dataclasses import dataclass

from fff_tui.syntax.c_attributes import MACRO_LIKE, surplus
from fff_tui.syntax.nesting import Found, decoded
from fff_tui.syntax.outline import Kind

COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[^\n]*"
STRING = rb'"(?:[^"\\\n]++|\\\r?.)*+"' rb"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
RAW_STRING = rb'"(?<=R")(?P<fence>\w{0,16})\(.*?\)(?P=fence)"'
DIRECTIVE = rb"\#[ \t]*(?P<word>\w*)[ \t]*(?P<rest>(?:[^\n\\/\"]++|\\\r?.|%b|%b|[/\"])*+)" % (COMMENT, STRING)
# The look-ahead lets the search skip quickly to a character that matters.
NOT_DECLARATIONS = re.compile(rb"(?=[/\"'#])(?:%b)" % b"|".join([COMMENT, RAW_STRING, STRING, DIRECTIVE]), re.DOTALL)
MACRO_NAME = re.compile(rb"[\w$\x80-\xff]+")
INCLUDED = re.compile(rb'[<"]([^>"\n]+)')
NEVER = re.compile(rb"0\s*(?:/[/*]|$)")

STATEMENT_END = re.compile(rb"[;{}]")
BRACE = re.compile(rb"[{}]")
BEFORE_BODY = re.compile(rb"(?:\)(?:\s*(?:const|override|final|noexcept)\b)*|=)\s*$")
TYPE_BODY = re.compile(rb"(?:struct|union|enum|class)(?:\s+\w+)?\s*(?::[\w\s:<>,]+)?\{")
CPP_ONLY = re.compile(rb"::|\n[ \t]*(?:namespace\b[\w\s]*\{|template\s*<|class\s+\w[\w\s]*[{:;]|(?:public|private):)")


@dataclass
class Conditional:
    branch_start: int
    is_skipped: bool
    has_opened_or_closed: bool = False  # an earlier branch has unmatched braces, which the others would repeat


class Skeleton:
    def __init__(self, content: bytes) -> None:
        self.macros: list[Found] = []
        self.includes: list[tuple[int, str]] = []
        self._text = bytearray(content)
        self._conditionals: list[Conditional] = []
        self._preprocess(content)
        self.is_cpp = bool(CPP_ONLY.search(self._simplified()))
        self.source = bytes(self._text)

    def _blank(self, start: int, end: int) -> None:
        self._text[start:end] = b" " * (end - start)

    def _preprocess(self, content: bytes) -> None:
        for match in NOT_DECLARATIONS.finditer(content):
            start, end = match.span()
            if content[start] in b"\"'":
                if content[start : end + 1].rstrip() not in (b'"C"', b'"C"{'):
                    self._text[start:end] = (
                        b"0".ljust(end - start) if content[start] == ord("'") else _empty(end - start)
                    )
                continue
            self._blank(start, end)
            word, rest = match["word"], match.start("rest")
            if word == b"define" and (name := MACRO_NAME.match(content, rest)):
                self.macros.append(Found(Kind.MACRO, *name.span(), end))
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
        start = conditional.branch_start
        if conditional.is_skipped:
            self._blank(start, end)
        elif any(
            self._text.count(left, start, end) != self._text.count(right, start, end) for left, right in (b"{}", b"()")
        ):
            conditional.has_opened_or_closed = True
        conditional.branch_start, conditional.is_skipped = end, conditional.has_opened_or_closed

    def _simplified(self) -> bytearray:
        text, start = self._text, 0
        while stop := STATEMENT_END.search(text, start):
            end, mark = stop.start(), stop[0]
            if mark != b"}" and MACRO_LIKE.search(text, start, end):
                follows_block = text[start - 1 : start] == b"}"
                for span in surplus(bytes(text[start : end + 1]), follows_block=follows_block):
                    self._blank(start + span[0], start + span[1])
            if mark == b"{" and BEFORE_BODY.search(text, start, end):
                close = self._closing_brace(end)
                if close and not TYPE_BODY.search(text, end, close):
                    self._blank(end + 1, close)
                    end = close
            start = end + 1
        return text

    def _closing_brace(self, opening: int) -> int | None:
        depth = 0
        for brace in BRACE.finditer(self._text, opening):
            depth += 1 if brace[0] == b"{" else -1
            if depth == 0:
                return brace.start()
        return None


def _empty(length: int) -> bytes:
    return b'""'.ljust(length)
