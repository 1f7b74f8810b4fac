"""Lists the commits that changed one file, under every name that it has had.

`git log --follow` keeps one name for all branches, leaves out merges, and takes a copy for a rename. So Git lists the
commits of one name at a time here, and an earlier name is sought the way that blame does it.
"""

import heapq
import posixpath
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import differences, merges, runner
from fff_tui.repo.git import seconds, split_at_nul
from fff_tui.repo.patches import unquoted_path
from fff_tui.repo.runner import GitError, NotFetched

CHANGES_AT_ONCE = 200
EMPTY_BLOBS = (  # in SHA-1 and in SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class FileCommit(NamedTuple):
    commit: str
    is_merge: bool
    time: int  # when it was committed
    path: str
    old_paths: tuple[str, ...]  # the name in each parent, if that is another

    @property
    def old_path(self) -> str:
        return self.old_paths[0] if self.old_paths else ""


class _RawChange(NamedTuple):
    """A commit in which the file differs from every parent's."""

    commit: str
    time: int
    parents: list[str]
    letters: str  # Git's A, M, D or T, for each parent
    blob: str

    @property
    def is_new(self) -> bool:
        return set(self.letters) == {"A"}


class FileHistory:
    def __init__(self, top: Path, revisions: Sequence[str], path: str) -> None:
        self._top = top
        self._excluded = [revision for revision in revisions if revision.startswith("^")]
        # The names that are still to be listed, each with the commits to go back from.
        self._starts = {path: [revision for revision in revisions if revision not in self._excluded]}
        self._visited: set[tuple[str, str]] = set()
        self._contested: set[str] = set()  # commits that wait, since another name may have newer ones
        self._listed: set[str] = set()
        self._failure: GitError | None = None

    async def commits(self) -> AsyncGenerator[list[FileCommit]]:
        """Yields the commits, newest first. While the file has two names, they wait to be put in order."""
        waiting: list[FileCommit] = []
        while self._starts:
            path = next(iter(self._starts))
            later: list[FileCommit] = []
            async with aclosing(self._changes(path, self._starts.pop(path))) as batches:
                async for changes in batches:
                    ready: list[FileCommit] = []
                    for each in await self._commits_of(changes, path):
                        must_wait = waiting or each.commit in self._contested
                        (later if must_wait else ready).append(each)
                    yield self._not_yet_listed(ready)
            waiting = list(heapq.merge(waiting, later, key=lambda each: -each.time))
        yield self._not_yet_listed(waiting)
        if self._failure:
            raise self._failure

    async def _changes(self, path: str, starts: list[str]) -> AsyncGenerator[list[_RawChange]]:
        """Yields the changes to one path, back to where it came into being."""
        options = ("--format=%H %ct %P", "--full-history", "-c", "--raw", "--no-abbrev", "--no-renames")
        # With `--remove-empty`, an exclusion would end there too.
        command = ("log", *options, *starts, *(self._excluded or ["--remove-empty"]), "--", path)
        commit, time, parents = "", "", list[str]()
        async with aclosing(runner.read_fields(self._top, *command, end=b"\n")) as batches:
            async for lines in batches:
                changes = []
                for line in filter(None, lines):
                    facts, _, name = line.partition(b"\t")
                    if not name:
                        commit, time, *parents = facts.decode().rstrip(" ").split(" ")
                    elif unquoted_path(name) == path and (commit, path) not in self._visited:
                        self._visited.add((commit, path))
                        *_, blob, letters = facts.decode().split(" ")
                        changes.append(_RawChange(commit, seconds(time), parents, letters, blob))
                for start in range(0, len(changes), CHANGES_AT_ONCE):
                    yield changes[start : start + CHANGES_AT_ONCE]

    async def _commits_of(self, changes: list[_RawChange], path: str) -> list[FileCommit]:
        """Finds each change's earlier names, and drops the merges that only carried their parents' changes."""
        commits, names = [], {path}
        for change in changes:
            if self._starts:
                self._contested.add(change.commit)
            old_paths = await self._names_in_parents(change, path)
            names.update(filter(None, old_paths))
            commits.append(FileCommit(change.commit, len(change.parents) > 1, change.time, path, tuple(old_paths)))

        carried = {each.commit for each in changes if len(each.parents) > 1 and not each.is_new}
        try:
            carried -= await merges.changing(self._top, sorted(carried), sorted(names))
        except NotFetched:  # with no content to judge by, any of them may have changed the file
            return commits
        return [each for each in commits if each.commit not in carried]

    async def _names_in_parents(self, change: _RawChange, path: str) -> list[str]:
        """Returns the file's other name in each parent, and queues the parents that lack the path."""
        old_paths = []
        for parent, letter in zip(change.parents, change.letters, strict=False):
            old_path = ""
            if letter == "A":
                try:
                    old_path = await _renamed_from(self._top, parent, change, path)
                except NotFetched as error:
                    self._failure = error
                if old_path or change.is_new:  # a new file may be one that was deleted earlier
                    self._starts.setdefault(old_path or path, []).append(parent)
            old_paths.append(old_path)
        return old_paths

    def _not_yet_listed(self, commits: list[FileCommit]) -> list[FileCommit]:
        """Drops repeats, since one commit can change the file under two of its names."""
        new = []
        for each in commits:
            if each.commit not in self._listed:
                self._listed.add(each.commit)
                new.append(each)
        return new


async def _renamed_from(top: Path, parent: str, change: _RawChange, path: str) -> str:
    """Finds the deleted file that is most like this new one. Other new files do not compete, as in a split."""

    async def diff(*arguments: str) -> list[str]:
        output = await runner.read_output(top, "diff", "-z", parent, change.commit, *arguments)
        return split_at_nul(output)

    def has_same_name(old_path: str) -> bool:
        return posixpath.basename(old_path) == posixpath.basename(path)

    deleted = await diff("--no-renames", "--diff-filter=D", "--name-only", "--")
    if change.blob in EMPTY_BLOBS:  # all empty files are alike
        deleted = list(filter(has_same_name, deleted))
    best = ("", False, "")
    for some in differences.pathspec_groups(deleted):
        fields = await diff("--find-renames", "--diff-filter=R", "--name-status", "--", path, *some)
        for score, old_path, new_path in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if new_path == path and (score, has_same_name(old_path)) > best[:2]:
                best = (score, has_same_name(old_path), old_path)
    return best[2]
