"""Runs long jobs in slices, so that the screen stays live and a newer query can take over."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from fff_tui.runtime import delays

Item = TypeVar("Item")

SMALL_SLICE = 200  # items for which any work takes a millisecond or two
FULL_BATCH = 250

_preloaded: set[Callable[[], object]] = set()


async def pause() -> None:
    await asyncio.sleep(0.0005)  # with 0, a key's chain of messages would advance one step a slice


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
        deadline = time.monotonic() + delays.SLICE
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
