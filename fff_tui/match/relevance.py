"""Scores how well a path, a file and its definitions fit a description. The weights are in `weights.py`."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from fff_tui.match import typos, weights
from fff_tui.match.weights import Signals
from fff_tui.match.words import STOP_WORDS, Word, stems_in

USUAL_FILE_CHARACTERS = 8000
USUAL_DEFINITION_LINES = 30
STRETCH_LINES = 3
NAMED_BY_FOLDER = frozenset({"mod", "index", "__init__", "lib"})
NAME = re.compile(r"\w+")


class Part(NamedTuple):
    """A definition, as far as it matters here. Lines count from 1."""

    name: str
    container: str
    first_line: int  # that of its doc comment, if this stands above it
    heading_end: int  # the last line of its signature and its doc comment
    last_line: int
    worth: float  # of its kind


class Fit(NamedTuple):
    signals: Signals
    coverage: float  # the share of the description that is there


def saturated(count: float, relative_size: float) -> float:
    """Rises from 0 towards 1 with the count, more slowly in a text that is longer than usual, as in BM25."""
    return count / (count + (1 + relative_size) / 2)


class Description:
    """The words, each with its share of the whole. A rare word has the larger share."""

    def __init__(self, text: str, words: Sequence[Word], holders: Sequence[int], file_count: int) -> None:
        """`holders` says how many of the files hold each word."""
        rarities = [
            math.sqrt(math.log(1 + (max(0, file_count - count) + 0.5) / (count + 0.5)) if count else weights.ABSENT)
            for count in holders
        ]
        self.shares = {word: rarity / sum(rarities) for word, rarity in zip(words, rarities, strict=True)}
        names = NAME.findall(text)  # a plain word in a sentence is not meant as a name
        self._names = {name for name in names if len(names) == 1 or len(stems_in(name)) > 1 or name[0].isupper()}
        self._name_weight = weights.NAME_ALONE if len(names) == 1 else weights.NAME_AS_TYPED

    def mean(self, worth: Callable[[Word], float]) -> float:
        return sum(share * worth(word) for word, share in self.shares.items())

    def path_signals(self, path: str) -> Signals:
        name, folders = _stems_of_path(path)
        in_name = self.mean(lambda word: word.worth_in(name))
        in_folders = self.mean(lambda word: 0 if word.worth_in(name) else word.worth_in(folders))
        # A name with other words in it is most often about something else. The subject tends to come first.
        said = self._share_said(name) ** 2 if in_name else 0
        first = next(iter(self.shares)).worth_in(name)
        return {
            "file name": said * (weights.IN_FILE_NAME * math.sqrt(in_name) + weights.FIRST_IN_FILE_NAME * first),
            "folder": weights.IN_FOLDER * in_folders,
        }

    def rough_score(self, path: str, lowered: str) -> float:
        """Scores a file by counts alone, to say whether it is worth parsing."""
        in_file = self.mean(lambda word: _in_file(word.count_in(lowered), len(lowered)))
        return in_file + sum(self.path_signals(path).values())

    def name_signals(self, name: str, worth: float) -> Signals:
        stems = stems_in(name)
        if not (in_name := self.mean(lambda word: word.worth_in(stems))):
            return {}
        return {
            "whole name": weights.WHOLE_NAME * worth * self._share_said(stems) * math.sqrt(in_name),
            "name as typed": self._name_weight * worth * in_name * (name in self._names),
        }

    def _share_said(self, stems: tuple[str, ...]) -> float:
        """Returns the share of a name's parts that the description has."""
        telling = [part for part in stems if len(part) > 1 and part not in STOP_WORDS] or stems
        return sum(any(word.worth_in((part,)) for word in self.shares) for part in telling) / len(telling)


