"""The reader's text. It shows the picker's page, keeps the page's cursor up to date, and takes the mouse."""

import re
from collections.abc import Callable

from textual import events
from textual.geometry import Region

from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Picker
from fff_tui.preview.loading import Subject
from fff_tui.preview.previewer import Previewer
from fff_tui.sources.rows import Row
from fff_tui.ui.reader_view import ReaderView
from fff_tui.ui.split_view import LEAST_COLUMNS, SplitView
from fff_tui.ui.text_pane import TextPane


class ReaderPane(TextPane):
    """`of_list` is the preview's, from which a text that it has loaded is taken over."""

    _view: ReaderView | None

    def __init__(
        self, picker: Picker, of_list: Previewer, on_arranged: Callable[[], None], on_double_click: Callable[[], None]
    ) -> None:
        super().__init__(picker, on_arranged, wrap=True)
        self.previewer.colours_ahead = True
        self.wants_sides = False
        self._of_list = of_list
        self._on_double_click = on_double_click
        self._page: Page | None = None  # the one on screen, which stays while the next is read
        self._sought: re.Pattern[str] | None = None
        self._pressed_line = 0
        # Where the cursor was put although its lines are not all there. The file may be half written.
        self._guessed_place: tuple[int, int] | None = None

    @property
    def view(self) -> ReaderView | None:
        return self._view

    @property
    def note(self) -> str:
        """Why there is no text."""
        return self._preview.note if self._preview else ""

    @property
    def has_room_for_sides(self) -> bool:
        return self.outer_size.width >= LEAST_COLUMNS

    @property
    def _view_class(self) -> type[ReaderView]:
        is_diff = self._preview and self._preview.diff
        return SplitView if is_diff and self.wants_sides and self.has_room_for_sides else ReaderView

    def light(self, sought: re.Pattern[str] | None) -> None:
        self._sought = sought
        if self._view:
            self._view.sought = sought
            self.arrange_text()

    def at_pointer(self, row: Row) -> Row:
        return (self._view and self._view.place()) or row

    def redraw(self) -> None:
        page, previewer = self._picker.page, self.previewer
        if page and not self.size.height:  # it is about to be laid out
            self._caught_up.clear()
            return
        subject = self._as_toggled(self._with_present_state(page.subject)) if page else None
        if subject and subject != previewer.wanted and subject == self._of_list.wanted:
            previewer.take_over(self._of_list)
        previewer.want(subject, at_once=True)
        if not previewer.is_current:
            self._caught_up.clear()
            return
        has_other_layout = self._view and type(self._view) is not self._view_class
        if page is not self._page or previewer.preview is not self._preview or has_other_layout:
            self._show(page)
        self._caught_up.set()

    def arrange_text(self) -> None:
        super().arrange_text()
        view = self._view
        if view and self._page and (view.current, view.column) != self._guessed_place:
            self._guessed_place = None
            self._page.cursor = view.cursor
            if self.previewer.outline_at(view.current):  # a jump can outrun it
                self._page.scope = next(reversed(view.heading[1]), "")

    def on_show(self) -> None:
        self.on_resize()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and (view := self._view) and (offset := event.get_content_offset(self)):
            view.point_at_cell(*offset)
            view.selected_from, self._pressed_line = 0, view.current
            self.arrange_text()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        """Selects the lines that are dragged over."""
        if event.button == 1 and self._pressed_line and (view := self._view):
            view.point_at_cell(*event.get_content_offset_capture(self))
            view.selected_from = self._pressed_line if view.selected_from or view.current != self._pressed_line else 0
            self.arrange_text()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and self._view and self._view.name():
            self._on_double_click()

    def _with_present_state(self, subject: Subject) -> Subject:
        if subject.revision or "D" in subject.state:
            return subject
        return subject._replace(state=self._picker.git_states.get(subject.path, ""))

    def _show(self, page: Page | None) -> None:
        picker, preview, last = self._picker, self.previewer.preview, self._view if page is self._page else None
        if page and not self._page:  # from the list
            self.previewer.want_blame(self._of_list.wants_blame)
        self._page, self._preview, self._view, self._pressed_line = page, preview, None, 0
        if page and preview and preview.document and not preview.note:
            matcher = picker.listing.matcher if picker.row and picker.row.file == page.row.file else None
            self.width = self.size.width
            self._view = view = self._view_class(self, self.previewer, preview, page.row, matcher, wrap=self._wrap)
            view.sought = self._sought
            view.start_at(page.cursor)
            is_guess = page.cursor and page.cursor.surroundings not in ((), view.cursor.surroundings)
            self._guessed_place = (view.current, view.column) if is_guess else None
            if last and last.selected_from:  # the file has changed on disk
                view.selected_from = max(1, min(last.selected_from + view.current - last.current, view.line_count))
        self.arrange_text()

    def _ask_for_paint(self) -> None:
        """Repaints only the rows that have changed, which for most moves are a few."""
        if not (self._view and self._frame and self.size.height):
            super()._ask_for_paint()
            return
        self.width = self.size.width
        before, self._frame = self._frame, self._view.frame()
        if len(before) != len(self._frame):
            self.refresh()
        elif rows := [y for y, strip in enumerate(self._frame) if strip is not before[y] and strip != before[y]]:
            self.refresh(*(Region(0, y, self.width, 1) for y in rows))
