"""The actions that do something with the picks: open, print, copy, or run the user's command."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fff_tui.config.locations import from_working_directory
from fff_tui.errors import UserError
from fff_tui.model.outcome import NO_MATCH, PICKED, Outcome
from fff_tui.open.editor import Command, Editor, user_command
from fff_tui.open.launch import run_command
from fff_tui.sources.rows import Kind, Row
from fff_tui.text import counted

if TYPE_CHECKING:
    from fff_tui.ui.app import PickerApp

RECORDED_PICKS = 50
CLIPBOARD_SECONDS = 2
# Some terminals, and tmux by default, ignore the escape sequence that sets the clipboard.
CLIPBOARD_HELPERS = (
    ("TMUX", ("tmux", "load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("TERM_PROGRAM", ("pbcopy",)),
)


class Picks:
    """Methods without parameters are named after the actions that they carry out."""

    def __init__(self, app: "PickerApp") -> None:
        self.has_opened = False
        self._app = app

    async def accept(self) -> None:
        app, picker = self._app, self._app.picker
        if not app.setup.prints:
            await self._open(picker.chosen, then_quit=False)
        elif rows := picker.chosen:
            await self._record(rows)
            app.finish(Outcome(PICKED, self._root, rows))
        elif picker.results.total == 0 and not (picker.problem or picker.hint):
            app.finish(Outcome(NO_MATCH))

    async def open_and_quit(self) -> None:
        await self._open(self._app.picker.chosen, then_quit=True)

    async def quickfix(self) -> None:
        app, picker = self._app, self._app.picker
        editor, rows = Editor(app.setup.settings.editor), picker.marks.rows
        if not rows and not picker.problem:
            picker.want_all()
            if not await app.keyboard.wait_for(picker.caught_up):
                return
            if picker.results.shortfall:
                raise UserError(f"Nothing was sent, because the list is incomplete. {picker.results.shortfall}")
            rows = [row for row in picker.results.rows if row.kind is not Kind.CONTEXT]
        if rows:
            await self._record(picker.marks.rows)
            await self._launch(await asyncio.to_thread(editor.quickfix, self._root, rows), then_quit=False)

    async def run_user_action(self, name: str) -> None:
        action = self._app.setup.settings.actions[name]
        if rows := self._app.picker.chosen:
            command = user_command(action.command, self._root, rows, needs_terminal=action.terminal)
            await self._launch(command._replace(waits=action.wait), then_quit=False)

    def copy(self) -> None:
        if rows := self._app.picker.chosen:
            places = (from_working_directory(self._root, row.path) + f":{row.line}" * bool(row.line) for row in rows)
            text = "\n".join(places)
            self._app.copy_to_clipboard(os.fsencode(text).decode(errors="replace"))
            self._app.spawn(asyncio.to_thread(_copy_with_helper, text))
            self._app.flash(f"Copied {text if len(rows) == 1 else counted(len(rows), 'place')}")

    @property
    def _root(self) -> Path:
        return self._app.picker.workspace.root.path

    async def _open(self, rows: Sequence[Row], *, then_quit: bool) -> None:
        if rows:
            command = Editor(self._app.setup.settings.editor).open(self._root, rows)
            await self._record(rows)
            if await self._launch(command, then_quit=then_quit):
                self._app.picker.marks.clear()  # or the next Enter would open them again, whatever is selected

    async def _record(self, rows: Sequence[Row]) -> None:
        history, picker, root = self._app.setup.history, self._app.picker, self._root
        paths = [row.path for row in rows[:RECORDED_PICKS]]
        await asyncio.to_thread(history.record, root, paths, picker.request.options.mode, picker.request.text)
        picker.frecency = history.frecency(root)
        if history.warning:
            self._app.flash(history.warning, is_error=True)

    async def _launch(self, command: Command, *, then_quit: bool) -> bool:
        """False if the command is known to have failed."""
        app = self._app
        self.has_opened = succeeded = True
        # Below the prompt there is no screen to come back to.
        if then_quit or app.is_inline:
            app.finish(Outcome(PICKED, command=command))
        elif not command.needs_terminal:
            app.spawn(self._reporting(run_command(command)))
        else:
            succeeded = await self._reporting(app.jobs.run_in_foreground(command))
            app.picker.watcher.check_now()
            app.preview.previewer.reload()
        return succeeded

    async def _reporting(self, running: Coroutine[Any, Any, None]) -> bool:
        try:
            await running
        except UserError as error:
            self._app.flash(str(error), is_error=True)
            return False
        return True


def _copy_with_helper(text: str) -> None:
    for variable, command in CLIPBOARD_HELPERS:
        if os.environ.get(variable) and shutil.which(command[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=os.fsencode(text), stdout=quiet, stderr=quiet, timeout=CLIPBOARD_SECONDS)
            return
