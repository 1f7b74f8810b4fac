"""Chooses the server and knows how to start it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fff_tui import __version__
from fff_tui.config.settings import SERVERS
from fff_tui.engine import release
from fff_tui.engine.status import SessionError
from fff_tui.repo.root import Root
from fff_tui.server import ENGINE_VERSION, LIBRARY, SERVER_NAME

UNDERSTOOD = (0, 10)
VERSION_SECONDS = 5
# Nothing else is passed on: the user's FFF_* variables would lift the server's own safety limits.
INHERITED = (
    "HOME", "LANG", "LC_ALL", "LC_CTYPE", "LOGNAME", "PATH", "TMPDIR", "USER", "XDG_CONFIG_HOME",
    "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "USERPROFILE",
)  # fmt: skip
# Without site-packages or the working directory on its path, the server starts sooner and cannot import
# a module from the repository that it searches.
LAUNCH_BUNDLED = "import sys; sys.path.append(sys.argv.pop(1)); from fff_tui.server.main import run; run()"


@dataclass(frozen=True)
class Server:
    program: tuple[str, ...]
    label: str
    reason: str
    is_bundled: bool = False
    is_download: bool = False

    @property
    def location(self) -> str:
        return LIBRARY if self.is_bundled else self.program[0]

    def command(self, root: Root, log_folder: Path) -> list[str]:
        if self.is_bundled:
            flags = ["--any-dir"] if root.any_dir else []
        else:
            flags = [
                "--no-update-check",
                "--idle-timeout-secs",
                "0",
                "--log-file",
                str(log_folder / "fff.log"),
            ]
        return [*self.program, *flags, str(root.path)]


def environment(root: Root) -> dict[str, str]:
    lifted = {"FFF_ENABLE_HOME_SCAN": "1", "FFF_ENABLE_ROOT_SCAN": "1"} if root.any_dir else {}
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | lifted


def choose_server(choice: str) -> Server:
    """Starts no index and downloads nothing."""
    if choice not in SERVERS:
        return _named(choice)
    has_library = os.path.exists(LIBRARY)
    if choice == "bundled":
        if not has_library:
            raise SessionError("This install has no FFF library for the bundled server. Use --server official.")
        return _bundled("you asked for it")

    reason = "no fff-mcp is installed"
    for path in _installed():
        try:
            name, version = _identify(path)
        except SessionError as error:
            reason = str(error)
            continue
        if _series(version) == UNDERSTOOD:
            return Server((path,), f"{name} {version}", "it is installed, and its replies are understood")
        reason = f"{path} is version {version}, and only 0.10.x is taken unasked"
    if choice == "auto" and has_library:
        return _bundled(reason)
    return Server((str(release.pinned().file),), f"fff-mcp {release.VERSION}", reason, is_download=True)


def _bundled(reason: str) -> Server:
    program = (sys.executable, "-I", "-S", "-c", LAUNCH_BUNDLED, str(Path(__file__).parents[2]))
    return Server(program, f"bundled {__version__} (FFF {ENGINE_VERSION})", reason, is_bundled=True)


def _named(choice: str) -> Server:
    path = shutil.which(os.path.expanduser(choice))
    if path is None:
        raise SessionError(f"The server {choice} is not an executable file. Use {', '.join(SERVERS)} or a path.")
    name, version = _identify(path)
    if name != SERVER_NAME and _series(version) < UNDERSTOOD:
        raise SessionError(
            f"{path} is version {version}. Before 0.10.0 it answers with nothing while it is still scanning; "
            "upgrade it, or use --server bundled."
        )
    return Server((os.path.abspath(path),), f"{name} {version}", "you named it", is_bundled=name == SERVER_NAME)


def _installed() -> Iterator[str]:
    usual = [
        "~/.local/bin", "~/.cargo/bin", "/opt/homebrew/bin", "/usr/local/bin",
        os.path.join(os.environ.get("LOCALAPPDATA", ""), "fff"), r"C:\Program Files\fff",
    ]  # fmt: skip
    for folder in dict.fromkeys(map(os.path.expanduser, [*os.get_exec_path(), *usual])):
        # A relative folder would run a program from the repository.
        if os.path.isabs(folder) and (found := shutil.which("fff-mcp", path=folder)) and os.path.isabs(found):
            yield found


def _identify(path: str) -> tuple[str, str]:
    try:
        done = subprocess.run(
            [path, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=VERSION_SECONDS,
            env=environment(Root(Path(), is_git=False, any_dir=False)),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SessionError(f"{path} cannot be run: {error}") from error
    output = (done.stdout + done.stderr).decode(errors="replace").strip()
    if not (found := re.match(r"(\S+) (\d+\.\d+\.\S+)", output)):
        first_line = output.partition("\n")[0][:200]
        raise SessionError(f"{path} does not look like fff-mcp: --version gave {first_line!r}.")
    return found[1], found[2]


def _series(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in version.split(".")[:2])
