"""Finds what a name means: by its receiver, its context, or the scopes around it."""

from fff_tui.resolve.engine import BUILT_IN
from fff_tui.resolve.imports import Imports, module_up_to, prefix_of, source_of
from fff_tui.resolve.repository import library_file
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS, DATA_KINDS, Space
from fff_tui.resolve.scopes import (
    is_declaration,
    is_lexical,
    is_seen_in_type,
    is_visible,
    last_before,
    reaching_assignments,
    space_of,
    top_level,
    without_reassignments,
)
from fff_tui.resolve.tree import TYPE_BODIES, SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Arguments, Bound, Meaning, Module, Outside, distinct, no_arguments

NO_VARIABLES = ("property_identifier", "statement_identifier")
MEMBER_SIGNS = (b".", b"::")


class Lookup(Imports):
    def meanings(self, name: Syntax) -> list[Meaning]:
        """Says what a name means, whether it is used there or defined."""
        return self.once(("meanings", name), lambda: self.best_overloads(name, self._meanings(name)))

    def as_use(self, name: Syntax, space: Space, arguments: Arguments = no_arguments) -> list[Meaning]:
        """Says what a name refers to, leaving aside that it may also define one."""
        roles, text = name.roles, name.text
        if receiver := name.receiver:
            values = self.values(receiver, arguments)
            if not values and receiver.node.type == "namespace_identifier":
                return [each for each in self.lexical(name, space) if _is_in_namespace(each, receiver.text)]
            members = self.member_of_any(values, text, space)
            if name.file.rules.has_extensions or name.file.rules.merges_declarations:
                # This repository may add members to a type from outside.
                members = [each for each in members if not (isinstance(each, Outside) and each.is_instance)]
            return [found for each in members for found in self._past_export(each, space)]
        if name.parent and "source" in name.parent.roles:
            return list(self.modules_named(name.file, module_up_to(name)))
        if clause := roles.get("imported"):
            if not source_of(clause):
                return self.lexical(name, space)
            return self.member_of_any(self.module_of(clause), text, space)
        if (found := self.by_context(name)) is not None:
            return found
        if prefix := prefix_of(name):
            return self.member_of_any(self.values(prefix), text, space)
        if "intrinsic" in roles:
            return [Outside(BUILT_IN, text)]
        if name.node.type in NO_VARIABLES:
            return []
        before = name.file.content[max(0, name.start - 2) : name.start]
        if "property" not in roles and before.endswith(MEMBER_SIGNS) and before != b".." and "bare" not in roles:
            return []  # of something that the query does not know
        return self.lexical(name, space)

    def _past_export(self, member: Meaning, space: Space) -> list[Meaning]:
        """The `name` of `module.exports = { name }` is only the way to what it names."""
        if isinstance(member, Bound) and "refers" in member.symbol.binder.settings:
            holder = member.symbol.scope.roles.get("value")
            if holder and holder.label == "export":
                return self.lexical(member.symbol.name, space)
        return [member]

    def lexical(self, name: Syntax, space: Space) -> list[Meaning]:
        """Looks outwards from a name, scope by scope."""
        file, text, rules = name.file, name.text, name.file.rules
        symbols = [each for each in file.symbols(text) if each.kind not in space and is_lexical(each)]
        symbols = without_reassignments(symbols, name.beyond("isolated"))
        unsure = set() if text[:1].isupper() else name.beyond("opaque")  # there, only a local is certain
        is_in_function, top = False, file.root
        for scope in name.scopes():
            if any(part.holds(name) for part in scope.all("outside")):
                continue
            if scope in unsure and (scope.label in TYPE_BODIES or not scope.parent):
                own = [each for each in symbols if each.scope is scope and each.kind == "variable"]
                return self.followed(own, space, name) if rules.assignment_declares else []
            here = [each for each in symbols if each.scope is scope and is_visible(each, name)]
            is_in_body = scope.label in TYPE_BODIES and (body := scope.one("body")) and body.holds(name)
            if scope.label in TYPE_BODIES and not (is_in_body and rules.class_body_is_scope and not is_in_function):
                here = [each for each in here if is_seen_in_type(each, is_in_function=is_in_function)]
            if any(each.kind == "outer" for each in here):
                continue
            if found := self.followed(here, space, name):
                return found
            is_top = not scope.parent or "closed" in scope.settings  # there, the package's own names come first
            if not is_top and (found := self.from_wildcards(scope, text, space)):
                return found
            is_in_method = scope.has("owner") and not any(part.holds(name) for part in scope.all("owner"))
            if file.language.has_implicit_this and (is_in_body or is_in_method) and scope not in unsure:
                members = self.member_of_scope(scope, text, space)
                if any(isinstance(each, Bound) for each in members):
                    return members
            is_in_function |= scope.label in CALLABLE_KINDS
            if "closed" in scope.settings and "macro" in space:
                top = scope
                break
        return self._unscoped(name, top, space)

    def _unscoped(self, name: Syntax, top: Syntax, space: Space) -> list[Meaning]:
        """Looks for a name that no scope has: in the package, by wildcard imports, and among the built-ins."""
        file, text, rules = name.file, name.text, name.file.rules
        origin = self.repository.origin(file.path)
        if not file.is_library:
            has_neighbours = not rules.has_global_macros or "macro" not in space
            found: list[Meaning] = []
            for other in self.files(rules.neighbours(origin, text) if has_neighbours else ()):
                found += self.followed(
                    [each for each in top_level(other.root, text, space) if each.kind != "import"], space
                )
                if (
                    found and file.language.has_preprocessor
                ):  # the nearest header counts; elsewhere all are alternatives
                    break
            if found:
                return found
            if found := self.from_wildcards(top, text, space):
                return found
        if found := self.in_library(file, text, space):
            return found
        if text in rules.builtins.split():
            return [Outside(BUILT_IN, text)]
        if rules.declares_submodules and "module" not in space:  # the name of a crate
            return list(self.modules_named(file, text))
        is_package = rules.names_packages_freely and text.islower() and not {"object", "inner"}.isdisjoint(name.roles)
        return [Module(file, package=text)] if is_package else []

    def in_library(self, file: SourceFile, name: str, space: Space = ANYTHING) -> list[Meaning]:
        library = library_file(file.rules.library) if file.rules.library else None
        return self.followed(top_level(library.root, name, space), space) if library else []

    def followed(
        self, symbols: list[Symbol], space: Space, use: Syntax | None = None, arguments: Arguments = no_arguments
    ) -> list[Meaning]:
        """Returns what one scope's symbols of a name come to: imports are followed, and a variable counts once."""
        found: list[Meaning] = []
        variables = [each for each in symbols if each.kind in DATA_KINDS]
        if variables and variables[0].name.file.rules.shadows and variables[0].kind in ("variable", "parameter"):
            return [Bound(variables[-1], arguments)]
        others = [each for each in symbols if each.kind not in DATA_KINDS]
        if use and use.file.rules.assignment_declares and next(use.scopes()) is (others and others[0].scope):
            others = last_before(others, use)
        if use and "object" not in use.roles and use.file.rules.merges_declarations:
            others = [each for each in others if each.kind != "module"] or others
        for symbol in [each for each in others if "as_overload" not in each.name.roles] or others:
            found += self.imported(symbol, space) if symbol.kind in ("import", "export") else [Bound(symbol, arguments)]
        if variables and not (found and variables[0].name.file.rules.assignment_declares):
            first = min(variables, key=lambda each: ("on_self" in each.binder.settings, is_declaration(each)))
            found.append(Bound(first, arguments, reaching_assignments(variables, use)))
        if not found and (imports := [each for each in symbols if each.kind == "import"]):
            # It leads nowhere, but it hides what lies further out, unless it may be of another namespace.
            return [] if imports[0].name.file.rules.has_global_macros else [Bound(imports[0])]
        return distinct(found)

    def _meanings(self, name: Syntax) -> list[Meaning]:
        symbol = name.symbol
        if not symbol:
            return self.as_use(name, space_of(name))
        if symbol.kind in ("import", "export"):
            return self.imported(symbol, ANYTHING)
        if "refers" in symbol.binder.settings or "property" in name.roles or "key" in name.roles:
            is_key = "key" in name.roles and "refers" not in symbol.binder.settings
            found = self.by_context(name) if is_key else self.as_use(name, space_of(name))
            if found is not None and symbol.kind == "field":
                return found if is_key else found or [Bound(symbol)]
        if symbol.kind in ("variable", "outer") and not name.file.rules.shadows:  # it may only assign again
            return self.lexical(name, name.file.rules.value_space) or [Bound(symbol)]
        return [Bound(symbol)]


def _is_in_namespace(meaning: Meaning, namespace: str) -> bool:
    around = meaning.symbol.name.ancestors() if isinstance(meaning, Bound) else ()
    return namespace in (part for each in around for name in each.all("namespace") for part in name.text.split("::"))
