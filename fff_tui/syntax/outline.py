"""What parsing tells about a file, as plain values. Lines count from 1, and columns from 0 in characters."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

MAX_DEFINITIONS = 30_000  # more would take the screen several frames to receive


class SymbolKind(StrEnum):
    FUNCTION = auto()
    METHOD = auto()
    CONSTRUCTOR = auto()  # only one that bears its class's name; `__init__` is a method
    CLASS = auto()
    STRUCT = auto()
    UNION = auto()
    INTERFACE = auto()
    ENUM = auto()
    TRAIT = auto()
    TYPE = auto()
    EXTENSION = auto()  # Rust's `impl`, Swift's `extension`
    CONSTANT = auto()
    VARIABLE = auto()
    MACRO = auto()
    ENUMERATOR = auto()
    FIELD = auto()
    MODULE = auto()
    MIXIN = auto()
    TARGET = auto()  # of Make
    HEADING = auto()
    KEY = auto()  # also a custom property of CSS
    SELECTOR = auto()  # also an at-rule, such as `@media print`
    TEST = auto()  # the title of a `describe` or an `it`


CALLABLES = frozenset({SymbolKind.FUNCTION, SymbolKind.METHOD, SymbolKind.CONSTRUCTOR})
MEMBERS = frozenset({SymbolKind.METHOD, SymbolKind.FIELD})
KEYS = frozenset({SymbolKind.KEY, SymbolKind.SELECTOR})  # Symbols lists them only for want of a definition
LABELS = KEYS | {SymbolKind.HEADING, SymbolKind.TEST}  # they structure a file, but no name in code refers to them
TYPES = frozenset(
    {
        SymbolKind.CLASS,
        SymbolKind.STRUCT,
        SymbolKind.UNION,
        SymbolKind.INTERFACE,
        SymbolKind.ENUM,
        SymbolKind.TRAIT,
        SymbolKind.TYPE,
    }
)


class Definition(NamedTuple):
    name: str
    kind: SymbolKind
    container: str  # dotted, outermost first; empty at the top
    line: int  # the line of the name
    start: int  # the name's span in that line
    end: int
    last_line: int
    depth: int  # how many of the outline's definitions enclose it
    is_declaration: bool  # a prototype, an abstract method, or a block that adds to something defined elsewhere
    is_local: bool = False  # to the function that it is written in


class Import(NamedTuple):
    module: str  # as written, without quotes
    name: str = ""  # what is taken from the module, if not all of it
    alias: str = ""  # what the file calls it, if it says


@dataclass(frozen=True)
class Outline:
    definitions: tuple[Definition, ...] = ()  # in file order
    imports: tuple[Import, ...] = ()

    def scopes_at(self, line: int) -> list[Definition]:
        """Lists the functions and multi-line definitions around the line, outermost first."""
        scopes: list[Definition] = []
        index = bisect_right(self.definitions, line, key=lambda found: found.line) - 1
        while index >= 0:
            definition = self.definitions[index]
            is_scope = definition.kind in CALLABLES or definition.last_line > definition.line
            if is_scope and line <= definition.last_line and (not scopes or definition.depth < scopes[0].depth):
                scopes.insert(0, definition)
            if definition.depth == 0:
                break
            # One that starts on this line may follow one that ends on it.
            index = index - 1 if definition.line == line else self._parents[index]
        return scopes

    def imports_of(self, name: str) -> list[Import]:
        """Lists the imports that give the file this name."""
        return [entry for entry in self.imports if name == (entry.alias or entry.name)]

    def without_labels(self) -> "Outline":
        return Outline(tuple(each for each in self.definitions if each.kind not in LABELS), self.imports)

    @cached_property
    def _parents(self) -> list[int]:
        """For each definition, the index of the one around it, or -1."""
        parents: list[int] = []
        for index, definition in enumerate(self.definitions):
            parent = index - 1
            while parent >= 0 and self.definitions[parent].depth >= definition.depth:
                parent = parents[parent]
            parents.append(parent)
        return parents


class Cause(Enum):
    """Why a file was not parsed."""

    NO_PARSER = auto()
    NO_TEXT = auto()  # gone, binary or not a regular file, so a list without it lacks nothing
    UNREADABLE = auto()
    TOO_LARGE = auto()
    TOO_SLOW = auto()
    CRASHED = auto()


class Unparsed(Exception):
    """Nothing is known of a file's definitions. The reason is for the user to read."""

    def __init__(self, reason: str, cause: Cause) -> None:
        super().__init__(reason, cause)
        self.reason = reason
        self.cause = cause

    def __str__(self) -> str:
        return self.reason


def refuse_too_many(count: int) -> None:
    if count > MAX_DEFINITIONS:
        raise Unparsed(f"Too large: over the limit of {MAX_DEFINITIONS:,} definitions", Cause.TOO_LARGE)
