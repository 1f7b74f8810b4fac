"""Has Git compare two versions of a file, or two commits, and lays the result out as lines to show."""

import os
import re
import stat
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import content_filters, disk, git, patches
from fff_tui.repo.differences import MAX_DIFFED_BYTES, pickaxe_options
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from fff_tui.repo.patches import FilePatch
from fff_tui.repo.revisions import CommitDetails
from fff_tui.repo.runner import NotFetched
from fff_tui.text import counted, visible

MAX_FILE_PATCH_BYTES = 3 * MAX_DIFFED_BYTES
MAX_COMMIT_PATCH_BYTES = 4 * disk.MIB
MAX_SIDE_BYTES = 2 * disk.MIB
KEPT_BLOBS = 4
CONTEXT_LINES = 3
NAMING_LINES = 30  # of a hunk, among which its function is sought

MAX_LINES = 100_000
BRIEF_HEADING = (1, 2)  # the lines of the subject, and of the hash, author and date
SHALLOW = "This shallow clone lacks the commit before, so what changed is unknown. Nothing is ever fetched."
ONLY_SPACE = "Only whitespace has changed, which is being ignored"
PARTIAL = "This partial clone lacks the content to compare. Nothing is ever fetched."


class Patch(NamedTuple):
    files: list[FilePatch]
    cut_at: int = 0  # the limit in bytes, if Git had more to print


@dataclass
class Comparison:
    """Two sides for `git diff`, and the file to compare if there is one."""

    reader: GitReader
    top: Path
    old: str  # a commit or a tree; empty for an untracked file
    new: str  # a commit; empty for the disk
    path: str = ""  # from `top`; empty for all files
    old_path: str = ""
    ignores_space: bool = False
    finds_rename: bool = True  # of a file that seems new
    is_text: bool = False  # whatever its attributes say

    @classmethod
    def with_disk(
        cls, reader: GitReader, root: Path, path: str, old_path: str, base: str, is_tracked: bool
    ) -> "Comparison":
        """Compares a file on disk with `base`, or without one with the last commit."""
        found = disk.stamp(root / path)
        if not found and not is_tracked:
            raise disk.NoText("The file is gone")
        if found and stat.S_IFMT(found.mode) not in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):  # Git waits on a FIFO
            raise disk.NoText("Not a regular file")
        if found and found.size > MAX_DIFFED_BYTES:
            raise disk.NoText(f"Too large to diff: over {disk.human_size(MAX_DIFFED_BYTES)}")
        top, inner = git.owner(root, path)
        if not os.path.lexists(top / ".git"):
            raise disk.NoText("This folder is not a Git repository, so there is nothing to compare with")
        if not is_tracked:
            return cls(reader, top, "", "", inner)
        if reason := content_filters.why_not_comparable(top, inner):
            raise disk.NoText(reason)
        folder = path.removesuffix(inner)
        if base and folder:  # a submodule is compared with the commit that the base records for it
            recorded = git.object_id(root, f"{base}:{folder.rstrip('/')}")
            base = git.object_id(top, f"{recorded or base}^{{commit}}")
        old = base or git.object_id(top, "HEAD") or git.empty_tree(top)
        return cls(reader, top, old, "", inner, old_path.removeprefix(folder))

    def patch(self, context: int = CONTEXT_LINES, limit: int = 0) -> Patch:
        if not self.path:
            return self._run(context, "--find-renames", *self._sides, "--", limit=limit)
        if not self.old:
            patch = self._run(context, "--no-index", "--", os.devnull, f"./{self.path}", ok_codes=(0, 1))
            return patch._replace(files=[file._replace(path=self.path) for file in patch.files])
        patch = self._of_file(context, self.old_path)
        if self.finds_rename and not self.old_path and any(file.is_new for file in patch.files):
            # The index knows of a `git mv`, and is quicker to ask than the disk.
            sides = self._sides if self.new else ("--cached", *self._sides)
            if source := git.rename_source(self.reader, self.top, self.path, *sides):
                return self._of_file(context, source)
        return patch if patch.files or self.new else self._of_overlooked_file(context)

    def patch_of_files_with(self, text: str) -> Patch:
        """Returns the patch of only the files in which the text was added or removed."""
        sought = pickaxe_options(text, ignores_case=True)
        return self._run(CONTEXT_LINES, "--find-renames", *sought, *self._sides, "--")

    def patch_of(self, paths: list[str]) -> Patch:
        """Returns the changed lines of some files."""
        return self._run(0, "--find-renames", *self._sides, "--", *paths)

    def names(self) -> list[str]:
        """Lists the files that differ, which Git can tell without their content."""
        paths = [self.path] if self.path else []
        output = self.reader.read(self.top, "diff", "--no-renames", "--name-only", "-z", *self._sides, "--", *paths)
        return git.split_at_nul(output)

    def hides_changes(self) -> bool:
        """Tells whether there are changes that an empty patch leaves out, for being of whitespace alone."""
        return self.ignores_space and bool(replace(self, ignores_space=False).patch(context=0).files)

    @property
    def _sides(self) -> list[str]:
        return ["--end-of-options", *filter(None, (self.old, self.new))]

    def _of_file(self, context: int, old_path: str) -> Patch:
        # The two names are known to belong together, however little is left of the content.
        patch = self._run(context, "--find-renames=1%", *self._sides, "--", *filter(None, (self.path, old_path)))
        return patch._replace(files=[file for file in patch.files if file.path == self.path])

    def _of_overlooked_file(self, context: int) -> Patch:
        """Compares a file that Git passed over: untracked, unchecked, or outside a sparse checkout."""
        if not os.path.lexists(self.top / self.path) and (head := git.object_id(self.top, "HEAD")):
            return replace(self, new=head).patch(context)
        entry = git.index_entry(self.top, self.path)
        if not (entry.files or entry.submodules):
            raise disk.NoText("Git does not track this file, so there is nothing to compare it with")
        is_overlooked = entry.unchecked and os.path.isfile(self.top / self.path)
        if is_overlooked and (blob := git.object_id(self.top, f"{self.old}:{self.path}")):
            return self._run(context, blob, "--", self.path)
        return Patch([])

    def _run(self, context: int, *arguments: str, ok_codes: tuple[int, ...] = (0,), limit: int = 0) -> Patch:
        options = ["--ignore-all-space"] * self.ignores_space + ["--text"] * self.is_text
        command = ("diff", *patches.FORMAT_OPTIONS, f"--unified={context}", *options, *arguments)
        limit = limit or (MAX_FILE_PATCH_BYTES if self.path else MAX_COMMIT_PATCH_BYTES)
        output = self.reader.read(self.top, *command, limit=limit, ok_codes=ok_codes)
        whole_lines = output[: output.rfind(b"\n", 0, limit) + 1]
        return Patch(patches.parse(whole_lines), cut_at=limit if len(output) > limit else 0)


