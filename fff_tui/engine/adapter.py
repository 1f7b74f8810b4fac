"""What the app asks of one running server, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Container
from typing import Any, NoReturn

from fff_tui.engine.child import Child
from fff_tui.engine.replies import Page, parse_counts, parse_files
from fff_tui.engine.session import Call, Session

# Is given the paths that may have changed, or none where the server knows only that something may have.
ChangeReport = Callable[[list[str]], None]


class Adapter(ABC):
    """`known` holds the files that Git lists, which settle what an ambiguous reply means."""

    def __init__(self, session: Session, child: Child) -> None:
        self.child = child
        self._session = session

    @property
    @abstractmethod
    def has_index(self) -> bool:
        """Whether its content index is ready, as far as it says."""

    @abstractmethod
    def matching_files(self, query: str, size: int, known: Container[str]) -> AsyncIterator[list[str]]:
        """Pages of the files that match. Lines are never taken from a server."""

    @abstractmethod
    async def watch(self, report: ChangeReport) -> NoReturn: ...

    async def all_files(self, size: int, known: Container[str], *, is_search: bool) -> AsyncIterator[list[str]]:
        page = await self.find_files("", size, None, known, is_search=is_search)
        yield page.paths
        while page.cursor:
            page = await self.find_files("", size, page.cursor, known, is_search=is_search)
            yield page.paths

    async def find_files(
        self, query: str, size: int, cursor: str | None, known: Container[str], *, is_search: bool = False
    ) -> Page:
        arguments = _arguments(query, size, cursor)
        call = Call("find_files", arguments, lambda reply: parse_files(reply, known), is_search)
        return await self._session.ask(self.child, call)

    async def _grep(self, query: str, size: int, cursor: str | None, known: Container[str], output: str) -> Page:
        arguments = _arguments(query, size, cursor) | {"output_mode": output}
        call = Call("grep", arguments, lambda reply: parse_counts(reply, known), is_search=True)
        return await self._session.ask(self.child, call)


def _arguments(query: str, size: int, cursor: str | None) -> dict[str, Any]:
    arguments = {"query": query, "maxResults": size}
    return arguments | {"cursor": cursor} if cursor else arguments
