"""The current set of files under one root, and how old that view is."""

import asyncio
import math
import os
import time
from collections.abc import Iterable

from fff_tui.repo.disk import CLOCK_SLACK_NS, Stamp, stamp
from fff_tui.repo.root import Root
from fff_tui.repo.snapshot import NO_FILES, FileSet, WorkspaceSnapshot, walk_unlisted
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.tasks import Tasks
from fff_tui.workspace.changes import ChangeQueue
from fff_tui.workspace.listings import Listing, changed_since

MAX_AGE_SECONDS = 4.5  # of a view on which a list may be called complete
RENEWAL_SECONDS = 3.5  # while the user is active, so that a search seldom has to wait for one
REMEMBERED_STAMPS = 2000


class Workspace:
    def __init__(self, root: Root, listing: Listing, tasks: Tasks, clock: Clock) -> None:
        self.root = root
        self.latest: WorkspaceSnapshot | None = None
        self.ignored = NO_FILES
        self.follows_ignored = False
        self.changes = ChangeQueue()
        self.git_changes = 0  # how often the index or a ref was seen to change
        self.read_seconds = 0.0  # what the last reading cost
        self._listing = listing
        self._tasks = tasks
        self._clock = clock
        self._reading: asyncio.Task[None] | None = None
        self._glimpsing: asyncio.Task[None] | None = None
        self._verifying: asyncio.Task[None] | None = None
        self._listed_at = self._walked_at = -math.inf
        self._walked_ns = 0
        self._doubts_ignored = False
        self._reported: dict[str, Stamp | None] = {}

    @property
    def viewed_at(self) -> float:
        """Every change made before this time is in the view."""
        return min(self._listed_at, self._walked_at) if self.follows_ignored else self._listed_at

    @property
    def age(self) -> float:
        return self._clock.now() - self.viewed_at

    async def snapshot(self) -> WorkspaceSnapshot:
        """The first view to be had. At launch that may lack the untracked files and Git's states."""
        if not self.latest:
            self._glimpsing = self._glimpsing or self._tasks.share(self._glimpse())
            await asyncio.wait([self._glimpsing, self.begin_reading()], return_when=asyncio.FIRST_COMPLETED)
        return self.latest or await self.whole()

    async def whole(self) -> WorkspaceSnapshot:
        while not (self.latest and self.latest.is_whole):
            await asyncio.shield(self.begin_reading())
        return self.latest

    async def exact(self) -> WorkspaceSnapshot:
        """In a copied tree, Git must read every file before its states are certain."""
        if (await self.whole()).has_unverified:
            await asyncio.shield(self.begin_verifying())
        return await self.whole()

    async def fresh(self) -> None:
        """Returns when the view is recent, and its changes have been taken from the queue."""
        if self.age > MAX_AGE_SECONDS and self._reading:
            await asyncio.wait([self._reading])
        if self.age > MAX_AGE_SECONDS:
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
        self.follows_ignored = True
        if self._doubts_ignored or self._clock.now() - self._walked_at > MAX_AGE_SECONDS:
            await self.refresh()
        return self.ignored

    def doubt_ignored(self) -> None:
        self._doubts_ignored = True

    def has_folder(self, folder: str) -> bool:
        listed = self.latest is not None and self.latest.files.has_folder(folder)
        return listed or (".." not in folder and os.path.isdir(f"{self.root.path}/{folder}"))

    def report(self, paths: Iterable[str]) -> None:
        """Queues the files that differ from when they were last reported: a save is seen by several watchers."""
        if news := [path for path in paths if self._is_news(path)]:
            self.changes.put(news)

    def _is_news(self, path: str) -> bool:
        if len(self._reported) >= REMEMBERED_STAMPS:
            self._reported.clear()
        now = stamp(f"{self.root.path}/{path}")
        if path in self._reported and self._reported.pop(path) == now:
            self._reported[path] = now
            return False
        # A file written within this tick of the clock can change again and keep its stamp.
        if now is None or now.changed < time.time_ns() - CLOCK_SLACK_NS:
            self._reported[path] = now
        return True

    async def _glimpse(self) -> None:
        snapshot = await self._listing.glimpse()
        self.latest = self.latest or snapshot

    async def _verify(self) -> None:
        await self._listing.verify()
        await self.refresh()

    async def _read(self) -> None:
        started = self._clock.now()
        new, changed = await self._listing.read()
        old, self.latest, self._listed_at = self.latest, new, started
        if old and old.is_whole and old.sentinels != new.sentinels:
            self.git_changes += 1
        came_or_went = {
            path for path in changed if not old or (path in old.files.members) != (path in new.files.members)
        }
        if len(changed) > REMEMBERED_STAMPS:
            self.changes.put(changed)
        else:
            self.report(changed - came_or_went)
        if old and (came_or_went or _facts(new) != _facts(old)):
            self.changes.put(came_or_went)
        if old and old.files is not new.files:
            self.doubt_ignored()
        if self.follows_ignored and (self._doubts_ignored or started - self._walked_at > RENEWAL_SECONDS):
            await self._walk_ignored(new.files)
        self.read_seconds = self._clock.now() - started

    async def _walk_ignored(self, files: FileSet) -> None:
        """Neither Git nor a server reports on ignored files."""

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


def _facts(snapshot: WorkspaceSnapshot) -> object:
    """What a list can depend on, apart from the content of files."""
    return snapshot.files, snapshot.states, snapshot.skipped, snapshot.sentinels, snapshot.ignore_rules
