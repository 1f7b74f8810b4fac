"""Every setting, its default, and what counts as a valid value."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fff_tui.config.actions import Action
from fff_tui.config.keys import MODIFIERS, NAMED_KEYS, Keymap, parse_key
from fff_tui.engine.status import SERVERS
from fff_tui.query.options import MAX_CONTEXT, Case, Mode
from fff_tui.runtime.programs import split_command
from fff_tui.sources.table import MODES

LAYOUTS = ("auto", "right", "below", "hidden")
THEMES = (
    "dark", "light", "terminal", "catppuccin-latte", "catppuccin-mocha", "dracula", "gruvbox", "monokai", "nord",
    "rose-pine", "rose-pine-dawn", "solarized-dark", "solarized-light", "tokyo-night",
)  # fmt: skip
MAX_PAGE_SIZE = 10_000


class UserAction(NamedTuple):
    key: str | None
    command: tuple[str, ...]
    terminal: bool
    wait: bool


@dataclass(frozen=True)
class Settings:
    server: str = "auto"
    mode: str = Mode.FILES
    case: str = Case.SMART
    word: bool = False
    page_size: int = 200
    context: int = 0
    excludes: tuple[str, ...] = ()
    base: str = ""
    theme: str = "dark"
    layout: str = "auto"
    wrap: bool = False
    editor: str = ""
    history: bool = True
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    actions: dict[str, UserAction] = field(default_factory=dict)

    @property
    def keymap(self) -> Keymap:
        return Keymap(self.keys, {name: action.key for name, action in self.actions.items() if action.key})


class BadValue(ValueError):
    """`below` is the rest of the key, for a value inside a table."""

    def __init__(self, problem: str, below: str = "") -> None:
        super().__init__(problem)
        self.below = below


def nearest(typed: object, valid: Iterable[str]) -> str:
    import difflib

    names = {name.lower(): name for name in valid}
    return f"The nearest valid name is {names[difflib.get_close_matches(str(typed).lower(), list(names), 1, 0)[0]]}."


def _one_of(names: Iterable[str]) -> Callable[[Any], str]:
    valid = [str(name) for name in names]

    def check(value: Any) -> str:
        if value not in valid:
            raise BadValue(f"{value!r} is not one of {', '.join(valid)}. {nearest(value, valid)}")
        return str(value)

    return check


def _between(least: int, most: int) -> Callable[[Any], int]:
    def check(value: Any) -> int:
        if type(value) is not int or not least <= value <= most:
            raise BadValue(f"{value!r} is not a whole number from {least} to {most}.")
        return value

    return check


def _boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise BadValue(f"{value!r} is neither true nor false.")
    return value


def _string(value: Any) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise BadValue(f"{value!r} is not a string with something in it.")
    return value


def _strings(value: Any) -> tuple[str, ...]:
    return tuple(map(_string, value if isinstance(value, list) else [value]))


def _server(value: Any) -> str:
    if os.sep in _string(value) or "/" in value:
        return os.path.expanduser(str(value))
    if value.startswith(("fff-mcp", "fff-tui-server")) or os.path.isfile(value):
        return str(value)
    if value not in SERVERS:
        raise BadValue(f"{value!r} is not a path, nor one of {', '.join(SERVERS)}. {nearest(value, SERVERS)}")
    return str(value)


def _command(value: Any) -> tuple[str, ...]:
    try:
        words = _strings(value) if isinstance(value, list) else tuple(split_command(_string(value)))
    except BadValue:
        raise
    except ValueError as error:
        raise BadValue(f"{value!r} cannot be split into words: {error}.") from error
    if not words:
        raise BadValue("The command is empty.")
    return words


def _editor(value: Any) -> str:
    _command(_string(value))
    return str(value)


def _key(value: Any) -> str:
    try:
        return parse_key(_string(value))
    except ValueError as error:
        plain = [name for name in NAMED_KEYS if name != "space"]
        modified = [f"{m}+{key}" for m in MODIFIERS[:2] for key in (*"abcdefghijklmnopqrstuvwxyz", *NAMED_KEYS)]
        raise BadValue(f"{str(error).rstrip('.')}. {nearest(value, plain + modified)}") from error


def check_table(value: Any, checks: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadValue(f"{value!r} is not a table.")
    checked = {}
    for name, item in value.items():
        if name not in checks:
            raise BadValue(f"Unknown key. {nearest(name, checks)}", name)
        try:
            checked[name] = checks[name](item)
        except BadValue as error:
            raise BadValue(str(error), ".".join(filter(None, (name, error.below)))) from error
    return checked


def _keys(value: Any) -> dict[str, tuple[str, ...]]:
    return check_table(value, dict.fromkeys(map(str, Action), lambda keys: tuple(map(_key, _strings(keys)))))


def _user_action(value: Any) -> UserAction:
    table = check_table(value, {"key": _key, "command": _command, "terminal": _boolean, "wait": _boolean})
    if "command" not in table:
        raise BadValue("An action needs a command.", "command")
    return UserAction(table.get("key"), table["command"], table.get("terminal", True), table.get("wait", True))


def _user_actions(value: Any) -> dict[str, UserAction]:
    return check_table(value, dict.fromkeys(value if isinstance(value, dict) else (), _user_action))


# A repository is not trusted, so its file may set only these.
SEARCH_CHECKS: dict[str, Callable[[Any], Any]] = {
    "mode": _one_of(MODES),
    "case": _one_of(Case),
    "word": _boolean,
    "page_size": _between(1, MAX_PAGE_SIZE),
    "context": _between(0, MAX_CONTEXT),
    "excludes": _strings,
    "base": _string,
}
SIMPLE_CHECKS = SEARCH_CHECKS | {
    "server": _server,
    "theme": _one_of(THEMES),
    "layout": _one_of(LAYOUTS),
    "wrap": _boolean,
    "editor": _editor,
    "history": _boolean,
}
CHECKS = SIMPLE_CHECKS | {"keys": _keys, "actions": _user_actions}
