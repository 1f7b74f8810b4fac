"""The source of a name's definition: the one that it resolves to, or else a guess by its spelling."""

import asyncio
import re
from dataclasses import replace

from fff_tui.match.file_roles import role_of
from fff_tui.query.filters import option_filters
from fff_tui.query.options import Mode
from fff_tui.query.parsing import Query
from fff_tui.resolve.answers import Target
from fff_tui.sources.definition_order import NameOrigin
from fff_tui.sources.listing import ONE_OF_THESE, Fixed, Listing, Outdated, Search, SearchContext, Wrapper, prompting
from fff_tui.sources.names import Name, resolved_name, rows_of
from fff_tui.sources.rows import Row
from fff_tui.sources.scope import Scope
from fff_tui.sources.symbols import SymbolSearch
from fff_tui.syntax.languages import is_code, language_of
from fff_tui.syntax.outline import CALLABLES, SymbolKind

BY_NAME = "by name"
OVER_BUDGET = "by name: too much to read"
SETTINGS_FILES = ("package.json", "config.json", "Cargo.toml", "go.mod")  # they say where modules are


async def begin(context: SearchContext) -> Search:
    if not (text := context.request.text.strip()):
        return prompting(context, "Type a name.")
    name = await resolved_name(context)
    resolution, targets = name.resolution, name.resolution.targets
    if resolution.outside:
        listing = replace(context.blank(), outside=resolution.outside, total=0)
    elif targets and not _are_prototypes(targets):
        in_order = sorted(targets, key=lambda target: role_of(target.path))
        rows = await asyncio.to_thread(rows_of, context, in_order, is_resolved=len(targets) == 1)
        listing = replace(context.blank().with_rows(rows), notes=("resolved" if len(rows) == 1 else ONE_OF_THESE,))
    else:
        query = Query(Mode.SYMBOLS, text, option_filters(context.request.options))
        origin = await NameOrigin.of(context.project, name, text)
        is_function = bool(targets) and targets[0].definition.kind in CALLABLES
        search = SymbolSearch(
            context, query, await Scope.of(context, query, is_typed=False), origin, only_shaped=is_function
        )
        return ByName(context, search, name, await asyncio.to_thread(rows_of, context, targets, is_resolved=True))
    return Fixed(context, listing, is_outdated_by=may_change_meanings)


def may_change_meanings(paths: set[str]) -> bool:
    return any(is_code(path) or path.endswith(SETTINGS_FILES) for path in paths)


class ByName(Wrapper):
    """Lists every definition that is spelt so, and says that. For a prototype, it does what a linker would."""

    def __init__(self, context: SearchContext, inner: Search, name: Name, prototypes: list[Row]) -> None:
        super().__init__(context, inner)
        self._name = name
        self._prototypes = prototypes

    def listing(self) -> Listing:
        assert isinstance(self._inner, SymbolSearch)
        inner, rows = self._inner.listing(), self._inner.rows()
        if self._prototypes and inner.total is not None and not inner.gaps.cut:
            linked = [row for row in rows if self._can_define(row)] or self._prototypes[:1]
            if len(linked) == 1:
                return replace(inner.with_rows([replace(linked[0], is_resolved=True)]), notes=("resolved",))
        note = OVER_BUDGET if self._name.resolution.is_over_budget else BY_NAME
        guesses = inner.with_rows(replace(row, is_resolved=False) for row in rows)
        is_open = bool(self._prototypes) and inner.total is None  # it may yet turn out to be resolved
        return replace(
            guesses,
            total=inner.total,
            notes=(*inner.notes, *([] if is_open else [note])),
            is_by_name=not is_open,
            settled=0 if is_open else inner.settled,
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        if self._name.origin in paths or (self._prototypes and may_change_meanings(paths)):
            raise Outdated
        resolution = (await resolved_name(self.context)).resolution if may_change_meanings(paths) else None
        if resolution and resolution != self._name.resolution:
            raise Outdated
        return await self._inner.apply_changes(paths)

    def _can_define(self, row: Row) -> bool:
        found, declared = row.definition, self._prototypes[0].definition
        assert found
        assert declared
        language = language_of(row.path)
        if found.is_declaration or found.kind is SymbolKind.MACRO or not (language and language.has_preprocessor):
            return False
        is_private = re.match(r"\s*static\b", row.text) and row.path != self._name.origin
        is_member = declared.kind in (SymbolKind.METHOD, SymbolKind.FIELD)
        owners = [each.container.rpartition(".")[2] for each in (found, declared)]
        is_alike = owners[0] == owners[1] if is_member else found.kind not in (SymbolKind.METHOD, SymbolKind.FIELD)
        return is_alike and not is_private and found.kind not in (SymbolKind.STRUCT, SymbolKind.TYPE, SymbolKind.ENUM)


def _are_prototypes(targets: tuple[Target, ...]) -> bool:
    """In C and C++, a name resolves to a declaration, and its definition may be in any file."""
    languages = (language_of(target.path) for target in targets)
    is_c = all(language and language.has_preprocessor for language in languages)
    return is_c and all(target.definition.is_declaration for target in targets)
