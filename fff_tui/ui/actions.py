"""The actions that change what is searched or shown."""

import asyncio
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from fff_tui.errors import UserError
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.outcome import CANCELLED, PICKED, Outcome
from fff_tui.model.picker import Picker, Request
from fff_tui.query.options import Case, Mode, Output
from fff_tui.repo.root import Root, find_root
from fff_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from fff_tui.ui.app import PickerApp

NEXT_PAGE_SECONDS = 0.15
Member = TypeVar("Member")


def _after(members: Iterable[Member], current: Member) -> Member:
    cycle = list(members)
    return cycle[(cycle.index(current) + 1) % len(cycle)]


class Actions:
    """Methods without parameters are named after the actions that they carry out."""

    def __init__(self, app: "PickerApp") -> None:
        self._app = app
        self._content_mode = Mode.TEXT

    def apply_query(self) -> None:
        self.change()

    def change(self, **options: Any) -> None:
        picker, bar = self._app.picker, self._app.query_bar
        narrow = bar.narrow.text if bar.narrow else ""
        request = Request(bar.main.text, replace(picker.request.options, **options), narrow)
        if request != picker.request:
            picker.search(request)

    def set_mode(self, mode: Mode) -> None:
        self.change(mode=mode)

    def recall(self, mode: Mode, text: str) -> None:
        self._app.query_bar.main.set(text)
        self._app.query_bar.narrow = None
        self.set_mode(mode)

    def quit(self) -> None:
        self._app.finish(Outcome(PICKED if self._app.picks.has_opened else CANCELLED))

    def suspend(self) -> None:
        self._app.jobs.suspend()

    async def up(self) -> None:
        await self._move(-1)

    async def down(self) -> None:
        await self._move(1)

    async def page_up(self) -> None:
        await self._move(-self._page())

    async def page_down(self) -> None:
        await self._move(self._page())

    async def mark(self) -> None:
        self._app.picker.toggle_mark()
        await self._move(1)

    def clear_marks(self) -> None:
        self._app.picker.marks.clear()

    def toggle_mode(self) -> None:
        mode = self._app.picker.request.options.mode
        if mode is not Mode.FILES:
            self._content_mode = mode
        self.set_mode(self._content_mode if mode is Mode.FILES else Mode.FILES)

    def next_mode(self) -> None:
        self.set_mode(_after(Mode, self._app.picker.request.options.mode))

    def toggle_case(self) -> None:
        self.change(case=_after(Case, self._app.picker.request.options.case))

    def next_output(self) -> None:
        self.change(output=_after(Output, self._app.picker.request.options.output))

    def toggle_word(self) -> None:
        self._toggle("word")

    def toggle_ignored(self) -> None:
        self._toggle("no_ignore")

    def toggle_verbatim(self) -> None:
        self._toggle("verbatim")

    def narrow(self) -> None:
        bar = self._app.query_bar
        bar.narrow = None if bar.narrow else LineEditor()

    def narrow_to_folder(self) -> None:
        row = self._app.picker.row
        self._toggle_folder(posixpath.dirname(row.path) if row else "")

    def narrow_to_cwd(self) -> None:
        try:
            folder = Path.cwd().relative_to(self._app.picker.workspace.root.path)
        except (OSError, ValueError) as error:
            raise UserError("The working directory is not inside this repository.") from error
        self._toggle_folder("/".join(folder.parts))

    def preview_up(self) -> None:
        self._app.preview.scroll_lines(-self._preview_step())

    def preview_down(self) -> None:
        self._app.preview.scroll_lines(self._preview_step())

    async def next_match(self) -> None:
        await self._app.preview.jump(1)

    async def previous_match(self) -> None:
        await self._app.preview.jump(-1)

    def toggle_diff(self) -> None:
        self._app.preview.as_diff = not self._app.preview.as_diff

    def toggle_wrap(self) -> None:
        self._app.preview.toggle_wrap()

    def toggle_preview(self) -> None:
        self._app.panes.toggle_preview()

    async def reconnect(self) -> None:
        await self._app.picker.reconnect()
        self._app.preview.previewer.reload()

    async def rescan(self) -> None:
        await self.reconnect()  # the official server has no other way, and a new child starts as quickly

    async def stop(self) -> None:
        await self._app.picker.stop_server()

    async def forget_history(self) -> None:
        history, picker = self._app.setup.history, self._app.picker
        if not await asyncio.to_thread(history.clear):
            raise UserError(history.warning)
        picker.frecency = {}
        picker.search(picker.request)
        self._app.flash("The history is cleared.")

    async def switch_server(self, choice: str) -> None:
        app, old = self._app, self._app.picker
        app.setup.settings = replace(app.setup.settings, server=choice)
        await self._replace_picker(old.workspace.root, old.request)
        app.picker.marks = old.marks
        app.picker.workspace.session.start()

    async def switch_repository(self, path: str) -> None:
        setup, old = self._app.setup, self._app.picker
        root = await asyncio.to_thread(find_root, path, any_dir=old.workspace.root.any_dir)
        # What the user has toggled stays; the rest comes from the new repository's settings.
        defaults, chosen = vars(setup.options_for(setup.settings)), vars(old.request.options)
        kept = {name: value for name, value in chosen.items() if value != defaults[name] or name == "mode"}
        kept.pop("folder", None)
        setup.settings = replace(setup.loader.load(root.path), server=setup.settings.server)
        options = replace(setup.options_for(setup.settings), **kept)
        await self._replace_picker(root, old.request._replace(options=options))

    async def _replace_picker(self, root: Root, request: Request) -> None:
        await self._app.picker.close()
        self._app.adopt(Picker(Workspace(root, self._app.setup.settings.server), request))

    async def _move(self, count: int) -> None:
        picker = self._app.picker
        if picker.selected + count >= len(picker.results):  # keys can outrun the loading of pages
            picker.want(picker.selected + count)
            with suppress(TimeoutError):
                await asyncio.wait_for(picker.caught_up.wait(), NEXT_PAGE_SECONDS)
        picker.select(picker.selected + count)

    def _page(self) -> int:
        lines_per_match = 1 + 2 * self._app.picker.request.options.context
        return max(1, (self._app.results.size.height - 1) // lines_per_match)

    def _preview_step(self) -> int:
        return max(1, self._app.preview.size.height // 3)

    def _toggle(self, option: str) -> None:
        self.change(**{option: not getattr(self._app.picker.request.options, option)})

    def _toggle_folder(self, folder: str) -> None:
        if self._app.picker.request.options.folder:
            self.change(folder="")
        elif folder:
            self.change(folder=folder)
        else:
            self._app.flash("That is the top of the repository already.")
