"""What the branch has changed, worked out again only when a commit or a file has."""

import asyncio
import os
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fff_tui.errors import UserError
from fff_tui.query.filters import (
    BRANCH,
    HUNKS,
    Filter,
    PathTest,
    is_about_branch,
    is_about_deleted,
    is_about_hunks,
    is_about_ticks,
)
from fff_tui.query.options import MAX_SEARCH_BYTES, QueryError
from fff_tui.repo import content_filters, differences, disk, git, revisions
from fff_tui.repo.differences import Versions
from fff_tui.repo.git import FileChange
from fff_tui.repo.patches import FilePatch, Hunk, of_new_file
from fff_tui.repo.snapshot import FileSet, WorkspaceSnapshot
from fff_tui.sources.ticks import Ticks, TickStore
from fff_tui.workspace.workspace import Workspace

Result = TypeVar("Result")
NO_COUNTS = "no line counts in a partial clone"
SHALLOW = "This clone is shallow, and nothing is ever fetched"


class Revisions:
    """Asks Git about commits, once for each snapshot of the workspace. These methods block."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: tuple[WorkspaceSnapshot | None, dict[Hashable, Any]] = None, {}

    def head(self, top: Path) -> str:
        if not self._workspace.root.is_git:
            raise UserError("This folder is not a Git repository, so it has no commits or branches.")
        return self.remember(revisions.head, top)

    def base(self, top: Path, chosen: str) -> revisions.Base:
        return self.remember(revisions.find_base, top, self.head(top), chosen)

    def remember(self, ask: Callable[..., Result], *arguments: Hashable) -> Result:
        view, answers = self._known
        if view is not (latest := self._workspace.latest):
            view, answers = self._known = latest, {}
        if (ask, arguments) not in answers:
            answers[ask, arguments] = ask(*arguments)
        answer: Result = answers[ask, arguments]
        return answer


class _Compared(NamedTuple):
    """One worktree's part of a review."""

    prefix: str
    commit: str
    files: dict[str, FileChange]  # by their paths in that worktree


class Review:
    """How the files on disk differ from a commit. A repository inside the root is compared with its own head."""

    def __init__(self, root: Path, base: revisions.Base | None, tick_store: TickStore) -> None:
        self.base = base
        self.changes: dict[str, FileChange] = {}
        self.ticks = Ticks(tick_store, root, self.changes.keys(), self._fingerprints)
        self.has_counts = True
        self.sparse: dict[str, str] = {}  # the changed files outside a sparse checkout, each with the head that has it
        self._submodules: list[str] = []
        self._root = root
        self._compared: list[_Compared] = []
        self._hunks: dict[str, list[Hunk]] = {}
        self._obstacles: dict[str, str] = {}
        self._versions: dict[str, Versions] = {}
        self._untracked: list[str] = []
        self._patches: dict[bool, list[FilePatch]] = {}

    def add_worktree(self, prefix: str, head: str, snapshot: WorkspaceSnapshot) -> None:
        top = self._root / prefix
        head = head or git.empty_tree(top)
        commit = self.base.fork if self.base and not prefix else head
        states = {
            path.removeprefix(prefix): state for path, state in snapshot.states.items() if path.startswith(prefix)
        }
        files, versions, has_counts = differences.on_disk(top, commit, head, states)
        self.has_counts &= has_counts
        self._compared.append(_Compared(prefix, commit, files))
        for inner, change in files.items():
            path = prefix + inner
            self.changes[path] = change._replace(old_path=change.old_path and prefix + change.old_path)
            self._versions[path] = versions[inner]
            if change.letter == "D" or path in snapshot.files:
                continue
            if not os.path.lexists(top / inner):
                self.sparse[path] = head
            elif os.path.isdir(top / inner):
                self._submodules.append(path)

    def add_untracked(self, path: str, lines: int | None) -> None:
        self.changes[path] = FileChange("A", lines, None if lines is None else 0)
        self._versions[path] = Versions()
        self._untracked.append(path)

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self.changes)

    @cached_property
    def deleted(self) -> FileSet:
        return FileSet(path for path, change in self.changes.items() if change.letter == "D")

    @cached_property
    def fileless(self) -> FileSet:
        """The changed paths that still exist, though not as files on disk."""
        return FileSet([*self.sparse, *self._submodules])

    @cached_property
    def fileless_with_deleted(self) -> FileSet:
        return FileSet([*self.fileless.paths, *self.deleted.paths])

    def fill_in(self, filters: Sequence[Filter]) -> list[Filter]:
        """Gives the `git:` filters that are about the review the paths that they let through."""

        def filled(each: Filter) -> Filter:
            if is_about_branch(each):
                return each._replace(paths=self.paths - self.ticks.viewed if is_about_ticks(each) else self.paths)
            return each._replace(paths=frozenset(self.deleted.paths)) if is_about_deleted(each) else each

        return list(map(filled, filters))

    def hunks(self, is_wanted: PathTest) -> tuple[dict[str, list[Hunk]], dict[str, str]]:
        """Returns the hunks of the wanted text files that are neither new nor deleted. It blocks.

        The second result has the files whose lines cannot be compared, each with the reason.
        """
        for prefix, commit, files in self._compared:
            new = {
                path: change
                for path, change in files.items()
                if change.letter not in "AD" and prefix + path not in self._hunks and is_wanted(prefix + path)
            }
            top = self._root / prefix
            texts = {path: change.old_path for path, change in new.items() if _starts_as_text(top / path)}
            for path in content_filters.in_effect(top, texts):
                if reason := content_filters.why_not_comparable(top, path):
                    self._obstacles[prefix + path] = reason
                    del texts[path]
            found = differences.hunks(top, commit, texts)
            self._hunks |= {prefix + path: found.get(path, []) for path in new}
        return self._hunks, {path: reason for path, reason in list(self._obstacles.items()) if is_wanted(path)}

    def patches(self, *, ignores_space: bool) -> list[FilePatch]:
        """Returns the changed lines of as many files as one diff may hold. It blocks."""
        from fff_tui.preview.diff import MAX_COMMIT_PATCH_BYTES, Comparison

        if ignores_space not in self._patches:
            _, commit, files = self._compared[0]
            texts = {name for path, each in files.items() if each.added is not None for name in (path, each.old_path)}
            comparison = Comparison(git.GitReader(), self._root, commit, "", ignores_space=ignores_space)
            found = comparison.patch_of(differences.pathspecs(texts - {""})).files if texts else []
            room = MAX_COMMIT_PATCH_BYTES
            for path in self._untracked:
                with suppress(disk.NoText):
                    found.append(of_new_file(path, content := disk.read_text(self._root / path, room)))
                    room -= len(content)
            self._patches[ignores_space] = found
        return self._patches[ignores_space]

    def _fingerprints(self, paths: list[str]) -> dict[str, str]:
        unhashed = [path for path in paths if not self._versions[path].blob and self.changes[path].letter != "D"]
        for path, blob in differences.blobs_on_disk(self._root, unhashed).items():
            self._versions[path] = self._versions[path]._replace(blob=blob)
        return {path: self._versions[path].fingerprint for path in paths}


