"""Queues keys, and carries them out strictly in the order they were typed.

Textual would give each key to a different handler, and a burst such as `x` + Enter would be reordered.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn, Protocol, runtime_checkable

from textual.events import Key, Paste

from fff_tui.config.actions import Action, Keymap, OwnAction, Waits
from fff_tui.errors import UserError
from fff_tui.model.answer import Phase
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.open.neovim import key_notation
from fff_tui.runtime import delays
from fff_tui.ui.textual_internals import BaseApp

CHECK_SECONDS = 0.05  # keys that wait in a paused terminal raise no event


class TypedText(NamedTuple):
    text: str
    is_paste: bool = False


Keystroke = TypedText | Action | OwnAction
Handler = Callable[[], Awaitable[None] | None]
Handlers = Mapping[Action | OwnAction, Handler]
EDITS: dict[Action, Callable[[LineEditor], None]] = {
    Action.CURSOR_LEFT: LineEditor.cursor_left,
    Action.CURSOR_RIGHT: LineEditor.cursor_right,
    Action.WORD_LEFT: LineEditor.word_left,
    Action.WORD_RIGHT: LineEditor.word_right,
    Action.LINE_START: LineEditor.line_start,
    Action.LINE_END: LineEditor.line_end,
    Action.DELETE_LEFT: LineEditor.delete_left,
    Action.DELETE_RIGHT: LineEditor.delete_right,
    Action.DELETE_WORD: LineEditor.delete_word,
    Action.DELETE_TO_START: LineEditor.delete_to_start,
}


@runtime_checkable
class Modal(Protocol):
    """Something that takes all keys while it is open."""

    async def take(self, stroke: Keystroke) -> None: ...


def edit(field: LineEditor, stroke: Keystroke) -> bool:
    """Applies the keystroke to the field, and says whether it was an edit."""
    if isinstance(stroke, TypedText):
        (field.paste if stroke.is_paste else field.insert)(stroke.text)
    elif isinstance(stroke, Action) and stroke in EDITS:
        EDITS[stroke](field)
    else:
        return False
    return True


async def run_handler(handler: Handler) -> None:
    if (pending := handler()) is not None:
        await pending


class Keyboard:
    def __init__(self, app: BaseApp[Any], picker: Picker, keymap: Keymap) -> None:
        self.progress = ""  # of the action that holds up the queue
        self._app = app
        self._picker = picker
        self._keymap = keymap
        self._queue: deque[Keystroke] = deque()
        self._arrived = asyncio.Event()
        self._is_paused = False  # the terminal is read no further until the queue is empty

    def receive(self, event: Key | Paste) -> None:
        if (stroke := self._keystroke_of(event)) is not None:
            self._is_paused |= _may_hand_over(stroke)
            self.send(stroke)

    def pauses_after(self, key: Key) -> bool:
        return _may_hand_over(self._keystroke_of(key))

    def send(self, stroke: Keystroke) -> None:
        self._queue.append(stroke)
        self._arrived.set()

    def send_next(self, stroke: Keystroke) -> None:
        """Queues a keystroke ahead of what was typed after the key that led to it."""
        self._queue.appendleft(stroke)

    async def serve(self, handlers: Handlers, current_modal: Callable[[], Modal | None]) -> NoReturn:
        picker = self._picker
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            picker.note_key()
            while self._queue and not picker.is_ending:
                try:
                    await self._handle(self._queue.popleft(), handlers, current_modal())
                except UserError as error:
                    picker.notify(str(error), is_error=True)
            if not picker.is_ending:
                self._resume_input()
            picker.change()
            picker.update()

    def take_for_neovim(self) -> str:
        """Takes the keys that were left in the terminal, where a Neovim that runs outside it cannot read them."""
        keys = []
        for item in self._app.take_unread():
            if isinstance(item, Paste):
                keys.append(item.text.replace("<", "<lt>"))
            elif isinstance(item, Key):
                keys.append(item.character.replace("<", "<lt>") if item.character else key_notation(item.key))
        return "".join(keys)

    async def wait(self, condition: Callable[[], object], progress: Callable[[], str]) -> bool:
        """Holds up the queue until the condition is met. Returns False if the user moves on first."""
        started, burst = time.monotonic(), self._app.unread
        try:
            while not condition():
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_SECONDS):
                        await self._picker.until(condition)
                    return True
                waited = time.monotonic() - started
                unread = self._app.unread
                if unread and waited > (delays.PATIENCE if unread > burst else delays.BURST_PATIENCE):
                    self._resume_input()
                others = deque(stroke for stroke in self._queue if _waits_of(stroke) is Waits.NOT)
                if Action.QUIT in others or (others and waited > delays.PATIENCE):
                    self._queue = others
                    return False
                self.progress = progress() if waited > delays.GLANCE else ""
                self._picker.update()
            return True
        finally:
            self.progress = ""

    def _resume_input(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._app.resume_input()

    def _keystroke_of(self, event: Key | Paste) -> Keystroke | None:
        if isinstance(event, Paste):
            return TypedText(event.text, is_paste=True)
        if action := self._keymap.action_for(event.key):
            return action
        if event.is_printable and event.character and not event.key.startswith(("alt+", "ctrl+", "super+")):
            return TypedText(event.character)
        return None

    async def _handle(self, stroke: Keystroke, handlers: Handlers, modal: Modal | None) -> None:
        fields = self._picker.fields
        if modal:
            await modal.take(stroke)
        elif not edit(fields.current, stroke):
            assert not isinstance(stroke, TypedText)
            self._picker.change()
            if await self._wait_for_rows(_waits_of(stroke)):
                await run_handler(handlers[stroke])

    async def _wait_for_rows(self, waits: Waits) -> bool:
        """Holds up a key that was typed ahead of the rows until they settle. Rows that were seen need no wait."""
        picker, started = self._picker, time.monotonic()
        has_seen = picker.phase is Phase.SETTLING and (picker.seconds_shown > delays.GLANCE or picker.is_held)
        if waits is Waits.NOT or has_seen:
            return True

        def is_ready() -> bool:
            is_late = waits is Waits.FOR_ROWS and time.monotonic() - started > delays.MOVE_PATIENCE
            return picker.is_top_final or (is_late and picker.phase is Phase.SETTLING)

        return await self.wait(is_ready, lambda: "Waiting for the search to end…")


def _waits_of(stroke: Keystroke) -> Waits:
    if isinstance(stroke, Action):
        return stroke.waits
    return Waits.FOR_ORDER if isinstance(stroke, OwnAction) else Waits.NOT


def _may_hand_over(stroke: Keystroke | None) -> bool:
    """Says whether the terminal may go to another program, along with the keys that follow."""
    return isinstance(stroke, OwnAction) or stroke in (Action.ACCEPT, Action.OPEN_AND_QUIT, Action.QUICKFIX)
