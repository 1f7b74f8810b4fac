"""What a search yields."""

from enum import Enum, auto
from typing import NamedTuple

Key = tuple[str, int]  # tells a row from the others in its list


class Kind(Enum):
    FILE = auto()
    PLACE = auto()  # a line that the query itself names
    MATCH = auto()
    CONTEXT = auto()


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

    @property
    def key(self) -> Key:
        return self.path, 0 if self.kind is Kind.FILE else self.line

    @property
    def before_match(self) -> str:
        return self.text[: self.start].ljust(self.start)

    @property
    def column(self) -> int:
        """In bytes and from 1, as ripgrep counts."""
        return len(self.before_match.encode(errors="surrogateescape")) + 1
