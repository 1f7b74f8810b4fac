"""The bottom of the screen: the status line with its hints, and the banner for a problem or a passing message."""

import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.config.actions import Action
from fff_tui.config.keymap import Keymap
from fff_tui.engine.status import State, Status
from fff_tui.model.actions import other_side
from fff_tui.model.events import Notice
from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Health, Picker
from fff_tui.query.options import FilesOf
from fff_tui.runtime import delays, locations
from fff_tui.sources.rows import FileRow, FolderRow, MatchRow, PlaceRow, SymbolRow, UseRow
from fff_tui.sources.table import SOURCES, TABS
from fff_tui.text import counted, visible_lines
from fff_tui.ui.drawing import Canvas, shortened
from fff_tui.ui.panes import Panes

SIGNS = {
    State.IDLE: ("○", "muted"),
    State.CONNECTED: ("●", "good"),
    State.STOPPED: ("■", "muted"),
    State.FAILED: ("✖", "bad"),
}
BUSY = ("◐", "busy")
GAP = "  "
MARGINS = 5
COLUMNS_FOR_SERVER = 170  # with fewer, its name would come and go as the hints change
ROOT_CELLS = 24  # a root is cut to this before any key gives way
JUST_NOW_SECONDS = 10
BAR_CELLS = 12
MOST_HINTS = 5
LEAST_HINTS = 2  # the count of files and the root's folders give way to these


class Hint(NamedTuple):
    key: str
    effect: str
    is_urgent: bool = False


class StatusLine(Canvas):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._key_map = keymap
        self._sign = BUSY
        self._parts: list[str] = []
        self._hints: list[Hint] = []

    def show(self, health: Health, root: Path, hints: list[Hint]) -> None:
        parts = [
            connection_text(health.status),
            health.status.server.partition(" (")[0],
            locations.abbreviate(root),
            "" if health.file_count is None else counted(health.file_count, "file"),
            _activity_text(health, self._key_map),
        ]
        if (parts, hints) != (self._parts, self._hints):
            self._sign, self._parts, self._hints = SIGNS.get(health.status.state, BUSY), parts, hints
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if not self._parts:
            return self.line([])
        connection, server, root, files, activity = self._parts
        hints = list(self._hints)

        def spare() -> int:
            keys = (f"{hint.key} {hint.effect}" for hint in hints)
            texts = filter(None, (connection, server, root, files, activity, *keys))
            return self.width - MARGINS - cell_len(GAP.join(texts))

        # What matters least goes first when the line is short.
        if self.width < COLUMNS_FOR_SERVER or spare() < 0:
            server, root = "", shortened(root, max(ROOT_CELLS, cell_len(root) + spare() + cell_len(server + GAP)))
        while spare() < 0 and len(hints) > LEAST_HINTS + 1:
            del hints[-2]  # the last is the help
        if spare() < 0:
            files = ""
        if spare() < 0 and len(hints) > 2:
            root = root.rpartition("/")[2]
        while spare() < 0 and len(hints) > 2:
            del hints[-2]
        if spare() < 0 and len(hints) > 1:
            del hints[1 if hints[0].is_urgent else 0]
        if spare() < 0:
            root = root.rpartition("/")[2]
        if spare() < 0:
            hints = [hint for hint in hints if hint.is_urgent]

        sign, sign_class = self._sign
        details = ((server, "muted"), (root, ""), (files, "muted"), (activity, "busy" if " " in activity else "muted"))
        left = [self.text(f" {sign} {connection}", sign_class)]
        left += [self.text(GAP + text, class_name) for text, class_name in details if text]
        right = []
        for key, effect, is_urgent in hints:
            right += [self.text(GAP + key, "key"), self.text(f" {effect}", "busy" if is_urgent else "muted")]
        return self.line(left, [*right, self.text(" ")])


