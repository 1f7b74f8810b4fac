"""The source of commits: all of them, or those of some paths, a file, a line or a piece of code."""

import asyncio
import time
from array import array
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.messages import Block, MessageMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import (
    DELETED,
    WHOLE_ROOT,
    Filter,
    is_about_branch,
    is_about_deleted,
    needs_states,
    path_test,
)
from fff_tui.query.options import Case, QueryError
from fff_tui.query.parsing import CODE_PREFIX, Query
from fff_tui.repo import content_filters, differences, disk, git, revisions
from fff_tui.repo.log import Walk
from fff_tui.runtime.slicing import load_module, pause
from fff_tui.sources.commits.logs import Logs
from fff_tui.sources.review.branch import Reviews, Revisions
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import OLDER_COMMITS, Effect, Hint, Inquiry, RowStream, Search
from fff_tui.text import Span

SLICE_SECONDS = 0.004
SHALLOW = {OLDER_COMMITS: "This clone is shallow, and nothing is ever fetched"}


class Plan(NamedTuple):
    """All that decides which commits are searched."""

    walk: Walk
    filters: tuple[Filter, ...]  # one of a commit's files must pass them
    states: tuple[tuple[str, str], ...]  # Git's, if a filter asks for them
    chips: tuple[str, ...]
    cut_off: disk.Stamp | None  # in a shallow clone, tells its present depth from another
    empty_reason: str


class Found(NamedTuple):
    block: Block
    indexes: Sequence[int]
    is_approximate: bool


async def begin(inquiry: Inquiry) -> Search:
    if inquiry.request.options.commit:
        files: Search = await (await load_module("fff_tui.sources.commits.commit_files")).begin(inquiry)
        return files
    query = inquiry.parse()
    if query.code == "":
        return Hint(inquiry, "Type the text that was added or removed.", query.filters)
    return CommitSearch(inquiry, query, await _plan(inquiry, query))


class CommitSearch(Search):
    """The exact matches in Git's order, then those with typos. Rows are only ever added at the end."""

    def __init__(self, inquiry: Inquiry, query: Query, plan: Plan) -> None:
        super().__init__(inquiry, [_with_line(each, inquiry.request.options.line) for each in query.filters])
        self.chips += plan.chips
        self.empty_reason = plan.empty_reason
        self.progress.skipped = dict(SHALLOW) if plan.cut_off else {}
        self._query, self._plan = query, plan
        self._words = MessageMatcher(query.text, keep_case=self.options.case is Case.SENSITIVE)
        self._prefix = prefix_of(plan.walk.top, self.project.root.path)
        self._found: list[Found] = []
        self._old_paths: dict[str, str] = {}  # by commit
        self._lines: dict[str, int] = {}
        self._total: int | None = None

    @property
    def total(self) -> int | None:
        return self._total

    async def explore(self, on_found: Callable[[], None]) -> None:
        try:
            async with aclosing(self._find(on_found, always_typos=True)) as stream:
                async for found in stream:
                    self._found.append(found)
                    self.is_top_certain = True
                    on_found()
        except UserError as error:
            if not self._found:
                raise
            self.progress.skipped[OLDER_COMMITS] = str(
                error
            )  # a failed list would lose the rows that are not loaded yet
        self._total = sum(len(found.indexes) for found in self._found)
        on_found()

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        sent = 0
        while sent < len(self._found) or self._total is None:
            if sent < len(self._found):
                yield self._as_rows(self._found[sent])
                sent += 1
            else:
                yield []

    async def printed(self, *, in_order: bool) -> RowStream:
        async with aclosing(self._find(lambda: None, always_typos=False)) as stream:
            async for found in stream:
                yield self._as_rows(found)

    async def follow(self, paths: set[str]) -> Effect:
        return Effect.NONE if await _plan(self.inquiry, self._query) == self._plan else Effect.QUERY

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return [span for span in self._words.spans(row.text) if span[0] < end and start < span[1]]

    def subject(self, row: Row, *, as_diff: bool) -> Subject:
        walk, path = self._plan.walk, row.path.removeprefix(self._prefix)
        subject = Subject(walk.top, path, "", not (path and as_diff), row.revision, sought=walk.code)
        return subject._replace(old_path=self._old_paths.get(row.revision, ""), line=self._lines.get(row.revision, 0))

    async def _find(self, on_progress: Callable[[], None], *, always_typos: bool) -> AsyncGenerator[Found]:
        walk, filters, states, _, cut_off, _ = self._plan
        passes = path_test(filters, dict(states)) if filters else None
        log = self.project.part(Logs).get(walk, passes, (filters, states, cut_off))
        self._lines = log.lines

        def note_progress() -> None:
            self.activity = log.activity
            on_progress()

        has_exact, pause_at = False, time.monotonic() + SLICE_SECONDS
        try:
            for is_approximate in (False, True):
                if is_approximate:
                    if not self._words.allows_typos or (has_exact and not always_typos):
                        return
                    await load_module("rapidfuzz")
                match = self._words.approximate if is_approximate else self._words.exact
                async with aclosing(log.blocks(note_progress)) as blocks:
                    async for block in blocks:
                        if indexes := match(block):
                            has_exact = True
                            yield Found(block, array("H", indexes), is_approximate)
                        if time.monotonic() > pause_at:
                            await pause()
                            pause_at = time.monotonic() + SLICE_SECONDS
        finally:
            self.activity = ""

    def _as_rows(self, found: Found) -> list[Row]:
        rows, (block, indexes, is_approximate) = [], found
        for index, commit in zip(indexes, block.commits(indexes), strict=True):
            path, old_path = block.names[index] if block.names else ("", "")
            if old_path:
                self._old_paths[commit.hash] = old_path
            rows.append(
                Row(
                    path and self._prefix + path,
                    Kind.COMMIT,
                    text=commit.subject,
                    is_approximate=is_approximate,
                    revision=commit.hash,
                    commit=commit,
                )
            )
        return rows


