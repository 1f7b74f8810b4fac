"""Runs the screen, then prints or opens what was picked."""

import argparse
import asyncio
import os
import signal
from contextlib import suppress
from functools import partial

from fff_tui.cli import terminal
from fff_tui.cli.arguments import options_of
from fff_tui.cli.messages import say
from fff_tui.cli.printer import Printer
from fff_tui.config.loading import SettingsLoader
from fff_tui.config.settings import Settings
from fff_tui.errors import UserError
from fff_tui.model.history import History
from fff_tui.model.outcome import PICKED, Outcome
from fff_tui.open.editor import Editor
from fff_tui.open.launch import run_command
from fff_tui.runtime.startup import end_startup
from fff_tui.workspace.workspace import Workspace

# Textual reads these when it is imported. Its defaults cost a frame on each key and 100 ms on Esc.
TEXTUAL_TUNING = {"TEXTUAL_FPS": "500", "ESCDELAY": "30"}


async def pick(
    arguments: argparse.Namespace,
    workspace: Workspace,
    settings: Settings,
    loader: SettingsLoader,
    history: History,
    printer: Printer,
) -> int:
    prints = arguments.print or arguments.print0 or arguments.json or not os.isatty(1)
    notice = terminal.PIPE_NOTICE if terminal.has_piped_input() else ""
    outcome = await _sole_match(arguments, workspace, settings, history, prints) if arguments.select_1 else None
    if outcome is None:
        with terminal.attached():
            unset = {name: value for name, value in TEXTUAL_TUNING.items() if name not in os.environ}
            os.environ.update(unset)
            from fff_tui.ui.app import PickerApp
            from fff_tui.ui.setup import Setup

            for name in unset:  # the editor should not inherit them
                del os.environ[name]
            options = partial(options_of, arguments)
            setup = Setup(settings, loader, history, options, arguments.query, prints, arguments.height, notice)
            outcome = await PickerApp(workspace, setup).run_picker()

    if outcome.message:
        say(outcome.message)
    printer.write(outcome.root, outcome.printed)
    if outcome.command:
        await workspace.close()
        await _run_last(outcome)
    return outcome.code


async def _sole_match(
    arguments: argparse.Namespace, workspace: Workspace, settings: Settings, history: History, prints: bool
) -> Outcome | None:
    from fff_tui.cli.scripted import only_match

    end_startup()
    root, options, row = workspace.root.path, options_of(arguments, settings), None
    with suppress(UserError):  # the screen will show it
        row = await only_match(workspace, arguments.query, options)
    if row is None:
        return None
    history.record(root, [row.path], options.mode, arguments.query)
    if prints:
        return Outcome(PICKED, root, [row], message=history.warning)
    return Outcome(PICKED, command=Editor(settings.editor).open(root, [row]), message=history.warning)


async def _run_last(outcome: Outcome) -> None:
    assert outcome.command
    # Ctrl+C now belongs to the editor. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    with terminal.attached():
        running = asyncio.create_task(run_command(outcome.command))
        await asyncio.wait([running], timeout=None if outcome.command.needs_terminal else 1)
    if running.done():
        running.result()
