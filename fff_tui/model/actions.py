"""The actions that move in the list, change what is searched for, or lead to another list."""

import asyncio
import posixpath
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from fff_tui.errors import UserError
from fff_tui.model.jump_list import Bookmark, Page, Step
from fff_tui.model.picker import Picker, Wait
from fff_tui.model.results import Anchor
from fff_tui.model.resume import Resumable
from fff_tui.preview.cursor import Cursor
from fff_tui.preview.loading import Subject
from fff_tui.query.options import (
    Case,
    DefinitionOf,
    FilesOf,
    ImplementationsOf,
    LogOf,
    Mode,
    NameInFile,
    OutlineOf,
    Output,
    Question,
    Request,
    UsesOf,
    about_file,
)
from fff_tui.repo.git import Commit
from fff_tui.runtime import delays
from fff_tui.sources.listing import Listing
from fff_tui.sources.rows import CommitRow, FileRow, FolderRow, Row
from fff_tui.sources.table import SOURCES, TABS

LONG_FILE_ROWS = 2000
Member = TypeVar("Member")


def other_side(mode: str, left: str = Mode.TEXT) -> str:
    """Returns Files from any other mode, and from Files the mode that was left for it."""
    if mode != Mode.FILES:
        return Mode.FILES
    return Mode.TEXT if left == Mode.FILES else left


class ListActions:
    """Move the selection, and mark rows."""

    def __init__(self, picker: Picker, wait: Wait) -> None:
        self._picker = picker
        self._wait = wait

    async def move(self, count: int) -> None:
        picker, target = self._picker, self._picker.number + count
        if target >= len(picker.results):  # keys can outrun the loading of rows
            picker.hold()
            picker.want(target)
            with suppress(TimeoutError):
                async with asyncio.timeout(delays.GLANCE):
                    await picker.until(lambda: target < len(picker.results) or picker.is_loaded)
        picker.select(target)

    async def move_by_file(self, step: int) -> None:
        picker = self._picker
        while picker.results and (number := picker.results.first_of_file(picker.number, step)) is None:
            picker.hold()
            picker.want(len(picker.results) + LONG_FILE_ROWS)
            if picker.results.done or picker.problem or not await self._wait(self._has_more(), lambda: "Loading…"):
                return
        if picker.results and number is not None:
            picker.select(number)

    async def last(self) -> None:
        picker = self._picker
        picker.hold()
        picker.want()
        if await self._wait(lambda: picker.is_loaded, lambda: f"Loading {len(picker.results):,} rows…"):
            picker.select(len(picker.results))

    async def mark(self) -> None:
        if (row := self._picker.row) and not (self._picker.problem or isinstance(row, FolderRow)):
            self._picker.marks.toggle(row)
        await self.move(1)

    async def mark_all(self) -> None:
        marks, rows = self._picker.marks, await self._picker.load_all(self._wait)
        (marks.remove if all(row in marks for row in rows) else marks.add)(rows)

    def _has_more(self) -> Callable[[], bool]:
        picker, loaded = self._picker, len(self._picker.results)
        return lambda: len(picker.results) > loaded or picker.is_loaded


class QueryActions:
    """Change the mode, the options or the scope of the query."""

    def __init__(self, picker: Picker) -> None:
        self._picker = picker
        self._mode_of_tab = {tab: modes[0] for tab, modes in TABS.items()}
        self._toggled_from: str = Mode.TEXT

    def set_mode(self, mode: str) -> None:
        self._mode_of_tab[self._tab] = self._picker.options.mode
        self._picker.change(mode=mode)

    def set_tab(self, tab: str) -> None:
        if tab != self._tab:
            self.set_mode(self._mode_of_tab[tab])

    def toggle_mode(self) -> None:
        mode = self._picker.options.mode
        self.set_mode(other_side(mode, self._toggled_from))
        self._toggled_from = mode

    def next_tab(self, step: int) -> None:
        self.set_tab(_after(TABS, self._tab, step))

    def next_matching(self) -> None:
        """Goes to the next way of matching text, or from another tab to the first after plain text."""
        modes, mode = TABS[SOURCES[Mode.TEXT].tab], self._picker.options.mode
        self.set_mode(_after(modes, mode if mode in modes else Mode.TEXT))

    def next_case(self) -> None:
        self._picker.change(case=_after(Case, self._picker.options.case))

    def next_output(self) -> None:
        self._picker.change(output=_after(Output, self._picker.options.output))

    def toggle_word(self) -> None:
        request = self._picker.request
        self._picker.change(word=not (request.options.word or isinstance(request.question, UsesOf)))

    def toggle_ignored(self) -> None:
        self._picker.change(no_ignore=not self._picker.options.no_ignore)

    def toggle_verbatim(self) -> None:
        self._picker.change(verbatim=not self._picker.options.verbatim)

    def narrow_to_folder(self) -> None:
        row = self._picker.row
        if not (self._picker.options.folder or (row and row.path)):
            raise UserError("Select a file first.")
        self._toggle_folder(posixpath.dirname(row.path) if row else "")

    def narrow_to_cwd(self) -> None:
        if (folder := self._picker.project.working_folder) is None:
            raise UserError("The working directory is not inside this repository.")
        self._toggle_folder(folder)

    @property
    def _tab(self) -> str:
        return SOURCES[self._picker.options.mode].tab

    def _toggle_folder(self, folder: str) -> None:
        if self._picker.options.folder:
            self._picker.change(folder="")
        elif folder:
            self._picker.change(folder=folder)
        else:
            self._picker.notify("That is the top of the repository already.")


