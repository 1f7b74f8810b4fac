"""The source of matching lines: the engine proposes files, and the disk decides."""

import asyncio
import heapq
import re
from bisect import insort
from collections import deque
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import aclosing

from fff_tui.match.lines import Matcher, WholeNameMatcher, build_matcher
from fff_tui.match.symbol_names import KEYWORD
from fff_tui.query.options import Mode, Output
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.runtime.slicing import in_thread, load_module, slices
from fff_tui.sources.content.candidates import candidates
from fff_tui.sources.content.file_order import FileOrder, Rank
from fff_tui.sources.content.scan import Tally, scan_files, tally_file
from fff_tui.sources.ignored import ignored_advice
from fff_tui.sources.lines.emphasis import Emphasis
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Effect, Hint, Inquiry, RowStream, Search
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.names import NAME_EDGES
from fff_tui.text import Span

FILES_PER_TURN = 30  # after this many, a file that was found later and ranks higher gets its turn
# `Page`, `class Page`, `def get_queryset(` and `QuerySet.get`.
NAME_QUERY = re.compile(rf"(?:(?:{KEYWORD}) )*((?:[^\W\d]\w*(?:\.|::))*(?!\d)[\w$]+[?!]?) ?[(:{{]?")
LONGEST_NAME_QUERY = 200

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
        self._query = query
        self._emphasis = Emphasis()

    @property
    def matching_files(self) -> Collection[str]:
        added = self._emphasis.unmatched
        return self._tallies.keys() | {added.path} if added else self._tallies

    @property
    def defining_file(self) -> str | None:
        return self._emphasis.leading.path if self._emphasis.leading else None

    @property
    def total(self) -> int | None:
        return self._total

    @property
    def file_count(self) -> int | None:
        return len(self.matching_files) if self.options.output is Output.LINES else None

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
                        await self._give_way()
            finally:
                arrived.set()

        def on_emphasis() -> None:
            self._prefer_definition()
            on_found()

        collecting = self.project.tasks.share(collect())
        choosing = self.project.tasks.spawn(self._choose_emphasis(on_emphasis))
        try:
            while proposed or not collecting.done():
                await arrived.wait()
                arrived.clear()
                async for counted in in_thread(self._count(self._likeliest_first(proposed))):
                    self._take_in(counted)
                    on_found()
                    self._emphasis.look_ahead(self._with_whole_word(path for path, _ in counted), on_emphasis)
                    await self._give_way()
            collecting.result()
            await choosing
            self._tallies = {path: tally for path, tally in self._tallies.items() if self._scope.holds(path)}
            await self._rank_anew(())
        finally:
            collecting.cancel()
            choosing.cancel()
            self._emphasis.cancel()
        on_found()

    async def rows(self, listed: Sequence[Row] = (), without: str | None = None) -> RowStream:
        sent = dict.fromkeys(row.path for row in listed if row.path != without)
        async for rows in self.rows_of(list(filter(self._scope.holds, sent))):
            yield rows
        while True:
            was_explored = self._total is not None
            waiting = [path for path in self._emphasis.reorder(self._ranked) if path not in sent and path != without]
            for paths in slices(waiting if was_explored else waiting[:FILES_PER_TURN], FILES_PER_TURN):
                sent.update(dict.fromkeys(paths))
                async for rows in self.rows_of(paths):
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
        has_changed = matched_before or not paths.isdisjoint(self._tallies) or self.progress.skipped != skipped_before
        leading_before = self._emphasis.leading
        if has_changed or self._emphasis.reads_other_files:
            self._emphasis.look_ahead(self._with_whole_word(paths), lambda: None)
            await self._rank_anew(paths)
        return Effect.ROWS if has_changed or self._emphasis.leading != leading_before else Effect.NONE

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        def matches(path: str) -> bool:
            return any(isinstance(found, Tally) for batch in self._count([path]) for _, found in batch)

        return await ignored_advice(self.inquiry, self._scope, matches) if is_empty else []

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return self._matcher_for(row.path).spans(row.text, start, end)

    async def _choose_emphasis(self, on_emphasis: Callable[[], None]) -> None:
        """It is loaded beside the search, and only for a query that needs it."""
        if self._query.mode is not Mode.TEXT or self.inquiry.is_guess or len(self._query.text) > LONGEST_NAME_QUERY:
            return
        if self.options.origin:
            module = await load_module("fff_tui.sources.lines.code_first")
            self._emphasis = module.CodeFirst(self.inquiry, self._matcher_for)
        elif name := NAME_QUERY.fullmatch(self._query.text):
            module = await load_module("fff_tui.sources.lines.definition_first")
            self._emphasis = module.DefinitionFirst(self.inquiry, self._scope, self.matcher, name[1])
            self._emphasis.look_ahead(self._with_whole_word(self._tallies), on_emphasis)

    async def _give_way(self) -> None:
        """A short prefix matches everywhere, and the next key will end its search."""
        if len(self._tallies) > FILES_PER_TURN:
            await self.project.clock.give_way()

    def _with_whole_word(self, paths: Iterable[str]) -> list[str]:
        is_word = self._query.text[-1:].isalnum()  # in `def get(a)`, the text `get(` is not one
        return [path for path in paths if (tally := self._tallies.get(path)) and (tally.has_whole_word or not is_word)]

    def _prefer_definition(self) -> None:
        self.preferred = self._emphasis.leading if self.options.output is Output.LINES else None

    def _matcher_for(self, path: str) -> Matcher:
        """Among a name's uses, the file's language says where a name ends."""
        language = language_of(self.project.root.path / path) if self.options.origin else None
        edges = NAME_EDGES.get(language.name) if language else None
        return WholeNameMatcher(self.matcher, *edges) if edges else self.matcher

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
            counting = tally_file(self.project.root.path, path, self._matcher_for(path))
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

    async def _rank_anew(self, changed: Collection[str]) -> None:
        self._ranked = await self._order.rank_all(self._tallies)
        await self._emphasis.settle(self._ranked, changed)
        self._prefer_definition()
        is_summed = self.options.output is not Output.LINES
        self._total = len(self._tallies) if is_summed else sum(tally.lines for tally in self._tallies.values())
        if self._emphasis.unmatched:
            self._total += 1

    def _scan(self, paths: list[str]) -> RowStream:
        return in_thread(scan_files(self.project.root.path, paths, self.matcher, self.options, self.progress.skipped))

    def rows_of(self, paths: list[str]) -> RowStream:
        def read() -> Iterator[list[Row]]:
            for path in paths:
                if self._emphasis.affects(path):
                    yield self._emphasis.arrange(path, [row for rows in self._read(path) for row in rows])
                else:
                    yield from self._read(path)

        return in_thread(read())

    def _read(self, path: str) -> Iterator[list[Row]]:
        if (known := self._rows.get(path)) is not None:
            yield known
            return
        known = []
        for rows in scan_files(
            self.project.root.path, [path], self._matcher_for(path), self.options, self.progress.skipped
        ):
            known += rows
            yield rows
        self._rows[path] = known
