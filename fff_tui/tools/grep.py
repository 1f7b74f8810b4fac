"""`grep` and `multi_grep`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from fff_tui.errors import UserError
from fff_tui.query.options import Mode, Output, QueryError, Request
from fff_tui.query.parsing import REGEX_SIGN, parse_query, split_literals
from fff_tui.runtime.tasks import gather, slices
from fff_tui.sources.listing import Listing, Search
from fff_tui.sources.rows import Row
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.folder import Folder
from fff_tui.tools.schemas import MAX_CONTEXT, OUTPUT_MODES, Json
from fff_tui.tools.spelling import excerpt
from fff_tui.tools.tool import ONLY_MATCHES, ToolCall, flags, number, paths_of, string, strings

OUTPUTS = dict(zip(OUTPUT_MODES, (Output.LINES, Output.FILES, Output.COUNT), strict=True))
PLAIN_CODE = re.compile(r"(?<!\S)[*!]\S*")  # such as `*name` and `!is_ready(`, which make no query a regex
EMPTY_GROUP = "(?:)"


class LinesCall(ToolCall):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder, arguments)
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
        self.read_as += constraints.in_words

        options = await constraints.narrow(self.folder.options)
        options = replace(options, output=self._output, context=self._context, verbatim=not constraints.typed)
        if len(patterns) == 1:
            mode, text = Mode.REGEX if is_regex else Mode.TEXT, patterns[0]
        else:
            mode, text = Mode.ANY, " ".join(f'"{pattern}"' for pattern in patterns)
        request = Request(constraints.typed + text, replace(options, mode=mode), policy=ONLY_MATCHES)
        is_intact = parse_query(request.text, request.options, self.folder.workspace.has_folder).text == text
        if is_intact and (mode is not Mode.ANY or split_literals(text) == patterns):
            return request
        # The picker would take a part of it for a filter or a quote. A regex can say anything.
        regex = text if is_regex else "|".join(REGEX_SIGN.sub(r"\\\g<0>", pattern) for pattern in patterns)
        return request.in_mode(Mode.REGEX)._replace(text=constraints.typed + EMPTY_GROUP + regex)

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

    async def results(self, listing: Listing, key: str) -> list[Json]:
        path, rows = self.spelled(key), [row async for batch in listing.read([key]) for row in batch]
        if self._output is not Output.LINES:
            return [{"path": path, "count": row.matches} for row in rows]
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

        return await gather([result(row) for row in part if row.is_pickable] for part in slices(rows))


class Grep(LinesCall):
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
            if self._is_regex and (search := await super().search()).listing().total:
                return search
            raise
        if search.listing().total or not self._is_regex:
            return search
        self._why_text = ", after no match as a regex"
        return await super().search()


class MultiGrep(LinesCall):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder, arguments)
        self._patterns = strings(arguments, "patterns")
        self._constraints = string(arguments, "constraints")

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        constraints.take_all(self._constraints)
        return await self.request_for(constraints, self._patterns, is_regex=False)
