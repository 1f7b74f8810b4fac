"""The sentences and labels that describe the picker's state."""

import math
import time
from typing import NamedTuple

from fff_tui.config.actions import Action
from fff_tui.config.keys import Keymap
from fff_tui.engine.status import State
from fff_tui.model.actions import other_side
from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.query.options import FilesOf, Mode
from fff_tui.repo.git import ONLY_UNCOMPARED, UNCOMPARED, UNTRACKED
from fff_tui.sources.rows import FileRow, MatchRow, PlaceRow, SymbolRow
from fff_tui.sources.table import SOURCES, TABS
from fff_tui.text import counted

JUST_NOW_SECONDS = 10
BAR_CELLS = 12
MOST_HINTS = 3
FILTERED = ("*.py !tests/ …", "filters go first")
EXAMPLES: dict[str, list[tuple[str, str]]] = {
    Mode.SYMBOLS: [
        ("get_user", "whole, or a part; typos are fine"),
        ("Cart.total", "a member"),
        ("models.py@", "a file's outline"),
    ],
    Mode.TEXT: [("def main(", "spaces and signs count"), FILTERED, ("git:modified …", "only in changed files")],
    Mode.REGEX: [(r"def \w+_view\(", "ripgrep's syntax"), FILTERED],
    Mode.ANY: [('TODO FIXME "not done"', "any one of them"), FILTERED],
    Mode.FUZZY: [("retrun reponse", "all the words, typos included"), FILTERED],
}


class Sight(NamedTuple):
    """What the panes show, as far as the hints depend on it."""

    marks_in_view: int
    has_labels: bool
    shows_blame: bool


class Hint(NamedTuple):
    key: str
    effect: str
    is_urgent: bool = False


def git_state(state: str) -> tuple[str, str]:
    """A letter and a word for Git's two-letter status."""
    if state == UNTRACKED:
        return "?", "untracked"
    if state == "UU":
        return "U", "in conflict"
    if state[0] == "A" or state[1] == "A":
        return "A", "added"
    if state == ONLY_UNCOMPARED:
        return UNCOMPARED, "touched, and cannot be compared"
    return ("S", "staged") if state[1] in (".", UNCOMPARED) else ("M", "modified")


def list_title(picker: Picker, *, is_slow: bool) -> str:
    results, listing = picker.results, picker.listing
    if picker.phase is Phase.SEARCHING and is_slow:
        return picker.activity or "searching…"
    if listing.prompt:
        return ""
    if not results:
        return "no match" if results.total == 0 else ""
    parts = [results.reading] if results.reading else []
    if listing.gaps.is_approximate:
        parts.append("approximate")
    parts.append(_position(picker))
    if not picker.phase.is_final:
        parts += [picker.activity or "searching…"] if is_slow else []
    elif results.shortfall:
        parts.append("incomplete")
    elif not results.done:
        parts.append(_page(picker))
    return " · ".join(parts)


def _page(picker: Picker) -> str:
    size, total = picker.options.page_size, picker.results.total
    page = f"page {picker.number // size + 1}"
    if total is None:
        return f"{page} · more ↓"
    return f"{page}/{math.ceil(total / size):,}"


def placeholder(picker: Picker) -> str:
    if isinstance(picker.request.question, FilesOf):
        return "narrow this commit's files"
    return "narrow this outline" if picker.listing.is_outline else SOURCES[picker.options.mode].placeholder


def _position(picker: Picker) -> str:
    """No total is shown while it could still change."""
    results, position = picker.results, f"{picker.number + 1:,} of"
    if results.total is None or picker.phase is Phase.SETTLING:
        return f"{position} {results.total or len(results):,}+"
    if results.file_count is None:
        return f"{position} {results.total:,}"
    return f"{position} {results.total:,} in {counted(results.file_count, 'file')}"


def list_subtitle(picker: Picker, keymap: Keymap) -> str:
    parts = [f"{len(picker.marks):,} marked"] if picker.marks else []
    if unsearched := picker.listing.gaps.unsearched:
        parts.append(f"{unsearched} skipped")
    if picker.results:
        parts += _advice(picker, keymap)
    return " · ".join(parts)


def _advice(picker: Picker, keymap: Keymap) -> list[str]:
    return [f"{advice.finding}; {keymap.label(advice.action)} {advice.effect}" for advice in picker.advice]


