"""Works out syntax colours, only as far as the user has scrolled."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from fff_tui.repo.disk import Document
from fff_tui.runtime import delays

# Lexing from the top is the only way to be right inside a long string or comment; further down it takes too long.
FROM_THE_TOP_LINES = 1500
LEAD_IN_LINES = 200
RUN_LINES = 4000
LEXED_COLUMNS = 500
ROLES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment.PreprocFile, "string"),
    (Token.Comment, "comment"),
    (Token.Keyword.Type, "type"),
    (Token.Keyword.Constant, "constant"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "constant"),
    (Token.Name.Constant, "constant"),
    (Token.Name.Function, "function"),
    (Token.Name.Decorator, "function"),
    (Token.Name.Attribute, "function"),
    (Token.Name.Class, "type"),
    (Token.Name.Builtin, "type"),
    (Token.Name.Exception, "type"),
    (Token.Name.Tag, "keyword"),
    (Token.Generic.Heading, "function"),
    (Token.Generic.Subheading, "function"),
    (Token.Generic.Inserted, "added"),
    (Token.Generic.Deleted, "removed"),
)

COMMENT_MIDDLE = re.compile(r"\s*\*(?:\s|$)|(?:(?!/\*)[^\"'`])*\*/")
LONG_STRING_END = re.compile(r"[^\"=]*(?:\w\w\w|[.!?:)`])(\"\"\"|''')\s*$")
APOSTROPHE = re.compile(r"[^\W\d_]'(?:s|t|d|m|re|ve|ll) ")

Colours = list[tuple[int, int, str]]  # start, end and role


@cache
def _role(token: _TokenType) -> str:
    return next((role for parent, role in ROLES if token[: len(parent)] == parent), "")


@lru_cache(maxsize=256)
def _lexer(name: str, first_line: str) -> Lexer | None:
    if kind := find_lexer_class_for_filename(name):
        return kind(stripnl=False)
    if first_line.startswith("#!"):
        with suppress(ClassNotFound, StopIteration):
            words = (word.rpartition("/")[2] for word in first_line[2:].split())
            program = next(word for word in words if word != "env" and not word.startswith("-"))
            return get_lexer_by_name(program.rstrip("0123456789."), stripnl=False)
    return None


def _coloured_lines(lexer: Lexer, text: str) -> Iterator[Colours]:
    column = 0
    colours: Colours = []
    for token, value in lexer.get_tokens(text):
        for index, piece in enumerate(value.split("\n")):
            if index:
                yield colours
                column, colours = 0, []
            if piece and (role := _role(token)):
                colours.append((column, column + len(piece), role))
            column += len(piece)


def line_colours(name: str, text: str) -> Colours:
    """Guesses the colours of one line of the named file, without the lines around it."""
    if not (lexer := _lexer(name.rpartition("/")[2], "")):
        return []
    text = text[:LEXED_COLUMNS].replace("\r", " ").replace("\n", " ").replace("\ufeff", " ")
    before = "<?php " if "PHP" in lexer.name and "<?" not in text else ""
    after = "\n"
    if _is_all(lexer, before, "/* a */", "comment"):
        before += "/* " if COMMENT_MIDDLE.match(text) else ""
        after += "*/\n"  # some lexers know a comment only by both its ends
    if (end := LONG_STRING_END.match(text)) and _is_all(lexer, before, f"{end[1]}a{end[1]}", "string"):
        before += end[1]
    colours = _colours_between(lexer, before, text, after)
    if apostrophe := APOSTROPHE.search(text):
        at = apostrophe.start()
        if not any(start <= at < stop and role in ("comment", "string") for start, stop, role in colours):
            return []  # prose, from the middle of a long comment or string
    return colours


def _colours_between(lexer: Lexer, before: str, text: str, after: str) -> Colours:
    colours, shift = next(_coloured_lines(lexer, before + text + after), []), len(before)
    return [(max(0, start - shift), end - shift, role) for start, end, role in colours if end > shift]


@lru_cache(maxsize=256)
def _is_all(lexer: Lexer, before: str, sample: str, wanted: str) -> bool:
    """Tells whether the lexer gives the whole sample one role, which shows that the language has that syntax."""
    colours = _colours_between(lexer, before, sample, "\n")
    return sum(end - start for start, end, role in colours if role == wanted) == len(sample)


class Highlighter:
    def __init__(self, name: str, document: Document) -> None:
        self.colours: dict[int, Colours] = {}
        self._name = name
        self._document = document
        self._lines: Iterator[tuple[int, Colours]] = iter(())
        self._reached = 0

    def advance(self, first: int, last: int) -> bool:
        """Works for a moment on a range of lines. Returns whether there is more to do."""
        missing = next((number for number in range(first, last + 1) if number not in self.colours), None)
        if missing is None:
            return False
        if not (self._reached and 0 < missing - self._reached <= FROM_THE_TOP_LINES):
            self._restart(missing)
        deadline = time.monotonic() + delays.SLICE
        for number, colours in self._lines:
            self._reached, self.colours[number] = number, colours
            if number >= last or time.monotonic() > deadline:
                return True
        self._reached = 0
        return True

    def _restart(self, near: int) -> None:
        line, start = self._document.line, 1
        if near > FROM_THE_TOP_LINES:
            # An unindented line after a blank one is seldom inside anything.
            lead_in = range(near - LEAD_IN_LINES, near)
            start = next((n for n in lead_in if line(n)[:1].strip() and not line(n - 1)), lead_in[0])
        if len(self.colours) > 4 * RUN_LINES:
            self.colours = {}
        self._lines = _lex(self._name, self._document, start)


def _lex(name: str, document: Document, number: int) -> Iterator[tuple[int, Colours]]:
    """Colours a run of lines. As a method it would make a cycle, which keeps each text that was shown."""
    line, last = document.line, min(document.line_count, number + RUN_LINES)
    if lexer := _lexer(name, line(1)[:100]):
        text = "".join(line(n)[:LEXED_COLUMNS].replace("\r", " ") + "\n" for n in range(number, last + 1))
        for colours in _coloured_lines(lexer, text):
            yield number, colours
            number += 1
    yield from ((rest, []) for rest in range(number, last + 1))
