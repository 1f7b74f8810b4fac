"""Works out where else to look, for a list that is empty or has only poor matches."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from fff_tui.config.actions import Action
from fff_tui.query.options import Extent, LineOrder, Mode, Output
from fff_tui.runtime import delays
from fff_tui.sources import driver
from fff_tui.sources.listing import Listing, SearchContext
from fff_tui.text import counted


class Advice(NamedTuple):
    """Reads as "An ignored file matches; Alt+I adds them"."""

    finding: str
    action: Action
    effect: str


async def advise(context: SearchContext, listing: Listing, *, is_empty: bool) -> list[Advice]:
    advice = []
    if listing.weak_name and (counts := await _matching_lines(context)):
        found = f"The text is on {counted(sum(counts), 'line')} in {counted(len(counts), 'file')}"
        advice.append(Advice(found, Action.TOGGLE_MODE, "lists them"))
    may_be_ignored = is_empty and not context.request.options.no_ignore and listing.would_match
    if may_be_ignored and (found := await asyncio.to_thread(_try_ignored_files, context, may_be_ignored)):
        advice.append(Advice(found, Action.TOGGLE_IGNORED, "adds them"))
    return advice


async def _matching_lines(context: SearchContext) -> list[int]:
    """Counts the lines in each file that holds the query as text."""
    request = context.request.in_mode(Mode.TEXT).with_options(output=Output.COUNT)
    request = request._replace(narrow="", extent=Extent(LineOrder.FOUND, spares_server=True))
    search = await driver.begin(context.asking(request))
    return [row.matches async for rows in driver.settled_rows(search) for row in rows]


def _try_ignored_files(context: SearchContext, matches: Callable[[str], bool]) -> str:
    """Tries only a few of them. If there are more, they may be the cause."""
    root, snapshot, deadline = context.project.root, context.project.workspace.latest, time.monotonic() + delays.REORDER
    assert snapshot
    for path in _files_in(root.path, snapshot.ignored):
        if matches(path):
            return "An ignored file matches"
        if time.monotonic() > deadline:
            return "Ignored files were left out"
    has_own_rules = any(file.name in (".ignore", ".rgignore") for file in snapshot.ignore_rules)
    return "Ignored files were left out" if has_own_rules or not root.is_git else ""


def _files_in(root: Path, entries: list[str]) -> Iterator[str]:
    yield from (entry for entry in entries if not entry.endswith("/"))
    for entry in entries:
        for folder, _, names in os.walk(root / entry):
            yield from (Path(folder, name).relative_to(root).as_posix() for name in names)
