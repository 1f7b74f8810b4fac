from fff_tui.workspace.workspace import ChangeQueue as ChangeQueue  # ALIAS
