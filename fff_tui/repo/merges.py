"""Tells what a merge wrote itself from what it only carried over from a parent.

Git's dense combined diff (`--cc`) leaves out every hunk that is just one parent's version.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import differences, pickaxe, streaming
from fff_tui.repo.quoting import unquoted_path

COMMIT_START = re.compile(rb"^commit ([0-9a-f ]+)$", re.MULTILINE)
FILE_START = re.compile(rb"^diff --cc (.*)$", re.MULTILINE)
HUNK_START = re.compile(rb"^@(@@+) .*\n", re.MULTILINE)
NO_LINES_SHOWN = re.compile(rb"^(deleted file mode|Binary files) ", re.MULTILINE)


class OwnChange(NamedTuple):
    commit: str
    path: str
    lines: list[bytes]  # those that no parent had, and those removed; none if both sides of a conflict were kept


async def changing(top: Path, merges: Sequence[str], paths: Sequence[str]) -> set[str]:
    """The merges that changed these files themselves. `paths` holds both names of a renamed file."""
    return {change.commit for change in await _own_changes(top, merges, paths, "--find-renames")}


async def changing_text(
    top: Path, merges: Sequence[str], paths: Sequence[str], text: str, *, ignores_case: bool
) -> list[OwnChange]:
    """Where the merges added or removed the text themselves."""
    parts = (re.escape(line) for line in text.split("\n") if line)
    sought = re.compile("|".join(parts), re.IGNORECASE if ignores_case else re.NOFLAG)

    def holds_text(change: OwnChange) -> bool:
        return any(sought.search(os.fsdecode(line)) for line in change.lines)

    # To count the text or to find renames, Git compares a merge with each parent in full. Few are worth that.
    candidates = filter(holds_text, await _own_changes(top, merges, paths, "--no-renames"))
    few = list(dict.fromkeys(change.commit for change in candidates))
    counted = await _own_changes(top, few, paths, "--find-renames", *pickaxe.options(text, ignores_case=ignores_case))
    return list(filter(holds_text, counted))


async def _own_changes(top: Path, merges: Sequence[str], paths: Sequence[str], *options: str) -> list[OwnChange]:
    if not merges:
        return []
    command = ("log", "--format=commit %H %P", "--no-walk=unsorted", "--full-history", "--cc", "--unified=0", *options)
    output = await streaming.output(top, *command, *merges, "--", *paths)
    changes = []
    for hashes, files in _sections(COMMIT_START, output):
        commit, *parents = hashes.decode().split()
        for name, patch in _sections(FILE_START, files):
            path = unquoted_path(name)
            if HUNK_START.search(patch):
                changes.append(OwnChange(commit, path, _own_lines(patch)))
            elif NO_LINES_SHOWN.search(patch) and (lines := await _changed_from_all(top, commit, parents, path)):
                changes.append(OwnChange(commit, path, lines))
    return changes


async def _changed_from_all(top: Path, commit: str, parents: list[str], path: str) -> list[bytes]:
    """The combined diff shows no lines of a deleted file, nor of one that is binary or marked so, as lock files are."""
    each_parents = []
    for parent in parents:
        patch = await streaming.output(top, "diff", *differences.HUNK_OPTIONS, parent, commit, "--", path)
        changes = differences.changes_in_patch(patch)
        each_parents.append({(line.text, line.number if line.is_added else 0) for line in changes})
    return [text for text, _ in set.intersection(*each_parents)]


def _own_lines(patch: bytes) -> list[bytes]:
    """Each line starts with one sign for each parent, as a hunk's header starts with one more `@`."""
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
