"""What every tool has in common: a call's arguments become a request, and the listing's entries become results."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from fff_tui.errors import UserError
from fff_tui.query.options import MAX_QUERY_CHARACTERS, Request, SearchPolicy
from fff_tui.sources import driver
from fff_tui.sources.listing import Listing, Search, SearchContext
from fff_tui.tools.folder import Folder
from fff_tui.tools.schemas import DEFAULT_RESULTS, TOOLS, Json
from fff_tui.tools.spelling import spell_path

ONLY_MATCHES = SearchPolicy(has_extras=False)


class ToolCall(ABC):
    page_size = DEFAULT_RESULTS
    is_ranked = True  # so the whole search comes before its first page, and follows the disk between pages
    when_cut = "files were left out. Narrow the query, as with `src/`"  # what comes of having too much to parse

    def __init__(self, folder: Folder, arguments: Json) -> None:
        self.folder = folder
        self.arguments = arguments
        self.read_as = ""

    @abstractmethod
    async def request(self) -> Request:
        """Reads the arguments. That depends on the files that exist, so it is done again after a change."""

    async def search(self) -> Search:
        """Begins the request's search, and runs it to its end if it is ranked."""
        request, frecency = await self.request(), await asyncio.to_thread(self.folder.frecency)
        search = await driver.begin(SearchContext(self.folder.project, request, frecency))
        if prompt := search.listing().prompt:
            raise UserError(f"There is nothing to search for. {prompt}")
        if self.is_ranked:
            await driver.run_to_end(search)
        return search

    async def keys(self, listing: Listing) -> Sequence[Any]:
        """Returns the keys of a final listing's entries."""
        return listing.keys

    def total(self, listing: Listing) -> int | None:
        return listing.total

    def remarks(self, listing: Listing) -> list[str]:
        """Returns the notes on what kind of answer it is."""
        return []

    def file_of(self, key: Any) -> Any:
        """Returns the path of an entry that has several results."""
        return key

    @abstractmethod
    async def results(self, listing: Listing, key: Any) -> list[Json]:
        """Returns the results of one entry."""

    @abstractmethod
    def fields(self, results: list[Json]) -> Json:
        """Returns a page for `structuredContent`."""

    @abstractmethod
    def lines(self, results: list[Json]) -> Iterable[str]:
        """Returns a page as text."""

    def spelled(self, path: str) -> str:
        return spell_path(self.folder.relative(path))


def flags(*, is_cut: bool = False, is_approximate: bool = False) -> Json:
    """Returns the fields that a result has only where they are true."""
    return {name: True for name, holds in (("cut", is_cut), ("approximate", is_approximate)) if holds}


def paths_of(results: list[Json]) -> Json:
    return {"paths": list(dict.fromkeys(result["path"] for result in results))}


def given(tool: str, arguments: Json) -> Json:
    """Returns the arguments that are not null. Raises `UserError` for one that the tool lacks."""
    known = TOOLS[tool]["inputSchema"]["properties"]
    values = {name: value for name, value in arguments.items() if value is not None}
    if unknown := [name for name in values if name not in known]:
        raise UserError(
            f"{tool} has no argument {' or '.join(unknown)}. It takes {', '.join(known)}; "
            f"maxResults limits the results on a page.\n{TOOLS[tool]['description']}"
        )
    return values


def defaults(tool: str) -> Json:
    known = TOOLS[tool]["inputSchema"]["properties"]
    return {name: schema["default"] for name, schema in known.items() if "default" in schema}


def string(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str):
        raise UserError(f"{name} must be a string.")
    _check_text(name, value)
    return value


def strings(arguments: Json, name: str) -> list[str]:
    values = arguments.get(name)
    if not (isinstance(values, list) and values and all(isinstance(value, str) and value for value in values)):
        raise UserError(f"{name} must be a list of one or more non-empty strings.")
    _check_text(name, " ".join(values))
    return values


def number(arguments: Json, name: str, most: int) -> int:
    value = arguments.get(name, 0)
    if type(value) not in (int, float) or not 0 <= value <= most or value % 1:
        raise UserError(f"{name} must be a number from 0 to {most:,}, with no fraction.")
    return int(value)


def _check_text(name: str, text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UserError(f"{name} has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    if "\0" in text:
        raise UserError(f"{name} must hold no NUL. Files that do are binary, and are not searched.")
