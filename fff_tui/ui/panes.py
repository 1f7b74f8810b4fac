"""Holds the list and the preview, and arranges them for the room there is."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from typing import Any

from textual.widget import Widget

from fff_tui.config.settings import Settings
from fff_tui.model.actions import NavigationActions
from fff_tui.model.answer import Phase
from fff_tui.model.events import FilesChanged
from fff_tui.model.jump_list import Scroll
from fff_tui.model.picker import Picker
from fff_tui.runtime import delays
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.result_list import ResultList

SIDE_BY_SIDE_COLUMNS = 100
LEAST_COLUMNS_BESIDE = 72
STACKED_LINES = 18
LEAST_COLUMNS = 30
LEAST_LINES = 5
LEAST_LIST_COLUMNS = 32
WIDTH_STEP = 4


class Panes(Widget):
    def __init__(self, picker: Picker, settings: Settings, on_accept: Callable[[], None]) -> None:
        self.results = ResultList(picker, settings.keymap, on_accept, self._note_scroll)
        self.preview = PreviewPane(picker, NavigationActions(picker).follow, self._note_scroll, wrap=settings.wrap)
        super().__init__(self.results, self.preview)
        self._picker = picker
        self._arrangement = "auto" if settings.layout == "hidden" else settings.layout
        self._is_preview_wanted = settings.layout != "hidden"
        self._list_width: int | None = None  # None for the style sheet's
        self._fitted_for = picker.request
        self._later: asyncio.TimerHandle | None = None

    def background_jobs(self) -> list[Coroutine[Any, Any, None]]:
        return [self.preview.previewer.run(), self.results.details.run()]

    def redraw(self) -> None:
        self.results.redraw()
        self.preview.redraw()
        if self.outer_size.width:
            self._place_preview(*self.outer_size)

    def apply_changes(self, change: FilesChanged) -> None:
        self.preview.apply_changes(change)
        self.results.details.forget(change.paths)

    def restore(self, scroll: Scroll) -> None:
        self.results.restore(scroll.selected_line)
        if scroll.preview:
            self.preview.restore(scroll.preview)

    def toggle_preview(self) -> None:
        self._is_preview_wanted = not self._is_preview_wanted
        self.arrange_for(*self.outer_size)

    def arrange_for(self, width: int, height: int) -> None:
        self._place_preview(width, height)
        self.fit_list()

    def on_resize(self) -> None:
        self.arrange_for(*self.outer_size)

    def _place_preview(self, width: int, height: int) -> None:
        arrangement = self._arrangement
        if not self._is_preview_wanted or width < LEAST_COLUMNS or height < LEAST_LINES:
            arrangement = "hidden"
        elif arrangement == "auto" and width < SIDE_BY_SIDE_COLUMNS:
            fallback = "right" if width >= LEAST_COLUMNS_BESIDE else "hidden"
            wants_height = self._picker.request.is_tree and fallback == "right"
            arrangement = "below" if height >= STACKED_LINES and not wants_height else fallback
        classes = {f"-{arrangement}", "-bare"} if height < LEAST_LINES else {f"-{arrangement}"}
        if classes != self.classes:
            self.set_classes(classes)
            self.call_after_refresh(self.results.redraw)  # Textual sends no resize when only a border comes or goes

    def fit_list(self) -> None:
        """Gives the list the width that its rows need, up to half. It shrinks only in a pause, not with every key."""
        picker, width, room = self._picker, None, self.outer_size.width
        if picker.page or not room:  # the reader has its place
            return
        if picker.phase is Phase.SEARCHING and not (self._list_width or picker.results):  # it would only cost a paint
            return
        if self.classes & {"-auto", "-right"}:
            needed = math.ceil(self.results.needed_width / WIDTH_STEP) * WIDTH_STEP
            width = min(max(needed, LEAST_LIST_COLUMNS), room // 2)
        if width and self._list_width and width < self._list_width <= room // 2:
            request, last = picker.request, self._fitted_for
            if not picker.phase.is_final or self.preview.has_labels or (picker.is_held and request is last):
                return  # nor under a user who is moving through it
            is_typed = request.text != last.text and request.question == last.question
            if is_typed and picker.idle_seconds < delays.PAUSE:
                self._fit_later()
                return
        if picker.phase is not Phase.SEARCHING:  # until then, the rows are those of the last request
            self._fitted_for = picker.request
        if width != self._list_width:
            self.results.styles.width = self._list_width = width

    def _fit_later(self) -> None:
        if self._later:
            self._later.cancel()
        self._later = asyncio.get_running_loop().call_later(delays.PAUSE, self.fit_list)

    def _note_scroll(self) -> None:
        self._picker.scroll = Scroll(self.results.selected_line, self.preview.position)
