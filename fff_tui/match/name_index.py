"""Looks through all paths quickly, for the matches that a server ranks too low or does not have."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice

from fff_tui.match import typos
from fff_tui.match.path_scoring import SEPARATORS, Term, stem_of
from fff_tui.match.paths import FileMatcher
from fff_tui.match.rust_regex import compile_test, escape
from fff_tui.runtime.slicing import slices

SHARD_PATHS = 256
HITS_PER_PROBE = 40
SWEPT_LETTERS = 40
LONGEST_INITIALS = 8

_NUL_TO_NEWLINE = bytes.maketrans(b"\0", b"\n")
_SEPARATOR_BYTES = SEPARATORS.encode()


def _as_lines(joined: str) -> str:
    """NUL-separated texts as squashed lower-case lines, each with a newline on both sides."""
    encoded = typos.lower(typos.composed(f"\0{joined}\0")).encode(errors="replace")
    return encoded.translate(_NUL_TO_NEWLINE, _SEPARATOR_BYTES).decode()


class _Shard:
    """A few paths as single strings, so that one search in C rules them all out."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = tuple(paths)
        self.whole = _as_lines("\0".join(paths))

    @cached_property
    def raw_stems(self) -> str:
        """Made on demand: most queries rule a shard out by `whole` alone."""
        stems = "\0".join(map(stem_of, [path.rpartition("/")[2] for path in self.paths]))
        return stems.encode(errors="replace").decode().replace("\n", " ").replace("\0", "\n")

    @cached_property
    def stems(self) -> str:
        return _as_lines(self.raw_stems.replace("\n", "\0"))

    def holding(self, lines: str, needle: str) -> Iterator[str]:
        at = lines.find(needle)
        while at >= 0:
            yield self.paths[lines.count("\n", 0, at + 1) - 1]
            at = lines.find(needle, lines.index("\n", at + 1))


class NameIndex:
    """Yields candidates, shortest first. They are a superset: the matcher decides."""

    def __init__(self, paths: Sequence[str], base: "NameIndex | None" = None) -> None:
        self.size: int = len(paths) + (base.size if base else 0)
        self._shards: list[_Shard] = [_Shard(part) for part in slices(sorted(paths, key=len), SHARD_PATHS)]
        self._shards += base._shards if base else []

    def likely(self, matcher: FileMatcher, passes: Callable[[str], bool]) -> Iterator[list[str]]:
        """The first few paths for each of the best ways to match."""
        *others, last = map(_as_needle, matcher.wanted)
        yield from self._probe(last, others, passes)
        if matcher.joined:
            yield from self._probe(_as_needle(matcher.joined), [], passes)

    def _probe(self, word: str, others: list[str], passes: Callable[[str], bool]) -> Iterator[list[str]]:
        # The name itself, its start, the path's end, and anywhere: each with a quota of its own.
        needles = (f"\n{word}\n", f"\n{word}", f"{word}\n", word)
        quotas = [HITS_PER_PROBE] * len(needles)
        for shard in self._shards if word else ():
            hits: list[str] = []
            if word in shard.whole and all(other in shard.whole for other in others):
                for kind, lines in enumerate((shard.stems, shard.stems, shard.whole, shard.whole)):
                    found = filter(passes, shard.holding(lines, needles[kind]))
                    complete = (path for path in found if all(other in _as_lines(path) for other in others))
                    hits += (taken := list(islice(complete, quotas[kind])))
                    quotas[kind] -= len(taken)
            yield hits

    def by_initials(self, matcher: FileMatcher) -> Iterator[list[str]]:
        word = matcher.wanted[-1].word
        if 1 < len(word) <= LONGEST_INITIALS and word.isascii() and word.isalnum():
            gap, rest = r"[[:punct:]\x20]", r"[^[:punct:]\x20\n]*"
            later = "".join(f"(?:{gap}+(?i:{letter})|{letter.upper()}){rest}" for letter in word[1:])
            test = compile_test(f"(?m)^{gap}*(?i:{word[0]}){rest}{later}{gap}*$")
            for shard in self._shards:
                yield (
                    list(compress(shard.paths, map(test, shard.raw_stems.split("\n")))) if test(shard.raw_stems) else []
                )

    def possible(self, matcher: FileMatcher) -> Iterator[list[str]]:
        """Every path that can match."""
        longest = sorted(matcher.wanted, key=lambda term: -len(term.squashed))[:3]
        tests = [compile_test(_necessary(term)) for term in longest]
        for shard in self._shards:
            if not all(test(shard.whole) for test in tests):
                yield []
                continue
            pairs = list(zip(shard.whole[1:-1].split("\n"), shard.paths, strict=True))
            for test in tests:
                pairs = [pair for pair in pairs if test(pair[0])]
            yield [path for _, path in pairs]


def _as_needle(term: Term) -> str:
    return _as_lines(term.squashed)[1:-1]


def _necessary(term: Term) -> str:
    word = _as_needle(term)
    if term.is_exact:
        return escape(word[:SWEPT_LETTERS])
    return f"{'.*'.join(map(escape, word[:SWEPT_LETTERS]))}|{typos.sketch(word)}"
