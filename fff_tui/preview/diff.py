"""Lays out a file's changes, or a commit with its message, as lines to show."""

import re
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from fff_tui.preview.comparison import Comparison, Patch
from fff_tui.repo import disk, git
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from fff_tui.repo.patches import FilePatch
from fff_tui.repo.revisions import CommitDetails
from fff_tui.repo.runner import NotFetched
from fff_tui.text import counted, visible

MAX_LINES = 100_000
BRIEF_HEADING = (1, 2)  # the lines of the subject, and of the hash, author and date
SHALLOW = "This shallow clone lacks the commit before, so what changed is unknown. Nothing is ever fetched."
PARTIAL = "This partial clone lacks the content to compare. Nothing is ever fetched."


class Part(Enum):
    SUBJECT = auto()
    FACT = auto()  # hash, author, date
    MESSAGE = auto()
    NOTE = auto()
    FILE = auto()
    HUNK = auto()
    REMARK = auto()  # about the line before
    CONTEXT = auto()
    ADDED = auto()
    REMOVED = auto()


PROSE = frozenset({Part.SUBJECT, Part.FACT, Part.MESSAGE, Part.NOTE})
CHANGES = frozenset({Part.ADDED, Part.REMOVED})
CODE = CHANGES | {Part.CONTEXT}
PARTS_BY_SIGN = {b" ": Part.CONTEXT, b"+": Part.ADDED, b"-": Part.REMOVED}


class Section(NamedTuple):
    """One file's stretch of a diff."""

    file: FilePatch
    first_line: int
    added: int
    removed: int


class DiffLine(NamedTuple):
    part: Part
    section: Section | None = None
    number: int = 0  # in the new file; for a removed line, of the one that follows it there
    old_number: int = 0

    @property
    def lines_so_far(self) -> tuple[int, int]:
        """How many lines the new and the old file have up to here."""
        return self.number - (self.part is Part.REMOVED), self.old_number - (self.part is Part.ADDED)


class Diff:
    """The document holds the text of each line without its sign, and `line` tells the rest."""

    def __init__(self, top: Path, sought: str = "") -> None:
        self.top = top
        self.is_of_disk = False
        self.is_cut = False
        self.sections: list[Section] = []
        self.document = Document(b"")
        self.highest_number = 0
        self.sought: re.Pattern[str] | None = None
        self.sought_lines: list[int] = []
        self.hunk_lines: list[int] = []  # the first change of each hunk
        self._sought_text = next((line for line in sought.splitlines() if line.strip()), "")
        self._lines: list[DiffLine] = []
        self._texts: list[bytes] = []

    def line(self, number: int) -> DiffLine:
        return self._lines[number - 1]

    def line_showing(self, file_line: int) -> int:
        """Where a line of the new file is, or 0."""
        lines = enumerate(self._lines, 1)
        return next((at for at, line in lines if line.number == file_line and line.part is not Part.REMOVED), 0)

    def line_nearest(self, file_line: int) -> int:
        """The same, or else where the nearest line is. In a diff without code it is 0."""
        code = (at for at, line in enumerate(self._lines, 1) if line.part in CODE)
        return self.line_showing(file_line) or min(
            code, key=lambda at: abs(self.line(at).number - file_line), default=0
        )

    def add_text(self, part: Part, text: str = "", section: Section | None = None) -> None:
        self._lines.append(DiffLine(part, section))
        self._texts.append(visible(text).encode())

    def add_patch(self, patch: Patch, *, with_headers: bool) -> None:
        for file in patch.files:
            if not self.is_cut:
                self._add_file(file, with_headers)
        if self.is_cut or patch.cut_at:
            limit = counted(MAX_LINES, "line") if self.is_cut else disk.human_size(patch.cut_at)
            self.add_text(Part.MESSAGE)
            self.add_text(Part.NOTE, f"The diff is cut here, at the limit of {limit}.")
            self.is_cut = True

    def finish(self) -> "Diff":
        self.document, self._texts = Document(b"\n".join([*self._texts, b""])), []
        for flags in (re.NOFLAG, re.IGNORECASE):
            if self._sought_text and not self.sought_lines:
                self.sought = sought = re.compile(re.escape(self._sought_text), flags)
                changes = (at for at, line in enumerate(self._lines, 1) if line.part in CHANGES)
                self.sought_lines = [at for at in changes if sought.search(self.document.line(at))]
        return self

    def _add_file(self, file: FilePatch, with_header: bool) -> None:
        if with_header and self._lines:
            self.add_text(Part.MESSAGE)
        section = Section(file, len(self._lines) + 1, file.count_lines(b"+"), file.count_lines(b"-"))
        self.sections.append(section)
        if with_header or file.old_path:
            self.add_text(Part.FILE, file.path, section)
        if file.modes:
            self.add_text(Part.REMARK, "Mode changed from {} to {}".format(*file.modes), section)
        if file.is_binary:
            self.add_text(Part.REMARK, "Changed, but not in lines of text", section)
        elif not file.body and (file.old_path or not file.modes):
            self.add_text(Part.REMARK, "Renamed, with the same content" if file.old_path else "Empty file", section)
        self._add_hunks(section)
        self.is_cut |= len(self._lines) >= MAX_LINES

    def _add_hunks(self, section: Section) -> None:
        awaits_first_change = False
        last_code = None
        for sign, text, number, old_number in section.file.lines():
            if len(self._lines) >= MAX_LINES:
                break
            if part := PARTS_BY_SIGN.get(sign):
                last_code = DiffLine(part, section, number, old_number)
                self._lines.append(last_code)
                self._texts.append(text)
                if awaits_first_change and part in CHANGES:
                    awaits_first_change = False
                    self.hunk_lines.append(len(self._lines))
            elif sign == b"@":
                awaits_first_change = True
                if max(number, old_number) > 1:
                    self.add_text(Part.HUNK, text.decode(errors="surrogateescape"), section)
            else:
                self.add_text(Part.REMARK, "No newline at the end of the file", section)
        if last_code:
            self.highest_number = max(self.highest_number, *last_code.lines_so_far)


