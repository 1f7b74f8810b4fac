"""The actions that start from what the preview points at: a name, a line or a file."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from fff_tui.config.actions import Action
from fff_tui.errors import UserError
from fff_tui.model.actions import NavigationActions
from fff_tui.model.picker import Picker
from fff_tui.query.options import FilesOf, LogOf
from fff_tui.sources.rows import Row
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.strokes import Stroke, Strokes, Typed

if TYPE_CHECKING:
    from fff_tui.preview.labels import Name


class Leads:
    """While the names in the preview have labels, this takes all keys."""

    def __init__(self, picker: Picker, navigation: NavigationActions, preview: PreviewPane, strokes: Strokes) -> None:
        self._picker = picker
        self._navigation = navigation
        self._preview = preview
        self._strokes = strokes
        self._on_label: Callable[[Name], None] = lambda name: navigation.follow(*name)

    async def outline(self) -> None:
        self._navigation.outline(*await self._pointer())

    async def follow(self) -> None:
        await self._ask_for_name(lambda name: self._navigation.follow(*name))

    async def uses(self) -> None:
        """Of the row's own name if it is a definition, else of one that the user picks."""
        if (row := self._picker.row) and row.definition:
            self._navigation.uses(row.definition.name, row.path)
        else:
            await self._ask_for_name(lambda name: self._navigation.uses(name.text, name.path))

    async def log(self) -> None:
        path, line = await self._pointer()
        row = self._picker.row
        is_on_disk = not (row and row.revision)
        widens = row and isinstance(question := self._picker.request.question, LogOf) and question.line
        blamed = await self._preview.blamed_commit() if self._preview.shows_blame and not widens else None
        if blamed and not is_on_disk:
            self._navigation.ask(FilesOf(blamed[0].hash, blamed[1]))
        else:  # a line's number in an old version means nothing today
            self._navigation.log(path, line if is_on_disk else 0, blamed[0] if blamed else None)

    def open_row(self, row: Row) -> None:
        """Goes to the list that a row opens. A commit's files open at the place that the preview shows."""
        preview, question, subject = self._preview, row.opens, self._picker.listing.subject(row, False)
        assert question
        if isinstance(question, FilesOf) and subject:
            question = replace(question, line=subject.line, sought=subject.sought)
            preview.redraw()
            if preview.previewer.is_current and self._picker.row and self._picker.row.key == row.key:
                file, line = question.file or preview.current_path, preview.nearest_line or question.line
                question = replace(question, file=file, line=line)
        self._navigation.ask(question)

    async def take(self, stroke: Stroke) -> None:
        if isinstance(stroke, Typed) and not stroke.is_paste:
            if name := self._preview.type_label(stroke.text.lower()):
                self._on_label(name)
            return
        self._preview.hide_labels()
        if stroke not in (Action.QUIT, Action.FOLLOW, Action.DELETE_LEFT):
            self._strokes.send_next(stroke)

    async def _ask_for_name(self, on_label: Callable[["Name"], None]) -> None:
        await self._pointer()
        if not self._preview.size.height:
            raise UserError("Names are picked in the preview, which is hidden.")
        if not self._preview.show_labels():
            raise UserError("There is no name in the preview.")
        self._on_label = on_label

    async def _pointer(self) -> tuple[str, int]:
        """The file and the line that the user is looking at."""
        preview, row = self._preview, self._picker.row
        if await preview.catch_up() and preview.current_path:
            return preview.current_path, preview.current_line
        return (row.path, row.line) if row else ("", 0)
