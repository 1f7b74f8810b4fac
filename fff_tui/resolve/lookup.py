"""Finds what a name means: through scopes, imports and modules. `members.py` and `inference.py` build on it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from fff_tui.repo import disk
from fff_tui.resolve.repository import Repository, library_file
from fff_tui.resolve.rules import ANYTHING, CALLABLE_KINDS, DATA_KINDS, SPACES, Space
from fff_tui.resolve.tree import TYPE_BODIES, SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Arguments, Bound, Meaning, Module, Outside, OverBudget, Value, no_arguments

MAX_STEPS = 20_000  # for one name
MAX_NESTING = 3
MAX_PARSED_BYTES = 3 * disk.MIB
BUILT_IN = "the standard library"
MEMBER_SIGNS = (b".", b"->", b"::")

Item = TypeVar("Item")


class Lookup(ABC):
    """Answers the questions about one state of the disk."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._known: dict[Hashable, list[Any]] = {}
        self._open: Counter[Hashable] = Counter()
        self._cycles = self._steps = 0
        self._sizes: dict[str, int] = {}

    @abstractmethod
    def values(self, node: Syntax, arguments: Arguments = no_arguments) -> list[Value]:
        """Evaluates an expression or a written type."""

    @abstractmethod
    def member(self, value: Value, name: str, space: Space) -> list[Meaning]: ...

    @abstractmethod
    def member_of_scope(self, scope: Syntax, name: str, space: Space) -> list[Meaning]:
        """Looks in the type whose body, or whose method, a scope is."""

    @abstractmethod
    def by_context(self, name: Syntax) -> list[Meaning] | None:
        """Looks up a key or an argument's keyword. Returns None if the name is neither."""

    @abstractmethod
    def best_overloads(self, name: Syntax, meanings: list[Meaning]) -> list[Meaning]: ...

    def renew_budget(self) -> None:
        self._steps, self._sizes = 0, {}
        self._open.clear()

    def once(self, key: Hashable, find: Callable[[], list[Item]], subject: Hashable = None) -> list[Item]:
        """Returns what `find` does, or nothing if that is already under way, as it is in a cycle.

        A `subject` may be under way a few times, with other type arguments.
        """
        if key in self._known:
            return self._known[key]
        if self._open[key] or (subject and self._open[subject] >= MAX_NESTING):
            self._cycles += 1
            return []
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise OverBudget
        self._open.update((key, subject))
        cycles, found = self._cycles, find()
        self._open.subtract((key, subject))
        if found or cycles == self._cycles:
            self._known[key] = found
        return found

    def files(self, paths: Iterable[str]) -> Iterator[SourceFile]:
        for path in paths:
            self._sizes[path] = len(self.repository.entry(path).content)
            if sum(self._sizes.values()) > MAX_PARSED_BYTES:
                raise OverBudget
            if file := self.repository.parsed(path):
                yield file

    def meanings(self, name: Syntax) -> list[Meaning]:
        """Says what a name means, whether it is used there or defined."""
        return self.once(("meanings", name), lambda: self.best_overloads(name, self._meanings(name)))

    def as_use(self, name: Syntax, space: Space, arguments: Arguments = no_arguments) -> list[Meaning]:
        """Says what a name refers to, leaving aside that it may also define one."""
        roles, text = name.roles, name.text
        if (access := roles.get("property")) and (receiver := access.one("object")):
            values = self.values(receiver, arguments)
            if name.file.rules.has_extensions:
                values = [each for each in values if not (isinstance(each, Outside) and each.is_instance)]
            return self.member_of_any(values, text, space)
        if name.parent and "source" in name.parent.roles:
            return list(self._modules_named(name.file, _module_up_to(name)))
        if clause := roles.get("imported"):
            return (
                self.member_of_any(self.module_of(clause), text, space)
                if _source_of(clause)
                else self.lexical(name, space)
            )
        if (found := self.by_context(name)) is not None:
            return found
        if prefix := _prefix_of(name):
            return self.member_of_any(self.values(prefix), text, space)
        before = name.file.content[max(0, name.start - 2) : name.start]
        if "property" not in roles and before.endswith(MEMBER_SIGNS) and before != b".." and "bare" not in roles:
            return []  # of something that the query does not know
        return self.lexical(name, space)

    def member_of_any(self, values: Iterable[Value], name: str, space: Space) -> list[Meaning]:
        return distinct(found for value in values for found in self.member(value, name, space))

    # Scopes

    def lexical(self, name: Syntax, space: Space) -> list[Meaning]:
        """Looks outwards from a name, scope by scope."""
        file, text, rules = name.file, name.text, name.file.rules
        symbols = [each for each in file.symbols(text) if each.kind not in space and _is_lexical(each)]
        symbols = _without_reassignments(symbols, name.beyond("isolated"))
        unsure = set() if text[:1].isupper() else name.beyond("opaque")  # there, only a local is certain
        is_in_function, top = False, file.root
        for scope in name.scopes():
            if any(part.holds(name) for part in scope.all("outside")):
                continue
            if scope in unsure and (scope.label in TYPE_BODIES or not scope.parent):
                own = [each for each in symbols if each.scope is scope and each.kind == "variable"]
                return self.followed(own, space, name) if rules.assignment_declares else []
            here = [each for each in symbols if each.scope is scope and _is_visible(each, name)]
            is_in_body = scope.label in TYPE_BODIES and (body := scope.one("body")) and body.holds(name)
            if scope.label in TYPE_BODIES and not (is_in_body and rules.class_body_is_scope and not is_in_function):
                here = [
                    each for each in here
                    if each.kind == "type_parameter" or ("primary" in each.binder.settings and not is_in_function)
                ]  # fmt: skip
            if any(each.kind == "outer" for each in here):
                continue
            if found := self.followed(here, space, name) or self._from_wildcards(scope, text, space, is_early=True):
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
            has_neighbours = not rules.parent_module or "macro" not in space  # in Rust, only a macro has
            for other in self.files(rules.neighbours(origin, text) if has_neighbours else ()):
                symbols = [each for each in _top_level(other.root, text, space) if each.kind != "import"]
                if symbols:
                    return self.followed(symbols, space)
            if found := self._from_wildcards(top, text, space, is_early=False):
                return found
        if found := self.in_library(file, text, space):
            return found
        if text in rules.builtins.split():
            return [Outside(BUILT_IN, text)]
        if rules.parent_module and "module" not in space:
            return list(self._modules_named(file, text))
        is_package = rules.names_packages_freely and text.islower() and not {"object", "inner"}.isdisjoint(name.roles)
        return [Module(file, package=text)] if is_package else []

    def in_library(self, file: SourceFile, name: str, space: Space = ANYTHING) -> list[Meaning]:
        library = library_file(file.rules.library) if file.rules.library else None
        return self.followed(_top_level(library.root, name, space), space) if library else []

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
            others = _last_before(others, use)
        if use and "object" not in use.roles and use.file.rules.needs_export:  # a namespace that adds to a type
            others = [each for each in others if each.kind != "module"] or others
        for symbol in [each for each in others if "as_overload" not in each.name.roles] or others:
            found += (
                self._imported(symbol, space) if symbol.kind in ("import", "export") else [Bound(symbol, arguments)]
            )
        if variables and not (found and variables[0].name.file.rules.assignment_declares):
            first = min(variables, key=lambda each: ("on_self" in each.binder.settings, is_declaration(each)))
            found.append(Bound(first, arguments, _reaching(variables, use)))
        if not found and (imports := [each for each in symbols if each.kind == "import"]):
            return [Bound(imports[0])] if not imports[0].name.file.rules.parent_module else []  # it leads nowhere
        return distinct(found)

    def _meanings(self, name: Syntax) -> list[Meaning]:
        symbol = name.symbol
        if not symbol:
            return self.as_use(name, space_of(name))
        if symbol.kind in ("import", "export"):
            return self._imported(symbol, ANYTHING)
        if "refers" in symbol.binder.settings or "property" in name.roles or "key" in name.roles:
            is_key = "key" in name.roles and "refers" not in symbol.binder.settings
            found = self.by_context(name) if is_key else self.as_use(name, space_of(name))
            if found is not None and symbol.kind == "field":
                return found if is_key else found or [Bound(symbol)]
        if symbol.kind in ("variable", "outer") and not name.file.rules.shadows:  # it may only assign again
            return self.lexical(name, name.file.rules.value_space) or [Bound(symbol)]
        return [Bound(symbol)]

    # Imports and modules

    def _imported(self, symbol: Symbol, space: Space) -> list[Meaning]:
        return self.once(("imported", symbol.name, space), lambda: self._follow_import(symbol, space))

    def _follow_import(self, symbol: Symbol, space: Space) -> list[Meaning]:
        binder, source = symbol.binder, _source_of(symbol.binder)
        written = symbol.name if "imported" in symbol.name.roles else binder.one("imported") or binder.one("written")
        if value := binder.one("value"):
            if name := name_of(value):
                return (
                    self.followed([name.symbol], space) if name.symbol and name is value else self.as_use(name, space)
                )
            return [Bound(symbol._replace(kind="constant"))]
        if not source:
            return self.as_use(written or symbol.name, space)
        if written and source.holds(written):  # as in `import a as b`
            written = None
        if "binds_first_part" in binder.settings:
            return list(self._modules_named(binder.file, symbol.name.text))
        modules = self.module_of(binder)
        keys = [key.text for each in symbol.patterns[:-1] if (key := each.one("key"))]
        if imported := binder.settings.get("imported") or (written and written.text) or "".join(keys[:1]):
            return self.member_of_any(modules, imported, space)
        return [found for module in modules for found in self._as_required(module, space)]

    def _as_required(self, module: Module | Outside, space: Space) -> list[Meaning]:
        """A module stands for what it assigns to `module.exports`, if anything."""
        if isinstance(module, Module) and module.seen_from.rules.needs_export:
            for file in self.files(module.paths):
                if exports := [each for each in _top_level(file.root, "exports", space) if each.kind == "export"]:
                    return self.followed(exports[-1:], space)
        return [module]

    def module_of(self, clause: Syntax) -> list[Module | Outside]:
        source = _source_of(clause)
        return self._modules_named(clause.file, source.text) if source else []

    def _modules_named(self, file: SourceFile, name: str) -> list[Module | Outside]:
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
        symbols = [each for top in tops for each in _top_level(top, name, space)]
        if rules.needs_export and not module.block:
            exports = [each for each in symbols if each.kind == "export"]
            symbols = exports or [each for each in symbols if _is_exported(each)]
        elif rules.is_structural:
            symbols = [each for each in symbols if each.kind != "import"]
        found = self.followed(symbols, space)
        if found and not (isinstance(found[0], Bound) and found[0].symbol.kind == "import"):
            return found
        origin = self.repository.origin(module.seen_from.path)
        if rules.submodule and not rules.parent_module:
            inner = rules.submodule(origin, module.package or "".join(module.paths), name)
            if inner and module.package:
                return self.member_of_module(Module(module.seen_from, tuple(inner)), name, space)
            if inner:
                return [Module(module.seen_from, tuple(inner))]
        if module.package:
            is_class = name[:1].isupper()
            return [Outside(module.package, name) if is_class else module._replace(package=f"{module.package}.{name}")]
        for top in tops:
            if found := self._from_wildcards(top, name, space, is_early=None):
                return found
        if (
            rules.parent_module and "macro" not in space and module.paths and not module.block
        ):  # as by `#[macro_export]`
            files = self.files(rules.neighbours(self.repository.origin(module.paths[0]), name))
            return self.followed(
                [each for file in files for each in _top_level(file.root, name, SPACES["as_macro"])], space
            )
        required = self._as_required(module, ANYTHING) if not module.block else []
        if name == "default" or required == [module]:
            return [each for each in required if each != module]
        found = self.member_of_any((value for each in required for value in self.value_of(each)), name, space)
        shorthands = [
            each.symbol for each in found if isinstance(each, Bound) and "refers" in each.symbol.binder.settings
        ]
        return self.lexical(shorthands[0].name, space) if shorthands else found

    @abstractmethod
    def value_of(self, meaning: Meaning) -> list[Value]: ...

    def _from_wildcards(self, scope: Syntax, name: str, space: Space, *, is_early: bool | None) -> list[Meaning]:
        """Those at the top come after the package's own names. What is outside may or may not have the name."""
        is_top = not scope.parent or "closed" in scope.settings
        if is_early and is_top:
            return []
        for clause in scope.file.wildcards:
            if next(clause.scopes()) is scope and (is_early is None or "reexport" not in clause.settings):
                modules = self.once(("wildcard", clause), lambda: self._wildcard_modules(clause))  # noqa: B023
                found = self.member_of_any((each for each in modules if not isinstance(each, Outside)), name, space)
                is_package = any(isinstance(each, Module) and each.package for each in modules)
                if found := [each for each in found if isinstance(each, Bound) or not is_package]:
                    return found
        return []

    def _wildcard_modules(self, clause: Syntax) -> list[Value]:
        if _source_of(clause):
            return list(self.module_of(clause))
        written = clause.one("inner") or _prefix_of(clause)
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