def file_diff(comparison: Comparison) -> Diff | None:
    """Of a file on disk. None if it has not changed."""
    patch, diff = comparison.patch(), Diff(comparison.top)
    diff.is_of_disk = True
    diff.add_patch(patch, with_headers=False)
    return diff.finish() if patch.files else None


def commit_diff(
    reader: GitReader, top: Path, details: CommitDetails, path: str, old_path: str, sought: str, *, with_body: bool
) -> Diff:
    """Against the first parent: of one file, or without a path of all, which always has the message's body."""

    def heading() -> Diff:
        diff = Diff(top, sought)
        _add_heading(diff, details, is_brief=bool(path))
        if with_body or not path:
            _add_body(diff, details)
        return diff

    diff = heading()
    if details.lacks_parent:
        _add_note(diff, SHALLOW)
        return diff.finish()
    parent = details.parents[0] if details.parents else git.empty_tree(top)
    comparison = Comparison(reader, top, parent, details.commit.hash, path, old_path)
    try:
        patch = comparison.patch()
    except NotFetched:
        _add_note(diff, PARTIAL)
        with suppress(NotFetched):  # it may lack the trees as well
            for name in comparison.names()[:MAX_LINES]:
                diff.add_text(Part.FACT, f"  {name}")
        return diff.finish()
    if not patch.files and not patch.cut_at:
        _add_note(diff, "This commit does not change the file." if path else "This commit changes no file.")
    diff.add_patch(patch, with_headers=True)
    diff.finish()
    if sought and diff.is_cut and not diff.sought_lines and not path:
        diff = heading()
        _add_note(diff, "The whole diff is over the limit. These are the files in which the text came or went.")
        diff.add_patch(comparison.patch_of_files_with(sought), with_headers=True)
        diff.finish()
    return diff


def _add_note(diff: Diff, note: str) -> None:
    diff.add_text(Part.MESSAGE)
    diff.add_text(Part.NOTE, note)


def _add_heading(diff: Diff, details: CommitDetails, *, is_brief: bool) -> None:
    commit = details.commit
    diff.add_text(Part.SUBJECT, commit.subject)
    if is_brief:
        diff.add_text(Part.FACT, f"{commit.short_hash} · {commit.author} · {details.date.partition(' ')[0]}")
        return
    diff.add_text(Part.FACT, f"{commit.author} <{details.email}>")
    diff.add_text(Part.FACT, details.date)
    diff.add_text(Part.FACT, commit.hash)
    if len(details.parents) > 1:
        diff.add_text(Part.FACT, "A merge, compared with its first parent")


def _add_body(diff: Diff, details: CommitDetails) -> None:
    if body := details.message.replace("\r\n", "\n").partition("\n\n")[2]:
        for line in ("", *body.split("\n")):
            diff.add_text(Part.MESSAGE, line)
