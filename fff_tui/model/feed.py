"""Feeds one search's rows to the screen: as they are found, as the user scrolls, and as the disk changes."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NoReturn

from fff_tui.model.results import Results
from fff_tui.model.selection import Anchor, Selection
from fff_tui.runtime.clock import wait_at_most
from fff_tui.sources.search import Effect, Reading, Search
from fff_tui.workspace.changes import ChangeQueue

if TYPE_CHECKING:
    from fff_tui.sources.narrowing import Narrowing

REORDER_SECONDS = 0.15  # between two orders of a list that is settling
PAINT_SECONDS = 0.015  # the first rows are painted before more are looked for
SOUGHT_ROWS = 5000  # how far below its old place a selected row is looked for


class Outdated(Exception):
    """The query no longer means what it did when the search began."""


class Feed:
    """`anchor` is a selection to restore. `on_update` is called when the rows on screen have changed."""

    def __init__(
        self,
        search: Search,
        narrowing: "Narrowing | None",
        reading: Reading | None,
        selection: Selection,
        anchor: Anchor | None,
        on_update: Callable[[], None],
        on_activity: Callable[[], None],
    ) -> None:
        self.search = search
        self._narrowing = narrowing
        self._reading = reading
        self._selection = selection
        self._anchor = anchor
        self._on_update = on_update
        self._on_activity = on_activity
        self._changes = ChangeQueue()
        self._stirred = asyncio.Event()
        self._has_news = True
        self.is_settled = False
        self._painted_at = 0.0

    @property
    def is_shown(self) -> bool:
        return self._selection.results.search is self.search

    def stir(self) -> None:
        """More rows may be wanted."""
        self._stirred.set()

    def note_change(self, paths: Iterable[str]) -> None:
        self._changes.put(paths)
        self.stir()

    async def settle(self) -> None:
        """Shows rows as they are found, and returns when the list is final. One with no rows is not shown."""
        begun_on = self._files
        exploring = self.search.project.tasks.share(self._explore())
        exploring.add_done_callback(lambda _: self.stir())
        reorder_at = 0.0
        try:
            while not exploring.done():
                self._stirred.clear()
                wait = reorder_at - time.monotonic() if self._has_news and not self._keeps_order else None
                if wait is not None and wait <= 0:
                    await self._relist()
                    reorder_at = time.monotonic() + REORDER_SECONDS if self.is_shown else 0
                elif not await self._load_more():
                    await wait_at_most(self._stirred, wait)
        finally:
            exploring.cancel()
        exploring.result()
        has_changed = await self._follow() or self._files is not begun_on
        has_new_signs = self._has_news and self.search.preferred is not None  # a held list gets them too
        if has_changed or has_new_signs or not self.is_shown or (self._has_news and not self._keeps_order):
            await self._relist(is_final=True)
        self.is_settled, self._anchor = True, None

    async def await_rows(self) -> None:
        """Follows the disk until a list that had no rows has some."""
        while not (self.is_shown and self._selection.results):
            self._stirred.clear()
            if await self._follow():
                await self._relist(is_final=True)
            else:
                await self._stirred.wait()

    async def maintain(self) -> NoReturn:
        """Loads what is wanted and follows the disk, in turn, so that neither starves the other."""
        while True:
            self._stirred.clear()
            has_loaded = await self._load_more()
            if await self._follow():
                await self._relist(is_final=True)
            elif not has_loaded:
                await self._stirred.wait()

    def show_nothing(self) -> None:
        results = Results(self.search, self._narrowing)
        results.end()
        self._selection.show(results, None)

    @property
    def _files(self) -> object:
        return self.search.workspace.latest and self.search.workspace.latest.files

    @property
    def _keeps_order(self) -> bool:
        return self.is_shown and (self._selection.is_held or self.is_settled)

    async def _explore(self) -> None:
        def on_found() -> None:
            self._has_news = True
            self.stir()
            if self.search.activity:
                self._on_activity()

        await self.search.explore(on_found)
        if not self.search.hint:
            await self.search.workspace.fresh()

    async def _follow(self) -> bool:
        if self._changes.is_empty:
            return False
        effect = await self.search.follow(await self._changes.next())
        if effect is Effect.QUERY:
            raise Outdated
        return effect is Effect.ROWS or (self._narrowing is not None and self._narrowing.is_outdated)

    async def _load_more(self) -> bool:
        results = self._selection.results
        if not self.is_shown or self._selection.is_loaded:
            return False
        if (wait := self._painted_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        has_loaded = await results.load_more()
        if has_loaded or results.done:
            self._on_update()
        return has_loaded

    async def _relist(self, *, is_final: bool = False) -> None:
        """The earlier rows stay until the new ones are there, so the list never flickers."""
        selection, self._has_news = self._selection, False
        was_shown, keeps_order = self.is_shown, self._keeps_order
        anchor = selection.anchor() if keeps_order else self._anchor
        results = Results(self.search, self._narrowing, self._reading, anchor.listed if anchor else ())
        while len(results) < (selection.wanted if was_shown else 1) and await results.load_more():
            pass
        if anchor and not await _load_as_far_as(anchor, results) and not (is_final or was_shown):
            return
        preferred = Anchor(self.search.preferred, 0) if self.search.preferred and not anchor else None
        if preferred:
            await _load_as_far_as(preferred, results)
        if self._keeps_order and not keeps_order:  # the user moved meanwhile
            await self._relist(is_final=is_final)
            return
        if not (results or was_shown):
            return
        if not was_shown:
            selection.is_held = bool(anchor and anchor.listed)  # with no order to return to, the list settles as usual
            self._painted_at = time.monotonic() + PAINT_SECONDS
        selection.show(results, selection.anchor() if keeps_order else anchor or preferred)
        self._on_update()


async def _load_as_far_as(anchor: Anchor, results: Results) -> bool:
    """Loads the anchor's file up to its line. Many new files can push it far down."""
    looked_at, has_file = 0, False
    while True:
        for row in results.rows[looked_at:]:
            is_beside = anchor.is_beside(row)
            if (has_file and row.file != anchor.row.file) or (is_beside and row.line > anchor.row.line):
                return True
            has_file |= is_beside
        looked_at = len(results.rows)
        is_too_far = not has_file and len(results) > anchor.number + SOUGHT_ROWS
        if is_too_far or not await results.load_more():
            return has_file
