"""Turns names into commits: the head, the base branch, and where the two parted."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import disk, layout, runner

HASH = re.compile(r"[0-9a-f]{40,64}")
MAIN_TRUNKS = ("main", "master", "trunk")
TRUNKS = (*MAIN_TRUNKS, "develop", "development", "dev")
MAIN_REMOTES = ("origin", "upstream")


class Base(NamedTuple):
    name: str
    tip: str
    fork: str  # its merge base with the head


class _Trunk(NamedTuple):
    remote: str  # empty for a local branch
    branch: str  # `HEAD` for a remote's default branch
    name: str  # as people write it
    tip: str
    is_checked_out: bool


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


def ref_names(top: Path) -> set[str]:
    """Of the branches and tags, as a forge spells them."""
    refs = _answer(top, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes")
    return {re.sub(r"^refs/(heads|tags|remotes/[^/]+)/", "", ref) for ref in refs.split()}


def is_shallow(top: Path) -> bool:
    return shallow_stamp(top) is not None


def shallow_stamp(top: Path) -> disk.Stamp | None:
    """Changes when a shallow clone is deepened. A whole clone has none."""
    return disk.stamp(layout.common_folder(top) / "shallow")


def find_base(top: Path, head: str, chosen: str) -> Base:
    name, tip = (chosen, resolve(top, chosen)) if chosen else _nearest_trunk(top, head)
    if not tip:
        problem = (
            f"The base {chosen} is not a commit" if chosen else "There is no default branch, main, master or develop"
        )
        raise UserError(f"{problem} in this repository. Name what to compare with: --base REV.")
    if not (fork := head and _answer(top, "merge-base", tip, head)):
        where = " in this shallow clone" if is_shallow(top) else ""
        raise UserError(f"This branch shares no commit with {name}{where}. Name what to compare with: --base REV.")
    return Base(name, tip, fork)


def _nearest_trunk(top: Path, head: str) -> tuple[str, str]:
    """The name and the tip of the trunk that this branch left last."""
    if not (trunks := _trunks(top)):
        return "", ""
    # Given several commits, Git finds the merge base of the first with a merge of all the others.
    if head and len(tips := {each.tip for each in trunks}) > 1 and (fork := _answer(top, "merge-base", head, *tips)):
        holders = (each for each in trunks if _answer(top, "merge-base", fork, each.tip) == fork)
        trunks = [next(holders, trunks[0])]
    return trunks[0].name, trunks[0].tip


def _trunks(top: Path) -> list[_Trunk]:
    """The branches that work usually starts from, in the order in which they settle a tie."""
    names = ("HEAD", *TRUNKS)
    patterns = (f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in names)
    refs = _answer(top, "for-each-ref", "--format=%(HEAD)%(refname) %(objectname) %(symref)", *patterns)
    trunks = []
    for line in refs.split("\n"):
        if found := re.fullmatch(r"(.)(refs/(?:heads|remotes/([^/]+))/([^/ ]+)) (\w+) (.*)", line):
            mark, ref, remote, branch, tip, target = found.groups("")
            trunks.append(_Trunk(remote, branch, (target or ref).split("/", 2)[-1], tip, mark == "*"))
    trunks = [each for each in trunks if not _may_be_own_work(top, each)] or trunks
    if any(each.is_checked_out for each in trunks):
        # On a trunk, the work is what the remote's main line lacks.
        main = [each for each in trunks if each.branch in ("HEAD", *MAIN_TRUNKS)] or trunks
        trunks = [each for each in main if each.remote] or main
    return sorted(trunks, key=lambda each: (names.index(each.branch), bool(each.remote), each.remote != "origin"))


def _may_be_own_work(top: Path, trunk: _Trunk) -> bool:
    """People push a branch to `dev` or to a host's `main` to try it out. Another clone's HEAD can be on any branch."""
    if not trunk.remote or (trunk.remote in MAIN_REMOTES and trunk.branch in ("HEAD", *MAIN_TRUNKS)):
        return False
    last_update = ("log", "--walk-reflogs", "--max-count=1", "--format=%gs", f"refs/remotes/{trunk.name}", "--")
    return trunk.branch == "HEAD" or _answer(top, *last_update) == "update by push"


def _answer(top: Path, *arguments: str) -> str:
    return os.fsdecode(runner.run(top, *arguments, fine=(0, 1)).stdout).removesuffix("\n")
