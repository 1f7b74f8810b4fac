"""Arranges the list and the preview for the room there is."""

from typing import Any

from textual.screen import Screen
from textual.widget import Widget

from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.result_list import ResultList

SIDE_BY_SIDE_COLUMNS = 100
LEAST_COLUMNS_BESIDE = 72
STACKED_LINES = 18
LEAST_COLUMNS = 30
LEAST_LINES = 5
LEAST_INLINE_HEIGHT = 3


def fit_inline(screen: Screen[Any], height: str | None) -> None:
    """Gives a screen below the prompt the height that was asked for."""
    if height:
        screen.styles.height = height.replace("%", "vh") if "%" in height else int(height)
        screen.styles.min_height = LEAST_INLINE_HEIGHT


class Panes(Widget):
    def __init__(self, results: ResultList, preview: PreviewPane, arrangement: str) -> None:
        super().__init__(results, preview)
        self.results = results
        self.preview = preview
        self._arrangement = "auto" if arrangement == "hidden" else arrangement
        self._is_preview_wanted = arrangement != "hidden"

    def toggle_preview(self) -> None:
        self._is_preview_wanted = not self._is_preview_wanted
        self.arrange_for(*self.outer_size)

    def arrange_for(self, width: int, height: int) -> None:
        arrangement = self._arrangement
        if not self._is_preview_wanted or width < LEAST_COLUMNS or height < LEAST_LINES:
            arrangement = "hidden"
        elif arrangement == "auto" and width < SIDE_BY_SIDE_COLUMNS:
            fallback = "right" if width >= LEAST_COLUMNS_BESIDE else "hidden"
            arrangement = "below" if height >= STACKED_LINES else fallback
        classes = {f"-{arrangement}", "-bare"} if height < LEAST_LINES else {f"-{arrangement}"}
        if classes != self.classes:
            self.set_classes(classes)

    def on_resize(self) -> None:
        self.arrange_for(*self.outer_size)
