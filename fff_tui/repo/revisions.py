"""Turns names into commits: the head, the base branch, and where the two parted."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import layout, runner

HASH = re.compile(r"[0-9a-f]{40,64}")
REMOTE_DEFAULTS = "refs/remotes/*/HEAD"
PREFERRED_DEFAULT = "refs/remotes/origin/HEAD"
USUAL_BASES = ("refs/heads/main", "refs/heads/master", "refs/remotes/origin/main", "refs/remotes/origin/master")


class Base(NamedTuple):
    name: str
    tip: str
    fork: str  # its merge base with the head


def resolve(top: Path, name: str) -> str:
    """The hash of the commit with that name, or nothing if there is none."""
    if name.startswith("-"):  # Git would read it as an option
        return ""
    found = _answer(top, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
    return found if HASH.fullmatch(found) else ""


def head(top: Path) -> str:
    """Nothing before the first commit."""
    return _answer(top, "rev-parse", "--quiet", "--verify", "HEAD")


def first_parent(top: Path, commit: str) -> str:
    return _answer(top, "rev-parse", "--quiet", "--verify", f"{commit}^")


def short_hash(top: Path, commit: str) -> str:
    return _answer(top, "rev-parse", "--short", commit)


def is_shallow(top: Path) -> bool:
    return os.path.exists(layout.common_folder(top) / "shallow")


def find_base(top: Path, head: str, chosen: str) -> Base:
    name, tip = (chosen, resolve(top, chosen)) if chosen else _usual_base(top)
    if not tip:
        problem = f"The base {chosen} is not a commit" if chosen else "There is no default branch, main or master"
        raise UserError(f"{problem} in this repository. Name what to compare with: --base REV.")
    if not (fork := head and _answer(top, "merge-base", tip, head)):
        where = " in this shallow clone" if is_shallow(top) else ""
        raise UserError(f"This branch shares no commit with {name}{where}. Name what to compare with: --base REV.")
    return Base(name, tip, fork)


def _usual_base(top: Path) -> tuple[str, str]:
    fields = "--format=%(refname) %(objectname) %(symref)"
    lines = _answer(top, "for-each-ref", fields, REMOTE_DEFAULTS, *USUAL_BASES).split("\n")
    refs = {ref: (target or ref, tip) for ref, tip, target in (line.split(" ") for line in lines if line)}
    defaults = [ref for ref in refs if ref.startswith("refs/remotes/") and ref.endswith("/HEAD")]
    ref, tip = next((refs[ref] for ref in (PREFERRED_DEFAULT, *defaults, *USUAL_BASES) if ref in refs), ("", ""))
    return ref.split("/", 2)[-1], tip


def _answer(top: Path, *arguments: str) -> str:
    return os.fsdecode(runner.run(top, *arguments, fine=(0, 1)).stdout).removesuffix("\n")
