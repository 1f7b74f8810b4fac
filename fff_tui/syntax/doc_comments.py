"""Finds a definition's doc comment in the lines around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fff_tui.syntax.outline import Definition

SIGNATURE_LINES = 30
SUMMARY_CHARACTERS = 200
COMMENT = re.compile(r"\s*(?://|/\*|\*(?:[\s/*]|$)|--|#(?:[\s#:]|$))")
# An annotation, an attribute, or the return type that C puts on a line of its own.
BEFORE_NAME = re.compile(r"\s*(?:@|#?\[|template\b)|\w[\w\s*&:<>]*$")
DOCSTRING = re.compile(r"""\s*[rRuU]?("{3}|'{3})""")
MARKS = re.compile(r"""^\s*(?:[/*#!:=-]+|[rRuU]?(?:"{3}|'{3}))|(?:\*+/|"{3}|'{3})\s*$|</?(?:summary|p)>|[@\\]brief""")
SENTENCE_START = re.compile(r"(?!@|\w+:\S*$).*\w")  # unlike `@param a` or `eslint-disable:next`


class DocComment(NamedTuple):
    first_line: int  # of the comment and the signature together
    last_line: int
    lines: Sequence[str]

    @property
    def summary(self) -> str:
        texts = (MARKS.sub("", line[:SUMMARY_CHARACTERS]).strip() for line in self.lines)
        return next(filter(SENTENCE_START.match, texts), "")


def doc_comment(lines: Sequence[str], definition: Definition, *, has_docstrings: bool) -> DocComment:
    at = definition.line - 1
    end = at
    while end > max(0, at - SIGNATURE_LINES) and BEFORE_NAME.match(lines[end - 1][:SUMMARY_CHARACTERS]):
        end -= 1
    start = end
    while start and COMMENT.match(lines[start - 1]):
        start -= 1
    first = start + 1 if start < end else definition.line
    if has_docstrings and (docstring := _docstring(lines, at, min(definition.last_line, len(lines)))):
        return DocComment(first, docstring.stop, lines[docstring.start : docstring.stop])
    return DocComment(first, definition.line, lines[start:end])


def _docstring(lines: Sequence[str], at: int, stop: int) -> range | None:
    """Returns the indexes of its lines. It follows the colon that ends the signature."""
    signature = range(at, min(stop, at + SIGNATURE_LINES))
    start = 1 + next((index for index in signature if lines[index].partition(" #")[0].rstrip().endswith(":")), stop)
    if start >= stop or not (opening := DOCSTRING.match(lines[start])):
        return None
    closings = (index for index in range(start, stop) if lines[index].count(opening[1]) > (index == start))
    return range(start, next(closings, start) + 1)
