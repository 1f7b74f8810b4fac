"""Which source answers which request. Sources are imported on first use, so that none delays the first paint."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.query.options import DefinitionOf, FilesOf, ImplementationsOf, Mode, OutlineOf, Request, UsesOf

if TYPE_CHECKING:
    from fff_tui.sources.listing import Search, SearchContext

Begin = Callable[["SearchContext"], Awaitable["Search"]]


class Source(NamedTuple):
    tab: str  # modes that share a tab are its ways of matching
    placeholder: str
    load: Callable[[], Begin]
    has_lines: bool = False  # whether context lines and counts apply


def _files() -> Begin:
    from fff_tui.sources.files import begin

    return begin


def _symbols() -> Begin:
    from fff_tui.sources.symbols import begin

    return begin


def _lines() -> Begin:
    from fff_tui.sources.lines import begin

    return begin


def _commits() -> Begin:
    from fff_tui.sources.commits import begin

    return begin


def _smart() -> Begin:
    from fff_tui.sources.smart import begin

    return begin


def _about() -> Begin:
    from fff_tui.sources.about import begin

    return begin


def _outline() -> Begin:
    from fff_tui.sources.outline import begin

    return begin


def _uses() -> Begin:
    from fff_tui.sources.uses import begin

    return begin


def _definition() -> Begin:
    from fff_tui.sources.following import begin

    return begin


def _implementations() -> Begin:
    from fff_tui.sources.implementations import begin

    return begin


def _changed_files() -> Begin:
    from fff_tui.sources.changed_files import of_commit

    return of_commit


SOURCES: dict[str, Source] = {
    Mode.FILES: Source("Files", "a file's name or path, an error, or what the code does", _files),
    Mode.SYMBOLS: Source("Symbols", "the name of a function, type or constant", _symbols),
    Mode.TEXT: Source("Text", "text, exactly as it is written", _lines, has_lines=True),
    Mode.REGEX: Source("Text", "a regular expression, as for ripgrep", _lines, has_lines=True),
    Mode.ANY: Source("Text", 'words or "quoted phrases", any of which may match', _lines, has_lines=True),
    Mode.FUZZY: Source("Text", "words as you remember them", _lines, has_lines=True),
    Mode.COMMITS: Source("Commits", "words of a message, author:, since:, rev: or code:TEXT", _commits),
    Mode.SMART: Source("Smart", "a path, a name, an error message, or what the code does", _smart, has_lines=True),
    Mode.ABOUT: Source("About", "what the code does, in your own words", _about),
}
# The other questions are answered by their mode's source.
QUESTIONS: dict[type, Callable[[], Begin]] = {
    OutlineOf: _outline,
    DefinitionOf: _definition,
    ImplementationsOf: _implementations,
    UsesOf: _uses,
    FilesOf: _changed_files,
}

MODES = [str(mode) for mode in SOURCES]
TABS = {source.tab: [mode for mode in SOURCES if SOURCES[mode].tab == source.tab] for source in SOURCES.values()}


def loader_for(request: Request) -> Callable[[], Begin]:
    return QUESTIONS.get(type(request.question), SOURCES[request.options.mode].load)
