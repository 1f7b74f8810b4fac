from fff_tui.match.paths import PathForms as PathForms  # ALIAS
from fff_tui.match.paths import squash as squash  # ALIAS
from fff_tui.match.paths import stem_of as stem_of  # ALIAS
