"""Starts editors and commands, lends the terminal to them or to the shell, and handles signals."""

import asyncio
import os
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App

from fff_tui.config.actions import Action
from fff_tui.errors import PICKED, UserError
from fff_tui.model.events import FilesChanged, Outcome
from fff_tui.model.picker import Picker
from fff_tui.open.editor import Command, with_keys
from fff_tui.open.launch import run_command
from fff_tui.runtime.processes import BARE_PYTHON
from fff_tui.runtime.tasks import Tasks
from fff_tui.ui.keyboard import Keyboard

IS_POSIX = sys.platform != "win32"
HANGUP_SECONDS = 2
NEOVIM_PATIENCE_SECONDS = 2  # it may be asking the user something, as about a swap file
# A process, so that signals end the wait just as they end an editor.
AWAIT_ENTER = "try: input('\\nEnter returns to fff-tui. ')\nexcept (EOFError, KeyboardInterrupt): print()"


class JobControl:
    def __init__(
        self, app: App[Any], picker: Picker, keyboard: Keyboard, tasks: Tasks, *, prints: bool, is_inline: bool
    ) -> None:
        self.has_launched = False
        self._app = app
        self._picker = picker
        self._keyboard = keyboard
        self._tasks = tasks
        self._prints = prints
        self._is_inline = is_inline
        self._foreground: asyncio.subprocess.Process | None = None
        self._is_back = asyncio.Event()
        self._is_back.set()
        self._inherited_stop = signal.getsignal(signal.SIGTSTP) if IS_POSIX else None

    def handle_signals(self) -> None:
        if IS_POSIX:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
                asyncio.get_running_loop().add_signal_handler(number, self._on_signal, number)

    def take_over_stop_signals(self) -> None:
        """Replaces Textual's handlers, which stop this process alone, and only in full-screen mode."""
        if IS_POSIX:
            signal.signal(signal.SIGCONT, signal.SIG_DFL)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTSTP, self._keyboard.send, Action.SUSPEND)

    def suspend(self) -> None:
        if not self._can_be_resumed():
            self._picker.notify("It cannot be suspended here: the shell could not resume it.")
            return
        with self._terminal_lent():
            os.killpg(0, signal.SIGTSTP)  # the whole job, as the terminal itself would

    async def launch(self, command: Command, *, then_quit: bool = False) -> bool:
        """Runs a command, now or once the screen is gone. Returns False if it is known to have failed."""
        self.has_launched = succeeded = True
        then_quit |= self._is_inline  # below the prompt there is no screen to come back to
        if command.neovim:  # before any quitting, so that the next key already goes to the file
            running = run_command(with_keys(command, self._keyboard.take_for_neovim()))
            sending = self._tasks.spawn(self._succeeds(running))
            await asyncio.wait([sending], timeout=NEOVIM_PATIENCE_SECONDS)
            succeeded = not sending.done() or sending.result()
            if then_quit and succeeded:
                self._picker.post(Outcome(PICKED))
        elif then_quit:
            self._picker.post(Outcome(PICKED, command=command))
        elif not command.needs_terminal:
            self._tasks.spawn(self._succeeds(run_command(command)))
        else:
            succeeded = await self._succeeds(self._run_in_foreground(command))
            self._picker.note_key()
            self._picker.look_for_changes()
            row = self._picker.row
            self._picker.post(FilesChanged({row.path} if row else set()))
        return succeeded

    async def take_terminal_back(self) -> None:
        if self._foreground and self._foreground.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._foreground.pid, signal.SIGTERM)  # `terminate` may reap it behind asyncio's back
        await self._is_back.wait()

    def _can_be_resumed(self) -> bool:
        if not IS_POSIX or self._inherited_stop is signal.SIG_IGN:
            return False
        # Inside `$(...)` the app is no job of its own, and the shell would wait for ever once it stopped.
        return not self._prints or os.getpgrp() == os.getpid()

    async def _succeeds(self, running: Coroutine[Any, Any, None]) -> bool:
        """Awaits a command, and shows its failure."""
        try:
            await running
        except UserError as error:
            self._picker.notify(str(error), is_error=True)
            return False
        return True

    async def _run_in_foreground(self, command: Command) -> None:
        with self._terminal_lent():
            failure = await self._run(command)
            if command.waits and not self._picker.is_ending:
                await self._run(Command([*BARE_PYTHON, AWAIT_ENTER]))
        if failure:
            raise failure

    async def _run(self, command: Command) -> UserError | None:
        """Runs a command and returns its failure, since Textual never resumes after an exception in `suspend`."""
        try:
            await run_command(command, lambda process: setattr(self, "_foreground", process))
        except UserError as error:
            return error
        finally:
            self._foreground = None
        return None

    @contextmanager
    def _terminal_lent(self) -> Iterator[None]:
        self._is_back.clear()
        with self._app.batch_update(), self._app.suspend():
            if IS_POSIX:
                signal.signal(signal.SIGTSTP, self._inherited_stop)
            yield
        self.take_over_stop_signals()
        self._is_back.set()

    def _on_signal(self, number: int) -> None:
        if number in (signal.SIGINT, signal.SIGQUIT) and not self._is_back.is_set():
            return  # typed at the editor
        if number == signal.SIGHUP:
            signal.alarm(HANGUP_SECONDS)  # writing to a terminal that is gone can block for good
        self._picker.post(Outcome(128 + number))
