"""Which files, and which of their lines, differ between a commit and another one or the disk."""

import os
import re
from collections.abc import Collection, Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import git, runner
from fff_tui.repo.quoting import unquoted
from fff_tui.repo.records import FileChange
from fff_tui.repo.runner import NotFetched

SUBMODULE_MODE = "160000"
MAX_PATHSPEC_CHARACTERS = 24_000  # a command line on Windows holds little more
PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")
FILE_HEADER = re.compile(rb"^--- (.*?)\t?\n\+\+\+ (.*?)\t?\n(?=@@ )", re.MULTILINE)
HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Differences(NamedTuple):
    files: dict[str, FileChange]
    has_counts: bool = True  # a partial clone may lack the content to count lines and to find edited renames


class Hunk(NamedTuple):
    """Line numbers. An empty range starts at the line that follows the gap."""

    old: range
    new: range


class ChangedLine(NamedTuple):
    number: int  # in the new file; for a removed line, of the one that follows it there
    text: bytes
    is_added: bool


class _Entry(NamedTuple):
    path: str
    old_path: str
    letter: str
    old_blob: str
    is_submodule: bool
    has_same_mode: bool


def between(top: Path, old: str, new: str) -> Differences:
    return _compare(top, [old or git.empty_tree(top), new, "--"])[0]


def on_disk(top: Path, base: str, head: str, uncommitted: Container[str]) -> Differences:
    """Of the tracked files. To Git, any file with stale stat data has changed; `uncommitted` says which ones have."""
    committed = set(git.changed_between(top, base, head)) if base != head else set()
    suspects, _ = _parse(runner.run(top, "diff", "-z", "--raw", "--no-renames", base, "--").stdout)
    paths = {
        each.path
        for each in suspects
        if not each.is_submodule and (each.letter != "M" or each.path in committed or each.path in uncommitted)
    }
    if not paths:
        return Differences({})
    found, entries = _compare(top, [base, "--", *pathspecs(paths)])

    def differs(entry: _Entry) -> bool:
        if entry.letter != "M" or not entry.has_same_mode or entry.path not in uncommitted:
            return entry.path in paths
        change = found.files[entry.path]
        return _blob_on_disk(top, entry.path) != entry.old_blob if change.added is None else change[1:3] != (0, 0)

    return found._replace(files={entry.path: found.files[entry.path] for entry in entries if differs(entry)})


def hunks(top: Path, base: str, paths: Collection[str]) -> dict[str, list[Hunk]]:
    """From the commit to the disk. `paths` holds both names of a renamed file."""
    options = ("--unified=0", "--inter-hunk-context=0", "--text", "--find-renames", *PREFIXES)
    patch = runner.run(top, "diff", *options, base, "--", *pathspecs(paths)).stdout
    return {
        names[1]: [Hunk(_lines(*numbers[:2]), _lines(*numbers[2:])) for numbers in HUNK_HEADER.findall(section)]
        for section in patch.split(b"\ndiff --git ")
        if (names := names_in_patch(section))
    }


def names_in_patch(patch: bytes) -> tuple[str, str] | None:
    """The old and the new path of its first file. A side on which the file does not exist has none."""
    if not (header := FILE_HEADER.search(patch)):
        return None
    old, new = ("" if name == b"/dev/null" else os.fsdecode(unquoted(name)[len("a/") :]) for name in header.groups())
    return old, new


def changes_in_patch(patch: bytes) -> Iterator[ChangedLine]:
    """Of a patch of one file."""
    number = 0
    for line in patch.split(b"\n"):
        if header := HUNK_HEADER.match(line):
            number = _lines(header[3], header[4]).start
        elif number and line.startswith((b"+", b"-")):
            yield ChangedLine(number, line[1:], line.startswith(b"+"))
        if number and line.startswith((b"+", b" ")):
            number += 1


def first_file_with(top: Path, old: str, new: str, text: str) -> str:
    """The first in which the text came or went, if there is one."""
    options = ("-z", "--name-only", "--find-renames", f"-S{text}")
    return os.fsdecode(runner.run(top, "diff", *options, old or git.empty_tree(top), new, "--").stdout).split("\0")[0]


def old_lines(changes: Iterable[Hunk], line: int) -> range:
    """Where a line was before these changes, or the lines that it replaced, which are none if it was added."""
    shift = 0
    for hunk in changes:
        if line in hunk.new:
            at = line - hunk.new.start
            return hunk.old[at : at + 1] if len(hunk.old) == len(hunk.new) else hunk.old
        if hunk.new.stop <= line:
            shift = hunk.old.stop - hunk.new.stop
    return range(line + shift, line + shift + 1)


def pathspecs(paths: Collection[str]) -> list[str]:
    """Spares Git the other files, unless these are too many to name."""
    return sorted(paths) if sum(len(path) + 1 for path in paths) <= MAX_PATHSPEC_CHARACTERS else []


def _lines(start: bytes, count: bytes) -> range:
    first = int(start) + 1 if count == b"0" else int(start)
    return range(first, first + int(count or 1))


def _blob_on_disk(top: Path, path: str) -> str:
    return runner.run(top, "hash-object", "--", path).stdout.decode().strip()


def _compare(top: Path, arguments: list[str]) -> tuple[Differences, list[_Entry]]:
    command = ("diff", "-z", "--raw", "--no-abbrev")
    try:
        output, has_counts = runner.run(top, *command, "--numstat", "--find-renames", *arguments).stdout, True
    except NotFetched:
        output, has_counts = runner.run(top, *command, "--find-renames=100%", *arguments).stdout, False
    entries, counts = _parse(output)
    uncounted = (0, 0) if has_counts else (None, None)
    files = {each.path: FileChange(each.letter, *counts.get(each.path, uncounted), each.old_path) for each in entries}
    return Differences(files, has_counts), entries


def _parse(output: bytes) -> tuple[list[_Entry], dict[str, tuple[int | None, int | None]]]:
    """What `--raw` and `--numstat` print."""
    entries = []
    counts: dict[str, tuple[int | None, int | None]] = {}
    fields: Iterator[str] = iter(os.fsdecode(output).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            old_mode, mode, old_blob, _, status = field[1:].split(" ")
            old_path = next(fields) if status[0] == "R" else ""
            is_submodule = {old_mode, mode} <= {SUBMODULE_MODE, "000000"}
            entries.append(_Entry(next(fields), old_path, status[0], old_blob, is_submodule, old_mode == mode))
        else:
            added, removed, path = field.split("\t", 2)
            if not path:
                _, path = next(fields), next(fields)
            counts[path] = (None, None) if added == "-" else (int(added), int(removed))
    return entries, counts
