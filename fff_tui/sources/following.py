"""The source of a name's definition: the one that it resolves to, or else a guess by its spelling."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import aclosing
from dataclasses import replace

from fff_tui.match.file_roles import role_of
from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.match.regex import escape
from fff_tui.match.symbol_names import NameTier
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case, Mode, Options
from fff_tui.query.parsing import Query
from fff_tui.resolve.answers import Ask, Target
from fff_tui.sources.definition_order import NameOrigin
from fff_tui.sources.definition_prefilter import FileToParse, literal_pattern
from fff_tui.sources.definitions import DefinitionFinder, text_of
from fff_tui.sources.listing import (
    ONE_OF_THESE,
    Cut,
    Fixed,
    Gaps,
    Listing,
    Outdated,
    Report,
    Search,
    SearchContext,
    Wrapper,
    prompting,
)
from fff_tui.sources.names import Name, Surveyor, resolved_name, rows_of
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.symbols import SymbolSearch
from fff_tui.syntax.languages import is_code, language_of
from fff_tui.syntax.outline import MEMBERS, TYPES, SymbolKind, Unparsed

BY_NAME = "by name"
OVER_BUDGET = "by name: too much to read"
AT_MARGIN = r"^(?:[A-Za-z_][^=(\n]*[\t *&:])?"  # what leads up to the name of a function or a global variable
SETTINGS_FILES = ("package.json", "config.json", "Cargo.toml", "go.mod")  # they say where modules are


async def begin(context: SearchContext) -> Search:
    if not (text := context.request.text.strip()):
        return prompting(context, "Type a name.")
    name = await resolved_name(context)
    targets = sorted(name.resolution.targets, key=lambda target: role_of(target.path))
    if outside := name.resolution.outside:
        return Fixed(context, replace(context.blank(), outside=outside, total=0), may_change_meanings)
    query = Query(Mode.SYMBOLS, text, option_filters(context.request.options))
    if name.version and not targets:
        return ByNameInVersion(context, await Scope.of(context, query, is_typed=False), name)
    if not targets:
        origin = await NameOrigin.of(context.project, name, text)
        return ByName(
            context, SymbolSearch(context, query, await Scope.of(context, query, is_typed=False), origin), name
        )
    rows = await asyncio.to_thread(rows_of, context, targets)
    if all(_is_c(target.path) and target.definition.is_declaration for target in targets):
        return Linked(context, await Scope.of(context, query, is_typed=False), name, rows)
    return Fixed(context, _resolved(context, rows), may_change_meanings)


def may_change_meanings(paths: set[str]) -> bool:
    return any(is_code(path) or path.endswith(SETTINGS_FILES) for path in paths)


class ByName(Wrapper):
    """Lists every definition that is spelt so, and says that."""

    def __init__(self, context: SearchContext, inner: Search, name: Name) -> None:
        super().__init__(context, inner)
        self._name = name

    async def run(self, report: Report) -> None:
        await report(0)  # that it is a guess is news already
        await self._inner.run(report)

    def listing(self) -> Listing:
        inner, note = self._inner.listing(), OVER_BUDGET if self._name.resolution.is_over_budget else BY_NAME
        return replace(inner, notes=(*inner.notes, note), is_by_name=True)

    async def apply_changes(self, paths: set[str]) -> bool:
        if self._name.origin in paths:
            raise Outdated
        if may_change_meanings(paths) and (await resolved_name(self.context)).resolution != self._name.resolution:
            raise Outdated
        return await self._inner.apply_changes(paths)


class ByNameInVersion(Search):
    """Does the same among the files of a commit."""

    def __init__(self, context: SearchContext, scope: Scope, name: Name) -> None:
        super().__init__(context)
        self._scope = scope
        self._name = name
        self._listing = replace(context.blank(), notes=(BY_NAME,), is_by_name=True)

    async def run(self, report: Report) -> None:
        await report(0)
        rows, gaps = await _definitions_in_version(self.context, self._scope, self._name, self._name.word, bool)
        self._listing = replace(self._listing.with_rows(replace(row, is_resolved=False) for row in rows), gaps=gaps)

    def listing(self) -> Listing:
        return self._listing

    async def apply_changes(self, paths: set[str]) -> bool:
        return False


class Linked(Search):
    """Finds the definition behind a declaration of C or C++, as a linker would, or else lists the declaration."""

    def __init__(self, context: SearchContext, scope: Scope, name: Name, declarations: list[Row]) -> None:
        super().__init__(context)
        self._scope = scope
        self._name = name
        self._declared = name.resolution.targets[0].definition
        self._declarations = declarations
        self._listing = context.blank()

    async def run(self, report: Report) -> None:
        word, before = self._declared.name, "::" if self._declared.kind in MEMBERS else AT_MARGIN
        shape = build_matcher(Mode.REGEX, rf"{before}{escape(word)}\b", Options(case=Case.SENSITIVE))
        assert shape
        if self._name.version:
            rows, _ = await _definitions_in_version(self.context, self._scope, self._name, word, shape.count_lines)
        else:
            rows = await self._definitions_on_disk(word, before, shape)
        self._listing = _resolved(self.context, list(filter(self._can_define, rows)) or self._declarations)

    async def _definitions_on_disk(self, word: str, before: str, shape: Matcher) -> list[Row]:
        finder = DefinitionFinder(self.context, self._scope, word, keep_case=True, least=NameTier.ANY_CASE)

        def shaped(paths: list[str]) -> Iterator[list[FileToParse]]:
            for path in filter(_is_c, paths):
                content = text_of(self.context.project.root.path / path)
                yield [FileToParse(path, len(content))] if shape.count_lines(content) else []

        pattern = replace(literal_pattern(word, keep_case=True), surroundings=(before, "[^0-9A-Za-z_]"))
        async with aclosing(self._scope.candidates(pattern)) as pages:
            async for paths in pages:
                await finder.parse(shaped(paths))
        await finder.rank_anew()
        return [ranked.row for ranked in finder.ranked()]

    def listing(self) -> Listing:
        return self._listing

    async def apply_changes(self, paths: set[str]) -> bool:
        if may_change_meanings(paths):
            raise Outdated
        return False

    def _can_define(self, row: Row) -> bool:
        found, declared = row.definition, self._declared
        assert found
        if found.is_declaration or found.kind in TYPES or found.kind is SymbolKind.MACRO:
            return False
        if declared.kind in MEMBERS:
            return found.container.rpartition(".")[2] == declared.container.rpartition(".")[2]
        homes = {self._name.origin, *(each.path for each in self._declarations)}
        is_private = re.match(r"\s*static\b", row.text) or re.match(r"\s*static\b", self._declarations[0].text)
        return found.kind not in MEMBERS and (row.path in homes or not is_private)


async def _definitions_in_version(
    context: SearchContext, scope: Scope, name: Name, word: str, may_define: Callable[[bytes], object]
) -> tuple[list[Row], Gaps]:
    """Parses a commit's files that hold a word, the nearest first, as far as the budget goes."""
    assert name.version
    surveyor, budget = Surveyor(context, scope, name, Ask.DEFINITION), context.request.policy.parse_bytes
    targets: list[Target] = []
    skipped = dict(name.version.missing)
    for path in filter(surveyor.is_akin, await surveyor.holders(word, [])):
        if budget > 0 and language_of(path) and may_define(text := await asyncio.to_thread(name.version.text, path)):
            budget -= len(text)
            try:
                outline = await context.project.parsers.outline_of_text(path, text)
            except Unparsed as refusal:
                skipped[path] = refusal.reason
            else:
                targets += [Target(path, each) for each in outline.without_labels().definitions if each.name == word]
    targets.sort(key=lambda each: (each.definition.is_declaration, each.definition.is_local, role_of(each.path)))
    return await asyncio.to_thread(rows_of, context, targets), Gaps(skipped, cut=None if budget > 0 else Cut.LIKELIEST)


def _resolved(context: SearchContext, rows: list[Row]) -> Listing:
    listing = context.blank().with_rows(replace(row, is_resolved=len(rows) == 1) for row in rows)
    return replace(listing, notes=("resolved" if len(rows) == 1 else ONE_OF_THESE,))


def _is_c(path: str) -> bool:
    return bool((language := language_of(path)) and language.has_preprocessor)
