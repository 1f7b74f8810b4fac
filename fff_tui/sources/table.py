"""Which source answers which mode."""

from dataclasses import replace
from typing import NamedTuple, Protocol

from fff_tui.engine.status import State
from fff_tui.query.filters import is_about_branch, needs_review
from fff_tui.query.options import Mode, Options
from fff_tui.runtime.slicing import load_module
from fff_tui.sources.search import Hint, Inquiry, Search
from fff_tui.sources.undecided import undecided


class SourceModule(Protocol):
    async def begin(self, inquiry: Inquiry) -> Search: ...


class Source(NamedTuple):
    tab: str  # a kind of thing to find. Modes that share a tab are its ways of matching
    module: str  # loaded on first use, so that no source delays the first paint
    placeholder: str
    has_lines: bool = True  # whether context lines and counts apply


SOURCES = {
    Mode.FILES: Source(
        "Files", "files.source", "a file's name or path, or paste an error; typos are fine", has_lines=False
    ),
    Mode.SYMBOLS: Source("Symbols", "symbols.source", "the name of a function, type or constant", has_lines=False),
    Mode.TEXT: Source("Text", "lines.source", "text, exactly as it is written"),
    Mode.REGEX: Source("Text", "lines.source", "a regular expression, as for ripgrep"),
    Mode.ANY: Source("Text", "lines.source", 'words or "quoted phrases", any of which may match'),
    Mode.FUZZY: Source("Text", "lines.source", "words as you remember them"),
    Mode.COMMITS: Source("Commits", "commits.source", "words of a message, an author, or code:TEXT", has_lines=False),
    Mode.SMART: Source("Smart", "smart", "a path, a word or a pattern"),
}
TABS = {source.tab: [mode for mode in SOURCES if SOURCES[mode].tab == source.tab] for source in SOURCES.values()}


def other_side(mode: Mode, left: Mode | None = None) -> Mode:
    """Files from any other mode, and from files the mode that was left for them."""
    return searching_lines(left or Mode.TEXT) if mode is Mode.FILES else Mode.FILES


def entering(mode: Mode, options: Options) -> Options:
    """The options for another mode. Only a file as the scope means the same there, and not for a list of files."""
    if mode is options.mode:
        return options
    file = "" if mode is Mode.FILES or options.commit else options.file
    return replace(options, mode=mode, file=file, line=0, commit="", sought="", origin="")


def searching_lines(mode: Mode) -> Mode:
    """The mode itself if it looks inside files, else the usual one that does."""
    return Mode.TEXT if mode is Mode.FILES else mode


async def load(mode: Mode) -> SourceModule:
    module: SourceModule = await load_module(f"fff_tui.sources.{SOURCES[mode].module}")
    return module


async def begin(inquiry: Inquiry) -> Search:
    """Raises `QueryError` for a query that cannot be run."""
    project, request = inquiry.project, inquiry.request
    if not project.workspace.latest and project.root.is_git:
        project.workspace.begin_reading()  # Git works while the source is loaded
    source = await load(request.options.mode)
    await project.workspace.snapshot()
    search = await source.begin(inquiry)
    if request.options.mode is not Mode.COMMITS and needs_review(search.filters):
        search = await (await load_module("fff_tui.sources.review.reviewing")).reviewed(inquiry, search, source)
    else:  # among commits, `git:branch` does not depend on the disk
        filters = [each for each in search.filters if not is_about_branch(each)]
        search.progress.skipped |= undecided(filters, await project.workspace.snapshot())
    return search


async def begin_on_screen(inquiry: Inquiry) -> Search:
    """The same, except that no server is started for an empty query. Outside Git, only a server lists the files."""
    project = inquiry.project
    if not (inquiry.request.text or project.root.is_git) and project.engine.status.state is State.IDLE:
        return Hint(inquiry, "Type to search this folder.")
    return await begin(inquiry)
