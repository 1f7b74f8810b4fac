"""Searches with no screen: `--filter`, `--definition`, `--uses`, and the check behind `--select-1`."""

import argparse
import os
import re
from contextlib import aclosing, suppress
from dataclasses import replace
from pathlib import Path

from fff_tui.cli.invocation import Invocation
from fff_tui.cli.printer import Printer
from fff_tui.cli.terminal import PIPE_NOTICE, say
from fff_tui.errors import ERROR, NO_MATCH, PICKED, UserError
from fff_tui.model.history import History
from fff_tui.query.options import EVERY_MATCH, DefinitionOf, LineOrder, Mode, QueryError, Request, SearchPolicy, UsesOf
from fff_tui.repo.narrow_status import MOST_PATHS
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.startup import end_startup
from fff_tui.runtime.tasks import Tasks, pause_seconds
from fff_tui.sources import driver
from fff_tui.sources.listing import Listing, Search, SearchContext, remarks_on
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row

AS_FOUND = EVERY_MATCH._replace(line_order=LineOrder.FOUND)
BULK_PAGE_SIZE = 5000


async def run_filter(invocation: Invocation, tasks: Tasks, history: History, printer: Printer) -> int:
    arguments, settings, root = invocation.arguments, invocation.settings, invocation.root
    pause_seconds.set(0)  # nothing waits for its turn, and the sleeps would take a fifth of the time
    if invocation.ignores_input:
        say(PIPE_NOTICE)
    project = Project(
        root,
        settings.server,
        tasks,
        Clock(),
        lambda: None,
        history,
        server_only=invocation.server_only,
        lister=invocation.lister,
        head_start=invocation.head_start,
    )
    request, frecency = Request(arguments.filter, invocation.options, policy=AS_FOUND), history.frecency(root.path)
    if arguments.limit is None:
        request = request.with_options(page_size=max(settings.page_size, BULK_PAGE_SIZE))._replace(policy=EVERY_MATCH)
    if arguments.explain:  # a script's lines are otherwise in the order of their paths
        request = request._replace(policy=SearchPolicy())
    if history.warning:
        say(history.warning)
    try:
        if invocation.server_only:
            await project.engine.check_choice()
        if arguments.definition is not None or arguments.uses is not None:
            request = await _about_name(request, project, arguments)
        context = SearchContext(project, request, frecency)
        if (narrow := invocation.lister.narrow) and request.options.mode == Mode.FILES:
            from fff_tui.sources.files import few_matches

            narrow.set_matches(await few_matches(context, MOST_PATHS))
            await project.workspace.whole()  # or the driver would fill the wait with a second trial search
        search = await driver.begin_on_all_files(context)
        end_startup()
        code = await _print_rows(search, printer, arguments.limit, explains=arguments.explain)
        may_describe = request.options.mode in (Mode.ABOUT, Mode.SMART)  # to make a long listing again takes a while
        if may_describe and (absent := search.listing().absent_words):
            say(f"no file has {', '.join(absent)}")
        if request.is_about_name:
            for remark in remarks_on(search.listing(), request.text):
                say(remark)
        return code
    finally:
        if (server := project.engine.session.server) and server.notice:
            say(server.notice)
        await project.close()


async def _about_name(request: Request, project: Project, arguments: argparse.Namespace) -> Request:
    from fff_tui.sources.names import name_in_file

    place = arguments.uses if arguments.definition is None else arguments.definition
    if not (parts := re.fullmatch(r"(?s)(.+?):([1-9]\d{0,8}):([1-9]\d{0,8})(?::.*)?", place)):
        raise UserError(f"{place!r} is not a place. Write PATH:LINE:COLUMN, counting from 1, as in src/app.py:12:5.")
    path = await _listed_file(project, parts[1], no_ignore=arguments.no_ignore)
    name = name_in_file(project.root.path, path, int(parts[2]), int(parts[3]))
    question = name.asking(UsesOf) if arguments.definition is None else name.asking(DefinitionOf)
    options = replace(request.options, mode=question.mode, context=0)
    return Request(name.text, options, question=question, policy=EVERY_MATCH)


async def _listed_file(project: Project, name: str, *, no_ignore: bool) -> str:
    """Returns a file's path from the root. As with `--files-from`, the working directory is tried first."""
    root, workspace = project.root.path, project.workspace
    file = Path(name) if os.path.lexists(name) else root / name
    if not (file := Path(os.path.realpath(file.parent), file.name)).is_relative_to(root):
        raise UserError(f"{name} is outside the repository.")
    if not os.path.isfile(file):
        raise UserError(f"There is no file {name}.")
    if file.is_symlink():
        raise UserError(f"{name} is a symbolic link. Links are not followed.")
    path = file.relative_to(root).as_posix()
    if path in (await workspace.whole()).files:
        return path
    if no_ignore:
        await workspace.ignored_files()
        if path in workspace.ignored:
            return path
    raise UserError(f"{name} is not among the repository's files. If Git ignores it, add --no-ignore.")


async def _print_rows(search: Search, printer: Printer, limit: int | None, *, explains: bool) -> int:
    options, root, blank = search.context.request.options, search.context.project.root.path, search.listing()
    if blank.prompt:
        raise QueryError(f"There is nothing to search for: the {options.mode} mode needs some text.")
    if blank.gaps.is_approximate:
        say("these matches are approximate")

    printed, last, ranking = 0, Row(), None
    # The search for a common name can take minutes. But only its end tells which definition a prototype has.
    is_about_name = search.context.request.is_about_name
    takes_likely_top = options.mode == Mode.SYMBOLS and not (is_about_name or explains)
    async with aclosing(driver.settled_rows(search, takes_likely_top=takes_likely_top)) as stream:
        async for rows in stream:
            kept, is_full = [], False
            for row in rows:
                is_trailing = not row.is_pickable and row.path == last.path and row.line <= last.line + options.context
                if is_full := printed == limit and not is_trailing:
                    break
                kept.append(row)
                if row.is_pickable:
                    printed, last = printed + 1, row
            ranking = ranking or (search.listing().ranking if explains else None)
            printer.write(root, kept, separate_groups=options.context > 0, ranking=ranking)
            if is_full or (printed == limit and not options.context):
                return PICKED

    listing = search.listing()
    if (gaps := listing.gaps).unsearched:
        from fff_tui.model import doctor  # slow to import

        say(f"the result is incomplete, with {gaps.unsearched} skipped:\n{doctor.skipped_files(gaps)[0].text}")
        return ERROR

    if not printed and not is_about_name:
        await _name_other_reading(search.context, replace(listing, keys=()))
    return PICKED if printed else NO_MATCH


async def _name_other_reading(context: SearchContext, listing: Listing) -> None:
    from fff_tui.sources.readings import other_readings

    for reading in other_readings(context, listing):
        with suppress(UserError):
            other = context.asking(reading.request._replace(policy=AS_FOUND))
            if not reading.is_guess and await _first_rows(await driver.begin(other), 1):
                say(f"no match, but another reading has some: {reading.label}")
                return


async def only_match(project: Project, request: Request) -> Row | None:
    request = request.with_options(context=0)._replace(policy=AS_FOUND)
    search = await driver.begin_on_all_files(SearchContext(project, request))
    found = await _first_rows(search, 2)
    return found[0] if len(found) == 1 and not search.listing().gaps.unsearched else None


async def _first_rows(search: Search, enough: int) -> list[Row]:
    found: list[Row] = []
    async with aclosing(driver.settled_rows(search, takes_likely_top=True)) as stream:
        async for rows in stream:
            found += rows
            if len(found) >= enough:
                break
    return found
