"""The names that some settings take. The command line needs them before the settings are loaded."""

LAYOUTS = ("auto", "right", "below", "hidden")
THEMES = (
    "dark", "light", "terminal", "catppuccin-latte", "catppuccin-mocha", "dracula", "gruvbox", "monokai", "nord",
    "rose-pine", "rose-pine-dawn", "solarized-dark", "solarized-light", "tokyo-night",
)  # fmt: skip
