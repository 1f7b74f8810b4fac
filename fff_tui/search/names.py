"""Looks through all paths quickly, for the matches that a server ranks too low or does not have."""

from collections.abc import Callable, Iterator
from functools import cached_property

from fff_tui.search import typos
from fff_tui.search.pacing import slices
from fff_tui.search.ranking import FileMatcher
from fff_tui.search.rust_regex import compile_test, escape
from fff_tui.search.terms import SEPARATORS, WORD_START, Term, stem_of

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

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self.whole = _as_lines("\0".join(paths))
        self.stems = _as_lines("\0".join(self._stems()))

    @cached_property
    def initials(self) -> str:
        return _as_lines("\0".join("".join(WORD_START.findall(stem)) for stem in self._stems()))

    def _stems(self) -> list[str]:
        return [stem_of(path.rpartition("/")[2]) for path in self.paths]

    def holding(self, lines: str, needle: str) -> Iterator[str]:
        at = lines.find(needle)
        while at >= 0:
            yield self.paths[lines.count("\n", 0, at + 1) - 1]
            at = lines.find(needle, lines.index("\n", at + 1))


class NameIndex:
    """Yields candidates, shortest first. They are a superset: the matcher decides."""

    def __init__(self, paths: list[str], base: "NameIndex | None" = None) -> None:
        self.size: int = len(paths) + (base.size if base else 0)
        self._shards: list[_Shard] = [_Shard(part) for part in slices(sorted(paths, key=len), SHARD_PATHS)]
        self._shards += base._shards if base else []

    def likely(self, matcher: FileMatcher, passes: Callable[[str], bool]) -> Iterator[list[str]]:
        """The first few paths for each of the best ways to match."""
        others = [_as_needle(term) for term in matcher.wanted[:-1]]
        probes: list[tuple[str, str, list[str]]] = []
        for term, required in [(term, others) for term in matcher.wanted[-1:]] + [(matcher.joined, [])]:
            if term and (word := _as_needle(term)):
                kinds = [
                    ("stems", f"\n{word}\n"),
                    ("stems", f"\n{word}"),
                    ("whole", f"{word}\n"),
                    ("whole", word),
                ]
                if 1 < len(word) <= LONGEST_INITIALS and not term.is_exact:
                    kinds.append(("initials", f"\n{word}\n"))
                probes += [(form, needle, required) for form, needle in kinds]
        for form, needle, required in probes:
            wanted = HITS_PER_PROBE
            for shard in self._shards:
                if all(word in shard.whole for word in required):
                    hits = [path for path in shard.holding(getattr(shard, form), needle) if passes(path)]
                    if required:
                        hits = [path for path in hits if all(word in _as_lines(path) for word in required)]
                    yield hits[:wanted]
                    if (wanted := wanted - len(hits)) <= 0:
                        break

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
