"""Scores paths against a whole file query."""

import math
from collections.abc import Iterable, Mapping

from fff_tui.match import typos
from fff_tui.match.path_scoring import Hit, PathForms, Term, Tier
from fff_tui.text import Span

# Together less than the gap between a whole name and a prefix, so that habit never buries an exact match.
MOST_FOR_PICKS = 110
FOR_CHANGED = 15
# People name the folder first and the file last.
LAST_WORD_WEIGHT = 1.2

Scored = tuple[float, int, str]  # sorts best first


class FileMatcher:
    """Every word must match. Words may also be the pieces of one name, as in `tcp ipv4`."""

    def __init__(self, text: str, *, keep_case: bool = False, operators: bool = True) -> None:
        self._keep_case = keep_case
        words = text.split()
        terms = [Term(word, keep_case=keep_case, operators=operators) for word in words]
        self.wanted = [term for term in terms if not term.negated]
        self.unwanted = [term for term in terms if term.negated]
        is_plain = len(terms) > 1 and not any(term.is_exact for term in terms)
        self.joined = Term(" ".join(words), keep_case=keep_case, operators=False) if is_plain else None

    def rank(self, paths: Iterable[str], boosts: Mapping[str, float]) -> list[Scored]:
        """The paths that match, unsorted. Ties go to the shorter path."""
        ranked = []
        for path in paths:
            if found := self._match(PathForms(path, keep_case=self._keep_case)):
                ranked.append((-found[0] - boosts.get(path, 0), len(path), path))
        return ranked

    def spans(self, path: str) -> list[Span]:
        """The letters that explain the match, counted in the path's composed form."""
        forms = PathForms(path, keep_case=self._keep_case)
        hits = (self._match(forms) or (0, []))[1]
        return [(at, at + 1) for term, hit in hits for at in term.positions(forms, hit)]

    def matches_line(self, path: str, text: str) -> bool:
        """Whether each word is in the path or in the line."""
        forms = PathForms(path, keep_case=self._keep_case)
        line = text if self._keep_case else typos.lower(text)

        def is_found(term: Term) -> bool:
            hit = term.match(forms)
            # Scattered letters are in nearly every path, and would hide what the line has to say.
            in_path = hit is not None and (not text or hit.score >= Tier.SCATTERED_IN_NAME)
            return in_path or term.is_in_line(line)

        return all(map(is_found, self.wanted)) and not any(map(is_found, self.unwanted))

    def _match(self, forms: PathForms) -> tuple[float, list[tuple[Term, Hit]]] | None:
        hits, total = [], 0.0
        for term in self.wanted:
            if not (hit := term.match(forms)):
                return None
            hits.append((term, hit))
            total += hit.score
        for term in self.unwanted:
            if term.match(forms):
                return None
        if len(hits) < 2:
            return total, hits
        extra = LAST_WORD_WEIGHT - 1
        score = (total + extra * hits[-1][1].score) / (len(hits) + extra)
        if self.joined and (whole := self.joined.match(forms)) and whole.score > score:
            return whole.score, [(self.joined, whole)]
        return score, hits


def boosts(frecency: Mapping[str, float], changed: Iterable[str]) -> dict[str, float]:
    found: dict[str, float] = dict.fromkeys(changed, FOR_CHANGED)
    for path, picks in frecency.items():
        found[path] = found.get(path, 0) + MOST_FOR_PICKS * (1 - math.exp(-picks / 2))
    return found
