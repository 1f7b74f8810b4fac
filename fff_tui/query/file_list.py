"""Reads a list of file names, as other programs print them."""

import codecs
import os
from functools import cache
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.query.filters import WHOLE_ROOT
from fff_tui.repo import disk
from fff_tui.repo.patches import unquoted

MAX_LIST_BYTES = 32 * disk.MIB


def read_file_list(data: bytes, root: Path) -> frozenset[str]:
    """Returns the names as paths from the root, without those outside it. A folder ends in a slash."""
    if len(data) > MAX_LIST_BYTES:
        raise UserError(f"The list of files is over the limit of {disk.human_size(MAX_LIST_BYTES)}.")
    inside, real_folder = os.path.join(root, ""), cache(os.path.realpath)

    def from_root(start: str, name: str) -> str | None:
        folder, last = os.path.split(os.path.normpath(os.path.join(start, name)))
        file = os.path.join(real_folder(folder), last)
        if not file.startswith(inside):
            return WHOLE_ROOT if inside.startswith(os.path.join(os.path.realpath(file), "")) else None
        path = file.removeprefix(inside).replace(os.sep, "/")
        return f"{path}/" if os.path.isdir(file) and not os.path.islink(file) else path

    paths: set[str] = set()
    starts = dict.fromkeys((_working_directory(root), str(root)))
    for name in _names(data):
        spellings = dict.fromkeys((name, name.strip() or name))  # an edited list has stray spaces
        readings = [path for each in spellings for start in starts if (path := from_root(start, each))]
        # A name that exists nowhere may be that of a deleted file, which Git prints from the root.
        paths.update([path for path in readings if os.path.lexists(inside + path)][:1] or readings[-1:])
    return frozenset(paths)


def _names(data: bytes) -> list[str]:
    if data.startswith(disk.UTF16_MARKS):  # as PowerShell redirects
        data = disk.to_utf8(data, "utf-16")
    data = data.removeprefix(codecs.BOM_UTF8)
    names = data.split(b"\0") if b"\0" in data else map(unquoted, data.splitlines())
    return [os.fsdecode(name) for name in names if name and b"\0" not in name]


def _working_directory(root: Path) -> str:
    try:
        return os.getcwd()
    except OSError:  # it was removed
        return str(root)
