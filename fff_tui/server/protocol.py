"""Speaks as much MCP as the app does: JSON-RPC, one message a line."""

import json
import threading
from typing import Any, BinaryIO

from fff_tui import __version__
from fff_tui.server import SERVER_NAME
from fff_tui.server.engine import Engine, EngineError
from fff_tui.server.monitor import Monitor
from fff_tui.server.tools import TOOLS, Json, ToolError, Tools

PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Protocol:
    def __init__(self, engine: Engine, output: BinaryIO) -> None:
        self.monitor = Monitor(engine, self._notify)
        self._tools = Tools(engine, self.monitor)
        self._output = output
        self._writing = threading.RLock()
        self._initialized = False
        self._early_notifications: dict[str, Json] = {}

    def handle(self, line: bytes) -> None:
        identifier = None
        try:
            try:
                message = json.loads(line)
            except ValueError as error:
                raise RpcError(PARSE_ERROR, str(error)) from error
            if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
                raise RpcError(INVALID_REQUEST, "A message and its params must be objects.")
            identifier, method = message.get("id"), message.get("method")
            if method == "notifications/initialized":
                self._begin_notifying()
            elif identifier is not None and method is not None:
                self._send({"id": identifier, "result": self._answer(method, message.get("params") or {})})
        except RpcError as error:
            self._send({"id": identifier, "error": {"code": error.code, "message": str(error)}})

    def _answer(self, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                wanted = params.get("protocolVersion")
                return {
                    "protocolVersion": wanted if wanted in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[0],
                    "capabilities": {"tools": {}, "logging": {}},
                    "serverInfo": {"name": SERVER_NAME, "version": __version__},
                }
            case "tools/call":
                return self._call_tool(params.get("name"), params.get("arguments") or {})
        raise RpcError(METHOD_NOT_FOUND, f"Unknown method: {method}")

    def _call_tool(self, name: Any, arguments: Any) -> Json:
        if name not in TOOLS:
            raise RpcError(INVALID_PARAMS, f"Unknown tool: {name}")
        try:
            return self._tools.call(name, arguments)
        except (ToolError, EngineError, UnicodeError) as error:
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}

    def _begin_notifying(self) -> None:
        with self._writing:
            self._initialized = True
            for logger, data in self._early_notifications.items():
                self._notify(logger, data)

    def _notify(self, logger: str, data: Json) -> None:
        with self._writing:
            if not self._initialized:
                self._early_notifications[logger] = data
            else:
                params = {"level": "info", "logger": logger, "data": data}
                self._send({"method": "notifications/message", "params": params})

    def _send(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"))
        with self._writing:
            self._output.write(line.encode() + b"\n")
            self._output.flush()
