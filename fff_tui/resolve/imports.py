"""Follows imports and exports, and finds the members of modules."""

from functools import partial

from fff_tui.resolve.engine import Engine
from fff_tui.resolve.rules import ANYTHING, SPACES, Space
from fff_tui.resolve.scopes import name_of, top_level
from fff_tui.resolve.tree import SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Bound, Meaning, Module, Outside, Value


class Imports(Engine):
    def imported(self, symbol: Symbol, space: Space) -> list[Meaning]:
        return self.once(("imported", symbol.name, space), lambda: self._follow_import(symbol, space))

    def _follow_import(self, symbol: Symbol, space: Space) -> list[Meaning]:
        binder, source = symbol.binder, source_of(symbol.binder)
        written = symbol.name if "imported" in symbol.name.roles else binder.one("imported") or binder.one("written")
        if value := binder.one("value"):
            if value.symbol:  # as in `export default class A {}`
                return self.followed([value.symbol], space)
            name = name_of(value)
            return self.as_use(name, space) if name else [Bound(symbol._replace(kind="constant"))]
        if not source:
            return self.as_use(written or symbol.name, space)
        if written and source.holds(written):  # as in `import a as b`
            written = None
        if "binds_first_part" in binder.settings:
            return list(self.modules_named(binder.file, symbol.name.text))
        modules = self.module_of(binder)
        keys = [key.text for each in symbol.patterns[:-1] if (key := each.one("key"))]
        if imported := binder.settings.get("imported") or (written and written.text) or "".join(keys[:1]):
            return self.member_of_any(modules, imported, space)
        return [found for module in modules for found in self._as_required(module, space)]

    def _as_required(self, module: Module | Outside, space: Space) -> list[Meaning]:
        """A module stands for what it assigns to `module.exports`, if anything."""
        if isinstance(module, Module) and module.seen_from.rules.needs_export:
            for file in self.files(module.paths):
                if exports := [each for each in top_level(file.root, "exports", space) if each.kind == "export"]:
                    return self.followed(exports[-1:], space)
        return [module]

    def module_of(self, clause: Syntax) -> list[Module | Outside]:
        source = source_of(clause)
        return self.modules_named(clause.file, source.text) if source else []

    def modules_named(self, file: SourceFile, name: str) -> list[Module | Outside]:
        def find() -> list[Module | Outside]:
            origin = self.repository.origin(file.path)
            if paths := file.rules.locate(origin, name):
                return [Module(file, tuple(paths))]
            return [Outside(name, name)] if file.rules.is_outside(origin, name) else []

        return self.once(("module", file, name), find)

    def member_of_module(self, module: Module, name: str, space: Space) -> list[Meaning]:
        key = "member", module.paths, module.block, module.package, name, space
        return self.once(key, lambda: self._member_of_module(module, name, space))

    def _member_of_module(self, module: Module, name: str, space: Space) -> list[Meaning]:
        rules, word = module.seen_from.rules, name.encode(errors="surrogateescape")
        paths = [path for path in module.paths if len(module.paths) == 1 or word in self.repository.entry(path).content]
        tops = [module.block] if module.block else [file.root for file in self.files(paths)]
        symbols = [each for top in tops for each in top_level(top, name, space)]
        if rules.needs_export and not module.block:
            symbols = [each for each in symbols if each.kind == "export"] or list(filter(_is_exported, symbols))
        elif not rules.passes_on_imports:
            symbols = [each for each in symbols if each.kind != "import"]
        found = self.followed(symbols, space)
        if found and not (isinstance(found[0], Bound) and found[0].symbol.kind == "import"):
            return found
        if found := self._in_package(module, name, space):
            return found
        for top in tops:
            if found := self.from_wildcards(top, name, space, with_reexports=True):
                return found
        if module.block or not module.paths:
            return []
        if rules.has_global_macros and "macro" not in space:
            files = self.files(rules.neighbours(self.repository.origin(module.paths[0]), name))
            macros = [each for file in files for each in top_level(file.root, name, SPACES["as_macro"])]
            return self.followed(macros, space)
        return self._member_of_required(module, name, space)

    def _in_package(self, module: Module, name: str, space: Space) -> list[Meaning]:
        """Finds a module in a Python package, or a class or a further package in one of Java."""
        file, rules = module.seen_from, module.seen_from.rules
        if not rules.submodule or rules.declares_submodules:
            return []
        paths = rules.submodule(self.repository.origin(file.path), module.package or "".join(module.paths), name)
        if not module.package:
            return [Module(file, tuple(paths))] if paths else []
        if paths:
            return self.member_of_module(Module(file, tuple(paths)), name, space)
        is_class = name[:1].isupper()
        return [Outside(module.package, name) if is_class else Module(file, package=f"{module.package}.{name}")]

    def _member_of_required(self, module: Module, name: str, space: Space) -> list[Meaning]:
        required = [each for each in self._as_required(module, ANYTHING) if each != module]
        if name == "default":
            return required
        found = self.member_of_any((value for each in required for value in self.value_of(each)), name, space)
        for each in found:
            if isinstance(each, Bound) and "refers" in each.symbol.binder.settings:  # `module.exports = { name }`
                return self.lexical(each.symbol.name, space)
        return found

    def from_wildcards(self, scope: Syntax, name: str, space: Space, *, with_reexports: bool = False) -> list[Meaning]:
        """Looks in the modules whose names a scope imports all. What is outside may or may not have the name."""
        for clause in scope.file.wildcards:
            if next(clause.scopes()) is scope and (with_reexports or "reexport" not in clause.settings):
                modules = self.once(("wildcard", clause), partial(self._wildcard_modules, clause))
                found = self.member_of_any((each for each in modules if not isinstance(each, Outside)), name, space)
                is_package = any(isinstance(each, Module) and each.package for each in modules)
                if found := [each for each in found if isinstance(each, Bound) or not is_package]:
                    return found
        return []

    def _wildcard_modules(self, clause: Syntax) -> list[Value]:
        if source_of(clause):
            return list(self.module_of(clause))
        written = clause.one("inner") or prefix_of(clause)
        return self.values(written) if written else []

    def enclosing_module(self, node: Syntax, levels_up: int = 0) -> list[Value]:
        """Returns the module around a node, or the one above that."""
        file = node.file
        modules = [each for each in node.scopes() if "closed" in each.settings]
        if levels_up < len(modules):
            return [Module(file, block=modules[levels_up])]
        if levels_up == len(modules):
            return [Module(file, (file.path,))]
        above = file.rules.parent_module(self.repository.origin(file.path)) if file.rules.parent_module else []
        return [Module(file, (path,)) for path in above]


def source_of(clause: Syntax) -> Syntax | None:
    """Returns the name of the module that an import, or one of its clauses, is from."""
    for node in (clause, *clause.ancestors()):
        if node.is_scope:
            break
        if sources := node.all("source"):
            return next((each for each in sources if clause.holds(each)), sources[0])
    return None


def module_up_to(name: Syntax) -> str:
    """Returns `a.b` for the `b` of `a.b.c`."""
    source = next(each for each in (name, *name.ancestors()) if "source" in each.roles)
    return name.file.content[source.start : name.node.end_byte].decode(errors="surrogateescape")


def prefix_of(name: Syntax) -> Syntax | None:
    """Returns the `a` of `a::{b, c}` for what is in the braces."""
    for node in name.ancestors():
        if group := node.roles.get("prefixed"):
            return group.one("prefix")
        if node.is_scope:
            break
    return None


def _is_exported(symbol: Symbol) -> bool:
    return symbol.kind != "import" and any(
        "exported" in each.roles for each in (symbol.binder, *symbol.binder.ancestors())
    )
