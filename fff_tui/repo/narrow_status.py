"""Spares a script that lists files from half of `git status`: the look at every tracked file.

The script needs all untracked files, which Git looks for while the query is matched, but only its matches' states.
"""

import threading
from collections.abc import Callable
from pathlib import Path

from fff_tui.repo import content_filters, git
from fff_tui.repo.runner import NotFetched


class NarrowStatus:
    def __init__(self, top: Path, tracked_ignore_files: Callable[[], list[str]]) -> None:
        self._top = top
        self._tracked_ignore_files = tracked_ignore_files
        self._paths: list[str] | None = None
        self._may_go_on = threading.Event()

    def go_on(self, paths: list[str] | None) -> None:
        """Names the tracked files whose states are wanted, or None for all. Only the first call counts."""
        if not self._may_go_on.is_set():
            self._paths = paths
            self._may_go_on.set()

    def read(self) -> git.GitStatus | None:
        """Waits for `go_on`, and returns a status without the ignored files, or None if only a whole one will do."""
        try:
            untracked = git.untracked_status(self._top)
            # Ripgrep's own ignore files can bring ignored files back.
            if any(map(_has_ripgrep_name, [*untracked.states, *untracked.nested, *self._tracked_ignore_files()])):
                return None
            self._may_go_on.wait()
            status = git.tracked_status(self._top, self._paths)
        except NotFetched:
            return None
        content_filters.StatusCorrector(self._top).correct(status)
        status.states |= untracked.states
        status.nested, status.unreadable = untracked.nested, untracked.unreadable
        return status


def _has_ripgrep_name(path: str) -> bool:
    return any(name in git.RIPGREP_NAMES for name in path.split("/"))
