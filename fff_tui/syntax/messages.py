"""What the app and a worker process say to each other: pickles, each after its length."""

import struct
from enum import Enum, auto
from typing import NamedTuple, Protocol

LENGTH = struct.Struct("<I")


class NameFilter(Protocol):
    def score(self, name: str, container: str, path: str) -> float | None: ...


class Job(Enum):
    OUTLINE = auto()
    DEFINITIONS = auto()
    CODE_SPANS = auto()


class Request(NamedTuple):
    """Gets one answer for each of the first few files, at least one, and then an empty message."""

    job: Job
    files: list[str]
    seconds: float  # for each file; the worker then ends
    query: NameFilter | None = None


def framed(message: bytes) -> bytes:
    return LENGTH.pack(len(message)) + message
