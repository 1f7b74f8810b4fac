"""Finds a line again after its file was edited, or says that it is gone. It never guesses."""

import zlib
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from operator import eq
from pathlib import Path
from typing import NamedTuple

from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import disk

COMPARED_AT_ONCE = 4096

Fingerprints = Sequence[int]  # one for each line of a file
NO_LINE = -1


class Surroundings(NamedTuple):
    """The little that is kept of a marked line's file between runs."""

    above: int
    below: int
    is_unique: bool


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
