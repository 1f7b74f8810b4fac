"""`find_definition` and `find_uses`."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fff_tui.errors import UserError
from fff_tui.query.options import DefinitionOf, NameInFile, Request, UsesOf
from fff_tui.sources.listing import Gaps, Listing, remarks_on
from fff_tui.sources.names import name_in_file
from fff_tui.sources.rows import Row
from fff_tui.tools.find import symbol_result, title
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import excerpt, spell_text
from fff_tui.tools.tool import ONLY_MATCHES, ToolCall, flags, number, paths_of, string

MAX_POSITION = 999_999_999


class NameCall(ToolCall):
    question: type[DefinitionOf | UsesOf]
    _name: NameInFile | None = None  # later pages keep it, since an edit may move its line

    async def request(self) -> Request:
        path = self.folder.file_to_read(string(self.arguments, "path"))
        self._name = name = self._name or await self._read_name(path)
        self.read_as = f"`{name.text}` at {self.spelled(name.path)}:{name.line}"
        options = replace(self.folder.options, mode=self.question.mode)
        return Request(name.text, options, question=name.asking(self.question), policy=ONLY_MATCHES)

    async def _read_name(self, path: str) -> NameInFile:
        line, column = (number(self.arguments, each, MAX_POSITION) for each in ("line", "column"))
        word = string(self.arguments, "name").strip()
        if not (line and word):
            raise UserError("Give a line, counting from 1, and a name that stands on it.")
        name = await asyncio.to_thread(name_in_file, self.folder.path, path, line, column, word)
        return name._replace(path=self.folder.prefix + path)

    def remarks(self, listing: Listing) -> list[str]:
        assert self._name
        remarks = remarks_on(
            replace(listing, gaps=Gaps()), f"`{self._name.text}`", "the root"
        )  # the pager has the gaps
        if self.folder.prefix and (listing.outside or listing.is_by_name):
            remarks.append("the root is a part of a repository, whose other files were not read")
        return [f"{remark[0].upper()}{remark[1:]}." for remark in remarks]

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"matches": results}


class FindDefinition(NameCall):
    question = DefinitionOf
    when_cut = "files were left out; use find_symbols with a folder"

    async def results(self, listing: Listing, key: Any) -> list[Json]:
        rows = [row async for batch in listing.read([key]) for row in batch]
        return [symbol_result(self.spelled(row.path), row) | _resolution(row) for row in rows]

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (_line(each, title(each)) for each in results)


class FindUses(NameCall):
    question = UsesOf
    when_cut = "some lines that hold the word are only possible uses"

    def file_of(self, key: tuple[object, str]) -> str:
        return key[1]

    async def results(self, listing: Listing, key: Any) -> list[Json]:
        return [self._result(row) async for rows in listing.read([key]) for row in rows]

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (_line(each, each["caller"] and f"in {each['caller']}") for each in results)

    def _result(self, row: Row) -> Json:
        (text, is_cut), caller = excerpt(row.text, row.start, row.end), str(row.as_json().get("caller", ""))
        use: Json = {"path": self.spelled(row.path), "line": row.line, "text": text, "caller": spell_text(caller)}
        return use | _resolution(row) | flags(is_cut=is_cut)


def _resolution(row: Row) -> Json:
    return {"column": row.column, "resolved": bool(row.is_resolved)}


def _line(result: Json, label: str) -> str:
    parts = (f"{result['path']}:{result['line']}", "" if result["resolved"] else "possible", label)
    return ": ".join([*filter(None, parts), result["text"].strip()])
