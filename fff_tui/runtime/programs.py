"""Finds the programs that the app runs, never in the working directory."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator


def find_program(name: str) -> str | None:
    """The absolute path of a program on `PATH`, or of one that the user named by its path."""
    if os.path.dirname(name):
        found = shutil.which(name)
        return os.path.abspath(found) if found else None
    return next(programs_in(os.get_exec_path(), name), None)


def programs_in(folders: Iterable[str], name: str) -> Iterator[str]:
    # A relative folder would run a file from the repository, and so would Windows' own search.
    suffixes = os.environ.get("PATHEXT", ".EXE").split(os.pathsep) if sys.platform == "win32" else []
    for folder in filter(os.path.isabs, folders):
        for suffix in (*suffixes, ""):
            if found := shutil.which(os.path.join(folder, name + suffix)):
                yield found


def split_command(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
