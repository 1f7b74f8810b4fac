"""The queue of keys that have been typed and not yet carried out."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fff_tui.config.actions import Action, Waits
from fff_tui.config.keys import OwnAction
from fff_tui.model.picker import Picker

# After this long, typing takes over from an action that is still waiting for its rows.
PATIENCE_SECONDS = 1.0
PROGRESS_AFTER_SECONDS = 0.25
CHECK_SECONDS = 0.05


class Typed(NamedTuple):
    text: str
    is_paste: bool = False


Stroke = Typed | Action | OwnAction


def waits_of(stroke: Stroke) -> Waits:
    if isinstance(stroke, Action):
        return stroke.waits
    return Waits.FOR_ORDER if isinstance(stroke, OwnAction) else Waits.NOT


class Strokes:
    def __init__(self, picker: Picker) -> None:
        self.progress = ""  # of the action that holds up the queue
        self._picker = picker
        self._queue: deque[Stroke] = deque()
        self._arrived = asyncio.Event()

    def send(self, stroke: Stroke) -> None:
        self._queue.append(stroke)
        self._arrived.set()

    def send_next(self, stroke: Stroke) -> None:
        """Ahead of what was typed after the key that led to it."""
        self._queue.appendleft(stroke)

    async def arrival(self) -> None:
        await self._arrived.wait()
        self._arrived.clear()

    def take(self) -> Stroke | None:
        return self._queue.popleft() if self._queue else None

    async def wait(self, condition: Callable[[], object], progress: Callable[[], str]) -> bool:
        """Holds up the queue. False if the user has moved on meanwhile."""
        started = time.monotonic()
        try:
            while not condition():
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_SECONDS):
                        await self._picker.until(condition)
                    return True
                waited = time.monotonic() - started
                others = deque(stroke for stroke in self._queue if waits_of(stroke) is Waits.NOT)
                if Action.QUIT in others or (others and waited > PATIENCE_SECONDS):
                    self._queue = others
                    return False
                self.progress = progress() if waited > PROGRESS_AFTER_SECONDS else ""
                self._picker.update()
            return True
        finally:
            self.progress = ""
