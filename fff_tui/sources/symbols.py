"""The source of definitions: the engine proposes files, and a parser decides. No index is kept."""

import asyncio
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.match.typos import allowed_typos
from fff_tui.query.filters import needs_review
from fff_tui.query.options import Case, LineOrder
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.runtime.tasks import run_together, select, slices
from fff_tui.sources.definition_order import NameOrigin
from fff_tui.sources.definition_prefilter import (
    COMMON_NAME_FILES,
    DefinitionPrefilter,
    FileToParse,
    literal_pattern,
    public_headers,
)
from fff_tui.sources.definitions import DefinitionFinder, KeyFinder, kinds_of
from fff_tui.sources.files import named_outline
from fff_tui.sources.listing import Cut, Gaps, Listing, Outdated, Report, Search, SearchContext, prompting
from fff_tui.sources.outline import name_spans, no_parser_prompt
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import MAX_PARSED_BYTES, has_definitions, has_keys, is_code, language_of
from fff_tui.syntax.prefilter import SHAPES

SHORTEST_PART = 3  # a shorter text is inside most names, so it matches only whole ones
RARE_NAME_FILES = 20  # so few are all parsed before the top row counts as likely
SLOW_NAME_FILES = 2000  # with more, parsing takes so long that even a script gets the likely top row first
SAMPLED_FILES = 200  # to tell whether a language without a parser is why nothing was found


class _Milestone(Enum):
    """Stands between the batches of proposed files."""

    LIKELIEST_DONE = auto()
    ALL_DONE = auto()


async def begin(context: SearchContext) -> Search:
    if outline := await named_outline(context):
        return outline
    query = context.parse()
    scope = await Scope.of(context, query)
    if query.text.strip():
        return SymbolSearch(context, query, scope, None)
    if query.asks_git or needs_review(query.filters):
        return ChangedDefinitions(context, query, scope)
    if kinds := await _unparsed_kinds_in_scope(context.project.root.path, scope):
        return prompting(context, no_parser_prompt(kinds), query.filters)
    return prompting(context, "Type the name of a function, type or constant, or Class.method.", query.filters)


