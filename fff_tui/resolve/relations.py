"""Says how a name bears on some definitions: as a use, an override, a subtype or a namesake."""

import posixpath
import re
from collections.abc import Iterator

from fff_tui.resolve.answers import Bearing
from fff_tui.resolve.calls import call_of, parameters_of, type_name
from fff_tui.resolve.describing import definition_of, origin_of, stem_of
from fff_tui.resolve.members import declared_in
from fff_tui.resolve.overloads import Overloads
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS
from fff_tui.resolve.scopes import is_declaration, name_of, space_of
from fff_tui.resolve.tree import TYPE_BODIES, SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Bound, Meaning, Outside, Type


class Inheritance(Overloads):
    def overridden(self, symbol: Symbol) -> list[Symbol]:
        """Lists the members of supertypes that a member overrides or implements."""
        rules, name = symbol.name.file.rules, symbol.name.text
        if symbol.kind == "constructor" or (symbol.kind != "function" and rules.inherits_overloads):
            return []
        if symbol.scope.label == "extension":
            bases = [value for each in symbol.scope.all("base") for value in self.instances(each)]
        else:
            bases = [base for owner in self.owners(symbol) for base in self.lineage(owner)]
        types = (each for each in bases if isinstance(each, Type) and not each.node.file.is_library)
        members = [each for base in types for each in self.own_members(base, name, ANYTHING) if isinstance(each, Bound)]
        if rules.inherits_overloads:
            members = [each for each in members if _are_alike(self.signature(each), self.signature(Bound(symbol)))]
        return [each.symbol for each in members if each.symbol.name is not symbol.name]

    def satisfies(self, of: Type, interface: Type) -> bool:
        """Says whether a type has all the methods of an interface, each with as many parameters."""
        for method in self.methods_of(interface):
            own = (each for each in self.member(of, method.name.text, ANYTHING) if isinstance(each, Bound))
            if _shape_of(method) not in (_shape_of(each.symbol) for each in own):
                return False
        return True

    def methods_of(self, interface: Type) -> list[Symbol]:
        bodies = (each.node for each in (interface, *self.lineage(interface)) if isinstance(each, Type))
        return [each for body in bodies for each in declared_in(body) if each.kind == "function"]


