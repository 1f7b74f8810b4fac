"""Pages through the engine's results without losing or repeating any.

The engine pages by offset into lists that it reorders: ties among files are unstable, and grep's list
changes with every save and when the content index becomes ready.
"""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fff_tui.server.engine import Engine

EVERYTHING = 2**31 - 1
# A grep cannot be cancelled and holds its matches until it ends, so a slow one comes in short parts.
PART_MS = 100
CANDIDATES_PER_MS = 1000  # each part sorts all candidates anew, so with very many the parts are longer
# The first match is sent once this time is up. A search of few files is always finished first.
FIRST_PAGE_MS = 10
FEW_CANDIDATES = 300


class Page(NamedTuple):
    paths: list[str]
    more: bool
    total: int | None = None


def file_pages(engine: Engine, query: str, size: int) -> Iterator[Page]:
    first, total = engine.find_files(query, size)
    yield Page(first, len(first) < total, total)
    sent = set(first)
    paths, total = engine.find_files(query, total * 2)
    # One string is a fraction of the size of a list of them, and a cursor may be kept for long.
    rest = [path for path in paths if path not in sent]
    pages = ["\0".join(rest[start : start + size]) for start in range(0, len(rest), size)] or [""]
    del paths, rest, sent
    while pages:
        page = pages.pop(0)
        yield Page(page.split("\0") if page else [], bool(pages), total)


def matching_pages(engine: Engine, query: str, size: int, epoch: Callable[[], int]) -> Iterator[Page]:
    """A page that ran out of time may be empty and still have a successor."""
    sent: set[str] = set()
    started = epoch()
    due = time.monotonic() + FIRST_PAGE_MS / 1000
    page = first = engine.grep(query, 0, 1, PART_MS)
    budget = max(PART_MS, first.candidates // CANDIDATES_PER_MS)
    held: list[str] = []
    while page.candidates == first.candidates and epoch() == started:
        paths = held + [path for path in page.paths if path not in sent]
        left_ms = budget if page.candidates < FEW_CANDIDATES else int((due - time.monotonic()) * 1000)
        if paths and not (sent or held) and page.next_offset and len(paths) < size and left_ms > 0:
            held = paths
            page = engine.grep(query, page.next_offset, size - len(held), left_ms)
            continue
        sent.update(paths)
        held = []
        yield Page(paths, page.next_offset > 0)
        page = engine.grep(query, page.next_offset, size if sent else 1, budget)

    # The offsets no longer mean what they did: take the rest from one uninterrupted search.
    rest = [path for path in engine.grep(query, 0, EVERYTHING, 0).paths if path not in sent]
    for start in range(0, max(1, len(rest)), size):
        yield Page(rest[start : start + size], start + size < len(rest))
