"""What a search yields."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    FILE = auto()
    MATCH = auto()
    CONTEXT = auto()


class Row(NamedTuple):
    """A file row may have a line too: the one in its query, or its first match."""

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
    def key(self) -> tuple[str, int]:
        return self.path, 0 if self.kind is Kind.FILE else self.line

    @property
    def before_match(self) -> str:
        return self.text[: self.start].ljust(self.start)

    @property
    def column(self) -> int:
        """In bytes and from 1, as ripgrep counts."""
        return len(self.before_match.encode(errors="surrogateescape")) + 1


def moved_line(line: int, before: list[int], now: list[int]) -> int:
    """Where a line is after an edit, given where the lines with its text were and are."""
    if len(before) == len(now) and line in before:
        return now[before.index(line)]
    return min(now, key=lambda other: abs(other - line))


@dataclass
class Progress:
    pages: int = 0
    total: int | None = None  # where it is known before all rows are loaded
    skipped: dict[str, str] = field(default_factory=dict)  # paths that could not be searched, and why
