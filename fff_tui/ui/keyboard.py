"""Runs keys strictly in the order they were typed.

Textual would give each key to a different handler, and a burst such as `x` + Enter would be reordered.
"""

import asyncio
import inspect
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from textual import events
from textual.screen import ModalScreen

from fff_tui.config.keys import ACTIONS, EDITING_ACTIONS
from fff_tui.config.settings import USER_ACTION_PREFIX
from fff_tui.errors import UserError
from fff_tui.model.line_editor import LineEditor

if TYPE_CHECKING:
    from fff_tui.ui.app import PickerApp
    from fff_tui.ui.dialogs import Panel

# After this long, typing takes over from an action that is still waiting for its rows.
PATIENCE_SECONDS = 1.0
REST_SECONDS = 0.5
DIALOG_MOVES = {"up": -1, "down": 1, "page_up": -10, "page_down": 10}


class Stroke(NamedTuple):
    action: str  # or the `LineEditor` method that takes the text
    text: str = ""

    @property
    def edits(self) -> bool:
        return bool(self.text) or self.action in EDITING_ACTIONS

    @property
    def needs_rows(self) -> bool:
        return self.action.startswith(USER_ACTION_PREFIX) or (
            self.action in ACTIONS and ACTIONS[self.action].needs_rows
        )


class Keyboard:
    def __init__(self, app: "PickerApp") -> None:
        self._app = app
        self._strokes: deque[Stroke] = deque()
        self._arrived = asyncio.Event()
        self._last_key = 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() - self._last_key > REST_SECONDS

    def receive(self, event: events.Key | events.Paste) -> None:
        self._last_key = time.monotonic()
        if isinstance(event, events.Paste):
            self.send("paste", event.text)
        elif action := self._app.keymap.action_for(event.key):
            self.send(action)
        elif event.is_printable and event.character and not event.key.startswith(("alt+", "ctrl+", "super+")):
            self.send("insert", event.character)

    def send(self, action: str, text: str = "") -> None:
        if text or action not in ("insert", "paste"):
            self._strokes.append(Stroke(action, text))
            self._arrived.set()

    async def serve(self) -> NoReturn:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while self._strokes and not self._app.is_ending:
                try:
                    await self._handle(self._strokes.popleft())
                except UserError as error:
                    self._app.flash(str(error), is_error=True)
            self._app.actions.apply_query()
            self._app.redraw()

    async def run(self, name: str) -> None:
        app = self._app
        app.actions.apply_query()
        if Stroke(name).needs_rows and not await self.wait_for(app.picker.settled):
            return
        if name.startswith(USER_ACTION_PREFIX):
            await app.picks.run_user_action(name.removeprefix(USER_ACTION_PREFIX))
            return
        owner = next((each for each in (app.actions, app.picks) if hasattr(each, name)), None) or app.menus
        await _result_of(getattr(owner, name)())

    async def wait_for(self, condition: asyncio.Event) -> bool:
        """False if the user has moved on meanwhile."""
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        while not condition.is_set():
            self._app.redraw()
            with suppress(TimeoutError):
                async with asyncio.timeout(0.05):
                    await condition.wait()
            is_late = asyncio.get_running_loop().time() > deadline
            others = deque(stroke for stroke in self._strokes if not stroke.needs_rows)
            if not condition.is_set() and any(is_late or stroke.action == "quit" for stroke in others):
                self._strokes = others
                return False
        return True

    async def _handle(self, stroke: Stroke) -> None:
        if isinstance(self._app.screen, ModalScreen):
            await self._handle_in_dialog(stroke, self._app.screen.panel)  # type: ignore[attr-defined]
        elif stroke.edits:
            _edit(self._app.query_bar.field, stroke)
        else:
            await self.run(stroke.action)

    async def _handle_in_dialog(self, stroke: Stroke, panel: "Panel") -> None:
        from fff_tui.ui.dialogs import Chooser

        if stroke.action in DIALOG_MOVES:
            panel.move(DIALOG_MOVES[stroke.action])
        elif stroke.action in ("quit", "accept", "help", "palette"):
            await self._app.pop_screen()
            if stroke.action == "accept" and isinstance(panel, Chooser) and panel.choice:
                await _result_of(panel.choice.run())
        elif isinstance(panel, Chooser) and stroke.edits:
            _edit(panel.field, stroke)
            panel.apply_field()
        elif isinstance(panel, Chooser) and stroke.action == "mark":
            panel.complete()


def _edit(field: LineEditor, stroke: Stroke) -> None:
    getattr(field, stroke.action)(*([stroke.text] if stroke.text else []))


async def _result_of(outcome: Any) -> None:
    if inspect.isawaitable(outcome):
        await outcome
