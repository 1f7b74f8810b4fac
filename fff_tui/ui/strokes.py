"""The queue of keys that have been typed and not yet carried out."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from textual.events import Key, Paste

from fff_tui.config.actions import Action, Waits
from fff_tui.config.keys import OwnAction
from fff_tui.model.picker import Picker
from fff_tui.open.neovim import key_notation
from fff_tui.ui.textual_internals import BaseApp

# After this long, typing takes over from an action that is still waiting for its rows.
PATIENCE_SECONDS = 1.0
BURST_PATIENCE_SECONDS = 5.0  # keys that came with Enter were meant for the editor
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


def may_hand_over(stroke: Stroke | None) -> bool:
    """Whether the terminal may go to another program, along with the keys that follow."""
    return isinstance(stroke, OwnAction) or stroke in (Action.ACCEPT, Action.OPEN_AND_QUIT, Action.QUICKFIX)


class Strokes:
    def __init__(self, picker: Picker, terminal: BaseApp[Any]) -> None:
        self.progress = ""  # of the action that holds up the queue
        self._picker = picker
        self._terminal = terminal
        self._is_paused = False  # the terminal is read no further until the queue is empty
        self._queue: deque[Stroke] = deque()
        self._arrived = asyncio.Event()

    def send(self, stroke: Stroke) -> None:
        self._queue.append(stroke)
        self._arrived.set()

    def send_typed(self, stroke: Stroke) -> None:
        self._is_paused |= may_hand_over(stroke)
        self.send(stroke)

    def send_next(self, stroke: Stroke) -> None:
        """Ahead of what was typed after the key that led to it."""
        self._queue.appendleft(stroke)

    async def arrival(self) -> None:
        await self._arrived.wait()
        self._arrived.clear()

    def take(self) -> Stroke | None:
        if self._queue:
            return self._queue.popleft()
        self._resume_input()
        return None

    def take_for_neovim(self) -> str:
        """The keys that were left in the terminal, where a Neovim that runs outside it cannot read them."""
        keys = []
        for item in self._terminal.take_unread():
            if isinstance(item, Paste):
                keys.append(item.text.replace("<", "<lt>"))
            elif isinstance(item, Key):
                keys.append(item.character.replace("<", "<lt>") if item.character else key_notation(item.key))
        return "".join(keys)

    async def wait(self, condition: Callable[[], object], progress: Callable[[], str]) -> bool:
        """Holds up the queue. False if the user has moved on meanwhile."""
        started, burst = time.monotonic(), self._terminal.unread
        try:
            while not condition():
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_SECONDS):
                        await self._picker.until(condition)
                    return True
                waited = time.monotonic() - started
                unread = self._terminal.unread
                if unread and waited > (PATIENCE_SECONDS if unread > burst else BURST_PATIENCE_SECONDS):
                    self._resume_input()
                others = deque(stroke for stroke in self._queue if waits_of(stroke) is Waits.NOT)
                if Action.QUIT in others or (others and waited > PATIENCE_SECONDS):
                    self._queue = others
                    return False
                self.progress = progress() if waited > PROGRESS_AFTER_SECONDS else ""
                self._picker.update()
            return True
        finally:
            self.progress = ""

    def _resume_input(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._terminal.resume_input()
