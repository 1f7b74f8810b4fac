"""Runs Git, in ways that never lock the index or write to the repository."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError

TIMEOUT_SECONDS = 120
# These prefixes name the user's own settings. Any other GIT_* variable could redirect Git to another repository.
KEPT_VARIABLES = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM")
READ_ONLY = (
    "--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false",
    "-c", "core.fsmonitor=false", "-c", "diff.suppressBlankEmpty=false",
)  # fmt: skip
PLAIN_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")
UNTRACKED = "??"
UNBORN = "(initial)"
PLAIN_RECORD = re.compile(r"\0H 1[02][^\t]*\t")


class GitError(UserError):
    pass


class Index(NamedTuple):
    files: list[str]
    submodules: list[str]
    unchecked: list[str]  # assume-unchanged or skip-worktree: `git status` never looks at them


class Status(NamedTuple):
    head: str
    marks: dict[str, str]  # two letters, index then worktree, with `.` for unchanged
    nested: list[str]
    ignored: list[str]  # an ignored folder stands for its contents
    unreadable: list[str]


def _run(
    folder: Path, *arguments: str, fine: tuple[int, ...] = (0,), **variables: str
) -> subprocess.CompletedProcess[bytes]:
    # Not `items`: this runs in threads, and that fails if another removes a variable meanwhile.
    names = (name for name in os.environ if not name.startswith("GIT_") or name.startswith(KEPT_VARIABLES))
    environment = {name: value for name in names if (value := os.environ.get(name)) is not None}
    try:
        done = subprocess.run(
            ["git", *READ_ONLY, "-C", folder, *arguments],
            env=environment | {"LC_ALL": "C"} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise GitError(f"Git could not be run ({error.strerror}). Install it, or put it on PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {arguments[0]} gave no answer in {TIMEOUT_SECONDS} s.") from error
    if done.returncode not in fine:
        raise GitError(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
    return done


def _line(folder: Path, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(_run(folder, *arguments, fine=fine).stdout).removesuffix("\n")


def _records(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def version() -> str:
    return _line(Path(os.sep), "--version").removeprefix("git version ")


def worktree_top(folder: Path) -> Path | None:
    try:
        return Path(_line(folder, "rev-parse", "--show-toplevel")).resolve()
    except GitError as error:
        if re.search(r"not a git repository \(or any|must be run in a work tree", str(error)):
            return None
        raise


def private_file(top: Path, name: str) -> Path:
    """Where one of Git's own files is; in submodules and linked worktrees that is not under `.git/`."""
    return top / _line(top, "rev-parse", "--git-path", name)


def global_ignore_file(top: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    return top / (_line(top, "config", "--path", "core.excludesFile", fine=(0, 1)) or default)


def index(top: Path) -> Index:
    found = Index([], [], [])
    output = _run(top, "ls-files", "-z", "-v", "--stage").stdout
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


def status(top: Path) -> Status:
    done = _run(
        top, "status", "-z", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames",
        "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all",
    )  # fmt: skip
    unreadable = re.findall(r"could not open directory '(.*)'", os.fsdecode(done.stderr))
    found = Status(UNBORN, {}, [], [], unreadable)
    for record in _records(done.stdout):
        kind, rest = record[0], record[2:]
        if kind == "1":
            found.marks[rest.split(" ", 7)[7]] = rest[:2]
        elif kind == "u":
            found.marks[rest.split(" ", 9)[9]] = "UU"
        elif kind == "?" and rest.endswith("/"):
            found.nested.append(rest[:-1])
        elif kind == "?":
            found.marks[rest] = UNTRACKED
        elif kind == "!":
            found.ignored.append(rest)
        elif rest.startswith("branch.oid "):
            found = found._replace(head=rest.removeprefix("branch.oid "))
    return found


def files_behind_gitlinks(top: Path, folders: list[str]) -> list[str]:
    """Git never looks into a folder that its index calls a submodule, so it is given no index."""
    return _records(
        _run(top, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders, GIT_INDEX_FILE="").stdout
    )


def changed_between(top: Path, old: str, new: str) -> list[str]:
    old, new = (_empty_tree(top) if commit == UNBORN else commit for commit in (old, new))
    return _records(_run(top, *PLAIN_DIFF, "-z", "--name-only", old, new, "--").stdout)


def diff(file: Path, *, tracked: bool, context: int) -> bytes:
    """The file's changes since the last commit of the repository that holds it, staged or not."""
    folder, options = file.parent, (*PLAIN_DIFF, f"--unified={context}", "--inter-hunk-context=0")
    if not tracked:
        return _run(folder, *options, "--no-index", "--", os.devnull, f"./{file.name}", fine=(0, 1)).stdout
    base = _line(folder, "rev-parse", "--quiet", "--verify", "HEAD", fine=(0, 1)) or _empty_tree(folder)
    return _run(folder, *options, base, "--", file.name).stdout


def _empty_tree(top: Path) -> str:
    return _line(top, "hash-object", "-t", "tree", "--stdin")