class Related:
    """Some definitions, and how other names bear on them."""

    def __init__(self, engine: Inheritance, names: list[Syntax]) -> None:
        """`names` are those of the definitions, or one use of what is outside the repository."""
        self._engine = engine
        self._targets = targets = [name.symbol for name in names if name.symbol and name.symbol.kind != "import"]
        self._outside = [] if targets else [_identity(each) for name in names for each in engine.meanings(name)]
        self._names = {each.name for each in targets}
        self._names |= {each.name for target in targets for each in self._declarations(target)}
        self._bases = {each.name for target in targets for each in engine.overridden(target)}
        self._owners = [owner for target in targets for owner in engine.owners(target)]
        self._types = [Type(each.binder) for each in targets if each.binder.label in TYPE_BODIES]

    def bearing_of(self, name: Syntax) -> Bearing:
        meanings = self._engine.meanings(name) if self._targets or self._outside else []
        if any(_identity(each) in self._outside for each in meanings):
            return Bearing.USE
        if self._constructs(name):
            return Bearing.USE
        symbols = [each.symbol for each in meanings if isinstance(each, Bound) and each.symbol.kind != "import"]
        own = name.symbol
        keys = self._engine.as_key(name) if own and own.kind != "field" else None  # as in `{ size } = box`
        if any(isinstance(each, Bound) and self._is_target(each.symbol) for each in keys or ()):
            return Bearing.USE
        if own and own.kind not in ("import", "export") and (name in self._names or own in symbols):
            return self._bearing_of_definition(own)
        if any(map(self._is_target, symbols)):
            share_scope = len({each.scope for each in symbols}) < len(symbols)
            are_overloads = share_scope and symbols[0].kind in CALLABLE_KINDS and name.file.rules.has_overloads
            return Bearing.POSSIBLE if are_overloads else Bearing.USE
        if any(map(self._is_base, symbols)) and self._may_reach(name):
            return Bearing.USE_OF_BASE
        if overrides := list(filter(self._is_override, symbols)):
            return Bearing.USE if "on_self" in overrides[0].binder.settings else Bearing.USE_OF_OVERRIDE
        if meanings and all(map(origin_of, meanings)):
            return self._bearing_of_outside(name)
        if any(map(self._may_be_implemented, symbols)):
            return Bearing.POSSIBLE
        is_unknown = not symbols and all(isinstance(each, Bound) for each in meanings)
        return Bearing.POSSIBLE if is_unknown and self._could_mean(name) else Bearing.OTHER

    def bearing_of_text(self, node: Syntax, start: int, end: int) -> Bearing:
        """What the grammar leaves unread, as it does the body of a C macro, may still be code."""
        is_in_braces = re.fullmatch(rb"\{\w+[}:]", node.file.content[start - 1 : end + 1])
        if is_in_braces and "formats" in node.settings and self._could_mean(node):
            return Bearing.POSSIBLE
        if any(each.label == "text" for each in (node, *node.ancestors())):
            return Bearing.PROSE
        is_word = re.fullmatch(r"\W?[\w$]+\W?", node.text)  # a keyword, or another name such as `$size`
        return Bearing.OTHER if is_word or any(map(_is_local, self._targets)) else Bearing.POSSIBLE

    def aliases_at(self, name: Syntax, bearing: Bearing) -> list[str]:
        """Lists the other names that an import or an export gives the definitions."""
        if clause := name.roles.get("imported") or name.roles.get("written"):
            renamed = bearing is Bearing.USE and "name" not in name.roles
            return [each.text for each in clause.all("name")] if renamed else []
        if (entry := name.roles.get("key")) and bearing is Bearing.USE:  # as in `{ size: length } = box`
            return [each.text for each in entry.all("pattern") if each.symbol]
        if bearing is Bearing.DEFINITION and name.text == name.file.rules.constructor:
            return [each.text for owner in self._owners for each in owner.node.all("name")]
        if not ((statement := name.roles.get("source")) and name.file.rules.needs_export):
            return []
        clauses = (statement, *statement.children())  # a default import's name is up to the importer
        names = (each for clause in clauses for each in clause.all("name") + clause.all("pattern"))
        return [each.text for each in names if each.symbol and self.bearing_of(each) is Bearing.USE]

    def stems_of_default_exports(self, file: SourceFile) -> list[str]:
        """A file that imports a default need not spell its name, but it does spell the module's."""
        words = ("default", "exports") if file.rules.needs_export else ()
        exports = (each.name for word in words for each in file.symbols(word) if each.kind == "export")
        if Bearing.USE not in map(self.bearing_of, exports):
            return []
        stem = stem_of(file.path)
        return [posixpath.basename(posixpath.dirname(file.path)) if stem == "index" else stem]

    def required_methods(self) -> list[str]:
        """Lists the names by which to find the types that implement an interface without saying so."""
        interfaces = filter(_is_open_interface, self._types)
        names = (method.name.text for each in interfaces for method in self._engine.methods_of(each))
        return sorted(names, key=len, reverse=True)

    def subtypes_at(self, name: Syntax) -> Iterator[Syntax]:
        """Yields the name of the type that inherits from the definitions through this name, or has this method."""
        engine = self._engine
        if name.symbol and name.symbol.binder.has("owner") and name.text in self.required_methods():
            for owner in engine.owners(name.symbol):
                if any(engine.satisfies(owner, each) for each in self._types):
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
        bases = [each for each in engine.instances(node) if isinstance(each, Type)]
        ancestors = {each.node for base in bases for each in (base, *engine.lineage(base)) if isinstance(each, Type)}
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
        if not self._is_override(symbol):
            return Bearing.OTHER
        return Bearing.USE if "on_self" in symbol.binder.settings else Bearing.IMPLEMENTATION

    def _constructs(self, name: Syntax) -> bool:
        """Says whether a name is that of a class, in a call that runs the definition as its constructor."""
        constructors = [each.binder for each in self._targets if each.name.text == each.name.file.rules.constructor]
        values = self._engine.values(name) if constructors and call_of(name) else []
        classes = (each for each in values if isinstance(each, Type) and each.is_class)
        return any(function.node in constructors for each in classes for function in self._engine.functions_of(each))

    def _may_be_implemented(self, method: Symbol) -> bool:
        """A class need not say that it implements an interface of TypeScript, or a protocol of Python."""
        engine = self._engine
        for owner in engine.owners(method) if method.kind == "function" else ():
            is_protocol = "Protocol" in map(type_name, engine.bases(owner))
            if is_protocol or (owner.node.label == "interface" and owner.node.file.rules.merges_declarations):
                return any(each.node.label == "class" and engine.satisfies(each, owner) for each in self._owners)
        return False

    def _bearing_of_outside(self, name: Syntax) -> Bearing:
        """A method that is declared outside the repository may still be one that the definition implements."""
        engine, rules, receiver = self._engine, name.file.rules, name.receiver
        if not (receiver and self._owners and self._targets[0].kind == "function"):
            return Bearing.OTHER
        types = set(map(type_name, engine.values(receiver))) - {""}
        bases = {type_name(each) for owner in self._owners for each in engine.lineage(owner)} | {rules.root_type}
        if types & bases:
            return Bearing.USE_OF_BASE
        is_ours = any(isinstance(each, Type) for each in engine.values(receiver))
        return Bearing.POSSIBLE if rules.is_structural and (types or is_ours) else Bearing.OTHER

    def _is_override(self, symbol: Symbol) -> bool:
        is_inherited = bool(self._owners) and any(each.name in self._names for each in self._engine.overridden(symbol))
        return is_inherited or self._any_satisfies(self._engine.owners(symbol), self._owners)

    def _any_satisfies(self, types: list[Type], interfaces: list[Type]) -> bool:
        pairs = ((of, each) for each in filter(_is_open_interface, interfaces) for of in types)
        return any(self._engine.satisfies(of, each) for of, each in pairs if not _is_open_interface(of))

    def _is_target(self, symbol: Symbol) -> bool:
        is_constructor = symbol.kind == "constructor" and symbol.scope.one("name") in self._names
        if symbol.name in self._names or is_constructor or any(_are_one(symbol, each) for each in self._targets):
            return True
        if not (symbol.name.file.rules.needs_export and any(map(_is_function, self._targets))):
            return False
        # A function is still itself after `return { load }` and `const { load } = …`.
        engine, keys = self._engine, [key for each in symbol.patterns[:2] for key in each.all("key")]
        behind = list(engine.lexical(symbol.name, ANYTHING)) if "refers" in symbol.binder.settings else []
        behind += [each for key in keys[:1] if symbol.kind == "variable" for each in engine.as_key(key) or ()]
        return any(isinstance(each, Bound) and self._is_target(each.symbol) for each in behind)

    def _is_base(self, symbol: Symbol) -> bool:
        return symbol.name in self._bases or self._any_satisfies(self._owners, self._engine.owners(symbol))

    def _may_reach(self, name: Syntax) -> bool:
        """A call of a base's method cannot reach this override through `super`, nor on another subclass."""
        receiver = name.receiver
        if not receiver or name.file.rules.is_structural:
            return True
        types = [each for each in self._engine.values(receiver) if isinstance(each, Type)]
        own = {each.node for owner in self._owners for each in self._engine.lineage(owner) if isinstance(each, Type)}
        return any(not each.skips_own and (each.node in own or not self._owners) for each in types)

    def _could_mean(self, name: Syntax) -> bool:
        """Rules out what cannot be a use, whatever the receiver is."""
        if not self._targets:
            return True
        target = self._targets[0]
        is_member = bool(name.receiver) or name.file.language.has_implicit_this or "key" in name.roles
        if self._owners or target.scope.label in TYPE_BODIES:
            is_of_kind = target.kind not in space_of(name) or "accessor" in target.binder.roles
            return is_of_kind and (is_member or target.scope.holds(name))
        return not _is_local(target) or "keyword" in name.roles or target.scope.holds(name)

    def _declarations(self, target: Symbol) -> list[Symbol]:
        """Lists what declares the same thing: overloads' signatures, a setter, and in C the prototypes."""
        file, engine, name = target.name.file, self._engine, target.name.text
        same = [each for each in file.symbols(name) if each.scope is target.scope and each.kind == target.kind]
        if file.language.has_preprocessor and not target.scope.parent:
            members = engine.member_of_any(engine.owners(target), name, ANYTHING)
            same = [each.symbol for each in members if isinstance(each, Bound)] or same
            return [each for each in same if is_declaration(each) and _shape_of(each) == _shape_of(target)]
        is_one = target.kind == "function" and (file.rules.takes_first_overload or not file.rules.has_overloads)
        return same if is_one and not target.binder.has("owner") else []


