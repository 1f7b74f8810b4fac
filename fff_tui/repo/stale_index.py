"""Spares `git status` from hashing, on every call, files whose stat data no longer fits the index.

That is all of them after `cp -r` or `tar`. Git would mend its index, but the repository is only read. So Git is handed
a copy, kept in memory, in which such files have their present stat data. It then notices later edits as it always does.
The first copy goes by size alone, so `verify` must follow before an absent state means that a file is unchanged.
"""

import os
import stat
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from fff_tui.repo import content_filters, disk, git, layout
from fff_tui.repo.layout import CHANGED, INODE, LOW_32_BITS, MODE, MODIFIED, SIZE, STAT
from fff_tui.repo.runner import NotFetched

RULE_NAMES = (b".gitattributes", b".gitignore")
SAMPLED_ENTRIES = 32
SAMPLED_BYTES = 32 * 1024
# Git hashes this much in well under a tenth of a second.
FEW_FILES = 500
FEW_BYTES = 8 * disk.MIB
SLOW_STATUS_SECONDS = 1.0
GIT_TICK_NS = 2_000_000_000  # Git compares whole seconds, and so misses an edit that follows another closely

StaleEntry = tuple[int, bytes, tuple[int, ...], os.stat_result]  # offset, path, recorded and present stat data


