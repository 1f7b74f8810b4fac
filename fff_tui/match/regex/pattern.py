"""The syntax tree of a content query, and where its assertions (`^`, `$` and word edges) hold."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from fff_tui.match.regex import class_test

# Looking back from a stray UTF-8 continuation byte, Rust sees the character up to four bytes earlier.
# So `C` starts no word in the Latin-1 text `20°C`. These two stand in for such bytes.
STRAY_AFTER_WORD, STRAY_AFTER_OTHER = "\ud800", "\ud801"
STRAY_BYTES = re.compile("(?<=[^\ud800-\udfff])[\udc80-\udcbf]{1,3}")
LONGEST_CHARACTER_BYTES = 4


class Edge(Enum):
    """A condition on a place between two characters. The value is its spelling."""

    LINE_START = "^"  # also after a lone CR
    LINE_END = "$"
    TEXT_START = r"\A"
    TEXT_END = r"\z"
    WORD = r"\b"
    NOT_WORD = r"\B"
    WORD_START = r"\b{start}"
    WORD_END = r"\b{end}"
    NO_WORD_BEFORE = r"\b{start-half}"
    NO_WORD_AFTER = r"\b{end-half}"


@dataclass(frozen=True)
class Character:
    """One character out of a set that holds no line break."""

    source: str  # in Rust's syntax, with its own flags and no white space
    literal: str = ""  # the character as typed, unless this is a class
    ignores_case: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it is one printable ASCII character."""
        return " " <= self.literal <= "~"


@dataclass(frozen=True)
class Assertion:
    edge: Edge
    is_unicode: bool = True


@dataclass(frozen=True)
class Concatenation:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Alternation:
    branches: tuple["Node", ...]  # the earlier one is preferred