def _identity(meaning: Meaning) -> object:
    if isinstance(meaning, Outside):
        return meaning.origin, meaning.name
    return meaning.symbol.name if isinstance(meaning, Bound) else meaning


def _shape_of(method: Symbol) -> tuple[int, bool]:
    has_results = method.binder.has("returns") and method.name.file.rules.is_structural
    return len(parameters_of(method.binder)), has_results


def _are_one(first: Symbol, second: Symbol) -> bool:
    """Says whether one declares the other: for the linker, or as a stub file does."""
    if (first.name.text, first.kind) != (second.name.text, second.kind):
        return False
    files = first.name.file, second.name.file
    if all(each.language.has_preprocessor for each in files):
        are_linked = all(_is_linked(each) for each in (first, second)) and any(map(is_declaration, (first, second)))
        return are_linked and (not files[0].rules.has_overloads or _shape_of(first) == _shape_of(second))
    stems = {re.sub(r"(?:\.d)?\.\w+$", "", each.path) for each in files}
    has_stub = any(each.path.endswith((".d.ts", ".pyi")) for each in files) and files[0] is not files[1]
    return has_stub and len(stems) == 1 and definition_of(first).container == definition_of(second).container


def _is_function(symbol: Symbol) -> bool:
    value = symbol.part("value")
    return symbol.kind == "function" or bool(value and (value.label == "function" or value.has("callee")))


def _is_linked(symbol: Symbol) -> bool:
    return not (symbol.scope.parent or symbol.binder.has("owner") or "private" in symbol.binder.settings)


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
