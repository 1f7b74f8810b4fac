from fff_tui.repo.ignore_rules import any_glob as any_glob  # ALIAS
