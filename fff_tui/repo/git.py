"""Asks Git basic questions about a worktree, and parses the answers into plain values."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import gmtime, strftime
from typing import NamedTuple

from fff_tui.repo import layout, runner
from fff_tui.repo.runner import GitError

LATEST_DATE = 253_402_300_799  # the end of the year 9999; a commit can claim any time

UNTRACKED = "??"
UNCOMPARED = "~"  # our own second letter of a state: only a filter could tell whether the file has changed
ONLY_UNCOMPARED = f".{UNCOMPARED}"  # and nothing is staged
UNBORN = "(initial)"
RIPGREP_NAMES = (".rgignore", ".ignore")
IGNORE_NAMES = (".gitignore", *RIPGREP_NAMES)
# Git cuts a long message short, so the closing quote may be missing.
UNREADABLE_FOLDER = re.compile(r"could not open directory '(.*?)(?:': [^'\n]*)?$", re.MULTILINE)
PIECE_BYTES = 64 * 1024  # malloc takes new pages for each copy of over 128 KiB, which is slow
# An ordinary file's record, up to the path.
PLAIN_RECORD = re.compile(r"\0H ")
# The same with `--stage`. The rest of the mode, a hash and the stage have at least 47 characters, which need no look.
PLAIN_RECORD_WITH_MODE = re.compile(r"(?s)\0H 1[02].{47}[^\t]*\t")


class Commit(NamedTuple):
    hash: str
    short_hash: str
    author: str
    time: int  # when it was written, in seconds since 1970
    subject: str

    @property
    def date(self) -> str:
        """Formats the time as ISO 8601, in UTC."""
        return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(min(max(self.time, 0), LATEST_DATE)))


class FileChange(NamedTuple):
    """How a file differs from its version in an earlier commit."""

    letter: str  # Git's: A, M, D, R or T
    added: int | None  # lines; None for a binary file
    removed: int | None
    old_path: str = ""  # of a renamed file


class IndexListing(NamedTuple):
    files: tuple[str, ...]  # a sparse index adds its absent folders, here and to `unchecked`
    submodules: list[str]
    unchecked: list[str]  # assume-unchanged or skip-worktree: `git status` never looks at them
    ignore_files: list[str]


class GitStatus:
    def __init__(self, head: str = "") -> None:
        self.head = head
        self.states: dict[str, str] = {}  # two letters, index then worktree, with `.` for unchanged
        self.edited: dict[str, str] = {}  # the staged blob of each file whose content alone differs
        self.nested: list[str] = []  # untracked repositories
        self.ignored: list[str] = []  # an ignored folder stands for its contents
        self.unreadable: list[str] = []
        self.uncompared: dict[str, str] = {}  # why, for each file whose state ends in `UNCOMPARED`


class GitReader:
    """Runs commands one after another in a thread, until another thread cancels it."""

    def __init__(self) -> None:
        self._running: runner.RunningCommand | None = None
        self.is_cancelled = False

    def read(self, top: Path, *arguments: str, limit: int = sys.maxsize, ok_codes: tuple[int, ...] = (0,)) -> bytes:
        """Returns a command's output. Git is stopped once that passes `limit`, so a longer result is not whole."""
        if self.is_cancelled:
            raise GitError(f"git {arguments[0]} was stopped.")
        self._running = running = runner.start(top, *arguments, ok_codes=ok_codes)
        if self.is_cancelled:  # while it was starting
            running.cancel()
        output = bytearray()
        for chunk in running.blocking_chunks():
            output += chunk
            if len(output) > limit:
                running.cancel()
                break
        return bytes(output)

    def cancel(self) -> None:
        self.is_cancelled = True
        if self._running:
            self._running.cancel()


def seconds(timestamp: str) -> int:
    """Parses a commit's timestamp. One that is missing or beyond any calendar becomes 0."""
    return int(timestamp) if timestamp.isdecimal() and len(timestamp) <= len(str(2**32)) else 0


def answer(top: Path, *arguments: str) -> str:
    """Runs a command that prints one short answer. That is empty if Git ends with code 1, for "there is none"."""
    return os.fsdecode(runner.run(top, *arguments, ok_codes=(0, 1)).stdout).removesuffix("\n")


