"""Decides which lines match and where. The list, the preview and printed output all use these."""

import re
import string
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise

from fff_tui.match import typos
from fff_tui.match.regex.automaton import Automaton
from fff_tui.match.regex.parser import parse_literals, parse_regex
from fff_tui.match.regex.pattern import (
    LONGEST_CHARACTER_BYTES,
    Alternation,
    Character,
    Node,
    Pattern,
    as_word,
    is_invalid,
    is_whole_word,
    walk,
)
from fff_tui.match.regex.prefilter import LinePrefilter, required_literals
from fff_tui.query.options import MAX_QUERY_CHARACTERS, Case, Mode, Options, QueryError
from fff_tui.query.parsing import split_literals
from fff_tui.repo import disk
from fff_tui.text import Span

PRINTABLE_ASCII = re.compile("[ -~]+")
SAMPLE_LINES = ("", *string.printable[:95], string.printable[:95], "zq  é\t日 09")
# The only letters beyond ASCII that are another case of one within it: the long s and the Kelvin sign.
OTHER_CASES = {"s": "\u017f", "k": "\u212a"}
LONG_BLOCK_BYTES = 4 * disk.BLOCK_BYTES  # only a very long line makes a block this large
LINES_AT_ONCE = 32
WORD_OVERLAP = 2 * LONGEST_CHARACTER_BYTES * MAX_QUERY_CHARACTERS  # room for any word with its typos


class Matcher(ABC):
    """A content query, applied as `rg --crlf` applies it. A block is whole lines of a file, as bytes."""

    pattern: Pattern
    is_approximate = False

    @abstractmethod
    def may_match(self, block: bytes) -> bool:
        """False only if no line matches."""

    @abstractmethod
    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        """The matches that begin in a stretch of a line, as far as they can be found at once."""

    @abstractmethod
    def has_whole_word(self, block: bytes) -> bool:
        """Whether some match stands as a word of its own."""

    @abstractmethod
    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        """The index and text of each line that may match, and whether it is certain to."""

    def _first_span(self, line: str) -> Span | None:
        return next(iter(self.spans(line)), None)

    @property
    def matches_every_line(self) -> bool:
        return all(self.count_lines(f"{line}\n".encode()) for line in SAMPLE_LINES)

    def matching_lines(self, block: bytes) -> Iterator[tuple[int, str, Span]]:
        """Each matching line's index in the block, its text, and its first match."""
        for index, line, _ in self._candidates(block):
            text = _decoded(line)
            if span := self._first_span(text):
                yield index, text, span

    def count_lines(self, block: bytes) -> int:
        return sum(self._confirmed(block))

    def _confirmed(self, block: bytes) -> Iterator[bool]:
        for _, line, is_certain in self._candidates(block):
            yield is_certain or self._first_span(_decoded(line)) is not None


