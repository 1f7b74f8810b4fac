"""One lazily started server: connecting, asking one thing at a time, and starting over after a fault."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from fff_tui.engine import download
from fff_tui.engine.client import ServerConnection
from fff_tui.engine.replies import Reply, ReplyPage
from fff_tui.engine.servers import Child, Server, choose_server
from fff_tui.engine.status import CursorLost, Refused, ServerFault, SessionError, State, Status
from fff_tui.repo.root import Root
from fff_tui.runtime.processes import end_service, kill_service
from fff_tui.runtime.tasks import Tasks, run_together

TIMEOUT_SECONDS = 30.0
MAX_FAILURES = 3
HEALTHY_SECONDS = 10.0  # a child that lived this long was not in a crash loop


@dataclass
class Call:
    tool: str
    arguments: dict[str, Any]
    parse: Callable[[Reply], ReplyPage]
    is_search: bool  # the others are housekeeping, and wait for searches
    answer: asyncio.Future[ReplyPage] = field(default_factory=asyncio.Future)

    def fail(self, error: Exception) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Session:
    """Runs the server, and sends it one call at a time. A single task owns the child.

    A caller that is cancelled withdraws its call. So while the server is busy, superseded queries are
    never sent. Searches that run side by side take turns, page by page.
    """

    def __init__(self, root: Root, choice: str, tasks: Tasks, on_status: Callable[[], None]) -> None:
        self.status = Status()
        self.server: Server | None = None
        self.child: Child | None = None
        self.faulted_at = 0.0
        self.calls: list[Call] = []
        self.notifications: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        self._root = root
        self._choice = choice
        self._tasks = tasks
        self._on_status = on_status
        self._task: asyncio.Task[None] | None = None
        self._cancelled_task: asyncio.Task[None] | None = None
        self._has_call = asyncio.Event()
        self._status_changed = asyncio.Event()
        self._failures = 0

    @property
    def is_connected(self) -> bool:
        return self.status.state is State.CONNECTED

    def start(self) -> None:
        """Starts the server, unless one runs. After a failure, only `restart` starts it."""
        if self.status.state in (State.IDLE, State.STOPPED):
            self.restart()

    def restart(self) -> None:
        self._cancel_task()
        self._failures = 0
        self._set_status(Status(State.STARTING, self.status.server))
        self._task = self._tasks.spawn(self._run(self._cancelled_task))

    async def stop(self) -> None:
        if self._task:
            self._cancel_task()
            self._set_status(Status(State.STOPPED, self.status.server))
        if cancelled := self._cancelled_task:
            if self.child:
                kill_service(self.child.process)
            await asyncio.wait([cancelled])

    async def connected(self) -> Child:
        """Waits for a child that can answer, for as long as one is on its way."""
        while not (self.is_connected and self.child):
            if self.status.state in (State.FAILED, State.STOPPED):
                raise SessionError(self.status.cause or "The server was stopped before the list was complete.")
            await self.next_status()
        return self.child

    async def next_status(self) -> None:
        await self._status_changed.wait()

    async def ask(self, child: Child, call: Call) -> ReplyPage:
        """Queues a call and returns its answer. Raises `Refused`, or `CursorLost` if that child is gone."""
        if child is not self.child:
            raise CursorLost
        self.calls.append(call)
        self._has_call.set()
        try:
            return await call.answer
        finally:
            self.calls.remove(call)

    def report(self, **facts: Any) -> None:
        """Changes these fields of the status."""
        self._set_status(replace(self.status, **facts))

    def _set_status(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self._status_changed.set()
            self._status_changed = asyncio.Event()
            self._on_status()

    def _cancel_task(self) -> None:
        if self._task:
            self._cancelled_task, self._task = self._task, None
            self._cancelled_task.cancel()

    async def _run(self, previous: asyncio.Task[None] | None) -> None:
        if previous:
            await asyncio.wait([previous])
        try:
            self.server = await asyncio.to_thread(choose_server, self._choice)
            self.report(server=self.server.label)
            while await self._run_child(self.server):
                pass
        except SessionError as error:
            self._set_status(Status(State.FAILED, self.status.server, str(error)))

    async def _run_child(self, server: Server) -> bool:
        """Runs one child until it fails. Returns whether another should take its place."""
        if server.is_download:
            await download.provide(download.pinned_release(), self._show_download)
        self._set_status(Status(State.STARTING, server.label, self.status.cause))
        self.child = child = await Child.start(server, self._root)
        started = time.monotonic()
        try:
            await self._serve(child)
        except ServerFault as fault:
            self.faulted_at = time.monotonic()
            cause = await child.explain(str(fault))
            was_idle = self.is_connected and not any(call.is_search for call in self.calls)
        finally:
            self.child = None
            for call in self.calls:
                call.fail(CursorLost())
            await end_service(child.process)  # it has nothing to save, and may be too hung to be asked

        if asyncio.current_task() is not self._task:  # a fault can swallow the cancellation that `stop` sent
            return False
        if was_idle and child.process.returncode == 0:
            self._set_status(Status(State.STOPPED, server.label, "The server exited while idle."))
            return False
        was_healthy = was_idle and time.monotonic() - started > HEALTHY_SECONDS
        self._failures = 1 if was_healthy else self._failures + 1
        if self._failures >= MAX_FAILURES:
            raise SessionError(f"Gave up after {MAX_FAILURES} failures in a row. {cause}")
        self._set_status(Status(State.STARTING, server.label, cause))
        return True

    async def _serve(self, child: Child) -> None:
        connection = ServerConnection(child.process, lambda *message: self.notifications.put_nowait(message))
        await run_together(connection.listen(), self._answer_calls(connection))

    async def _answer_calls(self, connection: ServerConnection) -> NoReturn:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await connection.shake_hands()
                self.report(state=State.INDEXING)
                await connection.call("find_files", {"query": "", "maxResults": 1})  # returns once the scan is done
            self.report(state=State.CONNECTED)
            while True:
                call = await self._next_call()
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._answer(connection, call)
        except TimeoutError:
            raise ServerFault(f"The server gave no answer in {TIMEOUT_SECONDS:g} s") from None
        except Refused as refusal:
            raise ServerFault(str(refusal)) from refusal

    async def _next_call(self) -> Call:
        while not (waiting := [call for call in self.calls if not call.answer.done()]):
            self._has_call.clear()
            await self._has_call.wait()
        return next((call for call in waiting if call.is_search), waiting[0])

    async def _answer(self, connection: ServerConnection, call: Call) -> None:
        try:
            page = call.parse(await connection.call(call.tool, call.arguments))
        except Refused as refusal:
            call.fail(CursorLost() if "cursor" in call.arguments else refusal)
            return
        if call.is_search:
            self._failures = 0
        if not call.answer.done():
            call.answer.set_result(page)

    def _show_download(self, fraction: float) -> None:
        self.report(state=State.DOWNLOADING, downloaded=round(fraction, 2))
