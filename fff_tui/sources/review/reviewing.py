"""Adds the branch's changes to the rows of any source, and keeps only the changed lines for `git:hunks`."""

import asyncio
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from fff_tui.preview.loading import Subject
from fff_tui.query.filters import is_about_hunks, path_test
from fff_tui.query.options import Mode, Output
from fff_tui.repo.differences import Hunk
from fff_tui.repo.snapshot import NOT_CHECKED_OUT, Snapshot
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.review.branch import NO_COUNTS, Review, review_for, with_paths
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Advice, Effect, Inquiry, RowStream, Search
from fff_tui.sources.table import SourceModule
from fff_tui.sources.undecided import undecided
from fff_tui.text import Span, counted

ROWS_AT_ONCE = 500


async def reviewed(inquiry: Inquiry, search: Search, source: SourceModule) -> Search:
    options = inquiry.request.options
    review = await review_for(inquiry.project, search.filters, options.base)
    if options.mode is Mode.FILES or search.hint:
        return ReviewedSearch(inquiry, search, review)
    passes = path_test(with_paths(search.filters, review), (await inquiry.project.workspace.whole()).states)
    unsearched = dict.fromkeys(filter(passes, review.sparse), NOT_CHECKED_OUT)
    if not any(map(is_about_hunks, search.filters)):
        search.progress.skipped |= unsearched
        return ReviewedSearch(inquiry, search, review)
    if options.output is not Output.LINES:  # only the lines that are kept may be summed up
        request = inquiry.request._replace(options=replace(options, output=Output.LINES, context=0))
        search = await source.begin(replace(inquiry, request=request))
    hunks, uncompared = await asyncio.to_thread(review.hunks, passes)
    search.progress.skipped |= unsearched | uncompared
    return HunkSearch(inquiry, search, review, hunks)


def _nothing_differs(base: str, snapshot: Snapshot) -> str:
    if unknown := len(snapshot.uncompared) + len(snapshot.unchecked) + len(snapshot.staged_elsewhere):
        causes = (
            (snapshot.uncompared, "a filter would have to run"),
            (snapshot.unchecked, "Git was told not to check"),
            (snapshot.staged_elsewhere, "outside the sparse checkout"),
        )
        why = "; ".join(cause for paths, cause in causes if paths)
        return f"No difference from {base} is known, with {counted(unknown, 'file')} not compared ({why})."
    return f"Nothing differs from {base}. --base REV compares with another commit."


class ReviewedSearch(Search):
    """The inner search's scope already holds the right files."""

    def __init__(self, inquiry: Inquiry, inner: Search, review: Review) -> None:
        super().__init__(inquiry, inner.filters)
        self._inner, self._review = inner, review
        self.hint, self.progress, self.is_outline = inner.hint, inner.progress, inner.is_outline
        snapshot = self.workspace.latest
        assert snapshot
        self.progress.skipped |= undecided(self.filters, snapshot, review.paths)
        if review.base and not review.changes:
            self.empty_reason = _nothing_differs(review.base.name, snapshot)
        self._mirror()

    @property
    def total(self) -> int | None:
        return self._inner.total

    @property
    def file_count(self) -> int | None:
        return self._inner.file_count

    def lines_in(self, path: str) -> int | None:
        return self._inner.lines_in(path)

    async def explore(self, on_found: Callable[[], None]) -> None:
        def pass_on() -> None:
            self._mirror()
            on_found()

        await self._inner.explore(pass_on)
        self._mirror()

    def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        return self._with_changes(self._inner.rows(listed))

    def printed(self, *, in_order: bool) -> RowStream:
        return self._with_changes(self._inner.printed(in_order=in_order))

    async def follow(self, paths: set[str]) -> Effect:
        if await review_for(self.project, self.filters, self.options.base) is not self._review:
            return Effect.QUERY
        effect = await self._inner.follow(paths)
        self._mirror()
        return effect

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        # `.ignore` can hide a changed file. What Git itself ignores is part of no change.
        return await self._inner.advice(is_empty=is_empty and bool(self._review.changes))

    def path_spans(self, row: Row) -> list[Span]:
        return self._inner.path_spans(row)

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return self._inner.text_spans(row, start, end)

    def subject(self, row: Row, *, as_diff: bool) -> Subject:
        change = self._review.changes.get(row.path)
        # A row that points at no line is there for its changes, so the toggle leads to the file.
        starts_as_diff = bool(self._review.base and change and change.added is not None and not row.line)
        subject = self._inner.subject(row, as_diff=as_diff != starts_as_diff)
        inner_worktrees = self.workspace.latest.inner_worktrees if self.workspace.latest else ()
        if self._review.base and not row.path.startswith(inner_worktrees):
            subject = subject._replace(base=self._review.base.fork)
        if change and change.letter == "D":
            return subject._replace(state=".D", as_diff=True)
        if row.revision and not subject.as_diff:
            return subject._replace(revision=row.revision)
        return subject._replace(old_path=change.old_path) if change else subject

    def _mirror(self) -> None:
        inner, review = self._inner, self._review
        self.matcher, self.is_approximate, self.activity = inner.matcher, inner.is_approximate, inner.activity
        self.is_top_certain, self.preferred = inner.is_top_certain, inner.preferred
        self.chips = [f"vs {review.base.name}", *inner.chips] if review.base else [*inner.chips]
        if not review.has_counts:
            self.chips.append(NO_COUNTS)

    async def _with_changes(self, stream: RowStream) -> RowStream:
        changes, sparse = self._review.changes, self._review.sparse
        async with aclosing(stream):
            async for rows in stream:
                yield [row._replace(change=changes.get(row.path), revision=sparse.get(row.path, "")) for row in rows]


