"""Calls: what they return, and what they expect of their arguments."""

import re
from collections.abc import Iterator

from fff_tui.resolve.inference import Inference, function_around, switched_by
from fff_tui.resolve.members import ITEM, as_instance, declared_in, without_receiver
from fff_tui.resolve.rules import ANYTHING, SPACES
from fff_tui.resolve.scopes import is_declaration, name_of
from fff_tui.resolve.tree import Symbol, Syntax
from fff_tui.resolve.values import Arguments, Bound, Function, Meaning, Outside, Type, Value, no_arguments


class Calls(Inference):
    def result_of_call(self, call: Syntax, arguments: Arguments) -> list[Value]:
        results: list[Value] = []
        for name in (each for each in call.all("callee") if "as_method" in each.roles):
            if any(isinstance(each, Bound) and "accessor" in each.symbol.binder.roles for each in self.meanings(name)):
                return self.values(name, arguments)
        for callee in (value for each in call.all("callee") for value in self.values(each, arguments)):
            if isinstance(callee, Type) and "variant" in callee.node.settings:
                results += self._built_variant(callee, call, arguments)
            elif isinstance(callee, Type) and callee.is_class:
                constructors = self.functions_of(callee)[:1]
                given = self._inferring(constructors[0], call, arguments) if constructors else callee.arguments
                results.append(Type(callee.node, without_receiver(given)))
            elif isinstance(callee, Outside) and callee.name[:1].isupper() and call.file.rules.constructor:
                results.append(as_instance(callee))
            else:
                for function in self.functions_of(callee)[:1]:
                    results += self.result_of(Function(function.node, self._inferring(function, call, arguments)))
        return results

    def by_context(self, name: Syntax) -> list[Meaning] | None:
        if (keyword := name.roles.get("keyword")) and keyword.parent and (call := keyword.parent.parent):
            callees = [value for each in call.all("callee") for value in self.values(each)]
            return [found for callee in callees for found in self._parameter_named(callee, name.text)]
        if "case" in name.roles and (switched := switched_by(name)):
            return [
                each
                for each in self.member_of_any(self.values(switched), name.text, ANYTHING)
                if isinstance(each, Bound)
            ] or None
        if (pair := name.roles.get("annotation_key")) and pair.parent and pair.parent.parent:
            return self.member_of_any(self.instances(pair.parent.parent.children()[0]), name.text, ANYTHING)
        return None if name.symbol and name.symbol.kind != "field" else self.as_key(name)

    def as_key(self, name: Syntax) -> list[Meaning] | None:
        """Finds the member that a key of a literal or a pattern names."""
        if not ((entry := name.roles.get("key")) and entry.parent):
            return None
        owners = self._owners_of_keys(entry.parent)
        if "key_may_be_value" in entry.settings and any(
            is_library(each) for one in owners for each in self.with_ancestors(one)
        ):
            return None
        found = self.member_of_any(owners, name.text, SPACES["as_field"] if entry.file.rules.shadows else ANYTHING)
        is_its_own = name.symbol and name.symbol.kind == "field" and not _has_context(entry.parent)
        return None if is_its_own else [each for each in found if isinstance(each, Bound) or not name.symbol]

    def from_context(self, parameter: Symbol) -> list[Value]:
        function = parameter.scope
        own = parameters_of(function)
        index = next((index for index, each in enumerate(own) if each.holds(parameter.name)), None)
        if index is None:
            return []
        expected = (each for value in self.expected(function) for each in self.functions_of(value)[:1])
        return [value for each in expected for value in self._parameter_type(each, index)]

    def expected(self, node: Syntax) -> list[Value]:
        """Returns the type that the place of an expression asks for."""
        return self.once(("expected", node), lambda: self._expected(node))

    def _expected(self, node: Syntax) -> list[Value]:
        roles, parent = node.roles, node.parent
        if not parent:
            return []
        if (entry := roles.get("keyed")) and entry.parent:
            owners, keys = self._owners_of_keys(entry.parent), entry.all("key")
            found = [each for owner in owners for key in keys for each in self.step(owner, key.text)]
            return found or self.implied(owners, ITEM)
        if (holder := roles.get("value")) and (
            written := holder.one("type") or holder.roles.get("pattern", holder).one("type")
        ):
            return self.instances(written)
        if (assignment := roles.get("assigned")) and (target := assignment.one("target")):
            return self.values(target)
        if function := function_around(node) if "returned" in roles or "result" in roles else None:
            if written := function.one("returns"):
                return self.implied(self.instances(written), "__awaited__?")
            functions = (each for value in self.expected(function) for each in self.functions_of(value)[:1])
            return [value for each in functions for value in self.result_of(each)]
        if (call := parent.parent) and call.one("arguments") is parent:
            index, callees = (
                parent.children().index(node),
                [each for one in call.all("callee") for each in self.values(one)],
            )
            for name in filter(None, map(name_of, call.all("instance"))):  # for its constructors
                callees += [each for meaning in self.meanings(name) for each in self.value_of(meaning)]
            functions = (each for callee in callees for each in self.functions_of(callee)[:1])
            inferring = [each._replace(arguments=self._inferring(each, call, no_arguments, node)) for each in functions]
            return [value for each in inferring for value in self._parameter_type(each, index)]
        if "same_type" in roles:
            return self.expected(parent)
        if parent.label == "list":
            return self.implied(self.expected(parent), ITEM)
        return self.expected(roles["inner"]) if "inner" in roles and "via" not in roles["inner"].settings else []

    def _owners_of_keys(self, literal: Syntax) -> list[Value]:
        """Returns the type whose members the keys of a literal, or of a pattern, name."""
        wrapper = literal.roles.get("keys")
        if variant := (wrapper or literal).one("variant"):
            return self.instances(variant)
        if component := literal.one("component"):
            functions = (each for value in self.values(component) for each in self.functions_of(value)[:1])
            return [value for each in functions for value in self._parameter_type(each, 0)]
        holder = literal.roles.get("pattern")
        if holder and holder.has("source"):
            return list(self.module_of(holder))
        if not holder:
            owners = self.expected(literal)
            for entry in literal.children() if len(owners) > 1 else ():
                for key, value in zip(entry.all("key"), entry.all("keyed"), strict=False):
                    owners = self.tagged(owners, key.text, value.text)
            return owners
        if not holder.one("type"):
            return self.implied(
                [each for value in holder.all("value") for each in self.values(value)], holder.settings.get("via")
            )
        return [each for written in holder.all("type") for each in self.instances(written)]

    def _parameter_named(self, callee: Value, name: str) -> list[Meaning]:
        if isinstance(callee, Outside):
            return [callee]
        for function in self.functions_of(callee)[:1]:
            symbols = function.node.file.symbols(name)
            return [Bound(each) for each in symbols if each.scope is function.node and each.kind == "parameter"]
        return self.member(callee, name, ANYTHING)  # a field of a data class

    def functions_of(self, value: Value) -> list[Function]:
        """Returns what calling a value runs."""
        if not isinstance(value, Type):
            return [value] if isinstance(value, Function) else []
        rules = value.node.file.rules
        if value.is_class:
            members = self.member(value, rules.constructor, ANYTHING) if rules.constructor else []
            return [each for member in members for each in self.value_of(member) if isinstance(each, Function)]
        for each in (value, *self.lineage(value)):
            if isinstance(each, Function):
                return [each]
            if isinstance(each, Type) and (found := self._call_signatures(each)):
                return found
        return [each for each in self.step(value, "__call__") if isinstance(each, Function)]

    def _call_signatures(self, of: Type) -> list[Function]:
        if "functional" not in of.node.settings:
            return [Function(each, of.arguments) for each in of.node.all("signature")]
        methods = [each for each in declared_in(of.node) if each.kind == "function" and is_declaration(each)]
        return [Function(methods[0].binder, of.arguments)] if len(methods) == 1 else []

    def _built_variant(self, variant: Type, call: Syntax, arguments: Arguments) -> list[Value]:
        """`Some(x)` is an `Option` of what `x` is."""
        pairs = list(zip(variant.node.all("item"), arguments_of(call), strict=False))
        return [Type(next(variant.node.scopes()), lambda name: self._infer(name, pairs, arguments) if name else [])]

    def _parameter_type(self, function: Function, index: int) -> list[Value]:
        parameters = parameters_of(function.node)
        if index >= len(parameters) and not (parameters and takes_many(parameters[-1])):
            return []
        parameter = parameters[min(index, len(parameters) - 1)]
        return self.instances(parameter.one("type") or parameter, function.arguments)

    # Type arguments that are not written

    def _inferring(
        self, function: Function, call: Syntax, arguments: Arguments, without: Syntax | None = None
    ) -> Arguments:
        """Fills a function's type parameters from what the call gives."""
        written = [each.one("type") for each in parameters_of(function.node)]
        given = zip(written, arguments_of(call), strict=False)
        pairs = [(type_, value) for type_, value in given if type_ and value is not without]
        explicit = call.all("type_argument")

        def inferring(parameter: Syntax | None) -> list[Value]:
            if (found := function.arguments(parameter)) or not parameter:
                return found
            if explicit and parameter in (own := self.type_parameters(function.node)):
                return [
                    value for each in explicit[own.index(parameter) :][:1] for value in self.instances(each, arguments)
                ]
            return self.once(("inferred", parameter, call, arguments), lambda: infer(parameter))

        def infer(parameter: Syntax) -> list[Value]:
            results = [each for each in function.node.all("returns") if without and _mentions(each, parameter)]
            by_result = (found for each in results for found in self._match(each, self.expected(call), parameter))
            return self._infer(parameter, pairs, arguments) or list(by_result)

        return inferring

    def _infer(self, parameter: Syntax, pairs: list[tuple[Syntax, Syntax]], arguments: Arguments) -> list[Value]:
        for written, given in pairs:
            if _mentions(written, parameter) and (
                found := self._match(written, self.values(given, arguments), parameter)
            ):
                return found
        return []

    def _match(self, written: Syntax, values: list[Value], parameter: Syntax) -> list[Value]:
        """Returns the part of the values that stands where the parameter does in a written type."""
        if written.text == parameter.text:
            return values
        for index, argument in enumerate(written.all("type_argument")):
            if _mentions(argument, parameter):
                is_class = [each for each in values if isinstance(each, Type) and each.is_class]  # for `type[T]`
                parts = [as_instance(each) for each in is_class] or [
                    each for value in values for each in self.argument_at(value, index)
                ]
                return self._match(argument, parts, parameter)
        for result in written.all("returns"):
            results = [each for value in values if isinstance(value, Function) for each in self.result_of(value)]
            return self._match(result, results, parameter) if _mentions(result, parameter) else []
        inner = (each for each in written.all("inner") if _mentions(each, parameter))
        return next((found for each in inner if (found := self._match(each, values, parameter))), [])

    def with_ancestors(self, value: Value) -> Iterator[Value]:
        yield value
        yield from self.lineage(value) if isinstance(value, Type) else ()


