"""Finds a word in a text despite typos: a dropped, extra, wrong or swapped letter."""

import unicodedata

from rapidfuzz.distance import OSA, LCSseq

from fff_tui.match.rust_regex import escape

SKETCH_LETTERS = 9
MAX_TRIES = 200


def allowed_typos(word: str) -> int:
    return 0 if len(word) < 4 else 1 if len(word) < 11 else 2


def lower(text: str) -> str:
    """Lower case that keeps every character's position."""
    return text.replace("İ", "i").lower()


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def sketch(word: str) -> str:
    """A regex that matches at least every text in which `locate` finds the word."""
    typos = allowed_typos(word)
    if not typos:
        return escape(word)
    # Of two typos, one half of the word has at most one; and so has any stretch of that half.
    halves = [word] if typos == 1 else [word[: len(word) // 2], word[len(word) // 2 + 1 :]]
    variants = []
    for half in (half[:SKETCH_LETTERS] for half in halves):
        variants += [escape(half[1:]), escape(half[:-1])]
        variants += [f"{escape(half[:at])}.?.?{escape(half[at + 1 :])}" for at in range(1, len(half) - 1)]
        variants += [escape(half[:at] + half[at + 1] + half[at] + half[at + 2 :]) for at in range(len(half) - 1)]
    return "|".join(dict.fromkeys(variants))


def locate(word: str, text: str) -> tuple[int, int, int] | None:
    """The fewest typos with which the word occurs in the text, and that stretch's start and end."""
    if (at := text.find(word)) >= 0:
        return 0, at, at + len(word)
    typos = allowed_typos(word)
    best = None
    for anchor in _anchors(word, text, typos):
        for start in range(max(0, anchor - typos), anchor + typos + 1):
            for end in range(start + len(word) - typos, min(len(text), start + len(word) + typos) + 1):
                distance = OSA.distance(word, text[start:end], score_cutoff=typos)
                found = (distance, abs(end - start - len(word)), start, end)
                if distance <= typos and (best is None or found < best):
                    best = found
    return (best[0], best[2], best[3]) if best else None


def _anchors(word: str, text: str, typos: int) -> set[int]:
    """Where the word could start: k typos leave one of k + 1 pieces whole, if a letter separates the pieces."""
    anchors: set[int] = set()
    step = (len(word) + 1) / (typos + 1)
    for number in range(typos + 1 if typos else 0):
        offset = round(number * step)
        piece = word[offset : round((number + 1) * step) - 1]
        at = text.find(piece)
        while at >= 0:
            # A cheap look first: near a real occurrence, most of the word's letters are in order.
            window = text[max(0, at - offset - typos) : at - offset + len(word) + typos]
            if LCSseq.similarity(word, window) >= len(word) - typos:
                anchors.add(at - offset)
                if len(anchors) > MAX_TRIES:
                    return anchors
            at = text.find(piece, at + 1)
    return anchors
