"""A real pseudo-terminal with an emulated screen."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import pyte

from tests.support.processes import running

PATIENCE_SECONDS = 30
KEYS = {
    "enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f", "up": "\x1b[A",
    "down": "\x1b[B", "shift+up": "\x1b[1;2A", "shift+down": "\x1b[1;2B", "pageup": "\x1b[5~",
    "right": "\x1b[C", "left": "\x1b[D",
    "pagedown": "\x1b[6~", "f1": "\x1bOP", "f2": "\x1bOQ", "f5": "\x1b[15~", "ctrl+/": "\x1f",
    "alt+up": "\x1b[1;3A", "alt+down": "\x1b[1;3B", "ctrl+home": "\x1b[1;5H", "ctrl+end": "\x1b[1;5F",
}  # fmt: skip
# pyte would print the ends of these: keyboard protocols, mode queries and device control strings.
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=?][\d;]*[umq]|\x1b\[\??\d+\$p|\x1bP.*?\x1b\\", re.DOTALL)
UNFINISHED = re.compile(rb"\x1b(?:\[[<>=?\d;$]*)?\Z")
FRAME_START, FRAME_END = b"\x1b[?2026h", b"\x1b[?2026l"
# The child opens its terminal by name, which makes that its controlling terminal.
TAKE_TERMINAL = ("sh", "-c", 'exec <>"$0" >&0 2>&0; exec "$@"')


def key(name: str) -> str:
    if name.startswith("alt+") and name not in KEYS:
        return "\x1b" + KEYS.get(name[4:], name[4:])
    return KEYS.get(name) or chr(ord(name.removeprefix("ctrl+")) & 0x1F)


def _whole_length(data: bytes) -> int:
    """Leaves out a frame or a sequence that a read cut in two, so that no test looks at half a screen."""
    if (start := data.rfind(FRAME_START)) > data.rfind(FRAME_END):
        return start
    cut = UNFINISHED.search(data, max(0, len(data) - 20))
    return cut.start() if cut else len(data)


class Screen(pyte.HistoryScreen):
    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, name)  # skips the paging hooks, which triple the cost


class Terminal:
    def __init__(
        self,
        command: Sequence[str | Path],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        size: tuple[int, int] = (120, 30),
    ) -> None:
        self.master, self.slave = pty.openpty()
        self.screen = Screen(*size)
        self.screen.write_process_input = self.send
        self.stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        self._unfinished = b""
        self.resize(*size)
        self.original_modes = termios.tcgetattr(self.slave)
        os.set_blocking(self.master, False)
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [*TAKE_TERMINAL, os.ttyname(self.slave), *command], cwd=cwd, env=environment, start_new_session=True
        )

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.descendants():
            with suppress(psutil.Error):
                process.kill()
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        self.hang_up()
        os.close(self.slave)

    @cached_property
    def lines(self) -> list[str]:
        buffer, columns = self.screen.buffer, range(self.screen.columns)
        return ["".join(buffer[y][x].data for x in columns) for y in range(self.screen.lines)]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def send(self, data: str | bytes) -> None:
        pending = os.fsencode(data)
        while pending:
            if select.select([], [self.master], [], 0)[1]:
                with suppress(BlockingIOError):
                    pending = pending[os.write(self.master, pending) :]
            else:
                self.pump(0.01)

    def press(self, *names: str) -> None:
        self.send("".join(map(key, names)))

    def resize(self, columns: int, lines: int) -> None:
        self.screen.resize(lines, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def hang_up(self) -> None:
        if self.master >= 0:
            os.close(self.master)
            self.master = -1

    def read(self, timeout: float) -> bytes:
        data = b""
        while select.select([self.master], [], [], 0 if data else timeout)[0] and len(data) < 1 << 20:
            data += os.read(self.master, 1 << 16)
        return data

    def feed(self, data: bytes) -> None:
        if data:
            self.output += data
            data = self._unfinished + data
            whole = _whole_length(data)
            self._unfinished = data[whole:]
            self.stream.feed(UNKNOWN_TO_PYTE.sub(b"", data[:whole]))
            self.__dict__.pop("lines", None)

    def pump(self, timeout: float) -> None:
        self.feed(self.read(timeout))

    def until(self, condition: Callable[[], object], what: str = "the condition") -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain for {what}. The screen:\n{self.text}"
            self.pump(0.02)

    def see(self, *texts: str) -> None:
        self.until(lambda: all(text in self.text for text in texts), repr(texts))

    def lose(self, text: str) -> None:
        self.until(lambda: text not in self.text, f"{text!r} to go")

    def see_it_return(self) -> None:
        """Waits for a frame after the app has lent the terminal out. Only then is the terminal raw again."""
        self.until(lambda: b" help" in b"".join(self.output.split(b"?1049h")[2:]), "the app to return")

    def exit_code(self) -> int:
        self.until(lambda: self.process.poll() is not None, "the program to end")
        self.pump(0)
        return self.process.returncode

    def descendants(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).children(recursive=True) if self.process.poll() is None else []
        return []

    def servers(self) -> list[psutil.Process]:
        return running(r"fff_tui\.server|--no-update-check", self.descendants())

    @property
    def is_restored(self) -> bool:
        switches = ((b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l"), (b"?2004h", b"?2004l"))
        is_switched_back = all(self.output.rfind(on) <= self.output.rfind(off) for on, off in switches)
        return is_switched_back and termios.tcgetattr(self.slave) == self.original_modes
