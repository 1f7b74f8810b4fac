"""The folder that a client may search: its files, by their paths from there, and what has changed in it."""

import asyncio
import os
import time
from pathlib import Path

from fff_tui.config.settings import Settings
from fff_tui.errors import UserError
from fff_tui.model.history import History
from fff_tui.query.options import Options
from fff_tui.repo import git
from fff_tui.repo.root import Root
from fff_tui.repo.snapshot import NO_FILES, FileSet
from fff_tui.runtime import locations
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project
from fff_tui.tools.spelling import spell_path
from fff_tui.workspace.workspace import ChangeQueue, changed_since

WATCHER_DELAY_SECONDS = 0.3


def locate(start: str, *, any_dir: bool) -> tuple[Root, Path]:
    """Returns the root whose ignore rules and history apply, and the folder itself."""
    path = Path(os.path.realpath(os.path.expanduser(start)))
    if not os.path.isdir(path):
        raise UserError(f"{start} is not a directory.")
    too_large = () if any_dir else (Path.home().resolve(), Path(path.anchor))
    if path in too_large:
        raise UserError(f"{path} is your home directory or the file system's root. Name a project, or add --any-dir.")
    top = git.worktree_top(path)
    if top is None or top in too_large:
        return Root(path, is_git=False, any_dir=any_dir), path
    return Root(top, is_git=True, any_dir=any_dir), path


class Folder:
    def __init__(self, root: Root, path: Path, settings: Settings, tasks: Tasks) -> None:
        inside = "/".join(path.relative_to(root.path).parts)
        self.path = path
        self.prefix = f"{inside}/" if inside else ""  # of its files' paths in the project
        self.options = Options(folder=inside, excludes=settings.excludes, base=settings.base)
        self._history = History(locations.history_file(), recording=False)
        self.project = Project(root, settings.server, tasks, Clock(), lambda: None, self._history)
        self.project.working_folder = self.project.served_folder = inside
        self.workspace = self.project.workspace
        self.version = 0  # grows with every change on disk
        self._changed_in: dict[str, int] = {}
        self._files = self._files_from = NO_FILES

    @property
    def files(self) -> FileSet:
        everything = self.workspace.latest.files if self.workspace.latest else NO_FILES
        if not self.prefix:
            return everything
        if everything is not self._files_from:
            self._files_from = everything
            self._files = FileSet(self.relative(path) for path in everything.paths if path.startswith(self.prefix))
        return self._files

    def relative(self, path: str) -> str:
        return path.removeprefix(self.prefix)

    def frecency(self) -> dict[str, float]:
        return self._history.frecency(self.project.root.path)

    def file_named(self, name: str) -> str | None:
        """Returns the file that a client means. The disk is not asked, so no name can lead out of the folder."""
        path = os.path.normpath(name).removeprefix(os.path.join(self.path, "")).replace(os.sep, "/")
        if path in self.files:
            return path
        return next((each for each in self.files.paths if spell_path(each) == name), None) if "\\x" in name else None

    def file_to_read(self, name: str) -> str:
        """Like `file_named`, but raises `UserError` unless the file is listed and really lies in the folder."""
        if not (path := self.file_named(name)):
            raise UserError(f"{name} is not among the root's files: it is missing, ignored or outside.")
        if os.path.realpath(file := self.path / path) != str(file):
            raise UserError(f"{name} is a symbolic link, or lies behind one. Links are not followed.")
        return path

    def changed_since(self, version: int) -> set[str]:
        """Returns the paths that have changed, from the project's root."""
        return {path for path, changed_in in self._changed_in.items() if changed_in > version}

    async def catch_up(self) -> None:
        """Takes in every save that has finished. A watcher would be too late for an agent's next call."""
        self.project.clock.end_rest()
        if not self.project.root.is_git:
            await self._wait_for_new_files()
        await self.workspace.refresh()
        await self.workspace.changes.delivered()

    async def _wait_for_new_files(self) -> None:
        """Waits if a folder has just changed: outside Git only the engine lists files, and it is a moment behind."""
        recently = time.time_ns() - int(WATCHER_DELAY_SECONDS * 1e9)
        if await asyncio.to_thread(changed_since, self.path, ["", *self.files.folders], recently):
            await asyncio.sleep(WATCHER_DELAY_SECONDS)

    async def pass_on_changes(self, reported: ChangeQueue) -> None:
        async for paths in self.project.changes():
            self.version += 1
            self._changed_in.update(dict.fromkeys(paths, self.version))
            reported.put(self.relative(path) for path in paths if path.startswith(self.prefix))
