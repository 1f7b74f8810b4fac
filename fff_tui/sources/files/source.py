"""The source of files: the app's own index of names proposes paths, and ranks them. It needs no server."""

import asyncio
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fff_tui.config.actions import Action
from fff_tui.match.name_index import NameIndex
from fff_tui.match.path_search import ranked_pages
from fff_tui.match.paths import FileMatcher, Scored, boosts
from fff_tui.match.weights import Tier
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case, Mode, Output
from fff_tui.query.parsing import Query
from fff_tui.query.places import Place, from_root, split_location
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources import table
from fff_tui.sources.files.places import names_a_file, places_in, read_places
from fff_tui.sources.ignored import ignored_advice
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Effect, Inquiry, RowStream, Search
from fff_tui.sources.symbols.outline_query import outline_for
from fff_tui.text import Span, counted

ROWS_AT_ONCE = 1500
# In a small repository Git's whole answer comes this soon, and the start screen need not be drawn twice.
START_SCREEN_PATIENCE_SECONDS = 0.1
IDENTIFIER = re.compile(r"\w{3,}")
MOST_INDEX_GROWTH = 1.1


class Facts(NamedTuple):
    """All that a list of files depends on."""

    files: FileSet
    ignored: FileSet
    changed: list[str]  # the newest first


async def begin(inquiry: Inquiry) -> Search:
    workspace = inquiry.project.workspace
    if not (inquiry.request.text or (await workspace.snapshot()).is_whole):
        await asyncio.wait([workspace.begin_reading()], timeout=START_SCREEN_PATIENCE_SECONDS)
    text = inquiry.request.text.strip()
    if (places := places_in(inquiry)) and not _is_typed_place(text):
        query = Query(Mode.FILES, "", option_filters(inquiry.request.options))
        return FileSearch(inquiry, query, await Scope.of(inquiry, query, is_typed=False), places, least=math.inf)
    return await outline_for(inquiry) or await search_files(inquiry, inquiry.parse())


async def search_files(inquiry: Inquiry, query: Query, *, least: float = 0, below: float = math.inf) -> "FileSearch":
    places = places_in(inquiry) if below == math.inf else []
    return FileSearch(inquiry, query, await Scope.of(inquiry, query), places, least=least, below=below)


