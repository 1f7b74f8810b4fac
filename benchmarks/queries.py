"""Seeded queries with one known right row, cut from a tree of C or Python."""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.support.repos import git

FUNCTION = re.compile(r"^(?:static \w+ \*?| *def )([a-z][a-z0-9_]{15,30})\(", re.MULTILINE)
MOST_LINES = 15  # all of them fit on the screen


class Timed(NamedTuple):
    query: str
    row: str  # text that only the wanted row shows
    name: str = ""  # the identifier that a content query finds


def tracked_files(root: Path) -> list[str]:
    return git(root, "ls-files", "-z").split("\0")[:-1]


def file_queries(root: Path, chance: random.Random, count: int) -> list[Timed]:
    names = Counter(path.rpartition("/")[2] for path in tracked_files(root))
    unique = sorted(
        name for name, number in names.items() if number == 1 and re.fullmatch(r"[\w-]{8,24}\.(c|py)", name)
    )
    return [Timed(name.rpartition(".")[0], name) for name in chance.sample(unique, count)]


def with_literal_part(name: str) -> str:
    return rf"\b\w+{name[4:]}\s*\("


def with_no_literal(name: str) -> str:
    """Each letter becomes a class too wide for a regex engine to turn back into literals."""
    return "".join("[^a-z ]" if not c.isalpha() else "[a-m]" if c < "n" else "[n-z]" for c in name) + "[^a-z0-9_]"


def content_queries(
    root: Path, chance: random.Random, count: int, as_query: Callable[[str], str], *, only_one_file: bool = False
) -> list[Timed]:
    sources = [path for path in tracked_files(root) if path.endswith((".c", ".py"))]
    found: dict[str, Timed] = {}
    while len(found) < count:
        path = chance.choice(sources)
        if not (names := FUNCTION.findall((root / path).read_text(errors="replace"))):
            continue
        query = as_query(name := chance.choice(names))
        command = ["rg", "--line-number", "--smart-case", "--regexp", query]
        lines = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True).stdout.splitlines()
        is_own = [line.startswith(f"{path}:".encode()) for line in lines]
        if any(is_own) and len(lines) <= MOST_LINES and (all(is_own) or not only_one_file):
            found[query] = Timed(query, path.rpartition("/")[2], name)
    return list(found.values())
