from fff_tui.match.regex.pattern import Edge as Edge  # ALIAS
