"""The marked rows, which move with their lines through edits or are dropped with a notice."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NoReturn

from fff_tui.model import line_tracking
from fff_tui.model.line_tracking import Fingerprints, Surroundings
from fff_tui.runtime.clock import Clock
from fff_tui.sources.rows import Row, RowKey
from fff_tui.text import counted
from fff_tui.workspace.workspace import ChangeQueue

# A rebase, a stash or a slow save takes a line away and brings it back.
RETURN_SECONDS = 60


@dataclass(eq=False)
class Mark:
    row: Row
    file: Fingerprints | None = None  # as it was when the row was last found in it
    saved: Surroundings | None = None  # from an earlier run
    dropped_at: float = 0.0


class Marks:
    """Files are read only in `run`, in a thread."""

    def __init__(self, root: Path, clock: Clock, on_notice: Callable[[str], None]) -> None:
        self._root = root
        self._clock = clock
        self._on_notice = on_notice
        self._marks: dict[RowKey, Mark] = {}
        self._starts: dict[str, set[int | None]] = {}  # by file, the `RowKey.start` of all that was ever marked
        self._dropped: list[Mark] = []
        self._to_read = ChangeQueue()

    def __len__(self) -> int:
        return len(self._marks)

    def __iter__(self) -> Iterator[Row]:
        """Yields the rows in the order in which they were marked."""
        return (mark.row for mark in self._marks.values())

    def __contains__(self, row: Row) -> bool:
        return row.is_pickable and bool(self._keys_for(row))

    @property
    def rows(self) -> list[Row]:
        return list(self)

    def surroundings(self, most: int) -> dict[RowKey, Surroundings]:
        """Describes the lines around the first so many marks, as far as their files have been read."""
        found: dict[RowKey, Surroundings] = {}
        counts: dict[int, Counter[int]] = {}
        for key, mark in islice(self._marks.items(), most):
            if mark.file is not None:
                if id(mark.file) not in counts:
                    counts[id(mark.file)] = Counter(mark.file)
                found[key] = line_tracking.surroundings_of(mark.row.line, mark.file, counts[id(mark.file)])
        return found

    def toggle(self, row: Row) -> None:
        if self._keys_for(row):
            self.remove([row])
        else:
            self.add([row])

    def add(self, rows: Iterable[Row], saved: Mapping[RowKey, Surroundings] | None = None) -> None:
        new = {
            row.key: Mark(row, saved=saved.get(row.key) if saved else None) for row in rows if not self._keys_for(row)
        }
        self._marks |= new
        for mark in new.values():
            self._starts.setdefault(mark.row.file, set()).add(mark.row.key.start)
        self._to_read.put(mark.row.path for mark in new.values() if mark.row.is_on_disk)

    def remove(self, rows: Iterable[Row]) -> None:
        for row in rows:
            for key in self._keys_for(row):
                del self._marks[key]

    def on_rows(self, rows: Iterable[Row]) -> set[Mark]:
        """Returns the marks themselves, which stay the same while their lines move."""
        return {self._marks[row.key] for row in rows if row.key in self._marks}

    def keep_only(self, kept: Collection[Mark]) -> None:
        self._marks = {key: mark for key, mark in self._marks.items() if mark in kept}
        self._dropped = [mark for mark in self._dropped if mark in kept]

    def note_change(self, paths: set[str]) -> None:
        if self._marks or self._dropped:
            self._to_read.put(paths)

    async def run(self, on_update: Callable[[], None]) -> NoReturn:
        while True:
            paths = await self._to_read.next()
            self._dropped = [mark for mark in self._dropped if self._clock.now() - mark.dropped_at < RETURN_SECONDS]
            marks = (*self._marks.values(), *self._dropped)
            if affected := [mark for mark in marks if mark.row.path in paths and mark.row.is_on_disk]:
                self._apply(await asyncio.to_thread(self._find, affected))
                on_update()

    def _keys_for(self, row: Row) -> list[RowKey]:
        """Returns the marks that are on this row. A line and a definition on it stand for each other."""
        key = row.key
        starts = self._starts.get(key.file, ()) if key.start is None else (key.start, None)
        keys = [key._replace(start=start) for start in starts]
        return [key for key in keys if key in self._marks]

    def _find(self, marks: list[Mark]) -> dict[Mark, tuple[Row, Fingerprints | None] | None]:
        by_file: dict[str, list[Mark]] = {}
        for mark in marks:
            by_file.setdefault(mark.row.path, []).append(mark)
        found: dict[Mark, tuple[Row, Fingerprints | None] | None] = {}
        for path, together in by_file.items():
            whole_files = [mark for mark in together if not mark.row.follows_text]
            found |= {mark: (mark.row, None) if os.path.lexists(self._root / path) else None for mark in whole_files}
            if lines := [mark for mark in together if mark.row.follows_text]:
                now = line_tracking.read_fingerprints(self._root / path)
                for mark, line in _lines_now(lines, now).items():
                    found[mark] = (replace(mark.row, line=line), now) if line else None
        return found

    def _apply(self, found: dict[Mark, tuple[Row, Fingerprints | None] | None]) -> None:
        """Moves, drops and restores marks. The user may have marked and unmarked since their files were read."""
        marked, were_dropped = list(self._marks.values()), self._dropped
        self._marks, self._dropped = {}, []
        lost = back = 0
        for mark, was_marked in [*((mark, True) for mark in marked), *((mark, False) for mark in were_dropped)]:
            if place := found.get(mark):
                mark.row, mark.file = place
            if (place or (was_marked and mark not in found)) and mark.row.key not in self._marks:
                self._marks[mark.row.key] = mark
                back += not was_marked
            elif not place:
                if was_marked:
                    lost, mark.dropped_at = lost + 1, self._clock.now()
                self._dropped.append(mark)
        if lost:
            self._on_notice(f"Dropped {counted(lost, 'mark')}: the line or file is no longer there.")
        elif back:
            self._on_notice(f"Restored {counted(back, 'mark')}: the line or file is back.")


def _lines_now(marks: list[Mark], now: Fingerprints) -> dict[Mark, int | None]:
    lines = {
        mark: line_tracking.locate(mark.row.text, mark.row.line, mark.saved, now) for mark in marks if mark.file is None
    }
    for before in {id(mark.file): mark.file for mark in marks if mark.file is not None}.values():
        together = [mark for mark in marks if mark.file is before]
        moved = line_tracking.track([mark.row.line for mark in together], before, now)
        lines |= {mark: moved.get(mark.row.line) for mark in together}
    return lines
