"""Background tasks, none of which can fail unseen."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from fff_tui.errors import UserError

Result = TypeVar("Result")
CLOSING_SECONDS = 1


async def run_together(*jobs: Coroutine[Any, Any, None]) -> None:
    """Runs the jobs side by side. The first exception ends them all, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from failures


class Tasks:
    """Tasks with one owner, who cancels them, as the parent's owner does too. An exception in one is a crash."""

    def __init__(self, parent: "Tasks | None" = None) -> None:
        self._parent = parent
        self._running: set[asyncio.Task[Any]] = set()
        self._crashes: asyncio.Queue[BaseException] = parent._crashes if parent else asyncio.Queue()

    def spawn(self, job: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        return self._start(job, expected=())

    def share(self, job: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Starts work that others await. A `UserError` is theirs to show, and no crash if they have moved on."""
        return self._start(job, expected=(UserError,))

    async def crash(self) -> BaseException:
        """Waits for an unexpected exception."""
        return await self._crashes.get()

    async def supervise(self, job: Coroutine[Any, Any, Result]) -> Result:
        """Runs the job, unless a background task crashes first: then that exception is raised here."""
        working, watching = asyncio.create_task(job), asyncio.create_task(self.crash())
        try:
            await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
            if watching.done():
                raise watching.result()
            return working.result()
        finally:
            watching.cancel()
            working.cancel()
            await asyncio.wait([working])

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def close(self) -> None:
        """Waits for the tasks to end, since they end the processes that they started."""
        self.cancel()
        if self._running:
            await asyncio.wait(self._running, timeout=CLOSING_SECONDS)

    def _start(self, job: Coroutine[Any, Any, Result], expected: tuple[type[Exception], ...]) -> asyncio.Task[Result]:
        def report(task: asyncio.Task[Result]) -> None:
            if not task.cancelled() and (error := task.exception()) and not isinstance(error, expected):
                self._crashes.put_nowait(error)

        task = asyncio.create_task(job)
        task.add_done_callback(report)
        self._adopt(task)
        return task

    def _adopt(self, task: asyncio.Task[Any]) -> None:
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if self._parent:
            self._parent._adopt(task)
