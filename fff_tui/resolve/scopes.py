"""What one file alone says of a name: its namespace, and which of its definitions can be seen from where."""

from fff_tui.resolve.rules import CALLABLE_KINDS, SPACES, Space
from fff_tui.resolve.tree import Symbol, Syntax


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


def top_level(top: Syntax, name: str, space: Space) -> list[Symbol]:
    symbols = top.file.symbols(name)
    return [each for each in symbols if each.scope is top and each.kind not in space and not each.binder.has("owner")]


def is_lexical(symbol: Symbol) -> bool:
    return symbol.kind != "export" and not symbol.binder.has("owner") and "on_self" not in symbol.binder.settings


def is_visible(symbol: Symbol, use: Syntax) -> bool:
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


def without_reassignments(symbols: list[Symbol], unseen: set[Syntax]) -> list[Symbol]:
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


def last_before(symbols: list[Symbol], use: Syntax) -> list[Symbol]:
    """A definition that is run on every way to a use replaces those before it."""
    run = [each for each in symbols if each.name.start < use.start and _block_of(each).holds(use)]
    return [each for each in symbols if run[-1].name.start <= each.name.start < use.start] if run else symbols


def _block_of(symbol: Symbol) -> Syntax:
    around = symbol.binder.ancestors()
    return next(each for each in around if each.node.type == "block" or "branch" in each.roles or not each.parent)


def reaching_assignments(variables: list[Symbol], use: Syntax | None) -> tuple[Symbol, ...]:
    """Lists the assignments whose value a variable may have where it is used: the last on each way there."""
    if len(variables) == 1 or not variables[0].name.file.rules.assignment_declares:
        return ()
    reaching: list[Symbol] = []
    for symbol in reversed([each for each in variables if use and each.name.start < use.start]):
        reaching.append(symbol)
        if use and _block_of(symbol).holds(use):
            break
    return (*(each for each in variables if each.part("type")), *reaching) if reaching else tuple(variables)


def is_seen_in_type(symbol: Symbol, *, is_in_function: bool) -> bool:
    """A type's members are not looked up by scope, but its type parameters are, and in part its constructor's."""
    return symbol.kind == "type_parameter" or ("primary" in symbol.binder.settings and not is_in_function)
