"""Hands out one call's results in pages that clients accept, each on a fresh view of the disk, and none twice."""

import json
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

from fff_tui.sources import driver
from fff_tui.sources.listing import Gaps, Listing, Outdated, Search
from fff_tui.text import counted, visible
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import LINE_CHARACTERS
from fff_tui.tools.tool import ToolCall
from fff_tui.workspace.workspace import MAX_AGE_SECONDS

NAMED_SKIPS = 5
# With its notes, a reply then stays under 50,000. The longest whole match fits, once as text and once as structure.
PAGE_BYTES = 42_000
TEXTS = ("text", "name", "container", "author", "subject")


class ResultPage(NamedTuple):
    results: list[Json]
    has_more: bool
    total: int | None
    gaps: list[str]  # why results may be missing
    is_squeezed: bool  # its one result was shortened to fit


class Pager:
    def __init__(self, call: ToolCall) -> None:
        self.call = call
        self._folder = call.folder
        self._search: Search | None = None
        self._version = 0  # of the folder, as far as the search knows it
        self._entries: AsyncGenerator[tuple[Listing, Any]] | None = None
        self._begun: set[Any] = set()  # the keys of the entries that have been read
        # The entry under way stays as it was read: after an edit, line numbers would not tell what has been sent.
        self._rest: deque[Json] = deque()
        self._rest_key: Any = None
        self._rest_version = 0
        self._is_rest_begun = False

    async def next_page(self, size: int) -> ResultPage:
        if self._search and not self.call.is_ranked:  # it waits where the last page ended
            return await self._fill(self._search, size, [])
        search = await self._bring_up_to_date()
        if self.call.is_ranked and self._folder.workspace.age > MAX_AGE_SECONDS:  # the search took that long
            search = await self._bring_up_to_date()
        gaps = self._check_rest()
        if self._folder.workspace.age > MAX_AGE_SECONDS:
            gaps.append(f"Changes of the last {self._folder.workspace.age:.0f} s may be missing.")
        return await self._fill(search, size, gaps)

    async def close(self) -> None:
        """Ends the search that is under way, and any Git process of its own."""
        if entries := self._entries:
            self._entries = None
            await entries.aclose()

    async def _fill(self, search: Search, size: int, gaps: list[str]) -> ResultPage:
        results: list[Json] = []
        room, is_squeezed = PAGE_BYTES, False
        while (has_more := await self._refill(search)) and len(results) < size:
            room -= _size_of(self.call, self._rest[0])
            if room < 0 and results:
                break
            result, is_squeezed = self._rest.popleft(), room < 0
            results.append(_squeezed(self.call, result) if is_squeezed else result)
            self._is_rest_begun = True
        listing = search.listing()
        return ResultPage(results, has_more, self.call.total(listing), gaps + self._in_words(listing.gaps), is_squeezed)

    async def _bring_up_to_date(self) -> Search:
        await self._folder.catch_up()
        search, version, self._version = self._search, self._version, self._folder.version
        if search and version == self._version:
            return search
        if self._rest and not self._is_rest_begun:  # it was only looked at, to know that there is more
            self._begun.remove(self._rest_key)
            self._rest.clear()
        await self.close()
        if search and await self.call.request() == search.context.request:
            with suppress(Outdated):
                await search.apply_changes(self._folder.changed_since(version))
                return search
        self._search = await self.call.search()
        return self._search

    def _check_rest(self) -> list[str]:
        """Drops the rest of a file that is gone, and says so if it has changed."""
        path = self._rest_key
        if not (self._rest and path in self._folder.changed_since(self._rest_version)):
            return []
        if self._folder.relative(path) not in self._folder.files.members:
            self._rest.clear()
            return []
        return [f"{self.call.spelled(path)} has changed since its first page; these are its lines as they were."]

    async def _refill(self, search: Search) -> bool:
        """Reads entries until one has results, and says whether there is another result."""
        self._entries = self._entries or self._entries_of(search)
        while not self._rest:
            if not (entry := await anext(self._entries, None)):
                return False
            listing, key = entry
            if key not in self._begun and (results := await self.call.results(listing, key)):
                self._begun.add(key)
                self._rest.extend(results)
                self._rest_key, self._rest_version, self._is_rest_begun = key, self._version, False
        return True

    async def _entries_of(self, search: Search) -> AsyncGenerator[tuple[Listing, Any]]:
        if self.call.is_ranked:
            listing = driver.final_listing(search)
            for key in await self.call.keys(listing):
                yield listing, key
            return
        async with aclosing(driver.settled_entries(search)) as settled:
            async for listing, keys in settled:
                for key in keys:
                    yield listing, key

    def _in_words(self, gaps: Gaps) -> list[str]:
        sentences = []
        if gaps.cut:
            sentences.append("There was too much to parse, so files were left out. Narrow the query, as with `src/`.")
        if gaps.why_no_definition:
            sentences.append(f"There is {gaps.why_no_definition}; use grep.")
        if gaps.older_commits:
            sentences.append(f"Older commits were not searched: {gaps.older_commits}.")
        prefix = self._folder.prefix
        if skipped := {
            self.call.spelled(path) if path.startswith(prefix) else ".": reason
            for path, reason in sorted(gaps.skipped.items())
            if path.startswith(prefix) or prefix.startswith(path)
        }:
            named = "; ".join(f"{path} ({reason})" for path, reason in list(skipped.items())[:NAMED_SKIPS])
            more = "; and more" if len(skipped) > NAMED_SKIPS else ""
            sentences.append(f"{counted(len(skipped), 'path')} could not be searched: {named}{more}.")
        return sentences


def _size_of(call: ToolCall, result: Json) -> int:
    """Returns the most bytes that the result adds to a reply, in its text and its structure together."""
    structure = _bytes(call.fields([result])) - _bytes(call.fields([])) + len(", ") * 2
    return structure + _bytes([*map(visible, call.lines([result]))])


def _squeezed(call: ToolCall, result: Json) -> Json:
    """Makes one result fit a page. Its outermost lines of context go first, then the ends of its long texts."""
    result = result | {"cut": True}
    while _size_of(call, result) > PAGE_BYTES:
        if result.get("before") or result.get("after"):
            reach = max(len(result["before"]), len(result["after"])) - 1
            result |= {"before": result["before"][-reach:] if reach else [], "after": result["after"][:reach]}
        elif long := [name for name in TEXTS if len(result.get(name, "")) > LINE_CHARACTERS]:
            result |= {name: f"{result[name][: len(result[name]) * 3 // 4]}…" for name in long}
        else:
            break
    return result


def _bytes(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode())
