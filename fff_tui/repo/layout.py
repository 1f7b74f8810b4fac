"""Where Git keeps a worktree's own files."""

import os
from contextlib import suppress
from pathlib import Path

from fff_tui.repo import disk

MAX_POINTER_BYTES = 64 * 1024
SPARSE_EXTENSION = b"sdir\0\0\0\0"
INDEX_TAIL_BYTES = 128  # only a checksum and one short extension follow that one


def git_folder(top: Path) -> Path:
    """Holds the index and `HEAD`. In submodules and linked worktrees, `.git` is a file that names it."""
    return top / (_pointer(top / ".git").removeprefix("gitdir: ") or ".git")


def common_folder(top: Path) -> Path:
    """Holds the objects and `info/exclude`, which linked worktrees share."""
    folder = git_folder(top)
    return folder / _pointer(folder / "commondir")


def index_file(top: Path) -> Path:
    """In a hook, or in the editor of a commit's message, Git names the index that it is about to commit."""
    folder = git_folder(top)
    if (named := os.environ.get("GIT_INDEX_FILE")) and os.path.isfile(named):
        file = Path(os.path.realpath(named))
        is_in_a_git_folder = os.path.lexists(file.parent / "HEAD")
        if file.parent == folder.resolve() or (not is_in_a_git_folder and top == _working_top()):
            return file
    return folder / "index"


def _working_top() -> Path | None:
    with suppress(OSError):  # the working directory is gone
        return next((each for each in (Path.cwd(), *Path.cwd().parents) if os.path.lexists(each / ".git")), None)
    return None


def history_files(top: Path) -> list[Path]:
    """One of these changes when the head or a usual base moves, in any ref format, or when a clone is deepened."""
    own, common = git_folder(top), common_folder(top)
    files = [own / name for name in ("HEAD", "FETCH_HEAD", "reftable/tables.list")]
    files += [common / name for name in ("packed-refs", "reftable/tables.list", "shallow", "refs/heads")]
    if (head := _pointer(own / "HEAD")).startswith("ref: refs/heads/"):
        files.append(common / head.removeprefix("ref: "))
    return [*files, *common.glob("refs/remotes/*")]  # a ref is replaced by a rename, which its folder shows


def is_partial_clone(top: Path) -> bool:
    return any(common_folder(top).glob("objects/pack/*.promisor"))


def has_sparse_index(top: Path) -> bool:
    """Whether the index holds single entries for the folders that are not checked out."""
    try:
        with open(os.open(index_file(top), disk.OPEN_FLAGS), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - INDEX_TAIL_BYTES))
            return SPARSE_EXTENSION in file.read(INDEX_TAIL_BYTES)
    except OSError:
        return False


def _pointer(file: Path) -> str:
    try:
        return os.fsdecode(disk.read_text(os.path.realpath(file), MAX_POINTER_BYTES)).rstrip("\r\n")
    except disk.NoText:
        return ""
