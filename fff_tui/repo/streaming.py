from fff_tui.repo import runner  # ALIAS

fields = runner.read_fields  # ALIAS
output = runner.read_output  # ALIAS
