"""A request: what was typed, which question it belongs to, and how it is to be searched."""

import math
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, TypeVar

from fff_tui.errors import UserError

MAX_QUERY_CHARACTERS = 4096
MAX_CONTEXT = 20
LEAD_CHARACTERS = 200
MAX_SEARCH_BYTES = 512 * 1024 * 1024


class QueryError(UserError):
    """The query itself is at fault."""


class Mode(StrEnum):
    """The modes that code refers to by name. `sources/table.py` lists every mode."""

    FILES = "files"
    SYMBOLS = "symbols"
    TEXT = "text"
    REGEX = "regex"
    ANY = "any"
    FUZZY = "fuzzy"
    COMMITS = "commits"
    SMART = "smart"
    ABOUT = "about"


class Case(StrEnum):
    SMART = "smart"
    SENSITIVE = "sensitive"
    IGNORE = "ignore"


class Output(StrEnum):
    LINES = "lines"
    FILES = "files"
    COUNT = "count"


@dataclass(frozen=True)
class Options:
    """What the user has set or toggled. These stay from one list to the next."""

    mode: str = Mode.FILES
    case: Case = Case.SMART
    word: bool = False
    verbatim: bool = False
    globs: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    folder: str = ""  # only what lies below it
    only: frozenset[str] | None = None  # no files but these
    base: str = ""  # what `git:branch` compares with, if not the usual branch
    no_ignore: bool = False
    context: int = 0
    output: Output = Output.LINES
    page_size: int = 200

    def unscoped(self) -> "Options":
        """Returns the options without the paths, which mean nothing in another repository."""
        return replace(self, folder="", only=None)


@dataclass(frozen=True)
class InFile:
    """The matches in one file."""

    mode: ClassVar = Mode.TEXT
    file: str


@dataclass(frozen=True)
class OutlineOf:
    """A file's definitions, with the one around `line` selected."""

    mode: ClassVar = Mode.SYMBOLS
    file: str
    line: int = 0
    revision: str = ""  # of an old version
    against: str = ""  # the commit that this is being compared with, if not its parent


@dataclass(frozen=True)
class NameAt:
    """A question about the name that is the request's text, as it stands on a line of `origin`."""

    origin: str
    line: int = 0
    lead: str = ""  # what stands before the name, which tells it from others and survives an edit elsewhere

    # The path, container and name of the definition that it first meant. An edit must not change what a list is about.
    subject: list[str] = field(default_factory=list, compare=False)
    revision: str = ""  # of an old version, whose files are then the only ones that count
    against: str = ""  # the commit that this is being compared with, if not its parent

    @staticmethod
    def lead_of(before: str) -> str:
        return before[-LEAD_CHARACTERS:]


class DefinitionOf(NameAt):
    mode: ClassVar = Mode.SYMBOLS


class ImplementationsOf(NameAt):
    mode: ClassVar = Mode.SYMBOLS


class UsesOf(NameAt):
    mode: ClassVar = Mode.TEXT


AboutName = TypeVar("AboutName", bound=NameAt)


class NameInFile(NamedTuple):
    """A name that the user has picked."""

    text: str  # dotted, up to the part that was chosen
    path: str
    line: int
    before: str = ""  # on its line
    revision: str = ""
    against: str = ""

    def asking(self, question: type[AboutName]) -> AboutName:
        return question(self.path, self.line, NameAt.lead_of(self.before), [], self.revision, self.against)


@dataclass(frozen=True)
class LogOf:
    """The commits of a file, or of some of its lines."""

    mode: ClassVar = Mode.COMMITS
    file: str
    line: int = 0
    last_line: int = 0  # if there are several
    revision: str = ""  # of the old version that the path and the lines are those of

    @property
    def lines(self) -> range:
        return range(self.line, max(self.line, self.last_line) + 1)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + (f"-{self.last_line}" if len(self.lines) > 1 else "")


@dataclass(frozen=True)
class FilesOf:
    """The files that a commit changed, opened at `line` of `file`, or else where `sought` came or went."""

    mode: ClassVar = Mode.COMMITS
    commit: str
    file: str = ""
    line: int = 0
    sought: str = ""


# A request without one searches everywhere. Each names the mode in which it opens.
Question = InFile | OutlineOf | DefinitionOf | ImplementationsOf | UsesOf | LogOf | FilesOf


def about_file(mode: str, file: str, line: int = 0) -> Question | None:
    """Returns what it means in a mode to be narrowed to one file."""
    if mode == Mode.FILES or not file:
        return None
    if mode == Mode.SYMBOLS:
        return OutlineOf(file, line)
    return LogOf(file, line) if mode == Mode.COMMITS else InFile(file)


class LineOrder(StrEnum):
    BEST = "best"
    PATH = "path"
    FOUND = "found"


class SearchPolicy(NamedTuple):
    """What a list holds, in what order, and what it may cost. The defaults suit a list that a person reads."""

    line_order: LineOrder = LineOrder.BEST
    # Rows that help a reader and are no match: deleted files, the definitions that enclose a match in an outline,
    # the definition of `Class.method` among lines, and commits that match with a typo after exact ones.
    has_extras: bool = True
    parse_bytes: float = 12 * 1024 * 1024  # for each way of matching a name: about three seconds
    orders_all_files: bool = True  # for an empty query, by their use to a newcomer
    avoids_server: bool = False  # a server cannot be interrupted, so a search that may be dropped asks Git


EVERY_MATCH = SearchPolicy(LineOrder.PATH, has_extras=False, parse_bytes=math.inf)


class Request(NamedTuple):
    """Everything that decides a list."""

    text: str
    options: Options
    narrow: str = ""  # the second query
    question: Question | None = None
    policy: SearchPolicy = SearchPolicy()
    is_tree: bool = False  # the files of its rows stand under their folders

    @property
    def file(self) -> str:
        """The one file that the list is limited to, if any."""
        return self.question.file if isinstance(self.question, InFile | OutlineOf | LogOf) else ""

    @property
    def is_about_name(self) -> bool:
        return isinstance(self.question, NameAt)

    @property
    def version(self) -> tuple[str, str]:
        """The commit whose files the question is about, and the one that it is being compared with. Empty for disk."""
        question = self.question
        return (question.revision, question.against) if isinstance(question, NameAt | OutlineOf) else ("", "")

    def with_options(self, **changes: Any) -> "Request":
        return self._replace(options=replace(self.options, **changes))

    def in_mode(self, mode: str) -> "Request":
        """Returns the same text for another mode. Of the question, only the limit to one file carries over."""
        if mode == self.options.mode:
            return self
        return self.with_options(mode=mode)._replace(question=about_file(mode, self.file), is_tree=False)
