"""Answers the questions that the app asks: what a name means, who uses a definition, and what implements it."""

import posixpath
import re
from collections.abc import Iterator

from fff_tui.resolve.answers import Bearing, Occurrence, Place, Resolution, Survey, Target
from fff_tui.resolve.calls import Calls, call_of, parameters_of, type_name
from fff_tui.resolve.lookup import BUILT_IN, is_declaration, name_of
from fff_tui.resolve.members import declared_in
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS, DATA_KINDS
from fff_tui.resolve.tree import TYPE_BODIES, SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Bound, Meaning, Module, Outside, OverBudget, Type
from fff_tui.syntax.languages import names_in
from fff_tui.syntax.nesting import decoded
from fff_tui.syntax.outline import Definition, SymbolKind

KINDS = {kind.value: kind for kind in SymbolKind} | {"type_parameter": SymbolKind.TYPE}
AS_MEMBER = {SymbolKind.FUNCTION: SymbolKind.METHOD, SymbolKind.VARIABLE: SymbolKind.FIELD}
GIVING_UP = (OverBudget, RecursionError)


class Questions(Calls):
    def name_at(self, place: Place) -> Syntax | None:
        """Returns the token at a place, which may be a comment or a string."""
        for file in self.files([place.path]):
            if (at := file.lines.position(place.line, place.column)) is not None:
                return file.at(at, at + 1)
        return None

    def definition(self, place: Place, *, goes_on: bool = False) -> Resolution:
        """With `goes_on`, a name that is defined there as a member of something leads to that member."""
        try:
            name = self.name_at(place)
            return self._resolution(name, goes_on) if name and _is_name(name) else Resolution()
        except GIVING_UP:
            return Resolution(is_over_budget=True)

    def uses(self, path: str, word: str, places: tuple[Place, ...]) -> Survey:
        """Says of each occurrence of a word how it bears on the definitions at some places."""
        file, targets = next(self.files([path])), self._symbols_at(places)
        related = Related(self, targets)
        occurrences: list[Occurrence] = []
        other_words: list[str] = []
        is_over_budget = False
        for start, end in file.offsets(word):
            line, column = file.lines.place(start)
            self.renew_budget()
            try:
                name = file.at(start, end)
                is_name = _is_name(name) and name.node.byte_range == (start, end)
                bearing = related.bearing_of(name) if is_name else related.bearing_of_text(name)
                within = _within(name) if bearing <= Bearing.POSSIBLE else None
                other_words += related.aliases_at(name, bearing)
            except GIVING_UP:
                bearing, within, is_over_budget = Bearing.POSSIBLE, None, True
            occurrences.append(Occurrence(line, column, column + len(word), bearing, within and definition_of(within)))
        other_words += related.stems_of_default_exports(file)
        return Survey(tuple(occurrences), (), tuple(dict.fromkeys(other_words)), is_over_budget)

    def implementations(self, path: str, word: str, places: tuple[Place, ...]) -> Survey:
        """Finds, where a word occurs, the subtypes or overrides of some definitions, and what they override."""
        file, related = next(self.files([path])), Related(self, self._symbols_at(places))
        found: dict[Syntax, Bearing] = {}
        other_words, is_over_budget = related.required_methods()[:1], False
        for name in file.names(word):
            self.renew_budget()
            try:
                if name.symbol and (bearing := related.bearing_of(name)) in (Bearing.BASE, Bearing.IMPLEMENTATION):
                    found[name] = bearing
                elif name.symbol and name.symbol.kind in ("import", "export"):
                    other_words += related.aliases_at(name, related.bearing_of(name))
                for subtype in related.subtypes_at(name):
                    found[subtype] = Bearing.IMPLEMENTATION
                    other_words += [subtype.text] if subtype.symbol else []
            except GIVING_UP:
                is_over_budget = True
        relatives = tuple((bearing, _target_named(name)) for name, bearing in found.items())
        return Survey((), relatives, tuple(dict.fromkeys(other_words)), is_over_budget)

    def overridden(self, symbol: Symbol) -> list[Symbol]:
        """Lists the members of supertypes that a member overrides or implements."""
        rules, name = symbol.name.file.rules, symbol.name.text
        if symbol.kind == "constructor" or (symbol.kind != "function" and rules.root_type):  # such a field only hides
            return []
        if symbol.scope.label == "extension":
            bases = [value for each in symbol.scope.all("base") for value in self.instances(each)]
        else:
            bases = [base for owner in self.owners(symbol) for base in self.lineage(owner)]
        types = (each for each in bases if isinstance(each, Type) and not each.node.file.is_library)
        members = [each for base in types for each in self.own_members(base, name, ANYTHING) if isinstance(each, Bound)]
        if rules.has_overloads and not (rules.takes_first_overload or rules.has_extensions):
            members = [each for each in members if _are_alike(self.signature(each), self.signature(Bound(symbol)))]
        return [each.symbol for each in members if each.symbol.name is not symbol.name]

    def satisfies(self, of: Type, interface: Type) -> bool:
        """Says whether a type has all the methods of an interface, each with as many parameters."""
        for method in self.methods_of(interface):
            own = (each for each in self.member(of, method.name.text, ANYTHING) if isinstance(each, Bound))
            if not any(len(parameters_of(each.symbol.binder)) == len(parameters_of(method.binder)) for each in own):
                return False
        return True

    def methods_of(self, interface: Type) -> list[Symbol]:
        bodies = (each.node for each in (interface, *self.lineage(interface)) if isinstance(each, Type))
        return [each for body in bodies for each in declared_in(body) if each.kind == "function"]

    def _symbols_at(self, places: tuple[Place, ...]) -> list[Symbol]:
        return [name.symbol for place in places if (name := self.name_at(place)) and name.symbol]

    def _member_behind(self, name: Syntax) -> list[Meaning] | None:
        """Returns the member that `{ size } = box` takes, or the trait's item that an `impl` fills in."""
        if not (symbol := name.symbol) or symbol.kind in ("field", "import", "type_parameter"):
            return None
        if symbol.scope.label == "extension" and name.file.rules.parent_module and (trait := symbol.scope.one("base")):
            return self.member_of_any(self.instances(trait), name.text, ANYTHING) or None
        return self.as_key(name)

    def _resolution(self, name: Syntax, goes_on: bool) -> Resolution:
        behind, access = self._member_behind(name) if goes_on else None, name.roles.get("property")
        meanings = self.meanings(name) if behind is None else behind
        targets = tuple(dict.fromkeys(target for each in meanings for target in self._targets(each)))
        receiver = access.one("object") if access else None
        resolution = Resolution(
            targets,
            name=_original_name(meanings) or name.text,
            is_member=bool(receiver),
            is_called=call_of(name) is not None,
            is_free=not (receiver or name.file.language.has_implicit_this or {"key", "keyword"} & name.roles.keys()),
        )
        if targets:
            return resolution
        origins = [_origin_of(each) for each in meanings]
        if origins and all(origins):
            return resolution._replace(outside=origins[0])
        if receiver:
            written = name_of(receiver)
            names = [*map(type_name, self.values(receiver)), written.text if written else ""]
            return resolution._replace(receiver=next(filter(None, names), ""))
        return resolution

    def _targets(self, meaning: Meaning) -> Iterator[Target]:
        if isinstance(meaning, Bound):
            symbol = meaning.symbol
            modules = self.value_of(meaning) if symbol.kind == "module" and not symbol.binder.is_scope else []
            if modules and isinstance(modules[0], Module):
                yield from self._targets(modules[0])
            elif symbol.kind != "import" and not symbol.name.file.is_library:
                yield Target(symbol.name.file.path, definition_of(symbol))
        elif isinstance(meaning, Module) and meaning.block and (name := meaning.block.one("name")):
            yield _target_named(name)
        elif isinstance(meaning, Module) and (paths := [path for path in meaning.paths if not path.endswith("/")]):
            folder = posixpath.basename(posixpath.dirname(paths[0]))
            path = next((each for each in paths if _stem(each) in ("doc", folder)), paths[0])
            is_folder = len(paths) > 1 or _stem(path) in ("__init__", "index", "mod")
            yield Target(
                path, Definition(folder if is_folder else _stem(path), SymbolKind.MODULE, "", 1, 0, 0, 1, 0, False)
            )


