"""The one queue through which the model tells the screen what has happened."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.model.jump_list import Scroll
from fff_tui.open.editor import Command
from fff_tui.sources.rows import Row


class Updated:
    """Something that is drawn may have changed."""


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    is_long: bool = False  # it stays as long as an error does


class FilesChanged(NamedTuple):
    paths: set[str]
    is_in_git: bool = False  # the index or a ref changed too


class Restored(NamedTuple):
    scroll: Scroll


class Outcome(NamedTuple):
    """Ends the run, and says what is left to do once the screen is gone."""

    code: int
    root: Path = Path()
    printed: Sequence[Row] = ()
    command: Command | None = None
    message: str = ""


Event = Updated | Notice | FilesChanged | Restored | Outcome


class Events:
    def __init__(self) -> None:
        self._queue: asyncio.Queue[Event] = asyncio.Queue()
        self._has_update = False
        self.has_outcome = False  # the run is ending

    def post(self, event: Event) -> None:
        self.has_outcome |= isinstance(event, Outcome)
        self._queue.put_nowait(event)

    def update(self) -> None:
        if not self._has_update:
            self._has_update = True
            self.post(Updated())

    async def next(self) -> Event:
        event = await self._queue.get()
        if isinstance(event, Updated):
            if self._queue.empty():  # a `Restored` that waits must come before the rows
                await asyncio.sleep(0)  # a quick search has them by then, and one paint will do
            self._has_update = False
        return event
