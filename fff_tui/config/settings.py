"""Every setting: its default, what counts as a valid value, and where it is read from."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fff_tui.config.actions import Action, ReaderAction
from fff_tui.config.choices import LAYOUTS, THEMES
from fff_tui.config.keymap import MODIFIERS, NAMED_KEYS, Keymap, parse_key, parse_reader_key
from fff_tui.engine.status import SERVERS
from fff_tui.errors import UserError
from fff_tui.query.options import MAX_CONTEXT, Case, Mode
from fff_tui.repo import disk
from fff_tui.runtime import locations
from fff_tui.runtime.processes import split_command
from fff_tui.sources.table import MODES

MAX_PAGE_SIZE = 10_000
VARIABLE_PREFIX = "FFF_TUI_"
MAX_CONFIG_BYTES = disk.MIB
BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


class UserAction(NamedTuple):
    """A command of the user's own, from the `actions` table."""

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
    side_by_side: bool = False
    editor: str = ""
    history: bool = True
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reader_keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    actions: dict[str, UserAction] = field(default_factory=dict)

    @property
    def keymap(self) -> Keymap:
        own = {name: action.key for name, action in self.actions.items() if action.key}
        return Keymap(self.keys, own, self.reader_keys)


@dataclass(frozen=True)
class SettingsLoader:
    """Reads settings. A flag beats a variable, which beats the repository's file, which beats the user's."""

    flags: dict[str, Any] = field(default_factory=dict)
    named_file: Path | None = None  # from --config; it must exist
    use_files: bool = True

    @property
    def user_file(self) -> Path:
        return self.named_file or locations.config_file()

    def load(self, repository: Path | None) -> Settings:
        values: dict[str, Any] = {}
        if self.use_files and (self.named_file or self.user_file.exists()):
            values |= _read_user_file(self.user_file)
        if self.use_files and repository and (file := repository / locations.REPO_CONFIG_NAME).exists():
            values |= _read_repository_file(file)
        values |= _read_environment()
        for name, value in self.flags.items():
            values[name] = _check_one(f"--{name.replace('_', '-')}", name, value)
        return Settings(**values)


def _check_one(source: str, name: str, value: Any) -> Any:
    try:
        return CHECKS[name](value)
    except BadValue as error:
        raise UserError(f"{source}: {error}") from error


def _read_environment() -> dict[str, Any]:
    names = {VARIABLE_PREFIX + name.upper(): name for name in SIMPLE_CHECKS}
    values = {}
    for variable, text in os.environ.items():
        if variable.startswith(VARIABLE_PREFIX) and text:
            if variable not in names:
                raise UserError(f"{variable}: Unknown variable. {_nearest(variable, names)}")
            name = names[variable]
            values[name] = _check_one(variable, name, _typed_like(getattr(Settings, name), text))
    return values


def _typed_like(default: object, text: str) -> Any:
    if isinstance(default, bool):
        return BOOLEANS.get(text.lower(), text)
    if isinstance(default, int):
        return int(text) if text.isdecimal() else text
    if isinstance(default, tuple):  # commas separate, except inside braces
        return [item.strip() for item in re.findall(r"(?:\{[^}]*\}|[^,])+", text)]
    return text


def _read_user_file(file: Path) -> dict[str, Any]:
    values = _checked(file, _parse(file, file.resolve()))
    if os.path.dirname(server := values.get("server", "")):
        # Relative to the working directory, it would name a program in whichever repository is open.
        values["server"] = str(file.absolute().parent / server)
    own = [(f"actions.{name}", action.key) for name, action in values.get("actions", {}).items() if action.key]
    for table in ("keys", "reader_keys"):
        owners: dict[str, str] = {}
        for owner, key in [
            (f"{table}.{name}", key) for name, keys in values.get(table, {}).items() for key in keys
        ] + own:
            if owners.setdefault(key, owner) != owner:
                raise UserError(f"{file}: {owner}: {key} is already bound by {owners[key]}.")
    return values


