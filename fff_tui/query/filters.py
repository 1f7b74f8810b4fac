"""Filters: which words are one, and which files they let through."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fff_tui.query.options import Options
from fff_tui.repo.git import UNTRACKED

EXTENSION = re.compile(r"\*\.(?:[\w.+-]+|\{[\w.+,-]+\})")
EXCLUDED_FOLDER = re.compile(r"![\w.-]+(?:/[\w.-]+)*/")  # people exclude folders by habit, present or not
GLOB_SIGN = re.compile(r"[*?\[{]")
GIT_STATES: dict[str, Callable[[str], bool]] = {
    "git:modified": lambda state: state != UNTRACKED,
    "git:staged": lambda state: state[0] not in ".?U",
    "git:untracked": lambda state: state == UNTRACKED,
}

PathTest = Callable[[str], bool]


class Filter(NamedTuple):
    kind: str
    pattern: str
    excludes: bool = False
    literal_length: int = 0  # of the pattern's start, where nothing is a wildcard
    is_anywhere: bool = False  # its leading folders lie below the root

    @property
    def glob(self) -> str:
        start, rest = self.pattern[: self.literal_length], self.pattern[self.literal_length :]
        return ("**/" if self.is_anywhere else "") + escape_glob(start) + rest

    def __str__(self) -> str:
        return f"!{self.pattern}" if self.excludes else self.pattern


def escape_glob(text: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", text)


def as_filter(word: str, has_folder: PathTest, *, any_star: bool) -> Filter | None:
    pattern = word.removeprefix("!")
    # The leading folders that exist are names, even with brackets in them.
    prefixes = (pattern[:at] for at in range(len(pattern) - 1, 0, -1) if pattern[at] == "/")
    named = (prefix for prefix in prefixes if prefix.strip("./") and not prefix.startswith("**"))
    folder = next((prefix for prefix in named if has_folder(prefix) or has_folder(f"**/{prefix}")), "")
    rest = pattern[len(folder) :]
    if pattern in GIT_STATES:
        kind = "git"
    elif EXTENSION.fullmatch(pattern):
        kind = "extension"
    elif (folder and rest == "/") or EXCLUDED_FOLDER.fullmatch(word):
        kind = "folder"
    elif any_star:
        # `app/[id]/page.tsx` is a path here, so only a star makes a glob.
        kind = "glob" if "*" in pattern else ""
    else:
        kind = "glob" if (folder and GLOB_SIGN.search(rest)) or pattern.startswith("**/") else ""
    return (
        Filter(kind, pattern, pattern != word, len(folder), bool(folder) and not has_folder(folder)) if kind else None
    )


def option_filters(options: Options) -> list[Filter]:
    """These are kinds of their own, so that a typed filter narrows them and never widens them."""
    filters = [Filter("option", glob.removeprefix("!"), glob.startswith("!")) for glob in options.globs]
    filters += [Filter("option", glob, excludes=True) for glob in options.excludes]
    filters += [Filter("scope", f"./{options.folder}/")] if options.folder else []
    return filters + ([Filter("file", options.file)] if options.file else [])


def path_test(filters: Iterable[Filter], states: dict[str, str]) -> PathTest:
    """Filters of one kind are alternatives, different kinds must all hold, and exclusions win."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for each in filters:
        groups.setdefault((each.kind, each.excludes), []).append(each.glob)
    tests = [(_any_of(kind, patterns, states), excludes) for (kind, excludes), patterns in groups.items()]

    def passes(path: str) -> bool:
        for test, excludes in tests:  # noqa: SIM110 - a generator would double the cost per file
            if test(path) == excludes:
                return False
        return True

    return passes


def _any_of(kind: str, patterns: list[str], states: dict[str, str]) -> PathTest:
    if kind == "git":
        return lambda path: path in states and any(GIT_STATES[name](states[path]) for name in patterns)
    if kind == "scope":
        return lambda path: path.startswith(patterns[0].removeprefix("./"))
    if kind == "file":
        return lambda path: path == patterns[0]
    from fff_tui.repo.globs import any_glob  # slow to import, and most searches never need it

    return any_glob(patterns)
