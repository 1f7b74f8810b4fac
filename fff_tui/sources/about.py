"""The source of code that a description is about. It keeps no index, and looks ever closer at ever fewer files."""

import asyncio
import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fff_tui.match import typos, weights
from fff_tui.match.file_roles import Role, is_asset, role_of
from fff_tui.match.relevance import USUAL_FILE_CHARACTERS, Description, FileWords, Fit, Part, saturated
from fff_tui.match.weights import Signals
from fff_tui.match.words import Word, WordMatcher, words_of
from fff_tui.query.filters import is_about_hunks
from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.query.parsing import Query
from fff_tui.repo import disk
from fff_tui.repo.patches import Hunk, touches
from fff_tui.runtime.tasks import gather, in_thread, run_together, slices
from fff_tui.sources.definition_order import HEADERS
from fff_tui.sources.file_order import ROLE_NAMES, FileOrder
from fff_tui.sources.listing import Gaps, Listing, Outdated, Ranking, Report, Search, SearchContext, made_by, prompting
from fff_tui.sources.rows import DescribedRow
from fff_tui.sources.scan import Tally, traits_of
from fff_tui.sources.scope import Scope
from fff_tui.sources.word_holders import Holders
from fff_tui.syntax.doc_comments import doc_comment
from fff_tui.syntax.languages import MAX_PARSED_BYTES, language_of
from fff_tui.syntax.outline import CALLABLES, KEYS, TYPES, Definition, Unparsed
from fff_tui.syntax.protocol import AnyName

# How many files each stage passes on.
BY_WORDS = 3000
BY_ROLE = 400
BY_PATH = 100
LISTED = 20

PARSED_AT_ONCE = 4
PAGE_SIZE = 5000  # all of the engine's answer is needed before any row
TOO_LARGE = f"Too large: only its first {disk.human_size(MAX_PARSED_BYTES)} are ranked"
ASKS_FOR = {"test": Role.TEST, "doc": Role.DOCS, "readm": Role.DOCS}  # by stem
ROLE_FACTORS = {
    Role.TEST: weights.TEST_OR_DOCUMENT,
    Role.DOCS: weights.TEST_OR_DOCUMENT,
    Role.VENDORED: weights.VENDORED,
    Role.GENERATED: weights.GENERATED,
}


class FileKind(NamedTuple):
    name: str
    factor: float  # of its score


class Found(NamedTuple):
    row: DescribedRow
    signals: Signals


async def begin(context: SearchContext) -> Search:
    query = context.parse()
    if not (words := words_of(query.text)):
        return prompting(context, "Say what the code does.", query.filters)
    context = context.asking(context.request.with_options(page_size=PAGE_SIZE))
    return DescriptionSearch(context, query, await Scope.of(context, query), words)


