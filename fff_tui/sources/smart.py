"""The source that guesses: files, lines, or first the one and then the other."""

from collections.abc import Callable, Sequence

from fff_tui.match.lines import build_matcher
from fff_tui.match.weights import Tier
from fff_tui.query.options import Mode, Output, QueryError
from fff_tui.sources.files import FileSearch
from fff_tui.sources.lines import search_lines
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Effect, Inquiry, RowStream, Search
from fff_tui.text import Span


async def begin(inquiry: Inquiry) -> Search:
    query, options = inquiry.parse(), inquiry.request.options
    search: Search
    if query.mode is Mode.FILES:
        search = FileSearch(inquiry, query, await Scope.of(inquiry, query))
    else:
        try:
            matcher = build_matcher(query.mode, query.text, options)
        except QueryError:
            query = query._replace(mode=Mode.TEXT)
            matcher = build_matcher(query.mode, query.text, options)
        assert matcher  # an empty query is a file query
        search = await search_lines(inquiry, query, matcher)
    if query.mode is Mode.SMART and options.output is not Output.COUNT:
        # Ahead of content, scattered letters would bury the lines under thousands of files.
        return FilesThenLines(FileSearch(inquiry, query, await Scope.of(inquiry, query), least=Tier.IN_NAME), search)
    if query.text and query.mode is not Mode.SMART:
        search.chips.append(f"as {query.mode}")
    return search


class FilesThenLines(Search):
    def __init__(self, files: Search, lines: Search) -> None:
        super().__init__(lines.inquiry, lines.filters)
        self.matcher, self.progress = lines.matcher, lines.progress
        self._files = files
        self._lines = lines

    async def explore(self, on_found: Callable[[], None]) -> None:
        await self._lines.explore(on_found)

    def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        named = [row for row in listed if row.kind is Kind.FILE and not row.line]
        return _joined(self._files.rows(named), self._lines.rows([row for row in listed if row.line]))

    def printed(self, *, in_order: bool) -> RowStream:
        return _joined(self._files.printed(in_order=in_order), self._lines.printed(in_order=in_order))

    async def follow(self, paths: set[str]) -> Effect:
        effects = [await self._files.follow(paths), await self._lines.follow(paths)]
        return next((effect for effect in (Effect.QUERY, Effect.ROWS) if effect in effects), Effect.NONE)

    def path_spans(self, row: Row) -> list[Span]:
        return self._files.path_spans(row)


async def _joined(files: RowStream, lines: RowStream) -> RowStream:
    """Where lines are summed up as their file, a file that was listed by its name is not listed again."""
    named: set[str] = set()
    async for rows in files:
        named.update(row.path for row in rows)
        yield rows
    async for rows in lines:
        kept = [row for row in rows if row.kind is not Kind.FILE or row.path not in named]
        if kept or not rows:
            yield kept
