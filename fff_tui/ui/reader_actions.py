"""What the keys do in the reader."""

import asyncio
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.config.actions import Action, ReaderAction, Topic
from fff_tui.config.keymap import Keymap
from fff_tui.errors import UserError
from fff_tui.model.actions import NavigationActions
from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Picker
from fff_tui.model.tree_actions import TreeActions
from fff_tui.preview.loading import Subject
from fff_tui.preview.text_search import TextSearch
from fff_tui.query.options import NameInFile
from fff_tui.repo.git import GitReader
from fff_tui.repo.snapshot import FileSet
from fff_tui.sources.rows import FileRow, PlaceRow
from fff_tui.text import counted
from fff_tui.ui.keyboard import Handler, Handlers, Keyboard, run_handler
from fff_tui.ui.prompt import OnEdit, OnEnd, Prompt
from fff_tui.ui.reader import Reader
from fff_tui.ui.reader_view import LINE_END, ReaderView
from fff_tui.ui.split_view import LEAST_COLUMNS

if TYPE_CHECKING:
    from fff_tui.preview.digging import EarlierLine
    from fff_tui.repo.blame import LineOrigin

LEAVING = (ReaderAction.CLOSE, ReaderAction.BACK, ReaderAction.FORWARD)  # these need not wait for the text


class DiffToggle(NamedTuple):
    before: Page
    after: Page
    line: int  # on which the cursor began there


