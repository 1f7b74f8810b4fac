"""`find_symbols` and `outline`."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

from fff_tui.errors import UserError
from fff_tui.match.symbol_names import SymbolQuery, Tier
from fff_tui.query.options import Mode, Request
from fff_tui.sources.rows import Kind
from fff_tui.sources.search import Search
from fff_tui.sources.symbols.missing_parsers import MissingParsers, no_parser_for
from fff_tui.syntax.languages import language_of
from fff_tui.tools.arguments import string
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.folder import Folder
from fff_tui.tools.question import Group, Groups, Question, flags, paths_of
from fff_tui.tools.schemas import OUTLINE_RESULTS, Json
from fff_tui.tools.spelling import excerpt, spell_text


class SymbolQuestion(Question):
    is_for_script = False  # so that a common name gets as long as it does on the screen
    _missing_parser = ""

    async def search(self) -> Search:
        search = await super().search()
        # Only the latest search's is kept, and another call may come before the next page.
        self._missing_parser = self.folder.project.part(MissingParsers).of(search.inquiry.request)
        return search

    async def groups(self, search: Search) -> Groups:
        rows = [row async for batch in search.rows() for row in batch]
        name = search.inquiry.parse().text.strip()
        if search.is_outline and (name := name.rpartition("@")[2]):
            rows = [row for row in rows if row.kind is Kind.SYMBOL]  # the others only enclose a match
        self.total = len(rows)
        without_typos = SymbolQuery(name, False, Tier.JOINED_PART)
        namesakes = Counter[Hashable]()
        for row in rows:
            assert row.definition
            definition, (text, is_cut) = row.definition, excerpt(row.text, row.start, row.end)
            result: Json = {
                "path": self.spelled(row.path),
                "line": row.line,
                "text": text,
                "name": spell_text(definition.name),
                "kind": definition.kind.value,
                "container": spell_text(definition.container),
                "last_line": definition.last_line,
            }
            is_approximate = bool(name) and not without_typos.score(definition.name, definition.container, row.path)
            result |= flags(is_cut=is_cut, is_approximate=is_approximate)
            identity = row.path, definition.container, definition.name  # unlike its line, this outlasts an edit
            namesakes[identity] += 1
            yield Group((identity, namesakes[identity]), [result])

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"matches": results}

    def gaps(self) -> list[str]:
        return [f"There is {self._missing_parser}; use grep."] if self._missing_parser else []


class FindSymbols(SymbolQuestion):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder)
        self._query = string(arguments, "query")

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        name = constraints.take_from_ends(self._query)
        self.read_as = f"name `{name}` in {' '.join(constraints.words)}" if constraints.words else ""
        options = await constraints.narrow(self.folder.options)
        return Request(constraints.typed + name, replace(options, mode=Mode.SYMBOLS))

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (f"{each['path']}:{each['line']}: {_title(each)}: {each['text'].strip()}" for each in results)


class Outline(SymbolQuestion):
    page_size = OUTLINE_RESULTS

    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder)
        self._name = string(arguments, "path")

    async def request(self) -> Request:
        if not (path := self.folder.file_named(self._name)):
            raise UserError(f"{self._name} is not among the root's files: it is missing, ignored or outside.")
        if os.path.realpath(file := self.folder.path / path) != str(file):
            raise UserError(f"{self._name} is a symbolic link, or lies behind one. Links are not followed.")
        if not language_of(file):
            raise UserError(f"There is {no_parser_for([path])}; use grep.")
        return Request("", replace(self.folder.options, mode=Mode.SYMBOLS, file=self.folder.prefix + path))

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (f"{each['line']}-{each['last_line']}: {_title(each)}" for each in results)


def _title(result: Json) -> str:
    return f"{result['kind']} {'.'.join(filter(None, (result['container'], result['name'])))}"
