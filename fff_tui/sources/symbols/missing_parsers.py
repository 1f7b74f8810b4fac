"""Finds out whether a search had no definition because a language has no parser, and puts that in words."""

import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path

from fff_tui.match.file_roles import Role, role_of
from fff_tui.query.options import Request
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.project import Project
from fff_tui.sources.scope import PATHS_PER_SLICE, Scope
from fff_tui.syntax.languages import has_definitions, with_definitions

FILES_TO_TRY = 200
NAMED_KINDS = 3


class MissingParsers:
    """What the latest search for a definition lacked, for the reading that takes its place."""

    def __init__(self, project: Project) -> None:
        self._latest: dict[Request, str] = {}

    def note(self, request: Request, missing: str) -> None:
        self._latest = {request: missing}

    def of(self, request: Request) -> str:
        return self._latest.get(request, "")


def no_parser_for(paths: Iterable[str]) -> str:
    """Reads as "no parser for .ex, .hs", the commonest first. Empty without paths."""
    kinds = [posixpath.splitext(path)[1] or posixpath.basename(path) for path in paths]
    commonest = sorted(set(kinds), key=lambda kind: (-kinds.count(kind), kind))[:NAMED_KINDS]
    return f"no parser for {', '.join(commonest)}" if commonest else ""


def parserless(root: Path, paths: Iterable[str], holds_name: Callable[[str], bool]) -> str:
    """Empty unless most of the code that holds the name has no parser. It reads a sample of the files."""
    code = [path for path in sorted(paths) if role_of(path) is not Role.DOCS]
    holders = list(filter(holds_name, code[:: len(code) // FILES_TO_TRY + 1]))
    without = [path for path in holders if not has_definitions(root / path)]
    return no_parser_for(without) if len(without) > len(holders) / 2 else ""


async def parserless_scope(root: Path, scope: Scope) -> str:
    """Empty if some file that the filters let through has a parser."""
    paths = scope.snapshot.files.paths
    parts = slices(paths, PATHS_PER_SLICE)
    if await gather((list(with_definitions(root, filter(scope.passes, part))) for part in parts), enough=1):
        return ""
    passing = (await scope.passing(paths, enough=FILES_TO_TRY))[:FILES_TO_TRY]
    return no_parser_for(path for path in passing if role_of(path) is not Role.DOCS)
