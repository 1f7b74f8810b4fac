"""The actions that start from the chosen rows, or from the name or the line that the preview points at."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fff_tui.config.actions import Action
from fff_tui.config.settings import UserAction
from fff_tui.errors import CANCELLED, NO_MATCH, PICKED, UserError
from fff_tui.model.actions import NavigationActions
from fff_tui.model.events import Outcome
from fff_tui.model.picker import Picker, Wait
from fff_tui.model.tree_actions import TreeActions
from fff_tui.model.visits import Visits
from fff_tui.open.editor import Command, Editor, user_command
from fff_tui.preview.cursor import Cursor
from fff_tui.query.options import FilesOf, LogOf, NameInFile
from fff_tui.runtime.locations import from_working_directory
from fff_tui.sources.rows import FolderRow, GroupRow, Row, UseRow
from fff_tui.text import counted
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.key_meanings import Keystroke, TypedText
from fff_tui.ui.keyboard import Keyboard
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.text_pane import TextPane

if TYPE_CHECKING:
    from fff_tui.open.private_copy import PrivateCopies


class PickActions:
    """Open, print or copy the chosen rows, or give them to a command of the user's. `pane` gives the one in use."""

    def __init__(
        self, picker: Picker, visits: Visits, pane: Callable[[], TextPane], jobs: JobControl, wait: Wait
    ) -> None:
        self._picker = picker
        self._visits = visits
        self._pane = pane
        self._wait = wait
        self._jobs = jobs
        self._copies: PrivateCopies | None = None

    def quit(self) -> None:
        picker = self._picker
        if picker.fields.narrow and not picker.page:
            picker.fields.toggle_narrow()
        else:
            picker.post(Outcome(PICKED if self._jobs.has_launched else CANCELLED))

    async def print(self) -> None:
        picker = self._picker
        if await self._toggles_folder():
            return
        if rows := await self._at_pointer(picker.chosen):
            await self._visits.record_picks(rows)
            picker.post(Outcome(PICKED, picker.root, rows))
        elif picker.results.total == 0 and not (picker.problem or picker.listing.prompt):
            picker.post(Outcome(NO_MATCH))

    async def open(self, *, then_quit: bool = False) -> None:
        if await self._toggles_folder():
            return
        rows = await self._at_pointer(self._picker.chosen) if self._picker.page else self._picker.chosen
        if len(rows) == 2 and all(row.commit for row in rows):
            from fff_tui.model.review_actions import ReviewActions  # the first paint does not need it

            await ReviewActions(self._picker, self._wait).compare_marked()
        elif rows and all(row.opens for row in rows):
            self._open_list(rows)
        elif rows:
            await self._open_in_editor(rows, then_quit=then_quit)

    async def quickfix(self) -> None:
        picker, editor = self._picker, Editor(self._visits.settings.editor)
        if rows := picker.marks.rows or await picker.load_all(self._wait):
            await self._visits.record_picks(picker.marks.rows)
            files = await self._as_files(await self._at_pointer(rows))
            command = await asyncio.to_thread(editor.quickfix, picker.root, files)
            await self._jobs.launch(self._lending_copies(command, rows))

    async def run_command(self, action: UserAction) -> None:
        root, query = self._picker.root, self._picker.request.text
        if rows := await self._at_pointer(self._picker.chosen):
            command = user_command(action.command, root, rows, needs_terminal=action.terminal, query=query)
            await self._jobs.launch(command._replace(waits=action.wait))

    async def copy(self, set_clipboard: Callable[[str], None]) -> None:
        root = self._picker.root
        if rows := await self._at_pointer(self._picker.chosen):
            text = "\n".join(row.as_place(row.path and from_working_directory(root, row.path)) for row in rows)
            set_clipboard(text)
            self._picker.notify(f"Copied {text if len(rows) == 1 else counted(len(rows), 'place')}")

    def remove_copies(self) -> None:
        if self._copies:
            self._copies.close()

    async def _at_pointer(self, rows: list[Row]) -> list[Row]:
        """Returns the rows, with the selected one moved to the line that the preview or the cursor points at."""
        selected, pane = rows[0] if self._picker.page else self._picker.row, self._pane()
        if rows and selected and await pane.catch_up() and (moved := pane.at_pointer(selected)) != selected:
            return [moved if row.key == selected.key else row for row in rows]
        return rows

    async def _toggles_folder(self) -> bool:
        """Opens or closes a folder, if that is what is chosen."""
        picker = self._picker
        if picker.page or picker.marks or picker.problem or not isinstance(folder := picker.row, FolderRow):
            return False
        await TreeActions(picker, self._wait).toggle_folder(folder)
        return True

    def _open_list(self, rows: list[Row]) -> None:
        """Goes to the list that a row opens. A commit's files open at the place that the preview shows."""
        if len(rows) > 1:
            raise UserError("Enter opens one commit, or compares two. More are for printing, copying and your actions.")
        picker, row = self._picker, rows[0]
        question, subject = row.opens, picker.subject_of(row)
        assert question
        if isinstance(question, FilesOf) and subject:
            question = replace(question, line=subject.line, sought=subject.sought)
            if self._pane().shows(row):
                path, _, line = self._pane().pointer
                question = replace(question, file=question.file or path, line=line or question.line)
        NavigationActions(picker).ask(question)
        picker.marks.keep_only([])  # or Enter on one of its files would open the commit again

    async def _open_in_editor(self, rows: list[Row], *, then_quit: bool) -> None:
        marks, editor = self._picker.marks, Editor(self._visits.settings.editor)
        moved, is_old = await self._at_pointer(rows), not any(row.is_on_disk for row in rows)
        marked_as = dict(zip(moved, rows, strict=True))
        command = editor.open(self._picker.root, await self._as_files(moved), read_only=is_old)
        unreached = marks.on_rows(marked_as.get(row, row) for row in command.unreached)
        await self._visits.record_picks(rows)
        if await self._jobs.launch(self._lending_copies(command, rows), then_quit=then_quit) and not self._picker.page:
            marks.keep_only(unreached)  # or the next Enter would open them again, whatever is selected
            if marks:
                self._picker.notify(f"The editor takes one place in a file: {counted(len(marks), 'mark')} left.")

    async def _as_files(self, rows: Sequence[Row]) -> list[Row]:
        """Returns the rows that are files. A version that is not on disk gets the path of a private copy."""
        if not (files := [row for row in rows if row.path and not row.opens]):
            raise UserError("A commit is no file. Enter lists its files.")
        root, subject_of = self._picker.root, self._picker.subject_of

        def as_file(row: Row) -> Row:
            if row.is_on_disk:
                return row
            subject, is_deleted = subject_of(row), row.change and row.change.letter == "D"
            revision = (is_deleted and subject and subject.base) or row.revision or "HEAD"
            return replace(row, path=str(self._private_copies().copy(root, revision, row.path)))

        return await asyncio.to_thread(list, map(as_file, files))

    def _lending_copies(self, command: Command, rows: Sequence[Row]) -> Command:
        return command if all(row.is_on_disk for row in rows) else self._private_copies().lend(command)

    def _private_copies(self) -> "PrivateCopies":
        from fff_tui.open.private_copy import PrivateCopies  # the first paint does not need it

        self._copies = self._copies or PrivateCopies()
        return self._copies


