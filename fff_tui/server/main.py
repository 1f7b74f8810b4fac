"""The process of the bundled server. It speaks as much MCP as the app does: JSON-RPC, one message a line."""

import argparse
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn

from fff_tui import __version__
from fff_tui.runtime.libc import release_memory, return_large_blocks
from fff_tui.runtime.startup import reopen_output
from fff_tui.server import SERVER_NAME
from fff_tui.server.index import FffError, FffIndex
from fff_tui.server.monitor import IndexMonitor
from fff_tui.server.tools import TOOLS, Json, ToolError, Tools

PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
EXIT_TIMEOUT_SECONDS = 2.0  # for the last reply, once the input has ended
IDLE_SECONDS = 5  # freed memory is then given back, although the next search must fetch its buffers again


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class RpcServer:
    def __init__(self, index: FffIndex, output: BinaryIO) -> None:
        self.monitor = IndexMonitor(index, self._notify)
        self._tools = Tools(index, self.monitor)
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
        except (ToolError, FffError, UnicodeError) as error:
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


def main() -> NoReturn:
    parser = argparse.ArgumentParser()
    parser.add_argument("root")
    parser.add_argument("--any-dir", action="store_true", help="allow the home directory and /")
    arguments = parser.parse_args()
    return_large_blocks()
    try:
        index = FffIndex(os.path.realpath(arguments.root, strict=True), any_dir=arguments.any_dir)
    except (OSError, FffError) as error:
        parser.exit(2, f"{error}\n")

    reopen_output()
    server = RpcServer(index, sys.stdout.buffer)
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def next_request() -> bytes | None:
        try:
            return requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            release_memory()
            return requests.get()

    def answer() -> None:
        for request in iter(next_request, None):
            server.handle(request)

    _start_thread(server.monitor.run)
    worker = _start_thread(answer)
    # This thread only reads, so the end of input ends the process even while FFF hangs.
    try:
        for line in sys.stdin.buffer:
            if line.strip():
                requests.put(line)
        requests.put(None)
        worker.join(EXIT_TIMEOUT_SECONDS)
    finally:
        os._exit(0)


def _start_thread(job: Callable[[], object]) -> threading.Thread:
    """Runs a job whose failure ends the process: a client can restart a dead server, not a deaf one."""

    def guarded() -> None:
        try:
            job()
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    main()
