"""Finds the programs that the app runs, never in the working directory."""

import os
import shlex
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

# Without site-packages or the working directory on its path, Python starts sooner and cannot import a module
# from the repository.
BARE_PYTHON = (sys.executable, "-I", "-S", "-c")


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


@contextmanager
def deaf_to_ctrl_z() -> Iterator[None]:
    """For a thread that starts a background program, which inherits this.

    A child that is stopped between `vfork` and `exec` holds the thread for good. The job then never counts as stopped,
    and the shell never gets the terminal back.
    """
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def split_command(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs `main()` in one of the app's modules that need only the standard library."""
    launch = f"import sys; sys.path.append(sys.argv.pop(1)); from {module} import main; main()"
    return [*BARE_PYTHON, launch, str(Path(__file__).parents[2]), *arguments]
