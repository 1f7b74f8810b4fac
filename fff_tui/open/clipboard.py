"""Hands text to a clipboard program. Some terminals, and tmux by default, ignore the sequence that sets it."""

import os
import subprocess
from contextlib import suppress

from fff_tui.runtime.programs import deaf_to_ctrl_z, find_program

CLIPBOARD_SECONDS = 2
# Each is used where its variable is set.
PROGRAMS = (
    ("TMUX", "tmux", ("load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", "wl-copy", ()),
    ("DISPLAY", "xclip", ("-selection", "clipboard")),
    ("TERM_PROGRAM", "pbcopy", ()),
)


def copy_with_program(text: str) -> None:
    for variable, name, arguments in PROGRAMS:
        if os.environ.get(variable) and (program := find_program(name)):
            with suppress(OSError, subprocess.TimeoutExpired), deaf_to_ctrl_z():
                quiet, command = subprocess.DEVNULL, [program, *arguments]
                subprocess.run(command, input=os.fsencode(text), stdout=quiet, stderr=quiet, timeout=CLIPBOARD_SECONDS)
            return
