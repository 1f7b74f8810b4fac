"""Messages on stderr."""

import sys

from fff_tui.text import visible_lines


def say(message: str) -> None:
    print(f"fff-tui: {visible_lines(message)}", file=sys.stderr, flush=True)
