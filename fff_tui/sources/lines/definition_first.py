"""Puts the file that defines the searched name first in a list of lines."""

import asyncio
from collections.abc import Callable, Collection, Iterator

from fff_tui.match.lines import Matcher
from fff_tui.match.symbol_names import SymbolQuery, Tier
from fff_tui.query.options import Case, Output
from fff_tui.repo import disk
from fff_tui.runtime.slicing import in_thread
from fff_tui.sources.content.candidates import candidates
from fff_tui.sources.content.file_order import FileOrder, Rank
from fff_tui.sources.lines.emphasis import Emphasis
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Inquiry, Progress
from fff_tui.sources.symbols.definitions import Definitions
from fff_tui.sources.symbols.order import DefinitionOrder, Ranked
from fff_tui.sources.symbols.sifting import COMMON_NAME_FILES, Sifted, Sifter, literal_pattern, public_headers

SHAPED_BYTES = 2 * disk.MIB  # of the files with a line that looks like a definition
OTHER_BYTES = disk.MIB // 2  # of the rest, where those had no convincing one
SIFTED_AT_ONCE = 250
OTHER_FILES = 200  # the likeliest of the rest; no more are read


class DefinitionFirst(Emphasis):
    """`name` may be `Class.method`. That is seldom how its definition reads, so the class's files are tried too."""

    def __init__(self, inquiry: Inquiry, scope: Scope, matcher: Matcher, name: str) -> None:
        project, options = inquiry.project, inquiry.request.options
        self._inquiry = inquiry
        self._scope = scope
        self._matcher = matcher
        self._keep_case = options.case is Case.SENSITIVE or not matcher.pattern.ignores_case
        query = SymbolQuery(name, self._keep_case, Tier.ANY_CASE)
        self._class = name[: -len(query.name)].rstrip(".:") if options.output is Output.LINES else ""
        self.reads_other_files = self._class[:1].isupper()
        self._order = DefinitionOrder(FileOrder(inquiry, scope, query.name), query)
        self._found = Definitions(project, query, self._order, skipped={})  # the list of lines lacks nothing
        self._sifter = Sifter(project.root.path, query, Tier.ANY_CASE, keep_case=self._keep_case)
        self._holders: set[str] = set()
        self._has_files_of_class = False
        self._unsifted: list[str] = []
        self._shaped: dict[str, Sifted] = {}
        self._looking: asyncio.Task[None] | None = None
        self._early_bytes = 0
        self._defining: dict[str, dict[int, Row]] = {}  # by path and line

    def look_ahead(self, paths: Collection[str], on_found: Callable[[], None]) -> None:
        was_rare = len(self._holders) <= COMMON_NAME_FILES
        self._holders.update(paths)
        self._unsifted += paths
        if was_rare and len(self._holders) > COMMON_NAME_FILES:
            self._unsifted += public_headers(self._scope)
        if self._unsifted and (not self._looking or self._looking.done()):
            self._looking = self._inquiry.project.tasks.spawn(self._parse_early(on_found))

    async def settle(self, ranked: list[Rank], changed: Collection[str]) -> None:
        """What was parsed early counts only if it is also chosen now, so the outcome does not depend on timing."""
        if self._looking and not self._looking.done():
            await self._looking
        self._found.forget(changed)
        self._shaped = {path: file for path, file in self._shaped.items() if path not in changed}
        self._unsifted += self._holders.intersection(changed)
        if self.reads_other_files:
            await self._add_files_of_class(changed)
        while self._unsifted:
            await self._sift()
        shaped = await self._found.likeliest_first(list(filter(self._scope.holds, self._holders & self._shaped.keys())))
        chosen = await self._parse(([self._shaped[path]] for path in shaped), SHAPED_BYTES)
        best = self._choose(chosen)
        if not (best and self._order.is_convincing(best)):
            others = await self._found.likeliest_first(list(filter(self._scope.holds, self._holders - chosen)))
            chosen |= await self._parse(self._sifter.possible(others[:OTHER_FILES]), OTHER_BYTES)
            self._choose(chosen)

    def cancel(self) -> None:
        if self._looking:
            self._looking.cancel()

    def reorder(self, ranked: list[Rank]) -> list[str]:
        first = [self.leading.path] if self.leading else []
        return first + [rank.path for rank in ranked if rank.path not in first]

    def affects(self, path: str) -> bool:
        return path in self._defining

    def arrange(self, path: str, rows: list[Row]) -> list[Row]:
        defining = self._defining.get(path, {})
        rows = [row._replace(definition=defining[row.line].definition) if row.line in defining else row for row in rows]
        if (added := self.unmatched) and added.path == path:
            rows = sorted([added, *(row for row in rows if row.line != added.line)], key=lambda row: row.line)
        return rows

    async def _parse_early(self, on_found: Callable[[], None]) -> None:
        while self._unsifted:
            files = await self._sift()
            room = SHAPED_BYTES - self._early_bytes
            self._early_bytes += sum(file.cost for file in files)
            if files and room > 0:
                await self._found.parse(iter([files]), lambda: None, room)
                self._choose(self._found.parsed)
                on_found()

    async def _sift(self) -> list[Sifted]:
        paths, self._unsifted = self._unsifted[:SIFTED_AT_ONCE], self._unsifted[SIFTED_AT_ONCE:]
        files = [file async for batch in in_thread(self._sifter.shaped(paths)) for file in batch]
        self._shaped |= {file.path: file for file in files}
        return files

    async def _add_files_of_class(self, changed: Collection[str]) -> None:
        paths = set(filter(self._scope.holds, changed))
        if not self._has_files_of_class:
            pattern = literal_pattern(SymbolQuery(self._class).name, keep_case=True)
            pages = candidates(self._inquiry, self._scope, pattern, Progress())
            paths, self._has_files_of_class = {path async for page in pages for path in page}, True
        self._holders |= paths
        self._unsifted += paths

    async def _parse(self, files: Iterator[list[Sifted]], budget: int) -> set[str]:
        """The files that were within the budget."""
        chosen: set[str] = set()

        def within_budget() -> Iterator[list[Sifted]]:
            room = budget
            for batch in files:
                chosen.update(file.path for file in batch)
                yield batch
                if (room := room - sum(file.cost for file in batch)) <= 0:
                    return

        await self._found.parse(within_budget(), lambda: None)
        await self._found.rank_anew()
        return chosen

    def _choose(self, paths: Collection[str]) -> Ranked | None:
        ranked = [each for each in self._found.ranked() if each.path in paths]
        listed = [
            each for each in ranked if self.reads_other_files or self._matcher.spans(each.row.text, 0, each.row.end)
        ]
        self._defining = {}
        for each in listed:
            self._defining.setdefault(each.path, {}).setdefault(each.line, each.row)
        self.leading = self.unmatched = None
        if not listed:
            return None
        self.leading = row = listed[0].row
        if spans := self._matcher.spans(row.text):
            self.leading = row._replace(kind=Kind.MATCH, start=spans[0][0], end=spans[0][1])
        else:
            self.unmatched = row
        return listed[0]
