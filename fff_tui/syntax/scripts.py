"""Finds the `<script>` blocks of Vue, Svelte and HTML, so that JavaScript's or TypeScript's grammar can read them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fff_tui.syntax.languages import TSX, TYPESCRIPT, Language

# What is not closed runs to the end of the file, so nothing is searched twice.
COMMENT_OR_SCRIPT = re.compile(
    rb"""(?is)<!--.*?(?:-->|\Z)|<script(?P<attributes>\s(?:"[^"]*+"|'[^']*+'|[^>])*+)?(?:>|\Z)"""
    rb"(?:(?<=/>)|(?P<code>.*?)(?:</script\b|\Z))"
)
TYPE = re.compile(rb"""(?i)\s(?:type|lang)\s*=\s*["']?(?:(?:text|application)/(?:x-)?)?([^\s"';]*)""")
CODE_TYPES = frozenset(
    {b"", b"module", b"js", b"javascript", b"ecmascript", b"jsx", b"babel", b"ts", b"typescript", b"tsx"}
)
BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
END_OF_STATEMENT = b"\n;"  # shorter than the closing tag, whose place it takes


class Script(NamedTuple):
    start: int
    end: int
    types: set[bytes]


def scripts_in(content: bytes) -> Iterator[Script]:
    """Yields the blocks that hold code, and not JSON or a template."""
    for block in COMMENT_OR_SCRIPT.finditer(content):
        types = {each.lower() for each in TYPE.findall(block["attributes"] or b"")}
        if block["code"] and types <= CODE_TYPES:
            yield Script(*block.span("code"), types)


def without_markup(content: bytes, language: Language) -> tuple[bytes, Language]:
    """Blanks all but the scripts, which stay where they were, and says in which language to parse them."""
    source, types = bytearray(content.translate(BLANKS)), set[bytes]()
    for script in scripts_in(content):
        source[script.start : script.end + len(END_OF_STATEMENT)] = (
            content[script.start : script.end] + END_OF_STATEMENT
        )
        types |= script.types
    if types & {b"tsx", b"jsx"}:
        language = TSX
    elif types & {b"ts", b"typescript"} and language.grammar != TYPESCRIPT.grammar:
        language = TYPESCRIPT
    return bytes(source[: len(content)]), language
