from fff_tui.syntax.bindings import may_import as may_import  # ALIAS
