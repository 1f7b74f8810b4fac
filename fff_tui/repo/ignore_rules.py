"""Matches globs as `.gitignore` does, and applies `.rgignore` and `.ignore` on top of Git's view as ripgrep does."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wcmatch import glob as wcglob

from fff_tui.errors import UserError
from fff_tui.repo import disk

GLOB_FLAGS = wcglob.GLOBSTAR | wcglob.DOTGLOB | wcglob.FORCEUNIX | wcglob.CASE | wcglob.BRACE

# Any rule under the first name beats every rule under the second. Then the deepest file and the last rule win.
RULE_FILE_NAMES = (".rgignore", ".ignore")
MAX_FILE_BYTES = 10 * disk.MIB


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
            expressions, _ = wcglob.translate(body, flags=GLOB_FLAGS)
            self.expression = "|".join(expressions) or "(?!)"
            self._match = re.compile(self.expression).match
        except Exception as error:  # wcmatch has no public base class for its errors
            raise UserError(f"The glob {pattern} cannot be used: {error}") from error

    def matches(self, path: str, *, is_folder: bool) -> bool:
        if self._folders_only and not is_folder:
            return False
        return self._match(path if self.is_anchored else path.rpartition("/")[2]) is not None


def any_glob(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Makes a test for files that match one of the patterns, or lie in a folder that does."""
    globs = [Glob(pattern) for pattern in patterns]
    in_matching_folder = {"": False}

    def matches(path: str, *, is_folder: bool) -> bool:
        return any(each.matches(path, is_folder=is_folder) for each in globs)

    def passes(path: str) -> bool:
        folder = path[: path.rfind("/") + 1]
        if folder not in in_matching_folder:
            for each in _unknown_folders(folder, in_matching_folder):
                in_matching_folder[each] = in_matching_folder[_parent(each)] or matches(each[:-1], is_folder=True)
        return in_matching_folder[folder] or matches(path, is_folder=False)

    return passes


class _RuleFile:
    """The rules of one file, relative to `folder`. For a file above the root, `lead` is the way down to the root."""

    def __init__(self, file: Path, folder: str, lead: str = "") -> None:
        self.name = file.name
        self._start, self._lead = len(folder), lead
        self._rules = _read_rules(file)
        self.has_exceptions = not all(excludes for _, excludes in self._rules)
        # Most paths match no rule, which these two tell at once.
        self._any_name = _any_of(glob for glob, _ in self._rules if not glob.is_anchored).match
        self._any_path = _any_of(glob for glob, _ in self._rules if glob.is_anchored).match

    def excludes(self, path: str, is_folder: bool) -> bool | None:
        """Tells whether the last rule that matches excludes the path. Returns None if no rule matches."""
        path = self._lead + path[self._start :]
        if self._any_name(path.rpartition("/")[2]) or self._any_path(path):
            for glob, excludes in self._rules:
                if glob.matches(path, is_folder=is_folder):
                    return excludes
        return None


class _Folder(NamedTuple):
    rules: tuple[_RuleFile, ...]  # the strongest first
    is_excluded: bool = False
    is_excepted: bool = False  # a `!` rule names it, or a folder that holds it


class Unignored(NamedTuple):
    """What Git ignores and a `!` rule brings back."""

    files: list[str]
    repositories: list[str]
    rule_files: list[str]
    unreadable: list[str]


