"""Reads Git's output on the event loop. Git ends when its reader is cancelled."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from fff_tui.repo import runner

FIELDS_AT_ONCE = 1000


async def fields(top: Path, *command: str, end: bytes) -> AsyncGenerator[list[bytes]]:
    """The output as it comes, split at `end`, in small batches."""
    rest = b""
    async with aclosing((await _start(top, command)).chunks()) as chunks:
        async for chunk in chunks:
            *whole, rest = (rest + chunk).split(end)
            for start in range(0, len(whole), FIELDS_AT_ONCE):
                yield whole[start : start + FIELDS_AT_ONCE]
    if rest:
        yield [rest]


async def output(top: Path, *command: str) -> bytes:
    async with aclosing((await _start(top, command)).chunks()) as chunks:
        return b"".join([chunk async for chunk in chunks])


async def _start(top: Path, command: tuple[str, ...]) -> runner.Running:
    starting = asyncio.get_running_loop().run_in_executor(None, runner.start, top, *command)
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:  # the thread goes on, and what it starts must end too
        starting.add_done_callback(_cancel_started)
        raise


def _cancel_started(starting: asyncio.Future[runner.Running]) -> None:
    if not starting.exception():
        starting.result().cancel()
