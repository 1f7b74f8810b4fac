"""Filters: which words are one, and which files they let through."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fff_tui.repo.git import UNTRACKED
from fff_tui.search.options import Options

EXTENSION = re.compile(r"\*\.(?:[\w.+-]+|\{[\w.+,-]+\})")
GIT_STATES: dict[str, Callable[[str], bool]] = {
    "git:modified": lambda mark: mark != UNTRACKED,
    "git:staged": lambda mark: mark[0] not in ".?U",
    "git:untracked": lambda mark: mark == UNTRACKED,
}

PathTest = Callable[[str], bool]


class Filter(NamedTuple):
    kind: str
    pattern: str
    excludes: bool = False

    def __str__(self) -> str:
        return "!" * self.excludes + self.pattern


def as_filter(word: str, has_folder: PathTest, *, any_star: bool) -> Filter | None:
    pattern = word.removeprefix("!")
    literal_start = re.split(r"[*?\[{]", pattern)[0]
    folder = literal_start.rpartition("/")[0]
    if pattern in GIT_STATES:
        kind = "git"
    elif EXTENSION.fullmatch(pattern):
        kind = "extension"
    elif pattern.endswith("/") and pattern.strip("./") and has_folder(pattern[:-1]):
        kind = "folder"
    elif any_star:
        # `app/[id]/page.tsx` is a path here, so only a star makes a glob.
        kind = "glob" if "*" in pattern else ""
    else:
        is_glob = literal_start != pattern and folder.strip("./") and has_folder(folder)
        kind = "glob" if is_glob or pattern.startswith("**/") else ""
    return Filter(kind, pattern, pattern != word) if kind else None


def option_filters(options: Options) -> list[Filter]:
    """These are kinds of their own, so that a typed filter narrows them and never widens them."""
    filters = [Filter("option", glob.removeprefix("!"), glob.startswith("!")) for glob in options.globs]
    filters += [Filter("option", glob, excludes=True) for glob in options.excludes]
    return filters + ([Filter("scope", f"./{options.folder}/")] if options.folder else [])


def path_test(filters: Iterable[Filter], marks: dict[str, str]) -> PathTest:
    """Filters of one kind are alternatives, different kinds must all hold, and exclusions win."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for kind, pattern, excludes in filters:
        groups.setdefault((kind, excludes), []).append(pattern)
    tests = [(_any_of(kind, patterns, marks), excludes) for (kind, excludes), patterns in groups.items()]

    def passes(path: str) -> bool:
        for test, excludes in tests:  # noqa: SIM110 - a generator would double the cost per file
            if test(path) == excludes:
                return False
        return True

    return passes


def _any_of(kind: str, patterns: list[str], marks: dict[str, str]) -> PathTest:
    if kind == "git":
        return lambda path: path in marks and any(GIT_STATES[state](marks[path]) for state in patterns)
    if kind == "scope":
        return lambda path: path.startswith(patterns[0].removeprefix("./"))
    from fff_tui.repo.globs import any_glob  # slow to import, and most searches never need it

    # An existing folder is a name, even if it has brackets in it.
    return any_glob(re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", p) if kind == "folder" else p for p in patterns)
