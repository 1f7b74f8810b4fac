"""The source of a name's uses: every line that holds its word, in groups by how it bears on the definition."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from fff_tui.match.lines import Matcher, WholeNameMatcher
from fff_tui.query.filters import option_filters
from fff_tui.query.options import MAX_SEARCH_BYTES, Mode, Options
from fff_tui.query.parsing import Query
from fff_tui.resolve.answers import Ask, Bearing, Occurrence, Survey
from fff_tui.runtime.tasks import in_thread
from fff_tui.sources.file_order import FileOrder
from fff_tui.sources.following import BY_NAME, may_change_meanings
from fff_tui.sources.listing import Cut, Gaps, Listing, Outdated, Report, RowStream, Search, SearchContext, prompting
from fff_tui.sources.names import Name, Surveyor, lines_of, resolved_name, word_matcher
from fff_tui.sources.rows import GroupRow, Row, UseRow
from fff_tui.sources.scan import matching_rows, scan_files
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import language_of


class Group(NamedTuple):
    title: str
    bearings: tuple[Bearing, ...]
    is_folded: bool = True


GROUPS = (
    Group("Uses", (Bearing.USE, Bearing.USE_OF_BASE), is_folded=False),
    Group("Uses of its overrides", (Bearing.USE_OF_OVERRIDE,), is_folded=False),
    Group("Possible uses", (Bearing.POSSIBLE,), is_folded=False),
    Group("Definitions", (Bearing.DEFINITION, Bearing.BASE, Bearing.IMPLEMENTATION)),
    Group("Namesakes and their uses", (Bearing.OTHER,)),
    Group("Comments and strings", (Bearing.PROSE,)),
    Group("Other languages", (Bearing.OTHER_LANGUAGE,)),
)


async def begin(context: SearchContext) -> Search:
    name = await resolved_name(context)
    targets = name.resolution.targets
    if targets and targets[0].definition.end > targets[0].definition.start:  # it may have been picked under an alias
        word = targets[0].definition.name
    else:
        word, name = name.word, name._replace(resolution=name.resolution._replace(targets=()))
    if not (matcher := word_matcher(word, context.request.options)):
        return prompting(context, "Type a name.")
    query = Query(Mode.TEXT, word, option_filters(context.request.options))
    return Uses(context, await Scope.of(context, query, is_typed=False), name, word, matcher)


class Uses(Search):
    """An entry is a group's heading, or one file's lines of one bearing."""

    def __init__(self, context: SearchContext, scope: Scope, name: Name, word: str, matcher: Matcher) -> None:
        super().__init__(context)
        self._scope = scope
        self._name = name
        self._revision, _ = context.request.version
        self._word = word
        self._matcher = matcher
        self._root = context.project.root.path
        self._order = FileOrder(context, scope, word)
        self._surveyor = Surveyor(context, scope, name, Ask.USES)
        self._rows: dict[str, dict[int, tuple[Bearing, Row]]] = {}  # by path and line, of the files that were surveyed
        self._counts: dict[Bearing, dict[str, int]] = {bearing: {} for bearing in Bearing}
        self._skipped: dict[str, str] = {}
        self._is_done = False

    async def run(self, report: Report) -> None:
        async with aclosing(self._surveyor.surveys(list(dict.fromkeys([self._word, self._name.word])))) as surveys:
            async for word, path, survey in surveys:
                if survey.occurrences:
                    self._take_in(path, await asyncio.to_thread(self._rows_of, word, path, survey))
                    await report(0)
        async for counts in in_thread(self._count(self._surveyor.unread)):
            for path, count in counts:
                self._counts[Bearing.POSSIBLE if self._surveyor.is_akin(path) else Bearing.OTHER_LANGUAGE][path] = count
            await report(0)
        self._is_done = True

    def listing(self) -> Listing:
        request, homes = self.context.request, [place.path for place in self._name.places]
        has_headings = request.policy.has_extras and not (request.is_tree or request.narrow.strip())
        keys: list[Row | tuple[Bearing, str]] = []
        left_out = []
        for group in GROUPS:
            count = sum(sum(self._counts[bearing].values()) for bearing in group.bearings)
            heading = GroupRow(text=group.title, matches=count, can_fold=group.is_folded)
            heading.is_open = bool(request.narrow.strip()) or self.context.folds.get(
                heading.fold_key, not group.is_folded
            )
            says_none = group is GROUPS[0] and homes and self._is_done
            keys += [heading] if (count or says_none) and has_headings else []
            left_out += [(group.title, count)] if count and not heading.is_open else []
            for bearing in group.bearings if heading.is_open else ():
                paths = sorted(
                    self._counts[bearing], key=lambda path: (path not in homes, self._order.rank(path, None))
                )
                keys += [(bearing, path) for path in paths]
        listed = [key for key in keys if not isinstance(key, Row)]
        total = sum(self._counts[bearing][path] for bearing, path in listed)
        return replace(
            self.context.blank(),
            keys=keys,
            read=self._read,
            has_own_order=True,
            total=total + sum(isinstance(key, Row) and key.is_pickable for key in keys) if self._is_done else None,
            file_count=len({path for _, path in listed}),
            gaps=Gaps(self._surveyor.unreadable | self._skipped, cut=Cut.LIKELIEST if self._surveyor.is_cut else None),
            notes=(self._title(),),
            is_by_name=not homes,
            outside=self._name.resolution.outside,
            left_out=tuple(left_out),
            matcher=self._matcher,
        )

    def _title(self) -> str:
        resolution = self._name.resolution
        if resolution.outside:
            return f"from {resolution.outside}"
        found = (target.definition for target in resolution.targets)
        return next((f"{each.container.rpartition('.')[2]}.{each.name}".lstrip(".") for each in found), BY_NAME)

    async def apply_changes(self, paths: set[str]) -> bool:
        if self._revision:
            return False
        self._scope.check()
        is_listed = any(not paths.isdisjoint(counts) for counts in self._counts.values())
        held = [path for path in paths if self._scope.holds(path)]
        if is_listed or may_change_meanings(paths) or await asyncio.to_thread(lambda: any(self._count(held))):
            raise Outdated
        return False

    def _matcher_for(self, path: str) -> Matcher:
        """The file's language says where a name ends."""
        language = language_of(self._root / path)
        edges = language.name_edges if language else None
        return WholeNameMatcher(self._matcher, *edges) if edges else self._matcher

    def _scan(self, path: str) -> Iterator[list[Row]]:
        if version := self._name.version:
            return matching_rows(path, [version.text(path, MAX_SEARCH_BYTES)], self._matcher_for(path))
        return scan_files(self._root, [path], self._matcher_for(path), Options(), self._skipped)

    def _count(self, paths: Sequence[str]) -> Iterator[list[tuple[str, int]]]:
        for path in paths:
            count = 0
            for rows in self._scan(path):
                count += len(rows)
                yield []
            yield [(path, count)] if count else []

    def _rows_of(self, word: str, path: str, survey: Survey) -> list[tuple[Bearing, Row]]:
        lines, matcher = lines_of(self.context, path), self._matcher_for(path)

        def counts(found: Occurrence, text: str) -> bool:
            if found.bearing is Bearing.USE:
                return True
            return word == self._word and (found.start, found.end) in matcher.spans(text, found.start, found.end)

        texts = ((found, "".join(lines[found.line - 1 : found.line])) for found in survey.occurrences)
        return [(found.bearing, self._use_row(path, text, found)) for found, text in texts if counts(found, text)]

    def _take_in(self, path: str, rows: list[tuple[Bearing, Row]]) -> None:
        """A line that has the word twice goes by the closer bearing."""
        known = self._rows.setdefault(path, {})
        for bearing, row in rows:
            if row.line not in known or bearing < known[row.line][0]:
                known[row.line] = bearing, row
        counts = Counter(bearing for bearing, _ in known.values())
        for bearing in Bearing:
            self._counts[bearing].pop(path, None)
            if counts[bearing]:
                self._counts[bearing][path] = counts[bearing]

    def _read(self, keys: Sequence[Row | tuple[Bearing, str]]) -> RowStream:
        return in_thread(rows for key in keys for rows in ([[key]] if isinstance(key, Row) else self._entry(*key)))

    def _entry(self, bearing: Bearing, path: str) -> Iterator[list[Row]]:
        if path in self._rows and path not in self._surveyor.unread:
            yield [row for _, (own, row) in sorted(self._rows[path].items()) if own is bearing]
        else:
            for rows in self._scan(path):
                yield [replace(row.as_kind(UseRow), revision=self._revision, is_resolved=False) for row in rows]

    def _use_row(self, path: str, text: str, found: Occurrence) -> Row:
        row = UseRow(path, found.line, text, found.start, found.end, revision=self._revision, caller=found.within)
        row.is_resolved = found.bearing in (Bearing.USE, Bearing.USE_OF_BASE)
        return row
