"""Runs Git so that it only reads. Every Git process of the app starts here."""

import os
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import ExitStack, aclosing, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import safety
from fff_tui.runtime.processes import behind_screen, find_program, finish_command, schedule_as_batch, start_command

TIMEOUT_SECONDS = 120
LOW_PRIORITY_NICENESS = 10
CHUNK_BYTES = 1024 * 1024
MAX_UNREAD_CHUNKS = 16
FIELDS_PER_BATCH = 1000


class GitError(UserError):
    pass


class NotFetched(GitError):
    """The answer needs an object that a partial clone lacks."""


class CommandResult(NamedTuple):
    stdout: bytes
    stderr: bytes
    code: int


_children: dict[subprocess.Popen[bytes], ExitStack] = {}  # each with its temporary files
_children_lock = threading.RLock()  # re-entrant, since a signal handler may call `end_all`
_preparations: set[threading.Event] = set()  # each is set once its command has started, or its files are gone
_ended = threading.Event()
_ever_started = {name: threading.Event() for name in safety.ALLOWED_COMMANDS}


def run(
    top: Path,
    *arguments: str,
    ok_codes: tuple[int, ...] = (0,),
    stdin: bytes = b"",
    index: bytes | bytearray | None = None,
    low_priority: bool = False,
    binary_above: int = 0,
) -> CommandResult:
    """Runs a command in the worktree whose top folder is `top`.

    `ok_codes` lists the exit codes that are no error.
    Git reads `index`, if given, in place of its own. It takes a file of over `binary_above` bytes for binary, unread.
    """
    settings = ("-c", f"core.bigFileThreshold={binary_above}") if binary_above else ()
    child = _spawn(top, arguments, _worktree_variables(top), low_priority=low_priority, index=index, settings=settings)
    return _finish(child, top, arguments[0], ok_codes, stdin)


def discover(folder: Path, *arguments: str) -> CommandResult:
    """Runs `rev-parse` on the repository that Git finds by itself, for only then does it check the owner."""
    return _finish(_spawn(folder, ("rev-parse", *arguments), {}), folder, "rev-parse", (0,))


def start(
    top: Path,
    *arguments: str,
    ok_codes: tuple[int, ...] = (0,),
    low_priority: bool = False,
    variables: dict[str, str] | None = None,
) -> "RunningCommand":
    """Starts a command now, for its output to be read as it comes. `variables` are added to its environment."""
    variables = (variables or {}) | _worktree_variables(top)
    child = _spawn(top, arguments, variables, stdin=subprocess.DEVNULL, low_priority=low_priority)
    return RunningCommand(child, top, arguments[0], ok_codes)


async def read_output(top: Path, *arguments: str, ok_codes: tuple[int, ...] = (0,)) -> bytes:
    """Runs a command without blocking the event loop. Cancelling this ends Git."""
    async with aclosing((await _start_in_thread(top, arguments, ok_codes)).chunks()) as chunks:
        return b"".join([chunk async for chunk in chunks])


async def read_fields(top: Path, *arguments: str, end: bytes) -> AsyncGenerator[list[bytes]]:
    """Yields a command's output as it comes, split at `end`, in small batches. Closing this ends Git."""
    rest = b""
    async with aclosing((await _start_in_thread(top, arguments)).chunks()) as chunks:
        async for chunk in chunks:
            *fields, rest = (rest + chunk).split(end)
            for first in range(0, len(fields), FIELDS_PER_BATCH):
                yield fields[first : first + FIELDS_PER_BATCH]
    if rest:
        yield [rest]


def wait_for_first(name: str, seconds: float) -> None:
    """Waits, for at most so long, until this command has been started once."""
    _ever_started[name].wait(seconds)


def end_all() -> None:
    """Kills every Git process that still runs, and refuses new ones."""
    with _children_lock:
        _ended.set()
        children, preparations = list(_children), list(_preparations)
    for child in children:
        child.kill()
    for child in children:
        with suppress(subprocess.TimeoutExpired):  # stuck on a dead mount
            child.wait(1)
        _clean_up(child)
    for preparation in preparations:
        preparation.wait(1)


class RunningCommand:
    """A command under way. Threads collect its output, so it makes progress before any event loop exists."""

    def __init__(self, child: subprocess.Popen[bytes], top: Path, name: str, ok_codes: tuple[int, ...]) -> None:
        self.stderr = b""
        self._child, self._top, self._name, self._ok_codes = child, top, name, ok_codes
        self._unread: SimpleQueue[bytes] = SimpleQueue()
        self._room = threading.Semaphore(MAX_UNREAD_CHUNKS)
        self._is_cancelled = False
        if sys.platform == "linux" and child.stdout:
            import fcntl

            with suppress(OSError):  # each read waits for the GIL, so a larger pipe is quicker
                fcntl.fcntl(child.stdout, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)
        threading.Thread(target=self._collect, daemon=True).start()

    async def chunks(self) -> AsyncGenerator[bytes]:
        """Yields the output. Raises `GitError` at the end if it is not whole, as after `cancel`."""
        import asyncio  # slow to import, and Git is started before it

        try:
            while chunk := await asyncio.to_thread(self._unread.get):
                self._room.release()
                yield chunk
            self._check_end()
        finally:
            self.cancel()

    def blocking_chunks(self) -> Iterator[bytes]:
        """Does the same as `chunks`, for a thread."""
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
        _check_exit_code(self._top, self._name, self._child.returncode, self.stderr, self._ok_codes)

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
            _clean_up(self._child)
            self._unread.put(b"")

    def _collect_errors(self) -> None:
        assert self._child.stderr
        self.stderr = self._child.stderr.read()


