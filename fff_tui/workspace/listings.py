"""Where the set of files comes from: Git, or outside a repository the server."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Protocol

from fff_tui.repo.disk import CLOCK_SLACK_NS, stamp
from fff_tui.repo.lister import Lister
from fff_tui.repo.snapshot import FileSet, WorkspaceSnapshot


class Listing(Protocol):
    async def glimpse(self) -> WorkspaceSnapshot | None:
        """A first view that is not whole, where that is quicker to get."""

    async def read(self) -> tuple[WorkspaceSnapshot, set[str]]:
        """The present state, and the paths that changed since the last call."""

    async def verify(self) -> None:
        """Makes the states of the next reading exact. Readings may go on meanwhile."""


class GitListing:
    def __init__(self, lister: Lister) -> None:
        self._lister = lister

    async def glimpse(self) -> WorkspaceSnapshot:
        return await asyncio.to_thread(self._lister.tracked)

    async def read(self) -> tuple[WorkspaceSnapshot, set[str]]:
        return await asyncio.to_thread(self._lister.read)

    async def verify(self) -> None:
        await asyncio.to_thread(self._lister.verify)


class PlainListing:
    """`indexed` gives the server's files. It is told whether a folder has gained or lost an entry."""

    def __init__(self, root: Path, indexed: Callable[[bool], Awaitable[set[str]]]) -> None:
        self._root = root
        self._indexed = indexed
        self._last: WorkspaceSnapshot | None = None
        self._read_ns = 0

    async def glimpse(self) -> None:
        return None

    async def verify(self) -> None:
        return None

    async def read(self) -> tuple[WorkspaceSnapshot, set[str]]:
        last, started_ns = self._last, time.time_ns()
        known = last.files.members if last else set[str]()
        folders = ["", *last.files.folders] if last else []
        edited = await asyncio.to_thread(changed_since, self._root, [*known, *folders], self._read_ns)
        paths = await self._indexed(not edited.isdisjoint(folders))
        # A name that is not UTF-8 comes back mangled.
        paths = {path for path in paths if "\ufffd" not in path or os.path.lexists(self._root / path)}
        came_or_went = paths ^ known
        snapshot = (
            last if last and not came_or_went else WorkspaceSnapshot(await asyncio.to_thread(FileSet, list(paths)))
        )
        self._last, self._read_ns = snapshot, started_ns
        return snapshot, came_or_went | (edited & paths) if last else set()


def changed_since(root: Path, paths: Iterable[str], time_ns: int) -> set[str]:
    earliest = time_ns - CLOCK_SLACK_NS
    return {path for path in paths if (found := stamp(f"{root}/{path}")) and found.changed >= earliest}
