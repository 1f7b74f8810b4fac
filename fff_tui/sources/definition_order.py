"""The order of definitions: by how their names match, their use to the reader, and where a name is used."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.match import weights
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.symbol_names import QUALIFIER_END, WITHOUT_SEPARATORS, NameTier, SymbolQuery
from fff_tui.match.weights import Signals
from fff_tui.sources.file_order import FileOrder
from fff_tui.sources.listing import Ranking
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row
from fff_tui.sources.scan import Tally
from fff_tui.syntax.imports import may_import
from fff_tui.syntax.languages import CPP, MAKE, SCSS, C, family_of, language_of
from fff_tui.syntax.outline import (
    CALLABLES,
    KEYS,
    MEMBERS,
    TYPES,
    Definition,
    Import,
    Outline,
    SymbolKind,
    Unparsed,
)

if TYPE_CHECKING:
    from fff_tui.sources.names import Name

OWN_OBJECT = frozenset({"self", "this", "cls", "Self", "static"})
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
TIER_NAMES = {
    NameTier.ANY_CASE: "whole name",
    NameTier.JOINED: "name without separators",
    NameTier.START: "start of the name",
    NameTier.WORD: "word in the name",
    NameTier.INSIDE: "inside the name",
    NameTier.JOINED_PART: "inside the name, without separators",
    NameTier.TYPO: "typo",
}
MINOR_KINDS = frozenset({SymbolKind.MODULE, SymbolKind.VARIABLE, SymbolKind.FIELD})


class NameOrigin:
    """A name that was not resolved, at its place of use. `name` is its word, or what that is an alias of."""

    def __init__(self, root: Path, name: "Name", text: str, outline: Outline) -> None:
        parts, known = [part for part in QUALIFIER_END.split(text) if part] or [text], name.resolution
        self.path = name.origin
        self._root = root
        self._language = language_of(root / name.origin)
        self._known = known
        self._qualifier = known.receiver or (parts[-2].lstrip("$") if len(parts) > 1 else "")
        self._imports = outline.imports
        self._naming = [] if self._qualifier else outline.imports_of(name.word)
        imported = (entry.name for entry in self._naming if entry.name.isidentifier() and entry.name != "default")
        self.name = next(imported, name.word)
        self._modules = outline.imports_of(self._qualifier) if self._qualifier else []
        scopes = outline.scopes_at(name.place.line) if name.place else []
        self._enclosing = {scope.container for scope in scopes} | {
            f"{scope.container}.{scope.name}".lstrip(".") for scope in scopes
        }
        self._enclosing.discard("")

    @classmethod
    async def of(cls, project: Project, name: "Name", text: str) -> "NameOrigin":
        outline = Outline()
        with suppress(Unparsed):
            outline = (await project.parsers.outline(project.root.path / name.origin)).without_labels()
        return cls(project.root.path, name, text, outline)

    def can_reach(self, path: str, definition: Definition) -> bool:
        is_in_program = self._language and self._language.is_code and not self._language.is_markup
        if is_in_program and language_of(path) in (MAKE, SCSS):
            return False
        if path == self.path or not self._known.is_free or may_import(self._naming, self.path, path):
            return True
        return not definition.is_local and definition.kind not in MEMBERS

    def nearness(self, path: str) -> float:
        """Scores a file by how near its path is to the origin's."""
        own, other = self.path.split("/")[:-1], path.split("/")[:-1]
        shared = len(posixpath.commonprefix([own, other]))
        worth = weights.SAME_FOLDER * (shared + 1) / (max(len(own), len(other)) + 1)
        is_akin = family_of(language_of(f"{self._root}/{path}")) == family_of(self._language)
        return worth + weights.SAME_LANGUAGE if is_akin else worth

    def closeness(self, path: str, definition: Definition) -> float:
        worth = self.nearness(path)
        if definition.is_declaration and language_of(path) in (C, CPP):
            return worth  # an included prototype is only the way to the function
        if self._is_named_by_qualifier(path, definition):
            worth += weights.NAMED_BY_QUALIFIER
        if self._known.is_member and definition.kind not in MEMBERS and not self._modules:
            worth += weights.NO_MEMBER
        if self._known.is_called and definition.kind in MINOR_KINDS:
            worth += weights.NOT_CALLABLE
        may_be_own = not (self._qualifier or self._known.is_member) or self._qualifier in OWN_OBJECT
        is_near = path == self.path or posixpath.dirname(path) == posixpath.dirname(self.path)
        if may_be_own and is_near and not self._naming and definition.container in self._enclosing:
            worth += weights.IN_ENCLOSING_CLASS
        is_member = definition.kind in MEMBERS
        if path == self.path:
            is_out_of_reach = is_member and not self._qualifier
            return worth + (weights.OTHER_CLASS_IN_SAME_FILE if is_out_of_reach else weights.IN_SAME_FILE)
        if not is_member and may_import(self._naming, self.path, path):
            return worth + weights.IMPORTED_BY_NAME
        return worth + weights.IMPORTED if may_import(self._imports, self.path, path) else worth

    def _is_named_by_qualifier(self, path: str, definition: Definition) -> bool:
        if not self._qualifier or self._qualifier in OWN_OBJECT:
            return False
        if definition.container:
            names = {self._qualifier, *(entry.name for entry in self._modules)}
            return _squashed(definition.container.rpartition(".")[2]) in map(_squashed, names)
        # A qualifier that no import binds may still be the end of a module's name, as in Go.
        return may_import(self._modules or [Import(self._qualifier)], self.path, path)


