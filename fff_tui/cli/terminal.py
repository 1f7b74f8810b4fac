"""Gives the screen the real terminal, whatever the standard streams are."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fff_tui.errors import UserError

PIPE_NOTICE = "Standard input is ignored: rows come from the repository."


def has_piped_input() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


@contextmanager
def attached() -> Iterator[None]:
    """Textual reads stdin, takes its size from stdout and draws on stderr; an editor needs all three too."""
    for name in ("COLUMNS", "LINES"):  # these would override the real size, and outlive a resize
        os.environ.pop(name, None)
    redirected = [descriptor for descriptor in (0, 1, 2) if not os.isatty(descriptor)]
    saved = {descriptor: os.dup(descriptor) for descriptor in redirected}
    for descriptor in redirected:
        name = "/dev/tty" if sys.platform != "win32" else "CONOUT$" if descriptor else "CONIN$"
        try:
            terminal = os.open(name, os.O_RDWR)
        except OSError as error:
            _restore(saved)
            raise UserError("There is no terminal to draw on. Scripts can use --filter QUERY.") from error
        os.dup2(terminal, descriptor)
        os.close(terminal)
    try:
        yield
    finally:
        _restore(saved)


def _restore(saved: dict[int, int]) -> None:
    for descriptor, original in saved.items():
        os.dup2(original, descriptor)
        os.close(original)
