"""Scores the name of a definition against what was typed, and says which files could hold a match."""

import re
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from fff_tui.match import typos
from fff_tui.match.regex import escape
from fff_tui.text import Span

QUALIFIER_END = re.compile(r"(?:\s|\.|:|->|\\|(?<=\w)#)+")
KEYWORD = "async|class|const|def|#?define|enum|export|fn|func?|function|interface|module|pub|struct|trait|type|union"
# What stands around the name in `async def get(self):` or `self.get()`.
WRITTEN_NAME = re.compile(
    rf"(?:(?P<keyword>{KEYWORD}) +)*(?:\$?(?:self|this|cls)(?:\.|->|::))?(?P<name>.+?)(?:(?<=[\w?!]) ?[({{].*)?",
    re.DOTALL,
)
NAME_SEPARATORS = "_-"
WITHOUT_SEPARATORS = str.maketrans("", "", NAME_SEPARATORS)
MAX_REQUEST_LETTERS = 48  # a longer name is asked for by its start, to keep a request within the engine's limit

# Within a tier. Together they stay below 1.
COVERAGE_WEIGHT = 0.4
SAME_CASE_BONUS = 0.1
WHOLE_CONTAINER_BONUS = 0.05
ONE_TYPO_BONUS = 0.4


class NameTier(IntEnum):
    """How a name matches, worst first. A score's whole part is its tier."""

    TYPO = 1  # get_qeuryset
    JOINED_PART = 2  # getquery
    INSIDE = 3  # ueryset
    WORD = 4  # query
    START = 5  # get_q
    JOINED = 6  # getqueryset
    ANY_CASE = 7  # Get_Queryset
    EXACT = 8  # get_queryset

    @classmethod
    def of(cls, score: float) -> "NameTier":
        return cls(int(score))


class _NameHit(NamedTuple):
    tier: NameTier
    span: Span
    typo_count: int = 0


