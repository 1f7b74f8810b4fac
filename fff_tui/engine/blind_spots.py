"""Knows which files a server's answer may leave out, so that the app can read those itself."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from fff_tui.engine.adapter import Adapter
from fff_tui.engine.status import Refused, SessionError
from fff_tui.engine.survey import needed_words
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.processes import end_service, python_command, start_service
from fff_tui.runtime.tasks import Tasks

LISTING_PAGE = 20_000
LOWEST_PRIORITY = 19
MAX_FINDING_BYTES = 64 * disk.MIB


class BlindSpots:
    def __init__(self, root: Path, tasks: Tasks, on_missed: Callable[[list[str]], None]) -> None:
        self.unwatched: set[str] = set()  # files that the engine does not index, and whose changes it never reports
        self._root = root
        self._tasks = tasks
        self._on_missed = on_missed
        self._changed: dict[str, int] = {}  # when each change was noticed
        self._unlisted: set[str] = set()
        self._overlooked: set[str] = set()
        self._vocabularies: dict[str, tuple[disk.Stamp, bytes]] = {}
        self._has_surveyed = False
        self._surveying = asyncio.Lock()

    def note_changes(self, paths: Iterable[str]) -> None:
        self._changed.update(dict.fromkeys(paths, time.time_ns()))

    def changed_since(self, time_ns: int) -> list[str]:
        """The engine loses changes: while it indexes, in bursts, and when it runs out of watches."""
        return [path for path, when in self._changed.items() if when >= time_ns]

    def may_hold(self, literals: Collection[str], adapter: Adapter) -> list[str]:
        """The blind spots of a child that has been examined, less those known to hold none of the literals."""
        paths = self._unlisted.union(self._overlooked, self.changed_since(adapter.child.started_ns))
        if literals:
            pieces = [needed_words(literal) for literal in literals]
            for path, (stamp, words) in self._vocabularies.items():
                is_ruled_out = not any(all(piece in words for piece in each) for each in pieces)
                if is_ruled_out and disk.stamp(self._root / path) == stamp:
                    paths.discard(path)
        return sorted(paths)

    async def examine(self, adapter: Adapter, files: FileSet) -> None:
        """Looks once at every file, and for a later child at those that changed before it started."""
        await self._compare_listings(adapter, files)
        started_ns = adapter.child.started_ns
        async with self._surveying:
            settled = [path for path, when in self._changed.items() if when < started_ns]
            if paths := settled if self._has_surveyed else files.paths:
                surveyed: asyncio.Future[set[str]] = asyncio.Future()
                self._tasks.spawn(self._survey(paths, started_ns - disk.CLOCK_SLACK_NS, surveyed))
                overlooked = await surveyed
                self._overlooked = self._overlooked.difference(paths) | overlooked
            self._changed = {path: when for path, when in self._changed.items() if when >= started_ns}
            self._has_surveyed = True

    async def _compare_listings(self, adapter: Adapter, files: FileSet) -> None:
        """Tracked but ignored files, names that are not UTF-8, and wherever else FFF and Git disagree."""
        missing = dict.fromkeys(files.paths)
        size = max(LISTING_PAGE, len(files.paths) // 8)  # the official server sorts anew for every page
        with suppress(Refused):
            async for paths in adapter.all_files(size, files.members, is_search=False):
                for path in paths:
                    missing.pop(path, None)
        self._unlisted = set(missing)
        self.unwatched = await asyncio.to_thread(set, (p for p in missing if not os.path.islink(self._root / p)))

    async def _survey(self, paths: Iterable[str], since_ns: int, surveyed: asyncio.Future[set[str]]) -> None:
        """Sets the future to the overlooked files, then goes on to summarise the large ones."""
        overlooked = set()
        command = python_command("fff_tui.engine.survey", str(self._root), str(since_ns))
        process = await start_service(command, niceness=LOWEST_PRIORITY, limit=MAX_FINDING_BYTES, cwd=os.sep)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(os.fsencode("\0".join(paths)))
            process.stdin.close()
            async for line in process.stdout:
                match json.loads(line) if line.endswith(b"\n") else None:
                    case {"overlooked": path}:
                        overlooked.add(path)
                    case {"changed": path}:
                        self.note_changes([path])
                        self._on_missed([path])  # Git sees nothing of an edit that was undone
                    case {"surveyed": True} if not surveyed.done():
                        surveyed.set_result(overlooked)
                    case {"summarised": path, "stamp": stamp, "words": words}:
                        self._vocabularies[path] = disk.Stamp(*stamp), words.encode()
            await process.wait()
        finally:
            if not surveyed.done():
                surveyed.set_exception(SessionError("The process that surveys the files ended early."))
            await end_service(process)
