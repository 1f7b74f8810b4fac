"""A name at a place in a file: what the resolver says of it, and the other places where its word stands."""

import asyncio
import posixpath
import re
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from fff_tui.match.file_roles import role_of
from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.match.symbol_names import QUALIFIER_END
from fff_tui.preview.labels import SEPARATOR, dotted_name
from fff_tui.query.options import LEAD_CHARACTERS, Case, DefinitionOf, Mode, NameAt, NameInFile, Options, QueryError
from fff_tui.repo import disk
from fff_tui.repo.snapshot import WorkspaceSnapshot
from fff_tui.resolve.answers import Ask, Place, Resolution, Survey, Target
from fff_tui.resolve.resolver import Files
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.old_versions import OldVersion
from fff_tui.sources.rows import Row, SymbolRow
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import MAX_PARSED_BYTES, family_of, is_code, language_of, names_in
from fff_tui.syntax.outline import Unparsed
from fff_tui.text import counted

NAMED_PLACES = 8
MAX_WORDS = 200  # the other names of a definition, or those of its subtypes


class Name(NamedTuple):
    word: str
    origin: str
    place: Place | None  # None if the file does not have it there
    resolution: Resolution
    version: OldVersion | None = None  # whose files count, if not those on disk

    @property
    def places(self) -> list[Place]:
        """Those of its definitions, or its own if it is from outside."""
        if self.resolution.outside and self.place:
            return [self.place]
        return [target.place for target in self.resolution.targets]


async def resolved_name(context: SearchContext) -> Name:
    """Resolves the name that a request asks about."""
    project, question, text = context.project, context.request.question, context.request.text.strip()
    assert isinstance(question, NameAt)
    word = next(filter(None, reversed(QUALIFIER_END.split(text))), text)
    ask = Ask.DEFINITION if isinstance(question, DefinitionOf) else Ask.SUBJECT
    version = await asyncio.to_thread(_version_of, context) if question.revision else None
    if place := await asyncio.to_thread(_place_of, context, question, word):
        resolution = await project.resolver.definition(ask, _files(version, await project.workspace.whole()), place)
    else:
        stamp = None if version else disk.stamp(project.root.path / question.origin)
        resolution = Resolution(is_over_budget=bool(stamp and stamp.size > MAX_PARSED_BYTES))
    if ask is Ask.SUBJECT and not version:
        resolution = await _as_first_asked(context, question, resolution)
    return Name(word, question.origin, place, resolution, version)


def _version_of(context: SearchContext) -> OldVersion | None:
    question = context.request.question
    if isinstance(question, NameAt) and question.revision:
        return context.project.old_versions.get(question.revision, question.origin)
    return None


def _files(version: OldVersion | None, snapshot: WorkspaceSnapshot) -> Files:
    return Files(version.files, version.revision, version.prefix) if version else Files(snapshot.files)


async def _as_first_asked(context: SearchContext, question: NameAt, resolution: Resolution) -> Resolution:
    """Keeps to the definition that the question first meant, wherever that is now."""
    subjects = [[path, found.container, found.name] for path, found in resolution.targets]
    if not question.subject or question.subject in subjects:
        question.subject[:] = question.subject or next(iter(subjects), [])
        return resolution
    path, *name = question.subject
    try:
        definitions = (await context.project.parsers.outline(context.project.root.path / path)).definitions
    except Unparsed:
        definitions = ()
    return Resolution(tuple(Target(path, each) for each in definitions if [each.container, each.name] == name))


def _place_of(context: SearchContext, question: NameAt, word: str) -> Place | None:
    """Finds the name by what leads up to it, since lines move when a file is edited."""
    lines, lead = lines_of(context, question.origin) if question.line else [], question.lead
    pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    places = [
        Place(question.origin, number, found.start())
        for number, text in enumerate(lines, 1)
        if word in text
        for found in pattern.finditer(text)
    ]
    alike = [
        each for each in places if lines[each.line - 1][max(0, each.column - LEAD_CHARACTERS) : each.column] == lead
    ]
    on_line = [each for each in places if each.line == question.line]
    return min(alike or on_line, key=lambda place: abs(place.line - question.line), default=None)


def name_in_file(root: Path, path: str, line: int, column: int = 0, word: str = "") -> NameInFile:
    """Reads the name at a column, which counts bytes from 1, or else the only `word` on the line.

    Of a dotted `word`, the last part is the name, and the others tell it from namesakes on the line.
    """
    try:
        lines = disk.split_lines(disk.read_text(root / path, MAX_PARSED_BYTES))
    except disk.NoText as error:
        raise QueryError(f"{path} cannot be read: {error}.") from error
    if not 0 < line <= len(lines):
        raise QueryError(f"{path} has {counted(len(lines), 'line')}, so there is no line {line}.")
    text, spellings = lines[line - 1], (word, SEPARATOR.split(word)[-1])
    names = names_in(text, str(root / path))
    spelt = [(start, end) for start, end in names if text[start:end] in spellings]
    ending = f".{SEPARATOR.sub('.', word)}"
    written = [span for span in spelt if f".{dotted_name(text, span)}".endswith(ending)]
    chosen = written or spelt
    if column:
        ends = accumulate(len(character.encode(errors="surrogateescape")) for character in text)
        at = sum(end < column for end in ends)  # in characters
        on_name = [(start, end) for start, end in (spelt if word else names) if start <= at < end]
        chosen = on_name or [(start, end) for start, end in written if end - len(word) <= at < end]
    if len(chosen) != 1:
        there = ", ".join(
            f"{text[start:end]} at column {len(text[:start].encode(errors='surrogateescape')) + 1}"
            for start, end in (spelt or names)[:NAMED_PLACES]
        )
        place = f"{path}:{line}:{column}" if column else f"{path}:{line}"
        problem = f"has {word} more than once, so give a column" if chosen else f"has no name {word}".rstrip()
        raise QueryError(f"{place} {problem}." + (f" The line has {there}." if there else ""))
    return NameInFile(dotted_name(text, chosen[0]), path, line, text[: chosen[0][0]])


