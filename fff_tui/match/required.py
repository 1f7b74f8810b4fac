"""Finds printable ASCII strings of which every match of a pattern holds at least one."""

from collections.abc import Iterable, Iterator

from fff_tui.match.pattern import ANY_CHARACTER, Assertion, Chain, Character, Choice, Node, Repeat

Literals = tuple[str, ...]

MAX_COMBINATIONS = 16
MAX_COPIES = 32
TELLING_LENGTH = 5  # from here on, fewer literals are worth more than longer ones


def required_literals(node: Node) -> Literals:
    """Empty if there are none."""
    if isinstance(node, Choice):
        found = [required_literals(branch) for branch in node.branches]
        return _unique(literal for literals in found for literal in literals) if all(found) else ()
    candidates: list[Literals] = []
    stretch: Literals = ("",)  # every way to spell the latest parts
    unbranched = ""  # the latest parts that have only one spelling
    for part in _in_order(node):
        spellings = _spellings(part)
        if spellings and len(stretch) * len(spellings) <= MAX_COMBINATIONS:
            stretch = _joined(stretch, spellings)
        else:
            candidates.append(stretch)
            stretch = spellings or ("",)
        if len(spellings) == 1:
            unbranched += spellings[0]
        else:
            candidates += [(unbranched,), required_literals(part) if isinstance(part, Choice) else ()]
            unbranched = ""
    candidates += [stretch, (unbranched,)]
    return max((literals for literals in candidates if literals and all(literals)), key=_worth, default=())


def _worth(literals: Literals) -> tuple[int, int, int]:
    shortest = min(map(len, literals))
    return min(shortest, TELLING_LENGTH), -len(literals), shortest


def _in_order(node: Node) -> Iterator[Node]:
    """The parts that follow each other in every match. An unknown stretch is one unknown character."""
    if isinstance(node, Chain):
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
        case Choice(branches) if all(each := [_spellings(branch) for branch in branches]):
            return _unique(spelling for spellings in each for spelling in spellings)
        case Chain(parts):
            found: Literals = ("",)
            for part in parts:
                found = _joined(found, _spellings(part))
                if len(found) > MAX_COMBINATIONS:
                    return ()
            return found
    return ()


def _joined(heads: Literals, tails: Literals) -> Literals:
    return _unique(head + tail for head in heads for tail in tails)


def _unique(literals: Iterable[str]) -> Literals:
    return tuple(dict.fromkeys(literals))
