"""The protocol by which parsing changes the order of a list of lines. By itself, it changes nothing."""

from collections.abc import Callable, Collection

from fff_tui.sources.content.file_order import Rank
from fff_tui.sources.rows import Row


class Emphasis:
    leading: Row | None = None  # the definition whose file comes first
    unmatched: Row | None = None  # the same, where it is listed although its line does not match
    reads_other_files = False  # than those that match

    def look_ahead(self, paths: Collection[str], on_found: Callable[[], None]) -> None:
        """Is told of files with a whole-word match as they are counted."""

    async def settle(self, ranked: list[Rank], changed: Collection[str]) -> None:
        """Is given every file that matches, and those that have changed since the last call."""

    def cancel(self) -> None:
        """Ends what `look_ahead` began."""

    def reorder(self, ranked: list[Rank]) -> list[str]:
        return [rank.path for rank in ranked]

    def affects(self, path: str) -> bool:
        return False

    def arrange(self, path: str, rows: list[Row]) -> list[Row]:
        """Is given all the rows of a file that it affects."""
        return rows
