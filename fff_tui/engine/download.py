"""Downloads the official server, and checks it before every use."""

import asyncio
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import httpx

from fff_tui.engine.release import Release
from fff_tui.engine.status import SessionError

DEADLINE_SECONDS = 60.0
PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy", "no_proxy")
REMEDY = "Install fff-mcp yourself and name it with --server PATH."


async def provide(release: Release, on_progress: Callable[[float], None]) -> None:
    """On return, `release.file` is the pinned program."""
    try:
        if not release.file.exists():
            async with asyncio.timeout(DEADLINE_SECONDS):
                await _download(release, on_progress)
        elif not await asyncio.to_thread(_is_genuine, release.file, release):
            raise SessionError(f"{release.file} fails its size or SHA-256 check. Delete it, then reconnect.")
    except TimeoutError as error:
        raise SessionError(f"Downloading fff-mcp took more than {DEADLINE_SECONDS:g} s. {REMEDY}") from error
    except SessionError:
        raise
    except Exception as error:  # a proxy setting that it cannot use makes httpx raise nearly anything
        raise SessionError(f"Downloading fff-mcp failed: {_cause(error)}. {_proxy_advice()}{REMEDY}") from error


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__).splitlines()[0].rstrip(".")


def _proxy_advice() -> str:
    """Names only, since a value may hold a password."""
    names = sorted(name for name, value in os.environ.items() if value and name.lower() in PROXY_VARIABLES)
    return f"Check {', '.join(names)}. " if names else ""


async def _download(release: Release, on_progress: Callable[[float], None]) -> None:
    on_progress(0.0)
    release.file.parent.mkdir(parents=True, exist_ok=True)
    # Each download has a folder of its own, and only a checked file is moved out of it.
    with tempfile.TemporaryDirectory(dir=release.file.parent) as folder:
        partial = Path(folder, "partial")
        async with (
            httpx.AsyncClient(follow_redirects=True, timeout=None) as client,
            client.stream("GET", release.url) as response,
        ):
            response.raise_for_status()
            with partial.open("wb") as file:
                async for chunk in response.aiter_bytes():
                    file.write(chunk)
                    if file.tell() > release.size:
                        break
                    on_progress(file.tell() / release.size)
        if not await asyncio.to_thread(_is_genuine, partial, release):
            raise SessionError(f"The downloaded fff-mcp fails its size or SHA-256 check. {REMEDY}")
        partial.chmod(0o755)
        partial.replace(release.file)


def _is_genuine(path: Path, release: Release) -> bool:
    if path.stat().st_size != release.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == release.sha256
