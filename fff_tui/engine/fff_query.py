"""Writes a pattern as a query for FFF, in a way that avoids the faults of its query parser and its content index."""

import re

from fff_tui.match.regex import escape
from fff_tui.match.regex.pattern import (
    Alternation,
    Assertion,
    Character,
    Concatenation,
    Edge,
    Node,
    Pattern,
    Repeat,
    expanded_size,
    loosened,
)

MAX_QUERY_BYTES = 1000  # a few thousand hang the official server
BARE_WORD = re.compile(r"\w+", re.ASCII)
# The query parser rewrites what it is given, except for one word that starts with a backslash.
VERBATIM_PREFIX = r"\x00{0}"
# The index infers pairs of letters from neighbouring parts of a regex, and gets that wrong for all but
# printable ASCII. An empty group on both sides hides a part from its neighbours.
FENCE = "()"
OPAQUE_BRANCH = r"|\x00\x00"  # the index cannot describe it, and so rules nothing out
MIN_LITERAL_LETTERS = 5
# FFF refuses a regex that compiles to 10 MiB, which 200 copies of `\w` do.
MAX_CLASSES = 100
COPIES_TO_TRY = (64, 16, 4, 1)
SHORT_COUNTS = {(0, None): "*", (1, None): "+", (0, 1): "?"}
LINE_STARTS = (Edge.LINE_START, Edge.TEXT_START)
# FFF leaves a byte order mark in the text.
LEADING_LINE_START = FENCE + r"(?:^|(?u:\x{feff}))" + FENCE
# Its own word edges are ASCII. These two hold wherever the Unicode ones do, and the first also after that mark.
NO_WORD_BEFORE, NO_WORD_AFTER = Edge.NO_WORD_BEFORE.value, Edge.NO_WORD_AFTER.value


def engine_query(pattern: Pattern) -> str | None:
    """Returns a query that finds at least every matching file, or None if none fits the server's limit."""
    prefix = VERBATIM_PREFIX + ("(?Ri)" if pattern.ignores_case else "(?R-i)")
    if pattern.surroundings:
        before, after = (_fenced(side.replace(" ", escape(" "))) for side in pattern.surroundings)
        if len(query := prefix + before + _regex_for(pattern.tree) + after) <= MAX_QUERY_BYTES:
            return query
    if word := _bare_word(pattern):
        return word
    tree = _small_enough(pattern.tree)
    branches = tree.branches if isinstance(tree, Alternation) else (tree,)
    share = (MAX_QUERY_BYTES - len(prefix) - len("(?:)")) // len(branches) - len("|()")
    regexes = [_branch_regex(_parts(branch), share, is_word=pattern.is_word) for branch in branches]
    return prefix + _alternation(regexes) if all(regexes) else None


def or_word(query: str, word: str) -> str:
    """Widens a query, so that it also finds an ASCII word, in its own case."""
    if not query.startswith(VERBATIM_PREFIX):
        query = VERBATIM_PREFIX + ("(?i)" if query == query.lower() else "(?-i)") + f"({query})"
    return f"{query}|((?-i:{word}))"


def _bare_word(pattern: Pattern) -> str:
    """Returns the pattern as one plain word, if it is one. FFF finds that faster, with smart case."""
    word = "".join(part.literal or " " if isinstance(part, Character) else " " for part in _parts(pattern.tree))
    if pattern.is_word or len(word) > MAX_QUERY_BYTES or not BARE_WORD.fullmatch(word):
        return ""
    return word.lower() if pattern.ignores_case else word


def _small_enough(tree: Node) -> Node:
    for copies in COPIES_TO_TRY:
        smaller = loosened(tree, copies)
        if expanded_size(smaller, lambda leaf: isinstance(leaf, Character) and not leaf.literal) <= MAX_CLASSES:
            break
    return smaller  # with one copy of each, the limit on bytes leaves room for few classes


def _parts(branch: Node) -> list[Node]:
    return [inner for part in branch.parts for inner in _parts(part)] if isinstance(branch, Concatenation) else [branch]


def _branch_regex(parts: list[Node], room: int, *, is_word: bool) -> str:
    """Writes at most `room` bytes of a branch, from its longest literal on, which FFF finds many times faster.

    That loses no file: a line that matches the branch also matches any stretch of it.
    """
    plain = "".join("x" if isinstance(part, Character) and part.is_plain else " " for part in parts)
    longest = max(plain.split(" "), key=len)
    first = plain.index(longest) if len(longest) >= MIN_LITERAL_LETTERS else 0
    pieces = [_regex_for(part) for part in parts[first:]]
    if pieces and isinstance(leading := parts[first], Assertion) and leading.edge in LINE_STARTS:
        pieces[0] = LEADING_LINE_START
    elif is_word and first == 0:
        pieces.insert(0, NO_WORD_BEFORE)
    if is_word:
        pieces.append(NO_WORD_AFTER)
    kept = ""
    for piece in pieces:
        if len(kept) + len(piece) > room:
            break
        kept += piece
    return kept


def _regex_for(node: Node) -> str:
    match node:
        case Character(source, literal):
            return escape(literal) if node.is_plain else _fenced(source)
        case Assertion(edge) if edge in LINE_STARTS:
            return _fenced(NO_WORD_BEFORE)
        case Assertion(Edge.LINE_END | Edge.TEXT_END):
            return "$"
        case Assertion(edge, is_unicode):
            return f"(?{'u' if is_unicode else '-u'}:{edge.value})"
        case Concatenation(parts):
            return "".join(map(_regex_for, parts))
        case Alternation(branches):
            return _fenced(_alternation([_regex_for(branch) for branch in branches]))
        case Repeat(body, least, most):
            inner = _regex_for(body)
            if not isinstance(body, Concatenation):  # the fences around the repetition serve for its only part
                inner = inner.removeprefix(FENCE).removesuffix(FENCE)
            if count := SHORT_COUNTS.get((least, most)):
                return _fenced(f"({inner}){count}")
            # With a count, the index also pairs the part's end with its start.
            return _fenced(f"(?:({inner}){OPAQUE_BRANCH}){{{least},{most or ''}}}")


def _fenced(source: str) -> str:
    return f"{FENCE}{source}{FENCE}"


def _alternation(branches: list[str]) -> str:
    """Joins the branches. Capturing each keeps Rust from merging their common start, which would undo the fences."""
    return "(?:" + "|".join(f"({branch})" for branch in branches).replace(FENCE * 2, FENCE) + ")"
