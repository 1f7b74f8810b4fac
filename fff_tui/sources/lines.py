"""The source of matching lines: the engine proposes files, and the disk decides."""

import asyncio
import heapq
import re
from bisect import insort
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.match.symbol_names import KEYWORD
from fff_tui.query.options import LineOrder, Mode, Output
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.runtime import delays
from fff_tui.runtime.tasks import in_thread, preload, run_together
from fff_tui.sources.file_order import FileOrder, FileRank
from fff_tui.sources.listing import Gaps, Listing, Ranking, Report, RowStream, Search, SearchContext, prompting
from fff_tui.sources.rows import FileRow, Row, SymbolRow
from fff_tui.sources.scan import Tally, scan_files, tally_file
from fff_tui.sources.scope import Scope

if TYPE_CHECKING:
    from fff_tui.sources.definition_first import DefinitionFirst

# `Page`, `class Page`, `def get_queryset(` and `QuerySet.get`.
NAME_QUERY = re.compile(rf"(?:(?:{KEYWORD}) )*((?:[^\W\d]\w*(?:\.|::))*(?!\d)[\w$]+[?!]?) ?[(:{{]?")
LONGEST_NAME_QUERY = 200

Counted = tuple[str, Tally | disk.NoText]


async def begin(context: SearchContext) -> Search:
    query = context.parse()
    if not (matcher := build_matcher(Mode(query.mode), query.text, context.request.options)):
        return prompting(context, "Type to search the contents of the files.", query.filters)
    return await search_lines(context, query, matcher)


async def search_lines(context: SearchContext, query: Query, matcher: Matcher) -> "LineSearch":
    kind = RankedLines if context.request.policy.line_order is LineOrder.BEST else UnrankedLines
    return kind(context, query, matcher, await Scope.of(context, query))


class LineSearch(Search):
    """An entry is a file, and its key is the path. A file is read for rows only when they are wanted."""

    def __init__(self, context: SearchContext, query: Query, matcher: Matcher, scope: Scope) -> None:
        super().__init__(context)
        self.notes: tuple[str, ...] = ()
        self._query = query
        self._matcher = matcher
        self._scope = scope
        self._root = context.project.root.path
        self._options = context.request.options
        self._skipped: dict[str, str] = {}

    def listing(self) -> Listing:
        return replace(
            self.context.blank(self._query.filters),
            gaps=Gaps(self._scope.unreadable | self._skipped, is_approximate=self._matcher.is_approximate),
            notes=self.notes,
            matcher=self._matcher,
            text_spans=lambda row, start, end: self._matcher_for(row.path).spans(row.text, start, end),
        )

    @property
    def definitions(self) -> list[Row]:
        """Those of the name that is searched for, best first, where the order is by use."""
        return []

    def _matcher_for(self, path: str) -> Matcher:
        return self._matcher

    def _scan(self, path: str) -> Iterator[list[Row]]:
        return scan_files(self._root, [path], self._matcher_for(path), self._options, self._skipped)


class UnrankedLines(LineSearch):
    """Lists the candidates unread, by path or as they come. Each is then read only once, and may have no rows."""

    def __init__(self, context: SearchContext, query: Query, matcher: Matcher, scope: Scope) -> None:
        super().__init__(context, query, matcher, scope)
        self._paths: list[str] = []

    async def run(self, report: Report) -> None:
        async with aclosing(self._scope.candidates(self._matcher.pattern)) as batches:
            if self.context.request.policy.line_order is LineOrder.PATH:
                self._paths = sorted([path async for paths in batches for path in paths])
            async for paths in batches:
                self._paths = self._paths + sorted(paths)
                await report(len(self._paths))

    def listing(self) -> Listing:
        return replace(super().listing(), keys=self._paths, read=self._read, settled=len(self._paths))

    def _read(self, paths: Sequence[str]) -> RowStream:
        return in_thread(rows for path in paths for rows in self._scan(path))


