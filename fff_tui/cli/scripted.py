"""Searches with no screen: `--filter`, and the check behind `--select-1`."""

from contextlib import aclosing
from dataclasses import replace

from fff_tui.cli.messages import say
from fff_tui.cli.printer import Printer
from fff_tui.model import doctor
from fff_tui.model.outcome import ERROR, NO_MATCH, PICKED
from fff_tui.query.options import Mode, Options, QueryError
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Search
from fff_tui.text import counted
from fff_tui.workspace.workspace import Workspace

BULK_PAGE_SIZE = 5000


async def print_matches(
    workspace: Workspace, text: str, options: Options, frecency: dict[str, float], printer: Printer, limit: int | None
) -> int:
    if options.mode is not Mode.FILES and limit is None:
        options = replace(options, page_size=max(options.page_size, BULK_PAGE_SIZE))
    search = Search(workspace, await workspace.snapshot(), text, options)
    if not (search.matcher or search.file_matcher):
        raise QueryError(f"There is nothing to search for: the {options.mode} mode needs some text.")
    if search.is_approximate:
        say("these matches are approximate")

    printed, last = 0, Row("")
    # A limited file search is still ranked as a whole, so that its rows are the first of the full list.
    stream = search.rows(frecency=frecency, in_order=limit is None or search.matcher is None)
    async with aclosing(stream):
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
            printer.write(workspace.root.path, kept, separate_groups=options.context > 0)
            if is_full or (printed == limit and not options.context):
                return PICKED

    if skipped := search.progress.skipped:
        listed = doctor.skipped_files(skipped)[0].text
        say(f"the result is incomplete, with {counted(len(skipped), 'path')} skipped:\n{listed}")
        return ERROR
    return PICKED if printed else NO_MATCH


async def only_match(workspace: Workspace, text: str, options: Options) -> Row | None:
    search = Search(workspace, await workspace.snapshot(), text, replace(options, context=0))
    found: list[Row] = []
    async with aclosing(search.rows(frecency={})) as stream:
        async for rows in stream:
            found += rows
            if len(found) > 1:
                return None
    return found[0] if found and not search.progress.skipped else None
