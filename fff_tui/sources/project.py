"""One open root: its files, its engine, and what the sources keep between searches."""

import math
from collections.abc import AsyncIterator, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fff_tui.engine.engine import Engine
from fff_tui.engine.grep_process import GrepProcess
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root
from fff_tui.runtime import delays
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.tasks import Tasks
from fff_tui.workspace.watcher import Watcher
from fff_tui.workspace.workspace import ServerLister, Workspace

if TYPE_CHECKING:  # these are imported on first use, since most runs need few of them
    from fff_tui.match.path_search import PathIndex
    from fff_tui.repo.snapshot import FileSet
    from fff_tui.resolve.resolver import Resolver
    from fff_tui.sources.branch import Reviews, Revisions
    from fff_tui.sources.commit_words import CommitWords
    from fff_tui.sources.declared_roles import DeclaredRoles
    from fff_tui.sources.logs import Logs
    from fff_tui.sources.old_versions import OldVersions
    from fff_tui.sources.ticks import TickStore
    from fff_tui.sources.word_holders import WordHolders
    from fff_tui.syntax.parsers import Parsers


class Project:
    """An open root. `lister` and `head_start` bring work that began before the imports. `Engine` has `server_only`."""

    def __init__(
        self,
        root: Root,
        server: str,
        tasks: Tasks,
        clock: Clock,
        on_status: Callable[[], None],
        tick_store: "TickStore",
        *,
        server_only: bool = False,
        lister: Lister | None = None,
        head_start: GrepProcess | None = None,
    ) -> None:
        self.root = root
        self.clock = clock
        self.tick_store = tick_store
        self.tasks = Tasks(tasks)
        self.working_folder = _working_folder(root.path)
        self.served_folder = ""  # no name is resolved through a file outside it
        files = (lister or Lister(root.path)) if root.is_git else ServerLister(root.path, self._indexed)
        self.workspace = Workspace(root, files, self.tasks, clock)
        if head_start:
            self.workspace.first_rows_seconds = delays.FIRST_LINES
        elif lister and lister.narrow:  # a reading before the matches are known would look at every file
            self.workspace.first_rows_seconds = math.inf
        self.engine = Engine(
            root, server, self.workspace, self.tasks, clock, on_status, server_only=server_only, head_start=head_start
        )
        self.watcher = Watcher(self.workspace, self.engine, clock, on_status)
        self._parsers: Parsers | None = None
        self._resolver: Resolver | None = None
        self._word_holders: WordHolders | None = None
        self._old_versions: OldVersions | None = None
        self._name_indexes: dict[str, PathIndex] = {}

    @property
    def parsers(self) -> "Parsers":
        from fff_tui.syntax.parsers import Parsers

        self._parsers = self._parsers or Parsers(self.tasks)
        return self._parsers

    @property
    def resolver(self) -> "Resolver":
        from fff_tui.resolve.resolver import Resolver

        self._resolver = self._resolver or Resolver(self.root.path, self.tasks, self.served_folder)
        return self._resolver

    @property
    def word_holders(self) -> "WordHolders":
        from fff_tui.sources.word_holders import WordHolders

        self._word_holders = self._word_holders or WordHolders(self.root.path, self.tasks)
        return self._word_holders

    @property
    def old_versions(self) -> "OldVersions":
        from fff_tui.sources.old_versions import OldVersions

        self._old_versions = self._old_versions or OldVersions(self.root.path)
        return self._old_versions

    @cached_property
    def commit_words(self) -> "CommitWords":
        from fff_tui.sources.commit_words import CommitWords

        return CommitWords(self.root.path, self.revisions, self.tasks)

    @cached_property
    def revisions(self) -> "Revisions":
        from fff_tui.sources.branch import Revisions

        return Revisions(self.workspace)

    @cached_property
    def reviews(self) -> "Reviews":
        from fff_tui.sources.branch import Reviews

        return Reviews(self.workspace, self.revisions, self.tick_store)

    @cached_property
    def logs(self) -> "Logs":
        from fff_tui.sources.logs import Logs

        return Logs(self.root.path, self.tasks)

    @cached_property
    def declared_roles(self) -> "DeclaredRoles":
        from fff_tui.sources.declared_roles import DeclaredRoles

        return DeclaredRoles(self.root)

    def name_index(self, files: "FileSet", kind: str = "listed") -> "PathIndex":
        """Returns an index of the files, which replaces the last one of their kind."""
        from fff_tui.match.path_search import PathIndex

        last = self._name_indexes.get(kind)
        if not last or last.paths is not files.paths:
            self._name_indexes[kind] = PathIndex(files.paths, last)
        return self._name_indexes[kind]

    async def prepare_names(self) -> None:
        """Does ahead of time what the first search for files would have to."""
        self.workspace.begin_reading()
        self.name_index((await self.workspace.snapshot()).files).prepare()

    async def changes(self) -> AsyncIterator[set[str]]:
        """Yields the paths that change on disk. The engine has heard of each change before the reader does."""
        watching = Tasks(self.tasks)
        watching.spawn(self.watcher.run())
        watching.spawn(self._pass_on_hints())
        try:
            while True:
                paths = await self.workspace.changes.next()
                self.engine.note_changes(paths)
                if self._word_holders:
                    self._word_holders.note_changes(paths)
                yield paths
        finally:
            watching.cancel()

    async def close(self) -> None:
        self.tasks.cancel()
        if self._parsers:
            await self._parsers.close()
        if self._resolver:
            await self._resolver.close()
        if self._old_versions:
            self._old_versions.close()
        await self.engine.session.stop()
        await self.tasks.close()

    async def _pass_on_hints(self) -> None:
        async for paths in self.engine.changes():
            self.watcher.hint(paths)

    async def _indexed(self, has_new_entries: bool) -> set[str]:
        if has_new_entries and self.engine.status.watch_fault:
            self.engine.session.restart()
        return await self.engine.all_files()


def _working_folder(root: Path) -> str | None:
    """Its path from the root, or None if it lies outside."""
    try:
        return "/".join(Path.cwd().relative_to(root).parts)
    except (OSError, ValueError):
        return None
