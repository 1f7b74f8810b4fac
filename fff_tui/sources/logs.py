"""The lists of commits that were read from Git, kept between searches."""

import asyncio
from collections.abc import AsyncGenerator, Hashable
from contextlib import aclosing
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.match.messages import CommitBlock
from fff_tui.query.filters import PathTest
from fff_tui.repo import log
from fff_tui.runtime import delays
from fff_tui.runtime.tasks import Tasks, pause

BLOCK_BYTES = 96 * 1024  # any work on so much takes a millisecond or two
BLOCK_COMMITS = 500
KEPT_LOGS = 4


class Log:
    """A list of commits that grows while Git writes it. Several searches can read it at once."""

    def __init__(self, tasks: Tasks, walk: log.Walk, passes: PathTest | None) -> None:
        self.activity = ""
        self.is_stopped = False
        self.lines: dict[str, int] = {}  # in the log of a line, where it is in each commit
        self._blocks: list[CommitBlock] = []
        self._waiting: list[log.LogEntry] = []
        self._waiting_bytes = 0
        self._timer: asyncio.TimerHandle | None = None
        self._news = asyncio.Event()
        self._readers = 0
        self._reads_ahead = not walk.code  # if not, Git goes only as far as a reader asks
        self._is_awaited = asyncio.Event()
        self._reading = tasks.share(self._read(walk, passes))
        self._reading.add_done_callback(lambda _: self._announce())

    @property
    def has_failed(self) -> bool:
        return self.is_stopped or (
            self._reading.done() and (self._reading.cancelled() or bool(self._reading.exception()))
        )

    def stop(self) -> None:
        """Ends Git once nobody reads the log. Does nothing to one that is whole."""
        self._reads_ahead = False
        if not self._readers:
            self.is_stopped |= self._reading.cancel()

    async def blocks(self) -> AsyncGenerator[CommitBlock | None]:
        """Yields every block, and None before each wait for Git. Raises `UserError` if Git did not get to the end."""
        sent = 0
        self._readers += 1
        try:
            while sent < len(self._blocks) or not self._reading.done():
                if sent < len(self._blocks):
                    yield self._blocks[sent]
                    sent += 1
                else:
                    news = self._news
                    yield None
                    if not news.is_set():
                        self._is_awaited.set()
                        await news.wait()
        finally:
            self._readers -= 1
            if not self._reads_ahead:
                self.stop()
        if self._reading.cancelled():
            raise UserError("The history was not read to its end.")
        self._reading.result()

    async def _read(self, walk: log.Walk, passes: PathTest | None) -> None:
        try:
            async with aclosing(log.entries(walk, passes, self._note_progress)) as batches:
                async for entries in batches:
                    for entry in entries:
                        if entry.line:
                            self.lines[entry.ids.split()[0].decode()] = entry.line
                        self._waiting.append(entry)
                        self._waiting_bytes += len(entry.text)
                        if self._waiting_bytes >= BLOCK_BYTES or len(self._waiting) >= BLOCK_COMMITS:
                            self._close_block()
                            await pause()
                    if self._waiting and not self._timer:
                        self._timer = asyncio.get_running_loop().call_later(delays.FRAME, self._close_block)
                    await asyncio.sleep(0)
                    if not self._reads_ahead:
                        await self._is_awaited.wait()
        finally:
            self._close_block()

    def _close_block(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._waiting:
            self._blocks.append(CommitBlock(self._waiting))
            self._announce()
        self._waiting, self._waiting_bytes, self._timer = [], 0, None

    def _note_progress(self, activity: str) -> None:
        self.activity = activity
        self._announce()

    def _announce(self) -> None:
        self._is_awaited.clear()
        self._news.set()
        self._news = asyncio.Event()


class Logs:
    """Keeps the latest logs. Git reads ahead in the newest, and in that of all commits, which most queries share."""

    def __init__(self, root: Path, tasks: Tasks) -> None:
        self._root = root
        self._tasks = tasks
        self._whole: dict[Hashable, Log] = {}
        self._partial: dict[Hashable, Log] = {}

    def get(self, walk: log.Walk, passes: PathTest | None, key: Hashable) -> Log:
        """`key` holds whatever decides the commits besides `walk`."""
        is_whole = not passes and walk == log.Walk(self._root, walk.revisions[:1])
        kept, most = (self._whole, 1) if is_whole else (self._partial, KEPT_LOGS)
        found = kept.pop((walk, key), None)
        if not found or found.has_failed:
            for other in kept.values():
                other.stop()
            found = Log(self._tasks, walk, passes)
        kept[walk, key] = found
        if len(kept) > most:
            del kept[next(iter(kept))]
        return found
