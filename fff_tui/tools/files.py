"""`find_files`."""

from collections.abc import Iterable

from fff_tui.query.options import Request
from fff_tui.runtime.slicing import pause
from fff_tui.sources.search import Search
from fff_tui.tools.arguments import string
from fff_tui.tools.constraints import Constraints
from fff_tui.tools.folder import Folder
from fff_tui.tools.question import Group, Groups, Question, paths_of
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
        paths: dict[str, None] = {}  # a pasted error may name a file twice
        async for rows in search.rows():
            paths.update((row.path, None) for row in rows)
            await pause()
        self.total = len(paths)
        for path in paths:
            yield Group(path, [{"path": self.spelled(path)}])

    def fields(self, results: list[Json]) -> Json:
        return paths_of(results) | {"indexed": len(self.folder.files.paths)}

    def lines(self, results: list[Json]) -> Iterable[str]:
        return (result["path"] for result in results)
