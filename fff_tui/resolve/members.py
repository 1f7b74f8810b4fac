"""Finds a type's members: its own, those that other files add, and those that it inherits or passes on."""

from collections.abc import Iterator

from fff_tui.resolve.engine import BUILT_IN
from fff_tui.resolve.lookup import Lookup
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS, TYPE_SPACE, Space
from fff_tui.resolve.scopes import name_of
from fff_tui.resolve.tree import TYPE_BODIES, SourceFile, Symbol, Syntax
from fff_tui.resolve.values import (
    Arguments,
    Bound,
    Meaning,
    Module,
    Outside,
    Tuple,
    Type,
    Value,
    distinct,
    no_arguments,
)

ITEM = "__item__"  # the member that the library gives a container for what it holds
MAX_ANCESTORS = 60
MAX_WRAPPERS = 5
MEMBER_DEPTH = 4  # of a member's declaration below its type's


class Members(Lookup):
    def instances(self, written: Syntax, arguments: Arguments = no_arguments) -> list[Value]:
        """Returns the values that have a written type."""
        return [as_instance(value) for value in self.values(written, arguments)]

    def member(self, value: Value, name: str, space: Space, wrappers: int = 0) -> list[Meaning]:
        match value:
            case Module():
                return self.member_of_module(value, name, space)
            case Outside():
                return [value._replace(name=name)]
            case Type():
                space = ANYTHING if value.node.label == "enum" and value.node.file.rules.merges_declarations else space
                return self._member_of_type(value, name, space, wrappers)
        return []

    def member_of_scope(self, scope: Syntax, name: str, space: Space) -> list[Meaning]:
        def find() -> list[Meaning]:
            return self.member_of_any(self.type_of_scope(scope), name, space | {"type_parameter"})

        return self.once(("scope", scope, name, space), find)

    def type_of_scope(self, scope: Syntax) -> list[Value]:
        if owner := scope.one("owner"):
            return self.instances(owner)
        return [Type(scope)] if scope.label in TYPE_BODIES else []

    def owners(self, symbol: Symbol) -> list[Type]:
        """Lists the types of which a symbol is a member."""
        scope = symbol.binder if symbol.binder.has("owner") else _holder_of(symbol)
        is_member = scope is symbol.binder or scope.label in TYPE_BODIES
        return [each for each in self.type_of_scope(scope) if isinstance(each, Type)] if is_member else []

    def own_members(self, of: Type, name: str, space: Space, receiver: Type | None = None) -> list[Meaning]:
        """Leaves out what the type inherits. `receiver` is the subtype on which the name is looked up."""
        arguments = with_receiver(of.arguments, receiver or of)
        members = [each for each in of.node.file.symbols(name) if _holder_of(each) is of.node]
        symbols = [each for each in members if each.kind not in space]
        symbols = symbols or [each for each in members if "accessor" in each.binder.roles]
        on_side = [each for each in symbols if _is_on_side(each, (receiver or of).is_class)]
        symbols = on_side if on_side or of.node.file.rules.has_class_side else symbols
        found = self.followed([each for each in symbols if each.kind != "constructor"], space, None, arguments)
        is_partial = "partial" in of.node.settings  # its other parts may add overloads
        if found and not (is_partial and _are_callable(found)):
            return found
        added = [
            (symbol, block)
            for file in self._files_that_extend(of, name)
            for symbol in file.symbols(name)
            if symbol.kind not in space and symbol.kind != "type_parameter" and (block := _extension_of(symbol))
            if block is not of.node and self._extends(block, of)
        ]
        inherent = [(symbol, block) for symbol, block in added if is_partial or not block.has("base")]
        return found + [
            Bound(symbol, with_receiver(self._arguments_of_block(block, of), receiver or of))
            for symbol, block in inherent or added
        ]

    def lineage(self, of: Type) -> list[Value]:
        """Lists all that a type inherits from, each after all that inherit from it."""
        if of.node.file.rules.is_structural:
            return self._embedded(of)
        order: dict[object, Value] = {}
        waiting, visits = self.bases(of)[::-1], 0
        while waiting and (visits := visits + 1) < MAX_ANCESTORS:
            base = waiting.pop()
            key = base.node if isinstance(base, Type) else base if isinstance(base, Outside) else id(base)
            if key is not of.node:
                order[key] = order.pop(key, base)
                waiting += self.bases(base)[::-1] if isinstance(base, Type) else []
        return list(order.values())

    def _embedded(self, of: Type) -> list[Value]:
        """In Go, what is embedded least deeply comes first."""
        found: list[Value] = []
        level: list[Value] = [of]
        while level and len(found) < MAX_ANCESTORS:
            level = [base for each in level if isinstance(each, Type) for base in self.bases(each)]
            found += sorted(level, key=lambda each: isinstance(each, Outside))
        return found

    def bases(self, of: Type) -> list[Value]:
        def find() -> list[Value]:
            if of.node.label == "enumerator":
                return [Type(next(of.node.scopes()), of.arguments)]
            found = [value for base in of.node.all("base") for value in self.instances(base, of.arguments)]
            if of.node.file.rules.has_extensions:
                for block in self._blocks_that_extend(of):
                    arguments = self._arguments_of_block(block, of)
                    found += [value for base in block.all("base") for value in self.instances(base, arguments)]
            return found

        return self.once(("bases", of.node, of.arguments), find)

    def step(self, value: Value, name: str) -> list[Value]:
        """Returns the value of a member that the syntax implies, such as a list's item or a tuple's first."""
        if isinstance(value, Tuple):
            taken = value.items[int(name) :][:1] if name.isdigit() else value.items[: name == ITEM]
            return [each for item in taken for each in self.instances(item, value.arguments)]
        if not isinstance(value, Type):
            return []
        if name.isdigit() and (items := value.node.all("item")):
            return self.step(Tuple(tuple(items), value.arguments), name)
        if name == ITEM and (items := value.node.all("indexed")):
            return self.instances(items[0], value.arguments)
        members = (each for each in self.member(value, name, ANYTHING) if isinstance(each, Bound))
        return [as_instance(each) for member in members for each in self.value_of(member)]

    def type_parameters(self, node: Syntax) -> list[Syntax]:
        """Lists the names that define them, in order."""
        template = node.roles.get("templated")
        if written := template.one("parameters") if template else node.one("type_parameters"):
            return [name for each in written.children() for name in each.all("name") or each.all("inner")]
        found = (each for name in node.all("takes") for each in self.meanings(name) if isinstance(each, Bound))
        return list(dict.fromkeys(each.symbol.name for each in found if each.symbol.kind == "type_parameter"))

    def argument_at(self, value: Value, index: int) -> list[Value]:
        if not isinstance(value, Type):
            return []
        return [each for name in self.type_parameters(value.node)[index:][:1] for each in value.arguments(name)]

    def _member_of_type(self, of: Type, name: str, space: Space, wrappers: int) -> list[Meaning]:
        rules = of.node.file.rules

        def is_settled(found: list[Meaning]) -> bool:
            return bool(found) and not (rules.inherits_overloads and _are_callable(found)) and not _only_assigns(found)

        found = [] if of.skips_own else self.own_members(of, name, space)
        of = of._replace(skips_own=False)
        if is_settled(found):
            return found
        lineage = self.lineage(of)
        for base in lineage:
            if isinstance(base, Outside) and rules.is_structural and lineage[-1] is not base:
                return []  # it may hide what lies deeper
            inherited = self.own_members(base, name, space, of) if isinstance(base, Type) else []
            inherited = [each for each in inherited if not _is_private(each)]
            if _only_assigns(found):
                found = found if _only_assigns(inherited) else inherited or found
            else:
                found = found + inherited
            if is_settled(found):
                break
        if found:
            return distinct(found)
        if rules.forwards_to and name != rules.forwards_to and wrappers < MAX_WRAPPERS:
            wrapped = self.step(of, rules.forwards_to)
            if found := distinct(each for value in wrapped for each in self.member(value, name, space, wrappers + 1)):
                return found
        for root in self.in_library(of.node.file, rules.root_type, TYPE_SPACE) if rules.root_type else ():
            if isinstance(root, Bound) and (found := self.own_members(Type(root.symbol.binder), name, space, of)):
                return found
        if rules.has_extensions or of.node.has("indexed"):
            return []
        outside = [each.origin for each in lineage if isinstance(each, Outside) and each.name not in ("ABC", "object")]
        return [Outside(origin, name, True) for origin in [BUILT_IN] * of.node.file.is_library or outside[:1]]

    # What other declarations add to a type: Rust's `impl` blocks and Go's methods

    def _files_that_extend(self, of: Type, name: str) -> Iterator[SourceFile]:
        file, own = of.node.file, of.node.one("name")
        if own:
            yield file
        if own and not file.is_library:
            word = name.encode(errors="surrogateescape")
            paths = self.once(("extending", of.node), lambda: self._extension_paths(own))
            yield from self.files(path for path in paths if word in self.repository.entry(path).content)

    def _extension_paths(self, name: Syntax) -> list[str]:
        return name.file.rules.extension_files(self.repository.origin(name.file.path), name.text)

    def _blocks_that_extend(self, of: Type) -> list[Syntax]:
        def find() -> list[Syntax]:
            own = of.node.one("name")
            names = (name for file in self._files_that_extend(of, "") for name in file.names(own.text if own else ""))
            blocks = dict.fromkeys(next(name.scopes()) for name in names)
            return [block for block in blocks if block.label == "extension" and self._extends(block, of)]

        return self.once(("blocks", of.node), find)

    def _extends(self, block: Syntax, of: Type) -> bool:
        owner, own = block.one("owner"), of.node.one("name")
        if "part" in block.roles and "part" in of.node.roles:
            return [each.text for each in block.all("name")] == [each.text for each in of.node.all("name")]
        if not (owner and own and (name := name_of(owner))):
            return False
        is_alias = name.text != own.text and block.file is of.node.file
        owners = self.instances(owner) if name.text == own.text or is_alias else []
        return any(isinstance(each, Type) and each.node is of.node for each in owners)

    def _arguments_of_block(self, block: Syntax, of: Type) -> Arguments:
        """In `impl<U> List<U>`, `U` stands for the type's first argument."""
        owner = block.one("owner")
        while owner and not owner.has("generic"):
            owner = owner.one("inner")
        names = [each.text for each in owner.all("type_argument")] if owner else []

        def arguments(parameter: Syntax | None) -> list[Value]:
            if parameter and block.holds(parameter) and parameter.text in names:
                return self.argument_at(of, names.index(parameter.text))
            return of.arguments(parameter)

        return arguments


