"""Times programs in a pseudo-terminal, from a key press to what the screen shows."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

from tests.support.terminal import Terminal

SIZE = (160, 40)
QUIET_SECONDS = 0.12
GIVE_UP_SECONDS = 60


def time_until(
    terminal: Terminal, condition: Callable[[], object], keys: str = "", since: float | None = None
) -> float:
    """Output is stamped as it arrives and emulated only in pauses, so the emulator's own time is not counted."""
    started = since or time.perf_counter()
    terminal.send(keys)
    while time.perf_counter() - started < GIVE_UP_SECONDS:
        chunks, reading_since = [], time.perf_counter()
        while time.perf_counter() - reading_since < 2 and (data := terminal.read(QUIET_SECONDS)):
            chunks.append((time.perf_counter(), data))
        shown_at = None
        for arrived, data in chunks:
            terminal.feed(data)
            shown_at = shown_at or (arrived if condition() else None)
        if shown_at:
            return shown_at - started
    raise TimeoutError(f"After {keys!r} the screen stayed at:\n{terminal.text}")


def processes(terminal: Terminal) -> list[psutil.Process]:
    return [psutil.Process(terminal.process.pid), *terminal.descendants()]


def cpu_seconds(terminal: Terminal) -> float:
    total = 0.0
    for process in processes(terminal):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own, and that of the children it has waited for
    return total


def megabytes(running: Iterable[psutil.Process]) -> float:
    return sum(process.memory_info().rss for process in running) / 1e6


def wait_until_idle(terminal: Terminal, seconds: float = 0.15) -> None:
    while True:
        before, until = cpu_seconds(terminal), time.perf_counter() + seconds
        while time.perf_counter() < until:
            terminal.pump(0.02)
        if cpu_seconds(terminal) - before < 0.1 * seconds:
            return


def pasted(text: str) -> str:
    """The whole query at once, so that every program searches for it once."""
    return f"\x1b[200~{text}\x1b[201~"


def shows_row(terminal: Terminal, text: str, prompt_line: int) -> Callable[[], bool]:
    return lambda: any(text in line for line in terminal.lines[prompt_line + 1 :])
