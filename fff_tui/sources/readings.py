"""Other ways to read a query that found nothing, the likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fff_tui.match.rust_regex import escape
from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.query.filters import BRANCH, DELETED, HUNKS, as_filter, escape_glob
from fff_tui.query.options import MAX_QUERY_CHARACTERS, Case, Mode, Request
from fff_tui.query.parsing import CODE_PREFIX, as_history_filter, or_former
from fff_tui.sources.files.places import places_in
from fff_tui.sources.search import Inquiry, Reading
from fff_tui.sources.symbols.missing_parsers import MissingParsers

LINE_MODES = (Mode.TEXT, Mode.REGEX, Mode.ANY, Mode.FUZZY, Mode.SMART)
TELLING_LINE = re.compile(r"\w{3}")  # a line such as `}` would bring half the repository with it
ANY_LINE = "^."
AUTHOR_PREFIX = re.compile(r"(?<!\S)author:(?=\S)")  # a habit from other tools; here any word may be an author's
IN_QUOTES = re.compile(r"""(["'])(.+)\1""")


def pasted_places(inquiry: Inquiry) -> Iterator[Reading]:
    """These are worth a try even for a query that cannot be run."""
    if inquiry.request.options.mode is not Mode.FILES and places_in(inquiry):
        yield Reading("pasted places", _with(inquiry.request, mode=Mode.FILES))


def other_readings(inquiry: Inquiry) -> Iterator[Reading]:
    request, text, options = inquiry.request, inquiry.request.text, inquiry.request.options
    yield from pasted_places(inquiry)
    if options.mode is Mode.SYMBOLS and text.strip():
        yield from _of_symbols(inquiry)
    if options.mode is Mode.COMMITS and not (options.verbatim or options.commit):
        yield from _of_commits(inquiry)
    if options.mode is Mode.FILES and not options.verbatim:
        yield from _deleted_on_branch(request)
    if options.mode not in LINE_MODES or not text.strip():
        return
    if "\n" in text and (lines := [line.strip() for line in text.split("\n") if TELLING_LINE.search(line)]):
        pattern = "|".join(map(escape, lines))
        if len(pattern) <= MAX_QUERY_CHARACTERS:
            yield Reading("each pasted line", _with(request, pattern, mode=Mode.REGEX, verbatim=True))
        else:
            yield Reading("the longest pasted line", _with(request, max(lines, key=len), mode=Mode.TEXT, verbatim=True))
    if not options.verbatim:
        yield from _git_filters_alone(inquiry)
        if (rewritten := _with_filters_first(inquiry, text.strip())) != text.strip():
            yield _read_as(request, rewritten)
        if _is_file(inquiry, text.strip()):
            yield Reading("the file of that name", _with(request, f"**/{_as_glob(text.strip())}", mode=Mode.FILES))
    if text != text.strip():
        yield Reading("without the outer spaces", _with(request, text.strip()))
    if options.mode is Mode.REGEX and re.search(r"[^\w ]", text):
        yield Reading("read as literal text", _with(request, mode=Mode.TEXT))
    if options.mode is Mode.TEXT and not request.narrow:
        yield Reading("no exact match", _with(request, mode=Mode.FUZZY, context=0), is_guess=True)


def _git_filters_alone(inquiry: Inquiry) -> Iterator[Reading]:
    request, words = inquiry.request, inquiry.request.text.split()
    filters = [as_filter(word, inquiry.project.workspace.has_folder, any_star=False) for word in words]
    if not all(filters) or not any(each and each.kind in ("git", "branch") for each in filters):
        return
    if HUNKS in words:
        yield Reading("the changed lines", _with(request, " ".join([*words, ANY_LINE]), mode=Mode.REGEX, word=False))
        return
    as_files = _with(request, mode=Mode.FILES)
    yield Reading(f"the files of {' '.join(words)}", as_files)
    yield from _deleted_on_branch(as_files)


def _deleted_on_branch(request: Request) -> Iterator[Reading]:
    words = request.text.split()
    if DELETED in words and not {BRANCH, HUNKS} & {word.removeprefix("!") for word in words}:
        yield _read_as(request, f"{BRANCH} {request.text.strip()}")


def _of_commits(inquiry: Inquiry) -> Iterator[Reading]:
    """`code:` takes the rest of the query as it is, with any quotes and filters."""
    request, code = inquiry.request, inquiry.parse().code
    typed = request.text.replace("\n", " ")
    before = AUTHOR_PREFIX.sub("", typed.removesuffix(f"{CODE_PREFIX}{code}") if code else typed)
    rewritten = [before]
    if code:
        words, has_folder = code.strip().split(" "), or_former(inquiry.project.workspace.has_folder)
        while len(words) > 1 and (as_history_filter(words[-1], has_folder) or AUTHOR_PREFIX.match(words[-1])):
            before += f"{AUTHOR_PREFIX.sub('', words.pop())} "
        rest = " ".join(words).strip()
        unquoted = quoted[2] if (quoted := IN_QUOTES.fullmatch(rest)) else rest
        rewritten = [f"{before}{CODE_PREFIX}{each}" for each in dict.fromkeys((rest, unquoted))]
    yield from (_read_as(request, text) for text in rewritten if text != typed)


def _of_symbols(inquiry: Inquiry) -> Iterator[Reading]:
    request, options = inquiry.request, inquiry.request.options
    takes_filters = not (options.verbatim or options.origin or options.file)
    if takes_filters and (rewritten := _with_filters_first(inquiry, request.text.strip())) != request.text.strip():
        yield _read_as(request, rewritten)
        inquiry = replace(inquiry, request=_with(request, rewritten))
    yield _whole_words(inquiry)


def _read_as(request: Request, text: str) -> Reading:
    return Reading(f"read as {text}", _with(request, text))


def _whole_words(inquiry: Inquiry) -> Reading:
    request = inquiry.request
    typed = request.text if request.options.origin or request.options.file else inquiry.parse().text
    text = request.text.removesuffix(typed) + SymbolQuery(typed).name
    label = f"{inquiry.project.part(MissingParsers).of(request) or 'no definition'} · whole-word lines"
    case = Case.SENSITIVE if request.options.origin else request.options.case
    return Reading(label, _with(request, text, mode=Mode.TEXT, word=True, case=case))


def _with(request: Request, text: str | None = None, **options: Any) -> Request:
    changed = replace(request.options, **options)
    return request._replace(text=request.text if text is None else text, options=changed)


def _with_filters_first(inquiry: Inquiry, text: str) -> str:
    """Words at either end that are filters, or nearly, go to the front as proper ones."""
    words, filters = text.split(" "), []
    for end in (0, -1):
        while len(words) > 1 and (spelled := _as_filter(inquiry, words[end])):
            filters.append(spelled)
            del words[end]
    return " ".join([*filters, *words])


def _as_filter(inquiry: Inquiry, word: str) -> str:
    has_folder = inquiry.project.workspace.has_folder
    sign, pattern = ("!", word[1:]) if word.startswith("!") else ("", word)
    if as_filter(word, has_folder, any_star=False):
        return word
    if (sign or "/" in pattern) and pattern and as_filter(f"{pattern}/", has_folder, any_star=False):
        return f"{word}/"
    if "*" in pattern and re.fullmatch(r"[\w*./-]*\w[\w*./-]*", pattern):
        return f"{sign}**/{pattern}"
    return f"{sign}**/{_as_glob(pattern)}" if _is_file(inquiry, pattern) else ""


def _is_file(inquiry: Inquiry, word: str) -> bool:
    snapshot, tail = inquiry.project.workspace.latest, f"/{word.removeprefix('./')}"
    if not snapshot or " " in word or not re.search(r"[./]", word):
        return False
    return tail[1:] in snapshot.files.members or any(path.endswith(tail) for path in snapshot.files.paths)


def _as_glob(path: str) -> str:
    return escape_glob(path.removeprefix("./"))
