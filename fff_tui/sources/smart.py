"""The one box. It merges listings of files, definitions, lines and descriptions, with the likeliest meaning first."""

import posixpath
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.lines import Matcher, build_matcher, either
from fff_tui.match.weights import PathTier
from fff_tui.query.options import Mode, Options, Output, QueryError
from fff_tui.query.parsing import REGEX_SIGN, Query
from fff_tui.repo import disk
from fff_tui.runtime.tasks import preload, run_together
from fff_tui.sources.files import FileSearch
from fff_tui.sources.lines import LineSearch, search_lines
from fff_tui.sources.listing import SCREENFUL, Listing, Outdated, Ranking, Report, RowStream, Search, SearchContext
from fff_tui.sources.rows import DescribedRow, FileRow, PlaceRow, Row, SymbolRow
from fff_tui.syntax.outline import MEMBERS, SymbolKind

# Ahead of content, scattered letters would bury the lines under thousands of files.
GOOD_NAME = PathTier.SQUASHED_IN_NAME
FOLDER_AND_NAME = 750  # several words match a path this well only if the last is the file's name
LISTED_DEFINITIONS = 5
SYMBOLS_BYTES = 2 * disk.MIB
PLAIN_WORDS = re.compile(r"[^\W\d_A-Z]+(?: [^\W\d_A-Z]+){1,3} ?")  # so few may stand together anywhere by chance
PATTERN = re.compile(r"[\\|^$]|\.\*")
NAME = re.compile(r"\w[\w.:$-]{2,}")


class Kind(StrEnum):
    FILE = "file"
    DEFINITION = "definition"
    LINE = "line"
    DESCRIPTION = "description"


class SmartKey(NamedTuple):
    kind: Kind
    key: Any


Parts = list[tuple[Kind, Sequence[Any]]]


async def begin(context: SearchContext) -> Search:
    query, options = context.parse(), context.request.options
    as_text = context.asking(context.request.with_options(mode=Mode.TEXT))
    literal_query = as_text.parse()
    if not (literal := build_matcher(Mode.TEXT, literal_query.text, options)):
        return await FileSearch.of(context, query)
    regex = _as_regex(query.text, options) if query.mode == Mode.REGEX else None
    lines = await search_lines(as_text, literal_query, either(regex, literal) if regex else literal)
    if regex or options.output is Output.COUNT:
        lines.notes = ("as regex or text" if regex else "as text",)
    if context.request.policy.has_extras and options.output is Output.LINES:
        return OneBox(await FileSearch.of(context, query), lines, query)
    if query.mode == Mode.REGEX or options.output is Output.COUNT:
        return lines
    return FilesAndLines(await FileSearch.of(context, query), lines, query)


def _as_regex(text: str, options: Options) -> Matcher | None:
    try:
        regex = build_matcher(Mode.REGEX, text, options) if REGEX_SIGN.search(text) else None
    except QueryError:
        return None
    return None if regex is None or regex.matches_every_line else regex


class FilesAndLines(Search):
    """Lists the files that match well, the lines, and for a path the other files."""

    def __init__(self, files: FileSearch, lines: LineSearch, query: Query) -> None:
        super().__init__(files.context)
        self._files = files
        self._lines = lines
        self._query = query
        self._summed_up: set[str] = set()  # where lines are not counted, only reading tells which files have some

    async def run(self, report: Report) -> None:
        await run_together(self._files.run(report), self._lines.run(report))

    async def apply_changes(self, paths: set[str]) -> bool:
        return any([await self._files.apply_changes(paths), await self._lines.apply_changes(paths)])

    def listing(self) -> Listing:
        files, lines = self._files.listing(), self._lines.listing()
        weak = self._files.paths_scoring_under(GOOD_NAME)
        first = [key for key in files.keys if key not in weak]
        has_all_lines = lines.total is not None or lines.line_counts is None
        last = [key for key in files.keys if key in weak] if self._query.mode == Mode.FILES and has_all_lines else []
        others = lines.keys
        if is_summed := self.context.request.options.output is Output.FILES:  # a file is listed once
            named = {key if isinstance(key, str) else key.file for key in first}
            others = [path for path in others if path not in named]
            last = [path for path in last if path not in (lines.line_counts or ())]

        async def read_lines(keys: Sequence[Any]) -> RowStream:
            async for rows in lines.read(keys):
                self._summed_up.update(row.path for row in rows if is_summed and lines.line_counts is None)
                yield rows

        async def read_files(keys: Sequence[Any]) -> RowStream:
            async for rows in files.read(keys):
                yield [row for row in rows if not (row.path in weak and row.path in self._summed_up)]

        listings = {Kind.FILE: replace(files, read=read_files), Kind.LINE: replace(lines, read=read_lines)}
        merged = _merged(listings, [(Kind.FILE, first), (Kind.LINE, others), (Kind.FILE, last)])
        return replace(merged, settled=len(first) + len(others) if self._files.is_whole and lines.settled else 0)


