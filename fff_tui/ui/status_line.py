"""The connection, the root and what the watcher saw, and the few keys that matter now."""

from collections.abc import Callable

from rich.cells import cell_len
from textual.strip import Strip

from fff_tui.config.keys import Keymap
from fff_tui.engine.status import State
from fff_tui.model.picker import Picker
from fff_tui.runtime import locations
from fff_tui.text import counted
from fff_tui.ui import wording
from fff_tui.ui.drawing import Canvas, shortened

SIGNS = {
    State.IDLE: ("○", "muted"),
    State.CONNECTED: ("●", "good"),
    State.STOPPED: ("■", "muted"),
    State.FAILED: ("✖", "bad"),
}
BUSY = ("◐", "busy")
GAP = "  "
MARGINS = 5
COLUMNS_FOR_SERVER = 170  # with fewer, its name would come and go as the hints change
ROOT_CELLS = 24  # a root is cut to this before any key gives way


class StatusLine(Canvas):
    def __init__(self, picker: Picker, keymap: Keymap, sight: Callable[[], wording.Sight]) -> None:
        super().__init__()
        self._picker = picker
        self._key_map = keymap
        self._sight = sight
        self._parts: list[str] = []
        self._hints: list[wording.Hint] = []

    def redraw(self) -> None:
        picker, health = self._picker, self._picker.health
        parts = [
            wording.connection(picker),
            health.status.server.partition(" (")[0],
            locations.abbreviate(picker.root),
            "" if health.file_count is None else counted(health.file_count, "file"),
            wording.activity(picker, self._key_map),
        ]
        hints = wording.hints(picker, self._key_map, self._sight())
        if (parts, hints) != (self._parts, self._hints):
            self._parts, self._hints = parts, hints
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if not self._parts:
            return self.line([])
        connection, server, root, files, activity = self._parts
        hints = list(self._hints)

        def spare() -> int:
            keys = (f"{hint.key} {hint.effect}" for hint in hints)
            texts = filter(None, (connection, server, root, files, activity, *keys))
            return self.size.width - MARGINS - cell_len(GAP.join(texts))

        # What matters least goes first when the line is short.
        if self.size.width < COLUMNS_FOR_SERVER or spare() < 0:
            server, root = "", shortened(root, max(ROOT_CELLS, cell_len(root) + spare() + cell_len(server + GAP)))
        while spare() < 0 and len(hints) > 2:
            del hints[-2]  # the last is the help
        if spare() < 0:
            files = ""
        if spare() < 0 and len(hints) > 1:
            del hints[1 if hints[0].is_urgent else 0]
        if spare() < 0:
            root = root.rpartition("/")[2]
        if spare() < 0:
            hints = [hint for hint in hints if hint.is_urgent]

        sign, ink = SIGNS.get(self._picker.health.status.state, BUSY)
        details = ((server, "muted"), (root, ""), (files, "muted"), (activity, "busy" if " " in activity else "muted"))
        left = [self.text(f" {sign} {connection}", ink), *(self.text(GAP + text, ink) for text, ink in details if text)]
        right = []
        for hint in hints:
            right += [
                self.text(GAP + hint.key, "key"),
                self.text(f" {hint.effect}", "busy" if hint.is_urgent else "muted"),
            ]
        return self.line(left, [*right, self.text(" ")])
