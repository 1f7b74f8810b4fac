"""How one word of a file query matches one path: how well, and with which letters."""

import re
import string
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from rapidfuzz.distance import OSA

from fff_tui.match import typos

SEPARATORS = string.punctuation + string.whitespace
WORD_START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[a-z0-9])[A-Z]")
# A typo inside a longer name is looked for only in words long enough to be recognised.
LETTERS_FOR_INNER_TYPO = 6

_DROP_SEPARATORS = str.maketrans("", "", SEPARATORS)
_DROP_ALL_BUT_SLASH = SEPARATORS.replace("/", "").encode()


def squash(text: str) -> str:
    """The text without separators, as people often type it."""
    return text.translate(_DROP_SEPARATORS)


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


class Tier(IntEnum):
    """Kinds of match, best first. Finer differences are worth less than the gaps between these."""

    NAME = 1000
    STEM = 950
    SQUASHED_NAME = 900
    SQUASHED_STEM = 870
    PREFIX = 700
    SQUASHED_PREFIX = 660
    WORD_IN_NAME = 620
    FOLDER = 590
    INITIALS = 560
    TYPO = 520
    IN_NAME = 450
    IN_PATH = 410
    TWO_TYPOS = 380
    INNER_TYPO = 340
    SCATTERED_IN_NAME = 250
    SCATTERED = 120


class Shape(Enum):
    RUN = auto()  # start and end count in the path
    SQUASHED_RUN = auto()  # they count in the squashed path
    INITIALS = auto()
    SCATTERED = auto()


class Hit(NamedTuple):
    score: float
    shape: Shape
    start: int = 0
    end: int = 0


class PathForms:
    """A path in the forms that words are compared with. Positions count in its composed form."""

    __slots__ = ("folded", "name_at", "parts", "shown", "squashed", "stem_end")

    def __init__(self, path: str, *, keep_case: bool) -> None:
        self.shown = typos.composed(path)
        self.folded = folded = self.shown if keep_case else typos.lower(self.shown)
        self.name_at = folded.rfind("/") + 1
        self.stem_end = self.name_at + len(stem_of(folded[self.name_at :]))
        # Through bytes, because that is several times quicker than `str.translate`.
        joined = folded.encode(errors="surrogatepass").translate(None, _DROP_ALL_BUT_SLASH)
        self.parts = joined.decode(errors="surrogatepass").split("/")
        self.squashed = "".join(self.parts)

    def initials(self) -> list[int]:
        return [found.start() for found in WORD_START.finditer(self.shown, self.name_at, self.stem_end)]

    def starts_word(self, position: int) -> bool:
        return WORD_START.match(self.shown, position) is not None


