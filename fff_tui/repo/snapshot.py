"""Holds the searchable files and their Git state at one moment."""

# ruff: noqa: RUF012 - nothing changes a snapshot, so its defaults can be shared

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, KeysView, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo.disk import Stamp


class FileSet:
    """Paths relative to the root, with `/` between folders, in sorted order."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = tuple(sorted(paths))  # the garbage collector walks a list every time, a tuple only once

    def __contains__(self, path: object) -> bool:
        at = bisect_left(self.paths, path) if isinstance(path, str) else 0
        return path in self.paths[at : at + 1]

    @cached_property
    def members(self) -> KeysView[str]:
        """For many lookups. A launch has no time to build it."""
        return dict.fromkeys(self.paths).keys()  # half the size of a set

    def has_folder(self, folder: str) -> bool:
        """Tells whether a folder exists. As in `.gitignore`, a bare name or a `**/` path counts at any depth."""
        if folder.startswith("**/"):
            tail = folder.removeprefix("**")
            return tail.rpartition("/")[2] in self._folder_names and any(each.endswith(tail) for each in self.folders)
        return folder in self._folder_names or folder.removeprefix("./").lstrip("/") in self.folders

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for folder in {path.rpartition("/")[0] for path in self.paths}:
            while folder and folder not in folders:
                folders.add(folder)
                folder = folder.rpartition("/")[0]
        return folders

    @cached_property
    def _folder_names(self) -> set[str]:
        return {folder.rpartition("/")[2] for folder in self.folders}


def folders_above(path: str) -> list[str]:
    """Returns `a/` and `a/b/` for `a/b/c` or `a/b/c/`."""
    return [path[: at + 1] for at, character in enumerate(path[:-1]) if character == "/"]


def children(paths: Sequence[str], folder: str) -> Iterator[tuple[str, range]]:
    """Yields a folder's files and folders among sorted paths, each with the indexes of its paths.

    A folder ends in a slash, and the top is empty. What lies deeper is skipped, not read.
    """
    at = bisect_left(paths, folder)
    while at < len(paths) and paths[at].startswith(folder):
        child, end = paths[at], at + 1
        if (slash := child.find("/", len(folder))) >= 0:
            child, end = child[: slash + 1], bisect_left(paths, child[:slash] + "0", at)  # "0" comes right after "/"
        yield child, range(at, end)
        at = end


NO_FILES = FileSet([])
NOT_CHECKED_OUT = "Outside the sparse checkout, so it is not on disk"


class WorkspaceSnapshot(NamedTuple):
    files: FileSet
    states: dict[str, str] = {}  # Git's two letters, for the files that have changed
    moved_submodules: FileSet = NO_FILES  # these have a state too
    uncompared: dict[str, str] = {}  # touched files that may or may not have changed, and why
    unchecked: tuple[str, ...] = ()  # files that Git was told not to look at
    staged_elsewhere: tuple[str, ...] = ()  # changed files that lie outside a sparse checkout
    # The files that differ from their commit, or whose changes Git would not notice.
    stamps: dict[str, Stamp | None] = {}
    # Git's own files: when one changes, it is time to ask Git again.
    sentinels: dict[Path, Stamp | None] = {}
    ignore_rules: dict[Path, Stamp | None] = {}
    ignored: list[str] = []
    skipped: dict[str, str] = {}  # folders that could not be listed, and why
    inner_worktrees: tuple[str, ...] = ()  # submodules and nested repositories, each with a closing slash
    is_whole: bool = True  # False for `Lister.tracked`'s first view
    has_unverified: bool = False  # until `Lister.verify`, an earlier edit that kept a file's size may lack its state


def walk_unlisted(root: Path, files: FileSet) -> Iterator[str]:
    """Yields the files under the root that are not in the set, which are the ignored ones."""
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(root / folder))
        except OSError:
            continue
        for entry in entries:
            if entry.name == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}{entry.name}/")
            elif (path := folder + entry.name) not in files.members:
                yield path
