"""Where Git keeps a worktree's own files."""

import os
from pathlib import Path

from fff_tui.repo import disk

MAX_POINTER_BYTES = 64 * 1024


def git_folder(top: Path) -> Path:
    """Holds the index and `HEAD`. In submodules and linked worktrees, `.git` is a file that names it."""
    return top / (_pointer(top / ".git").removeprefix("gitdir: ") or ".git")


def common_folder(top: Path) -> Path:
    """Holds the objects and `info/exclude`, which linked worktrees share."""
    folder = git_folder(top)
    return folder / _pointer(folder / "commondir")


def _pointer(file: Path) -> str:
    try:
        return os.fsdecode(disk.read_text(os.path.realpath(file), MAX_POINTER_BYTES)).rstrip("\r\n")
    except disk.NoText:
        return ""
