"""Every action, with its name in the configuration, its caption and its default keys; and how keys are spelled."""

import re
from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple

MODIFIERS = ("alt", "ctrl", "shift")
NAMED_KEYS = (
    "backspace", "delete", "down", "end", "enter", "escape", "home", "insert", "left", "pagedown", "pageup",
    "right", "space", "tab", "up", *(f"f{number}" for number in range(1, 25)),
)  # fmt: skip
WITH_PUNCTUATION = ("ctrl+/", "ctrl+]", "alt+,", "alt+.")
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown", "del": "delete"}
# What terminals report for keys that have a plainer name.
_REPORTED = {
    "ctrl+underscore": "ctrl+/", "ctrl+slash": "ctrl+/", "ctrl+@": "ctrl+space",
    "ctrl+right_square_bracket": "ctrl+]", "alt+comma": "alt+,", "alt+full_stop": "alt+.",
    "ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter",
}  # fmt: skip
# What older terminals send for these chords, and so what they do unless they are bound.
_SENT_AS = {
    "shift+enter": "enter", "ctrl+enter": "enter", "ctrl+tab": "tab", "shift+escape": "escape",
    "ctrl+backspace": "backspace", "ctrl+7": "ctrl+/", "ctrl+minus": "ctrl+/", "ctrl+5": "ctrl+]",
    "ctrl+2": "ctrl+space",
}  # fmt: skip
_LABELS = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn", "up": "↑", "down": "↓", "left": "←", "right": "→"}


class Topic(StrEnum):
    """A heading in the help."""

    PICK = "Pick"
    MOVE = "Move"
    SEARCH = "Search"
    EXPLORE = "Explore"
    PREVIEW = "Preview"
    APP = "App"
    EDIT = "Edit the query"


class Waits(Enum):
    """What an action waits for when it is typed ahead of the rows."""

    NOT = auto()
    FOR_ROWS = auto()  # for their final order too, but only for a moment
    FOR_ORDER = auto()


