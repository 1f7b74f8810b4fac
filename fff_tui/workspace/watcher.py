"""Notices changes on disk: from the server's notifications, from cheap polls, and from Git."""

import asyncio
import posixpath
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import NoReturn

from fff_tui.engine.status import CursorLost
from fff_tui.errors import UserError
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.snapshot import Snapshot
from fff_tui.workspace.patrol import Patrol
from fff_tui.workspace.workspace import Workspace

POLL_SECONDS = 0.4
POLLED_CHANGES = 100
MATCHES_NOTHING = "*.fff-tui-count"
POLLED_RULES = 10  # the first are Git's own exclude files, which no watcher reports
# Git is asked often while the server's watcher cannot be relied on, then ever less, down to this share of time.
WATCHER_START_SECONDS = 10
IDLE_GIT_SHARE = 1 / 1000
# The app reads changed files itself for every search. Past this many, a new index is cheaper.
STALE_INDEX_FILES = 1000
INDEX_MIN_AGE_SECONDS = 15


class Watcher:
    """`watched` names paths worth polling. `on_change` gets those that changed, or none for a change in Git alone."""

    def __init__(
        self,
        workspace: Workspace,
        watched: Callable[[], Iterable[str]],
        includes_ignored: Callable[[], bool],
        on_change: Callable[[set[str]], None],
    ) -> None:
        self.problem = ""
        self._workspace = workspace
        self._session = workspace.session
        self._watched = watched
        self._includes_ignored = includes_ignored
        self._on_change = on_change
        self._folder_patrol = Patrol(workspace.root.path, self._unwatched_folders)
        self._file_patrol = Patrol(workspace.root.path, self._unwatched_files)
        self._wake = asyncio.Event()
        self._stamps: dict[str, Stamp | None] = {}
        self._server_view: object = None
        self._server_paths: list[str] = []
        self._started_ns = time.time_ns()
        self._git_seconds = 0.0
        self._git_asked = time.monotonic()
        self._was_watching = False
        self._session.on_events = self._notice

    def check_now(self) -> None:
        self._wake.set()

    async def run(self) -> None:
        # Apart, so that a server that hangs does not keep the app from seeing the disk.
        await asyncio.gather(self._follow_disk(), self._follow_server())

    async def _follow_server(self) -> NoReturn:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if snapshot := self._workspace.latest:
                await self._poll_server(snapshot)

    async def _follow_disk(self) -> NoReturn:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._wake.wait()
            if not (snapshot := self._workspace.latest):
                self._wake.clear()
                continue
            self._poll_disk(snapshot)
            if self._wake.is_set() or self._is_git_due():
                self._wake.clear()
                await self._refresh(snapshot)
                await asyncio.sleep(min(self._git_seconds, POLL_SECONDS / 2))  # leaves room under a stream of saves

    def _notice(self, paths: Iterable[str], *, may_be_ignored: bool = False) -> None:
        """What is known to exist is reported at once; Git takes longer to tell what is new."""
        snapshot = self._workspace.latest
        changed = set(paths)
        known = {path for path in changed if not snapshot or path in snapshot.files.members}
        self._workspace.coverage.touch(known)
        if ignored := (changed if may_be_ignored else changed.intersection(self._watched())) - known:
            self._workspace.forget_ignored()
        if snapshot and (known or ignored):
            self._on_change(known | ignored)
        self._wake.set()

    def _poll_disk(self, snapshot: Snapshot) -> None:
        changed_files = list(islice(snapshot.stamps, POLLED_CHANGES))
        # The engine never watches a folder that was made before its watcher started.
        folders = map(posixpath.dirname, ["", *changed_files])
        paths = {*self._watched(), *changed_files, *folders, *self._server_paths}
        root, before = self._workspace.root.path, self._stamps
        self._stamps = {path: stamp(f"{root}/{path}") for path in paths}
        if changed := [path for path, now in self._stamps.items() if before.get(path, now) != now]:
            self._notice(changed)
        if changed := self._folder_patrol.step() + self._file_patrol.step():
            self._notice(changed, may_be_ignored=self._includes_ignored())
        git_files = (*snapshot.sentinels.items(), *islice(snapshot.ignore_rules.items(), POLLED_RULES))
        if any(stamp(file) != then for file, then in git_files) and not self.problem:
            self._wake.set()

    def _unwatched_folders(self) -> Iterable[str]:
        workspace, includes_ignored = self._workspace, self._includes_ignored()
        if not workspace.latest or (self._session.is_connected and not includes_ignored):
            return ()
        return chain(workspace.latest.files.folders, workspace.latest_ignored.folders if includes_ignored else ())

    def _unwatched_files(self) -> Iterable[str]:
        workspace = self._workspace
        return chain(workspace.coverage.unindexed, workspace.latest_ignored.paths if self._includes_ignored() else ())

    async def _poll_server(self, snapshot: Snapshot) -> None:
        """The official server sends no notifications, but its changed files and its count cost little to ask."""
        session = self._session
        if not session.is_connected or (session.server and session.server.is_bundled):
            return
        with suppress(CursorLost, UserError):
            # The empty query lists the newest files, but each of its cursors pushes out one of the user's.
            queries = ("git:modified", MATCHES_NOTHING) if self._workspace.root.is_git else ("",)
            known = snapshot.files.members
            pages = [await session.find_files(query, POLLED_CHANGES, None, known, is_search=False) for query in queries]
            view = [(page.total, page.indexed, set(page.paths)) for page in pages]
            new_paths = [path for page in pages for path in page.paths]
            if self._server_view not in (None, view):
                self._notice([] if self._workspace.root.is_git else set(new_paths) - set(self._server_paths))
            self._server_view, self._server_paths = view, new_paths

    def _is_git_due(self) -> bool:
        is_watching, was_watching = self._session.status.watching, self._was_watching
        self._was_watching = is_watching
        if is_watching and not was_watching:
            return True  # for what changed before the watcher started
        child = self._session.child
        age = (time.time_ns() - (child.started_ns if child else self._started_ns)) / 1e9 / WATCHER_START_SECONDS
        longest = 1 / IDLE_GIT_SHARE
        rest = longest if is_watching else min(longest, age**3)
        return time.monotonic() - self._git_asked > max(self._git_seconds * rest, POLL_SECONDS / 2)

    async def _refresh(self, old: Snapshot) -> None:
        if not (self._workspace.root.is_git or self._session.is_connected):
            return
        started, problem = time.monotonic(), self.problem
        changed: set[str] = set()
        try:
            changed = await self._workspace.refresh()
            self.problem = ""
        except UserError as error:
            self.problem = f"The list no longer follows the disk. {error}"
        self._git_asked = time.monotonic()
        self._git_seconds = self._git_asked - started

        new = self._workspace.latest or old
        if self._needs_new_index(old, new, changed):
            await self._session.restart()
        if changed or (old.states, old.ignored, problem) != (new.states, new.ignored, self.problem):
            self._on_change(changed)

    def _needs_new_index(self, old: Snapshot, new: Snapshot, changed: set[str]) -> bool:
        if not (child := self._session.child):
            return False
        # New ignore rules change the engine's set at a time of its own, and it hangs on a file turned FIFO.
        stamps = (new.stamps.get(path) for path in changed)
        if old.ignore_rules != new.ignore_rules or any(found and stat.S_ISFIFO(found.mode) for found in stamps):
            return True
        is_old_enough = time.time_ns() - child.started_ns > INDEX_MIN_AGE_SECONDS * 1e9
        return is_old_enough and len(self._workspace.coverage.touched_since(child)) > STALE_INDEX_FILES
