"""The source of matching lines: the engine proposes files, and the disk decides."""

import asyncio
import heapq
from bisect import insort
from collections import deque
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import aclosing

from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.query.options import Output
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.runtime.slicing import in_thread, slices
from fff_tui.sources.candidates import candidates
from fff_tui.sources.file_order import FileOrder, Rank
from fff_tui.sources.ignored import ignored_advice
from fff_tui.sources.rows import Row
from fff_tui.sources.scan import Tally, scan_files, tally_file
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Effect, Hint, Inquiry, RowStream, Search

FILES_PER_TURN = 30  # after this many, a file that was found later and ranks higher gets its turn

Counted = tuple[str, Tally | disk.NoText]


async def begin(inquiry: Inquiry) -> Search:
    query = inquiry.parse()
    if not (matcher := build_matcher(query.mode, query.text, inquiry.request.options)):
        return Hint(inquiry, "Type to search the contents of the files.", query.filters)
    if matcher.matches_every_line and not inquiry.is_for_script:
        return Hint(inquiry, "This pattern matches every line. Add something for it to look for.", query.filters)
    return LineSearch(inquiry, query, matcher, await Scope.of(inquiry, query))


class LineSearch(Search):
    """Every candidate is counted, for the order and the totals. Rows are made only for the files that are listed."""

    matcher: Matcher

    def __init__(self, inquiry: Inquiry, query: Query, matcher: Matcher, scope: Scope) -> None:
        super().__init__(inquiry, query.filters)
        self.matcher = matcher
        self.is_approximate = matcher.is_approximate
        self._scope = scope
        self._order = FileOrder(inquiry, scope, query.text)
        self._tallies: dict[str, Tally] = {}  # of the files that match
        self._ranked: list[Rank] = []
        self._rows: dict[str, list[Row]] = {}
        self._total: int | None = None  # known once all is explored

    @property
    def matching_files(self) -> Collection[str]:
        return self._tallies

    @property
    def total(self) -> int | None:
        return self._total

    @property
    def file_count(self) -> int | None:
        return len(self._tallies) if self.options.output is Output.LINES else None

    def lines_in(self, path: str) -> int | None:
        return tally.lines if (tally := self._tallies.get(path)) else None

    async def explore(self, on_found: Callable[[], None]) -> None:
        proposed: deque[str] = deque()
        arrived = asyncio.Event()

        async def collect() -> None:
            try:
                async with aclosing(self._candidates()) as batches:
                    async for paths in batches:
                        proposed.extend(paths)
                        arrived.set()
            finally:
                arrived.set()

        collecting = self.project.tasks.share(collect())
        try:
            while proposed or not collecting.done():
                await arrived.wait()
                arrived.clear()
                async for counted in in_thread(self._count(self._likeliest_first(proposed))):
                    self._take_in(counted)
                    on_found()
            collecting.result()
        finally:
            collecting.cancel()
        self._tallies = {path: tally for path, tally in self._tallies.items() if self._scope.holds(path)}
        await self._rank_anew()
        on_found()

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        sent = dict.fromkeys(row.path for row in listed)
        async for rows in self._rows_of(list(filter(self._scope.holds, sent))):
            yield rows
        while True:
            was_explored = self._total is not None
            waiting = [rank.path for rank in self._ranked if rank.path not in sent]
            for paths in slices(waiting if was_explored else waiting[:FILES_PER_TURN], FILES_PER_TURN):
                sent.update(dict.fromkeys(paths))
                async for rows in self._rows_of(paths):
                    yield rows
            if was_explored:
                return
            if not waiting:
                yield []

    async def printed(self, *, in_order: bool) -> RowStream:
        async with aclosing(self._candidates()) as batches:
            if in_order:
                async for rows in self._scan(sorted([path async for paths in batches for path in paths])):
                    yield rows
            async for paths in batches:
                async for rows in self._scan(sorted(paths)):
                    yield rows

    async def follow(self, paths: set[str]) -> Effect:
        if self._scope.is_outdated:
            return Effect.QUERY
        matched_before, skipped_before = False, dict(self.progress.skipped)
        for path in paths:
            matched_before |= self._tallies.pop(path, None) is not None
            self._rows.pop(path, None)
            self.progress.skipped.pop(path, None)
        async for counted in in_thread(self._count([path for path in paths if self._scope.holds(path)])):
            self._take_in(counted)
        if matched_before or not paths.isdisjoint(self._tallies) or self.progress.skipped != skipped_before:
            await self._rank_anew()
            return Effect.ROWS
        return Effect.NONE

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        def matches(path: str) -> bool:
            return any(isinstance(found, Tally) for batch in self._count([path]) for _, found in batch)

        return await ignored_advice(self.inquiry, self._scope, matches) if is_empty else []

    def _candidates(self) -> AsyncGenerator[list[str]]:
        return candidates(self.inquiry, self._scope, self.matcher.pattern, self.progress)

    def _likeliest_first(self, proposed: deque[str]) -> Iterator[str | None]:
        """So that the top of a long list settles long before its end is counted. None is a chance to pause."""
        waiting: list[Rank] = []
        while proposed or waiting:
            if proposed:
                heapq.heappush(waiting, self._order.rank(proposed.popleft(), None))
                yield None
            else:
                yield heapq.heappop(waiting).path

    def _count(self, paths: Iterable[str | None]) -> Iterator[list[Counted]]:
        """Runs in a thread. It yields the files that match or were skipped, and often nothing."""
        for path in paths:
            if path is None:
                yield []
                continue
            counting = tally_file(self.project.root.path, path, self.matcher)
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
                self.progress.skipped[path] = str(found)
            else:
                self._tallies[path] = found
                insort(self._ranked, self._order.rank(path, found))

    async def _rank_anew(self) -> None:
        self._ranked = await self._order.rank_all(self._tallies)
        is_summed = self.options.output is not Output.LINES
        self._total = len(self._tallies) if is_summed else sum(tally.lines for tally in self._tallies.values())

    def _scan(self, paths: list[str]) -> RowStream:
        return in_thread(scan_files(self.project.root.path, paths, self.matcher, self.options, self.progress.skipped))

    def _rows_of(self, paths: list[str]) -> RowStream:
        def read() -> Iterator[list[Row]]:
            for path in paths:
                if (known := self._rows.get(path)) is not None:
                    yield known
                    continue
                known = []
                for rows in scan_files(
                    self.project.root.path, [path], self.matcher, self.options, self.progress.skipped
                ):
                    known += rows
                    yield rows
                self._rows[path] = known

        return in_thread(read())
