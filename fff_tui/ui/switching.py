"""Takes the picker into a repository: at the start, and when the user switches repository or server."""

import asyncio
from dataclasses import replace
from pathlib import Path

from fff_tui.errors import UserError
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
        self.arrive(root.path)
        options = replace(setup.options_for(setup.settings), **kept)
        await picker.switch(setup.open_project(root, setup.settings.server), options)

    async def forget_history(self) -> None:
        history, picker = self._setup.history, self._picker
        if not await asyncio.to_thread(history.clear):
            raise UserError(history.warning)
        picker.frecency = {}
        picker.search(picker.request)
        picker.events.post(Notice("The history is cleared."))

    async def _record_visit(self, root: Path) -> None:
        history = self._setup.history
        await asyncio.to_thread(history.record, root)
        if history.warning:
            self._picker.events.post(Notice(history.warning, is_error=True))
