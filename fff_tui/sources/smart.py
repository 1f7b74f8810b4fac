"""The source that guesses. It merges a listing of files with one of the lines that match as text or as a regex."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from fff_tui.match.lines import Matcher, build_matcher, either
from fff_tui.match.weights import PathTier
from fff_tui.query.options import Mode, Options, Output, QueryError
from fff_tui.query.parsing import REGEX_SIGN
from fff_tui.runtime.tasks import run_together
from fff_tui.sources.files import FileSearch
from fff_tui.sources.lines import search_lines
from fff_tui.sources.listing import Listing, Report, RowStream, Search, SearchContext
from fff_tui.sources.rows import FileRow, PlaceRow, Row
from fff_tui.syntax.outline import MEMBERS, SymbolKind

# Ahead of content, scattered letters would bury the lines under thousands of files.
GOOD_NAME = PathTier.SQUASHED_IN_NAME


class SmartKey(NamedTuple):
    is_lines: bool
    key: Any


async def begin(context: SearchContext) -> Search:
    query, options = context.parse(), context.request.options
    as_text = context.asking(context.request.with_options(mode=Mode.TEXT))
    literal_query = as_text.parse()
    if not (literal := build_matcher(Mode.TEXT, literal_query.text, options)):
        return await FileSearch.of(context, query)
    regex = _as_regex(query.text, options) if query.mode == Mode.REGEX else None
    lines = await search_lines(as_text, literal_query, either(regex, literal) if regex else literal)
    if query.mode == Mode.REGEX or options.output is Output.COUNT:
        lines.notes = ("as regex or text" if regex else "as text",)
        return lines
    return FilesAndLines(await FileSearch.of(context, query), lines, query.text, is_path=query.mode == Mode.FILES)


def _as_regex(text: str, options: Options) -> Matcher | None:
    try:
        regex = build_matcher(Mode.REGEX, text, options) if REGEX_SIGN.search(text) else None
    except QueryError:
        return None
    return None if regex is None or regex.matches_every_line else regex


class FilesAndLines(Search):
    """Lists the name's definition, the files that match well, the other lines, and for a path the other files."""

    def __init__(self, files: FileSearch, lines: Search, text: str, *, is_path: bool) -> None:
        super().__init__(files.context)
        self._files = files
        self._lines = lines
        self._text = text
        self._is_path = is_path
        self._summed_up: set[str] = set()  # where lines are not counted, only reading tells which files have some

    async def run(self, report: Report) -> None:
        await run_together(self._files.run(report), self._lines.run(report))

    async def apply_changes(self, paths: set[str]) -> bool:
        return any([await self._files.apply_changes(paths), await self._lines.apply_changes(paths)])

    def listing(self) -> Listing:
        files, lines = self._files.listing(), self._lines.listing()
        weak = self._files.paths_scoring_under(GOOD_NAME)
        first = [key for key in files.keys if key not in weak]
        has_all_lines = lines.total is not None or lines.line_counts is None
        last = [key for key in files.keys if key in weak] if self._is_path and has_all_lines else []
        is_summed = self.context.request.options.output is Output.FILES
        named = {key if isinstance(key, str) else key.file for key in first}
        selected = None if self._is_beaten_by_file(lines.selected, first) else lines.selected
        defining, others = (lines.keys[:1], lines.keys[1:]) if selected else ([], lines.keys)
        if is_summed:  # a file is listed once
            first = [key for key in first if key not in defining]
            others = [path for path in others if path not in named]
            last = [path for path in last if path not in (lines.line_counts or ())]
        parts = ((True, defining), (False, first), (True, others), (False, last))

        async def read(keys: Sequence[SmartKey]) -> RowStream:
            for is_lines, run in groupby(keys, key=lambda each: each.is_lines):
                async for rows in (lines if is_lines else files).read([each.key for each in run]):
                    if is_lines and is_summed and lines.line_counts is None:
                        self._summed_up.update(row.path for row in rows)
                    yield rows if is_lines else [row for row in rows if not self._is_repeat(row, weak)]

        has_all_files = self._files.is_whole
        has_total = has_all_files and lines.total is not None and not is_summed
        return replace(
            lines,
            keys=[SmartKey(is_lines, key) for is_lines, keys in parts for key in keys],
            read=read,
            can_read=lambda each: (lines if each.is_lines else files).can_read(each.key),
            selected=selected,
            settled=len(first) + len(others) if has_all_files and lines.settled else 0,
            total=len(first) + (lines.total or 0) + len(last) if has_total else None,
            file_count=len(named.union(last, lines.keys)),
            filters=files.filters,
            message=lambda row: files.message(row) if isinstance(row, PlaceRow) else "",
            path_spans=lambda row: files.path_spans(row) if isinstance(row, FileRow) else [],
        )

    def _is_repeat(self, file: Row, weak: set[str]) -> bool:
        return file.path in weak and file.path in self._summed_up

    def _is_beaten_by_file(self, defining: Row | None, paths: list[Any]) -> bool:
        """A file of the very name is likelier to be meant than some class's member, or a target of Make."""
        is_member = defining and defining.definition and defining.definition.kind in {*MEMBERS, SymbolKind.TARGET}
        stems = (posixpath.splitext(posixpath.basename(str(path)))[0] for path in paths[:1])
        return bool(is_member) and self._text in stems
