"""A client of `fff-tui-server` for ordinary code, on the SDK's own, which checks each reply against its schema."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from tests.support.oracle import Hit

SERVER = str(Path(sys.executable).with_name("fff-tui-server"))
PATIENCE_SECONDS = 30
Line = tuple[str, int, str]


class Agent(ExitStack):
    def __init__(self, root: Path, environment: dict[str, str], mode: str = "auto") -> None:
        super().__init__()
        self._notices: SimpleQueue[tuple[str | None, Any]] = SimpleQueue()
        self.portal = self.enter_context(start_blocking_portal())
        parameters = StdioServerParameters(command=SERVER, args=[str(root)], env=environment)
        client = Client(stdio_client(parameters, sys.__stderr__), mode=mode, logging_callback=self._on_log)
        self.client = self.enter_context(self.portal.wrap_async_context_manager(client))

    def call(self, tool: str, **arguments: Any) -> types.CallToolResult:
        return self.portal.call(self.client.call_tool, tool, arguments)

    def begin(self, tool: str, **arguments: Any) -> Future[types.CallToolResult]:
        """Calls without waiting. To cancel the future is to cancel the call."""
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def ask(self, tool: str, **arguments: Any) -> dict[str, Any]:
        reply = self.call(tool, **arguments)
        assert not reply.is_error, reply.content
        return reply.structured_content

    def refusal(self, tool: str, **arguments: Any) -> str:
        reply = self.call(tool, **arguments)
        assert reply.is_error, reply.content
        return reply.content[0].text

    def pages(self, tool: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        yield (page := self.ask(tool, **arguments))
        while "cursor" in page:
            yield (page := self.ask(tool, **arguments, cursor=page["cursor"]))

    def all(self, field: str, tool: str, **arguments: Any) -> list[Any]:
        return [each for page in self.pages(tool, **arguments) for each in page[field]]

    def lines(self, mode: str, patterns: list[str], case: str, *, word: bool, page_size: int) -> list[Line]:
        """What ripgrep would be asked. The tools have no options for case or whole words, so a regex says those."""
        if mode != "regex" and case == "smart" and not word:
            matches = self.all("matches", "multi_grep", patterns=patterns, maxResults=page_size)
        else:
            if mode != "regex":
                patterns = [re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", pattern) for pattern in patterns]
            regex = f"(?:{'|'.join(patterns)})".replace(" ", r"\x20")
            regex = rf"\b{{start-half}}{regex}\b{{end-half}}" if word else regex
            flags = {"smart": "", "sensitive": "(?-i)", "ignore": "(?i)"}[case]
            matches = self.all("matches", "grep", query=flags + regex, maxResults=page_size)
        return sorted((match["path"], match["line"], match["text"]) for match in matches)

    def notice(self, logger: str, is_wanted: Callable[[Any], bool]) -> Any:
        while True:
            name, data = self._notices.get(timeout=PATIENCE_SECONDS)
            if name == logger and is_wanted(data):
                return data

    async def _on_log(self, params: types.LoggingMessageNotificationParams) -> None:
        self._notices.put((params.logger, params.data))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


def disagreements(lines: list[Line], hits: list[Hit]) -> list[object]:
    """Where a reply's lines are not ripgrep's. A long line may be cut, and bytes that are not UTF-8 are respelled."""

    def respelled(text: str, errors: str) -> str:
        return text.encode(errors="surrogateescape").decode(errors=errors)

    expected = {(respelled(path, "backslashreplace"), line): respelled(text, "replace") for path, line, _, text in hits}
    wrong: list[object] = []
    for path, line, text in lines:
        whole = expected.pop((path, line), None)
        if whole != text and not (whole and "…" in (text[:1], text[-1:]) and text.strip("…") in whole):
            wrong.append((path, line, text))
    return wrong + list(expected)
