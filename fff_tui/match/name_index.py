"""Looks through all paths quickly, for the few that are worth scoring."""

import math
import string
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

from rapidfuzz import process
from rapidfuzz.distance import OSA

from fff_tui.match import typos
from fff_tui.match.path_scoring import SEPARATORS, Term, unaccented
from fff_tui.match.paths import Choice, FileMatcher, folders_down_to
from fff_tui.match.regex import compile_test, escape

SHARD_PATHS = 256
HITS_PER_WAY = 40
FEW_HITS = 100
SWEPT_LETTERS = 40
SWEPT_WORDS = 3
SWEPT_ALTERNATIVES = 16
LONGEST_INITIALS = 8

Batches = Iterator[list[str]]  # empty ones come often, so that the caller can pause

_SEPARATOR_BYTES = SEPARATORS.encode()
_WORD_GAPS = SEPARATORS.replace("/", "").encode()
_UPPER, _LOWER = string.ascii_uppercase.encode(), string.ascii_lowercase.encode()
_TO_LINES = bytes.maketrans(b"\0" + _UPPER, b"\n" + _LOWER)
_TO_SPACED_LINES = bytes.maketrans(b"\0" + _UPPER + _WORD_GAPS, b"\n" + _LOWER + b" " * len(_WORD_GAPS))


def _encoded(texts: Iterable[str]) -> bytes:
    """Bytes translate several times quicker than text, and ASCII loses its case in that same pass."""
    joined = "\0".join(["", *texts, ""])
    folded = joined if joined.isascii() else unaccented(typos.lower(typos.composed(joined)))
    return folded.encode(errors="replace")


def _squashed_lines(texts: Iterable[str]) -> str:
    """Lower-case lines without separators, each with a newline on both sides."""
    return _encoded(texts).translate(_TO_LINES, _SEPARATOR_BYTES).decode()


def _lines_of(lines: str) -> list[str]:
    return lines[1:-1].split("\n")


class _Shard:
    """A few neighbouring paths as single strings, so that one search in C rules them all out.

    Each form is made when first needed: most queries rule a shard out by `whole` alone.
    """

    def __init__(self, neighbours: Sequence[str]) -> None:
        self._neighbours = neighbours
        self.first, self.last = neighbours[0], neighbours[-1]

    @cached_property
    def paths(self) -> Sequence[str]:
        """Shortest first."""
        return tuple(sorted(self._neighbours, key=len))  # the garbage collector walks a tuple only once

    @cached_property
    def whole(self) -> str:
        return _squashed_lines(self.paths)

    @cached_property
    def spaced(self) -> str:
        """The paths with their slashes, one at the start too, and a space for every other separator."""
        return _encoded(self.paths).translate(_TO_SPACED_LINES).replace(b"\n", b"\n/").decode()

    @cached_property
    def _base_names(self) -> tuple[str, str]:
        """The names and the stems as they are written, separated by NUL."""
        names = [path.rpartition("/")[2] for path in self.paths]
        return "\0".join(names), "\0".join([name.rpartition(".")[0] or name for name in names])

    @cached_property
    def names(self) -> str:
        return _squashed_lines(self._base_names[:1])

    @cached_property
    def stems(self) -> str:
        return _squashed_lines(self._base_names[1:])

    @cached_property
    def cased_stems(self) -> str:
        stems = unaccented(typos.composed(self._base_names[1]))
        return stems.encode(errors="replace").decode().replace("\n", " ").replace("\0", "\n")

    def may_hold_under(self, folder: str) -> bool:
        return self.first[: len(folder)] <= folder <= self.last

    def holding(self, lines: str, needle: str) -> Iterator[str]:
        at, counted_to, number = lines.find(needle), 0, -1
        while at >= 0:
            number += lines.count("\n", counted_to, at + 1)
            counted_to = at + 1
            yield self.paths[number]
            at = lines.find(needle, lines.index("\n", at + 1))

    def may_hold_all(self, choices: list[list[str]]) -> bool:
        return all(any(map(self.whole.__contains__, needles)) for needles in choices)

    def holding_all(self, choices: list[list[str]]) -> list[str]:
        """The paths that hold one needle of each choice."""
        if not self.may_hold_all(choices):
            return []
        paths = list(self.paths)
        for needles in choices:
            held = {path for needle in needles for path in self.holding(self.whole, needle)}
            paths = list(filter(held.__contains__, paths))
        return paths


