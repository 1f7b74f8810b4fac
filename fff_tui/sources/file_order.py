"""The order of the files in a list of lines."""

from collections.abc import Mapping
from typing import NamedTuple

from fff_tui.sources.scan import Tally
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Inquiry


class Rank(NamedTuple):
    """Sorts best first."""

    penalty: float
    path: str


class FileOrder:
    def __init__(self, inquiry: Inquiry, scope: Scope) -> None:
        self._scope = scope

    def rank(self, path: str, tally: Tally | None) -> Rank:
        return Rank(path in self._scope.ignored.members, path)

    async def rank_all(self, tallies: Mapping[str, Tally]) -> list[Rank]:
        return sorted(self.rank(path, tally) for path, tally in tallies.items())
