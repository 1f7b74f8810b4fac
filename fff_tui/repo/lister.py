"""Asks Git which files exist, through submodules and nested repositories, and what changed since last time."""

import errno
import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.repo import git, layout, runner
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.git import RIPGREP_NAMES
from fff_tui.repo.narrow_status import NarrowStatus
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import FileSet, WorkspaceSnapshot
from fff_tui.repo.stale_index import StatusReader

if TYPE_CHECKING:
    from fff_tui.repo.ignore_rules import IgnoreRules

STAGED = ("A.", "M.", "T.")  # and on disk as in the index, unless a sparse checkout leaves the file out
HEAD_START_SECONDS = 0.02
UNREADABLE = "The folder cannot be read"


class Worktree:
    """What Git says about one repository under the root, with paths from the root."""

    def __init__(self, root: Path, prefix: str) -> None:
        self.prefix = prefix
        self.status_reader = StatusReader(root / prefix)
        self.exclude_files: list[Path] = []  # the stronger first
        self.sentinels: dict[Path, Stamp | None] = {}
        self.index = git.IndexListing((), [], [], [])
        self.status = git.GitStatus()
        self.committed: list[str] = []  # what differs between the last two commits seen
        self._top = root / prefix
        self._index_file = layout.index_file(self._top)
        self._index_lock = threading.Lock()
        self._last_index: tuple[Stamp | None, git.IndexListing] | None = None

    def read_index(self) -> git.IndexListing:
        """Lists the index, asking Git only if it has changed. May be called beside `update`."""
        with self._index_lock:
            now = stamp(self._index_file)
            if not self._last_index or self._last_index[0] != now:
                files, *lists = found = git.index(self._top)
                if self.prefix:
                    found = git.IndexListing(tuple(self._from_root(list(files))), *map(self._from_root, lists))
                self._last_index = now, found
            return self._last_index[1]

    def update(self, narrow: NarrowStatus | None = None) -> None:
        sentinels = {file: stamp(file) for file in (self._index_file, *layout.history_files(self._top))}
        unchecked = [path.removeprefix(self.prefix) for path in self.index.unchecked]
        with ThreadPoolExecutor(1) as pool:
            pending = pool.submit(lambda: (narrow and narrow.read()) or self.status_reader.read(unchecked))
            self.index = self.read_index()
            if not self.exclude_files:
                own = layout.common_folder(self._top) / "info/exclude"
                self.exclude_files = [own, git.global_ignore_file(self._top)]
            status = pending.result()
        self.committed = self._committed_since_last_update(status.head)
        self._add_dissolved_submodules(status)
        self.status = self._status_from_root(status)
        self.sentinels = sentinels

    def _committed_since_last_update(self, head: str) -> list[str]:
        if self.status.head in ("", head):
            return []
        try:
            return self._from_root(git.changed_between(self._top, self.status.head, head))
        except GitError:  # the old commit is gone, so any file may have changed
            return list(self.index.files)

    def _add_dissolved_submodules(self, status: git.GitStatus) -> None:
        """Adds the files of a nested repository that was added and then lost its `.git`, which `git status` omits."""
        folders = (folder.removeprefix(self.prefix) for folder in self.index.submodules)
        if dissolved := [f"{folder}/" for folder in folders if _has_files_but_no_git(self._top / folder)]:
            for path in git.files_behind_gitlinks(self._top, dissolved):
                if path.endswith("/"):
                    status.nested.append(path[:-1])
                else:
                    status.states[path] = git.UNTRACKED

    def _status_from_root(self, status: git.GitStatus) -> git.GitStatus:
        moved = git.GitStatus(status.head)
        moved.states = {self.prefix + path: state for path, state in status.states.items()}
        moved.nested = self._from_root(status.nested)
        moved.ignored = self._from_root(status.ignored)
        moved.unreadable = self._from_root(status.unreadable)
        moved.uncompared = {self.prefix + path: reason for path, reason in status.uncompared.items()}
        return moved

    def _from_root(self, paths: list[str]) -> list[str]:
        return [self.prefix + path for path in paths] if self.prefix else paths


def _has_files_but_no_git(folder: Path) -> bool:
    try:
        return not os.path.lexists(folder / ".git") and bool(os.listdir(folder))
    except OSError:
        return False


class _Findings:
    """What one reading finds."""

    def __init__(self) -> None:
        self.worktrees: list[Worktree] = []
        self.unignored: list[str] = []  # ignored by Git, but not by ripgrep
        self.ignore_files: list[str] = []
        self.skipped: dict[str, str] = {}


class _FileSetInputs(NamedTuple):
    """Everything that decides a set of files."""

    tracked: list[Sequence[str]]
    others: list[str]
    gone: set[str]
    rules: dict[Path, Stamp | None]  # ripgrep's own ignore files