@dataclass(frozen=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    is_lazy: bool = False

    @property
    def copies(self) -> int:
        """How often a compiler writes the body out."""
        return max(self.least, 1) if self.most is None else self.most


Node = Character | Assertion | Concatenation | Alternation | Repeat
EMPTY = Concatenation(())
ANY_CHARACTER = Character(r"(?u:[^\x0a\x0d])")


@dataclass(frozen=True)
class Pattern:
    """Every matching line holds a match of `tree`, as a whole word if `is_word`, and one of `literals`, if any."""

    tree: Node
    is_word: bool
    ignores_case: bool  # anywhere in the pattern
    literals: tuple[str, ...]  # printable ASCII, to be compared without case if `ignores_case`
    # Regexes for what stands before and after a match. With them, an engine may leave out the other matches.
    surroundings: tuple[str, str] | None = None


def as_word(node: Node) -> Node:
    return Concatenation((Assertion(Edge.NO_WORD_BEFORE), node, Assertion(Edge.NO_WORD_AFTER)))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Concatenation(nodes) | Alternation(nodes):
            return nodes
        case Repeat(body):
            return (body,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def expanded_size(node: Node, counts: Callable[[Node], bool] = lambda _: True) -> int:
    """Counts the leaves that the tree has once every repetition is written out."""
    if isinstance(node, Character | Assertion):
        return int(counts(node))
    inner = sum(expanded_size(child, counts) for child in children(node))
    return inner * node.copies if isinstance(node, Repeat) else inner


def shortest_match(node: Node) -> int:
    match node:
        case Concatenation(parts):
            return sum(map(shortest_match, parts))
        case Alternation(branches):
            return min(map(shortest_match, branches))
        case Repeat(body, least):
            return least * shortest_match(body)
    return int(isinstance(node, Character))


def map_leaves(node: Node, change: Callable[[Node], Node]) -> Node:
    if isinstance(node, Character | Assertion):
        return change(node)
    return _map_children(node, lambda child: map_leaves(child, change))


def loosened(node: Node, copies: int) -> Node:
    """A pattern that matches at least as much, in which no part is written out more often than `copies`."""
    if isinstance(node, Repeat):
        if node.copies > copies:
            node = replace(node, least=min(node.least, copies), most=None)
        copies //= node.copies
    return _map_children(node, lambda child: loosened(child, copies))


def _map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Concatenation(parts):
            return Concatenation(tuple(map(change, parts)))
        case Alternation(branches):
            return Alternation(tuple(map(change, branches)))
        case Repeat(body):
            return replace(node, body=change(body))
    return node


class Side(Enum):
    """What lies on one side of a place."""

    NOTHING = auto()
    CARRIAGE_RETURN = auto()
    ASCII_WORD = auto()
    OTHER_WORD = auto()
    NOT_WORD = auto()
    INVALID = auto()


def mark_stray_bytes(line: str) -> str:
    """Prepares a line for `side_before`. Every character keeps its position."""

    def stand_ins(found: re.Match[str]) -> str:
        character = line[found.start() - 1]
        reach = min(len(found[0]), LONGEST_CHARACTER_BYTES - len(character.encode()))
        is_word = side_after(character) in (Side.ASCII_WORD, Side.OTHER_WORD)
        return (STRAY_AFTER_WORD if is_word else STRAY_AFTER_OTHER) * reach + found[0][reach:]

    return line if line.isascii() else STRAY_BYTES.sub(stand_ins, line)


def side_before(character: str) -> Side:
    """The character as seen from the place that follows it."""
    if character == STRAY_AFTER_WORD:
        return Side.OTHER_WORD
    return Side.NOT_WORD if character == STRAY_AFTER_OTHER else side_after(character)


@lru_cache(maxsize=4096)
def side_after(character: str) -> Side:
    """The character as seen from the place that precedes it. The empty string is the end of the line."""
    if not character:
        return Side.NOTHING
    if character == "\r":
        return Side.CARRIAGE_RETURN
    if character.isascii():
        return Side.ASCII_WORD if character.isalnum() or character == "_" else Side.NOT_WORD
    if is_invalid(character):
        return Side.INVALID
    return Side.OTHER_WORD if class_test(r"\w")(character) else Side.NOT_WORD


def is_invalid(character: str) -> bool:
    """Whether the character stands for a byte that is not UTF-8."""
    return "\ud800" <= character <= "\udfff"


def edge_holds(edge: Edge, before: Side, after: Side, *, is_unicode: bool = True) -> bool:
    """Applies the rules of Rust's regex engine on bytes."""
    words = (Side.ASCII_WORD, Side.OTHER_WORD) if is_unicode else (Side.ASCII_WORD,)
    word_before, word_after = before in words, after in words
    # Rust takes an invalid byte for the middle of a character, where nothing may be said to be absent.
    valid_before = not (is_unicode and before is Side.INVALID)
    valid_after = not (is_unicode and after is Side.INVALID)
    match edge:
        case Edge.LINE_START:
            return before in (Side.NOTHING, Side.CARRIAGE_RETURN)
        case Edge.LINE_END:
            return after in (Side.NOTHING, Side.CARRIAGE_RETURN)
        case Edge.TEXT_START:
            return before is Side.NOTHING
        case Edge.TEXT_END:
            return after is Side.NOTHING
        case Edge.WORD:
            return word_before != word_after
        case Edge.NOT_WORD:
            return valid_before and valid_after and word_before == word_after
        case Edge.WORD_START:
            return word_after and not word_before
        case Edge.WORD_END:
            return word_before and not word_after
        case Edge.NO_WORD_BEFORE:
            return valid_before and not word_before
        case Edge.NO_WORD_AFTER:
            return valid_after and not word_after


def is_whole_word(line: str, start: int, end: int) -> bool:
    """Whether a stretch of a line stands as a word of its own, as `rg --word-regexp` decides it."""
    before = mark_stray_bytes(line[max(0, start - LONGEST_CHARACTER_BYTES) : start])
    sides = side_before(before[-1:]), side_after(line[end : end + 1])
    return edge_holds(Edge.NO_WORD_BEFORE, *sides) and edge_holds(Edge.NO_WORD_AFTER, *sides)
