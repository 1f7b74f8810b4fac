"""The second query, which keeps the rows of any search whose path or text matches it."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from fff_tui.match.paths import FileMatcher
from fff_tui.query.filters import PathTest, is_about_hunks, is_about_ticks, path_test
from fff_tui.query.options import Options, QueryError
from fff_tui.query.parsing import parse_query
from fff_tui.runtime.tasks import select
from fff_tui.sources.listing import Listing, Report, RowStream, Search, Wrapper
from fff_tui.sources.scope import resolve_filters


class Narrowed(Wrapper):
    def __init__(self, inner: Search) -> None:
        super().__init__(inner.context, inner)
        request, self._workspace = self.context.request, self.context.project.workspace
        self._query = parse_query(
            request.narrow, Options(verbatim=request.options.verbatim), self._workspace.has_folder
        )
        of_review = (each for each in self._query.filters if is_about_hunks(each) or is_about_ticks(each))
        if refused := [*of_review, *self._query.terms]:
            raise QueryError(f"{refused[0]} works only in the first query.")
        self._matcher = FileMatcher(self._query.text)
        self._states: dict[str, str] = {}
        self._passes: PathTest = lambda path: False

    async def run(self, report: Report) -> None:
        await self._resolve_filters()
        await self._inner.run(report)

    def listing(self) -> Listing:
        inner, passes, matcher = self._inner.listing(), self._passes, self._matcher

        async def read(keys: Sequence[Any]) -> RowStream:
            async with aclosing(inner.read(keys)) as batches:
                async for rows in batches:
                    yield await select(lambda row: passes(row.path) and matcher.matches_line(row.path, row.text), rows)

        return replace(
            inner,
            read=read,
            total=None,
            file_count=None,
            line_counts=None,
            filters=[*inner.filters, *self._query.filters],
            path_spans=lambda row: inner.path_spans(row) + matcher.spans(row.path),
            # The inner search's best row may not be among those that are kept.
            settled=0,
            has_likely_top=inner.settled == len(inner.keys) > 0,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        has_changed, states = await self._inner.apply_changes(paths), self._states
        await self._resolve_filters()
        return has_changed or (self._query.asks_git and self._states != states)

    async def _resolve_filters(self) -> None:
        workspace = self._workspace
        self._states = (await (workspace.exact() if self._query.asks_git else workspace.snapshot())).states
        self._passes = path_test((await resolve_filters(self.context, self._query.filters)).filters, self._states)
