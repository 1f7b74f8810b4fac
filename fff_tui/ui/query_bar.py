"""The modes, the active filters and the typed query."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Offset
from textual.strip import Strip

from fff_tui.model.jump_list import SHORT_HASH, JumpList, Page, Step
from fff_tui.model.line_editor import LineEditor, QueryFields
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case, DefinitionOf, FilesOf, ImplementationsOf, Mode, Output, Request, UsesOf
from fff_tui.sources.listing import Listing
from fff_tui.sources.table import SOURCES, TABS
from fff_tui.ui.drawing import ELLIPSIS, Canvas
from fff_tui.ui.trail import draw_trail

PROMPT = " ❯ "


def draw_field(canvas: Canvas, field: LineEditor, width: int, placeholder: str = "") -> tuple[list[Segment], int]:
    """Returns the part of the field around its cursor, and the cursor's cell."""
    start = max(0, field.cursor - width)
    while start < field.cursor and cell_len(field.text[start : field.cursor]) > width - 2:
        start += 1
    lead = ELLIPSIS if start else ""
    shown, cursor = lead + field.text[start : start + width], len(lead) + field.cursor - start
    base = canvas.style_of("" if field.text else "muted")
    segments = canvas.paint(f"{shown or placeholder} ", base, [(cursor, cursor + 1, "cursor")])
    return segments, cell_len(shown[:cursor])


QUESTION_CHIPS: dict[type, str] = {DefinitionOf: "definitions", ImplementationsOf: "implementations", UsesOf: "uses"}


class QueryBar(Canvas):
    def __init__(self, on_tab: Callable[[str], None]) -> None:
        super().__init__()
        self._on_tab = on_tab
        self._fields = QueryFields("", "")
        self._active_tab = self._placeholder = ""
        self._chips: list[str] = []
        self._tabs: list[str] = []  # those that there is room for
        self._trail: Sequence[Step] = ()
        self._shown: object = None

    def show(self, request: Request, fields: QueryFields, listing: Listing, jumps: JumpList) -> None:
        has_jumped = request.question or any(isinstance(step, Page) for step in jumps.earlier)
        self._trail = [step for _, step in jumps.stops()] if has_jumped else ()
        self._fields, self._active_tab = fields, SOURCES[request.options.mode].tab
        self._chips, self._placeholder = _chips(request, listing), _placeholder(request, listing)
        shown = request, self._chips, self._placeholder, fields.current.cursor, fields.narrow, len(self._trail)
        if shown != self._shown:
            self._shown = shown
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
        active = self._active_tab
        chips = [part for chip in self._chips for part in (self.text(f" {chip} ", "chip"), self.text(" "))]
        room = self.width - Segment.get_line_length(chips)
        self._tabs = list(TABS) if room > sum(len(tab) + 2 for tab in TABS) else [active]
        tabs = [self.text(f" {tab} ", "active" if tab == active else "muted") for tab in self._tabs]
        return self.line([self.text(" "), *tabs], Strip(chips).crop(0, max(0, self.width - len(active) - 4)))

    def _query_line(self) -> Strip:
        fields, placeholder = self._fields, self._placeholder
        left = [self.text(PROMPT, "prompt")]
        if fields.narrow:
            left += [self.text(fields.main.text[: self.width // 3], "muted"), self.text("  narrow ❯ ", "prompt")]
            placeholder = "words that the rows must also hold"
        used = Segment.get_line_length(left)
        field, cursor = draw_field(self, fields.current, self.width - used, placeholder)
        self.app.cursor_position = self.region.offset + Offset(used + cursor, self.size.height - 1)  # for input methods
        room = min(self.width // 2, self.width - Segment.get_line_length(left + field) - 4)
        trail = draw_trail(self, self._trail, room)
        return self.line(left + field, [*trail, self.text(" ")] if trail else [])


def _placeholder(request: Request, listing: Listing) -> str:
    if request.is_tree and request.options.mode == Mode.FILES:
        return "type to narrow the tree"
    if isinstance(request.question, FilesOf):
        return "narrow this commit's files"
    return "narrow this outline" if listing.is_outline else SOURCES[request.options.mode].placeholder


def _chips(request: Request, listing: Listing) -> list[str]:
    options = request.options
    has_lines = SOURCES[options.mode].has_lines
    flags = {
        str(options.mode): options.mode != TABS[SOURCES[options.mode].tab][0],
        QUESTION_CHIPS.get(type(request.question), ""): request.is_about_name,
        f"at {request.version[0][:SHORT_HASH]}": request.is_about_name and request.version[0],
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