class Lister:
    """Lists the files under a root. `read` is for one thread at a time; `tracked` and `verify` may run beside it."""

    def __init__(self, root: Path) -> None:
        self.narrow: NarrowStatus | None = None  # it serves the `read` that was begun ahead
        self._root = root
        self._top = Worktree(root, "")
        self._worktrees = {"": self._top}
        self._ahead: Future[tuple[WorkspaceSnapshot, set[str]]] | None = None
        self._last: WorkspaceSnapshot | None = None
        self._built: tuple[_FileSetInputs, FileSet] | None = None
        self._building = threading.Lock()

    def read_ahead(self, *, with_status: bool, narrowly: bool = False) -> None:
        """Starts `tracked` in a thread, and perhaps the next `read` in another, and waits a moment until Git runs.

        If the caller went on importing, each system call of those threads would have to wait for the GIL.
        With `narrowly`, that `read` may go through `narrow`.
        """
        if narrowly and not self._needs_whole_status():
            self.narrow = NarrowStatus(self._root, self._top.read_index)
        pool = ThreadPoolExecutor(2)
        pool.submit(self.tracked)
        self._ahead = pool.submit(self._read, self.narrow) if with_status else None
        pool.shutdown(wait=False)
        runner.wait_for_first("status" if with_status and not self.narrow else "ls-files", HEAD_START_SECONDS)

    def tracked(self) -> WorkspaceSnapshot:
        """Returns a quick first view from the top worktree's index, with no states and perhaps deleted files."""
        index = self._top.read_index()
        gone = {path for path in index.unchecked if not self._stamp(path)}
        gone |= self._behind_links(filterfalse(gone.__contains__, index.unchecked))
        at_root = [name for name in RIPGREP_NAMES if self._stamp(name)]
        rules = self._ripgrep_rules([*index.ignore_files, *at_root])
        return WorkspaceSnapshot(self._file_set(_FileSetInputs([index.files], [], gone, rules)), is_whole=False)

    def read(self) -> tuple[WorkspaceSnapshot, set[str]]:
        """Returns the present state, and the paths that may have changed since the last call."""
        if self.narrow:
            self.narrow.set_matches(None)
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self._read()

    def verify(self) -> None:
        """Hashes the files behind `has_unverified`, so that a `read` begun afterwards is exact."""
        for worktree in self._worktrees.values():
            worktree.status_reader.verify()

    def _needs_whole_status(self) -> bool:
        """Whether a narrow one would give up, expand a sparse index, or hash a copied tree."""
        has_rules = bool(self._ripgrep_rules(RIPGREP_NAMES))
        return has_rules or layout.has_sparse_index(self._root) or self._top.status_reader.looks_copied()

    def _read(self, narrow: NarrowStatus | None = None) -> tuple[WorkspaceSnapshot, set[str]]:
        self._top.update(narrow)
        findings = self._scan_worktrees()
        worktrees = findings.worktrees
        self._worktrees = {worktree.prefix: worktree for worktree in worktrees}

        states = {path: state for each in worktrees for path, state in each.status.states.items()}
        unchecked = [path for each in worktrees for path in each.index.unchecked]
        stamps = {path: self._stamp(path) for path in (*states, *unchecked, *findings.unignored)}
        untracked = [path for path, state in states.items() if state == git.UNTRACKED]
        others = [path for path in untracked + findings.unignored if stamps[path]]
        for path in untracked:
            if not stamps[path] and _is_too_long(f"{self._root}/{path}"):
                findings.skipped[path] = "The path is too long"
        gone = {path for path, found in stamps.items() if found is None or states.get(path, "").endswith("D")}
        gone |= self._behind_links(filterfalse(gone.__contains__, unchecked))
        own_rules = self._ripgrep_rules(findings.ignore_files)
        files = self._file_set(_FileSetInputs([each.index.files for each in worktrees], others, gone, own_rules))

        git_rules = [file for each in worktrees for file in each.exclude_files]
        git_rules += [self._root / path for path in findings.ignore_files if path.endswith(".gitignore")]
        moved = {path for each in worktrees for path in each.index.submodules if path in states and path not in gone}
        now = WorkspaceSnapshot(
            files,
            states={path: state for path, state in states.items() if path in files or path in moved},
            moved_submodules=FileSet(moved),
            uncompared={path: why for each in worktrees for path, why in each.status.uncompared.items()},
            unchecked=tuple(filter(files.__contains__, unchecked)),
            staged_elsewhere=tuple(path for path, state in states.items() if state in STAGED and not stamps[path]),
            stamps={path: found for path, found in stamps.items() if path in files or path in moved},
            sentinels={file: found for each in worktrees for file, found in each.sentinels.items()},
            ignore_rules={file: stamp(file) for file in git_rules} | own_rules,
            ignored=[path for each in worktrees for path in each.status.ignored],
            skipped=findings.skipped,
            inner_worktrees=tuple(each.prefix for each in worktrees if each.prefix),
            has_unverified=any(each.status_reader.has_unverified for each in worktrees),
        )
        last, self._last = self._last, now
        return now, self._changed_paths(last, now) if last else set()

    def _scan_worktrees(self) -> _Findings:
        findings = _Findings()
        found = [self._top]
        while found:  # one level of nesting at a time, since outer rules decide which inner repositories count
            findings.worktrees += found
            folders = []
            for worktree in found:
                status = worktree.status
                findings.skipped |= dict.fromkeys(status.unreadable, UNREADABLE)
                findings.ignore_files += worktree.index.ignore_files
                findings.ignore_files += git.ignore_files(chain(status.states, status.ignored))
                folders += worktree.index.submodules + status.nested
            folders += self._unignore(found, findings)
            found = [inner for folder in dict.fromkeys(folders) if (inner := self._inner_worktree(folder, findings))]
        return findings

    def _unignore(self, worktrees: list[Worktree], findings: _Findings) -> list[str]:
        """Adds the ignored files that ripgrep would list, and returns the repositories among them."""
        repositories: list[str] = []
        ignoring = [worktree for worktree in worktrees if worktree.status.ignored]
        if ignoring and (own_rules := self._ripgrep_rules(findings.ignore_files)):
            rules = self._load_rules(own_rules, findings.ignore_files)
            for worktree in ignoring:
                unignored = rules.unignore(worktree.prefix, worktree.status.ignored, worktree.exclude_files)
                findings.unignored += unignored.files
                findings.ignore_files += unignored.rule_files
                findings.skipped |= dict.fromkeys(unignored.unreadable, UNREADABLE)
                repositories += unignored.repositories
        return repositories

    def _inner_worktree(self, folder: str, findings: _Findings) -> Worktree | None:
        top, prefix = self._root / folder, f"{folder}/"
        if not os.path.exists(top / ".git") or top.resolve() != top:
            return None  # a submodule that is not checked out, or a link in its place
        try:
            if prefix in self._worktrees or git.is_worktree_top(top):
                worktree = self._worktrees.get(prefix) or Worktree(self._root, prefix)
                worktree.update()
                return worktree
        except GitError as error:
            findings.skipped[prefix] = str(error)
        return None

    def _ripgrep_rules(self, ignore_files: Iterable[str]) -> dict[Path, Stamp | None]:
        """Stamps the ignore files that only ripgrep reads: those among these, then those above the root."""
        inside = [self._root / path for path in ignore_files if not path.endswith(".gitignore")]
        above = [folder / name for folder in self._root.parents for name in RIPGREP_NAMES]
        return {file: found for file in inside + above if (found := stamp(file))}

    def _load_rules(self, files: Iterable[Path], more: Iterable[str] = ()) -> "IgnoreRules":
        from fff_tui.repo.ignore_rules import IgnoreRules  # slow to import, and most repositories never need it

        inside, above = list(more), []
        for file in files:
            try:
                inside.append(file.relative_to(self._root).as_posix())
            except ValueError:
                above.append(file)
        return IgnoreRules(self._root, inside, above)

    def _file_set(self, inputs: _FileSetInputs) -> FileSet:
        """Builds the set of files. If they are the same as last time, so is the object."""
        with self._building:
            if self._built and self._built[0] == inputs:
                return self._built[1]
            paths: Iterable[str] = chain(*inputs.tracked, inputs.others)
            if inputs.gone:
                paths = filterfalse(inputs.gone.__contains__, paths)
            files = FileSet(self._load_rules(inputs.rules).keep(paths) if inputs.rules else paths)
            earlier = [self._built[1]] if self._built else []
            earlier += [self._last.files] if self._last else []
            files = next((each for each in earlier if each.paths == files.paths), files)
            self._built = inputs, files
            return files

    def _stamp(self, path: str) -> Stamp | None:
        return stamp(f"{self._root}/{path}")

    def _behind_links(self, paths: Iterable[str]) -> set[str]:
        """Picks the paths whose folder has become a link. Git misses that for files that it does not check."""
        is_real = cache(lambda folder: (self._root / folder).resolve() == self._root / folder)
        return {path for path in paths if not is_real(path.rpartition("/")[0])}

    def _changed_paths(self, old: WorkspaceSnapshot, new: WorkspaceSnapshot) -> set[str]:
        committed = [path for each in self._worktrees.values() for path in each.committed]
        changed = {
            path
            for path in {*old.stamps, *new.stamps, *committed}
            if path not in old.stamps or old.stamps[path] != (new.stamps.get(path) or self._stamp(path))
        }
        if new.files is not old.files:
            changed.update(filterfalse(old.files.members.__contains__, new.files.paths))
            changed.update(filterfalse(new.files.members.__contains__, old.files.paths))
        return changed


def _is_too_long(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return error.errno == errno.ENAMETOOLONG
    return False
