"""File search: the server and the name index propose paths, and the app ranks them."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from fff_tui.engine.replies import Page
from fff_tui.engine.status import CursorLost
from fff_tui.match import paths as ranking
from fff_tui.match.path_scoring import Tier
from fff_tui.match.paths import FileMatcher, Scored
from fff_tui.query.filters import Filter, path_test
from fff_tui.query.options import Options
from fff_tui.repo.snapshot import NO_FILES, Snapshot
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.rows import Progress
from fff_tui.workspace.workspace import Workspace

SERVER_WAIT_SECONDS = 0.04
RANKED_TOGETHER = 1500
MAX_BOOSTED = 2000
SENT_CHARACTERS = 60
RANKING_SLICE = 50


class FileSearch:
    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        matcher: FileMatcher,
        filters: list[Filter],
        options: Options,
        progress: Progress,
    ) -> None:
        self._workspace = workspace
        self._snapshot = snapshot
        self._matcher = matcher
        self._is_filtered = bool(filters or matcher.unwanted)
        self._passes = path_test(filters, snapshot.states)
        self._options = options
        self._progress = progress
        self._ignored = NO_FILES
        self._best = 0.0  # the best score so far, less its boost
        self._boosts: dict[str, float] = {}
        self._seen: set[str] = set()
        progress.skipped |= snapshot.skipped

    async def paths(self, *, in_order: bool, least: float, frecency: dict[str, float]) -> AsyncIterator[list[str]]:
        """`in_order` ranks all matches together instead of page by page. Scores under `least` are left out."""
        if self._options.no_ignore:
            self._ignored = await self._workspace.ignored_files()
        if not self._matcher.wanted:
            async for paths in self._listing(frecency):
                yield paths
            return
        self._boosts = ranking.boosts(frecency, self._snapshot.states)
        kept: list[Scored] = []
        async for page in self._pages(patient=in_order):
            kept += [scored for scored in page if -scored[0] >= least]
            if kept and not in_order:
                yield [path for *_, path in sorted(kept)]
                kept = []
        yield [path for *_, path in sorted(kept)]

    async def _listing(self, frecency: dict[str, float]) -> AsyncIterator[list[str]]:
        """Recent picks, changed files, then the rest. No server is needed for that."""
        snapshot = self._snapshot
        changed = sorted(snapshot.states, key=lambda path: -(found.modified if (found := snapshot.stamps[path]) else 0))
        leading = dict.fromkeys(path for path in (*frecency, *changed) if self._exists(path))
        if not self._is_filtered:
            self._progress.total = len(snapshot.files.paths) + len(self._ignored.paths)
        size = max(self._options.page_size, RANKED_TOGETHER)
        rest = chain(slices(snapshot.files.paths, size), slices(self._ignored.paths, size))
        parts: Iterator[list[str]] = chain(
            slices(list(leading), size), ([path for path in part if path not in leading] for part in rest)
        )
        if self._is_filtered:
            parts = ([path for *_, path in self._matcher.rank(filter(self._passes, part), {})] for part in parts)
        while paths := await gather(parts, enough=size):
            self._progress.pages += 1
            yield paths

    async def _pages(self, *, patient: bool) -> AsyncIterator[list[Scored]]:
        session, matcher = self._workspace.session, self._matcher
        indexes = [await self._workspace.names(files) for files in (self._snapshot.files, self._ignored) if files.paths]
        likely = chain.from_iterable(index.likely(matcher, self._is_wanted) for index in indexes)
        initials = chain.from_iterable(index.by_initials(matcher) for index in indexes)
        sweep = chain.from_iterable(index.possible(matcher) for index in indexes)

        # Each source is consulted for the first page only while it could still have the best match.
        page = None
        first = await self._rank(chain(likely, slices(list(self._boosts)[-MAX_BOOSTED:], RANKING_SLICE)))
        if self._best < Tier.WORD_IN_NAME:
            first += await self._rank(initials, enough=self._options.page_size)
        if patient or (session.is_connected and self._best < Tier.SQUASHED_PREFIX):
            with suppress(TimeoutError):  # it may be busy with a search that cannot be cancelled
                page = await asyncio.wait_for(self._ask(None), None if patient else SERVER_WAIT_SECONDS)
                first += await self._rank(slices(page.paths, RANKING_SLICE))
        if self._best < (Tier.TYPO if page else Tier.SQUASHED_PREFIX):
            first += await self._rank(sweep, enough=RANKED_TOGETHER)
        self._progress.pages = 1
        yield first
        if not session.is_connected:
            yield await self._rank(sweep, enough=RANKED_TOGETHER)

        with suppress(CursorLost):
            page = page or await self._ask(None)
            yield await self._rank(slices(page.paths, RANKING_SLICE))
            while page.cursor and self._is_mostly_matches(page):
                page = await self._ask(page.cursor)
                self._progress.pages += 1
                yield await self._rank(slices(page.paths, RANKING_SLICE))
        # Whatever the server lost, cannot see or was not asked for.
        while ranked := await self._rank(sweep, enough=RANKED_TOGETHER):
            yield ranked

    async def _ask(self, cursor: str | None) -> Page:
        # Only plain lower-case words: the engine reads anything else as syntax of its own.
        words = ("".join(c for c in term.word.lower() if c.isalnum() or c in "._-/") for term in self._matcher.wanted)
        query = " ".join(word.strip("/") for word in words)[-SENT_CHARACTERS:]
        known = self._snapshot.files.members
        return await self._workspace.session.find_files(query, self._options.page_size, cursor, known)

    def _is_mostly_matches(self, page: Page) -> bool:
        """The engine's list trails off into thousands of paths that have little to do with the query."""
        last = page.paths[-10:]
        return len(self._matcher.rank(filter(self._is_wanted, last), {})) * 2 > len(last)

    async def _rank(self, batches: Iterable[list[str]], enough: float = float("inf")) -> list[Scored]:
        ranked = await gather(self._ranked(batches), enough)
        self._best = max([self._best, *(-score - self._boosts.get(path, 0) for score, _, path in ranked)])
        return ranked

    def _ranked(self, batches: Iterable[list[str]]) -> Iterator[list[Scored]]:
        for batch in batches:
            new = [path for path in dict.fromkeys(batch) if path not in self._seen]
            self._seen.update(new)
            yield self._matcher.rank(filter(self._is_wanted, new), self._boosts) if new else []

    def _exists(self, path: str) -> bool:
        return path in self._snapshot.files.members or path in self._ignored.members

    def _is_wanted(self, path: str) -> bool:
        return self._exists(path) and self._passes(path)
