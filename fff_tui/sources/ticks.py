"""Which files of a review the user has viewed. A tick belongs to one diff, so it lapses when that changes."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Protocol

Tick = tuple[str, str]  # a path, and the fingerprint of its diff
Fingerprints = Callable[[list[str]], dict[str, str]]


class TickStore(Protocol):
    def ticks(self, root: Path) -> set[Tick]: ...

    def record_ticks(self, root: Path, ticks: Collection[Tick], *, is_viewed: bool) -> None: ...


class Ticks:
    """The ticks of one review. `load` and `set` block."""

    def __init__(self, store: TickStore, root: Path, paths: Collection[str], fingerprints: Fingerprints) -> None:
        self.paths = paths
        self.viewed: frozenset[str] = frozenset()
        self._store = store
        self._root = root
        self._fingerprints = fingerprints

    @property
    def progress(self) -> str:
        return f"{len(self.viewed):,}/{len(self.paths):,} viewed"

    def load(self) -> None:
        stored = self._store.ticks(self._root)
        present = self._fingerprints(list({path for path, _ in stored if path in self.paths}))
        self.viewed = frozenset(path for path, _ in stored.intersection(present.items()))

    def set(self, paths: list[str], *, is_viewed: bool) -> None:
        ticks = self._fingerprints(paths)
        self._store.record_ticks(self._root, ticks.items(), is_viewed=is_viewed)
        self.viewed = self.viewed.union(ticks) if is_viewed else self.viewed.difference(ticks)

    def first_left(self, paths: Iterable[str]) -> str:
        """Returns where a review that was begun goes on."""
        return next((path for path in paths if path not in self.viewed), "") if self.viewed else ""

    def why_none_is_left(self) -> str:
        return "Every file has been viewed." if self.paths and len(self.viewed) == len(self.paths) else ""
