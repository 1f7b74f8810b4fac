"""Reads a regex in ripgrep's syntax, or plain literals, into a tree."""

import re
from contextlib import suppress

from fff_tui.match.regex import RegexTooLarge, compile_test, escape
from fff_tui.match.regex.pattern import (
    ANY_CHARACTER,
    EMPTY,
    Alternation,
    Assertion,
    Character,
    Concatenation,
    Edge,
    Node,
    Repeat,
    children,
    expanded_size,
    shortest_match,
    walk,
)
from fff_tui.query.options import Case, QueryError

CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
SHORT_COUNTS = {"*": "0,", "+": "1,", "?": "0,1"}
SHORT_EDGES = {r"\<": Edge.WORD_START, r"\>": Edge.WORD_END}
POSIX_CLASS = r"\[:\^?(?:al(?:num|pha)|ascii|blank|cntrl|x?digit|graph|(?:low|upp)er|print|punct|space|word):\]"
MAX_DEPTH = 100
MAX_EXPANDED_SIZE = 4_000_000  # a little more than ripgrep takes
MAX_OPTIONAL_EXPANDED_SIZE = 10_000  # of a part that can match nothing, all copies are in play at each character
TOO_DEEP = "Invalid regex: its groups are nested too deeply"
TOO_LARGE = "Invalid regex: its repetitions are too large"


def parse_regex(source: str, case: Case) -> Node:
    with suppress(RegexTooLarge):
        compile_test(source)  # Rust words the errors, and the parser relies on a valid pattern
    try:
        parser = _RegexParser(source, ignore_case=False)
        if _ignores_case(parser.letters, case):
            parser = _RegexParser(source, ignore_case=True)
        if _depth(parser.tree) > MAX_DEPTH:
            raise QueryError(TOO_DEEP)
    except RecursionError:
        raise QueryError(TOO_DEEP) from None
    return parser.tree


def parse_literals(literals: list[str], case: Case) -> Node:
    ignore_case = _ignores_case("".join(literals), case)
    return _alternation([[_literal(character, ignore_case) for character in literal] for literal in literals])


def _ignores_case(letters: str, case: Case) -> bool:
    if case is Case.SMART:
        return bool(letters) and not any(letter.isupper() for letter in letters)
    return case is Case.IGNORE