def _squashed(name: str) -> str:
    """Drops case and separators, since a variable is often named after its class."""
    return name.lower().translate(WITHOUT_SEPARATORS)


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


def merit(definition: Definition, score: float) -> tuple[NameTier, Signals]:
    """Returns what a definition is worth, wherever it is. `score` is that of its name."""
    tier = NameTier.of(score)
    signals = {
        "fit of the name": weights.NAME_FIT * (score - tier),
        definition.kind: KIND_WEIGHTS.get(definition.kind, 0),
    }
    if tier is NameTier.EXACT:
        signals["same case"] = weights.VALUE_AS_TYPED if definition.kind in MINOR_KINDS else weights.AS_TYPED
        if definition.name != definition.name.lower():
            signals["same capitals"] = weights.CAPITAL_AS_TYPED
    elif tier < NameTier.ANY_CASE and definition.name.startswith("_"):
        signals["private"] = weights.PRIVATE
    if definition.is_declaration:
        signals["declaration"] = weights.DECLARATION
    if definition.kind in KEYS:
        signals["nested"] = weights.PER_KEY_LEVEL * definition.depth
    return min(tier, NameTier.ANY_CASE), signals


class DefinitionOrder:
    def __init__(self, files: FileOrder, query: SymbolQuery, origin: NameOrigin | None = None) -> None:
        self._files = files
        self._query = query
        self._origin = origin

    def likelihood(self, path: str) -> float:
        """Scores a file before it is parsed. The highest are parsed first."""
        nearness = self._origin.nearness(path) if self._origin else 0
        return sum(self._file_signals(path, None).values()) + nearness

    def rank(self, path: str, tally: Tally, rows: list[Row]) -> list[RankedDefinition]:
        file_worth, ranked = sum(self._file_signals(path, tally).values()), []
        for row in rows:
            tier, signals = self._own_signals(row)
            ranked.append(RankedDefinition(-tier, -file_worth - sum(signals.values()), path, row.line, row.start, row))
        return ranked

    def ranking(self, row: Row, tally: Tally) -> Ranking:
        tier, signals = self._own_signals(row)
        return Ranking(TIER_NAMES[tier], signals | self._file_signals(row.path, tally))

    def is_convincing(self, ranked: RankedDefinition) -> bool:
        """Whether it is unlikely to be beaten by a definition that does not look like one."""
        definition = ranked.row.definition
        assert definition
        if self._origin and ranked.path == self._origin.path and not definition.is_declaration:
            return True
        if definition.kind not in KEYWORD_KINDS.get(self._query.keyword, SymbolKind):
            return False
        is_real = not definition.is_declaration and definition.kind not in MINOR_KINDS
        is_source = role_of(ranked.path) is Role.SOURCE and ranked.penalty < 0 and not _is_outside_code(ranked.path)
        return ranked.tier is NameTier.ANY_CASE and is_real and is_source

    def _own_signals(self, row: Row) -> tuple[NameTier, Signals]:
        definition = row.definition
        assert definition
        score = self._query.score(definition.name, definition.container, row.path)
        tier, signals = merit(definition, score or NameTier.TYPO)
        if self._query.qualifiers and score != self._query.score(definition.name, definition.container):
            signals["qualified by its path"] = weights.QUALIFIED_BY_PATH
        if definition.kind in KEYWORD_KINDS.get(self._query.keyword, ()):
            signals["kind as typed"] = weights.KIND_AS_TYPED
        if definition.is_declaration and language_of(row.path) in (C, CPP):
            signals["prototype"] = weights.PROTOTYPE
        if PUBLIC.match(row.text):
            signals["public"] = weights.PUBLIC
        if self._origin:
            signals["near the use"] = self._origin.closeness(row.path, definition)
        return tier, signals

    def _file_signals(self, path: str, tally: Tally | None) -> Signals:
        return self._files.signals(path, tally) | {
            "deep folder": weights.PER_FOLDER * path.count("/"),
            "outside the source": weights.OUTSIDE_SOURCES * (self._files.role(path, tally) is not Role.SOURCE),
            "not code": weights.OUTSIDE_CODE * _is_outside_code(path),
            "header": weights.IN_HEADER * path.endswith(HEADERS),
        }


def _is_outside_code(path: str) -> bool:
    return bool((language := language_of(path)) and not language.is_code)
