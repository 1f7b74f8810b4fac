"""Reads what there is to show of one file."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.errors import UserError
from fff_tui.preview.document import Document
from fff_tui.repo import disk, git, lfs
from fff_tui.repo.runner import NotFetched

if TYPE_CHECKING:
    from fff_tui.preview.picture import Picture

MAX_PREVIEW_BYTES = 64 * disk.MIB
QUICK_BYTES = 512 * 1024
MAX_DIFFED_BYTES = 10 * disk.MIB
IMAGE_TYPES = {"png", "jpg", "jpeg", "gif", "webp", "bmp", "ico", "tif", "tiff", "avif"}
HUNK = re.compile(rb"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
ADDED, CHANGED, REMOVED = "+", "~", "_"


class Subject(NamedTuple):
    root: Path
    path: str
    state: str  # Git's two letters, if the file has changed
    as_diff: bool
    revision: str = ""  # the commit to show, or with a path that file as the commit left it
    base: str = ""  # the commit that a file on disk is compared with, if not the last one
    old_path: str = ""  # its name on the other side of the comparison
    sought: str = ""  # the text in a commit's diff to scroll to


@dataclass
class Preview:
    subject: Subject
    size: int | None = None
    note: str = ""  # why there is nothing else to show
    document: Document | None = None
    picture: "Picture | None" = None
    diff_numbers: list[int] = field(default_factory=list)  # each diff line's place in the new file; 0 for none


def is_quick_to_load(subject: Subject) -> bool:
    if subject.as_diff or _image_type(subject.path):
        return False
    found = disk.stamp(subject.root / subject.path)
    return found is not None and stat.S_ISREG(found.mode) and found.size <= QUICK_BYTES


def _image_type(path: str) -> str:
    extension = path.rpartition(".")[2].lower()
    return extension if extension in IMAGE_TYPES else ""


def load_preview(subject: Subject) -> Preview:
    preview, file = Preview(subject), subject.root / subject.path
    try:
        if subject.as_diff:
            _load_diff(preview)
            return preview
        target = Path(os.path.realpath(file))
        if not target.is_relative_to(subject.root):
            raise disk.NoText(f"A link that leads out of the repository, to {target}")
        if (found := disk.stamp(target)) and stat.S_ISREG(found.mode):
            preview.size = found.size
        _load_content(preview, target)
    except (disk.NoText, UserError) as error:
        preview.note = str(error)
    return preview


def _load_content(preview: Preview, file: Path) -> None:
    try:
        preview.document = Document(disk.read_text(file, MAX_PREVIEW_BYTES))
    except disk.NoText as error:
        kind = _image_type(file.name)
        if not kind or preview.size is None or isinstance(error, disk.Skipped):
            raise
        preview.note = f"{kind.upper()} image, {disk.human_size(preview.size)}"
        with suppress(ImportError):  # Pillow comes with the `images` extra
            from fff_tui.preview.picture import Picture

            preview.picture = Picture.load(file) if preview.size <= MAX_PREVIEW_BYTES else None
    else:
        preview.note = "" if preview.document.line_count else "Empty file"


def _diff(subject: Subject, context: int) -> bytes:
    file = subject.root / subject.path
    found = disk.stamp(file)
    if not found or not stat.S_ISREG(found.mode):  # Git would wait on a FIFO
        raise disk.NoText("Not a regular file" if found else "The file is gone")
    if found.size > MAX_DIFFED_BYTES:
        raise disk.NoText(f"Too large to diff: over {disk.human_size(MAX_DIFFED_BYTES)}")
    top, path = git.owner(subject.root, subject.path)
    is_tracked = subject.state != git.UNTRACKED
    try:
        if is_tracked and git.filters(top, [path]).get(path) == lfs.FILTER:
            raise disk.NoText("Stored in Git LFS: the commit holds only a pointer to compare with")
        return git.diff(top, path, tracked=is_tracked, context=context)
    except NotFetched as error:
        raise disk.NoText("The committed version is not in this partial clone, and is never fetched") from error


def _load_diff(preview: Preview) -> None:
    if not preview.subject.state or not (diff := _diff(preview.subject, context=3)):
        raise disk.NoText("Git has no changes for this file")
    if not (first := HUNK.search(diff)):
        raise disk.NoText("Changed, but not in lines of text")
    body = diff[first.start() :]
    preview.document = Document(body)
    number = 0
    for line in body.split(b"\n"):
        if hunk := HUNK.match(line):
            number = int(hunk[2])
        is_in_file = line[:1] in (b" ", b"+")
        preview.diff_numbers.append(number if is_in_file else 0)
        number += is_in_file


def changed_lines(subject: Subject) -> dict[int, str]:
    """A sign for each line that differs from the last commit."""
    signs: dict[int, str] = {}
    with suppress(disk.NoText, UserError):
        for hunk in HUNK.finditer(_diff(subject, context=0)):
            removed, start, added = (int(number or 1) for number in hunk.groups())
            if added:
                signs |= dict.fromkeys(range(start, start + added), CHANGED if removed else ADDED)
            else:
                signs.setdefault(max(start, 1), REMOVED)
    return signs
