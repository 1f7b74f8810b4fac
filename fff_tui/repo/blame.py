"""Asks Git which commit last changed each line of a file."""

import os
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import disk, git, revisions, runner
from fff_tui.repo.git import Commit, GitReader
from fff_tui.repo.patches import unquoted_path

# A commit's author and subject come only with the first of its groups.
GROUP = re.compile(rb"^([0-9a-f]+) (\d+) (\d+) (\d+)\n(.*?)^filename ([^\n]*)\n", re.MULTILINE | re.DOTALL)
USUAL_IGNORE_FILE = ".git-blame-ignore-revs"
MAX_IGNORE_FILE_BYTES = 4 * disk.MIB
IGNORED_COMMIT = re.compile(rb"^[ \t]*([0-9a-fA-F]{7,64})[ \t]*(?:#.*)?\r?$", re.MULTILINE)


class BlameGroup(NamedTuple):
    """Consecutive lines that one commit wrote."""

    commit: str
    path: str  # in that commit, as are `old_lines`
    old_lines: range
    line: int  # where they start now
    header: bytes


@dataclass(frozen=True, slots=True)
class LineOrigin:
    commit: Commit
    path: str  # the file's name in that commit
    may_be_older: bool  # a shallow clone ends at this commit
    shift: int = field(default=0, compare=False)  # from the line's number now to that in the commit


Blame = list[LineOrigin | None]  # for each line; None where it is not committed


def blame(reader: GitReader, root: Path, path: str, revision: str = "") -> Blame:
    """Blames a file at a revision, or without one as it is on disk."""
    top, inner = revisions.owner_at(root, revision, path) if revision else git.owner(root, path)
    start = [revision] if revision else []
    with tempfile.TemporaryDirectory(prefix="fff-tui-") as private:
        # Git gives up on a file that is missing or has a line that it does not like, so it gets a clean one.
        (ignored := Path(private, "ignored")).write_bytes(_ignored_commits(top))
        options = ("--incremental", "--encoding=UTF-8", "--no-ignore-revs-file", f"--ignore-revs-file={ignored}")
        found = parse_groups(reader.read(top, "blame", *options, *start, "--", inner))
    headers = {group.commit: group.header for group in reversed(found) if group.commit.strip("0")}
    commits = _commits(top, headers)
    shallow_edge = revisions.shallow_edge(reader, top, set(commits))
    folder = path.removesuffix(inner)
    lines: Blame = []
    for group in sorted(found, key=lambda group: group.line):
        commit, shift = commits.get(group.commit), group.old_lines.start - group.line
        origin = LineOrigin(commit, folder + group.path, commit.hash in shallow_edge, shift) if commit else None
        lines += [origin] * len(group.old_lines)
    return lines


def parse_groups(output: bytes) -> list[BlameGroup]:
    """Parses what `git blame --incremental` prints."""
    return [
        BlameGroup(commit.decode(), unquoted_path(name), range(int(old), int(old) + int(count)), int(line), header)
        for commit, old, line, count, header, name in GROUP.findall(output)
    ]


def _ignored_commits(top: Path) -> bytes:
    """Lists the commits that blame looks through, such as reformattings, one hash a line."""
    configured = [file for _, file in git.settings(top, r"^blame\.ignorerevsfile$", "--path") if file]
    names: list[bytes] = []
    for file in (top / USUAL_IGNORE_FILE, *(Path(os.path.realpath(top / file)) for file in configured)):
        with suppress(disk.NoText):
            names += IGNORED_COMMIT.findall(disk.read_text(file, MAX_IGNORE_FILE_BYTES))
    listing = ("rev-list", "--no-walk=unsorted", "--ignore-missing", "--missing=allow-any", "--stdin")
    return runner.run(top, *listing, stdin=b"\n".join(names)).stdout if names else b""


def _commits(top: Path, headers: dict[str, bytes]) -> dict[str, Commit]:
    if not headers:
        return {}
    listing = ("rev-list", "--no-walk=unsorted", "--abbrev-commit", "--stdin")
    short_hashes = runner.run(top, *listing, stdin="\n".join(headers).encode()).stdout.decode().split()
    commits = {}
    for (full, header), short in zip(headers.items(), short_hashes, strict=True):
        fields = dict(line.partition(" ")[::2] for line in header.decode(errors="replace").split("\n"))
        commits[full] = Commit(full, short, fields["author"], int(fields["author-time"]), fields["summary"])
    return commits
