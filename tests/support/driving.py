"""Drives the model from ordinary code, with no screen, against a real server."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

from fff_tui.model.actions import NavigationActions, QueryActions
from fff_tui.model.answer import Phase
from fff_tui.model.events import Events, Notice
from fff_tui.model.history import History
from fff_tui.model.picker import Picker
from fff_tui.model.resume import question_in
from fff_tui.query.options import Options, Request, SearchPolicy
from fff_tui.repo.root import find_root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row
from tests.support.oracle import Hit

Result = TypeVar("Result")
PATIENCE_SECONDS = 30
FOR_READING = SearchPolicy()


def request_for(text: str, mode: str, narrow: str = "", policy: SearchPolicy = FOR_READING, **fields: Any) -> Request:
    """The fields are options, and those of a question as the history spells them."""
    options = {name: value for name, value in fields.items() if hasattr(Options, name)}
    return Request(text, Options(mode, **options), narrow, question_in(mode, fields), policy)


class StoppedClock(Clock):
    """Time passes only when the test says so. Git is then never asked unprompted."""

    time = 1000.0

    def now(self) -> float:
        return self.time


class Driver:
    """The picker runs only while one of these methods does. `server_only` is as with `--filter --server`."""

    def __init__(
        self, root: Path, server: str, *, any_dir: bool = False, server_only: bool = False, clock: Clock | None = None
    ) -> None:
        self.loop = asyncio.new_event_loop()
        self.tasks, self.events = Tasks(), Events()
        self.notices: list[str] = []
        self.project = Project(
            find_root(root, any_dir=any_dir),
            server,
            self.tasks,
            clock or Clock(),
            self.events.update,
            History(history_file(), recording=True),
            server_only=server_only,
        )
        self.workspace, self.engine = self.project.workspace, self.project.engine
        self.session = self.engine.session
        self.picker = Picker(self.project, Request("", Options()), self.events)
        self.query, self.navigation = QueryActions(self.picker), NavigationActions(self.picker)
        self.call(lambda: (self.picker.start(), self.tasks.spawn(self._act_as_screen())))

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self.loop.run_until_complete(self.picker.close())
        self.loop.run_until_complete(self.tasks.close())
        self.loop.run_until_complete(self.loop.shutdown_asyncgens())
        if ending := asyncio.all_tasks(self.loop):  # on a busy machine, a child may take longer than the app waits
            self.loop.run_until_complete(asyncio.wait(ending, timeout=PATIENCE_SECONDS))
        self.loop.close()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        return self.loop.run_until_complete(self.tasks.supervise(job))

    def call(self, function: Callable[[], object]) -> None:
        async def inside_loop() -> None:
            function()

        self.run(inside_loop())

    def until(self, condition: Callable[[], object]) -> None:
        async def poll() -> None:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not condition():
                assert time.monotonic() < deadline, f"{self.session.status}, {self.picker.phase}, {self.rows[:20]}"
                await asyncio.sleep(0.002)

        self.run(poll())

    def begin(self, text: str, mode: str = "files", narrow: str = "", **options: Any) -> None:
        self.call(lambda: self.picker.search(request_for(text, mode, narrow, **options)))

    def first_rows(self, text: str, mode: str = "files", **options: Any) -> list[Row]:
        self.begin(text, mode, **options)
        self.until(lambda: self.picker.phase is not Phase.SEARCHING)
        return self.picker.results.rows

    def to_the_end(self) -> list[Row]:
        self.until(lambda: self.picker.phase is not Phase.SEARCHING)
        self.call(self.picker.want)
        self.until(lambda: self.picker.is_loaded)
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
        """Waits until the server answers from its index, as far as it says."""
        self.call(self.session.start)
        self.until(lambda: self.engine.is_warm)

    @property
    def rows(self) -> list[Row]:
        """Those of the query as it was typed."""
        return [] if self.picker.results.reading else self.picker.results.rows

    @property
    def hits(self) -> list[Hit]:
        return sorted((row.path, row.line, row.column, row.text) for row in self.rows)

    async def _act_as_screen(self) -> None:
        while True:
            event = await self.events.next()
            self.picker.look_at([row.path for row in self.picker.results.rows[:30]])
            if isinstance(event, Notice):
                self.notices.append(event.text)
