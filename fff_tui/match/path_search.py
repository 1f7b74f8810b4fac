"""Finds the paths that match a file query, a page at a time, the best match first."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from fff_tui.match.name_index import HITS_PER_WAY, Batches, NameIndex
from fff_tui.match.paths import FileMatcher, Scored
from fff_tui.match.weights import Tier

PAUSE_AFTER_SECONDS = 0.001
RANKED_AT_ONCE = 32
PAGE_ROWS = 1500
# Past this many rows, the probes' quotas may have left out a better one.
FIRST_PAGE_ROWS = HITS_PER_WAY
SECOND_PAGE_ROWS = 300
MAX_BOOSTED = 2000


def ranked_pages(
    matcher: FileMatcher,
    indexes: Sequence[NameIndex],
    passes: Callable[[str], bool],
    boosts: Mapping[str, float],
    near: str = "",
) -> Iterator[list[Scored] | None]:
    """Sorted pages that together hold every match once, and between them None wherever the caller may pause.

    `near` is the working directory's path from the root. The clock decides only where None comes: the same
    arguments always give the same pages.
    """
    pool = _Pool(matcher, passes, boosts, near)

    def from_all(source: Callable[[NameIndex, FileMatcher], Batches]) -> Batches:
        return chain.from_iterable(source(index, matcher) for index in indexes)

    def likely(quota: int) -> Batches:
        return chain.from_iterable(index.likely(matcher, passes, near, quota) for index in indexes)

    literal, possible = from_all(NameIndex.literal), from_all(NameIndex.possible)
    if matcher.wanted:
        most_boosted = sorted(boosts, key=lambda path: (-boosts[path], path))[:MAX_BOOSTED]
        yield from pool.add([path] for path in most_boosted if any(path in index for index in indexes))
        yield from pool.add(likely(FIRST_PAGE_ROWS))
        # A slower source is asked for the first page only while it could still have the best match.
        for source, beaten_by in (
            (from_all(NameIndex.by_initials), Tier.FOLDER),
            (from_all(NameIndex.misspelt), Tier.INITIALS),
            (literal, Tier.TYPO),
            (from_all(NameIndex.with_typos), Tier.TYPO),
            (possible, Tier.TWO_TYPOS),
        ):
            if pool.best < (beaten_by if len(matcher.required) == 1 else Tier.SQUASHED_PREFIX):
                yield from pool.add(source, enough=PAGE_ROWS)
        # Poor matches among picked and changed files wait for the better ones that are still to be found.
        if first := pool.take(FIRST_PAGE_ROWS, least=Tier.TWO_TYPOS if pool.best >= Tier.TWO_TYPOS else 0):
            yield first
        # The sweeps go folder by folder, so a common word gets a second page of good matches before them.
        yield from pool.add(likely(SECOND_PAGE_ROWS))
        if pool.size >= SECOND_PAGE_ROWS:
            yield pool.take(SECOND_PAGE_ROWS)

    rest = chain(literal, possible)
    while True:
        yield from pool.add(rest, enough=PAGE_ROWS)
        if not (page := pool.take(PAGE_ROWS)):
            return
        yield page


class _Pool:
    """The matches that have been scored and not yet handed out."""

    def __init__(
        self, matcher: FileMatcher, passes: Callable[[str], bool], boosts: Mapping[str, float], near: str
    ) -> None:
        self._matcher = matcher
        self._passes = passes
        self._boosts = boosts
        self._near = near
        self._seen: set[str] = set()
        self._matches: list[Scored] = []
        self._pause_at = time.perf_counter() + PAUSE_AFTER_SECONDS

    @property
    def size(self) -> int:
        return len(self._matches)

    @property
    def best(self) -> float:
        return -min(self._matches)[0] if self._matches else 0

    def add(self, batches: Iterable[list[str]], enough: float = math.inf) -> Generator[None, None, None]:
        """Scores candidates until they run out or `enough` more have matched."""
        goal = len(self._matches) + enough
        for batch in batches:
            new = [path for path in dict.fromkeys(batch) if path not in self._seen]
            self._seen.update(new)
            for start in range(0, len(new), RANKED_AT_ONCE):
                wanted = filter(self._passes, new[start : start + RANKED_AT_ONCE])
                self._matches += self._matcher.rank(wanted, self._boosts, self._near)
                yield from self._pause_if_due()
            yield from self._pause_if_due()
            if len(self._matches) >= goal:
                return

    def take(self, most: int, least: float = 0) -> list[Scored]:
        self._matches.sort()
        page = [scored for scored in self._matches[:most] if -scored[0] >= least]
        del self._matches[: len(page)]
        return page

    def _pause_if_due(self) -> Iterator[None]:
        if time.perf_counter() >= self._pause_at:
            yield None
            self._pause_at = time.perf_counter() + PAUSE_AFTER_SECONDS
