"""Runs long jobs in slices, so that the screen stays live and a newer query can take over."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

LOOP_SLICE_SECONDS = 0.008
THREAD_SLICE_SECONDS = 0.01
FULL_SLICE = 250


async def gather(batches: Iterable[list[Item]], enough: float = float("inf")) -> list[Item]:
    """For pure computation, which a thread would only slow down."""
    items: list[Item] = []
    deadline = time.monotonic() + LOOP_SLICE_SECONDS
    for batch in batches:
        items += batch
        if len(items) >= enough:
            break
        if time.monotonic() > deadline:
            await asyncio.sleep(0.0005)  # with 0, a key's chain of messages would advance one step a slice
            deadline = time.monotonic() + LOOP_SLICE_SECONDS
    return items


async def in_thread(batches: Iterator[list[Item]]) -> AsyncIterator[list[Item]]:
    """For work that reads the disk. Yields only what is not empty."""

    def take_slice() -> tuple[list[Item], bool]:
        items: list[Item] = []
        deadline = time.monotonic() + THREAD_SLICE_SECONDS
        for batch in batches:
            items += batch
            if len(items) >= FULL_SLICE or time.monotonic() > deadline:
                return items, True
        return items, False

    more = True
    while more:
        items, more = await asyncio.to_thread(take_slice)
        if items:
            yield items


def slices(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))
