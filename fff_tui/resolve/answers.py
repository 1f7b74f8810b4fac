"""What the resolver is asked, and what it answers, as plain values. Lines count from 1, and columns from 0."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from fff_tui.syntax.outline import Definition


class Place(NamedTuple):
    path: str
    line: int
    column: int  # in characters


class Target(NamedTuple):
    """A definition, or a whole module."""

    path: str
    definition: Definition

    @property
    def place(self) -> Place:
        return Place(self.path, self.definition.line, self.definition.start)


class Resolution(NamedTuple):
    """What a name means. With neither targets nor `outside`, it is not known, and the rest helps to guess."""

    targets: tuple[Target, ...] = ()  # several where the code leaves it open, as with overloads or a union
    outside: str = ""  # where it is from, if not from the repository
    is_over_budget: bool = False
    is_member: bool = False
    is_called: bool = False
    is_free: bool = False  # it is written alone, where that cannot mean a member
    receiver: str = ""  # the name of its receiver's type, or else of the receiver


class Bearing(IntEnum):
    """How a place that holds a word bears on the definition that is asked about. The closest come first."""

    USE = auto()
    USE_OF_BASE = auto()  # of what it overrides or implements
    USE_OF_OVERRIDE = auto()
    POSSIBLE = auto()
    DEFINITION = auto()  # itself, or a declaration of it
    BASE = auto()  # the definition of what it overrides
    IMPLEMENTATION = auto()  # of a subtype or an override
    OTHER = auto()
    PROSE = auto()
    OTHER_LANGUAGE = auto()


class Occurrence(NamedTuple):
    line: int
    start: int
    end: int
    bearing: Bearing
    within: Definition | None = None  # the function that it is in, or else the type or variable


class Survey(NamedTuple):
    """The occurrences of a word in one file."""

    occurrences: tuple[Occurrence, ...] = ()
    relatives: tuple[tuple[Bearing, Target], ...] = ()  # in place of those, when implementations are asked for
    other_words: tuple[str, ...] = ()  # under which other files may know it
    is_over_budget: bool = False


class Ask(Enum):
    DEFINITION = auto()  # where to go from a name
    SUBJECT = auto()  # what a name is, to ask the next two about
    USES = auto()
    IMPLEMENTATIONS = auto()


class Inquiry(NamedTuple):
    """A question for the worker, about each file of its request."""

    ask: Ask
    root: str
    files_version: int
    places: tuple[Place, ...]  # of the name, or of the definitions whose uses are wanted
    word: str = ""
    revision: str = ""  # the commit whose files are meant, if not those on disk
    prefix: str = ""  # the folder of the submodule that has that commit
    paths: tuple[str, ...] | None = None  # of all files; sent only when the worker does not have this version


class NeedsPaths:
    """The worker's answer when it has another version of the list of files."""
