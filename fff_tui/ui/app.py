"""Puts the parts of the screen together, passes events to them, and ends cleanly."""

import asyncio
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from textual import events
from textual.app import App, ComposeResult

from fff_tui.config.actions import Action
from fff_tui.errors import CANCELLED, ERROR
from fff_tui.model.actions import ListActions, NavigationActions, QueryActions
from fff_tui.model.events import FilesChanged, Notice, Outcome, Restored, Updated
from fff_tui.model.picker import Picker
from fff_tui.model.results import Anchor
from fff_tui.model.visits import Visits
from fff_tui.runtime.startup import end_startup, use_pause
from fff_tui.runtime.tasks import Tasks
from fff_tui.ui import wording
from fff_tui.ui.banner import Banner
from fff_tui.ui.handlers import build_handlers
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.keyboard import Keyboard, Overlay, stroke_of
from fff_tui.ui.leads import Leads
from fff_tui.ui.panes import Panes, fit_inline
from fff_tui.ui.picks import Picks
from fff_tui.ui.preview_pane import PreviewPane
from fff_tui.ui.query_bar import QueryBar
from fff_tui.ui.result_list import ResultList
from fff_tui.ui.status_line import StatusLine
from fff_tui.ui.strokes import Strokes, may_hand_over
from fff_tui.ui.textual_internals import BaseApp
from fff_tui.ui.themes import OWN_THEMES, is_colourless, usable_theme

if TYPE_CHECKING:
    from fff_tui.open.private_copy import PrivateCopies
    from fff_tui.ui.menus import Menus

PACKAGE = Path(__file__).parents[1]
# A wheel has the styles inside the package, a checkout beside it.
STYLES = next(folder for folder in (PACKAGE / "styles", PACKAGE.parent / "styles") if folder.is_dir())
CLOCK_SECONDS = 5
QUIET_SECONDS = 3
BARS_HEIGHT = 3
TINY_HEIGHT = 6


