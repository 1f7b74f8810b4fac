"""Draws the way back: the places that the user came through, the latest first."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment

from fff_tui.model.jump_list import Step
from fff_tui.text import visible
from fff_tui.ui.drawing import ELLIPSIS, Canvas

LEAD = "from "
BACK = " ‹ "
LABEL_CELLS = 24


def draw_trail(canvas: Canvas, stops: Sequence[Step], room: int) -> list[Segment]:
    """Returns the steps that fit, each after a segment of its own. Those further back give way to an ellipsis."""
    segments: list[Segment] = []
    for count, step in enumerate(stops, 1):
        label = visible(step.label[: 2 * LABEL_CELLS])
        if cell_len(label) > LABEL_CELLS:
            label = set_cell_size(label, LABEL_CELLS - 1) + ELLIPSIS
        pair = [canvas.text(BACK if segments else LEAD, "muted"), canvas.text(label, "trail")]
        for_rest = len(BACK + ELLIPSIS) if count < len(stops) else 0
        if Segment.get_line_length([*segments, *pair]) + for_rest > room:
            return [*segments, canvas.text(BACK + ELLIPSIS, "muted")] if segments else []
        segments += pair
    return segments


def stops_to_cell(trail: list[Segment], x: int) -> int:
    """Returns how many stops back the label in a cell of the trail lies, or 0."""
    for index, segment in enumerate(trail):
        if 0 <= x < segment.cell_length:
            return (index + 1) // 2 if index % 2 else 0
        x -= segment.cell_length
    return 0
