"""Signals, and lending the terminal to an editor or to the shell."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App

from fff_tui.config.actions import Action
from fff_tui.errors import UserError
from fff_tui.model.events import Outcome
from fff_tui.model.picker import Picker
from fff_tui.open.editor import Command
from fff_tui.open.launch import run_command
from fff_tui.runtime.programs import BARE_PYTHON
from fff_tui.ui.strokes import Strokes

IS_POSIX = sys.platform != "win32"
HANGUP_SECONDS = 2
# A process, so that signals end the wait just as they end an editor.
AWAIT_ENTER = "try: input('\\nEnter returns to fff-tui. ')\nexcept (EOFError, KeyboardInterrupt): print()"


class JobControl:
    def __init__(self, app: App[Any], picker: Picker, strokes: Strokes, *, prints: bool) -> None:
        self._app = app
        self._picker = picker
        self._strokes = strokes
        self._prints = prints
        self._foreground: asyncio.subprocess.Process | None = None
        self._is_back = asyncio.Event()
        self._is_back.set()
        self._inherited_stop = signal.getsignal(signal.SIGTSTP) if IS_POSIX else None

    def handle_signals(self) -> None:
        if IS_POSIX:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
                asyncio.get_running_loop().add_signal_handler(number, self._on_signal, number)

    def take_over_stop_signals(self) -> None:
        """From Textual, whose handlers stop this process alone, and only in full-screen mode."""
        if IS_POSIX:
            signal.signal(signal.SIGCONT, signal.SIG_DFL)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTSTP, self._strokes.send, Action.SUSPEND)

    def suspend(self) -> None:
        if not self._can_be_resumed():
            self._picker.notify("It cannot be suspended here: the shell could not resume it.")
            return
        with self._terminal_lent():
            os.killpg(0, signal.SIGTSTP)  # the whole job, as the terminal itself would

    async def run_in_foreground(self, command: Command) -> None:
        """The server and its index live on meanwhile."""
        with self._terminal_lent():
            failure = await self._run(command)
            if command.waits and not self._picker.is_ending:
                await self._run(Command([*BARE_PYTHON, AWAIT_ENTER]))
        if failure:
            raise failure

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

    async def _run(self, command: Command) -> UserError | None:
        """Returns a failure, because Textual never resumes if an exception leaves its `suspend` block."""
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
