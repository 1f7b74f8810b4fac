"""The selected row's preview, with its titles. It takes keys and clicks; `preview_view.py` draws the text."""

import asyncio
import textwrap
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.strip import Strip

from fff_tui.model.answer import Phase
from fff_tui.model.events import FilesChanged
from fff_tui.model.picker import Picker
from fff_tui.model.results import Results
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import Previewer, PreviewPosition
from fff_tui.repo.disk import human_size
from fff_tui.repo.git import Commit
from fff_tui.sources.rows import Row, RowKey
from fff_tui.text import counted
from fff_tui.ui.drawing import ELLIPSIS, Canvas, shortened
from fff_tui.ui.row_painter import describe_git_state

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.preview.labels import NameInFile
    from fff_tui.ui.preview_view import TextView

WHEEL_LINES = 3
LOAD_PATIENCE_SECONDS = 2
TITLE_MARGIN = 6
STEP = " › "


class Pointer(NamedTuple):
    """The place in a file that the preview marks."""

    path: str = ""  # in a commit, it can be any of its files
    line: int = 0  # 0 for none, as on a removed line
    nearest_line: int = 0  # for a removed line, the one that follows it


class PreviewPane(Canvas):
    def __init__(
        self, picker: Picker, on_name: Callable[[str, str, int], None], on_scroll: Callable[[], None], *, wrap: bool
    ) -> None:
        super().__init__()
        self.previewer = Previewer(self.redraw, self._repaint, picker.outline_of)
        self._picker = picker
        self._follow_name = on_name
        self._on_scroll = on_scroll
        self._wrap = wrap
        self._as_diff = False
        self._results: Results | None = None
        self._preview: Preview | None = None
        self._view: TextView | None = None  # only for a preview that has text
        self._caught_up = asyncio.Event()
        self._position_to_restore: PreviewPosition | None = None
        self._clicked: NameInFile | None = None
        self._frame: list[Strip] | None = None

    @property
    def pointer(self) -> Pointer:
        return Pointer(*self._view.pointer) if self._view else Pointer()

    @property
    def shows_blame(self) -> bool:
        return self.previewer.wants_blame

    @property
    def has_labels(self) -> bool:
        return bool(self._view and self._view.labels)

    @property
    def position(self) -> PreviewPosition:
        if self._position_to_restore:
            return self._position_to_restore
        if not (view := self._view) or not view.row:
            return PreviewPosition(None, 0, (1, 0), self._as_diff, self.shows_blame)
        line, row = view.viewport.top
        return PreviewPosition(view.row.key, view.current, (line, row), self._as_diff, self.shows_blame)

    async def catch_up(self) -> bool:
        """Waits for the selected row's preview, which a key can outrun. Returns False if that takes too long."""
        self.redraw()
        with suppress(TimeoutError):
            async with asyncio.timeout(LOAD_PATIENCE_SECONDS):
                while not self._caught_up.is_set():
                    await self._caught_up.wait()
        return self.previewer.is_current

    def shows(self, row: Row) -> bool:
        """Says whether the text of this row is in the pane, or can be without waiting."""
        self.redraw()
        return self.previewer.is_current and self._row_key == row.key

    def at_pointer(self, row: Row) -> Row:
        """Returns the row, moved to the pointer's line if the preview is of that row."""
        return self._view.row_at_pointer(row) if self._view and row.path and self._row_key == row.key else row

    def restore(self, position: PreviewPosition) -> None:
        """Restores the toggles now, and the rest once the row is selected again and its preview has loaded."""
        self._as_diff = position.as_diff
        self.previewer.want_blame(position.shows_blame)
        self._position_to_restore = position if position.row else None
        self.hide_labels()
        self._repaint()
        self.call_later(self.redraw)

    def redraw(self) -> None:
        row, results, previewer = self._picker.row, self._picker.results, self.previewer
        listing, view = results.listing, self._view
        subject = listing.subject(row, self._as_diff) if row and self.size.height else None
        previewer.want(subject, at_once=results is self._results)  # new rows are painted before their preview is read
        self._results = results
        if not previewer.is_current:  # the row belongs to a file that is still being read
            self._caught_up.clear()
            if previewer.preview is not self._preview:
                self._show(previewer.preview, None, None)
            return
        if previewer.preview is not self._preview or (view and (view.row, view.matcher) != (row, listing.matcher)):
            self._show(previewer.preview, row, listing.matcher)
        self._restore_position()
        self._caught_up.set()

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
            self._follow_name(*self._clicked)

    def apply_changes(self, change: FilesChanged) -> None:
        """Reads the preview again if its file changed, or what Git has to say of it may have."""
        shows_diff = self._as_diff or (self._preview and self._preview.subject.as_diff)
        row = self._picker.row
        if row and (change.is_in_git or (not row.revision and (row.path in change.paths or shows_diff))):
            self.previewer.reload()

    def toggle_diff(self) -> None:
        self._as_diff = not self._as_diff
        self._on_scroll()

    def toggle_wrap(self) -> None:
        self._wrap = not self._wrap
        if self._view:
            self._view.set_wrap(self._wrap)
        self._arrange()

    def toggle_blame(self) -> None:
        self.previewer.want_blame(not self.shows_blame)
        if view := self._view:
            view.labels = None
            if self.shows_blame:
                view.point_into_view()
        self._repaint()

    async def blamed_commit(self) -> tuple[Commit, str] | None:
        """Returns the commit that last changed the current line, and the file's path in it."""
        line = self.pointer.line
        blame = await self.previewer.await_blame() if line else None
        origin = blame[line - 1] if blame and line <= len(blame) else None
        return (origin.commit, origin.path) if origin else None

    def show_labels(self) -> bool:
        """Labels the names in view, and says whether there are any."""
        if self._view:
            self._view.show_labels()
            self._arrange()
        return self.has_labels

    def type_label(self, letter: str) -> "NameInFile | None":
        """Returns the name whose label this letter completes. The labels stay only if some go on with it."""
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
        """Moves the pointer to the next or previous match, going round at the ends."""
        await self.catch_up()
        preview = self._preview
        stops = await self.previewer.stops(self._view.matcher if self._view else None)
        if stops and (view := self._view) and preview is self._preview:
            ahead = [line for line in stops[::direction] if (line - view.current) * direction > 0]
            view.go_to((ahead or stops[::direction])[0])
            self.hide_labels()

    def render_line(self, y: int) -> Strip:
        if self._frame is None:
            self._frame = self._compose_frame()
        return self._frame[y] if y < len(self._frame) else self.line([])

    @property
    def _row_key(self) -> RowKey | None:
        return self._view.row.key if self._view and self._view.row else None

    def _show(self, preview: Preview | None, row: Row | None, matcher: "Matcher | None") -> None:
        last, self._view, self._preview = self._view, None, preview
        if preview and preview.document and not preview.note:
            from fff_tui.ui.preview_view import TextView  # the first paint does not need it

            self.width = self.size.width
            self._view = TextView(self, self.previewer, preview, row, matcher, wrap=self._wrap)
            self._view.start(last)
        self._arrange()

    def _restore_position(self) -> None:
        if not (position := self._position_to_restore) or self._picker.phase is Phase.SEARCHING:
            return
        if (view := self._view) and view.row and view.row.key == position.row:
            self._position_to_restore = None
            view.return_to(position.current, position.top)
            self.hide_labels()
        elif self._picker.is_loaded:  # the row is gone
            self._position_to_restore = None

    def _repaint(self) -> None:
        if self._view:
            self._view.forget_drawing()
        self._arrange()

    def _arrange(self) -> None:
        """Works out the rows and the titles, and asks for a paint. It must follow every change."""
        preview, view = self._preview, self._view
        if view:
            view.arrange()
        if preview:
            path, scopes = view.heading if view else (preview.subject.path, [])
            has_blame = view and self.shows_blame and preview.subject.path
            blame = _blame_subtitle(self.previewer, self.pointer.line) if has_blame else ""
            self.set_titles(_title(preview, path, scopes, self.size.width), blame or _subtitle(preview))
        else:
            self.set_titles("")
        self._frame = None
        self._on_scroll()
        self.refresh()

    def _compose_frame(self) -> list[Strip]:
        preview, (width, height) = self._preview, self.size
        if self._view:
            return self._view.frame()
        if preview and preview.picture and width and height:
            rows = preview.picture.rows(width, height, self.background_colors[1].rgb)
            return [self.line(Segment.apply_style(row, self.style_of())) for row in rows]
        lines = textwrap.wrap(preview.note, max(1, width - 2)) if preview else []
        return [self.line([self.text(f" {line}", "muted")]) for line in lines]


