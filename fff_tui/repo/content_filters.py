"""Handles files that pass through a filter on their way into Git, such as Git LFS, without running the filter."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from fff_tui.repo import disk, git, layout, runner

LFS = "lfs"
MAX_POINTER_BYTES = 1024
POINTER = re.compile(rb"version \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


def in_effect(top: Path, paths: Collection[str]) -> dict[str, str]:
    """Returns the name of each file's filter. Like Git, it ignores a filter that has no program configured."""
    named = {path: values["filter"] for path, values in git.attributes(top, list(paths), ["filter"]).items()}
    if set(named.values()) <= {LFS}:
        return named
    programs = dict(git.settings(top, r"^filter\..*\.(clean|process)$"))
    configured = {key.removeprefix("filter.").rpartition(".")[0] for key, program in programs.items() if program}
    return {path: name for path, name in named.items() if name == LFS or name in configured}


def why_not_comparable(top: Path, path: str) -> str:
    """Says why a file on disk cannot be compared with its committed versions, or nothing if it can."""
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
    """Corrects a status in which Git, with its filters off, calls every touched filtered file modified."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._known: dict[tuple[str, str, disk.Stamp | None], tuple[str, str]] = {}  # by path, staged blob and stamp

    def correct(self, status: git.GitStatus) -> None:
        keys = {path: (path, blob, disk.stamp(f"{self._top}/{path}")) for path, blob in status.edited.items()}
        known = self._known
        judged = self._judge({path: status.edited[path] for path, key in keys.items() if key not in known})
        self._known = known = {key: known.get(key) or judged.get(path, ("M", "")) for path, key in keys.items()}
        for path, key in keys.items():
            letter, reason = known[key]
            if (state := status.states[path][0] + letter) == "..":
                del status.states[path]
            else:
                status.states[path] = state
            if reason:
                status.uncompared[path] = reason

    def _judge(self, blobs: dict[str, str]) -> dict[str, tuple[str, str]]:
        """Returns the worktree letter of each file that is not `M` after all, with the reason if it is unknown."""
        filters = in_effect(self._top, blobs)
        judged = {}
        if in_lfs := {path: blobs[path] for path, name in filters.items() if name == LFS}:
            pointers = self._pointers(set(in_lfs.values()))
            for path, blob in in_lfs.items():
                if blob in pointers and _has_content(self._top / path, *pointers[blob]):
                    judged[path] = ".", ""
        if others := filters.keys() - in_lfs.keys():
            for path in others - self._resized(others):
                judged[path] = git.UNCOMPARED, _reason(filters[path])
        return judged

    def _resized(self, paths: set[str]) -> set[str]:
        """Picks the files whose size differs from the index. Git calls those modified without any filter."""
        content = disk.raw_bytes(layout.index_file(self._top))
        return {
            path
            for offset, name in layout.index_entries(content)
            if (path := os.fsdecode(name)) in paths
            and (found := disk.stamp(self._top / path))
            and layout.has_other_size(layout.STAT.unpack_from(content, offset), found.size)
        }

    def _pointers(self, blobs: set[str]) -> dict[str, tuple[str, int]]:
        """Returns the digest and size that each blob names, if it is an LFS pointer."""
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


def _has_content(file: Path, digest: str, size: int) -> bool:
    import hashlib  # slow to import, and most repositories never need it

    try:
        with open(file, "rb", opener=lambda path, _: os.open(path, disk.OPEN_FLAGS)) as stream:
            has_size = os.fstat(stream.fileno()).st_size == size
            return has_size and hashlib.file_digest(stream, "sha256").hexdigest() == digest
    except OSError:
        return False