def prefix_of(top: Path, root: Path) -> str:
    return "" if top == root else f"{top.relative_to(root).as_posix()}/"


def _with_line(each: Filter, line: int) -> Filter:
    """As its chip shows it."""
    return each._replace(pattern=f"{each.pattern}:{line}") if line and each.kind == "file" else each


async def _plan(inquiry: Inquiry, query: Query) -> Plan:
    project, options = inquiry.project, inquiry.request.options
    known, root = project.part(Revisions), project.root.path
    top, file = root, ""
    if options.file and project.root.is_git:
        top, file = await asyncio.to_thread(known.remember, git.owner, root, options.file)
    head = await asyncio.to_thread(known.head, top)
    code = query.code or ""
    walk = Walk(top, (head,) if head else (), code=code, ignores_case=bool(code) and options.case is Case.IGNORE)
    cut_off, chips = revisions.shallow_stamp(top), []
    empty_reason = "" if head else "This repository has no commits yet."

    if branch := next(filter(is_about_branch, query.filters), None):
        base = await asyncio.to_thread(known.base, top, options.base)
        walk = walk._replace(revisions=(base.fork,) if branch.excludes else (head, f"^{base.tip}"))
        cut_off = cut_off if branch.excludes else None
        chips.append(f"vs {base.name}")
        if head == base.fork and not branch.excludes:
            walk, empty_reason = walk._replace(revisions=()), f"This branch has no commit that {base.name} lacks."

    filters = [each for each in query.filters if each.kind not in ("branch", "file")]
    if any(map(is_about_deleted, filters)):
        raise QueryError(f"{DELETED} lists files. For the commits of a deleted file, type its path, as in ./old.py.")
    states = (await project.workspace.exact()).states if needs_states(filters) else {}
    if not file:
        walk = walk._replace(within=_within(inquiry))
    elif head and path_test(filters, states)(options.file):
        walk, is_new, is_edited = await _of_file(inquiry, walk._replace(file=file), head)
        chips += ["the line before its uncommitted edit"] if is_edited else []
        if is_new:
            empty_reason = f"{options.file} is not committed yet."
        filters = []
    else:
        walk = walk._replace(revisions=())
    return Plan(walk, tuple(filters), tuple(states.items()), tuple(chips), cut_off, empty_reason)


def _within(inquiry: Inquiry) -> tuple[str, ...]:
    options = inquiry.request.options
    if options.only and WHOLE_ROOT not in options.only:
        return tuple(differences.pathspecs(options.only))
    return (f"{options.folder}/",) if options.folder else ()


async def _of_file(inquiry: Inquiry, walk: Walk, head: str) -> tuple[Walk, bool, bool]:
    """The file's name and the line's number are those on disk. Also: is the file new, and was the line edited?"""
    project, options = inquiry.project, inquiry.request.options
    on_disk, state = walk.file, (await project.workspace.whole()).states.get(options.file, "")
    is_new = state == git.UNTRACKED
    if "A" in state:
        change = (await project.part(Reviews).current(None)).changes.get(options.file)
        if change and change.old_path:
            walk = walk._replace(file=change.old_path.removeprefix(prefix_of(walk.top, project.root.path)))
        else:
            is_new = True
    if not options.line:
        return walk, is_new, False
    if walk.code:
        raise QueryError(f"{CODE_PREFIX} searches the commits of a file or of the repository, not those of a line.")
    hunks = [] if is_new else await asyncio.to_thread(_uncommitted_hunks, walk, head, on_disk)
    if is_new or not (lines := differences.old_lines(hunks, options.line)):
        raise UserError(f"Line {options.line} of {options.file} is not committed yet.")
    return walk._replace(lines=lines), False, any(options.line in hunk.new for hunk in hunks)


def _uncommitted_hunks(walk: Walk, head: str, on_disk: str) -> list[differences.Hunk]:
    if reason := content_filters.why_not_comparable(walk.top, on_disk):
        raise UserError(f"The commits of a line of {on_disk} are unknown. {reason}.")
    if not (blob := git.object_id(walk.top, f"{head}:{walk.file}")):
        raise UserError(f"{on_disk} is not committed yet.")
    return differences.hunks_from_blob(walk.top, blob, on_disk) if disk.stamp(walk.top / on_disk) else []