class RegexMatcher(Matcher):
    """Matches any pattern. Rust picks out the lines; the automaton finds the columns and decides what Rust cannot."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        tree = as_word(pattern.tree) if pattern.is_word else pattern.tree
        self._prefilter = LinePrefilter(tree)
        self._automaton = Automaton(tree)

    def may_match(self, block: bytes) -> bool:
        return self._prefilter.may_match(block)

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        return self._automaton.spans(line, start, len(line) + 1 if end is None else end)

    def has_whole_word(self, block: bytes) -> bool:
        if self.pattern.is_word:
            return any(self._confirmed(block))
        # Unicode word edges slow Rust down, so they are tried only on lines that may match.
        lines = (line + b"\r\n" for _, line, _ in self._candidates(block))
        while some_lines := b"".join(islice(lines, LINES_AT_ONCE)):
            if self._as_word.has_whole_word(some_lines):
                return True
        return False

    @cached_property
    def _as_word(self) -> "RegexMatcher":
        return RegexMatcher(_pattern(self.pattern.tree, is_word=True))

    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        return self._prefilter.lines(block)

    def _first_span(self, line: str) -> Span | None:
        return self._automaton.first_span(line)


class LiteralMatcher(Matcher):
    """Matches a pattern that is nothing but its literals. This is the usual query, and it needs no regex engine."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        literals = [literal.lower() for literal in pattern.literals] if pattern.ignores_case else pattern.literals
        self._needles = [literal.encode() for literal in literals]
        other_cases = OTHER_CASES if pattern.ignores_case else {}
        self._other_cases = {
            other.encode(): letter.encode() for letter, other in other_cases.items() if letter in "".join(literals)
        }
        self._regexes = [
            "".join(f"(?:{c}|{other_cases[c]})" if c in other_cases else re.escape(c) for c in literal)
            for literal in literals
        ]
        self._flags = re.ASCII | re.IGNORECASE if pattern.ignores_case else re.ASCII
        self._any_literal = re.compile("|".join(self._regexes), self._flags)

    def may_match(self, block: bytes) -> bool:
        if len(block) <= LONG_BLOCK_BYTES:
            return any(map(self._folded(block).__contains__, self._needles))
        overlap = LONGEST_CHARACTER_BYTES * max(map(len, self._needles))
        return any(map(self.may_match, disk.chunks(block, overlap)))  # folding it whole would double the memory

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        return list(self._spans(line, start, len(line) if end is None else end))

    def has_whole_word(self, block: bytes) -> bool:
        folded = self._folded(block)
        return any(_find_word(folded, needle, 0) >= 0 for needle in self._needles)

    def count_lines(self, block: bytes) -> int:
        if len(block) > LONG_BLOCK_BYTES and not self.may_match(block):
            return 0
        folded = self._folded(block)
        if self.pattern.is_word or len(self._needles) > 1:
            return len(self._line_starts(folded))
        first = folded.find(self._needles[0])
        return 0 if first < 0 else len(self._needle_and_rest_of_line.findall(folded, first))

    @cached_property
    def _needle_and_rest_of_line(self) -> re.Pattern[bytes]:
        return re.compile(re.escape(self._needles[0]) + b"().*")  # the empty group spares `findall` its copies

    def _folded(self, block: bytes) -> bytes:
        if not self.pattern.ignores_case:
            return block
        for other, letter in self._other_cases.items():
            if other[0] in block:  # a single byte is far quicker to look for
                block = block.replace(other, letter)
        return block.lower()

    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        if len(block) > LONG_BLOCK_BYTES and not self.may_match(block):
            return
        if indexes := self._line_indexes(self._folded(block)):
            lines = disk.split_bytes(block)
            yield from ((index, lines[index], True) for index in indexes)

    def _line_indexes(self, folded: bytes) -> list[int]:
        gaps = pairwise([0, *sorted(self._line_starts(folded))])
        return list(accumulate(folded.count(b"\n", *gap) for gap in gaps))

    def _line_starts(self, folded: bytes) -> set[int]:
        find = _find_word if self.pattern.is_word else bytes.find
        starts = set()
        for needle in self._needles:
            at = 0
            while (at := find(folded, needle, at)) >= 0:
                starts.add(folded.rfind(b"\n", 0, at) + 1)
                at = folded.find(b"\n", at) + 1 or len(folded)
        return starts

    def _first_span(self, line: str) -> Span | None:
        return next(self._spans(line, 0, len(line)), None)

    def _spans(self, line: str, start: int, stop: int) -> Iterator[Span]:
        reach = stop + max(map(len, self._needles))
        while (found := self._any_literal.search(line, start, reach)) and found.start() < stop:
            span = self._word_at(line, found.start()) if self.pattern.is_word else found.span()
            if span:
                yield span
            start = span[1] if span else found.start() + 1

    def _word_at(self, line: str, start: int) -> Span | None:
        matches = (literal.match(line, start) for literal in self._each_literal)
        return next((found.span() for found in matches if found and is_whole_word(line, *found.span())), None)

    @cached_property
    def _each_literal(self) -> list[re.Pattern[str]]:
        return [re.compile(regex, self._flags) for regex in self._regexes]


class WholeNameMatcher(Matcher):
    """Drops the matches that are part of a longer name. The regexes `start` and `end` must hold at a match's ends."""

    def __init__(self, words: Matcher, start: str, end: str) -> None:
        self.pattern = words.pattern
        self._words = words
        self._start, self._end = re.compile(start), re.compile(end)

    def may_match(self, block: bytes) -> bool:
        return self._words.may_match(block)

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        spans = self._words.spans(line, start, end)
        return [span for span in spans if self._start.match(line, span[0]) and self._end.match(line, span[1])]

    def has_whole_word(self, block: bytes) -> bool:
        return any(self._confirmed(block))

    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        return ((index, line, False) for index, line, _ in self._words._candidates(block))


