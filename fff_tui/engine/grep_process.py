"""Starts `git grep`. It imports little, so that the first search can begin before the rest of the app has loaded."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import runner

# With --fixed-strings Git misreads text that holds `\E`. A Git without PCRE fails here, and a server answers.
OPTIONS = ("-z", "--files-with-matches", "--perl-regexp", "--text", "--no-recurse-submodules")
# Git compares bytes. It also proposes the files in which the text may be spelled with others.
UTF16_MARK = r"\A[\xfe\xff]"  # its first byte, in either order
LOOKALIKES = {"s": r"\xc5\xbf", "k": r"\xe2\x84\xaa"}  # the long s and the Kelvin sign
PLAIN_START = 2  # PCRE skips ahead quickly only if so many characters of a pattern have a fixed width
# By default glibc gives memory back after each large file, which costs Git a twelfth of its time.
KEPT_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(32 * 1024 * 1024), "MALLOC_TRIM_THRESHOLD_": str(64 * 1024 * 1024)}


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
    variables = {name: os.environ.get(name, value) for name, value in KEPT_HEAP.items()}
    # Git holds each file in memory whole. With the limit it gives up on a huge one, and a server answers.
    variables["GIT_ALLOC_LIMIT"] = str(MAX_SEARCH_BYTES)
    arguments = grep_arguments(literals, ignores_case=ignores_case)
    started_ns = time.time_ns()
    process = runner.start(top, "grep", *arguments, ok_codes=(0, 1), low_priority=True, variables=variables)
    return GrepProcess(literals, ignores_case, started_ns, process)


def grep_arguments(literals: tuple[str, ...], *, ignores_case: bool) -> list[str]:
    """Returns the options and patterns. Each pattern costs a pass over every file, so they are as few as can be."""
    lookalikes = LOOKALIKES if ignores_case else {}

    def in_any_spelling(character: str) -> str:
        other = lookalikes.get(character.lower())
        return f"(?:{character}|{other})" if other else re.escape(character)

    patterns = [UTF16_MARK]
    for literal in literals:
        start, rest = literal[:PLAIN_START], literal[PLAIN_START:]
        patterns.append(re.escape(start) + "".join(map(in_any_spelling, rest)))
        patterns += [lookalikes[letter] for letter in start.lower() if letter in lookalikes]
    case = "--ignore-case" if ignores_case else "--no-ignore-case"
    return [*OPTIONS, case, *(word for pattern in dict.fromkeys(patterns) for word in ("-e", pattern))]