class DiffPart(Enum):
    """What a line of a diff is."""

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


PROSE = frozenset({DiffPart.SUBJECT, DiffPart.FACT, DiffPart.MESSAGE, DiffPart.NOTE})
CHANGES = frozenset({DiffPart.ADDED, DiffPart.REMOVED})
CODE = CHANGES | {DiffPart.CONTEXT}
PARTS_BY_SIGN = {b" ": DiffPart.CONTEXT, b"+": DiffPart.ADDED, b"-": DiffPart.REMOVED}


class FileSection(NamedTuple):
    """One file's stretch of a diff."""

    file: FilePatch
    first_line: int
    added: int
    removed: int


class DiffLine(NamedTuple):
    part: DiffPart
    section: FileSection | None = None
    number: int = 0  # in the new file; for a removed line, of the one that follows it there
    old_number: int = 0

    @property
    def lines_so_far(self) -> tuple[int, int]:
        """Counts the lines that the new and the old file have up to here."""
        return self.number - (self.part is DiffPart.REMOVED), self.old_number - (self.part is DiffPart.ADDED)

    @property
    def is_old(self) -> bool:
        return self.part is DiffPart.REMOVED

    @property
    def own_number(self) -> int:
        """Its number in the file that has it."""
        return self.old_number if self.is_old else self.number


class _DiffLines:
    """A list of `DiffLine`, kept in columns. As objects, those of a large diff take 15 MB that the heap then keeps."""

    def __init__(self) -> None:
        self._parts: list[DiffPart] = []
        self._sections: list[FileSection | None] = []
        self._numbers, self._old_numbers = array("L"), array("L")

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, at: int) -> DiffLine:
        return DiffLine(self._parts[at], self._sections[at], self._numbers[at], self._old_numbers[at])

    def __iter__(self) -> Iterator[DiffLine]:
        return map(DiffLine, self._parts, self._sections, self._numbers, self._old_numbers)

    def append(self, line: DiffLine) -> None:
        self._parts.append(line.part)
        self._sections.append(line.section)
        self._numbers.append(line.number)
        self._old_numbers.append(line.old_number)


