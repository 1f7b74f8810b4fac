"""The marked rows, which follow their lines through edits."""

import os
import time
from contextlib import suppress
from pathlib import Path

from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import disk
from fff_tui.sources.rows import Kind, Row, moved_line

# A rebase, a stash or a slow save takes a line away and brings it back.
RETURN_SECONDS = 60


class Marks:
    def __init__(self, root: Path) -> None:
        self._root = root
        # With each row, the lines of its file that have the same text.
        self._marks: dict[tuple[str, int], tuple[Row, list[int]]] = {}
        self._dropped: list[tuple[Row, list[int], float]] = []

    def __len__(self) -> int:
        return len(self._marks)

    def __contains__(self, row: Row) -> bool:
        return row.kind is not Kind.CONTEXT and row.key in self._marks

    @property
    def rows(self) -> list[Row]:
        """In the order in which they were marked."""
        return [row for row, _ in self._marks.values()]

    def toggle(self, row: Row) -> None:
        if not self._marks.pop(row.key, None):
            self._marks[row.key] = row, self._twins(row)

    def clear(self) -> None:
        self._marks.clear()
        self._dropped.clear()

    def follow(self, changed: set[str]) -> int:
        """Returns how many more marks there are: fewer where lines or files are gone, more where they are back."""
        before, dropped, now = self._marks, self._dropped, time.monotonic()
        self._marks, self._dropped = {}, []
        for row, twins in before.values():
            if found := self._find(row, twins) if row.path in changed else (row, twins):
                self._marks[found[0].key] = found
            else:
                self._dropped.append((row, twins, now + RETURN_SECONDS))
        for row, twins, deadline in (mark for mark in dropped if mark[2] > now):
            if row.path in changed and (found := self._find(row, twins)):
                self._marks[found[0].key] = found
            else:
                self._dropped.append((row, twins, deadline))
        return len(self._marks) - len(before)

    def _find(self, row: Row, twins: list[int]) -> tuple[Row, list[int]] | None:
        if row.kind is not Kind.MATCH:
            return (row, twins) if os.path.lexists(self._root / row.path) else None
        now = self._twins(row)
        return (row._replace(line=moved_line(row.line, twins, now)), now) if now else None

    def _twins(self, row: Row) -> list[int]:
        found: list[int] = []
        first, encoded = 1, row.text.encode(errors="surrogateescape")
        with suppress(disk.NoText):
            for block in disk.text_blocks(self._root / row.path, MAX_SEARCH_BYTES) if row.kind is Kind.MATCH else ():
                if encoded in block:
                    found += [number for number, text in enumerate(disk.split_lines(block), first) if text == row.text]
                first += block.count(b"\n")
        return found
