"""The queue through which changes on disk travel, merging while they wait."""

import asyncio
from collections.abc import Iterable


class ChangeQueue:
    """A change is the set of paths whose content or existence changed. It is empty if only Git's view did."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._filled = asyncio.Event()
        self._emptied = asyncio.Event()

    @property
    def is_empty(self) -> bool:
        return not self._filled.is_set()

    def put(self, paths: Iterable[str]) -> None:
        self._paths.update(paths)
        self._emptied.clear()
        self._filled.set()

    async def next(self) -> set[str]:
        await self._filled.wait()
        paths, self._paths = self._paths, set()
        self._filled.clear()
        self._emptied.set()
        return paths

    async def delivered(self) -> None:
        """Waits until what is in the queue now has been taken."""
        if not self.is_empty:
            await self._emptied.wait()
