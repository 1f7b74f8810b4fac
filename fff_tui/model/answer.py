"""The life of one request, from its first row to the next request."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from typing import NoReturn

from fff_tui.errors import UserError
from fff_tui.model.feed import Feed, Outdated
from fff_tui.model.selection import Anchor, Selection
from fff_tui.query.options import QueryError
from fff_tui.runtime.slicing import load_module
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources import table
from fff_tui.sources.search import Advice, Inquiry, Reading, Search

# Work that the user did not ask for waits this long, since another key may be on its way.
PAUSE_SECONDS = 0.3


class Phase(Enum):
    SEARCHING = auto()  # the rows on screen are still those of an earlier request
    SETTLING = auto()  # they answer this one; more may come, and until the user moves they may change places
    COMPLETE = auto()  # the order and the total are final, and follow the disk
    FAILED = auto()  # there is no answer, and the earlier rows stay

    @property
    def is_final(self) -> bool:
        return self in (Phase.COMPLETE, Phase.FAILED)


class Answer:
    def __init__(
        self, inquiry: Inquiry, selection: Selection, anchor: Anchor | None, on_update: Callable[[], None]
    ) -> None:
        self.phase = Phase.SEARCHING
        self.problem = ""  # why it failed
        self.advice: list[Advice] = []
        self.shown_at = 0.0  # when its first rows came
        self._inquiry = inquiry
        self._selection = selection
        self._anchor = anchor
        self._on_update = on_update
        self._feeds: list[Feed] = []
        self._disk_changed = asyncio.Event()
        self._tasks = Tasks(inquiry.project.tasks)
        self._tasks.spawn(self._run())

    @property
    def activity(self) -> str:
        return self._feeds[-1].search.activity if self._feeds else ""

    def cancel(self) -> None:
        self._tasks.cancel()

    def stir(self) -> None:
        for feed in self._feeds:
            feed.stir()

    def note_change(self, paths: Iterable[str]) -> None:
        self._disk_changed.set()
        for feed in self._feeds:
            feed.note_change(paths)

    async def _run(self) -> NoReturn:
        while True:
            try:
                await self._answer()
            except Outdated:
                self._anchor = self._place_to_keep()
            except UserError as error:
                self._fail(error)
                self._disk_changed.clear()
                await self._disk_changed.wait()
                self._anchor = self._place_to_keep()

    async def _answer(self) -> None:
        try:
            first = await self._begin(None)
        except QueryError:
            for reading in (await load_module("fff_tui.sources.readings")).pasted_places(self._inquiry):
                await self._try_reading(reading)
            raise
        with self._following(first) as feed:
            try:
                await feed.settle()
            except UserError:
                if not feed.is_shown:
                    feed.show_nothing()
                    self._show_rows()
                raise
            if not feed.is_shown:
                others = self._tasks.spawn(self._try_other_readings(feed))
                try:
                    await feed.await_rows()
                finally:
                    others.cancel()
            self._complete()
            self._tasks.spawn(self._advise(feed.search))
            await feed.maintain()

    async def _try_other_readings(self, feed: Feed) -> None:
        readings = (
            []
            if feed.search.hint
            else list((await load_module("fff_tui.sources.readings")).other_readings(self._inquiry))
        )
        for reading in readings:
            if not reading.is_guess:
                await self._try_reading(reading)
        feed.show_nothing()
        self._complete()
        await self._advise(feed.search)
        for reading in readings:
            if reading.is_guess:
                await self._try_reading(reading)

    async def _try_reading(self, reading: Reading) -> None:
        """Returns only if it has no rows."""
        while True:
            try:
                with self._following(await self._begin(reading)) as feed:
                    await feed.settle()
                    if not feed.is_shown:
                        return
                    self._complete()
                    await feed.maintain()
            except Outdated:
                self._anchor = self._place_to_keep()
            except UserError:
                return

    async def _begin(self, reading: Reading | None) -> Feed:
        inquiry, narrowing = self._inquiry, None
        if reading:
            inquiry = replace(inquiry, request=reading.request, is_guess=reading.is_guess)
        if is_narrowed := bool(inquiry.request.narrow.strip()):
            options = replace(inquiry.request.options, context=0)
            inquiry = replace(inquiry, request=inquiry.request._replace(options=options))
        search = await table.begin_on_screen(inquiry)
        if is_narrowed:
            narrowing = (await load_module("fff_tui.sources.narrowing")).Narrowing(inquiry)
        return Feed(search, narrowing, reading, self._selection, self._anchor, self._show_rows, self._on_update)

    async def _advise(self, search: Search) -> None:
        self.advice = []
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(UserError):
            if advice := await search.advice(is_empty=not self._selection.results):
                self.advice = advice
                self._on_update()

    @contextmanager
    def _following(self, feed: Feed) -> Iterator[Feed]:
        self._feeds.append(feed)
        try:
            yield feed
        finally:
            self._feeds.remove(feed)

    def _place_to_keep(self) -> Anchor | None:
        if self.phase is Phase.COMPLETE or (self.phase is Phase.SETTLING and self._selection.is_held):
            self.phase = Phase.SETTLING
            return self._selection.anchor()
        return self._anchor

    def _show_rows(self) -> None:
        is_late_reading = any(feed.is_shown and not feed.is_settled for feed in self._feeds)
        if self.phase in (Phase.SEARCHING, Phase.FAILED) or (self.phase is Phase.COMPLETE and is_late_reading):
            self.phase, self.problem, self.shown_at = Phase.SETTLING, "", self._inquiry.project.clock.now()
        self._on_update()

    def _complete(self) -> None:
        self._show_rows()
        self.phase = Phase.COMPLETE
        if self._inquiry.request.text.strip():
            self._tasks.spawn(self._start_server())
        self._on_update()

    def _fail(self, error: UserError) -> None:
        if self.phase in (Phase.SETTLING, Phase.COMPLETE):
            self._selection.results.end(str(error))
            self.phase = Phase.COMPLETE
        else:
            self.phase, self.problem = Phase.FAILED, str(error)
        self._on_update()

    async def _start_server(self) -> None:
        """The query had the cores to itself. Now an index is built for the next one."""
        await asyncio.sleep(PAUSE_SECONDS)
        self._inquiry.project.engine.session.start()
