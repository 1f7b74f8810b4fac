"""The reader's screen: the text, with its title and the trail above, and a definition and the keys below."""

import asyncio
from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Offset
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.config.actions import ReaderAction
from fff_tui.config.keymap import Keymap
from fff_tui.model.actions import NavigationActions
from fff_tui.model.events import FilesChanged
from fff_tui.model.jump_list import Bookmark
from fff_tui.model.lookup import Lookup
from fff_tui.model.picker import Picker
from fff_tui.preview.colours import line_colours
from fff_tui.preview.previewer import Previewer
from fff_tui.preview.text_search import TextSearch
from fff_tui.query.options import DefinitionOf, NameInFile
from fff_tui.runtime import delays
from fff_tui.syntax.languages import is_code
from fff_tui.text import counted
from fff_tui.ui.drawing import ELLIPSIS, Canvas, shortened
from fff_tui.ui.keyboard import Keyboard
from fff_tui.ui.prompt import Prompt
from fff_tui.ui.query_bar import draw_field
from fff_tui.ui.reader_pane import ReaderPane
from fff_tui.ui.trail import draw_trail, stops_to_cell

BORDER_CELLS = 10  # of a line of the frame: its corners, and the dashes and spaces around its two texts
PLACE_SHARE = 2  # a definition's place takes at most one cell in so many of the lower border
# The most useful first. They are shown in the order of `ReaderAction`, as many as fit.
HINTS = {
    ReaderAction.CLOSE: "list", ReaderAction.FOLLOW: "definition", ReaderAction.FIND: "find",
    ReaderAction.BACK: "back", ReaderAction.COPY_LINK: "link", ReaderAction.SELECT: "select",
    ReaderAction.FIND_NEXT: "next", ReaderAction.USES: "uses", ReaderAction.HELP: "keys",
    ReaderAction.WORD_RIGHT: "next name", ReaderAction.GO_TO_FILE: "file", ReaderAction.OUTLINE: "outline",
    ReaderAction.BLAME: "blame", ReaderAction.ACCEPT: "edit", ReaderAction.TOGGLE_TREE: "tree",
    ReaderAction.IMPLEMENTATIONS: "implementations", ReaderAction.LOG: "log", ReaderAction.TOGGLE_DIFF: "diff",
}  # fmt: skip
WHILE_SELECTING = {ReaderAction.COPY_LINES: "copy", ReaderAction.COPY_LINK: "link", ReaderAction.CLOSE: "cancel"}
AFTER_FIRST_KEY = HINTS | {ReaderAction.FIRST: "top", ReaderAction.CENTRE: "centre"}

Parts = tuple[list[Segment], list[Segment]]  # the left and the right of a line
_cells = Segment.get_line_length


class Bar(Canvas):
    """One line, which is painted only when it changes."""

    def __init__(self, draw: Callable[["Bar"], Parts], on_click: Callable[[int], None] = lambda x: None) -> None:
        super().__init__()
        self._draw = draw
        self._on_click_at = on_click
        self._parts: Parts = ([], [])

    def redraw(self) -> None:
        self.width = self.size.width
        if self.width and (parts := self._draw(self)) != self._parts:
            self._parts = parts
            self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.call_later(self.redraw)

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        self._on_click_at(event.x)

    def render_line(self, y: int) -> Strip:
        return self.line(*self._parts)

    def as_border(self, corners: str, left: list[Segment], right: list[Segment]) -> Parts:
        def spaced(text: list[Segment]) -> list[Segment]:
            return [self.text(" "), *text, self.text(" ")] if text else []

        start, rule, end = (self.text(each, "rule") for each in (f"{corners[0]}─", "─" * self.width, f"─{corners[1]}"))
        return [start, *spaced(left), rule], [*spaced(right), end]


