"""Takes the picker into a repository and out again, with its history: at either end of a run, and on a switch."""

import asyncio
from dataclasses import replace
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.model import resume
from fff_tui.model.events import Notice
from fff_tui.model.picker import Picker
from fff_tui.repo.root import find_root
from fff_tui.ui.setup import Setup


class Switching:
    def __init__(self, picker: Picker, setup: Setup) -> None:
        self._picker = picker
        self._setup = setup

    def arrive(self, root: Path) -> None:
        self._picker.frecency = self._setup.history.frecency(root)
        self._setup.tasks.spawn(self._record_visit(root))

    async def leave(self) -> None:
        """Saves the list for `--resume`, unless there is nothing in it to come back to."""
        picker = self._picker
        picker.left_queries.append(picker.request)
        is_worth_it = picker.request.text.strip() or picker.marks or picker.options.file
        await self.save_queries(resume.encode(picker.place, picker.marks) if is_worth_it else "")

    async def save_queries(self, last_list: str = "") -> None:
        picker, history = self._picker, self._setup.history
        queries = [(str(left.options.mode), left.text) for left in picker.left_queries if left.text.strip()]
        picker.left_queries.clear()
        if queries or last_list:
            await asyncio.to_thread(history.record_queries, picker.project.root.path, queries, last_list)

    async def switch_server(self, choice: str) -> None:
        picker, setup = self._picker, self._setup
        setup.settings = replace(setup.settings, server=choice)
        await picker.switch(setup.open_project(picker.project.root, choice), picker.options)
        picker.project.engine.session.start()

    async def switch_repository(self, path: str) -> None:
        picker, setup = self._picker, self._setup
        root = await asyncio.to_thread(find_root, path, any_dir=picker.project.root.any_dir)
        # What the user has toggled stays; the rest comes from the new repository's settings.
        defaults, chosen = vars(setup.options_for(setup.settings)), vars(picker.options.unscoped())
        kept = {name: value for name, value in chosen.items() if value != defaults[name] or name == "mode"}
        setup.settings = replace(setup.loader.load(root.path), server=setup.settings.server)
        await self.leave()
        self.arrive(root.path)
        options = replace(setup.options_for(setup.settings), **kept)
        await picker.switch(setup.open_project(root, setup.settings.server), options)

    async def forget_history(self) -> None:
        history, picker = self._setup.history, self._picker
        if not await asyncio.to_thread(history.clear):
            raise UserError(history.warning)
        picker.frecency = {}
        picker.search(picker.request._replace(text=""))  # or it would be the first thing remembered
        picker.left_queries.clear()
        picker.events.post(Notice("The history is cleared."))

    async def _record_visit(self, root: Path) -> None:
        history = self._setup.history
        await asyncio.to_thread(history.record, root)
        if history.warning:
            self._picker.events.post(Notice(history.warning, is_error=True))
