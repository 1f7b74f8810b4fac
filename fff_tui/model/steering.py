"""The actions that change what is searched for, or move in its rows."""

import asyncio
import posixpath
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from fff_tui.errors import UserError
from fff_tui.model.events import Notice
from fff_tui.model.picker import Picker, Wait
from fff_tui.model.resume import Resumable
from fff_tui.model.selection import Anchor
from fff_tui.model.trail import Place
from fff_tui.query.options import Case, Mode, Output, Request
from fff_tui.sources import table

NEXT_PAGE_SECONDS = 0.15
LONG_FILE_ROWS = 2000
Member = TypeVar("Member")


def _after(members: Iterable[Member], current: Member, step: int = 1) -> Member:
    cycle = list(members)
    return cycle[(cycle.index(current) + step) % len(cycle)]


class Steering:
    def __init__(self, picker: Picker, wait: Wait) -> None:
        self._picker = picker
        self._wait = wait
        self._mode_of_tab = {tab: modes[0] for tab, modes in table.TABS.items()}
        self._toggled_from: Mode | None = None

    async def move(self, count: int) -> None:
        picker, target = self._picker, self._picker.selection.number + count
        if target >= len(picker.results):  # keys can outrun the loading of pages
            picker.want(target)
            with suppress(TimeoutError):
                async with asyncio.timeout(NEXT_PAGE_SECONDS):
                    await picker.until(lambda: target < len(picker.results) or picker.is_loaded)
        picker.select(target)

    async def move_by_file(self, step: int) -> None:
        picker = self._picker
        while picker.results and (number := picker.results.first_of_file(picker.selection.number, step)) is None:
            picker.selection.is_held = True
            picker.want(len(picker.results) + LONG_FILE_ROWS)
            if picker.results.done or picker.problem or not await self._wait(self._has_more(), lambda: "Loading…"):
                return
        if picker.results and number is not None:
            picker.select(number)

    async def last(self) -> None:
        picker = self._picker
        picker.selection.is_held = True
        picker.want_all()
        if await self._wait(lambda: picker.is_loaded, lambda: f"Loading {len(picker.results):,} rows…"):
            picker.select(len(picker.results))

    async def mark_all(self) -> None:
        marks, rows = self._picker.marks, await self._picker.load_all(self._wait)
        (marks.remove if all(row in marks for row in rows) else marks.add)(rows)

    def back(self) -> None:
        self._go(self._picker.trail.back(self._picker.place), "There is no earlier list.")

    def forward(self) -> None:
        self._go(self._picker.trail.forward(self._picker.place), "There is no later list.")

    def resume(self, saved: Resumable) -> None:
        self._picker.jump(saved.place)
        self._picker.resume_marks(saved)

    async def mark(self) -> None:
        self._picker.toggle_mark()
        await self.move(1)

    def set_mode(self, mode: Mode) -> None:
        left = self._picker.options.mode
        self._mode_of_tab[table.SOURCES[left].tab] = left
        self._picker.change(mode=mode)

    def set_tab(self, tab: str) -> None:
        if tab != self._tab:
            self.set_mode(self._mode_of_tab[tab])

    def recall(self, mode: Mode, text: str) -> None:
        self._picker.jump(Place(Request(text, table.entering(mode, self._picker.chosen_options))))

    def toggle_mode(self) -> None:
        mode = self._picker.options.mode
        self.set_mode(table.other_side(mode, self._toggled_from))
        self._toggled_from = mode

    def next_tab(self, step: int) -> None:
        self.set_tab(_after(table.TABS, self._tab, step))

    def next_matching(self) -> None:
        """From another tab, this first leads to the one that has several ways of matching."""
        tab = next(tab for tab, modes in table.TABS.items() if len(modes) > 1)
        self.set_mode(_after(table.TABS[tab], self._picker.options.mode) if tab == self._tab else table.TABS[tab][1])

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
        if not (self._picker.options.folder or (row and row.path)):
            raise UserError("Select a file first.")
        self._toggle_folder(posixpath.dirname(row.path) if row else "")

    def narrow_to_file(self) -> None:
        picker = self._picker
        if not picker.options.file:
            if picker.row and picker.row.path:
                self._scope_to(table.searching_lines(picker.options.mode), picker.row.path)
        elif picker.trail.earlier and picker.trail.earlier[-1].request.text == picker.request.text:
            self.back()
        else:
            picker.change(file="", line=0, commit="")

    def narrow_to_cwd(self) -> None:
        if (folder := self._picker.project.working_folder) is None:
            raise UserError("The working directory is not inside this repository.")
        self._toggle_folder(folder)

    @property
    def _tab(self) -> str:
        return table.SOURCES[self._picker.options.mode].tab

    def _has_more(self) -> Callable[[], bool]:
        picker, loaded = self._picker, len(self._picker.results)
        return lambda: len(picker.results) > loaded or picker.is_loaded

    def _go(self, place: Place | None, otherwise: str) -> None:
        if place:
            self._picker.restore(place)
        else:
            self._picker.events.post(Notice(otherwise))

    def _scope_to(self, mode: Mode, file: str) -> None:
        """A query that was for a file's name says nothing of its content. A line that was selected stays so."""
        picker = self._picker
        options = replace(picker.options, mode=mode, file=file)
        if mode is picker.options.mode and picker.row:
            picker.jump(Place(picker.request._replace(options=options), Anchor(picker.row, 0)))
        else:
            picker.jump(Place(Request("", options)))

    def _toggle_folder(self, folder: str) -> None:
        if self._picker.options.folder:
            self._picker.change(folder="")
        elif folder:
            self._picker.change(folder=folder)
        else:
            self._picker.events.post(Notice("That is the top of the repository already."))
