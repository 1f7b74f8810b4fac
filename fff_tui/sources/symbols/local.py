"""The source of one row: where the enclosing function binds a name that was followed."""

from collections.abc import Sequence

from fff_tui.query.filters import Filter
from fff_tui.sources.rows import Row
from fff_tui.sources.search import Effect, Inquiry, RowStream, Search


class LocalSearch(Search):
    def __init__(self, inquiry: Inquiry, filters: list[Filter], row: Row) -> None:
        super().__init__(inquiry, filters)
        self.progress.skipped.clear()  # no other file matters
        self._row = row

    @property
    def total(self) -> int:
        return 1

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        yield [self._row]

    def printed(self, *, in_order: bool) -> RowStream:
        return self.rows()

    async def follow(self, paths: set[str]) -> Effect:
        return Effect.QUERY if self._row.path in paths else Effect.NONE
