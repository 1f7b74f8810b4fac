"""The rows of one search that are loaded so far."""

import asyncio
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fff_tui.query.filters import Filter
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Reading, Search

if TYPE_CHECKING:
    from fff_tui.sources.narrowing import Narrowing

MAX_ROWS = 1_000_000


class Results:
    """Rows are only ever added. To put them in another order, or follow the disk, there are new `Results`."""

    def __init__(
        self,
        search: Search | None = None,
        narrowing: "Narrowing | None" = None,
        reading: Reading | None = None,
        listed: Sequence[Row] = (),
    ) -> None:
        self.search = search
        self.narrowing = narrowing
        self.reading = reading  # if these rows answer another reading of the query
        self.rows: list[Row] = []
        self.picks = array("L")  # the indexes of the rows that are not context
        self.shortfall = ""  # why the list ends before the matches do
        self._stream = search.rows(listed) if search else None
        if self._stream and narrowing:
            self._stream = narrowing.apply(self._stream)

    def __len__(self) -> int:
        return len(self.picks)

    @property
    def done(self) -> bool:
        return self._stream is None

    @property
    def total(self) -> int | None:
        if self.done and not self.shortfall:
            return len(self)
        return self.search.total if self.search and not self.narrowing else None

    @property
    def filters(self) -> list[Filter]:
        return [*(self.search.filters if self.search else ()), *(self.narrowing.filters if self.narrowing else ())]

    @property
    def skipped(self) -> dict[str, str]:
        return self.search.progress.skipped if self.search else {}

    def pick(self, number: int) -> Row:
        return self.rows[self.picks[number]]

    def pick_near(self, index: int) -> int:
        """The number of the match that a row is, or is context for."""
        after = bisect_left(self.picks, index)
        numbers = [number for number in (after, after - 1) if 0 <= number < len(self)]
        return min(numbers, key=lambda number: abs(self.picks[number] - index), default=0)

    async def load_more(self) -> bool:
        """False if there is nothing more, for now or for good."""
        if not self._stream:
            return False
        rows = await anext(self._stream, None)
        if rows is None:
            self.end()
            return False
        room = MAX_ROWS - len(self.rows)
        numbered = enumerate(rows[:room], len(self.rows))
        self.picks.extend(index for index, row in numbered if row.kind is not Kind.CONTEXT)
        self.rows += rows[:room]
        if len(rows) > room:
            self.end(f"The list ends at its limit of {MAX_ROWS:,} rows. Narrow the query, or use --filter.")
        await asyncio.sleep(0)  # a stream that never waits would otherwise starve the screen
        return bool(rows)

    def end(self, shortfall: str = "") -> None:
        self._stream, self.shortfall = None, self.shortfall or shortfall
