"""What Git says about one repository's part of the root."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fff_tui.repo import git, layout
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.runner import GitError
from fff_tui.repo.stale_index import StatusReader


class Worktree:
    """Its paths are kept relative to the root. `read_index` may be called beside `update`."""

    def __init__(self, root: Path, prefix: str) -> None:
        self.prefix = prefix
        self.status = StatusReader(root / prefix)
        self.exclude_files: list[Path] = []  # the stronger first
        self.sentinels: dict[Path, Stamp | None] = {}
        self.index = git.Index((), [], [], [])
        self.changes = git.Changes("", {}, {}, [], [], [], {})
        self.committed: list[str] = []  # what differs between the last two commits seen
        self._top = root / prefix
        self._index_file = layout.index_file(self._top)
        self._index_lock = threading.Lock()
        self._last_index: tuple[Stamp | None, git.Index] | None = None

    def read_index(self) -> git.Index:
        """Asks Git only if the index has changed."""
        with self._index_lock:
            now = stamp(self._index_file)
            if not self._last_index or self._last_index[0] != now:
                files, *lists = found = git.index(self._top)
                if self.prefix:
                    found = git.Index(tuple(self._from_root(list(files))), *map(self._from_root, lists))
                self._last_index = now, found
            return self._last_index[1]

    def update(self) -> None:
        sentinels = {file: stamp(file) for file in (self._index_file, *layout.history_files(self._top))}
        with ThreadPoolExecutor(1) as pool:
            pending = pool.submit(self.status.read, [path.removeprefix(self.prefix) for path in self.index.unchecked])
            self.index = self.read_index()
            if not self.exclude_files:
                own = layout.common_folder(self._top) / "info/exclude"
                self.exclude_files = [own, git.global_ignore_file(self._top)]
            head, states, _, *lists, uncompared = pending.result()
        moved = self.changes.head not in ("", head)
        try:
            self.committed = self._from_root(git.changed_between(self._top, self.changes.head, head) if moved else [])
        except GitError:  # the old commit is gone, so any file may have changed
            self.committed = list(self.index.files)
        states = {self.prefix + path: state for path, state in states.items()}
        uncompared = {self.prefix + path: reason for path, reason in uncompared.items()}
        nested, ignored, unreadable = map(self._from_root, lists)
        self.changes = git.Changes(head, states, {}, nested, ignored, unreadable, uncompared)
        self._add_dissolved_submodules()
        self.sentinels = sentinels

    def _add_dissolved_submodules(self) -> None:
        """A nested repository that was added, then lost its `.git`, leaves files that `git status` omits."""
        folders = (folder.removeprefix(self.prefix) for folder in self.index.submodules)
        if dissolved := [f"{folder}/" for folder in folders if _has_files_but_no_git(self._top / folder)]:
            for path in self._from_root(git.files_behind_gitlinks(self._top, dissolved)):
                if path.endswith("/"):
                    self.changes.nested.append(path[:-1])
                else:
                    self.changes.states[path] = git.UNTRACKED

    def _from_root(self, paths: list[str]) -> list[str]:
        return [self.prefix + path for path in paths] if self.prefix else paths


def _has_files_but_no_git(folder: Path) -> bool:
    try:
        return not os.path.lexists(folder / ".git") and bool(os.listdir(folder))
    except OSError:
        return False