def split_at_nul(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def version() -> str:
    return os.fsdecode(runner.run(Path(os.sep), "version").stdout).strip().removeprefix("git version ")


def worktree_top(folder: Path) -> Path | None:
    """Finds the nearest folder with a `.git`. Git's own search would also accept a committed bare repository."""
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


def settings(top: Path, pattern: str, *options: str) -> list[tuple[str, str]]:
    """Returns the settings whose keys match a regex, the strongest last."""
    entries = split_at_nul(runner.run(top, "config", *options, pattern, ok_codes=(0, 1)).stdout)
    return [entry.partition("\n")[::2] for entry in entries]


def global_ignore_file(top: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    entries = settings(top, r"^core\.excludesfile$", "--path")
    return top / (entries[-1][1] if entries else default)


def ignore_files(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.endswith("ignore") and path.rpartition("/")[2] in IGNORE_NAMES]


def index(top: Path) -> IndexListing:
    if layout.has_sparse_index(top):  # expanding it is slow, and needless while its folders are absent
        found = _index(top, "--sparse")
        if not any(path.endswith("/") and os.path.lexists(top / path) for path in found.unchecked):
            return found
    return _index(top, with_modes=layout.may_have_submodules(top))


def index_entry(top: Path, path: str) -> IndexListing:
    """Lists the part of the index that holds one file. It is empty if Git does not track the file."""
    return _index(top, *(["--sparse"] if layout.has_sparse_index(top) else []), "--", path)


def _index(top: Path, *options: str, with_modes: bool = True) -> IndexListing:
    files: list[str] = []
    found = IndexListing((), [], [], [])
    listing = runner.start(top, "ls-files", "-z", "-v", *(["--stage"] if with_modes else []), *options)
    for text in _whole_records(listing.blocking_chunks()):
        parts = (PLAIN_RECORD_WITH_MODE if with_modes else PLAIN_RECORD).split(text)
        paths, joined = parts[1:], "".join(parts)  # one look at this is quicker than one at each path
        if "\0" in joined:  # a submodule, a conflict or an unchecked file is among them
            paths = _parse_special_records(text[1:].split("\0"), files[-1] if files else "", found, with_modes)
        files += paths
        if "ignore" in joined:
            found.ignore_files.extend(ignore_files(paths))
    return found._replace(files=tuple(files))


def _whole_records(chunks: Iterable[bytes]) -> Iterator[str]:
    """Regroups the chunks into whole records, each with a NUL before it in place of the one after."""
    rest = b"\0"
    for chunk in chunks:
        for start in range(0, len(chunk), PIECE_BYTES):
            pending = rest + chunk[start : start + PIECE_BYTES]
            end = pending.rindex(b"\0")
            rest = pending[end:]
            if end:
                yield os.fsdecode(pending[:end])


def _parse_special_records(records: list[str], previous: str, found: IndexListing, with_modes: bool) -> list[str]:
    """Returns the files among the records, and adds submodules and unchecked files to `found`."""
    files = []
    for record in records:
        tag, rest = record[0], record[2:]
        path = rest.partition("\t")[2] if with_modes else rest
        if with_modes and rest.startswith("160000"):
            found.submodules.append(path)
        elif path != previous:  # a conflict lists its path up to three times
            files.append(previous := path)
            if tag not in "HM":
                found.unchecked.append(path)
    return files


def status(top: Path, index: bytearray | None = None) -> GitStatus:
    return _status(top, "--untracked-files=all", "--ignored=matching", index=index)


def tracked_status(top: Path, paths: list[str] | None) -> GitStatus:
    """Returns one half of `status`: that of the tracked files at these paths, or for None of all."""
    return GitStatus() if paths == [] else _status(top, "--untracked-files=no", "--", *(paths or ()))


def untracked_status(top: Path) -> GitStatus:
    """Returns the other half. The only ignored files in it are ripgrep's own ignore files outside ignored folders."""
    shown = (f"--exclude=!{name}" for name in RIPGREP_NAMES)
    done = runner.run(top, "ls-files", "-z", "--others", "--exclude-standard", *shown)
    found, paths = GitStatus(), split_at_nul(done.stdout)
    found.unreadable = UNREADABLE_FOLDER.findall(os.fsdecode(done.stderr))
    found.nested = [path[:-1] for path in paths if path.endswith("/")]
    found.states = {path: UNTRACKED for path in paths if not path.endswith("/")}
    return found


def _status(top: Path, *options: str, index: bytearray | None = None) -> GitStatus:
    """Asks at a low priority, since Git looks at the files in twenty threads, which would crowd out the screen."""
    done = runner.run(
        top, "status", "-z", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", *options,
        index=index, low_priority=True,
    )  # fmt: skip
    found = GitStatus(UNBORN)
    found.unreadable = UNREADABLE_FOLDER.findall(os.fsdecode(done.stderr))
    for record in split_at_nul(done.stdout):
        kind, rest = record[0], record[2:]
        if kind == "1":
            state, submodule, _, staged_mode, mode, _, staged_blob, path = rest.split(" ", 7)
            found.states[path] = state
            if state[1] == "M" and mode == staged_mode and submodule.startswith("N"):
                found.edited[path] = staged_blob
        elif kind == "u":
            found.states[rest.split(" ", 9)[9]] = "UU"
        elif kind == "?" and rest.endswith("/"):
            found.nested.append(rest[:-1])
        elif kind == "?":
            found.states[rest] = UNTRACKED
        elif kind == "!":
            found.ignored.append(rest)
        elif rest.startswith("branch.oid "):
            found.head = rest.removeprefix("branch.oid ")
    return found


def attributes(top: Path, paths: list[str], names: list[str]) -> dict[str, dict[str, str]]:
    """Returns those of the named attributes that each file has. A value is `set`, `unset` or its text."""
    if not paths:
        return {}
    # With its index, Git might expand that, or want the blob of a `.gitattributes` that a partial clone lacks.
    done = runner.run(top, "check-attr", "-z", "--stdin", *names, stdin=os.fsencode("\0".join(paths)), index=b"")
    fields = split_at_nul(done.stdout)
    found: dict[str, dict[str, str]] = {}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found


def files_behind_gitlinks(top: Path, folders: list[str]) -> list[str]:
    """Lists the files in folders that the index calls submodules. Git looks there only if given no index."""
    done = runner.run(top, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders, index=b"")
    return split_at_nul(done.stdout)


def changed_between(top: Path, old: str, new: str) -> list[str]:
    old, new = (empty_tree(top) if commit == UNBORN else commit for commit in (old, new))
    return split_at_nul(runner.run(top, "diff", "--no-renames", "-z", "--name-only", old, new, "--").stdout)


def object_id(top: Path, name: str) -> str:
    """Returns the hash that a name stands for, or nothing, as for `HEAD` before the first commit."""
    return answer(top, "rev-parse", "--quiet", "--verify", name)


def blob_on_disk(top: Path, path: str) -> str:
    return runner.run(top, "hash-object", "--", path).stdout.decode().strip()


def can_blame(top: Path, path: str) -> bool:
    """Tells whether Git can blame a file. It refuses an unknown file, and any file before the first commit."""
    return bool(object_id(top, f"HEAD:{path}") or (object_id(top, "HEAD") and object_id(top, f":0:{path}")))


def rename_source(reader: GitReader, top: Path, path: str, *sides: str) -> str:
    """Returns the file's earlier name, if `git diff` between these sides takes it for renamed."""
    output = reader.read(top, "diff", "--find-renames", "--diff-filter=R", "--name-status", "-z", *sides, "--")
    fields = split_at_nul(output)
    return dict(zip(fields[2::3], fields[1::3], strict=True)).get(path, "")


def owner(root: Path, path: str) -> tuple[Path, str]:
    """Returns the top of the innermost worktree that holds a file, and the file's path from there."""
    file = root / path
    folders = (folder for folder in file.parents if folder != root and folder.is_relative_to(root))
    top = next(filter(is_worktree_top, folders), root)
    return top, file.relative_to(top).as_posix()


def empty_tree(top: Path) -> str:
    return runner.run(top, "hash-object", "-t", "tree", "--stdin").stdout.decode().strip()
