"""The source of a name's uses: its whole-word lines, with those in code ahead of comments and strings."""

import asyncio
from collections.abc import Collection, Iterator
from dataclasses import replace
from enum import IntEnum, auto

from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.lines import Matcher, WholeNameMatcher, build_matcher
from fff_tui.query.options import Case, Mode
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.sources.definitions import text_of
from fff_tui.sources.lines import RankedLines
from fff_tui.sources.listing import Search, SearchContext, prompting
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import MAX_PARSED_BYTES, is_code, language_of
from fff_tui.syntax.outline import CodeSpans, Unparsed

PARSED_BYTES = 3 * disk.MIB  # of the files that rank highest
PARSED_FILES = 300


class UsedIn(IntEnum):
    CODE = auto()
    UNKNOWN = auto()
    PROSE = auto()


async def begin(context: SearchContext) -> Search:
    query, options = context.parse(), replace(context.request.options, word=True, case=Case.SENSITIVE)
    if not (matcher := build_matcher(Mode.TEXT, query.text, options)):
        return prompting(context, "Type a name.", query.filters)
    return Uses(context, query, matcher, await Scope.of(context, query))


class Uses(RankedLines):
    def __init__(self, context: SearchContext, query: Query, matcher: Matcher, scope: Scope) -> None:
        super().__init__(context, query, matcher, scope)
        self._code_lines: dict[str, set[int]] = {}  # of the files that were parsed

    def _name_searched_for(self) -> str:
        return ""  # its definition does not come first

    def _matcher_for(self, path: str) -> Matcher:
        """The file's language says where a name ends."""
        language = language_of(self._root / path)
        edges = language.name_edges if language else None
        return WholeNameMatcher(self._matcher, *edges) if edges else self._matcher

    def _paths(self) -> list[str]:
        return sorted(super()._paths(), key=self._used_in)

    def _read(self, path: str) -> Iterator[list[Row]]:
        if (code_lines := self._code_lines.get(path)) is None or self._options.context:
            yield from self._cached_scan(path)
        else:
            rows = (row for rows in self._cached_scan(path) for row in rows)
            yield sorted(rows, key=lambda row: row.line not in code_lines)

    async def _rank_anew(self, changed: Collection[str]) -> None:
        await super()._rank_anew(changed)
        code_lines: dict[str, set[int]] = {}
        room = PARSED_BYTES
        for path in (path for path in super()._paths() if is_code(f"{self._root}/{path}")):
            if room <= 0 or len(code_lines) == PARSED_FILES:
                break
            if not (stamp := disk.stamp(self._root / path)) or stamp.size > MAX_PARSED_BYTES:
                continue
            room -= stamp.size
            lines = None if path in changed else self._code_lines.get(path)
            if lines is not None or (lines := await self._parse(path)) is not None:
                code_lines[path] = lines
        self._code_lines = code_lines

    def _used_in(self, path: str) -> UsedIn:
        if path in self._code_lines:
            return UsedIn.CODE if self._code_lines[path] else UsedIn.PROSE
        return UsedIn.PROSE if role_of(path) is Role.DOCS and not is_code(path) else UsedIn.UNKNOWN

    async def _parse(self, path: str) -> set[int] | None:
        try:
            spans = await self.context.project.parsers.code_spans(self._root / path)
        except Unparsed:
            return None
        return await asyncio.to_thread(self._lines_with_code, path, spans)

    def _lines_with_code(self, path: str, spans: CodeSpans) -> set[int]:
        matcher = self._matcher_for(path)
        return {
            index + 1
            for index, text, _ in matcher.matching_lines(text_of(self._root / path))
            if any(spans.is_code(index + 1, start) for start, _ in matcher.spans(text))
        }
