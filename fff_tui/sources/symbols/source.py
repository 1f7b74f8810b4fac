"""The source of definitions: the engine proposes files, and a parser decides. No index is kept."""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.pattern import Pattern
from fff_tui.match.symbol_names import SymbolQuery, Tier
from fff_tui.match.typos import allowed_typos
from fff_tui.query.filters import needs_review, option_filters
from fff_tui.query.options import Case, Mode
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.runtime.slicing import slices
from fff_tui.sources.content.candidates import candidates
from fff_tui.sources.content.file_order import FileOrder
from fff_tui.sources.ignored import ignored_advice
from fff_tui.sources.rows import Key, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Effect, Hint, Inquiry, RowStream, Search
from fff_tui.sources.symbols.changed import ChangedDefinitions
from fff_tui.sources.symbols.definitions import Definitions
from fff_tui.sources.symbols.local import LocalSearch
from fff_tui.sources.symbols.missing_parsers import MissingParsers, parserless, parserless_scope
from fff_tui.sources.symbols.order import DefinitionOrder, Ranked
from fff_tui.sources.symbols.origin import Origin
from fff_tui.sources.symbols.outline import begin_outline, name_spans
from fff_tui.sources.symbols.outline_query import outline_for
from fff_tui.sources.symbols.sifting import COMMON_NAME_FILES, Sifter, literal_pattern, public_headers
from fff_tui.syntax.languages import has_definitions
from fff_tui.syntax.shapes import SHAPES
from fff_tui.text import Span, counted

SHORTEST_PART = 3  # a shorter text is inside most names, so it matches only whole ones
RARE_NAME_FILES = 20  # so few are all parsed before the top row counts as certain
STAGE_BYTES = 12 * disk.MIB  # on screen, for each stage: about three seconds of parsing
HEADERS_AT_ONCE = 250
ROWS_AT_ONCE = 500
CUT_SHORT = "the likeliest files only"
Report = Callable[[], None]


async def begin(inquiry: Inquiry) -> Search:
    options = inquiry.request.options
    if options.origin and (text := inquiry.request.text.strip()):
        origin, query = await Origin.of(inquiry), Query(Mode.SYMBOLS, text, option_filters(options))
        if local := await origin.local(inquiry.project):
            return LocalSearch(inquiry, query.filters, local)
        return SymbolSearch(inquiry, query, await Scope.of(inquiry, query, is_typed=False), origin)
    if options.file:
        return await begin_outline(inquiry, options.file, inquiry.request.text)
    if outline := await outline_for(inquiry):
        return outline
    query = inquiry.parse()
    scope = await Scope.of(inquiry, query)
    if query.text.strip():
        return SymbolSearch(inquiry, query, scope, None)
    if query.asks_git or needs_review(query.filters):
        return ChangedDefinitions(inquiry, query.filters, scope, math.inf if inquiry.is_for_script else STAGE_BYTES)
    if missing := await parserless_scope(inquiry.project.root.path, scope):
        return Hint(inquiry, f"There is {missing}. Type a name to list its whole-word lines.", query.filters)
    return Hint(inquiry, "Type the name of a function, type or constant, or Class.method.", query.filters)


