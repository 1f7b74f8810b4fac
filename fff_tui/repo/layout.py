"""Where Git keeps a worktree's own files."""

import os
from pathlib import Path

from fff_tui.repo import disk

MAX_POINTER_BYTES = 64 * 1024
SPARSE_EXTENSION = b"sdir\0\0\0\0"
INDEX_TAIL_BYTES = 128  # only a checksum and one short extension follow that one


def git_folder(top: Path) -> Path:
    """Holds the index and `HEAD`. In submodules and linked worktrees, `.git` is a file that names it."""
    return top / (_pointer(top / ".git").removeprefix("gitdir: ") or ".git")


def common_folder(top: Path) -> Path:
    """Holds the objects and `info/exclude`, which linked worktrees share."""
    folder = git_folder(top)
    return folder / _pointer(folder / "commondir")


def has_sparse_index(top: Path) -> bool:
    """Whether the index holds single entries for the folders that are not checked out."""
    try:
        with open(os.open(git_folder(top) / "index", disk.OPEN_FLAGS), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - INDEX_TAIL_BYTES))
            return SPARSE_EXTENSION in file.read(INDEX_TAIL_BYTES)
    except OSError:
        return False


def _pointer(file: Path) -> str:
    try:
        return os.fsdecode(disk.read_text(os.path.realpath(file), MAX_POINTER_BYTES)).rstrip("\r\n")
    except disk.NoText:
        return ""
