"""The source that guesses: files, a regex or both, and always the lines that hold the text as it was typed."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from fff_tui.match.lines import Matcher, build_matcher, either
from fff_tui.match.weights import Tier
from fff_tui.query.options import Mode, Options, Output, QueryError
from fff_tui.query.parsing import REGEX_SIGN
from fff_tui.sources.files.source import FileSearch, search_files
from fff_tui.sources.lines.source import LineSearch
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Effect, Inquiry, RowStream, Search
from fff_tui.syntax.outline import MEMBERS
from fff_tui.text import Span

# Ahead of content, scattered letters would bury the lines under thousands of files.
GOOD_NAME = Tier.SQUASHED_IN_NAME


async def begin(inquiry: Inquiry) -> Search:
    query, options = inquiry.parse(), inquiry.request.options
    as_text = replace(inquiry, request=inquiry.request._replace(options=replace(options, mode=Mode.TEXT)))
    literal_query = as_text.parse()
    if not (literal := build_matcher(Mode.TEXT, literal_query.text, options)):
        return await search_files(inquiry, query)
    regex = _as_regex(query.text, options) if query.mode is Mode.REGEX else None
    matcher = either(regex, literal) if regex else literal
    lines = LineSearch(as_text, literal_query, matcher, await Scope.of(as_text, literal_query))
    if query.mode is Mode.REGEX or options.output is Output.COUNT:
        lines.chips.append("as regex or text" if regex else "as text")
        return lines
    first = await search_files(inquiry, query, least=GOOD_NAME)
    last = [await search_files(inquiry, query, below=GOOD_NAME)] if query.mode is Mode.FILES else []
    return FilesAroundLines(first, lines, last, has_namesake=await _has_namesake(first, query.text))


async def _has_namesake(files: FileSearch, text: str) -> bool:
    """Whether the best file has exactly this name, but for its extension."""
    async with aclosing(files.rows()) as batches:
        best: list[Row] = await anext(batches, [])
    return any(posixpath.splitext(posixpath.basename(row.path))[0] == text for row in best[:1])


def _as_regex(text: str, options: Options) -> Matcher | None:
    try:
        regex = build_matcher(Mode.REGEX, text, options) if REGEX_SIGN.search(text) else None
    except QueryError:
        return None
    return None if regex is None or regex.matches_every_line else regex


class FilesAroundLines(Search):
    def __init__(self, first: FileSearch, lines: LineSearch, last: list[FileSearch], *, has_namesake: bool) -> None:
        super().__init__(first.inquiry, first.filters)
        self.matcher, self.progress = lines.matcher, lines.progress
        self._lines = lines
        self._has_namesake = has_namesake
        self._files = [first, *last]
        self._parts: list[Search] = [first, lines, *last]
        self._named: set[str] | None = None

    @property
    def total(self) -> int | None:
        if self._named is None or self._lines.total is None or self.options.output is not Output.LINES:
            return None
        return len(self._named) + self._lines.total

    @property
    def file_count(self) -> int | None:
        return None if self._named is None else len(self._named.union(self._lines.matching_files))

    def lines_in(self, path: str) -> int | None:
        return self._lines.lines_in(path)

    async def explore(self, on_found: Callable[[], None]) -> None:
        def on_lines() -> None:
            self.preferred = None if self._file_leads else self._lines.preferred
            on_found()

        await self._lines.explore(on_lines)
        await self._count_files()

    def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        lines = [row for row in listed if row.line and row.kind is not Kind.PLACE]
        defining = None if self._file_leads else self._lines.defining_file
        if listed:  # what the user has moved in keeps its order
            defining = defining if lines and listed[0] == lines[0] and listed[0].path == defining else None
        first, *last = (part.rows() for part in self._files)
        leading = self._lines.rows_of([defining] if defining else [])
        return _joined([leading, first, self._lines.rows(lines, without=defining), *last])

    def printed(self, *, in_order: bool) -> RowStream:
        return _joined([part.printed(in_order=in_order) for part in self._parts])

    async def follow(self, paths: set[str]) -> Effect:
        effects = {part: await part.follow(paths) for part in self._parts}
        self.preferred = None if self._file_leads else self._lines.preferred
        if any(effects[part] is Effect.ROWS for part in self._files):
            await self._count_files()
        return next((effect for effect in (Effect.QUERY, Effect.ROWS) if effect in effects.values()), Effect.NONE)

    async def advice(self, *, is_empty: bool) -> list[Advice]:
        return await self._lines.advice(is_empty=is_empty)

    def path_spans(self, row: Row) -> list[Span]:
        return self._files[0].path_spans(row) if row.kind is Kind.FILE else []

    @property
    def _file_leads(self) -> bool:
        """A file of the very name is likelier to be meant than some class's member."""
        definition = self._lines.preferred.definition if self._lines.preferred else None
        return self._has_namesake and definition is not None and definition.kind in MEMBERS

    async def _count_files(self) -> None:
        self._named = {row.path for part in self._files async for rows in part.rows() for row in rows}


async def _joined(streams: list[RowStream]) -> RowStream:
    """Where lines are summed up as their file, that file is listed only once."""
    files: set[str] = set()
    for stream in streams:
        async for rows in stream:
            kept = [row for row in rows if row.kind is not Kind.FILE or row.path not in files]
            files.update(row.path for row in kept if row.kind is Kind.FILE)
            if kept or not rows:
                yield kept
