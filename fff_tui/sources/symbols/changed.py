"""The source of every definition in the files that a Git filter lets through, in file order."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence

from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.query.filters import Filter
from fff_tui.repo import disk
from fff_tui.runtime.slicing import slices
from fff_tui.sources.content.file_order import FileOrder
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Effect, Inquiry, RowStream, Search
from fff_tui.sources.symbols.definitions import Definitions
from fff_tui.sources.symbols.missing_parsers import MissingParsers, parserless
from fff_tui.sources.symbols.order import DefinitionOrder
from fff_tui.sources.symbols.sifting import Sifted
from fff_tui.syntax.languages import has_definitions
from fff_tui.syntax.limits import MAX_BYTES

ROWS_AT_ONCE = 500
CUT_SHORT = "the first files only"


class ChangedDefinitions(Search):
    """`budget` is the most bytes to parse."""

    def __init__(self, inquiry: Inquiry, filters: list[Filter], scope: Scope, budget: float) -> None:
        super().__init__(inquiry, filters)
        self._scope = scope
        self._budget = budget
        everything = SymbolQuery("")
        order = DefinitionOrder(FileOrder(inquiry, scope, ""), everything)
        self._found = Definitions(self.project, everything, order, self.progress.skipped)
        self._rows: list[Row] | None = None

    @property
    def total(self) -> int | None:
        return None if self._rows is None else len(self._rows)

    async def explore(self, on_found: Callable[[], None]) -> None:
        paths = await self._scope.passing(self._scope.snapshot.files.paths)
        is_whole = await self._found.parse(self._sized(paths), lambda: None, self._budget)
        self.progress.is_cut_short = not is_whole
        missing = await asyncio.to_thread(parserless, self.project.root.path, paths, lambda _: True)
        self.project.part(MissingParsers).note(self.inquiry.request, missing)
        self.chips = list(filter(None, ["" if is_whole else CUT_SHORT, missing]))
        self._rows = self._found.in_file_order()
        on_found()

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        while self._rows is None:
            yield []
        for rows in slices(self._rows, ROWS_AT_ONCE):
            yield rows

    async def printed(self, *, in_order: bool) -> RowStream:
        await self.explore(lambda: None)
        yield self._rows or []

    async def follow(self, paths: set[str]) -> Effect:
        if self._scope.is_outdated:
            return Effect.QUERY
        if not any(map(self._scope.passes, paths)):
            return Effect.NONE
        self._found.forget(paths)
        await self.explore(lambda: None)
        return Effect.ROWS

    def _sized(self, paths: Iterable[str]) -> Iterator[list[Sifted]]:
        for path in paths:
            file = f"{self.project.root.path}/{path}"
            stamp = disk.stamp(file) if has_definitions(file) else None
            yield [Sifted(path, min(stamp.size, MAX_BYTES))] if stamp else []
