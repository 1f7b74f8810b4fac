"""Draws one line of the list, in the way of its kind of row."""

import asyncio
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, takewhile
from pathlib import Path
from posixpath import basename
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from fff_tui.match.file_roles import Role, role_of
from fff_tui.model.results import Results
from fff_tui.preview.loading import Outliner
from fff_tui.repo.git import ONLY_UNCOMPARED, UNCOMPARED, UNTRACKED
from fff_tui.runtime import delays
from fff_tui.runtime.clock import wait_at_most
from fff_tui.runtime.tasks import preload
from fff_tui.sources.listing import Listing
from fff_tui.sources.rows import (
    ContextRow,
    DescribedRow,
    FileRow,
    FolderRow,
    GroupRow,
    MatchRow,
    PlaceRow,
    Row,
    SymbolRow,
    UseRow,
)
from fff_tui.syntax.outline import CALLABLES, TYPES
from fff_tui.text import Span
from fff_tui.ui.drawing import ELLIPSIS, Canvas, highlights_of, shortened, window_start

if TYPE_CHECKING:
    from fff_tui.preview.colours import Colours

GUTTER_CELLS = 4
NEIGHBOURS = 200  # rows on either side among which files of the same name are told apart
LEAST_DIGITS = 3
TAB_CELLS = 2
CELLS_AFTER_MATCH = 6
KIND_CELLS = 7
FOLDER_GAP = f"{ELLIPSIS}/"
SHORT_KINDS = {
    "function": "func", "constructor": "ctor", "interface": "iface", "extension": "impl", "constant": "const",
    "variable": "var", "enumerator": "member", "heading": "#", "selector": "css",
}  # fmt: skip
KIND_CLASSES = dict.fromkeys(TYPES, "type") | dict.fromkeys(CALLABLES, "function")
AFTER_GAP = "⋮"
GUIDE = "│ "
RULE = "─"
COUNTS_CELLS = 14
WIDE = 1000
SIGN_CLASSES = {
    "M": "changed", "S": "added", "A": "added", "?": "new", "U": "removed", "D": "removed", "R": "new", "~": "muted",
    "◆": "new", "≈": "changed", AFTER_GAP: "number",
}  # fmt: skip
KEPT_DETAILS = 2000
LONGEST_DETAILED_LINE = 1000

Parts = tuple[list[Segment], list[Segment]]  # the left and the right of a line
_cells = Segment.get_line_length


class ListLine(NamedTuple):
    """A row, or the header above it, with the state that decides how it looks."""

    position: int  # in `Results.rows`
    row: Row
    sign: str
    is_dimmed: bool
    is_header: bool = False
    line_count: int | None = None  # of a header's file
    is_selected: bool = False
    is_marked: bool = False
    is_viewed: bool = False
    digits: int = 0  # of the list's highest line number
    has_context: bool = False  # the list has context lines
    depth: int | None = None  # in a tree


