"""The server's process and its log."""

import asyncio
import shutil
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from fff_tui.engine.servers import Server, environment
from fff_tui.engine.status import SessionError
from fff_tui.repo.root import Root
from fff_tui.runtime import locations
from fff_tui.runtime.processes import start_service

KEPT_LOGS = 20
TAIL_BYTES = 600
MAX_MESSAGE_BYTES = 256 * 1024 * 1024
LAST_WORDS_SECONDS = 0.2


class Child:
    def __init__(self, process: asyncio.subprocess.Process, server: Server, log: Path, started_ns: int) -> None:
        self.process = process
        self.server = server
        self.log = log
        self.started_ns = started_ns

    @classmethod
    async def start(cls, server: Server, root: Root) -> "Child":
        started_ns = time.time_ns()
        try:
            log = _new_log_folder() / "stderr.log"
            with log.open("wb") as stderr:
                command = server.command(root, log.parent)
                process = await start_service(command, stderr=stderr, env=environment(root), limit=MAX_MESSAGE_BYTES)
        except OSError as error:
            raise SessionError(f"{server.program[0]} could not be started: {error}") from error
        return cls(process, server, log, started_ns)

    async def explain(self, symptom: str) -> str:
        """The best account of a fault: how the process ended, if it did, and the end of its log."""
        with suppress(TimeoutError):
            code = await asyncio.wait_for(self.process.wait(), LAST_WORDS_SECONDS)
            killed = f"was killed ({signal.strsignal(-code)})" if code < 0 else ""
            symptom = f"The server {killed or f'exited with code {code}'}"
        with suppress(OSError), self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - TAIL_BYTES))
            if tail := log.read(TAIL_BYTES).decode(errors="replace").strip():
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