class Related:
    """Some definitions, and how other names bear on them."""

    def __init__(self, questions: Questions, targets: list[Symbol]) -> None:
        self._questions = questions
        self._targets = targets
        self._names = {each.name for each in targets}
        self._names |= {each.name for target in targets for each in self._declarations(target)}
        self._bases = {each.name for target in targets for each in questions.overridden(target)}
        self._owners = [owner for target in targets for owner in questions.owners(target)]
        self._types = [Type(each.binder) for each in targets if each.binder.label in TYPE_BODIES]

    def bearing_of(self, name: Syntax) -> Bearing:
        meanings = self._questions.meanings(name) if self._targets else []
        symbols = [each.symbol for each in meanings if isinstance(each, Bound) and each.symbol.kind != "import"]
        own = name.symbol
        keys = self._questions.as_key(name) if own and own.kind != "field" else None  # as in `{ size } = box`
        if any(isinstance(each, Bound) and self._is_target(each.symbol) for each in keys or ()):
            return Bearing.USE
        if own and own.kind not in ("import", "export") and (name in self._names or own in symbols):
            return self._bearing_of_definition(own)
        if any(map(self._is_target, symbols)):
            is_one_of_overloads = (
                len({each.scope for each in symbols}) < len(symbols) and symbols[0].kind in CALLABLE_KINDS
            )
            return Bearing.POSSIBLE if is_one_of_overloads else Bearing.USE
        if any(map(self._is_base, symbols)) and self._may_reach(name):
            return Bearing.USE_OF_BASE
        if any(self._is_override(each) for each in symbols):
            return Bearing.USE_OF_OVERRIDE
        if meanings and all(map(_origin_of, meanings)):
            return self._bearing_of_outside(name)
        is_unknown = not symbols and all(isinstance(each, Bound) for each in meanings)
        return Bearing.POSSIBLE if is_unknown and self._could_mean(name) else Bearing.OTHER

    def bearing_of_text(self, node: Syntax) -> Bearing:
        """What the grammar leaves unread, as it does the body of a C macro, may still be code."""
        if any(each.label == "text" for each in (node, *node.ancestors())):
            return Bearing.PROSE
        is_word = re.fullmatch(r"\W?[\w$]+\W?", node.text)  # a keyword, or another name such as `$size`
        return Bearing.OTHER if is_word or any(map(_is_local, self._targets)) else Bearing.POSSIBLE

    def aliases_at(self, name: Syntax, bearing: Bearing) -> list[str]:
        """Lists the other names that an import or an export gives the definitions."""
        if clause := name.roles.get("imported") or name.roles.get("written"):
            renamed = bearing is Bearing.USE and "name" not in name.roles
            return [each.text for each in clause.all("name")] if renamed else []
        statement = name.roles.get("source")  # a default import, whose name is up to the importer
        clauses = (clause for clause in statement.children()) if statement and name.file.rules.needs_export else ()
        names = [
            each for clause in (statement, *clauses) if clause for each in clause.all("name") + clause.all("pattern")
        ]
        return [each.text for each in names if each.symbol and self.bearing_of(each) is Bearing.USE]

    def stems_of_default_exports(self, file: SourceFile) -> list[str]:
        """A file that imports a default need not spell its name, but it does spell the module's."""
        exports = (
            [each for word in ("default", "exports") for each in file.symbols(word)] if file.rules.needs_export else []
        )
        if not any(each.kind == "export" and self.bearing_of(each.name) is Bearing.USE for each in exports):
            return []
        stem = _stem(file.path)
        return [posixpath.basename(posixpath.dirname(file.path)) if stem == "index" else stem]

    def required_methods(self) -> list[str]:
        """Lists the names by which to find the types that implement an interface without saying so."""
        interfaces = (
            each for each in self._types if each.node.label == "interface" and each.node.file.rules.is_structural
        )
        names = (method.name.text for each in interfaces for method in self._questions.methods_of(each))
        return sorted(names, key=len, reverse=True)

    def subtypes_at(self, name: Syntax) -> Iterator[Syntax]:
        """Yields the name of the type that inherits from the definitions through this name, or has this method."""
        questions = self._questions
        if name.symbol and name.symbol.binder.has("owner") and name.text in self.required_methods():
            for owner in questions.owners(name.symbol):
                if any(questions.satisfies(owner, each) for each in self._types):
                    yield from owner.node.all("name")
        block = next(name.scopes())
        extended = block.one("owner") if block.label == "extension" else None
        if extended and name_of(extended) is name and self.bearing_of(name) is Bearing.USE:
            yield name
        node: Syntax | None = name
        while node and "base" not in node.roles:
            node = node.roles.get("inner") or node.roles.get("generic")
        heir = node.roles["base"] if node else None
        if not (node and heir and heir.label in TYPE_BODIES) or "literal" in heir.settings:
            return
        bases = [each for each in questions.instances(node) if isinstance(each, Type)]
        ancestors = {each.node for base in bases for each in (base, *questions.lineage(base)) if isinstance(each, Type)}
        if heir.label == "extension":  # a type's other traits are no supertypes of this one
            ancestors = {base.node for base in bases}
        if any(each.node in ancestors for each in self._types):
            heir = heir.roles.get("base", heir) if not heir.has("name") and heir.file.rules.is_structural else heir
            extended = heir.one("owner")
            yield heir.one("name") or (extended and name_of(extended)) or name

    def _bearing_of_definition(self, symbol: Symbol) -> Bearing:
        if self._is_target(symbol):
            return Bearing.DEFINITION
        if self._is_base(symbol):
            return Bearing.BASE
        return Bearing.IMPLEMENTATION if self._is_override(symbol) else Bearing.OTHER

    def _bearing_of_outside(self, name: Syntax) -> Bearing:
        """A method that is declared outside the repository may still be one that the definition implements."""
        questions, rules, access = self._questions, name.file.rules, name.roles.get("property")
        receiver = access.one("object") if access else None
        if not (receiver and self._owners and self._targets[0].kind == "function"):
            return Bearing.OTHER
        types = set(map(type_name, questions.values(receiver))) - {""}
        bases = {type_name(each) for owner in self._owners for each in questions.lineage(owner)} | {rules.root_type}
        if types & bases:
            return Bearing.USE_OF_BASE
        is_ours = any(isinstance(each, Type) for each in questions.values(receiver))
        return Bearing.POSSIBLE if rules.is_structural and (types or is_ours) else Bearing.OTHER

    def _is_override(self, symbol: Symbol) -> bool:
        questions = self._questions
        interfaces = [each for each in self._owners if _is_open_interface(each)]
        pairs = (
            (owner, each) for each in interfaces for owner in questions.owners(symbol) if not _is_open_interface(owner)
        )
        is_inherited = bool(self._owners) and any(each.name in self._names for each in questions.overridden(symbol))
        return is_inherited or any(questions.satisfies(*pair) for pair in pairs)

    def _is_target(self, symbol: Symbol) -> bool:
        is_constructor = symbol.kind == "constructor" and symbol.scope.one("name") in self._names
        return symbol.name in self._names or is_constructor

    def _is_base(self, symbol: Symbol) -> bool:
        interfaces = [each for each in self._questions.owners(symbol) if _is_open_interface(each)]
        pairs = ((owner, each) for each in interfaces for owner in self._owners if not _is_open_interface(owner))
        return symbol.name in self._bases or any(self._questions.satisfies(*pair) for pair in pairs)

    def _may_reach(self, name: Syntax) -> bool:
        """A call of a base's method cannot reach this override through `super`, nor on another subclass."""
        access = name.roles.get("property")
        receiver = access.one("object") if access else None
        if not receiver or name.file.rules.is_structural:
            return True
        types = [each for each in self._questions.values(receiver) if isinstance(each, Type)]
        own = {each.node for owner in self._owners for each in self._questions.lineage(owner) if isinstance(each, Type)}
        return any(not each.skips_own and (each.node in own or not self._owners) for each in types)

    def _could_mean(self, name: Syntax) -> bool:
        """Rules out what cannot be a use, whatever the receiver is."""
        if not self._targets:
            return True
        target, access = self._targets[0], name.roles.get("property")
        is_member = bool(access and access.has("object")) or name.file.language.has_implicit_this or "key" in name.roles
        if self._owners or target.scope.label in TYPE_BODIES:
            is_field = target.kind in DATA_KINDS
            return is_member and (
                "as_method" not in name.roles if is_field else "as_field" not in name.roles or "as_method" in name.roles
            )
        return "keyword" in name.roles or target.scope.holds(name) if _is_local(target) else True

    def _declarations(self, target: Symbol) -> list[Symbol]:
        """Lists what declares the same thing: overloads' signatures, a setter, and in C the prototypes."""
        file, questions, name = target.name.file, self._questions, target.name.text
        same = [each for each in file.symbols(name) if each.scope is target.scope and each.kind == target.kind]
        if file.language.has_preprocessor and (not target.scope.parent and target.kind in ("function", "variable")):
            if owners := questions.owners(target):
                found = questions.member_of_any(owners, name, ANYTHING)
                return [each.symbol for each in found if isinstance(each, Bound)]
            headers = questions.files(file.rules.neighbours(questions.repository.origin(file.path), name))
            same += [each for header in headers for each in header.symbols(name) if not each.scope.parent]
            return [each for each in same if is_declaration(each)]
        is_one = target.kind == "function" and (file.rules.takes_first_overload or not file.rules.has_overloads)
        return same if is_one and not target.binder.has("owner") else []


