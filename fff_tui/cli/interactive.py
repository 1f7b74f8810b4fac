"""Runs the screen, then prints or opens what was picked."""

import asyncio
import os
import signal
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from fff_tui.cli import terminal
from fff_tui.cli.arguments import options_of
from fff_tui.cli.invocation import Invocation
from fff_tui.cli.printer import Printer
from fff_tui.errors import PICKED, UserError
from fff_tui.model.events import Events, Notice, Outcome
from fff_tui.model.history import History
from fff_tui.model.jump_list import Bookmark
from fff_tui.model.picker import Picker
from fff_tui.model.resume import Resumable, decode
from fff_tui.model.visits import Visits
from fff_tui.open.editor import Command, Editor
from fff_tui.open.launch import run_command
from fff_tui.query.options import Request
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.libc import keep_heap_small
from fff_tui.runtime.startup import end_startup, import_textual
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project

if TYPE_CHECKING:
    from fff_tui.ui.app import PickerApp

# Textual reads these when it is imported. Its defaults cost a frame on each key and 100 ms on Esc.
TEXTUAL_TUNING = {"TEXTUAL_FPS": "2000", "ESCDELAY": "30"}


async def pick(invocation: Invocation, tasks: Tasks, history: History, printer: Printer) -> int:
    arguments, settings = invocation.arguments, invocation.settings
    prints = arguments.print or arguments.print0 or arguments.json or not os.isatty(1)
    keep_heap_small()
    events = Events()
    open_project = partial(Project, tasks=tasks, clock=Clock(), on_status=events.update, tick_store=history)
    project = open_project(invocation.root, settings.server, lister=invocation.lister, head_start=invocation.head_start)
    start = Resumable(Bookmark(Request(arguments.query, invocation.options)), [], {})
    if arguments.resume:
        if saved := decode(history.last_list(invocation.root.path), invocation.options, base=arguments.base or ""):
            start = saved
        else:
            events.post(Notice("There is nothing to resume in this repository."))
    picker = Picker(project, start.bookmark.request, events)
    picker.resume(start)
    if invocation.ignores_input:
        events.post(Notice(terminal.PIPE_NOTICE))

    outcome = None
    if arguments.select_1:
        outcome = await tasks.supervise(_sole_match(picker, history, None if prints else settings.editor))
    with ExitStack() as cleanup:
        if outcome is None:
            with terminal.attached():
                options_for = partial(options_of, arguments)
                visits = Visits(picker, settings, invocation.loader, history, tasks, open_project, options_for)
                app = _import_app()(picker, visits, tasks, prints=prints, height=arguments.height)
                cleanup.callback(app.pick_actions.remove_copies)
                outcome = await app.run_picker(start.bookmark.anchor)
        await picker.close()
        if outcome.message:
            terminal.say(outcome.message)
        printer.write(outcome.root, outcome.printed)
        if outcome.command:
            await _run_last(outcome.command)
    return outcome.code


def _import_app() -> "type[PickerApp]":
    unset = {name: value for name, value in TEXTUAL_TUNING.items() if name not in os.environ}
    os.environ.update(unset)
    import_textual()
    from fff_tui.ui.app import PickerApp

    for name in unset:  # the editor should not inherit them
        del os.environ[name]
    return PickerApp


async def _sole_match(picker: Picker, history: History, editor: str | None) -> Outcome | None:
    """Returns how to end the run if exactly one row matches. With no editor, that row is printed."""
    from fff_tui.cli.scripted import only_match

    end_startup()
    root, request, row = picker.root, picker.request, None
    with suppress(UserError):  # the screen will show it
        row = await only_match(picker.project, request)
    if row is None or (editor is not None and not row.is_on_disk):
        return None
    history.record(root, [row.path] if row.is_on_disk else [], request.options.mode, request.text)
    if editor is None:
        return Outcome(PICKED, root, [row], message=history.warning)
    return Outcome(PICKED, command=Editor(editor).open(root, [row]), message=history.warning)


async def _run_last(command: Command) -> None:
    """Runs the editor, now that the screen is gone."""
    # Ctrl+C now belongs to the editor. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    with terminal.attached():
        running = asyncio.create_task(run_command(command))
        await asyncio.wait([running], timeout=None if command.needs_terminal else 1)
    if running.done():
        running.result()
