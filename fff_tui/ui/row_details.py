"""What is added to the rows in view once they are on screen: syntax colours, and the function that each lies in."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from fff_tui.preview.previewer import OutlineOf
from fff_tui.runtime.clock import wait_at_most
from fff_tui.runtime.slicing import preload
from fff_tui.sources.rows import MatchRow, PlaceRow, Row
from fff_tui.syntax.outline import CALLABLES

if TYPE_CHECKING:
    from fff_tui.preview.colours import Colours

# While the user types or scrolls, rows are gone before their details could be seen.
COLOURS_DELAY_SECONDS = 0.03
FUNCTIONS_DELAY_SECONDS = 0.15
KEPT_ROWS = 2000
LONGEST_LINE = 1000

Line = tuple[str, int, str]


def _line(row: Row) -> Line:
    return row.path, row.line, row.text


def _line_colours() -> "Callable[[str, str], Colours]":
    from fff_tui.preview.colours import line_colours

    return line_colours


class RowDetails:
    def __init__(self, outline_of: OutlineOf, on_added: Callable[[], None]) -> None:
        self._outline_of = outline_of
        self._on_added = on_added
        self._root = Path()
        self._rows: list[Row] = []
        self._colours: dict[Line, Colours] = {}
        self._functions: dict[Line, str] = {}
        self._moved = asyncio.Event()

    def colours(self, row: Row) -> "Colours":
        return self._colours.get(_line(row), [])

    def function(self, row: Row) -> str:
        return self._functions.get(_line(row), "")

    def look_at(self, root: Path, rows: list[Row]) -> None:
        rows = [row for row in rows if isinstance(row, MatchRow | PlaceRow) and len(row.text) <= LONGEST_LINE]
        if rows != self._rows:
            self._root, self._rows = root, rows
            self._moved.set()

    def forget(self, paths: set[str]) -> None:
        if any(path in paths for path, _, _ in self._functions):
            self._functions = {line: name for line, name in self._functions.items() if line[0] not in paths}
            self._moved.set()

    async def run(self) -> NoReturn:
        while True:
            await self._moved.wait()
            self._moved.clear()
            if len(self._colours) > KEPT_ROWS:
                self._colours, self._functions = {}, {}
            await asyncio.sleep(COLOURS_DELAY_SECONDS)
            await self._add_colours([row for row in self._rows if _line(row) not in self._colours])
            if not self._moved.is_set():
                await wait_at_most(self._moved, FUNCTIONS_DELAY_SECONDS)
                await self._add_functions([row for row in self._rows if _line(row) not in self._functions])

    async def _add_colours(self, rows: list[Row]) -> None:
        if rows:
            colours = await preload(_line_colours)
            self._colours |= await asyncio.to_thread(lambda: {_line(row): colours(row.path, row.text) for row in rows})
            self._on_added()

    async def _add_functions(self, rows: list[Row]) -> None:
        for path in dict.fromkeys(row.path for row in rows):
            if self._moved.is_set():
                return
            outline = await self._outline_of(self._root / path)
            for row in (row for row in rows if row.path == path):
                scopes = [scope for scope in outline.scopes_at(row.line) if scope.line != row.line] if outline else []
                names = [scope.name for scope in scopes if scope.kind in CALLABLES] or [scope.name for scope in scopes]
                self._functions[_line(row)] = names[-1] if names else ""
        if rows:
            self._on_added()
