"""The engine as the rest of the app sees it: `candidates` and `changes`."""

import asyncio
import os
import stat
import time
from collections.abc import AsyncGenerator, Callable, Collection, Container
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, NoReturn, Protocol

from fff_tui.engine.adapter import Adapter
from fff_tui.engine.blind_spots import BlindSpots
from fff_tui.engine.bundled import BundledAdapter
from fff_tui.engine.child import Child
from fff_tui.engine.git_grep import GrepPass
from fff_tui.engine.head_start import Grep, start_grep
from fff_tui.engine.official import OfficialAdapter
from fff_tui.engine.servers import choose_server
from fff_tui.engine.session import Session
from fff_tui.engine.status import CursorLost, Refused, SessionError, Status
from fff_tui.repo.disk import stamp
from fff_tui.repo.root import Root
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import Snapshot
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.processes import find_program
from fff_tui.runtime.tasks import Tasks

if TYPE_CHECKING:
    from fff_tui.match.pattern import Pattern

MAX_ATTEMPTS = 10
WHOLE_LISTING = 1_000_000
# Git takes no longer than this in most trees. Where it does, a server is started to take over.
PATIENCE_WITH_GIT_SECONDS = 3
# For text this common, Git's one pass ends sooner than a server's many pages.
COMMON_TEXT_FILES = 3000
# The app reads changed files itself for every search. Past this many, a new index is cheaper.
STALE_INDEX_FILES = 1000
INDEX_MIN_AGE_SECONDS = 15


class Files(Protocol):
    """What the engine needs to know of the workspace."""

    latest: Snapshot | None

    async def whole(self) -> Snapshot: ...


class _HandOver(Exception):
    """Another proposer will be quicker from here on."""


