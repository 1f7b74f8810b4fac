"""Runs Git so that it only reads. Every Git process of the app starts here."""

import os
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import restraints
from fff_tui.runtime.programs import deaf_to_ctrl_z, find_program

TIMEOUT_SECONDS = 120
LOW_PRIORITY_NICENESS = 10
CHUNK_BYTES = 1024 * 1024
MAX_UNREAD_CHUNKS = 16


class GitError(UserError):
    pass


class NotFetched(GitError):
    """The answer needs an object that a partial clone lacks."""


class Done(NamedTuple):
    stdout: bytes
    stderr: bytes
    code: int


_children: dict[subprocess.Popen[bytes], ExitStack] = {}  # each with its temporary files
_children_lock = threading.RLock()  # re-entrant, since a signal handler may call `end_all`
_ended = threading.Event()


def run(
    top: Path,
    *arguments: str,
    fine: tuple[int, ...] = (0,),
    stdin: bytes = b"",
    index: bytes | bytearray | None = None,
    low_priority: bool = False,
    binary_above: int = 0,
) -> Done:
    """Runs a command in the worktree whose top folder is `top`.

    Git reads `index`, if given, in place of its own. It takes a file of over `binary_above` bytes for binary, unread.
    """
    settings = ("-c", f"core.bigFileThreshold={binary_above}") if binary_above else ()
    child = _spawn(
        top, arguments, _pinned_to(top), subprocess.PIPE, low_priority=low_priority, index=index, settings=settings
    )
    return _finish(child, top, arguments[0], fine, stdin)


def discover(folder: Path, *arguments: str) -> Done:
    """Runs `rev-parse` on the repository that Git finds by itself, for only then does it check the owner."""
    return _finish(_spawn(folder, ("rev-parse", *arguments), {}, subprocess.PIPE), folder, "rev-parse", (0,), b"")


def start(
    top: Path, *arguments: str, fine: tuple[int, ...] = (0,), low_priority: bool = False, max_bytes: int = 0
) -> "Running":
    """Starts a command now, for its output to be read as it comes. It fails rather than allocate over `max_bytes`."""
    child = _spawn(
        top,
        arguments,
        _pinned_to(top) | {"GIT_ALLOC_LIMIT": str(max_bytes)},
        subprocess.DEVNULL,
        low_priority=low_priority,
    )
    return Running(child, top, arguments[0], fine)


def end_all() -> None:
    """Kills every Git process that still runs, and refuses new ones."""
    with _children_lock:
        _ended.set()
        children = list(_children)
    for child in children:
        child.kill()
    for child in children:
        with suppress(subprocess.TimeoutExpired):  # stuck on a dead mount
            child.wait(1)
        _forget(child)


class Running:
    """A command under way. Threads collect its output, so it makes progress before any event loop exists."""

    def __init__(self, child: subprocess.Popen[bytes], top: Path, name: str, fine: tuple[int, ...]) -> None:
        self.stderr = b""
        self._child, self._top, self._name, self._fine = child, top, name, fine
        self._unread: SimpleQueue[bytes] = SimpleQueue()
        self._room = threading.Semaphore(MAX_UNREAD_CHUNKS)
        self._is_cancelled = False
        if sys.platform == "linux" and child.stdout:
            import fcntl

            with suppress(OSError):  # each read waits its turn for the GIL, so they had better be few
                fcntl.fcntl(child.stdout, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)
        threading.Thread(target=self._collect, daemon=True).start()

    async def chunks(self) -> AsyncGenerator[bytes]:
        """Standard output. Raises GitError at the end if it is not whole, as after `cancel`."""
        import asyncio  # slow to import, and Git is started before it

        try:
            while chunk := await asyncio.to_thread(self._unread.get):
                self._room.release()
                yield chunk
            self._check_end()
        finally:
            self.cancel()

    def blocking_chunks(self) -> Iterator[bytes]:
        """The same, for a thread."""
        try:
            while chunk := self._unread.get(timeout=TIMEOUT_SECONDS):
                self._room.release()
                yield chunk
            self._check_end()
        except Empty as error:
            raise _timed_out(self._name) from error
        finally:
            self.cancel()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._child.kill()
        self._room.release()

    def _check_end(self) -> None:
        if self._is_cancelled:
            raise GitError(f"git {self._name} was stopped.")
        _check(self._top, self._name, self._child.returncode, self.stderr, self._fine)

    def _collect(self) -> None:
        errors = threading.Thread(target=self._collect_errors, daemon=True)
        errors.start()
        try:
            with self._child as child:
                assert child.stdout
                while not self._is_cancelled and (chunk := os.read(child.stdout.fileno(), CHUNK_BYTES)):
                    self._unread.put(chunk)
                    self._room.acquire()
                errors.join()
        finally:
            _forget(self._child)
            self._unread.put(b"")

    def _collect_errors(self) -> None:
        assert self._child.stderr
        self.stderr = self._child.stderr.read()


