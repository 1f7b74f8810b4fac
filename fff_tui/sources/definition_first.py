"""Finds the definition of the name that a text search is for, so that its file can lead the list."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from fff_tui.match.lines import Matcher
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.query.options import Case, Output
from fff_tui.repo import disk
from fff_tui.sources.definition_order import RankedDefinition
from fff_tui.sources.definition_prefilter import (
    COMMON_NAME_FILES,
    DefinitionPrefilter,
    FileToParse,
    literal_pattern,
    public_headers,
)
from fff_tui.sources.definitions import DefinitionFinder
from fff_tui.sources.listing import Ranking, SearchContext
from fff_tui.sources.rows import MatchRow, Row, SymbolRow
from fff_tui.sources.scope import Scope

SHAPED_BYTES = 2 * disk.MIB  # of the files with a line that looks like a definition
OTHER_BYTES = disk.MIB // 2  # of the rest, where those had no convincing one
OTHER_FILES = 200  # the likeliest of the rest; no more are read


class DefinitionFirst:
    """Chooses the leading definition. For `Class.method`, seldom written so, it also tries the class's files."""

    def __init__(self, context: SearchContext, scope: Scope, matcher: Matcher, name: str) -> None:
        request = context.request
        keep_case = request.options.case is Case.SENSITIVE or not matcher.pattern.ignores_case
        self.found: list[RankedDefinition] = []  # best first
        self.leading: Row | None = None  # a `SymbolRow` if its line does not match
        self._scope = scope
        self._matcher = matcher
        self._finder = DefinitionFinder(context, scope, name, keep_case=keep_case, least=NameTier.ANY_CASE)
        may_add_row = request.policy.has_extras and request.options.output is Output.LINES
        self._class = name[: -len(self._finder.query.name)].rstrip(".:") if may_add_row else ""
        self.reads_other_files = self._class[:1].isupper()
        self._files_of_class: set[str] | None = None
        self._looked_at = 0
        self._early_bytes_left: float = SHAPED_BYTES
        self._shapes: dict[str, list[FileToParse]] = {}  # what the prefilter said of each file
        self.defining: dict[str, dict[int, Row]] = {}  # by path and line

    @cached_property
    def _prefilter(self) -> DefinitionPrefilter:
        return self._finder.prefilter(NameTier.ANY_CASE)

    async def look_early(self, paths: list[str]) -> bool:
        """Parses matching files while others are still being counted. Says whether a better definition came."""
        before, was_rare = self.leading, self._looked_at <= COMMON_NAME_FILES
        self._looked_at += len(paths)
        if was_rare and self._looked_at > COMMON_NAME_FILES:
            paths = paths + public_headers(self._scope)
        if paths and self._early_bytes_left > 0:
            self._early_bytes_left = (
                await self._finder.parse(self._shaped(paths), budget=self._early_bytes_left)
            ).bytes_left
            self._choose(self._finder.parsed)
        return self.leading != before

    async def settle(self, matching: Collection[str], changed: Collection[str]) -> None:
        """Chooses among all the files. So that timing plays no part, those parsed early get no advantage."""
        finder = self._finder
        finder.forget(changed)
        self._shapes = {path: shape for path, shape in self._shapes.items() if path not in changed}
        paths = await finder.likeliest_first({*matching, *await self._other_files(changed)})
        chosen = (await finder.parse(self._shaped(paths), budget=SHAPED_BYTES)).paths
        await finder.rank_anew()
        best = self._choose(chosen)
        if not (best and finder.is_convincing(best)):
            others = [path for path in paths if path not in chosen][:OTHER_FILES]
            chosen |= (await finder.parse(self._prefilter.possible(others), budget=OTHER_BYTES)).paths
            await finder.rank_anew()
            self._choose(chosen)

    def ranking(self, row: Row) -> Ranking:
        return self._finder.ranking(row)

    def add_to(self, path: str, rows: list[Row]) -> list[Row]:
        """Gives a file's rows their definitions, and adds the leading one if its line does not match."""
        defining = self.defining.get(path, {})
        rows = [replace(row, definition=defining[row.line].definition) if row.line in defining else row for row in rows]
        if isinstance(added := self.leading, SymbolRow) and added.path == path:
            rows = sorted([added, *(row for row in rows if row.line != added.line)], key=lambda row: row.line)
        return rows

    def _shaped(self, paths: list[str]) -> Iterator[list[FileToParse]]:
        for path in paths:
            if (shape := self._shapes.get(path)) is None:
                shape = self._shapes[path] = next(self._prefilter.shaped([path]), [])
            yield shape

    async def _other_files(self, changed: Collection[str]) -> list[str]:
        if not self.reads_other_files:
            return []
        if self._files_of_class is None:
            pages = self._scope.candidates(literal_pattern(SymbolQuery(self._class).name, keep_case=True))
            self._files_of_class = {path async for page in pages for path in page}
        self._files_of_class.update(changed)
        return list(filter(self._scope.holds, self._files_of_class))

    def _choose(self, paths: Collection[str]) -> RankedDefinition | None:
        def is_listed(row: Row) -> bool:
            return row.path in paths and (self.reads_other_files or bool(self._matcher.spans(row.text, 0, row.end)))

        listed = [each for each in self._finder.ranked() if is_listed(each.row)]
        self.found = listed
        defining: dict[str, dict[int, Row]] = {}
        for each in listed:
            defining.setdefault(each.path, {}).setdefault(each.line, each.row)
        self.defining, self.leading = defining, listed[0].row if listed else None
        if self.leading and (spans := self._matcher.spans(self.leading.text)):
            self.leading = replace(self.leading.as_kind(MatchRow), start=spans[0][0], end=spans[0][1])
        return listed[0] if listed else None
