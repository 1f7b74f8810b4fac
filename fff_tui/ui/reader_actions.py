"""What the keys do in the reader."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import cached_property, partial

from fff_tui.config.actions import Action, ReaderAction
from fff_tui.config.keymap import Keymap
from fff_tui.errors import UserError
from fff_tui.model.actions import NavigationActions
from fff_tui.model.jump_list import Page
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.picker import Picker
from fff_tui.model.tree_actions import TreeActions
from fff_tui.preview.labels import NameInFile
from fff_tui.preview.text_search import TextSearch
from fff_tui.sources.rows import FileRow, PlaceRow
from fff_tui.text import counted
from fff_tui.ui.drawing import shortened
from fff_tui.ui.keyboard import Handler, Keyboard, Keystroke, edit, run_handler
from fff_tui.ui.reader import Reader
from fff_tui.ui.reader_view import LINE_END, ReaderView

SHOWN_SEARCH_CELLS = 20


class Prompt:
    """Takes all keys while a search or a line's number is typed. `on_end` is given the text, or None if cancelled."""

    def __init__(
        self,
        field: LineEditor,
        on_edit: Callable[[str], Awaitable[None] | None],
        on_end: Callable[[str | None], Awaitable[None] | None],
    ) -> None:
        self._field = field
        self._on_edit = on_edit
        self._on_end = on_end

    async def take(self, stroke: Keystroke) -> None:
        before = self._field.text
        if stroke is Action.ACCEPT:
            await run_handler(partial(self._on_end, before))
        elif stroke is Action.QUIT or (stroke is Action.DELETE_LEFT and not before):
            await run_handler(partial(self._on_end, None))
        elif edit(self._field, stroke) and self._field.text != before:
            await run_handler(partial(self._on_edit, self._field.text))


