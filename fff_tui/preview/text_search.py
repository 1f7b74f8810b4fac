"""Finds text in the document that is being read."""

import re
from bisect import bisect_right
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

from fff_tui.repo.disk import Document


class Occurrence(NamedTuple):
    line: int
    column: int
    number: int  # from 1
    total: int


def whole_name(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


class TextSearch:
    """Looks for a name as a whole, or for any text as it is written. Text without capitals matches in any case."""

    def __init__(self, text: str, *, is_name: bool = False) -> None:
        self.text = text
        flags = re.IGNORECASE if text == text.lower() else re.NOFLAG
        self.pattern = whole_name(text) if is_name else re.compile(re.escape(text), flags)
        self._counted: Document | None = None
        self._totals: list[int] = []  # of the occurrences before each block, and then of all

    def find(self, document: Document, line: int, column: int, steps: int) -> Occurrence | None:
        """Returns the occurrence that lies so many from a place, going round at the ends. It is slow on a huge file."""
        if document is not self._counted:
            counts = (len(self.pattern.findall(_decoded(block))) for block in document.blocks())
            self._counted, self._totals = document, [0, *accumulate(counts)]
        if not (total := self._totals[-1]):
            return None
        if steps > 0:
            index = self._count_before(document, line, column + 1) + steps - 1
        else:
            index = self._count_before(document, line, column) + steps
        return self._occurrence(document, index % total)

    def _count_before(self, document: Document, line: int, column: int) -> int:
        block = bisect_right(document.first_lines, line) - 1
        text = _decoded(document.block(block))
        place = len(text) - len(text.split("\n", line - document.first_lines[block])[-1]) + column
        earlier = takewhile(lambda match: match.start() < place, self.pattern.finditer(text))
        return self._totals[block] + sum(1 for _ in earlier)

    def _occurrence(self, document: Document, index: int) -> Occurrence:
        block = bisect_right(self._totals, index) - 1
        text = _decoded(document.block(block))
        start = next(islice(self.pattern.finditer(text), index - self._totals[block], None)).start()
        line = document.first_lines[block] + text.count("\n", 0, start)
        return Occurrence(line, start - text.rfind("\n", 0, start) - 1, index + 1, self._totals[-1])


def _decoded(block: bytes) -> str:
    return block.decode(errors="surrogateescape")
