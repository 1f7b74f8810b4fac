"""Looks through all paths quickly, for the few that are worth scoring."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from fff_tui.match import typos
from fff_tui.match.path_scoring import SEPARATORS, Term
from fff_tui.match.paths import FileMatcher
from fff_tui.match.rust_regex import compile_test, escape

SHARD_PATHS = 256
HITS_PER_PROBE = 40
SWEPT_LETTERS = 40
SWEPT_WORDS = 3
LONGEST_INITIALS = 8

Batches = Iterator[list[str]]  # one for each shard, even if empty, so that the caller can pause

_SEPARATOR_BYTES = SEPARATORS.encode()
_WORD_GAPS = SEPARATORS.replace("/", "").encode()
_NUL_TO_NEWLINE = bytes.maketrans(b"\0", b"\n")
_GAPS_TO_SPACES = bytes.maketrans(b"\0" + _WORD_GAPS, b"\n" + b" " * len(_WORD_GAPS))


def _folded(texts: Iterable[str]) -> bytes:
    """Bytes, because they translate several times quicker than text."""
    joined = "\0".join(texts)
    return typos.lower(typos.composed(f"\0{joined}\0")).encode(errors="replace")


def _squashed_lines(texts: Iterable[str]) -> str:
    """Lower-case lines without separators, each with a newline on both sides."""
    return _folded(texts).translate(_NUL_TO_NEWLINE, _SEPARATOR_BYTES).decode()


def _lines_of(lines: str) -> list[str]:
    return lines[1:-1].split("\n")


class _Shard:
    """A few paths as single strings, so that one search in C rules them all out.

    Each form is made when first needed: most queries rule a shard out by `whole` alone.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths

    @cached_property
    def whole(self) -> str:
        return _squashed_lines(self.paths)

    @cached_property
    def spaced(self) -> str:
        """The paths with their slashes, one at the start too, and a space for every other separator."""
        return _folded(self.paths).translate(_GAPS_TO_SPACES).replace(b"\n", b"\n/").decode()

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
        return self._base_names[1].encode(errors="replace").decode().replace("\n", " ").replace("\0", "\n")

    def holding(self, lines: str, needle: str) -> Iterator[str]:
        at, counted_to, number = lines.find(needle), 0, -1
        while at >= 0:
            number += lines.count("\n", counted_to, at + 1)
            counted_to = at + 1
            yield self.paths[number]
            at = lines.find(needle, lines.index("\n", at + 1))

    def holding_all(self, needles: Sequence[str]) -> list[str]:
        if not all(needle in self.whole for needle in needles):
            return []
        pairs = list(zip(_lines_of(self.whole), self.paths, strict=True))
        for needle in needles:
            pairs = [pair for pair in pairs if needle in pair[0]]
        return [path for _, path in pairs]


