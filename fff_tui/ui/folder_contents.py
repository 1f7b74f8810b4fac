"""Draws the preview of a folder: what it holds, and each file's main definitions."""

from collections.abc import Mapping

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from fff_tui.preview.loading import Subject
from fff_tui.syntax.outline import CALLABLES, TYPES, Definition, Outline, SymbolKind
from fff_tui.text import counted, visible
from fff_tui.ui.drawing import ELLIPSIS, Canvas, shortened
from fff_tui.ui.row_painter import KIND_CLASSES

MOST_NAMES = 20
GAP = "  "
MAIN_KINDS = TYPES | CALLABLES | {SymbolKind.EXTENSION, SymbolKind.MIXIN, SymbolKind.TARGET}


def draw_contents(canvas: Canvas, folder: Subject, outlines: Mapping[str, Outline]) -> list[Strip]:
    entries, height = folder.entries, canvas.size.height
    shown = entries if len(entries) <= height else entries[: max(0, height - 1)]
    names = [visible(path.removeprefix(folder.path)) for path, _ in shown]
    cells = min(max(map(cell_len, names), default=0), canvas.width // 2)
    lines = []
    for name, (path, file_count) in zip(names, shown, strict=True):
        is_folder = path.endswith("/")
        line = [canvas.text(f" {set_cell_size(shortened(name, cells), cells)}", "folder" if is_folder else "")]
        if is_folder:
            line.append(canvas.text(GAP + counted(file_count, "file"), "muted"))
        elif outline := outlines.get(path):
            line += _names(canvas, main_definitions(outline), canvas.width - cells - 1)
        lines.append(canvas.line(line))
    if hidden := len(entries) - len(shown):
        lines.append(canvas.line([canvas.text(f" and {hidden:,} more", "muted")]))
    return lines


def main_definitions(outline: Outline) -> list[Definition]:
    """Lists a file's outermost types and functions, the public and the longest first; or else its first heading."""
    main: dict[str, Definition] = {}
    inside_until = 0
    for found in outline.definitions:
        if found.kind in MAIN_KINDS and found.line > inside_until:
            inside_until = found.last_line
            if found.kind not in (SymbolKind.METHOD, SymbolKind.EXTENSION):
                main.setdefault(found.name, found)
    if not main:
        return [found for found in outline.definitions[:1] if found.kind is SymbolKind.HEADING]

    def order(found: Definition) -> tuple[bool, bool, int]:
        return found.name.startswith("_"), found.kind not in TYPES, found.line - found.last_line

    return sorted(main.values(), key=order)[:MOST_NAMES]


def _names(canvas: Canvas, definitions: list[Definition], room: int) -> list[Segment]:
    segments: list[Segment] = []
    for found in definitions:
        room -= cell_len(GAP + found.name)
        if room < len(GAP):
            return [*segments, canvas.text(f" {ELLIPSIS}", "muted")]
        segments.append(canvas.text(GAP + found.name, KIND_CLASSES.get(found.kind, "muted")))
    return segments
