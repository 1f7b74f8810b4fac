"""One root: its files, its server, and what the two know about each other."""

import asyncio
import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from fff_tui.engine.blind_spots import Coverage, server_listing
from fff_tui.engine.session import Session
from fff_tui.engine.status import CursorLost
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root
from fff_tui.repo.snapshot import NO_FILES, FileSet, Snapshot, walk_unlisted

if TYPE_CHECKING:
    from fff_tui.match.name_index import NameIndex

WHOLE_LISTING = 1_000_000
WALK_LIFETIME = 30


class Workspace:
    def __init__(self, root: Root, server: str, lister: Lister | None = None) -> None:
        self.root = root
        self.session = Session(root, server)
        self.coverage = Coverage(root.path, self.session)
        self.latest: Snapshot | None = None
        self.latest_ignored = NO_FILES
        self._lister = lister or Lister(root.path)
        self._reading: asyncio.Task[set[str]] | None = None
        self._ignored: tuple[object, asyncio.Task[FileSet]] | None = None
        self._ignored_until = 0.0
        self._names: WeakKeyDictionary[FileSet, asyncio.Task[NameIndex]] = WeakKeyDictionary()

    async def snapshot(self) -> Snapshot:
        while self.latest is None:
            await self.refresh()
        return self.latest

    async def refresh(self) -> set[str]:
        """Reads the files anew, or joins a reading under way. Returns the paths that changed."""
        return await asyncio.shield(self.begin_listing())

    def begin_listing(self) -> asyncio.Task[set[str]]:
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._read())
            self._reading.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._reading

    async def ignored_files(self) -> FileSet:
        snapshot = await self.snapshot()
        rules = (snapshot.files, snapshot.ignored)
        if self._ignored is None or self._ignored[0] != rules or time.monotonic() > self._ignored_until:
            self._ignored_until = math.inf
            self._ignored = rules, asyncio.create_task(asyncio.to_thread(self._walk_ignored, snapshot.files))
        return await asyncio.shield(self._ignored[1])

    def forget_ignored(self) -> None:
        self._ignored = None

    async def names(self, files: FileSet) -> "NameIndex":
        if files not in self._names:
            self._names[files] = asyncio.create_task(asyncio.to_thread(_index_names, files.paths, None))
        return await asyncio.shield(self._names[files])

    def has_folder(self, folder: str) -> bool:
        listed = self.latest is not None and self.latest.files.has_folder(folder)
        return listed or (".." not in folder and os.path.isdir(f"{self.root.path}/{folder}"))

    async def close(self) -> None:
        self.coverage.close()
        if self._reading:
            self._reading.cancel()
        await self.session.stop()

    async def _read(self) -> set[str]:
        old = self.latest
        read = asyncio.to_thread(self._lister.read) if self.root.is_git else self._read_from_server()
        self.latest, changed = await read
        self.coverage.touch(changed)
        if old and old.files is not self.latest.files:
            self._carry_names_over(old.files, self.latest.files, changed)
        return changed

    async def _read_from_server(self) -> tuple[Snapshot, set[str]]:
        """Outside Git, the files are those that FFF indexes."""
        old = self.latest
        known = old.files.members if old else set[str]()
        while True:
            with suppress(CursorLost):
                pages = server_listing(self.session, known, WHOLE_LISTING, is_search=True)
                paths = {path async for page in pages for path in page}
                break
        # A name that is not UTF-8 comes back mangled.
        paths = {p for p in paths if "\ufffd" not in p or os.path.lexists(self.root.path / p)}
        changed = paths ^ known
        if old and not changed:
            return old, changed
        return Snapshot(await asyncio.to_thread(FileSet, list(paths))), changed if old else set()

    def _walk_ignored(self, files: FileSet) -> FileSet:
        """Nothing watches ignored folders, so their list is kept for a time in proportion to its cost."""
        started = time.monotonic()
        self.latest_ignored = found = FileSet(list(walk_unlisted(self.root.path, files)))
        self._ignored_until = time.monotonic() + (time.monotonic() - started) * WALK_LIFETIME
        return found

    def _carry_names_over(self, old: FileSet, new: FileSet, changed: set[str]) -> None:
        """A few new files are added to the name index; paths that are gone can stay, as mere candidates."""
        built = self._names.get(old)
        added = [path for path in changed if path in new.members and path not in old.members]
        if built and built.done() and built.result().size + len(added) < len(new.paths) * 1.1:
            self._names[new] = asyncio.create_task(asyncio.to_thread(_index_names, added, built.result()))


def _index_names(paths: Sequence[str], base: "NameIndex | None") -> "NameIndex":
    from fff_tui.match.name_index import NameIndex  # its libraries are not needed for the first paint

    return NameIndex(paths, base)
