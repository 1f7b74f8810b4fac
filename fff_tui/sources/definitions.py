"""The one finder of definitions, for Symbols, for following a name, and for putting a definition first among lines."""

import asyncio
import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import aclosing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fff_tui.match import typos
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.repo import disk
from fff_tui.runtime.tasks import gather, in_thread, slices
from fff_tui.sources.definition_order import DefinitionOrder, NameOrigin, RankedDefinition
from fff_tui.sources.definition_prefilter import DefinitionPrefilter, FileToParse
from fff_tui.sources.file_order import FileOrder
from fff_tui.sources.listing import Ranking, Report, SearchContext
from fff_tui.sources.rows import Row, SymbolRow
from fff_tui.sources.scan import Tally, traits_of
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import MAX_PARSED_BYTES, has_keys, with_definitions
from fff_tui.syntax.outline import KEYS, LABELS, Cause, Definition, SymbolKind, Unparsed

BATCH_BYTES = 100_000  # about 20 ms of parsing, after which the rows are reported
NAMED_KINDS = 3
SELECTOR_SIGNS = re.compile(r"[^\w-]+")


class Taken(NamedTuple):
    """The files that were within a budget."""

    paths: set[str]
    bytes_left: float
    is_cut: bool


class DefinitionFinder:
    """Parses the files that it is given, and keeps and ranks the definitions that match a name at least so well."""

    _kinds = frozenset(SymbolKind) - LABELS

    def __init__(
        self,
        context: SearchContext,
        scope: Scope,
        text: str,
        *,
        keep_case: bool,
        least: NameTier,
        origin: NameOrigin | None = None,
    ) -> None:
        self.query = SymbolQuery(text, keep_case)
        self.parsed: set[str] = set()
        self.skipped: dict[str, str] = {}  # the files that could not be parsed, each with the reason
        self.puts_off_slow_files = False
        self.slow_files: list[str] = []
        self._kept = SymbolQuery(text, keep_case, least)
        self._keep_case = keep_case
        self._project = context.project
        self._root = context.project.root.path
        self._origin = origin
        self._file_order = FileOrder(context, scope, self.query.name)
        self._order = DefinitionOrder(self._file_order, self.query, origin)
        self._files: dict[str, tuple[Tally, list[Row]]] = {}  # those that have a match
        self._ranks: dict[str, list[RankedDefinition]] = {}

    def prefilter(self, tier: NameTier) -> DefinitionPrefilter:
        return DefinitionPrefilter(self._root, self.query, tier, keep_case=self._keep_case)

    def ranked(self) -> list[RankedDefinition]:
        return sorted(ranked for ranks in self._ranks.values() for ranked in ranks)

    def best(self) -> RankedDefinition | None:
        return min((ranks[0] for ranks in self._ranks.values()), default=None)

    def ranking(self, row: Row) -> Ranking:
        return self._order.ranking(row, self._files[row.path][0])

    def is_convincing(self, ranked: RankedDefinition) -> bool:
        return self._order.is_convincing(ranked) and not self.slow_files

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.parsed.discard(path)
            for known in (self._files, self._ranks, self.skipped):
                known.pop(path, None)

    def allow_typos(self) -> None:
        self._kept = self.query
        self.forget(list(self.parsed))

    async def likeliest_first(self, paths: Collection[str]) -> list[str]:
        """Sorts the paths that have a parser, group by group: one sort of them all would hold up a key."""
        groups: defaultdict[float, list[str]] = defaultdict(list)

        def group(part: list[str]) -> list[str]:
            for path in self._worth_reading(part):
                groups[self._order.likelihood(path)].append(path)
            return []

        await gather(map(group, slices(list(paths))))
        return await gather(sorted(groups[likelihood]) for likelihood in sorted(groups, reverse=True))

    async def parse(
        self, files: Iterator[list[FileToParse]], report: Report | None = None, budget: float = math.inf
    ) -> Taken:
        """Parses what a prefilter yields, in that order, until the budget of bytes is spent."""
        taken: set[str] = set()
        async with aclosing(in_thread(files)) as batches:
            async for found in batches:
                batch: list[str] = []
                batch_bytes = 0
                for file in found:
                    if budget <= 0:
                        await self._parse(batch, report)
                        return Taken(taken, budget, is_cut=True)
                    taken.add(file.path)
                    batch.append(file.path)
                    budget, batch_bytes = budget - file.size, batch_bytes + file.size
                    if batch_bytes >= BATCH_BYTES:
                        await self._parse(batch, report)
                        batch, batch_bytes = [], 0
                await self._parse(batch, report)
        return Taken(taken, budget, is_cut=False)

    async def parse_slow_files(self, report: Report) -> None:
        """Parses the files that were put off, now that the quick ones are listed."""
        self.puts_off_slow_files = False
        while self.slow_files:
            self.parsed.discard(path := self.slow_files.pop())
            await self._parse([path], report)

    async def rank_anew(self) -> None:
        """Makes the order final, with Git's states and attributes."""
        await self._file_order.rank_all({path: tally for path, (tally, _) in self._files.items()})
        await gather(self._rank(path) for path in list(self._files))

    def _worth_reading(self, paths: list[str]) -> Iterable[str]:
        return with_definitions(self._root, paths)

    def _rank(self, path: str) -> list[RankedDefinition]:
        self._ranks[path] = sorted(self._order.rank(path, *self._files[path]))
        return self._ranks[path]

    async def _parse(self, paths: list[str], report: Report | None) -> None:
        paths, has_short_timeout = [path for path in paths if path not in self.parsed], self.puts_off_slow_files
        files = [self._root / path for path in paths]
        answers = await self._project.parsers.definitions(files, self._kept, has_short_timeout=has_short_timeout)
        found: dict[str, list[Definition]] = {}
        for path, answer in zip(paths, answers, strict=True):
            if not isinstance(answer, Unparsed):
                if kept := [definition for definition in answer if self._keeps(path, definition)]:
                    found[path] = kept
            elif answer.cause is Cause.TOO_SLOW and has_short_timeout:
                self.slow_files.append(path)
            elif answer.cause is not Cause.NO_TEXT:
                self.skipped[path] = answer.reason
        self.parsed.update(paths)
        if found:
            self._files |= await asyncio.to_thread(lambda: {path: self._read(path, found[path]) for path in found})
            await gather(self._rank(path) for path in found)
            if report:
                await report(0)  # no row is certain yet, so the driver must not hold this search back

    def _keeps(self, path: str, definition: Definition) -> bool:
        if definition.kind not in self._kinds:
            return False
        # The parser has matched qualifiers against the folders above the root too.
        is_match = not self._kept.qualifiers or self._kept.score(definition.name, definition.container, path)
        return bool(is_match) and (not self._origin or self._origin.can_reach(path, definition))

    def _read(self, path: str, definitions: list[Definition]) -> tuple[Tally, list[Row]]:
        content = text_of(self._root / path)
        is_minified, is_generated = traits_of(content[: disk.BLOCK_BYTES])
        tally = Tally(len(definitions), has_whole_word=False, is_minified=is_minified, is_generated=is_generated)
        return tally, symbol_rows(path, definitions, content)


