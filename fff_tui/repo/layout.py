"""Finds and reads the files in a `.git` folder, without running Git."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from fff_tui.repo import disk

MAX_POINTER_BYTES = 64 * 1024
SPARSE_EXTENSION = b"sdir\0\0\0\0"
INDEX_TAIL_BYTES = 128  # only a checksum and one short extension follow that one

# The format of the index; see gitformat-index(5).
INDEX_HEADER = struct.Struct(">4sII")
PADDED_VERSIONS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
# Change time and modification time (each in seconds and nanoseconds), device, inode, mode, user, group, size.
STAT = struct.Struct(">10I")
CHANGED, MODIFIED, INODE, MODE, SIZE = 0, 2, 5, 6, 9
LOW_32_BITS = 0xFFFFFFFF
HASH_SIZES = (20, 32)
NAME_LENGTH, HAS_MORE_FLAGS = 0x0FFF, 0x4000
PROBED_ENTRIES = 4
SUBMODULE_MODE = struct.pack(">I", 0o160000)
SCANNED_BYTES = 64 * 1024  # a multiple of 8
MOST_REF_FOLDERS = 50  # of each kind of ref, since each is polled


def git_folder(top: Path) -> Path:
    """Returns the folder of the index and `HEAD`. In submodules and linked worktrees, `.git` only names it."""
    return top / (_pointer(top / ".git").removeprefix("gitdir: ") or ".git")


def common_folder(top: Path) -> Path:
    """Returns the folder of the objects and `info/exclude`, which linked worktrees share."""
    folder = git_folder(top)
    return folder / _pointer(folder / "commondir")


def index_file(top: Path) -> Path:
    """Returns the index in use. In a hook or a commit message's editor, that is the one about to be committed."""
    folder = git_folder(top)
    if (named := os.environ.get("GIT_INDEX_FILE")) and os.path.isfile(named):
        file = Path(os.path.realpath(named))
        is_in_a_git_folder = os.path.lexists(file.parent / "HEAD")
        if file.parent == folder.resolve() or (not is_in_a_git_folder and top == _working_top()):
            return file
    return folder / "index"


def shared_index_files(top: Path) -> list[Path]:
    """Lists the files that hold the other half of a split index."""
    return list(git_folder(top).glob("sharedindex.*"))


def _working_top() -> Path | None:
    with suppress(OSError):  # the working directory is gone
        return next((each for each in (Path.cwd(), *Path.cwd().parents) if os.path.lexists(each / ".git")), None)
    return None


def history_files(top: Path) -> list[Path]:
    """Lists files of which one changes when a branch, a tag or the stash moves, or a clone is deepened."""
    own, common = git_folder(top), common_folder(top)
    files = [own / name for name in ("HEAD", "FETCH_HEAD", "reftable/tables.list")]
    files += [common / name for name in ("packed-refs", "reftable/tables.list", "shallow", "logs/refs/stash")]
    if (head := _pointer(own / "HEAD")).startswith("ref: refs/heads/"):
        files.append(common / head.removeprefix("ref: "))
    # A ref is replaced by a rename, which its folder shows.
    for kind in ("heads", "tags", "remotes"):
        files += [Path(folder) for folder, _, _ in islice(os.walk(common / "refs" / kind), MOST_REF_FOLDERS)]
    return list(dict.fromkeys([*files, *common.glob("refs/remotes/*")]))


def is_partial_clone(top: Path) -> bool:
    return any(common_folder(top).glob("objects/pack/*.promisor"))


def has_sparse_index(top: Path) -> bool:
    """Tells whether the index holds single entries for the folders that are not checked out."""
    try:
        with open(os.open(index_file(top), disk.OPEN_FLAGS), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - INDEX_TAIL_BYTES))
            return SPARSE_EXTENSION in file.read(INDEX_TAIL_BYTES)
    except OSError:
        return False


def may_have_submodules(top: Path) -> bool:
    """Tells whether the index may hold one. If not, it can be listed without modes, in half the time."""
    if has_sparse_index(top) or shared_index_files(top):  # some entries are elsewhere
        return True
    with suppress(OSError), open(os.open(index_file(top), disk.OPEN_FLAGS), "rb") as file:
        if file.read(INDEX_HEADER.size).startswith(PADDED_VERSIONS):
            # Each entry, and its mode, starts at a multiple of 8 bytes from here.
            return any(map(_has_submodule_mode, iter(lambda: file.read(SCANNED_BYTES), b"")))
    return True


def _has_submodule_mode(entries: bytes) -> bool:
    # To look for its one telling byte first is several times quicker.
    hits = re.finditer(SUBMODULE_MODE[2:3], entries[2::8])
    return any(entries.startswith(SUBMODULE_MODE, hit.start() * 8) for hit in hits)


def _pointer(file: Path) -> str:
    try:
        return os.fsdecode(disk.read_text(os.path.realpath(file), MAX_POINTER_BYTES)).rstrip("\r\n")
    except disk.NoText:
        return ""


def index_entries(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Yields each entry's offset and path. Stops at what it cannot read, such as half of a split index."""
    # The file does not say which hash it uses, but only the right one makes sense of it.
    hash_size = max(HASH_SIZES, key=lambda size: len(list(islice(_parse_index(content, size), PROBED_ENTRIES))))
    return _parse_index(content, hash_size)


def _parse_index(content: bytes, hash_size: int) -> Iterator[tuple[int, bytes]]:
    with suppress(IndexError, ValueError, struct.error):
        signature, version, count = INDEX_HEADER.unpack_from(content)
        if signature != b"DIRC" or version not in (2, 3, 4):
            return
        offset, path, to_flags = INDEX_HEADER.size, b"", STAT.size + hash_size
        for _ in range(count):
            start = offset + to_flags
            flags = content[start] << 8 | content[start + 1]
            start += 4 if flags & HAS_MORE_FLAGS else 2
            if version == 4:  # a path is given by how it differs from the one before
                dropped, start = _varint(content, start)
                end = content.index(0, start)
                path, following = path[: len(path) - dropped] + content[start:end], end + 1
            else:
                end = content.index(0, start)
                path, following = content[start:end], end + 8 - (end - offset) % 8
            if flags & NAME_LENGTH != len(path) and flags & NAME_LENGTH != NAME_LENGTH:
                return
            yield offset, path
            offset = following


def _varint(content: bytes, start: int) -> tuple[int, int]:
    value = content[start] & 0x7F
    while content[start] & 0x80:
        start += 1
        value = (value + 1) << 7 | content[start] & 0x7F
    return value, start + 1


def has_other_size(old: tuple[int, ...], size: int) -> bool:
    """Compares an entry's stat data with a size. Git records 0 for a file that it means to look at again."""
    return old[SIZE] not in (0, size & LOW_32_BITS)
