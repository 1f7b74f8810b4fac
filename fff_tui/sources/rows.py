"""What a search yields."""

from enum import Enum, auto
from typing import NamedTuple

from fff_tui.repo.records import Commit, FileChange
from fff_tui.syntax.outline import Definition

Key = tuple[str, int]  # tells a row from the others in its list


class Kind(Enum):
    FILE = auto()
    PLACE = auto()  # a line that the query itself names
    MATCH = auto()
    CONTEXT = auto()
    SYMBOL = auto()
    COMMIT = auto()


class Row(NamedTuple):
    """Where lines are summed up as their file, that row has the first of them."""

    path: str
    kind: Kind = Kind.FILE
    line: int = 0
    text: str = ""
    start: int = 0  # of the line's first match, in characters
    end: int = 0
    matches: int = 0  # the number of matching lines, where they were counted
    is_approximate: bool = False
    revision: str = ""  # the commit that the row is from, if it is from history
    definition: Definition | None = None  # of a symbol, or of a match that defines the name searched for
    commit: Commit | None = None
    change: FileChange | None = None

    @property
    def file(self) -> str:
        """Tells its file, or its commit, from the others in a list."""
        if self.kind is Kind.COMMIT:
            return self.revision
        return f"{self.revision}:{self.path}" if self.revision else self.path

    @property
    def is_on_disk(self) -> bool:
        return not self.revision and not (self.change and self.change.letter == "D")

    @property
    def key(self) -> Key:
        if self.kind is Kind.SYMBOL or (self.kind is Kind.CONTEXT and self.definition):
            return f"{self.file}\0{self.start}", self.line  # a line can hold several definitions
        return self.file, 0 if self.kind is Kind.FILE else self.line

    @property
    def before_match(self) -> str:
        return self.text[: self.start].ljust(self.start)

    @property
    def column(self) -> int:
        """In bytes and from 1, as ripgrep counts."""
        return len(self.before_match.encode(errors="surrogateescape")) + 1
