"""The app's own themes. The others are Textual's."""

import os
from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

OWN_THEMES = (
    Theme(
        "dark", dark=True, background="#14171f", surface="#14171f", panel="#1e2330", foreground="#d5dae5",
        primary="#7fb0f5", secondary="#c49cf2", accent="#ffc66d", success="#8fd19a", warning="#f0a868",
        error="#f47f8a",
    ),
    Theme(
        "light", dark=False, background="#fcfbf8", surface="#fcfbf8", panel="#eceae4", foreground="#272b35",
        primary="#1f5fc4", secondary="#8440b8", accent="#b4490a", success="#24773a", warning="#94600a",
        error="#c22f40",
    ),
    replace(BUILTIN_THEMES["ansi-dark"], name="terminal", secondary="ansi_magenta", accent="ansi_yellow"),
)  # fmt: skip


def is_colourless() -> bool:
    return bool(os.environ.get("NO_COLOR"))


def usable_theme(name: str) -> str:
    """With NO_COLOR, any theme but the terminal's own would still paint grey backgrounds."""
    return "terminal" if is_colourless() else name
