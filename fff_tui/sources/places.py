"""Rows for the places that a pasted line, stack trace or URL points to."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.query.options import MAX_SEARCH_BYTES
from fff_tui.query.places import MentionedPlace, find_places
from fff_tui.repo import disk
from fff_tui.repo.disk import Document
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.rows import FileRow, PlaceRow, Row

MAX_PASTED_CHARACTERS = 65_536
DEFINING_WORDS = "class|def|fn|func|function"


def places_in(context: SearchContext) -> list[MentionedPlace]:
    project, request, snapshot = context.project, context.request, context.project.workspace.latest
    if not snapshot or len(request.text) > MAX_PASTED_CHARACTERS:
        return []
    root, near = project.root.path, project.working_folder or ""
    places = find_places(request.text, snapshot.files, root, near, cache(partial(_ref_names, root)))
    return [] if places and names_a_file(request.text.strip(), snapshot.files.paths) else places


def names_a_file(text: str, paths: Sequence[str]) -> bool:
    """Whether text that looks like a place, such as `a:12`, is the name of a file."""
    if not (sign := re.search(r"[:(#]", text)):
        return False
    name = text[text.rfind("/", 0, sign.start()) + 1 :]
    return any(path.endswith(name) for path in paths)


def read_places(root: Path, places: list[MentionedPlace]) -> dict[Row, str]:
    """Makes the rows, each with its error's message. Of several files that a name fits, those with such a line lead."""
    rows: dict[Row, str] = {}
    for _, alternatives in groupby(places, key=lambda place: (place.path.rpartition("/")[2], place.line, place.symbol)):
        found = [(*_read(root, place), place.message) for place in alternatives]
        rows |= {row: message for row, _, message in sorted(found, key=lambda each: not each[1])}
    return rows


def _ref_names(root: Path) -> set[str]:
    from fff_tui.repo import revisions  # only a pasted URL needs it

    try:
        return revisions.ref_names(root)
    except UserError:  # as outside Git
        return set()


def _read(root: Path, place: MentionedPlace) -> tuple[Row, bool]:
    """Returns the row, and whether the file has its line."""
    try:
        document = Document(disk.read_text(root / place.path, MAX_SEARCH_BYTES))
    except disk.NoText:
        document = Document(b"")
    line = _line_of(place.symbol, document.content) if place.symbol else place.line
    if not line:
        return FileRow(place.path), not place.symbol
    has_line = line <= document.line_count
    text, offset = document.line(line) if has_line else "", max(0, place.column - 1)
    encoded = text.encode(errors="surrogateescape")  # columns count bytes, as ripgrep's do
    start = len(encoded[:offset].decode(errors="surrogateescape")) + max(0, offset - len(encoded))
    return PlaceRow(place.path, line, text, start, start), has_line


def _line_of(dotted_name: str, content: bytes) -> int:
    at = 0
    for name in dotted_name.split("."):
        pattern = rf"\b(?:{DEFINING_WORDS}) +{re.escape(name)}\b".encode(errors="surrogateescape")
        if not (found := re.compile(pattern).search(content, at)):
            break
        at = found.end()
    return content.count(b"\n", 0, at) + 1 if at else 0
