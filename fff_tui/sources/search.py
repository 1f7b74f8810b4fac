"""Turns a typed query into a stream of rows."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import replace

from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.match.path_scoring import Tier
from fff_tui.match.paths import FileMatcher
from fff_tui.query.filters import path_test
from fff_tui.query.options import Case, Mode, Options, Output, QueryError
from fff_tui.query.parsing import from_root, parse_query, place_in_row, split_location
from fff_tui.repo.snapshot import Snapshot
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.files import FileSearch
from fff_tui.sources.lines import ContentSearch
from fff_tui.sources.rows import Kind, Progress, Row
from fff_tui.workspace.workspace import Workspace

ROWS_AT_ONCE = 2000


class Search:
    """Raises `QueryError` for a query that cannot be run."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, typed: str, options: Options, narrow: str = ""
    ) -> None:
        if options.mode is Mode.FILES and (place := place_in_row(typed)) and not _is_named(typed, snapshot):
            typed = place
        self.query = query = parse_query(typed, options, workspace.has_folder)
        second = parse_query(narrow, Options(verbatim=options.verbatim), workspace.has_folder)
        self.filters = query.filters + second.filters
        self._passes_second = path_test(second.filters, snapshot.states)
        self.progress = Progress()
        self.narrowing = FileMatcher(second.text) if narrow.strip() else None
        self.file_matcher: FileMatcher | None = None
        self.matcher: Matcher | None = None
        self._line = self._column = 0
        self._options = options = replace(options, context=0) if self.narrowing else options

        if query.mode in (Mode.FILES, Mode.SMART):
            text = query.text.strip()
            if (":" in text or "#L" in text) and not _is_named(text, snapshot):
                text, self._line, self._column = split_location(text)
            text = from_root(text, workspace.root.path)
            operators = not options.verbatim and text not in snapshot.files.members
            self.file_matcher = FileMatcher(text, keep_case=options.case is Case.SENSITIVE, operators=operators)
            self._files = FileSearch(workspace, snapshot, self.file_matcher, query.filters, options, self.progress)
        if query.mode is not Mode.FILES:
            try:
                self.matcher = build_matcher(query.mode, query.text, options)
            except QueryError:
                if options.mode is not Mode.SMART:
                    raise
                self.query = query._replace(mode=Mode.TEXT)
                self.matcher = build_matcher(Mode.TEXT, query.text, options)
        if self.matcher:
            self._content = ContentSearch(workspace, snapshot, self.matcher, query.filters, options, self.progress)

    @property
    def is_approximate(self) -> bool:
        return self.matcher is not None and self.matcher.is_approximate

    async def rows(
        self, *, frecency: dict[str, float], listed_before: Sequence[str] = (), in_order: bool = False
    ) -> AsyncGenerator[list[Row]]:
        """Batches of rows, found as they are asked for. `in_order` sorts across pages, and so waits for all."""
        async for rows in self._all_rows(frecency, listed_before, in_order):
            if narrowing := self.narrowing:
                self.progress.total = None
                parts = ([r for r in part if self._passes_second(r.path)] for part in slices(rows, 100))
                rows = await gather([r for r in part if narrowing.matches_line(r.path, r.text)] for part in parts)
            if rows:
                yield rows

    async def _all_rows(
        self, frecency: dict[str, float], listed_before: Sequence[str], in_order: bool
    ) -> AsyncIterator[list[Row]]:
        named: set[str] = set()
        if self.file_matcher and not (self.matcher and self._options.output is Output.COUNT):
            # Ahead of content, scattered letters would bury the lines under thousands of files.
            least = Tier.IN_NAME if self.matcher else 0
            start = max(0, self._column - 1)
            async for paths in self._files.paths(in_order=in_order, least=least, frecency=frecency):
                named.update(paths if self.matcher else ())
                for part in slices(paths, ROWS_AT_ONCE):
                    yield [Row(path, Kind.FILE, self._line, "", start, start) for path in part]
        if self.matcher:
            async for rows in self._content.rows(listed_before=listed_before, in_order=in_order):
                yield [row for row in rows if row.kind is not Kind.FILE or row.path not in named] if named else rows


def _is_named(text: str, snapshot: Snapshot) -> bool:
    """A file may be named `a:12`."""
    name = text[text.partition(":")[0].rfind("/") + 1 :]
    return any(path.endswith(name) for path in snapshot.files.paths)
