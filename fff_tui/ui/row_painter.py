"""How each kind of row looks."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from fff_tui.model.results import Results
from fff_tui.sources.rows import ContextRow, FileRow, MatchRow, PlaceRow, Row, SymbolRow
from fff_tui.syntax import outline
from fff_tui.text import Span
from fff_tui.ui.drawing import ELLIPSIS, Canvas, Layer, paint, window_start
from fff_tui.ui.folder_label import kept_stretches
from fff_tui.ui.row_details import RowDetails

GUTTER = 4
NEIGHBOURS = 200  # rows on either side among which files of the same name are told apart
LEAST_DIGITS = 3
TAB_CELLS = 2
CELLS_AFTER_MATCH = 6
KIND_CELLS = 7
SHORT_KINDS = {
    "function": "func", "constructor": "ctor", "interface": "iface", "extension": "impl", "constant": "const",
    "variable": "var", "enumerator": "member", "heading": "#",
}  # fmt: skip
KIND_INKS = dict.fromkeys(outline.TYPES, "type") | dict.fromkeys(outline.CALLABLES, "function")

Parts = tuple[list[Segment], list[Segment]]  # the left and the right of a line


class Slot(NamedTuple):
    """One row, and the room that it is drawn in."""

    results: Results
    position: int  # in `results.rows`
    width: int
    ground: str
    has_context: bool  # the list has context lines

    @property
    def row(self) -> Row:
        return self.results.rows[self.position]


class RowPainter:
    def __init__(self, canvas: Canvas, details: RowDetails) -> None:
        self._canvas = canvas
        self._details = details

    def row(self, slot: Slot) -> Parts:
        match slot.row:
            case FileRow():
                left, right = self._file(slot)
            case PlaceRow():
                left, right = self._place(slot)
            case MatchRow() | ContextRow():
                left, right = self._line(slot)
            case SymbolRow():
                left, right = self._symbol(slot)
            case _:
                left, right = self._columns(slot)
        is_code = isinstance(slot.row, MatchRow | ContextRow | PlaceRow)  # which is expected to run on past the edge
        if (right or not is_code) and _cells(left) > (room := slot.width - _cells(right)) > 0:
            left = [*Segment.adjust_line_length(left, room - 1), self._canvas.text(ELLIPSIS, slot.ground, "muted")]
        return left, right

    def header(self, slot: Slot, count: int | None) -> Parts:
        right = [self._canvas.text(f" {count:,} ", "muted")] if count else []
        return self._name_and_folder(slot, slot.width - _cells(right), (), ink="file"), right

    def _file(self, slot: Slot) -> Parts:
        row = slot.row
        count = [self._canvas.text(f" ×{row.matches:,}", slot.ground, "number")] if row.matches else []
        right = self._line_counts(slot)
        if row.change and row.change.old_path:
            old_name = row.change.old_path.rpartition("/")[2]
            is_moved = row.path.rpartition("/")[2] == old_name
            count.append(self._canvas.text(f" ← {row.change.old_path if is_moved else old_name}", slot.ground, "muted"))
        return self._name_and_folder(
            slot, slot.width - _cells(right), slot.results.listing.path_spans(row), count
        ), right

    def _line_counts(self, slot: Slot) -> list[Segment]:
        text, change = self._canvas.text, slot.row.change
        counts = ((change.added, "+", "added"), (change.removed, "−", "removed")) if change else ()
        segments = [text(f" {sign}{lines:,}", slot.ground, ink) for lines, sign, ink in counts if lines]
        return [*segments, text(" ", slot.ground)] if segments else []

    def _symbol(self, slot: Slot) -> Parts:
        """In an outline it stands in a tree, and elsewhere with its container and its place."""
        canvas, row, listing = self._canvas, slot.row, slot.results.listing
        definition = row.definition
        assert definition
        ink = KIND_INKS.get(definition.kind, "") if row.is_pickable else "muted"
        spans = listing.text_spans(row, 0, row.end)
        layers = [(a - row.start, b - row.start, canvas.overlay("match")) for a, b in spans]
        name = paint(definition.name[: slot.width], canvas.ink(slot.ground, ink), layers)
        kind = canvas.text(SHORT_KINDS.get(definition.kind, definition.kind).ljust(KIND_CELLS), slot.ground, "muted")
        if listing.is_outline:
            indent = canvas.text("  " * definition.depth, slot.ground)
            return [kind, indent, *name], [canvas.text(f" {row.line} ", slot.ground, "muted")]
        container = canvas.text(f"  {definition.container}" if definition.container else "", slot.ground, "scope")
        left = [kind, *name, canvas.text(" (declared)" if definition.is_declaration else "", slot.ground, "muted")]
        file = f"{row.path.rpartition('/')[2]}:{row.line} "
        room = slot.width - _cells(left) - cell_len(file) - 2
        place = [*self._folder(slot, room - min(container.cell_length, room // 2), ()), canvas.text(file, slot.ground)]
        return [*left, container], [canvas.text("  ", slot.ground), *place] if room >= 0 else []

    def _columns(self, slot: Slot) -> Parts:
        canvas, row = self._canvas, slot.row
        (label, detail), text = row.columns(slot.width), row.text[: slot.width]
        layers = [(a, b, canvas.overlay("match")) for a, b in slot.results.listing.text_spans(row, 0, len(text))]
        left = [canvas.text(label and f"{label} ", slot.ground, "constant")]
        right = [canvas.text(f" {detail} ", slot.ground, "muted")] if detail else []
        return [*left, *paint(text, canvas.ink(slot.ground), layers)], right

    def _place(self, slot: Slot) -> Parts:
        row, text = slot.row, self._canvas.text
        number = [text(f":{row.line}", slot.ground, "number")]
        left = self._name_and_folder(slot, slot.width * 2 // 3, slot.results.listing.path_spans(row), number)
        return [*left, text(" ", slot.ground), *self._code(slot, slot.width - _cells(left) - 1)], []

    def _line(self, slot: Slot) -> Parts:
        digits = max(LEAST_DIGITS, len(str(slot.results.highest_line)))
        number = self._canvas.text(f"{slot.row.line:>{digits}} ", slot.ground, "pointer" if slot.ground else "muted")
        room, function = slot.width - digits - 1, self._details.function(slot.row)
        right = [self._canvas.text(f"  {function} ", slot.ground, "scope")] if function else []
        # The end of a line gives way to its function's name, as long as the match and what leads to it stay.
        needed = slot.row.end - (len(slot.row.text) - len(slot.row.text.lstrip())) + CELLS_AFTER_MATCH
        return [number, *self._code(slot, room)], right if needed + _cells(right) <= room else []

    def _code(self, slot: Slot, width: int) -> list[Segment]:
        """The stretch of the row's text around its match. Indentation stays only among context lines."""
        canvas, row, listing = self._canvas, slot.row, slot.results.listing
        room, is_context = max(1, width - 1), not row.is_pickable
        head = row.text[: min(row.start, room * 4) if row.end > row.start else room * 4]
        indent = 0 if slot.has_context else len(head) - len(head.lstrip())
        start = window_start(row.text, (row.start, row.end), room, indent)
        spans = [] if is_context else listing.text_spans(row, row.start, start + room)
        layers = [(a - start, b - start, canvas.overlay(role)) for a, b, role in self._details.colours(row)]
        layers += [(a - start, b - start, canvas.overlay("match")) for a, b in [(row.start, row.end), *spans]]
        base = canvas.ink(slot.ground, "muted" if is_context else "")
        lead = canvas.text(ELLIPSIS if start > indent else " ", slot.ground, "muted")
        return [lead, *paint(row.text[start : start + room], base, layers, tab_cells=TAB_CELLS)]

    def _name_and_folder(
        self, slot: Slot, width: int, spans: Iterable[Span], after_name: Iterable[Segment] = (), ink: str = ""
    ) -> list[Segment]:
        path = unicodedata.normalize("NFC", slot.row.path)
        segments = [*self._stretch(slot, (path.rfind("/") + 1, len(path)), spans, ink), *after_name]
        folder = self._folder(slot, width - _cells(segments) - 2, spans)
        return [*segments, self._canvas.text("  ", slot.ground), *folder] if folder else segments

    def _folder(self, slot: Slot, width: int, spans: Iterable[Span]) -> list[Segment]:
        path = unicodedata.normalize("NFC", slot.row.path)
        folder, gap = path[: path.rfind("/") + 1], self._canvas.text(f"{ELLIPSIS}/", slot.ground, "muted")
        segments: list[Segment] = []
        shown_until = 0
        for start, end in kept_stretches(folder, _namesakes(slot), width):
            segments += [gap] if start > shown_until else []
            segments += self._stretch(slot, (start, end), spans, "muted")
            shown_until = end
        return [*segments, gap] if segments and shown_until < len(folder) else segments

    def _stretch(self, slot: Slot, stretch: Span, spans: Iterable[Span], ink: str) -> list[Segment]:
        """Of the row's path."""
        canvas, (start, end) = self._canvas, stretch
        layers: list[Layer] = [(a - start, b - start, canvas.overlay("match")) for a, b in spans]
        return paint(unicodedata.normalize("NFC", slot.row.path)[start:end], canvas.ink(slot.ground, ink), layers)


def _namesakes(slot: Slot) -> Iterable[str]:
    """The folders of the files nearby in the list that have the row's name."""
    name = slot.row.path.rpartition("/")[2]
    for row in slot.results.files_around(slot.position, NEIGHBOURS):
        if row.path.endswith(f"/{name}"):
            yield row.path.removesuffix(name)


def _cells(segments: Iterable[Segment]) -> int:
    return sum(segment.cell_length for segment in segments)
