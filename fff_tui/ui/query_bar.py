"""The modes, the active filters and the typed query."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Offset
from textual.strip import Strip

from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case, Output
from fff_tui.sources.table import SOURCES, TABS
from fff_tui.ui import wording
from fff_tui.ui.drawing import ELLIPSIS, Canvas, paint

PROMPT = " ❯ "


def draw_field(canvas: Canvas, field: LineEditor, width: int, placeholder: str = "") -> tuple[list[Segment], int]:
    """The stretch of the field around its cursor, and the cursor's cell."""
    start = max(0, field.cursor - width)
    while start < field.cursor and cell_len(field.text[start : field.cursor]) > width - 2:
        start += 1
    lead = ELLIPSIS if start else ""
    shown, cursor = lead + field.text[start : start + width], len(lead) + field.cursor - start
    base = canvas.ink() if field.text else canvas.ink("muted")
    segments = paint(f"{shown or placeholder} ", base, [(cursor, cursor + 1, canvas.overlay("cursor"))])
    return segments, cell_len(shown[:cursor])


class QueryBar(Canvas):
    def __init__(self, picker: Picker, on_tab: Callable[[str], None]) -> None:
        super().__init__()
        self.picker = picker
        self._on_tab = on_tab
        self._tabs: list[str] = []
        self._drawn: object = None

    def redraw(self) -> None:
        state = (
            self.picker.request,
            wording.placeholder(self.picker),
            self._chips(),
            self.picker.fields.current.cursor,
            self.picker.fields.narrow,
        )
        if state != self._drawn:
            self._drawn = state
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self._query_line() if y == self.size.height - 1 else self._modes_line()

    def on_click(self, event: events.Click) -> None:
        edge = 1
        for tab in self._tabs if event.y < self.size.height - 1 else ():
            edge += len(tab) + 2
            if event.x < edge:
                self._on_tab(tab)
                return

    def _modes_line(self) -> Strip:
        active = SOURCES[self.picker.options.mode].tab
        chips = [part for chip in self._chips() for part in (self.text(f" {chip} ", "chip"), self.text(" "))]
        room = self.size.width - sum(chip.cell_length for chip in chips)
        self._tabs = list(TABS) if room > sum(len(tab) + 2 for tab in TABS) else [active]
        tabs = [self.text(f" {tab} ", "active" if tab == active else "muted") for tab in self._tabs]
        return self.line([self.text(" "), *tabs], Strip(chips).crop(0, max(0, self.size.width - len(active) - 4)))

    def _query_line(self) -> Strip:
        left = [self.text(PROMPT, "prompt")]
        placeholder = wording.placeholder(self.picker)
        if self.picker.fields.narrow:
            left += [
                self.text(self.picker.fields.main.text[: self.size.width // 3], "muted"),
                self.text("  narrow ❯ ", "prompt"),
            ]
            placeholder = "words that the rows must also hold"
        used = sum(segment.cell_length for segment in left)
        field, cursor = draw_field(self, self.picker.fields.current, self.size.width - used, placeholder)
        self.app.cursor_position = self.region.offset + Offset(used + cursor, self.size.height - 1)  # for input methods
        return self.line(left + field)

    def _chips(self) -> list[str]:
        options, request, listing = self.picker.options, self.picker.request, self.picker.listing
        has_lines = SOURCES[options.mode].has_lines
        flags = {
            str(options.mode): options.mode != TABS[SOURCES[options.mode].tab][0],
            "uses" if has_lines else "definitions": request.is_about_name,
            "match case": options.case is Case.SENSITIVE and not request.is_about_name,
            "ignore case": options.case is Case.IGNORE and not request.is_about_name,
            "whole words": options.word and not request.is_about_name,
            "verbatim": options.verbatim,
            "+ignored": options.no_ignore,
            f"context {options.context}": has_lines and options.context > 0,
            f"{options.output} only": has_lines and options.output is not Output.LINES,
        }
        filters = listing.filters or option_filters(options, request.file)
        return [*map(str, filters), *listing.chips, *(label for label, is_on in flags.items() if is_on)]