class SymbolSearch(Search):
    """Works in stages, each of which parses the files that may hold a worse kind of match than the one before."""

    def __init__(self, context: SearchContext, query: Query, scope: Scope, origin: NameOrigin | None) -> None:
        super().__init__(context)
        self._root = context.project.root.path
        self._filters = query.filters
        self._scope = scope
        self._origin = origin
        self._text = origin.name if origin else query.text
        self._note = f"alias of {self._text}" if origin and origin.name != SymbolQuery(query.text).name else ""
        self._has_tried_bare_name = self._has_likely_top = self._is_cut = self._is_done = False
        self._keeps_case = origin is not None or context.request.options.case is Case.SENSITIVE
        self._settled = 0
        self._no_parser: tuple[str, ...] = ()
        self._keys: KeyFinder | None = None  # once they have been looked for
        self._look_for(self._text, whole_only=origin is not None)

    async def run(self, report: Report) -> None:
        await self._find_as_spelled(report)
        if NameTier.JOINED_PART in self._wider_stages():
            await self._widen(NameTier.JOINED_PART, report)
        # A whole key is a better answer than a guess at a definition, and a part of a key is a worse one.
        if not (self._origin or self._finder.best()):
            await self._find_keys(report)
        if not self._listed().best():
            await self._guess(report)
        if self._keys and self._takes_parts and not self._finder.best():
            self._keys.allow_parts()
            await self._find_keys(report)
        await self._finish()

    def listing(self) -> Listing:
        rows = [ranked.row for ranked in self._listed().ranked()]
        if self._origin:
            rows = [replace(row, is_resolved=False) for row in rows]
        skipped = self._scope.unreadable | self._finder.skipped | self._listed().skipped
        gaps = Gaps(skipped, cut=Cut.LIKELIEST if self._is_cut else None)
        if self._is_done and not rows:
            gaps = gaps._replace(no_parser=self._no_parser, unparsed=sum(map(self._has_parser, skipped)))
        whole_name, wants_all = self._prefilters[0], self.context.request.policy.line_order is LineOrder.PATH
        return replace(
            self.context.blank(self._filters).with_rows(rows),
            settled=self._settled,
            has_likely_top=self._has_likely_top and (not wants_all or len(self._files_with_name) > SLOW_NAME_FILES),
            total=len(rows) if self._is_done else None,
            gaps=gaps,
            notes=(self._note,) if self._note else (),
            text_spans=partial(name_spans, self._finder.query),
            ranking=self._listed().ranking,
            would_match=lambda path: self._scope.passes(path) and any(whole_name.shaped([path])),
            is_weak=self._has_tried_bare_name and not self._origin,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        finder = self._finder
        self._scope.check()
        if self._origin and self._origin.path in paths:
            raise Outdated
        if self._has_tried_bare_name and any(map(self._has_parser, filter(self._scope.passes, paths))):
            raise Outdated
        if self._keys and any(map(self._may_change_keys, paths)):
            raise Outdated
        had_match = bool(finder.best())
        before, stages_before = (finder.ranked(), dict(finder.skipped)), self._wider_stages()
        finder.forget(paths)
        changed = sorted(filter(self._scope.holds, paths))
        for prefilter in self._prefilters:
            await finder.parse(prefilter.possible(changed))
        if self._wider_stages() != stages_before or (had_match and not finder.best() and not self._origin):
            raise Outdated
        await self._finish()
        return (finder.ranked(), finder.skipped) != before

    def _listed(self) -> DefinitionFinder:
        return self._keys if self._keys and not self._finder.best() else self._finder

    def _may_change_keys(self, path: str) -> bool:
        """Whether a changed file had a key that is listed, or holds the name's text now."""
        assert self._keys
        return path in self._keys.parsed or (self._scope.holds(path) and self._prefilters[0].holds_text(path))

    def _look_for(self, text: str, *, whole_only: bool) -> None:
        """Starts over with nothing found."""
        self._takes_parts = not whole_only and len(SymbolQuery(text).name) >= SHORTEST_PART
        self._finder = DefinitionFinder(
            self.context,
            self._scope,
            text,
            keep_case=self._keeps_case,
            least=NameTier.JOINED_PART if self._takes_parts else NameTier.ANY_CASE,
            origin=self._origin,
        )
        self._prefilters = [self._finder.prefilter(NameTier.ANY_CASE)]  # of the stages so far
        self._files_with_name: list[str] = []  # the files that may hold the name's text

    async def _find_as_spelled(self, report: Report) -> None:
        """Runs the stages for the names that hold the text: whole ones, and then those that it is a part of."""
        finder, whole_name = self._finder, self._prefilters[0]
        finder.puts_off_slow_files = self.context.request.policy.parse_bytes < math.inf
        if self._origin and self._scope.holds(self._origin.path):
            await finder.parse(whole_name.possible([self._origin.path]), report)
        likely: asyncio.Queue[list[str] | _Milestone] = asyncio.Queue()
        await run_together(self._propose_likely(likely), self._parse_likely(likely, report))
        holders = await finder.likeliest_first(self._files_with_name)
        await self._parse_rest(whole_name, holders, report)
        if not finder.slow_files:
            await finder.rank_anew()
            self._settled = sum(ranked.tier >= NameTier.ANY_CASE for ranked in finder.ranked())
            await report(0)
        if self._takes_parts:
            self._prefilters.append(finder.prefilter(NameTier.INSIDE))
            await self._parse_rest(self._prefilters[-1], holders, report)
        await finder.parse_slow_files(report)

    async def _propose_likely(self, likely: asyncio.Queue[list[str] | _Milestone]) -> None:
        """Queues the files that may define the name, the likeliest first."""
        name, pattern = self._finder.query.name, self._prefilters[0].matcher.pattern
        if len(name) < SHORTEST_PART:
            pattern = replace(pattern, is_word=True)
        is_common = False
        async with aclosing(self._scope.candidates(pattern)) as pages:
            async for paths in pages:
                self._files_with_name += paths
                if is_common := len(self._files_with_name) > COMMON_NAME_FILES and self.context.project.engine.is_warm:
                    break
                likely.put_nowait(paths)
        if is_common:
            for headers in slices(public_headers(self._scope)):
                likely.put_nowait(headers)
            # The engine finds the case as typed sooner.
            for spelling in dict.fromkeys([literal_pattern(name, keep_case=True), pattern]):
                for shape in SHAPES:
                    async with aclosing(self._scope.candidates(replace(spelling, surroundings=shape))) as pages:
                        async for paths in pages:
                            likely.put_nowait(paths)
                likely.put_nowait(_Milestone.LIKELIEST_DONE)
            self._files_with_name = [path async for page in self._scope.candidates(pattern) for path in page]
        elif len(self._files_with_name) > RARE_NAME_FILES:
            likely.put_nowait(_Milestone.LIKELIEST_DONE)
        likely.put_nowait(_Milestone.ALL_DONE)

    async def _parse_likely(self, likely: asyncio.Queue[list[str] | _Milestone], report: Report) -> None:
        finder, whole_name = self._finder, self._prefilters[0]
        as_typed = DefinitionPrefilter(
            self._root, SymbolQuery(finder.query.name, True), NameTier.ANY_CASE, keep_case=True
        )
        seen: set[str] = set()
        later: set[str] = set()  # most of a common name's shaped files are tests, or have it in another case

        async def parse_later_files() -> None:
            await finder.parse(whole_name.shaped(await finder.likeliest_first(later - finder.parsed)), report)
            later.clear()

        while (paths := await likely.get()) is not _Milestone.ALL_DONE:
            if paths is _Milestone.LIKELIEST_DONE:
                await self._judge_top(report, must_be_as_typed=True)
                await parse_later_files()
                await self._judge_top(report, must_be_as_typed=False)
                continue
            new = await finder.likeliest_first(set(paths) - seen)
            seen.update(new)
            if self._origin or finder.query.qualifiers:
                await finder.parse(whole_name.shaped(new), report)
            else:
                later.update(new)
                await finder.parse(as_typed.shaped(path for path in new if role_of(path) is Role.SOURCE), report)
        await parse_later_files()

    async def _judge_top(self, report: Report, *, must_be_as_typed: bool) -> None:
        await self._finder.rank_anew()
        best = self._finder.best()
        if best and best.row.definition and self._finder.is_convincing(best):
            self._has_likely_top |= best.row.definition.name == self._finder.query.name or not must_be_as_typed
            await report(0)

    async def _find_keys(self, report: Report) -> None:
        self._keys = keys = self._keys or KeyFinder(
            self.context, self._scope, self._text, keep_case=self._keeps_case, least=NameTier.INSIDE
        )
        prefilter = keys.prefilter(NameTier.INSIDE if keys.takes_parts else NameTier.ANY_CASE)
        files = prefilter.with_keys(await keys.likeliest_first(self._files_with_name))
        self._is_cut |= (await keys.parse(files, report, self.context.request.policy.parse_bytes)).is_cut

    async def _guess(self, report: Report) -> None:
        if self._finder.query.qualifiers:
            await self._find_bare_name(report)
        if NameTier.TYPO in self._wider_stages():
            self._finder.allow_typos()
            await self._widen(NameTier.TYPO, report)

    async def _find_bare_name(self, report: Report) -> None:
        """Looks for the name without a qualifier that fits nothing, as `objects` in `objects.get`."""
        query, note, holders, skipped = self._finder.query, self._note, self._files_with_name, self._finder.skipped
        self._has_tried_bare_name, self._note = True, f"none in {'.'.join(query.qualifiers)}"
        self._look_for(query.name, whole_only=True)
        await self._find_as_spelled(report)
        if not self._finder.best():
            self._look_for(self._text, whole_only=False)
            self._note, self._files_with_name, self._finder.skipped = note, holders, skipped

    def _wider_stages(self) -> list[NameTier]:
        """Returns the stages that are needed besides. They read most of a repository, so only for want of a match."""
        best, tiers = self._finder.best(), []
        if self._takes_parts and not (best and best.tier is NameTier.ANY_CASE):
            tiers.append(NameTier.JOINED_PART)
            if allowed_typos(self._finder.query.name) and not (best and best.tier > NameTier.TYPO):
                tiers.append(NameTier.TYPO)
        return tiers

    async def _widen(self, tier: NameTier, report: Report) -> None:
        self._prefilters.append(prefilter := self._finder.prefilter(tier))
        paths = [path async for page in self._scope.candidates(prefilter.matcher.pattern) for path in page]
        await self._parse_rest(prefilter, await self._finder.likeliest_first(paths), report)

    async def _parse_rest(self, prefilter: DefinitionPrefilter, paths: list[str], report: Report) -> None:
        waiting = prefilter.possible([path for path in paths if path not in self._finder.parsed])
        self._is_cut |= (await self._finder.parse(waiting, report, self.context.request.policy.parse_bytes)).is_cut

    async def _finish(self) -> None:
        self._finder.forget([path for path in self._finder.parsed if not self._scope.holds(path)])
        await self._listed().rank_anew()
        self._no_parser = () if self._listed().best() else await self._kinds_without_parser()
        self._is_done = True

    async def _kinds_without_parser(self) -> tuple[str, ...]:
        in_origin = _unparsed_kinds(self._root, [self._origin.path] if self._origin else [], lambda path: True)
        holds_name = self._prefilters[0].holds_text
        return (
            in_origin
            or await asyncio.to_thread(_unparsed_kinds, self._root, self._files_with_name, holds_name)
            or await _unparsed_kinds_in_scope(self._root, self._scope)
        )

    def _has_parser(self, path: str) -> bool:
        return has_definitions(self._root / path)


class ChangedDefinitions(Search):
    """Lists every definition in the files that a Git filter lets through, in file order."""

    def __init__(self, context: SearchContext, query: Query, scope: Scope) -> None:
        super().__init__(context)
        self._root = context.project.root.path
        self._scope = scope
        self._finder = DefinitionFinder(context, scope, "", keep_case=False, least=NameTier.TYPO)
        self._listing = replace(context.blank(query.filters), has_own_order=True)

    async def run(self, report: Report) -> None:
        await self._parse()

    def listing(self) -> Listing:
        return self._listing

    async def apply_changes(self, paths: set[str]) -> bool:
        self._scope.check()
        if is_affected := any(map(self._scope.passes, paths)):
            self._finder.forget(paths)
            await self._parse()
        return is_affected

    async def _parse(self) -> None:
        paths = await select(self._scope.passes, self._scope.snapshot.files.paths)
        taken = await self._finder.parse(self._sized(paths), budget=self.context.request.policy.parse_bytes)
        gaps = Gaps(
            self._scope.unreadable | self._finder.skipped,
            cut=Cut.FIRST if taken.is_cut else None,
            no_parser=await asyncio.to_thread(_unparsed_kinds, self._root, paths, lambda path: True),
        )
        rows = sorted((ranked.row for ranked in self._finder.ranked()), key=lambda row: (row.path, row.line, row.start))
        self._listing = replace(self._listing.with_rows(rows), gaps=gaps)

    def _sized(self, paths: Iterable[str]) -> Iterator[list[FileToParse]]:
        for path in paths:
            file = f"{self._root}/{path}"
            stamp = disk.stamp(file) if has_definitions(file) else None
            yield [FileToParse(path, min(stamp.size, MAX_PARSED_BYTES))] if stamp else []


def _unparsed_kinds(root: Path, paths: Iterable[str], holds_name: Callable[[str], bool]) -> tuple[str, ...]:
    """Returns the kinds of file without a parser, if they are most of a sample of the code that holds the name."""
    code = [
        path for path in sorted(paths) if role_of(path) is not Role.DOCS and (is_code(path) or not language_of(path))
    ]
    holders = list(filter(holds_name, code[:: len(code) // SAMPLED_FILES + 1]))
    without = [path for path in holders if not has_definitions(root / path)]
    return kinds_of(without) if len(without) > len(holders) / 2 else ()


async def _unparsed_kinds_in_scope(root: Path, scope: Scope) -> tuple[str, ...]:
    """Returns the kinds of file that the filters let through, if none of them has a parser."""

    def has_symbols(path: str) -> bool:
        return scope.passes(path) and (has_keys(path) or has_definitions(f"{root}/{path}"))

    paths = scope.snapshot.files.paths
    if await select(has_symbols, paths, enough=1):
        return ()
    passing = (await select(scope.passes, paths, SAMPLED_FILES))[:SAMPLED_FILES]
    return kinds_of(path for path in passing if role_of(path) is not Role.DOCS)
