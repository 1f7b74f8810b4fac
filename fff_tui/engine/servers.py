"""Chooses the server, and starts its process."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fff_tui import __version__
from fff_tui.engine import download
from fff_tui.engine.status import SERVERS, SessionError
from fff_tui.repo.root import Root
from fff_tui.runtime import locations, processes
from fff_tui.server import BUILD_NOTE, ENGINE_VERSION, LIBRARY, SERVER_NAME

SUPPORTED_SERIES = (0, 10)
PROBE_TIMEOUT_SECONDS = 5
NICENESS = 5  # a search takes every core, and keys and paints must go first
KEPT_LOGS = 20
LOG_TAIL_BYTES = 600
MAX_MESSAGE_BYTES = 256 * 1024 * 1024
EXIT_TIMEOUT_SECONDS = 0.2  # a crashed server closes its pipes just before it ends
ALLOW_ANY_DIR = {"FFF_ENABLE_HOME_SCAN": "1", "FFF_ENABLE_ROOT_SCAN": "1"}
# Nothing else is passed on: the user's FFF_* variables would lift the server's own safety limits.
INHERITED_VARIABLES = (
    "HOME", "LANG", "LC_ALL", "LC_CTYPE", "LOGNAME", "TMPDIR", "USER", "XDG_CONFIG_HOME",
    "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "USERPROFILE",
)  # fmt: skip
# Python itself may need the library paths.
SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH")
LOAD_LIBRARY = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
REINSTALL = "Reinstall fff-tui, with pip's --force-reinstall --no-cache-dir."


@dataclass(frozen=True)
class Server:
    """A server that can be started, and the reason why it was chosen."""

    program: tuple[str, ...]
    label: str
    reason: str
    is_bundled: bool = False
    is_download: bool = False
    notice: str = ""  # what the user should be told at the first search

    @property
    def location(self) -> str:
        return LIBRARY if self.is_bundled else self.program[0]

    def command(self, root: Root, log_folder: Path) -> list[str]:
        if self.is_bundled:
            flags = ["--any-dir"] if root.any_dir else []
        else:
            flags = ["--no-update-check", "--idle-timeout-secs", "0", "--log-file", str(log_folder / "fff.log")]
        return [*self.program, *flags, str(root.path)]


@dataclass(eq=False)
class Child:
    """A server's running process."""

    process: asyncio.subprocess.Process
    server: Server
    log: Path
    started_ns: int

    @classmethod
    async def start(cls, server: Server, root: Root) -> "Child":
        started_ns = time.time_ns()
        variables = _environment() | (ALLOW_ANY_DIR if root.any_dir else {})
        try:
            log = _new_log_folder() / "stderr.log"
            with log.open("wb") as stderr:
                command = server.command(root, log.parent)
                process = await processes.start_service(
                    command,
                    niceness=processes.behind_screen(NICENESS),
                    stderr=stderr,
                    env=variables,
                    limit=MAX_MESSAGE_BYTES,
                )
        except OSError as error:
            raise SessionError(f"{server.program[0]} could not be started: {error}") from error
        return cls(process, server, log, started_ns)

    async def explain(self, symptom: str) -> str:
        """Describes a fault: how the process ended, if it did, and the end of its log."""
        with suppress(TimeoutError):
            code = await asyncio.wait_for(self.process.wait(), EXIT_TIMEOUT_SECONDS)
            ending = f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited with code {code}"
            symptom = f"The server {ending}"
        with suppress(OSError), self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - LOG_TAIL_BYTES))
            if tail := log.read(LOG_TAIL_BYTES).decode(errors="replace").strip():
                return f"{symptom}. Its log ends:\n{tail}"
        return f"{symptom}."


def _new_log_folder() -> Path:
    parent, prefix = locations.log_folder(), time.strftime("server-%Y%m%d-%H%M%S-")
    try:
        parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        parent.mkdir(mode=0o700, exist_ok=True)
        for old in sorted(parent.glob("server-*"))[:-KEPT_LOGS]:
            shutil.rmtree(old, ignore_errors=True)
        return Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    except OSError:  # a read-only home is no reason not to search
        return Path(tempfile.mkdtemp(prefix=f"fff-tui-{prefix}"))


def _environment() -> dict[str, str]:
    variables = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    for name in SEARCH_PATHS:
        # A relative or empty entry would load code from the repository.
        if folders := list(filter(os.path.isabs, os.environ.get(name, "").split(os.pathsep))):
            variables[name] = os.pathsep.join(folders)
    return variables


