"""Finds out whether Linux has watches left. The engine does not say when it was refused one."""

import ctypes
import errno
import os
import sys

IN_DELETE_SELF = 0x400


def watch_fault() -> str:
    if sys.platform != "linux":
        return ""
    libc = ctypes.CDLL(None, use_errno=True)
    if (descriptor := libc.inotify_init1(os.O_CLOEXEC)) < 0:
        return "out of inotify instances" if ctypes.get_errno() == errno.EMFILE else ""
    is_refused = libc.inotify_add_watch(descriptor, b"/", IN_DELETE_SELF) < 0 and ctypes.get_errno() == errno.ENOSPC
    os.close(descriptor)
    return "out of inotify watches" if is_refused else ""
