"""The official `fff-mcp`, whose cursors slip and which sends no notifications."""

import asyncio
from collections.abc import AsyncIterator, Callable, Container
from contextlib import suppress
from typing import NoReturn

from fff_tui.engine.adapter import Adapter, ChangeReport
from fff_tui.engine.child import Child
from fff_tui.engine.session import Session
from fff_tui.engine.status import CursorLost, Refused
from fff_tui.repo.disk import Stamp, stamp
from fff_tui.repo.root import Root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.libc import watch_fault

WHOLE_PAGE = 10_000  # with less, it cuts a page and its cursor skips what was cut
POLLED_FILES = 100
MATCHES_NOTHING = "*.fff-tui-count"
# Its watcher starts some seconds late, gives no sign of it, and never learns of earlier changes.
WATCHER_START_SECONDS = (0.5, 1, 2, 4, 8, 16)


class OfficialAdapter(Adapter):
    def __init__(
        self, session: Session, child: Child, root: Root, clock: Clock, known: Callable[[], Container[str]]
    ) -> None:
        super().__init__(session, child)
        self._root = root
        self._clock = clock
        self._known = known

    @property
    def has_index(self) -> bool:
        return True  # it does not say, and answers rightly without one

    async def matching_files(self, query: str, size: int, known: Container[str]) -> AsyncIterator[list[str]]:
        """Its cursors are offsets into a list that shifts when its index becomes ready or a file is saved.

        So an answer of several pages is whole only once a further pass adds nothing.
        """
        proposed: set[str] = set()
        while True:
            before, pages = len(proposed), 0
            async for paths in self._one_pass(query, known):
                pages += 1
                yield [path for path in paths if path not in proposed]
                proposed.update(paths)
            if pages == 1 or len(proposed) == before:
                return

    async def _one_pass(self, query: str, known: Container[str]) -> AsyncIterator[list[str]]:
        seen: set[str] = set()
        cursor = None
        while True:
            # Its other outputs cap lines and characters, and lose files that way.
            page = await self._grep(query, WHOLE_PAGE, cursor, known, "count")
            if page.paths and page.cursor and seen.issuperset(page.paths):
                raise CursorLost  # a forgotten cursor silently gives page one again
            seen.update(page.paths)
            yield page.paths
            if not (cursor := page.cursor):
                return

    async def watch(self, report: ChangeReport) -> NoReturn:
        """Its count and its changed files cost little to ask for, and tell when something happened."""
        doubts = [self._clock.now() + seconds for seconds in WATCHER_START_SECONDS]
        last_counts: object = None
        last_stamps: dict[str, Stamp | None] = {}
        while True:
            await asyncio.sleep(self._clock.poll_seconds)
            if doubts and self._clock.now() > doubts[0]:
                del doubts[0]
                self._session.report(watch_fault=watch_fault())
                report([])
            with suppress(CursorLost, Refused):
                counts, stamps = await self._poll()
                if last_counts is not None and (counts, stamps) != (last_counts, last_stamps):
                    report([path for path, now in stamps.items() if last_stamps.get(path) != now])
                last_counts, last_stamps = counts, stamps

    async def _poll(self) -> tuple[object, dict[str, Stamp | None]]:
        # The empty query lists the newest files, but each of its cursors pushes out one of a search's.
        queries = ("git:modified", MATCHES_NOTHING) if self._root.is_git else ("",)
        pages = [await self.find_files(query, POLLED_FILES, None, self._known()) for query in queries]
        stamps = {path: stamp(self._root.path / path) for page in pages for path in page.paths}
        return [(page.total, page.indexed) for page in pages], stamps
