"""Finds which files, and which of their lines, differ between a commit and another one or the disk."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import content_filters, disk, git, layout, patches, runner
from fff_tui.repo.git import FileChange
from fff_tui.repo.patches import Hunk
from fff_tui.repo.runner import NotFetched

MAX_DIFFED_BYTES = 10 * disk.MIB
MAX_PATHSPEC_CHARACTERS = 24_000  # a command line on Windows holds little more
FEW_PATHSPECS = 100  # Git tries each on every entry of the index
HUNK_OPTIONS = (*patches.FORMAT_OPTIONS, "--unified=0", "--text")

REGEX_SIGNS = frozenset(r"\.[()*+?{|^$")
LAST_CASED_LETTER = 0x1E943


class Versions(NamedTuple):
    """What decides a file's diff."""

    old_path: str = ""
    old_blob: str = ""  # empty for a new file
    blob: str = ""  # empty for a deleted one, or for one on disk that Git has not hashed
    modes: str = ""  # if they differ

    @property
    def fingerprint(self) -> str:
        return f"{self.old_blob} {self.blob} {self.modes} {os.fsencode(self.old_path).hex()}"


class Differences(NamedTuple):
    files: dict[str, FileChange]
    versions: dict[str, Versions]
    has_counts: bool = True  # a partial clone may lack the content to count lines and to find edited renames


class _RawEntry(NamedTuple):
    """One line of `git diff --raw`."""

    path: str
    old_path: str
    letter: str
    old_blob: str
    blob: str  # zeros if Git has not hashed the file on disk
    old_mode: str
    mode: str

    @property
    def versions(self) -> Versions:
        old_blob, blob = (each if each.strip("0") else "" for each in (self.old_blob, self.blob))
        has_other_mode = self.letter not in "AD" and self.old_mode != self.mode
        return Versions(self.old_path, old_blob, blob, f"{self.old_mode}>{self.mode}" if has_other_mode else "")


def between(top: Path, old: str, new: str) -> Differences:
    return _compare(top, [old or git.empty_tree(top), new, "--"])[0]


@lru_cache(maxsize=2)
def committed_edits(top: Path, base: str, head: str) -> Differences:
    """Compares the files that both commits have. That needs no index, and stays true however the disk changes."""
    if base == head:
        return Differences({}, {})
    return _compare(top, ["--no-renames", "--diff-filter=M", base, head, "--"])[0]


def on_disk(top: Path, base: str, head: str, states: Mapping[str, str]) -> Differences:
    """Compares the tracked files with `base`. `states` tells real edits from stale stat data, which Git cannot."""
    committed = set(git.changed_between(top, base, head)) if base != head else set()

    def change_count(path: str) -> int:
        """Counts how often a file changed on its way through the head and the index to the disk."""
        return (path in committed) + len(states.get(path, "").strip(f".{git.UNCOMPARED}"))

    suspects, _ = _parse_raw(runner.run(top, "diff", "-z", "--raw", "--no-abbrev", "--no-renames", base, "--").stdout)
    suspects = [each for each in suspects if each.letter != "M" or change_count(each.path)]
    paths = {each.path for each in suspects}
    edits = committed_edits(top, base, head)
    edited = (each.path for each in suspects if each.letter == "M")  # a deleted file has no state
    as_committed = {path for path in edited if path in edits.files and path not in states}
    found, entries = _count_on_disk(top, base, [each for each in suspects if each.path not in as_committed])
    entries += [each for each in suspects if each.path in as_committed]
    found = Differences(
        edits.files | found.files,
        edits.versions | found.versions,
        found.has_counts and (edits.has_counts or not as_committed),
    )

    def differs(entry: _RawEntry) -> bool:
        if entry.letter != "M" or entry.old_mode != entry.mode or change_count(entry.path) < 2:
            return entry.path in paths
        change = found.files[entry.path]  # a later change may have undone an earlier one
        if change.added is None:
            return not _holds_blob(top, entry.path, entry.old_blob)
        return bool(change.added or change.removed)

    files = {entry.path: found.files[entry.path] for entry in sorted(entries) if differs(entry)}
    for path in content_filters.in_effect(top, files):  # Git counted the lines of two different forms
        files[path] = files[path]._replace(added=None, removed=None)
    return found._replace(files=files)