class Reviews:
    """Keeps the latest review against each base, until a commit or a file changes."""

    def __init__(self, workspace: Workspace, known: Revisions, tick_store: TickStore) -> None:
        self._tick_store = tick_store
        self._workspace = workspace
        self._revisions = known
        self._lock = threading.Lock()
        self._made: dict[str | None, tuple[object, Review]] = {}  # by base, each with all that it depends on
        self._line_counts: dict[tuple[str, disk.Stamp | None], int | None] = {}

    async def current(self, base: str | None) -> Review:
        """Compares with the branch of that name, the usual one if the name is empty, or with None the last commit."""
        snapshot, _ = await asyncio.gather(self._workspace.exact(), asyncio.to_thread(self._compare_commits, base))
        return await asyncio.to_thread(self._current, base, snapshot)

    async def for_filters(self, filters: Sequence[Filter], base: str) -> Review:
        if any(is_about_hunks(each) and each.excludes for each in filters):
            raise QueryError(f"There is no !{HUNKS}. !{BRANCH} leaves out the files that the branch changed.")
        return await self.current(base if any(map(is_about_branch, filters)) else None)

    async def patches(self, fork: str, *, ignores_space: bool) -> list[FilePatch]:
        """Returns the changed lines of the review that compares the disk with this commit."""
        bases = ((name, review.base) for name, (_, review) in list(self._made.items()))
        review = await self.current(next((name for name, base in bases if base and base.fork == fork), fork))
        return await asyncio.to_thread(review.patches, ignores_space=ignores_space)

    def _compare_commits(self, chosen: str | None) -> None:
        """Does the slowest part, which need not wait for Git's states."""
        root = self._workspace.root.path
        with self._lock:
            if chosen is not None:
                differences.committed_edits(root, self._revisions.base(root, chosen).fork, self._revisions.head(root))

    def _current(self, chosen: str | None, snapshot: WorkspaceSnapshot) -> Review:
        root = self._workspace.root.path
        with self._lock:
            base = None if chosen is None else self._revisions.base(root, chosen)
            inner = [
                each for each in snapshot.inner_worktrees if any(path.startswith(each) for path in snapshot.states)
            ]
            heads = {prefix: self._revisions.head(root / prefix) for prefix in ("", *inner)}
            # A save is reported before the workspace is read again, so the snapshot's stamps may be behind.
            stamps = {path: disk.stamp(f"{root}/{path}") for path in snapshot.states}
            facts = base, heads, stamps, snapshot.files, snapshot.states, snapshot.sentinels
            if chosen not in self._made or self._made[chosen][0] != facts:
                review = Review(root, base, self._tick_store)
                for prefix, head in heads.items():
                    review.add_worktree(prefix, head, snapshot)
                self._add_untracked(
                    review, [each for each in stamps.items() if snapshot.states[each[0]] == git.UNTRACKED]
                )
                self._made[chosen] = facts, review
            review = self._made[chosen][1]
            review.ticks.load()
            return review

    def _add_untracked(self, review: Review, files: list[tuple[str, disk.Stamp | None]]) -> None:
        known, root = self._line_counts, self._workspace.root.path
        self._line_counts = {file: known[file] if file in known else _count_lines(root / file[0]) for file in files}
        for (path, _), lines in self._line_counts.items():
            review.add_untracked(path, lines)


def prefix_of(top: Path, root: Path) -> str:
    """Returns what stands before the paths of a repository inside the root."""
    return "" if top == root else f"{top.relative_to(root).as_posix()}/"


def _starts_as_text(file: Path) -> bool:
    try:
        with closing(disk.raw_blocks(file, MAX_SEARCH_BYTES)) as blocks:
            next(blocks, None)
    except disk.NoText:
        return False
    return True


def _count_lines(file: Path) -> int | None:
    lines, block = 0, b""
    try:
        for block in disk.raw_blocks(file, MAX_SEARCH_BYTES):
            lines += block.count(b"\n")
    except disk.NoText:
        return None
    return lines + 1 if block and not block.endswith(b"\n") else lines
