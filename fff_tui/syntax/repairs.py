"""Rewrites what a grammar would misread, or read slowly. Every other byte stays where it was."""

import re

from fff_tui.syntax.languages import Language

COMMENT_RUN = re.compile(rb"(\n[ \t]*+)(#.*+(?:\n\s*+#.*+){20,}+)")
LINE_ENDS_AS_SPACES = bytes.maketrans(b"\r\n", b"  ")
GENERIC_SIGNATURE = re.compile(rb"\n[ \t]*([ \t])<\s*(?:const )?[A-Z]\w*(?: extends |,| = |>\()")
COMMENTS = re.compile(rb"(?s)/\*.*?\*/|//[^\n]*")
COMMENT_REACH = 4000
CONFLICT_MARKER = re.compile(rb"(?m)^(?:(?:<{7,}|>{7,}|\|{7,}) .*|\|{7,}\r?$|={7,}\r?$)")
CONFLICT = re.compile(rb"<\|?=>")  # the first signs of its markers; `|` starts the base's version
NOT_LINE_END = re.compile(rb"[^\r\n]")


def with_comments_joined(content: bytes) -> bytes:
    """Makes one comment of a long run. From each comment, Python's grammar looks ahead to the end of the run."""
    return COMMENT_RUN.sub(lambda run: run[1] + run[2].translate(LINE_ENDS_AS_SPACES), content)


def with_blanks(content: bytes, language: Language) -> bytes:
    """Replaces what `language.blanked` matches by spaces."""
    if not language.blanked:
        return content
    source = bytearray(b"\n" + content)
    for pattern in language.blanked:
        for start, end in [match.span(1) for match in re.finditer(pattern, source)]:
            source[start:end] = b" " * (end - start)
    return bytes(source[1:])


def with_signatures_apart(content: bytes) -> bytes:
    """Puts a semicolon before a TypeScript signature that starts with `<`, which reads as part of the line above."""
    source = bytearray(content)
    for found in GENERIC_SIGNATURE.finditer(content):
        above = content[max(0, found.start() - COMMENT_REACH) : found.start()]
        if re.search(rb"[\w>\])}]\Z", COMMENTS.sub(b"", above).rstrip()):
            source[found.start(1)] = ord(";")
    return bytes(source)


def conflict_sides(content: bytes) -> list[bytes]:
    """Reads a file with merge conflicts as two files, each with the other side blanked. Any other file is one side."""
    markers = list(CONFLICT_MARKER.finditer(content)) if b"\n>>>>>>>" in content else []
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