class ApproximateMatcher(Matcher):
    """Matches the lines that hold every word, each with a few typos at most."""

    is_approximate = True

    def __init__(self, text: str, case: Case) -> None:
        self._fold = str if case is Case.SENSITIVE else _lower_but_dotted_i
        self._words = self._fold(text).split()
        longest = max(self._words, key=len)
        tree = parse_regex(typos.prefilter_regex(longest), Case.IGNORE)
        pieces = [max(PRINTABLE_ASCII.findall(piece), key=len, default="") for _, piece in typos.pieces(longest)]
        literals = tuple(dict.fromkeys(pieces)) if all(pieces) else ()
        self.pattern = Pattern(tree, is_word=False, ignores_case=True, literals=literals)
        self._prefilter = LinePrefilter(tree)

    def may_match(self, block: bytes) -> bool:
        if len(block) <= LONG_BLOCK_BYTES:
            return self._prefilter.may_match(block)
        # A very long line is decoded whole only if it has all the words.
        return all(
            any(typos.locate(word, self._fold(_decoded(chunk))) for chunk in disk.chunks(block, WORD_OVERLAP))
            for word in self._words
        )

    def spans(self, line: str, start: int = 0, end: int | None = None) -> list[Span]:
        found = []
        for word in self._words:
            if not (span := self._locate(word, line, start, len(line) if end is None else end)):
                return []
            found.append(span)
        return sorted(found)

    def _locate(self, word: str, line: str, start: int, stop: int) -> Span | None:
        for at in range(start, stop, LONG_BLOCK_BYTES):  # lower case needs several times a text's memory
            window = line[at : min(stop, at + LONG_BLOCK_BYTES + WORD_OVERLAP)]
            if place := typos.locate(word, self._fold(window)):
                return at + place[1], at + place[2]
        return None

    def has_whole_word(self, block: bytes) -> bool:
        lines = (_decoded(line) for _, line, _ in self._candidates(block))
        return any(is_whole_word(line, *span) for line in lines for span in self.spans(line))

    def _candidates(self, block: bytes) -> Iterator[tuple[int, bytes, bool]]:
        if len(block) <= LONG_BLOCK_BYTES or self.may_match(block):
            yield from ((index, line, False) for index, line, _ in self._prefilter.lines(block))


def build_matcher(mode: Mode, text: str, options: Options) -> Matcher | None:
    """Builds the matcher for a query, or returns None if there is nothing to search for."""
    if any(map(is_invalid, text)):
        raise QueryError("The query is not valid UTF-8.")
    if not text or (mode in (Mode.ANY, Mode.FUZZY) and not text.strip()):
        return None
    if mode == Mode.FUZZY:
        return ApproximateMatcher(text, options.case)
    if mode == Mode.REGEX:
        return RegexMatcher(_pattern(parse_regex(text, options.case), is_word=options.word))
    literals = split_literals(text) if mode == Mode.ANY else [text]
    pattern = _pattern(parse_literals(literals, options.case), is_word=options.word)
    return LiteralMatcher(pattern) if all(map(PRINTABLE_ASCII.fullmatch, literals)) else RegexMatcher(pattern)


def either(one: Matcher, other: Matcher) -> Matcher:
    """Builds a matcher for the lines that one or the other matches."""
    return RegexMatcher(_pattern(Alternation((one.pattern.tree, other.pattern.tree)), is_word=one.pattern.is_word))


def _pattern(tree: Node, *, is_word: bool) -> Pattern:
    ignores_case = any(isinstance(node, Character) and node.ignores_case for node in walk(tree))
    return Pattern(tree, is_word, ignores_case, required_literals(tree))


def _find_word(block: bytes, needle: bytes, start: int) -> int:
    """Like `bytes.find`, for the needle as a whole word."""
    reach = LONGEST_CHARACTER_BYTES
    while (start := block.find(needle, start)) >= 0 and (found := _between_ascii_edges(needle).search(block, start)):
        start, end = found.span()
        before = _decoded(block[max(0, start - reach) : start].rpartition(b"\n")[2])
        if is_whole_word(before + _decoded(block[end : end + reach]), len(before), len(before)):
            return start
        start += 1
    return -1


@lru_cache(maxsize=256)
def _between_ascii_edges(needle: bytes) -> re.Pattern[bytes]:
    # With the needle ahead of the look-behind, `re` skips to it quickly.
    return re.compile(rb"%s(?<!\w.{%d})(?!\w)" % (re.escape(needle), len(needle)))


def _decoded(line: bytes) -> str:
    return line.decode(errors="surrogateescape")


def _lower_but_dotted_i(text: str) -> str:
    """Lowers all but İ: to regexes and to Git it is no case of i, and its own lower case is two characters long."""
    return "İ".join(part.lower() for part in text.split("İ"))
