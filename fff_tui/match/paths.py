"""Scores paths against a whole file query."""

import math
from collections.abc import Iterable, Mapping

from fff_tui.match import weights
from fff_tui.match.path_scoring import Hit, PathForms, Term, TextForms
from fff_tui.match.weights import Tier
from fff_tui.text import Span

Scored = tuple[float, int, str]  # sorts best first
Choice = list[Term]  # one of these must hold: `a | b`, or most often a single word


class FileMatcher:
    """Every word must match. Words may also be the pieces of one name, as in `tcp ipv4`."""

    def __init__(self, text: str, *, keep_case: bool = False, operators: bool = True) -> None:
        self._keep_case = keep_case
        words = text.split()
        self._choices = [
            [Term(word, keep_case=keep_case, operators=operators) for word in alternatives]
            for alternatives in (_split_at_bars(words) if operators else [[word] for word in words])
        ]
        terms = [term for choice in self._choices for term in choice]
        self.wanted = [term for term in terms if not term.negated]
        self.unwanted = [term for term in terms if term.negated]
        # The choices that only a path which holds something can meet, so an index can look for them.
        self.required = [choice for choice in self._choices if not any(term.negated for term in choice)]
        is_plain = len(words) == len(self._choices) > 1 and not any(term.is_exact for term in terms)
        self.joined = Term(" ".join(words), keep_case=keep_case, operators=False) if is_plain else None

    def rank(self, paths: Iterable[str], boosts: Mapping[str, float], near: str = "") -> list[Scored]:
        """The paths that match, unsorted. Ties go to the shorter path."""
        folders = folders_down_to(near)
        ranked = []
        for path in paths:
            if found := self._match(PathForms(path, keep_case=self._keep_case)):
                boost = min(boosts.get(path, 0) + nearness(path, folders), weights.MOST_FOR_FILE)
                ranked.append((-found[0] - boost, len(path), path))
        return ranked

    def spans(self, path: str) -> list[Span]:
        """The letters that explain the match, counted in the path's composed form."""
        forms = PathForms(path, keep_case=self._keep_case)
        hits = (self._match(forms) or (0, []))[1]
        return [(at, at + 1) for term, hit in hits for at in term.positions(forms, hit)]

    def matches_line(self, path: str, text: str) -> bool:
        """Whether each word is in the path or in the line."""
        forms = PathForms(path, keep_case=self._keep_case)
        line = TextForms(text, keep_case=self._keep_case)

        def holds(term: Term) -> bool:
            hit = term.match(forms)
            # Scattered letters are in nearly every path, and would hide what the line has to say.
            in_path = hit is not None and (not text or hit.score >= Tier.SCATTERED_IN_NAME)
            return (in_path or term.is_in_line(line)) != term.negated

        return all(any(map(holds, choice)) for choice in self._choices)

    def _match(self, forms: PathForms) -> tuple[float, list[tuple[Term, Hit]]] | None:
        hits, total = [], 0.0
        for choice in self._choices:
            best, is_met = None, False
            for term in choice:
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
        if self.joined and (whole := self.joined.match(forms)) and whole.score > score:
            return whole.score, [(self.joined, whole)]
        return score, hits


def _split_at_bars(words: list[str]) -> list[list[str]]:
    """As in fzf, a `|` that does not follow a word is a word itself."""
    choices: list[list[str]] = []
    after_bar = False
    for word in words:
        if after_bar:
            choices[-1].append(word)
            after_bar = False
        elif word == "|" and choices:
            after_bar = True
        else:
            choices.append([word])
    return choices


def boosts(frecency: Mapping[str, float], changed: Iterable[str]) -> dict[str, float]:
    found: dict[str, float] = dict.fromkeys(changed, weights.CHANGED)
    for path, picks in frecency.items():
        found[path] = found.get(path, 0) + weights.MOST_FOR_PICKS * (1 - math.exp(-picks / weights.PICKS_TO_SETTLE))
    return found


def folders_down_to(folder: str) -> list[str]:
    """`a/b` as `a/` and `a/b/`. The root has none."""
    return [f"{folder[:at]}/" for at, character in enumerate(f"{folder}/") if at and character == "/"]


def nearness(path: str, folders: list[str]) -> float:
    """What a path gains from the working directory, which is given as `folders_down_to` it."""
    if not folders or not path.startswith(folders[0]):
        return 0
    gain = weights.UNDER_WORKING_FOLDER * sum(map(path.startswith, folders)) / len(folders)
    is_directly_inside = path[: path.rfind("/") + 1] == folders[-1]
    return gain + weights.IN_WORKING_FOLDER if is_directly_inside else gain
