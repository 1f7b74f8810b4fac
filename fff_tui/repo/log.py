"""Streams commits from `git log`."""

import os
import re
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import blame, differences, merges, patches, streaming
from fff_tui.repo.file_history import FileHistory, Step
from fff_tui.repo.records import seconds

# No path or content can imitate this, so it shows where a commit starts.
MARKER = os.urandom(4).hex().encode()
FORMAT = f"--format=%x00{MARKER.decode()}%H %h %at%x00%n%aN%n%s%n%b%n"
# The first commits are searched in small runs, so that there is progress to show at once.
FIRST_RUN_COMMITS = 100
RUN_COMMITS = 450
WORD = re.compile(rb"\w+")


class Walk(NamedTuple):
    """Which commits to list. It names commits by their hashes, so its answer never changes."""

    top: Path
    revisions: tuple[str, ...]
    file: str = ""  # followed across renames
    lines: range | None = None  # of that file
    code: str = ""  # only the commits that change how often this text occurs
    ignores_case: bool = False  # of `code`
    within: tuple[str, ...] = ()  # files and folders outside which no change matters


class Entry(NamedTuple):
    ids: bytes  # the hash, the short hash and the time, with spaces between them
    text: bytes  # an empty line, the author, the subject and the body
    path: str = ""  # the name of the walk's file in this commit
    old_path: str = ""  # and before it, if that is another
    line: int = 0  # of that file, where this commit changed the walk's lines


Entries = AsyncGenerator[list[Entry]]
PathTest = Callable[[str], bool]


def entries(walk: Walk, passes: PathTest | None, on_progress: Callable[[str], None]) -> Entries:
    """In Git's order, in small batches. With `passes`, only the commits that change a file that does."""
    if not walk.revisions:
        return _log(walk, passes)
    if walk.file:
        return _of_lines(walk) if walk.lines else _of_file(walk)
    return _with_code(walk, passes, on_progress) if walk.code else _log(walk, passes)


async def _log(walk: Walk, passes: PathTest | None) -> Entries:
    """One run of `git log`."""
    if not walk.revisions:
        return
    parser = _Parser(walk, passes)
    options, paths = _options(walk, has_test=bool(passes)), () if walk.lines else walk.within
    command = ("log", "-z", FORMAT, *options, *walk.revisions, "--", *paths)
    async with aclosing(streaming.fields(walk.top, *command, end=b"\0")) as batches:
        async for fields in batches:
            yield parser.take(fields)
    yield parser.finish()


def _options(walk: Walk, *, has_test: bool) -> list[str]:
    if walk.lines:
        return ["--find-renames", *patches.FORMAT_OPTIONS, "-L", f"{walk.lines[0]},{walk.lines[-1]}:{walk.file}"]
    options = ["--name-status", "--full-history"] if has_test else []
    if walk.code:
        return [*options, "--find-renames", *differences.pickaxe_options(walk.code, ignores_case=walk.ignores_case)]
    # With `-c`, a merge changes the files that differ from all of its parents.
    return [*options, "--no-renames", "-c"] if has_test else options


async def _of_lines(walk: Walk) -> Entries:
    """`git log -L`, which stops where a file was split off from another. From there, blame knows the way on."""
    listed: set[bytes] = set()
    async with aclosing(_of_lines_in_one_file(walk, listed)) as stream:
        async for found in stream:
            yield found
    assert walk.lines
    command = ("blame", "--incremental", "--root", "--no-ignore-revs-file", "-L", f"{walk.lines[0]},{walk.lines[-1]}")
    groups = blame.groups(await streaming.output(walk.top, *command, *walk.revisions, "--", walk.file))
    listed.update(group.commit.encode() for group in groups if b"\nboundary\n" in group.header)  # they are excluded
    for group in groups:
        if group.commit.encode() not in listed:
            excluded = (revision for revision in walk.revisions if revision.startswith("^"))
            rest = Walk(walk.top, (group.commit, *excluded), group.path, group.old_lines)
            async with aclosing(_of_lines_in_one_file(rest, listed)) as stream:
                async for found in stream:
                    yield found


async def _of_lines_in_one_file(walk: Walk, listed: set[bytes]) -> Entries:
    """Adds its commits to `listed`. Git names no file for a merge, so the file's own history is asked for that."""
    steps: dict[bytes, Step] = {}
    history = FileHistory(walk.top, walk.revisions, walk.file).steps()
    async with aclosing(history), aclosing(_log(walk, None)) as stream:
        async for found in stream:
            kept = []
            for entry in found:
                commit = entry.ids.partition(b" ")[0]
                while not entry.path and commit not in steps and (more := await anext(history, None)) is not None:
                    steps |= {step.commit.encode(): step for step in more}
                if not entry.path and (step := steps.get(commit)):
                    entry = entry._replace(path=step.path, old_path=step.old_path)
                if entry.path and commit not in listed:
                    listed.add(commit)
                    kept.append(entry)
            yield kept


