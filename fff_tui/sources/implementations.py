"""The source of a definition's subtypes or overrides, and of what it overrides itself."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

from fff_tui.match.file_roles import role_of
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Mode
from fff_tui.query.parsing import Query
from fff_tui.resolve.answers import Ask, Bearing, Target
from fff_tui.sources.following import may_change_meanings
from fff_tui.sources.listing import Cut, Gaps, Listing, Outdated, Report, Search, SearchContext, prompting
from fff_tui.sources.names import Name, Surveyor, resolved_name, rows_of
from fff_tui.sources.rows import GroupRow, Row
from fff_tui.sources.scope import Scope

TITLES = {Bearing.BASE: "It overrides", Bearing.IMPLEMENTATION: "Implementations"}


async def begin(context: SearchContext) -> Search:
    name = await resolved_name(context)
    if outside := name.resolution.outside:
        return prompting(context, f"{name.word} is from {outside}, outside this repository.")
    if not name.resolution.targets:
        return prompting(context, f"It is not known which {name.word} this is. Go to its definition, and ask there.")
    query = Query(Mode.SYMBOLS, name.word, option_filters(context.request.options))
    return Implementations(context, await Scope.of(context, query, is_typed=False), name)


class Implementations(Search):
    def __init__(self, context: SearchContext, scope: Scope, name: Name) -> None:
        super().__init__(context)
        self._word = name.resolution.targets[0].definition.name
        self._surveyor = Surveyor(context, scope, name, Ask.IMPLEMENTATIONS)
        self._rows: dict[Bearing, dict[Target, Row]] = {bearing: {} for bearing in TITLES}
        self._is_done = False

    async def run(self, report: Report) -> None:
        async with aclosing(self._surveyor.surveys([self._word])) as surveys:
            async for _, _, survey in surveys:
                for bearing, target in survey.relatives:
                    (row,) = await asyncio.to_thread(rows_of, self.context, [target])
                    self._rows[bearing][target] = row
                    await report(0)
        self._is_done = True

    def listing(self) -> Listing:
        rows: list[Row] = []
        for bearing, found in self._rows.items():
            if found and self._rows[Bearing.BASE] and not self.context.request.is_tree:
                rows.append(GroupRow(text=TITLES[bearing], matches=len(found), is_open=True))
            rows += sorted(found.values(), key=lambda row: (role_of(row.path), row.path, row.line, row.start))
        listing = self.context.blank().with_rows(rows)
        return replace(
            listing,
            total=listing.total if self._is_done else None,
            has_own_order=True,
            gaps=Gaps(self._surveyor.unreadable, cut=Cut.LIKELIEST if self._surveyor.is_cut else None),
            empty_reason=f"Nothing here extends, implements or overrides {self._word}.",
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        if may_change_meanings(paths):
            raise Outdated
        return False
