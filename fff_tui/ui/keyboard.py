"""Queues keys, and carries them out strictly in the order they were typed.

Textual would give each key to a different handler, and a burst such as `x` + Enter would be reordered.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn, Protocol, TypeVar, runtime_checkable

from textual.events import Key, Paste

from fff_tui.config.actions import Action, OwnAction, ReaderAction, Waits
from fff_tui.config.keymap import Keymap
from fff_tui.errors import UserError
from fff_tui.model.answer import Phase
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.open.neovim import key_notation
from fff_tui.runtime import delays
from fff_tui.ui.key_meanings import INTERRUPT, KeyMeanings, Keystroke, TypedText, typed_character
from fff_tui.ui.textual_internals import BaseApp

CHECK_SECONDS = 0.05  # keys that wait in a paused terminal raise no event


Handler = Callable[[], Awaitable[None] | None]
Handlers = Mapping[Action | OwnAction, Handler]
HANDING_OVER = (Action.ACCEPT, Action.OPEN_AND_QUIT, Action.QUICKFIX, ReaderAction.ACCEPT)
Result = TypeVar("Result")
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
        self.meanings = KeyMeanings(picker, keymap)
        self._app = app
        self._picker = picker
        self._keymap = keymap
        self._queue: deque[Keystroke | Key] = deque()  # what a key means depends on where its turn finds the user
        self._arrived = asyncio.Event()
        self._is_paused = False  # the terminal is read no further until the queue is empty

    def receive(self, event: Key | Paste) -> None:
        self._is_paused |= isinstance(event, Key) and self.pauses_after(event)
        self.send(TypedText(event.text, is_paste=True) if isinstance(event, Paste) else event)

    def pauses_after(self, key: Key) -> bool:
        """Says whether the terminal may go to another program, along with the keys that follow."""
        meanings = (self._keymap.action_for(key.key), self._keymap.reader_action_for(typed_character(key) or key.key))
        return any(isinstance(action, OwnAction) or action in HANDING_OVER for action in meanings)

    def send(self, stroke: Keystroke | Key) -> None:
        self._queue.append(stroke)
        self._arrived.set()

    def send_next(self, stroke: Keystroke) -> None:
        """Queues a keystroke ahead of what was typed after the key that led to it."""
        self._queue.appendleft(stroke)

    async def serve(
        self,
        handlers: Handlers,
        in_reader: Callable[[ReaderAction], Awaitable[None]],
        current_modal: Callable[[], Modal | None],
    ) -> NoReturn:
        picker = self._picker
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            picker.note_key()
            while self._queue and not picker.is_ending:
                try:
                    modal = current_modal()
                    stroke = self.meanings.take(self._queue.popleft(), in_modal=modal is not None)
                    if stroke and modal:
                        await modal.take(stroke)
                    elif isinstance(stroke, ReaderAction):
                        await in_reader(stroke)
                    elif stroke:
                        await self._handle(stroke, handlers)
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

    async def wait(
        self, condition: Callable[[], object], progress: Callable[[], str], *, is_firm: bool = False
    ) -> bool:
        """Holds up the queue until the condition is met. Returns False if the user moves on first.

        A firm wait is for the reader, where the keys that follow depend on it. Only Esc or Ctrl+C ends it.
        """
        started, burst, queued = time.monotonic(), self._app.unread, len(self._queue)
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
                if self._is_cancelled(waited, queued) if is_firm else self._has_moved_on(waited):
                    return False
                way_out = f" {self._keymap.label(Action.QUIT)} cancels." if is_firm else ""
                self.progress = progress() + way_out if waited > delays.GLANCE else ""
                self._picker.update()
            return True
        finally:
            self.progress = ""

    async def finish(self, job: Coroutine[Any, Any, Result], progress: str) -> Result | None:
        """Waits firmly for a job. Returns None if the user cancels it."""
        task = self._picker.project.tasks.share(job)
        task.add_done_callback(lambda _: self._picker.update())
        try:
            return task.result() if await self.wait(task.done, lambda: progress, is_firm=True) else None
        finally:
            task.cancel()

    def _has_moved_on(self, waited: float) -> bool:
        """If it has, this drops the keys that depended on the wait."""
        others = deque(item for item in self._queue if _waits_of(self.meanings.plainly(item)) is Waits.NOT)
        has_moved_on = Action.QUIT in map(self.meanings.plainly, others) or bool(others and waited > delays.PATIENCE)
        if has_moved_on:
            self._queue = others
        return has_moved_on

    def _is_cancelled(self, waited: float, typed_ahead: int) -> bool:
        """If it is, this drops the keys that depended on the wait. An Esc that was typed ahead is meant for later."""
        for index, item in enumerate(self._queue):
            patience = delays.BURST_PATIENCE if index < typed_ahead else delays.GLANCE
            if self.meanings.plainly(item) is Action.QUIT and waited > patience:
                quits = isinstance(item, Key) and item.key == INTERRUPT
                self._queue = deque(islice(self._queue, index if quits else index + 1, None))
                return True
        return False

    def _resume_input(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self._app.resume_input()

    async def _handle(self, stroke: TypedText | Action | OwnAction, handlers: Handlers) -> None:
        if not edit(self._picker.fields.current, stroke):
            assert not isinstance(stroke, TypedText)
            self._picker.change()
            if self._picker.page or await self._wait_for_rows(stroke):
                await run_handler(handlers[stroke])

    async def _wait_for_rows(self, stroke: Action | OwnAction) -> bool:
        """Holds up a key that was typed ahead of the rows until they settle. Rows that were seen need no wait."""
        picker, waits, started = self._picker, _waits_of(stroke), time.monotonic()
        has_seen = picker.seconds_shown > delays.GLANCE or (picker.is_held and picker.phase is not Phase.SEARCHING)
        if waits is Waits.NOT or (has_seen and (picker.phase is Phase.SETTLING or picker.results)):
            return True

        def is_ready() -> bool:
            if waits is Waits.FOR_ORDER and picker.may_become_smart:
                return False
            is_late = waits is Waits.FOR_ROWS and time.monotonic() - started > delays.MOVE_PATIENCE
            return picker.is_top_final or (is_late and picker.phase is Phase.SETTLING)

        is_firm = stroke in (Action.READ, Action.STEP_IN)
        return await self.wait(is_ready, lambda: "Waiting for the search to end…", is_firm=is_firm)


def _waits_of(stroke: Keystroke | None) -> Waits:
    if isinstance(stroke, Action):
        return stroke.waits
    return Waits.NOT if isinstance(stroke, TypedText) else Waits.FOR_ORDER
