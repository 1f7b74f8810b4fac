"""Turns outside text into styled cells. Everything on screen goes through `paint` or `Canvas.text`."""

from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.text import visible
from fff_tui.ui.textual_internals import release_strips, styled_node

ELLIPSIS = "…"
Layer = tuple[int, int, Style]


class Canvas(Widget):
    """Draws a line at a time, with the styles that the style sheet gives to class names."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._inks: dict[tuple[str, ...], Style] = {}
        self._titles = ("", "")
        self._painted: list[Strip] = []
        self.width = 0
        self.auto_links = False

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._inks = {}

    def render_lines(self, crop: Region) -> list[Strip]:
        self.width = self.size.width  # asking for the size on every line takes a tenth of a frame
        release_strips(self._painted)
        self._painted = super().render_lines(crop)
        return self._painted

    def ink(self, *names: str) -> Style:
        """The widget's own style with these classes laid over it."""
        if (style := self._inks.get(names)) is None:
            style = self._inks[names] = sum(map(self.overlay, filter(None, names)), self.rich_style)
        return style

    def overlay(self, name: str) -> Style:
        """Only what the class sets, so that it can lie over any other."""
        if (style := self._inks.get(("+", name))) is None:
            node = styled_node(self, name)
            rules, blended = node.styles, node.rich_style
            style = self._inks["+", name] = rules.text_style + Style(
                color=blended.color if rules.has_rule("color") else None,
                bgcolor=blended.bgcolor if rules.has_rule("background") else None,
            )
        return style

    def text(self, text: str, *inks: str) -> Segment:
        return Segment(visible(text).replace("\t", " "), self.ink(*inks))

    def line(self, left: Iterable[Segment], right: Iterable[Segment] = (), *inks: str) -> Strip:
        """A full line; the right part wins where there is no room for both."""
        tail = list(right)
        room = max(0, self.width - Segment.get_line_length(tail))
        head = Segment.adjust_line_length(list(left), room, self.ink(*inks))
        return Strip(Segment.adjust_line_length(head + tail, self.width) if tail else head, self.width)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            # As `Content`, or brackets in a file name would be read as markup.
            self.border_title, self.border_subtitle = (
                Content(visible(each)) if each else None for each in self._titles
            )


def paint(text: str, base: Style, layers: Iterable[Layer] = (), *, tab_cells: int = 1) -> list[Segment]:
    """Layers may reach past either end of the text; later ones lie over earlier ones."""
    text = visible(text)
    styles = [base] * len(text)
    for start, end, style in layers:
        on_base = base + style
        for at in range(max(0, start), min(end, len(text))):
            styles[at] = on_base if styles[at] is base else styles[at] + style
    segments, start, column = [], 0, 0
    has_tabs = "\t" in text
    for _, run in groupby(styles, key=id):
        end = start + len(list(run))
        piece = text[start:end]
        if has_tabs:
            piece, *after_tabs = piece.split("\t")
            for part in after_tabs:  # `expandtabs` would count a wide character as one cell
                piece += " " * (tab_cells - (column + cell_len(piece)) % tab_cells) + part
            column = (column + cell_len(piece)) % tab_cells
        segments.append(Segment(piece, styles[start]))
        start = end
    return segments


def cut_middle(path: str, width: int) -> tuple[int, int]:
    """The stretch of a path to replace with an ellipsis so that it fits. The file name goes last."""
    excess = cell_len(path) - width
    if excess <= 0:
        return 0, 0
    name_at = path.rstrip("/").rfind("/") + 1
    if name_at <= 0:
        start = max(0, (len(path) - excess - 1) // 2)
        return start, start + excess + 1
    # Whole folders go, the second one first.
    for start in (path.find("/") + 1, 0):
        if 0 <= (end := path.find("/", start + excess + 1)) < name_at:
            return start, end
    return 0, name_at - 1


def shortened(path: str, width: int) -> str:
    start, end = cut_middle(path, width)
    return path[:start] + ELLIPSIS + path[end:] if end > start + 1 else path


def window_start(text: str, match: tuple[int, int], width: int, origin: int = 0) -> int:
    """Where to start showing a line so that its match is in view."""
    start, end = match
    if end - origin <= width and cell_len(text[origin:end].expandtabs(4)) <= width:
        return origin
    lead = max(0, min(width // 3, (width - (end - start)) // 2))
    # Where the rest of the line is short, more of what comes before the match is shown.
    rest = text[max(0, len(text) - width) :]
    fills_at = len(text) - width if rest.isascii() and "\t" not in rest else start
    return max(origin, min(start - lead, fills_at))
