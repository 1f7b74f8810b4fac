"""Parses a file that has errors statement by statement, so that what a grammar trips on costs only itself.

Braces and indentation say where a statement ends. One that has errors is taken apart in turn: each statement of its
body is parsed between the first and last lines of the blocks around it, so that it keeps its container.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from fff_tui.syntax.languages import Language
from fff_tui.text import Span

MAX_DEPTH = 12
CODE_LINE = re.compile(rb"(?m)^[ \t\r]*+(\S).*")
BRACE = re.compile(rb"[{}]")
BRACKET = re.compile(rb"[][(){}]")
MACRO_HEAD = re.compile(rb"\s*(?:#\[.*\]\s*)*[\w:]+! ?[{(]\s*")
SPACE_BEFORE_BRACE = re.compile(rb" \}")
# After an error, a closing quote can be taken for an opening one. Such a "string" runs past the end of a function.
RUNAWAY_STRING = re.compile(rb"""(?s)["'](?!["']).*?\n[ \t]*(?:\}|end)\r?\n""")
CONTINUATION = re.compile(
    rb'[\])}{.,:?=&|>"]|(?:end|else|elif|elseif|elsif|except|finally|catch|rescue|ensure|fi|done|esac|where)'
    rb"\b(?![:?(]\s*\w|[ \t]*=)"
)
NAMED_HEAD = re.compile(
    rb"\b(?:(?:enum )?class|struct|interface|enum|object|trait|protocol|extension|actor|record|namespace|module"
    rb"|(?P<function>fun|func|fn|def|function))[ \t]+[\w$.:\x80-\xff]*[\w$\x80-\xff]"
)


class Line(NamedTuple):
    start: int
    code_start: int
    end: int
    indent: int


class Context(NamedTuple):
    """The first and the last lines of the blocks around a statement."""

    before: tuple[Span, ...] = ()
    after: tuple[Span, ...] = ()


class Piece(NamedTuple):
    root: Node
    end: int  # of its statement; a misread one could reach to the end of a block around it


class Recovery:
    """Parses `source` again. `root` is its faulty tree, `texts` its comments and strings, `content` the real file."""

    def __init__(
        self, language: Language, parser: Parser, root: Node, texts: list[Node], source: bytes, content: bytes
    ) -> None:
        self._language = language
        self._unfinished_line = re.compile(language.unfinished_line) if language.unfinished_line else None
        self._parser = Parser(parser.language)
        self._root = root
        self._source = bytearray(source)
        self._code = code = bytearray(source)  # with every string made of quotes, so that only code has braces
        faulty = [child for child in root.children if child.has_error and not root.is_error] or [root]
        for node in texts:
            if RUNAWAY_STRING.match(source, *node.byte_range):
                faulty.append(node)
            elif "comment" in node.type:
                code[slice(*node.byte_range)] = self._source[slice(*node.byte_range)] = b" " * _size(node.byte_range)
            else:
                code[slice(*node.byte_range)] = b'"' * _size(node.byte_range)
        if language.needs_newline_before_brace:
            for space in SPACE_BEFORE_BRACE.finditer(code):
                self._source[space.start()] = ord("\n")
        indent = re.compile(language.indent)
        self._lines = [
            Line(
                line.start(), line.start(1), min(line.end() + 1, len(code)), _width(indent.match(content, line.start()))
            )
            for line in CODE_LINE.finditer(code)
        ]
        self._indent_outdented_lines()
        self._closed_on: dict[int, int] = {}  # for a line that opens blocks, the line that closes the outermost
        self._opened_on: dict[int, int] = {}  # the reverse, for a line that starts with a closing brace
        self._pair_braces()
        sound = self._lines_of(root.children) - self._lines_of(faulty)  # a tree can leave out the end of a file
        self._suspects = [each for each in self._statements(range(len(self._lines))) if not sound.issuperset(each)]

    def pieces(self) -> Iterator[Piece]:
        """Yields a tree for each suspect statement. A whole block comes before the statements inside it."""
        first = self._root.child(0)
        opening_tag = Context((first.byte_range,)) if first and first.type == "php_tag" else Context()
        for statement in self._suspects:
            yield from self._pieces_of(statement, opening_tag if statement.start else Context())

    def covers(self, position: int) -> bool:
        """Whether the position is in a statement that is parsed again."""
        line = self._line_at(position)
        after = bisect_right(self._suspects, line, key=lambda statement: statement.start)
        return after > 0 and line in self._suspects[after - 1]

    def _lines_of(self, nodes: list[Node]) -> set[int]:
        return {n for node in nodes for n in range(self._line_at(node.start_byte), self._line_at(node.end_byte) + 1)}

    def _pieces_of(self, statement: range, context: Context) -> Iterator[Piece]:
        start, end = self._lines[statement.start].start, self._lines[statement[-1]].end
        root = self._parse(context, (start, end))
        if root.has_error and len(context.before) < MAX_DEPTH and (body := self._body(statement)):
            head, tail = (start, self._lines[body.start - 1].end), (self._lines[body[-1]].end, end)
            if self._language.has_items_in_macros and MACRO_HEAD.fullmatch(self._code, *head):
                # The items are read without the macro around them.
                for inner in reversed(list(self._statements(body))):
                    yield from self._pieces_of(inner, context)
                return
            inside = Context((*context.before, head), (tail, *context.after))
            if (shell := self._parse(inside)).has_error:
                self._simplify(head)
                shell = self._parse(inside)
            if not shell.has_error:
                if _size(tail):
                    yield Piece(shell, end)
                for inner in reversed(list(self._statements(body))):
                    yield from self._pieces_of(inner, inside)
                return
        yield Piece(root, end)

    def _statements(self, lines: range) -> Iterator[range]:
        first = reach = lines.start
        for number in lines:
            if number > reach and self._starts_statement(number, self._lines[first].indent):
                yield range(first, number)
                first = number
            if (closing := self._closed_on.get(number, 0)) in lines:
                reach = max(reach, closing)
        if lines:
            yield range(first, lines.stop)

    def _starts_statement(self, number: int, indent: int) -> bool:
        above, line = self._lines[number - 1], self._lines[number]
        if line.indent > indent or CONTINUATION.match(self._code, line.code_start):
            return False
        return not (self._unfinished_line and self._unfinished_line.fullmatch(self._code, above.start, above.end))

    def _body(self, statement: range) -> range:
        """Returns the lines of the statement's last block."""
        last, indent = statement[-1], self._lines[statement.start].indent
        span = self._lines[statement.start].start, self._lines[last].end
        is_balanced = self._code.count(b"{", *span) == self._code.count(b"}", *span)
        if is_balanced and (opening := self._opened_on.get(last, -1)) in statement:
            return range(opening + 1, last)
        start = stop = last if self._lines[last].indent <= indent else last + 1
        while start > statement.start and self._lines[start - 1].indent > indent:
            start -= 1
        if self._code.startswith(b"}", self._lines[last].code_start):  # the lines before its `{` may be indented too
            start = max(start, self._line_at(self._code.find(b"{", *span)) + 1)
        return range(start, stop)

    def _simplify(self, head: Span) -> None:
        """Leaves only the keyword and the name of a block's first lines, as in `class Name {`."""
        start, end = head
        if not (named := NAMED_HEAD.search(self._code, start, self._lines[self._line_at(start)].end)):
            return
        last = self._code[start:end].rstrip()[-1:]
        ending = (b"()" if named["function"] else b"") + (last if last in b"{:" else b"")
        kept_from = start if last == b":" else named.start()  # in Python, the indentation must stay as it is
        simple = b" " * (kept_from - start) + self._source[kept_from : named.end()] + ending
        if len(simple) < end - start:
            self._source[start:end] = simple.ljust(end - start - 1) + b"\n"

    def _parse(self, context: Context, *spans: Span) -> Node:
        spans = (*context.before, *spans, *context.after)
        # Only the bytes of a range count.
        self._parser.included_ranges = [Range((0, 0), (1, 0), *span) for span in spans if _size(span)]
        return self._parser.parse(self._source).root_node

    def _indent_outdented_lines(self) -> None:
        """Treats a line whose indentation has no meaning as if it were indented like its block."""
        lines = self._lines
        if self._language.outdented_line:
            outdented = re.compile(self._language.outdented_line)
            for number in range(1, len(lines)):
                if outdented.match(self._code, lines[number].code_start, lines[number].end):
                    lines[number] = lines[number]._replace(indent=max(lines[number].indent, lines[number - 1].indent))
        if self._language.ignores_indent_in_brackets:
            opened: list[int] = []
            for bracket in BRACKET.finditer(self._code):
                number = self._line_at(bracket.start())
                if bracket[0] in b"([{":
                    opened.append(number)
                elif opened:
                    first = opened.pop()
                    for inner in range(first + 1, number + 1):
                        lines[inner] = lines[inner]._replace(indent=max(lines[inner].indent, lines[first].indent))

    def _pair_braces(self) -> None:
        opened: list[int] = []
        for brace in BRACE.finditer(self._code):
            number = self._line_at(brace.start())
            if brace[0] == b"{":
                opened.append(number)
            elif opened:
                opening = opened.pop()
                self._closed_on[opening] = number
                if brace.start() == self._lines[number].code_start:
                    self._opened_on[number] = opening

    def _line_at(self, position: int) -> int:
        return bisect_right(self._lines, (position + 1,)) - 1


def _size(span: Span) -> int:
    return span[1] - span[0]


def _width(indent: re.Match[bytes] | None) -> int:
    return len(indent[0].expandtabs(4)) if indent else 0
