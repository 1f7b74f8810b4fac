"""How one word of a file query matches one path: how well, and with which letters."""

import re
import string
import unicodedata
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from fff_tui.match import typos, weights
from fff_tui.match.weights import Tier

SEPARATORS = string.punctuation + string.whitespace
WORD_START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[a-z0-9])[A-Z]")
# A typo inside a longer name is looked for only in words long enough to be recognised.
LETTERS_FOR_INNER_TYPO = 6

_OPERATORS = re.compile(
    r"(?P<negation>!?)(?:'(?P<whole>.+)'|(?P<opening>['^]?)(?P<word>.+?)(?P<closing>\$?))", re.DOTALL
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# The marks of Latin, Greek and Cyrillic. Those of other scripts make a different letter.
_ACCENTS = range(0x300, 0x370)
# Letters that Unicode does not take apart, and the sigma that `str.lower` gives the end of a word.
_PLAIN_LETTERS = dict(zip("øØłŁđĐħĦıς", "oOlLdDhHiσ", strict=True))
_DROP_SEPARATORS = str.maketrans("", "", SEPARATORS)
_DROP_ALL_BUT_SLASH = SEPARATORS.replace("/", "").encode()


def squash(text: str) -> str:
    """The text without separators, as people often type it."""
    return text.translate(_DROP_SEPARATORS)


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def unaccented(text: str) -> str:
    """Composed text without its accents. Every character keeps its position."""
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda run: "".join(map(_plain_letter, run[0])), text)


