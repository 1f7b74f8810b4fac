"""The least that a Textual app can do for a pasted query: ask the library in its own process, and paint the paths.

`row NAME` shows the engine's first match and then the rest, `all NAME` all at once, `file NAME` the best paths, and
`preview NAME` also the plain text of the first. A typed key is echoed, above any paths, with no search.
"""

import asyncio
import os
import subprocess
from itertools import islice, zip_longest

os.environ["TEXTUAL_FPS"] = "2000"

import frizbee
from rich.segment import Segment
from rich.style import Style
from textual.app import App, ComposeResult
from textual.events import Key, Paste
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.server.index import FffIndex

ROWS = 40
HALF_WIDTH = 80


class Paths(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._lines = ["> ready"]

    def show(self, paths: list[str], typed: str = "") -> None:
        self._lines = [f"> {typed}", *paths]
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return Strip([Segment("".join(self._lines[y : y + 1]).ljust(self.size.width), Style(bold=y == 1))])


class Bare(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._index = FffIndex(os.getcwd(), any_dir=False)
        self._files = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")
        self._keys = frizbee.Haystacks(self._files)
        self._list = Paths()
        self._typed = ""

    def compose(self) -> ComposeResult:
        yield self._list

    def on_key(self, event: Key) -> None:
        self._typed = self._typed + event.character if event.is_printable and event.character else ""
        self._list.show(self._files[: ROWS * bool(self._typed)], self._typed)

    async def on_paste(self, event: Paste) -> None:
        kind, name = event.text.split()
        if kind in ("file", "preview"):
            paths = self._paths_with(name)
            self._list.show(_beside_text(paths) if kind == "preview" else paths)
            return
        page = self._index.grep(name, 0, 1 if kind == "row" else ROWS, 0)
        self._list.show(page.paths)
        if page.next_offset:
            rest = await asyncio.to_thread(self._index.grep, name, page.next_offset, ROWS, 0)
            self._list.show(page.paths + rest.paths)

    def _paths_with(self, text: str) -> list[str]:
        matcher = frizbee.Matcher.from_patterns([frizbee.Pattern(text, matching="substring")])
        return [self._files[match.index] for match in matcher.match_list(self._keys)[:ROWS]]


def _beside_text(paths: list[str]) -> list[str]:
    with open(paths[0], errors="replace") as file:
        lines = [line.rstrip().expandtabs()[:HALF_WIDTH] for line in islice(file, ROWS)]
    return [f"{path:{HALF_WIDTH}}{line}" for path, line in zip_longest(paths, lines, fillvalue="")]


if __name__ == "__main__":
    Bare().run()
