"""One open root: its files, its engine, and the wiring that carries a change from one to the other."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from fff_tui.engine.engine import Engine
from fff_tui.engine.head_start import Grep
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.tasks import Tasks
from fff_tui.workspace.listings import GitListing, PlainListing
from fff_tui.workspace.watcher import Watcher
from fff_tui.workspace.workspace import Workspace

Part = TypeVar("Part")


class Project:
    """`lister` and `head_start` bring work that was begun before the imports. For `server_only`, see `Engine`."""

    def __init__(
        self,
        root: Root,
        server: str,
        tasks: Tasks,
        clock: Clock,
        on_status: Callable[[], None],
        *,
        server_only: bool = False,
        lister: Lister | None = None,
        head_start: Grep | None = None,
    ) -> None:
        self.root = root
        self.clock = clock
        self.tasks = Tasks(tasks)
        self.working_folder = _working_folder(root.path)
        listing = GitListing(lister or Lister(root.path)) if root.is_git else PlainListing(root.path, self._indexed)
        self.workspace = Workspace(root, listing, self.tasks, clock)
        self.engine = Engine(
            root, server, self.workspace, self.tasks, clock, on_status, server_only=server_only, head_start=head_start
        )
        self.watcher = Watcher(self.workspace, self.engine, clock, on_status)
        self.closing = AsyncExitStack()  # for a part that has something to close
        self._parts: dict[object, Any] = {}

    def part(self, make: Callable[["Project"], Part]) -> Part:
        """What a source keeps between searches, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: Part = self._parts[make]
        return part

    async def changes(self) -> AsyncIterator[set[str]]:
        """Follows the disk for as long as it is read. The engine has heard of each change before the reader does."""
        watching = Tasks(self.tasks)
        watching.spawn(self.watcher.run())
        watching.spawn(self._pass_on_hints())
        try:
            while True:
                paths = await self.workspace.changes.next()
                self.engine.note_changes(paths)
                yield paths
        finally:
            watching.cancel()

    async def close(self) -> None:
        self.tasks.cancel()
        await self.closing.aclose()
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
