"""The right answers, from Git and ripgrep, with none of the app's own code."""

import base64
import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tests.support.repos import git

Hit = tuple[str, int, int, str]  # path, line, column, text
FILES_PER_CALL = 15_000
CASE_FLAGS = {"smart": "--smart-case", "sensitive": "--case-sensitive", "ignore": "--ignore-case"}


class Query(NamedTuple):
    mode: str
    patterns: list[str]
    case: str
    word: bool

    @property
    def text(self) -> str:
        return " ".join(f'"{pattern}"' for pattern in self.patterns) if self.mode == "any" else self.patterns[0]


class Rejected(Exception):
    """ripgrep does not accept the pattern."""


def git_files(root: Path) -> set[str]:
    names = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
    found: set[str] = set()
    for name in (name.rstrip("/") for name in names):
        if (root / name / ".git").exists():
            found |= {f"{name}/{inner}" for inner in git_files(root / name)}
        elif (root / name).is_symlink() or (root / name).is_file():
            found.add(name)
    return found


def text_files(root: Path, names: Iterable[str]) -> list[str]:
    def is_text(path: Path) -> bool:
        content = path.read_bytes()
        is_utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
        return "\0" not in content.decode("utf-16" if is_utf16 else "latin-1", "replace")

    return sorted(name for name in names if not (root / name).is_symlink() and is_text(root / name))


def ripgrep(root: Path, patterns: list[str], *flags: str, files: list[str] | None = None) -> list[Hit]:
    files = text_files(root, git_files(root)) if files is None else files
    command = ["rg", "--no-config", "--json", "--crlf", "--smart-case", "--text", *flags]
    command += [f"--regexp={pattern}" for pattern in patterns]
    hits: list[Hit] = []
    for start in range(0, max(1, len(files)), FILES_PER_CALL):
        batch = [f"./{name}" for name in files[start : start + FILES_PER_CALL]] or [os.devnull]
        done = subprocess.run([*command, "--", *batch], cwd=root, capture_output=True)
        if done.returncode > 1:
            raise Rejected(done.stderr.decode(errors="replace"))
        hits += _hits(done.stdout)
    return sorted(hits)


def ripgrep_query(root: Path, query: Query, files: list[str]) -> list[Hit]:
    flags = [CASE_FLAGS[query.case]]
    if query.mode != "regex":
        flags.append("--fixed-strings")
    if query.word:
        flags.append("--word-regexp")
    return ripgrep(root, query.patterns, *flags, files=files)


def _hits(output: bytes) -> Iterator[Hit]:
    def decoded(field: dict[str, str]) -> str:
        return field["text"] if "text" in field else os.fsdecode(base64.b64decode(field["bytes"]))

    for message in map(json.loads, output.split(b"\n")[:-1]):
        if message["type"] == "match":
            data = message["data"]
            text = decoded(data["lines"])
            text = text[:-1].removesuffix("\r") if text.endswith("\n") else text
            # ripgrep reports no position for an empty match at the very end of a file.
            column = data["submatches"][0]["start"] if data["submatches"] else len(os.fsencode(text))
            yield decoded(data["path"])[2:], data["line_number"], column + 1, text
