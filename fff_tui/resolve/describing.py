"""Describes what the resolver has found, in the terms of an outline."""

import posixpath

from fff_tui.resolve.answers import Target
from fff_tui.resolve.engine import BUILT_IN
from fff_tui.resolve.rules import CALLABLE_KINDS
from fff_tui.resolve.scopes import is_declaration, name_of
from fff_tui.resolve.tree import TYPE_BODIES, Symbol, Syntax
from fff_tui.resolve.values import Bound, Meaning, Outside
from fff_tui.syntax.nesting import AS_MEMBER
from fff_tui.syntax.outline import Definition, SymbolKind

KINDS = {kind.value: kind for kind in SymbolKind} | {"type_parameter": SymbolKind.TYPE}


def definition_of(symbol: Symbol) -> Definition:
    name, binder, lines = symbol.name, symbol.binder, symbol.name.file.lines
    is_added = binder.has("owner")  # to a type that is defined elsewhere
    kind = KINDS.get(symbol.kind, SymbolKind.VARIABLE)
    if is_added or symbol.scope.label in TYPE_BODIES:
        kind = AS_MEMBER.get(kind, kind)
    around = [*([binder] if is_added else []), symbol.scope, *symbol.scope.scopes()]
    names = [found.text for scope in around for found in _names_of_scope(scope, is_own=scope is binder)]
    text = name.text.partition("\n")[0].removeprefix(":")  # as in Ruby's `attr_reader :name`
    line, start = lines.place(name.start + name.text.startswith(":"))
    return Definition(
        text,
        kind,
        container=".".join(reversed(names)),
        line=line,
        start=start,
        end=start + len(text),
        last_line=max(line, lines.line(binder.node.end_byte - 1)),
        depth=0,
        is_declaration=is_declaration(symbol),
        is_local=symbol.scope.label in CALLABLE_KINDS,
    )


def _names_of_scope(scope: Syntax, *, is_own: bool) -> list[Syntax]:
    """Lists the scope's name and then its owner's."""
    owner = scope.one("owner")
    symbol = None if is_own else _symbol_of_scope(scope)
    return [each for each in (symbol and symbol.name, owner and name_of(owner)) if each]


def _symbol_of_scope(scope: Syntax) -> Symbol | None:
    """A function without a name goes by that of the variable which holds it."""
    if not (scope.label in CALLABLE_KINDS or scope.label in TYPE_BODIES or scope.label == "module"):
        return None
    holder = scope if scope.has("name") or scope.has("pattern") else scope.roles.get("value")
    name = holder.one("name") or holder.one("pattern") if holder else None
    while name and not name.symbol and name.label != "tuple":
        name = name.one("pattern")
    return name.symbol if name else None


def enclosing_symbol(name: Syntax) -> Symbol | None:
    named = [symbol for scope in name.scopes() if (symbol := _symbol_of_scope(scope)) and symbol.name is not name]
    return next((each for each in named if each.kind != "variable" or not each.scope.parent), next(iter(named), None))


def target_named(name: Syntax) -> Target:
    if name.symbol:
        return Target(name.file.path, definition_of(name.symbol))
    line, start = name.file.lines.place(name.start)
    definition = Definition(name.text, SymbolKind.EXTENSION, "", line, start, start + len(name.text), line, 0, False)
    return Target(name.file.path, definition)


def origin_of(meaning: Meaning) -> str:
    if isinstance(meaning, Outside):
        return meaning.origin
    return BUILT_IN if isinstance(meaning, Bound) and meaning.symbol.name.file.is_library else ""


def stem_of(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