@lru_cache(maxsize=2000)
def _stems_of_path(path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns those of the file's name and of its folders. `index.js` and the like take their folder's name."""
    folder, _, name = typos.composed(path).rpartition("/")
    name = name.lstrip(".").partition(".")[0]
    return stems_in(folder.rpartition("/")[2] if folder and name in NAMED_BY_FOLDER else name), stems_in(folder)


def _in_file(count: float, characters: int) -> float:
    return saturated(count / weights.USUAL_COUNT, characters / USUAL_FILE_CHARACTERS)


class FileWords:
    """Where a description's words are in one file."""

    def __init__(self, description: Description, path: str, text: str) -> None:
        self._description = description
        self._path = path
        self._length = len(text)
        self._lines: dict[Word, list[int]] = {}  # sorted, with one entry for each occurrence
        self._worths: dict[Word, list[float]] = {}  # of the same
        lowered = typos.lower(text)
        for word in description.shares:
            lines, worths, line, counted_to = [], [], 1, 0
            for start, _, worth in sorted(word.occurrences(text, lowered)):
                line, counted_to = line + text.count("\n", counted_to, start), start
                lines.append(line)
                worths.append(worth)
            self._lines[word], self._worths[word] = lines, worths

    def signals(self) -> Signals:
        """Returns those of the file as a whole."""

        def in_file(word: Word) -> float:
            worths = self._worths[word]
            return max((each * _in_file(worths.count(each), self._length) for each in set(worths)), default=0)

        own = {"words in the file": weights.IN_FILE * self._description.mean(in_file)}
        return own | self._description.path_signals(self._path)

    def fit_of(self, part: Part) -> Fit:
        name, container = stems_in(part.name), stems_in(part.container)
        size = (part.last_line - part.first_line + 1) / USUAL_DEFINITION_LINES
        score = coverage = 0.0
        for word, share in self._description.shares.items():
            body = self._between(word, part.first_line, part.last_line)
            in_name, in_container, in_body = word.worth_in(name), word.worth_in(container), max(body, default=0)
            in_heading = max(self._between(word, part.first_line, part.heading_end), default=0) if body else 0
            # Each place closes some of the gap that the others leave, so no one word makes up for another.
            gap = (1 - weights.IN_NAME * in_name) * (1 - weights.IN_CONTAINER * in_container)
            gap *= (1 - weights.IN_HEADING * in_heading) * (1 - weights.IN_BODY * in_body * saturated(sum(body), size))
            score += share * (1 - gap)
            coverage += share * max(in_name, in_container, in_body, self._in_path(word))
        signals = {"words in the definition": part.worth * score}
        return Fit(signals | self._description.name_signals(part.name, part.worth), coverage)

    def has_words(self, first_line: int, last_line: int) -> bool:
        return any(self._between(word, first_line, last_line) for word in self._lines)

    def best_stretch(self) -> tuple[int, Fit]:
        """Returns the line near which most of the description is."""
        by_line: defaultdict[int, dict[Word, float]] = defaultdict(dict)
        for word, lines in self._lines.items():
            for line, worth in zip(lines, self._worths[word], strict=True):
                by_line[line][word] = max(worth, by_line[line].get(word, 0))

        def among(lines: Iterable[int]) -> Callable[[Word], float]:
            found = [by_line[line] for line in lines if line in by_line]
            return lambda word: max((each.get(word, 0) for each in found), default=0)

        def near(line: int) -> Callable[[Word], float]:
            return among(range(line - STRETCH_LINES // 2, line + STRETCH_LINES // 2 + 1))

        mean = self._description.mean
        best = max(sorted(by_line), key=lambda line: mean(near(line)) + mean(among([line])), default=1)
        in_stretch = near(best)
        coverage = mean(lambda word: max(in_stretch(word), self._in_path(word)))
        return best, Fit({"words close together": weights.IN_STRETCH * mean(in_stretch)}, coverage)

    def _between(self, word: Word, first_line: int, last_line: int) -> list[float]:
        lines = self._lines[word]
        return self._worths[word][bisect_left(lines, first_line) : bisect_right(lines, last_line)]

    def _in_path(self, word: Word) -> float:
        return word.worth_in(stems_in(self._path))
