"""The three search tools: their arguments, cursors and replies."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from fff_tui.server.engine import Engine, Grep, Line
from fff_tui.server.monitor import Monitor
from fff_tui.server.paging import Page, file_pages, line_pages

Json = dict[str, Any]

SCAN_WAIT_SECONDS = 30
DEFAULT_RESULTS = 20
MAX_RESULTS = 1_000_000
MAX_CONTEXT = 100
MAX_QUERY_BYTES = 1000  # the engine panics on a few thousand
KEPT_CURSORS = 20
REGEX_CHARACTERS = frozenset("\\.+*?()|[]{}^$#&-~")
OUTPUT_MODES = ("content", "files_with_matches", "count")

_PAGING = {
    "maxResults": {"type": "number", "description": f"Page size; {DEFAULT_RESULTS} unless given."},
    "cursor": {"type": "string", "description": "From the previous reply. Each works once."},
}
_OUTPUT = {
    "output_mode": {"type": "string", "enum": list(OUTPUT_MODES)},
    "context": {"type": "number", "description": "Lines to add before and after each match."},
}


def _tool(name: str, description: str, required: str, properties: Json) -> Json:
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties | _PAGING, "required": [required]},
        "annotations": {"readOnlyHint": True, "openWorldHint": False},
    }


TOOLS = [
    _tool("find_files", "Find files by a fuzzy path.", "query", {"query": {"type": "string"}}),
    _tool(
        "grep",
        "Search file contents with smart case. A query with a metacharacter is a regex. "
        "A page may be empty and still have a cursor.",
        "query",
        {"query": {"type": "string"}} | _OUTPUT,
    ),
    _tool(
        "multi_grep",
        "Search file contents for any of several literals, with smart case.",
        "patterns",
        {
            "patterns": {"type": "array", "items": {"type": "string"}},
            "constraints": {"type": "string", "description": "File filters, such as `*.py !tests/`."},
        }
        | _OUTPUT,
    ),
]


class ToolError(Exception):
    """A call that cannot be answered, with the reason."""


class Tools:
    def __init__(self, engine: Engine, monitor: Monitor) -> None:
        self._engine = engine
        self._monitor = monitor
        self._cursors: dict[str, Callable[[], Json]] = {}
        self._cursor_numbers = itertools.count(1)

    def call(self, name: str, arguments: Json) -> Json:
        if not self._monitor.searchable.wait(SCAN_WAIT_SECONDS):
            raise ToolError("The index is still building; try again shortly.")
        if cursor := _string(arguments, "cursor", ""):
            if cursor not in self._cursors:
                raise ToolError(f"Cursor {cursor} is unknown or used up; search again without it.")
            return self._cursors.pop(cursor)()

        size = _number(arguments, "maxResults", MAX_RESULTS) or DEFAULT_RESULTS
        if name == "find_files":
            query = _checked(_string(arguments, "query"))
            return self._reply(file_pages(self._engine, query, size), _describe_paths)

        mode = _string(arguments, "output_mode", "content")
        if mode not in OUTPUT_MODES:
            raise ToolError(f"output_mode must be one of {', '.join(OUTPUT_MODES)}.")
        query = _checked(_string(arguments, "query")) if name == "grep" else _alternation(arguments)
        context = _number(arguments, "context", MAX_CONTEXT)
        grep = Grep(query, _is_regex(query), int(mode == "files_with_matches"), context)
        pages = line_pages(self._engine, grep, size, lambda: self._monitor.epoch)
        return self._reply(pages, lambda lines: _describe_lines(lines, mode))

    def _reply(self, pages: Iterator[Page[Any]], describe: Callable[[Any], tuple[Json, list[str]]]) -> Json:
        page = next(pages)
        structured, text = describe(page.items)
        if page.total is not None:
            structured |= {"total": page.total, "indexed": page.indexed}
        if page.more:
            structured["cursor"] = cursor = str(next(self._cursor_numbers))
            text = [*text, "", f"cursor: {cursor}"]
            self._cursors[cursor] = lambda: self._reply(pages, describe)
            if len(self._cursors) > KEPT_CURSORS:
                del self._cursors[next(iter(self._cursors))]
        content = [{"type": "text", "text": "\n".join(text) or "0 matches."}]
        return {"content": content, "structuredContent": structured}


def _describe_paths(paths: list[str]) -> tuple[Json, list[str]]:
    return {"paths": paths}, paths


def _describe_lines(lines: list[Line], mode: str) -> tuple[Json, list[str]]:
    counts = Counter(line.path for line in lines)
    structured, text = _describe_paths(list(counts))
    if mode == "count":
        structured["counts"] = list(counts.values())
        text = [f"{path}: {count}" for path, count in counts.items()]
    elif mode == "content":
        structured["matches"] = [line._asdict() for line in lines]
        text = [
            f"{line.path}{mark}{number}{mark}{content}"
            for line in lines
            for number, content in enumerate([*line.before, line.text, *line.after], line.line - len(line.before))
            for mark in [":" if number == line.line else "-"]
        ]
    return structured, text


def _is_regex(query: str) -> bool:
    """Whether a word that is not a file filter, such as `*.py` or `!tests/`, has a metacharacter."""
    words = [word for word in query.split() if not word.startswith(("*", "!")) and not word.endswith("/")]
    return not REGEX_CHARACTERS.isdisjoint("".join(words))


def _alternation(arguments: Json) -> str:
    """One regex for all patterns, because the engine's own multi-pattern search drops files."""
    patterns = arguments.get("patterns")
    if not isinstance(patterns, list) or not patterns or not all(isinstance(p, str) and p for p in patterns):
        raise ToolError("patterns must be a list of one or more non-empty strings.")
    constraints = _string(arguments, "constraints", "")
    _checked(constraints + "".join(patterns))
    flags = "(?-i)" if any(character.isupper() for character in "".join(patterns)) else "(?i)"
    branches = "|".join(f"({''.join(map(_escape, pattern))})" for pattern in patterns)
    # With no match the engine retries without its constraints; `type:(` makes that retry match nothing.
    guard = f"type:( {constraints} " if constraints.strip() else ""
    return rf"{guard}\x00{{0}}{flags}{branches}"


def _escape(character: str) -> str:
    if not character.isascii():
        return rf"(?u:\x{{{ord(character):x}}})"
    return character if character.isalnum() else rf"\x{ord(character):02x}"


def _checked(query: str) -> str:
    if "\0" in query or len(query.encode()) > MAX_QUERY_BYTES:
        raise ToolError(f"A query holds at most {MAX_QUERY_BYTES} bytes, and no NUL.")
    return query


def _string(arguments: Json, name: str, default: str | None = None) -> str:
    value = default if arguments.get(name) is None else arguments[name]
    if not isinstance(value, str):
        raise ToolError(f"{name} must be a string.")
    return value


def _number(arguments: Json, name: str, most: int) -> int:
    value = arguments.get(name) or 0
    if not isinstance(value, int | float) or not value >= 0:
        raise ToolError(f"{name} must be a number, zero or more.")
    return round(min(value, most))