class RankedLines(LineSearch):
    """Counts the matches in every candidate, for the order and the totals. A name's definition comes first."""

    def __init__(self, context: SearchContext, query: Query, matcher: Matcher, scope: Scope) -> None:
        super().__init__(context, query, matcher, scope)
        self._order = FileOrder(context, scope, query.text)
        self._tallies: dict[str, Tally] = {}  # of the files that match
        self._ranked: list[FileRank] = []
        self._rows: dict[str, list[Row]] = {}  # of the files that have been read for rows
        self._is_counted = False
        self._definitions: DefinitionFirst | None = None

    async def run(self, report: Report) -> None:
        proposed: deque[str] = deque()  # the counting thread takes from it while more come
        arrivals: asyncio.Queue[bool] = asyncio.Queue()  # False after the last
        matching: asyncio.Queue[list[str] | None] = asyncio.Queue()

        async def propose() -> None:
            async with aclosing(self._scope.candidates(self._matcher.pattern)) as batches:
                async for paths in batches:
                    proposed.extend(paths)
                    arrivals.put_nowait(True)
                    await report(len(self._tallies))
            arrivals.put_nowait(False)

        async def count() -> None:
            while await arrivals.get():
                if proposed:
                    async for counted in in_thread(self._count(self._likeliest_first(proposed))):
                        self._take_in(counted)
                        matching.put_nowait(self._with_whole_word(path for path, _ in counted))
                        await report(len(self._tallies))
            matching.put_nowait(None)

        async def look_for_definition() -> None:
            if not (name := self._name_searched_for()):
                return
            self._definitions = (await preload(_definition_first))(self.context, self._scope, self._matcher, name)
            is_first = True
            while (paths := await matching.get()) is not None:
                if paths and is_first:
                    is_first = False
                    await asyncio.sleep(delays.ROWS_FIRST)
                if await self._definitions.look_early(paths):
                    await report(len(self._tallies))

        await run_together(propose(), count(), look_for_definition())
        self._tallies = {path: tally for path, tally in self._tallies.items() if self._scope.holds(path)}
        await self._rank_anew(())

    def listing(self) -> Listing:
        paths, counts = self._paths(), {path: tally.lines for path, tally in self._tallies.items()}
        is_summed = self._options.output is not Output.LINES
        total = len(counts) if is_summed else sum(counts.values())
        if leading := self._leading:
            paths = [leading.path, *(path for path in paths if path != leading.path)]
            total += isinstance(leading, SymbolRow)  # its line does not match, so it was not counted
        return replace(
            super().listing(),
            keys=paths,
            read=lambda paths: in_thread(rows for path in paths for rows in self._read(path)),
            can_read=self._scope.holds,
            selected=leading.as_kind(FileRow) if leading and is_summed else leading,
            total=total if self._is_counted else None,
            file_count=None if is_summed else len(paths),
            line_counts=counts,
            ranking=self._ranking,
            would_match=self._would_match,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        self._scope.check()
        had_matches, before = not paths.isdisjoint(self._tallies), (dict(self._skipped), self._leading)
        for path in paths:
            for known in (self._tallies, self._rows, self._skipped):
                known.pop(path, None)
        async for counted in in_thread(self._count([path for path in paths if self._scope.holds(path)])):
            self._take_in(counted)
        is_affected = had_matches or not paths.isdisjoint(self._tallies)
        if is_affected or (self._definitions and self._definitions.reads_other_files):
            await self._rank_anew(paths)
        return is_affected or (self._skipped, self._leading) != before

    @property
    def definitions(self) -> list[Row]:
        return [each.row for each in self._definitions.found] if self._definitions else []

    def _ranking(self, row: Row) -> Ranking:
        if self._definitions and isinstance(row, SymbolRow):
            return self._definitions.ranking(row)
        step = "defines the name" if self._leading and self._leading.path == row.path else ""
        return Ranking(step, self._order.signals(row.path, self._tallies.get(row.path)))

    @property
    def _leading(self) -> Row | None:
        return self._definitions.leading if self._definitions else None

    def _name_searched_for(self) -> str:
        is_text = self._query.mode == Mode.TEXT and len(self._query.text) <= LONGEST_NAME_QUERY
        return found[1] if is_text and (found := NAME_QUERY.fullmatch(self._query.text)) else ""

    def _paths(self) -> list[str]:
        return [rank.path for rank in self._ranked]

    async def _rank_anew(self, changed: Collection[str]) -> None:
        self._ranked = await self._order.rank_all(self._tallies)
        if self._definitions:
            await self._definitions.settle(self._with_whole_word(self._tallies), changed)
        self._is_counted = True

    def _with_whole_word(self, paths: Iterable[str]) -> list[str]:
        is_word = self._query.text[-1:].isalnum()  # in `def get(a)`, the text `get(` is not one
        return [path for path in paths if (tally := self._tallies.get(path)) and (tally.has_whole_word or not is_word)]

    def _likeliest_first(self, waiting: deque[str]) -> Iterator[str | None]:
        """Sorts the paths, so that the top of a long list settles early. None is a chance to pause."""
        heap: list[FileRank] = []
        while waiting or heap:
            if waiting:
                heapq.heappush(heap, self._order.rank(waiting.popleft(), None))
                yield None
            else:
                yield heapq.heappop(heap).path

    def _count(self, paths: Iterable[str | None]) -> Iterator[list[Counted]]:
        """Yields the files that match or were skipped, and often nothing. It reads the disk."""
        for path in paths:
            if path is None:
                yield []
                continue
            counting = tally_file(self._root, path, self._matcher_for(path))
            try:
                while True:
                    next(counting)
                    yield []
            except StopIteration as finished:
                yield [(path, finished.value)] if finished.value.lines else []
            except disk.NoText as error:
                yield [(path, error)] if isinstance(error, disk.Skipped) else []

    def _take_in(self, counted: list[Counted]) -> None:
        for path, found in counted:
            if isinstance(found, disk.NoText):
                self._skipped[path] = str(found)
            else:
                self._tallies[path] = found
                insort(self._ranked, self._order.rank(path, found))

    def _would_match(self, path: str) -> bool:
        counted = self._count([path] if self._scope.passes(path) else [])
        return any(isinstance(found, Tally) for batch in counted for _, found in batch)

    def _read(self, path: str) -> Iterator[list[Row]]:
        if self._definitions and path in self._definitions.defining:
            yield self._definitions.add_to(path, [row for rows in self._cached_scan(path) for row in rows])
        else:
            yield from self._cached_scan(path)

    def _cached_scan(self, path: str) -> Iterator[list[Row]]:
        if (known := self._rows.get(path)) is not None:
            yield known
            return
        known = []
        for rows in self._scan(path):
            known += rows
            yield rows
        self._rows[path] = known


def _definition_first() -> "type[DefinitionFirst]":
    from fff_tui.sources.definition_first import DefinitionFirst

    return DefinitionFirst
