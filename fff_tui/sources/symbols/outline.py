"""The source of one file's definitions, as a tree that typing narrows."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from fff_tui.match.symbol_names import SymbolQuery, Tier
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Case
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Effect, Hint, Inquiry, RowStream, Search
from fff_tui.sources.symbols.definitions import symbol_rows, text_of
from fff_tui.sources.symbols.missing_parsers import MissingParsers, no_parser_for
from fff_tui.sources.symbols.order import merit
from fff_tui.sources.symbols.parsers import parsers_of
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.outline import Cause, Definition, Outline, Unparsed
from fff_tui.text import Span

DEFINITIONS_PER_SLICE = 100
ROWS_AT_ONCE = 1500

Merits = dict[Definition, tuple[Tier, float]]


async def begin_outline(inquiry: Inquiry, path: str, text: str) -> Search:
    missing = "" if language_of(inquiry.project.root.path / path) else no_parser_for([path])
    inquiry.project.part(MissingParsers).note(inquiry.request, missing)
    if missing and not text.strip():
        return Hint(inquiry, f"There is {missing}. Type a name to list its whole-word lines.")
    search = OutlineSearch(inquiry, path, text.strip())
    if missing:
        search.chips.append(missing)
    return search


def name_spans(query: SymbolQuery, row: Row, start: int, end: int) -> list[Span]:
    """The matched letters in a stretch of the row's text."""
    if not row.definition or row.kind is not Kind.SYMBOL:
        return []
    spans = [(row.start + first, row.start + last) for first, last in query.spans(row.definition.name)]
    return [(first, last) for first, last in spans if first < end and last > start]


class OutlineSearch(Search):
    is_outline = True

    def __init__(self, inquiry: Inquiry, path: str, text: str) -> None:
        super().__init__(inquiry, option_filters(inquiry.request.options))
        self.progress.skipped.clear()  # no other file matters
        self._path = path
        self._text = text
        self._keep_case = self.options.case is Case.SENSITIVE
        self._query = SymbolQuery(text, self._keep_case)
        self._tree: list[Row] | None = None
        self._best_first: list[Row] = []

    @property
    def total(self) -> int | None:
        return None if self._tree is None else len(self._best_first)

    async def explore(self, on_found: Callable[[], None]) -> None:
        await self._read()
        on_found()

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        while self._tree is None:
            yield []
        for rows in slices(self._tree, ROWS_AT_ONCE):
            yield rows

    async def printed(self, *, in_order: bool) -> RowStream:
        await self._read()
        yield self._best_first

    async def follow(self, paths: set[str]) -> Effect:
        if self._path not in paths:
            return Effect.NONE
        await self._read()
        return Effect.ROWS

    def text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return name_spans(self._query, row, start, end)

    async def _read(self) -> None:
        self.progress.skipped.clear()
        try:
            outline = await self.project.part(parsers_of).outline(self.project.root.path / self._path)
        except Unparsed as refusal:
            outline = Outline()
            if refusal.cause not in (Cause.NO_PARSER, Cause.NO_TEXT):
                self.progress.skipped[self._path] = refusal.reason
        merits = await self._merits(outline, Tier.JOINED_PART) or await self._merits(outline, Tier.TYPO)
        self._tree, self._best_first = await asyncio.to_thread(self._arrange, outline, merits)
        if self._text:
            self.preferred = next(iter(self._best_first), None)
        else:
            self.preferred = _around(self.options.line, outline, self._tree)

    async def _merits(self, outline: Outline, least: Tier) -> Merits:
        if not self._text:
            return dict.fromkeys(outline.definitions, (Tier.EXACT, 0))
        query = SymbolQuery(self._text, self._keep_case, least)

        def matching(part: list[Definition]) -> list[tuple[Definition, tuple[Tier, float]]]:
            return [(each, merit(each, score)) for each in part if (score := query.score(each.name, each.container))]

        return dict(await gather(map(matching, slices(outline.definitions, DEFINITIONS_PER_SLICE))))

    def _arrange(self, outline: Outline, merits: Merits) -> tuple[list[Row], list[Row]]:
        """The tree, and its matches from the best down."""
        kept = _with_ancestors(outline.definitions, merits)
        rows = symbol_rows(self._path, kept, text_of(self.project, self._path))
        tree = [row if row.definition in merits else row._replace(kind=Kind.CONTEXT) for row in rows]
        row_of = {row.definition: row for row in tree}
        return tree, [row_of[definition] for definition in sorted(merits, key=merits.__getitem__, reverse=True)]


def _with_ancestors(definitions: Sequence[Definition], matches: Merits) -> Iterator[Definition]:
    unlisted: list[Definition] = []  # those that enclose the current one
    for definition in definitions:
        unlisted = [outer for outer in unlisted if outer.depth < definition.depth]
        unlisted.append(definition)
        if definition in matches:
            yield from unlisted
            unlisted = []


def _around(line: int, outline: Outline, tree: list[Row]) -> Row | None:
    """The first definition on the line, or else the innermost that it is part of, or else the last before it."""
    earlier = {row.line: row for row in reversed(tree) if row.line <= line and row.kind is Kind.SYMBOL}
    lines = [line, *(scope.line for scope in reversed(outline.scopes_at(line))), max(earlier, default=0)]
    return next((earlier[each] for each in lines if each in earlier), None)
