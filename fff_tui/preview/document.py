from fff_tui.repo.disk import Document as Document  # ALIAS