@cache
def _plain_letter(letter: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    has_only_accents = base.isalpha() and all(ord(mark) in _ACCENTS for mark in marks)
    return _PLAIN_LETTERS.get(base, base) if has_only_accents else letter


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


class TextForms:
    """A text in the forms that words are compared with. Positions count in its composed form."""

    __slots__ = ("accented", "folded", "shown")

    def __init__(self, text: str, *, keep_case: bool) -> None:
        self.shown = typos.composed(text)
        self.accented = self.shown if keep_case else typos.lower(self.shown)
        self.folded = unaccented(self.accented)


class PathForms(TextForms):
    __slots__ = ("name_at", "parts", "squashed", "stem_end")

    def __init__(self, path: str, *, keep_case: bool) -> None:
        super().__init__(path, keep_case=keep_case)
        folded = self.folded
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
    """A word that must match. With fzf's operators (`'word`, `'word'`, `^start`, `end$`, `!word`) it is exact."""

    def __init__(self, typed: str, *, keep_case: bool, operators: bool) -> None:
        found = _OPERATORS.fullmatch(typed) if operators else None
        parts = found.groupdict() if found else {"word": typed}
        forms = TextForms(parts.get("whole") or parts["word"], keep_case=keep_case)
        self.typed, self.word = forms.shown, forms.folded
        self.negated = bool(parts.get("negation"))
        self.is_exact = any(parts.get(operator) for operator in ("negation", "whole", "opening", "closing"))
        self.squashed = squash(self.word)
        self._typos = typos.allowed_typos(self.squashed)
        self._accents = set(forms.accented) - set(forms.folded) - {"ς"}
        if self.is_exact:
            self._is_anchored = parts["opening"] == "^" or bool(parts["closing"])
            word = re.escape(self._for_exact(forms))
            if parts["whole"]:
                word = rf"(?<![^\W_]){word}(?![^\W_])"
            # A line's indentation and trailing space do not count.
            path_start, line_start = ("^", r"^\s*") if parts["opening"] == "^" else ("", "")
            path_end, line_end = (r"\Z", r"\s*$") if parts["closing"] else ("", "")
            self._in_path = re.compile(path_start + word + path_end)
            self._in_line = re.compile(line_start + word + line_end)

    def match(self, path: PathForms) -> Hit | None:
        if self.is_exact:
            return self._exact(path)
        hit = self._loosely(path)
        if hit and self._accents and not self._accents <= {path.accented[at] for at in self.positions(path, hit)}:
            return hit._replace(score=hit.score + weights.LACKS_TYPED_ACCENT)
        return hit

    def is_in_line(self, line: TextForms) -> bool:
        if self.is_exact:
            return self._in_line.search(self._for_exact(line)) is not None
        return typos.locate(self.word, line.folded) is not None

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

    def _for_exact(self, text: TextForms) -> str:
        """As in fzf, an exact word with accents asks for those accents."""
        return text.accented if self._accents else text.folded

    def _exact(self, path: PathForms) -> Hit | None:
        best = None
        for found in self._in_path.finditer(self._for_exact(path)):
            score = Tier.IN_PATH if self._is_anchored else self._score_at(path, found.start())
            best = _better(best, Hit(score, Shape.RUN, *found.span()))
        return best

    def _loosely(self, path: PathForms) -> Hit | None:
        best = None
        start = path.folded.find(self.word)
        while start >= 0:
            best = _better(best, Hit(self._score_at(path, start), Shape.RUN, start, start + len(self.word)))
            start = path.folded.find(self.word, start + 1)
        if best and best.score >= Tier.STEM:
            return best
        if self.squashed:
            best = _better(best, self._against_tail(path))
            if not best or best.score < Tier.INITIALS:
                best = _better(best, self._initials(path))
            best = best or self._inside(path)
        return best or self._scattered(path)

    def _score_at(self, path: PathForms, start: int) -> float:
        """The score of the word where it stands in the path letter for letter."""
        folded, end = path.folded, start + len(self.word)
        score: float
        if not (start == 0 or folded[start - 1] == "/" or folded[start] == "/"):
            if start >= path.name_at:
                score = Tier.WORD_IN_NAME if path.starts_word(start) else Tier.IN_NAME
            else:
                score = Tier.WORD_IN_FOLDER if path.starts_word(start) else Tier.IN_PATH
        elif end == len(folded):
            score = Tier.NAME + (weights.WHOLE_PATH if start == 0 < path.name_at else 0)
        elif end == path.stem_end:
            score = Tier.STEM
        elif end > path.name_at:
            score = Tier.PREFIX + (weights.PREFIX_ENDS_WORD if folded[end] in SEPARATORS else 0)
        else:
            score = Tier.FOLDER if "/" in folded[end - 1 : end + 1] else Tier.FOLDER_PREFIX
        if end > path.name_at:
            score += weights.SHARE_OF_NAME * len(self.word) / (len(folded) - min(start, path.name_at))
        return score + weights.SAME_CASE if path.shown.startswith(self.typed, start) else score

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
                score = tier + weights.SHARE_OF_NAME * len(word) / len(tail)
                if tail != path.parts[-1]:
                    score += weights.NEEDS_FOLDER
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
        name = path.folded[path.name_at :]
        likeness = max(OSA.normalized_similarity(self.word, form) for form in (name, stem_of(name)))
        for_letters = weights.ONLY_LETTERS_OF_NAME if set(self.squashed) <= set(target) else 0
        return for_letters + weights.SAME_SEPARATORS * likeness

    def _initials(self, path: PathForms) -> Hit | None:
        if len(self.word) < 2 or path.parts[-1][:1] != self.word[0]:
            return None
        initials = "".join(path.folded[at] for at in path.initials())
        return Hit(Tier.INITIALS, Shape.INITIALS) if initials == self.word else None

    def _inside(self, path: PathForms) -> Hit | None:
        word, name_at = self.squashed, len(path.squashed) - len(path.parts[-1])
        if (start := path.squashed.rfind(word)) >= 0:
            tier = Tier.SQUASHED_IN_NAME if start >= name_at else Tier.SQUASHED_IN_PATH
            return Hit(tier, Shape.SQUASHED_RUN, start, start + len(word))
        if len(word) < LETTERS_FOR_INNER_TYPO or not (found := typos.locate(word, path.squashed)):
            return None
        distance, start, end = found
        if start < name_at and (in_name := typos.locate(word, path.parts[-1])) and in_name[0] == distance:
            start, end = name_at + in_name[1], name_at + in_name[2]
        score = Tier.INNER_TYPO + weights.SECOND_INNER_TYPO * (distance - 1)
        if end > name_at:
            score += weights.INNER_TYPO_REACHES_NAME
        if start == name_at:
            score += weights.INNER_TYPO_STARTS_NAME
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
        spanned = min(places[-1] - start, weights.MOST_LETTERS_SPANNED)
        score = tier + weights.NATURAL_LETTERS * natural + weights.PER_LETTER_SPANNED * spanned
        return Hit(score, Shape.SCATTERED, start)

    def _spread(self, folded: str, start: int) -> list[int]:
        places = [start]
        for letter in self.word[1:]:
            places.append(folded.index(letter, places[-1] + 1))
        return places


def _better(first: Hit | None, second: Hit | None) -> Hit | None:
    return first if not second or (first and first.score >= second.score) else second
