"""Reads what there is to show of one file."""

import os
import stat
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from fff_tui.errors import UserError
from fff_tui.repo import disk, git
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from fff_tui.repo.runner import NotFetched

if TYPE_CHECKING:
    from fff_tui.preview.diff import Comparison, DiffLayout
    from fff_tui.preview.picture import Picture
    from fff_tui.repo.patches import FilePatch
    from fff_tui.syntax.outline import Outline

MAX_PREVIEW_BYTES = 64 * disk.MIB
QUICK_BYTES = 512 * 1024
IMAGE_TYPES = {"png", "jpg", "jpeg", "gif", "webp", "bmp", "ico", "tif", "tiff", "avif"}
ADDED, CHANGED, REMOVED = "+", "~", "_"
ONLY_STAGED = "On disk it is as in the last commit, but another version is staged"
NOT_FETCHED = "That version is not in this partial clone, and is never fetched"


class Outliner(Protocol):
    def __call__(self, file: Path, content: bytes | None = None) -> Awaitable["Outline | None"]: ...


class PatchesOnDisk(Protocol):
    """Returns the changed lines of the review that compares the disk with a commit."""

    def __call__(self, fork: str, *, ignores_space: bool) -> Awaitable[list["FilePatch"]]: ...


class FolderEntry(NamedTuple):
    path: str  # a folder's ends in a slash
    file_count: int


class Subject(NamedTuple):
    """What to preview."""

    root: Path
    path: str
    state: str  # Git's two letters, if the file has changed. With a revision, its letter if `old_path` is known
    as_diff: bool
    revision: str = ""  # the commit to show, or with a path that file as the commit left it
    base: str = ""  # the commit that the file is compared with, if not the last one or the revision's parent
    old_path: str = ""  # its name on the other side of the comparison
    sought: str = ""  # the text in a commit's diff to scroll to
    line: int = 0  # of the file as the commit left it, to point at
    entries: tuple[FolderEntry, ...] = ()  # of a folder
    ignores_space: bool = False


@dataclass
class Preview:
    subject: Subject
    size: int | None = None
    note: str = ""  # why there is nothing else to show
    document: Document | None = None
    picture: "Picture | None" = None
    diff: "DiffLayout | None" = None  # what each line of the document is, if that is a diff
    commit: git.Commit | None = None  # the one that the subject names
    text_revision: str = ""  # the commit that the text is from: for a deleted file, the one before
    signs: dict[int, str] = field(default_factory=dict)  # of an old version. Those of a file on disk come later


def is_quick_to_load(subject: Subject) -> bool:
    if subject.entries:
        return True
    if subject.as_diff or subject.revision or _image_type(subject.path):
        return False
    found = disk.stamp(subject.root / subject.path)
    return found is not None and stat.S_ISREG(found.mode) and found.size <= QUICK_BYTES


def _image_type(path: str) -> str:
    extension = path.rpartition(".")[2].lower()
    return extension if extension in IMAGE_TYPES else ""


def load_preview(subject: Subject, reader: GitReader | None = None) -> Preview:
    preview, reader = Preview(subject), reader or GitReader()
    if subject.entries:
        return preview
    try:
        if subject.revision:
            _load_from_history(preview, reader)
        elif subject.as_diff or _has_no_file(subject):
            _load_diff(preview, reader)
        else:
            _load_file(preview)
    except NotFetched:
        preview.note = NOT_FETCHED
    except (disk.NoText, UserError) as error:
        preview.note = str(error)
    return preview


def _has_no_file(subject: Subject) -> bool:
    """Tells whether the subject is a deleted file or a submodule, which has only its change to show."""
    if found := disk.stamp(subject.root / subject.path):
        return bool(subject.state or subject.base) and stat.S_ISDIR(found.mode)
    return bool("D" in subject.state or subject.base)


def _load_file(preview: Preview) -> None:
    root = preview.subject.root
    target = Path(os.path.realpath(root / preview.subject.path))
    if not target.is_relative_to(root):
        raise disk.NoText(f"A link that leads out of the repository, to {target}")
    if (found := disk.stamp(target)) and stat.S_ISREG(found.mode):
        preview.size = found.size
    _load_content(preview, target)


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


def _comparison(subject: Subject, reader: GitReader) -> "Comparison":
    from fff_tui.preview.diff import Comparison

    is_tracked = subject.state != git.UNTRACKED
    comparison = Comparison.with_disk(reader, subject.root, subject.path, subject.old_path, subject.base, is_tracked)
    return replace(comparison, ignores_space=subject.ignores_space)


def _load_diff(preview: Preview, reader: GitReader) -> None:
    from fff_tui.preview.diff import file_diff

    # Git is asked even if the file has no state, which can arrive later than its row.
    if not (diff := file_diff(_comparison(preview.subject, reader))):
        is_staged = preview.subject.state.startswith(("M", "T", "A"))
        raise disk.NoText(ONLY_STAGED if is_staged and not preview.subject.base else "Git has no changes for this file")
    preview.diff, preview.document = diff, diff.document


def _load_from_history(preview: Preview, reader: GitReader) -> None:
    from fff_tui.preview.diff import Comparison, commit_diff, file_diff
    from fff_tui.repo import revisions

    subject = preview.subject
    top, path = revisions.owner_at(subject.root, subject.revision, subject.path)
    details = revisions.commit_details(reader, top, subject.revision)
    preview.commit, preview.text_revision = details.commit, details.commit.hash
    old = subject.base or next(iter(details.parents), "") or git.empty_tree(top)
    old_path = subject.old_path.removeprefix(subject.path.removesuffix(path))
    comparison = Comparison(reader, top, old, details.commit.hash, path, old_path, subject.ignores_space)
    comparison.finds_rename = not subject.state
    if subject.as_diff or not path:
        if subject.base:
            preview.diff = file_diff(comparison)
        else:
            preview.diff = commit_diff(comparison, details, subject.sought, with_body=bool(subject.line))
        if not preview.diff:
            raise disk.NoText("The file is the same on both sides")
        preview.document = preview.diff.document
        return
    version = revisions.file_version(reader, top, details, path, MAX_PREVIEW_BYTES, subject.base)
    preview.size, preview.text_revision = len(version.content), version.revision
    preview.document = Document(disk.as_text(version.content))
    preview.note = "" if preview.document.line_count else "Empty file"
    if version.revision == details.commit.hash and not (details.lacks_parent and not subject.base):
        with suppress(NotFetched):
            preview.signs = _signs(comparison)


def changed_lines(subject: Subject, reader: GitReader | None = None) -> dict[int, str]:
    """Returns a sign for each line of a file on disk that differs from the base, or else from the last commit."""
    with suppress(disk.NoText, UserError):
        return _signs(_comparison(subject, reader or GitReader()))
    return {}


def _signs(comparison: "Comparison") -> dict[int, str]:
    signs: dict[int, str] = {}
    for file in comparison.patch(context=0).files:
        for hunk in file.hunks():
            if hunk.new:
                signs |= dict.fromkeys(hunk.new, CHANGED if hunk.old else ADDED)
            else:
                signs.setdefault(max(hunk.new.start - 1, 1), REMOVED)
    return signs
