"""Finds what a line was before the commit that last changed it: edited, reformatted, or moved from another file.

Lines are compared as runs of words, so it does not matter where a formatter broke them, or which quotes it chose.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from fff_tui.errors import UserError
from fff_tui.preview.diff import MAX_FILE_PATCH_BYTES, Comparison
from fff_tui.repo import differences, git, revisions
from fff_tui.repo.blame import LineOrigin
from fff_tui.repo.git import GitReader
from fff_tui.repo.patches import FilePatch

WORD = re.compile(rb"[\w\x80-\xff]+")
TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")
COMPARED_BYTES = 2000  # of a line
CONTEXT_WORDS = 60  # on either side, which tell a line from its twins
LEAST_LETTERS = 20  # of a run that moved within its file, as for `git blame -M`
LEAST_LETTERS_ACROSS_FILES = 40  # and for `-C`
LEAST_LIKENESS = 0.5
NEIGHBOURS = 3  # lines on either side, which show where an edited line was moved from
NEARBY = 200  # lines on either side that an edit is sought among


class EarlierLine(NamedTuple):
    revision: str
    path: str  # from the root
    line: int


class _Line(NamedTuple):
    number: int
    text: bytes


class _Hunk(NamedTuple):
    old_path: str
    removed: list[_Line]
    added: list[_Line]


class _Found(NamedTuple):
    hunk: _Hunk
    at: int  # among its removed lines


def line_before(reader: GitReader, root: Path, path: str, line: int, origin: LineOrigin | None) -> EarlierLine | None:
    """Takes a line and its blame, which is None for an uncommitted one. Returns None if that change wrote the line."""
    if not origin:
        top, inner = git.owner(root, path)
        commit, parents = "", list(filter(None, [revisions.head(top)]))
        if not git.index_entry(top, inner).files:
            return None
    elif origin.may_be_older:
        raise UserError(f"This shallow clone ends at {origin.commit.short_hash}, so what came before is unknown.")
    else:
        commit, path, line = origin.commit.hash, origin.path, line + origin.shift
        top, inner = revisions.owner_at(root, commit, path)
        parents = revisions.commit_details(reader, top, commit).parents
    for parent in parents:
        if found := _old_place(Comparison(reader, top, parent, commit, inner, is_text=True), line):
            return EarlierLine(parent, path.removesuffix(inner) + found[0], found[1])
    return None


def _old_place(comparison: Comparison, number: int) -> tuple[str, int] | None:
    patch = comparison.patch(context=0)
    hunks = list(_hunks(patch.files))
    places = ((hunk, at) for hunk in hunks for at, line in enumerate(hunk.added) if line.number == number)
    if place := next(places, None):
        found = _find(comparison, hunks, *place)
        return (found.hunk.old_path, found.hunk.removed[found.at].number) if found else None
    if patch.cut_at:
        raise UserError("This file's change is too large to tell what the line was before.")
    # The diff keeps a line that blame does not, as it may with another `diff.algorithm`.
    changes = [hunk for file in patch.files for hunk in file.hunks()]
    old_path = next((file.old_path for file in patch.files if file.old_path), comparison.path)
    return old_path, differences.old_lines(changes, number).start


def _find(comparison: Comparison, hunks: list[_Hunk], own: _Hunk, at: int) -> _Found | None:
    if (found := _same_words(own, at, hunks)) and found.hunk is own:
        return found

    everything = Comparison(comparison.reader, comparison.top, comparison.old, comparison.new)
    patch = everything.patch(context=0, limit=MAX_FILE_PATCH_BYTES)
    nearby = range(max(0, at - NEIGHBOURS), min(len(own.added), at + NEIGHBOURS + 1))
    telling = {max(words, key=len) for each in nearby if (words := _words(own.added[each].text))}
    others = (file for file in patch.files if file.path != comparison.path)
    hunks += _hunks(file for file in others if any(word in file.body for word in telling))
    if found := _same_words(own, at, hunks) or _edited(own, at, _Found(own, at * len(own.removed) // len(own.added))):
        return found
    for neighbour in sorted(nearby, key=lambda each: abs(each - at))[1:]:
        source = _same_words(own, neighbour, hunks)
        if source and _is_punctuation_of(own.added[at].text, source.hunk.removed[source.at].text):
            return source
        if source and (found := _edited(own, at, source._replace(at=source.at + at - neighbour))):
            return found
    if len(own.removed) == len(own.added):  # it took that line's place
        return _Found(own, at)
    if patch.cut_at:
        raise UserError("The line is new in this file. Its commit is too large to tell whether it was moved there.")
    return None


def _hunks(files: Iterable[FilePatch]) -> Iterator[_Hunk]:
    for file in files:
        for is_header, group in groupby(file.lines(), lambda line: line[0] == b"@"):
            if not is_header:
                lines = list(group)
                yield _Hunk(
                    file.old_path or file.path,
                    [_Line(old_number, text) for sign, text, _, old_number in lines if sign == b"-"],
                    [_Line(number, text) for sign, text, number, _ in lines if sign == b"+"],
                )


def _same_words(own: _Hunk, at: int, hunks: list[_Hunk]) -> _Found | None:
    """Finds the line's words in the same order among those removed. Of several places, the longest run wins."""
    if not (words := _words(own.added[at].text)):
        return None
    before = _words_of(own.added[max(0, at - CONTEXT_WORDS) : at])[::-1][:CONTEXT_WORDS]
    after = _words_of(own.added[at + 1 : at + 1 + CONTEXT_WORDS])[:CONTEXT_WORDS]
    longest, best = max(words, key=len), None
    for hunk in hunks:
        if not any(longest in line.text for line in hunk.removed):
            continue
        owners = [index for index, line in enumerate(hunk.removed) for _ in _words(line.text)]
        old = _words_of(hunk.removed)
        for start in (start for start, word in enumerate(old) if word == words[0]):
            end = start + len(words)
            if old[start:end] != words:
                continue
            first = start - _shared_count(before, old[max(0, start - CONTEXT_WORDS) : start][::-1])
            stop = end + _shared_count(after, old[end : end + CONTEXT_WORDS])
            letters = sum(map(len, old[first:stop]))
            # The run holds all the words of the lines that the match is on.
            is_whole = owners[first - 1 : first] != [owners[start]] and owners[stop : stop + 1] != [owners[end - 1]]
            least = LEAST_LETTERS if hunk.old_path == own.old_path else LEAST_LETTERS_ACROSS_FILES
            if letters >= least or (hunk is own and is_whole):
                rank = letters, hunk is own, -abs(hunk.removed[owners[start]].number - own.added[at].number)
                if not best or rank > best[0]:
                    best = rank, _Found(hunk, owners[start])
    return best[1] if best else None


