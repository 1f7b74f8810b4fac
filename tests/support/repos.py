"""Builds real Git repositories."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

IDENTITY = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid")


def git(root: Path, *arguments: str | Path) -> str:
    command = ["git", *IDENTITY, "-c", "protocol.file.allow=always", "-c", "gc.auto=0", "-C", root, *arguments]
    return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)


def git_version() -> tuple[int, ...]:
    return tuple(map(int, git(Path(os.sep), "version").split()[2].split(".")[:2]))


def write(root: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def stand_in_for_git(folder: Path, script: str) -> str:
    """Returns a `PATH` on which Git runs these shell commands first."""
    write(folder, {"git": f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n'})
    (folder / "git").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def commit(root: Path) -> None:
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", "Change")


def make_repo(root: Path, files: Mapping[str, str | bytes], *options: str) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet", "--initial-branch=main", *options)
    write(root, files)
    commit(root)
    return root.resolve()
