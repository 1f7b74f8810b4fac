"""The source of one file's definitions, as a tree that typing narrows."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from fff_tui.errors import UserError
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.match.weights import Signals
from fff_tui.preview.loading import Preview, Subject, load_preview
from fff_tui.query.options import Case, OutlineOf
from fff_tui.runtime.tasks import gather, slices
from fff_tui.sources.definition_order import merit
from fff_tui.sources.definitions import kinds_of, symbol_rows, text_of
from fff_tui.sources.listing import Gaps, Listing, Ranking, Report, Search, SearchContext
from fff_tui.sources.rows import EnclosingRow, Row
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.outline import Cause, Definition, Outline, Unparsed
from fff_tui.text import Span

Merits = dict[Definition, tuple[NameTier, Signals]]


async def begin(context: SearchContext) -> Search:
    question = context.request.question
    assert isinstance(question, OutlineOf)
    version = None
    if question.revision:
        subject = Subject(context.project.root.path, question.file, "", False, question.revision, question.against)
        version = await asyncio.to_thread(load_preview, subject)
        if not (version.document and version.commit):
            raise UserError(f"{version.note}.")
    blank = replace(context.blank(), notes=(f"at {version.commit.short_hash}",) if version and version.commit else ())
    return OutlineSearch(context, blank, question.file, context.request.text, question.line, version)


def no_parser_prompt(kinds: tuple[str, ...]) -> str:
    return f"There is {Gaps(no_parser=kinds).why_no_definition}. Type a name to list its whole-word lines."


def name_spans(query: SymbolQuery, row: Row, start: int, end: int) -> list[Span]:
    """Returns the matched letters in a stretch of a definition's line."""
    if not (row.definition and row.is_pickable):
        return []
    spans = [(row.start + first, row.start + last) for first, last in query.spans(row.definition.name)]
    return [(first, last) for first, last in spans if first < end and last > start]


class OutlineSearch(Search):
    """Lists a file's definitions as a tree, or without extras only the matches, best first.

    With `version`, they are those of that old version.
    """

    def __init__(
        self,
        context: SearchContext,
        blank: Listing,
        path: str,
        text: str,
        line: int = 0,
        version: Preview | None = None,
    ) -> None:
        super().__init__(context)
        self._revision = version.subject.revision if version else ""
        self._content = version.document.content if version and version.document else None
        self._path = path
        self._file = context.project.root.path / path
        self._text = text.strip()
        self._line = line
        self._keep_case = context.request.options.case is Case.SENSITIVE
        spans = partial(name_spans, SymbolQuery(self._text, self._keep_case))
        if language_of(self._file):
            blank = replace(blank, is_outline=True, has_own_order=True, text_spans=spans)
        elif self._text:
            blank = replace(blank, is_outline=True, gaps=Gaps(no_parser=kinds_of([path])))
        else:
            blank = replace(blank, prompt=no_parser_prompt(kinds_of([path])))
        self._blank = self._listing = blank

    async def run(self, report: Report) -> None:
        await self._read()

    def listing(self) -> Listing:
        return self._listing

    async def apply_changes(self, paths: set[str]) -> bool:
        if self._path in paths:
            await self._read()
        return self._path in paths

    async def _read(self) -> None:
        blank, parsers = self._blank, self.context.project.parsers
        try:
            if self._content is None:
                outline = await parsers.outline(self._file)
            else:
                outline = await parsers.outline_of_text(self._path, self._content)
        except Unparsed as refusal:
            outline = Outline()
            if refusal.cause not in (Cause.NO_PARSER, Cause.NO_TEXT):
                blank = replace(blank, gaps=Gaps({self._path: refusal.reason}))
        if not (outline.definitions or blank.gaps.skipped):
            blank = replace(blank, empty_reason="This file has no outline.")
        merits = await self._merits(outline, NameTier.JOINED_PART) or await self._merits(outline, NameTier.TYPO)
        self._listing = await asyncio.to_thread(self._arrange, blank, outline, merits)

    async def _merits(self, outline: Outline, least: NameTier) -> Merits:
        if not self._text:
            return dict.fromkeys(outline.definitions, (NameTier.EXACT, {}))
        query = SymbolQuery(self._text, self._keep_case, least)

        def matching(part: list[Definition]) -> list[tuple[Definition, tuple[NameTier, Signals]]]:
            return [(each, merit(each, score)) for each in part if (score := query.score(each.name, each.container))]

        return dict(await gather(map(matching, slices(outline.definitions))))

    def _arrange(self, blank: Listing, outline: Outline, merits: Merits) -> Listing:
        content = text_of(self._file) if self._content is None else self._content
        rows = symbol_rows(self._path, _with_ancestors(outline.definitions, merits), content)
        if self._revision:
            rows = [replace(row, revision=self._revision) for row in rows]
        row_of = {row.definition: row for row in rows}
        order = {definition: (tier, sum(signals.values())) for definition, (tier, signals) in merits.items()}
        best_first = [row_of[definition] for definition in sorted(order, key=order.__getitem__, reverse=True)]
        blank = replace(blank, ranking=lambda row: Ranking("in the file's order"))
        if not self.context.request.policy.has_extras:
            return blank.with_rows(best_first)
        tree = [row if row.definition in merits else row.as_kind(EnclosingRow) for row in rows]
        selected = next(iter(best_first), None) if self._text else _around(self._line, outline, tree)
        return replace(blank.with_rows(tree), selected=selected)


def _with_ancestors(definitions: Sequence[Definition], matches: Merits) -> Iterator[Definition]:
    unlisted: list[Definition] = []  # those that enclose the current one
    for definition in definitions:
        unlisted = [outer for outer in unlisted if outer.depth < definition.depth]
        unlisted.append(definition)
        if definition in matches:
            yield from unlisted
            unlisted = []


def _around(line: int, outline: Outline, tree: list[Row]) -> Row | None:
    """Returns the first definition on the line, or else the innermost that holds it, or else the last before it."""
    earlier = {row.line: row for row in reversed(tree) if row.line <= line}
    lines = [line, *(scope.line for scope in reversed(outline.scopes_at(line))), max(earlier, default=0)]
    return next((earlier[each] for each in lines if each in earlier), None)
