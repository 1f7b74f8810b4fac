"""A ctypes binding to the calls of FFF's C library that the server needs."""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from fff_tui.server import LIBRARY

MAX_FILE_BYTES = 10 * 1024 * 1024
OPTIONS_VERSION = 2
RESCAN_EVENT = 3


class FffError(Exception):
    """FFF refused a call."""


def _struct(**fields: Any) -> Any:
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


# These layouts belong to version 0.11.0; upstream's current header differs.
_Options = _struct(
    version=c_uint32, base_path=c_char_p, frecency_db=c_char_p, history_db=c_char_p, mmap_cache=c_bool,
    content_index=c_bool, watch=c_bool, ai_mode=c_bool, log_file=c_char_p, log_level=c_char_p,
    cache_files=c_uint64, cache_bytes=c_uint64, cache_file_size=c_uint64, scan_fs_root=c_bool,
    scan_home=c_bool, follow_symlinks=c_bool,
)  # fmt: skip
_Result = _struct(success=c_bool, error=c_char_p, handle=c_void_p, number=c_int64)
_Progress = _struct(files=c_uint64, scanning=c_bool, watching=c_bool, indexed=c_bool)
_File = _struct(path=c_char_p, names=c_void_p * 2, numbers=c_uint64 * 5, binary=c_bool)
_Files = _struct(items=POINTER(_File), scores=c_void_p, count=c_uint32, matched=c_uint32, indexed=c_uint32)
_Match = _struct(
    path=c_char_p, names=c_void_p * 2, text=c_char_p, ranges=c_void_p, before=POINTER(c_char_p),
    after=POINTER(c_char_p), numbers=c_uint64 * 5, line=c_uint64, offset=c_uint64, column=c_uint32,
    range_count=c_uint32, before_count=c_uint32, after_count=c_uint32, score=ctypes.c_uint16, flags=c_bool * 3,
)  # fmt: skip
_Matches = _struct(
    items=POINTER(_Match), count=c_uint32, matched=c_uint32, searched=c_uint32, indexed=c_uint32,
    candidates=c_uint32, next_offset=c_uint32, regex_error=c_char_p,
)  # fmt: skip
_WatchCallback = ctypes.CFUNCTYPE(None, c_uint64, c_void_p, c_void_p)

_RESULT = POINTER(_Result)
_GREP_OPTIONS = [c_uint64, c_uint32, c_bool, c_uint32, c_uint32, c_uint64, c_bool, c_uint32, c_uint32, c_bool]
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "create_instance_with": (_RESULT, [POINTER(_Options)]),
    "get_scan_progress": (_RESULT, [c_void_p]),
    "scan_files": (_RESULT, [c_void_p]),
    "search": (_RESULT, [c_void_p, c_char_p, c_char_p, c_uint32, c_uint32, c_uint32, c_int32, c_uint32]),
    "live_grep_ex": (_RESULT, [c_void_p, c_char_p, c_uint8, *_GREP_OPTIONS]),
    "set_watch_callback": (_RESULT, [c_void_p, _WatchCallback, c_void_p]),
    "watch_args": (_RESULT, [c_void_p, c_char_p, c_void_p, c_uint32]),
    "watch_events_count": (c_uint32, [c_void_p]),
    "watch_events_get_kind": (c_uint8, [c_void_p, c_uint32]),
    "watch_events_get_path": (c_char_p, [c_void_p, c_uint32]),
    "watch_events_get_from_path": (c_char_p, [c_void_p, c_uint32]),
    "free_result": (None, [c_void_p]),
    "free_scan_progress": (None, [c_void_p]),
    "free_search_result": (None, [c_void_p]),
    "free_grep_result": (None, [c_void_p]),
    "free_watch_events": (None, [c_void_p]),
}


class ScanProgress(NamedTuple):
    files: int
    scanning: bool
    indexed: bool
    watching: bool


