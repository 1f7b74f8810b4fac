"""Speaks MCP to a server's process: a handshake, one tool call at a time, and its log messages.

The SDK's client would add half a second of imports and 45 MB to the screen's process.
"""

import asyncio
import itertools
import json
from asyncio.subprocess import Process
from collections.abc import Callable
from typing import Any, NoReturn

from fff_tui import __version__
from fff_tui.engine.replies import Reply
from fff_tui.engine.status import Refused, ServerFault

PROTOCOL_VERSION = "2025-11-25"  # a later version's handshake kills fff-mcp
METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}


class ServerConnection:
    """`listen` must run beside the other methods. Each raises `ServerFault` if the server breaks the protocol."""

    def __init__(self, process: Process, on_log: Callable[[str, Any], None]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._on_log = on_log
        self._numbers = itertools.count(1)
        self._replies: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    async def listen(self) -> NoReturn:
        while line := await self._next_line():
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                message = None
            match message:
                case {"method": "ping", "id": number}:
                    self._send(id=number, result={})
                case {"method": _, "id": number}:
                    self._send(id=number, error=METHOD_NOT_FOUND)
                case {"method": "notifications/message", "params": {"logger": str(logger), "data": data}}:
                    self._on_log(logger, data)
                case {"method": _}:
                    pass
                case {"result": _} | {"error": _}:
                    self._replies.put_nowait(message)
                case _:
                    raise ServerFault(f"The server sent something that is not MCP: {line[:80]!r}")
        raise ServerFault("The server closed the connection")

    async def shake_hands(self) -> None:
        about = {"name": "fff-tui", "version": __version__}
        match await self._request("initialize", protocolVersion=PROTOCOL_VERSION, capabilities={}, clientInfo=about):
            case {"protocolVersion": str()}:
                self._send(method="notifications/initialized")
            case result:
                raise _broken(result)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        match result := await self._request("tools/call", name=tool, arguments=arguments):
            case {"content": list(blocks)}:
                text = "\n".join(str(block["text"]) for block in blocks if isinstance(block, dict) and "text" in block)
            case _:
                raise _broken(result)
        if result.get("isError"):
            raise Refused(f"The server refused {tool}: {text[:300]}")
        return Reply(text, result.get("structuredContent"))

    async def _request(self, method: str, **params: object) -> Any:
        self._send(id=(number := next(self._numbers)), method=method, params=params)
        while (reply := await self._replies.get()).get("id") not in (number, None):
            pass
        if error := reply.get("error"):
            message = error.get("message", error) if isinstance(error, dict) else error
            raise ServerFault(f"The server reported an error: {str(message)[:300]}")
        return reply.get("result")

    def _send(self, **message: object) -> None:
        if not self._input.is_closing():  # `listen` is about to say why
            self._input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def _next_line(self) -> bytes:
        try:
            return await self._output.readline()
        except ValueError as error:  # over the stream's limit
            raise _broken(error) from error


def _broken(cause: object) -> ServerFault:
    return ServerFault(f"The server broke the protocol: {str(cause)[:300]}")
