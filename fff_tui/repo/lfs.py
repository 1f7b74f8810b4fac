"""Does the part of Git LFS's filter that `git status` needs, since no filter is ever run."""

import os
import re
from pathlib import Path

from fff_tui.repo import disk, git, runner

FILTER = "lfs"
MAX_POINTER_BYTES = 1024
POINTER = re.compile(rb"version \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


class Checker:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._known: dict[tuple[str, str, disk.Stamp | None], bool] = {}  # by path, staged blob and stamp

    def correct(self, changes: git.Changes) -> None:
        """Git calls a touched LFS file modified, because it compares the content with the pointer."""
        keys = [(path, blob, disk.stamp(f"{self._top}/{path}")) for path, blob in changes.edited.items()]
        known = self._known
        untouched = self._untouched({key[0]: key[1] for key in keys if key not in known})
        self._known = known = {key: known.get(key, key[0] in untouched) for key in keys}
        for (path, _, _), is_untouched in known.items():
            if is_untouched and (staged := changes.states.pop(path)[0]) != ".":
                changes.states[path] = f"{staged}."

    def _untouched(self, blobs: dict[str, str]) -> set[str]:
        paths = [path for path, name in git.filters(self._top, list(blobs)).items() if name == FILTER]
        pointers = self._pointers({blobs[path] for path in paths}) if paths else {}
        return {path for path in paths if blobs[path] in pointers and _holds(self._top / path, *pointers[blobs[path]])}

    def _pointers(self, blobs: set[str]) -> dict[str, tuple[str, int]]:
        """The digest and size that each blob names, if it is a pointer."""
        sizes = runner.run(self._top, "cat-file", "--batch-check", stdin="\n".join(blobs).encode()).stdout
        small = [blob for blob, size in re.findall(rb"(\w+) blob (\d+)", sizes) if int(size) <= MAX_POINTER_BYTES]
        output = runner.run(self._top, "cat-file", "--batch", stdin=b"\n".join(small)).stdout
        pointers, start = {}, 0
        for blob in small:
            body = output.index(b"\n", start) + 1
            end = body + int(output[start:body].split()[-1])
            if pointer := POINTER.fullmatch(output, body, end):
                pointers[blob.decode()] = pointer[1].decode(), int(pointer[2])
            start = end + 1
        return pointers


def _holds(file: Path, digest: str, size: int) -> bool:
    import hashlib  # slow to import, and most repositories never need it

    try:
        with open(file, "rb", opener=lambda path, _: os.open(path, disk.OPEN_FLAGS)) as stream:
            return (
                os.fstat(stream.fileno()).st_size == size
                and hashlib.file_digest(stream, "sha256").hexdigest() == digest
            )
    except OSError:
        return False