def _count_on_disk(top: Path, base: str, suspects: list[_RawEntry]) -> tuple[Differences, list[_RawEntry]]:
    """Finds renames and counts lines, except for large files, which Git would read in full for that."""
    is_sparse = layout.has_sparse_index(top)

    def named(entries: Iterable[_RawEntry]) -> set[str]:
        return {_outermost_missing(top, each.path) if is_sparse else each.path for each in entries}

    deleted = {each.old_blob for each in suspects if each.letter == "D"}  # a file that only moved need not be read
    entries = [each for each in suspects if each.blob not in deleted and _size(top / each.path) > MAX_DIFFED_BYTES]
    files = {each.path: FileChange(each.letter, None, None) for each in entries}
    rest = [each for each in suspects if each.path not in files]
    commands = [[base, "--", *group] for group in pathspec_groups(named(each for each in rest if each.letter == "M"))]
    if others := named(each for each in rest if each.letter != "M"):  # both names of a rename must be seen at once
        is_many = len(others) > FEW_PATHSPECS and not (files or is_sparse)
        commands.append(["--diff-filter=m", base, "--", *([] if is_many else pathspecs(others))])
    has_counts = True
    for arguments in commands:
        found, more = _compare(top, arguments)
        files, entries, has_counts = files | found.files, entries + more, has_counts and found.has_counts
    return Differences(files, _versions(entries), has_counts), entries


def _versions(entries: list[_RawEntry]) -> dict[str, Versions]:
    return {each.path: each.versions for each in entries}


def _outermost_missing(top: Path, path: str) -> str:
    """Widens a path to its outermost absent folder, since a sparse index shows changes only for that."""
    folders = (path[:at] for at, sign in enumerate(path) if sign == "/")
    return next((folder for folder in folders if not os.path.lexists(top / folder)), path)


def _size(file: Path) -> int:
    return found.size if (found := disk.stamp(file)) else 0


def hunks(top: Path, base: str, renames: Mapping[str, str]) -> dict[str, list[Hunk]]:
    """Returns the hunks from a commit to the disk. `renames` maps each file's path to its old one, or to nothing."""
    groups = list(pathspec_groups(path for path, old_path in renames.items() if not old_path))
    if renamed := [name for pair in renames.items() if all(pair) for name in pair]:
        groups.append(pathspecs(renamed))  # Git must see both names at once
    found = {}
    for paths in groups:
        output = runner.run(top, "diff", *HUNK_OPTIONS, "--find-renames", base, "--", *paths).stdout
        for file in patches.parse(output):
            if file.path in renames and not file.is_deleted:
                found[file.path] = file.hunks()
    return found


def blobs_on_disk(top: Path, paths: Iterable[str]) -> dict[str, str]:
    """Returns the hash that each path would have if it were committed now. One that cannot be read has none."""
    blobs, files = {}, []
    for path in paths:
        if os.path.islink(top / path):
            target = os.fsencode(os.readlink(top / path))
            blobs[path] = runner.run(top, "hash-object", "--stdin", stdin=target).stdout.decode().strip()
        elif os.path.isfile(top / path) and os.access(top / path, os.R_OK):
            files.append(path)
        elif git.is_worktree_top(top / path):
            blobs[path] = git.object_id(top / path, "HEAD")
    for group in pathspec_groups(files):
        blobs |= zip(group, git.answer(top, "hash-object", "--", *group).split(), strict=True)
    return blobs


def hunks_from_blob(top: Path, blob: str, path: str) -> list[Hunk]:
    """Returns the hunks from a blob to a file on disk, even one that Git was told to assume unchanged."""
    output = runner.run(top, "diff", *HUNK_OPTIONS, blob, "--", path).stdout
    return [hunk for file in patches.parse(output) for hunk in file.hunks()]


def first_file_with(top: Path, old: str, new: str, text: str, *, ignores_case: bool) -> str:
    """Returns the first file in which the text was added or removed, or nothing."""
    options = ("-z", "--name-only", "--find-renames", *pickaxe_options(text, ignores_case=ignores_case))
    return os.fsdecode(runner.run(top, "diff", *options, old or git.empty_tree(top), new, "--").stdout).split("\0")[0]


