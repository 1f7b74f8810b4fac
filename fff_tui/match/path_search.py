"""Finds the paths that match a file query: a first page of the best ones at once, and then all the others.

Scoring a path is slow. So frizbee first proposes the paths that can match, and for the first page only those with the
best estimated scores are scored.
"""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import compress, islice, pairwise
from math import ceil

from fff_tui.match import typos, weights
from fff_tui.match.paths import (
    SEPARATORS,
    WORD_START,
    FileMatcher,
    Scored,
    Term,
    folders_down_to,
    nearness,
    search_keys,
    stem_of,
    unaccented,
)
from fff_tui.match.regex import RegexTest, compile_test, escape
from fff_tui.match.weights import PathTier
from fff_tui.runtime.tasks import slices

try:
    import frizbee

    HAS_FRIZBEE = True
except ModuleNotFoundError:  # it has no wheel for Windows on Arm, where regexes propose the paths instead
    HAS_FRIZBEE = False

FIRST_PAGE_ROWS = 50
SHORTLIST = 80  # matches that one pass scores for the first page
LAST_SHORTLIST = 500  # estimates say little about scattered letters and typos inside a name
MAX_BOOSTED = 2000
MAX_KEPT = 1000  # paths that hold a lone word; estimating more takes longer than choosing among them
MAX_ESTIMATED_WORDS = 8
# A short word has so many candidates in the wider passes that a narrower one comes first.
NAME_START_LETTERS = 2
INITIALS_LETTERS = 5

SHARD_PATHS = 1024
ESTIMATED_AT_ONCE = 256
SCORED_AT_ONCE = 16

# Proposals ignore the rest of a longer query, which only makes them a larger superset.
MAX_WORDS = 3
MAX_ALTERNATIVES = 16
MAX_LETTERS = 40


class Pass(Enum):
    """Which paths to propose. Case, accents and separators never count."""

    NAME_START = auto()  # the name starts with the word
    LITERAL_NAME = auto()  # the name holds each word
    LITERAL = auto()  # the path does
    INITIALS = auto()  # the name starts with the word's first letter, and holds the others in order
    FUZZY_NAME = auto()  # the name holds each word, perhaps scattered or with typos
    FUZZY = auto()  # the path does, which is true of every match


