"""Hands out one question's results page by page, each on a fresh view, and none twice."""

from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from fff_tui.sources.search import OLDER_COMMITS, Effect, Search, skipped_count
from fff_tui.tools.question import Groups, Question
from fff_tui.tools.schemas import Json
from fff_tui.tools.sizes import PAGE_BYTES, size_of, squeezed
from fff_tui.workspace.workspace import MAX_AGE_SECONDS

NAMED_SKIPS = 5


class Page(NamedTuple):
    results: list[Json]
    has_more: bool
    gaps: list[str]  # why results may be missing
    is_squeezed: bool  # its one result was shortened to fit


class Pager:
    def __init__(self, question: Question) -> None:
        self.question = question
        self._folder = question.folder
        self._search: Search | None = None
        self._version = 0  # of the folder, as far as the search knows it
        self._groups: Groups | None = None
        self._begun: set[Hashable] = set()
        # The group under way stays as it was read: after an edit, line numbers would not tell what has been sent.
        self._rest: deque[Json] = deque()
        self._rest_key: Hashable = None
        self._rest_version = 0
        self._is_rest_begun = False

    async def next_page(self, size: int) -> Page:
        if self._search and not self.question.is_ranked:  # it waits where the last page ended
            return await self._fill(self._search, size, [])
        search = await self._bring_up_to_date()
        if self.question.is_ranked and self._folder.workspace.age > MAX_AGE_SECONDS:  # the search took that long
            search = await self._bring_up_to_date()
        gaps = self._check_rest()
        if self._folder.workspace.age > MAX_AGE_SECONDS:
            gaps.append(f"Changes of the last {self._folder.workspace.age:.0f} s may be missing.")
        return await self._fill(search, size, gaps)

    async def close(self) -> None:
        """Ends the listing that is under way, and any Git process of its own."""
        if groups := self._groups:
            self._groups = None
            await groups.aclose()

    async def _fill(self, search: Search, size: int, gaps: list[str]) -> Page:
        results: list[Json] = []
        room, is_squeezed = PAGE_BYTES, False
        while (has_more := await self._refill(search)) and len(results) < size:
            room -= size_of(self.question, self._rest[0])
            if room < 0 and results:
                break
            result, is_squeezed = self._rest.popleft(), room < 0
            results.append(squeezed(self.question, result) if is_squeezed else result)
            self._is_rest_begun = True
        if search.progress.is_cut_short:
            gaps.append("There was too much to parse, so files were left out. Narrow the query, as with `src/`.")
        return Page(results, has_more, gaps + self.question.gaps() + self._skips(search), is_squeezed)

    async def _bring_up_to_date(self) -> Search:
        await self._folder.catch_up()
        search, version, self._version = self._search, self._version, self._folder.version
        if search and version == self._version:
            return search
        if self._rest and not self._is_rest_begun:  # it was only looked at, to know that there is more
            self._begun.remove(self._rest_key)
            self._rest.clear()
        await self.close()
        if search and await self.question.request() == search.inquiry.request:
            effect = await search.follow(self._folder.changed_since(version))
            if effect is not Effect.QUERY:
                return search
        self._search = await self.question.search()
        return self._search

    def _check_rest(self) -> list[str]:
        path = self._rest_key
        if not (self._rest and isinstance(path, str) and path in self._folder.changed_since(self._rest_version)):
            return []
        if self._folder.relative(path) not in self._folder.files.members:
            self._rest.clear()
            return []
        return [f"{self.question.spelled(path)} has changed since its first page; these are its lines as they were."]

    async def _refill(self, search: Search) -> bool:
        """Whether there is another result."""
        while not self._rest:
            self._groups = self._groups or self.question.groups(search)
            if not (group := await anext(self._groups, None)):
                return False
            if group.results and group.key not in self._begun:
                self._begun.add(group.key)
                self._rest.extend(group.results)
                self._rest_key, self._rest_version, self._is_rest_begun = group.key, self._version, False
        return True

    def _skips(self, search: Search) -> list[str]:
        prefix = self._folder.prefix
        if reason := search.progress.skipped.get(OLDER_COMMITS):
            return [f"Older commits were not searched: {reason}."]
        skipped = {
            self.question.spelled(path) if path.startswith(prefix) else ".": reason
            for path, reason in sorted(search.progress.skipped.items())
            if path.startswith(prefix) or prefix.startswith(path)
        }
        named = "; ".join(f"{path} ({reason})" for path, reason in list(skipped.items())[:NAMED_SKIPS])
        more = "; and more" if len(skipped) > NAMED_SKIPS else ""
        return [f"{skipped_count(skipped)} could not be searched: {named}{more}."] if skipped else []
