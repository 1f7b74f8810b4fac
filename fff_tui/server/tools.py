"""Answers the two things that the app asks: which files there are, and which of them match.

FFF pages by offset into lists that it reorders: ties among files are unstable, and grep's list changes with every save
and when the content index becomes ready. The pages that are made here neither lose nor repeat a file.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from fff_tui.server.index import MAX_FILE_BYTES, FffIndex
from fff_tui.server.monitor import IndexMonitor

Json = dict[str, Any]

TOOLS = ("find_files", "grep")
SCAN_WAIT_SECONDS = 30
MAX_QUERY_BYTES = 1000  # FFF panics on a few thousand
KEPT_CURSORS = 20
EVERYTHING = 2**31 - 1
# A grep cannot be cancelled and holds its matches until it ends, so a slow one comes in short parts.
PART_MS = 100
CANDIDATES_PER_MS = 1000  # each part sorts all candidates anew, so with very many the parts are longer
# The first page has what is found in this time, if anything is. A search of few files is always finished first.
FIRST_PAGE_MS = 1
FEW_CANDIDATES = 300
# Large files pass the index most often and take most of the time, so a first match is looked for in the small ones.
SMALL_FILE_BYTES = 64 * 1024
SMALL_FILES_MS = 30


class ResultPage(NamedTuple):
    paths: list[str]
    more: bool
    total: int | None = None


class ToolError(Exception):
    """A call that cannot be answered, with the reason."""


class Tools:
    def __init__(self, index: FffIndex, monitor: IndexMonitor) -> None:
        self._index = index
        self._monitor = monitor
        self._cursors: dict[str, Iterator[ResultPage]] = {}
        self._cursor_numbers = itertools.count(1)

    def call(self, name: str, arguments: Json) -> Json:
        if not self._monitor.searchable.wait(SCAN_WAIT_SECONDS):
            raise ToolError("The index is still building; try again shortly.")
        if cursor := arguments.get("cursor"):
            if cursor not in self._cursors:
                raise ToolError(f"Cursor {cursor} is unknown or used up; search again without it.")
            return self._reply(self._cursors.pop(cursor))

        query, size = arguments["query"], arguments["maxResults"]
        if "\0" in query or len(query.encode()) > MAX_QUERY_BYTES:
            raise ToolError(f"A query holds at most {MAX_QUERY_BYTES} bytes, and no NUL.")
        if name == "find_files":
            return self._reply(_file_pages(self._index, query, size))
        largest = arguments.get("maxBytes", MAX_FILE_BYTES)
        return self._reply(_grep_pages(self._index, query, size, largest, lambda: self._monitor.epoch))

    def _reply(self, pages: Iterator[ResultPage]) -> Json:
        page, cursor = next(pages), None
        if page.more:
            cursor = str(next(self._cursor_numbers))
            self._cursors[cursor] = pages
            if len(self._cursors) > KEPT_CURSORS:
                del self._cursors[next(iter(self._cursors))]
        return {"content": [], "structuredContent": {"paths": page.paths, "cursor": cursor, "total": page.total}}


def _file_pages(index: FffIndex, query: str, size: int) -> Iterator[ResultPage]:
    first, total = index.find_files(query, size)
    yield ResultPage(first, len(first) < total, total)
    sent = set(first)
    paths, total = index.find_files(query, total * 2)
    # One string is a fraction of the size of a list of them, and a cursor may be kept for long.
    rest = [path for path in paths if path not in sent]
    pages = ["\0".join(rest[start : start + size]) for start in range(0, len(rest), size)] or [""]
    del paths, rest, sent
    while pages:
        page = pages.pop(0)
        yield ResultPage(page.split("\0") if page else [], bool(pages), total)


def _grep_pages(index: FffIndex, query: str, size: int, largest: int, epoch: Callable[[], int]) -> Iterator[ResultPage]:
    """Yields the files that match. A page that ran out of time may be empty and still have a successor."""
    grep = partial(index.grep, query, max_bytes=largest)
    started = epoch()
    page = first = grep(0, size, FIRST_PAGE_MS)
    budget = max(PART_MS, first.candidates // CANDIDATES_PER_MS)
    paths = first.paths
    out_of_turn: list[str] = []
    if first.next_offset and first.candidates < FEW_CANDIDATES and len(paths) < size:
        page = grep(first.next_offset, size - len(paths), budget)
        paths = paths + page.paths
    elif first.next_offset and not paths:
        paths = out_of_turn = grep(0, 1, SMALL_FILES_MS, max_bytes=min(largest, SMALL_FILE_BYTES)).paths

    sent: list[str] = []  # each page as one string, since the cursor may be abandoned with most of the tree in it
    while page.candidates == first.candidates and epoch() == started:
        if paths:
            sent.append("\0".join(paths))
        yield ResultPage(paths, page.next_offset > 0)
        page = grep(page.next_offset, size if sent else 1, budget)
        paths = [path for path in page.paths if path not in out_of_turn]

    # The offsets no longer mean what they did: take the rest from one uninterrupted search.
    known = set("\0".join(sent).split("\0"))
    rest = [path for path in grep(0, EVERYTHING, 0).paths if path not in known]
    for start in range(0, max(1, len(rest)), size):
        yield ResultPage(rest[start : start + size], start + size < len(rest))
