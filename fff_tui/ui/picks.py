"""The actions that do something with the picks: open, print, copy, or run the user's command."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from fff_tui.errors import UserError
from fff_tui.model.events import FilesChanged, Notice
from fff_tui.model.marks import Mark
from fff_tui.model.outcome import CANCELLED, NO_MATCH, PICKED, Outcome
from fff_tui.model.picker import Picker
from fff_tui.open.clipboard import copy_with_program
from fff_tui.open.editor import Command, Editor, user_command, with_keys
from fff_tui.open.launch import run_command
from fff_tui.runtime.locations import from_working_directory
from fff_tui.sources.rows import Kind, Row
from fff_tui.text import counted
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.setup import Setup
from fff_tui.ui.strokes import Strokes

RECORDED_PICKS = 50
NEOVIM_PATIENCE_SECONDS = 2  # it may be asking the user something, as about a swap file


class Picks:
    def __init__(
        self,
        picker: Picker,
        setup: Setup,
        preview: PreviewPane,
        open_commit: Callable[[Row], None],
        jobs: JobControl,
        strokes: Strokes,
        set_clipboard: Callable[[str], None],
    ) -> None:
        self._picker = picker
        self._events = picker.events
        self._setup = setup
        self._preview = preview
        self._open_commit = open_commit
        self._jobs = jobs
        self._strokes = strokes
        self._set_clipboard = set_clipboard
        self._has_opened = False

    def quit(self) -> None:
        if self._picker.fields.narrow:
            self._picker.fields.toggle_narrow()
        else:
            self._events.post(Outcome(PICKED if self._has_opened else CANCELLED))

    async def accept(self) -> None:
        picker = self._picker
        if not self._setup.prints:
            await self._open(then_quit=False)
        elif rows := await self._at_pointer(picker.chosen):
            await self._record(rows)
            self._events.post(Outcome(PICKED, self._root, rows))
        elif picker.results.total == 0 and not (picker.problem or picker.hint):
            self._events.post(Outcome(NO_MATCH))

    async def open_and_quit(self) -> None:
        await self._open(then_quit=True)

    async def quickfix(self) -> None:
        picker, editor = self._picker, Editor(self._setup.settings.editor)
        if rows := picker.marks.rows or await picker.load_all(self._strokes.wait):
            await self._record(picker.marks.rows)
            files = await self._as_files(await self._at_pointer(rows))
            command = await asyncio.to_thread(editor.quickfix, self._root, files)
            await self._launch(self._lending_copies(command, rows), then_quit=False)

    async def run_own(self, name: str) -> None:
        action, query = self._setup.settings.actions[name], self._picker.request.text
        if rows := await self._at_pointer(self._picker.chosen):
            command = user_command(action.command, self._root, rows, needs_terminal=action.terminal, query=query)
            await self._launch(command._replace(waits=action.wait), then_quit=False)

    async def copy(self) -> None:
        if rows := await self._at_pointer(self._picker.chosen):
            text = "\n".join(map(self._place_of, rows))
            self._set_clipboard(os.fsencode(text).decode(errors="replace"))
            self._setup.tasks.spawn(asyncio.to_thread(copy_with_program, text))
            self._events.post(Notice(f"Copied {text if len(rows) == 1 else counted(len(rows), 'place')}"))

    @property
    def _root(self) -> Path:
        return self._picker.project.root.path

    def _place_of(self, row: Row) -> str:
        if row.kind is Kind.COMMIT:
            return row.revision
        path = from_working_directory(self._root, row.path)
        return f"{path}:{row.line}" if row.line else path

    async def _at_pointer(self, rows: list[Row]) -> list[Row]:
        """The rows, with the selected one moved to the line that the preview marks."""
        selected, preview = self._picker.row, self._preview
        if rows and selected and await preview.catch_up() and (moved := preview.at_pointer(selected)) != selected:
            return [moved if row.key == selected.key else row for row in rows]
        return rows

    async def _open(self, *, then_quit: bool) -> None:
        rows = self._picker.chosen
        if rows and all(row.kind is Kind.COMMIT for row in rows):
            if len(rows) > 1:
                raise UserError("Commits open one at a time. Several marks are for printing, copying and your actions.")
            self._open_commit(rows[0])
            self._picker.marks.keep_only([])  # or Enter on one of its files would open the commit again
        elif rows:
            editor, is_old = Editor(self._setup.settings.editor), not any(row.is_on_disk for row in rows)
            moved = await self._at_pointer(rows)
            marked_as = dict(zip(moved, rows, strict=True))
            command = editor.open(self._root, await self._as_files(moved), read_only=is_old)
            unreached = self._picker.marks.on_rows(marked_as.get(row, row) for row in command.unreached)
            await self._record(rows)
            if await self._launch(self._lending_copies(command, rows), then_quit=then_quit):
                self._use_up_marks(unreached)

    async def _as_files(self, rows: Sequence[Row]) -> list[Row]:
        """A version that is not on disk is given as a private copy."""
        if not (files := [row for row in rows if row.kind is not Kind.COMMIT]):
            raise UserError("A commit is no file. Enter lists its files.")
        search = self._picker.results.search

        def as_file(row: Row) -> Row:
            if row.is_on_disk:
                return row
            revision = row.revision or (search and search.subject(row, as_diff=False).base) or "HEAD"
            return row._replace(path=str(self._setup.copies().copy(self._root, revision, row.path)))

        return await asyncio.to_thread(list, map(as_file, files))

    def _lending_copies(self, command: Command, rows: Sequence[Row]) -> Command:
        return command if all(row.is_on_disk for row in rows) else self._setup.copies().lend(command)

    def _use_up_marks(self, unreached: set[Mark]) -> None:
        """Or the next Enter would open them again, whatever is selected."""
        self._picker.marks.keep_only(unreached)
        if left := len(self._picker.marks):
            self._events.post(Notice(f"The editor takes one place in a file: {counted(left, 'mark')} left."))

    async def _record(self, rows: Sequence[Row]) -> None:
        history, picker, root = self._setup.history, self._picker, self._root
        picker.selection.is_held = True  # the user comes back to the list as it was
        paths = [row.path for row in rows[:RECORDED_PICKS] if row.is_on_disk]
        await asyncio.to_thread(history.record, root, paths, picker.options.mode, picker.request.text)
        picker.frecency = history.frecency(root)
        if history.warning:
            self._events.post(Notice(history.warning, is_error=True))

    async def _launch(self, command: Command, *, then_quit: bool) -> bool:
        """False if the command is known to have failed."""
        self._has_opened = succeeded = True
        then_quit |= bool(self._setup.height)  # below the prompt there is no screen to come back to
        if command.neovim:  # before any quitting, so that the next key already goes to the file
            running = run_command(with_keys(command, self._strokes.take_for_neovim()))
            sending = self._setup.tasks.spawn(self._reporting(running))
            await asyncio.wait([sending], timeout=NEOVIM_PATIENCE_SECONDS)
            succeeded = not sending.done() or sending.result()
            if then_quit and succeeded:
                self._events.post(Outcome(PICKED))
        elif then_quit:
            self._events.post(Outcome(PICKED, command=command))
        elif not command.needs_terminal:
            self._setup.tasks.spawn(self._reporting(run_command(command)))
        else:
            succeeded = await self._reporting(self._jobs.run_in_foreground(command))
            self._picker.project.clock.note_activity()
            self._picker.project.watcher.hint()
            self._events.post(FilesChanged({self._picker.row.path} if self._picker.row else set()))
        return succeeded

    async def _reporting(self, running: Coroutine[Any, Any, None]) -> bool:
        try:
            await running
        except UserError as error:
            self._events.post(Notice(str(error), is_error=True))
            return False
        return True
