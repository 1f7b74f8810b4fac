"""Files that pass through a filter on their way into Git, such as Git LFS or git-crypt. No filter is ever run."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from fff_tui.repo import disk, git, index_file, layout, runner

LFS = "lfs"
MAX_POINTER_BYTES = 1024
POINTER = re.compile(rb"version \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


def in_effect(top: Path, paths: Collection[str]) -> dict[str, str]:
    """The name of each file's filter. To Git, an attribute that names no configured program means nothing."""
    named = {path: values["filter"] for path, values in git.attributes(top, list(paths), ["filter"]).items()}
    if set(named.values()) <= {LFS}:
        return named
    programs = dict(git.settings(top, r"^filter\..*\.(clean|process)$"))
    configured = {key.removeprefix("filter.").rpartition(".")[0] for key, program in programs.items() if program}
    return {path: name for path, name in named.items() if name == LFS or name in configured}


def why_not_comparable(top: Path, path: str) -> str:
    """Empty if the file on disk can be compared with its committed versions."""
    name = in_effect(top, [path]).get(path)
    if name is None or not os.path.isfile(top / path):
        return ""
    is_stored_as_it_is = git.blob_on_disk(top, path) == git.object_id(top, f":0:{path}")
    return "" if is_stored_as_it_is else _reason(name)


def _reason(name: str) -> str:
    if name == LFS:
        return "Stored in Git LFS: commits hold only a pointer"
    return f"Cannot be compared: filter {name} is never run"


class StatusCorrector:
    """With its filters off, Git calls every filtered file modified once it is touched."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._known: dict[tuple[str, str, disk.Stamp | None], tuple[str, str]] = {}  # by path, staged blob and stamp

    def correct(self, changes: git.Changes) -> None:
        keys = [(path, blob, disk.stamp(f"{self._top}/{path}")) for path, blob in changes.edited.items()]
        known = self._known
        judged = self._judge({key[0]: key[1] for key in keys if key not in known})
        self._known = known = {key: known.get(key) or judged.get(key[0], ("M", "")) for key in keys}
        for (path, _, _), (letter, reason) in known.items():
            if (state := changes.states[path][0] + letter) == "..":
                del changes.states[path]
            else:
                changes.states[path] = state
            if reason:
                changes.uncompared[path] = reason

    def _judge(self, blobs: dict[str, str]) -> dict[str, tuple[str, str]]:
        """The second letter of each state that is not `M` after all, and why if it cannot be known."""
        names = in_effect(self._top, blobs)
        in_lfs = {path: blobs[path] for path, name in names.items() if name == LFS}
        pointers = self._pointers(set(in_lfs.values())) if in_lfs else {}
        untouched = (
            path for path, blob in in_lfs.items() if blob in pointers and _holds(self._top / path, *pointers[blob])
        )
        unknown = names.keys() - in_lfs.keys()
        unknown -= self._resized(unknown) if unknown else set()
        return dict.fromkeys(untouched, (".", "")) | {path: (git.UNCOMPARED, _reason(names[path])) for path in unknown}

    def _resized(self, paths: set[str]) -> set[str]:
        """Git itself calls these modified without running their filter."""
        content = disk.raw_bytes(layout.index_file(self._top))
        return {
            path
            for offset, name in index_file.entries(content)
            if (path := os.fsdecode(name)) in paths
            and (found := disk.stamp(self._top / path))
            and index_file.has_other_size(index_file.STAT.unpack_from(content, offset), found.size)
        }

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
