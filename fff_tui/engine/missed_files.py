"""Knows which files a server's answer may leave out, so that the app can read those itself."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from fff_tui.engine.adapters import Adapter
from fff_tui.engine.file_check import needed_words
from fff_tui.engine.status import Refused, SessionError
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.processes import end_service, python_command, start_service
from fff_tui.runtime.tasks import Tasks

LISTING_PAGE = 20_000
LOWEST_PRIORITY = 19
MAX_LINE_BYTES = 64 * disk.MIB


class MissedFiles:
    def __init__(self, root: Path, tasks: Tasks, on_missed: Callable[[list[str]], None]) -> None:
        self.unwatched: set[str] = set()  # files that FFF does not index, and whose changes it never reports
        self._root = root
        self._tasks = tasks
        self._on_missed = on_missed
        self._changed: dict[str, int] = {}  # when each change was noticed
        self._unlisted: set[str] = set()
        self._unsearchable: set[str] = set()
        self._vocabularies: dict[str, tuple[disk.Stamp, bytes]] = {}
        self._has_checked_all = False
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
        if literals:
            words_by_literal = [needed_words(literal) for literal in literals]
            for path, (stamp, vocabulary) in self._vocabularies.items():
                may_match = any(all(word in vocabulary for word in words) for words in words_by_literal)
                if not may_match and disk.stamp(self._root / path) == stamp:
                    paths.discard(path)
        return sorted(paths)

    async def examine(self, adapter: Adapter, files: FileSet) -> None:
        """Finds what this server misses. The first call checks every file, and later ones only those that changed."""
        await self._compare_listings(adapter, files)
        started_ns = adapter.child.started_ns
        async with self._check_lock:
            changed_before = [path for path, when in self._changed.items() if when < started_ns]
            if paths := changed_before if self._has_checked_all else files.paths:
                checked: asyncio.Future[set[str]] = asyncio.Future()
                self._tasks.spawn(self._run_file_check(paths, started_ns - disk.CLOCK_SLACK_NS, checked))
                unsearchable = await checked
                self._unsearchable = self._unsearchable.difference(paths) | unsearchable
            self._changed = {path: when for path, when in self._changed.items() if when >= started_ns}
            self._has_checked_all = True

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

    async def _run_file_check(self, paths: Iterable[str], since_ns: int, checked: asyncio.Future[set[str]]) -> None:
        """Sets the future to the unsearchable files, and then collects the vocabularies of the large ones."""
        unsearchable = set()
        command = python_command("fff_tui.engine.file_check", str(self._root), str(since_ns))
        process = await start_service(command, niceness=LOWEST_PRIORITY, limit=MAX_LINE_BYTES, cwd=os.sep)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(os.fsencode("\0".join(paths)))
            process.stdin.close()
            async for line in process.stdout:
                match json.loads(line) if line.endswith(b"\n") else None:
                    case {"unsearchable": path}:
                        unsearchable.add(path)
                    case {"changed": path}:
                        self.note_changes([path])
                        self._on_missed([path])  # Git sees nothing of an edit that was undone
                    case {"checked": True} if not checked.done():
                        checked.set_result(unsearchable)
                    case {"vocabulary_of": path, "stamp": stamp, "words": words}:
                        self._vocabularies[path] = disk.Stamp(*stamp), words.encode()
            await process.wait()
        finally:
            if not checked.done():
                checked.set_exception(SessionError("The process that checks the files ended early."))
            await end_service(process)
