"""The preview pane by itself, showing whatever subject and row a test hands it."""

import asyncio
import time
from types import SimpleNamespace

from textual.app import App

from fff_tui.model.answer import Phase
from fff_tui.model.results import Results
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.listing import Listing
from fff_tui.sources.rows import Row
from fff_tui.syntax.outline import Unparsed
from fff_tui.syntax.parsers import Parsers
from fff_tui.ui.app import OWN_THEMES, PickerApp
from fff_tui.ui.preview_pane import PreviewPane

PATIENCE_SECONDS = 30


class PaneApp(App):
    CSS_PATH = PickerApp.CSS_PATH

    def __init__(self):
        super().__init__()
        self.followed = []
        self.parsers = Parsers(Tasks())
        self.picker = SimpleNamespace(
            row=None,
            results=Results(Listing()),
            phase=Phase.COMPLETE,
            is_loaded=True,
            outline_of=self.outline_of,
            ignores_space=False,
            patches_on_disk=self.patches_on_disk,
        )
        self.pane = PreviewPane(self.picker, self.followed.append, lambda: None, wrap=False)
        for own in OWN_THEMES:
            self.register_theme(own)
        self.theme = "dark"

    def compose(self):
        yield self.pane

    def on_mount(self):
        self.run_worker(self.pane.previewer.run())

    async def on_unmount(self):
        await self.parsers.close()

    async def outline_of(self, file, content=None):
        try:
            return await (self.parsers.outline_of_text(file.name, content) if content else self.parsers.outline(file))
        except Unparsed:
            return None

    async def patches_on_disk(self, fork, *, ignores_space):
        return []

    def select(self, subject, matcher=None, **row):
        self.picker.row = Row(subject.path, revision=subject.revision, **row)
        listing = Listing(
            subject=lambda _, as_diff: subject._replace(as_diff=subject.as_diff or as_diff), matcher=matcher
        )
        self.picker.results = Results(listing)
        self.pane.redraw()

    @property
    def rows(self):
        return [self.pane.render_line(y).text.rstrip() for y in range(self.pane.size.height)]

    @property
    def text(self):
        title, subtitle = self.pane.titles
        return "\n".join([title, *self.rows, subtitle])

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.005)

    async def see(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))
