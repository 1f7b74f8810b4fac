"""Arranges the list and the preview for the room there is."""

from textual.widget import Widget

SIDE_BY_SIDE_COLUMNS = 100
LEAST_COLUMNS_BESIDE = 72
STACKED_LINES = 18


class Panes(Widget):
    def __init__(self, *panes: Widget, arrangement: str) -> None:
        super().__init__(*panes)
        self._arrangement = "auto" if arrangement == "hidden" else arrangement
        self._is_preview_wanted = arrangement != "hidden"

    def toggle_preview(self) -> None:
        self._is_preview_wanted = not self._is_preview_wanted
        self.arrange_for(*self.outer_size)

    def arrange_for(self, width: int, height: int) -> None:
        arrangement = self._arrangement
        if not self._is_preview_wanted or width < 30 or height < 5:
            arrangement = "hidden"
        elif arrangement == "auto" and width < SIDE_BY_SIDE_COLUMNS:
            fallback = "right" if width >= LEAST_COLUMNS_BESIDE else "hidden"
            arrangement = "below" if height >= STACKED_LINES else fallback
        if (classes := {f"-{arrangement}", *["-bare"] * (height < 5)}) != self.classes:
            self.set_classes(classes)

    def on_resize(self) -> None:
        self.arrange_for(*self.outer_size)
