"""Reads the output of `git diff` into files and hunks."""

import re
from typing import NamedTuple

from fff_tui.repo import disk
from fff_tui.repo.quoting import unquoted_path

# What `parse_patch` relies on, whatever the user's settings.
FORMAT_OPTIONS = ("--src-prefix=a/", "--dst-prefix=b/", "--full-index", "--inter-hunk-context=0")
SUBMODULE_MODE = b" 160000"
FILE_START = re.compile(rb"^diff --git ", re.MULTILINE)
HUNK_START = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)\n", re.MULTILINE)
HEADER = re.compile(rb"^(rename from|rename to|new file|deleted file|\w+ mode|index|Binary) (.*)", re.MULTILINE)


class Hunk(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    heading: str  # Git's guess at the enclosing definition
    body: bytes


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
    hunks: list[Hunk]


class Patch(NamedTuple):
    files: list[FilePatch]
    is_cut: bool


def parse_patch(output: bytes, max_bytes: int) -> Patch:
    whole_lines = output[: output.rfind(b"\n", 0, max_bytes) + 1]
    return Patch([_file(part) for part in FILE_START.split(whole_lines)[1:]], len(output) > max_bytes)


def _file(part: bytes) -> FilePatch:
    head, *pieces = HUNK_START.split(part)
    names, _, rest = head.partition(b"\n")
    headers = dict(HEADER.findall(rest))
    # Unless the file was renamed, its two names are equally long, which tells where one ends.
    path = unquoted_path(headers[b"rename to"]) if b"rename to" in headers else _second_name(names)
    old_blob, _, blob = headers.get(b"index", b"").decode().partition(" ")[0].partition("..")
    modes = (headers[b"old mode"].decode(), headers[b"new mode"].decode()) if b"new mode" in headers else None
    size = HUNK_START.groups + 1
    return FilePatch(
        path=path,
        old_path=unquoted_path(headers.get(b"rename from", b"")),
        is_new=b"new file" in headers,
        is_deleted=b"deleted file" in headers,
        is_binary=b"Binary" in headers,
        is_submodule=any(headers.get(name, b"").endswith(SUBMODULE_MODE) for name in (b"index", b"new file")),
        modes=modes,
        old_blob=old_blob,
        blob=blob,
        hunks=[_hunk(*pieces[at : at + size]) for at in range(0, len(pieces), size)],
    )


def _second_name(names: bytes) -> str:
    return unquoted_path(names[len(names) // 2 + 1 :]).removeprefix("b/")


def _hunk(old_start: bytes, old_count: bytes, start: bytes, count: bytes, heading: bytes, body: bytes) -> Hunk:
    return Hunk(int(old_start), int(old_count or 1), int(start), int(count or 1), disk.split_lines(heading)[0], body)