class DiffLayout:
    """A diff as lines to show. `document` holds the text of each without its sign, and `line` tells the rest."""

    def __init__(self, comparison: Comparison, sought: str = "") -> None:
        self.top, self.old, self.new = comparison.top, comparison.old, comparison.new
        self.is_cut = False
        self.sections: list[FileSection] = []
        self.document = Document(b"")
        self.highest_number = 0
        self.sought: re.Pattern[str] | None = None
        self.sought_lines: list[int] = []
        self.hunk_lines: list[int] = []  # the first change of each hunk
        self.change_lines: list[int] = []  # the first of each run of changed lines
        self._sought_text = next((line for line in sought.splitlines() if line.strip()), "")
        self._lines = _DiffLines()
        self._texts = bytearray()

    def line(self, number: int) -> DiffLine:
        return self._lines[number - 1]

    def line_showing(self, file_line: int) -> int:
        """Returns the line of the diff that shows a line of the new file, or 0."""
        lines = enumerate(self._lines, 1)
        return next((at for at, line in lines if line.number == file_line and line.part is not DiffPart.REMOVED), 0)

    def line_nearest(self, file_line: int, section: FileSection | None = None) -> int:
        """Returns the line of the diff that is nearest to a line of the new file, or 0 if it has no code."""
        distances = (
            (abs(line.number - file_line), line.is_old, at)
            for at, line in enumerate(self._lines, 1)
            if line.part in CODE and (not section or line.section is section)
        )
        return min(distances, default=(0,))[-1]

    def changes_of_hunk(self, header: int) -> list[int]:
        """Returns the first few changed lines below a hunk's header."""
        below = range(header + 1, min(header + NAMING_LINES, len(self._lines)) + 1)
        inside = takewhile(lambda at: self.line(at).part in CODE or self.line(at).part is DiffPart.REMARK, below)
        return [at for at in inside if self.line(at).part in CHANGES]

    def side(self, section: FileSection, *, is_old: bool) -> bytes:
        """Reads the old or the new version of a file. It is empty if it cannot be read, and cut if it is large."""
        file = section.file
        with suppress(UserError, disk.NoText):
            if is_old or self.new:
                return _blob(self.top, file.old_blob if is_old else file.blob)
            return disk.read_text(self.top / file.path, MAX_SIDE_BYTES)
        return b""

    def add_text(self, part: DiffPart, text: str = "", section: FileSection | None = None) -> None:
        self._lines.append(DiffLine(part, section))
        self._texts += visible(text).encode() + b"\n"

    def add_note(self, note: str) -> None:
        self.add_text(DiffPart.MESSAGE)
        self.add_text(DiffPart.NOTE, note)

    def add_patch(self, patch: Patch, *, with_headers: bool) -> None:
        for file in patch.files:
            if not self.is_cut:
                self._add_file(file, with_headers)
        if self.is_cut or patch.cut_at:
            limit = counted(MAX_LINES, "line") if self.is_cut else disk.human_size(patch.cut_at)
            self.add_note(f"The diff is cut here, at the limit of {limit}.")
            self.is_cut = True

    def finish(self) -> "DiffLayout":
        """Builds the document, and finds the sought text: in its own case if that occurs, else in any."""
        self.document, self._texts = Document(bytes(self._texts)), bytearray()
        for flags in (re.NOFLAG, re.IGNORECASE):
            if self._sought_text and not self.sought_lines:
                self.sought = sought = re.compile(re.escape(self._sought_text), flags)
                changes = (at for at, line in enumerate(self._lines, 1) if line.part in CHANGES)
                self.sought_lines = [at for at in changes if sought.search(self.document.line(at))]
        return self

    def _add_file(self, file: FilePatch, with_header: bool) -> None:
        if with_header and self._lines:
            self.add_text(DiffPart.MESSAGE)
        section = FileSection(file, len(self._lines) + 1, file.count_lines(b"+"), file.count_lines(b"-"))
        self.sections.append(section)
        if with_header or file.old_path:
            self.add_text(DiffPart.FILE, file.path, section)
        if file.modes:
            self.add_text(DiffPart.REMARK, "Mode changed from {} to {}".format(*file.modes), section)
        if file.is_binary:
            self.add_text(DiffPart.REMARK, "Changed, but not in lines of text", section)
        elif not file.body and file.old_blob != file.blob and not (file.is_new or file.is_deleted):
            self.add_text(DiffPart.REMARK, ONLY_SPACE, section)
        elif not file.body and (file.old_path or not file.modes):
            self.add_text(DiffPart.REMARK, "Renamed, with the same content" if file.old_path else "Empty file", section)
        self._add_hunks(section)
        self.is_cut |= len(self._lines) >= MAX_LINES

    def _add_hunks(self, section: FileSection) -> None:
        awaits_first_change = False
        last_code = None
        for sign, text, number, old_number in section.file.lines():
            if len(self._lines) >= MAX_LINES:
                break
            if part := PARTS_BY_SIGN.get(sign):
                if part in CHANGES and (awaits_first_change or not (last_code and last_code.part in CHANGES)):
                    self.change_lines.append(len(self._lines) + 1)
                last_code = DiffLine(part, section, number, old_number)
                self._lines.append(last_code)
                self._texts += text + b"\n"
                if awaits_first_change and part in CHANGES:
                    awaits_first_change = False
                    self.hunk_lines.append(len(self._lines))
            elif sign == b"@":
                awaits_first_change = True
                if max(number, old_number) > 1:
                    self.add_text(DiffPart.HUNK, text.decode(errors="surrogateescape"), section)
            else:
                self.add_text(DiffPart.REMARK, "No newline at the end of the file", section)
        if last_code:
            self.highest_number = max(self.highest_number, *last_code.lines_so_far)


