"""The life of one request on the screen: its rows, other readings if it has none, and advice on where else to look."""

import asyncio
import os
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from fff_tui.config.actions import Action
from fff_tui.engine.status import State, Status
from fff_tui.errors import UserError
from fff_tui.model.feed import Feed
from fff_tui.model.results import Anchor, Selection
from fff_tui.query.options import Mode, QueryError, Request
from fff_tui.runtime import delays
from fff_tui.runtime.tasks import Tasks, preload
from fff_tui.sources import driver
from fff_tui.sources.listing import Finished, Fixed, Listing, Outdated, Search, SearchContext, prompting

if TYPE_CHECKING:
    from fff_tui.sources.readings import Reading

LARGE_REPOSITORY = 20_000  # files; the start screen does not wait for Git's whole answer


class Advice(NamedTuple):
    """Reads as "An ignored file matches; Alt+I adds them"."""

    finding: str
    action: Action
    effect: str


async def advise(context: SearchContext, listing: Listing) -> list[Advice]:
    """Says where else to look, for a list that has no rows."""
    may_be_ignored = not context.request.options.no_ignore and listing.would_match
    if may_be_ignored and (found := await asyncio.to_thread(_try_ignored_files, context, may_be_ignored)):
        return [Advice(found, Action.TOGGLE_IGNORED, "adds them")]
    return []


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


class Phase(Enum):
    SEARCHING = auto()  # the rows on screen are still those of an earlier request
    SETTLING = auto()  # they answer this one; more may come, and until the user moves they may change places
    COMPLETE = auto()  # the order and the total are final, and follow the disk
    FAILED = auto()  # there is no answer, and the earlier rows stay

    @property
    def is_final(self) -> bool:
        return self in (Phase.COMPLETE, Phase.FAILED)


