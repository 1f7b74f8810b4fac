"""Reads which files `.gitattributes` calls generated or vendored, in the terms of GitHub's Linguist."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from fff_tui.match.file_roles import Role
from fff_tui.repo import disk, git
from fff_tui.repo.root import Root
from fff_tui.repo.runner import GitError
from fff_tui.repo.snapshot import NO_FILES, FileSet

LINGUIST = {"linguist-generated": Role.GENERATED, "linguist-vendored": Role.VENDORED}


class DeclaredRoles:
    """Git is asked only if some `.gitattributes` file mentions Linguist."""

    def __init__(self, root: Root) -> None:
        self._root = root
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
