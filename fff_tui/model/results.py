"""The rows of a listing that are loaded so far, the one that is selected, and how to find that in another list."""

import asyncio
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from fff_tui.sources.listing import ROWS_AT_ONCE, Listing, RowStream
from fff_tui.sources.rows import Row

MAX_ROWS = 1_000_000
LEAST_AHEAD = 100  # rows kept loaded below the selection: more than a tall terminal shows
SOUGHT_ROWS = 5000  # how far below its old place a selected row is looked for


class Anchor(NamedTuple):
    """A selection, to be found again in a later list."""

    row: Row
    number: int  # its place in the list
    twins: Sequence[int] = ()  # the lines of its file that were listed with the same text
    order: Sequence[Any] = ()  # the keys of the entries that were loaded
    is_of_any_kind: bool = False  # as between a file's lines and its row in a tree
    is_in_smart_answer: bool = False

    def is_beside(self, row: Row) -> bool:
        return row.file == self.row.file and (self.is_of_any_kind or row.kind == self.row.kind)

    def find(self, results: "Results") -> int | None:
        """Returns the row's number. Its line may have moved or been edited; then this is the nearest."""
        beside = [(number, row) for number in range(len(results)) if self.is_beside(row := results.pick(number))]
        # Of several definitions on a line, the most alike comes last and is kept.
        rows = {row.line: (number, row) for number, row in sorted(beside, key=lambda pair: self._likeness(pair[1]))}
        if not rows:
            return None
        twins = sorted(line for line, (_, row) in rows.items() if row.text == self.row.text)
        if len(twins) == len(self.twins) and self.row.line in self.twins:
            return rows[twins[self.twins.index(self.row.line)]][0]
        return rows[min(twins or rows, key=lambda line: abs(line - self.row.line))][0]

    def _likeness(self, row: Row) -> tuple[bool, int]:
        is_namesake = row.text[row.start : row.end] == self.row.text[self.row.start : self.row.end]
        return is_namesake, -abs(row.start - self.row.start)


