"""The actions that lead from a row or a name to another list, from which `back` returns."""

from dataclasses import replace
from typing import Any

from fff_tui.errors import UserError
from fff_tui.model.picker import Picker
from fff_tui.model.selection import Anchor
from fff_tui.model.trail import Place
from fff_tui.query.options import Case, Mode, Output, Request
from fff_tui.repo.records import Commit
from fff_tui.sources.rows import Kind, Row


class Exploring:
    def __init__(self, picker: Picker) -> None:
        self._picker = picker

    def outline(self, path: str, line: int) -> None:
        self._go("", Mode.SYMBOLS, file=_named(path), line=line)

    def follow(self, name: str, path: str, line: int) -> None:
        self._go(name, Mode.SYMBOLS, origin=path, line=line)

    def uses(self, name: str, path: str) -> None:
        last_part = name.rpartition(".")[2]
        self._go(last_part, Mode.TEXT, origin=path, word=True, case=Case.SENSITIVE, output=Output.LINES)

    def log(self, path: str, line: int, blamed: Commit | None = None) -> None:
        """From the commits of a line, this widens to those of its file."""
        options = self._picker.options
        if (row := self._picker.row) and row.kind is Kind.COMMIT and options.file:
            path, line = options.file, 0
        anchor = Anchor(Row(path, Kind.COMMIT, revision=blamed.hash), 0) if blamed else None
        self._go("", Mode.COMMITS, anchor, file=_named(path), line=line)

    def files_of(self, revision: str, selected_path: str, line: int = 0, sought: str = "") -> None:
        self._go("", Mode.COMMITS, commit=revision, file=selected_path, line=line, sought=sought)

    def _go(self, text: str, mode: Mode, anchor: Anchor | None = None, **scope: Any) -> None:
        """What narrowed the list that is left says nothing of the next."""
        options = replace(self._picker.chosen_options.unscoped(), mode=mode, **scope)
        self._picker.jump(Place(Request(text, options), anchor))


def _named(path: str) -> str:
    if not path:
        raise UserError("Select a file first.")
    return path
