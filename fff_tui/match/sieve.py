"""Picks out the lines of a block that may match a pattern, at the speed of Rust's engine."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import compress, count

from fff_tui.match.edges import Edge
from fff_tui.match.pattern import (
    ANY_CHARACTER,
    EMPTY,
    Assertion,
    Chain,
    Character,
    Choice,
    Node,
    Repeat,
    loosened,
    shortest_match,
    walk,
    with_leaves,
)
from fff_tui.match.rust_regex import Test, TooLarge, compile_test
from fff_tui.repo import disk

PIECE_BYTES = 4096  # one test rules out about a hundred lines
COPIES_TO_TRY = (128, 16)  # Rust's time for each character grows with them, even where it takes more
# Rust is given many lines at once, so the ends of a text have to be those of any line.
AS_LINE_EDGE = {Edge.TEXT_START: Edge.LINE_START, Edge.TEXT_END: Edge.LINE_END}


class Sieve:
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
    def _test_without_edges(self) -> Test:
        """For text whose invalid bytes were replaced: no character is to a word edge what they are."""
        return _compile(with_leaves(self._tree, _without_word_edge))[0]


def _compile(tree: Node) -> tuple[Test, bool]:
    """A test that passes at least what the pattern matches, and whether the pattern went into it whole."""
    for copies in COPIES_TO_TRY:
        smaller = loosened(tree, copies)
        with suppress(TooLarge):
            return compile_test(_spell(smaller)), smaller == tree
    return compile_test(_spell(with_leaves(loosened(tree, 1), _without_class))), False


def _without_word_edge(leaf: Node) -> Node:
    return EMPTY if isinstance(leaf, Assertion) and leaf.edge not in AS_LINE_EDGE.values() else leaf


def _without_class(leaf: Node) -> Node:
    return ANY_CHARACTER if isinstance(leaf, Character) and not leaf.literal else leaf


def _spell(node: Node) -> str:
    match node:
        case Character(source):
            return source
        case Assertion(edge, is_unicode):
            return f"(?mR{'u' if is_unicode else '-u'}:{AS_LINE_EDGE.get(edge, edge).value})"
        case Chain(parts):
            return "".join(map(_spell, parts))
        case Choice(branches):
            return f"(?:{'|'.join(map(_spell, branches))})"
        case Repeat(body, least, most):
            return f"(?:{_spell(body)}){{{least},{most or ''}}}"


def _is_utf8(block: bytes) -> bool:
    if block.isascii():
        return True
    try:
        for _ in codecs.iterdecode(disk.chunks(block), "utf-8"):  # one emoji makes a whole text four times as large
            pass
    except UnicodeDecodeError:
        return False
    return True
