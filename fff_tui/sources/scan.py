"""Turns files into rows, or into counts, by reading them."""

import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from fff_tui.match.lines import Matcher
from fff_tui.query.options import MAX_SEARCH_BYTES, Options, Output
from fff_tui.repo import disk
from fff_tui.sources.rows import ContextRow, FileRow, MatchRow, Row

MINIFIED_LINE_BYTES = 300
HEADER_BYTES = 1024
MAX_WIDE_LINE_BYTES = 64 * disk.MIB
GENERATED_MARKER = re.compile(
    rb"@generated|do not edit|auto-?generated|automatically generated|generated automatically"
)


class Tally(NamedTuple):
    """What ranking needs to know of a file. All of it is false for one without a match."""

    lines: int  # that match
    has_whole_word: bool
    is_minified: bool
    is_generated: bool


def tally_file(root: Path, path: str, matcher: Matcher) -> Generator[None, None, Tally]:
    """Counts a file's matching lines, yielding after each block so that the caller can pause. Raises `disk.NoText`."""
    lines, has_whole_word, head = 0, False, b""
    for block in disk.text_blocks(f"{root}/{path}", MAX_SEARCH_BYTES):
        head = head or block[: disk.BLOCK_BYTES]
        _refuse_wide_line(matcher, block)
        if found := matcher.count_lines(block):
            lines += found
            has_whole_word = has_whole_word or matcher.has_whole_word(block)
        yield
    if not lines:
        return Tally(0, has_whole_word=False, is_minified=False, is_generated=False)
    return Tally(lines, has_whole_word, *traits_of(head))


def traits_of(head: bytes) -> tuple[bool, bool]:
    """Whether a file that starts so is minified, and whether it is generated."""
    is_minified = len(head) > MINIFIED_LINE_BYTES * (head.count(b"\n", 0, -1) + 1)
    return is_minified, bool(GENERATED_MARKER.search(head[:HEADER_BYTES].lower()))


def scan_files(
    root: Path, paths: Iterable[str], matcher: Matcher, options: Options, skipped: dict[str, str]
) -> Iterator[list[Row]]:
    """Yields the files' rows in small batches, often empty ones, so that the caller can pause or give up."""
    for path in paths:
        try:
            yield from _scan_file(f"{root}/{path}", path, matcher, options)
        except disk.Skipped as error:
            skipped[path] = str(error)
        except disk.NoText:
            yield []


def _scan_file(file: str, path: str, matcher: Matcher, options: Options) -> Iterator[list[Row]]:
    # A NUL at its very end makes a file binary, so no row leaves before all of it has been seen.
    may_match, count, block = False, 0, b""
    for block in disk.text_blocks(file, MAX_SEARCH_BYTES):
        _refuse_wide_line(matcher, block)
        may_match, count = may_match or matcher.may_match(block), count + 1
        yield []
    if not may_match:
        return
    blocks = [block] if count == 1 else disk.text_blocks(file, MAX_SEARCH_BYTES)
    if options.output is not Output.LINES:
        yield from _summary(matching_rows(path, blocks, matcher), counted=options.output is Output.COUNT)
    elif options.context:
        yield from _with_context(path, blocks, matcher, options.context)
    else:
        yield from matching_rows(path, blocks, matcher)


def _refuse_wide_line(matcher: Matcher, block: bytes) -> None:
    """Skips a huge line beyond ASCII: one emoji makes Python hold each of its characters in four bytes."""
    if len(block) > MAX_WIDE_LINE_BYTES and not block.isascii() and matcher.may_match(block):
        raise disk.Skipped(f"It matches in a line of over {disk.human_size(MAX_WIDE_LINE_BYTES)} that is not ASCII")


def matching_rows(path: str, blocks: Iterable[bytes], matcher: Matcher) -> Iterator[list[Row]]:
    """Yields one list for each block."""
    first, is_approximate = 1, matcher.is_approximate
    for block in blocks:
        yield [
            MatchRow(path, first + at, text, start, end, is_approximate=is_approximate)
            for at, text, (start, end) in matcher.matching_lines(block)
        ]
        first += block.count(b"\n")


def _summary(batches: Iterator[list[Row]], *, counted: bool) -> Iterator[list[Row]]:
    first, count = None, 0
    for rows in batches:
        first = first or next(iter(rows), None)
        count += len(rows)
        if first and not counted:
            break
        yield []
    if first:
        yield [replace(first.as_kind(FileRow), matches=count if counted else 0)]


def _with_context(path: str, blocks: Iterable[bytes], matcher: Matcher, context: int) -> Iterator[list[Row]]:
    before: deque[tuple[int, str]] = deque(maxlen=context)
    number = shown_until = 0
    blocks, to_match = tee(blocks)
    for block, found in zip(blocks, matching_rows(path, to_match, matcher), strict=True):
        matches, rows = {row.line: row for row in found}, list[Row]()
        for text in disk.split_lines(block):
            number += 1
            if number in matches:
                rows += [ContextRow(path, line, earlier) for line, earlier in before]
                rows.append(matches[number])
                before.clear()
                shown_until = number + context
            elif number <= shown_until:
                rows.append(ContextRow(path, number, text))
            else:
                before.append((number, text))
        yield rows
