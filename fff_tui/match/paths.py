"""Scores paths against a file query, and says which letters matched. The weights are in `weights.py`."""

import math
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from fff_tui.match import typos, weights
from fff_tui.match.weights import PathTier, Signals
from fff_tui.text import Span

Scored = tuple[float, int, str]  # the negated score, the length and the path, so that it sorts best first

SEPARATORS = string.punctuation + string.whitespace
WORD_START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[a-z0-9])[A-Z]")
# A typo inside a longer name is looked for only in words long enough to be recognised.
MIN_LETTERS_FOR_INNER_TYPO = 6

_OPERATORS = re.compile(
    r"(?P<negation>!?)(?:'(?P<whole>.+)'|(?P<opening>['^]?)(?P<word>.+?)(?P<closing>\$?))", re.DOTALL
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# The marks of Latin, Greek and Cyrillic. Those of other scripts make a different letter.
_ACCENTS = range(0x300, 0x370)
# Letters that Unicode does not take apart, and the sigma that `str.lower` gives the end of a word.
_PLAIN_LETTERS = dict(zip("øØłŁđĐħĦıς", "oOlLdDhHiσ", strict=True))
_SEPARATOR_BYTES = SEPARATORS.encode()
_SEPARATOR_BYTES_BUT_SLASH = _SEPARATOR_BYTES.replace(b"/", b"")


def squash(text: str) -> str:
    """Drops the separators, as people often do when they type a name."""
    return _without(text, _SEPARATOR_BYTES)


def search_keys(texts: Iterable[str]) -> list[str]:
    """Strips many texts at once of case, accents and separators. A byte that is not UTF-8 becomes `?`."""
    folded = TextForms("\0".join(texts), keep_case=False).folded
    squashed = _without(folded, _SEPARATOR_BYTES)
    return squashed.encode(errors="replace").decode().split("\0")


def _without(text: str, unwanted: bytes) -> str:
    # Through bytes, because that is several times quicker than `str.translate`.
    return text.encode(errors="surrogatepass").translate(None, unwanted).decode(errors="surrogatepass")


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def unaccented(text: str) -> str:
    """Drops the accents of composed text. Every character keeps its position."""
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda run: "".join(map(_plain_letter, run[0])), text)