def old_lines(changes: Iterable[Hunk], line: int) -> range:
    """Returns where a line was before these changes, or the lines that it replaced: none if it was added."""
    shift = 0
    for hunk in changes:
        if line in hunk.new:
            at = line - hunk.new.start
            return hunk.old[at : at + 1] if len(hunk.old) == len(hunk.new) else hunk.old
        if hunk.new.stop <= line:
            shift = hunk.old.stop - hunk.new.stop
    return range(line + shift, line + shift + 1)


def pathspecs(paths: Collection[str]) -> list[str]:
    """Returns the paths to narrow a command to, or none if they are too many for one command line."""
    return sorted(paths) if sum(len(path) + 1 for path in paths) <= MAX_PATHSPEC_CHARACTERS else []


def pathspec_groups(paths: Iterable[str]) -> Iterator[list[str]]:
    """Splits the paths into groups that each fit one command line."""
    group: list[str] = []
    length = 0
    for path in paths:
        if group and length + len(path) >= MAX_PATHSPEC_CHARACTERS:
            yield group
            group, length = [], 0
        group.append(path)
        length += len(path) + 1
    if group:
        yield group


def _holds_blob(top: Path, path: str, blob: str) -> bool:
    """Tells whether a file on disk equals a blob. A large file is read only if it has the blob's size."""
    size = _size(top / path)
    if size > MAX_DIFFED_BYTES and size != int(runner.run(top, "cat-file", "-s", blob).stdout):
        return False
    return git.blob_on_disk(top, path) == blob


def _compare(top: Path, arguments: list[str]) -> tuple[Differences, list[_RawEntry]]:
    command = ("diff", "-z", "--raw", "--no-abbrev")
    try:
        counting = runner.run(top, *command, "--numstat", "--find-renames", *arguments, binary_above=MAX_DIFFED_BYTES)
        output, has_counts = counting.stdout, True
    except NotFetched:
        output, has_counts = runner.run(top, *command, "--find-renames=100%", *arguments).stdout, False
    entries, counts = _parse_raw(output)
    uncounted = (0, 0) if has_counts else (None, None)
    files = {each.path: FileChange(each.letter, *counts.get(each.path, uncounted), each.old_path) for each in entries}
    return Differences(files, _versions(entries), has_counts), entries


def _parse_raw(output: bytes) -> tuple[list[_RawEntry], dict[str, tuple[int | None, int | None]]]:
    """Parses what `--raw` and `--numstat` print."""
    entries = []
    counts: dict[str, tuple[int | None, int | None]] = {}
    fields: Iterator[str] = iter(os.fsdecode(output).split("\0")[:-1])
    for field in fields:
        if field.startswith(":"):
            old_mode, mode, old_blob, blob, status = field[1:].split(" ")
            old_path = next(fields) if status[0] == "R" else ""
            entries.append(_RawEntry(next(fields), old_path, status[0], old_blob, blob, old_mode, mode))
        else:
            added, removed, path = field.split("\t", 2)
            if not path:
                _, path = next(fields), next(fields)
            counts[path] = (None, None) if added == "-" else (int(added), int(removed))
    return entries, counts


def pickaxe_options(text: str, *, ignores_case: bool) -> list[str]:
    """Returns the options that select changes which add or remove a text.

    The text is joined to `-S`, since on its own a text such as `--` would be read as an option.
    """
    if not ignores_case:
        return [f"-S{text}"]
    if text.isascii():
        return ["--regexp-ignore-case", f"-S{text}"]
    # Git knows the case of other letters only in some locales and builds, so each is spelled out.
    return ["--regexp-ignore-case", "--pickaxe-regex", f"-S{''.join(map(_in_any_case, text))}"]


def _in_any_case(character: str) -> str:
    if character.isascii():
        return f"\\{character}" if character in REGEX_SIGNS else character
    return f"({'|'.join(re.findall(character, _all_characters(), re.IGNORECASE) or [character])})"


@cache
def _all_characters() -> str:
    return "".join(map(chr, range(LAST_CASED_LETTER + 1)))
