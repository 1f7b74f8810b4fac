"""Asks Git which commit last changed each line of a file."""

import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import git, runner, versions
from fff_tui.repo.records import Commit

# A commit's author and subject come only with the first of its groups.
GROUP = re.compile(rb"^([0-9a-f]+) \d+ (\d+) (\d+)\n(.*?)^filename ([^\n]*)\n", re.MULTILINE | re.DOTALL)


class Origin(NamedTuple):
    commit: Commit
    path: str  # the file's name in that commit
    may_be_older: bool  # a shallow clone ends at this commit


Blame = list[Origin | None]  # for each line; None where it is not committed


def blame(reader: git.Reader, root: Path, path: str, revision: str = "") -> Blame:
    """Of the file at a revision, or else on disk."""
    top, inner = versions.owner_at(root, revision, path) if revision else git.owner(root, path)
    start = [revision] if revision else []
    groups = GROUP.findall(reader.read(top, "blame", "--incremental", "--encoding=UTF-8", *start, "--", inner))
    headers = {full.decode(): header for full, _, _, header, _ in reversed(groups) if full.strip(b"0")}
    commits = _commits(top, headers)
    edge = versions.shallow_edge(reader, top, set(commits))
    folder = path.removesuffix(inner)
    lines: Blame = []
    for full, _, count, _, name in sorted(groups, key=lambda group: int(group[1])):
        commit = commits.get(full.decode())
        origin = Origin(commit, folder + git.unquoted(name), commit.hash in edge) if commit else None
        lines += [origin] * int(count)
    return lines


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
