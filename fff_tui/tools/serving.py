"""Connects the tools to a client through the SDK, for as long as its input lasts."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NoReturn

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from fff_tui import __version__
from fff_tui.config.settings import SettingsLoader
from fff_tui.errors import UserError
from fff_tui.runtime.tasks import Tasks
from fff_tui.tools.calls import Calls
from fff_tui.tools.folder import Folder, locate
from fff_tui.tools.schemas import INSTRUCTIONS, TOOLS, Json
from fff_tui.tools.spelling import clip, spell_path
from fff_tui.workspace.workspace import ChangeQueue

MAX_REPORTED_PATHS = 1000
MAX_THREADS = 256  # a search that waits for Git holds one, and asyncio's own pool may have only five

Context = ServerRequestContext[Any]


def serve(name: str, start: str, *, any_dir: bool) -> None:
    asyncio.new_event_loop().run_until_complete(_serve(name, start, any_dir=any_dir))


async def _serve(name: str, start: str, *, any_dir: bool) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MAX_THREADS))
    tasks, ended = Tasks(), asyncio.Event()
    # What an agent finds must not depend on the repository's own settings.
    folder = Folder(*locate(start, any_dir=any_dir), SettingsLoader().load(None), tasks)
    with suppress(NotImplementedError):  # Windows
        for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            asyncio.get_running_loop().add_signal_handler(number, ended.set)
    # This task is left to the end of the process: it cannot be cancelled while it waits for input.
    talking = asyncio.create_task(Connection(folder, tasks).run(name))
    talking.add_done_callback(lambda _: ended.set())
    try:
        await tasks.supervise(ended.wait())
        if talking.done():
            talking.result()
    finally:
        await folder.project.close()
        await tasks.close()


def _refusal_of_probe(item: SessionMessage | Exception) -> SessionMessage | None:
    """Turns a client that asks which protocol to speak to the handshake, since only that has notifications."""
    request = item.message if isinstance(item, SessionMessage) else None
    if not (isinstance(request, types.JSONRPCRequest) and request.method == "server/discover"):
        return None
    error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Begin with initialize, or with a call.")
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error))


class Connection:
    def __init__(self, folder: Folder, tasks: Tasks) -> None:
        self._folder = folder
        self._tasks = tasks
        self._calls = Calls(folder)
        self._unreported = ChangeQueue()
        self._client: asyncio.Future[ServerSession] = asyncio.Future()
        self._wants_notifications = True

    async def run(self, name: str) -> None:
        server: Server[Any] = Server(
            name,
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.add_request_handler("logging/setLevel", types.SetLevelRequestParams, self._set_level)
        server.add_notification_handler("notifications/initialized", types.NotificationParams, self._initialized)
        self._tasks.spawn(self._folder.pass_on_changes(self._unreported))
        self._tasks.spawn(self._report())
        relay, relayed = anyio.create_memory_object_stream[SessionMessage | Exception]()
        try:
            async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as group, relay:
                group.start_soon(server.run, relayed, outgoing, server.create_initialization_options())
                is_first = True
                async for item in incoming:
                    refusal = _refusal_of_probe(item) if is_first else None
                    await (outgoing.send(refusal) if refusal else relay.send(item))
                    is_first = False
        except* BrokenPipeError:
            pass  # the client has gone

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in TOOLS.values()])

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {clip(params.name)}")
        # The SDK cancels every await of a handler, even those with which a search cleans up; a task, only once.
        answering = asyncio.create_task(self._calls.answer(params.name, params.arguments or {}))
        try:
            return types.CallToolResult.model_validate(await asyncio.shield(answering))
        finally:
            answering.cancel()

    async def _set_level(self, context: Context, params: types.SetLevelRequestParams) -> types.EmptyResult:
        self._wants_notifications = params.level in ("debug", "info")
        return types.EmptyResult()

    async def _initialized(self, context: Context, params: object) -> None:
        if not self._client.done():
            self._client.set_result(context.session)

    async def _report(self) -> NoReturn:
        """Sends the notifications. Searches need no index, so `ready` does not wait for one."""
        await self._notify("fff.scan", {"phase": "scanning", "files": 0})
        if self._folder.project.root.is_git:
            with suppress(UserError):  # a search will give the reason
                await self._folder.workspace.whole()
        await self._notify("fff.scan", {"phase": "ready", "files": len(self._folder.files.paths)})
        self._folder.project.clock.end_rest()  # so that Git is soon asked again
        while True:
            if paths := sorted(await self._unreported.next()):
                named = [spell_path(path) for path in paths[:MAX_REPORTED_PATHS]]
                await self._notify("fff.watch", {"paths": named, "complete": len(named) == len(paths)})

    async def _notify(self, logger: str, data: Json) -> None:
        client = await self._client  # for good, in a protocol version that has no handshake and so no notifications
        if self._wants_notifications:
            params = types.LoggingMessageNotificationParams(level="info", logger=logger, data=data)
            await client.send_notification(types.LoggingMessageNotification(params=params))
