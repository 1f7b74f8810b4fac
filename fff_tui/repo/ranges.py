"""Reads `A..B`, `A...B` and single revisions as Git does. Only hashes go on to Git, so none can become an option."""

import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import git, refs, revisions
from fff_tui.repo.runner import GitError, NotFetched

RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")
OTHER_NOTATION = re.compile(r"^\^|^:/|\^[!@-]")  # which Git knows
EVERY_BRANCH = "*"
ALL_TIPS = ("--branches", "--remotes", "--tags")  # `--all` would add the stash and the notes


class Sides(NamedTuple):
    """Two commits to compare."""

    old: str
    new: str
    old_name: str


def ends_of(spec: str) -> tuple[str, str, str]:
    """Returns the left name, the dots and the right name. A single revision has only the last."""
    found = RANGE.fullmatch(spec)
    return (found[1] or "HEAD", found[2], found[3] or "HEAD") if found else ("", "", spec)


def for_diff(top: Path, spec: str, base: str) -> Sides:
    """Reads a range as `git diff` does. A single revision is compared with its base, as `git:branch` is."""
    if spec == EVERY_BRANCH:
        raise UserError(f"rev:{spec} lists commits, in the Commits tab. Files need two ends, as in rev:main...topic.")
    left, dots, right = ends_of(spec)
    if not dots:
        new = commit_named(top, right)
        found = revisions.find_base(top, new, base, right)
        return Sides(found.fork, new, found.name)
    old, new = commit_named(top, left), commit_named(top, right)
    if dots == "..." and not (old := git.answer(top, "merge-base", old, new)):
        where = " in this shallow clone" if revisions.is_shallow(top) else ""
        raise UserError(f"{left} and {right} share no commit{where}. rev:{left}..{right} compares them directly.")
    return Sides(old, new, left)


def for_log(top: Path, spec: str) -> tuple[str, ...]:
    """Reads a range as `git log` does. What is excluded begins with `^`."""
    if spec == EVERY_BRANCH:
        return (*ALL_TIPS, *filter(None, [revisions.head(top)]))
    left, dots, right = ends_of(spec)
    if not dots:
        return (commit_named(top, right),)
    old, new = commit_named(top, left), commit_named(top, right)
    if dots == "..":
        return new, f"^{old}"
    return old, new, *(f"^{fork}" for fork in git.answer(top, "merge-base", "--all", old, new).split())


def commit_named(top: Path, name: str) -> str:
    """Returns a commit's hash, or raises an error that names what is missing."""
    try:
        if found := revisions.resolve(top, name):
            return found
    except NotFetched:
        raise
    except GitError as error:  # as for `@{upstream}` without one
        raise UserError(f"There is no revision {name} ({str(error).rpartition('fatal: ')[2] or error}).") from error
    if OTHER_NOTATION.search(name):
        raise UserError(f"There is no revision {name} here: rev: takes a name, A..B or A...B, and !rev:A excludes.")
    where = "this shallow clone" if revisions.is_shallow(top) else "this repository"
    alike = [ref.name for ref in refs.branches_and_tags(top) if ref.name.endswith(f"/{name}")]
    raise UserError(f"There is no revision {name} in {where}." + (f" There is {alike[0]}." if alike else ""))


def is_ancestor(top: Path, commit: str, of: str) -> bool:
    return git.answer(top, "merge-base", commit, of) == commit


def reaches_shallow_edge(top: Path, walked: tuple[str, ...]) -> bool:
    """Tells whether a walk in a shallow clone comes to its end, or may have missed an exclusion that lies beyond."""
    roots = git.answer(top, "rev-list", "--max-parents=0", *walked, "--").split()
    excludes = any(each.startswith("^") for each in walked)
    return bool(roots and (excludes or revisions.shallow_edge(git.GitReader(), top, set(roots))))