def distinct(meanings: Iterable[Meaning]) -> list[Meaning]:
    return list({each.symbol.name if isinstance(each, Bound) else each: each for each in meanings}.values())


def space_of(name: Syntax) -> Space:
    if role := next((role for role in SPACES if role in name.roles), None):
        return SPACES[role]
    return name.file.rules.type_space if name.node.type == "type_identifier" else name.file.rules.value_space


def name_of(node: Syntax) -> Syntax | None:
    """Returns the name that an expression comes down to, as the `c` of `(a.b).c`."""
    while node.node.named_child_count or node.has("inner"):
        inner = node.all("inner") or node.all("generic")
        if len(inner) != 1 or "via" in node.settings:
            return None
        node = inner[0]
    return node if "identifier" in node.node.type else None


def is_declaration(symbol: Symbol) -> bool:
    """Says whether it is a prototype, an abstract method or `extern`."""
    binder = symbol.binder
    return "declaration" in binder.settings or (symbol.kind in CALLABLE_KINDS and not binder.one("body"))


def _top_level(top: Syntax, name: str, space: Space) -> list[Symbol]:
    symbols = top.file.symbols(name)
    return [each for each in symbols if each.scope is top and each.kind not in space and not each.binder.has("owner")]


def _is_lexical(symbol: Symbol) -> bool:
    return symbol.kind != "export" and not symbol.binder.has("owner") and "on_self" not in symbol.binder.settings


