"""The pinned release of the official server."""

import platform
import sys
from pathlib import Path
from typing import NamedTuple

from fff_tui.engine.status import SessionError
from fff_tui.runtime import locations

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


class Release(NamedTuple):
    url: str
    size: int
    sha256: str
    file: Path


def pinned() -> Release:
    machine = platform.machine().lower()
    cpu = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    target = f"{cpu}-{SYSTEMS.get(sys.platform, sys.platform)}"
    if target not in PINS:
        raise SessionError(f"There is no fff-mcp release for {target}. Build one and name it with --server PATH.")
    name = f"fff-mcp-{target}"
    return Release(f"{URL}/{name}", *PINS[target], locations.cache_folder() / VERSION / name)