class DescriptionSearch(Search):
    """An entry is a file, and its row is what fits best in it."""

    def __init__(self, context: SearchContext, query: Query, scope: Scope, words: list[Word]) -> None:
        super().__init__(context)
        self._query = query
        self._scope = scope
        self._words = words
        self._root = context.project.root.path
        self._matcher = WordMatcher(words)
        self._roles = FileOrder(context, scope, "")
        self._asked_roles = frozenset(ASKS_FOR[word.stem] for word in words if word.stem in ASKS_FOR)
        self._absent: list[str] = []
        self._tallies: dict[str, Tally] = {}  # of the files that were read
        self._skipped: dict[str, str] = {}
        self._cut_short: set[str] = set()
        self._hunks: dict[str, list[Hunk]] = {}  # for `git:hunks`
        self._found: dict[str, Found] = {}
        self._is_done = False

    async def run(self, report: Report) -> None:
        project = self.context.project
        reading_messages = project.tasks.spawn(project.commit_words.messages())
        holders = {word: await project.word_holders.of(word, self._scope) for word in self._words}
        description = await self._describe(holders)
        shortlist: list[str] = []
        commit_fits: dict[str, float] = {}

        async def pick_files() -> None:
            shortlist.extend(await self._shortlist(description, holders))

        async def ask_history() -> None:
            commit_fits.update(await project.commit_words.fits(await reading_messages, description.shares))

        await run_together(pick_files(), ask_history())
        if any(map(is_about_hunks, self._query.filters)):
            review = await project.reviews.for_filters(self._query.filters, self.context.request.options.base)
            self._hunks, _ = await asyncio.to_thread(review.hunks, self._scope.passes)
        await self._examine(description, shortlist, commit_fits, report)
        self._is_done = True

    def listing(self) -> Listing:
        found, matcher = dict(self._found), self._matcher
        paths = sorted(found, key=lambda path: (-sum(found[path].signals.values()), path))
        unseen = self._cut_short - found.keys() if self._is_done and len(found) < LISTED else ()  # there was room
        return replace(
            self.context.blank(self._query.filters),
            keys=paths,
            read=made_by(lambda path: found[path].row),
            total=len(paths) if self._is_done else None,
            gaps=Gaps(self._scope.unreadable | self._skipped | dict.fromkeys(unseen, TOO_LARGE)),
            is_weak=all(found[path].row.is_approximate for path in paths[:1]),
            absent_words=tuple(self._absent),
            matcher=matcher,
            text_spans=lambda row, start, end: matcher.spans(row.text, start, end),
            path_spans=lambda row: matcher.spans(typos.composed(row.path)),
            ranking=lambda row: Ranking(signals=found[row.path].signals),
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        self._scope.check()
        if any(map(self._scope.passes, paths)):
            raise Outdated  # the files that hold each word are remembered, so little is done again
        return False

    async def _describe(self, holders: Mapping[Word, Holders]) -> Description:
        absent = [word for word in self._words if not any(holders[word])]
        self._absent = [word.typed for word in absent if not word.is_guess]
        words = [word for word in self._words if not (word.is_guess and word in absent)] or self._words
        file_count = len(await self._scope.paths())
        return Description(self._query.text, words, [max(map(len, holders[word])) for word in words], file_count)

    async def _shortlist(self, description: Description, holders: Mapping[Word, Holders]) -> list[str]:
        held: defaultdict[str, float] = defaultdict(float)
        for word, share in description.shares.items():
            for paths in holders[word]:
                for path in paths:
                    held[path] += share
                await asyncio.sleep(0)
        paths = _best(held, BY_WORDS)
        kinds = ([(path, _factor_by_path(path, self._asked_roles)) for path in part] for part in slices(paths))
        factors = dict(await gather(kinds))
        paths = _best({path: held[path] * factor for path, factor in factors.items() if factor}, BY_ROLE)

        def by_path(path: str) -> float:
            # A long file holds many words by chance.
            size = stamp.size if (stamp := disk.stamp(f"{self._root}/{path}")) else 0
            in_file = min(1, held[path]) * math.cbrt(saturated(2, size / USUAL_FILE_CHARACTERS))
            return (in_file + sum(description.path_signals(path).values())) * factors[path]

        paths = _best(dict(await gather([(path, by_path(path))] for path in paths)), BY_PATH)
        rough = {path: score async for found in in_thread(self._count(description, paths)) for path, score in found}
        await self.context.project.declared_roles.learn(rough, self._scope.snapshot.files)
        return _best({path: score * self._kind(path).factor for path, score in rough.items()}, LISTED)

    def _count(self, description: Description, paths: list[str]) -> Iterator[list[tuple[str, float]]]:
        for path in paths:
            if content := self._read(path):
                self._tallies[path] = Tally(0, False, *traits_of(content[: disk.BLOCK_BYTES]))
                yield [(path, description.rough_score(path, typos.lower(content.decode(errors="replace"))))]

    async def _examine(
        self, description: Description, paths: list[str], commit_fits: Mapping[str, float], report: Report
    ) -> None:
        """Finds each file's row, while a worker parses the next few."""
        parsed: asyncio.Queue[dict[str, list[Definition]]] = asyncio.Queue()

        async def parse() -> None:
            for part in slices(paths, PARSED_AT_ONCE):
                wanted = [path for path in part if self._is_worth_parsing(path)]
                answers = await self.context.project.parsers.definitions(
                    [self._root / path for path in wanted], AnyName()
                )
                known = {
                    path: each for path, each in zip(wanted, answers, strict=True) if not isinstance(each, Unparsed)
                }
                parsed.put_nowait({path: known.get(path, []) for path in part})

        async def score() -> None:
            for _ in slices(paths, PARSED_AT_ONCE):
                files = await parsed.get()
                async for found in in_thread(self._best_in(description, *each, commit_fits) for each in files.items()):
                    self._found.update((each.row.path, each) for each in found)
                await report(len(self._found))

        await run_together(parse(), score())

    def _is_worth_parsing(self, path: str) -> bool:
        language = language_of(self._root / path)
        has_only_keys = language and language.has_keys and not language.has_definitions
        return bool(language) and not has_only_keys and self._role(path) is not Role.GENERATED

    def _best_in(
        self, description: Description, path: str, definitions: list[Definition], commit_fits: Mapping[str, float]
    ) -> list[Found]:
        """Returns the file's row, unless the words are only inside others. It reads the disk."""
        lines = disk.split_lines(self._read(path))
        if (hunks := self._hunks.get(path)) is not None:
            lines, definitions = _only_changed(lines, definitions, hunks)
        words = FileWords(description, path, "\n".join(lines))
        if not any((signals := words.signals()).values()):
            return []
        row, fit = self._best_definition(path, lines, words, definitions) or self._best_line(path, lines, words)
        signals |= fit.signals | {"commit messages": weights.IN_COMMIT * commit_fits.get(path, 0)}
        name, factor = self._kind(path)
        signals[name] = (factor - 1) * sum(signals.values())
        return [Found(replace(row, is_approximate=fit.coverage < weights.WEAK_COVERAGE), signals)]

    def _best_definition(
        self, path: str, lines: list[str], words: FileWords, definitions: list[Definition]
    ) -> tuple[DescribedRow, Fit] | None:
        language, fits = language_of(self._root / path), []
        for each in definitions:
            if each.kind in KEYS or (each.is_local and each.kind not in CALLABLES) or each.line > len(lines):
                continue
            doc = doc_comment(lines, each, has_docstrings=bool(language and language.has_docstrings))
            if words.has_words(doc.first_line, each.last_line):
                part = Part(each.name, each.container, doc.first_line, doc.last_line, each.last_line, _worth(each))
                fits.append((words.fit_of(part), each, doc))
        if not fits:
            return None
        fit, best, doc = max(fits, key=lambda each: sum(each[0].signals.values()))
        text, summary = lines[best.line - 1], doc.summary if language and language.is_code else ""
        return DescribedRow(path, best.line, text, best.start, best.end, definition=best, summary=summary), fit

    def _best_line(self, path: str, lines: list[str], words: FileWords) -> tuple[DescribedRow, Fit]:
        line, fit = words.best_stretch()
        start, end = next(iter(self._matcher.spans(lines[line - 1])), (0, 0))
        return DescribedRow(path, line, lines[line - 1], start, end), fit

    def _role(self, path: str) -> Role:
        return self._roles.role(path, self._tallies.get(path))

    def _kind(self, path: str) -> FileKind:
        return _kind_of(path, self._role(path), self._asked_roles)

    def _read(self, path: str) -> bytes:
        """Reads a file, or the start of one that is too large to parse."""
        content = bytearray()
        try:
            for block in disk.text_blocks(f"{self._root}/{path}", MAX_SEARCH_BYTES):
                content += block[:MAX_PARSED_BYTES]
                if len(content) > MAX_PARSED_BYTES:
                    self._cut_short.add(path)
                    break
        except disk.NoText as error:
            if isinstance(error, disk.Skipped):
                self._skipped[path] = str(error)
            return b""
        return bytes(content)


def _only_changed(
    lines: list[str], definitions: list[Definition], hunks: list[Hunk]
) -> tuple[list[str], list[Definition]]:
    """Keeps the definitions that have changed, and empties the lines that are neither in one nor new."""
    changed = [each for each in definitions if touches(hunks, each.line, each.last_line)]
    kept = {line for each in changed for line in range(each.line, each.last_line + 1)}
    kept.update(line for hunk in hunks for line in hunk.new)
    return [text if line in kept else "" for line, text in enumerate(lines, 1)], changed


def _kind_of(path: str, role: Role, asked_for: frozenset[Role]) -> FileKind:
    if role is not Role.SOURCE:
        return FileKind(ROLE_NAMES[role], 1 if role in asked_for else ROLE_FACTORS[role])
    if not (language := language_of(path)):
        return FileKind("unknown language", weights.UNKNOWN_LANGUAGE)
    if path.endswith(HEADERS):
        return FileKind("header", weights.HEADER)
    return FileKind("not code", 1 if language.is_code else weights.NOT_CODE)


@lru_cache(maxsize=2 * BY_WORDS)  # the next key has much the same files
def _factor_by_path(path: str, asked_for: frozenset[Role]) -> float:
    return 0 if is_asset(path) else _kind_of(path, role_of(path), asked_for).factor


def _best(scores: Mapping[str, float], count: int) -> list[str]:
    """Ties go by path."""
    least = min(heapq.nlargest(count, scores.values()), default=0)
    paths = sorted(path for path, score in scores.items() if score >= least)
    return sorted(paths, key=scores.__getitem__, reverse=True)[:count]


def _worth(definition: Definition) -> float:
    worth = 1 if definition.kind in CALLABLES or definition.kind in TYPES else weights.MINOR_DEFINITION
    return worth * weights.ONLY_DECLARED if definition.is_declaration else worth
