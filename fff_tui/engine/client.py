"""The MCP SDK's client, attached to a child that is already running.

The SDK's own transport starts the process itself. This one lets the server scan while the SDK is still
being imported, and lets the session see the process die and kill it at once.
"""

import logging
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, Self

import anyio
from mcp import Client, MCPError, types
from mcp.shared.message import SessionMessage

from fff_tui import __version__
from fff_tui.engine.replies import Reply
from fff_tui.engine.status import Refused, ServerFault

# With no handler, the SDK's warnings would be printed over the screen.
logging.getLogger().addHandler(logging.NullHandler())


class ServerConnection:
    def __init__(self, client: Client) -> None:
        self._client = client

    @classmethod
    @asynccontextmanager
    async def open(cls, process: Process, on_notification: Callable[[str, Any], None]) -> AsyncIterator[Self]:
        """Shakes hands with the server. A `ServerFault` interrupts the body as soon as the server breaks the protocol.

        The SDK swallows what `on_notification` raises, so that should only put the message in a queue.
        """

        async def on_log(params: types.LoggingMessageNotificationParams) -> None:
            on_notification(params.logger or "", params.data)

        client = Client(
            _pipes(process),
            mode="legacy",  # the newer handshake kills fff-mcp
            client_info=types.Implementation(name="fff-tui", version=__version__),
            logging_callback=on_log,
            validate_tool_results=False,
        )
        with _as_fault():
            async with client:
                yield cls(client)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        with _as_fault():
            result = await self._client.call_tool(tool, arguments)
        text = "\n".join(block.text for block in result.content if isinstance(block, types.TextContent))
        if result.is_error:
            raise Refused(f"The server refused {tool}: {text[:300]}")
        return Reply(text, result.structured_content)


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # what a server sends can make the SDK raise nearly anything
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, ServerFault):
            raise cause from None
        kind = "reported an error" if isinstance(cause, MCPError) else "broke the protocol"
        raise ServerFault(f"The server {kind}: {str(cause)[:300] or type(cause).__name__}") from error


@asynccontextmanager
async def _pipes(process: Process) -> AsyncIterator[Any]:
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()

    async def read() -> None:
        assert process.stdout
        async for line in process.stdout:
            try:
                message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
            except ValueError:
                raise ServerFault(f"The server sent something that is not MCP: {line[:80]!r}") from None
            with suppress(anyio.BrokenResourceError):  # the client is closing
                await to_client.send(SessionMessage(message))
        raise ServerFault("The server closed the connection")

    async def write() -> None:
        assert process.stdin
        async for item in from_client:
            process.stdin.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    with to_client, incoming, outgoing, from_client:
        async with anyio.create_task_group() as pumps:
            pumps.start_soon(read)
            pumps.start_soon(write)
            yield incoming, outgoing
            pumps.cancel_scope.cancel()
