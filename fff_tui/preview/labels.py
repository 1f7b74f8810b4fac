"""Gives the names in view short labels, and tells which name the typed letters choose."""

import math
import re
from typing import NamedTuple

from fff_tui.query.options import NameInFile
from fff_tui.text import Span

LETTERS = "fjdkslaghrueiwoqptyvmcnxbz"  # the easiest to reach first
SEPARATOR = re.compile(r"\??\.|->|::")
QUALIFIER = re.compile(rf"(?:\b[^\W\d]\w*(?:{SEPARATOR.pattern}))+\Z")
QUALIFIER_COLUMNS = 200


class LabelTarget(NamedTuple):
    """A name on screen."""

    name: NameInFile
    x: int  # of its first cell
    y: int


def dotted_name(line: str, span: Span) -> str:
    """Returns the name at a span with its qualifiers, as `a.b.c` for the `c` of `a->b::c`."""
    start, end = span
    qualifier = QUALIFIER.search(line, max(0, start - QUALIFIER_COLUMNS), start)
    return (SEPARATOR.sub(".", qualifier[0]) if qualifier else "") + line[start:end]


def make_labels(count: int) -> list[str]:
    """Makes up to `count` labels, with as many single letters as possible, and none the start of another."""
    size = len(LETTERS)
    prefixes = min(size, max(0, math.ceil((count - size) / (size - 1))))
    singles = size - prefixes
    return [*LETTERS[:singles], *(first + second for first in LETTERS[singles:] for second in LETTERS)][:count]


class Labels:
    def __init__(self, targets: list[LabelTarget], near_y: int) -> None:
        nearest = dict.fromkeys(target.name for target in sorted(targets, key=lambda target: abs(target.y - near_y)))
        self._names = dict(zip(make_labels(len(nearest)), nearest, strict=False))
        self._targets = targets

    def __bool__(self) -> bool:
        return bool(self._names)

    def type(self, letter: str) -> NameInFile | None:
        """Returns the name that this letter completes, if any, and keeps only the labels that go on after it."""
        chosen = self._names.get(letter)
        self._names = {label[1:]: name for label, name in self._names.items() if label[0] == letter and label[1:]}
        return chosen

    def shown(self) -> list[tuple[LabelTarget, str]]:
        """Lists each name that can still be chosen, with what is left to type."""
        labels = {name: label for label, name in self._names.items()}
        return [(target, labels[target.name]) for target in self._targets if target.name in labels]
