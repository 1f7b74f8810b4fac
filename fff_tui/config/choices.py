"""The names that some settings take. The command line needs them before its slow imports."""

CASES = ("smart", "sensitive", "ignore")
OUTPUTS = ("lines", "files", "count")
LAYOUTS = ("auto", "right", "below", "hidden")
THEMES = (
    "dark", "light", "terminal", "catppuccin-latte", "catppuccin-mocha", "dracula", "gruvbox", "monokai", "nord",
    "rose-pine", "rose-pine-dawn", "solarized-dark", "solarized-light", "tokyo-night",
)  # fmt: skip
