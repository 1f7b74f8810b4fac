"""Looks for a name's definitions beside the list on screen, for the reader to show the best or go to the only one."""

import asyncio
import re
from collections.abc import Callable
from contextlib import aclosing, suppress

from fff_tui.engine.status import State
from fff_tui.errors import UserError
from fff_tui.sources import driver
from fff_tui.sources.listing import Listing, SearchContext
from fff_tui.sources.rows import Row
from fff_tui.syntax.outline import CALLABLES

READ_ROWS = 50
SIGNATURE_LINES = 12
SIGNATURE_CHARACTERS = 400


class Lookup:
    """Runs a request for a name's definitions until it is done or cancelled."""

    def __init__(self, context: SearchContext, on_news: Callable[[], None]) -> None:
        self.rows: list[Row] = []  # the first few, best first. Declarations count only where there is nothing else
        self.count = 0
        self.signature = ""  # of the best, once that is unlikely to be beaten
        self.is_by_name = False
        self.outside = ""  # where the name is from, if not from the repository
        self.is_done = False
        self.final: Listing | None = None
        self._context = context
        self._on_news = on_news
        self._task = context.project.tasks.spawn(self._run())

    def is_at(self, path: str, line: int, column: int) -> bool:
        """Says whether the best definition is the name at this place, or the next one on its line."""
        return any((row.path, row.line) == (path, line) and column < row.end for row in self.rows[:1])

    def cancel(self) -> None:
        self._task.cancel()
        self.is_done = True

    async def _run(self) -> None:
        with suppress(UserError):  # the list says why
            await self._search()
        self.is_done = True
        if (engine := self._context.project.engine).status.state is State.IDLE:
            engine.session.start()  # so that the next name is found sooner
        self._on_news()

    async def _search(self) -> None:
        project = self._context.project
        await project.workspace.fresh()
        async with aclosing(driver.listings(await driver.begin(self._context))) as listings:
            async for listing in listings:
                rows = [row async for batch in listing.read(listing.keys[:READ_ROWS]) for row in batch]
                real = [row for row in rows if row.definition and not row.definition.is_declaration]
                real = real if listing.is_by_name else rows
                has_clear_top = rows and (listing.has_likely_top or listing.settled)
                if has_clear_top and not (self.signature and (real or rows)[0] == self.rows[0]):
                    self.signature = await asyncio.to_thread(signature_of, self._context, (real or rows)[0])
                self.rows = real or rows
                self.count = len(self.rows) + max(0, len(listing.keys) - READ_ROWS)
                self.is_by_name, self.outside = listing.is_by_name, listing.outside
                self.final = listing if listing.is_final else None
                self._on_news()


def signature_of(context: SearchContext, row: Row) -> str:
    """Returns a definition's line, together with the rest of its parameters where those go on below."""
    text = row.text[:SIGNATURE_CHARACTERS]
    if row.definition and row.definition.kind in CALLABLES and _is_open(text):
        from fff_tui.sources.names import lines_of  # the search has imported it by now

        for line in lines_of(context, row.path)[row.line : row.line + SIGNATURE_LINES]:
            text += f" {line[:SIGNATURE_CHARACTERS]}" if _is_open(text) else ""
    return re.sub(r"(?<=\() |,? (?=\))|(?: ?\{|:)$", "", " ".join(text.split()))


def _is_open(text: str) -> bool:
    return text.count("(") > text.count(")")
