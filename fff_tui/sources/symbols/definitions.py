"""The definitions of a name that are known so far, and the parsing of more files for them."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import aclosing
from itertools import groupby
from typing import NamedTuple

from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.repo import disk
from fff_tui.runtime.slicing import gather, in_thread, slices
from fff_tui.sources.content.scan import Tally, traits_of
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.symbols.order import DefinitionOrder, Ranked
from fff_tui.sources.symbols.parsers import parsers_of
from fff_tui.sources.symbols.sifting import Sifted
from fff_tui.syntax.languages import with_definitions
from fff_tui.syntax.limits import MAX_BYTES
from fff_tui.syntax.outline import Cause, Definition, Unparsed

BATCH_BYTES = 100_000  # about 20 ms of parsing, after which the rows are shown
PATHS_PER_SLICE = 200


class Parsed(NamedTuple):
    tally: Tally
    rows: list[Row]


class Definitions:
    """`query` says which to keep of a file, and `skipped` is given the files that could not be parsed."""

    def __init__(self, project: Project, query: SymbolQuery, order: DefinitionOrder, skipped: dict[str, str]) -> None:
        self.query = query
        self.parsed: set[str] = set()
        self.is_hasty = False  # whether slow files are put off
        self.put_off: list[str] = []
        self._project = project
        self._order = order
        self._skipped = skipped
        self._files: dict[str, Parsed] = {}  # those that have any
        self._ranks: dict[str, list[Ranked]] = {}

    def ranked(self) -> list[Ranked]:
        return sorted(ranked for ranks in self._ranks.values() for ranked in ranks)

    def in_file_order(self) -> list[Row]:
        return [
            row
            for path in sorted(self._ranks)
            for row in sorted((each.row for each in self._ranks[path]), key=lambda row: (row.line, row.start))
        ]

    def best(self) -> Ranked | None:
        return min((ranks[0] for ranks in self._ranks.values()), default=None)

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.parsed.discard(path)
            self._files.pop(path, None)
            self._ranks.pop(path, None)
            self._skipped.pop(path, None)

    async def likeliest_first(self, paths: Collection[str]) -> list[str]:
        """Sorted group by group, since one sort of a large repository's paths would hold up a key."""
        groups: defaultdict[float, list[str]] = defaultdict(list)

        def group(part: list[str]) -> list[str]:
            for path in with_definitions(self._project.root.path, part):
                groups[self._order.likelihood(path)].append(path)
            return []

        await gather(map(group, slices(list(paths), PATHS_PER_SLICE)))
        return await gather(sorted(groups[likelihood]) for likelihood in sorted(groups, reverse=True))

    async def parse(
        self, sifted: Iterator[list[Sifted]], on_found: Callable[[], None], budget: float = math.inf
    ) -> bool:
        """Takes the files in their order until their bytes pass the budget. False if any were left out."""
        async with aclosing(in_thread(sifted)) as batches:
            async for files in batches:
                batch: list[str] = []
                batch_bytes = 0
                for file in files:
                    if budget <= 0:
                        await self._parse(batch, on_found)
                        return False
                    batch.append(file.path)
                    budget, batch_bytes = budget - file.cost, batch_bytes + file.cost
                    if batch_bytes >= BATCH_BYTES:
                        await self._parse(batch, on_found)
                        batch, batch_bytes = [], 0
                await self._parse(batch, on_found)
        return True

    async def catch_up(self, on_found: Callable[[], None]) -> None:
        """Ends the haste."""
        self.is_hasty = False
        while self.put_off:
            self.parsed.discard(path := self.put_off.pop())
            await self._parse([path], on_found)

    async def rank_anew(self) -> None:
        """The final order, with Git's states and attributes."""
        await self._order.learn({path: parsed.tally for path, parsed in self._files.items()})
        await gather(self._rank(path) for path in list(self._files))

    def _rank(self, path: str) -> list[Ranked]:
        self._ranks[path] = sorted(self._order.rank(path, *self._files[path]))
        return self._ranks[path]

    async def _parse(self, paths: list[str], on_found: Callable[[], None]) -> None:
        root, paths = self._project.root.path, [path for path in paths if path not in self.parsed]
        answers = await self._project.part(parsers_of).definitions(
            [root / path for path in paths], self.query, is_hasty=self.is_hasty
        )
        found: dict[str, list[Definition]] = {}
        for path, answer in zip(paths, answers, strict=True):
            if not isinstance(answer, Unparsed):
                if kept := [definition for definition in answer if self._keeps(path, definition)]:
                    found[path] = kept
            elif answer.cause is Cause.TOO_SLOW and self.is_hasty:
                self.put_off.append(path)
            elif answer.cause is not Cause.NO_TEXT:
                self._skipped[path] = answer.reason
        if found:
            self._files |= await asyncio.to_thread(lambda: {path: self._read(path, found[path]) for path in found})
            await gather(self._rank(path) for path in found)
            on_found()
        self.parsed.update(paths)

    def _keeps(self, path: str, definition: Definition) -> bool:
        """The parser has matched qualifiers against the folders above the root too."""
        is_match = not self.query.qualifiers or self.query.score(definition.name, definition.container, path)
        return bool(is_match) and self._order.admits(path, definition)

    def _read(self, path: str, definitions: list[Definition]) -> Parsed:
        content = text_of(self._project, path)
        is_minified, is_generated = traits_of(content[: disk.BLOCK_BYTES])
        tally = Tally(len(definitions), has_whole_word=False, is_minified=is_minified, is_generated=is_generated)
        return Parsed(tally, symbol_rows(path, definitions, content))


def text_of(project: Project, path: str) -> bytes:
    """Nothing for a file that has gone since it was parsed. That change is then on its way."""
    try:
        return disk.read_text(project.root.path / path, MAX_BYTES)
    except disk.NoText:
        return b""


def symbol_rows(path: str, definitions: Iterable[Definition], content: bytes) -> list[Row]:
    lines, rows = disk.split_bytes(content), []
    for line, on_line in groupby(definitions, key=lambda definition: definition.line):
        text = lines[line - 1].decode(errors="surrogateescape") if line <= len(lines) else ""
        rows += [Row(path, Kind.SYMBOL, line, text, found.start, found.end, definition=found) for found in on_line]
    return rows