class ReaderActions:
    """`in_list` has the handlers of the actions that do the same in the reader as in the list."""

    def __init__(
        self,
        picker: Picker,
        reader: Reader,
        keyboard: Keyboard,
        keymap: Keymap,
        copy: Callable[[str], None],
        in_list: Handlers,
    ) -> None:
        self._picker = picker
        self._reader = reader
        self._pane = reader.pane
        self._keyboard = keyboard
        self._keymap = keymap
        self._copy = copy
        self._in_list = in_list
        self._navigation = NavigationActions(picker)
        self._last_toggle: DiffToggle | None = None

    async def run(self, action: ReaderAction) -> None:
        pane = self._pane
        self._reader.turn_to_page()
        needs_text = action.topic is not Topic.APP and action not in LEAVING
        if needs_text and not await self._keyboard.wait(lambda: pane.is_caught_up, lambda: "Loading…", is_firm=True):
            return
        try:
            await run_handler(self._handlers.get(action) or self._in_list[Action[action.name]])
        finally:
            pane.arrange_text()

    @cached_property
    def _handlers(self) -> dict[ReaderAction, Handler]:
        """Says what each action does, where that is not what it does in the list."""
        pane, count = self._pane, self._count
        return {
            ReaderAction.FOLLOW: self._follow,
            ReaderAction.USES: lambda: self._navigation.uses(self._name()),
            ReaderAction.IMPLEMENTATIONS: lambda: self._navigation.implementations(self._name()),
            ReaderAction.GO_TO_FILE: self._go_to_file,
            ReaderAction.BLAME: pane.toggle_blame,
            ReaderAction.DIG: self._dig,
            ReaderAction.TOGGLE_SIDES: self._toggle_sides,
            ReaderAction.TOGGLE_TREE: lambda: TreeActions(self._picker, self._keyboard.wait).reveal(self._path()),
            ReaderAction.BACK: lambda: self._navigation.back(count()),
            ReaderAction.FORWARD: self._navigation.forward,
            ReaderAction.CLOSE: self._close,
            ReaderAction.FIND: self._ask_for_text,
            ReaderAction.FIND_NEXT: lambda: self._find_again(count()),
            ReaderAction.FIND_PREVIOUS: lambda: self._find_again(-count()),
            ReaderAction.FIND_NAME: self._find_name,
            ReaderAction.SELECT: self._select,
            ReaderAction.COPY_LINES: self._copy_lines,
            ReaderAction.COPY_LINK: self._copy_link,
            ReaderAction.UP: lambda: self._view.move_down(-count()),
            ReaderAction.DOWN: lambda: self._view.move_down(count()),
            ReaderAction.CURSOR_LEFT: lambda: self._view.move_right(-count()),
            ReaderAction.CURSOR_RIGHT: lambda: self._view.move_right(count()),
            ReaderAction.WORD_LEFT: lambda: self._view.move_by_name(-count()),
            ReaderAction.WORD_RIGHT: lambda: self._view.move_by_name(count()),
            ReaderAction.LINE_START: lambda: self._view.move_to(self._view.current, 0),
            ReaderAction.TEXT_START: lambda: self._view.move_to(self._view.current),
            ReaderAction.LINE_END: lambda: self._view.move_to(self._view.current, LINE_END),
            ReaderAction.PREVIOUS_DEFINITION: lambda: self._move_by_definition(-count()),
            ReaderAction.NEXT_DEFINITION: lambda: self._move_by_definition(count()),
            ReaderAction.HALF_PAGE_UP: lambda: self._view.turn_page(-count() / 2),
            ReaderAction.HALF_PAGE_DOWN: lambda: self._view.turn_page(count() / 2),
            ReaderAction.PAGE_UP: lambda: self._view.turn_page(-count()),
            ReaderAction.PAGE_DOWN: lambda: self._view.turn_page(count()),
            ReaderAction.FIRST: lambda: self._go_to_counted_line(1),
            ReaderAction.LAST: lambda: self._go_to_counted_line(self._view.line_count),
            ReaderAction.GO_TO_LINE: lambda: self._ask(":", lambda text: None, self._go_to_typed_line),
            ReaderAction.TOGGLE_DIFF: self._toggle_diff,
            ReaderAction.TOGGLE_WRAP: pane.toggle_wrap,
            ReaderAction.CENTRE: lambda: self._view.centre(),
            ReaderAction.PREVIEW_UP: lambda: pane.scroll_step(-1),
            ReaderAction.PREVIEW_DOWN: lambda: pane.scroll_step(1),
        }

    @property
    def _view(self) -> ReaderView:
        if not self._pane.view:
            raise UserError(f"There is no text here. {self._keymap.label(ReaderAction.CLOSE)} goes back to the list.")
        return self._pane.view

    @property
    def _page(self) -> Page:
        assert self._picker.page
        return self._picker.page

    def _count(self) -> int:
        return self._keyboard.meanings.reader_keys.count or 1

    def _path(self) -> str:
        if not (path := self._pane.view.path if self._pane.view else self._page.row.path):
            raise UserError("Move the cursor into one of the commit's files first.")
        return path

    def _name(self) -> NameInFile:
        if not (name := self._view.name(or_next=True)):
            raise UserError("There is no name at the cursor.")
        return name

    def _close(self) -> None:
        if (view := self._pane.view) and view.selected_from:
            view.selected_from = 0
        else:
            self._navigation.close_reader()

    # Going elsewhere

    async def _follow(self) -> None:
        name = self._name()
        lookup = self._reader.look_up(name)

        def is_known() -> bool:
            return lookup.is_done or lookup.is_by_name

        if not await self._keyboard.wait(is_known, lambda: f"Finding {name.text}…", is_firm=True):
            return
        if not (self._picker.page and self._pane.view and self._pane.view.name(or_next=True) == name):
            return  # the mouse has moved on
        if lookup.outside:
            self._picker.notify(f"{name.text} is from {lookup.outside}, outside this repository.")
        elif not (lookup.rows and lookup.rows[0].is_resolved):
            self._navigation.follow(name, lookup.final)
        elif lookup.is_at(name.path, name.line, self._view.column):
            self._picker.notify(f"This is the definition. {self._keymap.label(ReaderAction.USES)} lists its uses.")
        else:
            self._navigation.go_to(lookup.rows[0])

    async def _go_to_file(self) -> None:
        from fff_tui.sources.file_links import linked_files

        picker, view = self._picker, self._view
        origin, _, revision, _ = view.source_of(view.current)
        if not (files := await self._keyboard.finish(self._files_of(revision, origin), "Listing the files…")):
            return
        linked = await asyncio.to_thread(linked_files, picker.root, files, origin, view.text, view.column)
        path, line = linked[0]
        if len(linked) == 1 and not path.endswith("/"):
            self._navigation.go_to(
                PlaceRow(path, line, revision=revision) if line else FileRow(path, revision=revision)
            )
            return
        if len(linked) > 1:
            self._navigation.choose_among(each.path for each in linked)
        else:
            first_file = next((each for each in files.paths if each.startswith(path)), "")
            TreeActions(picker, self._keyboard.wait).reveal(first_file)
        if revision:
            picker.notify("These are today's files.")

    async def _files_of(self, revision: str, path: str) -> FileSet:
        project = self._picker.project
        if revision:
            return (await asyncio.to_thread(project.old_versions.get, revision, path)).files
        return (await project.workspace.whole()).files

    async def _dig(self) -> None:
        """Shows the line as it was before the commit that last changed it, or else that commit."""
        picker, pane, page = self._picker, self._pane, self._page
        path, line, revision, _ = self._view.source_of(self._view.current)
        if not (line and page.subject.path):
            raise UserError(
                f"Move to a line of code first. {self._keymap.label(ReaderAction.TOGGLE_DIFF)} shows a file."
            )
        pane.previewer.want_blame(True)
        if self._view.is_on_removed_line:
            self._navigation.go_to(PlaceRow(path, line, revision=revision))
            return
        reader = GitReader()
        try:
            found = await self._keyboard.finish(self._line_before(reader, path, line), "Digging…")
        finally:
            reader.cancel()
        if not found or page is not picker.page:
            return
        origin, earlier = found
        if earlier:
            self._navigation.go_to(PlaceRow(earlier.path, earlier.line, revision=earlier.revision))
            change = f"{origin.commit.short_hash} {origin.commit.subject}" if origin else "your uncommitted edit"
            picker.notify(f"Before {change}")
        elif origin:
            commit, line = origin.commit, line + origin.shift
            diff = Subject(picker.root, origin.path, "", True, commit.hash, line=line)
            if diff != page.subject:
                picker.read(Page(PlaceRow(origin.path, line, revision=commit.hash), diff, diff._replace(as_diff=False)))
            picker.notify(
                f"{commit.short_hash} first wrote this line, unless it was copied: {commit.subject}", is_long=True
            )
        else:
            picker.notify("This line is new, and not committed yet.")

    async def _line_before(
        self, reader: GitReader, path: str, line: int
    ) -> "tuple[LineOrigin | None, EarlierLine | None]":
        from fff_tui.preview.digging import line_before
        from fff_tui.sources.branch import prefix_of

        if len(blame := await self._pane.previewer.await_blame() or []) < line:
            raise UserError(f"This line's commit is unknown ({self._pane.previewer.blame_problem or 'no blame'}).")
        root, origin = self._picker.root, blame[line - 1]
        if origin:  # the log of a submodule's file names it from that submodule's top
            origin = replace(origin, path=prefix_of(self._page.subject.root, root) + origin.path)
        return origin, await asyncio.to_thread(line_before, reader, root, path, line, origin)

    def _toggle_sides(self) -> None:
        pane = self._pane
        if not self._page.subject.as_diff:
            raise UserError(f"Only a diff has two sides. {self._keymap.label(ReaderAction.TOGGLE_DIFF)} shows it.")
        if not pane.has_room_for_sides:
            raise UserError(f"Two sides need a terminal of {LEAST_COLUMNS} columns.")
        pane.wants_sides = not pane.wants_sides
        pane.redraw()

    async def _toggle_diff(self) -> None:
        """Keeps the cursor on its line of the file. If the cursor has not moved since the last time, it undoes that."""
        picker, pane, page = self._picker, self._pane, self._page
        last, line = self._last_toggle, pane.view.current if pane.view else 0
        if last and last.after is page and last.line == line:
            picker.restore(last.before)
            return
        if page.subject.path and page.toggled == page.subject:
            raise UserError("This file is deleted, so there is only its diff.")
        row = PlaceRow(self._path(), pane.pointer.nearest_line, revision=page.row.revision, change=page.row.change)
        if not page.subject.path:  # from a whole commit into one of its files
            file = page.subject._replace(path=row.path, as_diff=False)
            picker.read(Page(row, file, file._replace(as_diff=True)))
            return
        other = Page(row, page.toggled._replace(line=0), page.subject._replace(line=0))
        picker.restore(other)
        if await pane.catch_up() and (note := pane.note) and page.cursor:
            picker.restore(page)
            picker.notify(f"{note}.")
        self._last_toggle = DiffToggle(page, other, pane.view.current if pane.view else 0)

    # Moving

    async def _move_by_definition(self, count: int) -> None:
        previewer = self._pane.previewer
        outline = previewer.outline or await self._keyboard.finish(previewer.await_outline(0), "Parsing…")
        self._view.move_by_definition(count, outline)

    def _go_to_counted_line(self, otherwise: int) -> None:
        count = self._keyboard.meanings.reader_keys.count
        self._view.move_to(self._view.line_showing(count) if count else otherwise)

    def _go_to_typed_line(self, text: str | None) -> None:
        text = (text or "").strip()
        if text in ("q", "q!"):
            self._close()
        elif text == "$":
            self._view.move_to(self._view.line_count)
        elif text.isdecimal():
            self._view.move_to(self._view.line_showing(int(text[:12])))
        elif text:
            raise UserError(f"{text[:40]} is not the number of a line.")

    # Finding

    def _ask(self, sign: str, on_edit: OnEdit, on_end: OnEnd) -> None:
        async def end(text: str | None) -> None:
            self._reader.prompt = None
            await run_handler(partial(on_end, text))
            self._pane.arrange_text()

        self._reader.prompt = Prompt(sign, on_edit, end)

    def _ask_for_text(self) -> None:
        origin, earlier, found = self._page.cursor, self._reader.search, self._reader.found

        def go_back() -> None:
            if self._pane.view and origin:
                self._pane.view.return_to_cursor(origin)

        async def search_for(text: str) -> None:
            go_back()
            self._reader.set_search(TextSearch(text.replace("\n", " ")) if text else None)
            await self._find(1)

        async def end(text: str | None) -> None:
            if not text:
                go_back()
                self._reader.set_search(earlier)
                self._reader.found = found
            if text == "":
                await self._find(1)

        self._reader.found = ""
        self._ask("/", search_for, end)

    async def _find_name(self) -> None:
        name = self._name().text.rpartition(".")[2]
        self._reader.set_search(TextSearch(name, is_name=True))
        await self._find(self._count(), self._view.name_start())

    async def _find_again(self, count: int) -> None:
        """Without a search, it goes through the list's matches or the changes."""
        jump = self._in_list[Action.NEXT_MATCH if count > 0 else Action.PREVIOUS_MATCH]
        await (self._find(count) if self._reader.search else run_handler(jump))

    async def _find(self, count: int, column: int | None = None) -> None:
        if not (search := self._reader.search) or not (view := self._pane.view):
            return
        column = view.column if column is None else column
        found = await asyncio.to_thread(search.find, view.document, view.current, column, count)
        if found and view is self._pane.view:
            view.move_to(found.line, found.column)
        self._reader.found = f"{found.number:,} of {found.total:,}" if found else "not found"
        self._pane.arrange_text()

    # Copying

    def _select(self) -> None:
        self._view.selected_from = 0 if self._view.selected_from else self._view.current

    def _copy_lines(self) -> None:
        lines, self._view.selected_from = self._view.selected_text(), 0
        self._copy("".join(f"{line}\n" for line in lines))
        self._picker.notify(f"Copied {counted(len(lines), 'line')}")

    async def _copy_link(self) -> None:
        from fff_tui.repo.permalink import permalink

        root, view, preview = self._picker.root, self._pane.view, self._pane.previewer.preview
        path, lines = (view.path, view.selected_file_lines()) if view else (self._page.row.path, [])
        revision = preview.text_revision if preview else ""
        if view and view.is_on_submodule:
            path, lines = "" if revision else f"{path}/", []
        elif view and path and not lines and view.is_on_removed_line:
            raise UserError("This version does not have those lines. Select one that it has.")
        elif view and preview and not (revision or preview.diff):  # the text of a link is that of its target
            path = os.path.relpath(os.path.realpath(root / path), root).replace(os.sep, "/")
        making = asyncio.to_thread(permalink, root, path, min(lines, default=0), max(lines, default=0), revision)
        try:
            link = await self._keyboard.finish(making, "Making the link…")
        except UserError as error:
            raise UserError(f"{error} {self._keymap.label(ReaderAction.COPY)} copies the path.") from error
        if link:
            self._copy(link.url)
            shown = re.sub(r"\b([\da-f]{7})[\da-f]{33,}", r"\1…", link.url)
            self._picker.notify(f"Copied {shown}\n{link.caveat}".rstrip(), is_long=bool(link.caveat))
            if view:
                view.selected_from = 0
