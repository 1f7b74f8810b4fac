"""Reads a Makefile line by line, as Make does. The grammar for Make fails on many real ones."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fff_tui.syntax.nesting import RawDefinition
from fff_tui.syntax.outline import SymbolKind

LINE = re.compile(rb"(?:[^\\\n]++|\\\r?\n|\\.?)++")  # with the lines that continue it
MODIFIERS = rb"\s*+(?:(?:export|override|private)\s++)*"
DEFINE = re.compile(MODIFIERS + rb"define\s++([^\s:+?!=]+)")
END_OF_DEFINE = re.compile(rb"\s*endef\b")
VARIABLE = re.compile(MODIFIERS + rb"([^\s:+?!=]++)\s*+(?::{1,3}|[?!])?=")  # `+=` only adds to one
DIRECTIVE = re.compile(rb"\s*(?:ifn?eq|ifn?def|else|endif|[-s]?include|vpath|(?:un)?export)(?![\w.:-])")
# After its colon, `name = value` only sets a variable for the target.
RULE = re.compile(rb"([^:=;]++):{1,2}+(?![^;=]*+=)")
WORD = re.compile(rb"[^\s\\&]+")
SPECIAL_NAME = re.compile(rb"\.[A-Z_]+")  # such as `.PHONY`
REFERENCE_SIGN = re.compile(rb"\\#|\$[({]|[(){}#]")


def read(content: bytes) -> list[RawDefinition]:
    found: list[RawDefinition] = []
    targets: list[RawDefinition] = []  # of the rule that a line with a tab belongs to
    open_defines: list[RawDefinition] = []
    for line in LINE.finditer(content):
        start, end = line.span()
        if open_defines and END_OF_DEFINE.match(line[0]):
            open_defines.pop().end = end
        elif line[0].startswith(b"\t") and (targets or open_defines):
            if targets:
                targets[-1].end = end
        elif define := DEFINE.match(content, start, end):
            open_defines.append(RawDefinition(SymbolKind.MACRO, *define.span(1), len(content)))
            found += open_defines if len(open_defines) == 1 else []
            targets = []
        elif not open_defines:
            code = _without_references(line[0])
            if variable := VARIABLE.match(code):
                first, last = variable.span(1)
                found.append(RawDefinition(SymbolKind.VARIABLE, start + first, start + last, end, is_assignment=True))
                targets = []
            elif code.strip() and not DIRECTIVE.match(code):
                rule = None if code.startswith(b"\t") else RULE.match(code)
                targets = list(_targets(rule[1], start, end)) if rule else []
                found += targets
    for target, following in reversed(list(pairwise(found))):
        if target.statement and target.statement == following.statement:  # they share a recipe
            target.end = following.end
    return [each for each in found if not SPECIAL_NAME.fullmatch(content, each.start, each.name_end)]


def _targets(names: bytes, start: int, end: int) -> Iterator[RawDefinition]:
    for word in WORD.finditer(names):
        yield RawDefinition(SymbolKind.TARGET, start + word.start(), start + word.end(), end, statement=end)


def _without_references(line: bytes) -> bytes:
    """Drops the comment, and makes each `$(...)` part of a word, so that its colons and spaces do not count."""
    code, start, depth = bytearray(line), 0, 0
    for sign in REFERENCE_SIGN.finditer(line):
        if sign[0] == b"#" and not depth:
            return bytes(code[: sign.start()])
        if sign[0].startswith(b"$") or (depth and sign[0] in b"({"):
            start, depth = start if depth else sign.start(), depth + 1
        elif depth and sign[0] in b")}":
            depth -= 1
            if not depth:
                code[start : sign.end()] = b"_" * (sign.end() - start)
    return bytes(code[:start] if depth else code)
