"""The border that a canvas draws in its padding. Textual's own borders would take half of a paint's time."""

from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.ui.textual_internals import release_strips

TITLE_MARGIN = 6  # the cells of a border that its title cannot have


class Frame:
    """Holds for one size and one set of styles. `styled` gives a text the style of a class."""

    def __init__(self, canvas: Widget, styled: Callable[[str, str], Segment]) -> None:
        self.size = canvas.outer_size
        self._styled = styled
        self._padding = padding = canvas.styles.padding
        self._filters = canvas.get_line_filters()
        self._background = canvas.background_colors[1]
        self._left = [styled("│".ljust(padding.left), "frame")] if padding.left else []
        self._right = [styled("│".rjust(padding.right), "frame")] if padding.right else []
        self._framed: dict[int, tuple[Strip, Strip]] = {}  # each row of the last paint by its id, bare and framed
        self._ends: list[Strip] = []  # its top and bottom lines

    def around(self, rows: Iterable[Strip], title: str, subtitle: str) -> list[Strip]:
        """Returns the canvas's lines. A row that was there last time, if only elsewhere, is not encoded again."""
        earlier, self._framed = self._framed, {}
        lines = []
        for row in rows:
            known = self._framed.get(id(row)) or earlier.pop(id(row), None) or (row, self._with_sides(row))
            self._framed[id(row)] = known
            lines.append(known[1])
        release_strips([*self._ends, *(framed for _, framed in earlier.values())])
        self._ends = [self._top(title), self._bottom(subtitle)] if self._padding.top else []
        return [*self._ends[:1], *lines, *self._ends[1:]]

    def _with_sides(self, row: Strip) -> Strip:
        room = max(0, self.size.width - self._padding.width)
        fitted = row if row.cell_length == room else row.adjust_cell_length(room, self._styled("", "").style)
        return self._line([*self._left, *fitted, *self._right])

    def _top(self, title: str) -> Strip:
        label, rule = self._label(title)
        text = self._styled
        return self._line([text(f"╭{rule[:1]}", "frame"), text(label, "frame-title"), text(f"{rule[1:]}╮", "frame")])

    def _bottom(self, subtitle: str) -> Strip:
        label, rule = self._label(subtitle)
        text = self._styled
        return self._line([text(f"╰{rule[1:]}", "frame"), text(label, "frame-subtitle"), text(f"{rule[:1]}╯", "frame")])

    def _label(self, title: str) -> tuple[str, str]:
        """Returns as much of a title as fits, and the rule that fills the rest of its line."""
        room = self.size.width - TITLE_MARGIN
        if cell_len(title) > room:
            title = f"{set_cell_size(title, room - 1)}…" if room > 0 else ""
        label = f" {title} " if title else ""
        return label, "─" * (self.size.width - 2 - cell_len(label))

    def _line(self, segments: list[Segment]) -> Strip:
        for line_filter in self._filters:
            segments = line_filter.apply(segments, self._background)
        return Strip(segments, self.size.width)
