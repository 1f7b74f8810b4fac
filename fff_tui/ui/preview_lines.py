"""Draws one line of a preview: its gutter, and its text on as many rows as that takes."""

import re
import textwrap
import time
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from fff_tui.preview.ages import age_of
from fff_tui.preview.cursor import TAB_CELLS, text_start
from fff_tui.preview.diff import CHANGES, CODE, PROSE, DiffLine, DiffPart, FileSection
from fff_tui.preview.loading import ADDED, CHANGED, REMOVED, Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.sources.rows import Row
from fff_tui.text import Span, visible
from fff_tui.ui.drawing import ELLIPSIS, STEP, Canvas, Highlight, highlights_of, shortened, window_start

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.repo.blame import LineOrigin

WRAPPED_CHARACTERS = 4000
WRAPPED_ROWS = 100
HANGING_CELLS = 2  # by which the rest of an indented line stands further in
LEAST_DIGITS = 3
AGE_CELLS = 5
AUTHOR_CELLS = 12
BLAME_CELLS = AGE_CELLS + AUTHOR_CELLS + 3
NARROW_AUTHOR_CELLS = 6
NARROW_PANE_CELLS = 56
SIGN_CLASSES = {ADDED: "added", CHANGED: "changed", REMOVED: "removed"}
DIFF_SIGNS = {DiffPart.ADDED: ("+", "added-gutter"), DiffPart.REMOVED: ("-", "removed-gutter")}
TINTS = {DiffPart.ADDED: "added-line", DiffPart.REMOVED: "removed-line"}
MOVED_SIGNS = {DiffPart.ADDED: (">", "moved-in-gutter"), DiffPart.REMOVED: ("<", "moved-out-gutter")}
MOVED_TINTS = {DiffPart.ADDED: "moved-in-line", DiffPart.REMOVED: "moved-out-line"}
WORD_MARKS = ("added-word", "removed-word")
PROSE_CLASSES = {
    DiffPart.SUBJECT: "commit-subject",
    DiffPart.FACT: "muted",
    DiffPart.MESSAGE: "",
    DiffPart.NOTE: "changed",
}


class LineState(NamedTuple):
    """What a line's place on screen changes in its drawing."""

    is_current: bool = False
    is_first: bool = False  # in view, so its blame is spelled out even if it repeats that of the line before
    pin: str = ""  # the class of a pinned line
    is_faded: bool = False  # behind labels
    colours: int = 0  # how many runs of them are known, since they come later than the text
    cursor: int | None = None  # the reader's column, if it is on this line
    is_selected: bool = False
    is_old_side: bool = False  # on the left of a diff with two sides
    lit: tuple[tuple[re.Pattern[str], str], ...] = ()  # what else to highlight, each with its class


class DrawnLine(NamedTuple):
    """The rows that a line takes on screen."""

    rows: list[Strip]
    indent: int = 0  # cells before the text
    start: int = 0  # the first character shown
    match: int | None = None  # the first character of the first match
    cursor_row: int = 0
    background: str = ""

    def cells(self, text: str) -> dict[int, tuple[int, int]]:
        """Returns the row and the cell of each character that is shown, spaces aside. Only tabs change in number."""
        places = []
        for row, strip in enumerate(self.rows):
            shown = strip.crop(self.indent).text
            places += [(row, self.indent + cell_len(shown[:at])) for at, each in enumerate(shown) if each != " "]
        columns = (at for at in range(self.start, len(text)) if text[at] not in " \t")
        return dict(zip(columns, places, strict=False))

    def column_at(self, text: str, row: int, x: int) -> int:
        """Returns the index of the character in a cell, or -1."""
        places = self.cells(text).items()
        return next((at for at, (y, left) in places if y == row and 0 <= x - left < cell_len(text[at])), -1)

    def column_near(self, text: str, row: int, x: int) -> int:
        """Returns the index of the character in a cell, or of the last one before it on the row."""
        on_row = [(at, left) for at, (y, left) in self.cells(text).items() if y == row]
        return max((at for at, left in on_row if left <= x), default=on_row[0][0] if on_row else 0)


