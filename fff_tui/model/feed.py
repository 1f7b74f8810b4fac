"""Puts one search's listings on the screen: as they come, as the user scrolls, and as the disk changes."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any, NoReturn

from fff_tui.model.results import Anchor, Results, Selection
from fff_tui.runtime import delays
from fff_tui.sources import driver
from fff_tui.sources.listing import Listing, Search
from fff_tui.workspace.workspace import ChangeQueue


class Feed:
    """Turns one search's listings into `Results`. `anchor` is a selection to restore."""

    def __init__(
        self,
        search: Search,
        reading: str,
        selection: Selection,
        anchor: Anchor | None,
        on_rows: Callable[[], None],
        on_activity: Callable[[], None],
    ) -> None:
        self.listing = search.listing()  # the latest
        self.is_settled = False
        self.may_show: Callable[[Listing], bool] = lambda listing: True  # asked until it is shown
        self._search = search
        self._project = search.context.project
        self._reading = reading
        self._selection = selection
        self._anchor = anchor
        self._on_rows = on_rows
        self._on_activity = on_activity
        self._results: Results | None = None
        self._changes = ChangeQueue()
        self._must_list_again = False
        self._woken = asyncio.Event()

    @property
    def is_shown(self) -> bool:
        return self._selection.results is self._results

    def wake(self) -> None:
        """Has it look again at how many rows are wanted."""
        self._woken.set()

    def list_again(self) -> None:
        """Asks the search for a new listing, as when a folder of its tree has been opened."""
        self._must_list_again = True
        self.wake()

    def note_change(self, paths: Iterable[str]) -> None:
        self._changes.put(paths)
        self.wake()

    async def settle(self) -> None:
        """Shows rows as they are found, and returns when the list is final. One with no rows is not shown."""
        handled = None if self.listing.keys or self._order_to_restore else self.listing
        receiving = self._project.tasks.share(self._receive())
        receiving.add_done_callback(lambda _: self.wake())
        try:
            while not receiving.done() or handled is not self.listing:
                self._woken.clear()
                if handled is not self.listing:
                    await self._show_next(handled := self.listing)
                elif not await self._load_more():
                    await self._woken.wait()
        finally:
            receiving.cancel()
        receiving.result()
        await self._apply_changes()
        self.is_settled, self._anchor = True, None

    async def await_rows(self) -> None:
        """Follows the disk until a list that had no rows has some."""
        while not (self.is_shown and self._selection.results):
            self._woken.clear()
            if not await self._apply_changes():
                await self._woken.wait()

    async def maintain(self) -> NoReturn:
        """Loads what is wanted and follows the disk, in turn, so that neither starves the other."""
        while True:
            self._woken.clear()
            has_loaded = await self._load_more()
            if not (self.is_shown and await self._apply_changes()) and not has_loaded:  # another may have taken over
                await self._woken.wait()

    def show_nothing(self) -> None:
        self._results = Results(replace(self.listing, keys=(), is_final=True))
        self._selection.show(self._results, None)

    @property
    def _keeps_order(self) -> bool:
        return self.is_shown and (self._selection.is_held or self.is_settled)

    @property
    def _order_to_restore(self) -> Sequence[Any]:
        return self._anchor.order if self._anchor else ()

    async def _receive(self) -> None:
        has_unpainted_rows = bool(self.listing.keys)
        async with aclosing(driver.listings(self._search, delays.REORDER)) as listings:
            async for listing in listings:
                if has_unpainted_rows and not listing.is_final:
                    await asyncio.sleep(delays.FRAME)  # the search stands still until its first rows are painted
                self.listing, has_unpainted_rows = listing, False
                self.wake()
                if listing.activity:
                    self._on_activity()
        if not self.listing.prompt:
            await self._project.workspace.fresh()

    async def _apply_changes(self) -> bool:
        """Lists the rows again if the disk has changed them, and says whether it has."""
        has_changed = not self._changes.is_empty and await self._search.apply_changes(await self._changes.next())
        if not (has_changed or self._must_list_again):
            return False
        self._must_list_again = False
        self.listing = driver.final_listing(self._search)
        await self._relist(self.listing)
        return True

    async def _show_next(self, listing: Listing) -> None:
        results = self._selection.results
        if self._keeps_order:
            earlier = self._order_to_restore
            may_stay = not earlier or (not listing.is_final and set(earlier) <= set(results.order))
        else:
            may_stay = self.is_shown and not listing.is_final and results.is_start_of(listing)
        if may_stay and results.continue_with(listing):
            self._on_rows()
        else:
            await self._relist(listing)

    async def _load_more(self) -> bool:
        results = self._selection.results
        count = len(results.rows)
        if not self.is_shown or self._selection.is_loaded or not await results.load_more():
            return False
        if len(results.rows) > count or results.done:
            self._on_rows()
        return True

    async def _relist(self, listing: Listing) -> None:
        """Replaces the rows on screen, once the new ones are there, so that the list never flickers."""
        selection, was_shown, keeps_order = self._selection, self.is_shown, self._keeps_order
        anchor = selection.anchor() if keeps_order else self._anchor
        results = Results(listing, [*self._order_to_restore, *(anchor.order if anchor else ())], self._reading)
        while len(results) < (selection.wanted if was_shown else 1) and await results.load_more():
            pass
        if anchor and not await results.load_as_far_as(anchor) and not (listing.is_final or was_shown):
            return
        preferred = Anchor(listing.selected, 0) if listing.selected and not anchor else None
        if preferred:
            await results.load_as_far_as(preferred)
        if self._keeps_order and not keeps_order:  # the user moved meanwhile
            await self._relist(listing)
        elif was_shown or (results and self.may_show(listing)):
            if not was_shown:  # with no order to return to, the list settles as usual
                selection.is_held = bool(anchor and anchor.order)
            selection.show(results, selection.anchor() if keeps_order else anchor or preferred)
            self._results = results
            self._on_rows()
