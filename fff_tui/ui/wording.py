"""The sentences and labels that describe the picker's state."""

import time

from fff_tui.config.keys import Keymap
from fff_tui.engine.status import State
from fff_tui.model.picker import Picker
from fff_tui.repo.git import UNTRACKED
from fff_tui.text import counted

JUST_NOW_SECONDS = 10
BAR_CELLS = 12


def git_mark(mark: str) -> tuple[str, str]:
    """A letter and a word for Git's two-letter status."""
    if mark == UNTRACKED:
        return "?", "untracked"
    if mark == "UU":
        return "U", "in conflict"
    if mark[0] == "A" or mark[1] == "A":
        return "A", "added"
    return ("S", "staged") if mark[1] == "." else ("M", "modified")


def list_title(picker: Picker, *, is_slow: bool) -> str:
    results = picker.results
    if is_slow and not picker.settled.is_set():
        return "searching…"
    if not results.search or picker.hint:
        return ""
    if not results:
        return "no match" if results.total == 0 else ""
    total = f"{len(results):,}+" if results.total is None else f"{results.total:,}"
    parts = [f"{picker.selected + 1:,} of {total}"]
    if results.search.is_approximate:
        parts.insert(0, "no exact match · approximate" if results.is_suggestion else "approximate")
    if (pages := results.search.progress.pages) > 1 or not results.done:
        parts.append(f"page {max(1, pages)}")
    if not results.done:
        parts.append("more ↓" if picker.caught_up.is_set() else "searching…")
    return " · ".join(parts + ["incomplete"] * bool(results.shortfall))


def list_subtitle(picker: Picker) -> str:
    skipped = picker.results.search.progress.skipped if picker.results.search else {}
    parts = [f"{len(picker.marks):,} marked"] * bool(picker.marks)
    return " · ".join(parts + [f"{counted(len(skipped), 'path')} skipped"] * bool(skipped))


def empty_list(picker: Picker, keymap: Keymap) -> list[str]:
    """What an empty list means, and what was left out of the search."""
    results, request = picker.results, picker.request
    if picker.problem or results.shortfall:
        return ["The search did not finish."]
    if not picker.settled.is_set() or not results.search or picker.hint:
        return [picker.hint] if picker.settled.is_set() else []
    lines = ["No match.", ""]
    if filters := results.search.filters:
        lines.append(f"Filters: {' '.join(map(str, filters))}")
    if request.narrow.strip():
        lines.append(f"Narrowed to rows with {request.narrow}")
    if not request.options.no_ignore:
        lines.append(f"Ignored files were left out; {keymap.label('toggle_ignored')} adds them.")
    if skipped := results.search.progress.skipped:
        lines.append(f"Skipped {counted(len(skipped), 'path')}; Status, in the palette, says why.")
    return lines


def problem(picker: Picker, keymap: Keymap) -> str:
    status = picker.workspace.session.status
    text = picker.problem or picker.results.shortfall or picker.watcher.problem
    if status.state is State.FAILED and text in ("", status.cause):
        return f"{keymap.label('reconnect')} reconnects. {status.cause}"
    return text


def connection(picker: Picker) -> str:
    status = picker.workspace.session.status
    if status.state is State.DOWNLOADING:
        filled = round(status.downloaded * BAR_CELLS)
        return f"downloading {'█' * filled}{'░' * (BAR_CELLS - filled)} {status.downloaded:.0%}"
    if status.state is State.INDEXING and status.scanned:
        return f"indexing {status.scanned:,}"
    return "restarting" if status.state is State.STARTING and status.cause else status.state


def activity(picker: Picker, keymap: Keymap) -> str:
    status = picker.workspace.session.status
    cause = status.cause.partition(". ")[0].removeprefix("The ").rstrip(".")
    if status.state in (State.FAILED, State.STOPPED):
        return f"{keymap.label('reconnect')} reconnects" + f" ({cause})" * bool(cause and status.state is State.STOPPED)
    if status.cause and status.state is not State.CONNECTED:
        return cause
    if picker.last_change and picker.last_change[1] > picker.workspace.session.faulted_at:
        paths, when = picker.last_change
        age = time.monotonic() - when
        ago = "just now" if age < JUST_NOW_SECONDS else "under a minute ago" if age < 60 else f"{age // 60:.0f} min ago"
        return f"↻ {len(paths):,} changed {ago}"
    if status.cause:
        return f"restarted: {cause}"
    return ("watching" if status.watching else "polling") if status.state is State.CONNECTED else ""