class Term:
    """A word that must match. With fzf's operators (`'word`, `^start`, `end$`, `!word`) it is exact."""

    def __init__(self, typed: str, *, keep_case: bool, operators: bool) -> None:
        found = re.fullmatch(r"(!?)('|\^|)(.+?)(\$?)" if operators else "()()(.+)()", typed, re.DOTALL)
        assert found
        negation, opening, word, closing = found.groups()
        self.negated, self.is_exact = bool(negation), bool(negation or opening or closing)
        self._at_start, self._at_end = opening == "^", bool(closing)
        self._typed = typos.composed(word)
        self.word = self._typed if keep_case else typos.lower(self._typed)
        self.squashed = squash(self.word)
        self._typos = typos.allowed_typos(self.squashed)

    def match(self, path: PathForms) -> Hit | None:
        if self.is_exact:
            return self._exact(path)
        literal = self._literal(path) if self.word in path.folded else None
        if literal and literal.score >= Tier.STEM:
            return literal
        best = literal
        if self.squashed:
            best = _better(best, self._against_tail(path))
            if not best or best.score < Tier.INITIALS:
                best = _better(best, self._initials(path))
            best = best or self._inside(path)
        return best or self._scattered(path)

    def is_in_line(self, line: str) -> bool:
        if not self.is_exact:
            return typos.locate(self.word, line) is not None
        return re.search(r"^\s*" * self._at_start + re.escape(self.word) + r"\s*$" * self._at_end, line) is not None

    def positions(self, path: PathForms, hit: Hit) -> list[int]:
        match hit.shape:
            case Shape.RUN:
                return list(range(hit.start, hit.end))
            case Shape.SQUASHED_RUN:
                kept = [at for at, character in enumerate(path.folded) if character not in SEPARATORS]
                return kept[hit.start : hit.end]
            case Shape.INITIALS:
                return path.initials()
            case Shape.SCATTERED:
                return self._spread(path.folded, hit.start)

    def _exact(self, path: PathForms) -> Hit | None:
        folded, word = path.folded, self.word
        if not (self._at_start or self._at_end):
            return self._literal(path) if word in folded else None
        start = 0 if self._at_start else len(folded) - len(word)
        fits = start >= 0 and folded.startswith(word, start) and not (self._at_end and folded[start:] != word)
        return Hit(Tier.IN_PATH, Shape.RUN, start, start + len(word)) if fits else None

    def _literal(self, path: PathForms) -> Hit | None:
        folded, best = path.folded, None
        start = folded.find(self.word)
        while start >= 0:
            end = start + len(self.word)
            score: float
            if not (start == 0 or folded[start - 1] == "/" or folded[start] == "/"):
                in_name = start >= path.name_at
                score = Tier.IN_NAME if in_name else Tier.IN_PATH
                if path.starts_word(start):
                    score = Tier.WORD_IN_NAME if in_name else score + 20
            elif end == len(folded):
                score = Tier.NAME + 20 * (start == 0 < path.name_at)
            elif end == path.stem_end:
                score = Tier.STEM
            elif end > path.name_at:
                score = Tier.PREFIX + 20 * (folded[end] in SEPARATORS)
            else:
                score = Tier.FOLDER if "/" in folded[end - 1 : end + 1] else Tier.IN_PATH + 30
            if end > path.name_at:
                score += 10 * len(self.word) / (len(folded) - min(start, path.name_at))
            score += 5 * path.shown.startswith(self._typed, start)
            best = _better(best, Hit(score, Shape.RUN, start, end))
            start = folded.find(self.word, start + 1)
        return best

    def _against_tail(self, path: PathForms) -> Hit | None:
        """Compares the word with the name, then with the last folder and the name, and so on."""
        word, length = self.squashed, len(path.squashed)
        extension = len(squash(path.folded[path.stem_end :]))
        best, tail = None, ""
        for part in reversed(path.parts):
            if tail and len(tail) - len(path.parts[-1]) + len(part) >= len(word):
                break
            tail = part + tail
            start, stem = length - len(tail), tail[: len(tail) - extension]
            if tail.startswith(word):
                tier = {stem: Tier.SQUASHED_STEM, tail: Tier.SQUASHED_NAME}.get(word, Tier.SQUASHED_PREFIX)
                score = tier + 10 * len(word) / len(tail) - 8 * (tail != path.parts[-1])  # the name alone is likelier
                best = _better(best, Hit(score, Shape.SQUASHED_RUN, start, start + len(word)))
                continue
            for target in (stem, tail):
                distance = OSA.distance(word, target, score_cutoff=2)
                # Of a three-letter word, only a dropped letter is forgiven.
                if distance <= self._typos or (distance == 1 and len(word) == 3 < len(target)):
                    score = (Tier.TYPO if distance == 1 else Tier.TWO_TYPOS) + self._typo_likelihood(path, target)
                    best = _better(best, Hit(score, Shape.SQUASHED_RUN, start, start + len(target)))
        return best

    def _typo_likelihood(self, path: PathForms, target: str) -> float:
        """Among equally distant names, prefers the one whose letters and separators were typed."""
        has_all_letters = not set(self.squashed) - set(target)
        name = path.folded[path.name_at :]
        return 8 * has_all_letters + 8 * max(OSA.normalized_similarity(self.word, n) for n in (name, stem_of(name)))

    def _initials(self, path: PathForms) -> Hit | None:
        if len(self.word) < 2 or path.parts[-1][:1] != self.word[0]:
            return None
        initials = "".join(path.folded[at] for at in path.initials())
        return Hit(Tier.INITIALS, Shape.INITIALS) if initials == self.word else None

    def _inside(self, path: PathForms) -> Hit | None:
        word, name_at = self.squashed, len(path.squashed) - len(path.parts[-1])
        if (start := path.squashed.rfind(word)) >= 0:
            tier = Tier.IN_NAME if start >= name_at else Tier.IN_PATH
            return Hit(tier - 10, Shape.SQUASHED_RUN, start, start + len(word))
        if len(word) < LETTERS_FOR_INNER_TYPO or not (found := typos.locate(word, path.squashed)):
            return None
        distance, start, end = found
        if start < name_at and (in_name := typos.locate(word, path.parts[-1])) and in_name[0] == distance:
            start, end = name_at + in_name[1], name_at + in_name[2]
        score = Tier.INNER_TYPO - 15 * (distance - 1) + 10 * (end > name_at) + 15 * (start == name_at)
        return Hit(score, Shape.SQUASHED_RUN, start, end)

    def _scattered(self, path: PathForms) -> Hit | None:
        # Going backwards finds the last place where the letters can start, which favours the name.
        start = len(path.folded)
        for letter in reversed(self.word):
            if (start := path.folded.rfind(letter, 0, start)) < 0:
                return None
        places = self._spread(path.folded, start)
        natural = sum(at - 1 in places or path.starts_word(at) for at in places) / len(places)
        tier = Tier.SCATTERED_IN_NAME if start >= path.name_at else Tier.SCATTERED
        return Hit(tier + 70 * natural - min(30, (places[-1] - start) / 2), Shape.SCATTERED, start)

    def _spread(self, folded: str, start: int) -> list[int]:
        places = [start]
        for letter in self.word[1:]:
            places.append(folded.index(letter, places[-1] + 1))
        return places


def _better(first: Hit | None, second: Hit | None) -> Hit | None:
    return first if not second or (first and first.score >= second.score) else second
