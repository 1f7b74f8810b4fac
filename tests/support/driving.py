"""Drives the app's search from ordinary code, against a real server."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

from fff_tui.model.picker import Picker, Request
from fff_tui.query.options import Mode, Options
from fff_tui.repo.root import find_root
from fff_tui.sources.rows import Row
from fff_tui.workspace.workspace import Workspace
from tests.support.oracle import Hit

Result = TypeVar("Result")
PATIENCE_SECONDS = 30


class Driver:
    """The picker runs only while one of these methods does."""

    def __init__(self, root: Path, server: str, *, any_dir: bool = False) -> None:
        self.loop = asyncio.new_event_loop()
        self.workspace = Workspace(find_root(root, any_dir=any_dir), server)
        self.session = self.workspace.session
        self.picker = Picker(self.workspace, Request("", Options()))
        self.picker.on_screen = lambda: [row.path for row in self.picker.results.rows[:30]]
        self._crashes: list[BaseException] = []
        self.picker.on_crash = self._crashes.append
        self.call(self.picker.start)

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self.run(self.picker.close())
        self.run(self.loop.shutdown_asyncgens())
        self.loop.close()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        return self.loop.run_until_complete(job)

    def call(self, function: Callable[[], object]) -> None:
        async def inside_loop() -> None:
            function()

        self.run(inside_loop())

    def until(self, condition: Callable[[], object]) -> None:
        async def poll() -> None:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not condition():
                if self._crashes:
                    raise self._crashes[0]
                assert time.monotonic() < deadline, f"{self.session.status}, {self.picker.results.rows[:20]}"
                await asyncio.sleep(0.002)

        self.run(poll())

    def begin(self, text: str, mode: str = "files", narrow: str = "", **options: Any) -> None:
        self.call(lambda: self.picker.search(Request(text, Options(Mode(mode), **options), narrow)))

    def first_rows(self, text: str, mode: str = "files", **options: Any) -> list[Row]:
        self.begin(text, mode, **options)
        self.until(self.picker.settled.is_set)
        return self.picker.results.rows

    def to_the_end(self) -> list[Row]:
        self.until(self.picker.settled.is_set)
        self.picker.want_all()
        self.until(self.picker.caught_up.is_set)
        return self.rows

    def search(self, text: str, mode: str = "files", **options: Any) -> list[Row]:
        self.begin(text, mode, **options)
        rows = self.to_the_end()
        assert not self.picker.problem
        assert not self.picker.results.shortfall
        return rows

    def paths(self, text: str, mode: str = "files", **options: Any) -> list[str]:
        return [row.path for row in self.search(text, mode, **options)]

    def lines(self, text: str, mode: str = "text", **options: Any) -> list[Hit]:
        self.search(text, mode, **options)
        return self.hits

    def warm_up(self) -> None:
        """Waits for the content index, where the server says when that is ready."""
        self.call(self.session.start)
        self.until(lambda: self.session.is_connected)
        self.until(lambda: self.session.status.watching or not self.session.server.is_bundled)

    @property
    def rows(self) -> list[Row]:
        return [] if self.picker.results.is_suggestion else self.picker.results.rows

    @property
    def hits(self) -> list[Hit]:
        return sorted((row.path, row.line, row.column, row.text) for row in self.rows)
