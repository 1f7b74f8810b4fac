"""Says where `^`, `$` and word edges hold, by the rules of Rust's regex engine on bytes."""

import re
from enum import Enum, auto
from functools import lru_cache

from fff_tui.match.rust_regex import class_test

# Looking back from a stray UTF-8 continuation byte, Rust sees the character up to four bytes earlier.
# So `C` starts no word in the Latin-1 text `20°C`. These two stand in for such bytes.
STRAY_AFTER_WORD, STRAY_AFTER_OTHER = "\ud800", "\ud801"
STRAY_BYTES = re.compile("(?<=[^\ud800-\udfff])[\udc80-\udcbf]{1,3}")
LONGEST_CHARACTER_BYTES = 4


class Edge(Enum):
    """A condition on a place between two characters. The value is its spelling."""

    LINE_START = "^"  # also after a lone CR
    LINE_END = "$"
    TEXT_START = r"\A"
    TEXT_END = r"\z"
    WORD = r"\b"
    NOT_WORD = r"\B"
    WORD_START = r"\b{start}"
    WORD_END = r"\b{end}"
    NO_WORD_BEFORE = r"\b{start-half}"
    NO_WORD_AFTER = r"\b{end-half}"


class Side(Enum):
    """What lies on one side of a place."""

    NOTHING = auto()
    CARRIAGE_RETURN = auto()
    ASCII_WORD = auto()
    OTHER_WORD = auto()
    NOT_WORD = auto()
    INVALID = auto()


def mark_stray_bytes(line: str) -> str:
    """Prepares a line for `side_before`. Every character keeps its position."""

    def stand_ins(found: re.Match[str]) -> str:
        character = line[found.start() - 1]
        reach = min(len(found[0]), LONGEST_CHARACTER_BYTES - len(character.encode()))
        is_word = side_after(character) in (Side.ASCII_WORD, Side.OTHER_WORD)
        return (STRAY_AFTER_WORD if is_word else STRAY_AFTER_OTHER) * reach + found[0][reach:]

    return line if line.isascii() else STRAY_BYTES.sub(stand_ins, line)


def side_before(character: str) -> Side:
    """The character as seen from the place that follows it."""
    if character == STRAY_AFTER_WORD:
        return Side.OTHER_WORD
    return Side.NOT_WORD if character == STRAY_AFTER_OTHER else side_after(character)


@lru_cache(maxsize=4096)
def side_after(character: str) -> Side:
    """The character as seen from the place that precedes it. The empty string is the end of the line."""
    if not character:
        return Side.NOTHING
    if character == "\r":
        return Side.CARRIAGE_RETURN
    if character.isascii():
        return Side.ASCII_WORD if character.isalnum() or character == "_" else Side.NOT_WORD
    if is_invalid(character):
        return Side.INVALID
    return Side.OTHER_WORD if class_test(r"\w")(character) else Side.NOT_WORD


def is_invalid(character: str) -> bool:
    return "\ud800" <= character <= "\udfff"


def holds(edge: Edge, before: Side, after: Side, *, is_unicode: bool = True) -> bool:
    words = (Side.ASCII_WORD, Side.OTHER_WORD) if is_unicode else (Side.ASCII_WORD,)
    word_before, word_after = before in words, after in words
    # Rust takes an invalid byte for the middle of a character, where nothing may be said to be absent.
    valid_before = not (is_unicode and before is Side.INVALID)
    valid_after = not (is_unicode and after is Side.INVALID)
    match edge:
        case Edge.LINE_START:
            return before in (Side.NOTHING, Side.CARRIAGE_RETURN)
        case Edge.LINE_END:
            return after in (Side.NOTHING, Side.CARRIAGE_RETURN)
        case Edge.TEXT_START:
            return before is Side.NOTHING
        case Edge.TEXT_END:
            return after is Side.NOTHING
        case Edge.WORD:
            return word_before != word_after
        case Edge.NOT_WORD:
            return valid_before and valid_after and word_before == word_after
        case Edge.WORD_START:
            return word_after and not word_before
        case Edge.WORD_END:
            return word_before and not word_after
        case Edge.NO_WORD_BEFORE:
            return valid_before and not word_before
        case Edge.NO_WORD_AFTER:
            return valid_after and not word_after


def is_whole_word(line: str, start: int, end: int) -> bool:
    """As `rg --word-regexp` decides it."""
    before = mark_stray_bytes(line[max(0, start - LONGEST_CHARACTER_BYTES) : start])
    sides = side_before(before[-1:]), side_after(line[end : end + 1])
    return holds(Edge.NO_WORD_BEFORE, *sides) and holds(Edge.NO_WORD_AFTER, *sides)