def _title(preview: Preview, path: str, scopes: list[str], width: int) -> str:
    """Reads as "src/cart.py › Cart › total". Where room is short, folders go first, and then the outer scopes."""
    tags = [preview.commit.short_hash] if preview.commit else []
    tags += ["diff"] if preview.diff and preview.subject.path else []
    if not path:
        return " · ".join(["commit", *tags])
    prefix = "".join(f"{each} · " for each in tags)
    room, name = width - TITLE_MARGIN - len(prefix), path.rpartition("/")[2]
    suffix = "".join(STEP + scope for scope in scopes)
    while len(scopes) > 1 and cell_len(name + suffix) > room:
        scopes = scopes[1:]
        suffix = "".join(STEP + scope for scope in (ELLIPSIS, *scopes))
    fitted = shortened(path, room - cell_len(suffix))
    if suffix and (cell_len(fitted + suffix) > room or not fitted.endswith(name)):
        fitted = name
    return prefix + fitted + suffix


def _subtitle(preview: Preview) -> str:
    subject = preview.subject
    details = [human_size(preview.size)] if preview.size is not None else []
    details += ["{}×{}".format(*preview.picture.dimensions)] if preview.picture else []
    if (diff := preview.diff) and diff.sections:
        details += [] if subject.path else [counted(len(diff.sections), "file")]
        added, removed = sum(each.added for each in diff.sections), sum(each.removed for each in diff.sections)
        details += [f"+{added:,} −{removed:,}"] if added or removed else []
        details += ["and more"] if diff.is_cut else []
        file = diff.sections[-1].file
        if subject.path and (file.is_deleted or file.old_path):
            return " · ".join([*details, "deleted" if file.is_deleted else "renamed"])
    if preview.commit:
        details += ["as it was before its deletion"] if preview.text_revision != preview.commit.hash else []
    elif subject.state:
        details.append(describe_git_state(subject.state)[1])
    return " · ".join(details)


def _blame_subtitle(previewer: Previewer, line: int) -> str:
    """Names the commit that last changed a line, or says why it cannot."""
    if previewer.blame is None:
        return previewer.blame_problem or "asking Git who wrote it…"
    if not 0 < line <= len(previewer.blame):
        return ""
    if not (origin := previewer.blame[line - 1]):
        return "not committed yet"
    if origin.may_be_older:
        return f"{origin.commit.short_hash} or older: this shallow clone ends there"
    return f"{origin.commit.short_hash} {origin.commit.subject}"
