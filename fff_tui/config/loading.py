"""Reads settings: a flag beats a variable, which beats the repository's file, then the user's."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fff_tui.config.settings import CHECKS, SEARCH_CHECKS, SIMPLE_CHECKS, BadValue, Settings, check_table, nearest
from fff_tui.errors import UserError
from fff_tui.repo import disk
from fff_tui.runtime import locations

PREFIX = "FFF_TUI_"
MAX_CONFIG_BYTES = disk.MIB
BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


@dataclass(frozen=True)
class SettingsLoader:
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
    names = {PREFIX + name.upper(): name for name in SIMPLE_CHECKS}
    values = {}
    for variable, text in os.environ.items():
        if variable.startswith(PREFIX) and text:
            if variable not in names:
                raise UserError(f"{variable}: Unknown variable. {nearest(variable, names)}")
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
    owners: dict[str, str] = {}
    bound = [(f"keys.{name}", key) for name, keys in values.get("keys", {}).items() for key in keys]
    bound += [(f"actions.{name}", action.key) for name, action in values.get("actions", {}).items() if action.key]
    for owner, key in bound:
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
        return check_table(table, CHECKS)
    except BadValue as error:
        raise UserError(f"{file}: {error.below}: {error}") from error
