"""What the command line hands to the screen."""

from collections.abc import Callable
from dataclasses import dataclass

from fff_tui.config.loading import SettingsLoader
from fff_tui.config.settings import Settings
from fff_tui.model.history import History
from fff_tui.query.options import Options


@dataclass
class Setup:
    settings: Settings
    loader: SettingsLoader
    history: History
    options_for: Callable[[Settings], Options]
    query: str = ""
    prints: bool = False
    height: str | None = None  # lines, or a percentage, for drawing below the prompt
    notice: str = ""
