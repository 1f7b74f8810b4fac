"""`grep` and `multi_grep`."""

import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby

from fff_tui.errors import UserError
from fff_tui.query.options import Mode, Output, QueryError, Request
from fff_tui.query.parsing import REGEX_SIGN, parse_query, split_literals
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Search
from fff_tui.tools.arguments import number, string, strings
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.folder import Folder
from fff_tui.tools.question import Group, Groups, Question, flags, paths_of
from fff_tui.tools.schemas import MAX_CONTEXT, OUTPUT_MODES, Json
from fff_tui.tools.spelling import excerpt

OUTPUTS = dict(zip(OUTPUT_MODES, (Output.LINES, Output.FILES, Output.COUNT), strict=True))
PLAIN_CODE = re.compile(r"(?<!\S)[*!]\S*")  # such as `*name` and `!is_ready(`, which make no query a regex
EMPTY_GROUP = "(?:)"
ROWS_PER_SLICE = 100


class LineQuestion(Question):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder)
        if (mode := string(arguments, "output_mode")) not in OUTPUTS:
            raise UserError(f"output_mode must be one of {', '.join(OUTPUTS)}.")
        self._output = OUTPUTS[mode]
        self._context = number(arguments, "context", MAX_CONTEXT)
        if self._context and self._output is not Output.LINES:
            raise UserError(f"output_mode {mode} lists no lines. Leave context out, or use output_mode content.")

    async def request_for(self, constraints: Constraints, patterns: list[str], *, is_regex: bool) -> Request:
        if patterns == [""]:
            raise UserError("There is nothing to search for.")
        if any("\n" in pattern for pattern in patterns):
            raise UserError("A match lies within one line, so a pattern cannot hold a line break.")
        self.read_as = f"{'regex' if is_regex else 'text'} {' or '.join(f'`{each}`' for each in patterns)}"
        if constraints.words:
            self.read_as += f" in {' '.join(constraints.words)}"

        options = await constraints.narrow(self.folder.options)
        options = replace(options, output=self._output, context=self._context, verbatim=not constraints.typed)
        if len(patterns) == 1:
            mode, text = Mode.REGEX if is_regex else Mode.TEXT, patterns[0]
        else:
            mode, text = Mode.ANY, " ".join(f'"{pattern}"' for pattern in patterns)
        request = Request(constraints.typed + text, replace(options, mode=mode))
        is_intact = parse_query(request.text, request.options, self.folder.workspace.has_folder).text == text
        if is_intact and (mode is not Mode.ANY or split_literals(text) == patterns):
            return request
        # The picker would take a part of it for a filter or a quote. A regex can say anything.
        regex = text if is_regex else "|".join(REGEX_SIGN.sub(r"\\\g<0>", pattern) for pattern in patterns)
        return Request(constraints.typed + EMPTY_GROUP + regex, replace(options, mode=Mode.REGEX))

    async def groups(self, search: Search) -> Groups:
        self.total = _total(search)
        async with aclosing(_by_file(search)) as files:
            async for rows in files:
                yield Group(rows[0].path, await self._results(rows))

    def fields(self, results: list[Json]) -> Json:
        if self._output is Output.COUNT:
            return paths_of(results) | {"counts": [result["count"] for result in results]}
        return paths_of(results) | ({"matches": results} if self._output is Output.LINES else {})

    def lines(self, results: list[Json]) -> Iterable[str]:
        if self._output is Output.COUNT:
            return (f"{result['path']}: {result['count']}" for result in results)
        if self._output is Output.FILES:
            return (result["path"] for result in results)
        matching = {(result["path"], result["line"]): result["text"] for result in results}
        shown: dict[tuple[str, int], str] = {}  # the context of neighbours overlaps
        for result in results:
            path, before = result["path"], result["before"]
            for line, text in enumerate([*before, result["text"], *result["after"]], result["line"] - len(before)):
                mark = ":" if (path, line) in matching else "-"
                shown[path, line] = f"{path}{mark}{line}{mark}{matching.get((path, line), text)}"
        return shown.values()

    async def _results(self, rows: list[Row]) -> list[Json]:
        path = self.spelled(rows[0].path)
        if self._output is not Output.LINES:
            return [{"path": path, "count": rows[0].matches}]
        by_line = {row.line: row for row in rows}

        def excerpts(first: int, last: int) -> list[tuple[str, bool]]:
            near = (by_line[line] for line in range(first, last + 1) if line in by_line)
            return [excerpt(row.text, row.start, row.end) for row in near]

        def result(row: Row) -> Json:
            text, is_cut = excerpt(row.text, row.start, row.end)
            before = excerpts(row.line - self._context, row.line - 1)
            after = excerpts(row.line + 1, row.line + self._context)
            found = {"path": path, "line": row.line, "text": text}
            found |= {"before": [each for each, _ in before], "after": [each for each, _ in after]}
            return found | flags(is_cut=is_cut or any(cut for _, cut in before + after))

        parts = slices(rows, ROWS_PER_SLICE)
        return await gather([result(row) for row in part if row.kind is Kind.MATCH] for part in parts)


class Grep(LineQuestion):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder, arguments)
        self._query = string(arguments, "query")
        self._is_regex = False
        self._is_settled = False  # later pages read the query as the first did
        self._why_text = ""

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        pattern = constraints.take_from_ends(self._query)
        self._is_regex = not self._why_text and bool(REGEX_SIGN.search(PLAIN_CODE.sub("", pattern)))
        request = await self.request_for(constraints, [pattern], is_regex=self._is_regex)
        self.read_as += self._why_text
        return request

    async def search(self) -> Search:
        """Reads code such as `send(order)` as text, if it finds nothing as a regex or is none."""
        if self._is_settled:
            return await super().search()
        self._is_settled = True
        try:
            search = await super().search()
        except QueryError:
            self._why_text = ", which is not a valid regex"
            if self._is_regex and _total(search := await super().search()):
                return search
            raise
        if search.total or not self._is_regex:
            return search
        self._why_text = ", after no match as a regex"
        return await super().search()


class MultiGrep(LineQuestion):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder, arguments)
        self._patterns = strings(arguments, "patterns")
        self._constraints = string(arguments, "constraints")

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        constraints.take_all(self._constraints)
        return await self.request_for(constraints, self._patterns, is_regex=False)


def _total(search: Search) -> int | None:
    """For `Class.method`, the picker may add and count a definition that does not hold the text."""
    has_addition = search.preferred is not None and search.preferred.kind is not Kind.MATCH
    return None if has_addition else search.total


async def _by_file(search: Search) -> AsyncGenerator[list[Row]]:
    held: list[Row] = []
    async with aclosing(search.rows()) as batches:
        async for batch in batches:
            for path, rows in groupby(batch, key=lambda row: row.path):
                if held and held[0].path != path:
                    yield held
                    held = []
                held += rows
    if held:
        yield held