class LinePainter:
    def __init__(
        self, canvas: Canvas, previewer: Previewer, preview: Preview, row: Row | None, matcher: "Matcher | None"
    ) -> None:
        assert preview.document
        self.is_halved: Callable[[int], bool] = lambda number: False  # whether a line has only one side of the pane
        self._canvas = canvas
        self._previewer = previewer
        self._diff = preview.diff
        self._document = preview.document
        self._has_path = bool(preview.subject.path)
        self._row = row
        self._matcher = matcher
        highest = self._diff.highest_number if self._diff else self._document.line_count
        self._digits = max(LEAST_DIGITS, len(str(highest)))

    @property
    def half_width(self) -> int:
        return (self._canvas.width - 1) // 2

    def describe(self, number: int) -> DiffLine:
        """Says what a line of the document is. Outside a diff, every line counts as context."""
        return self._diff.line(number) if self._diff and number else DiffLine(DiffPart.CONTEXT, number=number)

    def file_line(self, number: int) -> int:
        """Returns the line of the file that a line of the document shows, or 0."""
        line = self.describe(number)
        return 0 if line.part is DiffPart.REMOVED else line.number

    def draw(self, number: int, state: LineState, *, wrap: bool) -> DrawnLine:
        line, text = self.describe(number), self._document.line(number)
        if line.part in CODE:
            return self._code(number, line, text, state, wrap)
        if line.part in PROSE:
            return self._prose(line.part, text, state)
        assert line.section
        strip = self._file_header(line.section) if line.part is DiffPart.FILE else self._remark_or_hunk(number, text)
        if state.cursor is not None:
            strip = Strip([self._canvas.text("▸", "pointer"), *strip.crop(1)], strip.cell_length)
        return DrawnLine([strip])

    def surely_fits(self, number: int) -> bool:
        """Says, without drawing it, that a line of code takes one row."""
        text, blame_cells = self._document.line(number), BLAME_CELLS if self._previewer.wants_blame else 0
        room = self._width_of(number) - blame_cells - self._digits - 3
        return text.isascii() and len(text) + (TAB_CELLS - 1) * text.count("\t") <= room

    def _width_of(self, number: int) -> int:
        return self.half_width if self.is_halved(number) else self._canvas.width

    def _is_moved(self, number: int) -> bool:
        details = self._previewer.diff_details
        return bool(details and details.move_of(number))

    def _code(self, number: int, line: DiffLine, text: str, state: LineState, wrap: bool) -> DrawnLine:
        canvas, is_moved = self._canvas, self._is_moved(number)
        tints = MOVED_TINTS if is_moved else TINTS
        background = state.pin or tints.get(line.part, "current" if state.is_current else "")
        background = "selection" if state.is_selected else background
        blame = self._blame(number, state, background)
        gutter = self._gutter(number, line, state, background)
        indent = Segment.get_line_length([*blame, *gutter]) + 1
        width = max(2, self._width_of(number) - indent)
        length = min(WRAPPED_CHARACTERS, WRAPPED_ROWS * width) if wrap else width

        spans = self._spans(number, line, text, length)
        # A match just off the edge is left there, unless it is the one selected: shifted code is hard to read.
        follows_match = spans and (state.is_current or len(text) > 3 * length)
        start = window_start(text, spans[0], length) if follows_match else 0
        if state.cursor is not None:
            start = _start_for_cursor(text, state.cursor, length)
        highlights: list[Highlight] = []
        if not state.is_faded:
            highlights += [run for run in self._previewer.colours(number) if not (is_moved and run[2] in WORD_MARKS)]
            highlights += [(start, start + length, "removed-text")] if line.part is DiffPart.REMOVED else []
            highlights += highlights_of(spans, "found")
            highlights += _lit_and_cursor(text, state, start, start + length)
        base = canvas.style_of(background, "faded" if state.is_faded else "")
        shown = text[start : start + length] or " " * (state.cursor is not None)
        body = canvas.paint(shown, base, highlights, start, TAB_CELLS)
        head = [*blame, *gutter, canvas.text(ELLIPSIS if start else " ", background, "muted")]
        cursor_row = 0
        if wrap and not self.surely_fits(number):
            is_cut = len(text) > start + length
            whole = Strip([*body, canvas.text(ELLIPSIS, background, "muted")] if is_cut else body)
            hang = min(text_start(whole.text) + HANGING_CELLS, width // 3) if whole.text[:1] == " " else 0
            pieces = _wrapped(whole.text, width, hang)
            first, *rest = _split(whole, pieces)
            cursor_row = self._cursor_row(text[start : state.cursor or 0], pieces)
            blank = canvas.text("↪ ".rjust(indent) + " " * hang, background, "muted")
            rows = [[*head, *first], *([blank, *row] for row in rest)]
        else:
            rows = [[*head, *body]]
        strips = [canvas.line(row, [], background) for row in rows]
        return DrawnLine(strips, indent, start, spans[0][0] if spans else None, cursor_row, background)

    def _cursor_row(self, before: str, rows: list[str]) -> int:
        """Returns the row of a wrapped line on which the text before the cursor ends."""
        length = len(Strip(self._canvas.paint(before, self._canvas.style_of(), [], tab_cells=TAB_CELLS)).text)
        return bisect_right(list(accumulate(map(len, rows[:-1]))), length)

    def _gutter(self, number: int, line: DiffLine, state: LineState, background: str) -> list[Segment]:
        shown = line.old_number if state.is_old_side else line.own_number
        if line.part in CHANGES:
            sign, class_name = (MOVED_SIGNS if self._is_moved(number) else DIFF_SIGNS)[line.part]
            sign_class = class_name
        else:
            sign, class_name = self._previewer.signs.get(number, " "), "muted"
            sign_class = SIGN_CLASSES.get(sign, "")
        text = self._canvas.text
        class_name = "selected-number" if state.is_selected else "pointer" if state.is_current else class_name
        return [
            text("▸" if state.is_current else " ", background, "pointer"),
            text(f"{shown:>{self._digits}}", background, class_name),
            text(sign, background, sign_class),
        ]

    def _blame(self, number: int, state: LineState, background: str) -> list[Segment]:
        """Draws who last changed a line. Its room is kept while Git works, so that the code moves only once."""
        text, blame = self._canvas.text, self._previewer.blame
        if not (self._previewer.wants_blame and self._has_path) or state.is_old_side:
            return []
        author_cells = AUTHOR_CELLS if self._canvas.width >= NARROW_PANE_CELLS else NARROW_AUTHOR_CELLS
        cells, place = AGE_CELLS + 1 + author_cells + 1, self.file_line(number)
        if not blame or not 0 < place <= len(blame):
            return [text(" " * (cells + 1), background)]
        origin = blame[place - 1]
        label, class_name = _blame_label(origin, author_cells)
        is_repeat = place > 1 and number > 1 and self.file_line(number - 1) and blame[place - 2] == origin
        if is_repeat and not (state.is_current or state.is_first):
            label = ""
        return [text(set_cell_size(label, cells), background, class_name), text("│", background, class_name)]

    def _spans(self, number: int, line: DiffLine, text: str, length: int) -> list[Span]:
        row, matcher, place = self._row, self._matcher, self.file_line(number)
        if self._diff and self._diff.sought:
            first = self._diff.sought.search(text) if line.part in CHANGES else None
            matches = self._diff.sought.finditer(text, first.start(), first.end() + length) if first else ()
            return [match.span() for match in matches]
        found = row.definition if row else None
        if found and found.line == place and row and text[found.start : found.end] == row.text[found.start : found.end]:
            return [(found.start, found.end)]
        if not matcher:
            return []
        if row and (row.line, row.text) == (place, text):  # its first match is known, however far along it is
            return [(row.start, row.end), *matcher.spans(text, row.start, row.start + length)]
        return matcher.spans(text, 0, WRAPPED_CHARACTERS)

    def _prose(self, part: DiffPart, text: str, state: LineState) -> DrawnLine:
        canvas, text, has_cursor = self._canvas, text[:WRAPPED_CHARACTERS], state.cursor is not None
        background = "selection" if state.is_selected else state.pin or ("current" if has_cursor else "")
        spans = self._matcher.spans(text, 0, len(text)) if self._matcher else []
        highlights = [*highlights_of(spans, "found"), *_lit_and_cursor(text, state, 0, len(text))]
        base = canvas.style_of(background, PROSE_CLASSES[part])
        whole = Strip(canvas.paint(text, base, highlights, tab_cells=TAB_CELLS))
        width = canvas.width - 2
        pieces, rest = [], whole.text
        # The space at a break stays at the end of its row, where it may be cut off.
        for wrapped in textwrap.wrap(rest, max(2, width), replace_whitespace=False):
            end = len(rest) - len(rest[rest.index(wrapped) + len(wrapped) :].lstrip(" "))
            pieces += [rest[:end]] if cell_len(wrapped) <= width else chop_cells(rest[:end], max(2, width))
            rest = rest[end:]
        margin = canvas.text("▸" if has_cursor else " ", background, "pointer")
        rows = [canvas.line([margin, *row], [], background) for row in _split(whole, pieces)]
        return DrawnLine(rows, indent=1, cursor_row=self._cursor_row(text[: state.cursor or 0], pieces))

    def _file_header(self, section: FileSection) -> Strip:
        canvas, file, background = self._canvas, section.file, "file-header"
        state = "new" if file.is_new else "deleted" if file.is_deleted else "renamed" if file.old_path else ""
        tail = [canvas.text(f" {state}", background, "muted")] if state else []
        tail += [canvas.text(f" +{section.added:,}", background, "added")] if section.added else []
        tail += [canvas.text(f" −{section.removed:,}", background, "removed")] if section.removed else []
        tail.append(canvas.text(" ", background))
        room = canvas.width - Segment.get_line_length(tail) - 1
        head = [canvas.text(" ", background)]
        if file.old_path:
            old = shortened(file.old_path, max(room // 2, room - cell_len(file.path)) - len(" → ")) + " → "
            head.append(canvas.text(old, background, "muted"))
            room -= cell_len(old)
        folder, slash, name = shortened(file.path, room).rpartition("/")
        head += [canvas.text(folder + slash, background), canvas.text(name, background, "file-name")]
        return canvas.line(head, tail, background)

    def _remark_or_hunk(self, number: int, text: str) -> Strip:
        canvas, details = self._canvas, self._previewer.diff_details
        if self.describe(number).part is DiffPart.REMARK:
            return canvas.line([canvas.text(" " * (self._digits + 3) + text, "comment")])
        text = STEP.join(details.scopes_of_hunk(number)) if details else text
        heading = f" {text.strip()} " if text.strip() else ""
        rules = ("┄" * (self._digits + 2), "┄" * canvas.width)
        return canvas.line([canvas.text(rules[0], "rule"), canvas.text(heading, "hunk"), canvas.text(rules[1], "rule")])


def _lit_and_cursor(text: str, state: LineState, start: int, end: int) -> list[Highlight]:
    highlights = [(*match.span(), name) for pattern, name in state.lit for match in pattern.finditer(text, start, end)]
    return highlights if state.cursor is None else [*highlights, (state.cursor, state.cursor + 1, "cursor")]


def _start_for_cursor(text: str, cursor: int, cells: int) -> int:
    """Returns where to start showing a long line so that the cursor is in view. It shifts by half a width at a time."""
    step = max(1, cells // 2)
    start = max(0, cursor - cells) // step * step
    while start < cursor and cell_len(text[start : cursor + 1].expandtabs(TAB_CELLS)) > cells:
        start = min(cursor, start + step)
    return start


def _blame_label(origin: "LineOrigin | None", author_cells: int) -> tuple[str, str]:
    """Returns the age and the author, and the class to draw them in."""
    if not origin:
        return " uncommitted", "uncommitted"
    age = age_of(time.time() - origin.commit.time)
    author = "or older" if origin.may_be_older else visible(origin.commit.author)
    if cell_len(author) > author_cells:
        first_name = author.partition(" ")[0]
        is_enough = cell_len(first_name) <= author_cells and not origin.may_be_older
        author = first_name if is_enough else set_cell_size(author, author_cells - 1) + ELLIPSIS
    return f"{age.text:>{AGE_CELLS}} {author}", age.class_name


def _wrapped(text: str, width: int, hang: int) -> list[str]:
    """Cuts a line into rows, after a space where one is near the edge. All but the first are `hang` cells shorter."""
    rows: list[str] = []
    while text:
        room = width - hang if rows else width
        row = chop_cells(text[: 4 * room], room)[0] or text[0]
        if len(row) < len(text):
            row = row[: row.rfind(" ", len(row) * 2 // 3) + 1 or None]
        rows.append(row)
        text = text[len(row) :]
    return rows


def _split(strip: Strip, pieces: list[str]) -> list[Strip]:
    return list(strip.divide(list(accumulate(map(cell_len, pieces))))) if len(pieces) > 1 else [strip]
