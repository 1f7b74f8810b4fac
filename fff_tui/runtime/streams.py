from fff_tui.runtime.startup import reopen_output as reopen_output  # ALIAS