class Reader(Widget):
    """Takes the place of the query bar and the panes, which stay as they are."""

    def __init__(self, picker: Picker, keymap: Keymap, keyboard: Keyboard, of_list: Previewer) -> None:
        self.pane = ReaderPane(picker, of_list, picker.update, lambda: keyboard.send(ReaderAction.FOLLOW))
        self._bars = [Bar(self._upper_border, self._click_trail), Bar(self._lower_border), Bar(self._key_line)]
        super().__init__(self._bars[0], self.pane, *self._bars[1:])
        self.prompt: Prompt | None = None
        self.search: TextSearch | None = None
        self.found = ""  # how the last search went
        self._picker = picker
        self._key_map = keymap
        self._keyboard = keyboard
        self._page = picker.page
        self._trail: list[Segment] = []
        self._name_at_cursor: NameInFile | None = None
        self._lookup: Lookup | None = None  # of that name
        self._pause: asyncio.TimerHandle | None = None

    def turn_to_page(self) -> None:
        """Has the pane show the picker's page, and drops what belonged to the last one."""
        page, earlier = self._picker.page, self._picker.jumps.earlier
        if page is not self._page:
            self._page, self.prompt, self.found = page, None, ""
            if earlier and isinstance(earlier[-1], Bookmark):  # `n` goes through that list's matches
                self.set_search(None)
        self.pane.redraw()

    def set_search(self, search: TextSearch | None) -> None:
        self.search, self.found = search, ""
        self.pane.light(search.pattern if search else None)

    def redraw(self) -> None:
        self.turn_to_page()
        view = self.pane.view if self._picker.page else None
        name = view.name(or_next=True) if view else None
        if name != self._name_at_cursor or (name and not self._lookup):  # the pause begins anew
            self._turn_to(name)
        for bar in self._bars if self._picker.page else ():
            bar.redraw()

    def apply_changes(self, change: FilesChanged) -> None:
        self.pane.apply_changes(change)
        if change.paths:
            self._turn_to(self._name_at_cursor)

    def look_up(self, name: NameInFile) -> Lookup:
        """Returns the search for a name's definitions, which a pause on the name may have begun."""
        if name != self._name_at_cursor:
            self._turn_to(name)
        request = NavigationActions(self._picker).request_for(name.asking(DefinitionOf), name.text)
        self._lookup = self._lookup or Lookup(self._picker.context_for(request), self._picker.update)
        return self._lookup

    def on_unmount(self) -> None:
        self._turn_to(None)

    def _turn_to(self, name: NameInFile | None) -> None:
        for earlier in (self._lookup, self._pause):
            if earlier:
                earlier.cancel()
        self._name_at_cursor, self._lookup = name, None
        self._pause = name and asyncio.get_running_loop().call_later(delays.PAUSE, self._after_pause, name)

    def _after_pause(self, name: NameInFile) -> None:
        view = self.pane.view
        if view and view.name() and not view.is_in_prose and is_code(self._picker.root / name.path):
            self.look_up(name)

    def _click_trail(self, x: int) -> None:
        start = self.size.width - _cells(self._trail) - len(" ─╮")
        if count := stops_to_cell(self._trail, x - start):
            NavigationActions(self._picker).back(count)

    def _upper_border(self, bar: Bar) -> Parts:
        room, stops = bar.width - BORDER_CELLS, [step for _, step in self._picker.jumps.stops()]
        title = self.pane.title(room - _cells(draw_trail(bar, stops, room * 2 // 5)))
        self._trail = draw_trail(bar, stops, room - cell_len(title))
        return bar.as_border("╭╮", [bar.text(title, "title")] if title else [], self._trail)

    def _lower_border(self, bar: Bar) -> Parts:
        view, position = self.pane.view, []
        if view:
            line = view.source_of(view.current).line
            where = f"{line}:{view.column + 1}" if line else ""
            position = [bar.text(f"{where}  {100 * view.current // view.line_count}%".lstrip(), "muted")]
        details = [bar.text(self.pane.details, "muted")] if self.pane.details else []
        definition = (
            []
            if self.pane.shows_blame or self.pane.move
            else self._definition(bar, bar.width - BORDER_CELLS - _cells(position))
        )
        return bar.as_border("╰╯", definition or details, position)

    def _definition(self, bar: Bar, room: int) -> list[Segment]:
        """Draws the signature and the place of the best definition of the name under the cursor."""
        lookup, name = self._lookup, self._name_at_cursor
        if lookup and lookup.outside and self.pane.view and self.pane.view.name():
            return [bar.text(shortened(f"from {lookup.outside}", room), "muted")]
        if not (lookup and name and lookup.signature and self.pane.view and self.pane.view.name()):
            return []
        row, others = lookup.rows[0], lookup.count - 1
        if (row.path, row.line) == (name.path, name.line):
            return []
        rest = f" or {counted(others, 'other')}" if others else " by name" * lookup.is_by_name
        place_room = max(room // PLACE_SHARE, room - cell_len(lookup.signature) - 2) - len(rest)
        place = shortened(f"{row.path}:{row.line}" if row.path != name.path else f"line {row.line}", place_room)
        container = f"{row.definition.container}, " if row.definition and row.definition.container else ""
        place = container + place if cell_len(container + place) <= place_room else place
        tail = [bar.text(f"  {place}", "muted"), bar.text(rest, "busy")]
        signature = bar.paint(lookup.signature, bar.style_of(), line_colours(row.path, lookup.signature))
        if _cells(signature) > (signature_room := room - _cells(tail)):
            signature = [
                *Segment.adjust_line_length(signature, max(0, signature_room - 1)),
                bar.text(ELLIPSIS, "muted"),
            ]
        return [*signature, *tail]

    def _key_line(self, bar: Bar) -> Parts:
        view, keys = self.pane.view, self._keyboard.meanings.reader_keys
        if self.prompt:
            sign, field = self.prompt.sign, self.prompt.field
            right = [bar.text(f" {self.found} ", "muted")] if sign == "/" else []
            typed, cursor = draw_field(bar, field, bar.width - _cells(right) - 2)
            self.app.cursor_position = bar.region.offset + Offset(2 + cursor, 0)  # for input methods
            return [bar.text(f" {sign}", "prompt"), *typed], right
        hints, state = self._timely_hints() | HINTS, keys.pending or self.found or self._progress()
        if view and view.selected_from:
            hints, state = WHILE_SELECTING, keys.pending or f"{counted(len(view.selection), 'line')} selected"
        elif not self.search:
            del hints[ReaderAction.FIND_NEXT]
        right = [bar.text(f" {state} ", "busy")] if state else []
        return self._hints(bar, AFTER_FIRST_KEY if keys.first else hints, keys.first, bar.width - _cells(right)), right

    def _timely_hints(self) -> dict[ReaderAction, str]:
        """Returns the keys that matter only for what is shown now."""
        page, hints = self._picker.page, {ReaderAction.CLOSE: HINTS[ReaderAction.CLOSE]}
        if self.pane.shows_blame:
            hints[ReaderAction.DIG] = "the line before"
        if page and page.subject.as_diff:
            hints[ReaderAction.NEXT_MATCH] = "next change"
        if self._picker.reviewed_page:
            hints[ReaderAction.TICK] = "viewed"
        if page and page.subject.as_diff and self.pane.has_room_for_sides:
            hints[ReaderAction.TOGGLE_SIDES] = "one column" if self.pane.wants_sides else "side by side"
        return hints

    def _progress(self) -> str:
        """Reads as "✓ 12/30 viewed", on the page of a file in a review."""
        page, ticks = self._picker.reviewed_page, self._picker.listing.ticks
        if not (page and ticks):
            return ""
        return f"{'✓ ' * (page.row.path in ticks.viewed)}{ticks.progress}"

    def _hints(self, bar: Bar, effects: dict[ReaderAction, str], first_key: str, room: int) -> list[Segment]:
        shown: dict[ReaderAction, list[Segment]] = {}
        for action, effect in effects.items():
            if key := next((key for key in self._key_map.labels(action) if key.startswith(first_key)), ""):
                hint = [bar.text(f" {key}", "key"), bar.text(f" {effect} ", "muted")]
                if (room := room - _cells(hint)) < 0:
                    break
                shown[action] = hint
        return [segment for action in ReaderAction for segment in shown.get(action, ())]
