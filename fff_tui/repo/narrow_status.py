"""Spares a script that lists files from half of `git status`: the look at every tracked file.

The script needs all untracked files, which Git looks for while the query is matched, but only its matches' states.
Any other tracked file then counts as unchanged, even a deleted one, so the snapshot serves that one query.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fff_tui.repo import content_filters, git
from fff_tui.repo.runner import NotFetched
from fff_tui.repo.snapshot import FileSet

MOST_PATHS = 40  # Git compares each with every tracked path, so for many more it is quicker to ask about all


class NarrowStatus:
    def __init__(self, top: Path, read_index: Callable[[], git.IndexListing]) -> None:
        self._top = top
        self._read_index = read_index
        self._matches: list[str] | None = None
        self._has_matches = threading.Event()

    def set_matches(self, paths: list[str] | None) -> None:
        """Names the tracked files whose states are wanted, or None for all. Only the first call counts."""
        if not self._has_matches.is_set():
            self._matches = paths
            self._has_matches.set()

    def read(self) -> git.GitStatus | None:
        """Waits for the matches, and returns their status, or None if only a whole one will do.

        That is so where ripgrep has ignore files of its own, since they need the list of ignored files.
        """
        try:
            untracked, index = git.untracked_status(self._top), self._read_index()
            if _has_ripgrep_rules([*untracked.states, *untracked.nested, *untracked.unreadable, *index.ignore_files]):
                return None
            self._has_matches.wait()
            pool = ThreadPoolExecutor(1)  # Git works during the look for rules, which may take in every folder
            pending = pool.submit(git.tracked_status, self._top, self._paths_with(index.submodules + untracked.nested))
            pool.shutdown(wait=False)
            if self._lie_under_ripgrep_rules(index.files if self._matches is None else self._matches):
                return None
            status = pending.result()
        except NotFetched:
            return None
        content_filters.StatusCorrector(self._top).correct(status)
        status.states |= untracked.states
        status.nested, status.unreadable = untracked.nested, untracked.unreadable
        return status

    def _paths_with(self, repositories: list[str]) -> list[str] | None:
        """A file of an inner repository has a state here too, if it was tracked here in the last commit."""
        if self._matches is None or len(self._matches + repositories) > MOST_PATHS:
            return None
        return self._matches + repositories

    def _lie_under_ripgrep_rules(self, tracked: Iterable[str]) -> bool:
        """An ignored folder can hold tracked files, but Git has not looked there for untracked ones."""
        files = (f"{self._top}/{folder}/{name}" for folder in FileSet(tracked).folders for name in git.RIPGREP_NAMES)
        return any(os.access(file, os.F_OK) for file in files)


def _has_ripgrep_rules(paths: Iterable[str]) -> bool:
    return any(name in git.RIPGREP_NAMES for path in paths for name in path.split("/"))
