"""Starts and ends the children that the app talks to through pipes, whatever cancels it meanwhile."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")
ENDING_SECONDS = 5  # a killed process can be stuck on a dead mount


async def start_process(*command: str, **options: Any) -> Process:
    """Starts a child with piped input and output. The options must give it a process group of its own."""
    starting = asyncio.create_task(asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, **options))
    try:
        return await _uninterrupted(starting)
    except asyncio.CancelledError:
        if not (starting.cancelled() or starting.exception()):
            await end_process(starting.result())
        raise


def kill_process(process: Process) -> None:
    """Kills the child's group. `Process.kill` may reap the child, and asyncio then warns that it is unknown."""
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)


async def end_process(process: Process) -> None:
    """Kills the child, and waits until its pipes are closed: left open, they would outlive the event loop."""
    kill_process(process)
    assert process.stdin
    process.stdin.close()
    with suppress(TimeoutError):
        await _uninterrupted(asyncio.create_task(asyncio.wait_for(process.communicate(), ENDING_SECONDS)))


async def _uninterrupted(task: asyncio.Task[Result]) -> Result:
    """Awaits the task. A cancellation takes effect only once it is done."""
    try:
        return await asyncio.shield(task)
    finally:
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