class ReaderActions:
    def __init__(
        self, picker: Picker, reader: Reader, keyboard: Keyboard, keymap: Keymap, copy: Callable[[str], None]
    ) -> None:
        self.prompt: Prompt | None = None
        self._picker = picker
        self._reader = reader
        self._pane = reader.pane
        self._keyboard = keyboard
        self._keymap = keymap
        self._copy = copy
        self._navigation = NavigationActions(picker)
        self._search: TextSearch | None = None
        # The page that the diff was toggled from, the one that it led to, and the line on which that began.
        self._toggled: tuple[Page, Page, int] | None = None

    @cached_property
    def handlers(self) -> dict[ReaderAction, Handler]:
        """Says what each action does, where that is not what it does in the list."""
        pane, count = self._pane, self._count
        return {
            ReaderAction.FOLLOW: self._follow,
            ReaderAction.USES: self._uses,
            ReaderAction.GO_TO_FILE: self._go_to_file,
            ReaderAction.BLAME: pane.toggle_blame,
            ReaderAction.TOGGLE_TREE: lambda: TreeActions(self._picker, self._keyboard.wait).reveal(self._path()),
            ReaderAction.BACK: lambda: self._navigation.back(count()),
            ReaderAction.FORWARD: lambda: self._navigation.forward(count()),
            ReaderAction.CLOSE: self._close,
            ReaderAction.FIND: self._ask_for_text,
            ReaderAction.FIND_NEXT: lambda: self._find_again(count()),
            ReaderAction.FIND_PREVIOUS: lambda: self._find_again(-count()),
            ReaderAction.FIND_NAME: self._find_name,
            ReaderAction.NEXT_MATCH: lambda: pane.jump(1),
            ReaderAction.PREVIOUS_MATCH: lambda: pane.jump(-1),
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
        return self._keyboard.reader_keys.count or 1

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
            self._set_search(None)
            self._navigation.close_reader()

    # Going elsewhere

    async def _follow(self) -> None:
        name = self._name()
        lookup = self._reader.look_up(name)
        if not await self._keyboard.wait(lambda: lookup.is_done or lookup.count > 1, lambda: f"Finding {name.text}…"):
            return
        if not (self._picker.page and self._pane.view and self._pane.view.name(or_next=True) == name):
            return  # the mouse has moved on
        if lookup.count > 1 or not lookup.is_whole:
            self._navigation.follow(*name)
        elif not lookup.rows:
            self._picker.notify(f"{name.text} is not defined in this repository. {self._uses_hint()}")
        elif lookup.is_at(name.path, name.line, self._view.column):
            self._picker.notify(f"This is the definition. {self._uses_hint()}")
        else:
            self._navigation.go_to(lookup.rows[0])

    def _uses_hint(self) -> str:
        return f"{self._keymap.label(ReaderAction.USES)} lists its uses."

    def _uses(self) -> None:
        name = self._name()
        self._navigation.uses(name.text, name.path)

    async def _go_to_file(self) -> None:
        from fff_tui.sources.file_links import linked_files

        picker, view = self._picker, self._view
        files = (await picker.project.workspace.whole()).files
        linked = await asyncio.to_thread(linked_files, picker.root, files, view.path, view.text, view.column)
        path, line = linked[0]
        if len(linked) > 1:
            self._navigation.choose_among(each.path for each in linked)
        elif path.endswith("/"):
            first_file = next((each for each in files.paths if each.startswith(path)), "")
            TreeActions(picker, self._keyboard.wait).reveal(first_file)
        else:
            self._navigation.go_to(PlaceRow(path, line) if line else FileRow(path))

    async def _toggle_diff(self) -> None:
        """Keeps the cursor on its line of the file. If the cursor has not moved since the last time, it undoes that."""
        picker, pane, page = self._picker, self._pane, self._page
        if self._toggled and self._toggled[1:] == (page, pane.view and pane.view.current):
            picker.restore(self._toggled[0])
            return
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
        self._toggled = (page, other, pane.view.current if pane.view else 0)

    # Moving

    async def _move_by_definition(self, count: int) -> None:
        outline = await self._pane.previewer.await_outline()
        self._view.move_by_definition(count, outline)

    def _go_to_counted_line(self, otherwise: int) -> None:
        count = self._keyboard.reader_keys.count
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

    def _ask(
        self,
        sign: str,
        on_edit: Callable[[str], Awaitable[None] | None],
        on_end: Callable[[str | None], Awaitable[None] | None],
    ) -> None:
        async def end(text: str | None) -> None:
            self.prompt = self._reader.prompt = None
            await run_handler(partial(on_end, text))
            self._pane.arrange_text()

        field = LineEditor()
        self.prompt, self._reader.prompt = Prompt(field, on_edit, end), (sign, field)

    def _ask_for_text(self) -> None:
        origin, earlier, found = self._page.cursor, self._search, self._reader.found

        def go_back() -> None:
            if self._pane.view and origin:
                self._pane.view.return_to_cursor(origin)

        async def search_for(text: str) -> None:
            go_back()
            self._set_search(TextSearch(text.replace("\n", " ")) if text else None)
            await self._find(1)

        async def end(text: str | None) -> None:
            if not text:
                go_back()
                self._set_search(earlier)
                self._reader.found = found
            if text == "":
                await self._find(1)

        self._reader.found = ""
        self._ask("/", search_for, end)

    async def _find_name(self) -> None:
        name = self._name().text.rpartition(".")[2]
        self._set_search(TextSearch(name, is_name=True))
        await self._find(self._count(), self._view.name_start())

    async def _find_again(self, count: int) -> None:
        """Without a search, it goes through the list's matches or the changes."""
        await (self._find(count) if self._search else self._pane.jump(1 if count > 0 else -1))

    async def _find(self, count: int, column: int | None = None) -> None:
        if not (search := self._search) or not (view := self._pane.view):
            return
        column = view.column if column is None else column
        found = await asyncio.to_thread(search.find, view.document, view.current, column, count)
        if found and view is self._pane.view:
            view.move_to(found.line, found.column)
        outcome = f"{found.number:,} of {found.total:,}" if found else "not found"
        self._reader.found = f"{shortened(search.text, SHOWN_SEARCH_CELLS)}: {outcome}"
        self._pane.arrange_text()

    def _set_search(self, search: TextSearch | None) -> None:
        self._search, self._reader.found = search, ""
        self._pane.light(search.pattern if search else None)

    # Copying

    def _select(self) -> None:
        self._view.selected_from = 0 if self._view.selected_from else self._view.current

    def _copy_lines(self) -> None:
        lines, self._view.selected_from = self._view.selected_text(), 0
        self._copy("".join(f"{line}\n" for line in lines))
        self._picker.notify(f"Copied {counted(len(lines), 'line')}")

    async def _copy_link(self) -> None:
        from fff_tui.repo.permalink import permalink

        view, preview = self._pane.view, self._pane.previewer.preview
        path, lines = (view.path, view.selected_file_lines()) if view else (self._page.row.path, [])
        if view and path and not lines and view.is_on_removed_line:
            raise UserError("This version does not have those lines. Select one that it has.")
        first, last, revision = min(lines, default=0), max(lines, default=0), preview.text_revision if preview else ""
        link = await asyncio.to_thread(permalink, self._picker.root, path, first, last, revision)
        self._copy(link.url)
        shown = re.sub(r"\b([\da-f]{7})[\da-f]{33,}", r"\1…", link.url)
        self._picker.notify(f"Copied {shown}\n{link.caveat}".rstrip(), is_long=bool(link.caveat))
        if view:
            view.selected_from = 0
