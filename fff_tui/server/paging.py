"""Pages through the engine's results without losing or repeating any.

The engine pages by offset into lists that it reorders: ties among files are unstable, and grep's list
changes with every save and when the content index becomes ready.
"""

import time
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from fff_tui.server.engine import Engine, Grep, Line

EVERYTHING = 2**31 - 1
# A grep cannot be cancelled and holds its matches until it ends, so a slow one comes in short parts.
PART_MS = 100
CANDIDATES_PER_MS = 1000  # each part sorts all candidates anew, so with very many the parts are longer
# The first match is sent once this time is up. A search of few files is always finished first.
FIRST_PAGE_MS = 10
FEW_CANDIDATES = 300

Item = TypeVar("Item")


class Page(NamedTuple, Generic[Item]):
    items: list[Item]
    more: bool
    total: int | None = None
    indexed: int | None = None


def file_pages(engine: Engine, query: str, size: int) -> Iterator[Page[str]]:
    first, total, indexed = engine.find_files(query, size)
    yield Page(first, len(first) < total, total, indexed)
    sent = set(first)
    paths, total, indexed = engine.find_files(query, max(total, indexed) * 2)
    # One string is a fraction of the size of a list of them, and a cursor may be kept for long.
    rest = [path for path in paths if path not in sent]
    pages = ["\0".join(rest[start : start + size]) for start in range(0, len(rest), size)] or [""]
    del paths, rest, sent
    while pages:
        page = pages.pop(0)
        yield Page(page.split("\0") if page else [], bool(pages), total, indexed)


def line_pages(engine: Engine, grep: Grep, size: int, epoch: Callable[[], int]) -> Iterator[Page[Line]]:
    """Pages hold whole files. One that ran out of time may be empty and still have a successor."""
    sent: set[str] = set()
    started = epoch()
    due = time.monotonic() + FIRST_PAGE_MS / 1000
    page = first = engine.grep(grep, 0, 1, PART_MS)
    budget = max(PART_MS, first.candidates // CANDIDATES_PER_MS)
    held: list[Line] = []
    while page.candidates == first.candidates and epoch() == started:
        lines = held + [line for line in page.lines if line.path not in sent]
        left_ms = budget if page.candidates < FEW_CANDIDATES else int((due - time.monotonic()) * 1000)
        if lines and not (sent or held) and page.next_offset and len(lines) < size and left_ms > 0:
            held = lines
            page = engine.grep(grep, page.next_offset, size - len(held), left_ms)
            continue
        sent.update(line.path for line in lines)
        held = []
        yield Page(lines, page.next_offset > 0)
        page = engine.grep(grep, page.next_offset, size if sent else 1, budget)

    # The offsets no longer mean what they did: take the rest from one uninterrupted search.
    lines = []
    for path, group in groupby(engine.grep(grep, 0, EVERYTHING, 0).lines, key=lambda line: line.path):
        if path not in sent:
            if len(lines) >= size:
                yield Page(lines, True)
                lines = []
            lines.extend(group)
    yield Page(lines, False)
