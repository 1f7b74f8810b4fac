"""Reads CSS and SCSS by their braces. SCSS's grammar lacks wheels for some platforms, and CSS's cannot read it."""

import re
from collections.abc import Iterator

from fff_tui.syntax.nesting import RawDefinition
from fff_tui.syntax.outline import SymbolKind, refuse_too_many

# What may hold a brace, a comma or a semicolon that is not one.
OPAQUE = re.compile(
    rb"""(?P<comment>/\*(?s:.*?)(?:\*/|\Z)|//.*)|\\.|"(?:\\.|[^"\n])*+"?|'(?:\\.|[^'\n])*+'?"""
    rb"""|url\([^"'()\s]*+\)|#\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"""
)
STATEMENT = re.compile(rb"\s*+(?P<head>[^{};]*+)(?P<end>[{};]|\Z)")
CALLABLE = re.compile(rb"@(?:(?P<mixin>mixin)|function)\s+(?P<name>[\w\x80-\xff-]+)")
ASSIGNMENT = re.compile(rb"(?P<name>(?:(?P<variable>\$)|--)[\w\x80-\xff-]+)\s*:")
AT_RULE = re.compile(rb"@(?:-\w+-)?(?:media|supports|container|layer|scope|keyframes|font-face|page|property)\b")
# Control flow, `@include`, a step of an animation, and nested properties as in `font: {`.
NOT_SELECTOR = re.compile(rb"@|(?:from|to)\s*(?:,|$)|\d|[\w-]+:(?:\s|$)")
SELECTOR = re.compile(rb"(?=[^\s,])(?:[^,(]++|\((?:[^()]++|\([^()]*+\))*+\)?)++")  # one of a list


def read(content: bytes) -> list[RawDefinition]:
    code = OPAQUE.sub(lambda text: (b" " if text["comment"] else b"_") * len(text[0]), content)
    found: list[RawDefinition] = []
    open_blocks: list[list[RawDefinition]] = []
    for statement in STATEMENT.finditer(code):
        start, end = statement.span("head")
        if statement["end"] == b"{":
            open_blocks.append(list(_block_names(code, start, end)))
            found += open_blocks[-1]
            refuse_too_many(len(found))
            continue
        # A variable in a block is local to it.
        if (assigned := ASSIGNMENT.match(code, start, end)) and not (assigned["variable"] and open_blocks):
            kind = SymbolKind.VARIABLE if assigned["variable"] else SymbolKind.KEY
            last = start + len(statement["head"].rstrip())
            found.append(RawDefinition(kind, *assigned.span("name"), last, is_assignment=kind is SymbolKind.VARIABLE))
        if statement["end"] == b"}" and open_blocks:
            for definition in open_blocks.pop():
                definition.end = statement.end()
    return found


def _block_names(code: bytes, start: int, end: int) -> Iterator[RawDefinition]:
    """Yields what the text before a `{` defines. Until its `}` is found, each lasts to the end of the file."""
    if named := CALLABLE.match(code, start, end):
        yield RawDefinition(SymbolKind.MIXIN if named["mixin"] else SymbolKind.FUNCTION, *named.span("name"), len(code))
    elif AT_RULE.match(code, start, end):
        yield RawDefinition(SymbolKind.SELECTOR, start, start + len(code[start:end].rstrip()), len(code))
    elif not NOT_SELECTOR.match(code, start, end):
        for selector in SELECTOR.finditer(code, start, end):
            name_end = selector.start() + len(selector[0].rstrip())
            yield RawDefinition(SymbolKind.SELECTOR, selector.start(), name_end, len(code), statement=end)
