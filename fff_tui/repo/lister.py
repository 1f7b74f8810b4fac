"""Asks Git which files exist, through submodules and nested repositories, and what changed since last time."""

import errno
import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.repo import git
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import FileSet, Snapshot
from fff_tui.repo.worktree import Worktree

if TYPE_CHECKING:
    from fff_tui.repo.ignore_rules import IgnoreRules

RIPGREP_NAMES = (".rgignore", ".ignore")
STAGED = ("A.", "M.", "T.")  # and on disk as in the index, unless a sparse checkout leaves the file out
UNREADABLE = "The folder cannot be read"


@dataclass
class _Survey:
    """What one reading finds."""

    worktrees: list[Worktree] = field(default_factory=list)
    revived: list[str] = field(default_factory=list)  # ignored by Git, but not by ripgrep
    ignore_files: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


class _Ingredients(NamedTuple):
    """All that decides a set of files."""

    tracked: list[Sequence[str]]
    others: list[str]
    gone: set[str]
    rules: dict[Path, Stamp | None]  # ripgrep's own ignore files


class Lister:
    """`read` is for one thread at a time. `tracked` and `verify` may run beside it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._top = Worktree(root, "")
        self._worktrees = {"": self._top}
        self._ahead: Future[tuple[Snapshot, set[str]]] | None = None
        self._last: Snapshot | None = None
        self._built: tuple[_Ingredients, FileSet] | None = None
        self._building = threading.Lock()

    def read_ahead(self) -> None:
        """Starts `tracked` and the next `read` now, in threads."""
        pool = ThreadPoolExecutor(2)
        pool.submit(self.tracked)
        self._ahead = pool.submit(self._read)
        pool.shutdown(wait=False)

    def tracked(self) -> Snapshot:
        """A quick first view: the top worktree's index. It has no states, and may name files that were deleted."""
        index = self._top.read_index()
        gone = {path for path in index.unchecked if not self._stamp(path)}
        gone |= self._behind_links(filterfalse(gone.__contains__, index.unchecked))
        at_root = [name for name in RIPGREP_NAMES if self._stamp(name)]
        rules = self._ripgrep_rules([*index.ignore_files, *at_root])
        return Snapshot(self._file_set(_Ingredients([index.files], [], gone, rules)), is_whole=False)

    def read(self) -> tuple[Snapshot, set[str]]:
        """The present state, and the paths that may have changed since the last call."""
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self._read()

    def verify(self) -> None:
        """Hashes the files behind `Snapshot.has_unverified`, so that a `read` begun afterwards is exact."""
        for worktree in self._worktrees.values():
            worktree.status.verify()

    def _read(self) -> tuple[Snapshot, set[str]]:
        survey = self._survey()
        worktrees = survey.worktrees
        self._worktrees = {worktree.prefix: worktree for worktree in worktrees}

        states = {path: state for each in worktrees for path, state in each.changes.states.items()}
        unchecked = [path for each in worktrees for path in each.index.unchecked]
        stamps = {path: self._stamp(path) for path in (*states, *unchecked, *survey.revived)}
        untracked = [path for path, state in states.items() if state == git.UNTRACKED]
        others = [path for path in untracked + survey.revived if stamps[path]]
        for path in untracked:
            if not stamps[path] and _is_too_long(f"{self._root}/{path}"):
                survey.skipped[path] = "The path is too long"
        gone = {path for path, found in stamps.items() if found is None or states.get(path, "").endswith("D")}
        gone |= self._behind_links(filterfalse(gone.__contains__, unchecked))
        own_rules = self._ripgrep_rules(survey.ignore_files)
        files = self._file_set(_Ingredients([each.index.files for each in worktrees], others, gone, own_rules))

        members = files.members  # built here, off the event loop
        git_rules = [file for each in worktrees for file in each.exclude_files]
        git_rules += [self._root / path for path in survey.ignore_files if path.endswith(".gitignore")]
        moved = {path for each in worktrees for path in each.index.submodules if path in states and path not in gone}
        now = Snapshot(
            files,
            states={path: state for path, state in states.items() if path in members or path in moved},
            moved_submodules=FileSet(moved),
            uncompared={path: why for each in worktrees for path, why in each.changes.uncompared.items()},
            unchecked=tuple(filter(members.__contains__, unchecked)),
            staged_elsewhere=tuple(path for path, state in states.items() if state in STAGED and not stamps[path]),
            stamps={path: found for path, found in stamps.items() if path in members or path in moved},
            sentinels={file: found for each in worktrees for file, found in each.sentinels.items()},
            ignore_rules={file: stamp(file) for file in git_rules} | own_rules,
            ignored=[path for each in worktrees for path in each.changes.ignored],
            skipped=survey.skipped,
            inner_worktrees=tuple(each.prefix for each in worktrees if each.prefix),
            has_unverified=any(each.status.has_unverified for each in worktrees),
        )
        last, self._last = self._last, now
        return now, self._changes(last, now) if last else set()

    def _survey(self) -> _Survey:
        survey = _Survey()
        self._top.update()
        found = [self._top]
        while found:  # one level of nesting at a time, since outer rules decide which inner repositories count
            survey.worktrees += found
            folders = []
            for worktree in found:
                changes = worktree.changes
                survey.skipped |= dict.fromkeys(changes.unreadable, UNREADABLE)
                survey.ignore_files += worktree.index.ignore_files
                survey.ignore_files += git.ignore_files(chain(changes.states, changes.ignored))
                folders += worktree.index.submodules + changes.nested
            folders += self._revive(found, survey)
            found = [inner for folder in dict.fromkeys(folders) if (inner := self._inner(folder, survey))]
        return survey

    def _revive(self, worktrees: list[Worktree], survey: _Survey) -> list[str]:
        """Adds the ignored files that ripgrep would list, and returns the repositories among them."""
        repositories: list[str] = []
        ignoring = [worktree for worktree in worktrees if worktree.changes.ignored]
        if ignoring and (own_rules := self._ripgrep_rules(survey.ignore_files)):
            rules = self._load_rules(own_rules, survey.ignore_files)
            for worktree in ignoring:
                revived = rules.revive(worktree.prefix, worktree.changes.ignored, worktree.exclude_files)
                survey.revived += revived.files
                survey.ignore_files += revived.rule_files
                survey.skipped |= dict.fromkeys(revived.unreadable, UNREADABLE)
                repositories += revived.repositories
        return repositories

    def _inner(self, folder: str, survey: _Survey) -> Worktree | None:
        top, prefix = self._root / folder, f"{folder}/"
        if not os.path.exists(top / ".git") or top.resolve() != top:
            return None  # a submodule that is not checked out, or a link in its place
        try:
            if prefix in self._worktrees or git.is_worktree_top(top):
                worktree = self._worktrees.get(prefix) or Worktree(self._root, prefix)
                worktree.update()
                return worktree
        except GitError as error:
            survey.skipped[prefix] = str(error)
        return None

    def _ripgrep_rules(self, ignore_files: Iterable[str]) -> dict[Path, Stamp | None]:
        """Those of these files that Git does not read, and their like above the root, nearest first."""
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

    def _file_set(self, ingredients: _Ingredients) -> FileSet:
        """The same object as last time, if the files are the same."""
        with self._building:
            if self._built and self._built[0] == ingredients:
                return self._built[1]
            paths: Iterable[str] = chain(*ingredients.tracked, ingredients.others)
            if ingredients.gone:
                paths = filterfalse(ingredients.gone.__contains__, paths)
            files = FileSet(self._load_rules(ingredients.rules).keep(paths) if ingredients.rules else paths)
            earlier = [self._built[1]] if self._built else []
            earlier += [self._last.files] if self._last else []
            files = next((each for each in earlier if each.paths == files.paths), files)
            self._built = ingredients, files
            return files

    def _stamp(self, path: str) -> Stamp | None:
        return stamp(f"{self._root}/{path}")

    def _behind_links(self, paths: Iterable[str]) -> set[str]:
        """Git counts a file as deleted once its folder is a link, unless it was told not to look at that file."""
        is_real = cache(lambda folder: (self._root / folder).resolve() == self._root / folder)
        return {path for path in paths if not is_real(path.rpartition("/")[0])}

    def _changes(self, old: Snapshot, new: Snapshot) -> set[str]:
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