def _is_exported(symbol: Symbol) -> bool:
    return symbol.kind != "import" and any(
        "exported" in each.roles for each in (symbol.binder, *symbol.binder.ancestors())
    )


def _is_visible(symbol: Symbol, use: Syntax) -> bool:
    if symbol.kind not in ("variable", "parameter"):
        return True
    rules = use.file.rules
    if rules.is_ordered and (symbol.scope.parent or rules.shadows) and use.start < symbol.name.start:
        return False
    own = symbol.parts("value") + symbol.parts("type") + symbol.binder.all("unbound")
    if not (part := next((each for each in own if each.holds(use)), None)):
        return True
    # A function in its own variable's value runs later.
    return not rules.is_ordered and any(each.label in CALLABLE_KINDS and part.holds(each) for each in use.scopes())


def _without_reassignments(symbols: list[Symbol], unseen: set[Syntax]) -> list[Symbol]:
    """Drops the variables of some scopes, and what only assigns in a block to a variable from around it."""
    kept, declaring = [], set()
    for symbol in symbols:
        if symbol.kind in ("variable", "parameter"):
            is_again = "reassigns" in symbol.binder.settings and any(
                each in declaring for each in symbol.scope.scopes()
            )
            if is_again or symbol.scope in unseen:
                continue
            declaring.add(symbol.scope)
        kept.append(symbol)
    return kept


