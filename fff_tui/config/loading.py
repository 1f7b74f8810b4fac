from fff_tui.config.settings import SettingsLoader as SettingsLoader  # ALIAS