def _edited(own: _Hunk, at: int, near: _Found) -> _Found | None:
    """Finds the removed line that is most like this one, unless another added line is more like it still."""
    removed, text = near.hunk.removed, own.added[at].text
    indexes = range(max(0, near.at - NEARBY), min(len(removed), near.at + NEARBY))
    best = max(indexes, key=lambda each: (_likeness(text, removed[each].text), -abs(each - near.at)), default=None)
    if best is None or (likeness := _likeness(text, removed[best].text)) < LEAST_LIKENESS:
        return None
    rivals = own.added[max(0, at - NEARBY) : at + NEARBY]
    is_beaten = any(_likeness(rival.text, removed[best].text) > likeness for rival in rivals)
    return None if is_beaten else _Found(near.hunk, best)


def _likeness(one: bytes, other: bytes) -> float:
    return Indel.normalized_similarity(TOKEN.findall(one[:COMPARED_BYTES]), TOKEN.findall(other[:COMPARED_BYTES]))


def _is_punctuation_of(text: bytes, longer: bytes) -> bool:
    """Tells whether a line is only a bracket or the like that a formatter took from a longer one."""
    signs = set(TOKEN.findall(text[:COMPARED_BYTES])) - {b","}
    return bool(signs) and not _words(text) and signs <= set(TOKEN.findall(longer[:COMPARED_BYTES]))


def _shared_count(one: list[bytes], other: list[bytes]) -> int:
    """Counts the words with which both begin."""
    differing = (at for at, (word, twin) in enumerate(zip(one, other, strict=False)) if word != twin)
    return next(differing, min(len(one), len(other)))


def _words(text: bytes) -> list[bytes]:
    return WORD.findall(text[:COMPARED_BYTES])


def _words_of(lines: list[_Line]) -> list[bytes]:
    return [word for line in lines for word in _words(line.text)]