class PointerActions:
    """Lead on from a name, a line or a file in the pane in use. While names have labels, it takes all keys."""

    def __init__(self, picker: Picker, preview: PreviewPane, pane: Callable[[], TextPane], keyboard: Keyboard) -> None:
        self._pane = pane
        self._picker = picker
        self._navigation = NavigationActions(picker)
        self._preview = preview
        self._keyboard = keyboard
        self._on_label: Callable[[NameInFile], None] = lambda name: None

    async def read(self) -> None:
        """Gives the whole screen to what the preview shows, from the line that it marks."""
        if isinstance(self._picker.row, GroupRow):
            await self.step_in()
        elif (row := self._picker.row) and not self._picker.problem:
            position = self._preview.position
            is_marked = self._preview.shows(row) and position.row == row.key and position.current
            self._navigation.read(
                row,
                is_toggled=position.as_diff and not isinstance(row, FolderRow),
                cursor=Cursor(position.current) if is_marked else None,
            )

    async def step_in(self) -> None:
        if isinstance(row := self._picker.row, FolderRow):
            await TreeActions(self._picker, self._keyboard.wait).step_in(row)
        else:
            await self.read()

    async def jump(self, direction: int) -> None:
        """Goes to the next or previous match or change: in a review on into the next file, and elsewhere round."""
        from fff_tui.model.review_actions import ReviewActions  # the first paint does not need it

        pane, review = self._pane(), ReviewActions(self._picker, self._keyboard.wait)
        if await pane.jump(direction, goes_round=not review.is_in_review) or not review.is_in_review:
            return
        if await review.next_file(direction):
            await pane.jump(direction, from_end=True)
        else:
            self._picker.notify(f"This is the {'last' if direction > 0 else 'first'} change.")

    async def outline(self) -> None:
        path, line, revision, against = await self._place()
        self._navigation.outline("" if isinstance(self._row(), FolderRow) else path, line, revision, against)

    async def follow(self) -> None:
        await self._ask_for_name(self._navigation.follow)

    async def uses(self) -> None:
        await self._with_name(self._navigation.uses)

    async def implementations(self) -> None:
        await self._with_name(self._navigation.implementations)

    async def uses_of_caller(self) -> None:
        if not (isinstance(row := self._row(), UseRow) and row.caller):
            raise UserError("Select a use that lies in a function first.")
        from fff_tui.sources.names import lines_of  # the list's source has imported it

        picker, caller = self._picker, row.caller
        lines = await asyncio.to_thread(lines_of, picker.context_for(picker.request), row.path)
        before = "".join(lines[caller.line - 1 : caller.line])[: caller.start]
        self._navigation.uses(NameInFile(caller.name, row.path, caller.line, before, *picker.request.version))

    async def _with_name(self, act: Callable[[NameInFile], None]) -> None:
        """Takes the row's own name if it is a definition, or else one that the user picks."""
        if (row := self._picker.row) and (found := row.definition):
            act(NameInFile(found.name, row.path, found.line, row.text[: found.start], *self._picker.request.version))
        else:
            await self._ask_for_name(act)

    async def log(self) -> None:
        """Lists the commits of the line, the definition or the file. From blame, it selects the one that is blamed."""
        path, line, revision, _ = await self._place()
        row, question, pane = self._row(), self._picker.request.question, self._pane()
        widens = row and not self._picker.page and isinstance(question, LogOf) and question.line
        blamed = await pane.blamed_commit() if pane.shows_blame and not widens else None
        lines = range(line, line + 1) if blamed or widens or not line else await self._lines_meant(line)
        self._navigation.log(LogOf(path, lines[0], lines[-1] if len(lines) > 1 else 0, revision), blamed)

    async def _lines_meant(self, line: int) -> range:
        """Returns the lines that are selected, or those of the definition that the line begins, or only the line."""
        pane, row = self._pane(), self._row()
        if not (view := pane.view):
            found = row.definition if row else None
            return range(line, (found.last_line if found else line) + 1)
        if selected := view.selected_lines():
            return range(min(selected), max(selected) + 1)
        outline = await self._keyboard.finish(pane.previewer.await_outline(view.current), "Parsing…")
        ends = [each.last_line for each in outline.definitions if each.line == line] if outline else []
        return range(line - view.count_decorators(), max(ends) + 1) if ends else range(line, line + 1)

    async def take(self, stroke: Keystroke) -> None:
        if isinstance(stroke, TypedText) and not stroke.is_paste:
            if name := self._preview.type_label(stroke.text.lower()):
                self._on_label(name)
            return
        self._preview.hide_labels()
        if stroke not in (Action.QUIT, Action.FOLLOW, Action.DELETE_LEFT):
            self._keyboard.send_next(stroke)

    async def _ask_for_name(self, on_label: Callable[[NameInFile], None]) -> None:
        await self._place()
        if not self._preview.size.height:
            raise UserError("Names are picked in the preview, which is hidden.")
        if not self._preview.show_labels():
            raise UserError("There is no name in the preview.")
        self._on_label = on_label

    async def _place(self) -> tuple[str, int, str, str]:
        """Returns the file and the line that the user is looking at, their commit, and what that is compared with."""
        pane, row = self._pane(), self._row()
        if not isinstance(row, FolderRow) and await pane.catch_up() and pane.view and pane.pointer.path:
            return pane.view.source_of(pane.view.current)
        return (row.path, row.line, row.revision, "") if row else ("", 0, "", "")

    def _row(self) -> Row | None:
        return self._picker.page.row if self._picker.page else self._picker.row