class Answer:
    """Shows the request's rows, or if it has none those of another reading of its query."""

    def __init__(
        self,
        context: SearchContext,
        selection: Selection,
        anchor: Anchor | None,
        on_update: Callable[[], None],
        found: Listing | None,
    ) -> None:
        self.phase = Phase.SEARCHING
        self.problem = ""  # why it failed
        self.advice: list[Advice] = []
        self.shown_at = 0.0  # when its first rows came
        self._context = context
        self._project = context.project
        self._selection = selection
        self._anchor = anchor
        self._on_update = on_update
        self._found = found  # it stands until the disk changes
        self._feeds: list[Feed] = []
        self._guessing: asyncio.Task[None] | None = None
        self._disk_changed = asyncio.Event()
        self._tasks = Tasks(context.project.tasks)
        self._tasks.spawn(self._run())

    @property
    def activity(self) -> str:
        return self._feeds[-1].listing.activity if self._feeds else ""

    @property
    def may_become_smart(self) -> bool:
        """Whether Smart's answer is still to be tried, for a query that is hardly one for files."""
        request, results = self._context.request, self._selection.results
        is_trying = self._guessing is not None and not self._guessing.done() and not results.reading
        return is_trying and request.options.mode == Mode.FILES and (not results or " " in request.text.strip())

    def cancel(self) -> None:
        self._tasks.cancel()
        self._project.engine.end_guess()

    def wake(self) -> None:
        for feed in self._feeds:
            feed.wake()

    def list_again(self) -> None:
        for feed in self._feeds:
            feed.list_again()

    def note_change(self, paths: Iterable[str]) -> None:
        self._disk_changed.set()
        for feed in self._feeds:
            feed.note_change(paths)

    async def _run(self) -> NoReturn:
        while True:
            try:
                await self._answer()
            except Outdated:
                self._anchor = self._selection_to_keep()
            except UserError as error:
                self._fail(error)
                self._disk_changed.clear()
                await self._disk_changed.wait()
                self._anchor = self._selection_to_keep()

    async def _answer(self) -> None:
        found, self._found = self._found, None
        try:
            search = Fixed(self._context, found) if found else await self._begin(self._context.request)
        except QueryError:
            for reading in (await preload(_other_readings))(self._context, None):
                await self._try_reading(reading)
            raise
        if self._is_after_smart and ((first := search.listing()).is_weak or not first.keys):
            search = await self._go_on_with_smart(search)
        with self._feeding(search, "") as feed:
            try:
                await feed.settle()
            except UserError:
                if not feed.is_shown:
                    feed.show_nothing()
                    self._note_rows()
                raise
            if not feed.is_shown:
                with self._guessing_beside(self._try_other_readings(feed)):
                    await feed.await_rows()
            self._complete()
            if not feed.listing.is_weak:
                await feed.maintain()
            with self._guessing_beside(self._try_better_readings(feed)):
                await feed.maintain()

    @contextmanager
    def _guessing_beside(self, job: Coroutine[Any, Any, None]) -> Iterator[None]:
        self._guessing = guessing = self._tasks.spawn(job)
        guessing.add_done_callback(lambda _: self._on_update())
        try:
            yield
        finally:
            guessing.cancel()
            self._guessing = None  # its exception leads back here, and the cycle would keep the whole search

    @property
    def _is_after_smart(self) -> bool:
        """Whether the user types on under Smart's answer, or comes back to it."""
        return self._anchor.is_in_smart_answer if self._anchor else self._selection.results.is_smart_answer

    async def _go_on_with_smart(self, search: Search) -> Search:
        """Tries the other readings with no pause, so that the list does not blink. Returns if none of them fits."""
        listing = await driver.run_to_end(search)
        if not listing.prompt and (listing.is_weak or not listing.keys):
            for reading in (await preload(_other_readings))(self._context, listing):
                await self._try_reading(reading)
        return Finished(search.context, search)

    async def _try_better_readings(self, feed: Feed) -> None:
        """Replaces rows that are mere guesses, unless the user has begun to move among them."""
        await asyncio.sleep(delays.PAUSE)
        for reading in (await preload(_other_readings))(self._context, feed.listing):
            await self._try_reading(reading, replaces_rows=True)

    async def _try_other_readings(self, feed: Feed) -> None:
        listing, readings = replace(feed.listing, keys=()), []
        if not (listing.prompt or listing.outside):
            readings = list((await preload(_other_readings))(self._context, listing))
        for reading in readings:
            if not reading.is_guess:
                await self._try_reading(reading)
        feed.show_nothing()
        self._complete()
        await self._advise(feed)
        for reading in readings:
            if reading.is_guess:
                await self._try_reading(reading)

    async def _try_reading(self, reading: "Reading", *, replaces_rows: bool = False) -> None:
        """Shows its rows for good. It returns only if there are none that fit."""

        def may_show(listing: Listing) -> bool:
            return reading.fits(listing) and not (replaces_rows and self._selection.is_held)

        while True:
            try:
                with self._feeding(await self._begin(reading.request), reading.label) as feed:
                    feed.may_show = may_show
                    await feed.settle()
                    if not feed.is_shown:
                        return
                    self._complete()
                    await feed.maintain()
            except Outdated:
                self._anchor, replaces_rows = self._selection_to_keep(), False
            except UserError:
                return

    async def _begin(self, request: Request) -> Search:
        """Begins a search, unless a prompt serves a person better."""
        project, is_for_files = self._project, request.options.mode == Mode.FILES
        if not is_for_files:  # pasted lines may have been wrapped
            request = request._replace(text=request.text.replace("\n", " "))
        context = self._context.asking(request)
        # Outside Git only a server lists the files, and none is started for an empty query.
        if not (request.text or project.root.is_git) and project.engine.status.state is State.IDLE:
            return prompting(context, "Type to search this folder.")
        if is_for_files and not request.text and not (snapshot := await project.workspace.snapshot()).is_whole:
            patience = delays.START_SCREEN if len(snapshot.files.paths) < LARGE_REPOSITORY else 0
            await asyncio.wait([project.workspace.begin_reading()], timeout=patience)
        search = await driver.begin(context)
        if (blank := search.listing()).matcher and blank.matcher.matches_every_line:
            return prompting(
                context, "This pattern matches every line. Add something for it to look for.", blank.filters
            )
        return search

    async def _advise(self, feed: Feed) -> None:
        self.advice = []
        await asyncio.sleep(delays.PAUSE)
        with suppress(UserError):
            if advice := await advise(self._context, feed.listing):
                self.advice = advice
                self._on_update()

    @contextmanager
    def _feeding(self, search: Search, reading: str) -> Iterator[Feed]:
        feed = Feed(search, reading, self._selection, self._anchor, self._note_rows, self._on_update)
        self._feeds.append(feed)
        try:
            yield feed
        finally:
            self._feeds.remove(feed)

    def _selection_to_keep(self) -> Anchor | None:
        if self.phase is Phase.COMPLETE or (self.phase is Phase.SETTLING and self._selection.is_held):
            self.phase = Phase.SETTLING
            return self._selection.anchor()
        return self._anchor

    def _note_rows(self) -> None:
        is_late_reading = any(feed.is_shown and not feed.is_settled for feed in self._feeds)
        if self.phase in (Phase.SEARCHING, Phase.FAILED) or (self.phase is Phase.COMPLETE and is_late_reading):
            self.phase, self.problem, self.shown_at = Phase.SETTLING, "", self._project.clock.now()
        self._on_update()

    def _complete(self) -> None:
        self._note_rows()
        self.phase = Phase.COMPLETE
        if self._context.request.text.strip():
            self._tasks.spawn(self._start_server(self._project.engine.status))
        self._on_update()

    def _fail(self, error: UserError) -> None:
        if self.phase in (Phase.SETTLING, Phase.COMPLETE):
            results = self._selection.results
            results.shortfall = results.shortfall or str(error)
            self.phase = Phase.COMPLETE
        else:
            self.phase, self.problem = Phase.FAILED, str(error)
        self._on_update()

    async def _start_server(self, status: Status) -> None:
        """Has an index built for the next query, now that this one no longer needs the cores."""
        await asyncio.sleep(delays.PAUSE)
        if self._project.engine.status is status:  # or the user may have stopped it meanwhile
            self._project.engine.session.start()


def _other_readings() -> Callable[[SearchContext, Listing | None], Iterator["Reading"]]:
    from fff_tui.sources.readings import other_readings

    return other_readings