class RowPainter:
    def __init__(self, canvas: Canvas, results: Results, details: "RowDetails", line: ListLine) -> None:
        self._canvas = canvas
        self._results = results
        self._listing = results.listing
        self._details = details
        self._line = line
        self._row = line.row
        self._path = unicodedata.normalize("NFC", line.row.path)
        self._background = "selected" if line.is_selected else ""
        self._width = canvas.width - GUTTER_CELLS

    def draw(self) -> Strip:
        line = self._line
        gutter = [
            self._text("▌" if line.is_selected else " ", "pointer"),
            self._text("●", "pointer") if line.is_marked else self._text("✓" if line.is_viewed else " ", "good"),
            self._text(f"{line.sign:1} ", SIGN_CLASSES.get(line.sign, "")),
        ]
        left, right = self._header() if line.is_header else self._body()
        if line.is_viewed:
            left, right = (
                list(Segment.apply_style(each, post_style=self._canvas.partial_style("muted")))
                for each in (left, right)
            )
        strip = self._canvas.line(gutter + left, right, self._background)
        if line.is_dimmed:
            return Strip(Segment.apply_style(strip, post_style=self._canvas.partial_style("muted") + Style(dim=True)))
        return strip

    def _header(self) -> Parts:
        right = [self._text(f" {self._line.line_count:,} ", "muted")] if self._line.line_count else []
        return self._name_and_folder(self._width - _cells(right), [], class_name="file"), right

    def _body(self) -> Parts:
        match self._row:
            case GroupRow():
                left, right = self._group(self._row)
            case FileRow() | FolderRow() if self._line.depth is not None:
                left, right = self._in_tree(self._line.depth)
            case FileRow():
                left, right = self._file()
            case PlaceRow():
                left, right = self._place()
            case MatchRow() | ContextRow():
                left, right = self._numbered_line()
            case DescribedRow():
                left, right = self._described(self._row)
            case SymbolRow():
                left, right = self._symbol()
            case _:
                left, right = self._columns()
        is_code = isinstance(self._row, MatchRow | ContextRow | PlaceRow)  # which is expected to run on past the edge
        if (right or not is_code) and _cells(left) > (room := self._width - _cells(right)) > 0:
            left = [*Segment.adjust_line_length(left, room - 1), self._text(ELLIPSIS, "muted")]
        return left, right

    def _file(self) -> Parts:
        right, spans = self._changed_lines(), self._listing.path_spans(self._row)
        kind = [self._kind("file")] if self._listing.is_merged else []
        return [*kind, *self._name_and_folder(self._width - _cells(kind + right), spans, self._after_name())], right

    def _kind(self, kind: str) -> Segment:
        return self._text(SHORT_KINDS.get(kind, kind).ljust(KIND_CELLS), "muted")

    def _group(self, row: GroupRow) -> Parts:
        arrow = ("▾ " if row.is_open else "▸ ") if row.can_fold else ""
        left = [self._text(arrow, "muted"), self._text(row.text, "group"), self._text(f" {row.matches:,} ", "muted")]
        return [*left, self._text(RULE * (self._width - _cells(left) - 1) * row.is_open, "guide")], []

    def _in_tree(self, depth: int) -> Parts:
        row, guides = self._row, self._text(GUIDE * min(depth, self._width // 4), "guide")
        if isinstance(row, FolderRow):
            name = [self._text("▾ " if row.is_open else "▸ ", "muted"), self._text(row.text, "folder")]
            return [guides, *name, self._text(f" {row.matches:,}", "muted")], self._changed_lines()
        start = self._path.rfind("/") + 1
        name = self._matched(self._path[start:], self._listing.path_spans(row), offset=start)
        return [guides, self._text("  "), *name, *self._after_name()], self._changed_lines()

    def _after_name(self) -> list[Segment]:
        row, change = self._row, self._row.change
        segments = [self._text(f" ×{row.matches:,}", "number")] if row.matches else []
        if change and change.old_path:
            is_moved = basename(row.path) == basename(change.old_path)
            segments.append(self._text(f" ← {change.old_path if is_moved else basename(change.old_path)}", "muted"))
        return segments

    def _changed_lines(self) -> list[Segment]:
        change = self._row.change
        counts = [self._text(f" +{change.added:,}", "added")] if change and change.added else []
        counts += [self._text(f" −{change.removed:,}", "removed")] if change and change.removed else []
        return [*counts, self._text(" ")] if counts else []

    def _place(self) -> Parts:
        number = [self._text(f":{self._row.line}", "number")]
        message, spans = self._listing.message(self._row), self._listing.path_spans(self._row)
        left = self._name_and_folder(self._width // 3 if message else self._width * 2 // 3, spans, number)
        if message:  # the preview has the code
            return [*left, self._text("  "), self._text(message, "bad")], []
        return [*left, self._text(" "), *self._code(self._width - _cells(left) - 1)], []

    def _numbered_line(self) -> Parts:
        row, digits = self._row, max(LEAST_DIGITS, self._line.digits)
        number = self._text(f"{row.line:>{digits}} ", "pointer" if self._line.is_selected else "muted")
        room, function = self._width - digits - 1, self._details.function(row)
        if isinstance(row, UseRow) and row.caller:  # always shown, so the code gives way
            right = [self._text(f"  {shortened(row.caller.name, room // 3)} ", "scope")]
            return [number, *self._code(room - _cells(right))], right
        right = [self._text(f"  {function} ", "scope")] if function else []
        # The end of a line gives way to its function's name, as long as the match and what leads to it stay.
        needed = row.end - (len(row.text) - len(row.text.lstrip())) + CELLS_AFTER_MATCH
        return [number, *self._code(room)], right if needed + _cells(right) <= room else []

    def _symbol(self) -> Parts:
        """Draws a definition: in an outline as part of a tree, and elsewhere with its container and its place."""
        row, definition = self._row, self._row.definition
        assert definition
        kind = self._kind(definition.kind)
        class_name = KIND_CLASSES.get(definition.kind, "") if row.is_pickable else "muted"
        spans = self._listing.text_spans(row, 0, row.end)
        name = self._matched(definition.name[: self._width], spans, class_name, row.start)
        if self._listing.is_outline:
            return [kind, self._text("  " * definition.depth), *name], [self._text(f" {row.line} ", "muted")]
        container = self._text(f"  {definition.container}" if definition.container else "", "scope")
        left = [kind, *name, self._text(" (declared)" if definition.is_declaration else "", "muted")]
        file = f"{basename(row.path)}:{row.line} "
        room = self._width - _cells(left) - cell_len(file) - 2
        folder = self._folder(room - min(container.cell_length, room // 2), [])
        return [*left, container], [self._text("  "), *folder, self._text(file)] if room >= 0 else []

    def _described(self, row: DescribedRow) -> Parts:
        """Draws a definition with its summary, or a line of code. The place comes first when room is short."""
        found, spans = row.definition, self._listing.path_spans(row)
        left = [self._kind("about" if self._listing.is_merged else found.kind if found else "line")]
        if found:
            in_name = self._listing.text_spans(row, row.start, row.end)
            left += self._matched(found.name[: self._width], in_name, KIND_CLASSES.get(found.kind, ""), row.start)
        start = self._path.rfind("/") + 1
        name = self._path[start:]
        if cell_len(name) > (most := max(2, self._width // 3)):
            name = set_cell_size(name, most - 1) + ELLIPSIS
        place = [*self._matched(name, spans, offset=start), self._text(f":{row.line} ")]
        room = self._width - _cells(left + place) - 4
        needed = cell_len(row.summary or found.container) if found else len(row.text.strip())
        right = [self._text("  "), *self._folder(room - needed, spans), *place]
        if not found:
            left += self._code(self._width - _cells(left + right))[1:]
        elif row.summary and room > 0:
            left += [self._text("  "), *self._matched(row.summary, summary_spans(row, self._listing), "muted")]
        elif found.container and room > 0:
            left.append(self._text(f"  {found.container}", "scope"))
        return left, right

    def _columns(self) -> Parts:
        (label, detail, badges), text = self._row.columns(self._width), self._row.text[: self._width]
        left = self._matched(
            text, [(self._row.start, self._row.end), *self._listing.text_spans(self._row, 0, len(text))]
        )
        right = [self._text(f" {detail} ", "muted")] if detail else []
        room = self._width - _cells(right) - len(label)
        return [self._text(label and f"{label} ", "constant"), *self._badges(badges, room // 2), *left], right

    def _badges(self, badges: tuple[tuple[str, str], ...], room: int) -> list[Segment]:
        """Draws as many as fit, the first always, and counts the rest."""
        segments: list[Segment] = []
        for shown, (name, class_name) in enumerate(badges):
            if shown and _cells(segments) + cell_len(name) + len("()" if shown == len(badges) - 1 else "() +9") > room:
                return [*segments, self._text(f"+{len(badges) - shown} ", "muted")]
            segments += [self._text(f"({shortened(name, max(room - 3, 4))})", class_name), self._text(" ")]
        return segments

    def _code(self, width: int) -> list[Segment]:
        """Draws the part of the row's text around its match. Indentation stays only among context lines."""
        row, room = self._row, max(1, width - 1)
        head = row.text[: min(row.start, room * 4) if row.end > row.start else room * 4]
        indent = 0 if self._line.has_context else len(head) - len(head.lstrip())
        start = window_start(row.text, (row.start, row.end), room, indent)
        spans = self._listing.text_spans(row, row.start, start + room) if row.is_pickable else []
        highlights = [*self._details.colours(row), *highlights_of([(row.start, row.end), *spans], "match")]
        base = self._canvas.style_of(self._background, "" if row.is_pickable else "muted")
        code = self._canvas.paint(row.text[start : start + room], base, highlights, start, TAB_CELLS)
        return [self._text(ELLIPSIS if start > indent else " ", "muted"), *code]

    def _name_and_folder(
        self, width: int, spans: list[Span], after_name: Iterable[Segment] = (), class_name: str = ""
    ) -> list[Segment]:
        start = self._path.rfind("/") + 1
        name = [*self._matched(self._path[start:], spans, class_name, start), *after_name]
        folder = self._folder(width - _cells(name) - 2, spans)
        return [*name, self._text("  "), *folder] if folder else name

    def _folder(self, width: int, spans: list[Span]) -> list[Segment]:
        folder, gap = self._path[: self._path.rfind("/") + 1], self._text(FOLDER_GAP, "muted")
        segments: list[Segment] = []
        shown_until = 0
        for start, end in kept_folders(folder, namesakes(self._results, self._line.position), width):
            segments += [gap] if start > shown_until else []
            segments += self._matched(folder[start:end], spans, "muted", start)
            shown_until = end
        return [*segments, gap] if segments and shown_until < len(folder) else segments

    def _text(self, text: str, class_name: str = "") -> Segment:
        return self._canvas.text(text, self._background, class_name)

    def _matched(self, text: str, spans: list[Span], class_name: str = "", offset: int = 0) -> list[Segment]:
        base = self._canvas.style_of(self._background, class_name)
        return self._canvas.paint(text, base, highlights_of(spans, "match"), offset)


class RowDetails:
    """Finds what is added to rows once they are on screen: syntax colours, and the function that each lies in."""

    def __init__(self, outline_of: Outliner, on_added: Callable[[], None]) -> None:
        self._outline_of = outline_of
        self._on_added = on_added
        self._root = Path()
        self._rows: list[Row] = []
        self._colours: dict[tuple[str, int, str], Colours] = {}
        self._functions: dict[tuple[str, int, str], str] = {}
        self._moved = asyncio.Event()

    def colours(self, row: Row) -> "Colours":
        return self._colours.get(_line_of(row), [])

    def function(self, row: Row) -> str:
        return self._functions.get(_line_of(row), "")

    def look_at(self, root: Path, rows: list[Row]) -> None:
        rows = [row for row in rows if isinstance(row, MatchRow | PlaceRow) and len(row.text) <= LONGEST_DETAILED_LINE]
        if rows != self._rows:
            self._root, self._rows = root, rows
            self._moved.set()

    def forget(self, paths: set[str]) -> None:
        if any(path in paths for path, _, _ in self._functions):
            self._functions = {line: name for line, name in self._functions.items() if line[0] not in paths}
            self._moved.set()

    async def run(self) -> NoReturn:
        while True:
            await self._moved.wait()
            self._moved.clear()
            if len(self._colours) > KEPT_DETAILS:
                self._colours, self._functions = {}, {}
            await asyncio.sleep(delays.KEY_REPEAT)
            await self._add_colours([row for row in self._rows if _line_of(row) not in self._colours])
            if not self._moved.is_set():
                await wait_at_most(self._moved, delays.BETWEEN_KEYS)
                await self._add_functions([row for row in self._rows if _line_of(row) not in self._functions])

    async def _add_colours(self, rows: list[Row]) -> None:
        if rows:
            colours = await preload(_import_line_colours)
            self._colours |= await asyncio.to_thread(
                lambda: {_line_of(row): colours(row.path, row.text) for row in rows}
            )
            self._on_added()

    async def _add_functions(self, rows: list[Row]) -> None:
        rows = [row for row in rows if row.is_on_disk]
        for path in dict.fromkeys(row.path for row in rows):
            if self._moved.is_set():
                return
            is_generated = role_of(path) is Role.GENERATED  # a lock file would hold up the preview's outline
            outline = None if is_generated else await self._outline_of(self._root / path)
            for row in (row for row in rows if row.path == path):
                scopes = [scope for scope in outline.scopes_at(row.line) if scope.line != row.line] if outline else []
                names = [scope.name for scope in scopes if scope.kind in CALLABLES] or [scope.name for scope in scopes]
                self._functions[_line_of(row)] = names[-1] if names else ""
        if rows:
            self._on_added()


def summary_spans(row: Row, listing: Listing) -> list[Span]:
    if not isinstance(row, DescribedRow):
        return []
    return listing.text_spans(replace(row, text=row.summary), 0, len(row.summary))


def needed_cells(line: ListLine, listing: Listing) -> int:
    """Estimates the width in which a line would be whole, without drawing it."""
    row = line.row
    path, counts = cell_len(row.path), COUNTS_CELLS if row.change or row.matches or line.is_header else 1
    if line.depth is not None:
        name = row.text if isinstance(row, FolderRow) else basename(row.path)
        cells = len(GUIDE) * (line.depth + 1) + cell_len(name) + (COUNTS_CELLS if row.change else 0) + 7
    elif isinstance(row, GroupRow):
        cells = cell_len(row.text) + COUNTS_CELLS
    elif line.is_header or isinstance(row, FileRow):
        cells = (
            KIND_CELLS * listing.is_merged + path + 2 + counts + (cell_len(row.change.old_path) if row.change else 0)
        )
    elif isinstance(row, SymbolRow) and not isinstance(row, DescribedRow) and (found := row.definition):
        place = 2 * found.depth if listing.is_outline else cell_len(found.container) + path + 4
        cells = (
            KIND_CELLS + cell_len(found.name) + place + len(f" {row.line} ") + len(" (declared)") * found.is_declaration
        )
    else:  # code and commits can use all that there is
        cells = WIDE
    return GUTTER_CELLS + cells


def describe_git_state(state: str) -> tuple[str, str]:
    """Returns a letter and a word for Git's two-letter status."""
    if state == UNTRACKED:
        return "?", "untracked"
    if state == "UU":
        return "U", "in conflict"
    if state[0] == "A" or state[1] == "A":
        return "A", "added"
    if state == ONLY_UNCOMPARED:
        return UNCOMPARED, "touched, and cannot be compared"
    return ("S", "staged") if state[1] in (".", UNCOMPARED) else ("M", "modified")


def namesakes(results: Results, position: int) -> Iterator[str]:
    """Yields the folders of the files nearby in the list that have the same name as this row's."""
    name = basename(results.rows[position].path)
    for row in results.files_around(position, NEIGHBOURS):
        if row.path.endswith(f"/{name}"):
            yield row.path.removesuffix(name)


def kept_folders(folder: str, others: Iterable[str], width: int) -> list[Span]:
    """Returns the spans of `a/b/c/` to show, in whole names. Those that tell it from the others are kept first."""
    if cell_len(folder) <= max(0, width):
        return [(0, len(folder))]
    names = [f"{name}/" for name in folder.split("/")[:-1]]
    forks = {_shared_names(folder, other) for other in others if other != folder}
    telling = sorted((fork for fork in forks if fork < len(names)), reverse=True)
    kept: set[int] = set()
    for index in (*telling, len(names) - 1, 0, *range(len(names) - 2, 0, -1)):
        if _kept_cells(names, kept | {index}) <= width:
            kept.add(index)
    starts = [0, *accumulate(map(len, names))]
    return [(starts[index], starts[index + 1]) for index in sorted(kept)]


def _shared_names(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _kept_cells(names: list[str], kept: set[int]) -> int:
    gaps = sum(index not in kept and (index == 0 or index - 1 in kept) for index in range(len(names)))
    return sum(cell_len(names[index]) for index in kept) + len(FOLDER_GAP) * gaps


def _line_of(row: Row) -> tuple[str, int, str]:
    return row.path, row.line, row.text


def _import_line_colours() -> "Callable[[str, str], Colours]":
    from fff_tui.preview.colours import line_colours

    return line_colours
