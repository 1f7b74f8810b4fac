"""Applies `.rgignore` and `.ignore` files on top of Git's view, as ripgrep does."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import disk
from fff_tui.repo.globs import Glob

# Any rule of an earlier kind beats every rule of a later one. Within a kind, the deepest file and the last rule win.
KINDS = (".rgignore", ".ignore")
MAX_FILE_BYTES = 10 * disk.MIB


class _RuleFile:
    """`folder` is the one that its rules are relative to. For a file above the root, `lead` is the way down to that."""

    def __init__(self, file: Path, folder: str, lead: str = "") -> None:
        self.name = file.name
        self._start, self._lead = len(folder), lead
        self._rules = _read_rules(file)
        self.has_exceptions = not all(excludes for _, excludes in self._rules)
        # Most paths match no rule, which these two tell at once.
        self._any_name = _any_of(glob for glob, _ in self._rules if not glob.is_anchored).match
        self._any_path = _any_of(glob for glob, _ in self._rules if glob.is_anchored).match

    def excludes(self, path: str, is_folder: bool) -> bool | None:
        """None if no rule matches."""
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


class Revived(NamedTuple):
    """What Git ignores and a `!` rule brings back."""

    files: list[str]
    repositories: list[str]
    rule_files: list[str]
    unreadable: list[str]


class IgnoreRules:
    """`known` are the root's ignore files, and `above` those of its parents, nearest first. Folders end in `/`."""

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
            if not (folder.is_excluded or (folder.rules and _verdict(folder.rules, path, False))):
                kept.append(path)
        return kept

    def revive(self, top: str, ignored: Iterable[str], exclude_files: Iterable[Path]) -> Revived:
        """Looks through what one worktree ignores. Git cannot help: it never reads the rules in an ignored folder."""
        found = Revived([], [], [], [])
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
                rule_files = [each for each in inside if each.removeprefix(path) in (*KINDS, ".gitignore")]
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
        return folder.is_excepted or _verdict(folder.rules, path.removesuffix("/"), path.endswith("/")) is False

    def _is_ignored(self, path: str) -> bool:
        rules = self._folder(_parent(path)).rules + self._git_rules_in(_parent(path))
        return bool(_verdict(rules, path.removesuffix("/"), path.endswith("/")))

    def _git_rules_in(self, folder: str) -> tuple[_RuleFile, ...]:
        for each in _missing(folder, self._git_rules):
            own = (_RuleFile(self._root / name, each),) if (name := f"{each}.gitignore") in self._known else ()
            self._git_rules[each] = own + self._git_rules[_parent(each)]
        return self._git_rules[folder]

    def _folder(self, folder: str) -> _Folder:
        if found := self._folders.get(folder):
            return found
        for each in _missing(folder, self._folders):
            outer = self._folders[_parent(each)]
            if outer.is_excluded or (verdict := _verdict(outer.rules, each[:-1], True)):
                self._folders[each] = _Folder((), is_excluded=True)
            else:
                is_excepted = outer.is_excepted or verdict is False
                self._folders[each] = _Folder(self._with_own_rules(each, outer.rules), is_excepted=is_excepted)
        return self._folders[folder]

    def _with_own_rules(self, folder: str, outer: tuple[_RuleFile, ...]) -> tuple[_RuleFile, ...]:
        own = [_RuleFile(self._root / folder / name, folder) for name in KINDS if folder + name in self._known]
        return tuple(sorted((*own, *outer), key=lambda file: KINDS.index(file.name)))


def _verdict(rules: Iterable[_RuleFile], path: str, is_folder: bool) -> bool | None:
    for file in rules:
        if (excludes := file.excludes(path, is_folder)) is not None:
            return excludes
    return None


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _missing(folder: str, known: Collection[str]) -> list[str]:
    """The folder and its parents, up to the first that is known, outermost first."""
    missing = []
    while folder not in known:
        missing.append(folder)
        folder = _parent(folder)
    return missing[::-1]


def _folders_between(top: str, path: str) -> list[str]:
    return _missing(_parent(path), (top,))


def _any_of(globs: Iterable[Glob]) -> re.Pattern[str]:
    return re.compile("|".join(glob.expression for glob in globs) or "(?!)")


def _read_rules(file: Path) -> list[tuple[Glob, bool]]:
    """Each rule, the last first, and whether it excludes."""
    rules = []
    with suppress(disk.NoText):
        for line in reversed(disk.split_lines(disk.read_text(os.path.realpath(file), MAX_FILE_BYTES))):
            rule = line if line.endswith("\\ ") else line.rstrip()
            pattern = rule.removeprefix("!")
            if pattern and not rule.startswith("#") and not pattern.startswith("./"):  # `./` matches nothing here
                with suppress(UserError):  # like Git, pass over a rule that makes no sense
                    rules.append((Glob(pattern), not rule.startswith("!")))
    return rules
