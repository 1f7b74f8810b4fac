"""Tracks which part of a document is in view, where a wrapped line takes several rows."""

from collections.abc import Callable
from typing import NamedTuple

from fff_tui.syntax.outline import Outline

STUB_ROWS = 3  # so little of a definition that ends above the current line is not worth its heading
PINNED_SHARE = 3  # pinned lines take at most one row in so many


class Spot(NamedTuple):
    line: int
    row: int = 0  # among the rows of a wrapped line


class Viewport:
    def __init__(self, line_count: int, height: int, rows_of: Callable[[int], int], rowless: int = 0) -> None:
        """`rowless` counts the lines that take no row."""
        self._rowless = rowless
        self.top = Spot(1)
        self.height = height
        self._line_count = line_count
        self._rows_of = rows_of

    def show(self, spot: Spot, rows_above: int) -> None:
        self.top = spot
        self.scroll(-rows_above)

    def scroll(self, count: int) -> None:
        line = min(self.top.line, self._line_count)
        self.top = self._moved(Spot(line, min(self.top.row, self._rows_of(line) - 1)), count)
        if self.top.line + self.height + self._rowless > self._line_count:
            self.top = min(self.top, self._moved(Spot(self._line_count + 1), -self.height))

    def spots(self) -> list[Spot]:
        """Lists what each row of the pane shows."""
        spots: list[Spot] = []
        for line in range(self.top.line, self._line_count + 1):
            first_row = self.top.row if line == self.top.line else 0
            spots += [Spot(line, row) for row in range(first_row, self._rows_of(line))]
            if len(spots) >= self.height:
                break
        return spots[: self.height]

    def _moved(self, spot: Spot, count: int) -> Spot:
        line, row = spot.line, spot.row + count
        while row < 0 and line > 1:
            line -= 1
            row += self._rows_of(line)
        while line < self._line_count and row >= self._rows_of(line):
            row -= self._rows_of(line)
            line += 1
        return Spot(line, max(0, row))


def pinned_lines(spots: list[Spot], current: int, openers: Callable[[int], list[int]]) -> list[int]:
    """Picks the lines to pin over the top rows. `openers` gives the headings above a line, outermost first."""
    current_row = next((row for row, spot in enumerate(spots) if spot.line == current), len(spots))
    most = min(len(spots) // PINNED_SHARE, current_row)
    for count in range(most, 0, -1):
        first_uncovered = spots[count].line
        above = [line for line in openers(first_uncovered) if line < first_uncovered]
        if current_row < len(spots) and current_row - count <= STUB_ROWS:
            above = [line for line in above if line in openers(current)]
        lines = above[-count:] if count == most else above[:count]
        if len(lines) == count and Spot(lines[-1]) < spots[count - 1]:
            return lines
    return []


def opening_lines(outline: Outline, line: int) -> list[int]:
    return sorted({scope.line for scope in outline.scopes_at(line)})