def _read_repository_file(file: Path) -> dict[str, Any]:
    table = _parse(file, file)  # not through a link, which could lead out of the repository
    for name in table:
        if name in CHECKS and name not in SEARCH_CHECKS:
            raise UserError(
                f"{file}: {name}: A repository may set only {', '.join(SEARCH_CHECKS)}. "
                f"Move this to {locations.config_file()}, or run with --no-config."
            )
    return _checked(file, table)


def _parse(file: Path, target: Path) -> dict[str, Any]:
    import tomllib  # most starts have no file to read

    try:
        return tomllib.loads(disk.read_text(target, MAX_CONFIG_BYTES).decode())
    except UnicodeDecodeError as error:
        raise UserError(f"{file}: This is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
    except (disk.NoText, tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{file}: {error}.") from error


def _checked(file: Path, table: dict[str, Any]) -> dict[str, Any]:
    try:
        return _table(table, CHECKS)
    except BadValue as error:
        raise UserError(f"{file}: {error.subkey}: {error}") from error


# The checks. Each returns the value as `Settings` holds it, or raises `BadValue`.


class BadValue(ValueError):
    """Says what is wrong with a value. For one inside a table, `subkey` is the rest of its dotted key."""

    def __init__(self, problem: str, subkey: str = "") -> None:
        super().__init__(problem)
        self.subkey = subkey


def _nearest(typed: object, valid: Iterable[str]) -> str:
    import difflib

    names = {name.lower(): name for name in valid}
    return f"The nearest valid name is {names[difflib.get_close_matches(str(typed).lower(), list(names), 1, 0)[0]]}."


def _one_of(names: Iterable[str]) -> Callable[[Any], str]:
    valid = [str(name) for name in names]

    def check(value: Any) -> str:
        if value not in valid:
            raise BadValue(f"{value!r} is not one of {', '.join(valid)}. {_nearest(value, valid)}")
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
        raise BadValue(f"{value!r} is not a path, nor one of {', '.join(SERVERS)}. {_nearest(value, SERVERS)}")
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


def _key(value: Any, parse: Callable[[str], str] = parse_key) -> str:
    try:
        return parse(_string(value))
    except ValueError as error:
        plain = [name for name in NAMED_KEYS if name != "space"]
        modified = [f"{m}+{key}" for m in MODIFIERS[:2] for key in (*"abcdefghijklmnopqrstuvwxyz", *NAMED_KEYS)]
        raise BadValue(f"{str(error).rstrip('.')}. {_nearest(value, plain + modified)}") from error


def _table(value: Any, checks: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadValue(f"{value!r} is not a table.")
    checked = {}
    for name, item in value.items():
        if name not in checks:
            raise BadValue(f"Unknown key. {_nearest(name, checks)}", name)
        try:
            checked[name] = checks[name](item)
        except BadValue as error:
            raise BadValue(str(error), ".".join(filter(None, (name, error.subkey)))) from error
    return checked


def _keys(value: Any) -> dict[str, tuple[str, ...]]:
    return _table(value, dict.fromkeys(map(str, Action), lambda keys: tuple(map(_key, _strings(keys)))))


def _reader_keys(value: Any) -> dict[str, tuple[str, ...]]:
    def check(keys: Any) -> tuple[str, ...]:
        return tuple(_key(key, parse_reader_key) for key in _strings(keys))

    return _table(value, {action.value: check for action in ReaderAction})


def _user_action(value: Any) -> UserAction:
    table = _table(value, {"key": _key, "command": _command, "terminal": _boolean, "wait": _boolean})
    if "command" not in table:
        raise BadValue("An action needs a command.", "command")
    return UserAction(table.get("key"), table["command"], table.get("terminal", True), table.get("wait", True))


def _user_actions(value: Any) -> dict[str, UserAction]:
    return _table(value, dict.fromkeys(value if isinstance(value, dict) else (), _user_action))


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
    "side_by_side": _boolean,
    "editor": _editor,
    "history": _boolean,
}
CHECKS = SIMPLE_CHECKS | {"keys": _keys, "reader_keys": _reader_keys, "actions": _user_actions}
