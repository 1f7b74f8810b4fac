"""Gives freed memory back to the system."""

import ctypes
import sys


def release_memory() -> None:
    """Unless asked, glibc keeps what indexing and large replies needed: more than the index itself."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
