"""Syntax colours and changed words for the lines of a diff that the reader has got to."""

from contextlib import suppress

from fff_tui.errors import UserError
from fff_tui.preview.colours import Colours, Highlighter, line_colours
from fff_tui.preview.diff import CHANGES, CODE, Diff, Part, Section
from fff_tui.preview.words import changed_words
from fff_tui.repo import disk
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from fff_tui.text import Span

MAX_LEXED_BYTES = 2 * disk.MIB
KEPT_SIDES = 16
MAX_COMPARED_LINES = 400
LINES_PER_STEP = 60


class DiffHighlighter:
    """A hunk can begin inside a comment or a string, so colours come from the whole file on each side."""

    def __init__(self, diff: Diff) -> None:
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
        """Returns whether the line is done."""
        line, text = self._diff.line(number), self._diff.document.line(number)
        if line.part not in CODE or not line.section:
            self.colours[number] = []
            return True
        is_old = line.part is Part.REMOVED
        document, highlighter = self._side(line.section, is_old)
        place = line.old_number if is_old else line.number
        if place <= document.line_count and document.line(place) == text:
            highlighter.advance(place, place)
            if (colours := highlighter.colours.get(place)) is None:
                return False
        else:
            colours = line_colours(line.section.file.path, text)
        if line.part in CHANGES and number not in self._words:
            self._compare_words_around(number)
        role = "removed-word" if is_old else "added-word"
        self.colours[number] = colours + [(start, end, role) for start, end in self._words.get(number, [])]
        return True

    def _side(self, section: Section, is_old: bool) -> tuple[Document, Highlighter]:
        key, file = (section.first_line, is_old), section.file
        if key not in self._sides:
            if len(self._sides) > KEPT_SIDES:
                self._sides = {}
            content, top = b"", self._diff.top
            with suppress(UserError, disk.NoText):  # then each line is coloured by itself
                if self._diff.is_of_disk and not is_old:
                    content = disk.read_text(top / file.path, MAX_LEXED_BYTES)
                else:
                    blob = file.old_blob if is_old else file.blob
                    content = GitReader().read(top, "cat-file", "blob", blob, limit=MAX_LEXED_BYTES)
            document = Document(content)
            self._sides[key] = document, Highlighter(file.path.rpartition("/")[2], document)
        return self._sides[key]

    def _compare_words_around(self, number: int) -> None:
        diff = self._diff

        def is_in_run(at: int) -> bool:
            is_near = 1 <= at <= diff.document.line_count and abs(at - number) <= MAX_COMPARED_LINES
            return is_near and (diff.line(at).part in CHANGES or diff.line(at).part is Part.REMARK)

        first = last = number
        while is_in_run(first - 1):
            first -= 1
        while is_in_run(last + 1):
            last += 1
        run = range(first, last + 1)
        removed, added = ([at for at in run if diff.line(at).part is part] for part in (Part.REMOVED, Part.ADDED))
        marks = changed_words([*map(diff.document.line, removed)], [*map(diff.document.line, added)])
        for side, side_marks in zip((removed, added), marks, strict=True):
            self._words |= {at: side_marks.get(index, []) for index, at in enumerate(side)}
