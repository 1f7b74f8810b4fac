"""Filters: which words are one, and which files they let through."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from fff_tui.query.options import Options
from fff_tui.repo.git import ONLY_UNCOMPARED, UNTRACKED
from fff_tui.text import counted

EXTENSION = re.compile(r"\*\.(?:[\w.+-]+|\{[\w.+,-]+\})")
EXCLUDED_FOLDER = re.compile(r"![\w.-]+(?:/[\w.-]+)*/")  # people exclude folders by habit, present or not
GLOB_SIGN = re.compile(r"[*?\[{]")
MODIFIED, STAGED = "git:modified", "git:staged"
GIT_STATES: dict[str, Callable[[str], bool]] = {
    MODIFIED: lambda state: state not in (UNTRACKED, ONLY_UNCOMPARED),
    STAGED: lambda state: state[0] not in ".?U",
    "git:untracked": lambda state: state == UNTRACKED,
}
BRANCH, HUNKS, UNVIEWED, DELETED = "git:branch", "git:hunks", "git:unviewed", "git:deleted"
WHOLE_ROOT = "./"  # among the folders of `Options.only`

PathTest = Callable[[str], bool]


class Filter(NamedTuple):
    kind: str
    pattern: str
    excludes: bool = False
    literal_length: int = 0  # of the pattern's start, where nothing is a wildcard
    is_anywhere: bool = False  # its leading folders lie below the root
    paths: frozenset[str] = frozenset()  # what it lets through, where the pattern is only a name for that

    @property
    def glob(self) -> str:
        start, rest = self.pattern[: self.literal_length], self.pattern[self.literal_length :]
        return ("**/" if self.is_anywhere else "") + escape_glob(start) + rest

    def __str__(self) -> str:
        return f"!{self.pattern}" if self.excludes else self.pattern


def is_about_branch(each: Filter) -> bool:
    return each.kind == "branch"


def is_about_hunks(each: Filter) -> bool:
    return is_about_branch(each) and each.pattern == HUNKS


def is_about_ticks(each: Filter) -> bool:
    return is_about_branch(each) and each.pattern == UNVIEWED


def is_about_deleted(each: Filter) -> bool:
    return each.kind == "git" and each.pattern == DELETED


def needs_states(filters: Iterable[Filter]) -> bool:
    return any(each.kind == "git" for each in filters)


def needs_review(filters: Iterable[Filter]) -> bool:
    """Whether some of them must be told their `paths`, which takes a comparison with a commit."""
    return any(is_about_branch(each) or is_about_deleted(each) for each in filters)


def escape_glob(text: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", text)


def as_filter(word: str, has_folder: PathTest, *, any_star: bool) -> Filter | None:
    pattern = word.removeprefix("!")
    # The leading folders that exist are names, even with brackets in them.
    prefixes = (pattern[:at] for at in range(len(pattern) - 1, 0, -1) if pattern[at] == "/")
    named = (prefix for prefix in prefixes if prefix.strip("./") and not prefix.startswith("**"))
    folder = next((prefix for prefix in named if has_folder(prefix) or has_folder(f"**/{prefix}")), "")
    rest = pattern[len(folder) :]
    if pattern in GIT_STATES or pattern == DELETED:
        kind = "git"
    elif pattern in (BRANCH, HUNKS, UNVIEWED):
        kind = "branch"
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


def option_filters(options: Options, file: str = "") -> list[Filter]:
    """Returns the filters that were not typed. They are kinds of their own, so a typed filter can only narrow them."""
    filters = [Filter("option", glob.removeprefix("!"), glob.startswith("!")) for glob in options.globs]
    filters += [Filter("option", glob, excludes=True) for glob in options.excludes]
    filters += [Filter("scope", f"./{options.folder}/")] if options.folder else []
    filters += [_only(options.only)] if options.only is not None else []
    return filters + ([Filter("file", file)] if file else [])


@lru_cache(maxsize=1)  # the list can be long, and is the same for every key
def _only(paths: frozenset[str]) -> Filter:
    folders = sum(path.endswith("/") for path in paths)
    parts = [counted(len(paths) - folders, "file")] if len(paths) > folders or not paths else []
    parts += [counted(folders, "folder")] if folders else []
    return Filter("only", " and ".join(parts), paths=paths)


def path_test(filters: Iterable[Filter], states: dict[str, str]) -> PathTest:
    """Filters of one kind are alternatives, different kinds must all hold, and exclusions win."""
    groups: dict[tuple[str, bool], list[Filter]] = {}
    for each in filters:
        groups.setdefault((each.kind, each.excludes), []).append(each)
    tests = [(_any_of(kind, group, states), excludes) for (kind, excludes), group in groups.items()]

    def passes(path: str) -> bool:
        for test, excludes in tests:  # noqa: SIM110 - a generator would double the cost per file
            if test(path) == excludes:
                return False
        return True

    return passes


def _any_of(kind: str, group: list[Filter], states: dict[str, str]) -> PathTest:
    patterns = [each.glob for each in group]
    if kind == "git":
        tests = [GIT_STATES[name] for name in patterns if name != DELETED]
        deleted = max((each.paths for each in group), key=len)
        return lambda path: path in deleted or (path in states and any(test(states[path]) for test in tests))
    if kind == "branch":
        paths = (each.paths for each in group)  # one holds the other, and `git:unviewed` narrows `git:branch`
        return (max if group[0].excludes else min)(paths, key=len).__contains__
    if kind == "only":
        return _listed_in(group[0].paths)
    if kind == "scope":
        return lambda path: path.startswith(patterns[0].removeprefix("./"))
    if kind == "file":
        return lambda path: path == patterns[0]
    from fff_tui.repo.ignore_rules import any_glob  # slow to import, and most searches never need it

    return any_glob(patterns)


def _listed_in(paths: frozenset[str]) -> PathTest:
    @cache
    def has_folder(folder: str) -> bool:
        return WHOLE_ROOT in paths or any(folder[: at + 1] in paths for at, sign in enumerate(folder) if sign == "/")

    return lambda path: path in paths or has_folder(path[: path.rfind("/") + 1])
