"""The engine as the rest of the app sees it: `candidates` and `changes`."""

import asyncio
import os
import stat
import time
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, NoReturn, Protocol

from fff_tui.engine.adapters import Adapter, BundledAdapter, OfficialAdapter
from fff_tui.engine.git_grep import GrepPass
from fff_tui.engine.grep_process import GrepProcess, start_grep
from fff_tui.engine.missed_files import MissedFiles
from fff_tui.engine.servers import Child, choose_server
from fff_tui.engine.session import Session
from fff_tui.engine.status import CursorLost, Refused, SessionError, Status
from fff_tui.repo.disk import stamp
from fff_tui.repo.root import Root
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import WorkspaceSnapshot
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.processes import find_program
from fff_tui.runtime.tasks import Tasks

if TYPE_CHECKING:
    from fff_tui.match.regex.pattern import Pattern

MAX_ATTEMPTS = 10
WHOLE_LISTING = 1_000_000
# Git takes no longer than this in most trees. Where it does, a server is started to take over.
PATIENCE_WITH_GIT_SECONDS = 3
# For text this common, Git's one pass ends sooner than a server's many pages.
COMMON_TEXT_FILES = 3000
# The app reads changed files itself for every search. Past this many, a new index is cheaper.
STALE_INDEX_FILES = 1000
MIN_INDEX_AGE_SECONDS = 15


class FileSource(Protocol):
    """What the engine needs to know of the workspace."""

    latest: WorkspaceSnapshot | None

    async def whole(self) -> WorkspaceSnapshot: ...


class _HandOver(Exception):
    """Another proposer will be quicker from here on."""


