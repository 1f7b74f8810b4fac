"""The `fff-tui` command."""

import argparse
import os
import re
import sys
from contextlib import suppress
from typing import NoReturn

from fff_tui.cli.arguments import loader_of, parse_arguments
from fff_tui.cli.terminal import say
from fff_tui.errors import CANCELLED, ERROR, PICKED, UserError
from fff_tui.repo import runner
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root, find_root
from fff_tui.runtime.processes import note_screen
from fff_tui.runtime.startup import import_asyncio, reopen_output
from fff_tui.text import visible

FEW_CORES = 2  # with no more, `git status` slows the imports, and the first rows do not need it
# With no filter or operator, the words mean the same whichever files and folders exist.
PLAIN_NAMES = re.compile(r"\w[\w.-]*(?:[ /][\w.-]+)*")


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
    except KeyboardInterrupt:
        code = CANCELLED
    except Exception:  # Python's own code for a crash, 1, would mean "no match"
        sys.excepthook(*sys.exc_info())
        code = ERROR
    runner.end_all()
    # A normal exit would wait for threads that are still reading files or importing.
    os._exit(code)


def _main(arguments: argparse.Namespace) -> int:
    if arguments.shell:
        from fff_tui.cli.shell import integration

        print(integration(arguments.shell))
        return PICKED
    if arguments.clear_history:
        from fff_tui.model.history import History
        from fff_tui.runtime import locations

        history = History(locations.history_file(), recording=True)
        if not history.clear():
            raise UserError(history.warning)
        return PICKED
    if arguments.doctor:
        return _doctor(arguments)

    # Each step starts work that goes on while the next is imported.
    root = find_root(arguments.repo, any_dir=arguments.any_dir)
    lister = _start_listing(arguments, root)
    from fff_tui.cli.invocation import begin

    invocation = begin(arguments, root, lister)
    import_asyncio()
    from fff_tui.cli.running import search

    return search(invocation)


def _start_listing(arguments: argparse.Namespace, root: Root) -> Lister:
    lister, is_script = Lister(root.path), arguments.filter is not None
    if not is_script:
        note_screen()
    if root.is_git and (arguments.query or is_script):  # with no query, the first paint goes first
        names_files = arguments.mode in (None, "files") and bool(PLAIN_NAMES.fullmatch(arguments.filter or ""))
        lister.read_ahead(with_status=is_script or (os.cpu_count() or 1) > FEW_CORES, narrowly=names_files)
    return lister


def _doctor(arguments: argparse.Namespace) -> int:
    from fff_tui.config.settings import Settings
    from fff_tui.model.doctor import Finding, examine

    loader = loader_of(arguments)
    root: Root | UserError
    try:
        root = find_root(arguments.repo, any_dir=arguments.any_dir)
    except UserError as error:
        root = error
    try:
        settings, problems = loader.load(root.path if isinstance(root, Root) else None), []
    except UserError as error:
        settings, problems = Settings(), [Finding("settings", str(error), True)]
    findings = examine(root, settings, loader) + problems
    for finding in findings:
        lines = map(visible, finding.sentence.split("\n"))
        print(f"{finding.topic:<13}" + f"\n{'':<13}".join(lines))
    return ERROR if any(finding.is_problem and finding.topic != "root" for finding in findings) else PICKED
