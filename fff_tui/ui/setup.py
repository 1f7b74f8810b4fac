"""What the command line hands to the screen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fff_tui.config.loading import SettingsLoader
from fff_tui.config.settings import Settings
from fff_tui.model.history import History
from fff_tui.model.selection import Anchor
from fff_tui.query.options import Options
from fff_tui.repo.root import Root
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project

if TYPE_CHECKING:
    from fff_tui.open.private_copy import PrivateCopies


@dataclass
class Setup:
    settings: Settings
    loader: SettingsLoader
    history: History
    tasks: Tasks
    options_for: Callable[[Settings], Options]
    open_project: Callable[[Root, str], Project]  # with a root and a server
    copies: "Callable[[], PrivateCopies]"
    prints: bool = False
    height: str | None = None  # lines, or a percentage, for drawing below the prompt
    anchor: Anchor | None = None  # the selection to resume
