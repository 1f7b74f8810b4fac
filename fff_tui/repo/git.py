"""Asks Git questions and reads its answers."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import runner
from fff_tui.repo.runner import GitError

UNTRACKED = "??"
UNBORN = "(initial)"
PLAIN_RECORD = re.compile(r"\0H 1[02][^\t]*\t")


class Index(NamedTuple):
    files: list[str]
    submodules: list[str]
    unchecked: list[str]  # assume-unchanged or skip-worktree: `git status` never looks at them


class Changes(NamedTuple):
    head: str
    states: dict[str, str]  # two letters, index then worktree, with `.` for unchanged
    nested: list[str]
    ignored: list[str]  # an ignored folder stands for its contents
    unreadable: list[str]


def _line(folder: Path, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(runner.run(folder, *arguments, fine=fine).stdout).removesuffix("\n")


def _records(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def version() -> str:
    return _line(Path(os.sep), "version").removeprefix("git version ")


def worktree_top(folder: Path) -> Path | None:
    """The nearest folder with a `.git`. No commit can hold one, while it can hold what looks like a bare repository."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    for candidate in (folder, *folder.parents):
        if candidate.name == ".git" or (candidate != folder and str(candidate) in ceilings):
            break
        if is_worktree_top(candidate):
            return candidate
        if os.path.ismount(candidate) and not os.environ.get("GIT_DISCOVERY_ACROSS_FILESYSTEM"):
            break
    return None


def is_worktree_top(folder: Path) -> bool:
    if not os.path.lexists(folder / ".git"):
        return False
    try:
        return runner.discover(folder, "--resolve-git-dir", ".git", "--is-bare-repository").stdout.endswith(b"false\n")
    except GitError as error:
        if "not a gitdir" in str(error) and os.path.isdir(folder / ".git"):  # Git, too, passes over such a folder
            return False
        raise


def global_ignore_file(top: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    entries = _records(runner.run(top, "config", "--path", r"^core\.excludesfile$", fine=(0, 1)).stdout)
    return top / (entries[-1].partition("\n")[2] if entries else default)


def index(top: Path) -> Index:
    found = Index([], [], [])
    output = runner.run(top, "ls-files", "-z", "-v", "--stage").stdout
    start = 0
    while start < len(output):  # in slices, so that a large index neither doubles in memory nor holds the GIL
        end = output.find(b"\0", start + 2**18) + 1 or len(output)
        others, *paths = PLAIN_RECORD.split("\0" + os.fsdecode(output[start : end - 1]))
        if not others and "\0" not in "".join(paths):  # only files and links, as is usual
            found.files.extend(paths)
        else:
            for record in _records(output[start:end]):
                _file_record(found, record[0], record[2:8], record.partition("\t")[2])
        start = end
    return found


def _file_record(index: Index, tag: str, mode: str, path: str) -> None:
    if mode == "160000":
        index.submodules.append(path)
    elif index.files[-1:] != [path]:  # a conflict lists its path up to three times
        index.files.append(path)
        if tag not in "HM":
            index.unchecked.append(path)


def status(top: Path) -> Changes:
    done = runner.run(
        top, "status", "-z", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames",
        "--untracked-files=all", "--ignored=matching",
    )  # fmt: skip
    unreadable = re.findall(r"could not open directory '(.*)'", os.fsdecode(done.stderr))
    found = Changes(UNBORN, {}, [], [], unreadable)
    for record in _records(done.stdout):
        kind, rest = record[0], record[2:]
        if kind == "1":
            found.states[rest.split(" ", 7)[7]] = rest[:2]
        elif kind == "u":
            found.states[rest.split(" ", 9)[9]] = "UU"
        elif kind == "?" and rest.endswith("/"):
            found.nested.append(rest[:-1])
        elif kind == "?":
            found.states[rest] = UNTRACKED
        elif kind == "!":
            found.ignored.append(rest)
        elif rest.startswith("branch.oid "):
            found = found._replace(head=rest.removeprefix("branch.oid "))
    return found


def files_behind_gitlinks(top: Path, folders: list[str]) -> list[str]:
    """Git never looks into a folder that its index calls a submodule, so it is given no index."""
    return _records(
        runner.run(top, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders, no_index=True).stdout
    )


def changed_between(top: Path, old: str, new: str) -> list[str]:
    old, new = (_empty_tree(top) if commit == UNBORN else commit for commit in (old, new))
    return _records(runner.run(top, "diff", "--no-renames", "-z", "--name-only", old, new, "--").stdout)


def diff(top: Path, path: str, *, tracked: bool, context: int) -> bytes:
    """The file's changes since the last commit, staged or not."""
    options = ("diff", "--no-renames", f"--unified={context}", "--inter-hunk-context=0")
    if not tracked:
        return runner.run(top, *options, "--no-index", "--", os.devnull, f"./{path}", fine=(0, 1)).stdout
    base = _line(top, "rev-parse", "--quiet", "--verify", "HEAD", fine=(0, 1)) or _empty_tree(top)
    return runner.run(top, *options, base, "--", path).stdout


def owner(root: Path, path: str) -> tuple[Path, str]:
    """The top of the innermost worktree that holds a file of the root, and the file's path from there."""
    file = root / path
    folders = (folder for folder in file.parents if folder != root and folder.is_relative_to(root))
    top = next(filter(is_worktree_top, folders), root)
    return top, file.relative_to(top).as_posix()


def _empty_tree(top: Path) -> str:
    return _line(top, "hash-object", "-t", "tree", "--stdin")
