"""Runs the user's programs, never through a shell: an editor, a command of their own, or a clipboard tool."""

import asyncio
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.open import neovim
from fff_tui.open.editor import Command
from fff_tui.runtime.processes import find_program, finish_command, start_command

# Windows runs a batch file through cmd.exe, which acts on these however the arguments are quoted.
BATCH_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')
# Only Vim knows when it has read its script: gvim forks first, and the process that we started ends.
DELETE_SCRIPT = "silent! call delete(expand('<sfile>', 1))\n"
TIMEOUT_SECONDS = 2
# The first program that is installed, and whose variable is set, is used.
PROGRAMS = (
    ("TMUX", "tmux", ("load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", "wl-copy", ()),
    ("DISPLAY", "xclip", ("-selection", "clipboard")),
    ("TERM_PROGRAM", "pbcopy", ()),
)


async def run_command(
    command: Command, on_start: Callable[[asyncio.subprocess.Process], None] = lambda process: None
) -> None:
    arguments, name = list(command.arguments), Path(command.arguments[0]).name
    if command.neovim:
        return await asyncio.to_thread(neovim.run_script, command.neovim, command.script)
    if name.lower().endswith((".bat", ".cmd")) and (risky := next(filter(BATCH_SYNTAX.search, arguments[1:]), None)):
        raise UserError(f"{name} is a batch file, and could run part of {risky} as a command. Name its .exe instead.")
    with ExitStack() as on_failure:
        try:
            if command.script:
                descriptor, script = tempfile.mkstemp(".vim", "fff-tui-")
                on_failure.callback(Path(script).unlink, missing_ok=True)
                with open(descriptor, "w") as stream:
                    stream.write(DELETE_SCRIPT + command.script)
                arguments.append(script)
            streams = None if command.needs_terminal else subprocess.DEVNULL
            process = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=streams,
                stdout=streams,
                stderr=streams,
                cwd=command.folder,
                start_new_session=streams is not None,
                pass_fds=command.inherited,
            )
        except OSError as error:
            raise UserError(f"{name} could not be started: {error.strerror}.") from error
        on_start(process)
        if code := await process.wait():
            raise UserError(f"{name} ended with code {code}.")
        on_failure.pop_all()


def copy_with_program(text: str) -> None:
    for variable, name, arguments in PROGRAMS:
        if os.environ.get(variable) and (program := find_program(name)):
            with suppress(OSError, subprocess.TimeoutExpired):
                child = start_command([program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                finish_command(child, TIMEOUT_SECONDS, os.fsencode(text))
            return
