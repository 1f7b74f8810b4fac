"""Reads a description as words, and finds them in code: in any form, in any script, and inside identifiers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from Stemmer import Stemmer

from fff_tui.match import typos, weights
from fff_tui.match.lines import Matcher, build_matcher
from fff_tui.query.options import Case, Mode, Options, QueryError
from fff_tui.repo import disk
from fff_tui.text import Span

MAX_WORDS = 24
MAX_LETTERS = 40  # of a word; the rest is left off
SHORTEST_PART = 4  # a shorter word is a part of too many others
STOP_WORDS = frozenset(
    """a an the and or of to in on at by for from with into onto as is are was were be been being it its this that these
    those how what where when which who why does do did done can could should would will i me my we our you your they
    their them there than then so such if but not no via per over up out about work works has have had each every any
    some one""".split()  # noqa: SIM905
)
SYNONYMS = Path(__file__).with_name("synonyms.txt")

_SMALL = "a-z\u00c0-\u052f"  # and the other letters of Latin, Greek and Cyrillic, which never split an identifier
_PART = re.compile(rf"[A-Z]+(?![{_SMALL}])|[A-Z]?[{_SMALL}]+|[0-9]+|[^\0-\u052f]+")
_REST_OF_PART = re.compile(rf"(?<=[0-9])[0-9]*|(?<=[A-Z])(?:[A-Z](?![a-z]))+|[{_SMALL}]*")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_UNSPACED_SCRIPTS = ("CJK", "KATAKANA", "HIRAGANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_STEMMERS = {"CYRILLIC": "russian", "ARABIC": "arabic", "DEVANAGARI": "hindi"}


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    language = "english" if word.isascii() else _STEMMERS.get(_script(word[0]), "english")
    return str(Stemmer(language, 0).stemWord(word) or word)  # no two threads may share a stemmer


@lru_cache(maxsize=10_000)
def stems_in(name: str) -> tuple[str, ...]:
    """Splits a name or a path, as `publishPages.ts` into `publish`, `page` and `ts`."""
    return tuple(stem(part.lower()) for part in _parts(name.encode(errors="replace").decode()))


def _parts(name: str) -> list[str]:
    return _PART.findall(name.lower() if name.isupper() else name)


def _script(letter: str) -> str:
    return re.split("[ -]", unicodedata.name(letter, ""))[0]


def _spellings(word: str) -> tuple[str, ...]:
    """Returns texts one of which starts each form of a word. A stem alone will not do: `copies` gives `copi`."""
    root = stem(word)
    other = root[:-1] + {"e": "ing", "i": "y"}.get(root[-1], root[-1])
    return tuple(dict.fromkeys([root, other] if word.startswith((root, other)) else [root, other, word]))


@cache
def _related() -> dict[str, dict[str, float]]:
    """Returns, for each stem in the table, what its related words are worth."""
    related: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for line in SYNONYMS.read_text(encoding="utf-8").splitlines()[1:]:
        group, worth = re.findall(r"\w+", line), weights.ABBREVIATION if "=" in line else weights.SYNONYM
        for word in group:
            known = related[stem(word)]
            known.update({other: max(worth, known.get(other, 0)) for other in group if stem(other) != stem(word)})
    return dict(related)


class Occurrence(NamedTuple):
    start: int
    end: int
    worth: float  # 1 for a form of the word itself


class Word:
    """A word of a description.

    A guess is left out if no file has it: it is a whole identifier, or two letters of a script that has no spaces.
    """

    def __init__(self, typed: str, *, is_guess: bool) -> None:
        self.typed = typed
        self.stem = stem(typed)
        self.spellings = _spellings(typed)
        self.is_guess = is_guess
        self.is_unfinished = False
        self._has_edges = typed[0] <= "\u052f"
        self._worth = {self.stem: 1.0}  # by stem
        self._sought = list(self.spellings)
        self._worth_in: dict[tuple[str, ...], float] = {}

    def allow(self, other: str, worth: float) -> None:
        """Lets another word stand for this one."""
        self._worth.setdefault(stem(other), worth)
        self._sought += [each for each in _spellings(other) if not each.startswith(tuple(self._sought))]

    def count_in(self, lowered: str) -> int:
        """Counts quickly, and so also inside other words."""
        return sum(map(lowered.count, self.spellings))

    def occurrences(self, text: str, lowered: str) -> Iterator[Occurrence]:
        """Yields the words and the parts of identifiers that stand for it, not in order."""
        for sought in self._sought:
            end = 0
            while (start := lowered.find(sought, end)) >= 0:
                end = start + len(sought)
                if not self._has_edges:
                    yield Occurrence(start, end, 1)
                elif _starts_part(text, start) and (rest := _REST_OF_PART.match(text, end)):
                    end = rest.end()
                    part = lowered[start : min(end, start + MAX_LETTERS)]
                    if worth := self._worth.get(stem(part)) or self._worth_unfinished(part):
                        yield Occurrence(start, end, worth)

    def worth_in(self, stems: tuple[str, ...]) -> float:
        """Says how well a name holds it. There it may be run together with others, as in `urldispatcher`."""
        if (worth := self._worth_in.get(stems)) is None:
            worth = self._worth_in[stems] = max(map(self._worth_as, stems), default=0)
        return worth

    def _worth_as(self, part: str) -> float:
        own = self.stem
        if not self._has_edges:
            return own in part
        is_part = len(own) >= SHORTEST_PART and (own in part or (len(part) >= SHORTEST_PART and own.startswith(part)))
        return max(self._worth.get(part, 0), weights.PART_OF_WORD * is_part, self._worth_unfinished(part))

    def _worth_unfinished(self, part: str) -> float:
        return weights.UNFINISHED_WORD if self.is_unfinished and part.startswith(self.typed) else 0


class Identifier(Word):
    """A name of several parts, as it was typed. It is rarer than any of them."""

    def __init__(self, name: str) -> None:
        super().__init__(name.lower(), is_guess=True)
        self._stems = stems_in(name)

    def worth_in(self, stems: tuple[str, ...]) -> float:
        if stems == self._stems:
            return 1
        return weights.PART_OF_WORD * (f" {' '.join(self._stems)} " in f" {' '.join(stems)} ")


def _starts_part(text: str, at: int) -> bool:
    before, first = text[at - 1] if at else " ", text[at]
    if first.isdigit():
        return not before.isdigit()
    if before.isupper():
        return first.isupper() and text[at + 1 : at + 2].islower()  # the `R` of `HTTPRequest`
    return first.isupper() or not before.islower()


def words_of(description: str) -> list[Word]:
    """Returns the words that say something, each once. The last may be unfinished."""
    text = typos.composed(description)
    letters = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text)
    parts = [piece for word in letters.split() for part in _parts(word) for piece in _pieces(part)]
    telling = [(part, is_guess) for part, is_guess in parts if _is_telling(part)] or parts
    by_stem: dict[str, Word] = {}
    for part, is_guess in telling:
        by_stem.setdefault(stem(part), Word(part, is_guess=is_guess))
    if len(by_stem) > MAX_WORDS:
        raise QueryError(f"The description has {len(by_stem)} words; the limit is {MAX_WORDS}.")
    if telling and telling[-1] == parts[-1] and letters[-1] != " ":
        by_stem[stem(telling[-1][0])].is_unfinished = True
    for (first, _), (second, _) in pairwise(parts):  # `web socket` is also written `websocket`
        for word in filter(None, (by_stem.get(stem(first)), by_stem.get(stem(second)))):
            if (first + second).isascii() and first.isalpha() == second.isalpha():
                word.allow(first + second, 1)
    for word in by_stem.values():
        for other, worth in _related().get(word.stem, {}).items():
            if stem(other) not in by_stem:
                word.allow(other, worth)
    names = [name for name in _IDENTIFIER.findall(text) if len(name) <= MAX_LETTERS and len(stems_in(name)) > 1]
    return [*by_stem.values(), *map(Identifier, dict.fromkeys(names))]


def _pieces(part: str) -> Iterator[tuple[str, bool]]:
    """Cuts text in a script without spaces into overlapping pairs of letters."""
    for script, letters in groupby(part, lambda letter: (name := _script(letter)) in _UNSPACED_SCRIPTS and name):
        run = typos.lower("".join(letters))
        if script and len(run) > 2:
            yield from ((first + second, True) for first, second in pairwise(run))
        else:
            yield run[:MAX_LETTERS], False


def _is_telling(part: str) -> bool:
    script = _script(part[0])
    return part not in STOP_WORDS and script != "HIRAGANA" and (len(part) > 1 or script == "CJK")


def matcher_for(spellings: tuple[str, ...]) -> Matcher:
    matcher = build_matcher(Mode.ANY, " ".join(spellings), Options(case=Case.IGNORE))
    assert matcher
    return matcher


class WordMatcher(Matcher):
    """Matches the lines that hold any of the words, for the highlights."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self.pattern = matcher_for(tuple(each for word in words for each in word.spellings)).pattern

    def may_match(self, block: bytes) -> bool:
        return True

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        first, stop = max(0, start - 1), len(line) if end is None else end
        text = line[first : stop + MAX_LETTERS]
        lowered = typos.lower(text)
        found = sorted(each for word in self._words for each in word.occurrences(text, lowered))
        longest = {first + each.start: first + each.end for each in found}
        return [span for span in longest.items() if start <= span[0] < stop]

    def has_whole_word(self, block: bytes) -> bool:
        return self.count_lines(block) > 0

    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        return ((index, line, False) for index, line in enumerate(disk.split_bytes(block)))
