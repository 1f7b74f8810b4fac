"""Streams commits from `git log`."""

import os
import re
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import blame, differences, merges, patches, runner
from fff_tui.repo.file_history import FileCommit, FileHistory
from fff_tui.repo.git import seconds

# No path or content can imitate this, so it shows where a commit starts.
MARKER = os.urandom(4).hex().encode()
FORMAT = f"--format=%x00{MARKER.decode()}%H %h %at %ct %aE%x00%n%aN%n%s%n%b%n"
# The first commits are searched in small runs, so that there is progress to show at once.
FIRST_RUN_COMMITS = 100
RUN_COMMITS = 450
WORD = re.compile(rb"\w+")


class Walk(NamedTuple):
    """Which commits to list. Unless it starts from all branches, it names commits by hash, and never changes."""

    top: Path
    revisions: tuple[str, ...]
    file: str = ""  # under every name that it has had
    lines: range | None = None  # of that file
    code: str = ""  # only the commits that change how often this text occurs
    ignores_case: bool = False  # of `code`
    within: tuple[str, ...] = ()  # files and folders outside which no change matters
    since: int = 0  # Git need not go back beyond this time

    @property
    def bounds(self) -> tuple[str, ...]:
        return (f"--max-age={self.since}", *self.revisions) if self.since else self.revisions


class LogEntry(NamedTuple):
    ids: bytes  # the hash, the short hash, when it was written and committed, and the author's address
    text: bytes  # an empty line, the author, the subject and the body
    path: str = ""  # the name of the walk's file in this commit
    old_path: str = ""  # and before it, if that is another
    line: int = 0  # of that file, where this commit changed the walk's lines


Entries = AsyncGenerator[list[LogEntry]]
PathTest = Callable[[str], bool]


def entries(walk: Walk, passes: PathTest | None, on_progress: Callable[[str], None]) -> Entries:
    """Yields commits in Git's order, in small batches. With `passes`, only those that change a file that passes."""
    if not walk.revisions:
        return _log(walk, passes)
    if walk.file:
        return _line_log(walk) if walk.lines else _file_log(walk)
    return _code_log(walk, passes, on_progress) if walk.code else _log(walk, passes)


async def _log(walk: Walk, passes: PathTest | None) -> Entries:
    """Runs `git log` once."""
    if not walk.revisions:
        return
    parser = _LogParser(walk, passes)
    paths = () if walk.lines else walk.within
    command = ("log", "-z", FORMAT, *_options(walk, has_test=bool(passes)), *walk.bounds, "--", *paths)
    async with aclosing(runner.read_fields(walk.top, *command, end=b"\0")) as batches:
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


async def _line_log(walk: Walk) -> Entries:
    """Lists the commits of some lines. Where `git log -L` stops at a split file, blame finds the way on."""
    listed: set[bytes] = set()
    async with aclosing(_line_log_in_one_file(walk, listed)) as stream:
        async for found in stream:
            yield found
    assert walk.lines
    command = ("blame", "--incremental", "--root", "--no-ignore-revs-file", "-L", f"{walk.lines[0]},{walk.lines[-1]}")
    groups = blame.parse_groups(await runner.read_output(walk.top, *command, *walk.revisions, "--", walk.file))
    listed.update(group.commit.encode() for group in groups if b"\nboundary\n" in group.header)  # they are excluded
    for group in groups:
        if group.commit.encode() not in listed:
            excluded = (revision for revision in walk.revisions if revision.startswith("^"))
            rest = Walk(walk.top, (group.commit, *excluded), group.path, group.old_lines)
            async with aclosing(_line_log_in_one_file(rest, listed)) as stream:
                async for found in stream:
                    yield found


async def _line_log_in_one_file(walk: Walk, listed: set[bytes]) -> Entries:
    """Runs `git log -L`, and adds its commits to `listed`."""
    history = FileHistory(walk.top, walk.revisions, walk.file).commits()
    names: dict[bytes, tuple[str, str]] = {}

    async def names_in(merge: bytes) -> tuple[str, str]:
        """Looks up the file's new and old name in its history, since Git prints none for a merge."""
        while merge not in names and (more := await anext(history, None)) is not None:
            names.update({each.commit.encode(): (each.path, each.old_path) for each in more})
        return names.get(merge, ("", ""))

    async with aclosing(history), aclosing(_log(walk, None)) as stream:
        async for found in stream:
            kept = []
            for entry in found:
                commit = entry.ids.partition(b" ")[0]
                if not entry.path:
                    path, old_path = await names_in(commit)
                    entry = entry._replace(path=path, old_path=old_path)
                if entry.path and commit not in listed:
                    listed.add(commit)
                    kept.append(entry)
            yield kept


