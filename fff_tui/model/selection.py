"""The rows on screen, the one that is selected, and how to find that again in another list."""

from collections.abc import Sequence
from typing import NamedTuple

from fff_tui.model.results import Results
from fff_tui.sources.rows import Row

LEAST_AHEAD = 100  # rows kept loaded below the selection: more than a tall terminal shows


class Anchor(NamedTuple):
    row: Row
    number: int  # its place in the list
    twins: Sequence[int] = ()  # the lines of its file that were listed with the same text
    listed: Sequence[Row] = ()  # the list's order, by a row of each file

    def is_beside(self, row: Row) -> bool:
        return row.file == self.row.file and row.kind is self.row.kind

    def find(self, results: Results) -> int | None:
        """Its line may have moved or been edited; then this is the nearest."""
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


class Selection:
    def __init__(self) -> None:
        self.results = Results()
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
        if not (row := self.row):
            return None
        rows = self.results.rows
        twins = {
            other.line for other in rows if other.text == row.text and (other.file, other.kind) == (row.file, row.kind)
        }
        listed = list({(other.file, other.line == 0): other for other in rows}.values())
        return Anchor(row, self.number, sorted(twins), listed)

    def show(self, results: Results, anchor: Anchor | None) -> None:
        self.results = results
        if not anchor:
            self.move_to(0)
        elif (found := anchor.find(results)) is not None:
            self.move_to(found)
        else:
            self.move_to(anchor.number)
