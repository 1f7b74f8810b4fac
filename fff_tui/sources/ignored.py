"""Finds out whether an empty list may be due to ignored files."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fff_tui.config.actions import Action
from fff_tui.sources.scope import Scope
from fff_tui.sources.search import Advice, Inquiry

PROBE_SECONDS = 0.15


async def ignored_advice(inquiry: Inquiry, scope: Scope, matches: Callable[[str], bool]) -> list[Advice]:
    """Only a few ignored files are tried. If there are more, they may be the cause."""
    root, snapshot = inquiry.project.root.path, scope.snapshot
    if inquiry.request.options.no_ignore:
        return []

    def probe() -> str:
        deadline = time.monotonic() + PROBE_SECONDS
        for path in _files_in(root, snapshot.ignored):
            if scope.passes(path) and matches(path):
                return "An ignored file matches"
            if time.monotonic() > deadline:
                return "Ignored files were left out"
        has_own_rules = any(file.name in (".ignore", ".rgignore") for file in snapshot.ignore_rules)
        return "Ignored files were left out" if has_own_rules or not inquiry.project.root.is_git else ""

    found = await asyncio.to_thread(probe)
    return [Advice(found, Action.TOGGLE_IGNORED, "adds them")] if found else []


def _files_in(root: Path, entries: list[str]) -> Iterator[str]:
    yield from (entry for entry in entries if not entry.endswith("/"))
    for entry in entries:
        for folder, _, names in os.walk(root / entry):
            yield from (Path(folder, name).relative_to(root).as_posix() for name in names)