def as_instance(value: Value) -> Value:
    if isinstance(value, Type):
        return value._replace(is_class=value.is_of_classes, is_of_classes=False)
    return value._replace(is_instance=True) if isinstance(value, Outside) else value


def with_receiver(arguments: Arguments, receiver: Type) -> Arguments:
    return lambda parameter: arguments(parameter) if parameter else [receiver]


def without_receiver(arguments: Arguments) -> Arguments:
    return lambda parameter: arguments(parameter) if parameter else []


def declared_in(body: Syntax, depth: int = MEMBER_DEPTH) -> Iterator[Symbol]:
    """Yields the members that are written in a type's body."""
    for child in body.children():
        if symbols := [symbol for name in child.all("name") if (symbol := name.symbol)]:
            yield from symbols
        elif depth and not child.is_scope:
            yield from declared_in(child, depth - 1)


def _is_on_side(symbol: Symbol, is_class: bool) -> bool:
    """A class and its instances can each have a member of one name."""
    return symbol.name.text[:1].isupper() or is_class == (symbol.scope in symbol.name.beyond("static"))


def _holder_of(symbol: Symbol) -> Syntax:
    if "primary" in symbol.binder.settings and symbol.kind != "field":
        return symbol.binder
    return next(symbol.scope.scopes()) if "is_also_field" in symbol.binder.settings else symbol.scope


def _extension_of(symbol: Symbol) -> Syntax | None:
    """Returns the declaration by which a symbol is added to a type that is defined elsewhere."""
    if symbol.binder.has("owner"):
        return symbol.binder
    return symbol.scope if symbol.scope.label == "extension" or "part" in symbol.scope.roles else None


def _only_assigns(meanings: list[Meaning]) -> bool:
    """`self.x = 1` defines `x` only if no base class declares it."""
    symbols = [each.symbol for each in meanings if isinstance(each, Bound)]
    return bool(symbols) and all("on_self" in each.binder.settings and not each.part("type") for each in symbols)


def _is_private(member: Meaning) -> bool:
    return (
        isinstance(member, Bound)
        and "private" in member.symbol.binder.settings
        and not member.symbol.name.file.language.has_preprocessor
    )


def _are_callable(meanings: list[Meaning]) -> bool:
    return all(isinstance(each, Bound) and each.symbol.kind in CALLABLE_KINDS for each in meanings)