class FileSearch(Search):
    """The places that the query names, then the paths whose score is at least `least` and under `below`."""

    def __init__(
        self,
        inquiry: Inquiry,
        query: Query,
        scope: Scope,
        places: list[Place],
        *,
        least: float,
        below: float = math.inf,
    ) -> None:
        super().__init__(inquiry, query.filters)
        text, self._line, self._column = query.text.strip(), 0, 0
        if split_location(text)[1] and not names_a_file(text, scope.snapshot.files.paths):
            text, self._line, self._column = split_location(text)
        path = from_root(text, self.project.root.path)
        operators = not self.options.verbatim and path not in scope.snapshot.files.members
        self._matcher = FileMatcher(path, keep_case=self.options.case is Case.SENSITIVE, operators=operators)
        self._near = self.project.working_folder or "" if path == text else ""
        if self._line and "/" in text and not scope.snapshot.files.members.isdisjoint([path, f"{self._near}/{path}"]):
            least = math.inf  # an exact path means that file, which is among the places
        self._text = text
        self._scope = scope
        self._places = places
        self._least, self._below = least, below
        self._best = 0.0
        self._listed_from = self._facts()

    @property
    def total(self) -> int | None:
        if self.inquiry.request.text.strip() or self._scope.is_filtered:
            return None
        return len(self._scope.snapshot.files.paths) + len(self._scope.ignored.paths)

    async def explore(self, on_found: Callable[[], None]) -> None:
        self.progress.skipped |= (await self.workspace.whole()).skipped

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        self._listed_from, self.progress.pages = self._facts(), 0
        first = await self._place_rows()
        batches: Iterator[list[str]]
        if self._matcher.wanted:
            batches = ([path for *_, path in page] for page in await self._ranked())
            first = first or self._as_rows([row.path for row in listed if self._holds(row.path)])
        else:
            batches = self._recent_first()  # a new change goes to the top, whatever was listed
        if first:
            yield first
        sent = {row.path for row in first}
        while paths := await gather(([path for path in batch if path not in sent] for batch in batches), enough=1):
            self.progress.pages += 1
            yield self._as_rows(paths)

    async def printed(self, *, in_order: bool) -> RowStream:
        """Even a limited search is ranked as a whole, so that its rows are the first of the full list."""
        await self.explore(lambda: None)
        yield (first := await self._place_rows())
        if self._matcher.wanted:
            paths = [path for *_, path in sorted(await gather(await self._ranked()))]
        else:
            paths = await gather(self._recent_first())
        sent = {row.path for row in first}
        for part in slices(paths, ROWS_AT_ONCE):
            yield self._as_rows([path for path in part if path not in sent])

    async def follow(self, paths: set[str]) -> Effect:
        if self._scope.is_outdated or (self._below == math.inf and places_in(self.inquiry) != self._places):
            return Effect.QUERY
        if any(place.path in paths for place in self._places):
            return Effect.ROWS
        before, now = self._listed_from, self._facts()
        self._listed_from = now
        if now == before or not self._matcher.wanted:
            return Effect.NONE if now == before else Effect.ROWS
        affected = await asyncio.to_thread(_differences, before, now)
        return Effect.ROWS if len(affected) > ROWS_AT_ONCE or self._matcher.rank(affected, {}) else Effect.NONE

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        advice = []
        if IDENTIFIER.fullmatch(self._text) and self._best < Tier.INNER_TYPO:
            options = replace(self.options, mode=Mode.TEXT, output=Output.LINES)
            request = self.inquiry.request._replace(options=options)
            lines = await table.begin(replace(self.inquiry, request=request, is_guess=True))
            await lines.explore(lambda: None)
            if lines.total and lines.file_count:
                found = f"The text is on {counted(lines.total, 'line')} in {counted(lines.file_count, 'file')}"
                advice.append(Advice(found, Action.TOGGLE_MODE, "lists them"))
        if is_empty:
            advice += await ignored_advice(self.inquiry, self._scope, lambda path: bool(self._matcher.rank([path], {})))
        return advice

    def path_spans(self, row: Row) -> list[Span]:
        return self._matcher.spans(row.path)

    async def _place_rows(self) -> list[Row]:
        places = [place for place in self._places if self._scope.holds(place.path)]
        return await asyncio.to_thread(read_places, self.project.root.path, places) if places else []

    def _holds(self, path: str) -> bool:
        return self._scope.holds(path) or (path in self._scope.fileless.members and self._scope.passes(path))

    def _facts(self) -> Facts:
        snapshot = self._scope.snapshot
        changed = sorted(snapshot.states, key=lambda path: -(found.modified if (found := snapshot.stamps[path]) else 0))
        return Facts(snapshot.files, self._scope.ignored, changed)

    def _recent_first(self) -> Iterator[list[str]]:
        """Recent picks, changed files, then the rest."""
        if self._least == math.inf or self._below < math.inf:
            return
        files, ignored, changed = self._listed_from = self._facts()
        leading = dict.fromkeys(filter(self._scope.holds, (*self.inquiry.frecency, *changed)))
        size = max(self.options.page_size, ROWS_AT_ONCE)
        rest = chain(files.paths, ignored.paths, self._scope.fileless.paths)
        everything = chain(leading, (path for path in rest if path not in leading))
        while part := list(islice(everything, size)):
            if self._scope.is_filtered or self._matcher.unwanted:
                part = [path for *_, path in self._matcher.rank(filter(self._scope.passes, part), {})]
            yield part

    async def _ranked(self) -> Iterator[list[Scored]]:
        """Pages, each in order, with empty ones between them at which to pause."""
        indexes = await self._indexes()
        gains = boosts(self.inquiry.frecency, self._scope.snapshot.states)
        return map(self._in_range, ranked_pages(self._matcher, indexes, self._holds, gains, self._near))

    async def _indexes(self) -> list[NameIndex]:
        scope, names = self._scope, self.project.part(NameIndexes)
        if scope.few is not None:  # they are indexed sooner than a large repository is swept for them
            return [await asyncio.to_thread(NameIndex, scope.few)] if scope.few else []
        indexes = [await names.of(files) for files in (scope.snapshot.files, scope.ignored) if files.paths]
        return [*indexes, await asyncio.to_thread(NameIndex, scope.fileless.paths)] if scope.fileless.paths else indexes

    def _in_range(self, page: list[Scored] | None) -> list[Scored]:
        self._best = max(self._best, -page[0][0]) if page else self._best
        return [scored for scored in page or () if self._least <= -scored[0] < self._below]

    def _as_rows(self, paths: list[str]) -> list[Row]:
        start = max(0, self._column - 1)
        kind = Kind.PLACE if self._line else Kind.FILE
        return [Row(path, kind, line=self._line, start=start, end=start) for path in paths]


class NameIndexes:
    """An index for each set of files. A few new files are added to the last; paths that are gone can stay in it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._built: WeakKeyDictionary[FileSet, asyncio.Task[NameIndex]] = WeakKeyDictionary()
        self._base: tuple[FileSet, NameIndex] | None = None

    async def of(self, files: FileSet) -> NameIndex:
        if files not in self._built:
            self._built[files] = self._project.tasks.spawn(asyncio.to_thread(self._build, files))
        return await asyncio.shield(self._built[files])

    def _build(self, files: FileSet) -> NameIndex:
        if files is self._project.workspace.ignored:
            return NameIndex(files.paths)
        index = None
        if self._base:
            known, base = self._base
            added = sorted(files.members - known.members)
            if base.size + len(added) < len(files.paths) * MOST_INDEX_GROWTH:
                index = NameIndex(added, base)
        self._base = files, index or NameIndex(files.paths)
        return self._base[1]


def _differences(one: Facts, other: Facts) -> set[str]:
    different = set(one.changed) ^ set(other.changed)
    for files, other_files in ((one.files, other.files), (one.ignored, other.ignored)):
        if files is not other_files:
            different |= files.members ^ other_files.members
    return different


def _is_typed_place(text: str) -> bool:
    """As `main.go:80`, which may also mean a file whose name is only like that."""
    path, line, _ = split_location(text)
    return bool(line) and re.fullmatch(r"[^\s:]+", path) is not None
