"""One loaded text on screen: the rows in view, the pinned lines, the pointer and the labels."""

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from fff_tui.match.file_roles import is_readme
from fff_tui.preview.cursor import Cursor, line_now, surroundings
from fff_tui.preview.diff import BRIEF_HEADING, CODE, PROSE, DiffPart
from fff_tui.preview.labels import Labels, LabelTarget, dotted_name
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.preview.viewport import PINNED_SHARE, Spot, Viewport, opening_lines, pinned_lines
from fff_tui.query.options import NameInFile
from fff_tui.sources.rows import FileRow, PlaceRow, Row
from fff_tui.syntax.languages import names_in
from fff_tui.text import Span
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.preview_lines import DrawnLine, LinePainter, LineState

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

KEPT_LINES = 300
README_HEADER_LINES = 60
ROWS_ABOVE_DEFINITION = 3  # for its decorators or comment, besides the pinned lines
DECORATOR_SIGNS = ("@", "#[")
LOOKAROUND_COLUMNS = 200  # a name that the edge cuts off is still followed whole


class VisibleName(NamedTuple):
    name: NameInFile
    span: Span  # in its line
    row: int  # among the rows of its line
    x: int


class LineInVersion(NamedTuple):
    """A line of the file on disk, or of the version that a commit has."""

    path: str = ""  # from the root
    line: int = 0
    revision: str = ""
    against: str = ""  # the commit that this is being compared with, if not its parent

    def naming(self, text: str, before: str) -> NameInFile:
        return NameInFile(text, self.path, self.line, before, self.revision, self.against)


