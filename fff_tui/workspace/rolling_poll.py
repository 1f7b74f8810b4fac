"""Looks for changes in paths that nothing watches, a few at a time, so that the cost is the same in any tree."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from fff_tui.repo.disk import CLOCK_SLACK_NS, stamp

PATHS_PER_STEP = 150
GONE = -1


class RollingPoll:
    """`route` names the paths anew for each round. A folder changes when an entry comes or goes."""

    def __init__(self, root: Path, route: Callable[[], Iterable[str]]) -> None:
        self._root = f"{root}/"
        self._route = route
        self._ahead: Iterator[str] = iter(())
        self._started_ns = time.time_ns() - CLOCK_SLACK_NS
        self._reported: dict[str, int] = {}

    def step(self) -> list[str]:
        """Those of the next paths that changed since the poll began, or since it last reported them."""
        if not (paths := list(islice(self._ahead, PATHS_PER_STEP))):
            self._ahead = iter(self._route())
            paths = list(islice(self._ahead, PATHS_PER_STEP))
        times = ((path, self._changed_at(path)) for path in paths)
        recent = ((path, when) for path, when in times if when == GONE or when >= self._started_ns)
        changed = {path: when for path, when in recent if self._reported.get(path) != when}
        self._reported |= changed
        return list(changed)

    def _changed_at(self, path: str) -> int:
        return found.changed if (found := stamp(self._root + path)) else GONE
