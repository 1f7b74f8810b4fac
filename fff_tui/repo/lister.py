"""Asks Git which files exist, through submodules and nested repositories, and what changed since last time."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from fff_tui.repo import git, layout
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import FileSet, Snapshot

IGNORE_NAMES = (".gitignore", ".ignore")


def _ignore_files(paths: list[str]) -> list[str]:
    return [path for path in paths if path.endswith("ignore") and path.rpartition("/")[2] in IGNORE_NAMES]


def _has_files_but_no_git(folder: Path) -> bool:
    try:
        return not os.path.lexists(folder / ".git") and bool(os.listdir(folder))
    except OSError:
        return False


class _Worktree:
    """One repository's part of the root. Its paths are kept relative to the root."""

    def __init__(self, root: Path, prefix: str) -> None:
        self.prefix = prefix
        self._top = root / prefix
        self._own_files = [layout.git_folder(self._top) / name for name in ("index", "HEAD")]
        self.rule_files: list[Path] = []
        self.sentinels: dict[Path, Stamp | None] = {}
        self.files: tuple[str, ...] = ()
        self.submodules: list[str] = []
        self.unchecked: list[str] = []
        self.status = git.Changes("", {}, [], [], [])
        self.tracked_ignore_files: list[str] = []
        self.committed: list[str] = []  # what differs between the last two commits seen

    def update(self) -> None:
        sentinels = {file: stamp(file) for file in self._own_files}
        with ThreadPoolExecutor(1) as pool:
            pending = pool.submit(git.status, self._top)
            if not self.rule_files:
                self.rule_files = [git.global_ignore_file(self._top), layout.common_folder(self._top) / "info/exclude"]
            if sentinels != self.sentinels:
                files, self.submodules, self.unchecked = map(self._from_root, git.index(self._top))
                self.files, self.tracked_ignore_files = tuple(files), _ignore_files(files)
            head, states, *lists = pending.result()
        moved = self.status.head not in ("", head)
        try:
            self.committed = self._from_root(git.changed_between(self._top, self.status.head, head) if moved else [])
        except GitError:  # the old commit is gone, so any file may have changed
            self.committed = list(self.files)
        states = {self.prefix + path: state for path, state in states.items()}
        self.status = git.Changes(head, states, *map(self._from_root, lists))
        self._add_dissolved_submodules()
        self.sentinels = sentinels

    def _add_dissolved_submodules(self) -> None:
        """A nested repository that was added, then lost its `.git`, leaves files that `git status` omits."""
        folders = (folder.removeprefix(self.prefix) for folder in self.submodules)
        if dissolved := [f"{folder}/" for folder in folders if _has_files_but_no_git(self._top / folder)]:
            for path in self._from_root(git.files_behind_gitlinks(self._top, dissolved)):
                if path.endswith("/"):
                    self.status.nested.append(path[:-1])
                else:
                    self.status.states[path] = git.UNTRACKED

    def _from_root(self, paths: list[str]) -> list[str]:
        return [self.prefix + path for path in paths] if self.prefix else paths


class Lister:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._worktrees: dict[str, _Worktree] = {}
        self._ahead: Future[tuple[Snapshot, set[str]]] | None = None
        self._ingredients: object = None
        self._last: Snapshot | None = None

    def read_ahead(self) -> None:
        """Starts the next `read` now, in a thread."""
        self._ahead = ThreadPoolExecutor(1).submit(self._read)

    def read(self) -> tuple[Snapshot, set[str]]:
        """The present state, and the paths that may have changed since the last call."""
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self._read()

    def _read(self) -> tuple[Snapshot, set[str]]:
        skipped: dict[str, str] = {}
        worktrees = list(self._visit("", skipped))
        self._worktrees = {worktree.prefix: worktree for worktree in worktrees}

        states = {path: state for each in worktrees for path, state in each.status.states.items()}
        unchecked = [path for each in worktrees for path in each.unchecked]
        stamps = {path: self._stamp(path) for path in (*states, *unchecked)}
        gone = {path for path, found in stamps.items() if found is None or states.get(path, "").endswith("D")}
        untracked = [path for path, state in states.items() if state == git.UNTRACKED]
        ignored = [path for each in worktrees for path in each.status.ignored]
        ignore_files = _ignore_files(untracked + ignored)
        ignore_files += [path for each in worktrees for path in each.tracked_ignore_files]
        rule_files = [file for each in worktrees for file in each.rule_files]
        rules = {file: stamp(file) for file in (*rule_files, *(self._root / path for path in ignore_files))}

        last = self._last
        ingredients = ([each.files for each in worktrees], untracked, gone, rules)
        if last and ingredients == self._ingredients:
            files = last.files
        else:
            paths = [path for each in worktrees for path in each.files if path not in gone] + untracked
            files = FileSet(self._apply_dot_ignore(paths, ignore_files))
            if last and files.paths == last.files.paths:
                files = last.files
        self._ingredients = ingredients

        sentinels = {file: found for each in worktrees for file, found in each.sentinels.items()}
        states = {path: state for path, state in states.items() if path in files.members}
        stamps = {path: found for path, found in stamps.items() if path in files.members}
        self._last = now = Snapshot(files, states, stamps, sentinels, rules, ignored, skipped)
        return now, self._changes(last, now) if last else set()

    def _stamp(self, path: str) -> Stamp | None:
        return stamp(f"{self._root}/{path}")

    def _visit(self, prefix: str, skipped: dict[str, str]) -> Iterator[_Worktree]:
        worktree = self._worktrees.get(prefix) or _Worktree(self._root, prefix)
        worktree.update()
        skipped |= dict.fromkeys(worktree.status.unreadable, "The folder cannot be read")
        yield worktree
        for folder in dict.fromkeys(worktree.submodules + worktree.status.nested):
            top = self._root / folder
            if not os.path.exists(top / ".git") or top.resolve() != top:
                continue  # a submodule that is not checked out, or a link in its place
            try:
                # With a damaged `.git`, Git would climb and answer for the outer repository.
                if f"{folder}/" in self._worktrees or git.is_worktree_top(top):
                    yield from self._visit(f"{folder}/", skipped)
            except GitError as error:
                skipped[f"{folder}/"] = str(error)

    def _apply_dot_ignore(self, paths: list[str], ignore_files: list[str]) -> list[str]:
        if not (dot_ignores := [path for path in ignore_files if not path.endswith(".gitignore")]):
            return paths
        from fff_tui.repo.globs import excluded_by  # slow to import, and most repositories never need it

        is_excluded = excluded_by(self._root, dot_ignores)
        return [path for path in paths if not is_excluded(path)]

    def _changes(self, old: Snapshot, new: Snapshot) -> set[str]:
        committed = [path for each in self._worktrees.values() for path in each.committed]
        changed = {
            path
            for path in {*old.stamps, *new.stamps, *committed}
            if path not in old.stamps or old.stamps[path] != (new.stamps.get(path) or self._stamp(path))
        }
        if new.files is not old.files:
            changed.update(path for path in new.files.paths if path not in old.files.members)
            changed.update(path for path in old.files.paths if path not in new.files.members)
        return changed