async def _of_file(walk: Walk) -> Entries:
    async with aclosing(FileHistory(walk.top, walk.revisions, walk.file).steps()) as batches:
        async for steps in batches:
            for (path, old_path, others), group in groupby(steps, _names):
                commits = [(step.commit, step.is_merge) for step in group]
                part = walk._replace(file="", within=(path, *others))
                for start in range(0, len(commits), RUN_COMMITS):
                    async with aclosing(_among(commits[start : start + RUN_COMMITS], part, None)) as stream:
                        async for found in stream:
                            yield [entry._replace(path=path, old_path=old_path) for entry in found]


def _names(step: Step) -> tuple[str, str, set[str]]:
    return step.path, step.old_path, set(filter(None, step.old_paths))


async def _with_code(walk: Walk, passes: PathTest | None, on_progress: Callable[[str], None]) -> Entries:
    """`-S` is silent between matches, so it gets a few commits at a time."""
    waiting: list[bytes] = []
    size = FIRST_RUN_COMMITS
    command = ("log", "--format=%ct %H %P", "--full-history", *walk.revisions, "--", *walk.within)
    async with aclosing(streaming.fields(walk.top, *command, end=b"\n")) as batches:
        is_open = True
        while is_open or waiting:
            if is_open and len(waiting) < size:
                more = await anext(batches, None)
                waiting += more or ()
                is_open = more is not None
                continue
            run, waiting, size = [line.decode().split(" ") for line in waiting[:size]], waiting[size:], RUN_COMMITS
            commits = [(commit, len(parents) > 1) for _, commit, *parents in run]
            async with aclosing(_among(commits, walk, passes)) as stream:
                async for found in stream:
                    yield found
            on_progress(f"searched back to {time.strftime('%Y-%m', time.gmtime(seconds(run[-1][0])))}")


async def _among(commits: Sequence[tuple[str, bool]], walk: Walk, passes: PathTest | None) -> Entries:
    """Those of the commits that add or remove the walk's code, or all if it has none. Each says if it is a merge."""
    if walk.code:
        hashes = [commit for commit, is_merge in commits if is_merge]
        own = await merges.changing_text(walk.top, hashes, walk.within, walk.code, ignores_case=walk.ignores_case)
        matching = {change.commit for change in own if not passes or passes(change.path)}
        commits = [(commit, is_merge) for commit, is_merge in commits if not is_merge or commit in matching]
    for is_decided, group in groupby(commits, lambda commit: commit[1] or not walk.code):
        run = ("--no-walk=unsorted", *(commit for commit, _ in group))
        listing = _log(Walk(walk.top, run), None) if is_decided else _log(walk._replace(revisions=run), passes)
        async with aclosing(listing):
            async for found in listing:
                yield found


class _Parser:
    """A commit is its ids, its text, and then a patch, or a status and one or two paths for each file."""

    def __init__(self, walk: Walk, passes: PathTest | None) -> None:
        self._walk, self._passes = walk, passes
        self._ids = b""  # of the commit whose text comes next
        self._open: Entry | None = None  # the commit that waits for its files
        self._change: list[bytes] = []
        self._words: set[bytes] = set()  # of the line that is followed, as the newest commit wrote it

    def take(self, fields: list[bytes]) -> list[Entry]:
        found: list[Entry] = []
        needs_files = self._walk.lines or self._passes
        accept = self._with_patch if self._walk.lines else self._if_path_passes
        for field in fields:
            if self._ids:
                entry, self._ids = Entry(self._ids, field), b""
                if needs_files:
                    self._open = entry
                else:
                    found.append(entry)
            elif field.startswith(MARKER):
                found += self.finish()
                self._ids = field[len(MARKER) :]
            elif field and self._open and (accepted := accept(self._open, field)):
                found.append(accepted)
                self._open = None
        return found

    def finish(self) -> list[Entry]:
        """Git lists a merge that bears on a line without saying in which file."""
        entry, self._open, self._change = self._open, None, []
        return [entry] if entry and self._walk.lines else []

    def _with_patch(self, entry: Entry, field: bytes) -> Entry | None:
        """Completes the entry of a line's log from its patch."""
        if not (file := next((file for file in patches.parse(field) if file.body), None)):
            return None
        return entry._replace(path=file.path, old_path=file.old_path, line=self._line_in(file))

    def _if_path_passes(self, entry: Entry, field: bytes) -> Entry | None:
        """Takes one field of `--name-status`. Returns the entry once one of its files passes the test."""
        self._change.append(field)
        status, *paths = self._change
        if len(paths) < (2 if status.lstrip().startswith((b"R", b"C")) else 1):
            return None
        self._change = []
        return entry if self._passes and any(map(self._passes, map(os.fsdecode, paths))) else None

    def _line_in(self, file: patches.FilePatch) -> int:
        """Finds the changed line that is most like the one asked for, since Git widens that to all it replaced."""

        def likeness(line: patches.PatchLine) -> tuple[bool, float]:
            sign, text, _, _ = line
            words = set(WORD.findall(text))
            return sign == b"+", len(words & self._words) / max(1, len(words | self._words))

        if not (changed := [line for line in file.lines() if line[0] in b"+-"]):
            return 0
        _, text, number, _ = max(changed, key=likeness)
        self._words = self._words or set(WORD.findall(text))
        return number
