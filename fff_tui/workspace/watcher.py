"""Decides when the workspace is read again: on a hint, on what a cheap poll sees, and when its view is old."""

import asyncio
import posixpath
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NoReturn, Protocol

from fff_tui.errors import UserError
from fff_tui.repo.disk import CLOCK_SLACK_NS, Stamp, stamp
from fff_tui.repo.snapshot import WorkspaceSnapshot
from fff_tui.runtime import delays
from fff_tui.runtime.clock import Clock, wait_at_most
from fff_tui.workspace.workspace import Workspace

PATHS_PER_STEP = 150
GONE = -1

POLLED_CHANGES = 100
POLLED_RULES = 10  # the first are Git's own exclude files, which no watcher reports
IDLE_READING_SHARE = 1 / 1000  # of the time, while nobody touches the picker


class RollingPoll:
    """Looks for changes in paths that nothing watches, a few at a time, so that it costs the same in any tree."""

    def __init__(self, root: Path, list_paths: Callable[[], Iterable[str]]) -> None:
        self._root = f"{root}/"
        self._list_paths = list_paths
        self._ahead: Iterator[str] = iter(())
        self._started_ns = time.time_ns() - CLOCK_SLACK_NS
        self._reported: dict[str, int] = {}

    def step(self) -> list[str]:
        """Returns those of the next few paths that changed since the poll began, or since it last named them."""
        if not (paths := list(islice(self._ahead, PATHS_PER_STEP))):
            self._ahead = iter(self._list_paths())
            paths = list(islice(self._ahead, PATHS_PER_STEP))
        changed = []
        for path in paths:
            when = found.changed if (found := stamp(self._root + path)) else GONE
            if (when == GONE or when >= self._started_ns) and self._reported.get(path) != when:
                self._reported[path] = when
                changed.append(path)
        return changed


class ServerWatch(Protocol):
    """What a server's own watcher sees."""

    @property
    def watches_folders(self) -> bool: ...

    @property
    def unwatched_files(self) -> Iterable[str]: ...


class Watcher:
    def __init__(self, workspace: Workspace, server: ServerWatch, clock: Clock, on_problem: Callable[[], None]) -> None:
        self.problem = ""
        self.in_view: Iterable[str] = ()  # the files that the user is looking at are polled most often
        self._workspace = workspace
        self._server = server
        self._clock = clock
        self._on_problem = on_problem
        self._folder_poll = RollingPoll(workspace.root.path, self._unwatched_folders)
        self._file_poll = RollingPoll(workspace.root.path, self._unwatched_files)
        self._wake = asyncio.Event()
        self._stamps: dict[str, Stamp | None] = {}
        self._polled_ns = time.time_ns()
        self._tried_at = clock.now()
        self._verified: WorkspaceSnapshot | None = None

    def hint(self, paths: Iterable[str] = ()) -> None:
        """Reports the known files among these paths at once, and has Git asked about the rest."""
        workspace, hinted = self._workspace, set(paths)
        known = {path for path in hinted if workspace.latest and path in workspace.latest.files}
        workspace.report(known | hinted.intersection(self.in_view))  # a marked file may be an ignored one
        if not hinted or hinted != known:
            workspace.doubt_ignored()
        self._wake.set()

    async def run(self) -> NoReturn:
        workspace = self._workspace
        while True:
            await wait_at_most(self._wake, self._clock.poll_seconds)
            if not (snapshot := workspace.latest):
                self._wake.clear()
                continue
            self._poll(snapshot)
            if snapshot.has_unverified and snapshot is not self._verified and not self._clock.is_between_keys:
                self._verified = snapshot  # if it fails, the next reading brings another try
                workspace.begin_verifying()
            if self._wake.is_set() or self._is_reading_due():
                self._wake.clear()
                await self._read()
                await asyncio.sleep(min(workspace.read_seconds, delays.GLANCE))  # saves must not keep Git busy

    def _is_reading_due(self) -> bool:
        """Asks for a reading once after any activity, since a watcher can miss a change, and else seldom."""
        workspace = self._workspace
        if not (workspace.latest and workspace.latest.is_whole):
            return False
        if not (workspace.root.is_git or self._server.watches_folders):
            return False  # reading would start the server again
        asked_at = max(workspace.viewed_at, self._tried_at)
        age = self._clock.now() - asked_at
        if asked_at < self._clock.last_activity:
            return age > delays.RENEWAL and not self._clock.is_between_keys
        return age > max(delays.RENEWAL, workspace.read_seconds / IDLE_READING_SHARE)

    async def _read(self) -> None:
        problem, self._tried_at = "", self._clock.now()
        try:
            await self._workspace.refresh()
        except UserError as error:
            problem = f"The list is no longer kept up to date. {error}"
        if problem != self.problem:
            self.problem = problem
            self._on_problem()

    def _poll(self, snapshot: WorkspaceSnapshot) -> None:
        changed_files = list(islice(snapshot.stamps, POLLED_CHANGES))
        # A folder changes when an entry comes or goes. A server may never watch one that is new.
        folders = map(posixpath.dirname, ["", *changed_files])
        root, before = self._workspace.root.path, self._stamps
        since_ns, self._polled_ns = self._polled_ns, time.time_ns() - CLOCK_SLACK_NS
        self._stamps = {path: stamp(f"{root}/{path}") for path in {*self.in_view, *changed_files, *folders}}
        changed = [path for path, now in self._stamps.items() if before.get(path, now) != now]
        # What has just come into view has no earlier stamp, and may have been saved since it was read.
        newly_seen = (path for path in self.in_view if path not in before)
        changed += [path for path in newly_seen if (now := self._stamps[path]) and now.changed >= since_ns]
        if changed := changed + self._folder_poll.step() + self._file_poll.step():
            self.hint(changed)
        git_files = (*snapshot.sentinels.items(), *islice(snapshot.ignore_rules.items(), POLLED_RULES))
        if any(stamp(file) != then for file, then in git_files) and not self.problem:
            self._wake.set()

    def _unwatched_folders(self) -> Iterable[str]:
        workspace = self._workspace
        if not workspace.latest or (self._server.watches_folders and not workspace.includes_ignored):
            return ()
        return chain(workspace.latest.files.folders, workspace.ignored.folders if workspace.includes_ignored else ())

    def _unwatched_files(self) -> Iterable[str]:
        workspace = self._workspace
        return chain(self._server.unwatched_files, workspace.ignored.paths if workspace.includes_ignored else ())