class Action(StrEnum):
    """Something that a key can do. `ui/app.py` has a handler for each."""

    topic: Topic
    caption: str
    keys: tuple[str, ...]
    waits: Waits

    def __new__(cls, name: str, topic: Topic, caption: str, keys: str = "", waits: Waits = Waits.NOT) -> "Action":
        action = str.__new__(cls, name)
        action._value_ = name
        action.topic, action.caption, action.keys, action.waits = topic, caption, tuple(keys.split()), waits
        return action

    ACCEPT = "accept", Topic.PICK, "Open, or print", "enter", Waits.FOR_ORDER
    OPEN_AND_QUIT = "open_and_quit", Topic.PICK, "Open and quit", "ctrl+o", Waits.FOR_ORDER
    MARK = "mark", Topic.PICK, "Mark and move down", "tab", Waits.FOR_ORDER
    MARK_ALL = "mark_all", Topic.PICK, "Mark every row, or unmark", "alt+a", Waits.FOR_ORDER
    CLEAR_MARKS = "clear_marks", Topic.PICK, "Clear the marks"
    QUICKFIX = "quickfix", Topic.PICK, "Send marks or all rows to quickfix", "ctrl+q", Waits.FOR_ORDER
    COPY = "copy", Topic.PICK, "Copy path:line", "ctrl+y", Waits.FOR_ORDER
    QUIT = "quit", Topic.PICK, "Close the second query, or quit", "escape ctrl+c"

    UP = "up", Topic.MOVE, "Previous row", "up ctrl+p ctrl+k", Waits.FOR_ROWS
    DOWN = "down", Topic.MOVE, "Next row", "down ctrl+n ctrl+j", Waits.FOR_ROWS
    PAGE_UP = "page_up", Topic.MOVE, "Previous page", "pageup", Waits.FOR_ROWS
    PAGE_DOWN = "page_down", Topic.MOVE, "Next page", "pagedown", Waits.FOR_ROWS
    PREVIOUS_FILE = "previous_file", Topic.MOVE, "Previous file", "alt+up", Waits.FOR_ROWS
    NEXT_FILE = "next_file", Topic.MOVE, "Next file", "alt+down", Waits.FOR_ROWS
    FIRST = "first", Topic.MOVE, "First row", "ctrl+home", Waits.FOR_ROWS
    LAST = "last", Topic.MOVE, "Last row", "ctrl+end", Waits.FOR_ROWS
    BACK = "back", Topic.MOVE, "Back to the earlier list", "alt+,"
    FORWARD = "forward", Topic.MOVE, "Forward to the later list", "alt+."

    TOGGLE_MODE = "toggle_mode", Topic.SEARCH, "Switch between files and content", "ctrl+t"
    NEXT_MODE = "next_mode", Topic.SEARCH, "Next tab", "shift+tab"
    PREVIOUS_MODE = "previous_mode", Topic.SEARCH, "Previous tab"
    NEXT_MATCHING = "next_matching", Topic.SEARCH, "Match: literal, regex, any, fuzzy", "alt+r"
    NARROW = "narrow", Topic.SEARCH, "Narrow the rows with a second query", "ctrl+f"
    NARROW_TO_FILE = "narrow_to_file", Topic.SEARCH, "Search only the row's file, or undo", "alt+s", Waits.FOR_ORDER
    NARROW_TO_FOLDER = "narrow_to_folder", Topic.SEARCH, "Narrow to the row's folder, or undo", "alt+d", Waits.FOR_ORDER
    NARROW_TO_CWD = "narrow_to_cwd", Topic.SEARCH, "Narrow to the working directory, or undo"
    TOGGLE_CASE = "toggle_case", Topic.SEARCH, "Case: smart, sensitive, ignore", "alt+c"
    TOGGLE_WORD = "toggle_word", Topic.SEARCH, "Whole words", "alt+w"
    TOGGLE_IGNORED = "toggle_ignored", Topic.SEARCH, "Include ignored files", "alt+i"
    TOGGLE_VERBATIM = "toggle_verbatim", Topic.SEARCH, "Verbatim: read no filters in the query"
    NEXT_OUTPUT = "next_output", Topic.SEARCH, "Rows: lines, files, counts"
    CHOOSE_CONTEXT = "choose_context", Topic.SEARCH, "Context lines…"
    HISTORY = "history", Topic.SEARCH, "Earlier queries", "ctrl+r"

    FOLLOW = "follow", Topic.EXPLORE, "Go to a name's definition", "ctrl+]", Waits.FOR_ORDER
    USES = "uses", Topic.EXPLORE, "List a name's uses", "alt+u", Waits.FOR_ORDER
    OUTLINE = "outline", Topic.EXPLORE, "List the file's definitions", "alt+o", Waits.FOR_ORDER
    LOG = "log", Topic.EXPLORE, "List the line's or file's commits", "alt+l", Waits.FOR_ORDER
    BLAME = "blame", Topic.EXPLORE, "Who changed each line", "alt+g", Waits.FOR_ROWS

    PREVIEW_UP = "preview_up", Topic.PREVIEW, "Scroll the preview up", "shift+up"
    PREVIEW_DOWN = "preview_down", Topic.PREVIEW, "Scroll the preview down", "shift+down"
    NEXT_MATCH = "next_match", Topic.PREVIEW, "Next match or change", "alt+n", Waits.FOR_ROWS
    PREVIOUS_MATCH = "previous_match", Topic.PREVIEW, "Previous match or change", "alt+p", Waits.FOR_ROWS
    TOGGLE_DIFF = "toggle_diff", Topic.PREVIEW, "Git diff", "ctrl+g"
    TOGGLE_WRAP = "toggle_wrap", Topic.PREVIEW, "Wrap long lines", "alt+z"
    TOGGLE_PREVIEW = "toggle_preview", Topic.PREVIEW, "Hide or show the preview", "ctrl+/"

    HELP = "help", Topic.APP, "Help", "f1"
    PALETTE = "palette", Topic.APP, "Command palette", "ctrl+x f2"
    RECONNECT = "reconnect", Topic.APP, "Reconnect and refresh", "ctrl+l"
    STATUS = "status", Topic.APP, "Status"
    STOP = "stop", Topic.APP, "Stop the server"
    RESCAN = "rescan", Topic.APP, "Rescan the repository"
    CHOOSE_REPOSITORY = "choose_repository", Topic.APP, "Switch repository…"
    CHOOSE_SERVER = "choose_server", Topic.APP, "Switch server…"
    CHOOSE_THEME = "choose_theme", Topic.APP, "Theme…"
    CLEAR_HISTORY = "clear_history", Topic.APP, "Clear history…"
    SUSPEND = "suspend", Topic.APP, "Suspend to the shell", "ctrl+z"

    CURSOR_LEFT = "cursor_left", Topic.EDIT, "Character left", "left ctrl+b"
    CURSOR_RIGHT = "cursor_right", Topic.EDIT, "Character right", "right"
    WORD_LEFT = "word_left", Topic.EDIT, "Word left", "ctrl+left alt+b"
    WORD_RIGHT = "word_right", Topic.EDIT, "Word right", "ctrl+right alt+f"
    LINE_START = "line_start", Topic.EDIT, "Start of the line", "ctrl+a home"
    LINE_END = "line_end", Topic.EDIT, "End of the line", "ctrl+e end"
    DELETE_LEFT = "delete_left", Topic.EDIT, "Delete left", "backspace"
    DELETE_RIGHT = "delete_right", Topic.EDIT, "Delete right", "delete ctrl+d"
    DELETE_WORD = "delete_word", Topic.EDIT, "Delete the word before", "ctrl+w alt+backspace ctrl+backspace"
    DELETE_TO_START = "delete_to_start", Topic.EDIT, "Delete to the start", "ctrl+u"


