"""Where fff-tui keeps its files, and how paths are spelled for the user."""

import os
from functools import cache
from pathlib import Path

import platformdirs

APP = "fff-tui"
REPO_CONFIG_NAME = ".fff-tui.toml"


def config_file() -> Path:
    return platformdirs.user_config_path(APP, appauthor=False) / "config.toml"


def history_file() -> Path:
    return platformdirs.user_state_path(APP, appauthor=False) / "history.sqlite3"


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP, appauthor=False)


def log_folder() -> Path:
    return platformdirs.user_log_path(APP, appauthor=False)


@cache  # the status line asks at every paint
def abbreviate(path: Path) -> str:
    """The path with `~` for the home directory."""
    home = Path.home()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) else str(path)


def from_working_directory(root: Path, path: str) -> str:
    try:
        return os.path.relpath(f"{root}/{path}")
    except (OSError, ValueError):  # the working directory is gone, or on another drive
        return str(root / path)