def lines_of(context: SearchContext, path: str) -> list[str]:
    """Reads a file in the version that the request is about."""
    if version := _version_of(context):
        return disk.split_lines(version.text(path))
    try:
        return disk.split_lines(disk.read_text(context.project.root.path / path, MAX_PARSED_BYTES))
    except disk.NoText:
        return []


def rows_of(context: SearchContext, targets: Iterable[Target]) -> list[Row]:
    """Makes a row of each definition. It blocks."""
    lines: dict[str, list[str]] = {}
    revision, _ = context.request.version
    rows: list[Row] = []
    for path, found in targets:
        if path not in lines:
            lines[path] = lines_of(context, path)
        text = "".join(lines[path][found.line - 1 : found.line])
        rows.append(SymbolRow(path, found.line, text, found.start, found.end, revision=revision, definition=found))
    return rows


def word_matcher(word: str, options: Options) -> Matcher | None:
    return build_matcher(Mode.TEXT, word, replace(options, word=True, case=Case.SENSITIVE))


class Surveyor:
    """Has the resolver look at the files that hold a name, and then at those that hold its other names."""

    def __init__(self, context: SearchContext, scope: Scope, name: Name, ask: Ask) -> None:
        self.unread: list[str] = []  # the files with the first word that were not surveyed
        self.is_cut = False  # the budget did not reach to all files, or to all names in one
        self._context = context
        self._scope = scope
        self._name = name
        self._ask = ask
        self._root = context.project.root.path
        self._homes = list(dict.fromkeys([*(place.path for place in name.places), name.origin]))
        self._family = self._family_of(self._homes[0])
        self._budget = context.request.policy.parse_bytes

    def is_akin(self, path: str) -> bool:
        """Says whether a file is in a language that can use the name."""
        family = self._family_of(path)
        if not (self._name.places or is_code(self._root / self._name.origin)):  # a word in a document
            return is_code(self._root / path)
        return family == self._family or {family, self._family} == {"java", "kotlin"}

    async def surveys(self, words: list[str]) -> AsyncGenerator[tuple[str, str, Survey]]:
        """Yields each word and path with its survey: the definition's own file first, and then the nearest."""
        for index, word in enumerate(words):
            homes = [path for path in self._homes if self._holds(path) and not index]
            for paths in (homes, None):
                if paths is None:
                    paths = await self.holders(word, homes)
                async with aclosing(self._survey(word, paths, keeps_unread=not index)) as surveys:
                    async for path, survey in surveys:
                        words += [each for each in survey.other_words if each not in words]
                        self.is_cut |= survey.is_over_budget or len(words) > MAX_WORDS
                        del words[MAX_WORDS:]
                        yield word, path, survey

    @property
    def unreadable(self) -> dict[str, str]:
        return self._name.version.missing if self._name.version else self._scope.unreadable

    async def holders(self, word: str, known: list[str]) -> list[str]:
        """Lists the other files that may hold a word, the nearest first."""
        if not (matcher := word_matcher(word, self._context.request.options)):
            return []
        paths = [path async for page in self._scope.candidates(matcher.pattern) for path in page]
        if version := self._name.version:
            in_version = await version.holders(word, paths, await self._context.project.workspace.exact())
            paths = list(filter(self._holds, in_version))
        return await asyncio.to_thread(sorted, (path for path in paths if path not in known), key=self._distance)

    def _holds(self, path: str) -> bool:
        version = self._name.version
        return path in version.files and self._scope.passes(path) if version else self._scope.holds(path)

    def _size(self, path: str) -> int | None:
        if version := self._name.version:
            return len(version.text(path)) or None
        return stamp.size if (stamp := disk.stamp(self._root / path)) else None

    def _distance(self, path: str) -> tuple[int, int, str]:
        shared = max(posixpath.commonprefix([path, home]).count("/") for home in self._homes)
        return -shared, role_of(path), path

    async def _survey(self, word: str, paths: list[str], *, keeps_unread: bool) -> AsyncGenerator[tuple[str, Survey]]:
        resolver, files = self._context.project.resolver, _files(self._name.version, self._scope.snapshot)
        readable, unread = await asyncio.to_thread(self._within_budget, paths)
        while readable:
            answers = await resolver.surveys(self._ask, files, readable, word, self._name.places)
            for path, answer in zip(readable, answers, strict=False):
                if isinstance(answer, Unparsed):
                    self.is_cut = True
                    unread.append(path)
                else:
                    yield path, answer
            del readable[: len(answers)]
        self.unread += unread if keeps_unread else []

    def _within_budget(self, paths: list[str]) -> tuple[list[str], list[str]]:
        readable, unread = [], []
        for path in paths:
            is_same = self._family_of(path) == self._family or (self.is_akin(path) and not self._name.places)
            can_read = is_same and self._context.project.resolver.can_read(path)
            size = self._size(path) if can_read and self._budget > 0 else None
            if size is not None and size <= MAX_PARSED_BYTES:
                self._budget -= size
                readable.append(path)
            else:
                self.is_cut |= can_read
                unread.append(path)
        return readable, unread

    def _family_of(self, path: str) -> str:
        return family_of(language_of(f"{self._root}/{path}")) or posixpath.splitext(path)[1]