class NavigationActions:
    """Lead to another list or to the reader, and back."""

    def __init__(self, picker: Picker) -> None:
        self._picker = picker

    def back(self, stops: int = 1) -> None:
        passed = self._picker.jumps.stops()[:stops]
        self._step_back(passed[-1][0] if passed else 1)

    def forward(self) -> None:
        jumps, here = self._picker.jumps, self._picker.here()
        self._return_to(jumps.forward(here, jumps.steps_to_next_stop(here)), "The trail ends here.")

    def back_to_reader(self) -> None:
        if not (count := self._picker.jumps.steps_back_to(Page)):
            raise UserError("The reader did not lead to this list.")
        self._step_back(count)

    def read(self, row: Row, *, is_toggled: bool, cursor: Cursor | None) -> None:
        """Reads what the preview shows of a row."""
        subject, toggled = (self._picker.listing.subject(row, each) for each in (is_toggled, not is_toggled))
        assert subject
        assert toggled
        if subject.entries:
            raise UserError("This folder has no README to read.")
        if isinstance(row, FolderRow):
            row, toggled = FileRow(subject.path), subject._replace(as_diff=True)
        self._picker.read(Page(row, subject, toggled, cursor))

    def go_to(self, row: Row) -> None:
        """Reads a row's file. During a review, its changes are still those against the base."""
        picker = self._picker
        base = picker.page.subject.base if picker.page and picker.page.subject.revision == row.revision else ""
        subject = Subject(picker.root, row.path, "", False, row.revision, base)
        scope = row.definition.name if row.definition else ""
        picker.read(Page(row, subject, subject._replace(as_diff=True), scope=scope))

    def close_reader(self) -> None:
        picker = self._picker
        if count := picker.jumps.steps_back_to(Bookmark):
            self._step_back(count)
        else:  # the list has dropped off the end of the trail
            picker.jumps.earlier.clear()
            picker.search(picker.request)

    def choose_among(self, paths: Iterable[str]) -> None:
        options = replace(self._picker.options.unscoped(), mode=Mode.FILES, only=frozenset(paths))
        self._picker.jump(Request("", options))

    def ask(self, question: Question, text: str = "", anchor: Anchor | None = None) -> None:
        """Goes to the list that answers a question."""
        self._picker.jump(self.request_for(question, text), anchor)

    def request_for(self, question: Question, text: str) -> Request:
        """What narrowed the list that is left says nothing of the question."""
        options = replace(self._picker.options.unscoped(), mode=question.mode)
        if isinstance(question, UsesOf):
            options = replace(options, output=Output.LINES, context=0)
        return Request(text, options, question=question)

    def outline(self, path: str, line: int, revision: str = "", against: str = "") -> None:
        self.ask(OutlineOf(_required(path), line, revision, against))

    def follow(self, name: NameInFile, found: Listing | None = None) -> None:
        """Lists a name's definitions. Those that were found beforehand are not searched for again."""
        self._picker.jump(self.request_for(name.asking(DefinitionOf), name.text), found=found)

    def uses(self, name: NameInFile) -> None:
        self.ask(name.asking(UsesOf), name.text.rpartition(".")[2])

    def implementations(self, name: NameInFile) -> None:
        self.ask(name.asking(ImplementationsOf), name.text.rpartition(".")[2])

    def log(self, wanted: LogOf, blamed: Commit | None = None) -> None:
        """Lists the commits of some lines or a file. From the commits of lines, it widens to those of their file."""
        if isinstance(question := self._picker.request.question, LogOf) and self._picker.row and not self._picker.page:
            wanted = LogOf(question.file, revision=question.revision)
        _required(wanted.file)
        anchor = Anchor(CommitRow(wanted.file, revision=blamed.hash), 0) if blamed else None
        self.ask(wanted, anchor=anchor)

    def narrow_to_file(self) -> None:
        """Limits the list to the selected file, or lifts that limit."""
        picker, request, row = self._picker, self._picker.request, self._picker.row
        if request.file or (isinstance(request.question, FilesOf) and request.question.file):
            last = picker.jumps.earlier[-1] if picker.jumps.earlier else None
            if isinstance(last, Bookmark) and last.request.text == request.text:
                self.back()
            else:
                picker.jump(request._replace(question=None))
        elif isinstance(row, FolderRow) and row.path:
            picker.jump(Request("", replace(request.options, mode=Mode.TEXT, folder=row.path.rstrip("/"))))
        elif row and row.path and request.options.mode == Mode.FILES:  # a file's name says nothing of its content
            picker.jump(Request("", replace(request.options, mode=Mode.TEXT), question=about_file(Mode.TEXT, row.path)))
        elif row and row.path:
            if isinstance(request.question, UsesOf):
                request = request.with_options(word=True, case=Case.SENSITIVE)
            question = about_file(request.options.mode, row.path)
            picker.jump(request._replace(question=question, is_tree=False), Anchor(row, 0))

    def recall(self, mode: str, text: str) -> None:
        request = self._picker.request.in_mode(mode)
        self._picker.jump(Request(text, request.options, question=None if request.is_about_name else request.question))

    def resume(self, saved: Resumable) -> None:
        self._picker.jump(saved.bookmark.request, saved.bookmark.anchor)
        self._picker.resume(saved)

    def _step_back(self, count: int) -> None:
        self._return_to(self._picker.jumps.back(self._picker.here(), count), "The trail starts here.")

    def _return_to(self, step: Step | None, otherwise: str) -> None:
        if step:
            self._picker.restore(step)
        else:
            self._picker.notify(otherwise)


def _after(members: Iterable[Member], current: Member, step: int = 1) -> Member:
    cycle = list(members)
    return cycle[(cycle.index(current) + step) % len(cycle)]


def _required(path: str) -> str:
    if not path:
        raise UserError("Select a file first.")
    return path
