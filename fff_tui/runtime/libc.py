"""Calls into Linux's C library, for what Python does not offer. On other systems they do nothing."""

import ctypes
import errno
import os
import sys

IN_DELETE_SELF = 0x400
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
LARGE_BLOCK_BYTES = 512 * 1024


def return_large_blocks() -> None:
    """Has glibc give large blocks back when they are freed. By default it learns to keep them."""
    _set_heap_option(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)
    _set_heap_option(M_TRIM_THRESHOLD, 4 * LARGE_BLOCK_BYTES)


def keep_heap_small() -> None:
    """Also has all threads share one heap. That suits Python's, which take turns, but slows FFF's by a third."""
    return_large_blocks()
    _set_heap_option(M_ARENA_MAX, 1)


def _set_heap_option(option: int, value: int) -> None:
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(option, value)


def release_memory() -> None:
    """Gives freed memory back to the system. Unless asked, glibc keeps more of it than a whole index takes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def watch_fault() -> str:
    """Says why no more files can be watched, or nothing if they can. FFF does not report a refused watch."""
    if sys.platform != "linux":
        return ""
    libc = ctypes.CDLL(None, use_errno=True)
    if (descriptor := libc.inotify_init1(os.O_CLOEXEC)) < 0:
        return "out of inotify instances" if ctypes.get_errno() == errno.EMFILE else ""
    is_refused = libc.inotify_add_watch(descriptor, b"/", IN_DELETE_SELF) < 0 and ctypes.get_errno() == errno.ENOSPC
    os.close(descriptor)
    return "out of inotify watches" if is_refused else ""
