"""What a name can mean, and what is known of the value of an expression. An empty list says that nothing is."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fff_tui.resolve.tree import SourceFile, Symbol, Syntax

# Gives the type argument for a type parameter's name, or for None the type on which a member was looked up.
Arguments = Callable[[Syntax | None], list["Value"]]


def no_arguments(parameter: Syntax | None) -> list["Value"]:
    return []


class Type(NamedTuple):
    """An instance of a class, a struct or the like, or with `is_class` that class itself."""

    node: Syntax
    arguments: Arguments = no_arguments
    is_class: bool = False
    is_of_classes: bool = False  # it is written `type[A]`, so what has this type is a class
    skips_own: bool = False  # it is `super`, so only what the class inherits counts


class Function(NamedTuple):
    node: Syntax
    arguments: Arguments = no_arguments


class Tuple(NamedTuple):
    items: tuple[Syntax, ...]
    arguments: Arguments = no_arguments


class Module(NamedTuple):
    """A file, a folder's files, a block in a file, or a package that is known only by its name."""

    seen_from: SourceFile
    paths: tuple[str, ...] = ()
    block: Syntax | None = None
    package: str = ""


class Outside(NamedTuple):
    """Something that is not in the repository."""

    origin: str
    name: str
    is_instance: bool = False


class Bound(NamedTuple):
    """A symbol, with the type arguments of what it is a member of."""

    symbol: Symbol
    arguments: Arguments = no_arguments
    assignments: tuple[Symbol, ...] = ()  # those whose value it may have here, where there are several


Value = Type | Function | Tuple | Module | Outside
Meaning = Bound | Module | Outside


class OverBudget(Exception):
    """A question took more steps or more parsing than it may."""


def distinct(meanings: Iterable[Meaning]) -> list[Meaning]:
    return list({each.symbol.name if isinstance(each, Bound) else each: each for each in meanings}.values())
