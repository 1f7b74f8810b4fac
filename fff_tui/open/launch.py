"""Runs an editor or a user's action as a process, never through a shell."""

import asyncio
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.open.editor import Command

# Windows runs a batch file through cmd.exe, which acts on these however the arguments are quoted.
BATCH_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


async def run_command(
    command: Command, on_start: Callable[[asyncio.subprocess.Process], None] = lambda process: None
) -> None:
    arguments, name = list(command.arguments), Path(command.arguments[0]).name
    if name.lower().endswith((".bat", ".cmd")) and (risky := next(filter(BATCH_SYNTAX.search, arguments[1:]), None)):
        raise UserError(f"{name} is a batch file, and could run part of {risky} as a command. Name its .exe instead.")
    with ExitStack() as cleanup:
        try:
            if command.script:
                script = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fff-tui-")), "quickfix.vim")
                script.write_text(command.script)
                arguments.append(str(script))
            streams = None if command.needs_terminal else subprocess.DEVNULL
            process = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=streams,
                stdout=streams,
                stderr=streams,
                cwd=command.folder,
                start_new_session=streams is not None,
            )
        except OSError as error:
            raise UserError(f"{name} could not be started: {error.strerror}.") from error
        on_start(process)
        if code := await process.wait():
            raise UserError(f"{name} ended with code {code}.")
