"""Times programs in a pseudo-terminal, from a key press to what the screen shows."""

import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.queries import Timed
from tests.support.terminal import Terminal

SIZE = (160, 40)
QUIET_SECONDS = 0.08
GIVE_UP_SECONDS = 60


def time_until(
    terminal: Terminal,
    condition: Callable[[], object],
    keys: str = "",
    since: float | None = None,
    earlier: bytes = b"",
) -> float:
    """Output is stamped as it arrives and emulated only in pauses, so the emulator's own time is not counted."""
    started = since or time.perf_counter()
    terminal.send(keys)
    while time.perf_counter() - started < GIVE_UP_SECONDS:
        chunks, reading_since = [], time.perf_counter()
        while time.perf_counter() - reading_since < 2 and (data := terminal.read(QUIET_SECONDS)):
            chunks.append((time.perf_counter(), data))
        terminal.feed(earlier)
        shown_at, earlier = None, b""
        for arrived, data in chunks:
            terminal.feed(data)
            shown_at = shown_at or (arrived if condition() else None)
        if shown_at:
            return shown_at - started
    raise TimeoutError(f"After {keys!r} the screen stayed at:\n{terminal.text}")


def time_command(root: Path, command: Sequence[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return time.perf_counter() - started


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


def stay(terminal: Terminal, seconds: float) -> None:
    until = time.perf_counter() + seconds
    while (left := until - time.perf_counter()) > 0:
        terminal.pump(left)


def wait_until_idle(terminal: Terminal, seconds: float = 0.1) -> None:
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


def shows_match(terminal: Terminal, timed: Timed) -> Callable[[], bool]:
    """The file's name is on screen, and so is the whole name highlighted: the rows of a shorter query do not count."""

    def is_highlighted(y: int, x: int) -> bool:
        cells = terminal.screen.buffer[y]
        return bool(cells[x].bold and cells[x + len(timed.name) - 1].bold)

    def condition() -> bool:
        places = ((y, line.find(timed.name)) for y, line in enumerate(terminal.lines) if y > 0)
        return timed.row in terminal.text and any(x >= 0 and is_highlighted(y, x) for y, x in places)

    return condition


def is_complete(terminal: Terminal, timed: Timed) -> Callable[[], bool]:
    is_shown = shows_match(terminal, timed)
    return lambda: is_shown() and re.search(r" of [\d,]+ in [\d,]+ file", terminal.lines[2]) is not None
