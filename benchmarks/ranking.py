"""How often the intended file is the top row, for queries as people type them."""

import random
import re
import shutil
import string
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from benchmarks.common import milliseconds, parser_for, print_table
from benchmarks.queries import tracked_files
from fff_tui.match.path_search import PathIndex, PathSearch
from fff_tui.match.paths import FileMatcher, Scored
from fff_tui.sources.rows import FileRow, SymbolRow
from tests.support.driving import Driver

PEERS = {"fzf": ["fzf", "--filter"], "sk --typos": ["sk", "--typos", "--filter"]}
PEER_SECONDS = 3


def squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


class File(NamedTuple):
    path: str
    folder: str
    name: str
    stem: str
    words: list[str]

    @classmethod
    def at(cls, path: str) -> "File":
        *folders, name = path.split("/")
        stem = name.rpartition(".")[0] or name
        words = re.findall(r"[A-Z]+[a-z0-9]*|[a-z0-9]+", stem)
        return cls(path, folders[-1] if folders else "", name, stem, [word.lower() for word in words])


class Corpus:
    """Says whether a query singles out one file. It shares no code with the app's ranking."""

    def __init__(self, paths: list[str]) -> None:
        self.files = [File.at(path) for path in paths]
        self._names = Counter(form for f in self.files for form in {squashed(f.name), squashed(f.stem)})
        self._tails = Counter(squashed(f.folder + f.stem) for f in self.files)
        self._initials = Counter("".join(word[0] for word in f.words) for f in self.files)
        self._all_names = "".join(f"\n{squashed(f.name)}" for f in self.files)
        self._all_words = "\n" + "\n".join(
            {w for f in self.files for w in (*f.words, *map(squashed, f.path.split("/")))}
        )
        self._stems = [squashed(f.stem) for f in self.files]

    def is_one_name(self, query: str) -> bool:
        return self._names[squashed(query)] == 1

    def is_one_folder_and_stem(self, query: str) -> bool:
        return self._tails[squashed(query)] == 1 and not self._names[squashed(query)]

    def is_one_prefix(self, query: str) -> bool:
        return self._all_names.count(f"\n{squashed(query)}") == 1

    def is_one_typo(self, query: str, file: File) -> bool:
        near = process.extract(squashed(query), self._stems, scorer=OSA.distance, score_cutoff=1, limit=2)
        starting = self._all_names.count(f"\n{squashed(query)}") - squashed(file.name).startswith(squashed(query))
        return len(near) == 1 and not starting

    def is_one_abbreviation(self, query: str) -> bool:
        return self._initials[query] == 1 and f"\n{query}" not in self._all_words