def empty_list(picker: Picker, keymap: Keymap) -> list[str]:
    """What an empty list means, and what was left out of the search."""
    results, listing, request = picker.results, picker.listing, picker.request
    if picker.problem or results.shortfall:
        return ["This query cannot be run." if picker.problem else "The search did not finish."]
    if picker.phase is not Phase.COMPLETE:
        return []
    if picker.listing.prompt:
        return [picker.listing.prompt]
    lines = ["No match."]
    if listing.empty_reason:
        lines.append(listing.empty_reason)
    if filters := listing.filters:
        lines.append(f"Filters: {' '.join(map(str, filters))}")
    if request.narrow.strip():
        lines.append(f"Narrowed to rows with {request.narrow}")
    lines += [f"{advice}." for advice in _advice(picker, keymap)]
    if unsearched := listing.gaps.unsearched:
        lines.append(f"Skipped {unsearched}; Status, in the palette, says why.")
    return lines


def examples(picker: Picker) -> list[tuple[str, str]]:
    is_waiting_for_text = picker.phase is Phase.COMPLETE and picker.listing.prompt and not picker.request.text
    return EXAMPLES.get(picker.options.mode, []) if is_waiting_for_text else []


def hints(picker: Picker, keymap: Keymap, sight: Sight) -> list[Hint]:
    """The most useful first, and the help last."""
    if sight.has_labels:
        return [Hint("", "type a name's label", is_urgent=True), Hint(keymap.label(Action.QUIT), "cancels")]
    options, row = picker.options, picker.row
    opens, has_jumped = row and row.opens, picker.request.question
    offers: list[tuple[Action, str, object]] = [
        (Action.QUIT, "closes", picker.fields.narrow),
        (Action.LOG, "this line's commit", sight.shows_blame and not opens),
        (Action.BACK, "back", picker.jumps.earlier and has_jumped),
        (Action.ACCEPT, "its files", isinstance(opens, FilesOf)),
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
    if hidden := len(picker.marks) - sight.marks_in_view:
        effect = f"takes {counted(len(picker.marks), 'mark')}, {hidden:,} out of view"
        found.insert(0, Hint(keymap.label(Action.ACCEPT), effect, is_urgent=True))
    return found[:MOST_HINTS] + [Hint(key, "help") for key in keymap.labels(Action.HELP)[:1]]


def problem(picker: Picker, keymap: Keymap) -> str:
    status = picker.health.status
    text = picker.problem or picker.results.shortfall or picker.health.watcher_problem
    if status.state is State.FAILED and text in ("", status.cause):
        return f"{keymap.label(Action.RECONNECT)} reconnects. {status.cause}"
    return text or ("" if status.state is State.CONNECTED else picker.health.server_notice)


def connection(picker: Picker) -> str:
    status = picker.health.status
    if status.state is State.DOWNLOADING:
        filled = round(status.downloaded * BAR_CELLS)
        return f"downloading {'█' * filled}{'░' * (BAR_CELLS - filled)} {status.downloaded:.0%}"
    if status.state is State.INDEXING and status.scanned:
        return f"indexing {status.scanned:,}"
    return "restarting" if status.state is State.STARTING and status.cause else status.state


def activity(picker: Picker, keymap: Keymap) -> str:
    status = picker.health.status
    cause = status.cause.partition(". ")[0].removeprefix("The ").rstrip(".")
    if status.state in (State.FAILED, State.STOPPED):
        reason = f" ({cause})" if cause and status.state is State.STOPPED else ""
        return f"{keymap.label(Action.RECONNECT)} reconnects{reason}"
    if status.cause and status.state is not State.CONNECTED:
        return cause
    if last_change := picker.health.last_change:
        paths, when = last_change
        age = time.monotonic() - when
        ago = "just now" if age < JUST_NOW_SECONDS else "under a minute ago" if age < 60 else f"{age // 60:.0f} min ago"
        return f"↻ {len(paths):,} changed {ago}"
    if status.watch_fault:
        return f"polling: {status.watch_fault}"
    if status.cause:
        return f"restarted: {cause}"
    return ("watching" if status.watching else "polling") if status.state is State.CONNECTED else ""
