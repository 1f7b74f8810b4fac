"""Takes the picker into a repository and out again, and keeps the history of what was done there."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fff_tui.config.settings import Settings, SettingsLoader
from fff_tui.errors import UserError
from fff_tui.model import resume
from fff_tui.model.history import History
from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Picker
from fff_tui.query.options import Options
from fff_tui.repo.root import Root, find_root
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row

if TYPE_CHECKING:
    from fff_tui.model.doctor import Finding

RECORDED_PICKS = 50


class Visits:
    """The picker's stays in repositories. `open_project` takes a root and a server; `options_for` adds the flags."""

    def __init__(
        self,
        picker: Picker,
        settings: Settings,
        loader: SettingsLoader,
        history: History,
        tasks: Tasks,
        open_project: Callable[[Root, str], Project],
        options_for: Callable[[Settings], Options],
    ) -> None:
        self.settings = settings
        self.history = history
        self._picker = picker
        self._loader = loader
        self._tasks = tasks
        self._open_project = open_project
        self._options_for = options_for

    def arrive(self, root: Path) -> None:
        self._picker.frecency = self.history.frecency(root)
        self._tasks.spawn(self._record(root))

    async def leave(self) -> None:
        """Saves the list for `--resume`, unless there is nothing in it to come back to."""
        picker, request = self._picker, self._picker.request
        picker.left_queries.append(request)
        has_read = picker.page or any(isinstance(step, Page) for step in picker.jumps.later)
        is_worth_it = request.text.strip() or picker.marks or request.question or request.is_tree or has_read
        saved = (
            resume.encode(picker.bookmark, picker.marks, picker.jumps, picker.page, picker.folds) if is_worth_it else ""
        )
        await self.save_queries(saved)

    async def record_picks(self, rows: Sequence[Row]) -> None:
        picker, root = self._picker, self._picker.root
        picker.hold()  # the user comes back to the list as it was
        paths = [row.path for row in rows[:RECORDED_PICKS] if row.is_on_disk]
        await self._record(root, paths, picker.options.mode, picker.request.text)
        picker.frecency = self.history.frecency(root)

    async def save_queries(self, last_list: str = "") -> None:
        picker = self._picker
        queries = [(str(left.options.mode), left.text) for left in picker.left_queries if left.text.strip()]
        picker.left_queries.clear()
        if queries or last_list:
            await asyncio.to_thread(self.history.record_queries, picker.root, queries, last_list)

    async def forget_history(self) -> None:
        picker = self._picker
        if not await asyncio.to_thread(self.history.clear):
            raise UserError(self.history.warning)
        picker.frecency = {}
        picker.search(picker.request._replace(text=""))  # or it would be the first thing remembered
        picker.left_queries.clear()
        picker.notify("The history is cleared.")

    async def switch_server(self, choice: str) -> None:
        self.settings = replace(self.settings, server=choice)
        project = self._open_project(self._picker.project.root, choice)
        await self._picker.switch(project, self._picker.options)
        project.engine.session.start()

    async def switch_repository(self, path: str) -> None:
        picker, server = self._picker, self.settings.server
        root = await asyncio.to_thread(find_root, path, any_dir=picker.project.root.any_dir)
        # What the user has toggled stays; the rest comes from the new repository's settings.
        defaults, chosen = vars(self._options_for(self.settings)), vars(picker.options.unscoped())
        kept = {name: value for name, value in chosen.items() if value != defaults[name] or name == "mode"}
        self.settings = replace(self._loader.load(root.path), server=server)
        await self.leave()
        self.arrive(root.path)
        await picker.switch(self._open_project(root, server), replace(self._options_for(self.settings), **kept))

    async def describe(self) -> "list[Finding]":
        """Describes the set-up, and what the list on screen had to skip."""
        from fff_tui.model import doctor  # slow to import

        project = self._picker.project
        findings = await asyncio.to_thread(doctor.examine, project.root, self.settings, self._loader, project)
        return findings + doctor.skipped_files(self._picker.listing.gaps)

    async def _record(self, root: Path, paths: Sequence[str] = (), mode: str = "", query: str = "") -> None:
        await asyncio.to_thread(self.history.record, root, paths, mode, query)
        self.show_warning()

    def show_warning(self) -> None:
        if self.history.warning:
            self._picker.notify(self.history.warning, is_error=True)
