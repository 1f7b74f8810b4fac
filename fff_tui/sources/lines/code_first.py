"""Puts a name's uses in code ahead of those in comments and strings."""

import asyncio
from collections.abc import Callable, Collection
from enum import IntEnum, auto

from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.lines import Matcher
from fff_tui.repo import disk
from fff_tui.sources.content.file_order import Rank
from fff_tui.sources.lines.emphasis import Emphasis
from fff_tui.sources.rows import Row
from fff_tui.sources.search import Inquiry
from fff_tui.sources.symbols.definitions import text_of
from fff_tui.sources.symbols.parsers import parsers_of
from fff_tui.syntax.languages import has_definitions, with_definitions
from fff_tui.syntax.limits import MAX_BYTES
from fff_tui.syntax.outline import CodeSpans, Unparsed

PARSED_BYTES = 3 * disk.MIB  # of the files that rank highest
PARSED_FILES = 300


class Standing(IntEnum):
    CODE = auto()
    UNKNOWN = auto()
    PROSE = auto()


class CodeFirst(Emphasis):
    def __init__(self, inquiry: Inquiry, matcher_for: Callable[[str], Matcher]) -> None:
        self._project = inquiry.project
        self._matcher_for = matcher_for
        self._keeps_lines_in_order = inquiry.request.options.context > 0
        self._code_lines: dict[str, set[int]] = {}  # of the files that were parsed

    async def settle(self, ranked: list[Rank], changed: Collection[str]) -> None:
        code_lines: dict[str, set[int]] = {}
        room = PARSED_BYTES
        for path in with_definitions(self._project.root.path, (rank.path for rank in ranked)):
            if room <= 0 or len(code_lines) == PARSED_FILES:
                break
            if not (stamp := disk.stamp(self._project.root.path / path)) or stamp.size > MAX_BYTES:
                continue
            room -= stamp.size
            lines = None if path in changed else self._code_lines.get(path)
            if lines is not None or (lines := await self._parse(path)) is not None:
                code_lines[path] = lines
        self._code_lines = code_lines

    def reorder(self, ranked: list[Rank]) -> list[str]:
        return sorted((rank.path for rank in ranked), key=self._standing)

    def affects(self, path: str) -> bool:
        return path in self._code_lines and not self._keeps_lines_in_order

    def arrange(self, path: str, rows: list[Row]) -> list[Row]:
        code_lines = self._code_lines.get(path, ())
        return sorted(rows, key=lambda row: row.line not in code_lines)

    def _standing(self, path: str) -> Standing:
        if path in self._code_lines:
            return Standing.CODE if self._code_lines[path] else Standing.PROSE
        return Standing.PROSE if role_of(path) is Role.DOCS and not has_definitions(path) else Standing.UNKNOWN

    async def _parse(self, path: str) -> set[int] | None:
        try:
            spans = await self._project.part(parsers_of).code_spans(self._project.root.path / path)
        except Unparsed:
            return None
        return await asyncio.to_thread(self._lines_with_code, path, spans)

    def _lines_with_code(self, path: str, spans: CodeSpans) -> set[int]:
        matcher = self._matcher_for(path)
        return {
            index + 1
            for index, text, _ in matcher.matching_lines(text_of(self._project, path))
            if any(spans.is_code(index + 1, start) for start, _ in matcher.spans(text))
        }
