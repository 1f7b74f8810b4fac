"""The lists that the user has left, to go back and forward through."""

from dataclasses import dataclass
from typing import NamedTuple

from fff_tui.model.selection import Anchor
from fff_tui.preview.previewer import Position
from fff_tui.query.options import Request

MAX_PLACES = 100


@dataclass
class View:
    """How the panes are scrolled. They keep it up to date, and the model only hands it back."""

    selected_line: int = 0
    preview: Position | None = None


class Place(NamedTuple):
    """A list and its selection, to come back to."""

    request: Request
    anchor: Anchor | None = None
    view: View | None = None


class Trail:
    def __init__(self) -> None:
        self.earlier: list[Place] = []
        self.later: list[Place] = []

    def leave(self, place: Place) -> None:
        self.earlier = [*self.earlier[-MAX_PLACES:], place]
        self.later = []

    def back(self, here: Place) -> Place | None:
        return _step(self.earlier, self.later, here)

    def forward(self, here: Place) -> Place | None:
        return _step(self.later, self.earlier, here)


def _step(ahead: list[Place], behind: list[Place], here: Place) -> Place | None:
    if not ahead:
        return None
    behind.append(here)
    return ahead.pop()