class Banner(Widget):
    """Lies over the bottom of the panes while it has something to say."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._key_map = keymap
        self._problem = self._progress = ""
        self._notice: Notice | None = None
        self._notice_page: Page | None = None
        self._shown = Notice("")

    def show(self, list_problem: str, health: Health, progress: str, page: Page | None) -> None:
        if page is not self._notice_page:  # it was about another place
            self._notice = None
        self.set_class(page is not None, "-over-reader")
        self._problem, self._progress = _problem_text(list_problem, health, self._key_map), progress
        self._update_text()

    def flash(self, notice: Notice, page: Page | None) -> None:
        self._notice, self._notice_page = notice, page
        seconds = delays.ERROR_NOTICE if notice.is_error or notice.is_long else delays.NOTICE
        self.app.set_timer(seconds, partial(self._end_flash, notice))

    def render(self) -> Content:
        text, is_error, _ = self._shown
        return Content(visible_lines(f"✖ {text}" if is_error else text))

    def _end_flash(self, notice: Notice) -> None:
        if notice is self._notice:
            self._notice = None
            self._update_text()

    def _update_text(self) -> None:
        text, is_error, _ = self._notice or Notice(self._problem, bool(self._problem))
        if self._problem and is_error and text != self._problem:
            text = f"{self._problem}\n{text}"
        if self._progress and not is_error:
            text = self._progress
        if Notice(text, is_error) != self._shown:
            self._shown = Notice(text, is_error)
            self.refresh(layout=True)
            self.set_class(is_error, "-error")
            self.set_class(bool(text), "-shown")


def key_hints(picker: Picker, keymap: Keymap, panes: Panes) -> list[Hint]:
    """Returns the few keys that matter now: the most useful first, and the help last."""
    help_hints = [Hint(key, "help") for key in keymap.labels(Action.HELP)[:1]]
    if picker.page:  # the reader has a line of its own for keys
        return help_hints
    if panes.preview.has_labels:
        return [Hint("", "type a name's label", is_urgent=True), Hint(keymap.label(Action.QUIT), "cancels")]
    options, row = picker.options, picker.row
    opens, has_jumped = row and row.opens, picker.request.question
    is_tree, is_folder, field = picker.listing.tree, isinstance(row, FolderRow), picker.fields.current
    has_arrows, is_open = field.cursor == len(field.text), isinstance(row, FolderRow) and row.is_open
    offers: list[tuple[Action, str, object]] = [
        (Action.QUIT, "closes", picker.fields.narrow),
        (Action.NEXT_MATCH, "next change", picker.listing.ticks and row and not row.line),
        (Action.TICK, "viewed", picker.listing.ticks and row),
        (Action.ACCEPT, "compares them", len(picker.marks) == 2 and all(each.commit for each in picker.marks)),
        (Action.CURSOR_RIGHT, "open" if is_folder else "read", row and has_arrows and not is_open),
        (Action.READ, "read", row and not (has_arrows or is_folder)),
        (Action.QUIT, "back", picker.jumps.steps_back_to(Page) and not picker.fields.narrow),
        (Action.TOGGLE_TREE, "flat" if is_tree else "tree", is_tree or isinstance(row, FileRow)),
        (Action.CURSOR_LEFT, "close", (is_tree or is_open) and has_arrows),
        (Action.LOG, "this line's commit", panes.preview.shows_blame and not opens),
        (Action.BACK, "back", picker.jumps.earlier and has_jumped and not picker.jumps.steps_back_to(Page)),
        (Action.ACCEPT, "its files", isinstance(opens, FilesOf) and len(picker.marks) < 2),
        (Action.USES_OF_CALLER, "caller's uses", isinstance(row, UseRow) and row.caller),
        (Action.FOLLOW, "follow", isinstance(row, MatchRow | SymbolRow | PlaceRow)),
        (Action.USES, "uses", isinstance(row, SymbolRow)),
        (Action.TOGGLE_DIFF, "diff or file", row and row.change),
        (Action.TOGGLE_MODE, SOURCES[other_side(options.mode)].tab.lower(), not has_jumped),
        (Action.OUTLINE, "outline", isinstance(row, FileRow) and picker.request.text),
        (Action.NEXT_FILE, "next file", isinstance(row, MatchRow) and (picker.results.file_count or 0) > 1),
        (Action.NEXT_MATCHING, "matching", len(TABS[SOURCES[options.mode].tab]) > 1 and not row),
        (Action.NEXT_MODE, "next tab", not picker.request.text),
    ]
    found = [Hint(keys[0], effect) for action, effect, when in offers if when and (keys := keymap.labels(action))]
    if hidden := len(picker.marks) - panes.results.marks_in_view:
        effect = f"takes {counted(len(picker.marks), 'mark')}, {hidden:,} out of view"
        found.insert(0, Hint(keymap.label(Action.ACCEPT), effect, is_urgent=True))
    return found[:MOST_HINTS] + help_hints


def _problem_text(list_problem: str, health: Health, keymap: Keymap) -> str:
    status, text = health.status, list_problem or health.watcher_problem
    if status.state is State.FAILED and text in ("", status.cause):
        return f"{keymap.label(Action.RECONNECT)} reconnects. {status.cause}"
    return text or ("" if status.state is State.CONNECTED else health.server_notice)


def connection_text(status: Status) -> str:
    if status.state is State.DOWNLOADING:
        filled = round(status.downloaded * BAR_CELLS)
        return f"downloading {'█' * filled}{'░' * (BAR_CELLS - filled)} {status.downloaded:.0%}"
    if status.state is State.INDEXING and status.scanned:
        return f"indexing {status.scanned:,}"
    return "restarting" if status.state is State.STARTING and status.cause else status.state


def _activity_text(health: Health, keymap: Keymap) -> str:
    status = health.status
    cause = status.cause.partition(". ")[0].removeprefix("The ").rstrip(".")
    if status.state in (State.FAILED, State.STOPPED):
        reason = f" ({cause})" if cause and status.state is State.STOPPED else ""
        return f"{keymap.label(Action.RECONNECT)} reconnects{reason}"
    if status.cause and status.state is not State.CONNECTED:
        return cause
    if health.last_change:
        paths, when = health.last_change
        age = time.monotonic() - when
        ago = "just now" if age < JUST_NOW_SECONDS else "under a minute ago" if age < 60 else f"{age // 60:.0f} min ago"
        return f"↻ {len(paths):,} changed {ago}"
    if status.watch_fault:
        return f"polling: {status.watch_fault}"
    if status.cause:
        return f"restarted: {cause}"
    return ("watching" if status.watching else "polling") if status.state is State.CONNECTED else ""
