"""`find_files`, `find_symbols`, `find_code`, `outline` and `find_commits`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fff_tui.errors import UserError
from fff_tui.match.paths import FileMatcher, PathForms
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.query.options import Mode, OutlineOf, Request
from fff_tui.query.places import from_root
from fff_tui.runtime.tasks import pause
from fff_tui.sources.listing import Listing, Search
from fff_tui.sources.rows import DescribedRow, FileRow, Row
from fff_tui.syntax.languages import language_of
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.schemas import OUTLINE_RESULTS, Json
from fff_tui.tools.spelling import excerpt, spell_text
from fff_tui.tools.tool import ONLY_MATCHES, ToolCall, flags, paths_of, string

SHORT_HASH = 12


class FindFiles(ToolCall):
    _text = ""
    _paths: Sequence[str] = ()
    _has_exact = False

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        self._text = text = constraints.take_from_anywhere(string(self.arguments, "query"))
        self.read_as = (f"fuzzy path `{text}`" if text.strip() else "all files") + constraints.in_words
        return Request(constraints.typed + text, await constraints.narrow(self.folder.options), policy=ONLY_MATCHES)

    async def keys(self, listing: Listing) -> Sequence[str]:
        matcher = FileMatcher(from_root(self._text.strip(), self.folder.project.root.path))

        def is_exact(row: Row) -> bool:
            """Whether the query names a place in it, or it holds the words apart from case, accents and separators."""
            if not isinstance(row, FileRow):
                return True
            path = PathForms(row.path, keep_case=False).squashed
            return all(any(term.squashed in path for term in choice) for choice in matcher.required)

        paths: dict[str, None] = {}  # a pasted error may name a file twice
        self._has_exact = False
        async for rows in listing.read(listing.keys):
            paths.update((row.path, None) for row in rows)
            self._has_exact = self._has_exact or any(map(is_exact, rows))
            await pause()
        self._paths = list(paths)
        return self._paths

    def total(self, listing: Listing) -> int:
        return len(self._paths)

    async def results(self, listing: Listing, key: str) -> list[Json]:
        return [{"path": self.spelled(key)} | flags(is_approximate=not self._has_exact)]

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"indexed": len(self.folder.files.paths)}

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (result["path"] for result in results)


async def _constrained_request(call: ToolCall, mode: Mode, noun: str) -> Request:
    """Reads a query that may have constraints at either end, and tells the call how it was read."""
    constraints = Constraints(call.folder)
    text = constraints.take_from_ends(string(call.arguments, "query"))
    call.read_as = f"{noun} `{text}`{constraints.in_words}" if constraints.words else ""
    options = replace(await constraints.narrow(call.folder.options), mode=mode)
    return Request(constraints.typed + text, options, policy=ONLY_MATCHES)


class FindSymbols(ToolCall):
    _name = ""

    async def request(self) -> Request:
        return await _constrained_request(self, Mode.SYMBOLS, "name")

    async def search(self) -> Search:
        search = await super().search()
        self._name = search.context.parse().text
        return search

    async def results(self, listing: Listing, key: Any) -> list[Json]:
        name = (self._name.rpartition("@")[2] if listing.is_outline else self._name).strip()
        return [self._result(row, name) async for rows in listing.read([key]) for row in rows]

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"matches": results}

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (f"{each['path']}:{each['line']}: {title(each)}: {each['text'].strip()}" for each in results)

    def _result(self, row: Row, name: str) -> Json:
        assert row.definition
        definition, without_typos = row.definition, SymbolQuery(name, False, NameTier.JOINED_PART)
        is_approximate = bool(name) and not without_typos.score(definition.name, definition.container, row.path)
        return symbol_result(self.spelled(row.path), row) | flags(is_approximate=is_approximate)


class GetOutline(FindSymbols):
    page_size = OUTLINE_RESULTS

    async def request(self) -> Request:
        path = self.folder.file_to_read(string(self.arguments, "path"))
        if not language_of(file := self.folder.path / path):
            raise UserError(f"There is no parser for {file.suffix or file.name}; use grep.")
        options = replace(self.folder.options, mode=Mode.SYMBOLS)
        return Request("", options, question=OutlineOf(self.folder.prefix + path), policy=ONLY_MATCHES)

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (f"{each['line']}-{each['last_line']}: {title(each)}" for each in results)


class FindCode(ToolCall):
    async def request(self) -> Request:
        return await _constrained_request(self, Mode.ABOUT, "description")

    def remarks(self, listing: Listing) -> list[str]:
        return [f"No file has: {', '.join(listing.absent_words)}."] if listing.absent_words else []

    async def results(self, listing: Listing, key: Any) -> list[Json]:
        return [self._result(row) async for rows in listing.read([key]) for row in rows]

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"matches": results}

    def lines(self, results: list[Json]) -> Iterable[str]:
        for each in results:
            what = (
                f"{title(each)}: {each.get('summary') or each['text'].strip()}"
                if "name" in each
                else each["text"].strip()
            )
            yield f"{each['path']}:{each['line']}: {what}{' (weak)' if 'approximate' in each else ''}"

    def _result(self, row: Row) -> Json:
        assert isinstance(row, DescribedRow)
        path, (text, is_cut) = self.spelled(row.path), excerpt(row.text, row.start, row.end)
        result = symbol_result(path, row) if row.definition else {"path": path, "line": row.line, "text": text}
        summary = {"summary": spell_text(row.summary)} if row.summary else {}
        return result | summary | flags(is_cut=is_cut, is_approximate=row.is_approximate)


class FindCommits(ToolCall):
    is_ranked = False  # a long history is read only as far as the page needs

    async def request(self) -> Request:
        query = string(self.arguments, "query")
        if not self.folder.project.root.is_git:
            raise UserError("The root is not in a Git repository, so it has no commits.")
        return Request(query, replace(self.folder.options, mode=Mode.COMMITS), policy=ONLY_MATCHES)

    async def search(self) -> Search:
        search = await super().search()
        blank = search.listing()
        self.read_as = ", ".join([*(str(each) for each in blank.filters if each.kind != "scope"), *blank.notes])
        return search

    def total(self, listing: Listing) -> None:
        return None

    async def results(self, listing: Listing, key: Any) -> list[Json]:
        return [_commit(row) async for rows in listing.read([key]) for row in rows]

    def fields(self, results: list[Json]) -> Json:
        return {"commits": results}

    def lines(self, results: list[Json]) -> Iterable[str]:
        for each in results:
            yield f"{each['hash'][:SHORT_HASH]} {each['date'].partition('T')[0]} {each['author']}: {each['subject']}"


def _commit(row: Row) -> Json:
    assert row.commit
    commit, (subject, is_cut) = row.commit, excerpt(row.text)
    result: Json = {"hash": commit.hash, "author": spell_text(commit.author), "date": commit.date, "subject": subject}
    return result | flags(is_cut=is_cut, is_approximate=row.is_approximate)


def symbol_result(path: str, row: Row) -> Json:
    assert row.definition
    definition, (text, is_cut) = row.definition, excerpt(row.text, row.start, row.end)
    return {
        "path": path,
        "line": row.line,
        "text": text,
        "name": spell_text(definition.name),
        "kind": definition.kind.value,
        "container": spell_text(definition.container),
        "last_line": definition.last_line,
    } | flags(is_cut=is_cut)


def title(result: Json) -> str:
    return f"{result['kind']} {'.'.join(filter(None, (result['container'], result['name'])))}"
