"""Proposes files with `git grep`, which needs no index and so is ready before any server."""

import asyncio
import os
import re
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from fff_tui.engine.grep_process import GrepProcess, start_grep
from fff_tui.repo.root import Root
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import WorkspaceSnapshot
from fff_tui.runtime.clock import wait_at_most
from fff_tui.runtime.tasks import Tasks

REUSE_SECONDS = 5
# Past this many files, reading them all for a longer literal takes longer than asking Git again.
MAX_REUSED_FILES = 2000
TICK_SECONDS = 0.1
UNREADABLE = re.compile(r"^error: failed to stat '(.*)': ", re.MULTILINE)


class GrepPass:
    """One pass over all worktrees. It outlives its query, because a longer literal can match only in its files."""

    def __init__(
        self,
        first: GrepProcess,
        root: Root,
        whole: Callable[[], Awaitable[WorkspaceSnapshot]],
        tasks: Tasks,
        *,
        is_for_guess: bool = False,
    ) -> None:
        self.started_ns = first.started_ns
        self.is_for_guess = is_for_guess
        self._first = first
        self._root = root
        self._paths: list[str] = []
        self._readers = 0
        self._is_replaced = False
        self._grew = asyncio.Event()
        self._task: asyncio.Future[None] = tasks.share(self._run(whole))
        self._task.add_done_callback(self._end)

    def can_serve(self, literals: tuple[str, ...], ignores_case: bool) -> bool:
        """Whether a search for these literals can use this pass and need not start another."""
        if self._task.done() and (self._task.cancelled() or self._task.exception()):
            return False
        is_recent = time.time_ns() - self.started_ns < REUSE_SECONDS * 1e9
        is_worth_it = len(self._paths) <= MAX_REUSED_FILES or literals == self._first.literals
        return is_recent and is_worth_it and self._first.covers(literals, ignores_case)

    async def proposals(self) -> AsyncGenerator[list[str]]:
        """Yields the paths as they come, and an empty list at each tick, so that the caller can turn to a server."""
        sent = 0
        self._readers += 1
        try:
            while True:
                self._grew.clear()
                is_done, paths = self._task.done(), self._paths[sent:]
                sent += len(paths)
                yield paths
                if is_done and self._task.cancelled():
                    raise GitError("git grep was stopped.")
                if is_done:
                    self._task.result()
                    return
                await wait_at_most(self._grew, TICK_SECONDS)
        finally:
            self._readers -= 1
            if self._is_replaced:
                self.retire()

    def retire(self) -> None:
        """Ends Git once no search reads this pass."""
        self._is_replaced = True
        if not self._readers:
            self._task.cancel()

    def stop(self) -> None:
        """Ends Git now. Its readers get a `GitError`."""
        self._first.process.cancel()
        self._task.cancel()

    def _end(self, task: asyncio.Future[None]) -> None:
        self._first.process.cancel()  # in case the task never began
        if task.cancelled():  # its exception leads back here, and the cycle would keep all the paths
            self._task = task.get_loop().create_future()
            self._task.cancel()
        self._grew.set()

    async def _run(self, whole: Callable[[], Awaitable[WorkspaceSnapshot]]) -> None:
        await self._collect(self._first, "")
        for prefix in (await whole()).inner_worktrees:
            grep = start_grep(self._root.path / prefix, self._first.literals, ignores_case=self._first.ignores_case)
            await self._collect(grep, prefix)

    async def _collect(self, grep: GrepProcess, prefix: str) -> None:
        unfinished = b""
        async with aclosing(grep.process.chunks()) as chunks:
            async for chunk in chunks:
                *names, unfinished = (unfinished + chunk).split(b"\0")
                self._paths += [prefix + os.fsdecode(name) for name in names]
                self._grew.set()
        # The app tries these itself, and counts them as skipped.
        self._paths += [prefix + path for path in UNREADABLE.findall(os.fsdecode(grep.process.stderr))]
