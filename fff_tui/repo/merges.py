"""Tells what a merge wrote itself from what it only carried over from a parent.

Git's dense combined diff (`--cc`) leaves out every hunk that is just one parent's version.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import differences, patches, runner


class OwnChange(NamedTuple):
    commit: str
    path: str
    lines: list[bytes]  # those that no parent had, and those removed; none if both sides of a conflict were kept


async def changing(top: Path, merges: Sequence[str], paths: Sequence[str]) -> set[str]:
    """Picks the merges that changed these files themselves. `paths` holds both names of a renamed file."""
    return {change.commit for change in await _own_changes(top, merges, paths, "--find-renames")}


async def changing_text(
    top: Path, merges: Sequence[str], paths: Sequence[str], text: str, *, ignores_case: bool
) -> list[OwnChange]:
    """Finds where the merges added or removed the text themselves."""
    parts = (re.escape(line) for line in text.split("\n") if line)
    sought = re.compile("|".join(parts), re.IGNORECASE if ignores_case else re.NOFLAG)

    def holds_text(change: OwnChange) -> bool:
        return any(sought.search(os.fsdecode(line)) for line in change.lines)

    # To count the text or to find renames, Git compares a merge with each parent in full. Few are worth that.
    candidates = filter(holds_text, await _own_changes(top, merges, paths, "--no-renames"))
    few = list(dict.fromkeys(change.commit for change in candidates))
    pickaxe = differences.pickaxe_options(text, ignores_case=ignores_case)
    counted = await _own_changes(top, few, paths, "--find-renames", *pickaxe)
    return list(filter(holds_text, counted))


async def _own_changes(top: Path, merges: Sequence[str], paths: Sequence[str], *options: str) -> list[OwnChange]:
    if not merges:
        return []
    command = ("log", "--format=commit %H %P", "--no-walk=unsorted", "--full-history", "--cc", "--unified=0", *options)
    output = await runner.read_output(top, *command, *merges, "--", *paths)
    changes = []
    for entry in (b"\n" + output).split(b"\ncommit ")[1:]:
        hashes, _, patch = entry.partition(b"\n")
        commit, *parents = hashes.decode().split()
        for file in patches.parse_combined(patch):
            if file.own_lines is not None:
                changes.append(OwnChange(commit, file.path, file.own_lines))
            elif lines := await _changed_from_all(top, commit, parents, file.path):
                changes.append(OwnChange(commit, file.path, lines))
    return changes


async def _changed_from_all(top: Path, commit: str, parents: list[str], path: str) -> list[bytes]:
    """Returns the lines that differ from every parent, for a deleted or binary file: a combined diff shows none."""
    by_parent = []
    for parent in parents:
        output = await runner.read_output(top, "diff", *differences.HUNK_OPTIONS, parent, commit, "--", path)
        lines = (line for file in patches.parse(output) for line in file.changed_lines())
        # Only an added line has the same number in the diff against each parent.
        by_parent.append({(text, number if sign == b"+" else 0) for sign, text, number, _ in lines})
    return [text for text, _ in set.intersection(*by_parent)]
