"""Chooses among the functions of one name, by the number and the types of a call's arguments."""

from collections.abc import Iterable

from fff_tui.resolve.calls import Calls, arguments_of, call_of, is_library, parameters_of, takes_many, type_name
from fff_tui.resolve.rules import CALLABLE_KINDS
from fff_tui.resolve.scopes import is_declaration, name_of
from fff_tui.resolve.tree import Symbol, Syntax
from fff_tui.resolve.values import Arguments, Bound, Function, Meaning, Outside, Type

SAME_TYPE, SUBTYPE, CONVERTIBLE, ANY_TYPE, UNKNOWN, MISFIT = 6, 5, 3, 1, 0, -100  # how an argument fits a parameter
FIXED_COUNT = 20  # varargs come last, however well they fit
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # each converts to those after it
BOXES = {"Integer": "int", "Character": "char"} | {name.title(): name for name in (*NUMBERS, "boolean")}
SIMPLE_TYPES = frozenset({*NUMBERS, "boolean", "String", "string", "number", "Array"})


class Overloads(Calls):
    def best_overloads(self, name: Syntax, meanings: list[Meaning]) -> list[Meaning]:
        rules, call = name.file.rules, call_of(name)
        if call and "as_constructor" in name.roles:
            meanings = [found for each in meanings for found in self._constructors(each) or [each]]
        functions = [each for each in meanings if isinstance(each, Bound) and each.symbol.kind in CALLABLE_KINDS]
        if rules.lists_overloads and len(functions) == len(meanings):
            if not name.symbol and any(each.symbol.scope.node.has_error for each in functions):
                return []  # the grammar may have lost the right one
            shapes = {_shape(each.symbol.binder): each.symbol.scope for each in reversed(functions)}
            visible = (each for each in functions if shapes[_shape(each.symbol.binder)] is each.symbol.scope)
            return [each for each in visible if not call or _accepts(each.symbol.binder, call)]
        if len(functions) < 2 or len(functions) < len(meanings):
            return meanings
        if name.file.language.has_preprocessor:  # a prototype is only the way to its function
            bodies = [each.symbol for each in functions if not is_declaration(each.symbol)]
            functions = [each for each in functions if each.symbol in bodies or _is_other_branch(each.symbol, bodies)]
        if not rules.has_overloads:
            return list(functions)
        unique: dict[object, Bound] = {}  # an override hides what has the same parameters
        for each in functions:
            unique.setdefault(self.signature(each) if rules.inherits_overloads else each.symbol.name, each)
        if not call or len(unique) == 1:
            return [*_first_of_each_scope(unique.values())] if rules.takes_first_overload else [*unique.values()]
        fits = {each: self._fit(each, call) for each in unique.values()}
        best = max(fits.values())
        if rules.takes_first_overload:
            return _first_of_each_scope(each for each in fits if fits[each] >= min(best, UNKNOWN))
        return self._most_specific([each for each in fits if fits[each] == best])

    def signature(self, method: Bound) -> tuple[str, ...]:
        """Returns the names of its parameters' types, as far as they tell overloads apart."""
        types = (each.one("type") for each in parameters_of(method.symbol.binder))
        return tuple(self._written_name(each, method.arguments) if each else "" for each in types)

    def _constructors(self, meaning: Meaning) -> list[Meaning]:
        if not isinstance(meaning, Bound):
            return []
        symbols = meaning.symbol.name.file.symbols(meaning.symbol.name.text)
        return [Bound(each) for each in symbols if each.kind == "constructor" and each.scope is meaning.symbol.binder]

    def _fit(self, overload: Bound, call: Syntax) -> float:
        parameters, given = parameters_of(overload.symbol.binder), arguments_of(call)
        is_open_ended = bool(parameters) and takes_many(parameters[-1])
        required = sum(
            not (takes_many(each) or "optional" in each.settings or each.has("value")) for each in parameters
        )
        if len(given) < required or (len(given) > len(parameters) and not is_open_ended):
            return MISFIT * len(given) + 2 * MISFIT
        pairs = zip(parameters + parameters[-1:] * len(given), given, strict=False)
        return sum(self._fit_of_argument(*pair, overload.arguments) for pair in pairs) + (
            0 if is_open_ended else FIXED_COUNT
        )

    def _fit_of_argument(self, parameter: Syntax, argument: Syntax, arguments: Arguments) -> float:
        written, values = parameter.one("type"), self.values(argument)
        wanted = self._written_name(written, arguments).removeprefix("Readonly") if written else ""
        if not (written and wanted and values) or len(set(map(type_name, values))) > 1:
            return UNKNOWN
        value, types = values[0], self.instances(written, arguments)
        if isinstance(value, Function):
            return MISFIT if wanted in SIMPLE_TYPES else SUBTYPE * any(map(self.functions_of, types))
        if not (given := type_name(value)) or given == wanted:
            return SAME_TYPE if given else UNKNOWN
        ancestors = self.lineage(value) if isinstance(value, Type) else []
        if wanted in map(type_name, ancestors):
            return SUBTYPE
        if wanted == "Object" or (given == "Array" and takes_many(parameter)):
            return ANY_TYPE
        if (fit := _fit_of_simple_type(given, wanted)) is not None:
            return fit
        if argument.file.rules.takes_first_overload:  # its types are structural, so names settle little
            return UNKNOWN
        is_fully_known = isinstance(value, Type) and not any(
            isinstance(each, Outside) or is_library(each) for each in (value, *ancestors)
        )
        wants_ours = isinstance(types[0], Type) and not is_library(types[0]) if types else False
        is_final = not SIMPLE_TYPES.isdisjoint({given, BOXES.get(wanted, wanted)})
        return MISFIT if is_fully_known or wants_ours or is_final or wanted == "Class" else UNKNOWN

    def _most_specific(self, overloads: list[Bound]) -> list[Meaning]:
        """Of two that fit as well, takes the one whose parameters' types inherit from the other's."""

        def depth(overload: Bound) -> list[set[str]]:
            types = (each.one("type") for each in parameters_of(overload.symbol.binder))
            values = (self.instances(each)[:1] if each else [] for each in types)
            return [{type_name(one) for value in each for one in self.with_ancestors(value)} for each in values]

        names = {each: depth(each) for each in overloads}
        best = [each for each in overloads if all(_covers(names[each], other) for other in names.values())]
        return list(best if len(best) == 1 else overloads)

    def _written_name(self, written: Syntax, arguments: Arguments) -> str:
        values = self.instances(written, arguments)
        if len(values) == 1:
            return type_name(values[0])
        name = name_of(written)
        is_unknown = not values and name and not self.meanings(name)
        return name.text if name and is_unknown else ""