def _pinned_to(top: Path) -> dict[str, str]:
    """Left to itself, Git would obey `core.worktree`, or take a committed folder for a repository."""
    return {"GIT_DIR": os.path.abspath(top / ".git"), "GIT_WORK_TREE": os.path.abspath(top)}


def _spawn(
    top: Path,
    arguments: Sequence[str],
    variables: dict[str, str],
    stdin: int,
    *,
    low_priority: bool = False,
    index: bytes | bytearray | None = None,
    settings: Sequence[str] = (),
) -> subprocess.Popen[bytes]:
    name, *rest = arguments
    if (refused := restraints.refused_argument(name, rest)) is not None:
        raise GitError(f"git {name}: {refused} is refused, because it could run a program or write.")
    if not (program := find_program("git")):
        raise GitError("Git could not be run (it was not found). Install it, or put it on PATH.")
    command = restraints.COMMANDS[name]
    creation_flags = 0
    if sys.platform == "win32" and low_priority:
        creation_flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS
    try:
        with ExitStack() as cleanup:
            if command.uses_index:
                variables = variables | restraints.index_variables(top, cleanup)
            if index is not None:
                variables = variables | restraints.lend_index(index, cleanup)
            options = restraints.global_options(
                top, _driver_keys(top, variables) if command.uses_drivers else (), cleanup
            )
            with _children_lock, deaf_to_ctrl_z():
                if _ended.is_set():
                    raise GitError(f"git {name} was not started, because the app is ending.")
                child = subprocess.Popen(
                    [program, *options, *settings, "-C", top, name, *command.options, *rest],
                    env=restraints.environment() | variables,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    creationflags=creation_flags,
                )
                _children[child] = cleanup.pop_all()
    except OSError as error:
        raise GitError(f"Git could not be run ({error.strerror}).") from error
    except ValueError as error:  # a NUL in an argument
        raise GitError(f"git {name}: {error}") from error
    if sys.platform != "win32" and low_priority:
        with suppress(OSError):  # it has ended already
            os.setpriority(os.PRIO_PROCESS, child.pid, os.getpriority(os.PRIO_PROCESS, 0) + LOW_PRIORITY_NICENESS)
    return child


def _driver_keys(top: Path, variables: dict[str, str]) -> list[str]:
    """The settings that name filters and their like. Never cached: any included file may have changed."""
    child = _spawn(top, ("config", restraints.DRIVER_KEYS), variables, subprocess.PIPE)
    entries = os.fsdecode(_finish(child, top, "config", (0, 1), b"").stdout).split("\0")[:-1]
    return list(dict.fromkeys(entry.partition("\n")[0] for entry in entries))


def _finish(child: subprocess.Popen[bytes], top: Path, name: str, fine: tuple[int, ...], stdin: bytes) -> Done:
    try:
        with child:
            try:
                stdout, stderr = child.communicate(stdin, TIMEOUT_SECONDS)
            finally:
                child.kill()
    except subprocess.TimeoutExpired as error:
        raise _timed_out(name) from error
    finally:
        _forget(child)
    _check(top, name, child.returncode, stderr, fine)
    return Done(stdout, stderr, child.returncode)


def _timed_out(name: str) -> GitError:
    return GitError(f"git {name} gave no answer in {TIMEOUT_SECONDS} s.")


def _check(top: Path, name: str, code: int, stderr: bytes, fine: tuple[int, ...]) -> None:
    if code not in fine:
        if restraints.is_refused_fetch(top, stderr):
            raise NotFetched(f"git {name} needs content that this partial clone lacks, and nothing is ever fetched.")
        raise GitError(f"git {name}: {os.fsdecode(stderr).strip() or f'ended with code {code}'}")


def _forget(child: subprocess.Popen[bytes]) -> None:
    with _children_lock:  # held throughout, so that `end_all` does not return amid a removal
        if cleanup := _children.pop(child, None):
            cleanup.close()
