"""The `fff-tui` command."""

import argparse
import asyncio
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from fff_tui import locations
from fff_tui.cli import terminal
from fff_tui.cli.arguments import options_of, parse_arguments, sources_of
from fff_tui.cli.messages import say
from fff_tui.cli.printer import Printer
from fff_tui.config.settings import Settings
from fff_tui.config.sources import Sources
from fff_tui.errors import UserError
from fff_tui.history import History
from fff_tui.outcome import CANCELLED, ERROR, PICKED
from fff_tui.repo.root import Root, find_root
from fff_tui.search.workspace import Workspace
from fff_tui.startup import end_startup
from fff_tui.streams import reopen_output
from fff_tui.text import visible


def run() -> NoReturn:
    reopen_output()
    try:
        code = _main(parse_arguments(sys.argv[1:]))
        sys.stdout.flush()
    except UserError as error:
        say(str(error))
        code = ERROR
    except BrokenPipeError:
        code = PICKED
    except OSError as error:
        with suppress(OSError):
            say(str(error))
        code = ERROR
    except (KeyboardInterrupt, asyncio.CancelledError):
        code = CANCELLED
    except Exception:  # Python's own code for a crash, 1, would mean "no match"
        sys.excepthook(*sys.exc_info())
        code = ERROR
    # A normal exit would wait for threads that are still reading files or importing.
    os._exit(code)


def _main(arguments: argparse.Namespace) -> int:
    if arguments.shell:
        from fff_tui.cli.shell import integration

        print(integration(arguments.shell))
        return PICKED
    if arguments.clear_history:
        history = History(locations.history_file(), recording=True)
        if not history.clear():
            raise UserError(history.warning)
        return PICKED
    sources = sources_of(arguments)
    if arguments.doctor:
        return _doctor(arguments, sources)

    root = find_root(arguments.repo, any_dir=arguments.any_dir)
    # What a script finds must not depend on the repository's own settings.
    settings = sources.load(root.path if arguments.filter is None else None)
    return asyncio.new_event_loop().run_until_complete(_search(arguments, root, settings, sources))


async def _search(arguments: argparse.Namespace, root: Root, settings: Settings, sources: Sources) -> int:
    workspace = Workspace(root, settings.server)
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

            return await pick(arguments, workspace, settings, sources, history, printer)
        from fff_tui.cli.scripted import print_matches

        end_startup()
        if terminal.has_piped_input():
            say(terminal.PIPE_NOTICE)
        if arguments.filter.strip():
            workspace.session.start()  # it scans while Git lists
        options, frecency = options_of(arguments, settings), history.frecency(root.path)
        if history.warning:
            say(history.warning)
        return await print_matches(workspace, arguments.filter, options, frecency, printer, arguments.limit)
    finally:
        await workspace.close()


def _doctor(arguments: argparse.Namespace, sources: Sources) -> int:
    from fff_tui.doctor import Finding, examine

    root: Root | UserError
    try:
        root = find_root(arguments.repo, any_dir=arguments.any_dir)
    except UserError as error:
        root = error
    try:
        settings, problems = sources.load(root.path if isinstance(root, Root) else None), []
    except UserError as error:
        settings, problems = Settings(), [Finding("settings", str(error), True)]
    findings = examine(root, settings, sources) + problems
    for topic, text, is_problem in findings:
        lines = map(visible, f"{'problem: ' * is_problem}{text}".split("\n"))
        print(f"{topic:<13}" + f"\n{'':<13}".join(lines))
    return ERROR if any(finding.is_problem and finding.topic != "root" for finding in findings) else PICKED
