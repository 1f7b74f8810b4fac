"""Answers calls of the tools, in pages that clients accept: each on a fresh view of the disk, and no result twice."""

import itertools
import json
import re
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import disk
from fff_tui.runtime import delays
from fff_tui.sources import driver
from fff_tui.sources.listing import Gaps, Listing, Outdated, Search
from fff_tui.text import counted, visible, visible_lines
from fff_tui.tools.find import FindCode, FindCommits, FindFiles, FindSymbols, GetOutline
from fff_tui.tools.folder import Folder
from fff_tui.tools.grep import Grep, MultiGrep
from fff_tui.tools.names import FindDefinition, FindUses
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import LINE_CHARACTERS, clip, spell_path
from fff_tui.tools.tool import ToolCall, defaults, given, number, string

NAMED_SKIPS = 5
# With its notes, a reply then stays under 50,000. The longest whole match fits, once as text and once as structure.
PAGE_BYTES = 42_000
TEXTS = ("text", "name", "container", "caller", "author", "subject", "summary")
CALLS: dict[str, Callable[[Folder, Json], ToolCall]] = {
    "find_files": FindFiles,
    "grep": Grep,
    "multi_grep": MultiGrep,
    "find_symbols": FindSymbols,
    "find_code": FindCode,
    "find_definition": FindDefinition,
    "find_uses": FindUses,
    "outline": GetOutline,
    "find_commits": FindCommits,
}
KEPT_CURSORS = 20
PAGING = ("maxResults", "cursor")
MAX_RESULTS = 2**53  # the largest whole number that every client's JSON can hold
STRAY_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


class ReplyPage(NamedTuple):
    results: list[Json]
    has_more: bool
    total: int | None
    gaps: list[str]  # why results may be missing
    remarks: list[str]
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
        self._rest_stamp: disk.Stamp | None = None
        self._is_rest_begun = False

    async def next_page(self, size: int) -> ReplyPage:
        if self._search and not self.call.is_ranked:  # it waits where the last page ended
            return await self._fill(self._search, size, [])
        search = await self._bring_up_to_date()
        if self.call.is_ranked and self._folder.workspace.age > delays.MAX_AGE:  # the search took that long
            search = await self._bring_up_to_date()
        gaps = self._check_rest()
        if self._folder.workspace.age > delays.MAX_AGE:
            gaps.append(f"Changes of the last {self._folder.workspace.age:.0f} s may be missing.")
        return await self._fill(search, size, gaps)

    async def close(self) -> None:
        """Ends the search that is under way, and any Git process of its own."""
        if entries := self._entries:
            self._entries = None
            await entries.aclose()

    async def _fill(self, search: Search, size: int, gaps: list[str]) -> ReplyPage:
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
        gaps = gaps + self._in_words(listing.gaps)
        return ReplyPage(results, has_more, self.call.total(listing), gaps, self.call.remarks(listing), is_squeezed)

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
        if not self._rest:
            return []
        path = self.call.file_of(self._rest_key)
        if path not in self._folder.changed_since(self._rest_version):
            return []
        if self._folder.relative(path) not in self._folder.files:
            self._rest.clear()
            return []
        if self._rest_stamp and self._rest_stamp == self._settled_stamp(path):  # a watcher told of an earlier save
            return []
        return [f"{self.call.spelled(path)} has changed since its first page; these are its lines as they were."]

    async def _refill(self, search: Search) -> bool:
        """Reads entries until one has results, and says whether there is another result."""
        self._entries = self._entries or self._entries_of(search)
        while not self._rest:
            if not (entry := await anext(self._entries, None)):
                return False
            listing, key = entry
            if key in self._begun:
                continue
            stamp = self._settled_stamp(self.call.file_of(key))
            if results := await self.call.results(listing, key):
                self._rest_stamp = stamp
                self._begun.add(key)
                self._rest.extend(results)
                self._rest_key, self._rest_version, self._is_rest_begun = key, self._version, False
        return True

    def _settled_stamp(self, path: object) -> disk.Stamp | None:
        found = disk.stamp(self._folder.project.root.path / path) if isinstance(path, str) else None
        return found if found and found.is_settled else None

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
            sentences.append(f"There was too much to parse, so {self.call.when_cut}.")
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


