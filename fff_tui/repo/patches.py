"""Parses the patches that Git prints: file headers, quoted names, hunks, and the combined diffs of merges."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from fff_tui.repo import disk

# The format that `parse` relies on, whatever the user's settings.
FORMAT_OPTIONS = ("--src-prefix=a/", "--dst-prefix=b/", "--full-index", "--inter-hunk-context=0")
SUBMODULE_MODE = b" 160000"
# These start with a line break because that is much quicker to search for than `^`.
FILE_HEADER = re.compile(rb"\n(rename \w+|new file|deleted file|\w+ mode|index|Binary) (.*)")
HUNK_HEADER = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")
QUOTED = re.compile(rb'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*)"')

PatchLine = tuple[bytes, bytes, int, int]  # its sign, its text, and its numbers in the new and the old file


class Hunk(NamedTuple):
    """The line numbers that a hunk covers in each file. An empty range starts at the line after the gap."""

    old: range
    new: range


class FilePatch(NamedTuple):
    path: str
    old_path: str  # if it was renamed
    is_new: bool
    is_deleted: bool
    is_binary: bool
    is_submodule: bool
    modes: tuple[str, str] | None  # before and after, if they differ
    old_blob: str
    blob: str
    body: bytes  # the hunks, with a line break before each line

    def hunks(self) -> list[Hunk]:
        return [
            Hunk(_line_range(old_start, old_count), _line_range(start, count))
            for old_start, old_count, start, count, _ in HUNK_HEADER.findall(self.body)
        ]

    def count_lines(self, sign: bytes) -> int:
        return self.body.count(b"\n" + sign)

    def lines(self) -> Iterator[PatchLine]:
        """Yields the lines of the hunks. A hunk's header has the sign `@`, and its heading as text.

        In the file that lacks it, an added or removed line has the number of the next line, given lines of context.
        """
        number = old_number = 0
        for start, end in disk.blocks(self.body):  # a huge patch is seldom read to its end
            for line in self.body[start:end].strip(b"\n").split(b"\n"):
                sign = line[:1]
                if sign == b"@" and (header := HUNK_HEADER.match(b"\n" + line)):
                    number, old_number = int(header[3]), int(header[1])
                    line = sign + header[5]
                yield sign, line[1:], number, old_number
                if sign == b" ":
                    number, old_number = number + 1, old_number + 1
                elif sign == b"+":
                    number += 1
                elif sign == b"-":
                    old_number += 1

    def changed_lines(self) -> list[PatchLine]:
        return [line for line in self.lines() if line[0] in (b"+", b"-")]


class MergedFile(NamedTuple):
    """One file of a combined diff."""

    path: str
    own_lines: list[bytes] | None  # those that no parent had, and those removed; None if Git shows no lines


def parse(output: bytes) -> list[FilePatch]:
    return [_file_patch(*section) for section in _sections(output, b"diff --git ")]


def of_new_file(path: str, content: bytes) -> FilePatch:
    """Returns the patch that adds a file which Git does not know."""
    lines = disk.split_bytes(content)
    body = b"\n+".join([b"\n@@ -0,0 +1,%d @@" % len(lines), *lines])
    return _file_patch(b"", {b"new file": b""}, body)._replace(path=path)


def parse_combined(output: bytes) -> list[MergedFile]:
    """Parses the `--cc` diff of one merge. Files whose content did not change are left out."""
    files = []
    for name, headers, body in _sections(output, b"diff --cc "):
        if body:
            files.append(MergedFile(unquoted_path(name), _own_lines(body)))
        elif b"deleted file" in headers or b"Binary" in headers:
            files.append(MergedFile(unquoted_path(name), None))
    return files


def unquoted(name: bytes) -> bytes:
    """Removes the C-style quoting that Git gives to unusual file names. Other names stay as they are."""
    quoted = QUOTED.fullmatch(name)
    return quoted[1].decode("unicode_escape").encode("latin-1") if quoted else name


def unquoted_path(name: bytes) -> str:
    return os.fsdecode(unquoted(name))


def _sections(output: bytes, file_start: bytes) -> Iterator[tuple[bytes, dict[bytes, bytes], bytes]]:
    """Yields for each file the rest of its first line, its other headers by keyword, and its hunks."""
    for section in (b"\n" + output).split(b"\n" + file_start)[1:]:
        head = section.partition(b"\n@@")[0]
        # These two come last. An older `git log -L` does not quote their names, which may hold line breaks.
        others, _, names = head.partition(b"\n--- ")
        headers = dict(FILE_HEADER.findall(others))
        if b"\n+++ " in names:  # a patch may be cut anywhere
            headers[b"---"], _, headers[b"+++"] = names.partition(b"\n+++ ")
        yield head.partition(b"\n")[0], headers, section[len(head) :]


def _file_patch(names: bytes, headers: dict[bytes, bytes], body: bytes) -> FilePatch:
    old_path, path = _paths(names, headers)
    index = headers.get(b"index", b"")
    old_blob, _, blob = index.decode().partition(" ")[0].partition("..")
    return FilePatch(
        path=path,
        old_path=old_path,
        is_new=b"new file" in headers,
        is_deleted=b"deleted file" in headers,
        is_binary=b"Binary" in headers,
        is_submodule=index.endswith(SUBMODULE_MODE) or headers.get(b"new file", b"").endswith(SUBMODULE_MODE),
        modes=(headers[b"old mode"].decode(), headers[b"new mode"].decode()) if b"new mode" in headers else None,
        old_blob=old_blob,
        blob=blob,
        body=body,
    )


def _paths(names: bytes, headers: dict[bytes, bytes]) -> tuple[str, str]:
    """Returns the path before a rename, or nothing, and the new path. `names` is the rest of the `diff --git` line."""
    if b"rename to" in headers:
        return unquoted_path(headers[b"rename from"]), unquoted_path(headers[b"rename to"])
    old, new = headers.get(b"---", b"/dev/null"), headers.get(b"+++", b"/dev/null")
    if new == b"/dev/null":  # both names on the first line are the same, so the second starts in the middle
        return "", _without_prefix(names[len(names) // 2 + 1 :])
    is_renamed = old != b"/dev/null" and old[2:] != new[2:]  # `git log -L` shows a rename only in these two lines
    return _without_prefix(old) if is_renamed else "", _without_prefix(new)


def _without_prefix(name: bytes) -> str:
    return unquoted_path(name.removesuffix(b"\t"))[len("a/") :]  # a tab ends a name that has a space


def _line_range(start: bytes, count: bytes) -> range:
    first = int(start) + 1 if count == b"0" else int(start)
    return range(first, first + int(count or 1))


def _own_lines(body: bytes) -> list[bytes]:
    """Picks the lines that a merge added or removed itself. Each starts with one sign for each parent."""
    parents = body.partition(b" ")[0].count(b"@") - 1
    added = b"+" * parents
    return [line[parents:] for line in body.split(b"\n") if line.startswith(added) or b"-" in line[:parents]]


def touches(hunks: list[Hunk], first_line: int, last_line: int) -> bool:
    """Says whether a hunk adds or removes lines in this stretch of the new file."""
    at = bisect_right(hunks, first_line, key=lambda hunk: hunk.new.stop)
    return at < len(hunks) and hunks[at].new.start <= last_line
