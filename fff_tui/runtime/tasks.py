"""Runs work beside the screen: background tasks, none of which can fail unseen, and long jobs in slices."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from fff_tui.errors import UserError
from fff_tui.runtime import delays

Result = TypeVar("Result")
CLOSING_SECONDS = 1
Item = TypeVar("Item")

SMALL_SLICE = 200  # items for which any work takes a millisecond or two
FULL_BATCH = 250
TURNS_OF_A_KEY = 3  # of the loop, from its arrival until it ends the search

# With 0, a key's or a client's chain of messages would advance one step a slice.
pause_seconds = ContextVar("pause_seconds", default=0.0005)
_preloaded: set[Callable[[], object]] = set()


async def run_together(*jobs: Coroutine[Any, Any, None]) -> None:
    """Runs the jobs side by side. The first exception ends them all, and is raised as it is."""
    # A `TaskGroup` that is cancelled leaves a cycle, which would keep each superseded search in memory.
    tasks = list(map(asyncio.create_task, jobs))
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    finally:
        for task in tasks:
            task.cancel()
        while not all(task.done() for task in tasks):
            with suppress(asyncio.CancelledError):  # an exception is on its way already
                await asyncio.wait(tasks)
        failures = {task: error for task in tasks if not task.cancelled() and (error := task.exception())}
    for task in tasks:
        if task in ended and task in failures:
            raise failures[task]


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


async def pause() -> None:
    await asyncio.sleep(seconds := pause_seconds.get())
    if seconds:
        for _ in range(TURNS_OF_A_KEY):  # a paint may have used up the time
            await asyncio.sleep(0)


class TimeSlice:
    """Lets a long loop pause now and then."""

    def __init__(self) -> None:
        self._ends_at = time.monotonic() + delays.SLICE

    async def pause_if_over(self) -> None:
        if time.monotonic() > self._ends_at:
            await pause()
            self._ends_at = time.monotonic() + delays.SLICE


async def gather(batches: Iterable[list[Item]], enough: float = math.inf) -> list[Item]:
    """Joins batches that take pure computation, which a thread would only slow down."""
    items: list[Item] = []
    time_slice = TimeSlice()
    for batch in batches:
        items += batch
        if len(items) >= enough:
            break
        await time_slice.pause_if_over()
    return items


async def select(test: Callable[[Item], object], items: Sequence[Item], enough: float = math.inf) -> list[Item]:
    """Returns the items that pass the test, and stops soon after it has enough."""
    return await gather((list(filter(test, part)) for part in slices(items)), enough)


async def in_thread(batches: Iterator[list[Item]]) -> AsyncGenerator[list[Item]]:
    """Takes batches that read the disk in a thread, a slice of time at once, and yields those that are not empty."""

    def take_slice() -> tuple[list[Item], bool]:
        items: list[Item] = []
        deadline = time.monotonic() + delays.THREAD_SLICE
        for batch in batches:
            items += batch
            if len(items) >= FULL_BATCH or time.monotonic() > deadline:
                return items, True
        return items, False

    more = True
    while more:
        items, more = await asyncio.to_thread(take_slice)
        if items:
            yield items


def slices(items: Sequence[Item], size: int = SMALL_SLICE) -> Iterator[list[Item]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


async def preload(importer: Callable[[], Item]) -> Item:
    """Calls a function that imports something slow. The first call runs in a thread, so that no key waits for it."""
    if importer not in _preloaded:
        await asyncio.to_thread(importer)
        _preloaded.add(importer)
    return importer()
