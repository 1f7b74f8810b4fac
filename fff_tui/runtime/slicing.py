"""Runs long jobs in slices, so that the screen stays live and a newer query can take over."""

import asyncio
import importlib
import sys
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")

LOOP_SLICE_SECONDS = 0.008
THREAD_SLICE_SECONDS = 0.01
FULL_SLICE = 250

_loaded: set[str] = set()  # `sys.modules` also holds what another thread is halfway through
_preloaded: set[Callable[[], object]] = set()


async def pause() -> None:
    await asyncio.sleep(0.0005)  # with 0, a key's chain of messages would advance one step a slice


async def gather(batches: Iterable[list[Item]], enough: float = float("inf")) -> list[Item]:
    """For pure computation, which a thread would only slow down."""
    items: list[Item] = []
    deadline = time.monotonic() + LOOP_SLICE_SECONDS
    for batch in batches:
        items += batch
        if len(items) >= enough:
            break
        if time.monotonic() > deadline:
            await pause()
            deadline = time.monotonic() + LOOP_SLICE_SECONDS
    return items


async def in_thread(batches: Iterator[list[Item]]) -> AsyncGenerator[list[Item]]:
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


async def load_module(name: str) -> Any:
    """Imports in a thread, so that a slow import delays neither the first paint nor a key."""
    if name in _loaded:
        return sys.modules[name]
    module = await asyncio.to_thread(importlib.import_module, name)
    _loaded.add(name)
    return module


async def preload(importer: Callable[[], Item]) -> Item:
    """Calls a function that imports something slow. The first call runs in a thread, so that no key waits for it."""
    if importer not in _preloaded:
        await asyncio.to_thread(importer)
        _preloaded.add(importer)
    return importer()
