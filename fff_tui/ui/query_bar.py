"""The modes, the active filters and the typed query."""

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Offset
from textual.message import Message
from textual.strip import Strip

from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case, Mode, Output
from fff_tui.ui.drawing import ELLIPSIS, Canvas, paint

PLACEHOLDERS = {
    Mode.FILES: "a file's name or path; typos are fine",
    Mode.TEXT: "text, exactly as it is written",
    Mode.REGEX: "a regular expression, as for ripgrep",
    Mode.ANY: 'words or "quoted phrases", any of which may match',
    Mode.FUZZY: "words as you remember them",
    Mode.SMART: "a path, a word or a pattern",
}
PROMPT = " ❯ "


def draw_field(canvas: Canvas, field: LineEditor, width: int, placeholder: str = "") -> tuple[list[Segment], int]:
    """The stretch of the field around its cursor, and the cursor's cell."""
    start = max(0, field.cursor - width)
    while start < field.cursor and cell_len(field.text[start : field.cursor]) > width - 2:
        start += 1
    shown = ELLIPSIS * bool(start) + field.text[start : start + width]
    cursor = field.cursor - start + bool(start)
    base = canvas.ink() if field.text else canvas.ink("muted")
    segments = paint(f"{shown or placeholder} ", base, [(cursor, cursor + 1, canvas.overlay("cursor"))])
    return segments, cell_len(shown[:cursor])


class QueryBar(Canvas):
    class ModeClicked(Message):
        def __init__(self, mode: Mode) -> None:
            super().__init__()
            self.mode = mode

    def __init__(self, picker: Picker) -> None:
        super().__init__()
        self.picker = picker
        self.main = LineEditor(picker.request.text)
        self.narrow: LineEditor | None = None
        self._tabs: list[Mode] = []
        self._drawn: object = None

    @property
    def field(self) -> LineEditor:
        """Where typing goes."""
        return self.narrow or self.main

    def redraw(self) -> None:
        state = (self.picker.request, self._chips(), self.field.cursor, self.narrow)
        if state != self._drawn:
            self._drawn = state
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self._query_line() if y == self.size.height - 1 else self._modes_line()

    def on_click(self, event: events.Click) -> None:
        edge = 1
        for mode in self._tabs if event.y < self.size.height - 1 else ():
            edge += len(mode) + 2
            if event.x < edge:
                self.post_message(self.ModeClicked(mode))
                return

    def _modes_line(self) -> Strip:
        active = self.picker.request.options.mode
        chips = [part for chip in self._chips() for part in (self.text(f" {chip} ", "chip"), self.text(" "))]
        room = self.size.width - sum(chip.cell_length for chip in chips)
        self._tabs = list(Mode) if room > sum(len(mode) + 2 for mode in Mode) else [active]
        tabs = [self.text(f" {mode.capitalize()} ", "active" if mode is active else "muted") for mode in self._tabs]
        return self.line([self.text(" "), *tabs], Strip(chips).crop(0, max(0, self.size.width - len(active) - 4)))

    def _query_line(self) -> Strip:
        left = [self.text(PROMPT, "prompt")]
        placeholder = PLACEHOLDERS[self.picker.request.options.mode]
        if self.narrow:
            left += [self.text(self.main.text[: self.size.width // 3], "muted"), self.text("  narrow ❯ ", "prompt")]
            placeholder = "words that the rows must also hold"
        used = sum(segment.cell_length for segment in left)
        field, cursor = draw_field(self, self.field, self.size.width - used, placeholder)
        self.app.cursor_position = self.region.offset + Offset(used + cursor, self.size.height - 1)  # for input methods
        return self.line(left + field)

    def _chips(self) -> list[str]:
        options, search = self.picker.request.options, self.picker.results.search
        flags = {
            f"as {search and search.query.mode}": options.mode is Mode.SMART and search and search.query.text
            and search.query.mode is not Mode.SMART,
            "match case": options.case is Case.SENSITIVE,
            "ignore case": options.case is Case.IGNORE,
            "whole words": options.word,
            "verbatim": options.verbatim,
            "+ignored": options.no_ignore,
            f"context {options.context}": options.context and options.mode is not Mode.FILES,
            f"{options.output} only": options.output is not Output.LINES and options.mode is not Mode.FILES,
        }  # fmt: skip
        filters = search.filters if search else option_filters(options)
        return [*map(str, filters), *(label for label, is_on in flags.items() if is_on)]
