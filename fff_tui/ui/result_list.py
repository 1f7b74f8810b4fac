"""The rows. Only those in view are ever drawn."""

import textwrap
import time
import unicodedata
from collections.abc import Callable

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip

from fff_tui.config.keys import Keymap
from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.model.results import Results
from fff_tui.sources.rows import Kind, Row
from fff_tui.ui import wording
from fff_tui.ui.drawing import ELLIPSIS, Canvas, Layer, paint, paint_path, window_start

SLOW_SECONDS = 0.2  # sooner, a sign of waiting would only flicker
SCROLL_MARGIN = 2
WHEEL_ROWS = 3
GUTTER = 4
PATH_SHARE = 0.45
KEPT_STRIPS = 150
MARK_INKS = {"M": "changed", "S": "added", "A": "added", "?": "new", "U": "removed"}


class ResultList(Canvas):
    def __init__(self, picker: Picker, keymap: Keymap, on_double_click: Callable[[], None]) -> None:
        super().__init__()
        self.picker = picker
        self._keymap = keymap
        self._on_double_click = on_double_click
        self._top = 0
        self._results = Results()
        self._selected_line = 0
        self._unsettled_since: float | None = None
        self._is_dimmed = False
        self._strips: dict[object, Strip] = {}
        self._notice: list[str] = []
        self._drawn: object = None

    @property
    def rows_per_page(self) -> int:
        return max(1, (self.size.height - 1) // (1 + 2 * self.picker.options.context))

    def redraw(self) -> None:
        picker, height = self.picker, self.size.height
        if picker.phase is not Phase.SEARCHING:
            self._unsettled_since = None
        elif self._unsettled_since is None:
            self._unsettled_since = time.monotonic()
            self.app.set_timer(SLOW_SECONDS, self.redraw)
        is_slow = self._unsettled_since is not None and time.monotonic() - self._unsettled_since >= SLOW_SECONDS * 0.9
        self._is_dimmed = is_slow or bool(picker.problem)

        results = picker.results
        at = results.picks[picker.selection.number] if results else 0
        if results is not self._results:  # after a refresh the selection keeps its place on screen
            self._results, self._top, self._strips = results, at - self._selected_line, {}
        margin = max(0, min(max(SCROLL_MARGIN, picker.request.options.context), (height - 1) // 2))
        self._top = min(max(self._top, at + margin - height + 1), at - margin)
        self._top = max(0, min(self._top, len(results.rows) - height))
        self._selected_line = at - self._top
        picker.look_at([row.path for row in results.rows[self._top : self._top + height]])

        self.set_titles(wording.list_title(picker, is_slow=is_slow), wording.list_subtitle(picker))
        sentences = [] if results else ["", *wording.empty_list(picker, self._keymap)]
        width = max(1, self.size.width - 4)
        self._notice = [line for sentence in sentences for line in textwrap.wrap(sentence, width) or [""]]
        shown = min(len(results.rows) - self._top, height) or self._notice
        git_marks = picker.project.workspace.latest and picker.project.workspace.latest.states
        state = (results, self._top, at, shown, len(picker.marks), self._is_dimmed, git_marks)
        if state != self._drawn:
            self._drawn = state
            self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = {}

    def on_resize(self) -> None:
        self._strips = {}
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and self._top + offset.y < len(self._results.rows):
            self.picker.select(self._results.pick_near(self._top + offset.y))
            if event.chain == 2:
                self._on_double_click()

    def on_mouse_scroll_down(self) -> None:
        self.picker.select(self.picker.selection.number + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.picker.select(self.picker.selection.number - WHEEL_ROWS)

    def render_line(self, y: int) -> Strip:
        rows = self._results.rows
        if not rows:
            return self._notice_line(y)
        if self._top + y >= len(rows):
            return self.line([])
        row, snapshot = rows[self._top + y], self.picker.project.workspace.latest
        is_marked = row in self.picker.marks
        mark = snapshot.states.get(row.path, "") if snapshot and row.kind is not Kind.CONTEXT else ""
        key = (self._top + y, y == self._selected_line, is_marked, mark, self._is_dimmed)
        if key not in self._strips:
            if len(self._strips) > KEPT_STRIPS:
                self._strips = {}
            self._strips[key] = self._row_line(row, y == self._selected_line, is_marked, mark)
        return self._strips[key]

    def _notice_line(self, y: int) -> Strip:
        lines = self._notice
        return self.line([self.text(f"  {lines[y]}", "" if y == 1 else "muted")] if y < len(lines) else [])

    def _row_line(self, row: Row, is_selected: bool, is_marked: bool, mark: str) -> Strip:
        ground = "selected" if is_selected else ""
        letter = wording.git_state(mark)[0] if mark else " "
        gutter = [
            self.text("▌" if is_selected else " ", ground, "pointer"),
            self.text("●" if is_marked else " ", ground, "pointer"),
            self.text(f"{letter} ", ground, MARK_INKS.get(letter, "")),
        ]
        body = self._file(row, ground) if row.kind is Kind.FILE else self._content(row, ground)
        strip = self.line(gutter + body, [], ground)
        if self._is_dimmed:
            return Strip(Segment.apply_style(strip, post_style=self.overlay("muted") + Style(dim=True)))
        return strip

    def _file(self, row: Row, ground: str) -> list[Segment]:
        search = self._results.search
        path = unicodedata.normalize("NFC", row.path)
        narrowing = self._results.narrowing
        spans = [*(search.path_spans(row) if search else ()), *(narrowing.matcher.spans(row.path) if narrowing else ())]
        folder, slash, name = path.rpartition("/")
        name_at, match = len(folder + slash), self.overlay("match")
        segments = paint(name, self.ink(ground), [(start - name_at, end - name_at, match) for start, end in spans])
        if row.matches or (row.line and not row.text):
            segments.append(self.text(f" ×{row.matches:,}" if row.matches else f":{row.line}", ground, "number"))
        room = self.width - GUTTER - sum(segment.cell_length for segment in segments) - 3
        if folder and room > 2:
            layers: list[Layer] = [(start, end, match) for start, end in spans if start < name_at]
            segments += [self.text("  ", ground), *paint_path(f"{folder}/", room, self.ink(ground, "muted"), layers)]
        return segments

    def _content(self, row: Row, ground: str) -> list[Segment]:
        width, is_context = self.width - GUTTER, row.kind is Kind.CONTEXT
        name = [] if is_context else [(row.path.rfind("/") + 1, len(row.path), self.ink(ground))]
        segments = paint_path(row.path, int(width * PATH_SHARE), self.ink(ground, "muted"), name)
        segments.append(
            self.text(f"-{row.line} " if is_context else f":{row.line} ", ground, "muted" if is_context else "number")
        )
        room = max(1, width - sum(segment.cell_length for segment in segments) - 1)

        head = row.text[: room * 4 if is_context else min(row.start, room * 4)]
        indent = len(head) - len(head.lstrip())
        start = window_start(row.text, (row.start, row.end), room, indent)
        search = self._results.search
        spans = search.text_spans(row, row.start, start + room) if search else []
        layers = [(a - start, b - start, self.overlay("match")) for a, b in [(row.start, row.end), *spans]]
        lead = self.text(ELLIPSIS if start > indent else " ", ground, "muted")
        base = self.ink(ground, "muted" if is_context else "")
        return [*segments, lead, *paint(row.text[start : start + room], base, layers)]
