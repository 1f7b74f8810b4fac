"""Downloads the pinned release of the official server, and checks it before every use."""

import asyncio
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.engine.status import SessionError
from fff_tui.runtime import locations
from fff_tui.runtime.tasks import preload

if TYPE_CHECKING:
    from httpx import AsyncClient

VERSION = "0.10.6"
URL = f"https://github.com/dmtrKovalenko/fff/releases/download/v{VERSION}"
SYSTEMS = {"darwin": "apple-darwin", "linux": "unknown-linux-musl", "win32": "pc-windows-msvc.exe"}
PINS = {
    "aarch64-apple-darwin": (11507984, "02e0f57f5b88fa698494f310d8005a0c34d5bda5a1fcd069520b35f8e2319892"),
    "x86_64-apple-darwin": (14412272, "12f374554f1930434cacee8221d9a76afd9e4dde0d9112c3bbc3ea59d5b56e83"),
    "aarch64-unknown-linux-musl": (10802000, "028b9e388716a8c0c39de3f153dd8e14e5ee998ffa70d4951f1cd2a3fc42f6ce"),
    "x86_64-unknown-linux-musl": (13929864, "a44ef64015f1754aa63b690c24d9a748ed16298f05350da7b09554c4c98dfb0f"),
    "aarch64-pc-windows-msvc.exe": (12215808, "9151f6efc9d5aa9e38aafb7fb2c664700fa950374717305ad41a09a54cfe873e"),
    "x86_64-pc-windows-msvc.exe": (15380480, "460e0614f4e8d6b6b618ec9b4bc5eeb58d70601d8b62c7947cc66435a182f946"),
}  # fmt: skip
TIMEOUT_SECONDS = 60.0
PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy", "no_proxy")
REMEDY = "Install fff-mcp yourself and name it with --server PATH."


class Release(NamedTuple):
    url: str
    size: int
    sha256: str
    file: Path


def pinned_release() -> Release:
    machine = platform.machine().lower()
    cpu = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    target = f"{cpu}-{SYSTEMS.get(sys.platform, sys.platform)}"
    if target not in PINS:
        raise SessionError(f"There is no fff-mcp release for {target}. Build one and name it with --server PATH.")
    name = f"fff-mcp-{target}"
    return Release(f"{URL}/{name}", *PINS[target], locations.cache_folder() / VERSION / name)


async def provide(release: Release, on_progress: Callable[[float], None]) -> None:
    """Downloads `release.file` if it is missing, and checks it. Raises `SessionError`."""
    try:
        if not release.file.exists():
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await _download(release, on_progress)
        elif not await asyncio.to_thread(_is_genuine, release.file, release):
            raise SessionError(f"{release.file} fails its size or SHA-256 check. Delete it, then reconnect.")
    except TimeoutError as error:
        raise SessionError(f"Downloading fff-mcp took more than {TIMEOUT_SECONDS:g} s. {REMEDY}") from error
    except SessionError:
        raise
    except Exception as error:  # a proxy setting that it cannot use makes httpx raise nearly anything
        raise SessionError(f"Downloading fff-mcp failed: {_cause(error)}. {_proxy_advice()}{REMEDY}") from error


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__).splitlines()[0].rstrip(".")


def _proxy_advice() -> str:
    """Names the proxy variables that are set. Their values may hold a password."""
    names = sorted(name for name, value in os.environ.items() if value and name.lower() in PROXY_VARIABLES)
    return f"Check {', '.join(names)}. " if names else ""


async def _download(release: Release, on_progress: Callable[[float], None]) -> None:
    on_progress(0.0)
    http_client = await preload(_import_http_client)
    release.file.parent.mkdir(parents=True, exist_ok=True)
    # Each download has a folder of its own, and only a checked file is moved out of it.
    with tempfile.TemporaryDirectory(dir=release.file.parent) as folder:
        partial = Path(folder, "partial")
        async with (
            http_client(follow_redirects=True, timeout=None) as client,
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


def _import_http_client() -> "type[AsyncClient]":
    from httpx import AsyncClient

    return AsyncClient


def _is_genuine(path: Path, release: Release) -> bool:
    import hashlib  # slow to import, and every launch imports this module

    if path.stat().st_size != release.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == release.sha256
