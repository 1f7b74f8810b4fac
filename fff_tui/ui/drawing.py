"""Turns outside text into styled cells. Everything on screen goes through `Canvas.text` or `Canvas.paint`."""

from collections.abc import Iterable
from itertools import accumulate, groupby
from typing import Self

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.text import Span, visible
from fff_tui.ui.frame import Frame
from fff_tui.ui.textual_internals import styled_node

ELLIPSIS = "…"
STEP = " › "
Highlight = tuple[int, int, str]  # a span of text and its class


class Canvas(Widget):
    """Draws a line at a time, with the styles that the style sheet gives to class names."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.titles = ("", "")
        self.width = 0
        self._class_styles: dict[tuple[str, ...], Style] = {}
        self._blank: Strip | None = None
        self._border: Frame | None = None
        self._painted: list[Strip] = []  # empty once they are out of date

    @property
    def size(self) -> Size:
        """Stays as it was while only a parent is hidden, so that the panes keep their places behind the reader."""
        return self.outer_size - self.styles.padding.totals if self.display else Size(0, 0)

    def refresh(self, *regions: Region, **options: bool) -> Self:
        self._painted = []
        return super().refresh(*regions, **options)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._class_styles, self._blank, self._border = {}, None, None

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self._border or self._border.size != self.outer_size:
            self._border, self._painted = Frame(self, self.text), []
        if not self._painted:
            self.width, height = self.size
            self._painted = self._border.around(map(self.render_line, range(height)), *self.titles)
        lines = self._painted[crop.y : crop.bottom]
        return lines if crop.width == self.outer_size.width else [line.crop(crop.x, crop.right) for line in lines]

    def style_of(self, *classes: str) -> Style:
        """Returns the widget's own style with these classes laid over it. Empty names are skipped."""
        if (style := self._class_styles.get(classes)) is None:
            style = self._class_styles[classes] = sum(map(self.partial_style, filter(None, classes)), self.rich_style)
        return style

    def partial_style(self, name: str) -> Style:
        """Returns only what the class sets, so that it can lie over any other."""
        if (style := self._class_styles.get(("+", name))) is None:
            node = styled_node(self, name)
            rules, blended = node.styles, node.rich_style
            style = self._class_styles["+", name] = rules.text_style + Style(
                color=blended.color if rules.has_rule("color") else None,
                bgcolor=blended.bgcolor if rules.has_rule("background") else None,
            )
        return style

    def text(self, text: str, *classes: str) -> Segment:
        return Segment(visible(text).replace("\t", " "), self.style_of(*classes))

    def paint(
        self, text: str, base: Style, highlights: Iterable[Highlight], offset: int = 0, tab_cells: int = 1
    ) -> list[Segment]:
        """Styles a text that begins at `offset` in the one that the highlights refer to. Later ones lie on top."""
        text = visible(text)
        styles = [base] * len(text)
        for start, end, class_name in highlights:
            style = self.partial_style(class_name)
            on_base = base + style
            for at in range(max(0, start - offset), min(end - offset, len(text))):
                styles[at] = on_base if styles[at] is base else styles[at] + style
        segments, start, column = [], 0, 0
        has_tabs = "\t" in text
        for _, run in groupby(styles, key=id):
            end = start + len(list(run))
            piece = text[start:end]
            if has_tabs:
                piece, *after_tabs = piece.split("\t")
                column += cell_len(piece)
                for part in after_tabs:  # `expandtabs` would count a wide character as one cell
                    piece += " " * (tab_cells - column % tab_cells) + part
                    column = cell_len(part)
            segments.append(Segment(piece, styles[start]))
            start = end
        return segments

    def line(self, left: Iterable[Segment], right: Iterable[Segment] = (), *classes: str) -> Strip:
        """Returns a full line. The right part wins where there is no room for both."""
        tail = list(right)
        room = max(0, self.width - Segment.get_line_length(tail))
        head = Segment.adjust_line_length(list(left), room, self.style_of(*classes))
        return Strip(Segment.adjust_line_length(head + tail, self.width) if tail else head, self.width)

    def blank_line(self) -> Strip:
        """Returns the same strip each time, so that it is framed, filtered and encoded only once."""
        if not self._blank or self._blank.cell_length != self.width:
            self._blank = self.line([])
        return self._blank

    def set_titles(self, title: str, subtitle: str = "") -> None:
        titles = visible(title), visible(subtitle)
        if titles != self.titles:
            self.titles = titles
            self.refresh()


def highlights_of(spans: Iterable[Span], class_name: str) -> list[Highlight]:
    return [(start, end, class_name) for start, end in spans]


def shortened(path: str, width: int) -> str:
    """Fits a path to the width with an ellipsis in its middle. The file name is the last to be cut."""
    start, end = _span_to_cut(path, width)
    return path[:start] + ELLIPSIS + path[end:] if cell_len(path[start:end]) > 1 else path


def _span_to_cut(path: str, width: int) -> Span:
    excess = cell_len(path) - width
    if excess <= 0:
        return 0, 0
    name_at = path.rstrip("/").rfind("/") + 1
    if name_at <= 0:
        start = _characters_within(path, (width - 1) // 2)
        return start, len(path) - _characters_within(path[::-1], width - 1 - cell_len(path[:start]))
    # Whole folders go, the second one first.
    for start in (path.find("/") + 1, 0):
        if 0 <= (end := path.find("/", start + excess + 1)) < name_at:
            return start, end
    return 0, name_at - 1


def _characters_within(text: str, cells: int) -> int:
    return sum(total <= cells for total in accumulate(map(cell_len, text)))


def window_start(text: str, match: Span, width: int, origin: int = 0) -> int:
    """Returns where to start showing a line so that its match is in view."""
    start, end = match
    if end - origin <= width and cell_len(text[origin:end].expandtabs(4)) <= width:
        return origin
    lead = max(0, min(width // 3, (width - (end - start)) // 2))
    # Where the rest of the line is short, more of what comes before the match is shown.
    rest = text[max(0, len(text) - width) :]
    fills_at = len(text) - width if rest.isascii() and "\t" not in rest else start
    return max(origin, min(start - lead, fills_at))
