"""The lines of text that the user types, edited as in a shell."""

import re


class LineEditor:
    """Its public methods are named after the editing actions."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.cursor = len(text)

    def set(self, text: str) -> None:
        self.text, self.cursor = text, len(text)

    def insert(self, text: str) -> None:
        self._replace(self.cursor, self.cursor, text)

    def paste(self, text: str) -> None:
        self.insert(re.sub(r"[\r\n]+", "\n", text.strip("\r\n")))

    def cursor_left(self) -> None:
        self.cursor = max(0, self.cursor - 1)

    def cursor_right(self) -> None:
        self.cursor = min(len(self.text), self.cursor + 1)

    def word_left(self) -> None:
        self.cursor -= _run_length(r"\W*\w*", self.text[: self.cursor][::-1])

    def word_right(self) -> None:
        self.cursor += _run_length(r"\W*\w*", self.text[self.cursor :])

    def line_start(self) -> None:
        self.cursor = 0

    def line_end(self) -> None:
        self.cursor = len(self.text)

    def delete_left(self) -> None:
        self._replace(max(0, self.cursor - 1), self.cursor)

    def delete_right(self) -> None:
        self._replace(self.cursor, self.cursor + 1)

    def delete_word(self) -> None:
        self._replace(self.cursor - _run_length(r"\s*\S*", self.text[: self.cursor][::-1]), self.cursor)

    def delete_to_start(self) -> None:
        self._replace(0, self.cursor)

    def _replace(self, start: int, end: int, text: str = "") -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self.cursor = start + len(text)


def _run_length(pattern: str, text: str) -> int:
    found = re.match(pattern, text)
    return found.end() if found else 0


class QueryFields:
    """What the user has typed: the query, and the second one that narrows its rows."""

    def __init__(self, main: str, narrow: str) -> None:
        self.main = LineEditor(main)
        self.narrow = LineEditor(narrow) if narrow else None

    @property
    def current(self) -> LineEditor:
        """The field into which typing goes."""
        return self.narrow or self.main

    def toggle_narrow(self) -> None:
        self.narrow = None if self.narrow else LineEditor()
