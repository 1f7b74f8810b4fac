"""Looks up commits: by name, as the base of the branch, and for their message or a file as they left it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import disk, git, layout
from fff_tui.repo.git import Commit, GitReader
from fff_tui.repo.runner import ObjectReader

HASH = re.compile(r"[0-9a-f]{40,64}")
MAIN_TRUNKS = ("main", "master", "trunk")
TRUNKS = (*MAIN_TRUNKS, "develop", "development", "dev")
MAIN_REMOTES = ("origin", "upstream")
NO_TRUNK = "There is no default branch, main, master or develop"

MAX_MESSAGE_BYTES = 256 * 1024
MAX_SHALLOW_LIST_BYTES = 16 * disk.MIB
DETAILS_FORMAT = "%x00".join(("%H", "%h", "%aN", "%at", "%aE", "%ai", "%P", "%s", "%B"))


class Base(NamedTuple):
    name: str
    tip: str
    fork: str  # its merge base with the head


class _Trunk(NamedTuple):
    remote: str  # empty for a local branch
    branch: str  # `HEAD` for a remote's default branch
    name: str  # as people write it
    tip: str
    is_reviewed: bool  # it is the very branch whose base is sought


def resolve(top: Path, name: str) -> str:
    """Returns the hash of the commit with that name, or nothing if there is none."""
    if name.startswith("-"):  # Git would read it as an option
        return ""
    found = git.object_id(top, f"{name}^{{commit}}")
    return found if HASH.fullmatch(found) else ""


def head(top: Path) -> str:
    """Returns the hash of `HEAD`, or nothing before the first commit."""
    return git.object_id(top, "HEAD")


def first_parent(top: Path, commit: str) -> str:
    return git.object_id(top, f"{commit}^")


def short_hash(top: Path, commit: str) -> str:
    return git.answer(top, "rev-parse", "--short", commit)


def ref_names(top: Path) -> set[str]:
    """Returns the names of the branches and tags, as a forge spells them."""
    refs = git.answer(top, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes")
    return {re.sub(r"^refs/(heads|tags|remotes/[^/]+)/", "", ref) for ref in refs.split()}


def is_shallow(top: Path) -> bool:
    return shallow_stamp(top) is not None


def shallow_stamp(top: Path) -> disk.Stamp | None:
    """Returns a stamp that changes when a shallow clone is deepened, or None for a whole clone."""
    return disk.stamp(layout.common_folder(top) / "shallow")


def find_base(top: Path, head: str, chosen: str, branch: str = "") -> Base:
    """Finds what a branch, by default the one checked out, is compared with: the chosen commit or the nearest trunk."""
    name, tip = (chosen, resolve(top, chosen)) if chosen else _nearest_trunk(top, head, branch)
    if not tip:
        problem = f"The base {chosen} is not a commit" if chosen else NO_TRUNK
        raise UserError(f"{problem} in this repository. Name what to compare with: --base REV.")
    if not (fork := head and git.answer(top, "merge-base", tip, head)):
        where = " in this shallow clone" if is_shallow(top) else ""
        problem = f"{branch or 'This branch'} shares no commit with {name}{where}"
        raise UserError(f"{problem}. Name what to compare with: --base REV.")
    return Base(name, tip, fork)


def _nearest_trunk(top: Path, head: str, branch: str) -> tuple[str, str]:
    """Returns the name and the tip of the trunk that this branch left last."""
    if not (trunks := _trunks(top, branch)):
        return "", ""
    # Given several commits, Git finds the merge base of the first with a merge of all the others.
    if head and len(tips := {each.tip for each in trunks}) > 1 and (fork := git.answer(top, "merge-base", head, *tips)):
        holders = (each for each in trunks if git.answer(top, "merge-base", fork, each.tip) == fork)
        trunks = [next(holders, trunks[0])]
    return trunks[0].name, trunks[0].tip


def _trunks(top: Path, reviewed: str) -> list[_Trunk]:
    """Lists the branches that work usually starts from, in the order in which they settle a tie."""
    names = ("HEAD", *TRUNKS)
    patterns = (f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in names)
    refs = git.answer(top, "for-each-ref", "--format=%(HEAD)%(refname) %(objectname) %(symref)", *patterns)
    if reviewed:
        reviewed = git.answer(top, "rev-parse", "--symbolic-full-name", reviewed) or reviewed
    trunks = []
    for line in refs.split("\n"):
        if found := re.fullmatch(r"(.)(refs/(?:heads|remotes/([^/]+))/([^/ ]+)) (\w+) (.*)", line):
            mark, ref, remote, branch, tip, target = found.groups("")
            name = (target or ref).split("/", 2)[-1]
            trunks.append(_Trunk(remote, branch, name, tip, (target or ref) == reviewed if reviewed else mark == "*"))
    trunks = [each for each in trunks if not _may_be_own_work(top, each)] or trunks
    if any(each.is_reviewed for each in trunks):
        # On a trunk, the work is what the remote's main line lacks.
        main = [each for each in trunks if each.branch in ("HEAD", *MAIN_TRUNKS)] or trunks
        trunks = [each for each in main if each.remote] or main
    return sorted(trunks, key=lambda each: (names.index(each.branch), bool(each.remote), each.remote != "origin"))


def _may_be_own_work(top: Path, trunk: _Trunk) -> bool:
    """Tells whether a remote trunk may hold this very branch.

    People push a branch to `dev` or to a host's `main` to try it out, and another clone's HEAD can be on any branch.
    """
    if not trunk.remote or (trunk.remote in MAIN_REMOTES and trunk.branch in ("HEAD", *MAIN_TRUNKS)):
        return False
    last_update = ("log", "--walk-reflogs", "--max-count=1", "--format=%gs", f"refs/remotes/{trunk.name}", "--")
    return trunk.branch == "HEAD" or git.answer(top, *last_update) == "update by push"


class CommitDetails(NamedTuple):
    commit: Commit
    email: str
    date: str  # as the author's clock showed it
    parents: list[str]
    message: str
    lacks_parent: bool  # it has one, which this shallow clone does not hold


class FileVersion(NamedTuple):
    revision: str
    content: bytes


def owner_at(root: Path, revision: str, path: str) -> tuple[Path, str]:
    """Does what `git.owner` does, but for a commit, in which a submodule may still have been a plain folder."""
    if not path:
        return root, path
    if {"", ".", "..", ".git"} & set(path.lower().split("/")):
        raise UserError(f"Not a path that a commit may hold: {path}")
    top, inner = git.owner(root, path)
    return (top, inner) if top == root or git.object_id(top, f"{revision}^{{commit}}") else (root, path)


def commit_details(reader: GitReader, top: Path, revision: str) -> CommitDetails:
    output = reader.read(
        top, "log", "--max-count=1", "--encoding=UTF-8", f"--format={DETAILS_FORMAT}", "--end-of-options",
        f"{revision}^{{commit}}", "--", limit=MAX_MESSAGE_BYTES,
    )  # fmt: skip
    fields = output[:MAX_MESSAGE_BYTES].decode(errors="replace").split("\0", 8)
    full, short, author, time, email, date, parents, subject, message = fields + [""] * (9 - len(fields))
    if len(output) > MAX_MESSAGE_BYTES:
        message += f"\n\n[The message is cut at {disk.human_size(MAX_MESSAGE_BYTES)}]"
    commit = Commit(full, short, author, int(time or 0), subject)
    lacks_parent = not parents and full in shallow_edge(reader, top, {full})
    return CommitDetails(commit, email, date, parents.split(), message.strip("\n"), lacks_parent)


def shallow_edge(reader: GitReader, top: Path, commits: set[str]) -> set[str]:
    """Picks the commits that seem to have no parent only because a shallow clone ends there."""
    try:
        listed = disk.read_text(layout.common_folder(top) / "shallow", MAX_SHALLOW_LIST_BYTES)
    except disk.NoText:
        return set()
    ends = commits.intersection(os.fsdecode(listed).split())
    return {end for end in ends if b"\nparent " in reader.read(top, "cat-file", "commit", end).partition(b"\n\n")[0]}


def file_version(
    reader: GitReader, top: Path, details: CommitDetails, path: str, limit: int, base: str = ""
) -> FileVersion:
    """Reads a file as the commit left it, or if deleted as the base or the parent had it. A link gives its target."""
    for revision in (details.commit.hash, *([base] if base else details.parents[:1])):
        if entry := reader.read(top, "ls-tree", "-z", revision, "--", path):
            _, kind, blob = os.fsdecode(entry.partition(b"\t")[0]).split()
            if kind == "commit":
                raise UserError(f"A submodule, at commit {blob}")
            if kind == "blob":
                content = reader.read(top, "cat-file", "blob", blob, limit=limit)
                if len(content) > limit:
                    raise UserError(f"Too large: over the limit of {disk.human_size(limit)}")
                return FileVersion(revision, content)
    raise UserError(f"Commit {details.commit.short_hash} has no file {path}")


def text_at(objects: ObjectReader, revision: str, path: str, limit: int) -> bytes:
    """Returns a file's text in a commit, or nothing if it is missing, binary or too large."""
    try:
        return disk.as_text(objects.read(f"{revision}:{path}", limit))
    except disk.NoText:
        return b""
