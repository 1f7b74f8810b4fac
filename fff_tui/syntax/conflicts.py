"""Reads a file with merge conflicts as the two files that it holds."""

import re

MARKER = re.compile(rb"(?m)^(?:(?:<{7,}|>{7,}|\|{7,}) .*|\|{7,}\r?$|={7,}\r?$)")
CONFLICT = re.compile(rb"<\|?=>")  # the first signs of its markers; `|` starts the base's version
NOT_LINE_END = re.compile(rb"[^\r\n]")


def sides_of(content: bytes) -> list[bytes]:
    """Each side alone, with all else in a conflict blanked so that it keeps its place. Or else just the content."""
    markers = list(MARKER.finditer(content)) if b"\n>>>>>>>" in content else []
    signs = bytes(marker[0][0] for marker in markers)
    if not (conflicts := [markers[slice(*found.span())] for found in CONFLICT.finditer(signs)]):
        return [content]
    ours, theirs = bytearray(content), bytearray(content)
    for first, *between, last in conflicts:
        _blank(ours, first.span(), (between[0].start(), last.end()))
        _blank(theirs, (first.start(), between[-1].end()), last.span())
    return [bytes(ours), bytes(theirs)]


def _blank(side: bytearray, *spans: tuple[int, int]) -> None:
    for start, end in spans:
        side[start:end] = NOT_LINE_END.sub(b" ", side[start:end])
