"""Decides which lines match and where. The list, the preview and printed output all use these."""

import re
import string
from collections.abc import Iterator
from contextlib import suppress

from fff_tui.engine.session import MAX_QUERY_BYTES
from fff_tui.match import typos
from fff_tui.match.regex_syntax import Spelling, Translation, engine_alternation
from fff_tui.match.rust_regex import compile_test, escape
from fff_tui.query.options import Case, Mode, Options, QueryError
from fff_tui.query.parsing import split_literals
from fff_tui.repo import disk
from fff_tui.text import Span

INVALID_BYTE = re.compile("[\ud800-\udfff]")
BARE_WORD = re.compile(r"\w+", re.ASCII)
# The engine's parser passes on a word that starts with a backslash untouched.
ENGINE_PREFIX = r"\x00{0}"
WORD_START, WORD_END = r"\b{start-half}", r"\b{end-half}"
TELLING_LETTERS = 5
POSITION_SECONDS = 1.0
HIGHLIGHT_SECONDS = 0.005
SAMPLE_LINES = ("", *string.printable[:95], string.printable[:95], "zq  é\t日 09")


def _matchable(text: str) -> str:
    try:
        text.isascii() or text.encode()  # many times quicker than looking for what is seldom there
    except UnicodeEncodeError:
        return INVALID_BYTE.sub("\0", text)
    return text


class Matcher:
    """A regex in ripgrep's syntax, applied as `rg --crlf` applies it."""

    is_approximate = False

    def __init__(self, pattern: str, case: Case, *, word: bool = False) -> None:
        import regex  # slow to import, and file queries never need it

        compile_test(pattern)  # the translation relies on a valid pattern
        try:
            translation = Translation(pattern, ignore_case=case is Case.IGNORE)
            letters = translation.literals
            if ignore_case := case is Case.IGNORE or (case is Case.SMART and _lacks_capitals(letters)):
                translation = Translation(pattern, ignore_case=True)
        except RecursionError:
            raise QueryError("Invalid regex: its groups are nested too deeply") from None
        rust, python, *_ = translation.whole
        if word:
            rust, python = rf"\b{{start-half}}{rust}\b{{end-half}}", rf"(?<!\w){python}(?!\w)"
        flag = "i" * ignore_case
        self._test = compile_test(f"(?mR{flag}){rust}")
        self._finder = None
        with suppress(regex.error, RecursionError):  # the rows are still right, without highlights
            self._finder = regex.compile(f"(?V1{flag}-f){python}", cache_pattern=False)
        if BARE_WORD.fullmatch(pattern) and not word and len(pattern) <= MAX_QUERY_BYTES:
            self.engine_query: str | None = pattern.lower() if ignore_case else pattern
        else:
            self.engine_query = _engine_query(translation, word=word)

    @property
    def matches_every_line(self) -> bool:
        return all(map(self._test, SAMPLE_LINES))

    def may_match(self, block: bytes) -> bool:
        return self._test(_matchable(block.decode(errors="surrogateescape")))

    def matching_lines(self, block: bytes) -> Iterator[tuple[int, str, Span]]:
        """Each matching line's index in the block, its text, and its first match."""
        if not self.may_match(block):
            return
        lines = disk.split_lines(block)
        tested = lines if block.isascii() else map(_matchable, lines)
        for index, is_match in enumerate(map(self._test, tested)):
            if is_match and (span := self._first_span(lines[index])):
                yield index, lines[index], span

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        """The matches that begin in a stretch of a line, as far as they can be found at once."""
        found: list[Span] = []
        line = _matchable(line)
        if self._finder and self._test(line):
            with suppress(TimeoutError):
                for match in self._finder.finditer(line, start, timeout=HIGHLIGHT_SECONDS):
                    if end is not None and match.start() >= end:
                        break
                    found.append(match.span())
        return found

    def _first_span(self, line: str) -> Span | None:
        try:
            match = self._finder and self._finder.search(_matchable(line), timeout=POSITION_SECONDS, concurrent=True)
        except TimeoutError:
            self._finder = match = None  # every further line could take as long
        return match.span() if match else (0, 0)


class ApproximateMatcher(Matcher):
    """Lines that hold every word, each with a few typos at most."""

    is_approximate = True

    def __init__(self, text: str, case: Case) -> None:
        self._fold = str if case is Case.SENSITIVE else typos.lower
        self._words = self._fold(text).split()
        super().__init__(typos.sketch(max(self._words, key=len)), Case.IGNORE)

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        folded, found = self._fold(line[start:end]), []
        for word in self._words:
            if not (place := typos.locate(word, folded)):
                return []
            found.append((start + place[1], start + place[2]))
        return sorted(found)

    def _first_span(self, line: str) -> Span | None:
        return next(iter(self.spans(line)), None)


def build_matcher(mode: Mode, text: str, options: Options) -> Matcher | None:
    """None if there is nothing to search for."""
    if INVALID_BYTE.search(text):
        raise QueryError("The query is not valid UTF-8.")
    if not text or (mode in (Mode.ANY, Mode.FUZZY) and not text.strip()):
        return None
    if mode is Mode.FUZZY:
        return ApproximateMatcher(text, options.case)
    if mode is not Mode.REGEX:
        text = "|".join(map(escape, split_literals(text) if mode is Mode.ANY else [text]))
    return Matcher(text, options.case, word=options.word)


def _lacks_capitals(letters: str) -> bool:
    return bool(letters) and not any(letter.isupper() for letter in letters)


def _from_longest_literal(parts: list[Spelling]) -> list[Spelling]:
    literals = "".join("x" if part.is_plain else " " for part in parts)
    longest = max(literals.split(" "), key=len)
    return parts[literals.index(longest) :] if len(longest) >= TELLING_LETTERS else parts


def _engine_query(translation: Translation, *, word: bool) -> str | None:
    """A request for a superset of the matching files, or None if none fits the server's limit.

    What holds a match also holds a match of any stretch of it. So a long branch can be cut short, and one
    can begin at its literal part, which the engine then finds many times faster.
    """
    prefix = ENGINE_PREFIX + ("(?Ri)" if translation.ignores_case_anywhere else "(?R-i)")
    share = (MAX_QUERY_BYTES - len(prefix) - len("(?:)")) // len(translation.branches) - len("|()")
    branches = []
    for parts in translation.branches:
        kept = ""
        tail = _from_longest_literal(parts)
        # The engine's word edges are ASCII, so they hold wherever the Unicode ones do.
        start, end = [WORD_START] * (word and len(tail) == len(parts)), [WORD_END] * word
        for piece in (*start, *(part.engine for part in tail), *end):
            if len(kept) + len(piece) > share:
                break
            kept += piece
        if not kept:
            return None
        branches.append(kept)
    return prefix + engine_alternation(branches)
