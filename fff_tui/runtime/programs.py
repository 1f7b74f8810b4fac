from fff_tui.runtime.processes import BARE_PYTHON as BARE_PYTHON  # ALIAS
from fff_tui.runtime.processes import split_command as split_command  # ALIAS
