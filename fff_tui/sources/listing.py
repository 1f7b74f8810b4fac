"""What a source is given, and what it gives back.

A source is a function `async def begin(context) -> Search`. It raises `QueryError` for a query that cannot be run.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from fff_tui.match.weights import Signals
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import Filter, option_filters
from fff_tui.query.options import Request
from fff_tui.query.parsing import Query, parse_query
from fff_tui.runtime.tasks import slices
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row
from fff_tui.text import Span, counted

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.sources.ticks import Ticks

RowStream = AsyncGenerator[list[Row]]
# A search calls this whenever its listing may have changed, with the number of entries that are good enough to show.
# With more than a screenful, it is kept waiting while the user types.
Report = Callable[[int], Awaitable[None]]

SCREENFUL = 30  # entries
ROWS_AT_ONCE = 1500
ONE_OF_THESE = "one of these"


class Cut(StrEnum):
    """Which files were parsed, where there were too many."""

    LIKELIEST = "the likeliest files only"
    FIRST = "the first files only"


class Gaps(NamedTuple):
    """The ways in which a list may fall short of the truth."""

    skipped: Mapping[str, str] = {}  # the paths that could not be searched, each with the reason
    older_commits: str = ""  # why history was not searched to its start
    cut: Cut | None = None
    no_parser: tuple[str, ...] = ()  # kinds of file, such as `.ex`, in which a definition may have been missed
    unparsed: int = 0  # the skipped files in which one may have been
    is_approximate: bool = False

    @property
    def unsearched(self) -> str:
        """Reads as "3 paths" or "older commits". Empty if all was searched."""
        if self.older_commits:
            return "older commits"
        return counted(len(self.skipped), "path") if self.skipped else ""

    @property
    def why_no_definition(self) -> str:
        if self.unparsed:
            return f"no answer from {counted(self.unparsed, 'skipped file')}"
        return f"no parser for {', '.join(self.no_parser)}" if self.no_parser else ""


class TreeShape(NamedTuple):
    """What the listing of a tree knows besides its rows."""

    depths: Mapping[str, int]  # by the path of each row
    states: Mapping[str, str]  # Git's two letters, for each folder in view that holds changes
    file_count: int
    files: Callable[[], Awaitable[list[Row]]]  # returns them all, in the order of the flat list


class Ranking(NamedTuple):
    """Why a row has its place: first its step, where the order has steps, and then the sum of its signals."""

    step: str = ""
    signals: Signals = {}  # noqa: RUF012


def made_by(make_row: Callable[[Any], Row]) -> Callable[[Sequence[Any]], RowStream]:
    """Returns a `Listing.read` for entries that are one row each."""

    async def read(keys: Sequence[Any]) -> RowStream:
        for part in slices(keys, ROWS_AT_ONCE):
            yield list(map(make_row, part))

    return read


_no_rows = made_by(Row)


@dataclass(frozen=True, eq=False)
class Listing:
    """What a search knows at one moment.

    It is a list of entries. An entry is the rows that stay together, such as a file's matching lines, or most often one
    row. Only their keys are listed, and rows are made when they are read.
    """

    keys: Sequence[Any] = ()  # best first. An entry has the same key in every listing of a request
    read: Callable[[Sequence[Any]], RowStream] = _no_rows
    # Whether `read` takes a key that is not listed yet. With that, a list that the user returns to is back at once.
    can_read: Callable[[Any], bool] = lambda key: False
    settled: int = 0  # this many entries at the top will stay there, whatever is still found
    has_likely_top: bool = False  # the first is unlikely to be beaten
    has_own_order: bool = False  # it takes its order from the disk, as an outline does, even while the user is in it
    is_final: bool = False  # set by the driver
    selected: Row | None = None  # until the user moves, if not the first

    total: int | None = None  # of the rows that can be picked, if that is known without reading them
    file_count: int | None = None
    line_counts: Mapping[str, int] | None = None  # by path
    gaps: Gaps = field(default_factory=Gaps)
    activity: str = ""  # how far a slow search has come

    # How the query was read.
    filters: Sequence[Filter] = ()
    notes: tuple[str, ...] = ()  # shown as chips
    prompt: str = ""  # says what to type, where there is nothing to search for
    empty_reason: str = ""  # why there is no row, where the query is not the cause
    is_by_name: bool = False  # the name that it is about was not resolved, so only the spelling counts
    outside: str = ""  # where that name is from, if not from the repository
    left_out: tuple[tuple[str, int], ...] = ()  # the title and the size of each group that is folded
    absent_words: tuple[str, ...] = ()  # of a description: no file has them
    is_merged: bool = False  # it has rows of several kinds
    is_outline: bool = False
    is_in_path_order: bool = False  # its keys are paths, and nothing ranks them
    tree: TreeShape | None = None
    ticks: "Ticks | None" = None  # of a review
    hides_viewed: bool = False  # a tick takes a file out of it

    # How its rows are shown.
    matcher: "Matcher | None" = None  # for the preview's highlights
    path_spans: Callable[[Row], list[Span]] = lambda row: []
    text_spans: Callable[[Row, int, int], list[Span]] = lambda row, start, end: []  # besides the row's first match
    message: Callable[[Row], str] = lambda row: ""  # of the pasted error that a row is the place of
    subject: Callable[[Row, bool], Subject | None] = lambda row, is_toggled: None  # for the preview; Ctrl+G toggles
    ranking: Callable[[Row], Ranking] = lambda row: Ranking()

    # For advice on where else to look.
    would_match: Callable[[str], bool] | None = None  # tries a file that was left out. It may read the disk
    is_weak: bool = False  # its best row is a mere guess, such as scattered letters, or it has none

    @property
    def chips(self) -> list[str]:
        absent = f"nowhere: {', '.join(self.absent_words)}" if self.absent_words else ""
        return [*self.notes, *filter(None, (absent, self.gaps.cut, self.gaps.why_no_definition))]

    def with_rows(self, rows: Iterable[Row]) -> "Listing":
        """Returns a listing of these rows, each an entry of its own."""
        namesakes: Counter[Hashable] = Counter()
        by_key: dict[Hashable, Row] = {}
        for row in rows:
            name = row.stable_id
            namesakes[name] += 1
            by_key[name, namesakes[name]] = row
        total = sum(row.is_pickable for row in by_key.values())
        return replace(self, keys=list(by_key), read=made_by(by_key.__getitem__), total=total)


@dataclass(frozen=True)
class SearchContext:
    project: Project
    request: Request
    frecency: Mapping[str, float] = field(default_factory=dict)
    folds: Mapping[str, bool] = field(default_factory=dict)  # the open and closed folders, for a tree's next listing

    def parse(self) -> Query:
        request = self.request
        return parse_query(request.text, request.options, self.project.workspace.has_folder, request.file)

    def asking(self, request: Request) -> "SearchContext":
        return replace(self, request=request)

    def blank(self, filters: Sequence[Filter] | None = None) -> Listing:
        """Returns a listing with no rows, from which a source makes its own."""
        if filters is None:
            filters = option_filters(self.request.options, self.request.file)
        return Listing(filters=filters, subject=self._subject)

    def _subject(self, row: Row, is_toggled: bool) -> Subject:
        root, snapshot = self.project.root.path, self.project.workspace.latest
        if row.revision:
            revision, against = self.request.version
            base = against if row.revision == revision else ""
            return Subject(root, row.path, "", is_toggled or not row.path, row.revision, base)
        return Subject(root, row.path, snapshot.states.get(row.path, "") if snapshot else "", is_toggled)


class Outdated(Exception):
    """A change on disk has given the query another meaning, so its search must begin anew."""


class Search(ABC):
    """One request's work. `driver.py` runs it."""

    def __init__(self, context: SearchContext) -> None:
        self.context = context

    async def run(self, report: Report) -> None:  # noqa: B027
        """Finds all that the order and the total depend on."""

    @abstractmethod
    def listing(self) -> Listing:
        """Returns what is known now, at any time. A file that could not be read for rows is in the next one's gaps."""

    async def apply_changes(self, paths: set[str]) -> bool:
        """Takes in a change on disk, after `run`, and says whether the listing has changed. It may raise `Outdated`.

        With no paths, only Git's index or refs have changed.
        """
        raise Outdated


