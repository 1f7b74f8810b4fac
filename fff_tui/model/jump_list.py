"""The lists that the user has left, to go back and forward through."""

from dataclasses import dataclass
from typing import NamedTuple

from fff_tui.model.results import Anchor
from fff_tui.preview.previewer import PreviewPosition
from fff_tui.query.options import Request

MAX_BOOKMARKS = 100


@dataclass
class Scroll:
    """How the panes are scrolled. They keep it up to date, and the model only hands it back."""

    selected_line: int = 0
    preview: PreviewPosition | None = None


class Bookmark(NamedTuple):
    """A list and its selection, to come back to."""

    request: Request
    anchor: Anchor | None = None
    scroll: Scroll | None = None


class JumpList:
    def __init__(self) -> None:
        self.earlier: list[Bookmark] = []
        self.later: list[Bookmark] = []

    def leave(self, bookmark: Bookmark) -> None:
        self.earlier = [*self.earlier[-MAX_BOOKMARKS:], bookmark]
        self.later = []

    def back(self, here: Bookmark) -> Bookmark | None:
        return _step(self.earlier, self.later, here)

    def forward(self, here: Bookmark) -> Bookmark | None:
        return _step(self.later, self.earlier, here)


def _step(ahead: list[Bookmark], behind: list[Bookmark], here: Bookmark) -> Bookmark | None:
    if not ahead:
        return None
    behind.append(here)
    return ahead.pop()