class _Shard:
    """As many paths as can be searched between two pauses."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self._plain_keys: dict[bool, list[str]] = {}

    @cached_property
    def _path_keys(self) -> "frizbee.Haystacks":
        return frizbee.Haystacks(search_keys(self.paths))

    @cached_property
    def _name_keys(self) -> "frizbee.Haystacks":
        return frizbee.Haystacks(search_keys([path.rpartition("/")[2] for path in self.paths]))

    def select(self, conditions: list[list["frizbee.Matcher"]], *, by_name: bool) -> Sequence[str]:
        """Lists the paths that satisfy one matcher of each condition."""
        if not conditions:
            return self.paths
        keys = self._name_keys if by_name else self._path_keys
        found = []
        for matchers in conditions:
            if not (numbers := {match.index for each in matchers for match in each.match_list(keys)}):
                return ()
            found.append(numbers)
        return [self.paths[number] for number in sorted(set.intersection(*found))]

    def select_by_regex(self, tests: list[RegexTest], *, by_name: bool) -> Sequence[str]:
        if by_name not in self._plain_keys:
            self._plain_keys[by_name] = search_keys(path.rpartition("/")[2] if by_name else path for path in self.paths)
        paths, keys = self.paths, self._plain_keys[by_name]
        for test in tests:
            passed = list(map(test, keys))
            paths, keys = list(compress(paths, passed)), list(compress(keys, passed))
        return paths


class PathIndex:
    """Sorted paths. They are prepared for frizbee as the first search reaches them."""

    def __init__(self, paths: Sequence[str], earlier: "PathIndex | None" = None) -> None:
        """Takes over the shards of `earlier` in which no path has come or gone."""
        self.paths = paths
        self._shards: list[_Shard] = []
        shards = earlier._shards if earlier else []
        known = {bisect_left(paths, shard.paths[0]) if number else 0: shard for number, shard in enumerate(shards)}
        for start, end in pairwise(sorted({0, *known, len(paths)})):
            part = paths[start:end]
            if start in known and known[start].paths == part:
                known[start].paths = part  # or an earlier listing's strings would stay in memory
                self._shards.append(known[start])
            else:
                size = ceil(len(part) / ceil(len(part) / SHARD_PATHS))  # equal, or each new file would leave a sliver
                self._shards += [_Shard(part[at : at + size]) for at in range(0, len(part), size)]

    def __contains__(self, path: str) -> bool:
        at = bisect_left(self.paths, path)
        return path in self.paths[at : at + 1]

    def prepare(self) -> None:
        """Loads the libraries, and runs a search, which prepares the paths for the next."""
        typos.distances()
        for _ in self.propose(FileMatcher("any-name"), Pass.FUZZY):
            pass

    def propose(self, matcher: FileMatcher, which: Pass) -> Iterator[Sequence[str]]:
        """Yields the candidates of each shard."""
        words, by_name = _longest_words(matcher), which not in (Pass.LITERAL, Pass.FUZZY)
        if not HAS_FRIZBEE:
            regexes = [compile_test("|".join(_regex(term, which) for term in terms)) for terms in words]
            yield from (shard.select_by_regex(regexes, by_name=by_name) for shard in self._shards)
            return
        conditions = [[each for term in terms for each in _frizbee_matchers(term, which)] for terms in words]
        tests = _typo_tests(matcher) if which in (Pass.FUZZY_NAME, Pass.FUZZY) else []
        for shard in self._shards:
            paths = shard.select(conditions, by_name=by_name)
            for test in tests:
                paths = list(compress(paths, map(test, search_keys(paths))))
            yield paths


def _longest_words(matcher: FileMatcher) -> list[list[Term]]:
    """Returns the words by which paths are proposed, each with its alternatives."""
    groups = [
        terms for terms in matcher.required if len(terms) <= MAX_ALTERNATIVES and all(term.squashed for term in terms)
    ]
    groups.sort(key=lambda terms: min(len(term.squashed) for term in terms), reverse=True)
    return groups[:MAX_WORDS]


def _regex(term: Term, which: Pass) -> str:
    """Spells what a candidate for the word must hold."""
    word = "".join(search_keys([term.typed]))
    letters = list(map(escape, word[:MAX_LETTERS]))
    anchor = "^" if which in (Pass.NAME_START, Pass.INITIALS) else ""
    if term.is_exact or which in (Pass.NAME_START, Pass.LITERAL_NAME, Pass.LITERAL):
        return anchor + "".join(letters)
    return anchor + ".*".join(letters) + ("" if anchor else f"|{typos.prefilter_regex(word)}")


def _frizbee_matchers(term: Term, which: Pass) -> list["frizbee.Matcher"]:
    """Lists matchers of which a candidate for the word satisfies at least one."""

    def all_of(*patterns: frizbee.Pattern) -> frizbee.Matcher:
        return frizbee.Matcher.from_patterns(patterns, casing="respect", sort="index_asc")

    word = "".join(search_keys([term.typed]))
    start = word[:MAX_LETTERS]
    if term.is_at_end:
        return [all_of(frizbee.Pattern(word[-MAX_LETTERS:], matching="suffix"))]
    if which is Pass.NAME_START:
        return [all_of(frizbee.Pattern(start, matching="prefix"))]
    if which is Pass.INITIALS:
        return [all_of(frizbee.Pattern(start[0], matching="prefix"), frizbee.Pattern(start))]
    if which in (Pass.LITERAL_NAME, Pass.LITERAL) or term.is_exact:
        return [all_of(frizbee.Pattern(start, matching="substring"))]
    matchers = [all_of(frizbee.Pattern(start))]
    if typos.allowed_typos(word):
        # frizbee's own `max_typos` misses some matches. Our typos leave one piece of the word whole.
        matchers += [
            all_of(frizbee.Pattern(piece[:MAX_LETTERS], matching="substring")) for _, piece in typos.pieces(word)
        ]
    return matchers


def _typo_tests(matcher: FileMatcher) -> list[RegexTest]:
    """Builds stricter tests for the words that may have typos, since too many paths hold one of their pieces."""
    words = [term for term, *alternatives in _longest_words(matcher) if term.allowed_typos and not alternatives]
    return [compile_test(_regex(term, Pass.FUZZY)) for term in words if not term.is_exact]


class _Estimator:
    """Guesses a word's score in a path that it matches, several times quicker than `Term.match` works it out."""

    def __init__(self, term: Term) -> None:
        self._term = term
        self._word = term.word.lower().strip("/")
        self._squashed = term.squashed.lower()
        self._slashes = self._word.count("/")

    def estimate(self, path: str) -> float:
        word = self._word
        if self._term.is_anchored or not word:
            return PathTier.IN_PATH
        if not path.isascii():
            path = unaccented(typos.composed(path))
        folded = f"/{path.lower()}"
        name = folded.rpartition("/")[2]
        if self._slashes:  # the word starts in a folder, so it is compared with as many
            name = "/".join(folded[1:].split("/")[-1 - self._slashes :])
        at = name.find(word)
        bonus = 0.0
        if at >= 0:
            bonus = weights.SHARE_OF_NAME * len(word) / len(name) + weights.SAME_CASE * (self._term.typed in path)
        if at == 0:
            rest = name[len(word) :]
            if not rest or rest.rfind(".") == 0:
                return PathTier.STEM + bonus
            return PathTier.PREFIX + bonus + weights.PREFIX_ENDS_WORD * (rest[0] in SEPARATORS)
        stem = stem_of(name).replace("_", "").replace("-", "").replace("/", "")
        if stem.startswith(self._squashed) or self._squashed.endswith(stem):  # `netcore` for `net/core.c`
            return PathTier.SQUASHED_PREFIX
        if at > 0 and (name[at - 1] in SEPARATORS or path[at - len(name)].isupper()):
            return PathTier.WORD_IN_NAME + bonus
        if f"/{word}" in folded:
            return PathTier.FOLDER if f"/{word}/" in folded else PathTier.FOLDER_PREFIX
        if name[:1] == word[0] and "".join(WORD_START.findall(stem_of(path[-len(name) :]))).lower() == word:
            return PathTier.INITIALS
        distance = typos.distances().OSA.distance(*((word, name) if "." in word else (self._squashed, stem)))
        if distance <= max(1, self._term.allowed_typos):
            return PathTier.TYPO if distance <= 1 else PathTier.TWO_TYPOS
        if at > 0:
            return PathTier.IN_NAME + bonus
        return PathTier.IN_PATH if word in folded else PathTier.INNER_TYPO - distance


