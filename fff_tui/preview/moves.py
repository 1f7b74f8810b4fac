"""Finds the lines of a diff that were only moved: within a file, or to or from another file of the same change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fff_tui.repo.patches import FilePatch

LEAST_LETTERS = 20  # in a block, as for `git diff --color-moved`
LEAST_LINES_ACROSS_FILES = 3  # a large change removes and adds many a common line by chance
MOST_TWINS = 30  # a line that is more common begins no block, though a block may hold it
MOST_CHANGED_LINES = 20_000
SPACE = b" \t\r\f\v"
NOT_A_LETTER = re.compile(rb"[^0-9A-Za-z\x80-\xff]")


class ChangedLine(NamedTuple):
    is_removed: bool
    path: str  # of the file after the change
    number: int

    def shifted(self, count: int) -> "ChangedLine":
        return ChangedLine(self.is_removed, self.path, self.number + count)


class Move(NamedTuple):
    """The other end: where an added line came from, or where a removed one went."""

    path: str  # empty within a file
    number: int


def find_moves(
    shown: Sequence[FilePatch], around: Iterable[FilePatch], *, ignores_space: bool
) -> dict[ChangedLine, Move]:
    """Returns the moved lines of the files that are shown. `around` has the other files of the change."""
    dropped = SPACE if ignores_space else b""
    if sum(file.count_lines(b"+") + file.count_lines(b"-") for file in shown) > MOST_CHANGED_LINES:
        return {}
    own = _texts(shown, dropped)
    sought = {(b"+" if line.is_removed else b"-") + text for line, text in own.items() if _letters(text)}
    paths = {file.path for file in shown}
    others = [
        file
        for file in around
        if file.path not in paths and not sought.isdisjoint(file.body.translate(None, dropped).split(b"\n"))
    ]
    texts = own | _texts(others, dropped)
    old_paths = {file.path: file.old_path for file in (*shown, *others)}
    places = defaultdict(list)
    for line, text in texts.items():
        places[line.is_removed, text].append(line)

    moves: dict[ChangedLine, Move] = {}
    for line, text in own.items():
        twins = places.get((not line.is_removed, text), [])
        if line in moves or len(twins) > MOST_TWINS:
            continue
        blocks = [(block, twin) for twin in twins if (block := _block_around(line, twin, texts))]
        if blocks:
            block, twin = max(blocks, key=lambda found: (len(found[0]), found[1].path == line.path))
            path = "" if twin.path == line.path else (twin.is_removed and old_paths[twin.path]) or twin.path
            for offset in block:
                moves.setdefault(line.shifted(offset), Move(path, twin.number + offset))
    return moves


def _texts(files: Iterable[FilePatch], dropped: bytes) -> dict[ChangedLine, bytes]:
    texts: dict[ChangedLine, bytes] = {}
    for file in files:
        line = None
        for sign, text, number, old_number in file.lines():
            if sign == b"\\" and line:  # it lacks its line break, which is all that may have changed
                texts[line] += b"\n"
            line = None
            if sign in (b"+", b"-"):
                line = ChangedLine(sign == b"-", file.path, old_number if sign == b"-" else number)
                texts[line] = text.translate(None, dropped)
    return texts


def _block_around(line: ChangedLine, twin: ChangedLine, texts: dict[ChangedLine, bytes]) -> range:
    """Returns the offsets at which the lines around the two agree, or none if that is too little to be a move."""

    def agrees(offset: int) -> bool:
        text = texts.get(line.shifted(offset))
        return text is not None and text == texts.get(twin.shifted(offset))

    first, end = 0, 1
    while agrees(first - 1):
        first -= 1
    while agrees(end):
        end += 1
    letters = [count for offset in range(first, end) if (count := _letters(texts[line.shifted(offset)]))]
    is_enough = sum(letters) >= LEAST_LETTERS and (line.path == twin.path or len(letters) >= LEAST_LINES_ACROSS_FILES)
    return range(first, end) if is_enough else range(0)


def _letters(text: bytes) -> int:
    return len(NOT_A_LETTER.sub(b"", text))