def choose_server(choice: str) -> Server:
    """Decides which server the setting means. It starts no index and downloads nothing."""
    if choice not in SERVERS:
        return _named(choice)
    if choice == "bundled":
        return _bundled_on_request()

    reason = "no fff-mcp is installed"
    for path in _installed():
        try:
            name, version = _identify(path)
        except SessionError as error:
            reason = str(error)
            continue
        if name == SERVER_NAME:  # a link to it, under the official name
            continue
        if _series(version) == SUPPORTED_SERIES:
            return Server((path,), f"{name} {version}", "it is installed, and its replies are understood")
        reason = f"{path} is version {version}, and only 0.10.x is taken unasked"
    if choice == "official":
        return _to_download(reason)
    if not (problem := _library_problem()):
        return _bundled(reason)
    notice = f'{problem} Until then fff-mcp is downloaded and used; server = "official" ends this notice.'
    try:
        return _to_download(f"{reason}, and the bundled server cannot run. {problem}", notice)
    except SessionError as error:
        raise SessionError(f"{problem} {error}") from error


def _library_problem() -> str:
    """Says why the bundled server cannot run, with the remedy, or nothing if it can."""
    if not os.path.exists(LIBRARY):
        note = Path(BUILD_NOTE).read_text(encoding="utf-8") if os.path.exists(BUILD_NOTE) else REINSTALL
        return f"This install has no FFF library for the bundled server. {note}"
    # In a process of its own: a library cannot be unloaded, and a damaged one kills whatever loads it.
    try:
        code, output = _run([*processes.BARE_PYTHON, LOAD_LIBRARY, LIBRARY])
    except SessionError as error:
        return f"{error}."
    if code == 0:
        return ""
    cause = output.rpartition("\n")[2].removeprefix("OSError: ") or f"loading {LIBRARY} ended with code {code}"
    return f"The bundled FFF library cannot be loaded: {cause}. {REINSTALL}"


def _to_download(reason: str, notice: str = "") -> Server:
    program = (str(download.pinned_release().file),)
    return Server(program, f"fff-mcp {download.VERSION}", reason, is_download=True, notice=notice)


def _bundled(reason: str) -> Server:
    program = tuple(processes.python_command("fff_tui.server.main"))
    return Server(program, f"bundled {__version__} (FFF {ENGINE_VERSION})", reason, is_bundled=True)


def _bundled_on_request() -> Server:
    if problem := _library_problem():
        raise SessionError(f"{problem} Or use --server official.")
    return _bundled("you asked for it")


def _named(choice: str) -> Server:
    path = processes.find_program(os.path.expanduser(choice))
    if path is None:
        raise SessionError(f"The server {choice} is not an executable file. Use {', '.join(SERVERS)} or a path.")
    name, version = _identify(path)
    if name == SERVER_NAME:  # that command needs an engine itself, and would start itself without end
        return _bundled_on_request()
    if _series(version) < SUPPORTED_SERIES:
        raise SessionError(
            f"{path} is version {version}. Before 0.10.0 it answers with nothing while it is still scanning; "
            "upgrade it, or use --server bundled."
        )
    return Server((path,), f"{name} {version}", "you named it")


def _installed() -> Iterator[str]:
    app_data = os.environ.get("LOCALAPPDATA", "")
    usual = [
        "~/.local/bin", "~/.cargo/bin", "/opt/homebrew/bin", "/usr/local/bin",
        os.path.join(app_data, "fff"), os.path.join(app_data, "fff-mcp", "bin"), r"C:\Program Files\fff",
    ]  # fmt: skip
    return processes.programs_in(dict.fromkeys(map(os.path.expanduser, [*os.get_exec_path(), *usual])), "fff-mcp")


def _run(command: list[str]) -> tuple[int, str]:
    """Runs a short command in a server's environment, and returns its exit code and all its output."""
    try:
        child = processes.start_command(command, env=_environment())
        stdout, stderr = processes.finish_command(child, PROBE_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SessionError(f"{command[0]} cannot be run: {error}") from error
    return child.returncode, (stdout + stderr).decode(errors="replace").strip()


def _identify(path: str) -> tuple[str, str]:
    _, output = _run([path, "--version"])
    if not (found := re.match(r"(\S+) (\d+\.\d+\.\S+)", output)):
        first_line = output.partition("\n")[0][:200]
        raise SessionError(f"{path} does not look like fff-mcp: --version gave {first_line!r}.")
    return found[1], found[2]


def _series(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in version.split(".")[:2])
