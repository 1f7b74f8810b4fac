"""Hands text to a clipboard program. Some terminals, and tmux by default, ignore the sequence that sets it."""

import os
import subprocess
from contextlib import suppress

from fff_tui.runtime.processes import find_program, finish_command, start_command

TIMEOUT_SECONDS = 2
# The first program that is installed, and whose variable is set, is used.
PROGRAMS = (
    ("TMUX", "tmux", ("load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", "wl-copy", ()),
    ("DISPLAY", "xclip", ("-selection", "clipboard")),
    ("TERM_PROGRAM", "pbcopy", ()),
)


def copy_with_program(text: str) -> None:
    for variable, name, arguments in PROGRAMS:
        if os.environ.get(variable) and (program := find_program(name)):
            with suppress(OSError, subprocess.TimeoutExpired):
                child = start_command([program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                finish_command(child, TIMEOUT_SECONDS, os.fsencode(text))
            return
