"""Reads one commit, and a file as a commit left it."""

import codecs
import os
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import disk, git, layout
from fff_tui.repo.records import Commit

MAX_MESSAGE_BYTES = 256 * 1024
MAX_SHALLOW_LIST_BYTES = 16 * disk.MIB
DETAILS_FORMAT = "%x00".join(("%H", "%h", "%aN", "%at", "%aE", "%ai", "%P", "%s", "%B"))


class Details(NamedTuple):
    commit: Commit
    email: str
    date: str  # as the author's clock showed it
    parents: list[str]
    message: str
    lacks_parent: bool  # it has one, which this shallow clone does not hold


class Version(NamedTuple):
    revision: str
    content: bytes


def owner_at(root: Path, revision: str, path: str) -> tuple[Path, str]:
    """Like `git.owner`, but a folder may have been the root's own before it became a submodule."""
    if not path:
        return root, path
    if {"", ".", "..", ".git"} & set(path.lower().split("/")):
        raise UserError(f"Not a path that a commit may hold: {path}")
    top, inner = git.owner(root, path)
    return (top, inner) if top == root or git.object_id(top, f"{revision}^{{commit}}") else (root, path)


def details(reader: git.Reader, top: Path, revision: str) -> Details:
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
    return Details(commit, email, date, parents.split(), message.strip("\n"), lacks_parent)


def shallow_edge(reader: git.Reader, top: Path, commits: set[str]) -> set[str]:
    """Those of the commits that Git takes for first ones only because a shallow clone ends there."""
    try:
        listed = disk.read_text(layout.common_folder(top) / "shallow", MAX_SHALLOW_LIST_BYTES)
    except disk.NoText:
        return set()
    ends = commits.intersection(os.fsdecode(listed).split())
    return {end for end in ends if b"\nparent " in reader.read(top, "cat-file", "commit", end).partition(b"\n\n")[0]}


def version(reader: git.Reader, top: Path, of: Details, path: str, limit: int) -> Version:
    """The file as the commit left it, or as it was before if the commit deleted it. A link gives its target's name."""
    for revision in (of.commit.hash, *of.parents[:1]):
        if entry := reader.read(top, "ls-tree", "-z", revision, "--", path):
            _, kind, blob = os.fsdecode(entry.partition(b"\t")[0]).split()
            if kind == "commit":
                raise UserError(f"A submodule, at commit {blob}")
            if kind == "blob":
                content = reader.read(top, "cat-file", "blob", blob, limit=limit)
                if len(content) > limit:
                    raise UserError(f"Too large: over the limit of {disk.human_size(limit)}")
                return Version(revision, content)
    raise UserError(f"Commit {of.commit.short_hash} has no file {path}")


def as_text(content: bytes) -> bytes:
    """By the rules for a file on disk."""
    text = disk.to_utf8(content, "utf-16") if content.startswith(disk.UTF16_MARKS) else content
    if b"\0" in text:
        raise disk.NoText(f"Binary file, {disk.human_size(len(content))}")
    return text.removeprefix(codecs.BOM_UTF8)
