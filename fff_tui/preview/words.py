"""Finds the words that differ between removed lines and the added lines that replace them."""

import re
from itertools import accumulate

from rapidfuzz.distance import Indel

from fff_tui.text import Span

TOKEN = re.compile(r"\w+|\s+|.")
COMPARED_COLUMNS = 2000
LOOKAHEAD_LINES = 12
LEAST_LIKENESS = 0.5  # below it, a line is new rather than edited, and marks would only be noise


def changed_words(removed: list[str], added: list[str]) -> tuple[dict[int, list[Span]], dict[int, list[Span]]]:
    """For each side, the spans by the index of their line."""
    old_marks, new_marks = {}, {}
    old_words, new_words = ([_words(line) for line in side] for side in (removed, added))
    unpaired = 0
    for old, words in enumerate(old_words):
        candidates = range(unpaired, min(len(added), unpaired + LOOKAHEAD_LINES))
        likeness = {new: Indel.normalized_similarity(words, new_words[new]) for new in candidates}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if words and best is not None and likeness[best] >= LEAST_LIKENESS:
            old_marks[old], new_marks[best] = _differences(removed[old], added[best])
            unpaired = best + 1
    return old_marks, new_marks


def _words(line: str) -> list[str]:
    return [token for token in _tokens(line) if not token.isspace()]


def _tokens(line: str) -> list[str]:
    return TOKEN.findall(line[:COMPARED_COLUMNS])


def _differences(old: str, new: str) -> tuple[list[Span], list[Span]]:
    old_tokens, new_tokens = _tokens(old), _tokens(new)
    edits = Indel.opcodes(old_tokens, new_tokens)
    deleted = [(edit.src_start, edit.src_end) for edit in edits if edit.tag == "delete"]
    inserted = [(edit.dest_start, edit.dest_end) for edit in edits if edit.tag == "insert"]
    return _spans(old, old_tokens, deleted), _spans(new, new_tokens, inserted)


def _spans(line: str, tokens: list[str], ranges: list[Span]) -> list[Span]:
    """Marks with only space between them are joined."""
    edges = [0, *accumulate(map(len, tokens))]
    spans: list[Span] = []
    for first, last in ranges:
        is_joined = spans and not line[spans[-1][1] : edges[first]].strip()
        spans.append((spans.pop()[0] if is_joined else edges[first], edges[last]))
    return spans
