"""The source of files: the app's own index of names proposes paths, and ranks them. It needs no server."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fff_tui.match.name_index import NameIndex
from fff_tui.match.path_search import ranked_pages
from fff_tui.match.paths import FileMatcher, Scored, boosts
from fff_tui.query.options import Case
from fff_tui.query.parsing import Query, from_root, parse_query, place_in_row, split_location
from fff_tui.repo.snapshot import FileSet, Snapshot
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Effect, Inquiry, RowStream, Search
from fff_tui.text import Span

ROWS_AT_ONCE = 1500
# In a small repository Git's whole answer comes this soon, and the start screen need not be drawn twice.
START_SCREEN_PATIENCE_SECONDS = 0.1
MOST_INDEX_GROWTH = 1.1


class Facts(NamedTuple):
    """All that a list of files depends on."""

    files: FileSet
    ignored: FileSet
    changed: list[str]  # the newest first


async def begin(inquiry: Inquiry) -> Search:
    text, options = inquiry.request.text, inquiry.request.options
    workspace = inquiry.project.workspace
    snapshot = await workspace.snapshot()
    if (place := place_in_row(text)) and not _is_named(text, snapshot):
        text = place
    if not (text or snapshot.is_whole):
        await asyncio.wait([workspace.begin_reading()], timeout=START_SCREEN_PATIENCE_SECONDS)
    query = parse_query(text, options, workspace.has_folder)
    return FileSearch(inquiry, query, await Scope.of(inquiry, query))


class FileSearch(Search):
    """Paths that score under `least` are left out."""

    def __init__(self, inquiry: Inquiry, query: Query, scope: Scope, *, least: float = 0) -> None:
        super().__init__(inquiry, query.filters)
        text, self._line, self._column = query.text.strip(), 0, 0
        if (":" in text or "#L" in text) and not _is_named(text, scope.snapshot):
            text, self._line, self._column = split_location(text)
        text = from_root(text, self.project.root.path)
        operators = not self.options.verbatim and text not in scope.snapshot.files.members
        self._matcher = FileMatcher(text, keep_case=self.options.case is Case.SENSITIVE, operators=operators)
        self._scope = scope
        self._least = least
        self._listed_from = self._facts()

    @property
    def total(self) -> int | None:
        if self._matcher.wanted or self._matcher.unwanted or self._scope.is_filtered:
            return None
        return len(self._scope.snapshot.files.paths) + len(self._scope.ignored.paths)

    async def explore(self, on_found: Callable[[], None]) -> None:
        self.progress.skipped |= (await self.workspace.whole()).skipped

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        self._listed_from, self.progress.pages = self._facts(), 0
        kept: list[str] = []
        if self._matcher.wanted:
            batches: Iterator[list[str]] = ([path for *_, path in page] for page in await self._ranked())
            kept = [row.path for row in listed if self._scope.holds(row.path)]
        else:
            batches = self._recent_first()  # a new change goes to the top, whatever was listed
        if kept:
            yield self._as_rows(kept)
        sent = set(kept)
        while paths := await gather(([path for path in batch if path not in sent] for batch in batches), enough=1):
            self.progress.pages += 1
            yield self._as_rows(paths)

    async def printed(self, *, in_order: bool) -> RowStream:
        """Even a limited search is ranked as a whole, so that its rows are the first of the full list."""
        await self.explore(lambda: None)
        if self._matcher.wanted:
            paths = [path for *_, path in sorted(await gather(await self._ranked()))]
        else:
            paths = await gather(self._recent_first())
        for part in slices(paths, ROWS_AT_ONCE):
            yield self._as_rows(part)

    async def follow(self, paths: set[str]) -> Effect:
        if self._scope.is_outdated:
            return Effect.QUERY
        before, now = self._listed_from, self._facts()
        self._listed_from = now
        if now == before or not self._matcher.wanted:
            return Effect.NONE if now == before else Effect.ROWS
        affected = await asyncio.to_thread(_differences, before, now)
        return Effect.ROWS if len(affected) > ROWS_AT_ONCE or self._matcher.rank(affected, {}) else Effect.NONE

    def path_spans(self, row: Row) -> list[Span]:
        return self._matcher.spans(row.path)

    def _facts(self) -> Facts:
        snapshot = self._scope.snapshot
        changed = sorted(snapshot.states, key=lambda path: -(found.modified if (found := snapshot.stamps[path]) else 0))
        return Facts(snapshot.files, self._scope.ignored, changed)

    def _recent_first(self) -> Iterator[list[str]]:
        """Recent picks, changed files, then the rest."""
        files, ignored, changed = self._listed_from = self._facts()
        leading = dict.fromkeys(filter(self._scope.holds, (*self.inquiry.frecency, *changed)))
        size = max(self.options.page_size, ROWS_AT_ONCE)
        everything = chain(leading, (path for path in chain(files.paths, ignored.paths) if path not in leading))
        while part := list(islice(everything, size)):
            if self._scope.is_filtered or self._matcher.unwanted:
                part = [path for *_, path in self._matcher.rank(filter(self._scope.passes, part), {})]
            yield part

    async def _ranked(self) -> Iterator[list[Scored]]:
        """Pages, each in order, with empty ones between them at which to pause."""
        snapshot, names = self._scope.snapshot, self.project.part(NameIndexes)
        indexes = [await names.of(files) for files in (snapshot.files, self._scope.ignored) if files.paths]
        pages = ranked_pages(self._matcher, indexes, self._scope.holds, boosts(self.inquiry.frecency, snapshot.states))
        return ([scored for scored in page or () if -scored[0] >= self._least] for page in pages)

    def _as_rows(self, paths: list[str]) -> list[Row]:
        start = max(0, self._column - 1)
        return [Row(path, Kind.FILE, line=self._line, start=start, end=start) for path in paths]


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


def _is_named(text: str, snapshot: Snapshot) -> bool:
    """A file may be named `a:12`."""
    name = text[text.partition(":")[0].rfind("/") + 1 :]
    return any(path.endswith(name) for path in snapshot.files.paths)
