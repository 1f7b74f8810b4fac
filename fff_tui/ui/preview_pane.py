"""The selected row's preview. It follows the selection and takes keys and clicks; `preview_view.py` draws the text."""

import asyncio
import textwrap
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.segment import Segment
from textual import events
from textual.strip import Strip

from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import OutlineOf, Position, Previewer
from fff_tui.repo.records import Commit
from fff_tui.sources.rows import Row
from fff_tui.ui.drawing import Canvas

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.preview.labels import Name
    from fff_tui.ui.preview_view import View

WHEEL_LINES = 3
LOAD_PATIENCE_SECONDS = 2
CHECK_SECONDS = 0.005


class PreviewPane(Canvas):
    def __init__(self, picker: Picker, *, wrap: bool, outline_of: OutlineOf, on_name: Callable[["Name"], None]) -> None:
        super().__init__()
        self.picker = picker
        self.wrap = wrap
        self.as_diff = False
        self.previewer = Previewer(self.redraw, self.repaint, outline_of)
        self._follow_name = on_name
        self._preview: Preview | None = None
        self._row: Row | None = None
        self._listing: object = None
        self._matcher: Matcher | None = None
        self._view: View | None = None  # only for a preview that has text
        self._awaited: Position | None = None
        self._clicked: Name | None = None
        self._frame: list[Strip] | None = None

    @property
    def current_line(self) -> int:
        """The file's line that the pointer is on; 0 for none, as on a removed line."""
        return self._view.current_line if self._view else 0

    @property
    def nearest_line(self) -> int:
        """The same, but a removed line gives the one that follows it."""
        return self._view.nearest_line if self._view else 0

    @property
    def current_path(self) -> str:
        """The file that the pointer is in, which in a commit can be any of its files."""
        return self._view.current_path if self._view else ""

    @property
    def shows_blame(self) -> bool:
        return self.previewer.wants_blame

    @property
    def has_labels(self) -> bool:
        return bool(self._view and self._view.labels)

    @property
    def position(self) -> Position:
        if self._awaited:
            return self._awaited
        if not (self._view and self._row):
            return Position(None, 0, (1, 0), self.as_diff, self.shows_blame)
        line, row = self._view.viewport.top
        return Position(self._row.key[:2], self._view.current, (line, row), self.as_diff, self.shows_blame)

    async def catch_up(self) -> bool:
        """Waits for the selected row's preview, which a key can outrun. False if that takes too long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LOAD_PATIENCE_SECONDS):
                self.redraw()
                while not self.previewer.is_current:
                    await asyncio.sleep(CHECK_SECONDS)
        return self.previewer.is_current

    def at_pointer(self, row: Row) -> Row:
        """The row, moved to the pointer's line if the preview is of that row."""
        if self._view and self._row and self._row.key == row.key and row.path:
            return self._view.row_at_pointer(row)
        return row

    def restore(self, position: Position) -> None:
        """The toggles apply now, and the rest once the row is selected again and its preview has loaded."""
        self.as_diff = position.as_diff
        self.previewer.want_blame(position.shows_blame)
        self._awaited = position if position.row else None
        self.hide_labels()
        self.repaint()
        self.call_later(self.redraw)

    def redraw(self) -> None:
        picker, row = self.picker, self.picker.row
        listing = picker.listing
        subject = listing.subject(row, self.as_diff) if row and self.size.height else None
        self.previewer.want(subject, at_once=listing is self._listing)
        self._listing = listing
        preview, matcher = self.previewer.preview, listing.matcher
        if not self.previewer.is_current:  # the row belongs to a file that is still being read
            if preview is not self._preview:
                self._show(preview, None, None)
            return
        if preview is not self._preview or (row, matcher) != (self._row, self._matcher):
            self._show(preview, row, matcher)
        self._return_to_awaited()

    def repaint(self) -> None:
        if self._view:
            self._view.forget_drawing()
        self._arrange()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._frame = None
        if self._view:
            self._view.forget_drawing()

    def on_resize(self) -> None:
        self.width = self.size.width
        if self._view:
            self._view.fit()
        self._arrange()
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        if not (view := self._view) or not (offset := event.get_content_offset(self)):
            return
        if event.chain == 1:
            # Moving the pointer can shift a long line or unpin one, so the name is noted first.
            self._clicked, view.labels = view.name_at(*offset), None
            view.point_at(offset.y)
            self._arrange()
        elif event.chain == 2 and self._clicked:
            self._follow_name(self._clicked)

    def follow(self, changed: set[str], *, is_in_git: bool = False) -> None:
        """Reads the preview again if its file changed, or what Git has to say of it may have."""
        shows_diff = self.as_diff or (self._preview and self._preview.subject.as_diff)
        if (row := self.picker.row) and (is_in_git or (not row.revision and (row.path in changed or shows_diff))):
            self.previewer.reload()

    def toggle_diff(self) -> None:
        self.as_diff = not self.as_diff
        self.picker.scroll.preview = self.position

    def toggle_wrap(self) -> None:
        self.wrap = not self.wrap
        if view := self._view:
            view.wrap, view.labels = self.wrap, None
            view.forget_drawing()
            view.go_to(view.current)
        self._arrange()

    def toggle_blame(self) -> None:
        self.previewer.want_blame(not self.shows_blame)
        if view := self._view:
            view.labels = None
            if self.shows_blame:
                view.point_into_view()
        self.repaint()

    async def blamed_commit(self) -> tuple[Commit, str] | None:
        """The commit that last changed the current line, and the file's path in it."""
        line = self.current_line
        blame = await self.previewer.await_blame() if line else None
        origin = blame[line - 1] if blame and line <= len(blame) else None
        return (origin.commit, origin.path) if origin else None

    def show_labels(self) -> bool:
        """Returns whether there is any name to label."""
        if self._view:
            self._view.show_labels()
            self._arrange()
        return self.has_labels

    def type_label(self, letter: str) -> "Name | None":
        """The labels go once one is whole, or if none goes on with this letter."""
        name = self._view.labels.type(letter) if self._view and self._view.labels else None
        self._arrange()
        return name

    def hide_labels(self) -> None:
        if self._view:
            self._view.labels = None
            self._arrange()

    def scroll_step(self, direction: int) -> None:
        self.scroll_lines(direction * max(1, self.size.height // 3))

    def scroll_lines(self, count: int) -> None:
        if self._view:
            self._view.viewport.scroll(count)
            self.hide_labels()

    async def jump(self, direction: int) -> None:
        """To the next or previous match, going round at the ends."""
        await self.catch_up()
        preview = self._preview
        stops = await self.previewer.stops(self._matcher)
        if stops and (view := self._view) and preview is self._preview:
            ahead = [line for line in stops[::direction] if (line - view.current) * direction > 0]
            view.go_to((ahead or stops[::direction])[0])
            self.hide_labels()

    def render_line(self, y: int) -> Strip:
        if self._frame is None:
            self._frame = self._compose_frame()
        return self._frame[y] if y < len(self._frame) else self.line([])

    def _show(self, preview: Preview | None, row: Row | None, matcher: "Matcher | None") -> None:
        has_moved = _place(preview, row) != _place(self._preview, self._row)
        is_same_text = not has_moved and _content(preview) == _content(self._preview)
        last, self._view = self._view, None
        self._preview, self._row, self._matcher = preview, row, matcher
        if preview and preview.document and not preview.note:
            from fff_tui.ui.preview_view import View  # the first paint does not need it

            self.width = self.size.width
            self._view = View(self, self.previewer, preview, row, matcher, wrap=self.wrap)
            if last and not has_moved:
                self._view.return_to(last.current, last.viewport.top)
                self._view.labels = last.labels if is_same_text else None
            else:
                self._view.go_to_row()
        self._arrange()

    def _return_to_awaited(self) -> None:
        if not (awaited := self._awaited) or self.picker.phase is Phase.SEARCHING:
            return
        if self._view and self._row and self._row.key[:2] == awaited.row:
            self._awaited = None
            self._view.return_to(awaited.current, awaited.top)
            self.hide_labels()
        elif self.picker.is_loaded:  # the row is gone
            self._awaited = None

    def _arrange(self) -> None:
        if self._view:
            self._view.arrange()
            self.set_titles(*self._view.titles())
        elif preview := self._preview:
            from fff_tui.ui.preview_titles import subtitle, title

            self.set_titles(title(preview, preview.subject.path, [], self.size.width), subtitle(preview))
        else:
            self.set_titles("")
        self._frame, self.picker.scroll.preview = None, self.position
        self.refresh()

    def _compose_frame(self) -> list[Strip]:
        preview, (width, height) = self._preview, self.size
        if self._view:
            return self._view.frame()
        if preview and preview.picture and width and height:
            rows = preview.picture.rows(width, height, self.background_colors[1].rgb)
            return [self.line(Segment.apply_style(row, self.ink())) for row in rows]
        lines = textwrap.wrap(preview.note, max(1, width - 2)) if preview else []
        return [self.line([self.text(f" {line}", "muted")]) for line in lines]


def _place(preview: Preview | None, row: Row | None) -> object:
    subject = preview.subject if preview else None
    return subject and (subject.path, subject.revision, subject.as_diff, subject.sought, subject.line), row and row.line


def _content(preview: Preview | None) -> bytes | None:
    return preview.document.content if preview and preview.document else None
