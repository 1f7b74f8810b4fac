"""Lists the branches, tags and stashes of a repository."""

import os
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import git, runner

FIELDS = ("HEAD", "refname", "symref", "objectname", "*objectname", "creatordate:unix")
STASH = "refs/stash"


class RefKind(StrEnum):
    BRANCH = "branch"
    REMOTE = "remote"
    TAG = "tag"
    STASH = "stash"


KINDS = {"heads": RefKind.BRANCH, "tags": RefKind.TAG, "remotes": RefKind.REMOTE}


class Ref(NamedTuple):
    name: str
    kind: RefKind
    commit: str
    time: int
    is_checked_out: bool = False
    message: str = ""  # of a stash


def branches_and_tags(top: Path, *options: str) -> tuple[Ref, ...]:
    """Lists them in the order of their kinds and names. An alias, such as `origin/HEAD`, is left out."""
    line_format = "%00".join(f"%({field})" for field in FIELDS)
    listed = git.answer(top, "for-each-ref", f"--format={line_format}", *options, *(f"refs/{each}" for each in KINDS))
    refs = []
    for line in filter(None, listed.split("\n")):
        mark, full_name, target, tip, tagged, time = line.split("\0")
        _, folder, name = full_name.split("/", 2)
        if not target:
            refs.append(Ref(name, KINDS[folder], tagged or tip, git.seconds(time), mark == "*"))
    return tuple(refs)


def by_commit(refs: tuple[Ref, ...]) -> dict[str, tuple[Ref, ...]]:
    """Groups the refs. The branch that is checked out comes first, and remote ones last."""
    groups: dict[str, tuple[Ref, ...]] = {}
    for ref in sorted(refs, key=lambda ref: (not ref.is_checked_out, ref.kind is RefKind.REMOTE)):
        groups[ref.commit] = (*groups.get(ref.commit, ()), ref)
    return groups


def stashes(top: Path) -> list[Ref]:
    if not git.object_id(top, STASH):
        return []
    output = runner.run(top, "log", "-z", "--walk-reflogs", "--format=%H %ct %gs", STASH, "--").stdout
    entries = (entry.split(" ", 2) for entry in os.fsdecode(output).split("\0")[:-1])
    return [
        Ref(f"stash@{{{number}}}", RefKind.STASH, commit, git.seconds(time), message=message)
        for number, (commit, time, message) in enumerate(entries)
    ]


def tag_before(top: Path, commit: str) -> Ref | None:
    """Returns the tag on the latest of a commit's ancestors that has one."""
    merged = branches_and_tags(top, f"--merged={commit}")
    tags = {ref.commit: ref for ref in merged if ref.kind is RefKind.TAG and ref.commit != commit}
    if not tags:
        return None
    latest = runner.run(top, "rev-list", "--date-order", "--max-count=1", "--stdin", stdin="\n".join(tags).encode())
    return tags.get(latest.stdout.decode().strip())


def unambiguous_names(refs: Sequence[Ref]) -> list[str]:
    """Spells out a name that a tag shares with a branch, or that looks like an option."""
    counts, folders = Counter(ref.name for ref in refs), {kind: folder for folder, kind in KINDS.items()}
    return [
        f"{folders[ref.kind]}/{ref.name}" if counts[ref.name] > 1 or ref.name[0] == "-" else ref.name for ref in refs
    ]
