"""Works out the type of an expression from what is written: annotations, constructors, fields and results."""

from fff_tui.resolve.engine import BUILT_IN
from fff_tui.resolve.members import ITEM, Members, as_instance
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS, TYPE_SPACE
from fff_tui.resolve.scopes import name_of, space_of
from fff_tui.resolve.tree import KINDS, TYPE_BODIES, Symbol, Syntax
from fff_tui.resolve.values import (
    Arguments,
    Bound,
    Function,
    Meaning,
    Module,
    Outside,
    Tuple,
    Type,
    Value,
    no_arguments,
)

MAX_ALTERNATIVES = 32
MAX_RETURNS = 6


class Inference(Members):
    def values(self, node: Syntax, arguments: Arguments = no_arguments) -> list[Value]:
        found = self.once(("values", node, arguments), lambda: self._evaluate(node, arguments), subject=node)
        return list(dict.fromkeys(found))[:MAX_ALTERNATIVES]

    def value_of(self, meaning: Meaning) -> list[Value]:
        if isinstance(meaning, Bound):
            return self.once(("value", *meaning), lambda: self._value_of_symbol(meaning))
        return [meaning]

    def result_of(self, function: Function) -> list[Value]:
        node, arguments = function
        if written := node.all("returns"):
            return [value for each in written for value in self.instances(each, arguments)]
        if result := node.one("result"):
            return self.values(result, arguments)
        if not node.file.rules.infers_results:
            return []
        statements = (word.parent for word in node.file.names("return", node) if word.parent)
        own = [each for each in statements if function_around(each) is node][:MAX_RETURNS]
        return _any_of([(result, self.values(result, arguments)) for each in own for result in each.all("returned")])

    def implied(self, values: list[Value], steps: str | None) -> list[Value]:
        """Takes the steps that a pattern's `via` names. One that ends in `?` is optional."""
        for step in (steps or "").split():
            name = step.removesuffix("?")
            values = [each for value in values for each in self._called(value, name) or [value] * (name != step)]
        return values

    def own_type(self, node: Syntax, arguments: Arguments = no_arguments) -> list[Value]:
        """Returns the type of `self` or `this`."""
        if found := arguments(None):
            return found
        unsure = node.beyond("opaque")
        for scope in (each for each in node.scopes() if each not in unsure):
            if "own_this" in scope.settings:
                owner = next(scope.scopes())
                return [Type(owner, is_class="static" in scope.roles)] if owner.label in TYPE_BODIES else []
            is_outside = (given := scope.one("arguments")) and given.holds(node)  # of an anonymous class
            if (scope.label in TYPE_BODIES or scope.has("owner")) and not (is_outside or "literal" in scope.settings):
                return self.type_of_scope(scope)
        return []

    def _called(self, value: Value, name: str) -> list[Value]:
        found = self.step(value, name)
        is_method = isinstance(value, Type) and any(
            isinstance(each, Bound) and each.symbol.kind in CALLABLE_KINDS
            for each in self.member(value, name, ANYTHING)
        )
        return (
            [each for one in found if isinstance(one, Function) for each in self.result_of(one)] if is_method else found
        )

    def _evaluate(self, node: Syntax, arguments: Arguments) -> list[Value]:
        if not (head := node.one("generic")):
            values = self._evaluate_plainly(node, arguments)
            return self.implied(values, node.settings.get("via")) if node.has("inner") else values
        name, written = name_of(head), node.all("type_argument")
        meanings = [known for each in self.meanings(name) for known in self._known_as(name, each)] if name else []
        if aliases := [each for each in meanings if isinstance(each, Bound) and each.symbol.kind == "type"]:
            alias = aliases[0]
            return self.value_of(
                alias._replace(arguments=self._filled(alias.symbol.binder, written, arguments, alias.arguments))
            )
        return [each for value in self.values(head, arguments) for each in self._applied(value, node, arguments)]

    def _evaluate_plainly(self, node: Syntax, arguments: Arguments) -> list[Value]:
        if builtin := node.settings.get("builtin"):
            return [as_instance(each) for each in self._builtin(node, builtin, arguments)]
        if node.has("callee"):
            return self.result_of_call(node, arguments)
        if written := node.all("instance"):
            return [value for each in written for value in self.instances(each, arguments)]
        if "embedded" in node.roles and (root := node.file.embedded_in(node)) is not node:
            return [value for each in root.children()[:1] for value in self.values(each, arguments)]
        if node.has("primitive"):
            return [Outside(BUILT_IN, node.text)]
        if (whole := node.one("indexes")) and (index := node.one("index")):
            return [each for value in self.values(whole, arguments) for each in self.step(value, index.text)]
        if inner := node.all("inner"):
            alternatives = [(each, self.values(each, arguments)) for each in inner]
            return (
                _any_of(alternatives)
                if "alternatives" in node.settings
                else [value for _, each in alternatives for value in each]
            )
        if node.has("source"):
            return list(self.module_of(node))
        if which := "self" if "own_module" in node.roles else node.settings.get("module"):
            return self._module_keyword(node, which)
        match node.label:
            case "self":
                return self.own_type(node, arguments)
            case "super":
                return self._superclass(node)
            case "tuple":
                items = node.children()
                is_single = len(items) == 1 and "collapses" in node.settings
                return self.values(items[0], arguments) if is_single else [Tuple(tuple(items), arguments)]
            case "function":
                return [Function(node, arguments)]
            case "class" | "struct" | "interface" | "union":
                return [Type(node, arguments, is_class="literal" not in node.settings)]
        if node.node.named_child_count or not node.node.type.endswith(("identifier", "name", "constant", "variable")):
            return []
        return self._value_of_name(node, arguments)

    def _value_of_name(self, name: Syntax, arguments: Arguments) -> list[Value]:
        if name.text in name.file.rules.self_names.split() and "property" not in name.roles:
            is_class = name.text != "self"
            own = self.own_type(name, arguments)
            return [each._replace(is_class=is_class) if isinstance(each, Type) else each for each in own]
        if "as_constructor" in name.roles:
            meanings = self.as_use(name, space_of(name))
        elif arguments is not no_arguments and "property" in name.roles and not name.symbol:
            meanings = self.best_overloads(name, self.as_use(name, space_of(name), arguments))
        else:
            meanings = self.meanings(name)
        values: list[Value] = []
        for meaning in meanings:
            if isinstance(meaning, Bound) and meaning.arguments is no_arguments and _depends(meaning.symbol):
                meaning = meaning._replace(arguments=arguments)
            values += [value for known in self._known_as(name, meaning) for value in self.value_of(known)]
        return self._narrowed(name, values)

    def _known_as(self, name: Syntax, meaning: Meaning) -> list[Meaning]:
        """Returns the library's declaration of what is outside, if it has one."""
        if not isinstance(meaning, Outside):
            return [meaning]
        if meaning.is_instance or meaning.name in name.file.rules.untyped.split():  # its type could be any
            return []
        is_type = meaning.name[:1].isupper() or name.node.type == "type_identifier"
        is_named = "property" not in name.roles or is_type or meaning.origin in ("typing", "copy")
        return (self.in_library(name.file, meaning.name) if is_named else []) or [meaning]

    def tagged(self, values: list[Value], tag: str, literal: str) -> list[Value]:
        """Keeps the alternatives of a union whose member `tag` has a literal's type."""

        def has_tag(value: Value) -> bool:
            members = (each for each in self.member(value, tag, ANYTHING) if isinstance(each, Bound))
            types = (each.symbol.part("type") for each in members)
            return any(each and literal.replace("'", '"') in each.text.replace("'", '"') for each in types)

        return list(filter(has_tag, values)) or values if len(values) > 1 else values

    def _narrowed(self, name: Syntax, values: list[Value]) -> list[Value]:
        """In a branch that has tested a variable's type, it has that type."""
        for branch in name.ancestors() if "property" not in name.roles else ():
            test = branch.roles.get("then")
            if test and any(each.text == name.text for each in test.all("tested")):
                if (tag := test.one("tag")) and (wanted := branch.all("tag_value") or test.all("tag_value")):
                    return self.tagged(values, tag.text, wanted[0].text)
                written = branch.all("narrows_to") or test.all("narrows_to")
                return [value for each in written for value in self.instances(each)] or values
        return values

    def _builtin(self, node: Syntax, name: str, arguments: Arguments) -> list[Value]:
        types = [value for each in self.in_library(node.file, name, TYPE_SPACE) for value in self.value_of(each)]
        written = node.all("type_argument") or (node.children()[:1] if node.label == "list" else [])
        return [self._with_arguments(each, written, arguments) for each in types] or [Outside(BUILT_IN, name)]

    def _applied(self, value: Value, node: Syntax, arguments: Arguments) -> list[Value]:
        """Gives a generic type, alias or function its arguments."""
        written, is_instance = node.all("type_argument"), isinstance(value, Type) and not value.is_class
        if "via" in node.settings and (is_instance or isinstance(value, Tuple)):
            index = written[0].text if written else ""
            if written and "slice" in written[0].node.type:
                return [value]
            return self.step(value, index) if isinstance(value, Tuple) else self.implied([value], node.settings["via"])
        if isinstance(value, Type) and (name := value.node.one("name")) and name.file.is_library:
            if name.text.lower() == "tuple" and written[-1:] and written[-1].text != "...":
                return [Tuple(tuple(written), arguments)]
            if name.text in name.file.rules.see_through.split():
                return [each for item in written for each in self.values(item, arguments)]
            if name.text.lower() == "type":
                classes = (each for item in written for each in self.values(item, arguments))
                return [each._replace(is_of_classes=True) for each in classes if isinstance(each, Type)]
        if isinstance(value, Outside) and not node.file.rules.names_packages_freely:
            return []  # it may pass on the members of its arguments
        return [self._with_arguments(value, written, arguments)]

    def _with_arguments(self, value: Value, written: list[Syntax], arguments: Arguments) -> Value:
        if not isinstance(value, Type | Function):
            return value
        return value._replace(arguments=self._filled(value.node, written, arguments, value.arguments))

    def _filled(self, node: Syntax, written: list[Syntax], arguments: Arguments, earlier: Arguments) -> Arguments:
        def filled(parameter: Syntax | None) -> list[Value]:
            names = self.type_parameters(node) if parameter else []
            if parameter not in names:
                return earlier(parameter)
            assert parameter
            named = [each for each in written if (key := each.one("argument_name")) and key.text == parameter.text]
            given = named or written[names.index(parameter) :][:1]
            return [value for each in given for value in self.instances(each, arguments)]

        return filled

    def _module_keyword(self, node: Syntax, which: str) -> list[Value]:
        if which == "crate":
            paths = node.file.rules.locate(self.repository.origin(node.file.path), which)
            return [Module(node.file, (path,)) for path in paths]
        if which == "super" and (inner := node.receiver):  # as in `super::super`
            modules = (each for each in self.values(inner) if isinstance(each, Module))
            tops = [top for each in modules for top in ([each.block] if each.block else self.roots(each))]
            return [found for top in tops for found in self.enclosing_module(top, 0 if top.parent else 1)]
        return self.enclosing_module(node, int(which == "super"))

    def roots(self, module: Module) -> list[Syntax]:
        return [file.root for file in self.files(module.paths)]

    def _superclass(self, node: Syntax) -> list[Value]:
        """Stands for all that the enclosing class inherits."""
        own = [each for each in self.own_type(node) if isinstance(each, Type)]
        given = node.one("arguments")
        named = [each.text for each in given.children()[:1]] if given else []  # as in `super(Other, self)`
        return [
            each._replace(skips_own=True)
            for each in own
            if named in ([], [name.text for name in each.node.all("name")])
        ]

    def _value_of_symbol(self, bound: Bound) -> list[Value]:
        symbol, arguments = bound.symbol, bound.arguments
        binder = symbol.binder
        match symbol.kind:
            case "function" | "constructor":
                function = Function(binder, arguments)
                return self.result_of(function) if "as_getter" in symbol.name.roles else [function]
            case "type_parameter":
                return arguments(symbol.name) or self._bounds(symbol, arguments)
            case "type":
                written = binder.all("value") or binder.all("base")
                return [value for each in written for value in self.values(each, arguments)]
            case "module":
                return self._module(symbol)
            case "enumerator":
                return [Type(binder, arguments)] if "variant" in binder.settings else self._enum_of(symbol)
            case "import" | "macro" | "outer":
                return []
        if binder.label in TYPE_BODIES:
            return [Type(binder, arguments, is_class=True)]
        assignments = bound.assignments or (symbol,)
        declared = [each for each in assignments if each.part("type") and each.binder.label != "parameter"]
        return _any_of(
            [
                (each.part("value") or each.name, self._value_of_variable(each, arguments))
                for each in declared[:1] or assignments
            ]
        )

    def _enum_of(self, symbol: Symbol) -> list[Value]:
        return [Type(symbol.scope)] if symbol.scope.label in TYPE_BODIES else []

    def _module(self, symbol: Symbol) -> list[Value]:
        file, submodule = symbol.name.file, symbol.name.file.rules.submodule
        if symbol.binder.is_scope:
            return [Module(file, block=symbol.binder)]
        paths = submodule(self.repository.origin(file.path), file.path, symbol.name.text) if submodule else []
        return [Module(file, (path,)) for path in paths]

    def _bounds(self, symbol: Symbol, arguments: Arguments) -> list[Value]:
        """A type parameter has the members of its bounds, which a `where` may add to."""
        clauses = (name.roles.get("bounded") for name in symbol.name.file.names(symbol.name.text, symbol.scope))
        bounds = [base for each in (symbol.binder, *filter(None, clauses)) for base in each.all("base")]
        return [value for base in bounds for value in self.instances(base, arguments)]

    def _value_of_variable(self, symbol: Symbol, arguments: Arguments) -> list[Value]:
        binder, written, value = symbol.binder, symbol.part("type"), symbol.part("value")
        if "untyped" in binder.roles:
            return []
        if "takes_switched" in binder.settings:
            value = switched_by(binder)
        values = self.instances(written, arguments) if written else []
        if values and (
            wrapper := next((each.settings["many"] for each in symbol.patterns if "many" in each.settings), "")
        ):
            return self._builtin_of(binder, wrapper, values)
        if symbol.kind == "parameter" and not written and binder.file.rules.assignment_declares:
            value = None  # a default says nothing of what is passed
        if value and not values and (not written or "type_may_be_inferred" in binder.settings or _is_auto(written)):
            values = self.implied(self.values(value, arguments), binder.settings.get("via"))
            values = list(map(as_instance, values)) if "instance" in binder.settings else values
        elif "refers" in binder.settings and not values:
            found = self.as_use(symbol.name, space_of(symbol.name))
            return [each for meaning in found for each in self.value_of(meaning)]
        elif symbol.kind == "parameter" and not written:
            values = self.from_context(symbol)
        return self.unpacked(
            values, [each for each in symbol.patterns if each is not binder or each.label not in KINDS]
        )

    def unpacked(self, values: list[Value], patterns: list[Syntax]) -> list[Value]:
        """Returns what the first of some nested patterns takes from the values that the last is given."""
        for index in reversed(range(len(patterns))):
            pattern = patterns[index]
            if variant := pattern.one("variant"):
                given = next((each.arguments for each in values if isinstance(each, Type)), no_arguments)
                values = [Type(each.node, given) for each in self.values(variant) if isinstance(each, Type)]
            if key := pattern.one("key"):
                values = [each for value in values for each in self.step(value, key.text)]
            elif index and (pattern.label == "tuple" or "positional" in pattern.settings):
                position = (pattern.all("pattern") or pattern.children()).index(patterns[index - 1])
                values = [each for value in values for each in self._item_at(value, position, pattern)]
        return values

    def _item_at(self, whole: Value, position: int, pattern: Syntax) -> list[Value]:
        if "collapses" in pattern.settings and not isinstance(whole, Tuple):
            return [] if position else [whole]
        return self.step(whole, str(position)) or ([] if isinstance(whole, Tuple) else self._called(whole, ITEM))

    def _builtin_of(self, node: Syntax, name: str, items: list[Value]) -> list[Value]:
        types = (each.symbol.binder for each in self.in_library(node.file, name) if isinstance(each, Bound))
        return [Type(each, lambda parameter: items if parameter else []) for each in types]


def _any_of(alternatives: list[tuple[Syntax, list[Value]]]) -> list[Value]:
    """Where only assignments give a type, one that is not known leaves it all unknown."""
    if any(
        not (values or node.has("nothing")) and node.file.rules.assignment_declares for node, values in alternatives
    ):
        return []
    return [value for _, values in alternatives for value in values]


def switched_by(case: Syntax) -> Syntax | None:
    return next((found for each in case.ancestors() if (found := each.one("switched"))), None)


def function_around(node: Syntax) -> Syntax | None:
    return next((each for each in node.scopes() if each.label in CALLABLE_KINDS), None)


def _depends(symbol: Symbol) -> bool:
    """Says whether the value of a name that is written alone can depend on type arguments."""
    return symbol.kind in ("type_parameter", "parameter") or (
        symbol.kind in ("variable", "type") and bool(symbol.scope.parent)
    )


def _is_auto(written: Syntax) -> bool:
    return written.text in ("var", "auto", "_")
