"""Reads a server's reply as a page of paths.

The official server writes prose for language models and does not escape names, so a file can look like a
hint, a count or a cursor. The files that Git lists settle what a line means.
"""

import re
from collections.abc import Container
from typing import Any, NamedTuple

from fff_tui.engine.status import ServerFault

NO_FILES = re.compile(r"0 results \((\d+) indexed\)")
FILES_HEADER = re.compile(
    r"(?:→ Read (?s:.+?) \((?:exact match!|best match — Read this file directly)\)\n)?(?:\d+/(\d+) matches\n)?"
)
FILE_ROW = re.compile(r"(.*) git:[a-z_]+")
HEAT = re.compile(r" - (?:hot|warm|frequent)\Z")
NO_EXACT_MATCH = re.compile(
    r"0 matches\.|0 matches for '.*'\. Auto-broadened to '.*':|0 exact matches\. \d+ approximate:"
    r"|0 content matches\. .*"
)
COUNT_ROW = re.compile(r"(.*): \d+")


class Reply(NamedTuple):
    text: str
    structured: Any = None


class Page(NamedTuple):
    paths: list[str]
    cursor: str | None = None
    total: int | None = None
    indexed: int | None = None  # the official server says this only when nothing matches


def parse_files(reply: Reply, known: Container[str]) -> Page:
    if reply.structured is not None:
        return _structured(reply.structured)
    if nothing := NO_FILES.fullmatch(reply.text):
        return Page([], None, 0, int(nothing[1]))
    header = FILES_HEADER.match(reply.text)
    assert header  # all its parts are optional
    body, cursor = reply.text[header.end() :], None
    if header[1]:
        body, separator, cursor = body.rpartition("\ncursor: ")
        if not separator:
            raise _unknown(reply.text)
    paths = [name if name in known else HEAT.sub("", name) for name in _rows(body, FILE_ROW, known)]
    return Page(paths, cursor, int(header[1]) if header[1] else None)


def parse_counts(reply: Reply, known: Container[str]) -> Page:
    if reply.structured is not None:
        return _structured(reply.structured)
    first = reply.text.partition("\n")[0]
    if NO_EXACT_MATCH.fullmatch(first) and first.rpartition(": ")[0] not in known:
        return Page([])  # whatever follows is a suggestion
    if more := re.search(r"\n\ncursor: (\S+)\Z", reply.text):
        return Page(_rows(reply.text[: more.start()], COUNT_ROW, known), more[1])
    return Page(_rows(reply.text, COUNT_ROW, known))


def _rows(body: str, shape: re.Pattern[str], known: Container[str]) -> list[str]:
    """A line of another shape is the start of a name with a newline, or a row without a Git status."""
    paths, fragments = [], ""
    for line in body.split("\n"):
        if not (row := shape.fullmatch(line)):
            fragments += line + "\n"
            continue
        if fragments + row[1] in known or row[1] not in known:
            paths.append(fragments + row[1])
        else:
            paths += [*_bare_names(fragments, known), row[1]]
        fragments = ""
    paths += _bare_names(fragments, known)
    if not paths:
        raise _unknown(body)
    return paths


def _bare_names(lines: str, known: Container[str]) -> list[str]:
    return [name for line in lines.split("\n") if (name := HEAT.sub("", line)) in known]


def _structured(content: Any) -> Page:
    if isinstance(content, dict):
        paths, cursor, total = content.get("paths"), content.get("cursor"), content.get("total")
        is_paths = isinstance(paths, list) and all(isinstance(path, str) for path in paths)
        if is_paths and isinstance(cursor, str | None) and isinstance(total, int | None):
            return Page(content["paths"], cursor, total)
    raise _unknown(str(content))


def _unknown(text: str) -> ServerFault:
    return ServerFault(f"The server's reply has no known shape: {text[:120]!r}")
