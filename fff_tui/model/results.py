"""The rows of one search that are loaded so far."""

import asyncio
from array import array
from bisect import bisect_left, bisect_right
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
        self.is_top_certain = search is not None and search.is_top_certain
        self.rows: list[Row] = []
        self.picks = array("L")  # the indexes of the rows that are not context
        self.highest_line = 0
        self._files = array("L")  # the index of each file's first row
        self._headers = array("L")  # the same, for the files whose rows stand under a header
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
    def file_count(self) -> int | None:
        """Where the rows are lines, and their total is known."""
        if not (self._headers and self.search) or self.total is None:
            return None
        return len(self._headers) if self.narrowing else self.search.file_count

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

    @property
    def line_count(self) -> int:
        """On screen, where headers take lines too."""
        return len(self.rows) + len(self._headers)

    def has_header(self, index: int) -> bool:
        return _is_under_header(self.rows[index])

    def line_of(self, index: int) -> int:
        return index + bisect_right(self._headers, index)

    def at_line(self, line: int) -> tuple[int, bool]:
        """The index of a line's row, and whether the line is the header above that row instead."""
        headers = self._headers
        above = bisect_right(range(len(headers)), line, key=lambda number: headers[number] + number)
        is_header = above > 0 and headers[above - 1] + above - 1 == line
        return (headers[above - 1], True) if is_header else (line - above, False)

    def lines_in_file_of(self, index: int) -> int | None:
        if not self.narrowing:
            return self.search.lines_in(self.rows[index].path) if self.search else None
        after = bisect_right(self._files, index)
        if after < len(self._files):
            return self._files[after] - self._files[after - 1]
        return len(self.rows) - self._files[-1] if self.done else None

    def files_around(self, index: int, count: int) -> list[Row]:
        """The first row of each."""
        at = bisect_right(self._files, index)
        return [self.rows[start] for start in self._files[max(0, at - count) : at + count]]

    def first_of_file(self, number: int, step: int) -> int | None:
        """The first match of the file that lies so many files from this match's, if that is loaded."""
        at = max(0, bisect_right(self._files, self.picks[number]) - 1 + step)
        found = bisect_left(self.picks, self._files[at]) if at < len(self._files) else len(self)
        return found if found < len(self) else None

    async def load_more(self) -> bool:
        """False if there is nothing more, for now or for good."""
        if not self._stream:
            return False
        rows = await anext(self._stream, None)
        if rows is None:
            self.end()
            return False
        room = MAX_ROWS - len(self.rows)
        for row in rows[:room]:
            self._add(row)
        if len(rows) > room:
            self.end(f"The list ends at its limit of {MAX_ROWS:,} rows. Narrow the query, or use --filter.")
        await asyncio.sleep(0)  # a stream that never waits would otherwise starve the screen
        return bool(rows)

    def _add(self, row: Row) -> None:
        index, last = len(self.rows), self.rows[-1] if self.rows else None
        is_under_header = _is_under_header(row)
        if not last or last.path != row.path or not (is_under_header and _is_under_header(last)):
            self._files.append(index)
            if is_under_header:
                self._headers.append(index)
        if row.kind is not Kind.CONTEXT:
            self.picks.append(index)
        self.highest_line = max(self.highest_line, row.line)
        self.rows.append(row)

    def end(self, shortfall: str = "") -> None:
        self._stream, self.shortfall = None, self.shortfall or shortfall


def _is_under_header(row: Row) -> bool:
    """Lines are. In an outline, the context is made of definitions."""
    return row.kind is Kind.MATCH or (row.kind is Kind.CONTEXT and not row.definition)
