"""The two things that the app asks: which files there are, and which of them match."""

import itertools
from collections.abc import Iterator
from typing import Any

from fff_tui.server.engine import Engine
from fff_tui.server.monitor import Monitor
from fff_tui.server.paging import Page, file_pages, matching_pages

Json = dict[str, Any]

TOOLS = ("find_files", "grep")
SCAN_WAIT_SECONDS = 30
MAX_QUERY_BYTES = 1000  # the engine panics on a few thousand
KEPT_CURSORS = 20


class ToolError(Exception):
    """A call that cannot be answered, with the reason."""


class Tools:
    def __init__(self, engine: Engine, monitor: Monitor) -> None:
        self._engine = engine
        self._monitor = monitor
        self._cursors: dict[str, Iterator[Page]] = {}
        self._cursor_numbers = itertools.count(1)

    def call(self, name: str, arguments: Json) -> Json:
        if not self._monitor.searchable.wait(SCAN_WAIT_SECONDS):
            raise ToolError("The index is still building; try again shortly.")
        if cursor := arguments.get("cursor"):
            if cursor not in self._cursors:
                raise ToolError(f"Cursor {cursor} is unknown or used up; search again without it.")
            return self._reply(self._cursors.pop(cursor))

        query, size = arguments["query"], arguments["maxResults"]
        if "\0" in query or len(query.encode()) > MAX_QUERY_BYTES:
            raise ToolError(f"A query holds at most {MAX_QUERY_BYTES} bytes, and no NUL.")
        if name == "find_files":
            return self._reply(file_pages(self._engine, query, size))
        return self._reply(matching_pages(self._engine, query, size, lambda: self._monitor.epoch))

    def _reply(self, pages: Iterator[Page]) -> Json:
        page, cursor = next(pages), None
        if page.more:
            cursor = str(next(self._cursor_numbers))
            self._cursors[cursor] = pages
            if len(self._cursors) > KEPT_CURSORS:
                del self._cursors[next(iter(self._cursors))]
        return {"content": [], "structuredContent": {"paths": page.paths, "cursor": cursor, "total": page.total}}