class KeyFinder(DefinitionFinder):
    """Finds keys and selectors instead: at first only those that have the name whole, as `tool.ruff` has `ruff`."""

    _kinds = KEYS
    takes_parts = False

    def allow_parts(self) -> None:
        self.takes_parts = True
        self.parsed.clear()

    def _worth_reading(self, paths: list[str]) -> Iterable[str]:
        return (path for path in paths if has_keys(path) and role_of(path) is not Role.GENERATED)

    def _keeps(self, path: str, definition: Definition) -> bool:
        return super()._keeps(path, definition) and (self.takes_parts or self._is_whole(path, definition))

    def _is_whole(self, path: str, key: Definition) -> bool:
        if (self.query.score(key.name, key.container, path) or 0) >= NameTier.ANY_CASE:
            return True
        parts = key.name.split(".") if key.kind is SymbolKind.KEY else SELECTOR_SIGNS.split(key.name)
        outer = {typos.lower(part) for part in (*key.container.split("."), *parts)}
        has_qualifiers = outer.issuperset(map(typos.lower, self.query.qualifiers_after(path)))
        return has_qualifiers and typos.lower(self.query.name) in map(typos.lower, parts)


def text_of(file: Path) -> bytes:
    """Reads a file that was parsed. One that has gone since is empty, and that change is on its way."""
    try:
        return disk.read_text(file, MAX_PARSED_BYTES)
    except disk.NoText:
        return b""


def symbol_rows(path: str, definitions: Iterable[Definition], content: bytes) -> list[Row]:
    lines, rows = disk.split_bytes(content), list[Row]()
    for line, on_line in groupby(definitions, key=lambda definition: definition.line):
        text = lines[line - 1].decode(errors="surrogateescape") if line <= len(lines) else ""
        rows += [SymbolRow(path, line, text, found.start, found.end, definition=found) for found in on_line]
    return rows


def kinds_of(paths: Iterable[str]) -> tuple[str, ...]:
    """Returns the commonest extensions, or names where there is none."""
    counts = Counter(posixpath.splitext(path)[1] or posixpath.basename(path) for path in paths)
    return tuple(sorted(counts, key=lambda kind: (-counts[kind], kind))[:NAMED_KINDS])