class _RegexParser:
    def __init__(self, source: str, *, ignore_case: bool) -> None:
        self.letters = ""  # the literal characters, which decide smart case
        self._flags = set("umRi" if ignore_case else "umR")
        self._source = source
        self._position = 0
        self.tree = self._alternatives()

    def _take(self, expression: str) -> re.Match[str] | None:
        """Consumes the expression if it comes next."""
        found = re.compile(expression, re.DOTALL).match(self._source, self._position)
        if found:
            self._position = found.end()
        return found

    def _take_token(self, expression: str) -> re.Match[str] | None:
        """Like `_take`, but first skips the spaces and comments that the `x` flag allows."""
        if "x" in self._flags:
            self._take(r"(?:\s|#[^\n]*)*")
        return self._take(expression)

    def _alternatives(self) -> Node:
        branches: list[list[Node]] = [[]]
        while not self._take_token(r"\)|\Z"):
            if self._take(r"\|"):
                branches.append([])
            elif found := self._take(r"\(\?([a-zA-Z-]+)\)"):
                self._set_flags(found[1])
            elif found := self._take(r"([*+?]|\{[\d\s,]+\})(\??)"):
                is_lazy = bool(found[2]) != ("U" in self._flags)
                branches[-1].append(_repeat(branches[-1].pop(), found[1], is_lazy))
            else:
                branches[-1].append(self._atom())
        return _alternation(branches)

    def _set_flags(self, change: str) -> None:
        on, _, off = change.partition("-")
        self._flags = (self._flags | set(on)) - set(off)

    def _atom(self) -> Node:
        if found := self._take(r"\((?:\?P?<[^>]*>|\?([a-zA-Z-]*):)?"):
            outer = self._flags
            self._set_flags(found[1] or "")
            group = self._alternatives()
            self._flags = outer
            return group
        is_unicode, ignore_case = "u" in self._flags, "i" in self._flags
        if self._take(r"\^"):
            return Assertion(Edge.LINE_START if self._flags >= {"m", "R"} else Edge.TEXT_START)
        if self._take(r"\$"):
            return Assertion(Edge.LINE_END if self._flags >= {"m", "R"} else Edge.TEXT_END)
        if found := self._take(r"\\(?:b\{[a-z-]+\}|[AzbB<>])"):
            return Assertion(SHORT_EDGES.get(found[0]) or Edge(found[0]), is_unicode)
        if self._take(r"\."):
            return ANY_CHARACTER
        if members := self._bracket() or self._named_class():
            return Character(_flagged(rf"[{members}--[\x0a\x0d]]", ignore_case, is_unicode))
        return _literal(self._character(), ignore_case, is_unicode)

    def _named_class(self) -> str:
        found = self._take(r"\\[pP](?:\{[^}]*\}|.)|\\[dswDSW]")
        return "".join(found[0].split()) if found else ""

    def _bracket(self) -> str:
        if not self._take(r"\["):
            return ""
        members = "[^" if self._take_token(r"\^") else "["
        if found := self._take_token(r"-+|\]"):  # at the start these are literals
            self.letters += found[0]
            members += escape(found[0])
        while not self._take_token(r"\]"):
            if found := self._take(f"{POSIX_CLASS}|&&|--|~~"):
                members += found[0]
            elif nested := self._bracket() or self._named_class():
                members += nested
            else:
                members += escape(self._character())
                if self._take_token(r"-(?![\]-])"):
                    members += "-" + escape(self._character())
        return members + "]"

    def _character(self) -> str:
        if found := self._take_token(r"\\[xuU]\{([^}]*)\}|\\x(..)|\\u(.{4})|\\U(.{8})"):
            character = chr(int("".join(digits or "" for digits in found.groups()).replace(" ", ""), 16))
        else:
            found = self._take(r"\\(.)|(.)")
            assert found  # Rust has accepted the pattern, so it does not end here
            character = found[2] or CONTROLS.get(found[1], found[1])
        self.letters += character
        return character


def _literal(character: str, ignore_case: bool, is_unicode: bool = True) -> Character:
    if character in "\n\r\0":
        raise QueryError("A search stays within one line of text, so it cannot hold a line break or a NUL.")
    return Character(_flagged(escape(character), ignore_case, is_unicode), character, ignore_case)


def _flagged(source: str, ignore_case: bool, is_unicode: bool) -> str:
    flags = {(True, True): "iu", (True, False): "i-u", (False, True): "u-i", (False, False): "-iu"}
    return f"(?{flags[ignore_case, is_unicode]}:{source})"


def _alternation(branches: list[list[Node]]) -> Node:
    nodes = [parts[0] if len(parts) == 1 else Concatenation(tuple(parts)) for parts in branches]
    return nodes[0] if len(nodes) == 1 else Alternation(tuple(nodes))


def _repeat(body: Node, count: str, is_lazy: bool) -> Node:
    low, comma, high = SHORT_COUNTS.get(count, "".join(count.strip("{}").split())).partition(",")
    least = int(low)
    most = (int(high) if high else None) if comma else least
    if most == 0:
        return EMPTY
    if not any(isinstance(node, Character) for node in walk(body)):
        return body if least else EMPTY  # what takes up no room holds any number of times, or never
    repeat = Repeat(body, least, most, is_lazy)
    is_counted_and_optional = repeat.copies > 1 and not shortest_match(body)
    if expanded_size(repeat) > (MAX_OPTIONAL_EXPANDED_SIZE if is_counted_and_optional else MAX_EXPANDED_SIZE):
        raise QueryError(TOO_LARGE)
    return repeat


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, children(node)), default=0)
