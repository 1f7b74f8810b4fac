"""Carries out keys strictly in the order they were typed.

Textual would give each key to a different handler, and a burst such as `x` + Enter would be reordered.
"""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NoReturn, Protocol, runtime_checkable

from textual import events

from fff_tui.config.actions import Action, Waits
from fff_tui.config.keys import Keymap, OwnAction
from fff_tui.errors import UserError
from fff_tui.model.answer import Phase
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.runtime import delays
from fff_tui.ui.strokes import Stroke, Strokes, Typed, waits_of

MOVE_PATIENCE_SECONDS = 0.6

Handler = Callable[[], Awaitable[None] | None]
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
class Overlay(Protocol):
    """Something that takes all keys while it is open."""

    async def take(self, stroke: Stroke) -> None: ...


def edit(field: LineEditor, stroke: Stroke) -> bool:
    """False if the stroke is no edit."""
    if isinstance(stroke, Typed):
        (field.paste if stroke.is_paste else field.insert)(stroke.text)
    elif isinstance(stroke, Action) and stroke in EDITS:
        EDITS[stroke](field)
    else:
        return False
    return True


async def run(handler: Handler) -> None:
    if (pending := handler()) is not None:
        await pending


def stroke_of(event: events.Key | events.Paste, keymap: Keymap) -> Stroke | None:
    if isinstance(event, events.Paste):
        return Typed(event.text, is_paste=True)
    if action := keymap.action_for(event.key):
        return action
    if event.is_printable and event.character and not event.key.startswith(("alt+", "ctrl+", "super+")):
        return Typed(event.character)
    return None


class Keyboard:
    def __init__(
        self,
        picker: Picker,
        strokes: Strokes,
        handlers: Mapping[Action, Handler],
        run_own: Callable[[str], Awaitable[None]],
        overlay: Callable[[], Overlay | None],
    ) -> None:
        self._picker = picker
        self._strokes = strokes
        self._handlers = handlers
        self._run_own = run_own
        self._overlay = overlay

    async def serve(self) -> NoReturn:
        picker = self._picker
        while True:
            await self._strokes.arrival()
            picker.note_key()
            while not picker.is_ending and (stroke := self._strokes.take()) is not None:
                try:
                    await self._handle(stroke)
                except UserError as error:
                    picker.notify(str(error), is_error=True)
            picker.change()
            picker.update()

    async def _handle(self, stroke: Stroke) -> None:
        if overlay := self._overlay():
            await overlay.take(stroke)
        elif not edit(self._picker.fields.current, stroke):
            self._picker.change()
            if not await self._wait_for_rows(waits_of(stroke)):
                return
            if isinstance(stroke, OwnAction):
                await self._run_own(stroke.name)
            elif isinstance(stroke, Action):
                await run(self._handlers[stroke])

    async def _wait_for_rows(self, waits: Waits) -> bool:
        """A key acts on the rows that the user has seen. Typed ahead of them, it waits until they have settled."""
        picker, started = self._picker, time.monotonic()
        has_seen = picker.phase is Phase.SETTLING and (picker.seconds_shown > delays.GLANCE or picker.is_held)
        if waits is Waits.NOT or has_seen:
            return True

        def is_ready() -> bool:
            is_late = waits is Waits.FOR_ROWS and time.monotonic() - started > MOVE_PATIENCE_SECONDS
            return picker.is_top_final or (is_late and picker.phase is Phase.SETTLING)

        return await self._strokes.wait(is_ready, lambda: "Waiting for the search to end…")