class PathSearch:
    """One query's search. `near` is the working directory's path from the root."""

    def __init__(
        self,
        matcher: FileMatcher,
        indexes: Sequence[PathIndex],
        passes: Callable[[str], bool],
        boosts: Mapping[str, float],
        near: str = "",
    ) -> None:
        self._matcher = matcher
        self._indexes = indexes
        self._passes = passes
        self._boosts = boosts
        self._near = near
        self._folders = folders_down_to(near)
        self._estimators = [_Estimator(term) for term in matcher.wanted[-MAX_ESTIMATED_WORDS:]]
        self._seen: set[str] = set()
        self._matches: list[Scored] = []  # not yet handed out

    def pages(self) -> Iterator[list[Scored] | None]:
        """Yields every match once, in pages, and None after each small step so that the caller can pause.

        The first page is sorted, and nearly always starts with the best match. The other pages are in no order.
        """
        if self._matcher.wanted:
            yield from self._find_best()
        self._matches.sort()
        yield self._matches[:FIRST_PAGE_ROWS]
        del self._matches[:FIRST_PAGE_ROWS]
        for candidates in self._propose(Pass.FUZZY):
            yield from self._score_all(candidates)
            page, self._matches = self._matches, []
            yield page

    def _find_best(self) -> Iterator[None]:
        """Makes ever wider passes, until the paths that are left are unlikely to beat the best match so far."""
        boosted = sorted(self._boosts, key=lambda path: (-self._boosts[path], path))[:MAX_BOOSTED]
        yield from self._score_all([path for path in boosted if any(path in index for index in self._indexes)])

        terms = self._matcher.wanted
        is_one_word = len(terms) == 1 and terms[0].word.isalnum()
        if is_one_word and len(terms[0].word) <= NAME_START_LETTERS:
            yield from self._score_shortlist(self._propose(Pass.NAME_START))
            if self._count_at_least(PathTier.SQUASHED_PREFIX) >= FIRST_PAGE_ROWS:
                return

        yield from self._score_literal()
        if self._has_match_from(PathTier.FOLDER) or (self._matches and all(term.is_exact for term in terms)):
            return

        if is_one_word and len(terms[0].word) <= INITIALS_LETTERS:
            yield from self._score_shortlist(self._propose(Pass.INITIALS), least=PathTier.TWO_TYPOS)
            if self._has_match_from(PathTier.INITIALS):
                return

        yield from self._score_shortlist(self._propose(Pass.FUZZY_NAME), least=PathTier.TWO_TYPOS)
        if not self._has_match_from(PathTier.TYPO):
            yield from self._score_shortlist(self._propose(Pass.FUZZY), size=LAST_SHORTLIST)

    def _has_match_from(self, tier: int) -> bool:
        # The scores of several words are averaged, so a path with a typo in one of them can score higher.
        return self._count_at_least(tier if len(self._matcher.required) == 1 else PathTier.SQUASHED_PREFIX) > 0

    def _count_at_least(self, score: float) -> int:
        return sum(-scored[0] >= score for scored in self._matches)

    def _score_literal(self) -> Iterator[None]:
        """Scores the best of the paths that hold each word.

        A folder's name can be in half of all paths. Then those that hold it in their own name get a separate pass,
        and the others are chosen by length.
        """
        if len(self._matcher.wanted) > 1:
            yield from self._score_shortlist(self._propose(Pass.LITERAL))
            return
        kept: list[str] = []
        has_dropped = False
        for candidates in self._propose(Pass.LITERAL):
            kept += candidates
            if len(kept) > MAX_KEPT:
                kept, has_dropped = self._best_by_folder(kept), True
            yield None
        if has_dropped:
            kept = self._best_by_folder(kept)
            if self._matcher.wanted[0].squashed:  # frizbee cannot look for separators
                yield from self._score_shortlist(self._propose(Pass.LITERAL_NAME))
        yield from self._score_shortlist(slices(kept, ESTIMATED_AT_ONCE))

    def _best_by_folder(self, paths: list[str]) -> list[str]:
        """Picks the shortest paths for each way in which a folder can hold the word, and each degree of nearness."""
        word = self._matcher.wanted[0].word.lower().strip("/")
        by_length = sorted(paths, key=len)
        best: set[str] = set()
        for folder in ("", *self._folders):
            inside = [path for path in by_length if path.startswith(folder)] if folder else by_length
            for needle in (f"/{word}/", f"/{word}", word, ""):
                alike = (path for path in inside if needle in f"/{path.lower()}")
                best.update(islice(filter(self._passes, alike), FIRST_PAGE_ROWS))
        return sorted(best)

    def _score_shortlist(
        self, batches: Iterable[Iterable[str]], size: int = SHORTLIST, least: float = 0
    ) -> Iterator[None]:
        """Scores the candidates whose estimate is at least `least`, best first, until `size` of them have matched."""
        queue: list[Scored] = []
        for batch in batches:
            for path in batch:
                if path not in self._seen and (estimate := self._estimate(path)) >= least:
                    heapq.heappush(queue, (-estimate - nearness(path, self._folders), len(path), path))
            yield None
        goal = len(self._matches) + size
        while queue and len(self._matches) < goal:
            yield from self._score_all([heapq.heappop(queue)[-1] for _ in range(min(SCORED_AT_ONCE, len(queue)))])

    def _estimate(self, path: str) -> float:
        total = 0.0
        for estimator in self._estimators:
            total += estimator.estimate(path)
        return total / len(self._estimators)

    def _score_all(self, paths: Sequence[str]) -> Iterator[None]:
        new = [path for path in dict.fromkeys(paths) if path not in self._seen]
        self._seen.update(new)
        for start in range(0, len(new), SCORED_AT_ONCE):
            wanted = filter(self._passes, new[start : start + SCORED_AT_ONCE])
            self._matches += self._matcher.rank(wanted, self._boosts, self._near)
            yield None

    def _propose(self, which: Pass) -> Iterator[Sequence[str]]:
        for index in self._indexes:
            yield from index.propose(self._matcher, which)
