"""Gives the screen the real terminal, whatever the standard streams are, and writes messages to stderr."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fff_tui.errors import UserError
from fff_tui.text import visible_lines

OWN_TERMINAL = "/dev/tty"
PIPE_NOTICE = "Standard input is ignored: rows come from the repository. --files-from - reads names from it."


def say(message: str) -> None:
    print(f"fff-tui: {visible_lines(message)}", file=sys.stderr, flush=True)


def has_piped_input() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


@contextmanager
def attached() -> Iterator[None]:
    """Points all three streams at the terminal: Textual reads stdin, measures stdout and draws on stderr."""
    for name in ("COLUMNS", "LINES"):  # these would override the real size, and outlive a resize
        os.environ.pop(name, None)
    redirected = [descriptor for descriptor in (0, 1, 2) if not os.isatty(descriptor)]
    terminals = {descriptor: _open_terminal(descriptor) for descriptor in redirected}
    saved = {descriptor: os.dup(descriptor) for descriptor in redirected}
    for descriptor, terminal in terminals.items():
        os.dup2(terminal, descriptor)
        os.close(terminal)
    try:
        yield
    finally:
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)


def _open_terminal(descriptor: int) -> int:
    if sys.platform == "win32":
        names, flags = ["CONOUT$" if descriptor else "CONIN$"], os.O_RDWR
    else:
        names, flags = [*_real_names(), OWN_TERMINAL], os.O_RDWR | os.O_NOCTTY
    for name in names:
        with suppress(OSError):  # after `su`, the real name belongs to someone else
            return os.open(name, flags)
    raise UserError("There is no terminal to draw on. Scripts can use --filter QUERY.")


def _real_names() -> Iterator[str]:
    """Yields the terminal's own names. emacsclient hands one to a daemon, to which /dev/tty means nothing."""
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            if (name := os.ttyname(descriptor)) != OWN_TERMINAL:
                yield name
