"""Composes the panes, routes events, and ends cleanly."""

import asyncio
import sys
from collections.abc import Coroutine
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, ComposeResult
from textual.driver import Driver
from textual.screen import Screen

from fff_tui.model.outcome import CANCELLED, ERROR, Outcome
from fff_tui.model.picker import Picker, Request
from fff_tui.runtime.startup import end_startup, use_pause
from fff_tui.ui import wording
from fff_tui.ui.actions import Actions
from fff_tui.ui.banner import Banner
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.keyboard import Keyboard
from fff_tui.ui.panes import Panes
from fff_tui.ui.picks import Picks
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.query_bar import QueryBar
from fff_tui.ui.result_list import ResultList
from fff_tui.ui.setup import Setup
from fff_tui.ui.status_line import StatusLine
from fff_tui.ui.themes import OWN_THEMES, is_colourless, usable_theme
from fff_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from fff_tui.ui.menus import Menus

PACKAGE = Path(__file__).parents[1]
# A wheel has the styles inside the package, a checkout beside it.
STYLES = next(folder for folder in (PACKAGE / "styles", PACKAGE.parent / "styles") if folder.is_dir())
CLOCK_SECONDS = 5
BARS_HEIGHT = 3
TINY_HEIGHT = 6
LEAST_INLINE_HEIGHT = 3


class PickerApp(App[Outcome], inherit_bindings=False):
    CSS_PATH = STYLES / "picker.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(self, workspace: Workspace, setup: Setup) -> None:
        super().__init__(ansi_color=True if is_colourless() else None)  # or NO_COLOR paints black on black
        self.setup = setup
        self.keymap = setup.settings.keymap
        self.picker = Picker(workspace, Request(setup.query, setup.options_for(setup.settings)))
        self.actions, self.picks, self.keyboard = Actions(self), Picks(self), Keyboard(self)
        self.jobs = JobControl(self)
        self.query_bar = QueryBar(self.picker)
        self.results = ResultList(self.picker, self.keymap)
        self.preview = PreviewPane(self.picker, wrap=setup.settings.wrap)
        self.panes = Panes(self.results, self.preview, arrangement=setup.settings.layout)
        self.banner = Banner()
        self.status_line = StatusLine(self.picker, self.keymap)
        self.is_ending = False
        self._tasks: set[asyncio.Task[Any]] = set()
        for theme in OWN_THEMES:
            self.register_theme(theme)
        self._start_with_theme(usable_theme(setup.settings.theme))

    @cached_property
    def menus(self) -> "Menus":
        from fff_tui.ui.menus import Menus  # not needed for the first paint

        return Menus(self)

    async def run_picker(self) -> Outcome:
        self.jobs.handle_signals()
        try:
            outcome = await self.run_async(inline=self.setup.height is not None)
        finally:
            await self.picker.close()
        return outcome or Outcome(ERROR if self.return_code else CANCELLED)

    def compose(self) -> ComposeResult:
        yield from (self.query_bar, self.panes, self.banner, self.status_line)

    def on_load(self) -> None:
        # On Python 3.12 Textual makes new tasks run at once, before their creator has stored them.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.fit_inline(self.screen)
        self.panes.arrange_for(self.size.width, self.size.height - BARS_HEIGHT)
        self.status_line.redraw()
        if self.setup.notice:
            self.flash(self.setup.notice)

    def on_ready(self) -> None:
        """Everything that can wait for the first paint does."""
        end_startup()
        self.jobs.take_over_stop_signals()
        self.spawn(self.keyboard.serve())
        self.spawn(self.preview.previewer.run())
        self.set_interval(CLOCK_SECONDS, self._tick)
        self.adopt(self.picker)

    async def on_unmount(self) -> None:
        self.is_ending = True
        for task in self._tasks:
            task.cancel()
        await self.picker.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste):
            self.keyboard.receive(event)
        else:
            await super().on_event(event)

    def on_resize(self, event: events.Resize) -> None:
        self.query_bar.set_class(event.size.height < TINY_HEIGHT, "-tiny")

    def on_query_bar_mode_clicked(self, message: QueryBar.ModeClicked) -> None:
        self.actions.set_mode(message.mode)
        self.redraw()

    def on_result_list_double_clicked(self) -> None:
        self.keyboard.send("accept")

    def adopt(self, picker: Picker) -> None:
        self.picker = self.query_bar.picker = self.results.picker = picker
        self.preview.picker = self.status_line.picker = picker
        picker.on_update = picker.workspace.session.on_status = self.redraw
        picker.on_disk_change = self._follow_disk
        picker.on_screen = self.results.paths_in_view
        picker.on_notice = self.flash
        picker.on_crash = self._crash
        history, root = self.setup.history, picker.workspace.root.path
        picker.frecency = history.frecency(root)
        picker.start()
        self.spawn(self._record_visit(root))
        self.redraw()

    def redraw(self) -> None:
        if not self.is_ending:
            for pane in (self.query_bar, self.results, self.preview, self.status_line):
                pane.redraw()
            self.banner.redraw(wording.problem(self.picker, self.keymap))

    def flash(self, text: str, *, is_error: bool = False) -> None:
        self.set_timer(self.banner.flash(text, is_error=is_error) + 0.05, self.redraw)
        self.redraw()

    def fit_inline(self, screen: Screen[Any]) -> None:
        if self.is_inline and (height := self.setup.height):
            screen.styles.height = height.replace("%", "vh") if "%" in height else int(height)
            screen.styles.min_height = LEAST_INLINE_HEIGHT

    def spawn(self, job: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._end_task)

    def finish(self, outcome: Outcome) -> None:
        if not self.is_ending:
            self.is_ending = True
            self.spawn(self._exit_after_editor(outcome))

    def _start_with_theme(self, name: str) -> None:
        if name == "terminal":
            self.theme = name
        else:  # assigning would have every style sheet parsed twice before the first paint
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())

    async def _exit_after_editor(self, outcome: Outcome) -> None:
        await self.jobs.take_terminal_back()
        self.exit(outcome)

    async def _record_visit(self, root: Path) -> None:
        await asyncio.to_thread(self.setup.history.record, root)
        if self.setup.history.warning:
            self.flash(self.setup.history.warning, is_error=True)

    def _tick(self) -> None:
        self.status_line.redraw()
        if self.keyboard.is_resting:
            use_pause()

    def _follow_disk(self, paths: set[str]) -> None:
        if (row := self.picker.row) and (row.path in paths or self.preview.as_diff):
            self.preview.previewer.reload()

    def _end_task(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._crash(error)

    def _crash(self, error: BaseException) -> None:
        import traceback

        self.finish(Outcome(ERROR, message="an internal error:\n" + "".join(traceback.format_exception(error))))

    def _build_driver(self, headless: bool, inline: bool, mouse: bool, size: tuple[int, int] | None) -> Driver:
        if headless or sys.platform == "win32":
            return super()._build_driver(headless, inline, mouse, size)
        from fff_tui.ui.textual_internals import build_driver

        self._driver = build_driver(self, inline=inline, mouse=mouse, size=size)
        return self._driver
