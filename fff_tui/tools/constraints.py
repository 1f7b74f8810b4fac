"""Reads the words with which FFF's queries choose files, as the picker's filters."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fff_tui.query.filters import Filter, as_filter, escape_glob, path_test
from fff_tui.query.options import Options
from fff_tui.runtime.tasks import select
from fff_tui.tools.folder import Folder

GIT_KINDS = ("git", "branch")
EXCLUDED_TEXT = re.compile(r"![\w./-]*\w[\w./-]*")  # unlike `!=`
LIKE_A_GLOB = re.compile(r"(?!.*\.\*)(?=.*\*)(?=.*[./])[\w*/{},.-]+")  # unlike the regex `a.*b`
ESCAPE = re.compile(r"(?<!\S)\\(?=[!/])")
LIKE_A_FILE = re.compile(r"[./]")


class Constraints:
    """Collects a call's constraints. Paths count from the folder and are tested here; Git's states, by the sources."""

    def __init__(self, folder: Folder) -> None:
        self.words: list[str] = []  # as they were typed
        self._folder = folder
        self._filters: list[Filter] = []

    @property
    def typed(self) -> str:
        """What goes before the text of a query."""
        return "".join(f"{each} " for each in self._filters if each.kind in GIT_KINDS)

    @property
    def in_words(self) -> str:
        return f" in {' '.join(self.words)}" if self.words else ""

    async def narrow(self, options: Options) -> Options:
        if not (filters := [each for each in self._filters if each.kind not in GIT_KINDS]):
            return options
        passing = await select(path_test(filters, {}), self._folder.files.paths)
        return replace(options, only=frozenset(self._folder.prefix + path for path in passing))

    def take_from_ends(self, query: str) -> str:
        """Returns the pattern between the constraints, as it was typed. A backslash keeps a word in it."""
        while True:
            first, _, rest = query.partition(" ")
            if not (rest.strip() and self._take(first, self._before_pattern)):
                break
            query = rest.lstrip(" ")
        while True:
            rest, _, last = query.rpartition(" ")
            if not (rest.strip() and self._take(last, self._beside_pattern)):
                return ESCAPE.sub("", query)
            query = rest.rstrip(" ")

    def take_from_anywhere(self, query: str) -> str:
        """Returns a file query without its constraints. There, `!word` is the source's own operator."""
        read = partial(self._plain, any_star=True)
        return " ".join(word for word in query.split(" ") if not self._take(word, read))

    def take_all(self, constraints: str) -> None:
        for word in constraints.split():
            self._take(word.rstrip(","), lambda word: self._before_pattern(word) or _glob(word))

    def _take(self, word: str, read: Callable[[str], Filter | None]) -> bool:
        if not (word and (found := read(word))):
            return False
        self.words.append(word)
        self._filters.append(found)
        if found.pattern == "git:modified":  # for FFF, a new file is a modified one
            self._filters.append(found._replace(pattern="git:untracked"))
        return True

    def _plain(self, word: str, *, any_star: bool = False) -> Filter | None:
        has_folder = self._folder.files.has_folder
        word = re.sub(r"^(!?)status:", r"\1git:", word)
        if (slashed := re.fullmatch(r"(!?)/([^/]+)/?", word)) and has_folder(slashed[2]):
            word = f"{slashed[1]}{slashed[2]}/"
        return as_filter(word, has_folder, any_star=any_star)

    def _before_pattern(self, word: str) -> Filter | None:
        return self._beside_pattern(word) or self._file(word)

    def _beside_pattern(self, word: str) -> Filter | None:
        if found := self._plain(word):
            return found
        if EXCLUDED_TEXT.fullmatch(word):
            return Filter("glob", f"**/*{word[1:].removeprefix('./').strip('/')}*", excludes=True)
        if LIKE_A_GLOB.fullmatch(word.removeprefix("!")):
            glob = _glob(word)
            if glob.excludes or any(map(path_test([glob], {}), self._folder.files.paths)):
                return glob
        return None

    def _file(self, word: str) -> Filter | None:
        """Returns a filter for the file of that path, or else for those whose paths end so."""
        if not LIKE_A_FILE.search(word):
            return None
        if path := self._folder.file_named(word):
            return Filter("glob", f"/{escape_glob(path)}")
        tail = f"/{word}"
        is_known = any(path.endswith(tail) for path in self._folder.files.paths)
        return Filter("glob", f"**{escape_glob(tail)}") if is_known else None


def _glob(word: str) -> Filter:
    return Filter("glob", word.removeprefix("!"), excludes=word.startswith("!"))
