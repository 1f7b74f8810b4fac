"""Runs a search, on the screen or for a script, and closes its children on every way out."""

import asyncio
import signal
import sys
from contextlib import suppress

from fff_tui.cli.invocation import Invocation
from fff_tui.cli.printer import Printer
from fff_tui.errors import CANCELLED
from fff_tui.model.history import History
from fff_tui.runtime import locations
from fff_tui.runtime.tasks import Tasks


def search(invocation: Invocation) -> int:
    try:
        return asyncio.new_event_loop().run_until_complete(_search(invocation))
    except asyncio.CancelledError:
        return CANCELLED


async def _search(invocation: Invocation) -> int:
    arguments = invocation.arguments
    history = History(locations.history_file(), recording=invocation.settings.history)
    printer = Printer(sys.stdout.buffer, as_json=arguments.json, print0=arguments.print0)
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    tasks = Tasks()
    try:
        if arguments.filter is None:
            from fff_tui.cli.interactive import pick

            return await pick(invocation, tasks, history, printer)
        from fff_tui.cli.scripted import run_filter

        return await tasks.supervise(run_filter(invocation, tasks, history, printer))
    finally:
        await tasks.close()
