from fff_tui.syntax import languages  # ALIAS

names_in = languages.names_in  # ALIAS
NAME_EDGES = {language.name: language.name_edges for language in languages.LANGUAGES}  # ALIAS
