"""The actions that change what is searched for, or move in its rows."""

import asyncio
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from fff_tui.errors import UserError
from fff_tui.model.events import Notice
from fff_tui.model.picker import Picker
from fff_tui.query.options import Case, Mode, Output
from fff_tui.sources import table

NEXT_PAGE_SECONDS = 0.15
Member = TypeVar("Member")


def _after(members: Iterable[Member], current: Member) -> Member:
    cycle = list(members)
    return cycle[(cycle.index(current) + 1) % len(cycle)]


class Steering:
    def __init__(self, picker: Picker) -> None:
        self._picker = picker
        self._content_mode = Mode.TEXT

    async def move(self, count: int) -> None:
        picker, target = self._picker, self._picker.selection.number + count
        if target >= len(picker.results):  # keys can outrun the loading of pages
            picker.want(target)
            with suppress(TimeoutError):
                async with asyncio.timeout(NEXT_PAGE_SECONDS):
                    await picker.until(lambda: target < len(picker.results) or picker.is_loaded)
        picker.select(target)

    async def mark(self) -> None:
        self._picker.toggle_mark()
        await self.move(1)

    def set_mode(self, mode: Mode) -> None:
        self._picker.change(mode=mode)

    def recall(self, mode: Mode, text: str) -> None:
        self._picker.fields.main.set(text)
        self._picker.fields.narrow = None
        self.set_mode(mode)

    def toggle_mode(self) -> None:
        mode = self._picker.options.mode
        self.set_mode(table.other_side(mode, self._content_mode))
        self._content_mode = mode if self._picker.options.mode is Mode.FILES else self._content_mode

    def next_mode(self) -> None:
        self.set_mode(_after(Mode, self._picker.options.mode))

    def next_case(self) -> None:
        self._picker.change(case=_after(Case, self._picker.options.case))

    def next_output(self) -> None:
        self._picker.change(output=_after(Output, self._picker.options.output))

    def toggle_word(self) -> None:
        self._picker.change(word=not self._picker.options.word)

    def toggle_ignored(self) -> None:
        self._picker.change(no_ignore=not self._picker.options.no_ignore)

    def toggle_verbatim(self) -> None:
        self._picker.change(verbatim=not self._picker.options.verbatim)

    def narrow_to_folder(self) -> None:
        row = self._picker.row
        self._toggle_folder(posixpath.dirname(row.path) if row else "")

    def narrow_to_cwd(self) -> None:
        if (folder := self._picker.project.working_folder) is None:
            raise UserError("The working directory is not inside this repository.")
        self._toggle_folder(folder)

    def _toggle_folder(self, folder: str) -> None:
        if self._picker.options.folder:
            self._picker.change(folder="")
        elif folder:
            self._picker.change(folder=folder)
        else:
            self._picker.events.post(Notice("That is the top of the repository already."))
