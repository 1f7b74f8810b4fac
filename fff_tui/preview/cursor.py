"""Where the reader's cursor goes in a document: by character, by name, and to its old place after an edit."""

import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

from fff_tui.repo.disk import Document
from fff_tui.syntax.languages import names_in
from fff_tui.text import Span

TAB_CELLS = 4
NAME_REACH = 1000  # characters on either side of the cursor, since a minified file is one line
LINES_WITHOUT_NAME = 2000  # a move by name gives up after so many
NEIGHBOURS = 3  # lines on either side, by which a place is known again
OWN_LINE_VOTES = 4
FARTHEST_SHIFT = 20_000  # lines
COMPARED_CHARACTERS = 300


class Cursor(NamedTuple):
    """A place to come back to."""

    line: int  # of the document, which in a diff is not that of the file
    column: int | None = None  # by default, on the line's match or its first word
    rows_above: int | None = None  # on screen
    surroundings: tuple[int, ...] = ()


def surroundings(document: Document, line: int) -> tuple[int, ...]:
    """Returns the fingerprints of a line and its neighbours."""
    return tuple(_fingerprint(document, number) for number in range(line - NEIGHBOURS, line + NEIGHBOURS + 1))


def line_now(cursor: Cursor, document: Document) -> int:
    """Finds the cursor's line in a document that may have been edited. Each neighbour votes, the rare ones most."""
    line = min(cursor.line, document.line_count)
    if not cursor.surroundings or surroundings(document, line) == cursor.surroundings:
        return line
    places = defaultdict(list)
    for number in range(max(1, line - FARTHEST_SHIFT), min(line + FARTHEST_SHIFT, document.line_count) + 1):
        places[_fingerprint(document, number)].append(number)
    votes: Counter[int] = Counter()
    for offset, fingerprint in enumerate(cursor.surroundings, -NEIGHBOURS):
        for number in places[fingerprint] if fingerprint else ():
            votes[number - offset] += (1 if offset else OWN_LINE_VOTES) * FARTHEST_SHIFT // len(places[fingerprint])
    best = max(votes, key=lambda number: (votes[number], -abs(number - line)), default=line)
    return max(1, min(best, document.line_count))


def _fingerprint(document: Document, line: int) -> int:
    """Is 0 for a blank or missing line. Indentation does not count, since edits often change it."""
    text = document.line(line)[:COMPARED_CHARACTERS].strip() if 0 < line <= document.line_count else ""
    return zlib.crc32(text.encode(errors="surrogateescape"))


def text_start(text: str) -> int:
    return len(text) - len(text.lstrip())


def cell_of(text: str, column: int) -> int:
    return len(text[:column].expandtabs(TAB_CELLS))


def column_in_cell(text: str, cell: int) -> int:
    """Returns the character that stands in a cell, so that the cursor goes straight down past tabs."""
    if "\t" not in text[: min(cell + 1, NAME_REACH)]:
        return cell
    return next((at for at in range(min(len(text), NAME_REACH)) if cell_of(text, at + 1) > cell), cell)


def names_near(text: str, column: int, file: str) -> list[Span]:
    offset = max(0, column - NAME_REACH)
    return [(start + offset, end + offset) for start, end in names_in(text[offset : column + NAME_REACH], file)]


def next_name(document: Document, line: int, column: int, step: int, file: str) -> tuple[int, int]:
    """Returns the line and column at which the next or previous name starts, or the same place if there is none."""
    last = min(line + LINES_WITHOUT_NAME, document.line_count) if step > 0 else max(line - LINES_WITHOUT_NAME, 1)
    for number in range(line, last + step, step):
        text = document.line(number)
        origin = column if number == line else -1 if step > 0 else len(text)
        for start, _ in names_near(text, max(0, origin), file)[::step]:
            if (start - origin) * step > 0:
                return number, start
    return line, column
