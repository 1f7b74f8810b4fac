"""Reads files as text, by ripgrep's rules, without hanging on special files or following links."""

import codecs
import errno
import io
import os
import stat
import time
from bisect import bisect_right
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

MIB = 1024 * 1024
CLOCK_SLACK_NS = 20_000_000  # file times come from a clock that can be a few ticks behind
BLOCK_BYTES = 120 * 1024
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))

KEPT_BLOCKS = 8


class NoText(Exception):
    """The file has no text to search or show. The message says why."""


class Binary(NoText):
    """The file holds a NUL."""


class Skipped(NoText):
    """The file may well hold text, so a search without it is incomplete."""


class Stamp(NamedTuple):
    """The stat data of a file, which changes whenever the file does."""

    mode: int
    size: int
    modified: int
    changed: int
    inode: int

    @property
    def is_settled(self) -> bool:
        """A file written within this tick of the clock can change again and keep its stamp."""
        return self.changed < time.time_ns() - CLOCK_SLACK_NS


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


def raw_bytes(path: str | os.PathLike[str], limit: int = -1) -> bytes:
    """Reads a file, or its first `limit` bytes. The result is empty if the file cannot be read."""
    try:
        with open(path, "rb", opener=lambda name, _: os.open(name, OPEN_FLAGS)) as file:
            return file.read(limit) or b""
    except OSError:
        return b""


def raw_blocks(path: str | Path, limit: int) -> Generator[bytes, None, None]:
    """Yields a text file's bytes as they are on disk, in whole lines. Any block may reveal that it is binary."""
    try:
        descriptor = os.open(path, OPEN_FLAGS)
        try:
            info = os.fstat(descriptor)
            if not stat.S_ISREG(info.st_mode):
                raise NoText("Not a regular file")
            block = os.read(descriptor, min(BLOCK_BYTES, info.st_size))
            is_utf16 = block.startswith(UTF16_MARKS)
            _refuse_binary(b"" if is_utf16 else block, info.st_size)
            if info.st_size > limit:
                raise Skipped(f"Too large: {human_size(info.st_size)}, over the limit of {human_size(limit)}")
            if len(block) == info.st_size:
                yield block
                return
            with open(descriptor, "rb", closefd=False) as file:
                while block := (block + file.read() if is_utf16 else _to_end_of_line(block, file)):
                    _refuse_binary(b"" if is_utf16 else block, info.st_size)
                    yield block
                    block = file.read(BLOCK_BYTES)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NoText("The file is gone") from error
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENXIO):  # a symbolic link; a socket
            raise NoText("Not a regular file") from error
        raise Skipped(f"Cannot be read: {error.strerror}") from error


def _to_end_of_line(block: bytes, file: BinaryIO) -> bytes:
    rest = file.readline(BLOCK_BYTES)
    if len(rest) < BLOCK_BYTES:
        return block + rest
    # A very long line is measured first and then read in one go, so that it is never in memory twice.
    size = len(block) + len(rest)
    while rest and not rest.endswith(b"\n") and b"\0" not in rest:
        rest = file.readline(BLOCK_BYTES)
        size += len(rest)
    file.seek(-size, os.SEEK_CUR)
    return file.read(size)


def text_blocks(path: str | Path, limit: int) -> Iterator[bytes]:
    """Yields a file's text as UTF-8 without a byte order mark, in whole lines. Invalid bytes stay as they are."""
    for number, block in enumerate(raw_blocks(path, limit)):
        if number == 0 and block.startswith(UTF16_MARKS):
            content = to_utf8(block, "utf-16")
            _refuse_binary(content, len(block))
            yield from (content[start:end] for start, end in blocks(content))
        elif text := block if number else block.removeprefix(codecs.BOM_UTF8):
            yield text


def read_text(path: str | Path, limit: int) -> bytes:
    content = io.BytesIO()  # unlike joining the blocks, this never holds the file twice
    content.writelines(text_blocks(path, limit))
    return content.getvalue()


def as_text(content: bytes) -> bytes:
    """Applies the rules of `text_blocks` to content that is not on disk."""
    text = to_utf8(content, "utf-16") if content.startswith(UTF16_MARKS) else content
    _refuse_binary(text, len(content))
    return text.removeprefix(codecs.BOM_UTF8)


def to_utf8(content: bytes, encoding: str) -> bytes:
    """Converts text to UTF-8. What is not valid in the encoding becomes U+FFFD."""
    converted = io.BytesIO()
    converted.writelines(text.encode() for text in codecs.iterdecode(chunks(content), encoding, "replace"))
    return converted.getvalue()


def _refuse_binary(content: bytes, size: int) -> None:
    if b"\0" in content:
        raise Binary(f"Binary file, {human_size(size)}")


def chunks(content: bytes, overlap: int = 0) -> Iterator[bytes]:
    """Cuts content into small parts, without regard to lines or characters."""
    return (content[start : start + BLOCK_BYTES + overlap] for start in range(0, len(content), BLOCK_BYTES))


def blocks(content: bytes, size: int = BLOCK_BYTES) -> Iterator[tuple[int, int]]:
    """Cuts content into ranges of whole lines, small enough to work on without stalling other threads."""
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + size) + 1 or len(content)
        yield start, end
        start = end


def split_bytes(block: bytes) -> list[bytes]:
    """Splits a block as `split_lines` does, without decoding it."""
    lines = (block.replace(b"\r\n", b"\n") if b"\r" in block else block).split(b"\n")
    return lines[:-1] if block.endswith(b"\n") else lines


def split_lines(block: bytes) -> list[str]:
    text = block.decode(errors="surrogateescape")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


class Document:
    """A text whose lines are decoded only when they are looked at."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._blocks = list(blocks(content))
        self.first_lines: list[int] = []  # of each block
        self._decoded: dict[int, list[str]] = {}
        self.line_count = 0
        for start, end in self._blocks:
            self.first_lines.append(self.line_count + 1)
            self.line_count += content.count(b"\n", start, end - 1) + 1

    def blocks(self) -> Iterator[bytes]:
        return map(self.block, range(len(self._blocks)))

    def block(self, index: int) -> bytes:
        start, end = self._blocks[index]
        return self.content[start:end]

    def line(self, number: int) -> str:
        """Returns a line by its number, which counts from 1."""
        block = bisect_right(self.first_lines, number) - 1
        if (lines := self._decoded.get(block)) is None:
            lines = split_lines(self.block(block))
            # A new dict each time, because the thread that colours lines reads it too.
            self._decoded = dict([*list(self._decoded.items())[-KEPT_BLOCKS:], (block, lines)])
        return lines[number - self.first_lines[block]]
