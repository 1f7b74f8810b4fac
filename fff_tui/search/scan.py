"""Turns files into rows by reading them."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from fff_tui.repo import disk
from fff_tui.search.matchers import Matcher
from fff_tui.search.options import Options, Output
from fff_tui.search.rows import Kind, Row

MAX_SEARCH_BYTES = 512 * disk.MIB


def scan_files(
    root: Path, paths: Iterable[str], matcher: Matcher, options: Options, skipped: dict[str, str]
) -> Iterator[list[Row]]:
    """Yields after each small piece of work, often nothing, so that the caller can pause or give up."""
    for path in paths:
        try:
            content = disk.read_text(f"{root}/{path}", MAX_SEARCH_BYTES)
        except disk.NoText as error:
            if isinstance(error, disk.Skipped):
                skipped[path] = str(error)
            yield []
            continue
        if options.output is not Output.LINES:
            yield from _summary(matching_rows(path, content, matcher), counted=options.output is Output.COUNT)
        elif options.context:
            yield from _with_context(path, content, matcher, options.context)
        else:
            yield from matching_rows(path, content, matcher)


def matching_rows(path: str, content: bytes, matcher: Matcher) -> Iterator[list[Row]]:
    """One list for each of the content's blocks."""
    counted, first_line = 0, 1
    for start, end in disk.blocks(content):
        if found := list(matcher.matching_lines(content[start:end])):
            first_line += content.count(b"\n", counted, start)
            counted = start
        yield [Row(path, Kind.MATCH, first_line + index, text, *span) for index, text, span in found]


def _summary(batches: Iterator[list[Row]], *, counted: bool) -> Iterator[list[Row]]:
    first, count = None, 0
    for rows in batches:
        first = first or next(iter(rows), None)
        count += len(rows)
        if first and not counted:
            break
        yield []
    if first:
        yield [first._replace(kind=Kind.FILE, matches=count if counted else 0)]


def _with_context(path: str, content: bytes, matcher: Matcher, context: int) -> Iterator[list[Row]]:
    before: deque[tuple[int, str]] = deque(maxlen=context)
    number = shown_until = 0
    for (start, end), found in zip(disk.blocks(content), matching_rows(path, content, matcher), strict=True):
        if not found and end == len(content) and shown_until <= number:
            yield []
            break
        matches, rows = {row.line: row for row in found}, []
        for text in disk.split_lines(content[start:end]):
            number += 1
            if number in matches:
                rows += [*(Row(path, Kind.CONTEXT, *line) for line in before), matches[number]]
                before.clear()
                shown_until = number + context
            elif number <= shown_until:
                rows.append(Row(path, Kind.CONTEXT, number, text))
            else:
                before.append((number, text))
        yield rows
