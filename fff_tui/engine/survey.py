from fff_tui.engine.file_check import needed_words as needed_words  # ALIAS
from fff_tui.engine.file_check import vocabulary as vocabulary  # ALIAS
