"""Splits what the user typed into filters and the text to search for."""

import re
from typing import NamedTuple

from fff_tui.query.filters import GLOB_SIGN, Filter, PathTest, as_filter, needs_states, option_filters
from fff_tui.query.options import MAX_QUERY_CHARACTERS, Mode, Options, QueryError

QUOTED_OR_BARE = re.compile(r""""([^"]+)"(?!\S)|'([^']+)'(?!\S)|([^ ]+)""")
REGEX_SIGN = re.compile(r"[\\.+*?()|\[\]{}^$]")
CODE_PREFIX = "code:"
REV = "rev"
TERM = re.compile(r"""(!?)(rev|since|until|author):(?:"([^"]*)(?:"|$)|'([^']*)(?:'|$)|([^ ]*))(?![^ ])""")
TERM_OR_WORD = re.compile(rf"{TERM.pattern}|{QUOTED_OR_BARE.pattern}")
FILE_PATH = re.compile(r"\./.+|[\w.-]+(?:/[^/]+)*/[^/]*\.[A-Za-z]\w*")  # unlike `and/or`, or an address
# The first that is found decides. Brackets are in paths too, as in `app/[id]/(shop)/page.tsx`.
SMART_SIGNS = (
    (r"[ \\|^$]|\.\*", Mode.REGEX),
    (r"/", Mode.FILES),
    (r"[()\[\]{}]", Mode.REGEX),
    (r"\*|\.\w+(?::\d+)*$", Mode.FILES),
    (r"[+?]", Mode.REGEX),
)


class Term(NamedTuple):
    """A word that chooses commits, such as `since:2w`. Files takes only `rev:`."""

    name: str
    value: str
    excludes: bool = False

    def __str__(self) -> str:
        value = f'"{self.value}"' if " " in self.value else self.value
        return f"{'!' * self.excludes}{self.name}:{value}"


def as_term(word: str) -> Term | None:
    found = TERM.fullmatch(word)
    return Term(found[2], found[3] or found[4] or found[5] or "", bool(found[1])) if found else None


def is_rev_term(word: str) -> bool:
    return word.startswith(f"{REV}:") and as_term(word) is not None


class Query(NamedTuple):
    mode: str  # SMART stays only for a bare word, which is looked for in names and in content
    text: str
    filters: list[Filter]
    code: str | None = None  # what follows `code:` in a query for commits
    terms: tuple[Term, ...] = ()

    @property
    def asks_git(self) -> bool:
        return needs_states(self.filters)


def parse_query(typed: str, options: Options, has_folder: PathTest, file: str = "") -> Query:
    if len(typed) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The query has {len(typed):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    mode, text, filters = options.mode, typed, option_filters(options, file)
    if mode == Mode.COMMITS and not options.verbatim:
        return _parse_for_commits(text, filters, or_former(has_folder))
    terms: tuple[Term, ...] = ()
    if mode == Mode.FILES and not options.verbatim:
        text, terms = _take_ranges(text)
        has_folder = or_former(has_folder) if terms else has_folder
    elif not options.verbatim:
        text = _take_leading_filters(text, filters, has_folder, is_regex=mode in (Mode.REGEX, Mode.SMART))
        # No name looks like a filter, so here one may stand alone.
        if mode == Mode.SYMBOLS and (last := as_filter(text.strip(), has_folder, any_star=False)):
            text, filters = "", [*filters, last]
    if mode == Mode.SMART:
        mode = _guess_mode(text, has_folder)
    if mode == Mode.FILES and not options.verbatim:
        words = [(word, as_filter(word, has_folder, any_star=True)) for word in text.split(" ")]
        filters += [found for _, found in words if found]
        text = " ".join(_unescape(word, has_folder) for word, found in words if not found)
    return Query(mode, text, filters, terms=terms)


def _take_ranges(text: str) -> tuple[str, tuple[Term, ...]]:
    words = text.split(" ")
    others = (word for word in words if not is_rev_term(word))
    rest = (word[1:] if word.startswith("\\") and is_rev_term(word[1:]) else word for word in others)
    return " ".join(rest), tuple(filter(None, map(as_term, filter(is_rev_term, words))))


def or_former(has_folder: PathTest) -> PathTest:
    """Widens a test for folders to history, where any plain name may be a folder that is gone."""
    return lambda folder: has_folder(folder) or not (GLOB_SIGN.search(folder) or has_folder(f"**/{folder}"))


def _parse_for_commits(text: str, filters: list[Filter], has_folder: PathTest) -> Query:
    words, terms, code = [], [], None
    for found in TERM_OR_WORD.finditer(text):
        word = found[0]
        if word.startswith(CODE_PREFIX):
            code = text[found.start() + len(CODE_PREFIX) :]
            break
        is_bare = found[TERM_OR_WORD.groups]
        if term := as_term(word):
            terms.append(term)
        elif is_bare and "://" not in word and (typed := as_history_filter(word, has_folder)):
            filters.append(typed)
        else:
            words.append(word[1:] if word.startswith("\\") and word[1:] else word)
    return Query(Mode.COMMITS, " ".join(words), filters, code, tuple(terms))


def as_history_filter(word: str, has_folder: PathTest) -> Filter | None:
    if word.startswith("\\"):
        return None
    path = word.removeprefix("!")
    named = Filter("glob", path, path != word, len(path), is_anywhere=not path.startswith("./"))
    return as_filter(word, has_folder, any_star=False) or (named if FILE_PATH.fullmatch(path) else None)


def _take_leading_filters(text: str, filters: list[Filter], has_folder: PathTest, *, is_regex: bool) -> str:
    while True:
        word, _, rest = text.partition(" ")
        if not rest.strip():
            return text
        if found := as_filter(word, has_folder, any_star=False):
            filters.append(found)
            text = rest
            continue
        # In a regex `\*` already is a literal star.
        is_escape = word.startswith("\\") and not (is_regex and word.startswith("\\*"))
        return text[1:] if is_escape and as_filter(word[1:], has_folder, any_star=False) else text


def _unescape(word: str, has_folder: PathTest) -> str:
    return word[1:] if word.startswith("\\") and as_filter(word[1:], has_folder, any_star=True) else word


def _guess_mode(text: str, has_folder: PathTest) -> Mode:
    if not text or (" " not in text and as_filter(text, has_folder, any_star=False)):
        return Mode.FILES
    return next((mode for sign, mode in SMART_SIGNS if re.search(sign, text)), Mode.SMART)


def split_literals(text: str) -> list[str]:
    """Quotes group only where they enclose whole words, so `don't` needs no escape."""
    return ["".join(groups) for groups in QUOTED_OR_BARE.findall(text)]
