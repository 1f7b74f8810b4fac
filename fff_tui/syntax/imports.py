"""Guesses from the look of an import whether it names a file."""

import posixpath
import re
from collections.abc import Iterable

from fff_tui.syntax.languages import is_code, language_of
from fff_tui.syntax.outline import Import

# Parts that a module's name or its file's path has, and the other lacks.
IMPLIED_PARTS = frozenset({"src", "lib", "crate", "self", "super", "__init__", "index", "init", "mod"})
PART = re.compile(r"[\w-]+")
PYTHON_RELATIVE = re.compile(r"(\.+)([\w.]*)")


def may_import(imports: Iterable[Import], from_path: str, target_path: str) -> bool:
    """Whether an import names the target or its folder. Both paths are from the root, with slashes."""
    targets = [_parts(target_path), _parts(posixpath.dirname(target_path))]
    for entry in imports:
        path = _relative_path(entry.module, from_path)
        module = _parts(entry.module if path is None else path)
        fits = _end_alike if path is None else list.__eq__
        # The name that is taken from a package can itself be a module.
        if any(fits(parts, target) for parts in (module, [*module, entry.name]) for target in targets):
            return True
    return False


def _relative_path(module: str, from_path: str) -> str | None:
    if dotted := PYTHON_RELATIVE.fullmatch(module):
        module = "../" * (len(dotted[1]) - 1) + dotted[2].replace(".", "/")
    elif not module.startswith(("./", "../")):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(from_path), module))


def _parts(path: str) -> list[str]:
    stem, suffix = posixpath.splitext(path)
    # Unlike the class `a.b.C` and the module `flask.json`.
    is_file_name = suffix.islower() and (language_of(path) if "/" in path else is_code(path))
    return [part for part in PART.findall(stem if is_file_name else path) if part not in IMPLIED_PARTS]


def _end_alike(module: list[str], target: list[str]) -> bool:
    """A module's name can start above the root, as in Go, or below it, as in Java."""
    shared = min(len(module), len(target))
    return shared > 0 and module[-shared:] == target[-shared:]
