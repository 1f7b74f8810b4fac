"""Follows the engine's scan and watcher, tells the client, and repairs the index after bursts."""

import posixpath
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

from fff_tui.runtime.libc import release_memory, watch_fault
from fff_tui.server.engine import Engine

SCAN_POLL_SECONDS = 0.01
REPORT_SECONDS = 0.1
QUIET_SECONDS = 0.5
BURST_PATHS = 200
MAX_REPORTED_PATHS = 1000
IGNORE_FILES = (".gitignore", ".ignore")


class Monitor:
    def __init__(self, engine: Engine, notify: Callable[[str, dict[str, Any]], None]) -> None:
        self.searchable = threading.Event()
        self.epoch = 0  # grows whenever the engine's file order may have changed
        self._engine = engine
        self._notify = notify
        self._events: queue.SimpleQueue[tuple[list[str], bool]] = queue.SimpleQueue()

    def run(self) -> NoReturn:
        self._follow_scan()
        if self._engine.progress().watching:
            self._engine.watch(self._receive)
        while True:
            self._report_scan("ready")
            release_memory()
            while not self._forward_burst():
                pass
            self._engine.rescan()
            self._follow_scan()

    def _receive(self, paths: list[str], lost: bool) -> None:
        # The engine's thread must never wait for the client.
        self.epoch += 1
        self._events.put((paths, lost))

    def _follow_scan(self) -> None:
        reported = 0.0
        while (progress := self._engine.progress()).scanning:
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                self._report_scan("scanning")
            time.sleep(SCAN_POLL_SECONDS)
        self.epoch += 1
        self.searchable.set()
        self._report_scan("indexing")
        while not (progress.indexed and (progress.watching or watch_fault())):
            time.sleep(SCAN_POLL_SECONDS * 2)
            progress = self._engine.progress()

    def _report_scan(self, phase: str) -> None:
        self._notify("fff.scan", {"phase": phase, "files": self._engine.progress().files})

    def _forward_burst(self) -> bool:
        """Forwards events until the disk is quiet. True if the engine may have lost some."""
        count, unreliable = 0, False
        paths, lost = self._events.get()
        while True:
            count += len(paths)
            unreliable |= lost or any(posixpath.basename(path) in IGNORE_FILES for path in paths)
            complete = not lost and len(paths) <= MAX_REPORTED_PATHS
            self._notify("fff.watch", {"paths": paths[:MAX_REPORTED_PATHS], "complete": complete})
            try:
                paths, lost = self._events.get(timeout=QUIET_SECONDS)
            except queue.Empty:
                return unreliable or count > BURST_PATHS
