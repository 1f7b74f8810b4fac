from fff_tui.engine.missed_files import MissedFiles  # ALIAS

BlindSpots = MissedFiles  # ALIAS
