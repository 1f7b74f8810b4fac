"""The text in the reader: a view with a cursor, a selection, and lights on a name and on what is sought."""

import re
from typing import TYPE_CHECKING

from rich.cells import cell_len

from fff_tui.preview.cursor import (
    Cursor,
    cell_of,
    column_in_cell,
    line_now,
    names_near,
    next_name,
    surroundings,
    text_start,
)
from fff_tui.preview.diff import CODE, DiffPart
from fff_tui.preview.labels import dotted_name
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.preview.text_search import whole_name
from fff_tui.preview.viewport import PINNED_SHARE, Spot
from fff_tui.query.options import NameInFile
from fff_tui.repo.disk import Document
from fff_tui.sources.rows import MatchRow, Row
from fff_tui.syntax.outline import CALLABLES, Outline
from fff_tui.text import Span
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.preview_lines import LineState
from fff_tui.ui.preview_view import TextView

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

SCROLL_MARGIN = 2  # rows that stay in view on either side of the cursor
LINE_END = 1 << 30  # a column


class ReaderView(TextView):
    def __init__(
        self, canvas: Canvas, previewer: Previewer, preview: Preview, row: Row, matcher: "Matcher | None", *, wrap: bool
    ) -> None:
        super().__init__(canvas, previewer, preview, row, matcher, wrap=wrap)
        self.column = 0
        self.selected_from = 0  # the line on which the selection began, if there is one
        self.sought: re.Pattern[str] | None = None
        self._start_row = row
        self._wanted_cell = 0  # to which the cursor returns after a shorter line
        self._lit_name = ""

    @property
    def document(self) -> Document:
        return self._document

    @property
    def line_count(self) -> int:
        return self._document.line_count

    @property
    def text(self) -> str:
        """The cursor's line."""
        return self._document.line(self.current)

    @property
    def cursor(self) -> Cursor:
        spot = self._cursor_spot()
        rows_above = self._spots.index(spot) if spot in self._spots else None
        return Cursor(self.current, self.column, rows_above, surroundings(self._document, self.current))

    @property
    def path(self) -> str:
        """The file at the cursor, from the root. It is empty in a commit's message."""
        return self._start_row.path if self._preview.subject.path else self._path_at(self.current)

    @property
    def selection(self) -> range:
        """The selected lines, or else the cursor's."""
        ends = (self.selected_from or self.current, self.current)
        return range(min(ends), max(ends) + 1)

    def start_at(self, cursor: Cursor | None) -> None:
        """Returns to a cursor, or else goes to the row's line."""
        diff, line = self._preview.diff, self._line_of_row()
        if cursor and cursor.column is not None:
            self.return_to_cursor(cursor)
        elif cursor and cursor.line != line:
            self.go_to(cursor.line)
        elif diff and self._start_row.line and not line:
            self.go_to(diff.line_nearest(self._start_row.line))
        elif diff and diff.hunk_lines and not line and self._preview.subject.path:
            self.go_to(diff.hunk_lines[0])
        else:
            self.start(None)

    def return_to_cursor(self, cursor: Cursor) -> None:
        self._put(line_now(cursor, self._document), cursor.column or 0)
        self.centre(cursor.rows_above)

    def line_showing(self, file_line: int) -> int:
        """Returns the line of the document that is nearest to a line of the cursor's file."""
        if not (diff := self._preview.diff):
            return file_line
        return diff.line_nearest(file_line, diff.line(self.current).section) or self.current

    # Moving

    def go_to(self, line: int, rows_above: int | None = None) -> None:
        """Shows a line in the middle, with the cursor on its match or its first word."""
        self.current = line = max(1, min(line, self.line_count))
        row, match = self._start_row, self._draw(line, LineState()).match
        if match is None and row.start and self._painter.file_line(line) == row.line:
            match = row.start
        self._put(line, text_start(self.text) if match is None else match)
        self.centre(rows_above)

    def move_to(self, line: int, column: int | None = None) -> None:
        """Moves the cursor, by default to the line's first word. A place that is far off is shown in the middle."""
        line = max(1, min(line, self.line_count))
        self._put(line, text_start(self._document.line(line)) if column is None else column)
        if self.viewport.top.line - 1 <= line <= max(self.lines_in_view(), default=0) + 1:
            self._reveal_cursor()
        else:
            self.centre()

    def move_down(self, count: int) -> None:
        self._put_in_same_cell(self.current + count)
        self._reveal_cursor()

    def move_right(self, count: int) -> None:
        column, step, text = max(0, self.column + count), 1 if count > 0 else -1, self.text
        while 0 < column < len(text) and text[column] > "~" and not cell_len(text[column]):  # an accent has no cell
            column += step
        self.move_to(self.current, column)

    def move_by_name(self, count: int) -> None:
        place = self.current, self.column
        for _ in range(abs(count)):
            before, place = place, next_name(self._document, *place, 1 if count > 0 else -1, self._file())
            if place == before:
                break
        self.move_to(*place)

    def move_by_definition(self, count: int, outline: Outline | None) -> None:
        """Goes by hunk in a diff, and by paragraph where there is no outline."""
        columns: dict[int, int | None]
        if diff := self._preview.diff:
            columns = dict.fromkeys(diff.hunk_lines)
        elif outline and outline.definitions:
            large = [each for each in outline.definitions if each.kind in CALLABLES or each.last_line > each.line]
            columns = {each.line: each.start for each in reversed(large or outline.definitions)}
        else:
            return self.move_to(self._paragraph(count))
        ahead = sorted((line for line in columns if (line - self.current) * count > 0), reverse=count < 0)
        if ahead:
            line = ahead[: abs(count)][-1]
            self.move_to(line, columns[line])

    def turn_page(self, pages: float) -> None:
        """Scrolls, and keeps the cursor where it is on screen. At either end it moves the cursor alone."""
        rows, top = round(pages * max(2, self.viewport.height - 2 * SCROLL_MARGIN)), self.viewport.top
        self.viewport.scroll(rows)
        if self.viewport.top == top:
            self.move_down(rows)
        elif self.viewport.top.line == top.line:
            self._follow_viewport()
        else:
            self.move_down(self._rows_between(top.line, self.viewport.top.line))

    def scroll(self, count: int) -> None:
        self.viewport.scroll(count)
        self._follow_viewport()

    def centre(self, rows_above: int | None = None) -> None:
        self.viewport.show(self._cursor_spot(), (self.viewport.height - 1) // 2 if rows_above is None else rows_above)

    def point_at_cell(self, x: int, y: int) -> None:
        y = max(0, min(y, len(self._spots) - 1))
        line, row = self._spots[y]
        self._put(line, self._draw(line, self._state_at(y)).column_near(self._document.line(line), row, x))
        if y < self._pinned_count:
            self.centre()

    def set_wrap(self, wrap: bool) -> None:
        self._wrap, self._drawn = wrap, {}
        self.viewport.scroll(0)
        self._reveal_cursor()

    def fit(self) -> None:
        if self._size != self._canvas.size:
            self._size, self._canvas.width = self._canvas.size, self._canvas.size.width
            self.viewport.height = self._size.height
            self.set_wrap(self._wrap)
            self.arrange()

    def arrange(self) -> None:
        span = self._name_span(or_next=False)
        self._lit_name = self.text[slice(*span)] if span else ""
        super().arrange()
        if self._cursor_spot() not in self._spots:  # blame takes room, so lines may have wrapped
            self._reveal_cursor()
            super().arrange()

    # What is at the cursor

    def name(self, *, or_next: bool = False) -> NameInFile | None:
        """Returns the name under the cursor, or if asked the next one on the line."""
        if not (span := self._name_span(or_next=or_next)):
            return None
        return self.source_of(self.current).naming(dotted_name(self.text, span), self.text[: span[0]])

    def name_start(self) -> int:
        span = self._name_span(or_next=True)
        return span[0] if span else self.column

    @property
    def is_on_submodule(self) -> bool:
        section = self._painter.describe(self.current).section
        return bool(section and section.file.is_submodule)

    @property
    def is_on_removed_line(self) -> bool:
        return self._painter.describe(self.current).part is DiffPart.REMOVED

    @property
    def is_in_prose(self) -> bool:
        return self._painter.describe(self.current).part not in CODE or self._is_quoted(self.current, self.column)

    def place(self) -> Row | None:
        """Returns the cursor's place in a file, for an editor or a script."""
        if not self.path:
            return None
        line, text = self._pointed_line(self.current)
        column = self.column if text == self.text else 0
        row = self._start_row
        return MatchRow(self.path, line or 1, text, column, column, revision=row.revision, change=row.change)

    def selected_text(self) -> list[str]:
        """Returns the selected lines. Of a diff it takes the new side, unless only the old one is selected."""
        parts = {line: self._painter.describe(line).part for line in self.selection}
        kept = [line for line, part in parts.items() if part not in (DiffPart.REMOVED, DiffPart.HUNK, DiffPart.REMARK)]
        return list(map(self._document.line, kept or parts))

    def selected_lines(self) -> list[int]:
        own = self.source_of(self.current)._replace(line=0)
        sources = map(self.source_of, self.selection if self.selected_from else ())
        return [source.line for source in sources if source.line and source._replace(line=0) == own]

    def selected_file_lines(self) -> list[int]:
        """Returns the lines of the cursor's file that are selected."""
        path = self._path_at(self.current)
        lines = (self._painter.file_line(line) for line in self.selection if self._path_at(line) == path)
        return list(filter(None, lines))

    def _file(self) -> str:
        """The path is absolute, so that a script's language can be told from its first line."""
        return str(self._preview.subject.root / self._path_at(self.current))

    def _name_span(self, *, or_next: bool) -> Span | None:
        ahead = (span for span in names_near(self.text, self.column, self._file()) if span[1] > self.column)
        span = next(ahead, None)
        return span if span and (or_next or span[0] <= self.column) else None

    def _paragraph(self, count: int) -> int:
        line, step, text_of = self.current, 1 if count > 0 else -1, self._document.line
        while count and 1 <= line + step <= self._document.line_count:
            line += step
            if text_of(line).strip() and (line == 1 or not text_of(line - 1).strip()):
                count -= step
        return line

    # Keeping the cursor in view

    def _put(self, line: int, column: int) -> None:
        self.current = line
        self.column = max(0, min(column, len(self.text) - 1))
        self._wanted_cell = LINE_END if column >= LINE_END else cell_of(self.text, self.column)

    def _put_in_same_cell(self, line: int) -> None:
        line, cell = max(1, min(line, self.line_count)), self._wanted_cell
        self._put(line, column_in_cell(self._document.line(line), cell))
        self._wanted_cell = cell

    def _rows_between(self, first: int, last: int) -> int:
        return last - first

    def _cursor_spot(self) -> Spot:
        is_wrapped = self._rows_of(self.current) > 1
        return Spot(
            self.current, self._draw(self.current, self._state_of(self.current)).cursor_row if is_wrapped else 0
        )

    def _margins(self) -> tuple[int, int]:
        """Returns the first and the last row for the cursor. Above it there must be room for the pinned lines."""
        most = self.viewport.height // PINNED_SHARE
        above = len(self._openers(self.current)) + SCROLL_MARGIN
        return min(above, most), self.viewport.height - 1 - min(SCROLL_MARGIN, most)

    def _reveal_cursor(self) -> None:
        spot, spots, (first, last) = self._cursor_spot(), self.viewport.spots(), self._margins()
        if spot < spots[min(first, len(spots) - 1)]:
            self.viewport.show(spot, first)
        elif spot > spots[min(last, len(spots) - 1)]:
            self.viewport.show(spot, last)

    def _follow_viewport(self) -> None:
        """Drags the cursor along where scrolling has left it behind."""
        spots, (first, last) = self.viewport.spots(), self._margins()
        top = spots[0 if spots[0] == Spot(1) else min(first, len(spots) - 1)]
        bottom = spots[-1 if spots[-1].line == self._document.line_count else min(last, len(spots) - 1)]
        if (target := max(top, min(self._cursor_spot(), bottom))) != self._cursor_spot():
            self._put_in_same_cell(target.line)
            if self._cursor_spot() != target:
                drawn = self._draw(target.line, self._state_of(target.line))
                self._put(target.line, drawn.column_near(self.text, target.row, 0))

    def _state_of(self, line: int) -> LineState:
        text, is_current = self._document.line(line), line == self.current
        lit = [(whole_name(self._lit_name), "occurrence")] if self._lit_name and self._lit_name in text else []
        lit += [(self.sought, "found")] if self.sought else []
        return LineState(
            is_current,
            colours=len(self._previewer.colours(line)),
            cursor=self.column if is_current else None,
            is_selected=bool(self.selected_from) and line in self.selection,
            lit=tuple(lit),
        )
