"""A text whose lines are decoded only when they are looked at."""

from bisect import bisect_right
from collections.abc import Iterator

from fff_tui.repo import disk

KEPT_BLOCKS = 8


class Document:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._blocks = list(disk.blocks(content))
        self._first_lines: list[int] = []
        self._decoded: dict[int, list[str]] = {}
        self.line_count = 0
        for start, end in self._blocks:
            self._first_lines.append(self.line_count + 1)
            self.line_count += content.count(b"\n", start, end - 1) + 1

    def blocks(self) -> Iterator[bytes]:
        return (self.content[start:end] for start, end in self._blocks)

    def line(self, number: int) -> str:
        """Lines count from 1."""
        block = bisect_right(self._first_lines, number) - 1
        if (lines := self._decoded.get(block)) is None:
            start, end = self._blocks[block]
            lines = disk.split_lines(self.content[start:end])
            # A new dict each time, because the thread that colours lines reads it too.
            self._decoded = dict([*list(self._decoded.items())[-KEPT_BLOCKS:], (block, lines)])
        return lines[number - self._first_lines[block]]
