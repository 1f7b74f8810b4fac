"""Finds the names on the preview's rows, and lays labels over them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from fff_tui.preview.labels import Labels, dotted_name
from fff_tui.syntax.names import names_in
from fff_tui.text import Span
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.preview_lines import Drawn

ENDS_IN_TWO_FREE_CELLS = re.compile(r"\W\W\Z")
LOOKAROUND_COLUMNS = 200  # a name that the edge cuts off is still followed whole


class Found(NamedTuple):
    text: str  # dotted
    span: Span
    row: int
    x: int
    room: int


def names_drawn(drawn: Drawn, text: str, path: str) -> Iterator[Found]:
    """The names of a line that begin on one of its rows."""
    cells = drawn.cells(text)
    offset = max(0, drawn.start - LOOKAROUND_COLUMNS)
    text = text[offset : max(cells, default=0) + LOOKAROUND_COLUMNS]
    for start, end in names_in(text, path):
        if place := cells.get(start + offset):
            row, x = place
            room = 2 if ENDS_IN_TWO_FREE_CELLS.search(drawn.rows[row].crop(0, x).text) else 1
            yield Found(dotted_name(text, (start, end)), (start + offset, end + offset), row, x, room)


def with_labels(canvas: Canvas, frame: list[Strip], labels: Labels) -> list[Strip]:
    """A label covers what comes before its name, never a name. Where it has no room, its next letter stands alone."""
    frame = list(frame)
    for target, label in labels.shown():
        strip, shown = frame[target.y], label[: target.room]
        start, end = target.x - len(shown), target.x + cell_len(target.name.text.rpartition(".")[2])
        letters = Strip([canvas.text(shown, "label" if len(label) == 1 else "long-label")])
        name = Strip(
            segment._replace(style=canvas.ink("labelled") + segment.style.background_style if segment.style else None)
            for segment in strip.crop(target.x, end)
        )
        parts = (strip.crop(0, start), letters, name, strip.crop(end))
        frame[target.y] = Strip([segment for part in parts for segment in part], strip.cell_length)
    return frame