class OneBox(Search):
    """Adds definitions and descriptions for a person. The slower searches run only where the lines leave room."""

    def __init__(self, files: FileSearch, lines: LineSearch, query: Query) -> None:
        super().__init__(files.context)
        self._files = files
        self._lines = lines
        self._query = query
        self._text = query.text.strip()
        self._is_sentence = " " in self._text or not self._text.isascii()  # some scripts have no spaces
        self._further: dict[Kind, Search] = {}
        self._has_matches = self._is_done = False

    async def run(self, report: Report) -> None:
        await run_together(self._files.run(report), self._lines.run(report))
        self._has_matches = True
        await report(0)
        for kind in self._further_kinds():
            mode, load = (Mode.SYMBOLS, _symbols) if kind is Kind.DEFINITION else (Mode.ABOUT, _about)
            request = self.context.request.with_options(mode=mode)
            request = request._replace(policy=request.policy._replace(parse_bytes=SYMBOLS_BYTES))
            with suppress(QueryError):  # too long to be a description
                self._further[kind] = await (await preload(load))(self.context.asking(request))
                await self._further[kind].run(report)
        self._is_done = True

    async def apply_changes(self, paths: set[str]) -> bool:
        kinds = self._further_kinds()
        changes = [await each.apply_changes(paths) for each in (self._files, self._lines, *self._further.values())]
        if self._further_kinds() != kinds:
            raise Outdated
        return any(changes)

    def listing(self) -> Listing:
        files, lines = self._files.listing(), self._lines.listing()
        defined = lines.with_rows(self._lines.definitions[:LISTED_DEFINITIONS])
        listings = {Kind.FILE: files, Kind.LINE: _without_added_row(lines), Kind.DEFINITION: defined}
        listings |= {kind: search.listing() for kind, search in self._further.items()}
        merged = _merged(listings, self._in_order(listings))
        described = listings.get(Kind.DESCRIPTION, Listing())
        is_top_certain = self._has_matches and bool(
            self._leading_files(files) or defined.keys or self._do_lines_lead(lines)
        )
        return replace(
            merged,
            total=merged.total if self._is_done else None,
            has_likely_top=is_top_certain,
            is_merged=True,
            is_weak=files.is_weak and all(each.kind is Kind.FILE for each in merged.keys[:1]),
            absent_words=() if lines.keys else described.absent_words,
            matcher=lines.matcher if lines.keys else described.matcher or lines.matcher,
        )

    def _further_kinds(self) -> list[Kind]:
        lines, has_file = self._lines.listing(), bool(self._leading_files(self._files.listing()))
        is_full = self._do_lines_lead(lines) and (lines.total or 0) > SCREENFUL
        if self.context.request.file or self._lines.definitions or is_full or PATTERN.search(self._text):
            return []
        if self._is_sentence:
            is_quotation = lines.keys and not PLAIN_WORDS.fullmatch(self._query.text)
            return [] if is_quotation else [Kind.DESCRIPTION]
        if has_file or not NAME.fullmatch(self._text) or self._query.mode == Mode.FILES:
            return []
        return [Kind.DEFINITION] if lines.keys else [Kind.DEFINITION, Kind.DESCRIPTION]

    def _in_order(self, listings: dict[Kind, Listing]) -> Parts:
        """Returns the parts of the list. Files and definitions lead if they fit well, whatever else there is."""
        matching, described = listings[Kind.LINE], listings.get(Kind.DESCRIPTION, Listing())
        leading, weak = self._leading_files(listings[Kind.FILE]), self._files.paths_scoring_under(GOOD_NAME)
        wants_weak = self._query.mode == Mode.FILES or not matching.keys
        poorer = [key for key in listings[Kind.FILE].keys[len(leading) :] if wants_weak or key not in weak]
        names = listings[Kind.DEFINITION].keys[:LISTED_DEFINITIONS]

        files, definitions, lines = (Kind.FILE, leading), (Kind.DEFINITION, names), (Kind.LINE, matching.keys)
        other_files = Kind.FILE, poorer if self._has_matches else []
        descriptions = Kind.DESCRIPTION, [] if names else described.keys
        if self._lines.definitions:
            top = [files, definitions] if self._is_beaten_by_file(leading) else [definitions, files]
            return [*top, lines, other_files]
        if not self._is_sentence:  # its definitions only resemble it
            return [files, lines, definitions, other_files, descriptions]
        if self._do_lines_lead(matching):
            return [files, lines, descriptions, other_files]
        has_word_in_path = poorer and poorer[0] not in self._files.paths_scoring_under(PathTier.INNER_TYPO)
        if described.is_weak and has_word_in_path:
            return [files, lines, other_files, descriptions]
        return [files, descriptions, lines, other_files if self._is_done else (Kind.FILE, [])]

    def _leading_files(self, files: Listing) -> Sequence[Any]:
        least = GOOD_NAME
        if self._query.mode == Mode.REGEX:
            least = PathTier.STEM if REGEX_SIGN.search(self._text.replace(".", "")) else FOLDER_AND_NAME
        poorer = self._files.paths_scoring_under(least)
        return [key for key in files.keys if key not in poorer]

    def _do_lines_lead(self, lines: Listing) -> bool:
        """A few plain words that stand together only in a document or a test are a description all the same."""
        if not lines.keys:
            return False
        return not PLAIN_WORDS.fullmatch(self._query.text) or role_of(lines.keys[0]) is Role.SOURCE

    def _is_beaten_by_file(self, paths: Sequence[Any]) -> bool:
        """A file of the very name is likelier to be meant than some class's member, or a target of Make."""
        best = self._lines.definitions[0].definition
        stems = (posixpath.splitext(posixpath.basename(str(path)))[0] for path in paths[:1])
        return bool(best and best.kind in {*MEMBERS, SymbolKind.TARGET}) and self._text in stems