class Fixed(Search):
    """A search whose listing is known at once. It begins anew after a change on disk, or only after some."""

    def __init__(
        self, context: SearchContext, listing: Listing, is_outdated_by: Callable[[set[str]], bool] = lambda paths: True
    ) -> None:
        super().__init__(context)
        self._listing = listing
        self._is_outdated_by = is_outdated_by

    def listing(self) -> Listing:
        return self._listing

    async def apply_changes(self, paths: set[str]) -> bool:
        if self._is_outdated_by(paths):
            raise Outdated
        return False


class Wrapper(Search):
    """A search that leaves the work to another, and changes its listings."""

    def __init__(self, context: SearchContext, inner: Search) -> None:
        super().__init__(context)
        self._inner = inner

    async def run(self, report: Report) -> None:
        await self._inner.run(report)

    async def apply_changes(self, paths: set[str]) -> bool:
        return await self._inner.apply_changes(paths)


class Finished(Wrapper):
    """A search that has been run already."""

    async def run(self, report: Report) -> None:
        pass

    def listing(self) -> Listing:
        return self._inner.listing()


def remarks_on(listing: Listing, name: str, here: str = "this repository") -> list[str]:
    """Says what the chips and headings do on screen, for a list about a name that is printed."""
    remarks = [f"{name} is from {listing.outside}, outside {here}"] if listing.outside else []
    if listing.is_by_name:
        remarks.append(f"{name} was not resolved, so only its spelling counts")
    if ONE_OF_THESE in listing.notes:
        remarks.append(f"the code leaves open which of these {name} is")
    if listing.gaps.cut:
        remarks.append("some files were too much to read, so their lines count as possible")
    if groups := [f"{title.lower()} ({count:,})" for title, count in listing.left_out]:
        remarks.append(f"left out: {', '.join(groups)}")
    return remarks


def prompting(context: SearchContext, prompt: str, filters: Sequence[Filter] | None = None) -> Search:
    """Returns a search that has no rows, and says what to type."""
    return Fixed(context, replace(context.blank(filters), prompt=prompt), is_outdated_by=lambda paths: False)
