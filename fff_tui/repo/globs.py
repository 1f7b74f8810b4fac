"""Globs that match as they do in `.gitignore`."""

import re
from collections.abc import Callable, Iterable

from wcmatch import glob

from fff_tui.errors import UserError

FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE | glob.BRACE


class Glob:
    """Matches one file or folder; what lies below a matching folder is the caller's concern."""

    def __init__(self, pattern: str) -> None:
        self._folders_only = pattern.endswith("/")
        body = pattern.rstrip("/")
        self.is_anchored = "/" in body
        body = body.removeprefix("./").lstrip("/")
        if body.endswith("/**"):
            body += "/*"  # all that is inside the folder, but not the folder itself
        try:
            expressions, _ = glob.translate(body, flags=FLAGS)
            self.expression = "|".join(expressions) or "(?!)"
            self._match = re.compile(self.expression).match
        except Exception as error:  # wcmatch has no public base class for its errors
            raise UserError(f"The glob {pattern} cannot be used: {error}") from error

    def matches(self, path: str, *, is_folder: bool) -> bool:
        if self._folders_only and not is_folder:
            return False
        return self._match(path if self.is_anchored else path.rpartition("/")[2]) is not None


def covers(matches: Callable[[str, bool], bool]) -> Callable[[str], bool]:
    """A test for files that match, or lie in a folder that does."""
    covered = {"": False}

    def in_folder(folder: str) -> bool:
        unknown = []
        while folder not in covered:  # a loop, as folders can nest deeper than calls may
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        is_covered = covered[folder]
        for each in reversed(unknown):
            covered[each] = is_covered = is_covered or matches(each, True)
        return is_covered

    return lambda path: in_folder(path.rpartition("/")[0]) or matches(path, False)


def any_glob(patterns: Iterable[str]) -> Callable[[str], bool]:
    globs = [Glob(pattern) for pattern in patterns]
    return covers(lambda path, is_folder: any(each.matches(path, is_folder=is_folder) for each in globs))
