"""The order of the files in a list of lines: by their use to the reader. The weights are in `match/weights.py`."""

from collections.abc import Mapping
from typing import NamedTuple

from fff_tui.match import weights
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.paths import boosts, folders_down_to, nearness, squash, stem_of
from fff_tui.match.weights import Signals
from fff_tui.runtime.tasks import gather, slices
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.scan import Tally
from fff_tui.sources.scope import Scope

ROLE_WEIGHTS = {
    Role.SOURCE: 0,
    Role.TEST: weights.TEST_FILE,
    Role.DOCS: weights.DOCUMENT,
    Role.VENDORED: weights.VENDORED_FILE,
    Role.GENERATED: weights.GENERATED_FILE,
}
ROLE_NAMES = {
    Role.SOURCE: "source",
    Role.TEST: "test",
    Role.DOCS: "document",
    Role.VENDORED: "vendored",
    Role.GENERATED: "generated",
}


class FileRank(NamedTuple):
    """Sorts best first."""

    penalty: float
    path: str


class FileOrder:
    def __init__(self, context: SearchContext, scope: Scope, text: str) -> None:
        self._scope = scope
        self._declared = context.project.declared_roles
        self._name = squash(text.lower())
        self._near = folders_down_to(context.project.working_folder or "")
        self._picks = boosts(context.frecency, ())

    def rank(self, path: str, tally: Tally | None) -> FileRank:
        """Ranks a file. With no tally, the path alone decides."""
        return FileRank(-sum(self.signals(path, tally).values()), path)

    def signals(self, path: str, tally: Tally | None) -> Signals:
        role = self.role(path, tally)
        is_named = squash(stem_of(path.rpartition("/")[2]).lower()) == self._name
        return {
            ROLE_NAMES[role]: ROLE_WEIGHTS[role],
            "near you": weights.NEARNESS_FACTOR * nearness(path, self._near),
            "picked before": weights.PICKS_FACTOR * self._picks.get(path, 0),
            "whole word": weights.WHOLE_WORD_MATCH if tally and tally.has_whole_word else 0,
            "file name": weights.NAMED_AS_QUERY * is_named,
            "changed": weights.CHANGED_FILE * (path in self._scope.snapshot.states),
            "ignored": weights.IGNORED_FILE * (path in self._scope.ignored),
        }

    async def rank_all(self, tallies: Mapping[str, Tally]) -> list[FileRank]:
        """Returns the final order, for which Git's states and attributes are known."""
        await self._declared.learn(tallies, self._scope.snapshot.files)
        parts = slices(list(tallies))
        return sorted(await gather([self.rank(path, tallies[path]) for path in part] for part in parts))

    def role(self, path: str, tally: Tally | None) -> Role:
        role = Role.GENERATED if tally and (tally.is_minified or tally.is_generated) else role_of(path)
        for declared, is_so in self._declared.of(path).items():
            if is_so:
                return declared
            if role is declared:
                role = Role.SOURCE
        return role