class ObjectReader:
    """Reads blobs by name from one `git cat-file`, which starts when needed and ends with its input at the latest."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def read(self, name: str, limit: int) -> bytes:
        """Returns nothing for an object that is missing, no blob, or over the limit."""
        with self._lock:
            if "\n" in name or name.endswith("\r"):  # Git would take it for another name
                return b""
            child = self._child or _spawn(self._top, ("cat-file", "--batch"), _worktree_variables(self._top), index=b"")
            self._child = child
            assert child.stdin
            assert child.stdout
            with suppress(OSError):
                child.stdin.write(os.fsencode(name) + b"\n")
                child.stdin.flush()
                header = child.stdout.readline().split()
                if header[-1:] == [b"missing"]:
                    return b""
                if header[1:2] == [b"blob"] and (size := int(header[2])) <= limit:
                    return child.stdout.read(size + 1)[:size]
            self.close()  # rather than read on to the end of it
            return b""

    def close(self) -> None:
        with self._lock:
            if child := self._child:
                self._child = None
                with suppress(OSError), child:
                    child.kill()
                _clean_up(child)


async def _start_in_thread(top: Path, arguments: Sequence[str], ok_codes: tuple[int, ...] = (0,)) -> RunningCommand:
    import asyncio

    def cancel_command(started: asyncio.Future[RunningCommand]) -> None:
        if not started.exception():
            started.result().cancel()

    starting = asyncio.get_running_loop().run_in_executor(None, partial(start, top, *arguments, ok_codes=ok_codes))
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:  # the thread goes on, and what it starts must end too
        starting.add_done_callback(cancel_command)
        raise


def _worktree_variables(top: Path) -> dict[str, str]:
    """Names the repository, or Git would obey `core.worktree`, or take a committed folder for a repository."""
    return {"GIT_DIR": os.path.abspath(top / ".git"), "GIT_WORK_TREE": os.path.abspath(top)}


def _spawn(
    top: Path,
    arguments: Sequence[str],
    variables: dict[str, str],
    *,
    stdin: int = subprocess.PIPE,
    low_priority: bool = False,
    index: bytes | bytearray | None = None,
    settings: Sequence[str] = (),
) -> subprocess.Popen[bytes]:
    name, *rest = arguments
    if (refused := safety.refused_argument(name, rest)) is not None:
        raise GitError(f"git {name}: {refused} is refused, because it could run a program or write.")
    if not (program := find_program("git")):
        raise GitError("Git could not be run (it was not found). Install it, or put it on PATH.")
    command = safety.ALLOWED_COMMANDS[name]
    try:
        with _preparing(name) as cleanup:
            if command.uses_index and index != b"":
                variables = variables | safety.index_variables(top, cleanup)
            if index is not None:
                variables = variables | safety.temporary_index_variables(index, cleanup)
            driver_keys = _driver_keys(top, variables) if command.uses_drivers else []
            options = safety.global_options(top, driver_keys, cleanup)
            with _children_lock:
                _refuse_if_ended(name)
                child = start_command(
                    [program, *options, *settings, "-C", top, name, *command.options, *rest],
                    env=safety.environment() | variables,
                    stdin=stdin,
                    niceness=behind_screen(LOW_PRIORITY_NICENESS) if low_priority else 0,
                )
                _children[child] = cleanup.pop_all()
    except OSError as error:
        raise GitError(f"Git could not be run ({error.strerror}).") from error
    except ValueError as error:  # a NUL in an argument
        raise GitError(f"git {name}: {error}") from error
    if low_priority:
        schedule_as_batch(child.pid)
    _ever_started[name].set()
    return child


@contextmanager
def _preparing(name: str) -> Iterator[ExitStack]:
    """Holds a command's temporary files until it starts. `end_all` waits for this, or they would be left behind."""
    with _children_lock:
        _refuse_if_ended(name)
        _preparations.add(is_over := threading.Event())
    try:
        with ExitStack() as cleanup:
            yield cleanup
    finally:
        _preparations.remove(is_over)
        is_over.set()


def _refuse_if_ended(name: str) -> None:
    if _ended.is_set():
        raise GitError(f"git {name} was not started, because the app is ending.")


def _driver_keys(top: Path, variables: dict[str, str]) -> list[str]:
    """Lists the settings that name filters and other drivers. It is never cached, since an included file may change."""
    child = _spawn(top, ("config", safety.DRIVER_KEYS), variables)
    entries = os.fsdecode(_finish(child, top, "config", (0, 1)).stdout).split("\0")[:-1]
    return list(dict.fromkeys(entry.partition("\n")[0] for entry in entries))


def _finish(
    child: subprocess.Popen[bytes], top: Path, name: str, ok_codes: tuple[int, ...], stdin: bytes = b""
) -> CommandResult:
    try:
        stdout, stderr = finish_command(child, TIMEOUT_SECONDS, stdin)
    except subprocess.TimeoutExpired as error:
        raise _timed_out(name) from error
    finally:
        _clean_up(child)
    _check_exit_code(top, name, child.returncode, stderr, ok_codes)
    return CommandResult(stdout, stderr, child.returncode)


def _timed_out(name: str) -> GitError:
    return GitError(f"git {name} gave no answer in {TIMEOUT_SECONDS} s.")


def _check_exit_code(top: Path, name: str, code: int, stderr: bytes, ok_codes: tuple[int, ...]) -> None:
    if code not in ok_codes:
        if safety.is_refused_fetch(top, stderr):
            raise NotFetched(f"git {name} needs content that this partial clone lacks, and nothing is ever fetched.")
        raise GitError(f"git {name}: {os.fsdecode(stderr).strip() or f'ended with code {code}'}")


def _clean_up(child: subprocess.Popen[bytes]) -> None:
    with _children_lock:  # held throughout, so that `end_all` does not return amid a removal
        if cleanup := _children.pop(child, None):
            cleanup.close()
