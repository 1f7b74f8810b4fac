"""One lazily started server: connecting, asking one thing at a time, and starting over after a fault."""

import asyncio
import gc
import importlib
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fff_tui.engine import release
from fff_tui.engine.child import Child
from fff_tui.engine.replies import Page, Reply, parse_counts, parse_files
from fff_tui.engine.servers import Server, choose_server
from fff_tui.engine.status import CursorLost, ServerFault, SessionError, State, Status
from fff_tui.repo.root import Root

if TYPE_CHECKING:
    from fff_tui.engine.client import Link

DEADLINE_SECONDS = 30.0
MAX_FAILURES = 3
HEALTHY_SECONDS = 10.0  # a child that lived this long was not in a crash loop
MAX_QUERY_BYTES = 1000  # a few thousand hang the official server
WHOLE_PAGE = 10_000  # with less, the official server cuts a page and its cursor skips what was cut


@dataclass
class _Request:
    tool: str
    arguments: dict[str, Any]
    parse: Callable[[Reply], Page]
    is_search: bool  # the others are housekeeping: they wait for searches, and concern only the present child
    cursor: str | None = None  # the child's number, a colon, and that child's own cursor
    answer: asyncio.Future[Page] = field(default_factory=asyncio.Future)

    def fail(self, error: Exception) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)


