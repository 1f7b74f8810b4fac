"""What the app and its workers share: their messages, each a pickle after its length, and a cache of such pickles."""

import struct
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

from fff_tui.repo.disk import Stamp

LENGTH = struct.Struct("<I")
ENTRY_BYTES = 700  # what a key, a stamp and their place in the table take


class NameFilter(Protocol):
    def score(self, name: str, container: str, path: str) -> float | None: ...


class AnyName:
    def score(self, name: str, container: str, path: str) -> float:
        return 0


class ParseRequest(NamedTuple):
    """Asks a worker about files. It answers for the first few, at least one, and then sends an empty message."""

    files: list[str]
    seconds: float  # for each file; the worker then ends
    query: Any = None  # a `NameFilter` for definitions, None for an outline, or what the resolver is asked
    content: bytes | None = None  # to outline in place of the one file, which then only names the language


def framed(message: bytes) -> bytes:
    return LENGTH.pack(len(message)) + message


class Cache:
    """Keeps an answer until its file changes, or until the room is needed.

    Answers stay pickled, which takes a tenth of the memory and gives the garbage collector nothing to walk.
    """

    def __init__(self, capacity_bytes: int) -> None:
        self._room = capacity_bytes
        self._entries: OrderedDict[Hashable, tuple[Stamp | None, bytes]] = OrderedDict()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, stamp: Stamp | None) -> bytes | None:
        if key not in self._entries or self._entries[key][0] != stamp:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][1]

    def put(self, key: Hashable, stamp: Stamp | None, value: bytes) -> None:
        if key in self._entries:
            self._drop(key)
        self._entries[key] = (stamp, value)
        self._room -= ENTRY_BYTES + len(value)
        while self._room < 0:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        self._room += ENTRY_BYTES + len(self._entries.pop(key)[1])