class SymbolSearch(Search):
    """It works in stages, each of which parses the files that may hold a worse kind of match than the one before."""

    def __init__(self, inquiry: Inquiry, query: Query, scope: Scope, origin: Origin | None) -> None:
        super().__init__(inquiry, query.filters)
        self._scope = scope
        self._origin = origin
        self._text = origin.name if origin else query.text
        self._keep_case = origin is not None or self.options.case is Case.SENSITIVE
        self._look_for(self._text, whole_only=origin is not None)
        self._budget = math.inf if inquiry.is_for_script else STAGE_BYTES
        self._has_tried_bare_name = False
        self._final: list[Ranked] | None = None
        is_alias = origin and origin.name != SymbolQuery(query.text).name
        self._reading_chip = f"alias of {self._text}" if is_alias else ""

    @property
    def total(self) -> int | None:
        return None if self._final is None else len(self._final)

    async def explore(self, on_found: Report) -> None:
        async with aclosing(self._stages(on_found, guesses_top=True)) as stages:
            async for settled in stages:
                self.is_top_certain = self.is_top_certain or bool(settled)
                on_found()
        await self._finish()
        on_found()

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        sent: set[Key] = set()
        places = {row.key: number for number, row in enumerate(listed)}
        while True:
            final = self._final
            known = [ranked.row for ranked in (self._found.ranked() if final is None else final)]
            waiting = [row for row in known if row.key not in sent]
            if places:
                waiting.sort(key=lambda row: places.get(row.key, math.inf))
            for rows in slices(waiting if final is not None else waiting[:ROWS_AT_ONCE], ROWS_AT_ONCE):
                sent.update(row.key for row in rows)
                yield rows
            if final is not None:
                return
            if not waiting:
                yield []

    async def printed(self, *, in_order: bool) -> RowStream:
        sent: set[Key] = set()
        async with aclosing(self._stages(lambda: None, guesses_top=not in_order)) as stages:
            async for settled in stages:
                yield [ranked.row for ranked in settled if ranked.row.key not in sent]
                sent.update(ranked.row.key for ranked in settled)
        await self._finish()
        yield [ranked.row for ranked in self._final or () if ranked.row.key not in sent]

    async def follow(self, paths: set[str]) -> Effect:
        if self._scope.is_outdated or (self._origin and self._origin.path in paths):
            return Effect.QUERY
        if self._has_tried_bare_name and any(map(self._has_definitions, filter(self._scope.passes, paths))):
            return Effect.QUERY
        before, needs_before = (self._final, dict(self.progress.skipped)), self._wider_stages()
        self._found.forget(paths)
        changed = sorted(filter(self._scope.holds, paths))
        for sifter in self._sifters:
            await self._found.parse(sifter.possible(changed), lambda: None)
        if self._wider_stages() != needs_before:
            return Effect.QUERY
        await self._finish()
        return Effect.NONE if (self._final, self.progress.skipped) == before else Effect.ROWS

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        def matches(path: str) -> bool:
            return any(self._sifters[0].shaped([path]))

        return await ignored_advice(self.inquiry, self._scope, matches) if is_empty else []

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return name_spans(self._query, row, start, end)

    def _look_for(self, text: str, *, whole_only: bool) -> None:
        """Begins with nothing found."""
        self._query = SymbolQuery(text, self._keep_case)
        self._takes_parts = not whole_only and len(self._query.name) >= SHORTEST_PART
        self._order = DefinitionOrder(FileOrder(self.inquiry, self._scope, self._query.name), self._query, self._origin)
        wanted = SymbolQuery(text, self._keep_case, Tier.JOINED_PART if self._takes_parts else Tier.ANY_CASE)
        self._found = Definitions(self.project, wanted, self._order, self.progress.skipped)
        self._sifters = [self._sifter(Tier.ANY_CASE)]  # of the stages so far
        self._holders: list[str] = []  # the files that may hold the name's text

    async def _stages(self, on_found: Report, *, guesses_top: bool) -> AsyncGenerator[list[Ranked]]:
        """Yields, whenever it grows, the top of the list that the files still to be parsed should not change."""
        async with aclosing(self._as_spelled(on_found, guesses_top=guesses_top)) as stages:
            async for settled in stages:
                yield settled
        if Tier.JOINED_PART in self._wider_stages():
            await self._widen(Tier.JOINED_PART, on_found)
        if self._query.qualifiers and not self._found.best():
            self._has_tried_bare_name, holders = True, self._holders
            chip = f"none in {'.'.join(self._query.qualifiers)}"
            self._look_for(self._query.name, whole_only=True)
            async with aclosing(self._as_spelled(on_found, guesses_top=guesses_top)) as stages:
                async for settled in stages:
                    if self._found.best():
                        self._reading_chip, self.chips = chip, [chip]
                    yield settled
            if self._found.best():
                self._reading_chip = chip
                return
            self._look_for(self._text, whole_only=False)
            self._holders = holders
        if Tier.TYPO in self._wider_stages():
            await self._widen(Tier.TYPO, on_found)

    async def _as_spelled(self, on_found: Report, *, guesses_top: bool) -> AsyncGenerator[list[Ranked]]:
        """The stages for the names that hold the text."""
        whole = self._sifters[0]
        as_typed = Sifter(self.project.root.path, SymbolQuery(self._query.name, True), Tier.ANY_CASE, keep_case=True)
        self._found.is_hasty = not self.inquiry.is_for_script
        later: list[str] = []  # most of a common name's shaped files are tests, or have it in another case
        if self._origin and self._scope.holds(self._origin.path):
            await self._found.parse(whole.possible([self._origin.path]), on_found)
        sifted: set[str] = set()
        async with aclosing(self._ahead(self._likely_files())) as batches:
            async for paths in batches:
                if paths is None:
                    if guesses_top and (top := await self._convincing()) and self._is_as_typed(top[0]):
                        yield top
                    await self._parse_shaped(later, on_found)
                    yield await self._convincing() if guesses_top else []
                    continue
                new = await self._found.likeliest_first(set(paths) - sifted)
                sifted.update(new)
                if self._origin or self._query.qualifiers:
                    await self._found.parse(whole.shaped(new), on_found)
                else:
                    later += new
                    sources = (path for path in new if role_of(path) is Role.SOURCE)
                    await self._found.parse(as_typed.shaped(sources), on_found)
        await self._parse_shaped(later, on_found)
        holders = await self._found.likeliest_first(self._holders)
        await self._parse_rest(whole, holders, on_found)
        yield [] if self._found.put_off else await self._down_to(Tier.ANY_CASE)
        if self._takes_parts:
            self._sifters.append(self._sifter(Tier.INSIDE))
            await self._parse_rest(self._sifters[-1], holders, on_found)
        await self._found.catch_up(on_found)

    async def _parse_shaped(self, paths: list[str], on_found: Report) -> None:
        """Empties the list."""
        waiting = await self._found.likeliest_first(set(paths) - self._found.parsed)
        paths.clear()
        await self._found.parse(self._sifters[0].shaped(waiting), on_found)

    def _is_as_typed(self, ranked: Ranked) -> bool:
        return ranked.row.definition is not None and ranked.row.definition.name == self._query.name

    def _wider_stages(self) -> list[Tier]:
        """They read most of a repository, so they are only for a text that has no better match."""
        best, tiers = self._found.best(), []
        if self._takes_parts and not (best and best.tier is Tier.ANY_CASE):
            tiers.append(Tier.JOINED_PART)
            if allowed_typos(self._query.name) and not (best and best.tier > Tier.TYPO):
                tiers.append(Tier.TYPO)
        return tiers

    async def _widen(self, tier: Tier, on_found: Report) -> None:
        if tier is Tier.TYPO:
            self._found.query = self._query
            self._found.forget(list(self._found.parsed))
        self._sifters.append(sifter := self._sifter(tier))
        paths = [path async for page in self._candidates(sifter.matcher.pattern) for path in page]
        await self._parse_rest(sifter, await self._found.likeliest_first(paths), on_found)

    async def _parse_rest(self, sifter: Sifter, paths: list[str], on_found: Report) -> None:
        waiting = [path for path in paths if path not in self._found.parsed]
        if not await self._found.parse(sifter.possible(waiting), on_found, self._budget):
            self.progress.is_cut_short = True

    async def _likely_files(self) -> AsyncGenerator[list[str] | None]:
        """Batches that hold every shaped file, and None once the likeliest have come. It also finds the holders."""
        pattern = self._sifters[0].matcher.pattern
        if len(self._query.name) < SHORTEST_PART:
            pattern = replace(pattern, is_word=True)
        async with aclosing(self._candidates(pattern)) as pages:
            async for paths in pages:
                self._holders += paths
                if len(self._holders) > COMMON_NAME_FILES and self.project.engine.is_warm:
                    break
                yield paths
            else:
                if len(self._holders) > RARE_NAME_FILES:
                    yield None
                return
        for headers in slices(public_headers(self._scope), HEADERS_AT_ONCE):
            yield headers
        as_typed = literal_pattern(self._query.name, keep_case=True)  # the engine finds it sooner
        for spelling in dict.fromkeys([as_typed, pattern]):
            for shape in SHAPES:
                async with aclosing(self._candidates(replace(spelling, surroundings=shape))) as pages:
                    async for paths in pages:
                        yield paths
            yield None
        self._holders = [path async for page in self._candidates(pattern) for path in page]

    async def _ahead(self, batches: AsyncGenerator[list[str] | None]) -> AsyncGenerator[list[str] | None]:
        """Lets the engine go on while files are parsed."""
        queue: asyncio.Queue[list[str] | None] = asyncio.Queue()

        async def collect() -> None:
            async with aclosing(batches):
                async for batch in batches:
                    queue.put_nowait(batch)

        collecting = self.project.tasks.share(collect())
        collecting.add_done_callback(lambda _: queue.put_nowait([]))
        try:
            while not (collecting.done() and queue.empty()):
                yield await queue.get()
            collecting.result()
        finally:
            collecting.cancel()

    async def _convincing(self) -> list[Ranked]:
        await self._found.rank_anew()
        best = self._found.best()
        return [best] if best and self._order.is_convincing(best) and not self._found.put_off else []

    async def _down_to(self, tier: Tier) -> list[Ranked]:
        await self._found.rank_anew()
        return [ranked for ranked in self._found.ranked() if ranked.tier >= tier]

    async def _finish(self) -> None:
        self._found.forget([path for path in self._found.parsed if not self._scope.holds(path)])
        self._final = await self._down_to(Tier.TYPO)
        missing = "" if self._final else await self._missing_parser()
        self.project.part(MissingParsers).note(self.inquiry.request, missing)
        cut = CUT_SHORT if self.progress.is_cut_short else ""
        self.chips = list(filter(None, [self._reading_chip, cut, missing]))

    async def _missing_parser(self) -> str:
        root = self.project.root.path
        if skipped := list(filter(self._has_definitions, self.progress.skipped)):
            return f"no answer from {counted(len(skipped), 'skipped file')}"
        if self._origin and (missing := parserless(root, [self._origin.path], lambda _: True)):
            return missing
        missing = await asyncio.to_thread(parserless, root, self._holders, self._sifters[0].holds_text)
        return missing or await parserless_scope(root, self._scope)

    def _has_definitions(self, path: str) -> bool:
        return has_definitions(self.project.root.path / path)

    def _sifter(self, tier: Tier) -> Sifter:
        return Sifter(self.project.root.path, self._query, tier, keep_case=self._keep_case)

    def _candidates(self, pattern: Pattern) -> AsyncGenerator[list[str]]:
        return candidates(self.inquiry, self._scope, pattern, self.progress)