class Cursor(NamedTuple):
    tool: str
    arguments: Json
    pager: Pager
    size: int


class Calls:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._root = spell_path(str(folder.path))
        self._cursors: dict[str, Cursor] = {}
        self._cursor_numbers = itertools.count(1)

    async def answer(self, tool: str, arguments: Json) -> Json:
        try:
            arguments = given(tool, arguments)
            size = number(arguments, "maxResults", MAX_RESULTS)
            cursor = self._resume(tool, arguments) or self._begin(tool, defaults(tool) | arguments)
            cursor = cursor._replace(size=size or cursor.size)
            page = await cursor.pager.next_page(cursor.size)
        except UserError as error:
            return {"content": _blocks(visible_lines(clip(str(error))), f"root: {self._root}"), "isError": True}
        self._folder.project.engine.session.start()  # this search had the cores to itself; the next gets an index
        return self._reply(cursor.pager.call, page, await self._keep(cursor) if page.has_more else None)

    def _begin(self, tool: str, arguments: Json) -> Cursor:
        call = CALLS[tool](self._folder, arguments)
        return Cursor(tool, arguments, Pager(call), call.page_size)

    def _resume(self, tool: str, arguments: Json) -> Cursor | None:
        if arguments.get("cursor", "") == "":
            return None
        name = string(arguments, "cursor")
        if not (cursor := self._cursors.get(name)) or cursor.tool != tool:
            raise UserError(f"Cursor {name} is unknown or used up; search again without it.")
        if changed := [each for each in arguments if each not in PAGING and arguments[each] != cursor.arguments[each]]:
            raise UserError(
                f"Cursor {name} belongs to a search with another {' and '.join(changed)}. "
                "Repeat that search's arguments, or leave the cursor out."
            )
        return self._cursors.pop(name)

    async def _keep(self, cursor: Cursor) -> str:
        name = str(next(self._cursor_numbers))
        self._cursors[name] = cursor
        if len(self._cursors) > KEPT_CURSORS:
            await self._cursors.pop(next(iter(self._cursors))).pager.close()
        return name

    def _reply(self, call: ToolCall, page: ReplyPage, cursor: str | None) -> Json:
        fields, notes = call.fields(page.results), [f"Incomplete: {clip(gap)}" for gap in page.gaps]
        notes += map(clip, page.remarks)
        if is_approximate := any(result.get("approximate") for result in page.results):
            notes.append("Approximate: some or all of these only resemble the query.")
        is_cut = any(result.get("cut") for result in page.results)
        if page.is_squeezed:
            notes.append("Cut: to fit in one reply, this result has less context or is shortened at each `…`.")
        elif is_cut:
            notes.append("Cut: long lines are shortened at each `…`.")
        if any(map(STRAY_BYTE.search, fields.get("paths", ()))):
            notes.append(r"In a path, `\xNN` stands for a byte that is not UTF-8.")
        if not self._folder.files.paths:
            notes.append("The root has no files, or Git ignores them all.")

        read_as = clip(call.read_as) or None
        known = {"root": self._root, "read_as": read_as, "total": page.total}
        known = {name: value for name, value in known.items() if value is not None}
        fields |= known | {"complete": not page.gaps, "approximate": is_approximate, "cut": is_cut, "notes": notes}
        lines, closing = list(call.lines(page.results)) or ["0 matches."], list(notes)
        if cursor:
            fields["cursor"] = cursor
            closing.append(f"cursor: {cursor}")
        text = "\n".join(map(visible, [*lines, "", *closing] if closing else lines))
        about = "\n".join(visible(f"{name.replace('_', ' ')}: {value}") for name, value in known.items())
        return {"content": _blocks(text, about), "structuredContent": fields}


def _blocks(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts]
