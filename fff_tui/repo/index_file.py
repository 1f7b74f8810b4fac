"""Reads and rewrites the stat data in the bytes of Git's index; see gitformat-index(5)."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

HEADER = struct.Struct(">4sII")
# Change time and modification time (each in seconds and nanoseconds), device, inode, mode, user, group, size.
STAT = struct.Struct(">10I")
CHANGED, MODIFIED, INODE, MODE, SIZE = 0, 2, 5, 6, 9
LOW_32_BITS = 0xFFFFFFFF
HASH_SIZES = (20, 32)
NAME_LENGTH, HAS_MORE_FLAGS = 0x0FFF, 0x4000
PROBED_ENTRIES = 4


def entries(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each entry's offset and path. Ends early at what it cannot read, such as half of a split index."""
    # The file does not say which hash it uses, but only the right one makes sense of it.
    hash_size = max(HASH_SIZES, key=lambda size: len(list(islice(_entries(content, size), PROBED_ENTRIES))))
    return _entries(content, hash_size)


def _entries(content: bytes, hash_size: int) -> Iterator[tuple[int, bytes]]:
    with suppress(IndexError, ValueError, struct.error):
        signature, version, count = HEADER.unpack_from(content)
        if signature != b"DIRC" or version not in (2, 3, 4):
            return
        offset, path, to_flags = HEADER.size, b"", STAT.size + hash_size
        for _ in range(count):
            start = offset + to_flags
            flags = content[start] << 8 | content[start + 1]
            start += 4 if flags & HAS_MORE_FLAGS else 2
            if version == 4:  # a path is given by how it differs from the one before
                dropped, start = _varint(content, start)
                end = content.index(0, start)
                path, following = path[: len(path) - dropped] + content[start:end], end + 1
            else:
                end = content.index(0, start)
                path, following = content[start:end], end + 8 - (end - offset) % 8
            if flags & NAME_LENGTH != len(path) and flags & NAME_LENGTH != NAME_LENGTH:
                return
            yield offset, path
            offset = following


def _varint(content: bytes, start: int) -> tuple[int, int]:
    value = content[start] & 0x7F
    while content[start] & 0x80:
        start += 1
        value = (value + 1) << 7 | content[start] & 0x7F
    return value, start + 1


def has_other_size(old: tuple[int, ...], size: int) -> bool:
    """Git records a size of 0 for a file that it means to look at again."""
    return old[SIZE] not in (0, size & LOW_32_BITS)


def record(content: bytearray, offset: int, old: tuple[int, ...], info: os.stat_result) -> None:
    """Makes Git take the file for untouched, as long as it stays as `info` describes it."""
    changed, changed_ns = divmod(info.st_ctime_ns, 10**9)
    modified, modified_ns = divmod(info.st_mtime_ns, 10**9)
    inode = info.st_ino & LOW_32_BITS if old[INODE] else 0  # Git for Windows knows no inodes
    STAT.pack_into(
        content, offset, changed & LOW_32_BITS, changed_ns, modified & LOW_32_BITS, modified_ns,
        info.st_dev & LOW_32_BITS, inode, old[MODE], info.st_uid, info.st_gid, old[SIZE],
    )  # fmt: skip


def replace_object(content: bytearray, offset: int, name: bytes) -> None:
    start = offset + STAT.size
    content[start : start + len(name)] = name


def forget_times(content: bytearray, offset: int, old: tuple[int, ...]) -> None:
    """Makes Git compare the file's content."""
    STAT.pack_into(content, offset, 0, 0, 0, 0, *old[4:])


def falsify_size(content: bytearray, offset: int, old: tuple[int, ...], size: int) -> None:
    """Makes Git call the file modified without reading it."""
    STAT.pack_into(content, offset, *old[:SIZE], size % LOW_32_BITS + 1)
