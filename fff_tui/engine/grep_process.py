"""Starts `git grep`. It imports little, so that the first search can begin before the rest of the app has loaded."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import runner

OPTIONS = ("-z", "--files-with-matches", "--fixed-strings", "--text", "--no-recurse-submodules")
# Git compares bytes. It also proposes the files in which the text may be spelled with others.
IN_UTF16_MARK = b"\xfe"
LOOKALIKES = {"s": "\N{LATIN SMALL LETTER LONG S}".encode(), "k": "\N{KELVIN SIGN}".encode()}


class GrepProcess(NamedTuple):
    """A running `git grep`, and what it looks for."""

    literals: tuple[str, ...]
    ignores_case: bool
    started_ns: int
    process: runner.RunningCommand

    def covers(self, literals: tuple[str, ...], ignores_case: bool) -> bool:
        """Whether every file that holds one of these literals is among its own."""
        if self.ignores_case:
            return all(any(own.lower() in literal.lower() for own in self.literals) for literal in literals)
        return not ignores_case and all(any(own in literal for own in self.literals) for literal in literals)


def start_grep(top: Path, literals: tuple[str, ...], *, ignores_case: bool) -> GrepProcess:
    """Starts listing the tracked files of one worktree that may hold one of the ASCII literals."""
    patterns = [*literals, os.fsdecode(IN_UTF16_MARK)]
    if ignores_case:
        letters = "".join(literals).lower()
        patterns += [os.fsdecode(spelling) for letter, spelling in LOOKALIKES.items() if letter in letters]
    arguments = [*OPTIONS, "--ignore-case" if ignores_case else "--no-ignore-case"]
    arguments += [word for pattern in patterns for word in ("-e", pattern)]
    started_ns = time.time_ns()
    # Git holds each file in memory whole. With the limit it gives up on a huge one, and a server answers.
    process = runner.start(top, "grep", *arguments, ok_codes=(0, 1), low_priority=True, max_bytes=MAX_SEARCH_BYTES)
    return GrepProcess(literals, ignores_case, started_ns, process)