@cache
def _plain_letter(letter: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    has_only_accents = base.isalpha() and all(ord(mark) in _ACCENTS for mark in marks)
    return _PLAIN_LETTERS.get(base, base) if has_only_accents else letter


class _HitShape(Enum):
    RUN = auto()  # start and end count in the path
    SQUASHED_RUN = auto()  # they count in the squashed path
    INITIALS = auto()
    SCATTERED = auto()


class _PathHit(NamedTuple):
    score: float
    tier: int  # the most of the score
    shape: _HitShape
    start: int = 0
    end: int = 0


class TextForms:
    """A text in the forms that words are compared with. Positions count in its composed form."""

    __slots__ = ("accented", "folded", "shown")

    def __init__(self, text: str, *, keep_case: bool) -> None:
        if text.isascii():
            self.shown = text
            self.accented = self.folded = text if keep_case else text.lower()
            return
        self.shown = typos.composed(text)
        self.accented = self.shown if keep_case else typos.lower(self.shown)
        self.folded = unaccented(self.accented)


class PathForms(TextForms):
    """Adds where the path's name starts and its stem ends, and its folders and name without separators."""

    __slots__ = ("name_at", "parts", "squashed", "stem_end")

    def __init__(self, path: str, *, keep_case: bool) -> None:
        super().__init__(path, keep_case=keep_case)
        folded = self.folded
        self.name_at = folded.rfind("/") + 1
        self.stem_end = self.name_at + len(stem_of(folded[self.name_at :]))
        self.parts = _without(folded, _SEPARATOR_BYTES_BUT_SLASH).split("/")
        self.squashed = "".join(self.parts)

    def initials(self) -> list[int]:
        return [found.start() for found in WORD_START.finditer(self.shown, self.name_at, self.stem_end)]

    def starts_word(self, position: int) -> bool:
        return WORD_START.match(self.shown, position) is not None


class Term:
    """A word that must match. With fzf's operators (`'word`, `'word'`, `^start`, `end$`, `!word`) it is exact."""

    def __init__(self, typed: str, *, keep_case: bool, operators: bool) -> None:
        found = _OPERATORS.fullmatch(typed) if operators else None
        parts = found.groupdict() if found else {"word": typed}
        forms = TextForms(parts.get("whole") or parts["word"], keep_case=keep_case)
        self.typed, self.word = forms.shown, forms.folded
        self.negated = bool(parts.get("negation"))
        self.is_exact = any(parts.get(operator) for operator in ("negation", "whole", "opening", "closing"))
        self.is_at_end = bool(parts.get("closing"))
        self.is_anchored = parts.get("opening") == "^" or self.is_at_end
        self.squashed = squash(self.word)
        self.allowed_typos = typos.allowed_typos(self.squashed)
        self._accents = set(forms.accented) - set(forms.folded) - {"ς"}
        if self.is_exact:
            word = re.escape(self._exact_form(forms))
            if parts["whole"]:
                word = rf"(?<![^\W_]){word}(?![^\W_])"
            # A line's indentation and trailing space do not count.
            path_start, line_start = ("^", r"^\s*") if parts["opening"] == "^" else ("", "")
            path_end, line_end = (r"\Z", r"\s*$") if parts["closing"] else ("", "")
            self._in_path = re.compile(path_start + word + path_end)
            self._in_line = re.compile(line_start + word + line_end)

    def match(self, path: PathForms) -> _PathHit | None:
        if self.is_exact:
            return self._match_exact(path)
        hit = self._match_fuzzy(path)
        if hit and self._accents and not self._accents <= {path.accented[at] for at in self.positions(path, hit)}:
            return hit._replace(score=hit.score + weights.LACKS_TYPED_ACCENT)
        return hit

    def is_in_line(self, line: TextForms) -> bool:
        if self.is_exact:
            return self._in_line.search(self._exact_form(line)) is not None
        return typos.locate(self.word, line.folded) is not None

    def positions(self, path: PathForms, hit: _PathHit) -> list[int]:
        match hit.shape:
            case _HitShape.RUN:
                return list(range(hit.start, hit.end))
            case _HitShape.SQUASHED_RUN:
                kept = [at for at, character in enumerate(path.folded) if character not in SEPARATORS]
                return kept[hit.start : hit.end]
            case _HitShape.INITIALS:
                return path.initials()
            case _HitShape.SCATTERED:
                return self._scattered_positions(path.folded, hit.start)

    def _exact_form(self, text: TextForms) -> str:
        """Picks the form to compare with. As in fzf, an exact word with accents asks for those accents."""
        return text.accented if self._accents else text.folded

    def _match_exact(self, path: PathForms) -> _PathHit | None:
        best = None
        for found in self._in_path.finditer(self._exact_form(path)):
            if self.is_anchored:
                hit = _PathHit(PathTier.IN_PATH, PathTier.IN_PATH, _HitShape.RUN, *found.span())
            else:
                hit = self._hit_at(path, found.start())
            best = _better(best, hit)
        return best

    def _match_fuzzy(self, path: PathForms) -> _PathHit | None:
        best = None
        start = path.folded.find(self.word)
        while start >= 0:
            best = _better(best, self._hit_at(path, start))
            start = path.folded.find(self.word, start + 1)
        if best and best.score >= PathTier.STEM:
            return best
        if self.squashed:
            best = _better(best, self._match_tail(path))
            if not best or best.score < PathTier.INITIALS:
                best = _better(best, self._match_initials(path))
            best = best or self._match_inside(path)
        return best or self._match_scattered(path)

    def _hit_at(self, path: PathForms, start: int) -> _PathHit:
        """Scores the word where it stands in the path letter for letter."""
        folded, end = path.folded, start + len(self.word)
        bonus = 0.0
        if not (start == 0 or folded[start - 1] == "/" or folded[start] == "/"):
            if start >= path.name_at:
                tier = PathTier.WORD_IN_NAME if path.starts_word(start) else PathTier.IN_NAME
            else:
                tier = PathTier.WORD_IN_FOLDER if path.starts_word(start) else PathTier.IN_PATH
        elif end == len(folded):
            tier, bonus = PathTier.NAME, weights.WHOLE_PATH if start == 0 < path.name_at else 0
        elif end == path.stem_end:
            tier = PathTier.STEM
        elif end > path.name_at:
            tier, bonus = PathTier.PREFIX, weights.PREFIX_ENDS_WORD if folded[end] in SEPARATORS else 0
        else:
            tier = PathTier.FOLDER if "/" in folded[end - 1 : end + 1] else PathTier.FOLDER_PREFIX
        if end > path.name_at:
            bonus += weights.SHARE_OF_NAME * len(self.word) / (len(folded) - min(start, path.name_at))
        if path.shown.startswith(self.typed, start):
            bonus += weights.SAME_CASE
        return _PathHit(tier + bonus, tier, _HitShape.RUN, start, end)

    def _match_tail(self, path: PathForms) -> _PathHit | None:
        """Compares the word with the name, then with the last folder and the name, and so on."""
        word, name = self.squashed, path.parts[-1]
        best, tail = None, ""
        for part in reversed(path.parts):
            if tail and len(tail) - len(name) + len(part) >= len(word):
                break  # the word would end before the name begins
            tail = part + tail
            is_prefix = tail.startswith(word)
            if not is_prefix and len(word) < 3:
                continue
            extension = squash(path.folded[path.stem_end :])
            start, stem = len(path.squashed) - len(tail), tail[: len(tail) - len(extension)]
            if is_prefix:
                tier = {stem: PathTier.SQUASHED_STEM, tail: PathTier.SQUASHED_NAME}.get(word, PathTier.SQUASHED_PREFIX)
                score = tier + weights.SHARE_OF_NAME * len(word) / len(tail)
                if tail != name:
                    score += weights.NEEDS_FOLDER
                best = _better(best, _PathHit(score, tier, _HitShape.SQUASHED_RUN, start, start + len(word)))
                continue
            for target in (stem, tail):
                distance = typos.distances().OSA.distance(word, target, score_cutoff=2)
                # Of a three-letter word, only a dropped letter is forgiven.
                if distance <= self.allowed_typos or (distance == 1 and len(word) == 3 < len(target)):
                    tier = PathTier.TYPO if distance == 1 else PathTier.TWO_TYPOS
                    score = tier + self._typo_likelihood(path, target)
                    best = _better(best, _PathHit(score, tier, _HitShape.SQUASHED_RUN, start, start + len(target)))
        return best

    def _typo_likelihood(self, path: PathForms, target: str) -> float:
        """Among equally distant names, prefers the one whose letters and separators were typed."""
        name = path.folded[path.name_at :]
        likeness: float = max(
            typos.distances().OSA.normalized_similarity(self.word, form) for form in (name, stem_of(name))
        )
        for_letters = weights.ONLY_LETTERS_OF_NAME if set(self.squashed) <= set(target) else 0
        return for_letters + weights.SAME_SEPARATORS * likeness

    def _match_initials(self, path: PathForms) -> _PathHit | None:
        if len(self.word) < 2 or path.parts[-1][:1] != self.word[0]:
            return None
        initials = "".join(path.folded[at] for at in path.initials())
        return _PathHit(PathTier.INITIALS, PathTier.INITIALS, _HitShape.INITIALS) if initials == self.word else None

    def _match_inside(self, path: PathForms) -> _PathHit | None:
        word, name_at = self.squashed, len(path.squashed) - len(path.parts[-1])
        if (start := path.squashed.rfind(word)) >= 0:
            tier = PathTier.SQUASHED_IN_NAME if start >= name_at else PathTier.SQUASHED_IN_PATH
            return _PathHit(tier, tier, _HitShape.SQUASHED_RUN, start, start + len(word))
        if len(word) < MIN_LETTERS_FOR_INNER_TYPO or not (found := typos.locate(word, path.squashed)):
            return None
        distance, start, end = found
        if start < name_at and (in_name := typos.locate(word, path.parts[-1])) and in_name[0] == distance:
            start, end = name_at + in_name[1], name_at + in_name[2]
        score = PathTier.INNER_TYPO + weights.SECOND_INNER_TYPO * (distance - 1)
        if end > name_at:
            score += weights.INNER_TYPO_REACHES_NAME
        if start == name_at:
            score += weights.INNER_TYPO_STARTS_NAME
        return _PathHit(score, PathTier.INNER_TYPO, _HitShape.SQUASHED_RUN, start, end)

    def _match_scattered(self, path: PathForms) -> _PathHit | None:
        # Going backwards finds the last place where the letters can start, which favours the name.
        start = len(path.folded)
        for letter in reversed(self.word):
            if (start := path.folded.rfind(letter, 0, start)) < 0:
                return None
        places = self._scattered_positions(path.folded, start)
        natural = sum(at - 1 in places or path.starts_word(at) for at in places) / len(places)
        tier = PathTier.SCATTERED_IN_NAME if start >= path.name_at else PathTier.SCATTERED
        spanned = min(places[-1] - start, weights.MOST_LETTERS_SPANNED)
        score = tier + weights.NATURAL_LETTERS * natural + weights.PER_LETTER_SPANNED * spanned
        return _PathHit(score, tier, _HitShape.SCATTERED, start)

    def _scattered_positions(self, folded: str, start: int) -> list[int]:
        places = [start]
        for letter in self.word[1:]:
            places.append(folded.index(letter, places[-1] + 1))
        return places


def _better(first: _PathHit | None, second: _PathHit | None) -> _PathHit | None:
    return first if not second or (first and first.score >= second.score) else second


class FileMatcher:
    """Matches the paths that match every word. Words may also be the pieces of one name, as in `tcp ipv4`."""

    def __init__(self, text: str, *, keep_case: bool = False, operators: bool = True) -> None:
        self._keep_case = keep_case
        words = text.split()
        # One term of each group must hold. A group is `a | b`, or most often a single word.
        self._groups = [
            [Term(word, keep_case=keep_case, operators=operators) for word in alternatives]
            for alternatives in (_split_at_bars(words) if operators else [[word] for word in words])
        ]
        terms = [term for group in self._groups for term in group]
        self.wanted = [term for term in terms if not term.negated]
        self.unwanted = [term for term in terms if term.negated]
        # A group with a negation can be met by a path that holds none of its words.
        self.required = [group for group in self._groups if not any(term.negated for term in group)]
        self.is_plain = len(words) == len(self._groups) > 0 and not any(term.is_exact for term in terms)  # no operators
        is_phrase = self.is_plain and len(words) > 1
        self._joined = Term(" ".join(words), keep_case=keep_case, operators=False) if is_phrase else None

    def rank(self, paths: Iterable[str], boosts: Mapping[str, float], near: str = "") -> list[Scored]:
        """Scores the paths that match, without sorting them."""
        folders = folders_down_to(near)
        ranked = []
        for path in paths:
            if found := self._match(PathForms(path, keep_case=self._keep_case)):
                boost = min(boosts.get(path, 0) + nearness(path, folders), weights.MOST_FOR_FILE)
                ranked.append((-found[0] - boost, len(path), path))
        return ranked

    def signals(self, path: str, frecency: Mapping[str, float], changed: Container[str], near: str) -> Signals:
        """Takes apart the score that `rank` gives."""
        score, hits = self._match(PathForms(path, keep_case=self._keep_case)) or (0, [])
        factors = [1.0] * (len(hits) - 1) + [weights.LAST_WORD_FACTOR]
        signals: Signals = defaultdict(float)
        for (term, hit), factor in zip(hits, factors, strict=False):
            signals[f"{term.typed}: {weights.PATH_TIER_NAMES[hit.tier]}"] += hit.tier * factor / sum(factors)
        signals["closeness"] = score - sum(signals.values())
        gains = {
            "picked before": boosts({path: frecency.get(path, 0)}, ())[path],
            "changed": weights.CHANGED * (path in changed),
            "near you": nearness(path, folders_down_to(near)),
        }
        return signals | gains | {"over the limit for these": min(0, weights.MOST_FOR_FILE - sum(gains.values()))}

    def has_scattered_word(self, path: str) -> bool:
        _, hits = self._match(PathForms(path, keep_case=self._keep_case)) or (0, [])
        return any(hit.shape is _HitShape.SCATTERED for _, hit in hits)

    def spans(self, path: str) -> list[Span]:
        """The letters that explain the match, counted in the path's composed form."""
        forms = PathForms(path, keep_case=self._keep_case)
        _, hits = self._match(forms) or (0, [])
        return [(at, at + 1) for term, hit in hits for at in term.positions(forms, hit)]

    def matches_line(self, path: str, text: str) -> bool:
        """Whether each word is in the path or in the line."""
        forms = PathForms(path, keep_case=self._keep_case)
        line = TextForms(text, keep_case=self._keep_case)

        def holds(term: Term) -> bool:
            hit = term.match(forms)
            # Scattered letters are in nearly every path, and would hide what the line has to say.
            in_path = hit is not None and (not text or hit.score >= PathTier.SCATTERED_IN_NAME)
            return (in_path or term.is_in_line(line)) != term.negated

        return all(any(map(holds, group)) for group in self._groups)

    def _match(self, forms: PathForms) -> tuple[float, list[tuple[Term, _PathHit]]] | None:
        hits, total = [], 0.0
        for group in self._groups:
            best, is_met = None, False
            for term in group:
                hit = term.match(forms)
                if term.negated:
                    is_met = is_met or not hit
                elif hit and (not best or hit.score > best[1].score):
                    best = term, hit
            if best:
                hits.append(best)
                total += best[1].score
            elif not is_met:
                return None
        if len(hits) < 2:
            return total, hits
        extra = weights.LAST_WORD_FACTOR - 1
        score = (total + extra * hits[-1][1].score) / (len(hits) + extra)
        if self._joined and (whole := self._joined.match(forms)) and whole.score > score:
            return whole.score, [(self._joined, whole)]
        return score, hits


def _split_at_bars(words: list[str]) -> list[list[str]]:
    """Groups the words that `|` joins. As in fzf, a `|` that does not follow a word is a word itself."""
    groups: list[list[str]] = []
    after_bar = False
    for word in words:
        if after_bar:
            groups[-1].append(word)
            after_bar = False
        elif word == "|" and groups:
            after_bar = True
        else:
            groups.append([word])
    return groups


def boosts(frecency: Mapping[str, float], changed: Iterable[str]) -> dict[str, float]:
    """Works out what each picked or changed file gains, whatever the query."""
    found: dict[str, float] = dict.fromkeys(changed, weights.CHANGED)
    for path, picks in frecency.items():
        found[path] = found.get(path, 0) + weights.MOST_FOR_PICKS * (1 - math.exp(-picks / weights.PICKS_TO_SETTLE))
    return found


def folders_down_to(folder: str) -> list[str]:
    """Lists `a/` and `a/b/` for `a/b`, and nothing for the root."""
    return [f"{folder[:at]}/" for at, character in enumerate(f"{folder}/") if at and character == "/"]


def nearness(path: str, folders: list[str]) -> float:
    """What a path gains from the working directory, which is given as `folders_down_to` it."""
    if not folders or not path.startswith(folders[0]):
        return 0
    gain = weights.UNDER_WORKING_FOLDER * sum(map(path.startswith, folders)) / len(folders)
    is_directly_inside = path[: path.rfind("/") + 1] == folders[-1]
    return gain + weights.IN_WORKING_FOLDER if is_directly_inside else gain
