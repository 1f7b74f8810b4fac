"""The least that a Textual app can do for a pasted query: ask the library in its own process, and paint the paths.

`row NAME` shows the engine's first match and then the rest, `all NAME` all at once, and `file NAME` the best paths.
"""

import asyncio
import os
import subprocess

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


class Paths(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._paths = ["> ready"]

    def show(self, paths: list[str]) -> None:
        self._paths = [">", *paths]
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return Strip([Segment("".join(self._paths[y : y + 1]).ljust(self.size.width), Style(bold=y == 1))])


class Bare(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._index = FffIndex(os.getcwd(), any_dir=False)
        self._files = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")
        self._keys = frizbee.Haystacks(self._files)
        self._list = Paths()

    def compose(self) -> ComposeResult:
        yield self._list

    def on_key(self, _: Key) -> None:
        self._list.show([])

    async def on_paste(self, event: Paste) -> None:
        kind, name = event.text.split()
        if kind == "file":
            matcher = frizbee.Matcher.from_patterns([frizbee.Pattern(name, matching="substring")])
            self._list.show([self._files[match.index] for match in matcher.match_list(self._keys)[:ROWS]])
            return
        page = self._index.grep(name, 0, 1 if kind == "row" else ROWS, 0)
        self._list.show(page.paths)
        if page.next_offset:
            rest = await asyncio.to_thread(self._index.grep, name, page.next_offset, ROWS, 0)
            self._list.show(page.paths + rest.paths)


if __name__ == "__main__":
    Bare().run()
