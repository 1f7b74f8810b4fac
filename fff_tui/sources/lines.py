"""Content search: the server proposes files, the disk decides lines."""

from collections.abc import AsyncIterator, Iterable, Sequence

from fff_tui.engine.spelling import engine_query
from fff_tui.engine.status import CursorLost, SessionError
from fff_tui.match.lines import Matcher
from fff_tui.query.filters import Filter, path_test
from fff_tui.query.options import Options
from fff_tui.repo.snapshot import Snapshot
from fff_tui.runtime.slicing import gather, in_thread, slices
from fff_tui.sources.rows import Progress, Row
from fff_tui.sources.scan import scan_files
from fff_tui.workspace.workspace import Workspace

FEW_FILES = 500  # so few are read sooner than a server's pages are sifted for them
MAX_ATTEMPTS = 10


class ContentSearch:
    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        matcher: Matcher,
        filters: list[Filter],
        options: Options,
        progress: Progress,
    ) -> None:
        self._workspace = workspace
        self._session = workspace.session
        self._files = snapshot.files
        self._matcher = matcher
        self._is_filtered = bool(filters)
        self._passes = path_test(filters, snapshot.states)
        self._options = options
        self._progress = progress
        self._seen: set[str] = set()
        progress.skipped |= snapshot.skipped

    async def rows(self, *, listed_before: Sequence[str] = (), in_order: bool = False) -> AsyncIterator[list[Row]]:
        """Files in `listed_before` keep their places at the top. `in_order` waits for all files, to sort them."""
        groups = self._groups(listed_before)
        if in_order:
            groups = _just(sorted([path async for group in groups for path in group]))
        root, skipped = self._workspace.root.path, self._progress.skipped
        async for paths in groups:
            async for rows in in_thread(scan_files(root, paths, self._matcher, self._options, skipped)):
                yield rows

    async def _groups(self, listed_before: Sequence[str]) -> AsyncIterator[list[str]]:
        if listed_before:
            yield self._new(listed_before)
        query = engine_query(self._matcher.pattern)
        passing = await self._passing(self._files.paths, enough=FEW_FILES) if self._is_filtered else None
        if passing is not None and len(passing) < FEW_FILES:
            yield self._new(passing)
        elif query is None:
            yield self._new(await self._passing(self._files.paths))
        else:
            async for paths in self._from_server(query):
                yield sorted(self._new(paths))
        if self._options.no_ignore:
            yield await self._passing((await self._workspace.ignored_files()).paths)

    async def _from_server(self, query: str) -> AsyncIterator[Iterable[str]]:
        """One child must give the whole answer, because each has blind spots of its own."""
        fruitless = 0
        while fruitless < MAX_ATTEMPTS:
            seen = len(self._seen)
            try:
                async for paths in self._from_one_child(query):
                    yield paths
                return
            except CursorLost:
                fruitless = fruitless + 1 if len(self._seen) == seen else 0
        raise SessionError("The server keeps losing its place in the middle of the search.")

    async def _from_one_child(self, query: str) -> AsyncIterator[Iterable[str]]:
        session, coverage, known = self._session, self._workspace.coverage, self._files.members
        size = self._options.page_size
        page = await session.grep(query, size, None, known)
        if not (child := session.child):
            raise CursorLost
        touched = coverage.touched_since(child)
        self._progress.pages += 1
        yield page.paths + (touched if len(touched) < FEW_FILES else [])
        coverage.prepare(child, self._files)

        # The official server's cursors are offsets into a list that shifts when its index becomes ready or a
        # file is saved. Its answer is whole once a further pass adds nothing.
        needs_second_pass = page.cursor and not (session.server and session.server.is_bundled)
        proposed, proposed_before = set(page.paths), 0
        this_pass = set(proposed)
        while page.cursor or (needs_second_pass and len(proposed) > proposed_before):
            if not page.cursor:
                proposed_before, this_pass = len(proposed), set()
            page = await session.grep(query, size, page.cursor, known)
            if page.paths and this_pass.issuperset(page.paths) and page.cursor:
                raise CursorLost  # a forgotten cursor silently gives page one again
            self._progress.pages += not proposed.issuperset(page.paths)
            proposed.update(page.paths)
            this_pass.update(page.paths)
            yield page.paths

        late = await coverage.blind_spots(child, self._files)
        if session.child is not child:
            raise CursorLost
        yield late

    def _new(self, paths: Iterable[str]) -> list[str]:
        members = self._files.members
        new = [path for path in dict.fromkeys(paths) if path not in self._seen and path in members]
        self._seen.update(new)
        return list(filter(self._passes, new))

    async def _passing(self, paths: Sequence[str], enough: float = float("inf")) -> list[str]:
        return await gather((list(filter(self._passes, part)) for part in slices(paths, 500)), enough)


async def _just(paths: list[str]) -> AsyncIterator[list[str]]:
    yield paths