@lru_cache(KEPT_BLOBS)  # for their colours, and then their outlines
def _blob(top: Path, blob: str) -> bytes:
    return GitReader().read(top, "cat-file", "blob", blob, limit=MAX_SIDE_BYTES)


def file_diff(comparison: Comparison) -> DiffLayout | None:
    """Lays out the changes to one file. Returns None if it has none."""
    patch, diff = comparison.patch(), DiffLayout(comparison)
    if not patch.files and comparison.hides_changes():
        raise disk.NoText(ONLY_SPACE)
    diff.add_patch(patch, with_headers=False)
    return diff.finish() if patch.files else None


def commit_diff(comparison: Comparison, details: CommitDetails, sought: str, *, with_body: bool) -> DiffLayout:
    """Lays out a commit against its first parent: one file, or without a path all files and the whole message."""
    path = comparison.path

    def heading() -> DiffLayout:
        diff = DiffLayout(comparison, sought)
        _add_heading(diff, details, is_brief=bool(path))
        if with_body or not path:
            _add_body(diff, details)
        return diff

    diff = heading()
    if details.lacks_parent:
        diff.add_note(SHALLOW)
        return diff.finish()
    try:
        patch = comparison.patch()
    except NotFetched:
        diff.add_note(PARTIAL)
        with suppress(NotFetched):  # it may lack the trees as well
            for name in comparison.names()[:MAX_LINES]:
                diff.add_text(DiffPart.FACT, f"  {name}")
        return diff.finish()
    if not patch.files and comparison.hides_changes():
        diff.add_note(f"{ONLY_SPACE}.")
    elif not patch.files and not patch.cut_at:
        diff.add_note("This commit does not change the file." if path else "This commit changes no file.")
    diff.add_patch(patch, with_headers=True)
    diff.finish()
    if sought and diff.is_cut and not diff.sought_lines and not path:
        diff = heading()
        diff.add_note("The whole diff is over the limit. These are the files in which the text came or went.")
        diff.add_patch(comparison.patch_of_files_with(sought), with_headers=True)
        diff.finish()
    return diff


def _add_heading(diff: DiffLayout, details: CommitDetails, *, is_brief: bool) -> None:
    commit = details.commit
    diff.add_text(DiffPart.SUBJECT, commit.subject)
    if is_brief:
        diff.add_text(DiffPart.FACT, f"{commit.short_hash} · {commit.author} · {details.date.partition(' ')[0]}")
        return
    diff.add_text(DiffPart.FACT, f"{commit.author} <{details.email}>")
    diff.add_text(DiffPart.FACT, details.date)
    diff.add_text(DiffPart.FACT, commit.hash)
    if len(details.parents) > 1:
        diff.add_text(DiffPart.FACT, "A merge, compared with its first parent")


def _add_body(diff: DiffLayout, details: CommitDetails) -> None:
    if body := details.message.replace("\r\n", "\n").partition("\n\n")[2]:
        for line in ("", *body.split("\n")):
            diff.add_text(DiffPart.MESSAGE, line)