class SymbolQuery:
    """Matches definitions by name, down to the tier `least`. An empty text matches them all.

    `name` is the text without qualifiers such as `Class.`.
    """

    def __init__(self, text: str, keep_case: bool = False, least: NameTier = NameTier.TYPO) -> None:
        self._least = least
        self._fold = str if keep_case else typos.lower
        written = WRITTEN_NAME.fullmatch(text.strip())
        self.keyword: str = written["keyword"] or "" if written else ""
        parts = _parts(written["name"] if written else "") or [text.strip()]
        self._qualifiers_as_typed = parts[:-1]
        self.name = parts[-1]
        self.qualifiers = [self._fold(part) for part in parts[:-1]]
        self._folded = self._fold(self.name)
        self._joined = self._folded.translate(WITHOUT_SEPARATORS)
        self._text = text.strip()
        self._all_joined = self._fold("".join(_parts(text)) or self.name).translate(WITHOUT_SEPARATORS)

    def score(self, name: str, container: str, path: str = "") -> float | None:
        """Scores a match from 1 upward. With a path, its folders and stem count as containers."""
        if self._text == self.name:
            return self._score(self._hit(name), name)
        as_member = None
        if (hit := self._hit(name)) and (fit := self._container_fit(container, path)):
            as_member = self._score(hit._replace(tier=min(hit.tier, fit)), name)
            if as_member and fit is NameTier.EXACT:
                as_member += WHOLE_CONTAINER_BONUS
        return max(as_member or 0, self._score(self._unqualified_hit(name), name) or 0) or None

    def spans(self, name: str) -> list[Span]:
        hit = (self._unqualified_hit(name) if self._text != self.name else None) or self._hit(name)
        return [hit.span] if hit and self.name else []

    def qualifiers_after(self, path: str) -> list[str]:
        """Lists the qualifiers after those that name parts of the path. Case tells a class `Page` from a folder."""
        remaining = iter(re.split(r"[/.]", path)[:-1])
        named = list(takewhile(lambda qualifier: qualifier in remaining, self._qualifiers_as_typed))
        return self.qualifiers[len(named) :]

    def regex_for(self, tier: NameTier) -> str:
        """Builds a regex for the text that a name of this tier holds, in the case in which names are compared."""
        if tier is NameTier.TYPO:
            return typos.prefilter_regex(self._folded)
        if tier in (NameTier.JOINED, NameTier.JOINED_PART) and self._joined:
            return "[_-]*".join(map(escape, self._joined[:MAX_REQUEST_LETTERS]))
        return escape(self._folded[:MAX_REQUEST_LETTERS])

    def _score(self, hit: _NameHit | None, name: str) -> float | None:
        if hit is None or hit.tier < self._least:
            return None
        start, end = hit.span
        score = hit.tier + COVERAGE_WEIGHT * (end - start) / max(len(name), 1)
        if name[start:end] == self.name:
            score += SAME_CASE_BONUS
        if hit.typo_count == 1:
            score += ONE_TYPO_BONUS
        return score

    def _hit(self, name: str) -> _NameHit | None:
        folded = self._fold(name)
        if folded == self._folded:
            return _NameHit(NameTier.EXACT if name == self.name else NameTier.ANY_CASE, (0, len(name)))
        joined = folded.translate(WITHOUT_SEPARATORS)
        if self._joined and joined == self._joined:
            return _NameHit(NameTier.JOINED, (0, len(name)))
        if self._folded in folded:
            return _best_occurrence(self._folded, folded, name)
        if self._joined and self._joined in joined:
            return _NameHit(NameTier.JOINED_PART, _span_of_joined(self._joined, joined, name))
        if self._least is NameTier.TYPO and (located := typos.locate(self._folded, folded)):
            return _NameHit(NameTier.TYPO, located[1:], located[0])
        return None

    def _unqualified_hit(self, name: str) -> _NameHit | None:
        """Matches the whole text as one name, since `get queryset` or `log::info` only looks like `Class method`."""
        folded, text = self._fold(name), self._fold(self._text)
        if folded == text:
            return _NameHit(NameTier.EXACT if name == self._text else NameTier.ANY_CASE, (0, len(name)))
        if text in folded:
            return _best_occurrence(text, folded, name)
        joined = folded.translate(WITHOUT_SEPARATORS)
        if self._joined and self._all_joined in joined:
            tier = NameTier.JOINED if joined == self._all_joined else NameTier.JOINED_PART
            return _NameHit(tier, _span_of_joined(self._all_joined, joined, name))
        return None

    def _container_fit(self, container: str, path: str) -> NameTier | None:
        """The best tier that a member of this container can have."""
        parts, qualifiers = self._fold(container).split("."), self.qualifiers_after(path)
        for tier, fits in (
            (NameTier.EXACT, str.__eq__),
            (NameTier.START, str.startswith),
            (NameTier.INSIDE, str.__contains__),
        ):
            remaining = iter(parts)  # shared, so that the qualifiers must come in order
            if all(any(fits(part, qualifier) for part in remaining) for qualifier in qualifiers):
                return tier
        return None


def _parts(text: str) -> list[str]:
    return [part for part in QUALIFIER_END.split(text) if part]


def _best_occurrence(text: str, folded: str, name: str) -> _NameHit:
    first = start = folded.find(text)
    while start >= 0:
        if _starts_word(name, start):
            is_first_word = not name[:start].strip("_#$.")
            return _NameHit(NameTier.START if is_first_word else NameTier.WORD, (start, start + len(text)))
        start = folded.find(text, start + 1)
    return _NameHit(NameTier.INSIDE, (first, first + len(text)))


def _starts_word(name: str, at: int) -> bool:
    if at == 0 or not name[at - 1].isalnum() or not name[at].isalnum():
        return True
    # The second case is the R of HTTPResponse.
    return name[at].isupper() and (not name[at - 1].isupper() or name[at + 1 : at + 2].islower())


def _span_of_joined(text: str, joined: str, name: str) -> Span:
    positions = [index for index, character in enumerate(name) if character not in NAME_SEPARATORS]
    start = joined.find(text)
    return positions[start], positions[start + len(text) - 1] + 1
