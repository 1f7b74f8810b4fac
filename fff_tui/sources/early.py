"""Starts the work for the first query before the sources have been imported."""

import re
from pathlib import Path

from fff_tui.engine.head_start import Grep, start_grep
from fff_tui.query.options import Case, Mode

PLAIN_TAIL = re.compile(r"[A-Za-z0-9_]{4,}\Z")


def guess_grep(top: Path, typed: str, mode: Mode, case: Case) -> Grep | None:
    """Filters stand first, so the end of a typed text is part of it. A wrong guess is only wasted."""
    if mode is not Mode.TEXT or not (tail := PLAIN_TAIL.search(typed)):
        return None
    return start_grep(top, (tail[0],), ignores_case=case is Case.IGNORE or (case is Case.SMART and typed.islower()))
