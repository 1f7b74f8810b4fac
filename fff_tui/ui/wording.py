"""The sentences and labels that describe the picker's state."""

import time

from fff_tui.config.actions import Action
from fff_tui.config.keys import Keymap
from fff_tui.engine.status import State
from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.repo.git import UNTRACKED
from fff_tui.text import counted

JUST_NOW_SECONDS = 10
BAR_CELLS = 12


def git_state(state: str) -> tuple[str, str]:
    """A letter and a word for Git's two-letter status."""
    if state == UNTRACKED:
        return "?", "untracked"
    if state == "UU":
        return "U", "in conflict"
    if state[0] == "A" or state[1] == "A":
        return "A", "added"
    return ("S", "staged") if state[1] == "." else ("M", "modified")


def list_title(picker: Picker, *, is_slow: bool) -> str:
    results = picker.results
    if is_slow and picker.phase is Phase.SEARCHING:
        return "searching…"
    if not results.search or picker.hint:
        return ""
    if not results:
        return "no match" if results.total == 0 else ""
    total = f"{len(results):,}+" if results.total is None else f"{results.total:,}"
    parts = [f"{picker.selection.number + 1:,} of {total}"]
    if results.search.is_approximate:
        parts.insert(0, f"{results.reading.label} · approximate" if results.reading else "approximate")
    if (pages := results.search.progress.pages) > 1 or not results.done:
        parts.append(f"page {max(1, pages)}")
    if not (results.done and picker.phase.is_final):
        parts.append("more ↓" if picker.is_loaded else "searching…")
    return " · ".join([*parts, "incomplete"] if results.shortfall else parts)


def list_subtitle(picker: Picker) -> str:
    parts = [f"{len(picker.marks):,} marked"] if picker.marks else []
    if skipped := picker.results.skipped:
        parts.append(f"{counted(len(skipped), 'path')} skipped")
    return " · ".join(parts)


def empty_list(picker: Picker, keymap: Keymap) -> list[str]:
    """What an empty list means, and what was left out of the search."""
    results, request = picker.results, picker.request
    if picker.problem or results.shortfall:
        return ["The search did not finish."]
    if picker.phase is not Phase.COMPLETE or picker.hint:
        return [picker.hint] if picker.phase is Phase.COMPLETE else []
    lines = ["No match.", ""]
    if filters := results.filters:
        lines.append(f"Filters: {' '.join(map(str, filters))}")
    if request.narrow.strip():
        lines.append(f"Narrowed to rows with {request.narrow}")
    if not request.options.no_ignore:
        lines.append(f"Ignored files were left out; {keymap.label(Action.TOGGLE_IGNORED)} adds them.")
    if skipped := results.skipped:
        lines.append(f"Skipped {counted(len(skipped), 'path')}; Status, in the palette, says why.")
    return lines


def problem(picker: Picker, keymap: Keymap) -> str:
    status = picker.project.engine.status
    text = picker.problem or picker.results.shortfall or picker.project.watcher.problem
    if status.state is State.FAILED and text in ("", status.cause):
        return f"{keymap.label(Action.RECONNECT)} reconnects. {status.cause}"
    server = picker.project.engine.session.server
    return text or (server.notice if server and status.state is not State.CONNECTED else "")


def connection(picker: Picker) -> str:
    status = picker.project.engine.status
    if status.state is State.DOWNLOADING:
        filled = round(status.downloaded * BAR_CELLS)
        return f"downloading {'█' * filled}{'░' * (BAR_CELLS - filled)} {status.downloaded:.0%}"
    if status.state is State.INDEXING and status.scanned:
        return f"indexing {status.scanned:,}"
    return "restarting" if status.state is State.STARTING and status.cause else status.state


def activity(picker: Picker, keymap: Keymap) -> str:
    status = picker.project.engine.status
    cause = status.cause.partition(". ")[0].removeprefix("The ").rstrip(".")
    if status.state in (State.FAILED, State.STOPPED):
        reason = f" ({cause})" if cause and status.state is State.STOPPED else ""
        return f"{keymap.label(Action.RECONNECT)} reconnects{reason}"
    if status.cause and status.state is not State.CONNECTED:
        return cause
    if picker.last_change and picker.last_change[1] > picker.project.engine.session.faulted_at:
        paths, when = picker.last_change
        age = time.monotonic() - when
        ago = "just now" if age < JUST_NOW_SECONDS else "under a minute ago" if age < 60 else f"{age // 60:.0f} min ago"
        return f"↻ {len(paths):,} changed {ago}"
    if status.watch_fault:
        return f"polling: {status.watch_fault}"
    if status.cause:
        return f"restarted: {cause}"
    return ("watching" if status.watching else "polling") if status.state is State.CONNECTED else ""
