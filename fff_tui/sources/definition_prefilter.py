"""Picks out the files that are worth parsing for a name, by reading them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fff_tui.match import typos
from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.match.regex import RegexTest, escape
from fff_tui.match.regex.pattern import Pattern
from fff_tui.match.symbol_names import MAX_REQUEST_LETTERS, NameTier, SymbolQuery
from fff_tui.query.options import MAX_SEARCH_BYTES, Case, Mode, Options
from fff_tui.repo import disk
from fff_tui.sources.scan import traits_of
from fff_tui.sources.scope import Scope
from fff_tui.syntax.languages import MAX_DATA_BYTES, MAX_PARSED_BYTES, language_of, with_definitions
from fff_tui.syntax.prefilter import may_define, may_hold_key, shape_test
from fff_tui.syntax.scripts import scripts_in

COMMON_NAME_FILES = 150  # past this many, there are quicker ways to a definition than to read them all
PUBLIC_HEADERS = 2500
MAX_MARKUP_BYTES = 16 * disk.MIB  # of a larger page, the scripts are not told from the rest
REST_OF_NAME = r"\w{0,300}"


class FileToParse(NamedTuple):
    path: str
    size: int  # in bytes, or 0 for a file that the parser will refuse


def public_headers(scope: Scope) -> list[str]:
    """Returns the headers in which a C project defines its commonest names. Reading these beats a search of all."""
    paths = scope.snapshot.files.paths
    inside = paths[bisect_left(paths, "include/") : bisect_left(paths, "include0")]  # 0 follows the slash
    return list(filter(scope.passes, sorted(inside, key=lambda path: path.count("/"))[:PUBLIC_HEADERS]))


def literal_pattern(name: str, *, keep_case: bool) -> Pattern:
    return _matcher(Mode.TEXT, name[:MAX_REQUEST_LETTERS], keep_case=keep_case).pattern


def _matcher(mode: Mode, text: str, *, keep_case: bool) -> Matcher:
    matcher = build_matcher(mode, text, Options(case=Case.SENSITIVE if keep_case else Case.IGNORE))
    assert matcher
    return matcher


def _is_markup(path: str) -> bool:
    return bool((language := language_of(path)) and language.is_markup)


def _scripts_of(content: bytes) -> bytes:
    return b"\n".join(content[script.start : script.end] for script in scripts_in(content))


class DefinitionPrefilter:
    """Looks for the names that match the query at `tier`. Files are read in the caller's thread."""

    def __init__(self, root: Path, query: SymbolQuery, tier: NameTier, *, keep_case: bool) -> None:
        self._root = root
        self._keep_case = keep_case
        self._query = query
        self._regex = query.regex_for(tier)
        name = query.name[:MAX_REQUEST_LETTERS]
        self._name_regex = escape(query.name)
        is_literal = tier not in (NameTier.JOINED_PART, NameTier.TYPO)
        mode, text = (Mode.TEXT, name) if is_literal else (Mode.REGEX, self._regex)
        self.matcher = _matcher(mode, text, keep_case=keep_case)
        if tier >= NameTier.ANY_CASE and name == query.name:
            # With the name ahead of the look-behind, `re` skips to it quickly.
            self._names = re.compile(rf"{self._regex}(?<!\w.{{{len(name)}}})(?!\w)")
        else:
            self._names = re.compile(f"(?:{self._regex}){REST_OF_NAME}")
        self._asks_matcher_first = not is_literal  # `re` is slow to find what has no fixed start

    def shaped(self, paths: Iterable[str]) -> Iterator[list[FileToParse]]:
        """Yields the files with a line that looks like a definition, and often nothing, to let the caller pause."""
        for path in with_definitions(self._root, paths):
            content = self._read(path)
            if _is_markup(path):
                content = _scripts_of(content)
            is_wanted = self._is_shaped(content) and self._has_qualifiers(path, content)
            yield [FileToParse(path, len(content))] if is_wanted else []

    def possible(self, paths: Iterable[str]) -> Iterator[list[FileToParse]]:
        """Yields every file that may define such a name. One that cannot be read is for the parser to refuse."""
        for path in with_definitions(self._root, paths):
            size = stamp.size if (stamp := disk.stamp(f"{self._root}/{path}")) else 0
            if self._query.qualifiers and (content := self._read(path)) and not self._has_qualifiers(path, content):
                yield []
                continue
            try:
                for block in self._code_blocks(path, size):
                    if self._may_define(block):
                        yield [FileToParse(path, size if size <= MAX_PARSED_BYTES else 0)]
                        break
                    yield []
            except disk.NoText as error:
                yield [FileToParse(path, 0)] if isinstance(error, disk.Skipped) else []

    def with_keys(self, paths: Iterable[str]) -> Iterator[list[FileToParse]]:
        """Yields the files that may have such a key or selector. One that is huge or minified is passed over."""
        for path in paths:
            content = self._read(path, MAX_DATA_BYTES)
            is_wanted = self.matcher.may_match(content) and not traits_of(content[: disk.BLOCK_BYTES])[0]
            if is_wanted and self._has_qualifiers(path, content):
                text = self._folded(content)
                if may_hold_key(text, (name.span() for name in self._names.finditer(text)), language_of(path)):
                    yield [FileToParse(path, len(content))]
            yield []

    def holds_text(self, path: str) -> bool:
        return self.matcher.may_match(self._read(path))

    def _code_blocks(self, path: str, size: int) -> Iterable[bytes]:
        if _is_markup(path) and size <= MAX_MARKUP_BYTES:
            return [_scripts_of(disk.read_text(f"{self._root}/{path}", MAX_MARKUP_BYTES))]
        return disk.text_blocks(f"{self._root}/{path}", MAX_SEARCH_BYTES)

    def _read(self, path: str, limit: int = MAX_PARSED_BYTES) -> bytes:
        try:
            return disk.read_text(f"{self._root}/{path}", limit)
        except disk.NoText:
            return b""

    def _folded(self, content: bytes) -> str:
        text = content.decode(errors="surrogateescape")
        return text if self._keep_case else typos.lower(text)

    def _has_qualifiers(self, path: str, content: bytes) -> bool:
        # A container's name is always written in the file.
        return all(qualifier in self._folded(content) for qualifier in self._query.qualifiers_after(path))

    @cached_property
    def _shape_test(self) -> RegexTest:
        return shape_test(self._name_regex if self._keep_case else f"(?i:{self._name_regex})")

    def _is_shaped(self, content: bytes) -> bool:
        return self._shape_test(content if content.isascii() else disk.to_utf8(content, "utf-8"))

    def _may_define(self, block: bytes) -> bool:
        if len(block) > MAX_PARSED_BYTES:
            return self.matcher.may_match(block)
        if self._asks_matcher_first and not self.matcher.may_match(block):
            return False
        text = self._folded(block)
        return may_define(text, (name.span() for name in self._names.finditer(text)))
