"""Finds words in commits, which are kept and searched in blocks."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fff_tui.match import typos
from fff_tui.query.parsing import split_literals
from fff_tui.repo.git import Commit, seconds
from fff_tui.repo.log import LogEntry
from fff_tui.text import Span

HASH_START = re.compile(r"[0-9a-fA-F]{4,64}")
WORD = re.compile(r"[^\W\d_]+")
FEW_SPELLINGS = 5  # up to this many, looking for each is quicker than splitting a text into words
# Lowers ASCII letters, and turns the rest of ASCII into spaces, except for the NUL between two commits.
WORDS_ONLY = bytes(
    code if code == 0 or code > 0x7F else ord(chr(code).lower()) if chr(code).isalpha() else ord(" ")
    for code in range(256)
)


class CommitBlock:
    """Holds a few hundred commits as joined bytes, which are small and quick to search."""

    def __init__(self, entries: Sequence[LogEntry]) -> None:
        self.size = len(entries)
        self.ids = b"\0".join(b"\n" + entry.ids for entry in entries)
        self.texts = b"\0".join(entry.text for entry in entries)
        self.names = [(entry.path, entry.old_path) for entry in entries] if entries[0].path else None
        self.vocabulary = b" ".join(set(self.texts.translate(WORDS_ONLY).replace(b"\0", b" ").split()))

    def commits(self, indexes: Sequence[int]) -> Iterator[Commit]:
        ids, texts = self.ids.split(b"\0"), self.texts.split(b"\0")
        for index in indexes:
            full, short, time, _ = _decoded(ids[index][1:]).split(" ", 3)
            _, author, subject, _ = texts[index].split(b"\n", 3)
            yield Commit(full, short, _decoded(author), seconds(time), _decoded(subject))


class CommitTest(NamedTuple):
    """Chooses commits by when they were committed, and by their author's name and address after the mailmap."""

    since: float = -math.inf
    until: float = math.inf
    authors: tuple[str, ...] = ()  # any of them
    other_than: tuple[str, ...] = ()
    keep_case: bool = False

    def among(self, block: CommitBlock, indexes: list[int]) -> list[int]:
        if not indexes or self == CommitTest(keep_case=self.keep_case):
            return indexes
        ids, texts = block.ids.split(b"\0"), block.texts.split(b"\0")
        wanted, unwanted = ([*map(self._in_case, names)] for names in (self.authors, self.other_than))

        def passes(index: int) -> bool:
            *_, time, address = _decoded(ids[index]).split(" ", 4)
            name = _decoded(texts[index].split(b"\n", 2)[1])
            is_by = self._in_case(f"{name} <{address}>").__contains__
            is_in_time = self.since <= seconds(time) <= self.until
            return is_in_time and (not wanted or any(map(is_by, wanted))) and not any(map(is_by, unwanted))

        return list(filter(passes, indexes))

    def _in_case(self, text: str) -> str:
        return text if self.keep_case else typos.lower(text)


class MessageMatcher:
    """Matches the commits that have each word or quoted phrase in their message or author, or as their hash's start."""

    def __init__(self, text: str, *, keep_case: bool) -> None:
        self._keep_case = keep_case
        self._words = [_QueryWord(word if keep_case else typos.lower(word)) for word in split_literals(text)]
        self.allows_typos = any(word.allowed_typos for word in self._words)

    def exact(self, block: CommitBlock) -> list[int]:
        return self._matching(block, [[] for _ in self._words])

    def approximate(self, block: CommitBlock) -> list[int]:
        """The commits that match only with a typo."""
        vocabulary = _decoded(_lowered(block.vocabulary)).split(" ")
        spellings = [word.spellings_among(vocabulary) for word in self._words]
        near = self._matching(block, spellings) if any(spellings) else []
        return sorted(set(near).difference(self.exact(block))) if near else []

    def spans(self, subject: str) -> list[Span]:
        text = subject if self._keep_case else typos.lower(subject)
        spans = []
        for word in self._words:
            exact = [found.span() for found in re.finditer(re.escape(word.text), text)]
            spans += exact or [found.span() for found in WORD.finditer(text) if word.is_near(typos.lower(found[0]))]
        return sorted(spans)

    def _matching(self, block: CommitBlock, spellings: list[list[str]]) -> list[int]:
        """The indexes of the commits that hold each word, or as a whole word one of its other spellings."""
        wanted = [*(word.text for word in self._words), *chain(*spellings)]
        lowered = block.texts.lower() if all(map(str.isascii, wanted)) else _lowered(block.texts)
        searched = block.texts if self._keep_case else lowered
        indexes = list(range(block.size))
        texts: list[bytes] = []  # both are split only if needed
        words: list[bytes] = []
        for word, others in zip(self._words, spellings, strict=True):
            needle, found = _encoded(word.text), _with_hash(block, word.text)
            if indexes and needle in searched:
                texts = texts or searched.split(b"\0")
                found.update(index for index in indexes if texts[index].find(needle) >= 0)
            if indexes and others:
                words = words or lowered.translate(WORDS_ONLY).split(b"\0")
                found.update(_with_any(words, [index for index in indexes if index not in found], others))
            indexes = sorted(found.intersection(indexes))
        return indexes


class _QueryWord:
    """A word of the query. Only letters may have typos: a number that is nearly right is another number."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.allowed_typos = typos.allowed_typos(text) if text.isalpha() else 0
        self._lowered = typos.lower(text)
        self._is_near_cache: dict[str, bool] = {}

    def spellings_among(self, vocabulary: list[str]) -> list[str]:
        if not self.allowed_typos:
            return []
        from rapidfuzz import distance, process  # slow to import, and the exact matches come first

        least = len(self.text) - self.allowed_typos
        alike = process.extract(
            self._lowered, vocabulary, scorer=distance.LCSseq.similarity, score_cutoff=least, limit=None
        )
        return [other for other, *_ in alike if self.text not in other and self.is_near(other)]

    def is_near(self, other: str) -> bool:
        """Whether it is a misspelling of the other word, or of its start."""
        if not self.allowed_typos:
            return False
        if other not in self._is_near_cache:
            from rapidfuzz.distance import OSA

            starts = (other[: len(self.text) + extra] for extra in range(self.allowed_typos + 1))
            self._is_near_cache[other] = any(
                OSA.distance(self._lowered, start) <= self.allowed_typos for start in starts
            )
        return self._is_near_cache[other]


def _with_any(texts: list[bytes], indexes: list[int], words: list[str]) -> list[int]:
    """Those of these texts that hold one of the words, with a space on either side."""
    if len(words) > FEW_SPELLINGS:
        lacks_all = set(map(_encoded, words)).isdisjoint
        return [index for index in indexes if not lacks_all(texts[index].split())]
    needles = [_encoded(f" {word} ") for word in words]
    return [index for needle in needles for index in indexes if texts[index].find(needle) >= 0]


def _with_hash(block: CommitBlock, word: str) -> set[int]:
    if not HASH_START.fullmatch(word) or (start := b"\n" + word.lower().encode()) not in block.ids:
        return set()
    return {index for index, ids in enumerate(block.ids.split(b"\0")) if ids.startswith(start)}


def _lowered(text: bytes) -> bytes:
    return text.lower() if text.isascii() else _encoded(typos.lower(_decoded(text)))


def _decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