def _last_before(symbols: list[Symbol], use: Syntax) -> list[Symbol]:
    """A definition that is run on every way to a use replaces those before it."""
    run = [each for each in symbols if each.name.start < use.start and _block_of(each).holds(use)]
    return [each for each in symbols if run[-1].name.start <= each.name.start < use.start] if run else symbols


def _block_of(symbol: Symbol) -> Syntax:
    around = symbol.binder.ancestors()
    return next(each for each in around if each.node.type == "block" or "branch" in each.roles or not each.parent)


def _reaching(variables: list[Symbol], use: Syntax | None) -> tuple[Symbol, ...]:
    """Lists the assignments whose value a variable may have where it is used: the last on each way there."""
    if len(variables) == 1 or not variables[0].name.file.rules.assignment_declares:
        return ()
    reaching: list[Symbol] = []
    for symbol in reversed([each for each in variables if use and each.name.start < use.start]):
        reaching.append(symbol)
        if use and _block_of(symbol).holds(use):
            break
    return (*(each for each in variables if each.part("type")), *reaching) if reaching else tuple(variables)


def _source_of(clause: Syntax) -> Syntax | None:
    """Returns the name of the module that an import, or one of its clauses, is from."""
    for node in (clause, *clause.ancestors()):
        if node.is_scope:
            break
        if sources := node.all("source"):
            return next((each for each in sources if clause.holds(each)), sources[0])
    return None


def _module_up_to(name: Syntax) -> str:
    """Returns `a.b` for the `b` of `a.b.c`."""
    source = next(each for each in (name, *name.ancestors()) if "source" in each.roles)
    return name.file.content[source.start : name.node.end_byte].decode(errors="surrogateescape")


def _prefix_of(name: Syntax) -> Syntax | None:
    """Returns the `a` of `a::{b, c}` for what is in the braces."""
    for node in name.ancestors():
        if group := node.roles.get("prefixed"):
            return group.one("prefix")
        if node.is_scope:
            break
    return None
