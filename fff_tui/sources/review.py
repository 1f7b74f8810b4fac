"""Adds the branch's changes to the rows of any search, and keeps only the changed lines for `git:hunks`."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from fff_tui.preview.loading import Subject
from fff_tui.query.filters import is_about_hunks, is_about_ticks, path_test
from fff_tui.query.options import Mode, Output
from fff_tui.repo.patches import Hunk, touches
from fff_tui.repo.snapshot import WorkspaceSnapshot
from fff_tui.runtime.tasks import TimeSlice, select
from fff_tui.sources.branch import NO_COUNTS, Review
from fff_tui.sources.listing import Listing, Outdated, Report, RowStream, Search, SearchContext, Wrapper
from fff_tui.sources.rows import ContextRow, FileRow, MatchRow, Row, SymbolRow
from fff_tui.sources.table import Begin
from fff_tui.text import counted


async def reviewed(search: Search, source: Begin) -> Search:
    """Wraps a search that `source` began, and whose scope already holds only the changed files."""
    context, blank = search.context, search.listing()
    options = context.request.options
    review = await context.project.reviews.for_filters(blank.filters, options.base)
    if any(map(is_about_hunks, blank.filters)) and options.mode != Mode.FILES and not blank.prompt:
        if options.output is not Output.LINES:  # only the lines that are kept may be summed up
            search = await source(context.asking(context.request.with_options(output=Output.LINES, context=0)))
        passes = path_test(review.fill_in(blank.filters), (await context.project.workspace.whole()).states)
        search = InHunks(context, search, review, *await asyncio.to_thread(review.hunks, passes))
    return Reviewed(context, search, review)


class Reviewed(Wrapper):
    def __init__(self, context: SearchContext, inner: Search, review: Review) -> None:
        super().__init__(context, inner)
        self._review = review

    def listing(self) -> Listing:
        inner, review, snapshot = self._inner.listing(), self._review, self.context.project.workspace.latest
        assert snapshot

        async def read(keys: Sequence[Any]) -> RowStream:
            async with aclosing(inner.read(keys)) as batches:
                async for rows in batches:
                    yield list(map(self._with_change, rows))

        notes = (f"vs {review.base.name}" if review.base else "", *inner.notes, "" if review.has_counts else NO_COUNTS)
        hides_viewed = any(map(is_about_ticks, inner.filters))
        selected, empty_reason = inner.selected, review.ticks.why_none_is_left() if hides_viewed else ""
        if inner.is_in_path_order and (left := review.ticks.first_left(inner.keys)):
            selected = FileRow(left)
        if review.base and not review.changes:
            empty_reason = _nothing_differs(review.base.name, snapshot)
        return replace(
            inner,
            read=read,
            selected=selected and self._with_change(selected),
            ticks=review.ticks,
            hides_viewed=hides_viewed,
            notes=tuple(filter(None, notes)),
            empty_reason=empty_reason,
            subject=self._subject,
            # `.ignore` can hide a changed file. What Git itself ignores is part of no change.
            would_match=inner.would_match if review.changes else None,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        filters, base = self._inner.listing().filters, self.context.request.options.base
        if await self.context.project.reviews.for_filters(filters, base) is not self._review:
            raise Outdated
        return await self._inner.apply_changes(paths)

    def _with_change(self, row: Row) -> Row:
        return replace(row, change=self._review.changes.get(row.path), revision=self._review.sparse.get(row.path, ""))

    def _subject(self, row: Row, is_toggled: bool) -> Subject:
        base, change = self._review.base, self._review.changes.get(row.path)
        snapshot = self.context.project.workspace.latest
        assert snapshot
        # A row that points at no line is there for its changes, so the toggle leads to the file.
        starts_as_diff = bool(base and change and change.added is not None and not row.line)
        subject = Subject(
            self.context.project.root.path,
            row.path,
            snapshot.states.get(row.path, ""),
            as_diff=is_toggled != starts_as_diff,
            base=base.fork if base and not row.path.startswith(snapshot.inner_worktrees) else "",
        )
        if change and change.letter == "D":
            return subject._replace(state=".D", as_diff=True)
        if row.revision and not subject.as_diff:
            return subject._replace(revision=row.revision)
        return subject._replace(old_path=change.old_path) if change else subject


def _nothing_differs(base: str, snapshot: WorkspaceSnapshot) -> str:
    causes = (
        (snapshot.uncompared, "a filter would have to run"),
        (snapshot.unchecked, "Git was told not to check"),
        (snapshot.staged_elsewhere, "outside the sparse checkout"),
    )
    if unknown := sum(len(paths) for paths, _ in causes):
        why = "; ".join(cause for paths, cause in causes if paths)
        return f"No difference from {base} is known, with {counted(unknown, 'file')} not compared ({why})."
    return f"Nothing differs from {base}. --base REV compares with another commit."


class InHunks(Wrapper):
    """Keeps the rows on changed lines. For the totals it reads all rows, which come from the changed files alone."""

    def __init__(
        self,
        context: SearchContext,
        inner: Search,
        review: Review,
        hunks: dict[str, list[Hunk]],
        uncompared: dict[str, str],
    ) -> None:
        super().__init__(context, inner)
        self._review = review
        self._hunks = hunks
        self._uncompared = uncompared
        self._kept: dict[Any, list[Row]] | None = None  # by the inner search's keys

    async def run(self, report: Report) -> None:
        await self._inner.run(report)
        await self._keep_changed()

    async def apply_changes(self, paths: set[str]) -> bool:
        if has_changed := await self._inner.apply_changes(paths):
            await self._keep_changed()
        return has_changed

    def listing(self) -> Listing:
        inner, kept = self._inner.listing(), self._kept or {}
        picks = [row for rows in kept.values() for row in rows if row.is_pickable]

        async def read(keys: Sequence[Any]) -> RowStream:
            yield [row for key in keys for row in kept[key]]

        is_selected_kept = inner.selected and any(row.key == inner.selected.key for row in picks)
        return replace(
            inner,
            keys=list(kept),
            read=read,
            can_read=lambda key: False,
            settled=0,
            has_likely_top=False,
            selected=inner.selected if is_selected_kept else None,
            total=None if self._kept is None else len(picks),
            file_count=len({row.path for row in picks}),
            line_counts=Counter(row.path for row in picks if isinstance(row, MatchRow)),
            gaps=inner.gaps._replace(skipped={**inner.gaps.skipped, **self._uncompared}),
        )

    async def _keep_changed(self) -> None:
        inner, time_slice = self._inner.listing(), TimeSlice()
        output = self.context.request.options.output
        kept: dict[Any, list[Row]] = {}
        files: set[str] = set()  # where lines are summed up as their file, that file is listed once
        for key in inner.keys:
            rows = await self._changed_rows([row async for rows in inner.read([key]) for row in rows])
            if output is Output.COUNT:  # Smart's matching names have no lines to count
                rows = [row for row in rows if not isinstance(row, FileRow)]
            if rows and output is not Output.LINES and isinstance(rows[0], MatchRow | FileRow):
                summary = replace(rows[0].as_kind(FileRow), matches=len(rows) if output is Output.COUNT else 0)
                rows = [] if summary.path in files else [summary]
                files.add(summary.path)
            if rows:
                kept[key] = rows
            await time_slice.pause_if_over()
        self._kept = kept

    async def _changed_rows(self, rows: list[Row]) -> list[Row]:
        """Returns an entry's rows that have changed, with their context. A match that has not is only context."""
        changed = await select(lambda row: row.is_pickable and self._is_changed(row), rows)
        reach = self._inner.context.request.options.context
        if not (reach and changed and isinstance(changed[0], MatchRow)):
            return changed
        matches = {row.line: row for row in changed}
        near = {line for match in matches for line in range(match - reach, match + reach + 1)}
        return [matches.get(row.line) or ContextRow(row.path, row.line, row.text) for row in rows if row.line in near]

    def _is_changed(self, row: Row) -> bool:
        change = self._review.changes.get(row.path)
        if isinstance(row, FileRow) or (change and change.letter == "A"):
            return True
        # Removing lines from a definition changes it too.
        last_line = row.definition.last_line if isinstance(row, SymbolRow) and row.definition else row.line
        return touches(self._hunks.get(row.path, []), row.line, last_line)