class Session:
    """A single task owns the child and works through the requests.

    A caller that is cancelled withdraws its request. So while the server is busy, superseded queries are
    never sent, and the newest one is next.
    """

    def __init__(self, root: Root, choice: str) -> None:
        self.status = Status()
        self.server: Server | None = None
        self.child: Child | None = None
        self.faulted_at = 0.0
        self.on_status: Callable[[], None] = lambda: None
        self.on_events: Callable[[list[str]], None] = lambda paths: None
        self._root = root
        self._choice = choice
        self._owner: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        self._requests: list[_Request] = []
        self._has_request = asyncio.Event()
        self._failures = 0
        self._children = 0

    @property
    def is_connected(self) -> bool:
        return self.status.state is State.CONNECTED

    def start(self) -> None:
        """Does nothing while a server runs, or after a failure until `stop` clears it."""
        if self.status.state in (State.IDLE, State.STOPPED):
            self._failures = 0
            self._update(Status(State.STARTING, self.status.server))
            self._owner = asyncio.create_task(self._own(self._ending))

    async def stop(self) -> None:
        """Requests that are waiting stay queued for the next start."""
        if self._owner:
            self._ending, self._owner = self._owner, None
            self._ending.cancel()
            self._update(Status(State.STOPPED, self.status.server))
        if ending := self._ending:
            if self.child:
                await self.child.kill()
            await asyncio.wait([ending])

    async def restart(self) -> None:
        await self.stop()
        self.start()

    async def find_files(
        self, query: str, limit: int, cursor: str | None, known: Container[str], *, is_search: bool = True
    ) -> Page:
        arguments = {"query": query, "maxResults": limit}
        return await self._ask(_Request("find_files", arguments, lambda r: parse_files(r, known), is_search, cursor))

    async def grep(self, query: str, limit: int, cursor: str | None, known: Container[str]) -> Page:
        """Which files match. Lines are never taken from a server."""
        arguments = {"query": query, "maxResults": limit, "output_mode": "files_with_matches"}
        return await self._ask(_Request("grep", arguments, lambda r: parse_counts(r, known), True, cursor))

    async def _ask(self, request: _Request) -> Page:
        if self.status.state is State.FAILED:
            raise SessionError(self.status.cause)
        if not (request.is_search or self.is_connected):
            raise CursorLost
        self.start()
        self._requests.insert(0 if request.is_search else len(self._requests), request)
        self._has_request.set()
        try:
            return await request.answer
        finally:
            self._requests.remove(request)

    async def _own(self, previous: asyncio.Task[None] | None) -> None:
        if previous:
            await asyncio.wait([previous])
        try:
            self.server = await asyncio.to_thread(choose_server, self._choice)
            self._update(replace(self.status, server=self.server.label))
            while await self._run_child(self.server):
                pass
        except SessionError as error:
            self._update(Status(State.FAILED, self.status.server, str(error)))
            for request in self._requests:
                request.fail(error)

    async def _run_child(self, server: Server) -> bool:
        """Returns whether another child should take its place."""
        if server.is_download:
            download = await _load("fff_tui.engine.download")
            await download.provide(release.pinned(), self._show_download)
        self._update(Status(State.STARTING, server.label, self.status.cause))
        self.child = child = await Child.start(server, self._root)
        self._children += 1
        started = time.monotonic()
        try:
            await self._serve(server, child)
        except ServerFault as fault:
            self.faulted_at = time.monotonic()
            cause = await child.explain(str(fault))
        finally:
            self.child = None
            for request in self._requests:
                if not request.is_search:
                    request.fail(CursorLost())
            await child.kill()

        if asyncio.current_task() is not self._owner:  # a fault can swallow the cancellation that `stop` sent
            return False
        if child.process.returncode == 0 and self.is_connected and not self._next_request():
            self._update(Status(State.STOPPED, server.label, "The server exited while idle."))
            return False
        was_healthy = time.monotonic() - started > HEALTHY_SECONDS and self.is_connected
        self._failures = 1 if was_healthy and not self._next_request() else self._failures + 1
        if self._failures >= MAX_FAILURES:
            raise SessionError(f"Gave up after {MAX_FAILURES} failures in a row. {cause}")
        self._update(Status(State.STARTING, server.label, cause))
        return True

    async def _serve(self, server: Server, child: Child) -> None:
        sdk = await _load("fff_tui.engine.client")
        try:
            async with (
                asyncio.timeout(DEADLINE_SECONDS) as deadline,
                sdk.connect(child, self._notice) as link,
            ):
                self._update(replace(self.status, state=State.INDEXING))
                await link.call("find_files", {"query": "", "maxResults": 1})  # returns once the scan is done
                self._update(replace(self.status, state=State.CONNECTED))
                while True:
                    deadline.reschedule(None)
                    while not (request := self._next_request()):
                        self._has_request.clear()
                        await self._has_request.wait()
                    deadline.reschedule(asyncio.get_running_loop().time() + DEADLINE_SECONDS)
                    await self._answer(server, link, request)
        except TimeoutError:
            raise ServerFault(f"The server gave no answer in {DEADLINE_SECONDS:g} s") from None

    def _next_request(self) -> _Request | None:
        return next((request for request in self._requests if not request.answer.done()), None)

    async def _answer(self, server: Server, link: "Link", request: _Request) -> None:
        arguments = dict(request.arguments)
        if request.tool == "grep" and not server.is_bundled:
            arguments |= {"output_mode": "count", "maxResults": WHOLE_PAGE}
        if request.cursor:
            issuer, _, arguments["cursor"] = request.cursor.partition(":")
            if issuer != str(self._children):
                request.fail(CursorLost())
                return
        try:
            page = request.parse(await link.call(request.tool, arguments))
        except ServerFault as fault:
            if not (request.cursor and "is unknown or used up" in str(fault)):
                raise
            request.fail(CursorLost())
            return
        if request.is_search:
            self._failures = 0
        if not request.answer.done():
            request.answer.set_result(page._replace(cursor=page.cursor and f"{self._children}:{page.cursor}"))

    def _notice(self, logger: str, data: Any) -> None:
        match logger, data:
            case "fff.scan", {"phase": str(phase), "files": int(files)} if self._owner:
                self._update(replace(self.status, scanned=files, watching=phase == "ready"))
            case "fff.watch", {"paths": list(paths)}:
                self.on_events([str(path) for path in paths])

    def _show_download(self, fraction: float) -> None:
        self._update(replace(self.status, state=State.DOWNLOADING, downloaded=round(fraction, 2)))

    def _update(self, status: Status) -> None:
        if status != self.status:
            self.status = status
            self.on_status()


async def _load(module: str) -> Any:
    """Imports in a thread, since the SDK takes most of a second."""
    loaded = await asyncio.to_thread(importlib.import_module, module)
    gc.freeze()  # or every full collection would walk its models, and stall the screen
    return loaded
