"""Runs a search, on the screen or for a script, and closes its server on every way out."""

import argparse
import asyncio
import signal
import sys
from contextlib import suppress

from fff_tui.cli import terminal
from fff_tui.cli.arguments import options_of
from fff_tui.cli.messages import say
from fff_tui.cli.printer import Printer
from fff_tui.config import locations
from fff_tui.config.loading import SettingsLoader
from fff_tui.config.settings import Settings
from fff_tui.model.history import History
from fff_tui.model.outcome import CANCELLED
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root
from fff_tui.runtime.startup import end_startup
from fff_tui.workspace.workspace import Workspace


def search(
    arguments: argparse.Namespace, root: Root, lister: Lister, settings: Settings, loader: SettingsLoader
) -> int:
    workspace = Workspace(root, settings.server, lister)
    try:
        return asyncio.new_event_loop().run_until_complete(_search(arguments, workspace, settings, loader))
    except asyncio.CancelledError:
        return CANCELLED


async def _search(
    arguments: argparse.Namespace, workspace: Workspace, settings: Settings, loader: SettingsLoader
) -> int:
    history = History(locations.history_file(), recording=settings.history)
    printer = Printer(sys.stdout.buffer, as_json=arguments.json, print0=arguments.print0)
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    try:
        if arguments.filter is None:
            from fff_tui.cli.interactive import pick

            return await pick(arguments, workspace, settings, loader, history, printer)
        from fff_tui.cli.scripted import print_matches

        end_startup()
        if terminal.has_piped_input():
            say(terminal.PIPE_NOTICE)
        if arguments.filter.strip():
            workspace.session.start()  # it scans while Git lists
        options, frecency = options_of(arguments, settings), history.frecency(workspace.root.path)
        if history.warning:
            say(history.warning)
        return await print_matches(workspace, arguments.filter, options, frecency, printer, arguments.limit)
    finally:
        await workspace.close()
