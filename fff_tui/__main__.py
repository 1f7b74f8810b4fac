"""Runs the picker as `python -m fff_tui`."""

from fff_tui.cli.main import run

run()
