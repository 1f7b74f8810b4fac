"""What the pager needs to know of a call, whichever tool it is for."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Hashable, Iterable
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.query.options import Request
from fff_tui.sources import table
from fff_tui.sources.search import Inquiry, Search
from fff_tui.tools.folder import Folder
from fff_tui.tools.schemas import DEFAULT_RESULTS, Json
from fff_tui.tools.spelling import spell_path


class Group(NamedTuple):
    """Results that are found together, such as the lines of one file. No later page has the same key."""

    key: Hashable
    results: list[Json]


Groups = AsyncGenerator[Group]


class Question(ABC):
    """One call's arguments, as a request to a source, and that source's rows as results."""

    page_size = DEFAULT_RESULTS
    is_for_script = True  # so any pattern is run, and only files that exist are listed
    is_ranked = True  # so the whole search comes before its first page, and follows the disk between pages

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.read_as = ""
        self.total: int | None = None

    @abstractmethod
    async def request(self) -> Request:
        """It depends on the files that exist, so it is asked for again after a change."""

    async def search(self) -> Search:
        """Begins the request's search, and runs it to its end if it is ranked."""
        request, frecency = await self.request(), await asyncio.to_thread(self.folder.frecency)
        search = await table.begin(Inquiry(self.folder.project, request, frecency, self.is_for_script))
        if search.hint:
            raise UserError(f"There is nothing to search for. {search.hint}")
        if self.is_ranked:
            await search.explore(lambda: None)
        return search

    @abstractmethod
    def groups(self, search: Search) -> Groups: ...

    @abstractmethod
    def fields(self, results: list[Json]) -> Json:
        """A page for `structuredContent`."""

    @abstractmethod
    def lines(self, results: list[Json]) -> Iterable[str]:
        """The same as text."""

    def gaps(self) -> list[str]:
        """Why results may be missing, apart from what the search's progress says."""
        return []

    def spelled(self, path: str) -> str:
        return spell_path(self.folder.relative(path))


def flags(*, is_cut: bool = False, is_approximate: bool = False) -> Json:
    """A result has these fields only where they are true."""
    return {name: True for name, holds in (("cut", is_cut), ("approximate", is_approximate)) if holds}


def paths_of(results: list[Json]) -> Json:
    return {"paths": list(dict.fromkeys(result["path"] for result in results))}