def _is_other_branch(prototype: Symbol, bodies: list[Symbol]) -> bool:
    """Says whether no body is in the prototype's branch, as a stub under `#else` is not."""
    branches = [each.binder.parent for each in bodies]
    return all(each and "conditional" in each.settings and each is not prototype.binder.parent for each in branches)


def _covers(ancestors: list[set[str]], others: list[set[str]]) -> bool:
    return len(ancestors) == len(others) and all(map(set.issuperset, ancestors, others))


def _shape(function: Syntax) -> tuple[str, ...]:
    """Returns what an override repeats: the labels and the types of the parameters."""
    return tuple(part.text for each in function.all("formal") for part in each.all("label") + each.all("type"))


def _accepts(function: Syntax, call: Syntax) -> bool:
    """Says whether the number of a call's arguments, and their labels, suit a function."""
    formals, given = function.all("formal"), arguments_of(call)
    count = len(given) + len(call.all("trailing")) + ("trailed" in call.roles)
    required = [each for each in formals if not (takes_many(each) or "optional" in each.roles)]
    if count < len(required):
        return False
    if any(map(takes_many, formals)):
        return True
    labels = iter(name.text for each in formals for name in each.all("label"))
    is_labelled = any(each.has("label") for each in formals)
    written = ("".join(name.text for name in each.all("label")) or "_" for each in given if is_labelled)
    return count <= len(formals) and all(each in labels for each in written)


def _fit_of_simple_type(given: str, wanted: str) -> float | None:
    plain, wanted_plain = BOXES.get(given, given), BOXES.get(wanted, wanted)
    if plain in NUMBERS and wanted in NUMBERS:
        widening = NUMBERS.index(wanted) - NUMBERS.index(plain)
        return SUBTYPE - widening / len(NUMBERS) if widening >= 0 else MISFIT
    if plain == wanted_plain or (plain in NUMBERS and wanted == "Number"):
        return CONVERTIBLE
    return MISFIT if plain in SIMPLE_TYPES and wanted_plain in SIMPLE_TYPES else None


def _first_of_each_scope(overloads: Iterable[Bound]) -> list[Meaning]:
    """The members of a union each have their own."""
    first: dict[Syntax, Meaning] = {}
    for each in overloads:
        first.setdefault(each.symbol.scope, each)
    return list(first.values())