class HunkSearch(ReviewedSearch):
    """Totals need all of the inner search's rows, which come from the changed files alone."""

    def __init__(self, inquiry: Inquiry, inner: Search, review: Review, hunks: dict[str, list[Hunk]]) -> None:
        super().__init__(inquiry, inner, review)
        self._hunks = hunks
        self._rows: list[Row] | None = None
        self._total = 0
        self._lines: Counter[str] = Counter()  # has every file that is listed

    @property
    def total(self) -> int | None:
        return None if self._rows is None else self._total

    @property
    def file_count(self) -> int | None:
        is_counted = self._rows is not None and self._inner.file_count is not None
        return len(self._lines) if is_counted and self.options.output is Output.LINES else None

    def lines_in(self, path: str) -> int | None:
        return self._lines[path] or None if self._inner.lines_in(path) else None

    async def explore(self, on_found: Callable[[], None]) -> None:
        await self._inner.explore(lambda: None)
        self._rows = await self._sift(self._inner.rows())
        on_found()

    def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        async def kept() -> RowStream:
            while self._rows is None:
                yield []
            for rows in slices(self._rows, ROWS_AT_ONCE):
                yield rows

        return self._with_changes(kept())

    def printed(self, *, in_order: bool) -> RowStream:
        async def kept() -> RowStream:
            yield await self._sift(self._inner.printed(in_order=in_order))

        return self._with_changes(kept())

    async def follow(self, paths: set[str]) -> Effect:
        if (effect := await super().follow(paths)) is Effect.ROWS:
            self._rows = await self._sift(self._inner.rows(self._rows or ()))
        return effect

    async def _sift(self, stream: RowStream) -> list[Row]:
        reach = self._inner.options.context
        async with aclosing(stream):
            near = [row async for rows in stream for row in rows if self._is_changed(row, reach)]
        kept = await gather(
            [row for row in rows if row.kind is not Kind.CONTEXT and self._is_changed(row, 0)]
            for rows in slices(near, ROWS_AT_ONCE)
        )
        self._lines = Counter(dict.fromkeys((row.path for row in kept), 0))
        self._lines.update(row.path for row in kept if row.kind is not Kind.FILE)
        if self.options.output is not Output.LINES:
            kept = self._summed_up(kept)
        self._total = len(kept)
        self._mirror()
        return await _with_context(kept, near, reach) if reach else kept

    def _is_changed(self, row: Row, reach: int) -> bool:
        """Whether it is, or with a reach whether a line that near to it is. Removing lines changes a definition."""
        change = self._review.changes.get(row.path)
        if row.kind is Kind.FILE or (change and change.letter == "A"):
            return True
        first, last = row.line - reach, row.line + reach
        if row.kind is Kind.SYMBOL and row.definition:
            first, last = row.definition.line, row.definition.last_line
        hunks = self._hunks.get(row.path, [])
        at = bisect_right(hunks, first, key=lambda hunk: hunk.new.stop)
        return at < len(hunks) and hunks[at].new.start <= last

    def _summed_up(self, rows: list[Row]) -> list[Row]:
        is_counted = self.options.output is Output.COUNT
        summed: dict[object, Row] = {}
        for row in rows:
            if row.kind is Kind.MATCH:
                matches = self._lines[row.path] if is_counted else 0
                summed.setdefault(row.path, row._replace(kind=Kind.FILE, matches=matches))
            elif row.kind is not Kind.FILE:
                summed[row] = row
            elif not is_counted:
                summed.setdefault(row.path, row)
        return list(summed.values())


async def _with_context(kept: list[Row], near: list[Row], reach: int) -> list[Row]:
    """A match on a line that did not change is only context."""
    matches = {(row.path, row.line) for row in kept if row.kind is Kind.MATCH}

    def shown(row: Row) -> Row | None:
        if row.kind not in (Kind.MATCH, Kind.CONTEXT):
            return row if row in others else None
        if (row.path, row.line) in matches:
            return row
        is_near = any((row.path, line) in matches for line in range(row.line - reach, row.line + reach + 1))
        return Row(row.path, Kind.CONTEXT, line=row.line, text=row.text) if is_near else None

    others = {row for row in kept if row.kind is not Kind.MATCH}
    return await gather(list(filter(None, map(shown, rows))) for rows in slices(near, ROWS_AT_ONCE))
