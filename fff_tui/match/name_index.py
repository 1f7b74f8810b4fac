from collections.abc import Iterator, Sequence  # ALIAS

from fff_tui.match.path_search import Pass, PathIndex  # ALIAS
from fff_tui.match.paths import FileMatcher  # ALIAS


class NameIndex(PathIndex):  # ALIAS
    def __init__(self, paths: Sequence[str], base: PathIndex | None = None) -> None:  # ALIAS
        super().__init__([*paths, *(base.paths if base else ())])  # ALIAS
        self.size = len(self.paths)  # ALIAS

    def possible(self, matcher: FileMatcher) -> Iterator[Sequence[str]]:  # ALIAS
        return self.propose(matcher, Pass.FUZZY)  # ALIAS
