"""Every action, in the list and in the reader, with its name in the configuration, its caption and its default keys."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Topic(StrEnum):
    """A heading in the help."""

    EXPLORE = "Explore"
    REVIEW = "Review"
    PICK = "Pick"
    MOVE = "Move"
    SEARCH = "Search"
    PREVIEW = "Preview"
    TREE = "In the tree"
    FIND = "Find"
    COPY = "Copy and open"
    VIEW = "View"
    APP = "App"
    EDIT = "Edit the query"


class Waits(Enum):
    """What an action waits for when it is typed ahead of the rows."""

    NOT = auto()
    FOR_ROWS = auto()  # for their final order too, but only for a moment
    FOR_ORDER = auto()


class Action(StrEnum):
    """Something that a key can do in the list. `ui/app.py` has a handler for each."""

    topic: Topic
    caption: str
    keys: tuple[str, ...]
    waits: Waits

    def __new__(cls, name: str, topic: Topic, caption: str, keys: str = "", waits: Waits = Waits.NOT) -> "Action":
        action = str.__new__(cls, name)
        action._value_ = name
        action.topic, action.caption, action.keys, action.waits = topic, caption, tuple(keys.split()), waits
        return action

    READ = "read", Topic.EXPLORE, "Read the file, on the whole screen", "alt+enter", Waits.FOR_ORDER
    TOGGLE_TREE = "toggle_tree", Topic.EXPLORE, "Show the files as a tree, or flat", "alt+e", Waits.FOR_ROWS
    FOLLOW = "follow", Topic.EXPLORE, "Go to a name's definition", "ctrl+]", Waits.FOR_ORDER
    USES = "uses", Topic.EXPLORE, "List a name's uses, or references", "alt+u", Waits.FOR_ORDER
    USES_OF_CALLER = "uses_of_caller", Topic.EXPLORE, "Among uses, list the caller's own", "alt+h", Waits.FOR_ORDER
    IMPLEMENTATIONS = "implementations", Topic.EXPLORE, "List implementations and overrides", "alt+m", Waits.FOR_ORDER
    OUTLINE = "outline", Topic.EXPLORE, "Outline: the file's definitions", "alt+o", Waits.FOR_ORDER
    LOG = "log", Topic.EXPLORE, "Log: the line's or file's history", "alt+l", Waits.FOR_ORDER
    BLAME = "blame", Topic.EXPLORE, "Blame: who changed each line", "alt+g", Waits.FOR_ROWS
    BACK = "back", Topic.EXPLORE, "Back along the trail", "alt+,"
    FORWARD = "forward", Topic.EXPLORE, "Forward again", "alt+."
    BACK_TO_READER = "back_to_reader", Topic.EXPLORE, "Back to the reader"

    TICK = "tick", Topic.REVIEW, "Tick the file as viewed, or untick", "alt+v", Waits.FOR_ORDER
    TOGGLE_WHITESPACE = "toggle_whitespace", Topic.REVIEW, "Ignore whitespace in diffs, or not", "alt+x"
    CHOOSE_REVIEW = "choose_review", Topic.REVIEW, "Review a branch, tag or stash…"
    CHOOSE_BASE = "choose_base", Topic.REVIEW, "Base: compare with a branch, tag or stash…"
    COMPARE = "compare", Topic.REVIEW, "Compare the two marked commits"

    STEP_IN = "step_in", Topic.TREE, "Open the folder, or read the file", "", Waits.FOR_ORDER
    STEP_OUT = "step_out", Topic.TREE, "Close the folder, or go to its parent", "", Waits.FOR_ORDER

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

    TOGGLE_MODE = "toggle_mode", Topic.SEARCH, "Switch between files and content", "ctrl+t"
    FILES_TAB = "files_tab", Topic.SEARCH, "Files", "alt+1"
    SYMBOLS_TAB = "symbols_tab", Topic.SEARCH, "Symbols", "alt+2"
    TEXT_TAB = "text_tab", Topic.SEARCH, "Text", "alt+3"
    COMMITS_TAB = "commits_tab", Topic.SEARCH, "Commits", "alt+4"
    SMART_TAB = "smart_tab", Topic.SEARCH, "Smart", "alt+5"
    ABOUT_TAB = "about_tab", Topic.SEARCH, "About", "alt+6"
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
    CURSOR_RIGHT = "cursor_right", Topic.EDIT, "Character right; at the end, read", "right"
    WORD_LEFT = "word_left", Topic.EDIT, "Word left", "ctrl+left alt+b"
    WORD_RIGHT = "word_right", Topic.EDIT, "Word right", "ctrl+right alt+f"
    LINE_START = "line_start", Topic.EDIT, "Start of the line", "ctrl+a home"
    LINE_END = "line_end", Topic.EDIT, "End of the line", "ctrl+e end"
    DELETE_LEFT = "delete_left", Topic.EDIT, "Delete left", "backspace"
    DELETE_RIGHT = "delete_right", Topic.EDIT, "Delete right", "delete ctrl+d"
    DELETE_WORD = "delete_word", Topic.EDIT, "Delete the word before", "ctrl+w alt+backspace ctrl+backspace"
    DELETE_TO_START = "delete_to_start", Topic.EDIT, "Delete to the start", "ctrl+u"


class ReaderAction(Enum):
    """Something that a key can do in the reader. One that has the name of an `Action` has that one's keys too."""

    topic: Topic
    caption: str
    keys: tuple[str, ...]

    def __new__(cls, name: str, topic: Topic, caption: str, keys: str = "") -> "ReaderAction":
        action = object.__new__(cls)
        action._value_ = name
        action.topic, action.caption, action.keys = topic, caption, tuple(keys.split())
        return action

    @property
    def in_list(self) -> Action | None:
        return Action.__members__.get(self.name)

    FOLLOW = "follow", Topic.EXPLORE, "Go to the name's definition", "gd"
    USES = "uses", Topic.EXPLORE, "List the name's uses, or references", "gr"
    IMPLEMENTATIONS = "implementations", Topic.EXPLORE, "List implementations and overrides", "gi"
    GO_TO_FILE = "go_to_file", Topic.EXPLORE, "Go to the path, import or link", "gf"
    OUTLINE = "outline", Topic.EXPLORE, "Outline: the file's definitions", "o"
    LOG = "log", Topic.EXPLORE, "Log: the line's history", "gl"
    BLAME = "blame", Topic.EXPLORE, "Blame: who changed each line", "gb"
    DIG = "dig", Topic.EXPLORE, "Dig: the line before its commit", ","
    TOGGLE_TREE = "toggle_tree", Topic.EXPLORE, "Show the file in the tree", "-"
    BACK = "back", Topic.EXPLORE, "Back along the trail", "ctrl+o"
    FORWARD = "forward", Topic.EXPLORE, "Forward again", "tab"
    CLOSE = "close", Topic.EXPLORE, "Back to the list", "escape q"

    TICK = "tick", Topic.REVIEW, "Tick the file as viewed, or untick"
    TOGGLE_WHITESPACE = "toggle_whitespace", Topic.REVIEW, "Ignore whitespace in diffs, or not"
    TOGGLE_SIDES = "toggle_sides", Topic.REVIEW, "Diff side by side, or in one column", "s"

    FIND = "find", Topic.FIND, "Find text", "/"
    FIND_NEXT = "find_next", Topic.FIND, "Find it again", "n"
    FIND_PREVIOUS = "find_previous", Topic.FIND, "Find it again, backwards", "N"
    FIND_NAME = "find_name", Topic.FIND, "Find the name under the cursor", "*"
    NEXT_MATCH = "next_match", Topic.FIND, "Next match of the list, or change"
    PREVIOUS_MATCH = "previous_match", Topic.FIND, "Previous match of the list, or change"

    SELECT = "select", Topic.COPY, "Select lines", "v V"
    COPY_LINES = "copy_lines", Topic.COPY, "Copy the lines", "y"
    COPY_LINK = "copy_link", Topic.COPY, "Copy a permalink to the lines", "Y"
    COPY = "copy", Topic.COPY, "Copy path:line"
    ACCEPT = "accept", Topic.COPY, "Open at the cursor, or print"

    UP = "up", Topic.MOVE, "Line up", "k"
    DOWN = "down", Topic.MOVE, "Line down", "j"
    CURSOR_LEFT = "cursor_left", Topic.MOVE, "Character left", "h"
    CURSOR_RIGHT = "cursor_right", Topic.MOVE, "Character right", "l"
    WORD_LEFT = "word_left", Topic.MOVE, "Previous name", "b"
    WORD_RIGHT = "word_right", Topic.MOVE, "Next name", "w"
    LINE_START = "line_start", Topic.MOVE, "Start of the line", "0"
    TEXT_START = "text_start", Topic.MOVE, "Start of the line's text", "^"
    LINE_END = "line_end", Topic.MOVE, "End of the line", "$"
    PREVIOUS_DEFINITION = "previous_definition", Topic.MOVE, "Previous definition", "{"
    NEXT_DEFINITION = "next_definition", Topic.MOVE, "Next definition", "}"
    HALF_PAGE_UP = "half_page_up", Topic.MOVE, "Half a page up", "ctrl+u"
    HALF_PAGE_DOWN = "half_page_down", Topic.MOVE, "Half a page down", "ctrl+d"
    PAGE_UP = "page_up", Topic.MOVE, "Page up", "ctrl+b"
    PAGE_DOWN = "page_down", Topic.MOVE, "Page down", "ctrl+f space"
    FIRST = "first", Topic.MOVE, "First line", "gg"
    LAST = "last", Topic.MOVE, "Last line", "G"
    GO_TO_LINE = "go_to_line", Topic.MOVE, "Go to a line by its number", ":"

    TOGGLE_DIFF = "toggle_diff", Topic.VIEW, "Git diff, or the whole file"
    TOGGLE_WRAP = "toggle_wrap", Topic.VIEW, "Wrap long lines, or not"
    CENTRE = "centre", Topic.VIEW, "Scroll the cursor to the middle", "zz"
    PREVIEW_UP = "preview_up", Topic.VIEW, "Scroll up"
    PREVIEW_DOWN = "preview_down", Topic.VIEW, "Scroll down"

    HELP = "help", Topic.APP, "Help", "?"
    PALETTE = "palette", Topic.APP, "Command palette"
    RECONNECT = "reconnect", Topic.APP, "Reconnect and refresh"
    STATUS = "status", Topic.APP, "Status"
    CHOOSE_THEME = "choose_theme", Topic.APP, "Theme…"
    SUSPEND = "suspend", Topic.APP, "Suspend to the shell"
    QUIT = "quit", Topic.APP, "Quit"


class OwnAction(NamedTuple):
    """Names a command from the user's configuration."""

    name: str
