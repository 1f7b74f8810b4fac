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

from fff_tui.config.actions import Action, OwnAction, ReaderAction, Waits
from fff_tui.config.keymap import Keymap
from fff_tui.errors import UserError
from fff_tui.model.answer import Phase
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.open.neovim import key_notation
from fff_tui.runtime import delays
from fff_tui.ui.reader_keys import ReaderKeys, typed_character
from fff_tui.ui.textual_internals import BaseApp

CHECK_SECONDS = 0.05  # keys that wait in a paused terminal raise no event


class TypedText(NamedTuple):
    text: str
    is_paste: bool = False


Keystroke = TypedText | Action | ReaderAction | OwnAction
Handler = Callable[[], Awaitable[None] | None]
Handlers = Mapping[Action | OwnAction, Handler]
HANDING_OVER = (Action.ACCEPT, Action.OPEN_AND_QUIT, Action.QUICKFIX, ReaderAction.ACCEPT)
ALONG_THE_TRAIL = (ReaderAction.BACK, ReaderAction.FORWARD)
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
        self.reader_keys = ReaderKeys(keymap)
        self._app = app
        self._picker = picker
        self._keymap = keymap
        self._queue: deque[Keystroke | Key] = deque()  # what a key means depends on where its turn finds the user
        self._last_step: tuple[str, Action] | None = None  # a key that, repeated, goes on along the trail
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
                    stroke = self._next_keystroke(modal := current_modal())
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
                others = deque(item for item in self._queue if self._waits_of(self._in_list(item)) is Waits.NOT)
                if Action.QUIT in map(self._in_list, others) or (others and waited > delays.PATIENCE):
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

    def _in_list(self, item: Keystroke | Key) -> Keystroke | None:
        """Returns what a key means in the list, in a dialog or at a prompt."""
        if not isinstance(item, Key):
            return item
        character = typed_character(item)
        return self._keymap.action_for(item.key) or (TypedText(character) if character else None)

    def _next_keystroke(self, modal: Modal | None) -> Keystroke | None:
        """Takes the next key from the queue, and returns what it means where the user is now."""
        item, field = self._queue.popleft(), self._picker.fields.current
        last_step, self._last_step = self._last_step, None
        if modal:
            return self._in_list(item)
        if self._picker.page:
            return self._in_reader(item)
        if last_step and isinstance(item, Key) and item.key == last_step[0] and not typed_character(item):
            self._last_step = last_step  # or one Ctrl+O too many would open the editor and quit
            return last_step[1]
        if isinstance(stroke := self._in_list(item), ReaderAction):  # from a click, just before the reader was left
            return None
        if field.cursor == len(field.text):  # where the arrows have nothing more to do in the query
            if stroke is Action.CURSOR_RIGHT:
                return Action.STEP_IN
            if stroke is Action.CURSOR_LEFT and self._picker.request.is_tree:
                return Action.STEP_OUT
        return stroke

    def _in_reader(self, item: Keystroke | Key) -> Keystroke | None:
        if not isinstance(item, Key):
            return None if isinstance(item, TypedText) else item  # pasted text is no command
        action = self.reader_keys.take(item)
        if isinstance(action, ReaderAction) and action in ALONG_THE_TRAIL:
            self._last_step = item.key, Action[action.name]
        return action

    async def _handle(self, stroke: TypedText | Action | OwnAction, handlers: Handlers) -> None:
        if not edit(self._picker.fields.current, stroke):
            assert not isinstance(stroke, TypedText)
            self._picker.change()
            if await self._wait_for_rows(self._waits_of(stroke)):
                await run_handler(handlers[stroke])

    def _waits_of(self, stroke: Keystroke | None) -> Waits:
        if self._picker.page:
            return Waits.NOT
        if isinstance(stroke, Action):
            return stroke.waits
        return Waits.FOR_ORDER if isinstance(stroke, OwnAction) or not stroke else Waits.NOT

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
