"""The connection, the server, the root and what the watcher saw."""

from rich.cells import cell_len
from textual.strip import Strip

from fff_tui.config import locations
from fff_tui.config.actions import Action
from fff_tui.config.keys import Keymap
from fff_tui.engine.status import State
from fff_tui.model.picker import Picker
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


class StatusLine(Canvas):
    def __init__(self, picker: Picker, keymap: Keymap) -> None:
        super().__init__()
        self.picker = picker
        self._keymap = keymap
        self._parts: list[str] = []

    def redraw(self) -> None:
        workspace = self.picker.project.workspace
        parts = [
            wording.connection(self.picker),
            self.picker.project.engine.status.server,
            locations.abbreviate(workspace.root.path),
            counted(len(workspace.latest.files.paths), "file") if workspace.latest else "",
            wording.activity(self.picker, self._keymap),
        ]
        if parts != self._parts:
            self._parts = parts
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if not self._parts:
            return self.line([])
        connection, server, root, files, activity = self._parts
        sign, ink = SIGNS.get(self.picker.project.engine.status.state, BUSY)
        hints = [f"{label} {name}" for name in (Action.PALETTE, Action.HELP) for label in self._keymap.labels(name)[:1]]

        def spare() -> int:
            return (
                self.size.width
                - 3
                - cell_len(GAP.join(filter(None, (connection, server, root, files, activity, *hints))))
                - 1
            )

        # What matters least goes first when the line is short.
        if spare() < 0:
            hints, server = hints[-1:], server.partition(" (")[0]
        if spare() < 0:
            root = shortened(root, cell_len(root) + spare())
        if spare() < 0:
            hints = []
        if spare() < 0:
            files = ""
        details = ((server, "muted"), (root, ""), (files, "muted"), (activity, "busy" if " " in activity else "muted"))
        left = [self.text(f" {sign} {connection}", ink), *(self.text(GAP + text, ink) for text, ink in details if text)]
        return self.line(left, [self.text(f"{GAP.join(hints)} ", "muted")])
