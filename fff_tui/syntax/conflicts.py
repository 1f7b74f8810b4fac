"""Reads a file with merge conflicts as the two files that it holds."""

import re

CONFLICT = re.compile(
    rb"(?ms)^<{7,} [^\n]*\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?^={7,}\r?\n(?P<theirs>.*?)^>{7,} [^\n]*"
)
NOT_LINE_END = re.compile(rb"[^\r\n]")


def sides_of(content: bytes) -> list[bytes]:
    """Each side alone, with all else in a conflict blanked so that it keeps its place. Or else just the content."""
    if b"\n>>>>>>>" not in content or not (conflicts := list(CONFLICT.finditer(content))):
        return [content]
    sides = []
    for side in ("ours", "theirs"):
        kept = bytearray(content)
        for conflict in conflicts:
            kept[slice(*conflict.span())] = NOT_LINE_END.sub(b" ", conflict[0])
            kept[slice(*conflict.span(side))] = conflict[side]
        sides.append(bytes(kept))
    return sides
