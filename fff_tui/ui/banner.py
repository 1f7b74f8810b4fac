"""A problem or a passing message, laid over the bottom of the panes."""

import time

from textual.content import Content
from textual.widget import Widget

from fff_tui.text import visible_lines

FLASH_SECONDS = 2.5
ERROR_SECONDS = 8.0


class Banner(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._passing = ("", False)
        self._passing_until = 0.0
        self._shown = ("", False)

    def flash(self, text: str, *, is_error: bool) -> float:
        """Returns how long the message stays."""
        seconds = ERROR_SECONDS if is_error else FLASH_SECONDS
        self._passing, self._passing_until = (text, is_error), time.monotonic() + seconds
        return seconds + 0.05  # timers may fire a little early

    def render(self) -> Content:
        text, is_error = self._shown
        return Content(visible_lines(f"✖ {text}" if is_error else text))

    def redraw(self, problem: str, progress: str) -> None:
        text, is_error = self._passing if time.monotonic() < self._passing_until else (problem, bool(problem))
        if problem and is_error and text != problem:
            text = f"{problem}\n{text}"
        if progress and not is_error:
            text = progress
        if (text, is_error) != self._shown:
            self._shown = text, is_error
            self.refresh(layout=True)
            self.set_class(is_error, "-error")
            self.set_class(bool(text), "-shown")
