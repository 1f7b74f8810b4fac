"""The trail: the lists and the pages of the reader that the user has left, to go back and forward through."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from fff_tui.model.results import Anchor
from fff_tui.preview.cursor import Cursor
from fff_tui.preview.loading import Subject
from fff_tui.preview.previewer import PreviewPosition
from fff_tui.query.options import DefinitionOf, FilesOf, ImplementationsOf, LogOf, OutlineOf, Request, UsesOf
from fff_tui.sources.rows import Row
from fff_tui.sources.table import SOURCES

MAX_STEPS = 100
SHORT_HASH = 7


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

    @property
    def label(self) -> str:
        text = self.request.text.strip()
        match self.request.question:
            case UsesOf():
                return f"uses of {text}"
            case DefinitionOf():
                return f"definitions of {text}"
            case ImplementationsOf():
                return f"implementations of {text}"
            case OutlineOf():
                return "outline"
            case LogOf():
                return "log"
            case FilesOf(commit):
                return commit[:SHORT_HASH]
        return f'"{text}"' if text else "tree" if self.request.is_tree else SOURCES[self.request.options.mode].tab


@dataclass(eq=False)
class Page:
    """What the reader shows: a file, an old version or a diff. The screen keeps the last two fields up to date."""

    row: Row  # with the line to start on
    subject: Subject
    toggled: Subject  # the diff of a file, or the file of a diff
    cursor: Cursor | None = None
    scope: str = ""  # the innermost definition around the cursor

    @property
    def label(self) -> str:
        subject = self.subject
        version = "" if subject.base else subject.revision[:SHORT_HASH]
        return "@".join(filter(None, [self.scope or posixpath.basename(subject.path), version]))


Step = Bookmark | Page


class JumpList:
    def __init__(self) -> None:
        self.earlier: list[Step] = []
        self.later: list[Step] = []

    def leave(self, here: Step) -> None:
        self.earlier = [*self.earlier[-MAX_STEPS:], here]
        self.later = []

    def back(self, here: Step, count: int) -> Step | None:
        return _step(self.earlier, self.later, here, count)

    def forward(self, here: Step, count: int) -> Step | None:
        return _step(self.later, self.earlier, here, count)

    def stops(self) -> list[tuple[int, Step]]:
        """Lists the places to go back to, the latest first, each with its number of steps.

        A list of definitions between two pages was only the way from one to the other.
        """
        steps = self.earlier
        return [
            (len(steps) - index, steps[index])
            for index in reversed(range(len(steps)))
            if not (index and isinstance(steps[index - 1], Page) and _is_choice(steps[index]))
        ]

    def steps_to_next_stop(self, here: Step) -> int:
        passes_choice = isinstance(here, Page) and len(self.later) > 1 and _is_choice(self.later[-1])
        return 2 if passes_choice else 1

    def steps_back_to(self, kind: type[Step]) -> int:
        """Counts the steps to the last list or the last page. Returns 0 if there is none."""
        return next((count for count, step in enumerate(reversed(self.earlier), 1) if isinstance(step, kind)), 0)


def _is_choice(step: Step) -> bool:
    return isinstance(step, Bookmark) and isinstance(step.request.question, DefinitionOf)


def _step(ahead: list[Step], behind: list[Step], here: Step, count: int) -> Step | None:
    if not ahead:
        return None
    for _ in range(min(count, len(ahead))):
        behind.append(here)
        here = ahead.pop()
    return here
