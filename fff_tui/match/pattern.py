"""What a content query asks for, as a tree that belongs to no engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fff_tui.match.edges import Edge


@dataclass(frozen=True)
class Character:
    """One character out of a set that holds no line break."""

    source: str  # in Rust's syntax, with its own flags and no white space
    literal: str = ""  # the character as typed, unless this is a class
    ignores_case: bool = False

    @property
    def is_plain(self) -> bool:
        return " " <= self.literal <= "~"


@dataclass(frozen=True)
class Assertion:
    edge: Edge
    is_unicode: bool = True


@dataclass(frozen=True)
class Chain:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Choice:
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


Node = Character | Assertion | Chain | Choice | Repeat
EMPTY = Chain(())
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
    return Chain((Assertion(Edge.NO_WORD_BEFORE), node, Assertion(Edge.NO_WORD_AFTER)))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Chain(nodes) | Choice(nodes):
            return nodes
        case Repeat(body):
            return (body,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def written_out(node: Node, counts: Callable[[Node], bool] = lambda _: True) -> int:
    """The number of leaves once every repetition is written out."""
    if isinstance(node, Character | Assertion):
        return int(counts(node))
    inner = sum(written_out(child, counts) for child in children(node))
    return inner * node.copies if isinstance(node, Repeat) else inner


def shortest_match(node: Node) -> int:
    match node:
        case Chain(parts):
            return sum(map(shortest_match, parts))
        case Choice(branches):
            return min(map(shortest_match, branches))
        case Repeat(body, least):
            return least * shortest_match(body)
    return int(isinstance(node, Character))


def with_leaves(node: Node, change: Callable[[Node], Node]) -> Node:
    if isinstance(node, Character | Assertion):
        return change(node)
    return _with_children(node, lambda child: with_leaves(child, change))


def loosened(node: Node, copies: int) -> Node:
    """A pattern that matches at least as much, in which no part is written out more often than `copies`."""
    if isinstance(node, Repeat):
        if node.copies > copies:
            node = replace(node, least=min(node.least, copies), most=None)
        copies //= node.copies
    return _with_children(node, lambda child: loosened(child, copies))


def _with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Chain(parts):
            return Chain(tuple(map(change, parts)))
        case Choice(branches):
            return Choice(tuple(map(change, branches)))
        case Repeat(body):
            return replace(node, body=change(body))
    return node
