"""Finds programs, and starts and ends every child process that works in the background.

A command, such as Git, is short. It belongs to the app's job, so the shell stops and ends it with the app. A service,
such as a server, lives on while an editor has the terminal, so Ctrl+C and Ctrl+Z do not reach it.

Git starts before asyncio is imported, so only the functions for services import that.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from asyncio import Task
    from asyncio.subprocess import Process

Result = TypeVar("Result")
KILL_TIMEOUT_SECONDS = 5  # a killed process can be stuck on a dead mount
# Without site-packages or the working directory on its path, Python starts sooner and cannot import a module
# from the repository.
BARE_PYTHON = (sys.executable, "-I", "-S", "-c")

_has_screen = threading.Event()


def note_screen() -> None:
    _has_screen.set()


def behind_screen(niceness: int) -> int:
    """Returns the niceness of a child that must not hold up keys and paints. With no screen, it need not give way."""
    return niceness if _has_screen.is_set() else 0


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


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs `main()` in one of the app's modules that need only the standard library."""
    launch = f"import sys; sys.path.append(sys.argv.pop(1)); from {module} import main; main()"
    return [*BARE_PYTHON, launch, str(Path(__file__).parents[2]), *arguments]


def start_command(command: Sequence[str | Path], *, niceness: int = 0, **options: Any) -> subprocess.Popen[bytes]:
    """Starts a command, from any thread. The options are those of `Popen`, and all three streams default to pipes."""
    with _ctrl_z_blocked():
        child = subprocess.Popen(command, **_default_options(niceness) | options)
    _lower_priority(child.pid, niceness)
    return child


def schedule_as_batch(pid: int) -> None:
    """Keeps a child's main thread from interrupting its others whenever they wake it.

    `git grep` hands its threads one file at a time. With no core to spare, the switches take a fifth of its time.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended already
            if os.sched_getscheduler(pid) == os.SCHED_OTHER:  # any other is the user's choice
                os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def finish_command(child: subprocess.Popen[bytes], timeout: float, stdin: bytes = b"") -> tuple[bytes, bytes]:
    """Returns a command's output and errors. After the timeout, it kills the command and raises `TimeoutExpired`."""
    with child:
        try:
            return child.communicate(stdin, timeout)
        finally:
            child.kill()


async def start_service(command: Sequence[str], *, niceness: int = 0, **options: Any) -> "Process":
    """Starts a service with piped input and output. If this is cancelled, no process is left."""
    import asyncio

    # Linux may share the processor out by session, and niceness then counts only within one.
    detached = {"process_group": 0} if niceness else {"start_new_session": True}
    options = _default_options(niceness) | {"stderr": subprocess.DEVNULL} | detached | options
    # The task forks in its first step. The signal is blocked for that step alone, or an editor could inherit the block.
    loop, blocking = asyncio.get_running_loop(), ExitStack()
    loop.call_soon(blocking.enter_context, _ctrl_z_blocked())
    starting = loop.create_task(asyncio.create_subprocess_exec(*command, **options))
    loop.call_soon(blocking.close)
    try:
        process = await _uninterrupted(starting)
    except asyncio.CancelledError:
        if not (starting.cancelled() or starting.exception()):
            await end_service(starting.result())
        raise
    _lower_priority(process.pid, niceness, is_group=True)
    return process


def kill_service(process: "Process") -> None:
    """Kills the service's process group. `Process.kill` may reap it, and asyncio then warns of an unknown child."""
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)


async def end_service(process: "Process") -> None:
    """Kills the service, and waits until its pipes are closed: left open, they would outlive the event loop."""
    import asyncio

    kill_service(process)
    assert process.stdin
    process.stdin.close()
    with suppress(TimeoutError):
        await _uninterrupted(asyncio.create_task(asyncio.wait_for(process.communicate(), KILL_TIMEOUT_SECONDS)))


async def _uninterrupted(task: "Task[Result]") -> Result:
    """Awaits the task. A cancellation takes effect only once it is done."""
    import asyncio

    try:
        return await asyncio.shield(task)
    finally:
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])


def _default_options(niceness: int) -> dict[str, Any]:
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    if sys.platform == "win32" and niceness:
        options["creationflags"] = subprocess.BELOW_NORMAL_PRIORITY_CLASS
    return options


def _lower_priority(pid: int, niceness: int, *, is_group: bool = False) -> None:
    """On Linux, only the priority of a group reaches the threads that a process has started by now."""
    if sys.platform != "win32" and niceness:
        with suppress(OSError):  # it has ended already
            os.setpriority(
                os.PRIO_PGRP if is_group else os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + niceness
            )


@contextmanager
def _ctrl_z_blocked() -> Iterator[None]:
    """Blocks SIGTSTP in this thread, and in the children that it starts meanwhile.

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
