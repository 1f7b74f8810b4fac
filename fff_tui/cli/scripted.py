"""Searches with no screen: `--filter`, and the check behind `--select-1`."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import replace

from fff_tui.cli import terminal
from fff_tui.cli.invocation import Invocation
from fff_tui.cli.messages import say
from fff_tui.cli.printer import Printer
from fff_tui.errors import UserError
from fff_tui.model.history import History
from fff_tui.model.outcome import ERROR, NO_MATCH, PICKED
from fff_tui.query.options import QueryError, Request
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.startup import end_startup
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources import table
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Inquiry, Search, skipped_count

BULK_PAGE_SIZE = 5000


async def run_filter(invocation: Invocation, tasks: Tasks, history: History, printer: Printer) -> int:
    arguments, settings, root = invocation.arguments, invocation.settings, invocation.root
    if invocation.ignores_input:
        say(terminal.PIPE_NOTICE)
    project = Project(
        root,
        settings.server,
        tasks,
        Clock(),
        on_status=lambda: None,
        server_only=invocation.server_only,
        lister=invocation.lister,
        head_start=invocation.head_start,
    )
    options, frecency = invocation.options, history.frecency(root.path)
    if arguments.limit is None:
        options = replace(options, page_size=max(options.page_size, BULK_PAGE_SIZE))
    if history.warning:
        say(history.warning)
    try:
        if invocation.server_only:
            await project.engine.check_choice()
        search = await begin_whole(Inquiry(project, Request(arguments.filter, options), frecency, is_for_script=True))
        end_startup()
        return await _print_rows(search, printer, arguments.limit)
    finally:
        if (server := project.engine.session.server) and server.notice:
            say(server.notice)
        await project.close()


async def begin_whole(inquiry: Inquiry) -> Search:
    """A script gets no second look, so its query is read against the whole set of files."""
    await asyncio.gather(table.load(inquiry.request.options.mode), inquiry.project.workspace.whole())
    return await table.begin(inquiry)


async def _print_rows(search: Search, printer: Printer, limit: int | None) -> int:
    options = search.options
    if search.hint:
        raise QueryError(f"There is nothing to search for: the {options.mode} mode needs some text.")
    if search.is_approximate:
        say("these matches are approximate")

    printed, last = 0, Row("")
    async with aclosing(search.printed(in_order=limit is None)) as stream:
        async for rows in stream:
            kept, is_full = [], False
            for row in rows:
                is_trailing = (
                    row.kind is Kind.CONTEXT and row.path == last.path and row.line <= last.line + options.context
                )
                if is_full := printed == limit and not is_trailing:
                    break
                kept.append(row)
                if row.kind is not Kind.CONTEXT:
                    printed, last = printed + 1, row
            printer.write(search.project.root.path, kept, separate_groups=options.context > 0)
            if is_full or (printed == limit and not options.context):
                return PICKED

    if skipped := search.progress.skipped:
        from fff_tui.model import doctor  # slow to import

        listed = doctor.skipped_files(skipped)[0].text
        say(f"the result is incomplete, with {skipped_count(skipped)} skipped:\n{listed}")
        return ERROR
    if not printed:
        await _name_other_reading(search.inquiry)
    return PICKED if printed else NO_MATCH


async def _name_other_reading(inquiry: Inquiry) -> None:
    from fff_tui.sources.readings import other_readings

    for reading in other_readings(inquiry):
        with suppress(UserError):
            if not reading.is_guess and await _first_rows(
                await table.begin(replace(inquiry, request=reading.request)), 1
            ):
                say(f"no match, but another reading has some: {reading.label}")
                return


async def only_match(project: Project, request: Request) -> Row | None:
    request = request._replace(options=replace(request.options, context=0))
    search = await begin_whole(Inquiry(project, request, is_for_script=True))
    found = await _first_rows(search, 2)
    return found[0] if len(found) == 1 and not search.progress.skipped else None


async def _first_rows(search: Search, enough: int) -> list[Row]:
    found: list[Row] = []
    async with aclosing(search.printed(in_order=False)) as stream:
        async for rows in stream:
            found += rows
            if len(found) >= enough:
                break
    return found
