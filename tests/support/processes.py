"""Looks at other processes, any of which may end while it is looked at."""

import re
from collections.abc import Iterable
from contextlib import suppress

import psutil


def running(pattern: str, among: Iterable[psutil.Process] | None = None) -> list[psutil.Process]:
    """Returns the live processes whose command line matches: by default, among the children of this one."""
    found = []
    for process in psutil.Process().children() if among is None else among:
        with suppress(psutil.Error):
            if re.search(pattern, " ".join(process.cmdline())):
                found.append(process)
    return found


def has_ended(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
