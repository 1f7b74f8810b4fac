"""What the preview and the reader share: a loaded text or folder on screen, its blame, and what its border says."""

import asyncio
import textwrap
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip

from fff_tui.model.events import FilesChanged
from fff_tui.model.picker import Picker
from fff_tui.preview.loading import Preview, Subject
from fff_tui.preview.previewer import Previewer
from fff_tui.repo.disk import human_size
from fff_tui.repo.git import Commit
from fff_tui.sources.rows import Row, RowKey
from fff_tui.text import counted
from fff_tui.ui.drawing import ELLIPSIS, STEP, Canvas, shortened
from fff_tui.ui.row_painter import describe_git_state

if TYPE_CHECKING:
    from fff_tui.ui.preview_view import TextView

WHEEL_LINES = 3
LOAD_PATIENCE_SECONDS = 2


class Pointer(NamedTuple):
    """The place in a file that a pane marks."""

    path: str = ""  # in a commit, it can be any of its files
    line: int = 0  # 0 for none, as on a removed line
    nearest_line: int = 0  # for a removed line, the one that follows it


class TextPane(Canvas):
    """`on_arranged` is told of every change to what it shows."""

    def __init__(self, picker: Picker, on_arranged: Callable[[], None], *, wrap: bool) -> None:
        super().__init__()
        self.previewer = Previewer(
            self.redraw, self.arrange_text, self._repaint, picker.outline_of, picker.patches_on_disk
        )
        self._picker = picker
        self._on_arranged = on_arranged
        self._wrap = wrap
        self._preview: Preview | None = None
        self._view: TextView | None = None  # only for a preview that has text
        self._caught_up = asyncio.Event()
        self._frame: list[Strip] | None = None

    def redraw(self) -> None:
        """Asks for what should be shown now, and sets `_caught_up` once it is."""
        raise NotImplementedError

    def at_pointer(self, row: Row) -> Row:
        """Returns the row, moved to the pointer's line if the pane shows that row."""
        raise NotImplementedError

    def shows(self, row: Row) -> bool:
        """Says whether the text of this row is in the pane, or can be without waiting."""
        self.redraw()
        return self.previewer.is_current and self._row_key == row.key

    @property
    def pointer(self) -> Pointer:
        return Pointer(*self._view.pointer) if self._view else Pointer()

    @property
    def is_caught_up(self) -> bool:
        return self._caught_up.is_set()

    @property
    def shows_blame(self) -> bool:
        return self.previewer.wants_blame

    @property
    def details(self) -> str:
        """The size and state of what is shown, or with blame the commit of the pointer's line."""
        if not (preview := self._preview):
            return ""
        has_blame = self._view and self.shows_blame and preview.subject.path
        blame = _blame_subtitle(self.previewer, self.pointer.line) if has_blame else ""
        ignoring = (
            "whitespace ignored" if preview.subject.ignores_space and (preview.diff or self.previewer.signs) else ""
        )
        return blame or " · ".join(filter(None, (self.move, _subtitle(preview), ignoring)))

    @property
    def move(self) -> str:
        """Says where the pointer's line was moved from or to, if it was."""
        view, details = self._view, self.previewer.diff_details
        if not (view and view.current and details and (move := details.move_of(view.current))):
            return ""
        place = f"{move.path}:{move.number}" if move.path else f"line {move.number}"
        return f"moved {'from' if self.pointer.line else 'to'} {place}"

    @property
    def view(self) -> "TextView | None":
        return self._view

    def title(self, width: int) -> str:
        if not (preview := self._preview):
            return ""
        return _title(preview, *(self._view.heading if self._view else (preview.subject.path, [])), width)

    async def catch_up(self) -> bool:
        """Waits for the text, which a key can outrun. Returns False if that takes too long."""
        self.redraw()
        with suppress(TimeoutError):
            async with asyncio.timeout(LOAD_PATIENCE_SECONDS):
                while not self._caught_up.is_set():
                    await self._caught_up.wait()
        return self._caught_up.is_set()

    def apply_changes(self, change: FilesChanged) -> None:
        """Reads the text again if its file changed, or what Git has to say of it may have."""
        if not (subject := self.previewer.wanted):
            return
        has_changed = subject.as_diff or not change.paths.isdisjoint([subject.path, *dict(subject.entries)])
        if change.is_in_git or (has_changed and not subject.revision):
            self.previewer.reload()

    def toggle_wrap(self) -> None:
        self._wrap = not self._wrap
        if self._view:
            self._view.set_wrap(self._wrap)
        self.arrange_text()

    def toggle_blame(self) -> None:
        self.previewer.want_blame(not self.shows_blame)
        if view := self._view:
            view.labels = None
            if self.shows_blame:
                view.point_into_view()
        self._repaint()

    async def blamed_commit(self) -> Commit | None:
        """Returns the commit that last changed the current line."""
        line = self.pointer.line
        blame = await self.previewer.await_blame() if line else None
        origin = blame[line - 1] if blame and line <= len(blame) else None
        return origin.commit if origin else None

    def scroll_step(self, direction: int) -> None:
        self.scroll_lines(direction * max(1, self.size.height // 3))

    def scroll_lines(self, count: int) -> None:
        if self._view:
            self._view.scroll(count)
            self.arrange_text()

    async def jump(self, direction: int, *, goes_round: bool = True, from_end: bool = False) -> bool:
        """Moves the pointer to the next or previous match or change, and says whether there was one."""
        await self.catch_up()
        preview, view = self._preview, self._view
        stops = (await self.previewer.stops(view.matcher, view.lines_in_view()))[::direction] if view else []
        if not (view := self._view) or preview is not self._preview:
            return False
        ahead = [line for line in stops if from_end or (line - view.current) * direction > 0]
        if not (targets := ahead or (stops if goes_round else [])):
            return False
        view.go_to(targets[0])
        view.labels = None
        self.arrange_text()
        return True

    def arrange_text(self) -> None:
        """Works out the rows and the titles, and asks for a paint. It must follow every change."""
        if self._view:
            self._view.arrange()
        elif self._preview and self._preview.subject.entries:
            self.previewer.look_at(1, self.size.height, [])
        self._on_arranged()
        self._ask_for_paint()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._frame = None
        if self._view:
            self._view.forget_drawing()

    def on_resize(self) -> None:
        self.width = self.size.width
        if self._view:
            self._view.fit()
        self.arrange_text()
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-WHEEL_LINES)

    def render_line(self, y: int) -> Strip:
        if self._frame is None:
            self._frame = self._compose_frame()
        return self._frame[y] if y < len(self._frame) else self.blank_line()

    def _as_toggled(self, subject: Subject | None) -> Subject | None:
        return subject._replace(ignores_space=True) if subject and self._picker.ignores_space else subject

    @property
    def _row_key(self) -> RowKey | None:
        return self._view.row.key if self._view and self._view.row else None

    def _repaint(self) -> None:
        if self._view:
            self._view.forget_drawing()
        self.arrange_text()

    def _ask_for_paint(self) -> None:
        self._frame = None
        self.refresh()

    def _compose_frame(self) -> list[Strip]:
        preview, (width, height) = self._preview, self.size
        if self._view:
            return self._view.frame()
        if preview and preview.subject.entries:
            from fff_tui.ui.folder_contents import draw_contents  # the first paint does not need it

            return draw_contents(self, preview.subject, self.previewer.entry_outlines)
        if preview and preview.picture and width and height:
            rows = preview.picture.rows(width, height, self.background_colors[1].rgb)
            return [self.line(Segment.apply_style(row, self.style_of())) for row in rows]
        lines = textwrap.wrap(preview.note, max(1, width - 2)) if preview else []
        return [self.line([self.text(f" {line}", "muted")]) for line in lines]


def _title(preview: Preview, path: str, scopes: list[str], width: int) -> str:
    """Reads as "src/cart.py › Cart › total". Where room is short, folders go first, and then the outer scopes."""
    tags = [preview.commit.short_hash] if preview.commit else []
    if tags and preview.diff and preview.subject.base:
        tags = [f"{preview.subject.base[: len(tags[0])]}..{tags[0]}"]
    tags += ["diff"] if preview.diff and preview.subject.path else []
    if not path:
        return " · ".join(["commit", *tags])
    prefix = "".join(f"{each} · " for each in tags)
    room, name = width - len(prefix), path.rpartition("/")[2]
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
    if subject.entries:
        return counted(sum(entry.file_count for entry in subject.entries), "file")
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
