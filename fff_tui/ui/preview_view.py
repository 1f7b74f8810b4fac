"""One loaded text on screen: the rows in view, the pinned lines, the pointer and the labels."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.strip import Strip

from fff_tui.preview.diff import BRIEF_HEADING, Part
from fff_tui.preview.labels import Labels, Name, Target
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import Previewer
from fff_tui.preview.viewport import PINNED_SHARE, Spot, Viewport, opening_lines, pinned_lines
from fff_tui.sources.rows import FileRow, PlaceRow, Row
from fff_tui.ui import preview_titles
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.preview_labels import Found, names_drawn, with_labels
from fff_tui.ui.preview_lines import Drawn, LinePainter, Look

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher

KEPT_LINES = 150
ROWS_ABOVE_DEFINITION = 3  # for its decorators or comment, besides the pinned lines


class View:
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
        self.current = 0  # the line of the document that the pointer is on
        self.labels: Labels | None = None
        self.wrap = wrap
        self.viewport = Viewport(preview.document.line_count, canvas.size.height, self._rows_of)
        self._canvas = canvas
        self._previewer = previewer
        self._preview = preview
        self._document = preview.document
        self._row = row
        self._matcher = matcher
        self._painter = LinePainter(canvas, previewer, preview, row, matcher)
        self._drawn: dict[tuple[int, Look], Drawn] = {}
        self._spots: list[Spot] = []  # of each row, the pinned ones first
        self._pinned_count = 0
        self._size = canvas.size

    @property
    def current_line(self) -> int:
        return self._painter.file_line(self.current)

    @property
    def nearest_line(self) -> int:
        return self._place_of(self.current)

    @property
    def current_path(self) -> str:
        return self._path_at(self.current)

    def row_at_pointer(self, row: Row) -> Row:
        """The row, moved to the line that the pointer is on."""
        line, text = self._pointed_line()
        if line in (0, row.line) or (row.line and self.current == self._line_of_row()):
            return row
        if isinstance(row, FileRow) and self.current != self._line_of_row():  # only then is a script told the line
            row = row.as_kind(PlaceRow)
        return row.moved_to(line, text, next(iter(self._matcher.spans(text) if self._matcher else ()), (0, 0)))

    def forget_drawing(self) -> None:
        self._drawn = {}

    def go_to_row(self) -> None:
        row, line = self._row, self._line_of_row()
        if row and row.definition:
            self.go_to(line, min(row.definition.depth + ROWS_ABOVE_DEFINITION, self.viewport.height // PINNED_SHARE))
        else:
            self.go_to(line)

    def go_to(self, line: int, rows_above: int | None = None) -> None:
        self.current = line = min(line, self._document.line_count)
        row = 0
        if line and self.wrap:  # a wrapped line can be taller than the pane
            drawn = self._draw(line, Look(is_current=True))
            row = drawn.cells(self._document.line(line)).get(drawn.match, (0, 0))[0] if drawn.match else 0
        self.viewport.show(
            Spot(max(1, line), row), (self.viewport.height - 1) // 2 if rows_above is None else rows_above
        )

    def fit(self) -> None:
        """Follows a change of size. A pointer that the reader has scrolled away from is left alone."""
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

    def return_to(self, current: int, top: tuple[int, int]) -> None:
        self.current = min(current, self._document.line_count)
        self.viewport.show(Spot(*top), 0)

    def point_at(self, y: int) -> None:
        if y < len(self._spots) and self._painter.is_code(self._spots[y].line):
            self.current = self._spots[y].line

    def point_into_view(self) -> None:
        """Puts the pointer on the first line of the file that is in view, unless it is in view already."""
        lines = [spot.line for spot in self._spots[self._pinned_count :]]
        if self.current not in lines:
            self.current = next(filter(self._painter.file_line, lines), self.current)

    def arrange(self) -> None:
        """Works out what each row shows. It must follow every change."""
        if self.labels and self._spots:  # an outline that comes late must not pin lines over them
            return
        self.viewport.scroll(0)
        spots = self.viewport.spots()
        pinned = pinned_lines(spots, self.current, self._openers)
        self._spots, self._pinned_count = [*map(Spot, pinned), *spots[len(pinned) :]], len(pinned)
        self._previewer.look_at(self.viewport.top.line, self.viewport.top.line + self.viewport.height, pinned)

    def titles(self) -> tuple[str, str]:
        preview, previewer = self._preview, self._previewer
        lines = [spot.line for spot in self._spots[self._pinned_count :]]
        line = self.current if self.current in lines or not lines else lines[0]
        place = self._place_of(line)
        scopes = [scope.name for scope in previewer.outline.scopes_at(place)] if previewer.outline else []
        shows_blame = previewer.wants_blame and preview.subject.path
        blame = preview_titles.blame_subtitle(previewer, self.current_line) if shows_blame else ""
        title = preview_titles.title(preview, self._path_at(line), scopes, self._canvas.width)
        return title, blame or preview_titles.subtitle(preview)

    def frame(self) -> list[Strip]:
        self.fit()  # a paint can come before the news of a new size
        rows = [self._strip(y) for y in range(len(self._spots))]
        return with_labels(self._canvas, rows, self.labels) if self.labels else rows

    def show_labels(self) -> None:
        targets = []
        for line, y, found in self._names():
            colours = self._previewer.colours(line)
            if not any(start <= found.span[0] < end and role in ("comment", "string") for start, end, role in colours):
                targets.append(Target(self._name(line, found), found.x, y, found.room))
        near_y = next((y for y, spot in enumerate(self._spots) if spot.line == self.current), self._pinned_count)
        self.labels = Labels(targets, near_y)

    def name_at(self, x: int, y: int) -> Name | None:
        if y >= len(self._spots) or not self._painter.is_code((spot := self._spots[y]).line):
            return None
        drawn, text = self._draw(spot.line, self._look(y)), self._document.line(spot.line)
        column = drawn.column_at(text, spot.row, x)
        names = names_drawn(drawn, text, self._file_at(spot.line))
        return next((self._name(spot.line, each) for each in names if column in range(*each.span)), None)

    def _line_of_row(self) -> int:
        """The line of the document on which the pointer starts."""
        diff, line = self._preview.diff, self._row.line if self._row else 0
        if in_commit := self._preview.subject.line:
            line = diff.line_nearest(in_commit) if diff else in_commit
        elif diff:
            line = diff.line_showing(line) if line else next(iter(diff.sought_lines), 0)
        return min(line, self._document.line_count)

    def _pointed_line(self) -> tuple[int, str]:
        """The number and text of the pointer's line in the file that an editor would get, or 0."""
        diff, at = self._preview.diff, self.current
        if not at or not self._painter.is_code(at):
            return 0, ""
        if not diff:
            return at, self._document.line(at)
        line = diff.line(at)
        if line.section and line.section.file.is_deleted:
            return line.old_number, self._document.line(at)
        if line.part is not Part.REMOVED:
            return line.number, self._document.line(at)
        # The line that took its place, or at the end of the file the one before.
        at = diff.line_showing(line.number) or diff.line_showing(line.number - 1)
        return (diff.line(at).number, self._document.line(at)) if at and line.number else (1, "")

    def _strip(self, y: int) -> Strip:
        line, row = self._spots[y]
        rows = self._draw(line, self._look(y)).rows
        # A joined emoji is measured by its parts where a style changes inside it, so a look can cost or save a row.
        return rows[row] if row < len(rows) else self._canvas.line([])

    def _names(self) -> Iterator[tuple[int, int, Found]]:
        """Each name in view, with its line and its row of the pane."""
        found: dict[int, list[Found]] = {}
        for y, (line, row) in enumerate(self._spots):
            if self._painter.is_code(line):
                if line not in found:
                    drawn = self._draw(line, self._look(y))
                    found[line] = list(names_drawn(drawn, self._document.line(line), self._file_at(line)))
                yield from ((line, y, each) for each in found[line] if each.row == row)

    def _name(self, line: int, found: Found) -> Name:
        return Name(found.text, self._path_at(line), self._place_of(line))

    def _place_of(self, line: int) -> int:
        diff = self._preview.diff
        return diff.line(line).number if diff and line else line

    def _file_at(self, line: int) -> str:
        """The absolute path, by which a script's language can be told from its first line."""
        return str(self._preview.subject.root / self._path_at(line))

    def _path_at(self, line: int) -> str:
        diff, path = self._preview.diff, self._preview.subject.path
        section = diff.line(line).section if diff and line and not path else None
        return section.file.path if section else path

    def _openers(self, line: int) -> list[int]:
        if diff := self._preview.diff:
            if self._preview.commit and self._preview.subject.path:
                return list(BRIEF_HEADING)
            section = diff.line(line).section
            return [section.first_line] if section and not self._preview.subject.path else []
        return opening_lines(self._previewer.outline, line) if self._previewer.outline else []

    def _look(self, y: int) -> Look:
        is_current, is_faded = self._spots[y].line == self.current, bool(self.labels)
        if y < self._pinned_count:
            return Look(False, True, "last-pinned" if y == self._pinned_count - 1 else "pinned", is_faded)
        return Look(is_current, y == self._pinned_count and self._previewer.wants_blame, "", is_faded)

    def _rows_of(self, line: int) -> int:
        if self.wrap or self._painter.is_prose(line):
            return len(self._draw(line, Look(is_current=line == self.current)).rows)
        return 1

    def _draw(self, line: int, look: Look) -> Drawn:
        if (line, look) not in self._drawn:
            if len(self._drawn) > KEPT_LINES:
                self._drawn = {}
            self._drawn[line, look] = self._painter.draw(line, look, wrap=self.wrap and not look.pin)
        return self._drawn[line, look]
