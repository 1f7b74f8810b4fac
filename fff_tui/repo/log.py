"""Streams commits from `git log`."""

import asyncio
import os
import re
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import differences, runner

# No path or content can imitate this, so it shows where a commit starts.
MARKER = os.urandom(4).hex().encode()
FORMAT = f"--format=%x00{MARKER.decode()}%H %h %at%x00%n%aN%n%s%n%b%n"
FIELDS_AT_ONCE = 1000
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


async def entries(
    walk: Walk, passes: Callable[[str], bool] | None, on_progress: Callable[[str], None]
) -> AsyncGenerator[list[Entry]]:
    """In Git's order, in small batches. With `passes`, only the commits that change a file that does."""
    if not walk.revisions:
        return
    async with aclosing(_runs(walk, on_progress)) as runs:
        async for revisions in runs:
            parser = _Parser(walk, passes)
            command = ("log", "-z", FORMAT, *_options(walk, has_test=bool(passes)), *revisions, "--", *_paths(walk))
            async with aclosing(_fields(walk.top, command, b"\0")) as batches:
                async for fields in batches:
                    yield parser.take(fields)
            yield parser.finish()


def _options(walk: Walk, *, has_test: bool) -> list[str]:
    options = [f"-S{walk.code}"] if walk.code else []  # on its own, a text such as `--` would be read as an option
    if walk.ignores_case:
        options.append("--regexp-ignore-case")
    if walk.lines:
        lines = f"{walk.lines[0]},{walk.lines[-1]}:{walk.file}"
        return [*options, "--find-renames", *differences.PREFIXES, "-L", lines]
    if walk.file:
        return [*options, "--find-renames", "--follow", "--name-status"]
    if has_test:
        options += ["--name-status", "--full-history"]
    if walk.code:
        return [*options, "--find-renames"]
    # With `-c`, a merge changes the files that differ from all of its parents.
    return [*options, "--no-renames", "-c"] if has_test else options


def _paths(walk: Walk) -> tuple[str, ...]:
    if walk.lines:
        return ()
    return (walk.file,) if walk.file else walk.within


async def _runs(walk: Walk, on_progress: Callable[[str], None]) -> AsyncGenerator[tuple[str, ...]]:
    """The revisions of each `git log` to run. `-S` is silent between matches, so it gets a few commits at a time."""
    if walk.file or not walk.code:
        yield walk.revisions
        return
    waiting: list[bytes] = []
    size = FIRST_RUN_COMMITS
    command = ("rev-list", "--timestamp", "--no-merges", "--full-history", *walk.revisions, "--", *walk.within)
    async with aclosing(_fields(walk.top, command, b"\n")) as batches:
        is_open = True
        while is_open or waiting:
            if is_open and len(waiting) < size:
                more = await anext(batches, None)
                waiting += more or ()
                is_open = more is not None
                continue
            run, waiting, size = [line.decode().split(" ") for line in waiting[:size]], waiting[size:], RUN_COMMITS
            yield ("--no-walk=unsorted", *(commit for _, commit in run))
            on_progress(f"searched back to {time.strftime('%Y-%m', time.gmtime(seconds(run[-1][0])))}")


def seconds(timestamp: str) -> int:
    """A commit's date can be missing, or beyond any calendar."""
    return int(timestamp) if timestamp.isdecimal() and len(timestamp) <= len(str(2**32)) else 0


async def _fields(top: Path, command: tuple[str, ...], end: bytes) -> AsyncGenerator[list[bytes]]:
    starting = asyncio.get_running_loop().run_in_executor(None, runner.start, top, *command)
    try:
        running = await asyncio.shield(starting)
    except asyncio.CancelledError:  # the thread goes on, and what it starts must end too
        starting.add_done_callback(_cancel_started)
        raise
    rest = b""
    async with aclosing(running.chunks()) as chunks:
        async for chunk in chunks:
            *fields, rest = (rest + chunk).split(end)
            for start in range(0, len(fields), FIELDS_AT_ONCE):
                yield fields[start : start + FIELDS_AT_ONCE]
    if rest:
        yield [rest]


def _cancel_started(starting: asyncio.Future[runner.Running]) -> None:
    if not starting.exception():
        starting.result().cancel()


class _Parser:
    """A commit is its ids, its text, and then a patch, or a status and one or two paths for each file."""

    def __init__(self, walk: Walk, passes: Callable[[str], bool] | None) -> None:
        self._walk, self._passes = walk, passes
        self._ids = b""  # of the commit whose text comes next
        self._open: Entry | None = None  # the commit that waits for its files
        self._change: list[bytes] = []
        self._name = walk.file
        self._words: set[bytes] = set()  # of the line that is followed, as the newest commit wrote it

    def take(self, fields: list[bytes]) -> list[Entry]:
        found: list[Entry] = []
        needs_files = self._walk.file or self._passes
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
            elif field and self._open and (accepted := self._accept(self._open, field)):
                found.append(accepted)
                self._open = None
        return found

    def finish(self) -> list[Entry]:
        """Git lists a merge that bears on a line without saying in which file."""
        entry, self._open, self._change = self._open, None, []
        return [entry._replace(path=self._name)] if entry and self._walk.file else []

    def _accept(self, entry: Entry, field: bytes) -> Entry | None:
        names = differences.names_in_patch(field) if self._walk.lines else self._names_in_status(field)
        if not names:
            return None
        old, new = names
        if self._walk.file:
            self._name = old or new
            line = self._line_in(field) if self._walk.lines else 0
            return entry._replace(path=new, old_path="" if old == new else old, line=line)
        return entry if self._passes and (self._passes(new) or (old != new and self._passes(old))) else None

    def _line_in(self, patch: bytes) -> int:
        """Git widens a line to all the lines that it replaced, so this is the change that is most like it."""

        def likeness(change: differences.ChangedLine) -> tuple[bool, float]:
            words = set(WORD.findall(change.text))
            return change.is_added, len(words & self._words) / max(1, len(words | self._words))

        if not (best := max(differences.changes_in_patch(patch), key=likeness, default=None)):
            return 0
        self._words = self._words or set(WORD.findall(best.text))
        return best.number

    def _names_in_status(self, field: bytes) -> tuple[str, str] | None:
        self._change.append(field)
        status, *paths = self._change
        if len(paths) < (2 if status.lstrip().startswith((b"R", b"C")) else 1):
            return None
        self._change = []
        return os.fsdecode(paths[0]), os.fsdecode(paths[-1])
