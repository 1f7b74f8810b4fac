"""What Git's history says of a commit and of a file's change, as plain values."""

from typing import NamedTuple


class Commit(NamedTuple):
    hash: str
    short_hash: str
    author: str
    time: int  # when it was written, in seconds since 1970
    subject: str


class FileChange(NamedTuple):
    """How a file differs from its version in an earlier commit."""

    letter: str  # Git's: A, M, D, R or T
    added: int | None  # lines; None for a binary file
    removed: int | None
    old_path: str = ""  # of a renamed file