def definition_of(symbol: Symbol) -> Definition:
    name, binder, file = symbol.name, symbol.binder, symbol.name.file
    owner = binder.one("owner") or symbol.scope.one("owner") if symbol.kind != "parameter" else None
    kind = KINDS.get(symbol.kind, SymbolKind.VARIABLE)
    if symbol.scope.label in TYPE_BODIES or (owner and binder.has("owner")):
        kind = AS_MEMBER.get(kind, kind)
    around = [*([binder] if binder.has("owner") else []), symbol.scope, *symbol.scope.scopes()]
    names = [found.text for scope in around for found in _names_of_scope(scope, is_own=scope is binder)]
    line, start = file.lines.place(name.start)
    last_line = max(line, file.lines.line(binder.node.end_byte - 1))
    is_local = any(each.label in CALLABLE_KINDS for each in around[binder.has("owner") :][:1])
    text = name.text.partition("\n")[0].removeprefix(":")
    start += name.text.startswith(":")
    container = ".".join(reversed(names))
    return Definition(
        text, kind, container, line, start, start + len(text), last_line, 0, is_declaration(symbol), is_local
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


def _within(name: Syntax) -> Symbol | None:
    named = [symbol for scope in name.scopes() if (symbol := _symbol_of_scope(scope)) and symbol.name is not name]
    return next((each for each in named if each.kind != "variable" or not each.scope.parent), next(iter(named), None))


def _target_named(name: Syntax) -> Target:
    if name.symbol:
        return Target(name.file.path, definition_of(name.symbol))
    line, start = name.file.lines.place(name.start)
    definition = Definition(name.text, SymbolKind.EXTENSION, "", line, start, start + len(name.text), line, 0, False)
    return Target(name.file.path, definition)


def _is_name(node: Syntax) -> bool:
    text = decoded(node.file.content[node.start : min(node.node.end_byte, node.start + 300)])
    is_token = not node.node.named_child_count and node.node.is_named and node.label != "text"
    return (
        bool(node.symbol)
        or (is_token and names_in(text, node.file.path)[:1] == [(0, len(text))])
        or (is_token and ("identifier" in node.node.type or node.node.type == "instance_variable"))
    )


def _is_local(symbol: Symbol) -> bool:
    return (
        symbol.kind in ("variable", "parameter")
        and symbol.scope.parent is not None
        and symbol.scope.label not in (*TYPE_BODIES, "module")
    )


def _is_open_interface(of: Type) -> bool:
    return of.node.label == "interface" and of.node.file.rules.is_structural


def _are_alike(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return len(first) == len(second) and all(a == b or not (a and b) for a, b in zip(first, second, strict=True))


def _origin_of(meaning: Meaning) -> str:
    if isinstance(meaning, Outside):
        return meaning.origin
    return BUILT_IN if isinstance(meaning, Bound) and meaning.symbol.name.file.is_library else ""


def _original_name(meanings: list[Meaning]) -> str:
    """Returns what an import that leads nowhere says that it imports."""
    clauses = (each.symbol for each in meanings if isinstance(each, Bound) and each.symbol.kind == "import")
    names = (each.binder.one("imported") for each in clauses if "imported" not in each.name.roles)
    return next((each.text for each in names if each and each.text != "default"), "")


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
