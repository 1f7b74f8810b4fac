"""The protocol between a source of rows and whoever shows or prints them.

A source is a module with `async def begin(inquiry) -> Search`, and a line in `table.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.config.actions import Action
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import Filter, option_filters
from fff_tui.query.options import Mode, Request
from fff_tui.query.parsing import Query, parse_query
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row
from fff_tui.text import Span, counted

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

RowStream = AsyncGenerator[list[Row]]
OLDER_COMMITS = "older commits"  # stands among the skipped paths for a history that is cut short


@dataclass(frozen=True)
class Inquiry:
    """What a source is given."""

    project: Project
    request: Request
    frecency: Mapping[str, float] = field(default_factory=dict)
    is_for_script: bool = False
    is_guess: bool = False  # the user did not ask for it, so it must give way to the next key at once

    def parse(self) -> Query:
        text, options = self.request.text, self.request.options
        if not (self.is_for_script or options.mode is Mode.FILES):
            text = text.replace("\n", " ")  # pasted lines may have been wrapped
        return parse_query(text, options, self.project.workspace.has_folder)


class Reading(NamedTuple):
    """Another way to read a query, for when it finds nothing."""

    label: str
    request: Request
    is_guess: bool = False  # it is tried only after a pause, since the user may be in the middle of a word


class Advice(NamedTuple):
    """Reads as "An ignored file matches; Alt+I adds them"."""

    finding: str
    action: Action
    effect: str


class Effect(Enum):
    """What a change on disk did to a search."""

    NONE = auto()
    ROWS = auto()  # they must be listed again
    QUERY = auto()  # it no longer means the same, so the search must begin anew


@dataclass
class Progress:
    pages: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # paths that could not be searched, and why
    is_cut_short: bool = False  # a limit on the work left files out


def skipped_count(skipped: Mapping[str, str]) -> str:
    return OLDER_COMMITS if OLDER_COMMITS in skipped else counted(len(skipped), "path")


class Search(ABC):
    hint = ""  # shown in place of rows, when there is nothing to search for
    empty_reason = ""  # why there is no row, where the query is not the cause
    is_approximate = False
    is_outline = False  # its rows are one file's definitions, in a tree
    matcher: "Matcher | None" = None  # for the preview's highlights
    activity = ""  # how far a slow search has come, for the title
    is_top_certain = False  # whether the first row will stay first, whatever `explore` still finds
    preferred: Row | None = None  # the row to select until the user moves

    def __init__(self, inquiry: Inquiry, filters: list[Filter]) -> None:
        self.inquiry = inquiry
        self.filters = filters
        self.chips: list[str] = []  # how the query was read, where that is not obvious
        self.project = inquiry.project
        self.workspace = inquiry.project.workspace
        self.options = inquiry.request.options
        self.progress = Progress(skipped=dict(self.workspace.latest.skipped) if self.workspace.latest else {})

    @property
    def total(self) -> int | None:
        """The number of rows, where it is known before they are listed."""
        return None

    @property
    def file_count(self) -> int | None:
        """The number of files that hold the rows, where that is another one."""
        return None

    def lines_in(self, path: str) -> int | None:
        return None

    async def explore(self, on_found: Callable[[], None]) -> None:  # noqa: B027
        """Finds all that the order and the total depend on, and calls `on_found` whenever they may have changed."""

    @abstractmethod
    def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        """The best rows known first, made as they are asked for. An empty batch means that no more are known yet.

        What is in `listed` keeps its order at the top, as far as it still matches.
        """

    @abstractmethod
    def printed(self, *, in_order: bool) -> RowStream:
        """All rows, for a script. It needs no `explore`. Without `in_order`, any order that starts sooner will do."""

    @abstractmethod
    async def follow(self, paths: set[str]) -> Effect:
        """Takes in a change on disk, after `explore`, and repeats only the work that it affects."""

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        """Where else to look. It is asked for in a pause, once the list is complete."""
        return []

    def path_spans(self, row: Row) -> list[Span]:
        return []

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        """What to highlight in a stretch of the row's text, besides its first match."""
        return self.matcher.spans(row.text, start, end) if self.matcher else []

    def subject(self, row: Row, *, as_diff: bool) -> Subject:
        """What the preview shows for a row."""
        state = self.workspace.latest.states.get(row.path, "") if self.workspace.latest else ""
        return Subject(self.project.root.path, row.path, state, as_diff)


class Hint(Search):
    """No search at all, and a sentence that says what to type."""

    def __init__(self, inquiry: Inquiry, hint: str, filters: list[Filter] | None = None) -> None:
        super().__init__(inquiry, option_filters(inquiry.request.options) if filters is None else filters)
        self.hint = hint

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        return
        yield

    def printed(self, *, in_order: bool) -> RowStream:
        return self.rows()

    async def follow(self, paths: set[str]) -> Effect:
        return Effect.NONE
