"""How a run ends. The exit codes are fzf's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.open.editor import Command
from fff_tui.sources.rows import Row

PICKED, NO_MATCH, ERROR, CANCELLED = 0, 1, 2, 130


class Outcome(NamedTuple):
    """What is left to do once the screen is gone."""

    code: int
    root: Path = Path()
    printed: Sequence[Row] = ()
    command: Command | None = None
    message: str = ""