class TextView:
    """Shows a document, whose line numbers in a diff are not those of the file."""

    def __init__(
        self,
        canvas: Canvas,
        previewer: Previewer,
        preview: Preview,
        row: Row | None,
        matcher: "Matcher | None",
        *,
        wrap: bool,
    ) -> None:
        assert preview.document
        self.current = 0  # the line that the pointer is on
        self.labels: Labels | None = None
        self.row = row
        self.matcher = matcher
        view = weakref.proxy(self)  # in a cycle, each text that was shown would stay until a full garbage collection
        self.viewport = Viewport(preview.document.line_count, canvas.size.height, lambda line: view._rows_of(line))
        self._canvas = canvas
        self._previewer = previewer
        self._preview = preview
        self._document = preview.document
        self._wrap = wrap
        self._painter = LinePainter(canvas, previewer, preview, row, matcher)
        self._drawn: dict[tuple[int, LineState], DrawnLine] = {}
        self._spots: list[Spot] = []  # of each row, the pinned ones first
        self._pinned_count = 0
        self._size = canvas.size

    @property
    def pointer(self) -> tuple[str, int, int]:
        """The pointer's path, its line in that file or 0, and the nearest line that the file has."""
        at = self.current
        return self._path_at(at), self._painter.file_line(at), self._painter.describe(at).number

    @property
    def heading(self) -> tuple[str, list[str]]:
        """The file and the scopes that hold the pointer, or the top line if the pointer is out of view."""
        lines = self.lines_in_view()
        line = self.current if self.current in lines or not lines else lines[0]
        outline = self._previewer.outline_at(line)
        scopes = outline.scopes_at(self._painter.describe(line).own_number) if outline else []
        return self._path_at(line), [scope.name for scope in scopes]

    def lines_in_view(self) -> list[int]:
        """Returns those that scroll, without the pinned ones."""
        return [*(spot.line for spot in self._spots[self._pinned_count :]), *self._lines_beside()]

    def source_of(self, number: int) -> LineInVersion:
        """Says which version a line of the document is from. A removed line is from the old one."""
        preview, line, path = self._preview, self._painter.describe(number), self._path_at(number)
        subject, file = preview.subject, line.section.file if line.section else None
        if subject.path and self.row and self.row.path.endswith(f"/{path}"):  # a submodule's counts from its own top
            path = self.row.path
        if preview.diff and file and line.is_old:
            old_path = path.removesuffix(file.path) + file.old_path if file.old_path else path
            return LineInVersion(old_path, line.old_number, preview.diff.old)
        is_compared = preview.commit and preview.commit.hash == preview.text_revision
        return LineInVersion(path, line.number, preview.text_revision, subject.base if is_compared else "")

    def selected_lines(self) -> list[int]:
        """Returns the selected lines, by their numbers in the version that has the pointer's."""
        return []

    def count_decorators(self) -> int:
        """Counts the decorators or attributes that stand right above the pointer's line."""
        own, count = self.source_of(self.current), 0
        for above in range(self.current - 1, 0, -1):
            if self.source_of(above)._replace(line=0) == own._replace(line=0):
                if not self._document.line(above).lstrip().startswith(DECORATOR_SIGNS):
                    break
                count += 1
        return count

    def row_at_pointer(self, row: Row) -> Row:
        """Returns the row, moved to the line that the pointer is on."""
        diff = self._preview.diff
        opens_at_change = diff and diff.hunk_lines and not (self.current or row.line) and isinstance(row, FileRow)
        line, text = self._pointed_line(diff.hunk_lines[0] if diff and opens_at_change else self.current)
        if line in (0, row.line) or (row.line and self.current == self._line_of_row()):
            return row
        if isinstance(row, FileRow) and self.current != self._line_of_row():  # only then is a script told the line
            row = row.as_kind(PlaceRow)
        return row.moved_to(line, text, next(iter(self.matcher.spans(text) if self.matcher else ()), (0, 0)))

    def forget_drawing(self) -> None:
        self._drawn = {}

    def set_wrap(self, wrap: bool) -> None:
        self._wrap, self._drawn, self.labels = wrap, {}, None
        self.go_to(self.current)

    def start(self, last: "TextView | None") -> None:
        """Goes to the row's line, or stays where the last view was if that showed the same place."""
        row, line = self.row, self._line_of_row()
        if last and last._place() == self._place():
            top = last.viewport.top
            shift = self._shift_since(last, last.current or top.line)
            self.return_to(last.current and last.current + shift, (max(1, top.line + shift), top.row))
            self.labels = last.labels if last._document.content == self._document.content else None
        elif row and row.definition:
            self.go_to(line, min(row.definition.depth + ROWS_ABOVE_DEFINITION, self.viewport.height // PINNED_SHARE))
        else:
            self.go_to(line)
            if not (self.current or self._preview.diff) and is_readme(self._preview.subject.path.rpartition("/")[2]):
                self.viewport.show(Spot(self._first_words()), 0)

    def go_to(self, line: int, rows_above: int | None = None) -> None:
        self.current = line = min(line, self._document.line_count)
        row = 0
        if line and self._wrap:  # a wrapped line can be taller than the pane
            drawn = self._draw(line, self._state_of(line))
            row = drawn.cells(self._document.line(line)).get(drawn.match, (0, 0))[0] if drawn.match else 0
        if rows_above is None:
            rows_above = (self.viewport.height - 1) // 2
        self.viewport.show(Spot(max(1, line), row), rows_above)

    def fit(self) -> None:
        """Adapts to a change of size. A pointer that the reader has scrolled away from is left alone."""
        if self._size == self._canvas.size:
            return
        self._size, self._drawn, self.labels = self._canvas.size, {}, None
        self._canvas.width = self._size.width
        self.viewport.height = self._size.height
        self.viewport.scroll(0)
        was_in_view = any(spot.line == self.current for spot in self._spots)
        if was_in_view and not any(spot.line == self.current for spot in self.viewport.spots()):
            self.go_to(self.current)
        self.arrange()

    def scroll(self, count: int) -> None:
        self.viewport.scroll(count)
        self.labels = None

    def return_to(self, current: int, top: tuple[int, int]) -> None:
        self.current = min(current, self._document.line_count)
        self.viewport.show(Spot(*top), 0)

    def point_at(self, y: int) -> None:
        if y < len(self._spots) and self._painter.describe(self._spots[y].line).part in CODE:
            self.current = self._spots[y].line

    def point_into_view(self) -> None:
        """Puts the pointer on the first line of the file that is in view, unless it is in view already."""
        if self.current not in (lines := self.lines_in_view()):
            self.current = next(filter(self._painter.file_line, lines), self.current)

    def arrange(self) -> None:
        """Works out what each row shows. It must follow every change."""
        if self.labels and self._spots:  # an outline that comes late must not pin lines over them
            return
        self.viewport.scroll(0)
        spots = self.viewport.spots()
        pinned = pinned_lines(spots, self._row_of(self.current), self._openers)
        self._spots, self._pinned_count = [*map(Spot, pinned), *spots[len(pinned) :]], len(pinned)
        last_line = max(self.viewport.top.line + self.viewport.height, *(line for line, _ in spots[-1:]), 0)
        self._previewer.look_at(self.viewport.top.line, last_line, [*pinned, *self._lines_beside()])

    def frame(self) -> list[Strip]:
        self.fit()  # a paint can come before the news of a new size
        rows = [self._strip(y) for y in range(len(self._spots))]
        for target, label in self.labels.shown() if self.labels else ():
            rows[target.y] = self._with_label(rows[target.y], target, label)
        return rows

    def show_labels(self) -> None:
        targets = []
        names: dict[int, list[VisibleName]] = {}
        for y, (line, row) in enumerate(self._spots):
            if line not in names:
                names[line] = [each for each in self._names_at(y) if not self._is_quoted(line, each.span[0])]
            targets += [LabelTarget(each.name, each.x, y) for each in names[line] if each.row == row]
        near_y = next((y for y, spot in enumerate(self._spots) if spot.line == self.current), self._pinned_count)
        self.labels = Labels(targets, near_y)

    def name_at(self, x: int, y: int) -> NameInFile | None:
        if y >= len(self._spots):
            return None
        line, row = self._spots[y]
        column = self._draw(line, self._state_at(y)).column_at(self._document.line(line), row, x)
        return next((each.name for each in self._names_at(y) if column in range(*each.span)), None)

    def _place(self) -> object:
        subject, line = self._preview.subject, self.row and self.row.line
        return subject.path, subject.revision, subject.as_diff, subject.sought, subject.line, line

    def _shift_since(self, last: "TextView", line: int) -> int:
        """Returns how far an edit has moved a line. The row's own line stays the row's."""
        if line == last._line_of_row():
            return 0
        return line_now(Cursor(line, surroundings=surroundings(last._document, line)), self._document) - line

    def _first_words(self) -> int:
        """Returns the first line of a README that is no logo or badge."""
        lines = range(1, min(README_HEADER_LINES, self._document.line_count) + 1)
        texts = ((line, self._document.line(line).strip()) for line in lines)
        return next((line for line, text in texts if text and not text.startswith(("<", "![", "[!["))), 1)

    def _lines_beside(self) -> list[int]:
        """Returns the lines in view that share the row of another."""
        return []

    def _row_of(self, line: int) -> int:
        """Returns the line on whose row this one is shown."""
        return line

    def _line_of_row(self) -> int:
        """Returns the line of the document on which the pointer starts."""
        diff, line = self._preview.diff, self.row.line if self.row else 0
        if in_commit := self._preview.subject.line:
            line = diff.line_nearest(in_commit) if diff else in_commit
        elif diff:
            line = diff.line_showing(line) if line else next(iter(diff.sought_lines), 0)
        elif not line and self.row and self.row.change:
            line = min(self._preview.signs, default=0)
        return min(line, self._document.line_count)

    def _pointed_line(self, at: int) -> tuple[int, str]:
        """Returns the number and text of a line of the document in the file that an editor would get, or 0."""
        diff, line = self._preview.diff, self._painter.describe(at)
        if not at or line.part not in CODE:
            return 0, ""
        if line.section and line.section.file.is_deleted:
            return line.old_number, self._document.line(at)
        if not diff or line.part is not DiffPart.REMOVED:
            return line.number, self._document.line(at)
        # The line that took its place, or at the end of the file the one before.
        at = diff.line_showing(line.number) or diff.line_showing(line.number - 1)
        return (diff.line(at).number, self._document.line(at)) if at and line.number else (1, "")

    def _strip(self, y: int) -> Strip:
        line, row = self._spots[y]
        rows = self._draw(line, self._state_at(y)).rows
        # A joined emoji is measured by its parts where a style changes inside it, so a line can gain or lose a row.
        return rows[row] if row < len(rows) else self._canvas.line([])

    def _names_at(self, y: int) -> Iterator[VisibleName]:
        """Yields the names that begin in view, on any row of the line that this row of the pane shows."""
        number = self._spots[y].line
        line, path = self._painter.describe(number), self._path_at(number)
        if line.part not in CODE:
            return
        drawn, text = self._draw(number, self._state_at(y)), self._document.line(number)
        source = self.source_of(number)
        cells, offset = drawn.cells(text), max(0, drawn.start - LOOKAROUND_COLUMNS)
        text = text[offset : max(cells, default=0) + LOOKAROUND_COLUMNS]
        # The path is absolute, so that a script's language can be told from its first line.
        for start, end in names_in(text, str(self._preview.subject.root / path)):
            if place := cells.get(start + offset):
                row, x = place
                name = source.naming(dotted_name(text, (start, end)), text[:start])
                yield VisibleName(name, (start + offset, end + offset), row, x)

    def _is_quoted(self, line: int, column: int) -> bool:
        """Says whether a character is in a comment or a string."""
        colours = self._previewer.colours(line)
        return any(start <= column < end and role in ("comment", "string") for start, end, role in colours)

    def _with_label(self, strip: Strip, target: LabelTarget, label: str) -> Strip:
        """Lays a label over the first letters of its name. On a name of one letter, its next letter stands alone."""
        end = min(target.x + cell_len(target.name.text.rpartition(".")[2]), strip.cell_length)
        shown, style = label[: end - target.x], self._canvas.style_of("labelled")
        letters = self._canvas.text(shown, "label" if len(shown) == len(label) else "long-label")
        rest = [
            segment._replace(style=style + segment.style.background_style if segment.style else None)
            for segment in strip.crop(target.x + len(shown), end)
        ]
        return Strip([*strip.crop(0, target.x), letters, *rest, *strip.crop(end)], strip.cell_length)

    def _path_at(self, line: int) -> str:
        section = self._painter.describe(line).section
        return self._preview.subject.path or (section.file.path if section else "")

    def _openers(self, line: int) -> list[int]:
        """Returns the lines that open what a line is part of, outermost first."""
        if diff := self._preview.diff:
            if self._preview.commit and self._preview.subject.path and not self._preview.subject.base:
                return list(BRIEF_HEADING)
            section = diff.line(line).section
            return [section.first_line] if section and not self._preview.subject.path else []
        return opening_lines(self._previewer.outline, line) if self._previewer.outline else []

    def _state_at(self, y: int) -> LineState:
        state = self._state_of(self._spots[y].line)
        if y < self._pinned_count:
            pin = "last-pinned" if y == self._pinned_count - 1 else "pinned"
            return LineState(is_first=True, pin=pin, is_faded=state.is_faded, colours=state.colours)
        return state._replace(is_first=True) if y == self._pinned_count and self._previewer.wants_blame else state

    def _state_of(self, line: int) -> LineState:
        return LineState(line == self.current, is_faded=bool(self.labels), colours=len(self._previewer.colours(line)))

    def _rows_of(self, line: int) -> int:
        is_prose = self._preview.diff and self._preview.diff.line(line).part in PROSE
        if is_prose or (self._wrap and not self._painter.surely_fits(line)):
            return len(self._draw(line, self._state_of(line)).rows)
        return 1

    def _draw(self, line: int, state: LineState) -> DrawnLine:
        if (line, state) not in self._drawn:
            if len(self._drawn) > KEPT_LINES:
                del self._drawn[next(iter(self._drawn))]
            self._drawn[line, state] = self._painter.draw(line, state, wrap=self._wrap and not state.pin)
        return self._drawn[line, state]
