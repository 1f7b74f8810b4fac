"""What Git's history says of a commit and of a file's change, as plain values."""

from time import gmtime, strftime
from typing import NamedTuple

LATEST_DATE = 253_402_300_799  # the end of the year 9999; a commit can claim any time


def seconds(timestamp: str) -> int:
    """A commit's date can be missing, or beyond any calendar."""
    return int(timestamp) if timestamp.isdecimal() and len(timestamp) <= len(str(2**32)) else 0


class Commit(NamedTuple):
    hash: str
    short_hash: str
    author: str
    time: int  # when it was written, in seconds since 1970
    subject: str

    @property
    def date(self) -> str:
        """As in ISO 8601, in UTC."""
        return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(min(max(self.time, 0), LATEST_DATE)))


class FileChange(NamedTuple):
    """How a file differs from its version in an earlier commit."""

    letter: str  # Git's: A, M, D, R or T
    added: int | None  # lines; None for a binary file
    removed: int | None
    old_path: str = ""  # of a renamed file
