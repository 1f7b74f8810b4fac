"""The actions that do something with the picks: open, print, copy, or run the user's command."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fff_tui.errors import CANCELLED, NO_MATCH, PICKED, UserError
from fff_tui.model.events import FilesChanged, Outcome
from fff_tui.model.marks import Mark
from fff_tui.model.picker import Picker
from fff_tui.model.visits import Visits
from fff_tui.open.clipboard import copy_with_program
from fff_tui.open.editor import Command, Editor, user_command, with_keys
from fff_tui.open.launch import run_command
from fff_tui.runtime.locations import from_working_directory
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.rows import Row
from fff_tui.text import counted
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.strokes import Strokes

if TYPE_CHECKING:
    from fff_tui.open.private_copy import PrivateCopies

NEOVIM_PATIENCE_SECONDS = 2  # it may be asking the user something, as about a swap file


class Picks:
    def __init__(
        self,
        picker: Picker,
        visits: Visits,
        tasks: Tasks,
        copies: "Callable[[], PrivateCopies]",
        preview: PreviewPane,
        open_row: Callable[[Row], None],
        jobs: JobControl,
        strokes: Strokes,
        set_clipboard: Callable[[str], None],
        *,
        prints: bool,
        is_inline: bool,
    ) -> None:
        self._picker = picker
        self._visits = visits
        self._tasks = tasks
        self._copies = copies
        self._prints = prints
        self._is_inline = is_inline
        self._preview = preview
        self._open_row = open_row
        self._jobs = jobs
        self._strokes = strokes
        self._set_clipboard = set_clipboard
        self._has_opened = False

    def quit(self) -> None:
        if self._picker.fields.narrow:
            self._picker.fields.toggle_narrow()
        else:
            self._picker.post(Outcome(PICKED if self._has_opened else CANCELLED))

    async def accept(self) -> None:
        picker = self._picker
        if not self._prints:
            await self._open(then_quit=False)
        elif rows := await self._at_pointer(picker.chosen):
            await self._visits.record_picks(rows)
            self._picker.post(Outcome(PICKED, self._root, rows))
        elif picker.results.total == 0 and not (picker.problem or picker.listing.prompt):
            self._picker.post(Outcome(NO_MATCH))

    async def open_and_quit(self) -> None:
        await self._open(then_quit=True)

    async def quickfix(self) -> None:
        picker, editor = self._picker, Editor(self._visits.settings.editor)
        if rows := picker.marks.rows or await picker.load_all(self._strokes.wait):
            await self._visits.record_picks(picker.marks.rows)
            files = await self._as_files(await self._at_pointer(rows))
            command = await asyncio.to_thread(editor.quickfix, self._root, files)
            await self._launch(self._lending_copies(command, rows), then_quit=False)

    async def run_own(self, name: str) -> None:
        action, query = self._visits.settings.actions[name], self._picker.request.text
        if rows := await self._at_pointer(self._picker.chosen):
            command = user_command(action.command, self._root, rows, needs_terminal=action.terminal, query=query)
            await self._launch(command._replace(waits=action.wait), then_quit=False)

    async def copy(self) -> None:
        if rows := await self._at_pointer(self._picker.chosen):
            text = "\n".join(map(self._place_of, rows))
            self._set_clipboard(os.fsencode(text).decode(errors="replace"))
            self._tasks.spawn(asyncio.to_thread(copy_with_program, text))
            self._picker.notify(f"Copied {text if len(rows) == 1 else counted(len(rows), 'place')}")

    @property
    def _root(self) -> Path:
        return self._picker.root

    def _place_of(self, row: Row) -> str:
        return row.as_place(row.path and from_working_directory(self._root, row.path))

    async def _at_pointer(self, rows: list[Row]) -> list[Row]:
        """The rows, with the selected one moved to the line that the preview marks."""
        selected, preview = self._picker.row, self._preview
        if rows and selected and await preview.catch_up() and (moved := preview.at_pointer(selected)) != selected:
            return [moved if row.key == selected.key else row for row in rows]
        return rows

    async def _open(self, *, then_quit: bool) -> None:
        rows = self._picker.chosen
        if rows and all(row.opens for row in rows):
            if len(rows) > 1:
                raise UserError("Commits open one at a time. Several marks are for printing, copying and your actions.")
            self._open_row(rows[0])
            self._picker.marks.keep_only([])  # or Enter on one of its files would open the commit again
        elif rows:
            editor, is_old = Editor(self._visits.settings.editor), not any(row.is_on_disk for row in rows)
            moved = await self._at_pointer(rows)
            marked_as = dict(zip(moved, rows, strict=True))
            command = editor.open(self._root, await self._as_files(moved), read_only=is_old)
            unreached = self._picker.marks.on_rows(marked_as.get(row, row) for row in command.unreached)
            await self._visits.record_picks(rows)
            if await self._launch(self._lending_copies(command, rows), then_quit=then_quit):
                self._use_up_marks(unreached)

    async def _as_files(self, rows: Sequence[Row]) -> list[Row]:
        """A version that is not on disk is given as a private copy."""
        if not (files := [row for row in rows if row.path and not row.opens]):
            raise UserError("A commit is no file. Enter lists its files.")
        listing = self._picker.listing

        def as_file(row: Row) -> Row:
            if row.is_on_disk:
                return row
            revision = row.revision or ((subject := listing.subject(row, False)) and subject.base) or "HEAD"
            return replace(row, path=str(self._copies().copy(self._root, revision, row.path)))

        return await asyncio.to_thread(list, map(as_file, files))

    def _lending_copies(self, command: Command, rows: Sequence[Row]) -> Command:
        return command if all(row.is_on_disk for row in rows) else self._copies().lend(command)

    def _use_up_marks(self, unreached: set[Mark]) -> None:
        """Or the next Enter would open them again, whatever is selected."""
        self._picker.marks.keep_only(unreached)
        if left := len(self._picker.marks):
            self._picker.notify(f"The editor takes one place in a file: {counted(left, 'mark')} left.")

    async def _launch(self, command: Command, *, then_quit: bool) -> bool:
        """False if the command is known to have failed."""
        self._has_opened = succeeded = True
        then_quit |= self._is_inline  # below the prompt there is no screen to come back to
        if command.neovim:  # before any quitting, so that the next key already goes to the file
            running = run_command(with_keys(command, self._strokes.take_for_neovim()))
            sending = self._tasks.spawn(self._reporting(running))
            await asyncio.wait([sending], timeout=NEOVIM_PATIENCE_SECONDS)
            succeeded = not sending.done() or sending.result()
            if then_quit and succeeded:
                self._picker.post(Outcome(PICKED))
        elif then_quit:
            self._picker.post(Outcome(PICKED, command=command))
        elif not command.needs_terminal:
            self._tasks.spawn(self._reporting(run_command(command)))
        else:
            succeeded = await self._reporting(self._jobs.run_in_foreground(command))
            self._picker.note_key()
            self._picker.look_for_changes()
            self._picker.post(FilesChanged({self._picker.row.path} if self._picker.row else set()))
        return succeeded

    async def _reporting(self, running: Coroutine[Any, Any, None]) -> bool:
        try:
            await running
        except UserError as error:
            self._picker.notify(str(error), is_error=True)
            return False
        return True
