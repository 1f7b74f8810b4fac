"""What the user has typed: the query, and the second one that narrows its rows."""

from fff_tui.model.line_editor import LineEditor
from fff_tui.query.options import Request


class QueryFields:
    def __init__(self, request: Request) -> None:
        self.main = LineEditor(request.text)
        self.narrow = LineEditor(request.narrow) if request.narrow else None

    @property
    def current(self) -> LineEditor:
        """Where typing goes."""
        return self.narrow or self.main

    def toggle_narrow(self) -> None:
        self.narrow = None if self.narrow else LineEditor()
