"""Runs every search, for the screen, `--filter` and agents alike: when it goes on, waits, is listed and ends."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from fff_tui.query.filters import needs_review
from fff_tui.query.options import Mode
from fff_tui.runtime import delays
from fff_tui.runtime.clock import wait_at_most
from fff_tui.runtime.tasks import preload
from fff_tui.sources.listing import SCREENFUL, Listing, RowStream, Search, SearchContext
from fff_tui.sources.table import Begin, loader_for

LISTING_SHARE = 0.05  # of a search's time: to list 100,000 definitions takes a while


async def begin(context: SearchContext) -> Search:
    """Returns the search for a request, not yet run. Raises `QueryError` for a query that cannot be run."""
    project, request = context.project, context.request
    if request.is_tree:
        return await (await preload(_tree))(context, begin)
    if is_narrowed := bool(request.narrow.strip()):
        context = context.asking(request.with_options(context=0))
    if not project.workspace.latest and project.root.is_git:
        project.tasks.share(project.workspace.snapshot())  # Git works while the source is loaded
    source = await preload(loader_for(request))
    await project.workspace.snapshot()
    search = await source(context)
    # Among commits, `git:branch` means the branch's commits.
    if request.options.mode != Mode.COMMITS and needs_review(search.listing().filters):
        search = await (await preload(_reviewer))(search, source)
    return (await preload(_narrowed))(search) if is_narrowed else search


async def begin_on_all_files(context: SearchContext) -> Search:
    """Like `begin`, for a reader who gets no second look: at launch, Git lists the untracked files only later."""
    workspace = context.project.workspace
    await asyncio.gather(preload(loader_for(context.request)), workspace.snapshot())
    if context.request.options.mode == Mode.FILES and not (await workspace.snapshot()).is_whole:
        await context.project.prepare_names()  # while Git looks
    await workspace.whole()
    return await begin(context)


async def listings(search: Search, interval: float = delays.FRAME) -> AsyncGenerator[Listing]:
    """Runs the search, and yields a listing when there is news: the first rows at once, then one in each interval.

    The search stands still while its reader is busy with a listing, and ends when this is closed.
    """
    project, started = search.context.project, time.monotonic()
    has_news, has_ended, is_awaited = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def report(entries: int) -> None:
        has_news.set()
        await asyncio.sleep(0)  # the reader goes first
        await is_awaited.wait()
        if entries > SCREENFUL and time.monotonic() - started > delays.QUICK_SEARCH:
            await project.clock.give_way()  # the next key may well end this search

    running = project.tasks.share(search.run(report))
    running.add_done_callback(lambda _: has_news.set())
    running.add_done_callback(lambda _: has_ended.set())
    try:
        is_awaited.set()
        await has_news.wait()
        while not running.done():
            has_news.clear()
            is_awaited.clear()
            listing_began = time.monotonic()
            listing = search.listing()
            cost = time.monotonic() - listing_began
            yield listing
            is_awaited.set()
            if listing.keys:
                await wait_at_most(has_ended, max(interval, cost / LISTING_SHARE))
            await has_news.wait()
    finally:
        running.cancel()
    running.result()
    yield final_listing(search)


def final_listing(search: Search) -> Listing:
    """Returns the listing of a search that has run to its end."""
    listing = search.listing()
    return replace(listing, settled=len(listing.keys), is_final=True)


async def run_to_end(search: Search) -> Listing:
    async with aclosing(listings(search, delays.REORDER)) as stream:
        return await anext(listing async for listing in stream if listing.is_final)


async def settled_entries(
    search: Search, *, takes_likely_top: bool = False
) -> AsyncGenerator[tuple[Listing, Sequence[Any]]]:
    """Runs the search, and yields each key once, in the final order, as soon as its place is certain."""
    sent: set[Any] = set()
    async with aclosing(listings(search)) as stream:
        async for listing in stream:
            count = listing.settled or int(takes_likely_top and listing.has_likely_top and not sent)
            if keys := [key for key in listing.keys[:count] if key not in sent]:
                sent.update(keys)
                yield listing, keys


async def settled_rows(search: Search, *, takes_likely_top: bool = False) -> RowStream:
    async with aclosing(settled_entries(search, takes_likely_top=takes_likely_top)) as entries:
        async for listing, keys in entries:
            async with aclosing(listing.read(keys)) as batches:
                async for rows in batches:
                    yield rows


def _reviewer() -> Callable[[Search, Begin], Awaitable[Search]]:
    from fff_tui.sources.review import reviewed

    return reviewed


def _tree() -> Callable[[SearchContext, Begin], Awaitable[Search]]:
    from fff_tui.sources.tree import as_tree

    return as_tree


def _narrowed() -> Callable[[Search], Search]:
    from fff_tui.sources.narrowing import Narrowed

    return Narrowed