class NameIndex:
    """Yields candidates. They are a superset: the matcher decides."""

    def __init__(self, paths: Sequence[str], base: "NameIndex | None" = None) -> None:
        self.size: int = len(paths) + (base.size if base else 0)
        self._base = base
        # Neighbours share their words, so that a word is in few shards. Most often the paths come sorted.
        self._paths = tuple(sorted(paths))
        starts = range(0, len(paths), SHARD_PATHS)
        self._shards: list[_Shard] = [_Shard(self._paths[start : start + SHARD_PATHS]) for start in starts]
        self._shards += base._shards if base else []

    def __contains__(self, path: str) -> bool:
        at = bisect_left(self._paths, path)
        return path in self._paths[at : at + 1] or (self._base is not None and path in self._base)

    def likely(
        self, matcher: FileMatcher, passes: Callable[[str], bool], near: str = "", quota: int = HITS_PER_WAY
    ) -> Batches:
        """The shortest `quota` paths for each of the best ways to match, and the same in each folder down to `near`."""
        probes = [_Probe(term, _as_needles(matcher.required[:-1]), passes) for term in _last_choice(matcher)]
        if matcher.joined:
            probes.append(_Probe(matcher.joined, [], passes))
        for probe in probes:
            yield from probe.through(self._shards, folders_down_to(near), quota)

    def by_initials(self, matcher: FileMatcher) -> Batches:
        words = [term.word for term in _last_choice(matcher) if not term.is_exact]
        if words := [word for word in words if 1 < len(word) <= LONGEST_INITIALS and word.isascii() and word.isalnum()]:
            test = compile_test("(?m)" + "|".join(map(_as_initials, words[:SWEPT_ALTERNATIVES])))
            for shard in self._shards:
                stems = shard.cased_stems
                yield list(compress(shard.paths, map(test, stems.split("\n")))) if test(stems) else []

    def misspelt(self, matcher: FileMatcher) -> Batches:
        """The paths whose name or stem is one typo away from the last word, or from all words as one."""
        terms = [*_last_choice(matcher), *filter(None, [matcher.joined])]
        for word in (_as_needle(term) for term in terms if not term.is_exact and len(term.squashed) > 2):
            # One typo leaves one of these whole.
            head, tail = word[: len(word) // 2], word[len(word) // 2 + 1 :]
            for shard in self._shards:
                hits = []
                if head in shard.whole or tail in shard.whole:
                    for names in map(_lines_of, (shard.stems, shard.names)):
                        close = process.extract(word, names, scorer=OSA.distance, score_cutoff=1, limit=None)
                        hits += [shard.paths[number] for *_, number in close]
                yield hits

    def literal(self, matcher: FileMatcher) -> Batches:
        """The paths that hold every word as it was typed, but for separators."""
        choices = _as_needles(matcher.required)
        return (shard.holding_all(choices) for shard in self._shards)

    def with_typos(self, matcher: FileMatcher) -> Batches:
        """Every path that can match without scattered letters."""
        return self._sweep(matcher, _with_typos)

    def possible(self, matcher: FileMatcher) -> Batches:
        """Every path that can match."""
        return self._sweep(matcher, _in_any_way)

    def _sweep(self, matcher: FileMatcher, pattern_for: Callable[[Term], str]) -> Batches:
        choices = [choice for choice in matcher.required if len(choice) <= SWEPT_ALTERNATIVES]
        longest = sorted(choices, key=lambda choice: -min(len(term.squashed) for term in choice))[:SWEPT_WORDS]
        tests = [compile_test("|".join(map(pattern_for, choice))) for choice in longest]
        for shard in self._shards:
            if not all(test(shard.whole) for test in tests):
                yield []
                continue
            lines, paths = _lines_of(shard.whole), list(shard.paths)
            for test in tests:
                fits = list(map(test, lines))
                lines, paths = list(compress(lines, fits)), list(compress(paths, fits))
            yield paths


class _Probe:
    """Picks good paths among those that hold a word and the other words of its query."""

    def __init__(self, term: Term, others: list[list[str]], passes: Callable[[str], bool]) -> None:
        self._word = word = _as_needle(term)
        self._others = others
        self._with_others: dict[_Shard, set[str]] = {}
        self._passes = passes
        spaced = _encoded([term.typed]).translate(_TO_SPACED_LINES).decode()[1:-1]
        # Each way has a quota of its own, so that many poor matches cannot crowd out a good one.
        self._ways: list[tuple[Callable[[_Shard], str], str]] = [
            (lambda shard: shard.names, f"\n{word}\n"),
            (lambda shard: shard.stems, f"\n{word}\n"),
            (lambda shard: shard.names, f"\n{word}"),
            (lambda shard: shard.names, word),
            (lambda shard: shard.whole, f"{word}\n"),
            (lambda shard: shard.spaced, f"/{spaced} "),
            (lambda shard: shard.spaced, f"/{spaced}/"),
            (lambda shard: shard.spaced, f"/{spaced}"),
            (lambda shard: shard.spaced, f" {spaced}"),
        ]

    def through(self, shards: list[_Shard], folders: list[str], quota: int) -> Batches:
        holding: list[_Shard] = []
        hits: list[str] = []
        for shard in shards if self._word else ():
            if self._word in shard.whole and shard.may_hold_all(self._others):
                holding.append(shard)
                if len(hits) <= FEW_HITS:
                    hits += shard.holding_all([[self._word], *self._others])
            yield []
        if len(hits) <= FEW_HITS:  # a rare word never pays for the other forms of a shard
            yield hits
            return
        holding.sort(key=lambda shard: len(shard.paths[0]))
        for folder in ("", *folders):
            inside = [shard for shard in holding if shard.may_hold_under(folder)]
            for lines_of, needle in self._ways:
                yield from self._shortest(inside, lines_of, needle, folder, quota)

    def _shortest(
        self, shards: list[_Shard], lines_of: Callable[[_Shard], str], needle: str, folder: str, quota: int
    ) -> Batches:
        """The shards must come in order of their shortest path."""
        shortest: list[str] = []
        too_long = math.inf
        for shard in shards:
            if len(shard.paths[0]) >= too_long:
                break
            for path in shard.holding(lines_of(shard), needle):
                if len(path) >= too_long:
                    break
                if path.startswith(folder) and self._has_others(shard, path) and self._passes(path):
                    insort(shortest, path, key=len)
                    del shortest[quota:]
                    if len(shortest) == quota:
                        too_long = len(shortest[-1])
            yield []
        yield shortest

    def _has_others(self, shard: _Shard, path: str) -> bool:
        if self._others and shard not in self._with_others:
            self._with_others[shard] = set(shard.holding_all(self._others))
        return not self._others or path in self._with_others[shard]


def _last_choice(matcher: FileMatcher) -> Choice:
    """The words that most likely name the file."""
    return matcher.required[-1] if matcher.required else matcher.wanted


def _as_needle(term: Term) -> str:
    return _squashed_lines([term.typed])[1:-1]


def _as_needles(choices: list[Choice]) -> list[list[str]]:
    """A word of nothing but separators rules no path out, so its choice is dropped."""
    return list(filter(all, (list(map(_as_needle, choice)) for choice in choices)))


def _as_initials(word: str) -> str:
    gap, rest = r"[[:punct:]\x20]", r"[^[:punct:]\x20\n]*"
    later = "".join(f"(?:{gap}+(?i:{letter})|{letter.upper()}){rest}" for letter in word[1:])
    return f"^{gap}*(?i:{word[0]}){rest}{later}{gap}*$"


def _with_typos(term: Term) -> str:
    word = _as_needle(term)
    return escape(word[:SWEPT_LETTERS]) if term.is_exact else typos.prefilter_regex(word)


def _in_any_way(term: Term) -> str:
    if term.is_exact:
        return _with_typos(term)
    scattered = ".*".join(map(escape, _as_needle(term)[:SWEPT_LETTERS]))
    return f"{scattered}|{_with_typos(term)}"
