"""The marked rows, which follow their lines through edits."""

import os
from contextlib import suppress
from pathlib import Path

from fff_tui.repo import disk
from fff_tui.search.options import MAX_SEARCH_BYTES
from fff_tui.search.rows import Kind, Row, moved_line


class Marks:
    def __init__(self, root: Path) -> None:
        self._root = root
        # With each row, the lines of its file that have the same text.
        self._marks: dict[tuple[str, int], tuple[Row, list[int]]] = {}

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

    def follow(self, changed: set[str]) -> int:
        """Returns how many marks were dropped because their line or file is gone."""
        kept = {}
        for row, twins in self._marks.values():
            if row.path in changed and row.kind is Kind.MATCH:
                now = self._twins(row)
                if now:
                    moved = row._replace(line=moved_line(row.line, twins, now))
                    kept[moved.key] = moved, now
            elif row.path not in changed or os.path.lexists(self._root / row.path):
                kept[row.key] = row, twins
        dropped, self._marks = len(self._marks) - len(kept), kept
        return dropped

    def _twins(self, row: Row) -> list[int]:
        found: list[int] = []
        first, encoded = 1, row.text.encode(errors="surrogateescape")
        with suppress(disk.NoText):
            for block in disk.text_blocks(self._root / row.path, MAX_SEARCH_BYTES) if row.kind is Kind.MATCH else ():
                if encoded in block:
                    found += [number for number, text in enumerate(disk.split_lines(block), first) if text == row.text]
                first += block.count(b"\n")
        return found
