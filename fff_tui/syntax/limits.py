from fff_tui.syntax import languages  # ALIAS

MAX_BYTES = languages.MAX_PARSED_BYTES  # ALIAS
