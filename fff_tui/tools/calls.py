"""Answers calls of the tools: their cursors, and the words around their results."""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.text import visible, visible_lines
from fff_tui.tools.find import FindCommits, FindFiles, FindSymbols, GetOutline
from fff_tui.tools.folder import Folder
from fff_tui.tools.grep import Grep, MultiGrep
from fff_tui.tools.pager import Pager, ResultPage
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import clip, spell_path
from fff_tui.tools.tool import ToolCall, defaults, given, number, string

CALLS: dict[str, Callable[[Folder, Json], ToolCall]] = {
    "find_files": FindFiles,
    "grep": Grep,
    "multi_grep": MultiGrep,
    "find_symbols": FindSymbols,
    "outline": GetOutline,
    "find_commits": FindCommits,
}
KEPT_CURSORS = 20
PAGING = ("maxResults", "cursor")
MAX_RESULTS = 2**53  # the largest whole number that every client's JSON can hold
STRAY_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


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

    def _reply(self, call: ToolCall, page: ResultPage, cursor: str | None) -> Json:
        fields, notes = call.fields(page.results), [f"Incomplete: {clip(gap)}" for gap in page.gaps]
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
