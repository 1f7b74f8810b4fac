"""How each kind of row looks."""

import time
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment

from fff_tui.model.results import Results
from fff_tui.sources.rows import Kind, Row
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
AUTHOR_CELLS = 14
WIDTH_FOR_WHOLE_NAMES = 70  # with less, an author has only the first name

Parts = tuple[list[Segment], list[Segment]]  # the left and the right of a line


class Slot(NamedTuple):
    """One row, and the room that it is drawn in."""

    results: Results
    position: int  # in `results.rows`
    width: int
    ground: str

    @property
    def row(self) -> Row:
        return self.results.rows[self.position]


class RowPainter:
    def __init__(self, canvas: Canvas, details: RowDetails) -> None:
        self._canvas = canvas
        self._details = details
        self._by_kind: dict[Kind, Callable[[Slot], Parts]] = {
            Kind.FILE: self._file,
            Kind.PLACE: self._place,
            Kind.MATCH: self._line,
            Kind.CONTEXT: self._symbol,
            Kind.SYMBOL: self._symbol,
            Kind.COMMIT: self._commit,
        }

    def row(self, slot: Slot) -> Parts:
        left, right = self._by_kind[slot.row.kind](slot)
        is_code = slot.row.kind in (Kind.MATCH, Kind.CONTEXT, Kind.PLACE)  # is expected to run on past the edge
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
        return self._name_and_folder(slot, slot.width - _cells(right), self._path_spans(slot), count), right

    def _line_counts(self, slot: Slot) -> list[Segment]:
        text, change = self._canvas.text, slot.row.change
        counts = ((change.added, "+", "added"), (change.removed, "−", "removed")) if change else ()
        segments = [text(f" {sign}{lines:,}", slot.ground, ink) for lines, sign, ink in counts if lines]
        return [*segments, text(" ", slot.ground)] if segments else []

    def _symbol(self, slot: Slot) -> Parts:
        """In an outline it stands in a tree, and elsewhere with its container and its place."""
        canvas, row, search = self._canvas, slot.row, slot.results.search
        if not (search and (definition := row.definition)):
            return self._line(slot)
        ink = "muted" if row.kind is Kind.CONTEXT else KIND_INKS.get(definition.kind, "")
        spans = search.text_spans(row, 0, row.end) if row.kind is Kind.SYMBOL else []
        layers = [(a - row.start, b - row.start, canvas.overlay("match")) for a, b in spans]
        name = paint(definition.name[: slot.width], canvas.ink(slot.ground, ink), layers)
        kind = canvas.text(SHORT_KINDS.get(definition.kind, definition.kind).ljust(KIND_CELLS), slot.ground, "muted")
        if search.is_outline:
            indent = canvas.text("  " * definition.depth, slot.ground)
            return [kind, indent, *name], [canvas.text(f" {row.line} ", slot.ground, "muted")]
        container = canvas.text(f"  {definition.container}" if definition.container else "", slot.ground, "scope")
        left = [kind, *name, canvas.text(" (declared)" if definition.is_declaration else "", slot.ground, "muted")]
        file = f"{row.path.rpartition('/')[2]}:{row.line} "
        room = slot.width - _cells(left) - cell_len(file) - 2
        place = [*self._folder(slot, room - min(container.cell_length, room // 2), ()), canvas.text(file, slot.ground)]
        return [*left, container], [canvas.text("  ", slot.ground), *place] if room >= 0 else []

    def _commit(self, slot: Slot) -> Parts:
        from fff_tui.preview.ages import age_of

        canvas, row, search = self._canvas, slot.row, slot.results.search
        assert row.commit
        assert search
        subject = row.text[: slot.width]
        layers = [(a, b, canvas.overlay("match")) for a, b in search.text_spans(row, 0, len(subject))]
        left = [canvas.text(f"{row.commit.short_hash} ", slot.ground, "constant")]
        is_wide = slot.width >= WIDTH_FOR_WHOLE_NAMES
        name = row.commit.author if is_wide else row.commit.author.partition(" ")[0]
        author = set_cell_size(name, AUTHOR_CELLS if is_wide else AUTHOR_CELLS // 2)
        right = canvas.text(f" {author} {age_of(time.time() - row.commit.time).text:>4} ", slot.ground, "muted")
        return [*left, *paint(subject, canvas.ink(slot.ground), layers)], [right]

    def _place(self, slot: Slot) -> Parts:
        row, text = slot.row, self._canvas.text
        number = [text(f":{row.line}", slot.ground, "number")]
        left = self._name_and_folder(slot, slot.width * 2 // 3, self._path_spans(slot), number)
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
        canvas, row, search = self._canvas, slot.row, slot.results.search
        room, is_context = max(1, width - 1), row.kind is Kind.CONTEXT
        head = row.text[: min(row.start, room * 4) if row.end > row.start else room * 4]
        indent = 0 if search and search.options.context else len(head) - len(head.lstrip())
        start = window_start(row.text, (row.start, row.end), room, indent)
        spans = search.text_spans(row, row.start, start + room) if search and not is_context else []
        layers = [(a - start, b - start, canvas.overlay(role)) for a, b, role in self._details.colours(row)]
        layers += [(a - start, b - start, canvas.overlay("match")) for a, b in [(row.start, row.end), *spans]]
        base = canvas.ink(slot.ground, "muted" if is_context else "")
        lead = canvas.text(ELLIPSIS if start > indent else " ", slot.ground, "muted")
        return [lead, *paint(row.text[start : start + room], base, layers, tab_cells=TAB_CELLS)]

    def _path_spans(self, slot: Slot) -> list[Span]:
        search, narrowing = slot.results.search, slot.results.narrowing
        spans = search.path_spans(slot.row) if search else []
        return spans + narrowing.matcher.spans(slot.row.path) if narrowing else spans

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