class PickerApp(BaseApp[Outcome], inherit_bindings=False):
    CSS_PATH = [STYLES / "picker.tcss", STYLES / "preview.tcss"]  # noqa: RUF012
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(
        self,
        picker: Picker,
        visits: Visits,
        tasks: Tasks,
        copies: "Callable[[], PrivateCopies]",
        *,
        prints: bool = False,
        height: str | None = None,
    ) -> None:
        """`height` is lines, or a percentage, for drawing below the prompt."""
        super().__init__(ansi_color=True if is_colourless() else None)  # or NO_COLOR paints black on black
        self._picker = picker
        self._visits = visits
        self._all_tasks = tasks
        self._inline_height = height
        self._anchor: Anchor | None = None
        self._key_map = keymap = visits.settings.keymap
        self._own_tasks = Tasks(tasks)
        self._strokes = strokes = Strokes(picker, self)
        self._jobs = JobControl(self, picker, strokes, prints=prints)
        self._remembering: asyncio.Future[None] | None = None
        moving, query, navigation = ListActions(picker, strokes.wait), QueryActions(picker), NavigationActions(picker)

        self._query_bar = QueryBar(picker, query.set_tab)
        results = ResultList(picker, keymap, picker.outline_of, lambda: strokes.send(Action.ACCEPT))
        preview = PreviewPane(
            picker,
            wrap=visits.settings.wrap,
            outline_of=picker.outline_of,
            on_name=lambda name: navigation.follow(*name),
        )
        self._panes = Panes(results, preview, visits.settings.layout)
        self._leads = Leads(picker, navigation, preview, strokes)
        self._banner = Banner()
        self._status_line = StatusLine(
            picker, keymap, lambda: wording.Sight(results.marks_in_view, preview.has_labels, preview.shows_blame)
        )

        @cache
        def menus() -> "Menus":
            from fff_tui.ui.menus import Menus

            return Menus(self, picker, visits, query, navigation, strokes, height)

        picks = Picks(
            picker,
            visits,
            tasks,
            copies,
            preview,
            self._leads.open_row,
            self._jobs,
            strokes,
            self.copy_to_clipboard,
            prints=prints,
            is_inline=bool(height),
        )
        self.handlers = build_handlers(
            picker, moving, query, navigation, picks, self._leads, self._panes, self._jobs, menus
        )
        self._keyboard = Keyboard(picker, strokes, self.handlers, picks.run_own, self._overlay)
        for theme in OWN_THEMES:
            self.register_theme(theme)
        self._start_with_theme(usable_theme(visits.settings.theme))

    async def run_picker(self, anchor: Anchor | None = None) -> Outcome:
        """Runs the screen. `anchor` is the selection to resume."""
        self._anchor = anchor
        self._jobs.handle_signals()
        try:
            outcome = await self.run_async(inline=self._inline_height is not None)
        finally:
            await self._picker.close()
            await (self._remembering or self._visits.leave())
        return outcome or Outcome(ERROR if self.return_code else CANCELLED)

    def compose(self) -> ComposeResult:
        yield from (self._query_bar, self._panes, self._banner, self._status_line)

    def on_load(self) -> None:
        # On Python 3.12 Textual makes new tasks run at once, before their creator has stored them.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        fit_inline(self.screen, self._inline_height)
        self._panes.arrange_for(self.size.width, self.size.height - BARS_HEIGHT)
        self._status_line.redraw()

    def on_ready(self) -> None:
        """Everything that can wait for the first paint does."""
        end_startup()
        self._jobs.take_over_stop_signals()
        details = self._panes.preview.previewer.run(), self._panes.results.details.run()
        for job in (self._serve_events(), self._end_on_crash(), self._keyboard.serve(), *details):
            self._own_tasks.spawn(job)
        self.set_interval(CLOCK_SECONDS, self._tick)
        self._visits.arrive(self._picker.root)
        self._picker.start(self._anchor)

    async def on_unmount(self) -> None:
        self._own_tasks.cancel()
        await self._picker.close()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste):
            await super().on_event(event)
        elif (stroke := stroke_of(event, self._key_map)) is not None:
            self._strokes.send_typed(stroke)

    def pauses_after(self, key: events.Key) -> bool:
        return may_hand_over(stroke_of(key, self._key_map))

    def on_resize(self, event: events.Resize) -> None:
        self._query_bar.set_class(event.size.height < TINY_HEIGHT, "-tiny")

    async def _serve_events(self) -> NoReturn:
        while True:
            match await self._picker.next_event():
                case Updated():
                    self._redraw()
                case Notice(text, is_error):
                    self.set_timer(self._banner.flash(text, is_error=is_error), self._redraw)
                    self._redraw()
                case FilesChanged(paths, is_in_git):
                    self._panes.preview.follow(paths, is_in_git=is_in_git)
                    self._panes.results.details.forget(paths)
                case Restored(scroll):
                    self._panes.results.restore(scroll)
                    if scroll.preview:
                        self._panes.preview.restore(scroll.preview)
                case Outcome() as outcome:
                    await self._finish(outcome)

    async def _end_on_crash(self) -> None:
        error = await self._all_tasks.crash()
        await self._finish(Outcome(ERROR, message="an internal error:\n" + "".join(traceback.format_exception(error))))

    async def _finish(self, outcome: Outcome) -> None:
        self._remembering = asyncio.ensure_future(self._visits.leave())  # while the terminal is restored
        await self._jobs.take_terminal_back()
        self.exit(outcome)
        self._own_tasks.cancel()

    def _redraw(self) -> None:
        if not self._picker.is_ending:
            for part in (self._query_bar, self._panes.results, self._panes.preview, self._status_line):
                part.redraw()
            self._banner.redraw(wording.problem(self._picker, self._key_map), self._strokes.progress)

    def _overlay(self) -> Overlay | None:
        if isinstance(self.screen, Overlay):
            return self.screen
        return self._leads if self._panes.preview.has_labels else None

    def _start_with_theme(self, name: str) -> None:
        if name == "terminal":
            self.theme = name
        else:  # assigning would have every style sheet parsed twice before the first paint
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())

    def _tick(self) -> None:
        self._status_line.redraw()
        if self._picker.idle_seconds > QUIET_SECONDS:
            use_pause()