class StatusReader:
    """Runs `git status` for one worktree. `read` is for one thread at a time, and `verify` may run beside it."""

    def __init__(self, top: Path) -> None:
        self.has_unverified = False  # whether the last `read` took files for untouched by their size alone
        self._top = top
        self._index_file = layout.index_file(top)
        self._corrector = content_filters.StatusCorrector(top)
        self._copy: bytearray | None = None
        self._copied_index: disk.Stamp | None = None
        self._is_copy_due = False
        self._usual_seconds = 0.0
        # Every file but the suspects was taken for untouched at that time.
        self._last_read_ns: int | None = None
        self._suspects: set[str] = set()
        self._large_edits: dict[str, disk.Stamp] = {}  # known to differ from the index as it was last read
        self._last_index: disk.Stamp | None = None
        self._verified_edits: set[str] | None = None  # the changed files that `verify` found
        self._verified_lock = threading.Lock()

    def read(self, unchecked: Iterable[str]) -> git.GitStatus:
        """Returns the present status. `unchecked` names the files that Git did not look at last time."""
        started_ns = time.time_ns() - disk.CLOCK_SLACK_NS
        self._take_verified_edits()
        index_stamp = disk.stamp(self._index_file)
        if index_stamp != self._last_index:
            self._large_edits = {}
        self._note_large_edits(self._large_edits, self._last_read_ns or 0)
        is_renewed = self._renew_copy(started_ns, unchecked)

        asked = time.monotonic()
        status = self._status(self._copy)
        seconds = time.monotonic() - asked
        if is_renewed:
            self._usual_seconds = seconds
        elif seconds > max(SLOW_STATUS_SECONDS, 2 * self._usual_seconds):  # a part of the tree may have been touched
            self._is_copy_due = True
        self._note_large_edits(status.edited, started_ns)
        self._corrector.correct(status)
        self._last_read_ns, self._last_index, self._suspects = started_ns, index_stamp, _differing(status)
        return status

    def verify(self) -> None:
        """Has Git hash the files that were judged by size alone, so that the next `read` is exact."""
        if self.has_unverified and self._verified_edits is None:
            status = self._status(None)
            self._corrector.correct(status)
            with self._verified_lock:
                self._verified_edits = _differing(status)

    def _take_verified_edits(self) -> None:
        with self._verified_lock:
            edits, self._verified_edits = self._verified_edits, None
        if edits is not None:
            self._suspects |= edits
            self._is_copy_due |= bool(edits)
            self.has_unverified = False

    def _renew_copy(self, started_ns: int, unchecked: Iterable[str]) -> bool:
        """Copies the index if that is needed, and returns whether it did."""
        if self._last_read_ns is None:
            if not self.looks_copied():
                return False
            self._make_copy(started_ns, set())
            self.has_unverified = self._copy is not None
        elif self._is_copy_due or (self._copy and disk.stamp(self._index_file) != self._copied_index):
            self._make_copy(self._last_read_ns, self._suspects.union(unchecked))
            self.has_unverified &= self._copy is not None
        else:
            return False
        return self._copied_index is not None

    def _note_large_edits(self, edited: Iterable[str], before_ns: int) -> None:
        """Remembers large files that changed but kept their size, which Git would hash on every call."""
        large = {}
        for path in edited:
            if (found := disk.stamp(f"{self._top}/{path}")) and found.size > FEW_BYTES and found.changed < before_ns:
                large[path] = found
        self._is_copy_due |= large != self._large_edits
        self._large_edits = large

    def _status(self, index: bytearray | None) -> git.GitStatus:
        try:
            return git.status(self._top, index)
        except NotFetched:
            # Git reads rule files that are not on disk from their blobs, which a partial clone may lack.
            # It always has the empty tree, and finds no rules in that.
            content = bytes(index or disk.raw_bytes(self._index_file))
            index, empty_tree = bytearray(content), bytes.fromhex(git.empty_tree(self._top))
            for offset, path in layout.index_entries(content):
                if path.endswith(RULE_NAMES) and not os.path.lexists(self._top / os.fsdecode(path)):
                    blob_at = offset + STAT.size
                    index[blob_at : blob_at + len(empty_tree)] = empty_tree
            return git.status(self._top, index)

    def looks_copied(self) -> bool:
        content = disk.raw_bytes(self._index_file, SAMPLED_BYTES)
        sampled = len(list(islice(layout.index_entries(content), SAMPLED_ENTRIES)))
        return len(list(self._stale_entries(content, sampled))) > sampled / 2

    def _make_copy(self, before_ns: int, suspects: set[str]) -> None:
        """Copies the index, and marks as untouched the unsuspected files last touched before `before_ns`."""
        self._copied_index = disk.stamp(self._index_file)
        recent_ns = time.time_ns() - GIT_TICK_NS
        content = disk.raw_bytes(self._index_file)
        copy, names = bytearray(content), set(map(os.fsencode, suspects))
        files = size = newest_ns = 0
        for offset, path, old, info in self._stale_entries(content):
            touched_ns = max(info.st_ctime_ns, info.st_mtime_ns)
            has_same_size = 0 < old[SIZE] == info.st_size & LOW_32_BITS
            if os.fsdecode(path) in self._large_edits and not layout.has_other_size(old, info.st_size):
                # With a wrong size, Git calls the file modified without reading it.
                STAT.pack_into(copy, offset, *old[:SIZE], info.st_size % LOW_32_BITS + 1)
                size += info.st_size
            elif touched_ns < before_ns and has_same_size and path not in names:
                _record_stat(copy, offset, old, info)
                files, size, newest_ns = files + 1, size + info.st_size, max(newest_ns, touched_ns)
            else:
                STAT.pack_into(copy, offset, 0, 0, 0, 0, *old[4:])  # without its times, Git compares the content
        self._copy = copy if files > FEW_FILES or size > FEW_BYTES else None
        self._is_copy_due = self._copy is not None and newest_ns > recent_ns

    def _stale_entries(self, content: bytes, limit: int | None = None) -> Iterator[StaleEntry]:
        """Yields the files that Git cannot judge by their times, including those no older than the index."""
        index_seconds = found.modified // 10**9 if (found := disk.stamp(self._index_file)) else 0
        top = os.fsencode(self._top) + b"/"
        for offset, path in islice(layout.index_entries(content), limit):
            try:
                info = os.lstat(top + path)
            except OSError:
                continue
            old = STAT.unpack_from(content, offset)
            fits = old[CHANGED] == info[stat.ST_CTIME] and old[MODIFIED] == info[stat.ST_MTIME] < index_seconds
            if not fits or old[INODE] not in (0, info.st_ino & LOW_32_BITS):
                yield offset, path, old, info


def _differing(status: git.GitStatus) -> set[str]:
    return {path for path, state in status.states.items() if state[1] not in ".?"}


def _record_stat(content: bytearray, offset: int, old: tuple[int, ...], info: os.stat_result) -> None:
    """Makes Git take the file for untouched, as long as it stays as `info` describes it."""
    changed, changed_ns = divmod(info.st_ctime_ns, 10**9)
    modified, modified_ns = divmod(info.st_mtime_ns, 10**9)
    inode = info.st_ino & LOW_32_BITS if old[INODE] else 0  # Git for Windows knows no inodes
    STAT.pack_into(
        content, offset, changed & LOW_32_BITS, changed_ns, modified & LOW_32_BITS, modified_ns,
        info.st_dev & LOW_32_BITS, inode, old[MODE], info.st_uid, info.st_gid, old[SIZE],
    )  # fmt: skip