def type_name(value: Value) -> str:
    if isinstance(value, Outside):
        return value.name if value.is_instance else ""
    return name.text if isinstance(value, Type) and (name := value.node.one("name")) else ""


def call_of(name: Syntax) -> Syntax | None:
    node: Syntax | None = name
    while node and not (call := node.roles.get("callee") or node.roles.get("instance")):
        node = node.roles.get("inner") or node.roles.get("generic")
    return call if node and call and call.one("arguments") else None


def arguments_of(call: Syntax) -> list[Syntax]:
    written = call.one("arguments")
    return written.children() if written else []


def parameters_of(function: Syntax) -> list[Syntax]:
    """Lists one for each argument, so not the receiver."""
    if single := function.all("parameter"):
        return single
    written = function.one("parameters")
    parameters = [each for each in written.children() if "receiver" not in each.settings] if written else []
    if parameters and parameters[0].text in function.file.rules.self_names.split():
        del parameters[0]
    return [each for each in parameters for _ in each.all("name") or [each]]


def _has_context(literal: Syntax) -> bool:
    """Says whether a literal stands where a type may be expected of it, so that its keys define nothing."""
    node: Syntax | None = literal
    while node:
        if holder := node.roles.get("value"):
            if holder.one("type") or "keyed" not in node.roles:
                return bool(holder.one("type"))
            node = holder.parent
        elif function := function_around(node) if "returned" in node.roles or "result" in node.roles else None:
            return function.has("returns") or (not function.has("name") and _has_context(function))
        elif node.parent and (node.parent.label == "list" or "inner" in node.roles):
            node = node.parent
        else:
            return True
    return False


def takes_many(parameter: Syntax) -> bool:
    return any("many" in each.settings or "rest" in each.settings for each in (parameter, *parameter.all("pattern")))


def _mentions(written: Syntax, parameter: Syntax) -> bool:
    return bool(re.search(rf"\b{re.escape(parameter.text)}\b", written.text))


def is_library(value: Value) -> bool:
    return isinstance(value, Type) and value.node.file.is_library
