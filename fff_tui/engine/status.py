"""What the session is doing, and the ways it fails."""

from dataclasses import dataclass
from enum import StrEnum

from fff_tui.errors import UserError

SERVERS = ("auto", "bundled", "official")  # the choices besides a path


class State(StrEnum):
    IDLE = "idle"
    DOWNLOADING = "downloading"
    STARTING = "starting"
    INDEXING = "indexing"
    CONNECTED = "connected"
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True)
class Status:
    state: State = State.IDLE
    server: str = ""  # name and version
    cause: str = ""  # why it failed, stopped or had to restart
    downloaded: float = 0.0  # from 0 to 1
    scanned: int = 0
    watching: bool = False  # the server has said that it pushes changes
    watch_fault: str = ""  # why its watcher misses changes


class SessionError(UserError):
    """No server can answer until the user reconnects."""


class ServerFault(Exception):
    """This child is of no more use, though a new one may be."""


class Refused(Exception):
    """The server is well, and will not answer this request."""


class CursorLost(UserError):
    """The child is gone or has forgotten the cursor, so paging must start over."""
