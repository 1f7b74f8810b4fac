"""Tells the client of FFF's scan and of changed files, and scans again when FFF may have lost changes."""

import posixpath
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

from fff_tui.runtime.libc import release_memory, watch_fault
from fff_tui.server.index import FffIndex

SCAN_POLL_SECONDS = 0.01
REPORT_SECONDS = 0.1
QUIET_SECONDS = 0.5
BURST_PATHS = 200
MAX_REPORTED_PATHS = 1000
IGNORE_FILES = (".gitignore", ".ignore")


class IndexMonitor:
    def __init__(self, index: FffIndex, notify: Callable[[str, dict[str, Any]], None]) -> None:
        self.searchable = threading.Event()
        self.epoch = 0  # grows whenever FFF's file order may have changed
        self._index = index
        self._notify = notify
        self._events: queue.SimpleQueue[tuple[list[str], bool]] = queue.SimpleQueue()

    def run(self) -> NoReturn:
        self._wait_for_index()
        if self._index.progress().watching:
            self._index.watch(self._receive)
        while True:
            self._report_scan("ready")
            release_memory()
            while not self._forward_burst():
                pass
            self._index.rescan()
            self._wait_for_index()

    def _receive(self, paths: list[str], lost: bool) -> None:
        # FFF's thread must never wait for the client.
        self.epoch += 1
        self._events.put((paths, lost))

    def _wait_for_index(self) -> None:
        reported = 0.0
        while (progress := self._index.progress()).scanning:
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                self._report_scan("scanning")
            time.sleep(SCAN_POLL_SECONDS)
        self.epoch += 1
        self.searchable.set()
        self._report_scan("indexing")
        while not (progress.indexed and (progress.watching or watch_fault())):
            time.sleep(SCAN_POLL_SECONDS * 2)
            progress = self._index.progress()

    def _report_scan(self, phase: str) -> None:
        self._notify("fff.scan", {"phase": phase, "files": self._index.progress().files})

    def _forward_burst(self) -> bool:
        """Forwards events until the disk is quiet. Returns whether FFF may have lost some."""
        count, unreliable = 0, False
        paths, lost = self._events.get()
        while True:
            count += len(paths)
            unreliable |= lost or any(posixpath.basename(path) in IGNORE_FILES for path in paths)
            self._notify("fff.watch", {"paths": paths[:MAX_REPORTED_PATHS]})
            try:
                paths, lost = self._events.get(timeout=QUIET_SECONDS)
            except queue.Empty:
                return unreliable or count > BURST_PATHS
