"""What the parts of the resolver share: a budget, a memory of answers, and the questions that they ask each other.

They call one another in circles, since `a.b` needs the type of `a`, which needs what some other name means. So each is
a class that builds on the one before: `Imports`, `Lookup`, `Members`, `Inference`, `Calls`, `Overloads`, `Inheritance`
and `Questions`.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from fff_tui.repo import disk
from fff_tui.resolve.repository import Repository
from fff_tui.resolve.rules import Space
from fff_tui.resolve.tree import SourceFile, Symbol, Syntax
from fff_tui.resolve.values import Arguments, Meaning, OverBudget, Value, distinct, no_arguments

MAX_STEPS = 20_000  # for one name
MAX_NESTING = 3
MAX_PARSED_BYTES = 3 * disk.MIB
BUILT_IN = "the standard library"

Item = TypeVar("Item")


class Engine(ABC):
    """Answers the questions about one state of the disk."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._known: dict[Hashable, list[Any]] = {}
        self._open: Counter[Hashable] = Counter()
        self._cycles = self._steps = 0
        self._sizes: dict[str, int] = {}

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

    def member_of_any(self, values: Iterable[Value], name: str, space: Space) -> list[Meaning]:
        return distinct(found for value in values for found in self.member(value, name, space))

    @abstractmethod
    def lexical(self, name: Syntax, space: Space) -> list[Meaning]: ...

    @abstractmethod
    def as_use(self, name: Syntax, space: Space, arguments: Arguments = no_arguments) -> list[Meaning]: ...

    @abstractmethod
    def followed(self, symbols: list[Symbol], space: Space) -> list[Meaning]: ...

    @abstractmethod
    def values(self, node: Syntax, arguments: Arguments = no_arguments) -> list[Value]:
        """Evaluates an expression or a written type."""

    @abstractmethod
    def value_of(self, meaning: Meaning) -> list[Value]: ...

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

    @abstractmethod
    def result_of_call(self, call: Syntax, arguments: Arguments) -> list[Value]: ...

    @abstractmethod
    def from_context(self, parameter: Symbol) -> list[Value]:
        """Returns the type that a callback's parameter gets from where the callback is passed."""
