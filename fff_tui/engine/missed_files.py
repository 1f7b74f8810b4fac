"""Knows which files a server's answer may leave out, so that the app can read those itself, and which it can skip."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fff_tui.engine.adapters import Adapter
from fff_tui.engine.file_check import FFF_MAX_BYTES, LARGE_BYTES, needed_words
from fff_tui.engine.status import Refused, SessionError
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.processes import end_service, python_command, start_service
from fff_tui.runtime.tasks import Tasks

LISTING_PAGE = 20_000
LOWEST_PRIORITY = 19
MAX_LINE_BYTES = 64 * disk.MIB


class Findings(NamedTuple):
    unsearchable: set[str]
    large: dict[str, disk.Stamp]


class MissedFiles:
    def __init__(self, root: Path, tasks: Tasks, on_missed: Callable[[list[str]], None]) -> None:
        self.unwatched: set[str] = set()  # files that FFF does not index, and whose changes it never reports
        self._root = root
        self._tasks = tasks
        self._on_missed = on_missed
        self._changed: dict[str, int] = {}  # when each change was noticed
        self._unlisted: set[str] = set()
        self._unsearchable: set[str] = set()
        self._large: dict[str, disk.Stamp] = {}  # among those that FFF can search, the largest first
        self._vocabularies: dict[str, tuple[disk.Stamp, bytes]] = {}
        self._examined: Adapter | None = None
        self._checking: asyncio.Task[None] | None = None
        self._check_lock = asyncio.Lock()

    def note_changes(self, paths: Iterable[str]) -> None:
        self._changed.update(dict.fromkeys(paths, time.time_ns()))

    def changed_since(self, time_ns: int) -> list[str]:
        """Lists what has changed. FFF loses changes while it indexes, in bursts, and when it runs out of watches."""
        return [path for path, when in self._changed.items() if when >= time_ns]

    def candidates(self, literals: Collection[str], adapter: Adapter) -> list[str]:
        """Lists the files that the server may have missed, less those known to hold none of the literals."""
        paths = self._unlisted.union(
            self._unsearchable, adapter.rare_word_files, self.changed_since(adapter.child.started_ns)
        )
        words = list(map(needed_words, literals))
        for path in paths & self._vocabularies.keys():
            if self._lacks(path, disk.stamp(self._root / path), words):
                paths.discard(path)
        return sorted(paths)

    def largest_to_read(self, literals: Collection[str], adapter: Adapter) -> int:
        """Returns the size above which no file holds one of the literals, except for the `candidates`."""
        if adapter is not self._examined:
            return FFF_MAX_BYTES
        words = list(map(needed_words, literals))
        sizes = (stamp.size for path, stamp in self._large.items() if not self._lacks(path, stamp, words))
        return next(sizes, _large_bytes(adapter))

    async def examine(self, adapter: Adapter, files: FileSet) -> None:
        """Finds what this server misses. All files are checked anew, so a restart also repairs a lost change."""
        await self._compare_listings(adapter, files)
        started_ns = adapter.child.started_ns
        async with self._check_lock:
            if self._checking:  # it may still be collecting vocabularies
                self._checking.cancel()
            self._vocabularies = {}
            checked: asyncio.Future[Findings] = asyncio.Future()
            self._checking = self._tasks.spawn(self._run_file_check(files.paths, adapter, checked))
            self._unsearchable, large = await checked
            self._large = dict(sorted(large.items(), key=lambda each: -each[1].size))
            self._changed = {path: when for path, when in self._changed.items() if when >= started_ns}
            self._examined = adapter

    def _lacks(self, path: str, stamp: disk.Stamp | None, words_by_literal: list[list[bytes]]) -> bool:
        """Whether that version of the file is known to hold none of the literals."""
        known_stamp, vocabulary = self._vocabularies.get(path, (None, b""))
        if not (words_by_literal and stamp) or stamp != known_stamp:
            return False
        return not any(all(word in vocabulary for word in words) for words in words_by_literal)

    async def _compare_listings(self, adapter: Adapter, files: FileSet) -> None:
        """Finds the files that Git lists and FFF does not, such as tracked but ignored ones."""
        missing = dict.fromkeys(files.paths)
        size = max(LISTING_PAGE, len(files.paths) // 8)  # the official server sorts anew for every page
        with suppress(Refused):
            async for paths in adapter.all_files(size, files.members, is_search=False):
                for path in paths:
                    missing.pop(path, None)
        self._unlisted = set(missing)
        self.unwatched = await asyncio.to_thread(set, (p for p in missing if not os.path.islink(self._root / p)))

    async def _run_file_check(self, paths: Iterable[str], adapter: Adapter, checked: asyncio.Future[Findings]) -> None:
        """Sets the future when every file has been seen, and then collects the vocabularies of the large ones."""
        found, since_ns = Findings(set(), {}), adapter.child.started_ns - disk.CLOCK_SLACK_NS
        arguments = map(str, (self._root, since_ns, _large_bytes(adapter)))
        command = python_command("fff_tui.engine.file_check", *arguments)
        process = await start_service(command, niceness=LOWEST_PRIORITY, limit=MAX_LINE_BYTES, cwd=os.sep)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(os.fsencode("\0".join(paths)))
            process.stdin.close()
            async for line in process.stdout:
                match json.loads(line) if line.endswith(b"\n") else None:
                    case {"unsearchable": path}:
                        found.unsearchable.add(path)
                    case {"large": path, "stamp": stamp}:
                        found.large[path] = disk.Stamp(*stamp)
                    case {"changed": path}:
                        self.note_changes([path])
                        self._on_missed([path])  # Git sees nothing of an edit that was undone
                    case {"checked": True} if not checked.done():
                        checked.set_result(found)
                    case {"vocabulary_of": path, "stamp": stamp, "words": words}:
                        self._vocabularies[path] = disk.Stamp(*stamp), words.encode()
            await process.wait()
        finally:
            if not checked.done():
                checked.set_exception(SessionError("The process that checks the files ended early."))
            await end_service(process)


def _large_bytes(adapter: Adapter) -> int:
    return LARGE_BYTES if adapter.child.server.is_bundled else FFF_MAX_BYTES  # the official one takes no limit