class NameIndex:
    """Yields candidates, shortest first. They are a superset: the matcher decides."""

    def __init__(self, paths: Sequence[str], base: "NameIndex | None" = None) -> None:
        self.size: int = len(paths) + (base.size if base else 0)
        self._base = base
        self._by_length = tuple(sorted(paths, key=len))
        self._of_length: dict[int, frozenset[str]] = {}
        starts = range(0, len(paths), SHARD_PATHS)
        self._shards: list[_Shard] = [_Shard(self._by_length[start : start + SHARD_PATHS]) for start in starts]
        self._shards += base._shards if base else []

    def __contains__(self, path: str) -> bool:
        length = len(path)
        if length not in self._of_length:
            start, end = (bisect_left(self._by_length, bound, key=len) for bound in (length, length + 1))
            self._of_length[length] = frozenset(self._by_length[start:end])
        return path in self._of_length[length] or (self._base is not None and path in self._base)

    def likely(self, matcher: FileMatcher, passes: Callable[[str], bool]) -> Batches:
        """The first few paths for each of the best ways to match."""
        *others, last = matcher.wanted
        yield from self._probe(last, list(map(_as_needle, others)), passes)
        if matcher.joined:
            yield from self._probe(matcher.joined, [], passes)

    def _probe(self, term: Term, others: list[str], passes: Callable[[str], bool]) -> Batches:
        word = _as_needle(term)
        spaced = _folded([term.word]).translate(_GAPS_TO_SPACES).decode()[1:-1]
        # Each way has a quota of its own, so that many poor matches cannot crowd out a good one.
        ways: list[tuple[Callable[[_Shard], str], str]] = [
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
        quotas = [HITS_PER_PROBE] * len(ways)
        unsorted_quota = HITS_PER_PROBE
        for shard in self._shards if word else ():
            hits: list[str] = []
            if unsorted_quota > 0:
                # A rare word never gets past this, and so never pays for the other forms.
                hits = list(filter(passes, shard.holding_all([word, *others])))
                unsorted_quota -= len(hits)
            elif word in shard.whole and (complete := set(shard.holding_all(others) if others else shard.paths)):
                for way, (lines_of, needle) in enumerate(ways):
                    if quotas[way]:
                        found = filter(complete.__contains__, shard.holding(lines_of(shard), needle))
                        taken = list(islice(filter(passes, found), quotas[way]))
                        quotas[way] -= len(taken)
                        hits += taken
            yield hits

    def by_initials(self, matcher: FileMatcher) -> Batches:
        word = matcher.wanted[-1].word
        if 1 < len(word) <= LONGEST_INITIALS and word.isascii() and word.isalnum():
            gap, rest = r"[[:punct:]\x20]", r"[^[:punct:]\x20\n]*"
            later = "".join(f"(?:{gap}+(?i:{letter})|{letter.upper()}){rest}" for letter in word[1:])
            test = compile_test(f"(?m)^{gap}*(?i:{word[0]}){rest}{later}{gap}*$")
            for shard in self._shards:
                stems = shard.cased_stems
                yield list(compress(shard.paths, map(test, stems.split("\n")))) if test(stems) else []

    def misspelt(self, matcher: FileMatcher) -> Batches:
        """The paths whose name or stem is one typo away from the last word."""
        word = _as_needle(matcher.joined or matcher.wanted[-1])
        if len(word) < 3:
            return
        # One typo leaves one of these whole.
        head, tail = word[: len(word) // 2], word[len(word) // 2 + 1 :]
        for shard in self._shards:
            hits = []
            if head in shard.whole or tail in shard.whole:
                for lines in (shard.stems, shard.names):
                    close = process.extract(word, _lines_of(lines), scorer=OSA.distance, score_cutoff=1, limit=None)
                    hits += [shard.paths[number] for *_, number in close]
            yield hits

    def literal(self, matcher: FileMatcher) -> Batches:
        """The paths that hold every word as it was typed, but for separators."""
        needles = list(map(_as_needle, matcher.wanted))
        return (shard.holding_all(needles) for shard in self._shards)

    def with_typos(self, matcher: FileMatcher) -> Batches:
        """Every path that can match without scattered letters."""
        return self._sweep(matcher, _with_typos)

    def possible(self, matcher: FileMatcher) -> Batches:
        """Every path that can match."""
        return self._sweep(matcher, _in_any_way)

    def _sweep(self, matcher: FileMatcher, pattern_for: Callable[[Term], str]) -> Batches:
        longest = sorted(matcher.wanted, key=lambda term: -len(term.squashed))[:SWEPT_WORDS]
        tests = [compile_test(pattern_for(term)) for term in longest]
        for shard in self._shards:
            if not all(test(shard.whole) for test in tests):
                yield []
                continue
            lines, paths = _lines_of(shard.whole), list(shard.paths)
            for test in tests:
                fits = list(map(test, lines))
                lines, paths = list(compress(lines, fits)), list(compress(paths, fits))
            yield paths


def _as_needle(term: Term) -> str:
    return _squashed_lines([term.word])[1:-1]


def _with_typos(term: Term) -> str:
    word = _as_needle(term)
    return escape(word[:SWEPT_LETTERS]) if term.is_exact else typos.sketch(word)


def _in_any_way(term: Term) -> str:
    if term.is_exact:
        return _with_typos(term)
    scattered = ".*".join(map(escape, _as_needle(term)[:SWEPT_LETTERS]))
    return f"{scattered}|{_with_typos(term)}"
