"""What the app asks of a running server, and how the bundled and the official one each answer it."""

import asyncio
import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Container
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from fff_tui.engine.replies import ReplyPage, parse_counts, parse_files
from fff_tui.engine.servers import Child
from fff_tui.engine.session import Call, Session
from fff_tui.engine.status import CursorLost, Refused
from fff_tui.repo.disk import MIB, NoText, Stamp, read_text, stamp
from fff_tui.repo.root import Root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.libc import watch_fault

# It is given the paths that may have changed, or none where the server knows only that something may have.
ChangeReport = Callable[[list[str]], None]

OFFICIAL_PAGE_SIZE = 10_000  # with less, it cuts a page and its cursor skips what was cut
POLLED_FILES = 100
MATCHES_NOTHING = "*.fff-tui-count"
# The official server's watcher starts some seconds late, gives no sign of it, and never learns of earlier changes.
RECHECK_AFTER_SECONDS = (0.5, 1, 2, 4, 8, 16)
LONG_WORD = re.compile(rb"\b[A-Za-z_]\w{15,60}\b")
SAMPLED_FILES = 40
TRIED_WORDS = 12
RARE_WORD_FILES = 2
# Until its index is ready each trial of a word reads every file, and a search would wait behind it.
COMPARE_WORDS_AFTER_SECONDS = 15


class Adapter(ABC):
    """Asks one server process. `known` holds the files that Git lists, which settle what an ambiguous reply means."""

    def __init__(self, session: Session, child: Child) -> None:
        self.child = child
        self.rare_word_files: set[str] = set()
        self._session = session

    @property
    @abstractmethod
    def has_index(self) -> bool:
        """Whether the server's content index is ready, as far as it says."""

    @abstractmethod
    def matching_files(
        self, query: str, size: int, known: Container[str], largest: int, *, is_exact: bool
    ) -> AsyncIterator[list[str]]:
        """Yields pages of the files that match. Unless `is_exact`, it may add others, and omit `rare_word_files`.

        It need not read a file of more than `largest` bytes.
        """

    @abstractmethod
    async def watch(self, report: ChangeReport) -> NoReturn:
        """Reports the changes that the server sees."""

    async def all_files(self, size: int, known: Container[str], *, is_search: bool) -> AsyncIterator[list[str]]:
        async for page in self._pages("find_files", {"query": "", "maxResults": size}, known, is_search=is_search):
            yield page.paths

    async def find_files(self, query: str, size: int, known: Container[str]) -> ReplyPage:
        """Returns only the first page."""
        return await anext(self._pages("find_files", {"query": query, "maxResults": size}, known, is_search=False))

    async def _pages(
        self, tool: str, arguments: dict[str, Any], known: Container[str], *, is_search: bool
    ) -> AsyncIterator[ReplyPage]:
        parse = partial(parse_counts if tool == "grep" else parse_files, known=known)
        while True:
            page = await self._session.ask(self.child, Call(tool, arguments, parse, is_search))
            yield page
            if not page.cursor:
                return
            arguments = arguments | {"cursor": page.cursor}


class BundledAdapter(Adapter):
    """Asks the bundled server, which pages reliably and pushes changes."""

    @property
    def has_index(self) -> bool:
        return self._session.status.watching

    async def matching_files(
        self, query: str, size: int, known: Container[str], largest: int, *, is_exact: bool
    ) -> AsyncIterator[list[str]]:
        arguments = {"query": query, "maxResults": size, "maxBytes": largest}
        async for page in self._pages("grep", arguments, known, is_search=True):
            yield page.paths

    async def watch(self, report: ChangeReport) -> NoReturn:
        while True:
            match await self._session.notifications.get():
                case "fff.scan", {"phase": "ready", "files": int(files)}:
                    self._session.report(scanned=files, watching=True, watch_fault=watch_fault())
                    report([])  # it never learns what changed before its watcher started
                case "fff.scan", {"files": int(files)}:
                    self._session.report(scanned=files, watching=False)
                case "fff.watch", {"paths": list(paths)}:
                    report([str(path) for path in paths])


