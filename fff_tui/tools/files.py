"""`find_files`."""

from collections.abc import Iterable

from fff_tui.match.path_scoring import PathForms
from fff_tui.match.paths import FileMatcher
from fff_tui.query.options import Request
from fff_tui.query.places import from_root
from fff_tui.runtime.slicing import pause
from fff_tui.sources.rows import Kind, Row
from fff_tui.sources.search import Search
from fff_tui.tools.arguments import string
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.folder import Folder
from fff_tui.tools.question import Group, Groups, Question, flags, paths_of
from fff_tui.tools.schemas import Json


class FindFiles(Question):
    def __init__(self, folder: Folder, arguments: Json) -> None:
        super().__init__(folder)
        self._query = string(arguments, "query")

    async def request(self) -> Request:
        constraints = Constraints(self.folder)
        text = constraints.take_from_anywhere(self._query)
        self.read_as = f"fuzzy path `{text}`" if text.strip() else "all files"
        if constraints.words:
            self.read_as += f" in {' '.join(constraints.words)}"
        return Request(constraints.typed + text, await constraints.narrow(self.folder.options))

    async def groups(self, search: Search) -> Groups:
        matcher = FileMatcher(from_root(search.inquiry.parse().text.strip(), self.folder.project.root.path))
        has_exact = False
        paths: dict[str, None] = {}  # a pasted error may name a file twice
        async for rows in search.rows():
            paths.update((row.path, None) for row in rows)
            has_exact = has_exact or any(_holds_words(row, matcher) for row in rows)
            await pause()
        self.total = len(paths)
        for path in paths:
            yield Group(path, [{"path": self.spelled(path)} | flags(is_approximate=not has_exact)])

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"indexed": len(self.folder.files.paths)}

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (result["path"] for result in results)


def _holds_words(row: Row, matcher: FileMatcher) -> bool:
    """As they were typed, apart from case, accents and separators."""
    if row.kind is not Kind.FILE:  # the query names a place in it
        return True
    path = PathForms(row.path, keep_case=False).squashed
    return all(any(term.squashed in path for term in choice) for choice in matcher.required)
