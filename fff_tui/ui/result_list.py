"""The list: its scrolling, its headers and its signs. Only the lines in view are ever drawn."""

import textwrap
import time
from collections.abc import Callable

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip

from fff_tui.config.keys import Keymap
from fff_tui.model.answer import Phase
from fff_tui.model.jump_list import Scroll
from fff_tui.model.picker import Picker
from fff_tui.model.results import Results
from fff_tui.preview.previewer import OutlineOf
from fff_tui.sources.listing import Listing
from fff_tui.sources.rows import Row
from fff_tui.ui import wording
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.row_details import RowDetails
from fff_tui.ui.row_painter import GUTTER, RowPainter, Slot

SLOW_SECONDS = 0.2  # sooner, a sign of waiting would only flicker
SCROLL_MARGIN = 2
WHEEL_ROWS = 3
KEPT_STRIPS = 150
LEAST_LINES_TO_PIN = 4
AFTER_GAP = "⋮"
SIGN_INKS = {
    "M": "changed",
    "S": "added",
    "A": "added",
    "?": "new",
    "U": "removed",
    "D": "removed",
    "R": "new",
    "~": "muted",
    "◆": "new",
    AFTER_GAP: "number",
}


class ResultList(Canvas):
    """A line is a row or a header. `Results.line_of` and `Results.at_line` convert."""

    def __init__(
        self, picker: Picker, keymap: Keymap, outline_of: OutlineOf, on_double_click: Callable[[], None]
    ) -> None:
        super().__init__()
        self.picker = picker
        self.marks_in_view = 0
        self._key_map = keymap
        self._on_double_click = on_double_click
        self.details = RowDetails(outline_of, self._repaint)
        self._painter = RowPainter(self, self.details)
        self._results = Results(Listing())
        self._top = 0
        self._selected = 0  # the index of its row
        self._restored_line: int | None = None
        self._searching_since: float | None = None
        self._is_dimmed = False
        self._strips: dict[object, Strip] = {}
        self._notice: list[list[Segment]] = []
        self._drawn: object = None

    def page(self, direction: int) -> int:
        """How many matches lie within one page of the selection."""
        results = self.picker.results
        if not results:
            return 0
        selected = self.picker.number
        line = results.line_of(results.picks[selected]) + direction * max(1, self.size.height - SCROLL_MARGIN)
        beyond = max(0, line - results.line_count + 1)
        number = results.pick_near(results.at_line(max(0, line - beyond))[0]) + beyond
        return max(1, abs(number - selected)) * direction

    def restore(self, scroll: Scroll) -> None:
        self._restored_line = scroll.selected_line

    def redraw(self) -> None:
        picker, results = self.picker, self.picker.results
        is_slow = self._is_slow()
        self._is_dimmed = (is_slow and picker.phase is Phase.SEARCHING) or bool(picker.problem)
        self._scroll_to_selection()
        in_view = self._rows_in_view()
        self.marks_in_view = sum(row in picker.marks for row in in_view)
        self.details.look_at(picker.root, in_view)
        picker.look_at([row.path for row in in_view if row.is_on_disk])

        self.set_titles(wording.list_title(picker, is_slow=is_slow), wording.list_subtitle(picker, self._key_map))
        if picker.phase is not Phase.SEARCHING or is_slow:  # or it would blink with every key
            self._notice = [] if results else self._empty_lines()
        state = (
            (results, self._top, self._selected, len(in_view), results.total, results.highest_line, self._notice),
            (len(picker.marks), self._is_dimmed, picker.git_states),
        )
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
        if (offset := event.get_content_offset(self)) and self._top + offset.y < self._results.line_count:
            self.picker.select(self._results.pick_near(self._results.at_line(self._top + offset.y)[0]))
            if event.chain == 2:
                self._on_double_click()

    def on_mouse_scroll_down(self) -> None:
        self.picker.select(self.picker.number + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.picker.select(self.picker.number - WHEEL_ROWS)

    def render_line(self, y: int) -> Strip:
        results = self._results
        if self._top + y >= results.line_count:
            return self.line(self._notice[y] if y < len(self._notice) else [])
        index, is_header = results.at_line(self._top + y)
        if y == 0 and results.rows[index].is_under_header and self._has_room_to_pin():
            is_header = True  # it stays in view while its lines scroll
        row = results.rows[index]
        shows_state = not row.revision and (is_header or not row.is_under_header)
        state = self.picker.git_states.get(row.path, "") if shows_state else ""
        if is_header:
            key: object = (row.path, state, results.lines_in_file_of(index), self._is_dimmed)
        else:
            key = (
                index,
                state,
                index == self._selected,
                row in self.picker.marks,
                results.highest_line,
                self._is_dimmed,
            )
        if key not in self._strips:
            if len(self._strips) > KEPT_STRIPS:
                self._strips = {}
            self._strips[key] = self._draw(index, state, is_header=is_header)
        return self._strips[key]

    def _follows_gap(self, index: int) -> bool:
        """Among context lines, whether some lines of the file are left out above this one."""
        if not (index and self.picker.options.context and self._results.rows[index].is_under_header):
            return False
        above, row = self._results.rows[index - 1 : index + 1]
        return above.path == row.path and above.line + 1 < row.line

    def _repaint(self) -> None:
        self._strips = {}
        self.refresh()

    def _has_room_to_pin(self) -> bool:
        """Not over a file's last line, where it would stand straight above the next header."""
        return self.size.height >= LEAST_LINES_TO_PIN and not self._results.at_line(self._top + 1)[1]

    def _is_slow(self) -> bool:
        if self.picker.phase.is_final:
            self._searching_since = None
        elif self._searching_since is None:
            self._searching_since = time.monotonic()
            self.app.set_timer(SLOW_SECONDS * 1.1, self.redraw)
        return self._searching_since is not None and time.monotonic() - self._searching_since >= SLOW_SECONDS

    def _scroll_to_selection(self) -> None:
        picker, results, height = self.picker, self.picker.results, self.size.height
        self._selected = results.picks[picker.number] if results else 0
        line = results.line_of(self._selected)
        if results is not self._results:  # the selection keeps its place on screen
            on_screen = picker.scroll.selected_line if picker.is_held else height
            self._top = line - (on_screen if self._restored_line is None else self._restored_line)
            self._results, self._strips, self._restored_line = results, {}, None
        margin = max(0, min(max(SCROLL_MARGIN, picker.options.context + 1), (height - 1) // 2))
        self._top = min(max(self._top, line + margin - height + 1), line - margin)
        self._top = max(0, min(self._top, results.line_count - height))
        picker.scroll.selected_line = line - self._top

    def _rows_in_view(self) -> list[Row]:
        results = self._results
        if not results.rows:
            return []
        last_line = min(self._top + self.size.height, results.line_count) - 1
        return results.rows[results.at_line(self._top)[0] : results.at_line(max(self._top, last_line))[0] + 1]

    def _empty_lines(self) -> list[list[Segment]]:
        sentences = wording.empty_list(self.picker, self._key_map)
        width, lines = max(1, self.size.width - 4), list[list[Segment]]([[]])
        for number, sentence in enumerate(sentences):
            lines += [[self.text(f"  {part}", "muted" if number else "")] for part in textwrap.wrap(sentence, width)]
            lines += [] if number else [[]]
        examples = wording.examples(self.picker)
        cells = max((len(typed) for typed, _ in examples), default=0)
        return lines + [
            [self.text(f"  {typed:<{cells}}", "key"), self.text(f"   {use}", "muted")] for typed, use in examples
        ]

    def _draw(self, index: int, state: str, *, is_header: bool) -> Strip:
        results = self._results
        is_selected = index == self._selected and not is_header
        ground, letter = "selected" if is_selected else "", _sign(results.rows[index], state, is_header=is_header)
        if letter == " " and not is_header and self._follows_gap(index):
            letter = AFTER_GAP
        gutter = [
            self.text("▌" if is_selected else " ", ground, "pointer"),
            self.text("●" if results.rows[index] in self.picker.marks and not is_header else " ", ground, "pointer"),
            self.text(f"{letter} ", ground, SIGN_INKS.get(letter, "")),
        ]
        slot = Slot(results, index, self.width - GUTTER, ground, self.picker.options.context > 0)
        left, right = (
            self._painter.header(slot, results.lines_in_file_of(index)) if is_header else self._painter.row(slot)
        )
        strip = self.line(gutter + left, right, ground)
        if self._is_dimmed:
            return Strip(Segment.apply_style(strip, post_style=self.overlay("muted") + Style(dim=True)))
        return strip


def _sign(row: Row, state: str, *, is_header: bool) -> str:
    sign = (row.change.letter if row.change else "") if is_header else row.sign
    return sign or (wording.git_state(state)[0] if state else " ")