class OwnAction(NamedTuple):
    """Names a command from the user's configuration."""

    name: str


class Keymap:
    """Maps keys to actions. Rebound keys replace an action's defaults, and are taken from the actions that had them."""

    def __init__(self, rebound: Mapping[str, tuple[str, ...]], own: Mapping[str, str]) -> None:
        self._actions: dict[str, Action | OwnAction] = {}
        for action in sorted(Action, key=lambda action: action in rebound):
            self._actions |= dict.fromkeys(rebound.get(action, action.keys), action)
        self._actions |= {key: OwnAction(name) for name, key in own.items()}

    def action_for(self, reported: str) -> Action | OwnAction | None:
        return self._actions.get(_REPORTED.get(reported, reported)) or self._actions.get(_SENT_AS.get(reported, ""))

    def labels(self, action: Action | OwnAction) -> list[str]:
        keys = [key for key, bound in self._actions.items() if bound == action]
        return ["+".join(_LABELS.get(part, part.capitalize()) for part in key.split("+")) for key in keys]

    def label(self, action: Action) -> str:
        """Names one way to run the action, for use in a sentence."""
        return next(iter(self.labels(action)), f"“{action.caption}” in the palette")


def parse_key(typed: str) -> str:
    """Returns the key's one spelling. Raises `ValueError` for what is no key, or would be typed into the query."""
    *modifiers, key = re.split(r"[+-]", typed.strip().lower())
    key = _SPELLINGS.get(key, key)
    spelled = "+".join([*sorted(set(modifiers)), key])
    is_character = re.fullmatch(r"[a-z0-9]|space", key) is not None
    if not set(modifiers) <= set(MODIFIERS) or not (is_character or key in NAMED_KEYS or spelled in WITH_PUNCTUATION):
        raise ValueError(f"{typed!r} is not a key")
    if is_character and not set(modifiers) - {"shift"}:
        raise ValueError(f"{typed!r} types into the query; add ctrl+ or alt+")
    return _REPORTED.get(spelled, spelled)
