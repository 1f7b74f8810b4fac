"""Every action, and the keys that run it."""

import re
from typing import NamedTuple


class Action(NamedTuple):
    name: str
    title: str
    keys: tuple[str, ...] = ()
    needs_rows: bool = False  # it waits until the list answers the query


def _action(name: str, title: str, keys: str = "", *, needs_rows: bool = False) -> Action:
    return Action(name, title, tuple(keys.split()), needs_rows)


EDITING = "Edit the query"
GROUPS = {
    "Pick": [
        _action("accept", "Open, or print", "enter", needs_rows=True),
        _action("open_and_quit", "Open and quit", "ctrl+o", needs_rows=True),
        _action("mark", "Mark and move down", "tab", needs_rows=True),
        _action("clear_marks", "Clear the marks"),
        _action("quickfix", "Send marks or all rows to quickfix", "ctrl+q", needs_rows=True),
        _action("copy", "Copy path:line", "ctrl+y", needs_rows=True),
        _action("quit", "Quit", "escape ctrl+c"),
    ],
    "Move": [
        _action("up", "Previous row", "up ctrl+p ctrl+k", needs_rows=True),
        _action("down", "Next row", "down ctrl+n ctrl+j", needs_rows=True),
        _action("page_up", "Previous page", "pageup", needs_rows=True),
        _action("page_down", "Next page", "pagedown", needs_rows=True),
    ],
    "Search": [
        _action("toggle_mode", "Switch between files and content", "ctrl+t"),
        _action("next_mode", "Next mode", "shift+tab"),
        _action("narrow", "Narrow the rows with a second query", "ctrl+f"),
        _action("narrow_to_folder", "Narrow to the row's folder, or undo", "alt+d", needs_rows=True),
        _action("narrow_to_cwd", "Narrow to the working directory, or undo"),
        _action("toggle_case", "Case: smart, sensitive, ignore", "alt+c"),
        _action("toggle_word", "Whole words", "alt+w"),
        _action("toggle_ignored", "Include ignored files", "alt+i"),
        _action("toggle_verbatim", "Verbatim: read no filters in the query"),
        _action("next_output", "Rows: lines, files, counts"),
        _action("choose_context", "Context lines…"),
        _action("history", "Earlier queries", "ctrl+r"),
    ],
    "Preview": [
        _action("preview_up", "Scroll the preview up", "shift+up"),
        _action("preview_down", "Scroll the preview down", "shift+down"),
        _action("next_match", "Next match or change", "alt+n"),
        _action("previous_match", "Previous match or change", "alt+p"),
        _action("toggle_diff", "Git diff", "ctrl+g"),
        _action("toggle_wrap", "Wrap long lines", "alt+z"),
        _action("toggle_preview", "Hide or show the preview", "ctrl+/"),
    ],
    "App": [
        _action("help", "Help", "f1"),
        _action("palette", "Command palette", "ctrl+x f2"),
        _action("reconnect", "Reconnect and refresh", "ctrl+l"),
        _action("status", "Status"),
        _action("stop", "Stop the server"),
        _action("rescan", "Rescan the repository"),
        _action("choose_repository", "Switch repository…"),
        _action("choose_server", "Switch server…"),
        _action("choose_theme", "Theme…"),
        _action("clear_history", "Clear history…"),
        _action("suspend", "Suspend to the shell", "ctrl+z"),
    ],
    EDITING: [
        _action("cursor_left", "Character left", "left ctrl+b"),
        _action("cursor_right", "Character right", "right"),
        _action("word_left", "Word left", "ctrl+left alt+b"),
        _action("word_right", "Word right", "ctrl+right alt+f"),
        _action("line_start", "Start of the line", "ctrl+a home"),
        _action("line_end", "End of the line", "ctrl+e end"),
        _action("delete_left", "Delete left", "backspace"),
        _action("delete_right", "Delete right", "delete ctrl+d"),
        _action("delete_word", "Delete the word before", "ctrl+w alt+backspace"),
        _action("delete_to_start", "Delete to the start", "ctrl+u"),
    ],
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
EDITING_ACTIONS = frozenset(action.name for action in GROUPS[EDITING])

MODIFIERS = ("alt", "ctrl", "shift")
NAMED_KEYS = (
    "backspace", "delete", "down", "end", "enter", "escape", "home", "insert", "left", "pagedown", "pageup",
    "right", "space", "tab", "up", *(f"f{number}" for number in range(1, 25)),
)  # fmt: skip
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown", "del": "delete"}
# What terminals report for keys that have a plainer name.
_REPORTED = {
    "ctrl+underscore": "ctrl+/", "ctrl+slash": "ctrl+/", "ctrl+@": "ctrl+space",
    "ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter",
}  # fmt: skip
_LABELS = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn", "up": "↑", "down": "↓", "left": "←", "right": "→"}


def parse_key(typed: str) -> str:
    """The key's one spelling. Raises `ValueError` for what is no key, or would be typed into the query."""
    *modifiers, key = re.split(r"[+-]", typed.strip().lower())
    key = _SPELLINGS.get(key, key)
    spelled = "+".join([*sorted(set(modifiers)), key])
    is_character = re.fullmatch(r"[a-z0-9]|space", key) is not None
    if not set(modifiers) <= set(MODIFIERS) or not (is_character or key in NAMED_KEYS or spelled == "ctrl+/"):
        raise ValueError(f"{typed!r} is not a key")
    if is_character and not set(modifiers) - {"shift"}:
        raise ValueError(f"{typed!r} types into the query; add ctrl+ or alt+")
    return _REPORTED.get(spelled, spelled)


class Keymap:
    """An action's own keys replace its defaults, and are taken from the actions that had them."""

    def __init__(self, rebound: dict[str, tuple[str, ...]]) -> None:
        defaults = {action.name: action.keys for action in ACTIONS.values() if action.name not in rebound}
        self._actions = {key: name for name, keys in (defaults | rebound).items() for key in keys}

    def action_for(self, reported: str) -> str | None:
        return self._actions.get(_REPORTED.get(reported, reported))

    def labels(self, action: str) -> list[str]:
        keys = [key for key, name in self._actions.items() if name == action]
        return ["+".join(_LABELS.get(part, part.capitalize()) for part in key.split("+")) for key in keys]

    def label(self, action: str) -> str:
        """One way to run the action, for use in a sentence."""
        return next(iter(self.labels(action)), f"“{ACTIONS[action].title}” in the palette")
