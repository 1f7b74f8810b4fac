"""The rows of one search that are loaded so far."""

import asyncio
from array import array
from bisect import bisect_left
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING

from fff_tui.errors import UserError
from fff_tui.sources.rows import Kind, Row, moved_line

if TYPE_CHECKING:
    from fff_tui.sources.search import Search

MAX_ROWS = 1_000_000


class Results:
    def __init__(self, search: "Search | None" = None, stream: AsyncGenerator[list[Row]] | None = None) -> None:
        self.search = search
        self.rows: list[Row] = []
        self.picks = array("L")  # the indexes of the rows that are not context
        self.done = stream is None
        self.shortfall = ""  # why the list ends before the matches do
        self.is_suggestion = False
        self._stream = stream

    def __len__(self) -> int:
        return len(self.picks)

    def pick(self, number: int) -> Row:
        return self.rows[self.picks[number]]

    def pick_near(self, index: int) -> int:
        """The number of the match that a row is, or is context for."""
        after = bisect_left(self.picks, index)
        numbers = [number for number in (after, after - 1) if 0 <= number < len(self)]
        return min(numbers, key=lambda number: abs(self.picks[number] - index), default=0)

    @property
    def total(self) -> int | None:
        if self.done:
            return None if self.shortfall else len(self)
        return self.search.progress.total if self.search else None

    async def load_more(self) -> None:
        assert self._stream
        try:
            rows = await anext(self._stream, None)
        except UserError as error:
            self.end(str(error))
            return
        if rows is None:
            self.end()
            return
        room = MAX_ROWS - len(self.rows)
        numbered = enumerate(rows[:room], len(self.rows))
        self.picks.extend(index for index, row in numbered if row.kind is not Kind.CONTEXT)
        self.rows += rows[:room]
        if len(rows) > room:
            self.end(f"The list ends at its limit of {MAX_ROWS:,} rows. Narrow the query, or use --filter.")
        await asyncio.sleep(0)  # a stream that never waits would otherwise starve the screen

    def end(self, shortfall: str = "") -> None:
        if not self.done:
            self.done, self.shortfall, self._stream = True, shortfall, None

    def find(self, row: Row, earlier: "Results") -> int | None:
        """The place of one of the earlier rows after a change on disk: its line may have moved or been edited."""
        now, before = self._in_file_of(row), earlier._in_file_of(row)
        if not now:
            return None
        twins, old_twins = ([line for line, (_, text) in each.items() if text == row.text] for each in (now, before))
        return now[moved_line(row.line, old_twins, twins or list(now))][0]

    def _in_file_of(self, row: Row) -> dict[int, tuple[int, str]]:
        """Each line's number in the list, and its text."""
        return {
            other.line: (number, other.text)
            for number, index in enumerate(self.picks)
            if (other := self.rows[index]).path == row.path and other.kind is row.kind
        }
