"""Globs that match as they do in `.gitignore`, and `.ignore` files."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from wcmatch import glob

from fff_tui.errors import UserError
from fff_tui.repo import disk

FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE | glob.BRACE
MAX_IGNORE_BYTES = 10 * disk.MIB


class Glob:
    """Matches one file or folder; what lies below a matching folder is the caller's concern."""

    def __init__(self, pattern: str) -> None:
        self._folders_only = pattern.endswith("/")
        body = pattern.rstrip("/")
        self._anchored = "/" in body
        body = body.removeprefix("./").lstrip("/")
        if body.endswith("/**"):
            body += "/*"  # all that is inside the folder, but not the folder itself
        try:
            expressions, _ = glob.translate(body, flags=FLAGS)
            self._match = re.compile("|".join(expressions) or "(?!)").match
        except Exception as error:  # wcmatch has no public base class for its errors
            raise UserError(f"The glob {pattern} cannot be used: {error}") from error

    def matches(self, path: str, *, is_folder: bool) -> bool:
        if self._folders_only and not is_folder:
            return False
        return self._match(path if self._anchored else path.rpartition("/")[2]) is not None


def covers(matches: Callable[[str, bool], bool]) -> Callable[[str], bool]:
    """A test for files that match, or lie in a folder that does."""

    @cache
    def in_folder(folder: str) -> bool:
        return bool(folder) and (in_folder(folder.rpartition("/")[0]) or matches(folder, True))

    return lambda path: in_folder(path.rpartition("/")[0]) or matches(path, False)


def any_glob(patterns: Iterable[str]) -> Callable[[str], bool]:
    globs = [Glob(pattern) for pattern in patterns]
    return covers(lambda path, is_folder: any(each.matches(path, is_folder=is_folder) for each in globs))


def excluded_by(root: Path, ignore_files: Iterable[str]) -> Callable[[str], bool]:
    """A test for the files that these `.ignore` files exclude. The deepest file and the last rule win."""
    rules = [
        (name.removesuffix(".ignore"), _read_rules(root / name)) for name in sorted(ignore_files, key=len, reverse=True)
    ]

    def is_excluded(path: str, is_folder: bool) -> bool:
        for folder, entries in rules:
            if path.startswith(folder):
                for rule, excludes in entries:
                    if rule.matches(path[len(folder) :], is_folder=is_folder):
                        return excludes
        return False

    return covers(is_excluded)


def _read_rules(file: Path) -> list[tuple[Glob, bool]]:
    rules = []
    with suppress(disk.NoText):
        for line in reversed(disk.split_lines(disk.read_text(file.resolve(), MAX_IGNORE_BYTES))):
            pattern = line if line.endswith("\\ ") else line.rstrip()
            if pattern.removeprefix("!") and not pattern.startswith("#"):
                with suppress(UserError):  # like Git, pass over a rule that makes no sense
                    rules.append((Glob(pattern.removeprefix("!")), not pattern.startswith("!")))
    return rules
