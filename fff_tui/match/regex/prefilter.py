"""Rules out text that cannot match a pattern: lines by Rust's engine, and whole files by literals that they lack."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import compress, count

from fff_tui.match.regex import RegexTest, RegexTooLarge, compile_test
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
    loosened,
    map_leaves,
    shortest_match,
    walk,
)
from fff_tui.repo import disk

PIECE_BYTES = 4096  # one test rules out about a hundred lines
COPIES_TO_TRY = (128, 16)  # of a repeated part; Rust's time for each character grows with them
# Rust is given many lines at once, so the ends of a text have to be those of any line.
AS_LINE_EDGE = {Edge.TEXT_START: Edge.LINE_START, Edge.TEXT_END: Edge.LINE_END}
MAX_COMBINATIONS = 16
MAX_COPIES = 32
SELECTIVE_LENGTH = 5  # from here on, fewer literals are worth more than longer ones

Literals = tuple[str, ...]


class LinePrefilter:
    """Picks out the lines of a block that may match."""

    def __init__(self, tree: Node) -> None:
        self._tree = tree
        self._shortest = shortest_match(tree)
        self._test, is_whole = _compile(tree)
        has_text_edges = any(isinstance(node, Assertion) and node.edge in AS_LINE_EDGE for node in walk(tree))
        self._is_exact = is_whole and not has_text_edges

    def may_match(self, block: bytes) -> bool:
        return self._test(block) if _is_utf8(block) else self._test_without_edges(disk.to_utf8(block, "utf-8"))

    def lines(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        """Each candidate's index in the block, its text, and whether it is certain to match."""
        if not self.may_match(block):
            return
        first = counted_until = 0
        for start, end in disk.blocks(block, PIECE_BYTES):
            piece = block[start:end]
            if len(piece) < len(block) and not self.may_match(piece):
                continue
            first, counted_until = first + block.count(b"\n", counted_until, start), start
            lines = disk.split_bytes(piece)
            is_utf8 = _is_utf8(piece)
            for index in compress(count(), map(self._test if is_utf8 else self.may_match, lines)):
                if len(lines[index]) >= self._shortest:
                    yield first + index, lines[index], is_utf8 and self._is_exact

    @cached_property
    def _test_without_edges(self) -> RegexTest:
        """Tests text whose invalid bytes were replaced, which changes where its words begin and end."""
        return _compile(map_leaves(self._tree, _without_word_edge))[0]


def _compile(tree: Node) -> tuple[RegexTest, bool]:
    """A test that passes at least what the pattern matches, and whether the pattern went into it whole."""
    for copies in COPIES_TO_TRY:
        smaller = loosened(tree, copies)
        with suppress(RegexTooLarge):
            return compile_test(_as_regex(smaller)), smaller == tree
    return compile_test(_as_regex(map_leaves(loosened(tree, 1), _without_class))), False


def _without_word_edge(leaf: Node) -> Node:
    return EMPTY if isinstance(leaf, Assertion) and leaf.edge not in AS_LINE_EDGE.values() else leaf


def _without_class(leaf: Node) -> Node:
    return ANY_CHARACTER if isinstance(leaf, Character) and not leaf.literal else leaf


def _as_regex(node: Node) -> str:
    match node:
        case Character(source):
            return source
        case Assertion(edge, is_unicode):
            return f"(?mR{'u' if is_unicode else '-u'}:{AS_LINE_EDGE.get(edge, edge).value})"
        case Concatenation(parts):
            return "".join(map(_as_regex, parts))
        case Alternation(branches):
            return f"(?:{'|'.join(map(_as_regex, branches))})"
        case Repeat(body, least, most):
            return f"(?:{_as_regex(body)}){{{least},{most or ''}}}"


def _is_utf8(block: bytes) -> bool:
    if block.isascii():
        return True
    try:
        for _ in codecs.iterdecode(disk.chunks(block), "utf-8"):  # one emoji makes a whole text four times as large
            pass
    except UnicodeDecodeError:
        return False
    return True


def required_literals(node: Node) -> Literals:
    """Finds printable ASCII strings of which every match holds at least one. There may be none."""
    if isinstance(node, Alternation):
        found = [required_literals(branch) for branch in node.branches]
        return _unique(literal for literals in found for literal in literals) if all(found) else ()
    candidates: list[Literals] = []
    stretch: Literals = ("",)  # every way to spell the latest parts
    unbranched = ""  # the latest parts that have only one spelling
    for part in _in_order(node):
        spellings = _spellings(part)
        if spellings and len(stretch) * len(spellings) <= MAX_COMBINATIONS:
            stretch = _cross_product(stretch, spellings)
        else:
            candidates.append(stretch)
            stretch = spellings or ("",)
        if len(spellings) == 1:
            unbranched += spellings[0]
        else:
            candidates += [(unbranched,), required_literals(part) if isinstance(part, Alternation) else ()]
            unbranched = ""
    candidates += [stretch, (unbranched,)]
    return max((literals for literals in candidates if literals and all(literals)), key=_selectivity, default=())


def _selectivity(literals: Literals) -> tuple[int, int, int]:
    shortest = min(map(len, literals))
    return min(shortest, SELECTIVE_LENGTH), -len(literals), shortest


def _in_order(node: Node) -> Iterator[Node]:
    """The parts that follow each other in every match. An unknown stretch is one unknown character."""
    if isinstance(node, Concatenation):
        for part in node.parts:
            yield from _in_order(part)
    elif isinstance(node, Repeat) and node.least:
        body = list(_in_order(node.body))
        copies = min(node.least, max(1, MAX_COPIES // len(body)))
        yield from body * copies
        if node.most != copies:
            yield ANY_CHARACTER
            if len(body) <= MAX_COPIES:  # the last copy leads into what follows
                yield from body
    else:
        yield node


def _spellings(node: Node) -> Literals:
    """Every text that the node matches, if they are few and plain."""
    match node:
        case Character(literal=literal) if node.is_plain:
            return (literal,)
        case Assertion():
            return ("",)
        case Repeat(body, 0, 1) if inner := _spellings(body):
            return _unique(("", *inner))
        case Alternation(branches) if all(each := [_spellings(branch) for branch in branches]):
            return _unique(spelling for spellings in each for spelling in spellings)
        case Concatenation(parts):
            found: Literals = ("",)
            for part in parts:
                found = _cross_product(found, _spellings(part))
                if len(found) > MAX_COMBINATIONS:
                    return ()
            return found
    return ()


def _cross_product(heads: Literals, tails: Literals) -> Literals:
    return _unique(head + tail for head in heads for tail in tails)


def _unique(literals: Iterable[str]) -> Literals:
    return tuple(dict.fromkeys(literals))
