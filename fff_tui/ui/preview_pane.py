"""The selected file: its lines around the match, its diff, or its picture."""

from typing import TYPE_CHECKING

from rich.cells import chop_cells
from rich.segment import Segment
from textual.strip import Strip

from fff_tui.model.picker import Picker
from fff_tui.preview.document import Document
from fff_tui.preview.loading import ADDED, CHANGED, REMOVED, Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.repo.disk import human_size
from fff_tui.sources.rows import Row
from fff_tui.ui import wording
from fff_tui.ui.drawing import ELLIPSIS, Canvas, paint, shortened, window_start

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

TAB_CELLS = 4
WHEEL_LINES = 3
WRAPPED_CHARACTERS = 4000
KEPT_LINES = 150
TITLE_MARGIN = 6
SIGN_INKS = {ADDED: "added", CHANGED: "changed", REMOVED: "removed"}
DIFF_INKS = {"+": ("added-line", "added"), "-": ("removed-line", "removed"), "@": ("", "function"), "\\": ("", "muted")}


class PreviewPane(Canvas):
    def __init__(self, picker: Picker, *, wrap: bool) -> None:
        super().__init__()
        self.picker = picker
        self.wrap = wrap
        self.as_diff = False
        self.previewer = Previewer(self.redraw, self.repaint)
        self._preview: Preview | None = None
        self._row: Row | None = None
        self._search: object = None
        self._matcher: Matcher | None = None
        self._current = 0  # the line that the pointer is on
        self._top = (1, 0)  # a line, and how many of its wrapped rows are above the pane
        self._lines: dict[tuple[int, bool], list[Strip]] = {}
        self._frame: list[Strip] | None = None

    def redraw(self) -> None:
        picker, row = self.picker, self.picker.row
        search = picker.results.search
        subject = search.subject(row, as_diff=self.as_diff) if search and row and self.size.height else None
        self.previewer.want(subject, at_once=search is not None and search is self._search)
        self._search = search
        preview, matcher = self.previewer.preview, search.matcher if search else None
        if not self.previewer.is_current:
            row, matcher = None, None  # they belong to a file that is still being read
            if preview is self._preview:
                return
        if preview is self._preview and (row, matcher) == (self._row, self._matcher):
            return
        if preview is not self._preview or matcher is not self._matcher:
            self._lines = {}
        has_moved = _place(preview, row) != _place(self._preview, self._row)
        self._preview, self._row, self._matcher = preview, row, matcher
        self._update_title()
        if has_moved:
            self._go_to(self._line_of(row))
        else:
            self.scroll_lines(0)

    def repaint(self) -> None:
        self._lines, self._frame = {}, None
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._lines, self._frame = {}, None

    def on_resize(self) -> None:
        self._lines, self._preview, self.width = {}, None, self.size.width
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINES)

    def follow(self, changed: set[str]) -> None:
        if (row := self.picker.row) and (row.path in changed or self.as_diff):
            self.previewer.reload()

    def toggle_diff(self) -> None:
        self.as_diff = not self.as_diff

    def scroll_step(self, direction: int) -> None:
        self.scroll_lines(direction * max(1, self.size.height // 3))

    def toggle_wrap(self) -> None:
        self.wrap, self._lines = not self.wrap, {}
        self._go_to(self._current)

    def scroll_lines(self, count: int) -> None:
        if document := self._document:
            last_top = self._moved((document.line_count + 1, 0), -self.size.height) if self._nears_end(count) else None
            top = self._moved((min(self._top[0], document.line_count), self._top[1]), count)
            self._top = min(top, last_top or top)
        self._frame = None
        self.refresh()

    async def jump(self, direction: int) -> None:
        """To the next or previous match, going round at the ends."""
        if stops := await self.previewer.stops(self._matcher):
            ahead = [line for line in stops[::direction] if (line - self._current) * direction > 0]
            self._go_to((ahead or stops[::direction])[0])

    def render_line(self, y: int) -> Strip:
        if self._frame is None:
            self._frame = self._compose_frame()
        return self._frame[y] if y < len(self._frame) else self.line([])

    @property
    def _document(self) -> Document | None:
        return self._preview.document if self._preview and not self._preview.note else None

    def _nears_end(self, count: int) -> bool:
        return self._document is not None and self._top[0] + count + self.size.height > self._document.line_count

    def _line_of(self, row: Row | None) -> int:
        if not row or not self._preview or not self._preview.subject.as_diff:
            return row.line if row else 0
        numbers = self._preview.diff_numbers
        return numbers.index(row.line) + 1 if row.line and row.line in numbers else 0

    def _go_to(self, line: int) -> None:
        self._current = min(line, self._document.line_count) if self._document else 0
        self._top = (max(1, self._current), self._wrapped_row_of_match())
        self.scroll_lines(-((self.size.height - 1) // 2))

    def _wrapped_row_of_match(self) -> int:
        """A wrapped line can be taller than the pane."""
        if not (self.wrap and self._current):
            return 0
        rows = enumerate(self._strips(self._current))  # only matches are underlined
        return next((number for number, strip in rows if any(part.style and part.style.underline for part in strip)), 0)

    def _moved(self, position: tuple[int, int], count: int) -> tuple[int, int]:
        assert self._document
        line, row = position[0], position[1] + count
        while row < 0 and line > 1:
            line -= 1
            row += self._height_of(line)
        while line < self._document.line_count and row >= self._height_of(line):
            row -= self._height_of(line)
            line += 1
        return line, max(0, row)

    def _height_of(self, line: int) -> int:
        return len(self._strips(line)) if self.wrap else 1

    def _update_title(self) -> None:
        if not (preview := self._preview):
            self.set_titles("")
            return
        subject = preview.subject
        details = [human_size(preview.size)] if preview.size is not None else []
        details += ["{}×{}".format(*preview.picture.dimensions)] if preview.picture else []
        details += [wording.git_state(subject.state)[1]] if subject.state else []
        lead = "diff · " if subject.as_diff else ""
        self.set_titles(lead + shortened(subject.path, self.size.width - TITLE_MARGIN - len(lead)), " · ".join(details))

    def _compose_frame(self) -> list[Strip]:
        preview, (width, height) = self._preview, self.size
        if preview and preview.picture and width and height:
            rows = preview.picture.rows(width, height, self.background_colors[1].rgb)
            return [self.line(Segment.apply_style(row, self.ink())) for row in rows]
        if not (document := self._document):
            return [self.line([self.text(f" {preview.note}", "muted")])] if preview else []
        frame: list[Strip] = []
        first, skipped = self._top
        for line in range(first, document.line_count + 1):
            frame += self._strips(line)
            if len(frame) >= height + skipped:
                break
        self.previewer.look_at(first, first + height)
        return frame[skipped:]

    def _strips(self, number: int) -> list[Strip]:
        key = (number, number == self._current)
        if key not in self._lines:
            if len(self._lines) > KEPT_LINES:
                self._lines = {}
            self._lines[key] = self._draw_line(*key)
        return self._lines[key]

    def _draw_line(self, number: int, is_current: bool) -> list[Strip]:
        assert self._preview
        assert self._document
        text, ground, ink = self._document.line(number), "current" if is_current else "", ""
        if numbers := self._preview.diff_numbers:
            tint, ink = DIFF_INKS.get(text[:1], ("", ""))
            ground, shown, sign, digits = tint or ground, numbers[number - 1], " ", 5
        else:
            shown, sign, digits = number, self.previewer.signs.get(number, " "), len(str(self._document.line_count))
        gutter = [
            self.text("▸" if is_current else " ", ground, "pointer"),
            self.text(f"{shown or '':>{max(digits, 3)}}", ground, "pointer" if is_current else "muted"),
            self.text(sign, ground, SIGN_INKS.get(sign, "")),
        ]
        indent = sum(segment.cell_length for segment in gutter) + 1
        width = max(2, self.width - indent)
        length = WRAPPED_CHARACTERS if self.wrap else width

        spans = self._spans(number, text, length)
        # A match just off the edge is left there, unless it is the one selected: shifted code is hard to read.
        follows_match = spans and (is_current or len(text) > 3 * length)
        start = window_start(text, spans[0], length) if follows_match else 0
        layers = [(a - start, b - start, self.overlay(role)) for a, b, role in self.previewer.colours(number)]
        layers += [(a - start, b - start, self.overlay("found")) for a, b in spans]
        body = paint(text[start : start + length], self.ink(ground, ink), layers, tab_cells=TAB_CELLS)
        lead = self.text(ELLIPSIS if start else " ", ground, "muted")
        if not self.wrap:
            return [self.line([*gutter, lead, *body], [], ground)]
        first, *rest = _wrapped(Strip(body), width)
        blank = self.text("↪ ".rjust(indent), ground, "muted")
        return [self.line([*gutter, lead, *first], [], ground), *(self.line([blank, *row], [], ground) for row in rest)]

    def _spans(self, number: int, text: str, length: int) -> list[tuple[int, int]]:
        row = self._row
        if not self._matcher:
            return []
        if row and (row.line, row.text) == (number, text):  # its first match is known, however far along it is
            return [(row.start, row.end), *self._matcher.spans(text, row.start, row.start + length)]
        return self._matcher.spans(text, 0, WRAPPED_CHARACTERS)


def _place(preview: Preview | None, row: Row | None) -> object:
    return preview and (preview.subject.path, preview.subject.as_diff), row and row.line


def _wrapped(strip: Strip, width: int) -> list[Strip]:
    rows, start = [], 0
    for piece in chop_cells(strip.text, width) or [""]:
        end = start + Segment(piece).cell_length
        rows.append(strip.crop(start, end))
        start = end
    return rows
