"""The second query, which keeps the rows of any source whose path or text matches it."""

from fff_tui.match.paths import FileMatcher
from fff_tui.query.filters import HUNKS, is_about_hunks, path_test
from fff_tui.query.options import Options, QueryError
from fff_tui.query.parsing import parse_query
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import resolve
from fff_tui.sources.search import Inquiry, RowStream

ROWS_PER_SLICE = 100


class Narrowing:
    def __init__(self, inquiry: Inquiry) -> None:
        request, self._workspace = inquiry.request, inquiry.project.workspace
        query = parse_query(request.narrow, Options(verbatim=request.options.verbatim), self._workspace.has_folder)
        if any(map(is_about_hunks, query.filters)):
            raise QueryError(f"{HUNKS} works only in the first query.")
        self._inquiry = inquiry
        self.filters = query.filters
        self.asks_git = query.asks_git
        self.matcher = FileMatcher(query.text)
        self._states: dict[str, str] = {}

    @property
    def is_outdated(self) -> bool:
        latest = self._workspace.latest
        return self.asks_git and latest is not None and latest.states != self._states

    async def apply(self, stream: RowStream) -> RowStream:
        snapshot = await (self._workspace.exact() if self.asks_git else self._workspace.snapshot())
        self._states = snapshot.states
        passes = path_test((await resolve(self._inquiry, self.filters)).filters, snapshot.states)

        def is_kept(row: Row) -> bool:
            return passes(row.path) and self.matcher.matches_line(row.path, row.text)

        async for rows in stream:
            kept = await gather(list(filter(is_kept, part)) for part in slices(rows, ROWS_PER_SLICE))
            if kept or not rows:
                yield kept
