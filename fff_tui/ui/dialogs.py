"""What opens over the picker: a list to choose from, and a sheet to read."""

import textwrap
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.screen import ModalScreen
from textual.strip import Strip

from fff_tui.config.actions import Action
from fff_tui.model.line_editor import LineEditor
from fff_tui.ui.drawing import Canvas, shortened
from fff_tui.ui.keyboard import Handler, edit, run
from fff_tui.ui.query_bar import PROMPT, draw_field
from fff_tui.ui.strokes import Stroke
from fff_tui.ui.textual_internals import forget_closed_widgets

COLUMN_CELLS = 54
ALL_THE_WAY = 1_000_000
MOVES: dict[Stroke, int] = {
    Action.UP: -1, Action.PREVIEW_UP: -1, Action.PAGE_UP: -10, Action.FIRST: -ALL_THE_WAY,
    Action.DOWN: 1, Action.PREVIEW_DOWN: 1, Action.PAGE_DOWN: 10, Action.LAST: ALL_THE_WAY,
}  # fmt: skip
MOVES_WITHOUT_TEXT: dict[Stroke, int] = {Action.LINE_START: -ALL_THE_WAY, Action.LINE_END: ALL_THE_WAY}
CLOSING = (Action.QUIT, Action.ACCEPT, Action.HELP, Action.PALETTE)


class Choice(NamedTuple):
    label: str
    run: Handler
    detail: str = ""
    completion: str = ""  # what Tab puts in the field


class Section(NamedTuple):
    heading: str
    entries: list[tuple[str, str]]


class Panel(Canvas):
    def move(self, count: int) -> None:
        raise NotImplementedError

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)


class Dialog(ModalScreen[None]):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.panel = panel

    def compose(self) -> ComposeResult:
        yield self.panel

    async def take(self, stroke: Stroke) -> None:
        panel = self.panel
        text = panel.field.text if isinstance(panel, Chooser) else ""
        moves = MOVES if text else MOVES | MOVES_WITHOUT_TEXT
        if stroke in moves:
            panel.move(moves[stroke])
        elif stroke in CLOSING:
            await self.app.pop_screen()
            if stroke is Action.ACCEPT and isinstance(panel, Chooser) and panel.choice:
                await run(panel.choice.run)
        elif isinstance(panel, Chooser) and edit(panel.field, stroke):
            if panel.field.text != text:
                panel.apply_field()
            panel.refresh()
        elif isinstance(panel, Chooser) and stroke is Action.MARK:
            panel.complete()

    def on_unmount(self) -> None:
        forget_closed_widgets()


class Chooser(Panel):
    """`typed` offers further choices made from the text itself, such as the folders that complete a path."""

    def __init__(
        self,
        title: str,
        choices: list[Choice],
        on_pick: Callable[[], None],
        typed: Callable[[str], Iterable[Choice]] = lambda text: (),
    ) -> None:
        super().__init__()
        self.field = LineEditor()
        self._choices = self._shown = choices
        self._typed = typed
        self._on_pick = on_pick
        self._selected = self._top = 0
        self.set_titles(title)

    @property
    def choice(self) -> Choice | None:
        return self._shown[self._selected] if self._shown else None

    def apply_field(self) -> None:
        text = self.field.text
        self._shown = [*self._typed(text), *_matching(self._choices, text)]
        self._selected = 0
        self.move(0)

    def complete(self) -> None:
        if self.choice and self.choice.completion:
            self.field.set(self.choice.completion)
            self.apply_field()

    def move(self, count: int) -> None:
        self._selected = max(0, min(self._selected + count, len(self._shown) - 1))
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and 0 < offset.y <= len(self._shown) - self._top:
            self._selected = self._top + offset.y - 1
            self._on_pick()

    def render_line(self, y: int) -> Strip:
        if y == 0:
            return self.line([self.text(PROMPT, "prompt"), *draw_field(self, self.field, self.size.width - 3)[0]])
        self._top = min(max(self._top, self._selected - self.size.height + 2), self._selected)
        number = self._top + y - 1
        if number >= len(self._shown):
            return self.line([self.text("   Nothing here.", "muted")] if number == 0 else [])
        choice, ground = self._shown[number], "selected" if number == self._selected else ""
        label = shortened(choice.label[:1000], self.size.width - cell_len(choice.detail) - 5)
        left = [self.text("▌  " if ground else "   ", ground, "pointer"), self.text(label, ground)]
        return self.line(left, [self.text(f" {choice.detail} ", ground, "muted")], ground)


def _matching(choices: list[Choice], text: str) -> list[Choice]:
    """Those that hold the words keep their order, and come before those that only resemble them."""
    from fff_tui.match.paths import FileMatcher

    words = text.lower().split()
    exact = [choice for choice in choices if all(word in choice.label.lower() for word in words)]
    by_label = {choice.label[:200]: choice for choice in choices if choice not in exact}
    ranked = sorted(FileMatcher(text[:200], operators=False).rank(by_label, {}))
    exact.sort(key=lambda choice: not choice.label.lower().startswith(text.lower()))
    return exact + [by_label[label] for *_, label in ranked]


class Sheet(Panel):
    """Sections of labelled lines, in two columns where asked for and where there is room."""

    def __init__(self, title: str, footer: str, sections: list[Section], *, in_columns: bool = False) -> None:
        super().__init__()
        self._sections = sections
        self._in_columns = in_columns
        self._frame: list[list[Segment]] = []
        self._top = 0
        self.set_titles(title, footer)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._layout(width))

    def move(self, count: int) -> None:
        self._top = max(0, min(self._top + count, len(self._layout(self.size.width)) - self.size.height))
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._frame = self._layout(self.size.width)[self._top :]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self.line(self._frame[y] if y < len(self._frame) else [])

    def _layout(self, width: int) -> list[list[Segment]]:
        if not self._in_columns or width < 2 * COLUMN_CELLS:
            return self._column(self._sections, width)
        heights = [len(section.entries) + 2 for section in self._sections]
        split = min(range(len(heights)), key=lambda at: abs(sum(heights[:at]) - sum(heights[at:])))
        left, right = (self._column(half, width // 2) for half in (self._sections[:split], self._sections[split:]))
        pairs = zip_longest(left, right, fillvalue=list[Segment]())
        return [[*Strip(one).adjust_cell_length(width // 2, self.ink()), *other] for one, other in pairs]

    def _column(self, sections: list[Section], width: int) -> list[list[Segment]]:
        labels = max((cell_len(label) for section in sections for label, _ in section.entries), default=0) + 2
        lines: list[list[Segment]] = []
        for heading, entries in sections:
            lines += [[], [self.text(heading, "heading")]] if heading else [[]]
            for label, text in entries:
                parts = [part for line in text.split("\n") for part in textwrap.wrap(line, max(8, width - labels))]
                for number, part in enumerate(parts):
                    lines.append([self.text(("" if number else label).ljust(labels), "key"), self.text(part)])
        return lines[1:]
