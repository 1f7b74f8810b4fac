"""The order of the files in a list of lines: by their use to the reader. The weights are in `match/weights.py`."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from fff_tui.match import weights
from fff_tui.match.file_roles import Role, role_of
from fff_tui.match.path_scoring import squash, stem_of
from fff_tui.match.paths import boosts, folders_down_to, nearness
from fff_tui.repo import disk, git
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import NO_FILES, FileSet
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.content.scan import Tally
from fff_tui.sources.project import Project
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Inquiry

ROLE_WEIGHTS = {
    Role.SOURCE: 0,
    Role.TEST: weights.TEST_FILE,
    Role.DOCS: weights.DOCUMENT,
    Role.VENDORED: weights.VENDORED_FILE,
    Role.GENERATED: weights.GENERATED_FILE,
}
LINGUIST = {"linguist-generated": Role.GENERATED, "linguist-vendored": Role.VENDORED}
RANKED_AT_ONCE = 200


class Rank(NamedTuple):
    """Sorts best first."""

    penalty: float
    path: str


class FileOrder:
    def __init__(self, inquiry: Inquiry, scope: Scope, text: str) -> None:
        self._scope = scope
        self._declared = inquiry.project.part(DeclaredRoles)
        self._name = squash(text.lower())
        self._near = folders_down_to(inquiry.project.working_folder or "")
        self._picks = boosts(inquiry.frecency, ())

    def rank(self, path: str, tally: Tally | None) -> Rank:
        """With no tally, this is what the path alone says."""
        score: float = ROLE_WEIGHTS[self.role(path, tally)]
        score += weights.NEARNESS_FACTOR * nearness(path, self._near) + weights.PICKS_FACTOR * self._picks.get(path, 0)
        if tally and tally.has_whole_word:
            score += weights.WHOLE_WORD_MATCH
        if squash(stem_of(path.rpartition("/")[2]).lower()) == self._name:
            score += weights.NAMED_AS_QUERY
        if path in self._scope.snapshot.states:
            score += weights.CHANGED_FILE
        if path in self._scope.ignored.members:
            score += weights.IGNORED_FILE
        return Rank(-score, path)

    async def rank_all(self, tallies: Mapping[str, Tally]) -> list[Rank]:
        """The final order, with Git's states and attributes."""
        await self._declared.learn(tallies, self._scope.snapshot.files)
        parts = slices(list(tallies), RANKED_AT_ONCE)
        return sorted(await gather([self.rank(path, tallies[path]) for path in part] for part in parts))

    def role(self, path: str, tally: Tally | None) -> Role:
        role = Role.GENERATED if tally and (tally.is_minified or tally.is_generated) else role_of(path)
        for declared, is_so in self._declared.of(path).items():
            if is_so:
                return declared
            if role is declared:
                role = Role.SOURCE
        return role


class DeclaredRoles:
    """What `.gitattributes` files say, in the terms of GitHub's Linguist. Git is asked only where one says anything."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._files = NO_FILES
        self._stamps: dict[str, disk.Stamp | None] = {}
        self._is_used = False
        self._roles: dict[str, dict[Role, bool]] = {}

    def of(self, path: str) -> dict[Role, bool]:
        return self._roles.get(path, {})

    async def learn(self, paths: Collection[str], files: FileSet) -> None:
        if not (self._root.is_git and paths):
            return
        names: Collection[str] = self._stamps
        if files is not self._files:
            names = [".git/info/attributes", *(path for path in files.paths if path.endswith(".gitattributes"))]
        stamps = {name: disk.stamp(self._root.path / name) for name in names}
        if stamps != self._stamps:
            self._is_used, self._roles = any(map(self._mentions_linguist, stamps)), {}
        self._files, self._stamps = files, stamps
        if self._is_used and (new := [path for path in paths if path not in self._roles]):
            with suppress(GitError):  # the paths and the content still give an order
                found = await asyncio.to_thread(git.attributes, self._root.path, new, list(LINGUIST))
                for path in new:
                    values = found.get(path, {}).items()
                    self._roles[path] = {LINGUIST[name]: value not in ("unset", "false") for name, value in values}

    def _mentions_linguist(self, name: str) -> bool:
        try:
            return b"linguist-" in disk.read_text(self._root.path / name, disk.MIB)
        except disk.NoText:
            return False