class Engine:
    """With `server_only`, nothing but the server proposes files, and its failure is an error."""

    def __init__(
        self,
        root: Root,
        choice: str,
        files: Files,
        tasks: Tasks,
        clock: Clock,
        on_status: Callable[[], None],
        *,
        server_only: bool = False,
        head_start: Grep | None = None,
    ) -> None:
        self.session = Session(root, choice, tasks, on_status)
        self._root = root
        self._choice = choice
        self._files = files
        self._tasks = tasks
        self._clock = clock
        self._server_only = server_only
        self._changes: asyncio.Queue[list[str]] = asyncio.Queue()
        self._blind_spots = BlindSpots(root.path, self._tasks, self._changes.put_nowait)
        self._adapter: Adapter | None = None
        self._examination: asyncio.Task[None] | None = None
        self._examined_rules: object = None
        self._pass = GrepPass(head_start, root, files.whole, self._tasks) if head_start else None

    @property
    def status(self) -> Status:
        return self.session.status

    @property
    def is_warm(self) -> bool:
        """Whether a server can give a whole answer from its index."""
        is_examined = self._examination is not None and self._examination.done()
        return is_examined and self._adapter is not None and self._adapter.child is self.session.child

    @property
    def unwatched_files(self) -> set[str]:
        return self._blind_spots.unwatched

    @property
    def watches_folders(self) -> bool:
        return self.session.is_connected and not self.status.watch_fault

    async def candidates(
        self, pattern: "Pattern", page_size: int, *, is_guess: bool = False
    ) -> AsyncGenerator[list[str]]:
        """Pages of paths, among which is every file that matches. A path may come twice, or not exist.

        A guess is a search that the user did not ask for. A server cannot be interrupted, so Git answers those.
        """
        can_grep = self._root.is_git and bool(pattern.literals) and not self._server_only
        proposers = [self._from_server(pattern, page_size, hands_over=can_grep)]
        if can_grep:
            proposers.append(self._from_git(pattern, hands_over=False))
        if can_grep and (is_guess or not self.is_warm):
            proposers.insert(0, self._from_git(pattern, hands_over=not is_guess))
        for proposer in proposers:
            try:
                async with aclosing(proposer):
                    async for paths in proposer:
                        yield paths
                return
            except (_HandOver, Refused, GitError):
                continue
            except SessionError:
                if self._server_only:
                    raise
        yield list((await self._files.whole()).files.paths)

    async def changes(self) -> AsyncGenerator[list[str]]:
        """Paths that a server saw change, or none where it knows only that something may have.

        While this is being read, each new server is also made ready for searches in the background.
        """
        tending = self._tasks.spawn(self._tend())
        try:
            while True:
                yield await self._changes.get()
        finally:
            tending.cancel()

    def note_changes(self, paths: Collection[str]) -> None:
        """Takes the changes that the workspace has confirmed, from whatever source."""
        self._blind_spots.note_changes(paths)
        child, snapshot = self.session.child, self._files.latest
        if not (child and snapshot):
            return
        rules_changed = self._examined_rules not in (None, snapshot.ignore_rules)
        suspects = paths if len(paths) <= STALE_INDEX_FILES else snapshot.stamps.keys() & paths
        has_fifo = any((found := stamp(self._root.path / path)) and stat.S_ISFIFO(found.mode) for path in suspects)
        is_old = time.time_ns() - child.started_ns > INDEX_MIN_AGE_SECONDS * 1e9
        is_stale = is_old and len(self._blind_spots.changed_since(child.started_ns)) > STALE_INDEX_FILES
        # New ignore rules change the engine's set at a time of its own, and it hangs on a file turned FIFO.
        if rules_changed or has_fifo or is_stale:
            self._examined_rules = None
            self.session.restart()

    async def all_files(self) -> set[str]:
        """Every path in the server's index."""
        self.session.start()
        while True:
            with suppress(CursorLost):
                pages = (await self.adapter()).all_files(WHOLE_LISTING, self._known(), is_search=True)
                try:
                    return {path async for page in pages for path in page}
                except Refused as refusal:
                    raise SessionError(str(refusal)) from refusal

    async def check_choice(self) -> None:
        """A program that is not there is a mistake in the command, even for a query that needs no server."""
        if os.path.dirname(self._choice) and not find_program(self._choice):
            await asyncio.to_thread(choose_server, self._choice)

    async def adapter(self) -> Adapter:
        return self._adapter_for(await self.session.connected())

    async def _from_git(self, pattern: "Pattern", *, hands_over: bool) -> AsyncGenerator[list[str]]:
        if not (self._pass and self._pass.can_serve(pattern.literals, pattern.ignores_case)):
            if self._pass:
                self._pass.retire()
            first = start_grep(self._root.path, pattern.literals, ignores_case=pattern.ignores_case)
            self._pass = GrepPass(first, self._root, self._files.whole, self._tasks)
        grep_pass, started = self._pass, self._clock.now()
        async with aclosing(grep_pass.proposals()) as proposals:
            async for paths in proposals:
                yield paths
                if hands_over and self.is_warm:
                    raise _HandOver
                if hands_over and self._clock.now() - started > PATIENCE_WITH_GIT_SECONDS:
                    self.session.start()
        # Git reads neither untracked files nor those that it is told to assume unchanged.
        yield [*(await self._files.whole()).stamps, *self._blind_spots.changed_since(grep_pass.started_ns)]

    async def _from_server(self, pattern: "Pattern", size: int, *, hands_over: bool) -> AsyncGenerator[list[str]]:
        """One child must give the whole answer, because each has blind spots of its own."""
        from fff_tui.engine.spelling import engine_query  # file queries never need it

        if (query := engine_query(pattern)) is None:
            raise Refused
        self.session.start()
        proposed: set[str] = set()
        fruitless = 0
        while fruitless < MAX_ATTEMPTS:
            before = len(proposed)
            with suppress(CursorLost):
                adapter = await self.adapter()
                async for paths in adapter.matching_files(query, size, self._known()):
                    proposed.update(paths)
                    yield paths
                    if hands_over and len(proposed) > COMMON_TEXT_FILES:
                        raise _HandOver
                await self._examined(adapter)
                yield self._blind_spots.may_hold(pattern.literals, adapter)
                return
            fruitless = fruitless + 1 if len(proposed) == before else 0
        raise SessionError("The server keeps losing its place in the middle of the search.")

    def _known(self) -> Container[str]:
        return self._files.latest.files.members if self._files.latest else ()

    def _adapter_for(self, child: Child) -> Adapter:
        if not self._adapter or self._adapter.child is not child:
            self._examination = self._examined_rules = None
            if child.server.is_bundled:
                self._adapter = BundledAdapter(self.session, child)
            else:
                self._adapter = OfficialAdapter(self.session, child, self._root, self._clock, self._known)
        return self._adapter

    async def _examined(self, adapter: Adapter) -> None:
        """Waits until the child's blind spots are known."""
        snapshot = await self._files.whole()
        if adapter is not self._adapter:
            raise CursorLost
        if not (examination := self._examination):
            self._examined_rules = snapshot.ignore_rules
            self._examination = examination = self._tasks.share(self._blind_spots.examine(adapter, snapshot.files))
        try:
            await asyncio.shield(examination)
        except (CursorLost, SessionError):
            if self._examination is examination:
                self._examination = None  # so that the next search asks again
            raise
        if adapter.child is not self.session.child:
            raise CursorLost

    async def _tend(self) -> NoReturn:
        """Watches through each child in turn."""
        tended, jobs = None, Tasks(self._tasks)
        try:
            while True:
                if (child := self.session.child) is not tended:
                    jobs.cancel()
                    if tended := child:
                        adapter = self._adapter_for(child)
                        jobs.spawn(adapter.watch(self._changes.put_nowait))
                        jobs.share(self._examine_when_indexed(adapter))
                await self.session.next_status()
        finally:
            jobs.cancel()

    async def _examine_when_indexed(self, adapter: Adapter) -> None:
        while not (self.session.is_connected and adapter.has_index):
            await self.session.next_status()
        await self._examined(adapter)
