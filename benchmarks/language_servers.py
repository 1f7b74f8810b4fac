"""A small client for the Language Server Protocol, and the five servers that the benchmarks ask for the truth."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

Json = Any

TIMEOUT_SECONDS = 1200
QUIET_SECONDS = 3
CONTENT_MODIFIED = -32801
LANGUAGE_IDS = {".py": "python", ".go": "go", ".java": "java", ".rs": "rust", ".tsx": "typescriptreact"}
CAPABILITIES = {
    "textDocument": {"definition": {"linkSupport": True}},
    "workspace": {"configuration": True, "workspaceFolders": True},
    "window": {"workDoneProgress": True},
    "experimental": {"serverStatusNotification": True},
}


@dataclass(frozen=True)
class Server:
    command: tuple[str, ...]
    # For a server that does not tell its version when it starts.
    version_command: tuple[str, ...] = ()
    options: Json = field(default_factory=dict)
    # Answers to `workspace/configuration`, by section.
    settings: Json = field(default_factory=dict)
    # Recognises the notification that the project is loaded. Other servers hold a request until then.
    is_loaded: Callable[[Json], bool] | None = None
    # Finds references only in files that are open or that the project's settings list, which often omit the tests.
    needs_open_files: bool = False


SERVERS = {
    "python": Server(
        ("pyright-langserver", "--stdio"),
        version_command=("pyright", "--version"),
        settings={"python": {"analysis": {"autoSearchPaths": True}}, "python.analysis": {"autoSearchPaths": True}},
        needs_open_files=True,
    ),
    "typescript": Server(
        ("typescript-language-server", "--stdio"),
        version_command=("typescript-language-server", "--version"),
        # The syntax server would answer from one file while the project loads.
        options={"tsserver": {"useSyntaxServer": "never"}, "disableAutomaticTypingAcquisition": True},
        needs_open_files=True,
    ),
    "go": Server(("gopls",), version_command=("gopls", "version")),
    "java": Server(
        ("jdtls", "--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false", "-data", "{scratch}"),
        options={
            # Without this, a definition in a library gets no answer.
            "extendedClientCapabilities": {"classFileContentsSupport": True},
            "settings": {"java": {"references": {"includeAccessors": False, "includeDecompiledSources": True}}},
        },
        is_loaded=lambda parameters: parameters.get("type") == "ServiceReady",
    ),
    "rust": Server(
        ("rust-analyzer",),
        options={"cargo": {"features": "all", "cfgs": ["debug_assertions"]}, "checkOnSave": False},
        is_loaded=lambda parameters: parameters.get("quiescent") is True,
    ),
}


class RequestFailed(Exception):
    pass


class Client:
    """Asks a running server one thing at a time."""

    def __init__(self, server: Server, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.version = ""
        self._server = server
        self._requests = requests
        self._messages: queue.Queue[Json] = queue.Queue()
        self._last_id = 0
        self._opened: set[Path] = set()
        self._running_jobs: set[str | int] = set()
        self._loaded = server.is_loaded is None
        # A server that cannot write stops reading, so its output is always drained.
        threading.Thread(target=self._read, args=(replies,), daemon=True).start()

    def initialize(self, root: Path) -> None:
        parameters = {
            "processId": None,
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": CAPABILITIES,
            "initializationOptions": self._server.options,
        }
        reply = self.request("initialize", parameters)
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": self._server.settings})
        if self._server.version_command:
            self.version = subprocess.check_output(self._server.version_command, text=True).split()[-1]
        else:
            self.version = reply["serverInfo"]["version"]

    def open(self, path: Path) -> None:
        if path not in self._opened:
            self._opened.add(path)
            language = LANGUAGE_IDS.get(path.suffix, "typescript")
            text = path.read_bytes().decode(errors="replace")
            document = {"uri": path.as_uri(), "languageId": language, "version": 1, "text": text}
            self._send(method="textDocument/didOpen", params={"textDocument": document})

    def wait_until_indexed(self) -> None:
        """Wait until the project is loaded, no job is running and the server has gone quiet."""
        while True:
            while not self._loaded or self._running_jobs:
                self._receive(TIMEOUT_SECONDS)
            try:
                self._receive(QUIET_SECONDS)
            except queue.Empty:
                return

    def locations(self, method: str, path: Path, row: int, character: int) -> list[tuple[str, Json]]:
        """Ask for a `definition` or `references` at a position, as pairs of a URI and a range."""
        self.open(path)
        parameters: Json = {"textDocument": {"uri": path.as_uri()}, "position": {"line": row, "character": character}}
        if method == "references":
            parameters["context"] = {"includeDeclaration": False}
        reply = self.request(f"textDocument/{method}", parameters) or []
        return [
            (item["targetUri"], item["targetSelectionRange"]) if "targetUri" in item else (item["uri"], item["range"])
            for item in (reply if isinstance(reply, list) else [reply])
        ]

    def request(self, method: str, parameters: Json) -> Json:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=parameters)
        message = self._receive(TIMEOUT_SECONDS)
        while "method" in message or message["id"] != self._last_id:
            message = self._receive(TIMEOUT_SECONDS)
        if "error" not in message:
            return message.get("result")
        if message["error"]["code"] == CONTENT_MODIFIED:
            return self.request(method, parameters)
        raise RequestFailed(message["error"]["message"])

    def _receive(self, timeout: float) -> Json:
        """Take the next message, after answering it or noting the progress that it reports."""
        message = self._messages.get(timeout=timeout)
        if message is None:
            raise EOFError(f"{self._server.command[0]} has ended")
        method, parameters = message.get("method"), message.get("params")
        if method == "workspace/configuration":
            sections = [item.get("section") for item in parameters["items"]]
            self._send(id=message["id"], result=[self._server.settings.get(section) for section in sections])
        elif method and "id" in message:
            self._send(id=message["id"], result=None)
        elif method == "$/progress" and parameters["value"]["kind"] == "begin":
            self._running_jobs.add(parameters["token"])
        elif method == "$/progress" and parameters["value"]["kind"] == "end":
            self._running_jobs.discard(parameters["token"])
        elif self._server.is_loaded and isinstance(parameters, dict) and self._server.is_loaded(parameters):
            self._loaded = True
        return message

    def _send(self, **message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._requests.flush()

    def _read(self, replies: IO[bytes]) -> None:
        length = 0
        while header := replies.readline():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif header == b"\r\n":
                self._messages.put(json.loads(replies.read(length)))
        self._messages.put(None)


@contextmanager
def connect(server: Server, root: Path, files: list[Path]) -> Iterator[Client]:
    """Start a server from PATH and let it index `root`. It may write there and run the project's build."""
    with TemporaryDirectory(prefix="language-server-", ignore_cleanup_errors=True) as scratch:
        command = [word.format(scratch=scratch) for word in server.command]
        process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            assert process.stdin is not None
            assert process.stdout is not None
            client = Client(server, process.stdin, process.stdout)
            client.initialize(root)
            if server.needs_open_files:
                for path in files:
                    client.open(path)
            client.wait_until_indexed()
            yield client
        finally:
            process.terminate()
            process.wait()
