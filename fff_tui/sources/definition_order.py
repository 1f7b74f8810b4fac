"""The order of definitions: by how their names match, then by their use to the reader."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fff_tui.match import weights
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.symbol_names import NameTier, SymbolQuery
from fff_tui.sources.file_order import FileOrder
from fff_tui.sources.origin import NameOrigin
from fff_tui.sources.rows import Row
from fff_tui.sources.scan import Tally
from fff_tui.syntax.languages import CPP, C, language_of
from fff_tui.syntax.outline import CALLABLES, TYPES, Definition, SymbolKind

HEADERS = (".h", ".hh", ".hpp", ".hxx")
PUBLIC = re.compile(r"\s*(?:pub|public|export) ")
KIND_WEIGHTS = dict.fromkeys(TYPES, weights.TYPE_DEFINITION) | {
    SymbolKind.CONSTRUCTOR: weights.CONSTRUCTOR,
    SymbolKind.METHOD: weights.MEMBER,
    SymbolKind.ENUMERATOR: weights.MEMBER,
    SymbolKind.MODULE: weights.MODULE,
    SymbolKind.VARIABLE: weights.VARIABLE,
    SymbolKind.FIELD: weights.FIELD,
}
KEYWORD_KINDS = {
    **dict.fromkeys(("class", "enum", "interface", "struct", "trait", "type", "union"), TYPES),
    **dict.fromkeys(("def", "fn", "fun", "func", "function"), CALLABLES),
}
MINOR_KINDS = frozenset({SymbolKind.MODULE, SymbolKind.VARIABLE, SymbolKind.FIELD})


class RankedDefinition(NamedTuple):
    """Sorts best first."""

    negated_tier: int  # a whole name is of one tier in any case
    penalty: float
    path: str
    line: int
    start: int
    row: Row

    @property
    def tier(self) -> NameTier:
        return NameTier(-self.negated_tier)


def merit(definition: Definition, score: float) -> tuple[NameTier, float]:
    """Returns what a definition is worth, wherever it is. `score` is that of its name."""
    tier = NameTier.of(score)
    worth = weights.NAME_FIT * (score - tier) + KIND_WEIGHTS.get(definition.kind, 0)
    if tier is NameTier.EXACT:
        worth += weights.VALUE_AS_TYPED if definition.kind in MINOR_KINDS else weights.AS_TYPED
        if definition.name != definition.name.lower():
            worth += weights.CAPITAL_AS_TYPED
    elif tier < NameTier.ANY_CASE and definition.name.startswith("_"):
        worth += weights.PRIVATE
    if definition.is_declaration:
        worth += weights.DECLARATION
    return min(tier, NameTier.ANY_CASE), worth


class DefinitionOrder:
    def __init__(self, files: FileOrder, query: SymbolQuery, origin: NameOrigin | None = None) -> None:
        self._files = files
        self._query = query
        self._origin = origin

    async def learn(self, tallies: Mapping[str, Tally]) -> None:
        """Asks Git what `.gitattributes` files say of these."""
        await self._files.rank_all(tallies)

    def likelihood(self, path: str) -> float:
        """Scores a file before it is parsed. The highest are parsed first."""
        nearness = self._origin.nearness(path) if self._origin else 0
        return self._file_worth(path, None) + nearness

    def admits(self, path: str, definition: Definition) -> bool:
        return not self._origin or self._origin.can_reach(path, definition)

    def rank(self, path: str, tally: Tally, rows: list[Row]) -> list[RankedDefinition]:
        file_worth, ranked = self._file_worth(path, tally), []
        for row in rows:
            definition = row.definition
            assert definition
            score = self._query.score(definition.name, definition.container, path)
            tier, worth = merit(definition, score or NameTier.TYPO)
            if self._query.qualifiers and score != self._query.score(definition.name, definition.container):
                worth += weights.QUALIFIED_BY_PATH
            if definition.kind in KEYWORD_KINDS.get(self._query.keyword, ()):
                worth += weights.KIND_AS_TYPED
            if definition.is_declaration and language_of(path) in (C, CPP):
                worth += weights.PROTOTYPE
            if PUBLIC.match(row.text):
                worth += weights.PUBLIC
            if self._origin:
                worth += self._origin.closeness(path, definition)
            ranked.append(RankedDefinition(-tier, -file_worth - worth, path, row.line, row.start, row))
        return ranked

    def is_convincing(self, ranked: RankedDefinition) -> bool:
        """Whether it is unlikely to be beaten by a definition that does not look like one."""
        definition = ranked.row.definition
        assert definition
        if self._origin and ranked.path == self._origin.path and not definition.is_declaration:
            return True
        if definition.kind not in KEYWORD_KINDS.get(self._query.keyword, SymbolKind):
            return False
        is_real = not definition.is_declaration and definition.kind not in MINOR_KINDS
        is_source = role_of(ranked.path) is Role.SOURCE and ranked.penalty < 0
        return ranked.tier is NameTier.ANY_CASE and is_real and is_source

    def _file_worth(self, path: str, tally: Tally | None) -> float:
        worth = weights.PER_FOLDER * path.count("/") - self._files.rank(path, tally).penalty
        if self._files.role(path, tally) is not Role.SOURCE:
            worth += weights.OUTSIDE_SOURCES
        return worth + weights.IN_HEADER if path.endswith(HEADERS) else worth
