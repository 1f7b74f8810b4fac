"""Colours the lines of a diff that are in view: their syntax, and the words that changed."""

import re
from itertools import accumulate

from rapidfuzz.distance import Indel

from fff_tui.preview.colours import Colours, Highlighter, line_colours
from fff_tui.preview.diff import CHANGES, CODE, DiffLayout, DiffPart, FileSection
from fff_tui.repo.disk import Document
from fff_tui.text import Span

KEPT_SIDES = 16
MAX_COMPARED_LINES = 400
LINES_PER_STEP = 60

TOKEN = re.compile(r"\w+|\s+|.")
COMPARED_COLUMNS = 2000
LOOKAHEAD_LINES = 12
LEAST_LIKENESS = 0.5  # below it, a line is new rather than edited, and marks would only be noise


class DiffHighlighter:
    """Takes its colours from the whole file on each side, since a hunk can begin inside a comment or string."""

    def __init__(self, diff: DiffLayout) -> None:
        self.colours: dict[int, Colours] = {}
        self._diff = diff
        self._words: dict[int, list[Span]] = {}
        self._sides: dict[tuple[int, bool], tuple[Document, Highlighter]] = {}

    def advance(self, first: int, last: int) -> bool:
        """Works for a moment on a range of lines. Returns whether there is more to do."""
        missing = [number for number in range(first, last + 1) if number not in self.colours]
        for number in missing[:LINES_PER_STEP]:
            if not self._colour(number):
                break
        return bool(missing)

    def _colour(self, number: int) -> bool:
        """Works for a moment on one line. Returns whether it is done."""
        line, text = self._diff.line(number), self._diff.document.line(number)
        if line.part not in CODE or not line.section:
            self.colours[number] = []
            return True
        is_old, file_line = line.is_old, line.own_number
        document, highlighter = self._side(line.section, is_old)
        if file_line <= document.line_count and document.line(file_line) == text:
            highlighter.advance(file_line, file_line)
            if (colours := highlighter.colours.get(file_line)) is None:
                return False
        else:
            colours = line_colours(line.section.file.path, text)
        if line.part in CHANGES and number not in self._words:
            self._compare_words_around(number)
        role = "removed-word" if is_old else "added-word"
        self.colours[number] = colours + [(start, end, role) for start, end in self._words.get(number, [])]
        return True

    def _side(self, section: FileSection, is_old: bool) -> tuple[Document, Highlighter]:
        """Returns the old or the new version of a file, with its highlighter."""
        key, file = (section.first_line, is_old), section.file
        if key not in self._sides:
            if len(self._sides) > KEPT_SIDES:
                self._sides = {}
            document = Document(self._diff.side(section, is_old=is_old))  # if empty, each line is coloured by itself
            self._sides[key] = document, Highlighter(file.path.rpartition("/")[2], document)
        return self._sides[key]

    def _compare_words_around(self, number: int) -> None:
        diff = self._diff

        def is_in_run(at: int) -> bool:
            is_near = 1 <= at <= diff.document.line_count and abs(at - number) <= MAX_COMPARED_LINES
            return is_near and (diff.line(at).part in CHANGES or diff.line(at).part is DiffPart.REMARK)

        first = last = number
        while is_in_run(first - 1):
            first -= 1
        while is_in_run(last + 1):
            last += 1
        run = range(first, last + 1)
        removed, added = (
            [at for at in run if diff.line(at).part is part] for part in (DiffPart.REMOVED, DiffPart.ADDED)
        )
        marks = _changed_words([*map(diff.document.line, removed)], [*map(diff.document.line, added)])
        for side, side_marks in zip((removed, added), marks, strict=True):
            self._words |= {at: side_marks.get(index, []) for index, at in enumerate(side)}


def _changed_words(removed: list[str], added: list[str]) -> tuple[dict[int, list[Span]], dict[int, list[Span]]]:
    """Pairs removed lines with the added lines like them. Returns each side's differing spans by line index."""
    old_marks, new_marks = {}, {}
    old_words, new_words = ([_words(line) for line in side] for side in (removed, added))
    unpaired = 0
    for old, words in enumerate(old_words):
        candidates = range(unpaired, min(len(added), unpaired + LOOKAHEAD_LINES))
        likeness = {new: Indel.normalized_similarity(words, new_words[new]) for new in candidates}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if words and best is not None and likeness[best] >= LEAST_LIKENESS:
            old_marks[old], new_marks[best] = _differing_spans(removed[old], added[best])
            unpaired = best + 1
    return old_marks, new_marks


def _words(line: str) -> list[str]:
    return [token for token in _tokens(line) if not token.isspace()]


def _tokens(line: str) -> list[str]:
    return TOKEN.findall(line[:COMPARED_COLUMNS])


def _differing_spans(old: str, new: str) -> tuple[list[Span], list[Span]]:
    old_tokens, new_tokens = _tokens(old), _tokens(new)
    edits = Indel.opcodes(old_tokens, new_tokens)
    deleted = [(edit.src_start, edit.src_end) for edit in edits if edit.tag == "delete"]
    inserted = [(edit.dest_start, edit.dest_end) for edit in edits if edit.tag == "insert"]
    return _spans(old, old_tokens, deleted), _spans(new, new_tokens, inserted)


def _spans(line: str, tokens: list[str], ranges: list[Span]) -> list[Span]:
    """Turns ranges of tokens into spans of the line, joining those with only space between them."""
    edges = [0, *accumulate(map(len, tokens))]
    spans: list[Span] = []
    for first, last in ranges:
        is_joined = spans and not line[spans[-1][1] : edges[first]].strip()
        spans.append((spans.pop()[0] if is_joined else edges[first], edges[last]))
    return spans