class Engine:
    """Proposes the files that may match: by `git grep`, by a server, or else by naming them all.

    With `server_only`, Git is not asked, and a server's failure is an error.
    """

    def __init__(
        self,
        root: Root,
        choice: str,
        files: FileSource,
        tasks: Tasks,
        clock: Clock,
        on_status: Callable[[], None],
        *,
        server_only: bool = False,
        head_start: GrepProcess | None = None,
    ) -> None:
        self.session = Session(root, choice, tasks, on_status)
        self._root = root
        self._choice = choice
        self._files = files
        self._tasks = tasks
        self._clock = clock
        self._server_only = server_only
        self._changes: asyncio.Queue[list[str]] = asyncio.Queue()
        self._missed_files = MissedFiles(root.path, self._tasks, self._changes.put_nowait)
        self._adapter: Adapter | None = None
        self._finding_missed: asyncio.Task[None] | None = None
        self._ignore_rules: object = None  # those that held when the missed files were found
        self._pass = GrepPass(head_start, root, files.whole, tasks) if head_start else None

    @property
    def status(self) -> Status:
        return self.session.status

    @property
    def is_warm(self) -> bool:
        """Whether a server can give a whole answer from its index."""
        knows_missed_files = self._finding_missed is not None and self._finding_missed.done()
        return knows_missed_files and self._adapter is not None and self._adapter.child is self.session.child

    @property
    def unwatched_files(self) -> set[str]:
        return self._missed_files.unwatched

    @property
    def watches_folders(self) -> bool:
        return self.session.is_connected and not self.status.watch_fault

    async def candidates(
        self,
        pattern: "Pattern",
        page_size: int,
        matched: set[str] | None = None,
        *,
        avoids_server: bool = False,
    ) -> AsyncGenerator[list[str]]:
        """Yields pages of paths, among which is every file that matches. A path may come twice, or not exist.

        `matched` is given those that a server has read and found to match, and a server then goes on to the end.
        With `avoids_server`, Git answers if it can. A server cannot be interrupted, and would delay the next search.
        """
        can_grep = self._root.is_git and bool(pattern.literals) and not self._server_only
        proposers = [self._from_server(pattern, page_size, matched, hands_over=can_grep and matched is None)]
        if can_grep:
            proposers.append(self._from_git(pattern, hands_over=False))
        if can_grep and (avoids_server or not self.is_warm):
            proposers.insert(0, self._from_git(pattern, hands_over=not avoids_server, is_guess=avoids_server))
        elif self._pass:  # it would take a core from the server
            self._pass.retire()
            self._pass = None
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

    def end_guess(self) -> None:
        """Frees the cores for a new query at once, which cancelling the old one does only several steps later."""
        if self._pass and self._pass.is_for_guess and self.is_warm:
            self._pass.stop()

    async def changes(self) -> AsyncGenerator[list[str]]:
        """Yields paths that a server saw change, or none where it knows only that something may have.

        While this is being read, each new server is also made ready for searches in the background.
        """
        watching = self._tasks.spawn(self._watch_servers())
        try:
            while True:
                yield await self._changes.get()
        finally:
            watching.cancel()

    def note_changes(self, paths: Collection[str]) -> None:
        """Takes the changes that the workspace has confirmed, from whatever source."""
        self._missed_files.note_changes(paths)
        child, snapshot = self.session.child, self._files.latest
        if not (child and snapshot):
            return
        rules_changed = self._ignore_rules not in (None, snapshot.ignore_rules)
        suspects = paths if len(paths) <= STALE_INDEX_FILES else snapshot.stamps.keys() & paths
        has_fifo = any((found := stamp(self._root.path / path)) and stat.S_ISFIFO(found.mode) for path in suspects)
        is_old = time.time_ns() - child.started_ns > MIN_INDEX_AGE_SECONDS * 1e9
        is_stale = is_old and len(self._missed_files.changed_since(child.started_ns)) > STALE_INDEX_FILES
        # New ignore rules change FFF's files at an unknown time, and it hangs on a file that became a FIFO.
        if rules_changed or has_fifo or is_stale:
            self._ignore_rules = None
            self.session.restart()

    async def all_files(self) -> set[str]:
        """Returns every path in the server's index."""
        self.session.start()
        while True:
            with suppress(CursorLost):
                pages = (await self.adapter()).all_files(WHOLE_LISTING, self._known(), is_search=True)
                try:
                    return {path async for page in pages for path in page}
                except Refused as refusal:
                    raise SessionError(str(refusal)) from refusal

    async def check_choice(self) -> None:
        """Raises `SessionError` if the server was named by a path that is no program, even if no query needs it."""
        if os.path.dirname(self._choice) and not find_program(self._choice):
            await asyncio.to_thread(choose_server, self._choice)

    async def adapter(self) -> Adapter:
        return self._adapter_for(await self.session.connected())

    async def _from_git(
        self, pattern: "Pattern", *, hands_over: bool, is_guess: bool = False
    ) -> AsyncGenerator[list[str]]:
        if not (self._pass and self._pass.can_serve(pattern.literals, pattern.ignores_case)):
            if self._pass:
                self._pass.retire()
            first = start_grep(self._root.path, pattern.literals, ignores_case=pattern.ignores_case)
            self._pass = GrepPass(first, self._root, self._files.whole, self._tasks, is_for_guess=is_guess)
        elif not is_guess:
            self._pass.is_for_guess = False  # a real search now depends on it
        grep_pass, started = self._pass, self._clock.now()
        async with aclosing(grep_pass.proposals()) as proposals:
            async for paths in proposals:
                yield paths
                if hands_over and self.is_warm:
                    raise _HandOver
                if hands_over and self._clock.now() - started > PATIENCE_WITH_GIT_SECONDS:
                    self.session.start()
        # Git reads neither untracked files nor those that it is told to assume unchanged.
        yield [*(await self._files.whole()).stamps, *self._missed_files.changed_since(grep_pass.started_ns)]

    async def _from_server(
        self, pattern: "Pattern", size: int, matched: set[str] | None, *, hands_over: bool
    ) -> AsyncGenerator[list[str]]:
        """Asks the server, and starts over if it is replaced, since each child misses different files."""
        from fff_tui.engine.fff_query import engine_query  # file queries never need it

        if (query := engine_query(pattern)) is None:
            raise Refused
        self.session.start()
        proposed = set() if matched is None else matched
        vain_attempts = 0
        while vain_attempts < MAX_ATTEMPTS:
            before = len(proposed)
            with suppress(CursorLost):
                adapter = await self.adapter()
                largest = self._missed_files.largest_to_read(pattern.literals, adapter)
                pages = adapter.matching_files(query, size, self._known(), largest, is_exact=matched is not None)
                async for paths in pages:
                    proposed.update(paths)
                    yield paths
                    if hands_over and len(proposed) > COMMON_TEXT_FILES:
                        raise _HandOver
                await self._wait_for_missed_files(adapter)
                yield self._missed_files.candidates(pattern.literals, adapter)
                return
            vain_attempts = vain_attempts + 1 if len(proposed) == before else 0
        raise SessionError("The server keeps losing its place in the middle of the search.")

    def _known(self) -> Collection[str]:
        return self._files.latest.files.members if self._files.latest else ()

    def _adapter_for(self, child: Child) -> Adapter:
        if not self._adapter or self._adapter.child is not child:
            self._finding_missed = self._ignore_rules = None
            if child.server.is_bundled:
                self._adapter = BundledAdapter(self.session, child)
            else:
                self._adapter = OfficialAdapter(self.session, child, self._root, self._clock, self._known)
        return self._adapter

    async def _wait_for_missed_files(self, adapter: Adapter) -> None:
        """Waits until it is known which files this child misses."""
        snapshot = await self._files.whole()
        if adapter is not self._adapter:
            raise CursorLost
        if not (finding := self._finding_missed):
            self._ignore_rules = snapshot.ignore_rules
            self._finding_missed = finding = self._tasks.share(self._missed_files.examine(adapter, snapshot.files))
        try:
            await asyncio.shield(finding)
        except (CursorLost, SessionError):
            if self._finding_missed is finding:
                self._finding_missed = None  # so that the next search asks again
            raise
        if adapter.child is not self.session.child:
            raise CursorLost

    async def _watch_servers(self) -> NoReturn:
        """Has each child in turn report changes, and prepares it for searches."""
        watched, jobs = None, Tasks(self._tasks)
        try:
            while True:
                if (child := self.session.child) is not watched:
                    jobs.cancel()
                    if watched := child:
                        adapter = self._adapter_for(child)
                        jobs.spawn(adapter.watch(self._changes.put_nowait))
                        jobs.share(self._prepare_when_indexed(adapter))
                await self.session.next_status()
        finally:
            jobs.cancel()

    async def _prepare_when_indexed(self, adapter: Adapter) -> None:
        while not (self.session.is_connected and adapter.has_index):
            await self.session.next_status()
        await self._wait_for_missed_files(adapter)