class OfficialAdapter(Adapter):
    """Asks the official `fff-mcp`, whose cursors can skip files and which sends no notifications.

    Finding nothing, it spends a second on suggestions, which nothing stops. So each query also asks for a rare word
    that is known to be there.
    """

    def __init__(
        self, session: Session, child: Child, root: Root, clock: Clock, known: Callable[[], Collection[str]]
    ) -> None:
        super().__init__(session, child)
        self._root = root
        self._clock = clock
        self._known = known
        self._rare_word: str | None = None  # empty if the repository has none

    @property
    def has_index(self) -> bool:
        return True  # it does not say, and answers rightly without one

    async def matching_files(
        self, query: str, size: int, known: Container[str], largest: int, *, is_exact: bool
    ) -> AsyncIterator[list[str]]:
        """Repeats a search of several pages until a pass adds nothing.

        A cursor is an offset into a list that shifts when the index becomes ready or a file is saved.
        """
        from fff_tui.engine.fff_query import or_word  # file queries never need it

        word = "" if is_exact else self._rare_word
        arguments = _grep_arguments(or_word(query, word) if word else query)
        omitted = self.rare_word_files if word else ()
        proposed: set[str] = set()
        while True:
            before, pages = len(proposed), 0
            in_this_pass: set[str] = set()
            async for page in self._pages("grep", arguments, known, is_search=True):
                if page.paths and page.cursor and in_this_pass.issuperset(page.paths):
                    raise CursorLost  # a forgotten cursor silently gives page one again
                pages += 1
                yield [path for path in page.paths if path not in proposed and path not in omitted]
                in_this_pass.update(page.paths)
                proposed.update(page.paths)
            if word and not proposed:  # it has been edited away
                self._rare_word = None
            if pages == 1 or len(proposed) == before:
                return

    async def watch(self, report: ChangeReport) -> NoReturn:
        """Polls the server's number of files and its modified files, which cost little to ask for."""
        rechecks = [self._clock.now() + seconds for seconds in RECHECK_AFTER_SECONDS]
        compare_words_at = self._clock.now() + COMPARE_WORDS_AFTER_SECONDS
        last_counts: object = None
        last_stamps: dict[str, Stamp | None] = {}
        while True:
            await asyncio.sleep(self._clock.poll_seconds)
            if rechecks and self._clock.now() > rechecks[0]:
                del rechecks[0]
                self._session.report(watch_fault=watch_fault())
                report([])
            with suppress(CursorLost, Refused):
                if self._rare_word is None and self._known():
                    await self._choose_rare_word(takes_first=True)
                elif self._rare_word and self._clock.now() > compare_words_at:
                    compare_words_at = math.inf
                    await self._choose_rare_word(takes_first=False)
                counts, stamps = await self._poll()
                if last_counts is not None and (counts, stamps) != (last_counts, last_stamps):
                    report([path for path, now in stamps.items() if last_stamps.get(path) != now])
                last_counts, last_stamps = counts, stamps

    async def _choose_rare_word(self, *, takes_first: bool) -> None:
        """Takes the first word that is rare, or else the one found soonest, since every search pays for it."""
        quickest = math.inf
        for word in await asyncio.to_thread(_longest_words, self._root.path, self._known()):
            started = time.monotonic()
            page = await anext(self._pages("grep", _grep_arguments(word), self._known(), is_search=False))
            seconds = time.monotonic() - started
            if 0 < len(page.paths) <= RARE_WORD_FILES and not page.cursor and seconds < quickest:
                self.rare_word_files.update(page.paths)  # a search under way may still use an earlier word
                self._rare_word, quickest = word, seconds
                if takes_first:
                    return
        if quickest == math.inf:
            self._rare_word = ""

    async def _poll(self) -> tuple[object, dict[str, Stamp | None]]:
        # The empty query lists the newest files, but each of its cursors pushes out one of a search's.
        queries = ("git:modified", MATCHES_NOTHING) if self._root.is_git else ("",)
        pages = [await self.find_files(query, POLLED_FILES, self._known()) for query in queries]
        stamps = {path: stamp(self._root.path / path) for page in pages for path in page.paths}
        return [(page.total, page.indexed) for page in pages], stamps


def _grep_arguments(query: str) -> dict[str, Any]:
    # The other output modes cap lines and characters, and lose files that way.
    return {"query": query, "maxResults": OFFICIAL_PAGE_SIZE, "output_mode": "count"}


def _longest_words(root: Path, paths: Collection[str]) -> list[str]:
    words: set[bytes] = set()
    for path in islice(paths, 0, None, len(paths) // SAMPLED_FILES + 1):
        with suppress(NoText):
            words.update(LONG_WORD.findall(read_text(root / path, MIB // 16)))
    return [word.decode() for word in sorted(words, key=lambda word: (-len(word), word))[:TRIED_WORDS]]
