"""The source of files. It ranks the paths that Git has listed, and needs no server."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from itertools import chain, filterfalse, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.match.path_search import PathIndex, PathSearch
from fff_tui.match.paths import FileMatcher, Scored, boosts
from fff_tui.match.weights import PathTier
from fff_tui.query.filters import needs_review, option_filters
from fff_tui.query.options import Case, Mode
from fff_tui.query.parsing import Query, is_rev_term
from fff_tui.query.places import MentionedPlace, from_root, split_location
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.tasks import SMALL_SLICE, gather, preload, select, slices
from fff_tui.sources.listing import (
    ROWS_AT_ONCE,
    Gaps,
    Listing,
    Outdated,
    Ranking,
    Report,
    Search,
    SearchContext,
    made_by,
)
from fff_tui.sources.newcomer_order import for_newcomers
from fff_tui.sources.places import names_a_file, places_in, read_places
from fff_tui.sources.rows import FileRow, PlaceRow, Row, RowKey
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import language_of

if TYPE_CHECKING:
    from fff_tui.sources.outline import OutlineSearch


# What follows the `@` in `query.py@get`, unlike `icon@2x.png`, and `run@app.js:12:3` from a stack trace.
NAME_IN_OUTLINE = re.compile(r"(?!\d)(?:[\w$#?!. &-]|:(?!\d))*")


class _Inputs(NamedTuple):
    """All on disk that a list of files depends on."""

    files: FileSet
    ignored: FileSet
    changed: list[str]  # the newest first


async def begin(context: SearchContext) -> Search:
    if any(map(is_rev_term, context.request.text.split(" "))) and (query := context.parse()).terms:
        return await (await preload(_range_source))(context, query)
    if places_in(context) and not _is_typed_place(context.request.text.strip()):
        query = Query(Mode.FILES, "", option_filters(context.request.options))
        return await FileSearch.of(context, query, only_places=True)
    return await named_outline(context) or await FileSearch.of(context, context.parse())


async def named_outline(context: SearchContext) -> Search | None:
    """Reads `query.py@get` as the outline of that file, unless some path holds that text."""
    request = context.request
    file_text, _, name = request.text.strip().rpartition("@")
    if request.options.verbatim or not file_text or file_text.endswith((" ", "/")):
        return None
    word = f"{file_text.rpartition(' ')[2]}@{name.partition(' ')[0]}".lower()
    paths = (await context.project.workspace.snapshot()).files.paths
    if not NAME_IN_OUTLINE.fullmatch(name) or await select(lambda path: "@" in path and word in path.lower(), paths, 1):
        return None
    for_file = context.asking(request.in_mode(Mode.FILES)._replace(text=file_text))
    query = for_file.parse()
    path = next(iter((await FileSearch.of(for_file, query)).listing().keys), "")
    path = path.file if isinstance(path, RowKey) else path
    if not (language_of(context.project.root.path / path) or path.endswith(file_text)):
        return None
    blank = replace(context.blank(query.filters), notes=(f"outline of {path}",))
    return (await preload(_outline_search))(context, blank, path, name)


async def few_matches(context: SearchContext, limit: int) -> list[str] | None:
    """Returns the files that match a query of plain names, or None if there are over `limit`."""
    await context.project.workspace.snapshot()
    if places_in(context):  # if that file is gone, the place may mean another
        return None
    search = await FileSearch.of(context, context.parse())
    return await search.all_paths(limit)


def _range_source() -> Callable[[SearchContext, Query], Awaitable[Search]]:
    from fff_tui.sources.changed_files import of_range

    return of_range


def _outline_search() -> "type[OutlineSearch]":
    from fff_tui.sources.outline import OutlineSearch

    return OutlineSearch


class FileSearch(Search):
    """Lists the places that the query names, then the paths that match it, best first.

    A page of likely matches is listed at once, and gives way to the true order when all have been scored.
    """

    def __init__(self, context: SearchContext, query: Query, scope: Scope, only_places: bool) -> None:
        super().__init__(context)
        project, options, files = context.project, context.request.options, scope.snapshot.files
        text, self._line, self._column = query.text.strip(), 0, 0
        if split_location(text)[1] and not names_a_file(text, files.paths):
            text, self._line, self._column = split_location(text)
        path = from_root(text, project.root.path)
        operators = not options.verbatim and path not in files
        self._matcher = matcher = FileMatcher(path, keep_case=options.case is Case.SENSITIVE, operators=operators)
        self._near = project.working_folder or "" if path == text else ""
        is_exact_place = self._line and "/" in text and (path in files or f"{self._near}/{path}" in files)
        self._only_places = only_places or is_exact_place
        self._text = text
        self._scope = scope
        self._blank = replace(
            context.blank(query.filters),
            # On the start screen a new change goes to the top. A review stays as the user left it.
            has_own_order=not (matcher.wanted or query.asks_git or needs_review(query.filters)),
            is_in_path_order=bool(scope.reviewed is not None and not (matcher.wanted or only_places)),
            path_spans=lambda row: matcher.spans(row.path),
            would_match=lambda path: scope.passes(path) and bool(matcher.rank([path], {})),
        )
        self._places: list[MentionedPlace] = places_in(context)
        self._place_rows: dict[RowKey, Row] = {}
        self._messages: dict[RowKey, str] = {}
        self._paths: list[str] = []
        self._scored: list[Scored] = []  # the same with their scores, if there are words to score
        self._later_pages: Iterator[list[Scored]] = iter(())
        self._ranked_on = self._inputs()
        self._has_all_files = self.is_whole = False

    @classmethod
    async def of(cls, context: SearchContext, query: Query, *, only_places: bool = False) -> "FileSearch":
        """Returns a search that has its first page, so that this is painted together with the key that led to it."""
        search = cls(context, query, await Scope.of(context, query, is_typed=not only_places), only_places)
        await search._list_first_page()
        return search

    async def run(self, report: Report) -> None:
        if not self._scope.snapshot.is_whole:  # at launch, the untracked files and Git's states come later
            await report(0)
            await self.context.project.workspace.whole()
        if self._inputs() != self._ranked_on:
            await self._list_first_page()
        self._has_all_files = True
        await report(0)
        await self._rank_rest(report)

    def listing(self) -> Listing:
        place_rows, named = self._place_rows, {row.path for row in self._place_rows.values()}
        keys = [*place_rows, *filterfalse(named.__contains__, self._paths)] if place_rows else self._paths
        start, messages = max(0, self._column - 1), self._messages

        def row_of(key: RowKey | str) -> Row:
            if isinstance(key, RowKey):
                return place_rows[key]
            return PlaceRow(key, self._line, "", start, start) if self._line else FileRow(key)

        best = -self._scored[0][0] if self._scored else 0
        is_guess = not self._paths or self._matcher.has_scattered_word(self._paths[0])
        # Among poorer matches, the first page can miss the best.
        is_top_clear = best >= PathTier.SQUASHED_PREFIX or bool(place_rows) or not self._matcher.wanted
        return replace(
            self._blank,
            keys=keys,
            read=made_by(row_of),
            can_read=lambda key: isinstance(key, str) and self._scope.lists(key),
            settled=len(keys) if self.is_whole else 0,
            has_likely_top=self._has_all_files and bool(keys) and is_top_clear,
            total=len(keys) if self.is_whole else self._count_of_all(),
            selected=next((row for key, row in place_rows.items() if key in messages), None),  # where it was raised
            gaps=Gaps(self._scope.unlisted),
            message=lambda row: messages.get(row.key, ""),
            ranking=self._ranking,
            is_weak=is_guess and not place_rows and self._matcher.is_plain,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        self._scope.check()
        if places_in(self.context) != self._places:
            raise Outdated
        if not (any(place.path in paths for place in self._places) or await self._is_ranking_affected()):
            return False
        await self._list_first_page()
        await self._rank_rest(lambda entries: asyncio.sleep(0))
        return True

    async def all_paths(self, limit: int) -> list[str] | None:
        """Returns the matches, in place of `run`, unless there are over `limit`."""
        paths = self._paths + _paths_of(await gather(self._later_pages, enough=limit + 1 - len(self._paths)))
        return paths if len(paths) <= limit else None

    def paths_scoring_under(self, score: float) -> set[str]:
        return {path for negated, _, path in self._scored if -negated < score}

    def _ranking(self, row: Row) -> Ranking:
        states, frecency = self._scope.snapshot.states, self.context.frecency
        if row.key in self._place_rows:
            return Ranking("a place in the query")
        if self._matcher.wanted:
            return Ranking(signals=self._matcher.signals(row.path, frecency, states, self._near))
        return Ranking("picked before" if row.path in frecency else "changed" if row.path in states else "by its path")

    async def _list_first_page(self) -> None:
        self._ranked_on = self._inputs()
        places = [place for place in self._places if self._scope.holds(place.path)]
        rows = await asyncio.to_thread(read_places, self.context.project.root.path, places) if places else {}
        self._later_pages = self._pages()
        is_selective = self._matcher.wanted or self._matcher.unwanted or self._scope.is_filtered
        page = await gather(self._later_pages, enough=1 if is_selective else SMALL_SLICE)
        self._paths, self._scored = _paths_of(page), page if self._matcher.wanted else []
        self._place_rows = {row.key: row for row in rows}
        self._messages = {row.key: message for row, message in reversed(rows.items()) if message}

    async def _rank_rest(self, report: Report) -> None:
        paths, scored = list(self._paths), list(self._scored)
        while more := await gather(self._later_pages, enough=ROWS_AT_ONCE):
            paths += _paths_of(more)
            if self._matcher.wanted:  # the start screen has no scores, and its tuples would take megabytes
                scored += more
            await report(len(paths))
        if self._matcher.wanted:
            scored.sort()
            paths = _paths_of(scored)
        self._paths, self._scored, self.is_whole = paths, scored, True

    def _pages(self) -> Iterator[list[Scored]]:
        """Returns the matches in pages, with empty ones between them at which to pause.

        They must not refer to the search: in a cycle, each key's would stay until a full garbage collection.
        """
        scope, project = self._scope, self.context.project
        if self._only_places:
            return iter(())
        if not self._matcher.wanted:
            return _recent_first(self.context, scope, self._matcher, self._ranked_on)
        if scope.short_list is not None:  # they are indexed sooner than a large repository is swept for them
            indexes = [PathIndex(scope.short_list)]
        else:
            others = {"ignored": scope.ignored, "fileless": scope.fileless}
            indexes = [project.name_index(scope.snapshot.files)]
            indexes += [project.name_index(files, kind) for kind, files in others.items() if files.paths]
        gains = boosts(self.context.frecency, scope.snapshot.states)
        return (page or [] for page in PathSearch(self._matcher, indexes, scope.lists, gains, self._near).pages())

    def _count_of_all(self) -> int | None:
        """Returns the total of the start screen, which is known before its order."""
        scope = self._scope
        is_everything = not (self.context.request.text.strip() or scope.is_filtered)
        return len(scope.snapshot.files.paths) + len(scope.ignored.paths) if is_everything else None

    def _inputs(self) -> _Inputs:
        snapshot = self._scope.snapshot

        def modified(path: str) -> float:
            return stamp.modified if (stamp := snapshot.stamps[path]) else -math.inf

        return _Inputs(snapshot.files, self._scope.ignored, sorted(snapshot.states, key=modified, reverse=True))

    async def _is_ranking_affected(self) -> bool:
        before, now = self._ranked_on, self._inputs()
        self._ranked_on = now
        if now == before or not self._matcher.wanted:
            return now != before
        affected = await asyncio.to_thread(_differences, before, now)
        return len(affected) > ROWS_AT_ONCE or bool(self._matcher.rank(affected, {}))


def _recent_first(context: SearchContext, scope: Scope, matcher: FileMatcher, on: _Inputs) -> Iterator[list[Scored]]:
    """Yields recent picks, changed files, then the rest. A review has Git's order, which no pick or edit upsets."""
    if scope.reviewed is not None:
        yield from (matcher.rank(filter(scope.lists, part), {}) for part in slices(sorted(scope.reviewed)))
        return
    leading = dict.fromkeys(filter(scope.holds, (*context.frecency, *on.changed)))
    is_ordered = context.request.policy.orders_all_files and not scope.is_filtered
    files = for_newcomers(on.files.paths) if is_ordered else on.files.paths
    rest = chain(files, on.ignored.paths, scope.fileless.paths)
    everything = chain(leading, (path for path in rest if path not in leading))
    while part := list(islice(everything, SMALL_SLICE if is_ordered else ROWS_AT_ONCE)):
        passing = filter(scope.passes if scope.is_filtered else None, part)
        yield matcher.rank(passing, {}) if matcher.unwanted else [(0, 0, path) for path in passing]


def _paths_of(scored: list[Scored]) -> list[str]:
    return list(map(itemgetter(2), scored))


def _differences(one: _Inputs, other: _Inputs) -> set[str]:
    different = set(one.changed) ^ set(other.changed)
    for files, other_files in ((one.files, other.files), (one.ignored, other.ignored)):
        if files is not other_files:
            different |= files.members ^ other_files.members
    return different


def _is_typed_place(text: str) -> bool:
    """Whether it is like `main.go:80`, which may also mean a file whose name only resembles that."""
    path, line, _ = split_location(text)
    return bool(line) and re.fullmatch(r"[^\s:]+", path) is not None
