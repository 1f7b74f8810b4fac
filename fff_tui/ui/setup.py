"""What the command line hands to the screen."""

from collections.abc import Callable
from dataclasses import dataclass

from fff_tui.config.settings import Settings
from fff_tui.config.sources import Sources
from fff_tui.history import History
from fff_tui.search.options import Options


@dataclass
class Setup:
    settings: Settings
    sources: Sources
    history: History
    options_for: Callable[[Settings], Options]
    query: str = ""
    prints: bool = False
    height: str | None = None  # lines, or a percentage, for drawing below the prompt
    notice: str = ""
