"""Reads a server's reply as a page of paths.

The official server writes prose for language models and does not escape names, so a file can look like a
hint, a count or a cursor. The files that Git lists settle what a line means.
"""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from fff_tui.engine.status import ServerFault

NO_FILES = re.compile(r"0 results \((\d+) indexed\)")
FILES_HEADER = re.compile(
    r"(?:→ Read (?s:.+?) \((?:exact match!|best match — Read this file directly)\)\n)?(?:\d+/(\d+) matches\n)?"
)
FILE_ROW = re.compile(r"(.*) git:[a-z_]+")
FRECENCY_SUFFIX = re.compile(r" - (?:hot|warm|frequent)\Z")
NO_EXACT_MATCH = re.compile(
    r"0 matches\.|0 matches for '.*'\. Auto-broadened to '.*':|0 exact matches\. \d+ approximate:"
    r"|0 content matches\. .*"
)
COUNT_ROW = re.compile(r"(.*): \d+")
# Tells a file that is not listed, perhaps because it is new, from a sentence.
LIKE_A_PATH = re.compile(r"\S*[^\s.:!?]|.*[./]\w+")
MOST_LINES_IN_NAME = 16


class Reply(NamedTuple):
    text: str
    structured: Any = None


class ReplyPage(NamedTuple):
    paths: list[str]
    cursor: str | None = None
    total: int | None = None
    indexed: int | None = None  # the official server says this only when nothing matches


def parse_files(reply: Reply, known: Container[str]) -> ReplyPage:
    if reply.structured is not None:
        return _structured(reply.structured)
    if nothing := NO_FILES.fullmatch(reply.text):
        return ReplyPage([], None, 0, int(nothing[1]))
    header = FILES_HEADER.match(reply.text)
    assert header  # all its parts are optional
    body, cursor = reply.text[header.end() :], None
    if header[1]:
        body, separator, cursor = body.rpartition("\ncursor: ")
        if not separator:
            raise _unknown(reply.text)
    paths: list[str] = []
    for lines_before, name in _rows(body, FILE_ROW, known):
        paths += _rows_without_status(lines_before, known)
        if name is not None:
            paths.append(_without_frecency(name, known))
    if not (paths or header[0]):
        raise _unknown(reply.text)
    return ReplyPage(paths, cursor, int(header[1]) if header[1] else None)


def parse_counts(reply: Reply, known: Container[str]) -> ReplyPage:
    if reply.structured is not None:
        return _structured(reply.structured)
    first = reply.text.partition("\n")[0]
    if NO_EXACT_MATCH.fullmatch(first) and first.rpartition(": ")[0] not in known:
        return ReplyPage([])  # whatever follows is a suggestion
    more = re.search(r"\n\ncursor: (\S+)\Z", reply.text)
    body = reply.text[: more.start()] if more else reply.text
    if not (paths := [name for _, name in _rows(body, COUNT_ROW, known) if name is not None]):
        raise _unknown(body)
    return ReplyPage(paths, more[1] if more else None)


def _rows(body: str, shape: re.Pattern[str], known: Container[str]) -> Iterator[tuple[list[str], str | None]]:
    """Yields the name in each row of that shape, with the other lines before it, and at last the lines left over."""
    others: list[str] = []
    for line in body.split("\n"):
        if not (row := shape.fullmatch(line)) or (line in known and row[1] not in known):
            others.append(line)
            continue
        # The lines just before may be the start of a name that holds newlines.
        starts = range(max(0, len(others) - MOST_LINES_IN_NAME), len(others))
        names = ((start, "\n".join([*others[start:], row[1]])) for start in starts)
        joined = ((start, name) for start, name in names if _without_frecency(name, known) in known)
        start, name = next(joined, (len(others), row[1]))
        yield others[:start], name
        others = []
    yield others, None


def _rows_without_status(lines: list[str], known: Container[str]) -> Iterator[str]:
    """Yields the names in these lines. Outside Git no file has a status, and in later versions no clean one has."""
    at = 0
    while at < len(lines):
        ends = range(at + 1, min(at + MOST_LINES_IN_NAME, len(lines)) + 1)
        names = ((end, _without_frecency("\n".join(lines[at:end]), known)) for end in ends)
        listed = ((end, name) for end, name in names if name in known)
        at, name = next(listed, (at + 1, _without_frecency(lines[at], known)))
        if name in known or LIKE_A_PATH.fullmatch(name):
            yield name


def _without_frecency(name: str, known: Container[str]) -> str:
    return name if name in known else FRECENCY_SUFFIX.sub("", name)


def _structured(content: Any) -> ReplyPage:
    if isinstance(content, dict):
        paths, cursor, total = content.get("paths"), content.get("cursor"), content.get("total")
        is_paths = isinstance(paths, list) and all(isinstance(path, str) for path in paths)
        if is_paths and isinstance(cursor, str | None) and isinstance(total, int | None):
            return ReplyPage(content["paths"], cursor, total)
    raise _unknown(str(content))


def _unknown(text: str) -> ServerFault:
    return ServerFault(f"The server's reply has no known shape: {text[:120]!r}")
