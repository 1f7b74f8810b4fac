"""Tells what a merge wrote itself from what it only carried over from a parent.

Git's dense combined diff (`--cc`) leaves out every hunk that is just one parent's version.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import pickaxe, streaming
from fff_tui.repo.quoting import unquoted_path

COMMIT_START = re.compile(rb"^commit ([0-9a-f]+)$", re.MULTILINE)
FILE_START = re.compile(rb"^diff --cc (.*)$", re.MULTILINE)
HUNK_START = re.compile(rb"^@(@@+) .*\n", re.MULTILINE)
NO_LINES_SHOWN = re.compile(rb"^(deleted file mode|Binary files) ", re.MULTILINE)


class OwnChange(NamedTuple):
    commit: str
    path: str
    lines: list[bytes] | None  # those that no parent had, and those removed; None for a deleted or binary file


async def changing(top: Path, merges: Sequence[str], paths: Sequence[str]) -> set[str]:
    """The merges that changed these files themselves. `paths` holds both names of a renamed file."""
    return {change.commit for change in await _own_changes(top, merges, paths, "--find-renames")}


async def changing_text(
    top: Path, merges: Sequence[str], paths: Sequence[str], text: str, *, ignores_case: bool
) -> list[OwnChange]:
    """Where the merges added or removed the text themselves."""
    parts = (re.escape(line) for line in text.split("\n") if line)
    sought = re.compile("|".join(parts), re.IGNORECASE if ignores_case else re.NOFLAG)

    def may_hold_text(change: OwnChange) -> bool:
        return change.lines is None or any(sought.search(os.fsdecode(line)) for line in change.lines)

    # To count the text or to find renames, Git compares a merge with each parent in full. Few are worth that.
    candidates = filter(may_hold_text, await _own_changes(top, merges, paths, "--no-renames"))
    few = list(dict.fromkeys(change.commit for change in candidates))
    counted = await _own_changes(top, few, paths, "--find-renames", *pickaxe.options(text, ignores_case=ignores_case))
    return list(filter(may_hold_text, counted))


async def _own_changes(top: Path, merges: Sequence[str], paths: Sequence[str], *options: str) -> list[OwnChange]:
    if not merges:
        return []
    command = ("log", "--format=commit %H", "--no-walk=unsorted", "--full-history", "--cc", "--unified=0", *options)
    output = await streaming.output(top, *command, *merges, "--", *paths)
    return [
        OwnChange(commit.decode(), unquoted_path(name), lines)
        for commit, files in _sections(COMMIT_START, output)
        for name, patch in _sections(FILE_START, files)
        if (lines := _own_lines(patch)) != []
    ]


def _own_lines(patch: bytes) -> list[bytes] | None:
    """Each line starts with one sign for each parent, as a hunk's header starts with one more `@`."""
    if NO_LINES_SHOWN.search(patch):
        return None
    return [
        line[len(parents) :]
        for parents, hunk in _sections(HUNK_START, patch)
        for line in hunk.split(b"\n")
        if line.startswith(b"+" * len(parents)) or b"-" in line[: len(parents)]
    ]


def _sections(start: re.Pattern[bytes], output: bytes) -> list[tuple[bytes, bytes]]:
    """What each match of `start` captures, with the text up to the next."""
    parts = start.split(output)
    return list(zip(parts[1::2], parts[2::2], strict=True))