class IgnoreRules:
    """The rules of a whole tree, in which the path of a folder ends in `/`.

    `known` are the ignore files inside the root, and `above` those of its parents, nearest first.
    """

    def __init__(self, root: Path, known: Collection[str], above: Iterable[Path]) -> None:
        self._root = root
        self._known = set(known)
        outer = [_RuleFile(file, "", f"{root.relative_to(file.parent).as_posix()}/") for file in above]
        self._folders = {"": _Folder(self._with_own_rules("", tuple(outer)))}
        self._git_rules: dict[str, tuple[_RuleFile, ...]] = {}

    def keep(self, paths: Iterable[str]) -> list[str]:
        kept = []
        for path in paths:
            folder = self._folder(path[: path.rfind("/") + 1])
            if not (folder.is_excluded or (folder.rules and _excludes(folder.rules, path, False))):
                kept.append(path)
        return kept

    def unignore(self, top: str, ignored: Iterable[str], exclude_files: Iterable[Path]) -> Unignored:
        """Finds what `!` rules bring back of one worktree's ignored paths, in whose folders Git never looks."""
        found = Unignored([], [], [], [])
        pending = [path for path in ignored if self._is_excepted(path)]
        if pending:
            files = (self._root / top / ".gitignore", *exclude_files)
            self._git_rules = {top: tuple(_RuleFile(file, top) for file in files)}
        pending = [path for path in pending if not any(map(self._is_ignored, _folders_between(top, path)))]
        while pending:
            path = pending.pop()
            if self._is_ignored(path):
                continue
            if not path.endswith("/"):
                found.files.append(path)
            elif os.path.lexists(f"{self._root}/{path}.git"):
                found.repositories.append(path[:-1])
            else:
                try:
                    inside = self._list(path)
                except OSError:
                    found.unreadable.append(path)
                    continue
                rule_files = [each for each in inside if each.removeprefix(path) in (*RULE_FILE_NAMES, ".gitignore")]
                found.rule_files.extend(rule_files)
                self._known.update(rule_files)
                pending += inside
        return found

    def _list(self, folder: str) -> list[str]:
        with os.scandir(f"{self._root}/{folder}") as entries:
            return [
                f"{folder}{entry.name}/" if entry.is_dir(follow_symlinks=False) else folder + entry.name
                for entry in entries
                if entry.is_symlink() or entry.is_dir() or entry.is_file()
            ]

    def _is_excepted(self, path: str) -> bool:
        folder = self._folder(_parent(path))
        if folder.is_excluded or not (folder.is_excepted or any(file.has_exceptions for file in folder.rules)):
            return False
        return folder.is_excepted or _excludes(folder.rules, path.removesuffix("/"), path.endswith("/")) is False

    def _is_ignored(self, path: str) -> bool:
        rules = self._folder(_parent(path)).rules + self._git_rules_in(_parent(path))
        return bool(_excludes(rules, path.removesuffix("/"), path.endswith("/")))

    def _git_rules_in(self, folder: str) -> tuple[_RuleFile, ...]:
        for each in _unknown_folders(folder, self._git_rules):
            own = (_RuleFile(self._root / name, each),) if (name := f"{each}.gitignore") in self._known else ()
            self._git_rules[each] = own + self._git_rules[_parent(each)]
        return self._git_rules[folder]

    def _folder(self, folder: str) -> _Folder:
        if found := self._folders.get(folder):
            return found
        for each in _unknown_folders(folder, self._folders):
            outer = self._folders[_parent(each)]
            if outer.is_excluded or (verdict := _excludes(outer.rules, each[:-1], True)):
                self._folders[each] = _Folder((), is_excluded=True)
            else:
                is_excepted = outer.is_excepted or verdict is False
                self._folders[each] = _Folder(self._with_own_rules(each, outer.rules), is_excepted=is_excepted)
        return self._folders[folder]

    def _with_own_rules(self, folder: str, outer: tuple[_RuleFile, ...]) -> tuple[_RuleFile, ...]:
        own = [
            _RuleFile(self._root / folder / name, folder) for name in RULE_FILE_NAMES if folder + name in self._known
        ]
        return tuple(sorted((*own, *outer), key=lambda file: RULE_FILE_NAMES.index(file.name)))


def _excludes(rules: Iterable[_RuleFile], path: str, is_folder: bool) -> bool | None:
    for file in rules:
        if (excludes := file.excludes(path, is_folder)) is not None:
            return excludes
    return None


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _unknown_folders(folder: str, known: Collection[str]) -> list[str]:
    """Lists the folder and its parents, up to the first that is known, outermost first."""
    missing = []
    while folder not in known:
        missing.append(folder)
        folder = _parent(folder)
    return missing[::-1]


def _folders_between(top: str, path: str) -> list[str]:
    return _unknown_folders(_parent(path), (top,))


def _any_of(globs: Iterable[Glob]) -> re.Pattern[str]:
    return re.compile("|".join(glob.expression for glob in globs) or "(?!)")


def _read_rules(file: Path) -> list[tuple[Glob, bool]]:
    """Returns each rule, the last first, and whether it excludes."""
    rules = []
    with suppress(disk.NoText):
        for line in reversed(disk.split_lines(disk.read_text(os.path.realpath(file), MAX_FILE_BYTES))):
            rule = line if line.endswith("\\ ") else line.rstrip()
            pattern = rule.removeprefix("!")
            if pattern and not rule.startswith("#") and not pattern.startswith("./"):  # `./` matches nothing here
                with suppress(UserError):  # like Git, pass over a rule that makes no sense
                    rules.append((Glob(pattern), not rule.startswith("!")))
    return rules