class GrepPage(NamedTuple):
    paths: list[str]
    candidates: int  # the length of the list that offsets point into
    next_offset: int  # 0 at the end


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


class FffIndex:
    """The index of one folder. It is never destroyed: that can deadlock, and the process ends with it anyway."""

    def __init__(self, root: str, *, any_dir: bool) -> None:
        self._root = os.fsencode(root)
        self._library = ctypes.CDLL(LIBRARY)
        for name, (result, arguments) in _SIGNATURES.items():
            function = getattr(self._library, f"fff_{name}")
            function.restype, function.argtypes = result, arguments
        options = _Options(
            version=OPTIONS_VERSION,
            base_path=self._root,
            content_index=True,
            watch=True,
            cache_bytes=1,  # a cached file that is truncated kills the process with SIGBUS
            scan_fs_root=any_dir,
            scan_home=any_dir,
        )
        self._handle = self._unwrap(self._library.fff_create_instance_with(options))

    def progress(self) -> ScanProgress:
        with self._reply("get_scan_progress", "scan_progress", _Progress) as state:
            return ScanProgress(state.files, state.scanning, state.indexed, state.watching)

    def rescan(self) -> None:
        self._call("scan_files")

    def find_files(self, query: str, limit: int) -> tuple[list[str], int]:
        """Returns the best paths, and how many match."""
        arguments = (query.encode(), None, 0, 0, limit, 0, 0)
        with self._reply("search", "search_result", _Files, *arguments) as found:
            items = found.items
            return [_text(items[index].path) for index in range(found.count)], found.matched

    def grep(self, query: str, offset: int, limit: int, budget_ms: int, max_bytes: int = MAX_FILE_BYTES) -> GrepPage:
        """Returns a page of matching files. The query is a bare word, or a regex that starts with a backslash."""
        is_regex, lines_per_file, context = query.startswith("\\"), 1, 0
        arguments = (
            query.encode(), is_regex, max_bytes, lines_per_file, True, offset, limit,
            budget_ms, True, context, context, False,
        )  # fmt: skip
        with self._reply("live_grep_ex", "grep_result", _Matches, *arguments) as found:
            if found.regex_error:  # FFF would search for the pattern as a literal
                raise FffError(_text(found.regex_error))
            paths = [_text(match.path) for match in found.items[: found.count]]
            return GrepPage(paths, found.candidates, found.next_offset)

    def watch(self, on_events: Callable[[list[str], bool], None]) -> None:
        """Reports changed paths, and whether events were lost, on FFF's own thread."""
        library = self._library

        def receive(_watch: int, batch: int, _data: int) -> None:
            paths, lost = [], False
            for index in range(library.fff_watch_events_count(batch)):
                if library.fff_watch_events_get_kind(batch, index) == RESCAN_EVENT:
                    lost = True
                    continue
                for read in (library.fff_watch_events_get_path, library.fff_watch_events_get_from_path):
                    if path := read(batch, index):
                        paths.append(_text(os.path.relpath(path, self._root)).replace(os.sep, "/"))
            library.fff_free_watch_events(batch)
            on_events(paths, lost)

        self._callback = _WatchCallback(receive)  # the library keeps only a raw pointer
        self._call("set_watch_callback", self._callback, None)
        self._call("watch_args", b"", None, 0)

    def _call(self, name: str, *arguments: object) -> int:
        return self._unwrap(getattr(self._library, f"fff_{name}")(self._handle, *arguments))

    def _unwrap(self, result: Any) -> int:
        try:
            if not result.contents.success:
                raise FffError(_text(result.contents.error or b"FFF gave no reason"))
            return int(result.contents.handle or 0)
        finally:
            self._library.fff_free_result(result)

    @contextmanager
    def _reply(self, name: str, kind: str, layout: Any, *arguments: object) -> Iterator[Any]:
        address = self._call(name, *arguments)
        try:
            yield layout.from_address(address)
        finally:
            getattr(self._library, f"fff_free_{kind}")(address)
