"""Other ways to read a query that found nothing, the likeliest first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fff_tui.match.rust_regex import escape
from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.query.filters import as_filter, escape_glob
from fff_tui.query.options import MAX_QUERY_CHARACTERS, Case, Mode, Request
from fff_tui.sources.files.places import places_in
from fff_tui.sources.search import Inquiry, Reading
from fff_tui.sources.symbols.missing_parsers import MissingParsers

LINE_MODES = (Mode.TEXT, Mode.REGEX, Mode.ANY, Mode.FUZZY, Mode.SMART)
TELLING_LINE = re.compile(r"\w{3}")  # a line such as `}` would bring half the repository with it


def pasted_places(inquiry: Inquiry) -> Iterator[Reading]:
    """These are worth a try even for a query that cannot be run."""
    if inquiry.request.options.mode is not Mode.FILES and places_in(inquiry):
        yield Reading("pasted places", _with(inquiry.request, mode=Mode.FILES))


def other_readings(inquiry: Inquiry) -> Iterator[Reading]:
    request, text, options = inquiry.request, inquiry.request.text, inquiry.request.options
    yield from pasted_places(inquiry)
    if options.mode is Mode.SYMBOLS and text.strip():
        yield _whole_words(inquiry)
    if options.mode not in LINE_MODES or not text.strip():
        return
    if "\n" in text and (lines := [line.strip() for line in text.split("\n") if TELLING_LINE.search(line)]):
        pattern = "|".join(map(escape, lines))
        if len(pattern) <= MAX_QUERY_CHARACTERS:
            yield Reading("each pasted line", _with(request, pattern, mode=Mode.REGEX, verbatim=True))
        else:
            yield Reading("the longest pasted line", _with(request, max(lines, key=len), mode=Mode.TEXT, verbatim=True))
    if not options.verbatim:
        if (rewritten := _with_filters_first(inquiry, text.strip())) != text.strip():
            yield Reading(f"read as {rewritten}", _with(request, rewritten))
        if _is_file(inquiry, text.strip()):
            yield Reading("the file of that name", _with(request, f"**/{_as_glob(text.strip())}", mode=Mode.FILES))
    if text != text.strip():
        yield Reading("without the outer spaces", _with(request, text.strip()))
    if options.mode is Mode.REGEX and re.search(r"[^\w ]", text):
        yield Reading("read as literal text", _with(request, mode=Mode.TEXT))
    if options.mode is Mode.TEXT and not request.narrow:
        yield Reading("no exact match", _with(request, mode=Mode.FUZZY, context=0), is_guess=True)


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
