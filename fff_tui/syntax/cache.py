"""Keeps what was learnt from files until they change, or until the room is needed."""

from collections import OrderedDict
from collections.abc import Hashable

from fff_tui.repo.disk import Stamp

ENTRY_BYTES = 700  # what a key, a stamp and their place in the table take


class Cache:
    """Values are kept pickled, which takes a tenth of the memory and gives the garbage collector nothing to walk."""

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
