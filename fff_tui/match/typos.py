"""Finds a word in a text despite typos: a dropped, extra, wrong or swapped letter."""

import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from types import ModuleType

from fff_tui.match.regex import escape

PREFILTER_LETTERS = 9
MAX_STARTS = 200


def allowed_typos(word: str) -> int:
    return 0 if len(word) < 4 else 1 if len(word) < 11 else 2


def lower(text: str) -> str:
    """Lowers the text, keeping every character's position."""
    return text.replace("İ", "i").lower()


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def prefilter_regex(word: str) -> str:
    """Builds a regex that matches at least every text in which `locate` finds the word."""
    typos = allowed_typos(word)
    if not typos:
        return escape(word)
    # Of two typos, one half of the word has at most one; and so has any stretch of that half.
    halves = [word] if typos == 1 else [word[: len(word) // 2], word[len(word) // 2 + 1 :]]
    variants = []
    for half in (half[:PREFILTER_LETTERS] for half in halves):
        variants += [escape(half[1:]), escape(half[:-1])]
        variants += [f"{escape(half[:at])}.?.?{escape(half[at + 1 :])}" for at in range(1, len(half) - 1)]
        variants += [escape(half[:at] + half[at + 1] + half[at] + half[at + 2 :]) for at in range(len(half) - 1)]
    return "|".join(dict.fromkeys(variants))


def locate(word: str, text: str) -> tuple[int, int, int] | None:
    """Finds the word with the fewest typos, and returns their number and the start and end of that stretch."""
    if (at := text.find(word)) >= 0:
        return 0, at, at + len(word)
    typos = allowed_typos(word)
    best = None
    for near in _possible_starts(word, text, typos) if typos else ():
        for start in range(max(0, near - typos), near + typos + 1):
            for end in range(start + len(word) - typos, min(len(text), start + len(word) + typos) + 1):
                distance = distances().OSA.distance(word, text[start:end], score_cutoff=typos)
                found = (distance, abs(end - start - len(word)), start, end)
                if distance <= typos and (best is None or found < best):
                    best = found
    return (best[0], best[2], best[3]) if best else None


@lru_cache(maxsize=64)
def pieces(word: str) -> list[tuple[int, str]]:
    """Cuts the word into pieces, with their offsets, of which the allowed typos leave at least one whole.

    A letter is left out between two pieces, so that a swap cannot spoil both.
    """
    count = allowed_typos(word) + 1
    cuts = [round(number * (len(word) + 1) / count) for number in range(count + 1)]
    return [(start, word[start : end - 1]) for start, end in pairwise(cuts)]


@cache
def distances() -> ModuleType:
    from rapidfuzz import distance  # slow to import, and a query without typos never needs it

    return distance


def _possible_starts(word: str, text: str, typos: int) -> set[int]:
    """Finds the places near which the word could start."""
    starts: set[int] = set()
    for offset, piece in pieces(word):
        at = text.find(piece)
        while at >= 0:
            # A cheap look first: near a real occurrence, most of the word's letters are in order.
            window = text[max(0, at - offset - typos) : at - offset + len(word) + typos]
            if distances().LCSseq.similarity(word, window) >= len(word) - typos:
                starts.add(at - offset)
                if len(starts) > MAX_STARTS:
                    return starts
            at = text.find(piece, at + 1)
    return starts
