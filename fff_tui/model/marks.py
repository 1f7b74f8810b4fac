"""The marked rows, which move with their lines through edits, or are dropped with a notice. A line is never guessed."""

import asyncio
import os
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from operator import eq
from pathlib import Path
from typing import NamedTuple, NoReturn

from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import disk
from fff_tui.runtime.clock import Clock
from fff_tui.sources.rows import Row, RowKey
from fff_tui.text import counted
from fff_tui.workspace.workspace import ChangeQueue

# A rebase, a stash or a slow save takes a line away and brings it back.
RETURN_SECONDS = 60
COMPARED_AT_ONCE = 4096

Fingerprints = Sequence[int]  # one for each line of a file
NO_LINE = -1


class Surroundings(NamedTuple):
    """The little that is kept of a marked line's file between runs."""

    above: int
    below: int
    is_unique: bool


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

    def paths_to_watch(self, most: int) -> list[str]:
        """Names the files of so many marks, and of as many dropped ones, whose lines may come back."""
        return [mark.row.path for mark in (*islice(self._marks.values(), most), *self._dropped[:most])]

    def surroundings(self, most: int) -> dict[RowKey, Surroundings]:
        """Describes the lines around the first so many marks, as far as their files have been read."""
        found: dict[RowKey, Surroundings] = {}
        counts: dict[int, Counter[int]] = {}
        for key, mark in islice(self._marks.items(), most):
            if mark.file is not None:
                if id(mark.file) not in counts:
                    counts[id(mark.file)] = Counter(mark.file)
                found[key] = surroundings_of(mark.row.line, mark.file, counts[id(mark.file)])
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
                now = read_fingerprints(self._root / path)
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
    lines = {mark: locate(mark.row.text, mark.row.line, mark.saved, now) for mark in marks if mark.file is None}
    for before in {id(mark.file): mark.file for mark in marks if mark.file is not None}.values():
        together = [mark for mark in marks if mark.file is before]
        moved = track([mark.row.line for mark in together], before, now)
        lines |= {mark: moved.get(mark.row.line) for mark in together}
    return lines


def fingerprint(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))


def read_fingerprints(file: Path) -> Fingerprints:
    found = array("I")
    try:
        for block in disk.text_blocks(file, MAX_SEARCH_BYTES):
            found.extend(map(zlib.crc32, block.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")))
    except disk.NoText:
        return array("I")
    return found


def surroundings_of(line: int, file: Fingerprints, counts: Counter[int]) -> Surroundings:
    return Surroundings(*_neighbours(line, file), counts[file[line - 1]] == 1)


def locate(text: str, line: int, was: Surroundings | None, now: Fingerprints) -> int | None:
    """Finds a line whose file is not known as it was. If it has moved, its neighbours must have moved with it."""
    wanted = fingerprint(text)
    if line <= len(now) and now[line - 1] == wanted and (not was or _neighbours(line, now) == was[:2]):
        return line
    if not was:
        return None
    twins = [number for number, other in enumerate(now, 1) if other == wanted]
    agreeing = any if was.is_unique and len(twins) == 1 else all
    found = [twin for twin in twins if agreeing(map(eq, _neighbours(twin, now), was))]
    return found[0] if len(found) == 1 else None


def _neighbours(line: int, file: Fingerprints) -> tuple[int, int]:
    return file[line - 2] if line > 1 else NO_LINE, file[line] if line < len(file) else NO_LINE


def track(lines: Collection[int], before: Fingerprints, now: Fingerprints) -> dict[int, int]:
    """Returns the new numbers of those lines that are still there."""
    head = _common_start(before, now)
    found = {line: line for line in lines if line <= head}
    if len(found) < len(lines):
        pairs = _pair_up(before[head:], now[head:])
        for line in lines:
            if (index := line - 1 - head) in pairs and not _is_stray(index, pairs):
                found[line] = head + pairs[index] + 1
    return found


def _pair_up(old: Fingerprints, new: Fingerprints) -> dict[int, int]:
    """Pairs the lines that occur once in each file, and then the lines that continue such a pair.

    The lines above decide before those below: `return None` belongs to the function that it ends.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    places = {text: index for index, text in enumerate(new) if new_counts[text] == old_counts[text] == 1}
    pairs = {index: places[text] for index, text in enumerate(old) if text in places}
    taken = set(pairs.values())
    pairs[len(old)] = len(new)
    for step, indexes in ((1, range(len(old))), (-1, range(len(old) - 1, -1, -1))):
        for index in indexes:
            if index not in pairs and index - step in pairs:
                at = pairs[index - step] + step
                if 0 <= at < len(new) and at not in taken and new[at] == old[index]:
                    pairs[index] = at
                    taken.add(at)
    return pairs


def _is_stray(index: int, pairs: dict[int, int]) -> bool:
    """Whether the text is now far from its neighbours, and so more likely a new line than a moved one."""
    above = next((pairs[other] for other in range(index - 1, -1, -1) if other in pairs), -1)
    below = next(pairs[other] for other in count(index + 1) if other in pairs)
    has_neighbour = pairs.get(index - 1) == pairs[index] - 1 or pairs.get(index + 1) == pairs[index] + 1
    return not (has_neighbour or above < pairs[index] < below)


def _common_start(one: Fingerprints, other: Fingerprints) -> int:
    length, most = 0, min(len(one), len(other))
    for step in (COMPARED_AT_ONCE, 1):
        while length + step <= most and one[length : length + step] == other[length : length + step]:
            length += step
    return length