class Results:
    """Rows are only ever added. To put them in another order, or to follow the disk, there are new `Results`.

    The entries in `order` come first, as far as they are still listed.
    """

    def __init__(self, listing: Listing, order: Sequence[Any] = (), reading: str = "") -> None:
        self.listing = listing
        self.reading = reading  # how the query was read, if it found nothing as it was typed
        self.order: list[Any] = []  # the keys of the entries that are loaded, or next to be
        self.rows: list[Row] = []
        self.picks = array("L")  # the indexes of the rows that can be picked
        self.highest_line = 0
        self.shortfall = ""  # why the list ends before the matches do
        self._files = array("L")  # the index of each file's first row
        self._headers = array("L")  # the same, for the files whose rows stand under a header
        self._selected = listing.selected  # when the rows were made, which show it by a sign
        self._waiting = listing.keys
        if order and not listing.has_own_order:
            listed = set(listing.keys)
            kept = (key for key in order if key in listed or (not listing.is_final and listing.can_read(key)))
            self._waiting = list(dict.fromkeys([*kept, *listing.keys]))
        self._stream: RowStream | None = None
        self._taken = 0  # of the waiting entries

    def __len__(self) -> int:
        return len(self.picks)

    @property
    def done(self) -> bool:
        is_read = not self._stream and self._taken == len(self._waiting)
        return bool(self.shortfall) or (self.listing.is_final and is_read)

    @property
    def is_smart_answer(self) -> bool:
        """Whether these are Smart's rows, in another tab."""
        return self.listing.is_merged and bool(self.reading)

    @property
    def total(self) -> int | None:
        return len(self) if self.done and not self.shortfall else self.listing.total

    @property
    def file_count(self) -> int | None:
        """The number of files, where the rows are lines and their total is known."""
        if not self._headers or self.total is None or self.listing.is_merged:
            return None
        return self.listing.file_count or len(self._headers)

    @property
    def line_count(self) -> int:
        """The number of lines on screen, where headers take some too."""
        return len(self.rows) + len(self._headers)

    def pick(self, number: int) -> Row:
        return self.rows[self.picks[number]]

    def pick_near(self, index: int) -> int:
        """Returns the number of the match that a row is, or is context for."""
        after = bisect_left(self.picks, index)
        numbers = [number for number in (after, after - 1) if 0 <= number < len(self)]
        return min(numbers, key=lambda number: abs(self.picks[number] - index), default=0)

    def line_of(self, index: int) -> int:
        return index + bisect_right(self._headers, index)

    def at_line(self, line: int) -> tuple[int, bool]:
        """Returns the index of a line's row, and whether the line is the header above that row instead."""
        headers = self._headers
        above = bisect_right(range(len(headers)), line, key=lambda number: headers[number] + number)
        is_header = above > 0 and headers[above - 1] + above - 1 == line
        return (headers[above - 1], True) if is_header else (line - above, False)

    def lines_in_file_of(self, index: int) -> int | None:
        if self.listing.line_counts is not None:
            return self.listing.line_counts.get(self.rows[index].path)
        after = bisect_right(self._files, index)
        if after < len(self._files):
            return self._files[after] - self._files[after - 1]
        return len(self.rows) - self._files[-1] if self.done else None

    def files_around(self, index: int, count: int) -> list[Row]:
        """Returns the first row of each of so many files on either side."""
        at = bisect_right(self._files, index)
        return [self.rows[start] for start in self._files[max(0, at - count) : at + count]]

    def first_of_file(self, number: int, step: int) -> int | None:
        """Returns the first match of the file that lies so many files from this match's, if that is loaded."""
        at = max(0, bisect_right(self._files, self.picks[number]) - 1 + step)
        found = bisect_left(self.picks, self._files[at]) if at < len(self._files) else len(self)
        return found if found < len(self) else None

    def anchor(self, number: int) -> Anchor:
        row = self.pick(number)
        anchor = Anchor(row, number, order=list(self.order), is_in_smart_answer=self.is_smart_answer)
        twins = {other.line for other in self.rows if other.text == row.text and anchor.is_beside(other)}
        return anchor._replace(twins=sorted(twins))

    def is_start_of(self, listing: Listing) -> bool:
        return listing.selected == self._selected and list(listing.keys[: len(self.order)]) == self.order

    def continue_with(self, listing: Listing) -> bool:
        """Keeps the loaded rows, and takes the rest from a later listing. False if they no longer fit that."""
        loaded = set(self.order)
        waiting = [key for key in listing.keys if key not in loaded]
        has_lost_some = len(waiting) + len(loaded) != len(listing.keys)
        if listing.is_final and (has_lost_some or listing.selected != self._selected):
            return False
        self.listing, self._waiting, self._taken = listing, waiting, 0
        return True

    async def load_more(self) -> bool:
        """Loads a batch of rows. False if there is nothing more in this listing."""
        if self.shortfall or not (self._stream or self._taken < len(self._waiting)):
            return False
        self._stream = self._stream or self._read_waiting()
        if (rows := await anext(self._stream, None)) is None:
            self._stream = None
            return True
        room = MAX_ROWS - len(self.rows)
        for row in rows[:room]:
            self._add(row)
        if len(rows) > room:
            self.shortfall = f"The list ends at its limit of {MAX_ROWS:,} rows. Narrow the query, or use --filter."
        await asyncio.sleep(0)  # a stream that never waits would otherwise starve the screen
        return True

    async def load_as_far_as(self, anchor: Anchor) -> bool:
        """Loads the anchor's file up to its line, and says whether it is there. Many new files can push it far down."""
        looked_at, has_file = 0, False
        while True:
            for row in self.rows[looked_at:]:
                is_beside = anchor.is_beside(row)
                if (has_file and row.file != anchor.row.file) or (is_beside and row.line > anchor.row.line):
                    return True
                has_file |= is_beside
            looked_at = len(self.rows)
            is_too_far = not has_file and len(self) > anchor.number + SOUGHT_ROWS
            if is_too_far or not await self.load_more():
                return has_file

    def _read_waiting(self) -> RowStream:
        """Reads as many entries again as are loaded, so that little more than what was seen keeps its order."""
        keys = self._waiting[self._taken : self._taken + min(max(LEAST_AHEAD, len(self.order)), ROWS_AT_ONCE)]
        self._taken += len(keys)
        self.order += keys
        return self.listing.read(keys)

    def _add(self, row: Row) -> None:
        index, last = len(self.rows), self.rows[-1] if self.rows else None
        if not last or last.path != row.path or not (row.is_under_header and last.is_under_header):
            self._files.append(index)
            if row.is_under_header:
                self._headers.append(index)
        if row.is_pickable:
            self.picks.append(index)
        self.highest_line = max(self.highest_line, row.line)
        self.rows.append(row)


class Selection:
    def __init__(self) -> None:
        self.results = Results(Listing())
        self.number = 0
        self.is_held = False  # the user has moved or marked, so the rows must keep their order
        self.wanted = LEAST_AHEAD  # how many rows should be loaded

    @property
    def row(self) -> Row | None:
        return self.results.pick(self.number) if self.results else None

    @property
    def is_loaded(self) -> bool:
        return self.results.done or len(self.results) >= self.wanted

    def want(self, number: int) -> None:
        self.wanted = max(self.wanted, number + LEAST_AHEAD)

    def move_to(self, number: int) -> None:
        self.number = max(0, min(number, len(self.results) - 1))
        self.want(self.number)

    def anchor(self) -> Anchor | None:
        return self.results.anchor(self.number) if self.results else None

    def show(self, results: Results, anchor: Anchor | None) -> None:
        self.results = results
        found = anchor.find(results) if anchor else 0
        self.move_to(anchor.number if anchor and found is None else found or 0)
