"""Knows which files the server's answer may leave out, so that the app can read those itself."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Container, Iterable, Iterator
from pathlib import Path

from fff_tui.engine.child import Child
from fff_tui.engine.session import Session
from fff_tui.engine.status import CursorLost
from fff_tui.repo import disk
from fff_tui.repo.snapshot import FileSet
from fff_tui.runtime.slicing import in_thread

ENGINE_MAX_BYTES = 10 * disk.MIB
# File times come from a clock that can be a few ticks behind.
CLOCK_SLACK_NS = 20_000_000
# Ignoring case, ripgrep takes these for `s` and `k`. The engine's index knows only ASCII.
ASCII_LOOKALIKES = ("\N{LATIN SMALL LETTER LONG S}".encode(), "\N{KELVIN SIGN}".encode())
# The engine takes files with these extensions for binary without a look at them.
UNREAD_EXTENSIONS = frozenset(
    """7z a aac ai apk appimage arrow astc avi avif bcmap bin blend blp bmp bz2 cab class cmi cmt cmti cmx cpio
    cr2 crx cur db db-shm db-wal dds deb dex dia dll dmg dng doc docx dylib egg elf eot exe exr flac flatpak flv
    ggml gguf gif glb gz h5 hdf5 hdr heic heif icns ico iso j2k jar joblib jp2 jpeg jpg jsonlz4 jxl ktx ktx2 ldb
    lib lz4 lzma m4a mdb mhtml mkv mov mp3 mp4 mpeg mpg msi nef nib npy npz nupkg o ogg onnx opus otf pak parquet
    pb pcm pdf png ppt pptx psd pt pvr pyc pyo rar reapeaks rgbe rpm safetensors so sqlite sqlite-shm sqlite-wal
    sqlite3 sqlite3-shm sqlite3-wal suo swiftdeps swiftdeps~ swiftdoc swiftmodule swiftsourceinfo tar tflite
    tfrecord tga tif tiff ttf war wasm wav webarchive webm webp whl wma wmv woff woff2 xls xlsx xz zip zst
    """.split()  # noqa: SIM905
)
LISTING_PAGE = 20_000


async def server_listing(
    session: Session, known: Container[str], size: int, *, is_search: bool
) -> AsyncIterator[list[str]]:
    """Every path in the server's index."""
    cursor = None
    while True:
        page = await session.find_files("", size, cursor, known, is_search=is_search)
        yield page.paths
        if not (cursor := page.cursor):
            return


class Coverage:
    def __init__(self, root: Path, session: Session) -> None:
        self._root = root
        self._session = session
        self._touched: dict[str, int] = {}  # when each change was noticed
        self._unreadable_to_engine: set[str] = set()
        self.unindexed: set[str] = set()  # the engine's watcher does not report these either
        self._child: Child | None = None
        self._census: asyncio.Task[set[str]] | None = None
        self._survey: asyncio.Task[None] | None = None

    def touch(self, paths: Iterable[str]) -> None:
        self._touched.update(dict.fromkeys(paths, time.time_ns()))

    def touched_since(self, child: Child) -> list[str]:
        """The engine loses changes: while it indexes, in bursts, and when it runs out of watches."""
        return [path for path, when in self._touched.items() if when >= child.started_ns]

    def prepare(self, child: Child, files: FileSet) -> None:
        if child is not self._child:
            self._child = child
            self._survey = asyncio.create_task(self._examine(child, files, self._survey))
            self._census = asyncio.create_task(self._unlisted(child, files))
            self._census.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def blind_spots(self, child: Child, files: FileSet) -> set[str]:
        self.prepare(child, files)
        census, survey = self._census, self._survey  # a later child may replace them meanwhile
        assert census
        assert survey
        unlisted = await asyncio.shield(census)
        await asyncio.shield(survey)
        return unlisted | self._unreadable_to_engine | set(self.touched_since(child))

    def close(self) -> None:
        for task in (self._census, self._survey):
            if task:
                task.cancel()

    async def _unlisted(self, child: Child, files: FileSet) -> set[str]:
        """Tracked but ignored files, names that are not UTF-8, and wherever else FFF and Git disagree."""
        missing = dict.fromkeys(files.paths)
        size = max(LISTING_PAGE, len(files.paths) // 8)  # the official server sorts anew for every page
        try:
            async for paths in server_listing(self._session, files.members, size, is_search=False):
                for path in paths:
                    missing.pop(path, None)
        except CursorLost:
            self._child = None if self._child is child else self._child  # so that the next search asks again
            raise
        self.unindexed = await asyncio.to_thread(set, (p for p in missing if not os.path.islink(self._root / p)))
        return set(missing)

    async def _examine(self, child: Child, files: FileSet, previous: asyncio.Task[None] | None) -> None:
        """Looks once at every file, and for a later child at those that changed before it started."""
        if previous:
            await previous
        settled = {path for path, when in self._touched.items() if when < child.started_ns}
        self._touched = {path: when for path, when in self._touched.items() if path not in settled}
        self._unreadable_to_engine -= settled
        async for found in in_thread(self._inspect(settled if previous else files.paths, child.started_ns)):
            self._unreadable_to_engine.update(path for path, is_lasting in found if is_lasting)
            self.touch(path for path, is_lasting in found if not is_lasting)

    def _inspect(self, paths: Iterable[str], since_ns: int) -> Iterator[list[tuple[str, bool]]]:
        root = f"{self._root}/"
        for path in paths:
            try:
                # Not `any`: a NUL in a later block makes the file binary.
                is_confusing = sum(map(_confuses_engine, disk.raw_blocks(root + path, ENGINE_MAX_BYTES)))
            except disk.NoText as error:
                yield [(path, True)] if isinstance(error, disk.Skipped) else []
                continue
            if is_confusing or "\n" in path or path.rpartition(".")[2] in UNREAD_EXTENSIONS:
                yield [(path, True)]
            else:
                found = disk.stamp(root + path)
                yield [(path, False)] if found and found.changed >= since_ns - CLOCK_SLACK_NS else []


def _confuses_engine(block: bytes) -> bool:
    if block.isascii():
        return False
    return block.startswith(disk.UTF16_MARKS) or any(letter in block for letter in ASCII_LOOKALIKES)
