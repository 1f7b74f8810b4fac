"""Finds the files that hold a word, and remembers them, so that a key costs one word and not the whole description."""

import asyncio
import re
from collections.abc import AsyncGenerator, Collection, Hashable, Iterable, Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from fff_tui.match import typos
from fff_tui.match.regex.pattern import Pattern
from fff_tui.match.words import Word, matcher_for
from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.repo import disk
from fff_tui.runtime.tasks import Tasks, in_thread, select

KEPT_WORDS = 32


class Scope(Protocol):
    """What is needed of the files to search."""

    identity: Hashable

    def holds(self, path: str) -> bool: ...
    async def paths(self) -> list[str]: ...
    def candidates(self, pattern: Pattern, matched: set[str]) -> AsyncGenerator[list[str]]: ...


class Holders(NamedTuple):
    """The files that hold a word, even if inside another."""

    in_text: list[str]
    in_path: list[str]


class WordHolders:
    def __init__(self, root: Path, tasks: Tasks) -> None:
        self._root = root
        self._tasks = tasks
        self._known: dict[Hashable, Holders] = {}  # the last used comes last
        self._changed: dict[Hashable, set[str]] = {}  # since the search for each began
        self._turn = asyncio.Lock()  # the engine answers one search at a time

    def note_changes(self, paths: Collection[str]) -> None:
        for changed in self._changed.values():
            changed.update(paths)

    async def of(self, word: Word, scope: Scope) -> Holders:
        key = word.spellings, scope.identity
        while key not in self._known:
            # The next key ends this search, but it will want the finished words again.
            learning = self._learn(key, word, scope)
            await (learning if word.is_unfinished else asyncio.shield(self._tasks.share(learning)))
        self._known[key] = known = self._known.pop(key)
        if not (changed := set(self._changed[key])):
            return known
        present = list(filter(scope.holds, changed))
        return Holders(
            [path for path in known.in_text if path not in changed] + await self._read(word, present),
            [path for path in known.in_path if path not in changed] + await _named(word, present),
        )

    async def _learn(self, key: Hashable, word: Word, scope: Scope) -> None:
        async with self._turn:
            if key in self._known:
                return
            self._forget_old_words()
            self._changed[key] = set()
            found: set[str] = set()
            matched: set[str] = set()
            async with aclosing(scope.candidates(matcher_for(word.spellings).pattern, matched)) as pages:
                async for paths in pages:
                    # What else is proposed depends on who proposes it, and the order must not.
                    found.update(matched.intersection(paths), await self._read(word, set(paths) - matched))
            listed = await scope.paths()
            in_text = await select(found.__contains__, listed)  # the listing's own strings take no more memory
            self._known[key] = Holders([*in_text, *found.difference(in_text)], await _named(word, listed))

    def _forget_old_words(self) -> None:
        """Keeps the last used, and nothing of a search that was cancelled."""
        self._known = dict(list(self._known.items())[-KEPT_WORDS:])
        self._changed = {key: self._changed[key] for key in self._known}

    async def _read(self, word: Word, paths: Collection[str]) -> list[str]:
        return [path async for found in in_thread(self._holding(word, paths)) for path in found] if paths else []

    def _holding(self, word: Word, paths: Iterable[str]) -> Iterator[list[str]]:
        for path in paths:
            with suppress(disk.NoText):
                for block in disk.text_blocks(f"{self._root}/{path}", MAX_SEARCH_BYTES):
                    lowered = typos.lower(block.decode(errors="replace"))
                    if any(spelling in lowered for spelling in word.spellings):
                        yield [path]
                        break
                    yield []


async def _named(word: Word, paths: list[str]) -> list[str]:
    search = re.compile("|".join(map(re.escape, word.spellings))).search
    return await select(lambda path: search(path.lower()), paths)
