"""A diff in the reader with the old version on the left and the new one on the right.

The document is the same as in one column. An added line that faces a removed one takes no row of its own.
"""

import weakref
from itertools import groupby
from typing import TYPE_CHECKING

from textual.strip import Strip

from fff_tui.preview.diff import CHANGES, CODE, DiffLayout, DiffPart
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.preview.viewport import Spot, Viewport
from fff_tui.sources.rows import Row
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.preview_lines import DrawnLine, LineState
from fff_tui.ui.reader_view import LINE_END, ReaderView

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

LEAST_COLUMNS = 120  # of the terminal


class SplitView(ReaderView):
    def __init__(
        self, canvas: Canvas, previewer: Previewer, preview: Preview, row: Row, matcher: "Matcher | None", *, wrap: bool
    ) -> None:
        super().__init__(canvas, previewer, preview, row, matcher, wrap=wrap)
        assert preview.diff
        self._diff = preview.diff
        self._added_beside = _facing_lines(preview.diff)
        self._removed_beside = {added: removed for removed, added in self._added_beside.items()}
        self._last_row = next(line for line in range(self.line_count, 0, -1) if line not in self._removed_beside)
        self._keeps_left = False
        view = weakref.proxy(self)  # as in `TextView`
        self._painter.is_halved = lambda line: view._has_two_sides(line)
        self.viewport = Viewport(
            self._last_row, canvas.size.height, lambda line: view._rows_of(line), len(self._added_beside)
        )

    def move_down(self, count: int) -> None:
        line, step = self._row_of(self.current), 1 if count > 0 else -1
        while count and 1 <= line + step <= self._last_row:
            line += step
            count -= step * (line not in self._removed_beside)
        self._put_in_same_cell(line)
        self._reveal_cursor()

    def move_right(self, count: int) -> None:
        """Crosses to the other side at the end of a line."""
        if count < 0 and not self.column and self.current in self._removed_beside:
            self.move_to(self._removed_beside[self.current], LINE_END)
        elif count > 0 and self.column >= len(self.text) - 1 and self.current in self._added_beside:
            self.move_to(self._added_beside[self.current], 0)
        else:
            super().move_right(count)

    def point_at_cell(self, x: int, y: int) -> None:
        y = max(0, min(y, len(self._spots) - 1))
        line, row = self._spots[y]
        if self._has_two_sides(line) and x > self._painter.half_width:
            line, x = self._added_beside.get(line, line), x - self._painter.half_width - 1
        self._put(line, self._draw(line, self._state_of(line)).column_near(self._document.line(line), row, x))

    def _has_two_sides(self, line: int) -> bool:
        shown = self._diff.line(line)
        return shown.part in CODE and not (
            shown.section and (shown.section.file.is_new or shown.section.file.is_deleted)
        )

    def _row_of(self, line: int) -> int:
        return self._removed_beside.get(line, line)

    def _rows_between(self, first: int, last: int) -> int:
        low, high = sorted((first, last))
        return (last - first) - (1 if last > first else -1) * sum(
            map(self._removed_beside.__contains__, range(low, high))
        )

    def _rows_of(self, line: int) -> int:
        if line in self._removed_beside:
            return 0
        if not self._has_two_sides(line):
            return super()._rows_of(line)
        return max(len(self._draw(*half).rows) for half in self._halves(line) if half) if self._wrap else 1

    def _halves(self, line: int) -> tuple[tuple[int, LineState] | None, tuple[int, LineState] | None]:
        """Returns what a row shows on the left and on the right."""
        part, state = self._diff.line(line).part, self._state_of(line)
        if part is DiffPart.ADDED:
            return None, (line, state)
        if part is DiffPart.CONTEXT:
            return (line, state._replace(is_current=False, cursor=None, is_old_side=True)), (line, state)
        added = self._added_beside.get(line)
        return (line, state._replace(is_old_side=True)), (added, self._state_of(added)) if added else None

    def _strip(self, y: int) -> Strip:
        line, row = self._spots[y]
        if not self._has_two_sides(line):
            return super()._strip(y)
        canvas, width = self._canvas, self._painter.half_width

        def half(shown: tuple[int, LineState] | None) -> Strip:
            drawn = self._draw(*shown) if shown else DrawnLine([], background="absent")
            return (drawn.rows[row] if row < len(drawn.rows) else canvas.line([], [], drawn.background)).crop(0, width)

        left, right = map(half, self._halves(line))
        return canvas.line([*left, canvas.text("│", "rule"), *right])

    def _lines_beside(self) -> list[int]:
        return [self._added_beside[line] for line, _ in self._spots if line in self._added_beside]

    def _cursor_spot(self) -> Spot:
        state = self._state_of(self.current)._replace(is_old_side=self._diff.line(self.current).is_old)
        return Spot(self._row_of(self.current), self._draw(self.current, state).cursor_row)

    def _put(self, line: int, column: int) -> None:
        super()._put(line, column)
        if line in self._added_beside or line in self._removed_beside:
            self._keeps_left = line in self._added_beside

    def _put_in_same_cell(self, line: int) -> None:
        line = self._row_of(max(1, min(line, self.line_count)))
        super()._put_in_same_cell(line if self._keeps_left else self._added_beside.get(line, line))


def _facing_lines(diff: DiffLayout) -> dict[int, int]:
    """Pairs the removed lines of each change with its added ones, from the top."""
    facing: dict[int, int] = {}
    lines = (line for line in range(1, diff.document.line_count + 1) if diff.line(line).part is not DiffPart.REMARK)
    for is_change, group in groupby(lines, lambda line: diff.line(line).part in CHANGES):
        if is_change:
            run = list(group)
            removed = [line for line in run if diff.line(line).is_old]
            facing |= zip(removed, run[len(removed) :], strict=False)
    return facing
