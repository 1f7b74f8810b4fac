"""Other ways to read a query that found nothing, or nothing good."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import NamedTuple

from fff_tui.match.regex import escape
from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.query.filters import BRANCH, DELETED, HUNKS, UNVIEWED, as_filter, escape_glob
from fff_tui.query.options import (
    MAX_QUERY_CHARACTERS,
    DefinitionOf,
    FilesOf,
    ImplementationsOf,
    Mode,
    Output,
    Request,
    SearchPolicy,
    UsesOf,
)
from fff_tui.query.parsing import CODE_PREFIX, as_history_filter, as_term, is_rev_term, or_former
from fff_tui.sources.listing import Gaps, Listing, SearchContext
from fff_tui.sources.places import places_in
from fff_tui.sources.table import SOURCES

TELLING_LINE = re.compile(r"\w{3}")  # a line such as `}` would bring half the repository with it
ANY_LINE = "^."
SMART_LABEL = "Smart's answer"
SHORTEST_GUESS = 3
OPERATOR = re.compile(r"^['^!|]|\$$|\*")  # it asks for files and nothing else
IN_QUOTES = re.compile(r"""(["'])(.+)\1""")


class Reading(NamedTuple):
    label: str
    request: Request
    is_guess: bool = False  # it is tried only after a pause, since the user may be in the middle of a word
    fits: Callable[[Listing], bool] = lambda listing: True  # whether its rows are worth showing


def other_readings(context: SearchContext, listing: Listing | None) -> Iterator[Reading]:
    """Yields the likeliest first. The listing is empty or weak, or None if the query could not even be run."""
    request, options = context.request, context.request.options
    has_range = any(map(is_rev_term, request.text.split(" "))) and not options.verbatim
    if isinstance(request.question, UsesOf | ImplementationsOf) or (has_range and options.mode == Mode.FILES):
        return
    if has_range and options.mode != Mode.COMMITS and len(request.text.split()) == 1:
        yield Reading(f"the files of {request.text.strip()}", request.in_mode(Mode.FILES))
    if listing and listing.keys:
        yield from _as_smart(context)
        return
    if options.mode != Mode.FILES and places_in(context):
        yield Reading("pasted places", request.in_mode(Mode.FILES))
    if listing is None:
        return
    if options.mode == Mode.SYMBOLS and request.text.strip():
        yield from _of_symbols(context, listing.gaps)
    elif options.mode == Mode.COMMITS and not (options.verbatim or isinstance(request.question, FilesOf)):
        yield from _of_commits(context)
    elif options.mode == Mode.FILES and not options.verbatim:
        yield from _deleted_on_branch(request)
        yield from _as_smart(context)
    elif SOURCES[options.mode].has_lines and request.text.strip():
        yield from _of_lines(context)


def _as_smart(context: SearchContext) -> Iterator[Reading]:
    """Yields the same query for Smart, if it is one that Smart may read better: in Files, or of several words."""
    request, query = context.request, context.parse()
    text, is_for_files = query.text.strip(), request.options.mode == Mode.FILES
    if request.question or "\n" in text or len(text) < SHORTEST_GUESS:
        return
    if is_for_files and not request.options.verbatim:  # there, filters may stand anywhere
        words = request.text.split()
        filters = [word for word in words if as_filter(word, context.project.workspace.has_folder, any_star=False)]
        if any(OPERATOR.search(word) for word in words if word not in filters):
            return
        request = request._replace(text=" ".join([*filters, query.text.lstrip()]))
    if is_for_files or (" " in text and request.options.mode != Mode.SMART):
        smart = request.with_options(mode=Mode.SMART, output=Output.LINES, context=0)
        yield Reading(SMART_LABEL, smart, is_guess=True, fits=lambda listing: not listing.is_weak)


def _of_lines(context: SearchContext) -> Iterator[Reading]:
    request, text, options = context.request, context.request.text, context.request.options
    if "\n" in text and (lines := [line.strip() for line in text.split("\n") if TELLING_LINE.search(line)]):
        pattern, verbatim = "|".join(map(escape, lines)), request.with_options(verbatim=True)
        if len(pattern) <= MAX_QUERY_CHARACTERS:
            yield Reading("each pasted line", _as(Mode.REGEX, pattern, verbatim))
        else:
            yield Reading("the longest pasted line", _as(Mode.TEXT, max(lines, key=len), verbatim))
    if not options.verbatim:
        yield from _git_filters_alone(context)
        if (rewritten := _with_filters_first(context, text.strip())) != text.strip():
            yield _read_as(request, rewritten)
        if _is_file(context, text.strip()):
            yield Reading("the file of that name", _as(Mode.FILES, f"**/{_as_glob(text.strip())}", request))
    if text != text.strip():
        yield Reading("without the outer spaces", request._replace(text=text.strip()))
    if options.mode == Mode.REGEX and re.search(r"[^\w ]", text):
        yield Reading("read as literal text", request.in_mode(Mode.TEXT))
    if options.mode == Mode.TEXT and not request.narrow:
        fuzzy = request.in_mode(Mode.FUZZY).with_options(context=0)
        # A word that is nowhere is likely to be a typo.
        yield from (
            each._replace(fits=lambda found: not (found.is_weak or found.absent_words)) for each in _as_smart(context)
        )
        yield Reading("no exact match", fuzzy._replace(policy=SearchPolicy(avoids_server=True)), is_guess=True)
        yield from _as_smart(context)


def _git_filters_alone(context: SearchContext) -> Iterator[Reading]:
    request, words = context.request, context.request.text.split()
    filters = [as_filter(word, context.project.workspace.has_folder, any_star=False) for word in words]
    if not all(filters) or not any(each and each.kind in ("git", "branch") for each in filters):
        return
    if HUNKS in words:
        yield Reading(
            "the changed lines", _as(Mode.REGEX, " ".join([*words, ANY_LINE]), request.with_options(word=False))
        )
        return
    as_files = request.in_mode(Mode.FILES)
    yield Reading(f"the files of {' '.join(words)}", as_files)
    yield from _deleted_on_branch(as_files)


def _deleted_on_branch(request: Request) -> Iterator[Reading]:
    words = request.text.split()
    if DELETED in words and not {BRANCH, HUNKS, UNVIEWED} & {word.removeprefix("!") for word in words}:
        yield _read_as(request, f"{BRANCH} {request.text.strip()}")


def _of_commits(context: SearchContext) -> Iterator[Reading]:
    """Takes quotes and filters out of the text of `code:`, which is the rest of the query as it is."""
    request = context.request
    typed = request.text.replace("\n", " ")
    code = context.asking(request._replace(text=typed)).parse().code
    if not code:
        return
    before = typed.removesuffix(f"{CODE_PREFIX}{code}")
    words, has_folder = code.strip().split(" "), or_former(context.project.workspace.has_folder)
    while len(words) > 1 and (as_history_filter(words[-1], has_folder) or as_term(words[-1])):
        before += f"{words.pop()} "
    rest = " ".join(words).strip()
    unquoted = quoted[2] if (quoted := IN_QUOTES.fullmatch(rest)) else rest
    rewritten = [f"{before}{CODE_PREFIX}{each}" for each in dict.fromkeys((rest, unquoted))]
    yield from (_read_as(request, text) for text in rewritten if text != typed)


def _of_symbols(context: SearchContext, gaps: Gaps) -> Iterator[Reading]:
    request = context.request
    takes_filters = not (request.options.verbatim or request.question)
    if takes_filters and (rewritten := _with_filters_first(context, request.text.strip())) != request.text.strip():
        yield _read_as(request, rewritten)
        request = request._replace(text=rewritten)
    name = request.text if request.question else context.asking(request).parse().text
    if len(name.split()) > 1 + bool(SymbolQuery(name).keyword) and not request.question:
        yield from _as_smart(context.asking(request))
        return
    if request.version[0] and not request.is_about_name:  # the lines on disk are not that version's
        return
    words = _as(Mode.TEXT, request.text.removesuffix(name) + SymbolQuery(name).name, request.with_options(word=True))
    if isinstance(request.question, DefinitionOf):
        words = words._replace(question=UsesOf(**asdict(request.question)))
    yield Reading(f"{gaps.why_no_definition or 'no definition'} · whole-word lines", words)


def _read_as(request: Request, text: str) -> Reading:
    return Reading(f"read as {text}", request._replace(text=text))


def _as(mode: Mode, text: str, request: Request) -> Request:
    return request.in_mode(mode)._replace(text=text)


def _with_filters_first(context: SearchContext, text: str) -> str:
    """Moves the words at either end that are filters, or nearly, to the front as proper ones."""
    words, filters = text.split(" "), []
    for end in (0, -1):
        while len(words) > 1 and (spelled := _as_filter(context, words[end])):
            filters.append(spelled)
            del words[end]
    return " ".join([*filters, *words])


def _as_filter(context: SearchContext, word: str) -> str:
    has_folder = context.project.workspace.has_folder
    sign, pattern = ("!", word[1:]) if word.startswith("!") else ("", word)
    if as_filter(word, has_folder, any_star=False):
        return word
    if (sign or "/" in pattern) and pattern and as_filter(f"{pattern}/", has_folder, any_star=False):
        return f"{word}/"
    if "*" in pattern and re.fullmatch(r"[\w*./-]*\w[\w*./-]*", pattern):
        return f"{sign}**/{pattern}"
    return f"{sign}**/{_as_glob(pattern)}" if _is_file(context, pattern) else ""


def _is_file(context: SearchContext, word: str) -> bool:
    snapshot, tail = context.project.workspace.latest, f"/{word.removeprefix('./')}"
    if not snapshot or " " in word or not re.search(r"[./]", word):
        return False
    return tail[1:] in snapshot.files or any(path.endswith(tail) for path in snapshot.files.paths)


def _as_glob(path: str) -> str:
    return escape_glob(path.removeprefix("./"))