async def _file_log(walk: Walk) -> Entries:
    async with aclosing(FileHistory(walk.top, walk.revisions, walk.file).commits()) as batches:
        async for file_commits in batches:
            for (path, old_path, others), group in groupby(file_commits, _names):
                commits = [(each.commit, each.is_merge) for each in group]
                part = walk._replace(file="", within=(path, *others))
                for start in range(0, len(commits), RUN_COMMITS):
                    async with aclosing(_log_among(commits[start : start + RUN_COMMITS], part, None)) as stream:
                        async for found in stream:
                            yield [entry._replace(path=path, old_path=old_path) for entry in found]


def _names(commit: FileCommit) -> tuple[str, str, set[str]]:
    return commit.path, commit.old_path, set(filter(None, commit.old_paths))


async def _code_log(walk: Walk, passes: PathTest | None, on_progress: Callable[[str], None]) -> Entries:
    """Lists the commits that add or remove a text. `-S` is silent between matches, so it gets a few at a time."""
    async with aclosing(_runs_of_commits(walk)) as runs:
        async for lines in runs:
            run = [line.decode().split(" ") for line in lines]
            commits = [(commit, len(parents) > 1) for _, commit, *parents in run]
            async with aclosing(_log_among(commits, walk, passes)) as stream:
                async for found in stream:
                    yield found
            on_progress(f"searched back to {time.strftime('%Y-%m', time.gmtime(seconds(run[-1][0])))}")


async def _runs_of_commits(walk: Walk) -> AsyncGenerator[list[bytes]]:
    """Yields the commits in runs. Each is a line with its time, its hash and its parents."""
    waiting: list[bytes] = []
    size = FIRST_RUN_COMMITS
    command = ("log", "--format=%ct %H %P", "--full-history", *walk.bounds, "--", *walk.within)
    async with aclosing(runner.read_fields(walk.top, *command, end=b"\n")) as batches:
        async for lines in batches:
            waiting += lines
            while len(waiting) >= size:
                yield waiting[:size]
                waiting, size = waiting[size:], RUN_COMMITS
    if waiting:
        yield waiting


async def _log_among(commits: Sequence[tuple[str, bool]], walk: Walk, passes: PathTest | None) -> Entries:
    """Lists the commits that add or remove the walk's code, or all if it has none. Each says if it is a merge."""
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


class _LogParser:
    """Parses `git log -z`. A commit is its ids, its text, and then a patch, or each file's status and paths."""

    def __init__(self, walk: Walk, passes: PathTest | None) -> None:
        self._walk, self._passes = walk, passes
        self._ids = b""  # of the commit whose text comes next
        self._open: LogEntry | None = None  # the commit that waits for its files
        self._change: list[bytes] = []
        self._words: set[bytes] = set()  # of the line asked for, as the newest commit wrote it

    def take(self, fields: list[bytes]) -> list[LogEntry]:
        found: list[LogEntry] = []
        needs_files = self._walk.lines or self._passes
        accept = self._with_patch if self._walk.lines else self._if_path_passes
        for field in fields:
            if self._ids:
                entry, self._ids = LogEntry(self._ids, field), b""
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

    def finish(self) -> list[LogEntry]:
        """Ends the open commit. A line's log keeps it, since Git lists a merge there without a patch."""
        entry, self._open, self._change = self._open, None, []
        return [entry] if entry and self._walk.lines else []

    def _with_patch(self, entry: LogEntry, field: bytes) -> LogEntry | None:
        """Completes the entry of a line's log from its patch."""
        if not (file := next((file for file in patches.parse(field) if file.body), None)):
            return None
        return entry._replace(path=file.path, old_path=file.old_path, line=self._line_in(file))

    def _if_path_passes(self, entry: LogEntry, field: bytes) -> LogEntry | None:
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

        if not (changed := file.changed_lines()):
            return 0
        _, text, number, _ = max(changed, key=likeness)
        self._words = self._words or set(WORD.findall(text))
        return number
