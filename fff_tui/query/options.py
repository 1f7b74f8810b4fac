"""How a query is to be searched."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from fff_tui.errors import UserError

MAX_QUERY_CHARACTERS = 4096
MAX_CONTEXT = 20
MAX_SEARCH_BYTES = 512 * 1024 * 1024


class QueryError(UserError):
    """The query itself is at fault."""


class Mode(StrEnum):
    FILES = "files"
    SYMBOLS = "symbols"
    TEXT = "text"
    REGEX = "regex"
    ANY = "any"
    FUZZY = "fuzzy"
    COMMITS = "commits"
    SMART = "smart"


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
    mode: Mode = Mode.FILES
    case: Case = Case.SMART
    word: bool = False
    verbatim: bool = False
    globs: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    folder: str = ""  # only what lies below it
    file: str = ""  # only this one
    line: int = 0  # of `file`, whose commits are listed; with `commit`, the one to show
    commit: str = ""  # whose files are listed
    sought: str = ""  # the text for which that commit was found
    origin: str = ""  # the file from which a name was followed; the query is then that very name
    only: frozenset[str] | None = None  # no files but these
    base: str = ""  # what `git:branch` compares with, if not the usual branch
    no_ignore: bool = False
    context: int = 0
    output: Output = Output.LINES
    page_size: int = 200

    @property
    def kind_and_scope(self) -> object:
        """When this changes, the user has left one list for another."""
        return self.mode, self.folder, self.file, self.commit

    def unscoped(self) -> "Options":
        """Without what names a place in one repository."""
        return replace(self, folder="", file="", line=0, commit="", sought="", origin="", only=None)


class Request(NamedTuple):
    """Everything that decides a list."""

    text: str
    options: Options
    narrow: str = ""  # the second query
