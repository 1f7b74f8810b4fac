"""Turns the stretches of a file that a query found into definitions, each with its container and place."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from fff_tui.syntax.outline import CALLABLES, TYPES, Definition, SymbolKind

MAX_DEPTH = 40
MAX_NAME_BYTES = 300
NEWLINE = re.compile(b"\n")
VALUES = frozenset({SymbolKind.VARIABLE, SymbolKind.CONSTANT, SymbolKind.FIELD})
AS_MEMBER = {SymbolKind.FUNCTION: SymbolKind.METHOD, SymbolKind.VARIABLE: SymbolKind.FIELD}


class Region(Enum):
    """A stretch that is not listed, but bears on what is in it."""

    LOCAL = auto()  # the body of a function without a name
    OWNER = auto()  # a C struct that a typedef names only afterwards


@dataclass(slots=True)
class RawDefinition:
    """A stretch of a file that a query found, from the name to `end`. Positions are in bytes."""

    kind: SymbolKind | Region
    start: int
    name_end: int
    end: int
    qualifier: str = ""  # a container that is written with the name, as in `A::b`
    statement: int | None = None  # the same for the names of `a, b = 1, 2`, of which none contains another
    is_declaration: bool = False
    is_assignment: bool = False  # only the first to a name defines it
    is_on_self: bool = False  # a field that a method sets


class OpenScope(NamedTuple):
    found: RawDefinition
    container: str  # this and the rest hold for what is inside
    depth: int
    is_local: bool
    own_class: str
    titles: str = ""  # of the tests around it, dotted


class LineIndex:
    """Turns byte positions into lines and columns. Asking in file order takes linear time, however long a line is."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._line_starts = [0, *(newline.end() for newline in NEWLINE.finditer(content))]
        self._position = self._column = 0

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def position(self, line: int, column: int) -> int | None:
        """The reverse of `place`. Returns None for a place past the end of its line."""
        if not 0 < line <= len(self._line_starts):
            return None
        start = self._line_starts[line - 1]
        text = decoded(self._content[start : self._line_starts[line] if line < len(self._line_starts) else None])
        return start + len(text[:column].encode(errors="surrogateescape")) if column < len(text) else None

    def place(self, position: int) -> tuple[int, int]:
        line = self.line(position)
        if not self._line_starts[line - 1] <= self._position <= position:
            self._position, self._column = self._line_starts[line - 1], 0
        self._column += len(decoded(self._content[self._position : position]))
        self._position = position
        return line, self._column


def decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def dotted(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner else outer or inner


def nest(stretches: Iterable[RawDefinition], content: bytes) -> list[Definition]:
    line_index = LineIndex(content)
    definitions = []
    assigned: set[tuple[str, str]] = set()
    scopes = [OpenScope(RawDefinition(Region.OWNER, 0, 0, len(content) + 1), "", 0, is_local=False, own_class="")]
    for found in sorted(stretches, key=lambda found: (found.start, -found.end)):
        while found.start >= scopes[-1].found.end or (
            found.statement and found.statement == scopes[-1].found.statement
        ):
            scopes.pop()
        outer = scopes[-1]
        if isinstance(found.kind, Region):
            container = dotted(outer.container, found.qualifier)
            scopes.append(outer._replace(found=found, container=container, is_local=found.kind is Region.LOCAL))
            continue

        written = content[found.start : min(found.name_end, found.start + MAX_NAME_BYTES)]
        name = decoded(written).partition("\n")[0].rstrip()
        if not name or _is_local(found, outer) or outer.depth >= MAX_DEPTH:
            continue
        container = outer.own_class if found.is_on_self else dotted(outer.container, found.qualifier)
        if found.kind is SymbolKind.MACRO:  # it is not a member of the struct that it is written in
            container = ""
        elif found.kind is SymbolKind.TEST:
            container = outer.titles
        if found.is_assignment and (container, name) in assigned:
            continue
        assigned.add((container, name))

        kind = _kind_within(found.kind, name, container, outer.found.kind)
        line, column = line_index.place(found.start)
        last_line = max(line, line_index.line(found.end - 1))
        end = column + len(name)
        is_local = outer.found.kind in CALLABLES and container == outer.container and not found.is_on_self
        definitions.append(
            Definition(name, kind, container, line, column, end, last_line, outer.depth, found.is_declaration, is_local)
        )
        inside, depth = dotted(container, name), outer.depth + 1
        if kind is SymbolKind.TEST:  # to what is defined in it, it adds only depth
            scopes.append(outer._replace(found=replace(found, kind=outer.found.kind), depth=depth, titles=inside))
            continue
        own_class = inside if kind is SymbolKind.CLASS else outer.own_class
        scopes.append(OpenScope(found, inside, depth, kind in CALLABLES or kind in VALUES, own_class, outer.titles))
    return definitions


def _is_local(found: RawDefinition, outer: OpenScope) -> bool:
    if found.is_on_self:
        return not outer.own_class
    # In a C++ function, what reads as a prototype is a variable: `Lock lock(mutex);`.
    return outer.is_local and (found.kind in VALUES or (found.kind is SymbolKind.FUNCTION and found.is_declaration))


def _kind_within(kind: SymbolKind, name: str, container: str, outer: SymbolKind | Region) -> SymbolKind:
    if kind is SymbolKind.VARIABLE and name.isupper():
        return SymbolKind.CONSTANT
    if outer in TYPES or outer is SymbolKind.EXTENSION:
        kind = AS_MEMBER.get(kind, kind)
    if kind is SymbolKind.METHOD and name == container.rpartition(".")[2]:
        return SymbolKind.CONSTRUCTOR
    return kind
