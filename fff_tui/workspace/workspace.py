"""Holds the current set of files under one root, knows how old that view is, and queues the changes to it."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from fff_tui.repo.disk import CLOCK_SLACK_NS, Stamp, stamp
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root
from fff_tui.repo.snapshot import NO_FILES, FileSet, WorkspaceSnapshot, walk_unlisted
from fff_tui.runtime import delays
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.tasks import Tasks

REMEMBERED_STAMPS = 2000


class ChangeQueue:
    """Merges changes while they wait.

    A change is the set of paths whose content or existence changed. It is empty if only Git's view did.
    """

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._filled = asyncio.Event()
        self._emptied = asyncio.Event()

    @property
    def is_empty(self) -> bool:
        return not self._filled.is_set()

    def put(self, paths: Iterable[str]) -> None:
        self._paths.update(paths)
        self._emptied.clear()
        self._filled.set()

    async def next(self) -> set[str]:
        await self._filled.wait()
        paths, self._paths = self._paths, set()
        self._filled.clear()
        self._emptied.set()
        return paths

    async def delivered(self) -> None:
        """Waits until what is in the queue now has been taken."""
        if not self.is_empty:
            await self._emptied.wait()


class ServerLister:
    """Lists the files of a folder that is not in a Git repository.

    `indexed` returns the server's files. It is told whether a folder has gained or lost an entry.
    """

    def __init__(self, root: Path, indexed: Callable[[bool], Awaitable[set[str]]]) -> None:
        self._root = root
        self._indexed = indexed
        self._last: WorkspaceSnapshot | None = None
        self._read_ns = 0

    async def read(self) -> tuple[WorkspaceSnapshot, set[str]]:
        """Returns the present state, and the paths that changed since the last call."""
        last, started_ns = self._last, time.time_ns()
        known = last.files.members if last else set[str]()
        folders = ["", *last.files.folders] if last else []
        edited = await asyncio.to_thread(changed_since, self._root, [*known, *folders], self._read_ns)
        paths = await self._indexed(not edited.isdisjoint(folders))
        # A name that is not UTF-8 comes back mangled.
        paths = {path for path in paths if "\ufffd" not in path or os.path.lexists(self._root / path)}
        came_or_went = paths ^ known
        snapshot = (
            last if last and not came_or_went else WorkspaceSnapshot(await asyncio.to_thread(FileSet, list(paths)))
        )
        self._last, self._read_ns = snapshot, started_ns
        return snapshot, came_or_went | (edited & paths) if last else set()


class Workspace:
    def __init__(self, root: Root, lister: Lister | ServerLister, tasks: Tasks, clock: Clock) -> None:
        self.root = root
        self.latest: WorkspaceSnapshot | None = None
        self.ignored = NO_FILES
        self.includes_ignored = False
        self.changes = ChangeQueue()
        self.git_changes = 0  # how often the index or a ref was seen to change
        self.read_seconds = 0.0  # what the last reading cost
        self.first_rows_seconds = delays.FIRST_ROWS  # unless asked for, the first reading waits so long
        self._lister = lister
        self._tasks = tasks
        self._clock = clock
        self._reading: asyncio.Task[None] | None = None
        self._reading_index: asyncio.Task[None] | None = None
        self._verifying: asyncio.Task[None] | None = None
        self._listed_at = self._walked_at = -math.inf
        self._walked_ns = 0
        self._doubts_ignored = False
        self._reported: dict[str, Stamp | None] = {}

    @property
    def viewed_at(self) -> float:
        """Returns the time before which every change is in the view."""
        return min(self._listed_at, self._walked_at) if self.includes_ignored else self._listed_at

    @property
    def age(self) -> float:
        return self._clock.now() - self.viewed_at

    async def snapshot(self) -> WorkspaceSnapshot:
        """Returns the first view to be had. At launch that may lack the untracked files and Git's states."""
        if not self.latest:
            self._reading_index = self._reading_index or self._tasks.share(self._read_index())
            await asyncio.wait([self._reading_index])
        return self.latest or await self.whole()

    async def whole(self) -> WorkspaceSnapshot:
        """Returns a view that has the untracked files and Git's states."""
        while not (self.latest and self.latest.is_whole):
            await asyncio.shield(self.begin_reading())
        return self.latest

    async def exact(self) -> WorkspaceSnapshot:
        """Returns a view whose states are certain. In a copied tree, Git must first read every file."""
        if (await self.whole()).has_unverified:
            await asyncio.shield(self.begin_verifying())
        return await self.whole()

    async def fresh(self) -> None:
        """Returns when the view is recent, and its changes have been taken from the queue."""
        if self.age > delays.MAX_AGE and self._reading:
            await asyncio.wait([self._reading])
        if self.age > delays.MAX_AGE:
            await self.refresh()
        await self.changes.delivered()

    async def refresh(self) -> None:
        """Reads the files anew. A reading that is under way may be past a change, so it does not count."""
        if self._reading:
            await asyncio.wait([self._reading])
        await asyncio.shield(self.begin_reading())

    def begin_reading(self) -> asyncio.Task[None]:
        if self._reading is None or self._reading.done():
            self._reading = self._tasks.share(self._read())
        return self._reading

    def begin_verifying(self) -> asyncio.Task[None]:
        if self._verifying is None or self._verifying.done():
            self._verifying = self._tasks.share(self._verify())
        return self._verifying

    async def ignored_files(self) -> FileSet:
        self.includes_ignored = True
        if self._doubts_ignored or self._clock.now() - self._walked_at > delays.MAX_AGE:
            await self.refresh()
        return self.ignored

    def doubt_ignored(self) -> None:
        """Has the next reading list the ignored files again."""
        self._doubts_ignored = True

    def has_folder(self, folder: str) -> bool:
        listed = self.latest is not None and self.latest.files.has_folder(folder)
        return listed or (".." not in folder and os.path.isdir(f"{self.root.path}/{folder}"))

    def report(self, paths: Iterable[str]) -> None:
        """Queues the files that differ from when they were last reported: a save is seen by several watchers."""
        if changed := [path for path in paths if self._has_changed_since_report(path)]:
            self.changes.put(changed)

    def _has_changed_since_report(self, path: str) -> bool:
        if len(self._reported) >= REMEMBERED_STAMPS:
            self._reported.clear()
        now = stamp(f"{self.root.path}/{path}")
        if path in self._reported and self._reported.pop(path) == now:
            self._reported[path] = now
            return False
        if now is None or now.is_settled:
            self._reported[path] = now
        return True

    async def _read_index(self) -> None:
        if isinstance(self._lister, Lister):
            tracked = await asyncio.to_thread(self._lister.tracked)
            self.latest = self.latest or tracked
            # The first rows come sooner without Git beside them.
            self._tasks.spawn(self._read_after(self.first_rows_seconds))

    async def _read_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        if not (self.latest and self.latest.is_whole):
            self.begin_reading()

    async def _verify(self) -> None:
        if isinstance(self._lister, Lister):
            await asyncio.to_thread(self._lister.verify)
        await self.refresh()

    async def _read(self) -> None:
        started = self._clock.now()
        if isinstance(self._lister, Lister):
            new, changed = await asyncio.to_thread(self._lister.read)
        else:
            new, changed = await self._lister.read()
        old, self.latest, self._listed_at = self.latest, new, started
        if old and old.is_whole and old.sentinels != new.sentinels:
            self.git_changes += 1
        came_or_went = {path for path in changed if not old or (path in old.files) != (path in new.files)}
        if len(changed) > REMEMBERED_STAMPS:
            self.changes.put(changed)
        else:
            self.report(changed - came_or_went)
        if old and (came_or_went or _list_inputs(new) != _list_inputs(old)):
            self.changes.put(came_or_went)
        if old and old.files is not new.files:
            self.doubt_ignored()
        if self.includes_ignored and (self._doubts_ignored or started - self._walked_at > delays.RENEWAL):
            await self._walk_ignored(new.files)
        self.read_seconds = self._clock.now() - started

    async def _walk_ignored(self, files: FileSet) -> None:
        """Finds the changes among ignored files, on which neither Git nor a server reports."""

        def walk() -> tuple[FileSet, set[str]]:
            found = FileSet(list(walk_unlisted(self.root.path, files)))
            if not self._walked_ns:
                return found, set()
            edited = changed_since(self.root.path, found.paths, self._walked_ns)
            came_or_went = found.members ^ self.ignored.members
            return found if came_or_went else self.ignored, edited | came_or_went

        started, started_ns, self._doubts_ignored = self._clock.now(), time.time_ns(), False
        self.ignored, changed = await asyncio.to_thread(walk)
        self._walked_at, self._walked_ns = started, started_ns
        if changed:
            self.changes.put(changed)


def changed_since(root: Path, paths: Iterable[str], time_ns: int) -> set[str]:
    earliest = time_ns - CLOCK_SLACK_NS
    return {path for path in paths if (found := stamp(f"{root}/{path}")) and found.changed >= earliest}


def _list_inputs(snapshot: WorkspaceSnapshot) -> object:
    """Returns what a list can depend on, apart from the content of files."""
    return snapshot.files, snapshot.states, snapshot.skipped, snapshot.sentinels, snapshot.ignore_rules
