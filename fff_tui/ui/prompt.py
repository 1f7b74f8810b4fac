"""A line that is typed at the bottom of the reader: a search, or the number of a line."""

from collections.abc import Awaitable, Callable
from functools import partial

from fff_tui.config.actions import Action
from fff_tui.model.line_editor import LineEditor
from fff_tui.ui.key_meanings import Keystroke
from fff_tui.ui.keyboard import edit, run_handler

OnEdit = Callable[[str], Awaitable[None] | None]
OnEnd = Callable[[str | None], Awaitable[None] | None]  # is given None if the user cancels


class Prompt:
    """Takes all keys while it is open."""

    def __init__(self, sign: str, on_edit: OnEdit, on_end: OnEnd) -> None:
        self.sign = sign
        self.field = LineEditor()
        self._on_edit = on_edit
        self._on_end = on_end

    async def take(self, stroke: Keystroke) -> None:
        before = self.field.text
        if stroke is Action.ACCEPT:
            await run_handler(partial(self._on_end, before))
        elif stroke is Action.QUIT or (stroke is Action.DELETE_LEFT and not before):
            await run_handler(partial(self._on_end, None))
        elif edit(self.field, stroke) and self.field.text != before:
            await run_handler(partial(self._on_edit, self.field.text))
