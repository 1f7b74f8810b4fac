"""Reads files as text, by ripgrep's rules, without hanging on special files or following links."""

import codecs
import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MIB = 1024 * 1024
HEAD_BYTES = 64 * 1024
BLOCK_BYTES = 64 * 1024
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))


class NoText(Exception):
    """The file has no text to search or show. The message says why."""


class Skipped(NoText):
    """The file may well hold text, so a search without it is incomplete."""


class Stamp(NamedTuple):
    """Differs whenever the file does."""

    mode: int
    size: int
    modified: int
    changed: int
    inode: int


def stamp(path: str | Path) -> Stamp | None:
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return Stamp(info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino)


def human_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.1f}".removesuffix(".0") + f" {unit}"
        size /= 1024
    return f"{size:.1f} GiB"


def read_bytes(path: str | Path, limit: int) -> tuple[bytes, os.stat_result]:
    """A text file's bytes as they are on disk."""
    try:
        descriptor = os.open(path, OPEN_FLAGS)
        try:
            info = os.fstat(descriptor)
            if not stat.S_ISREG(info.st_mode):
                raise NoText("Not a regular file")
            content = os.read(descriptor, HEAD_BYTES)
            _refuse_binary(content, info.st_size)
            if info.st_size > limit:
                raise Skipped(f"Too large: {human_size(info.st_size)}, over the limit of {human_size(limit)}")
            if len(content) < info.st_size:
                with open(descriptor, "rb", buffering=0, closefd=False) as file:
                    file.seek(0)
                    content = file.readall()
                _refuse_binary(content, info.st_size)
            return content, info
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NoText("The file is gone") from error
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENXIO):  # a symbolic link; a socket
            raise NoText("Not a regular file") from error
        raise Skipped(f"Cannot be read: {error.strerror}") from error


def read_text(path: str | Path, limit: int) -> bytes:
    """A text file as UTF-8 without a byte order mark. Bytes that are not valid UTF-8 stay as they are."""
    content, _ = read_bytes(path, limit)
    if content.startswith(UTF16_MARKS):
        content = content.decode("utf-16", "replace").encode()
        _refuse_binary(content, len(content))
        return content
    return content.removeprefix(codecs.BOM_UTF8)


def _refuse_binary(content: bytes, size: int) -> None:
    if b"\0" in content and not content.startswith(UTF16_MARKS):
        raise NoText(f"Binary file, {human_size(size)}")


def blocks(content: bytes) -> Iterator[tuple[int, int]]:
    """Ranges of whole lines, small enough to work on without stalling other threads."""
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + BLOCK_BYTES) + 1 or len(content)
        yield start, end
        start = end


def split_lines(block: bytes) -> list[str]:
    text = block.decode(errors="surrogateescape")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")