# table.py has the same two, but it imports this module.
def _symbols() -> Callable[[SearchContext], Awaitable[Search]]:
    from fff_tui.sources.symbols import begin

    return begin


def _about() -> Callable[[SearchContext], Awaitable[Search]]:
    from fff_tui.sources.about import begin

    return begin


def _without_added_row(lines: Listing) -> Listing:
    """Drops the definition that a list of lines adds for `Class.method`, which has a row of its own here."""
    if not isinstance(added := lines.selected, SymbolRow):
        return lines

    async def read(keys: Sequence[Any]) -> RowStream:
        async for rows in lines.read(keys):
            yield [row for row in rows if not isinstance(row, SymbolRow)]

    keys = [path for path in lines.keys if path != added.path or path in (lines.line_counts or ())]
    return replace(lines, keys=keys, read=read, total=lines.total and lines.total - 1)


def _merged(listings: dict[Kind, Listing], parts: Parts) -> Listing:
    """Joins the parts. Each row is shown and explained by the listing that it is from."""
    files, lines = listings[Kind.FILE], listings[Kind.LINE]
    keys = [SmartKey(kind, key) for kind, some in parts for key in some]
    is_summed = lines.file_count is None

    async def read(keys: Sequence[SmartKey]) -> RowStream:
        for kind, run in groupby(keys, key=lambda each: each.kind):
            async for rows in listings[kind].read([each.key for each in run]):
                yield rows

    def kind_of(row: Row) -> Kind:
        if isinstance(row, SymbolRow):
            return Kind.DESCRIPTION if isinstance(row, DescribedRow) else Kind.DEFINITION
        is_file = isinstance(row, PlaceRow) or (isinstance(row, FileRow) and not row.text)  # or it sums up lines
        return Kind.FILE if is_file else Kind.LINE

    def home(row: Row) -> Listing:
        return listings.get(kind_of(row), lines)

    def ranking(row: Row) -> Ranking:
        step, signals = home(row).ranking(row)
        return Ranking(", ".join(filter(None, (kind_of(row), step))), signals)

    others = sum(len(some) for kind, some in parts if kind is not Kind.LINE)
    return replace(
        lines,
        keys=keys,
        read=read,
        can_read=lambda each: isinstance(each, SmartKey) and listings.get(each.kind, Listing()).can_read(each.key),
        selected=None,
        settled=0,
        total=None if is_summed or lines.total is None or files.total is None else lines.total + others,
        filters=files.filters,
        message=lambda row: files.message(row) if isinstance(row, PlaceRow) else "",
        path_spans=lambda row: files.path_spans(row) if isinstance(row, FileRow) else home(row).path_spans(row),
        text_spans=lambda row, start, end: home(row).text_spans(row, start, end),
        ranking=ranking,
    )