def generators(corpus: Corpus, chance: random.Random) -> dict[str, Callable[[File], str | None]]:
    def when(query: str, singles_out: Callable[[str], bool]) -> str | None:
        return query if query and singles_out(query) else None

    def typo(change: Callable[[str, int], str]) -> Callable[[File], str | None]:
        def generate(file: File) -> str | None:
            stem = file.stem.lower()
            query = change(stem, chance.randrange(len(stem) - 1)) if len(squashed(stem)) >= 5 else stem
            return query if query != stem and corpus.is_one_typo(query, file) else None

        return generate

    return {
        "name": lambda f: when(f.name.lower(), corpus.is_one_name),
        "name without separators": lambda f: when(squashed(f.stem) * (len(f.words) > 1), corpus.is_one_name),
        "dropped letter": typo(lambda s, at: s[:at] + s[at + 1 :]),
        "swapped letters": typo(lambda s, at: s[:at] + s[at + 1] + s[at] + s[at + 2 :]),
        "wrong letter": typo(lambda s, at: s[:at] + chance.choice(string.ascii_lowercase) + s[at + 1 :]),
        "folder and name": lambda f: when(
            f.folder and f"{f.folder}{chance.choice(' /')}{f.stem}", corpus.is_one_folder_and_stem
        ),
        "prefix": lambda f: when(f.stem[: max(4, len(f.stem) * 2 // 3)].lower(), corpus.is_one_prefix),
        "initials": lambda f: when("".join(w[0] for w in f.words) * (len(f.words) > 2), corpus.is_one_abbreviation),
        "full path": lambda f: f.path,
    }


def top_row(command: list[str], listing: str) -> str:
    with suppress(subprocess.TimeoutExpired):  # skim now and then never ends, which counts as a miss
        done = subprocess.run(command, input=listing, capture_output=True, text=True, timeout=PEER_SECONDS)
        return done.stdout.partition("\n")[0]
    return ""


def pages_for(query: str, index: PathIndex) -> Iterator[list[Scored]]:
    return filter(None, PathSearch(FileMatcher(query), [index], passes=lambda path: True, boosts={}).pages())


def first_page(query: str, index: PathIndex) -> tuple[list[str], float]:
    """The paths of the first page, and the CPU time that it took."""
    started = time.process_time()
    page = next(pages_for(query, index), [])
    return [path for *_, path in page], time.process_time() - started


def whole_list(query: str, index: PathIndex) -> list[str]:
    return [path for *_, path in sorted(chain.from_iterable(pages_for(query, index)))]


def smart_tops(corpus: Path, queries: list[str]) -> dict[str, str]:
    """Returns Smart's top file for each query that defines nothing: such a name has two readings."""
    tops = {}
    with Driver(corpus, "bundled") as driver:
        driver.warm_up()
        for query in queries:
            driver.begin(query, "smart")
            driver.until(lambda: driver.picker.phase.is_final)
            row = driver.picker.row
            if not (type(row) is SymbolRow and row.definition.name.lower() == query.lower()):
                tops[query] = row.path if type(row) is FileRow else ""
    return tops


def print_agreement(pages: list[list[str]], lists: list[list[str]]) -> None:
    """Says how much of the first pages stays once the whole lists are sorted."""
    pairs = [(page, whole[: len(page)]) for page, whole in zip(pages, lists, strict=True)]
    same_top = sum(page[:1] == start[:1] for page, start in pairs) / len(pairs)
    same_page = sum(page == start for page, start in pairs) / len(pairs)
    print(f"The whole list starts with the first page's top row: {same_top:.1%}; with all its rows: {same_page:.1%}")


def main() -> None:
    parser = parser_for(__doc__, queries=150)
    parser.add_argument("--misses", action="store_true", help="list what the first page gets wrong")
    parser.add_argument("--all-pages", action="store_true", help="also sort all pages together, as --filter does")
    parser.add_argument("--smart", action="store_true", help="also ask Smart, and leave out the names of definitions")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    paths, chance = tracked_files(arguments.corpus), random.Random(arguments.seed)
    corpus = Corpus(paths)
    cases: list[tuple[str, str, str]] = []
    for kind, generate in generators(corpus, chance).items():
        made = ((generate(file), file.path) for file in chance.sample(corpus.files, len(paths)))
        usable = ((kind, query, path) for query, path in made if query)
        cases += [case for _, case in zip(range(arguments.queries), usable, strict=False)]

    in_smart = smart_tops(arguments.corpus, [query for _, query, _ in cases]) if arguments.smart else {}
    cases = [case for case in cases if case[1] in in_smart or not arguments.smart]
    index = PathIndex(sorted(paths))
    pages, seconds = zip(*(first_page(query, index) for _, query, _ in cases), strict=True)
    tops = {"first page": [page[0] if page else "" for page in pages]}
    if arguments.all_pages:
        lists = [whole_list(query, index) for _, query, _ in cases]
        tops["all pages"] = [whole[0] if whole else "" for whole in lists]
        print_agreement(list(pages), lists)
    if arguments.smart:
        tops["Smart"] = [in_smart[query] for _, query, _ in cases]
    listing = "\n".join(paths)
    for name, (*command, flag) in PEERS.items():
        if not arguments.no_peers and shutil.which(command[0]):
            tops[name] = [top_row([*command, f"{flag}={query}"], listing) for _, query, _ in cases]

    rows = []
    for kind in [*dict.fromkeys(kind for kind, _, _ in cases), "all"]:
        chosen = [number for number, case in enumerate(cases) if kind in (case[0], "all")]
        shares = (sum(top[number] == cases[number][2] for number in chosen) / len(chosen) for top in tops.values())
        took = milliseconds([seconds[number] for number in chosen])
        rows.append([kind, f"{len(chosen):,}", took, *(f"{share:.1%}" for share in shares)])
    print_table(["Query", "Count", "CPU to first page", *tops], rows)
    for (kind, query, path), top in zip(cases, tops["first page"], strict=True):
        if arguments.misses and in_smart.get(query, path) != path:
            print(f"{kind}: {query!r} wanted {path}, Smart has {in_smart[query] or 'no file'}")
        if arguments.misses and top != path:
            print(f"{kind}: {query!r} wanted {path}, got {top}")


if __name__ == "__main__":
    main()
