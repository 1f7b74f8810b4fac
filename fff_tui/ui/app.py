"""Puts the parts of the screen together, passes events and actions to them, and ends cleanly."""

import asyncio
import os
import traceback
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from textual import events
from textual.app import App, ComposeResult
from textual.theme import BUILTIN_THEMES, Theme

from fff_tui.config.actions import Action, OwnAction, ReaderAction
from fff_tui.errors import CANCELLED, ERROR
from fff_tui.model.actions import ListActions, NavigationActions, QueryActions
from fff_tui.model.events import FilesChanged, Notice, Outcome, Restored, Updated
from fff_tui.model.picker import Picker
from fff_tui.model.results import Anchor
from fff_tui.model.tree_actions import TreeActions
from fff_tui.model.visits import Visits
from fff_tui.open.launch import copy_with_program
from fff_tui.runtime import delays
from fff_tui.runtime.startup import end_startup, free_memory
from fff_tui.runtime.tasks import Tasks
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.keyboard import Handler, Handlers, Keyboard, Modal
from fff_tui.ui.panes import Panes
from fff_tui.ui.query_bar import QueryBar
from fff_tui.ui.row_actions import PickActions, PointerActions
from fff_tui.ui.status_line import Banner, StatusLine, key_hints
from fff_tui.ui.text_pane import TextPane
from fff_tui.ui.textual_internals import BaseApp

if TYPE_CHECKING:
    from fff_tui.model.review_actions import ReviewActions
    from fff_tui.ui.dialogs import Menus
    from fff_tui.ui.reader import Reader
    from fff_tui.ui.reader_actions import ReaderActions

PACKAGE = Path(__file__).parents[1]
# A wheel has the styles inside the package, a checkout beside it.
STYLES = next(folder for folder in (PACKAGE / "styles", PACKAGE.parent / "styles") if folder.is_dir())
BARS_HEIGHT = 3
TINY_HEIGHT = 6
LEAST_INLINE_HEIGHT = 3
OWN_THEMES = (
    Theme(
        "dark", dark=True, background="#14171f", surface="#14171f", panel="#1e2330", foreground="#d5dae5",
        primary="#7fb0f5", secondary="#c49cf2", accent="#ffc66d", success="#8fd19a", warning="#f0a868",
        error="#f47f8a",
    ),
    Theme(
        "light", dark=False, background="#fcfbf8", surface="#fcfbf8", panel="#eceae4", foreground="#272b35",
        primary="#1f5fc4", secondary="#8440b8", accent="#b4490a", success="#24773a", warning="#94600a",
        error="#c22f40",
    ),
    replace(BUILTIN_THEMES["ansi-dark"], name="terminal", secondary="ansi_magenta", accent="ansi_yellow"),
)  # fmt: skip


class PickerApp(BaseApp[Outcome], inherit_bindings=False):
    CSS_PATH = STYLES / "picker.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(
        self, picker: Picker, visits: Visits, tasks: Tasks, *, prints: bool = False, height: str | None = None
    ) -> None:
        """`height` is lines, or a percentage, for drawing below the prompt."""
        super().__init__(ansi_color=True if _is_colourless() else None)  # or NO_COLOR paints black on black
        self._picker = picker
        self._visits = visits
        self._all_tasks = tasks
        self._own_tasks = Tasks(tasks)
        self._inline_height = height
        self._anchor: Anchor | None = None
        self._leaving: asyncio.Future[None] | None = None
        self._reader: Reader | None = None  # made when it is first needed
        self._reader_actions: ReaderActions | None = None

        self._key_map = visits.settings.keymap
        self._keyboard = Keyboard(self, picker, self._key_map)
        self.pauses_after = self._keyboard.pauses_after
        self._jobs = JobControl(self, picker, self._keyboard, tasks, prints=prints, is_inline=bool(height))
        self._query_actions = QueryActions(picker)
        self._query_bar = QueryBar(self._query_actions.set_tab)
        self._panes = Panes(picker, visits.settings, partial(self._keyboard.send, Action.ACCEPT))
        self._banner = Banner(self._key_map)
        self._status_line = StatusLine(self._key_map)
        self._pointer_actions = PointerActions(picker, self._panes.preview, self._pane_in_use, self._keyboard)
        self.pick_actions = PickActions(picker, visits, self._pane_in_use, self._jobs, self._keyboard.wait)
        self.handlers = self._make_handlers(prints=prints)
        self._set_up_styles(visits.settings.theme)

    async def run_picker(self, anchor: Anchor | None = None) -> Outcome:
        """Runs the screen. `anchor` is the selection to resume."""
        self._anchor = anchor
        self._jobs.handle_signals()
        try:
            outcome = await self.run_async(inline=self._inline_height is not None)
        finally:
            await self._picker.close()
            await (self._leaving or self._visits.leave())
        return outcome or Outcome(ERROR if self.return_code else CANCELLED)

    def compose(self) -> ComposeResult:
        yield from (self._query_bar, self._panes, self._banner, self._status_line)

    def on_load(self) -> None:
        # On Python 3.12 Textual makes new tasks run at once, before their creator has stored them.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self._panes.arrange_for(self.size.width, self.size.height - BARS_HEIGHT)
        self._redraw_bars()

    def on_ready(self) -> None:
        """Starts all that can wait until after the first paint."""
        end_startup()
        self._jobs.take_over_stop_signals()
        keys = self._keyboard.serve(self.handlers, self._run_in_reader, self._current_modal)
        for job in (self._serve_events(), self._end_on_crash(), keys, *self._panes.background_jobs()):
            self._own_tasks.spawn(job)
        self.set_interval(delays.IDLE_TICK, self._tick)
        self._visits.arrive(self._picker.root)
        self._picker.start(self._anchor)

    async def on_unmount(self) -> None:
        self._own_tasks.cancel()
        await self._picker.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste):
            self._keyboard.receive(event)
        else:
            await super().on_event(event)

    def validate_theme(self, name: str) -> str:
        """Picks the terminal's own theme under NO_COLOR, since any other would still paint grey backgrounds."""
        return "terminal" if _is_colourless() else name

    def on_resize(self, event: events.Resize) -> None:
        self._query_bar.set_class(event.size.height < TINY_HEIGHT, "-tiny")

    def _make_handlers(self, *, prints: bool) -> Handlers:
        """Says what each action does. Those that edit are in `keyboard.py`, since dialogs take them too."""
        picker, results, preview = self._picker, self._panes.results, self._panes.preview
        query, picks, pointer = self._query_actions, self.pick_actions, self._pointer_actions
        moving, navigation = ListActions(picker, self._keyboard.wait), NavigationActions(picker)
        tree = TreeActions(picker, self._keyboard.wait)
        handlers: dict[Action | OwnAction, Handler] = {
            Action.READ: pointer.read,
            Action.TOGGLE_TREE: tree.toggle,
            Action.STEP_IN: pointer.step_in,
            Action.STEP_OUT: tree.step_out,
            Action.ACCEPT: picks.print if prints else picks.open,
            Action.OPEN_AND_QUIT: lambda: picks.open(then_quit=True),
            Action.MARK: moving.mark,
            Action.MARK_ALL: moving.mark_all,
            Action.CLEAR_MARKS: lambda: picker.marks.keep_only([]),
            Action.QUICKFIX: picks.quickfix,
            Action.COPY: lambda: picks.copy(self._copy),
            Action.QUIT: picks.quit,
            Action.UP: lambda: moving.move(-1),
            Action.DOWN: lambda: moving.move(1),
            Action.PAGE_UP: lambda: moving.move(results.page(-1)),
            Action.PAGE_DOWN: lambda: moving.move(results.page(1)),
            Action.PREVIOUS_FILE: lambda: moving.move_by_file(-1),
            Action.NEXT_FILE: lambda: moving.move_by_file(1),
            Action.FIRST: lambda: picker.select(0),
            Action.LAST: moving.last,
            Action.BACK: navigation.back,
            Action.FORWARD: navigation.forward,
            Action.BACK_TO_READER: navigation.back_to_reader,
            Action.TOGGLE_MODE: query.toggle_mode,
            Action.FILES_TAB: lambda: query.set_tab("Files"),
            Action.SYMBOLS_TAB: lambda: query.set_tab("Symbols"),
            Action.TEXT_TAB: lambda: query.set_tab("Text"),
            Action.COMMITS_TAB: lambda: query.set_tab("Commits"),
            Action.SMART_TAB: lambda: query.set_tab("Smart"),
            Action.ABOUT_TAB: lambda: query.set_tab("About"),
            Action.NEXT_MODE: lambda: query.next_tab(1),
            Action.PREVIOUS_MODE: lambda: query.next_tab(-1),
            Action.NEXT_MATCHING: query.next_matching,
            Action.NARROW_TO_FILE: navigation.narrow_to_file,
            Action.NARROW: lambda: picker.fields.toggle_narrow(),
            Action.NARROW_TO_FOLDER: query.narrow_to_folder,
            Action.NARROW_TO_CWD: query.narrow_to_cwd,
            Action.TOGGLE_CASE: query.next_case,
            Action.TOGGLE_WORD: query.toggle_word,
            Action.TOGGLE_IGNORED: query.toggle_ignored,
            Action.TOGGLE_VERBATIM: query.toggle_verbatim,
            Action.NEXT_OUTPUT: query.next_output,
            Action.CHOOSE_CONTEXT: lambda: self._menus.choose_context(),
            Action.HISTORY: lambda: self._menus.history(),
            Action.FOLLOW: pointer.follow,
            Action.USES: pointer.uses,
            Action.USES_OF_CALLER: pointer.uses_of_caller,
            Action.IMPLEMENTATIONS: pointer.implementations,
            Action.OUTLINE: pointer.outline,
            Action.LOG: pointer.log,
            Action.BLAME: preview.toggle_blame,
            Action.TICK: self._tick_file,
            Action.TOGGLE_WHITESPACE: self._toggle_whitespace,
            Action.CHOOSE_REVIEW: lambda: self._menus.choose_review(self._review),
            Action.CHOOSE_BASE: lambda: self._menus.choose_base(self._review),
            Action.COMPARE: lambda: self._review.compare_marked(),
            Action.PREVIEW_UP: lambda: preview.scroll_step(-1),
            Action.PREVIEW_DOWN: lambda: preview.scroll_step(1),
            Action.NEXT_MATCH: lambda: pointer.jump(1),
            Action.PREVIOUS_MATCH: lambda: pointer.jump(-1),
            Action.TOGGLE_DIFF: preview.toggle_diff,
            Action.TOGGLE_WRAP: preview.toggle_wrap,
            Action.TOGGLE_PREVIEW: self._panes.toggle_preview,
            Action.HELP: lambda: self._menus.help(),
            Action.PALETTE: lambda: self._menus.palette(),
            Action.RECONNECT: self._reconnect,
            Action.STATUS: lambda: self._menus.status(),
            Action.STOP: picker.stop_server,
            Action.RESCAN: self._reconnect,  # the official server has no other way, and a new child starts as quickly
            Action.CHOOSE_REPOSITORY: lambda: self._menus.choose_repository(),
            Action.CHOOSE_SERVER: lambda: self._menus.choose_server(),
            Action.CHOOSE_THEME: lambda: self._menus.choose_theme(),
            Action.CLEAR_HISTORY: lambda: self._menus.clear_history(),
            Action.SUSPEND: self._jobs.suspend,
        }
        for name, action in self._visits.settings.actions.items():
            handlers[OwnAction(name)] = partial(picks.run_command, action)
        return handlers

    @cached_property
    def _menus(self) -> "Menus":
        from fff_tui.ui.dialogs import Menus  # the first paint does not need it

        return Menus(self, self._picker, self._visits, self._keyboard, self._query_actions)

    @cached_property
    def _review(self) -> "ReviewActions":
        from fff_tui.model.review_actions import ReviewActions

        return ReviewActions(self._picker, self._keyboard.wait)

    async def _tick_file(self) -> None:
        await self._review.tick()
        self._visits.show_warning()

    def _toggle_whitespace(self) -> None:
        picker = self._picker
        picker.ignores_space = not picker.ignores_space
        picker.notify(f"Diffs now {'ignore' if picker.ignores_space else 'show'} changes of whitespace.")

    def _current_modal(self) -> Modal | None:
        if self.screen.is_modal and isinstance(self.screen, Modal):  # testing for a protocol is slow
            return self.screen
        if self._picker.page:
            return self._reader.prompt if self._reader else None
        return self._pointer_actions if self._panes.preview.has_labels else None

    def _pane_in_use(self) -> TextPane:
        return self._reader.pane if self._reader and self._picker.page else self._panes.preview

    def _make_reader(self) -> "ReaderActions":
        from fff_tui.ui.reader import Reader
        from fff_tui.ui.reader_actions import ReaderActions

        reader = self._reader = Reader(self._picker, self._key_map, self._keyboard, self._panes.preview.previewer)
        reader.pane.wants_sides = self._visits.settings.side_by_side
        self._panes.screen.mount(reader, after=self._panes)
        self._own_tasks.spawn(reader.pane.previewer.run())
        return ReaderActions(self._picker, reader, self._keyboard, self._key_map, self._copy, self.handlers)

    def _show_list_or_reader(self) -> None:
        is_reading = self._picker.page is not None
        if is_reading and not self._reader_actions:
            self._reader_actions = self._make_reader()
        if self._reader and self._panes.display == is_reading:
            self._query_bar.display = self._panes.display = not is_reading
            self._reader.display = is_reading
            self._panes.results.stop_waiting()  # a hidden list does not learn that its search has ended

    async def _run_in_reader(self, action: ReaderAction) -> None:
        self._show_list_or_reader()
        assert self._reader_actions
        await self._reader_actions.run(action)

    def _copy(self, text: str) -> None:
        self.copy_to_clipboard(os.fsencode(text).decode(errors="replace"))
        self._all_tasks.spawn(asyncio.to_thread(copy_with_program, text))

    def _reconnect(self) -> None:
        self._picker.reconnect()
        self._pane_in_use().previewer.reload()

    async def _serve_events(self) -> NoReturn:
        while True:
            match await self._picker.next_event():
                case Updated():
                    self._redraw()
                case Notice() as notice:
                    self._banner.flash(notice, self._picker.page)
                    self._redraw()
                case FilesChanged() as change:
                    self._panes.apply_changes(change)
                    if self._reader:
                        self._reader.apply_changes(change)
                case Restored(scroll):
                    self._panes.restore(scroll)
                case Outcome() as outcome:
                    await self._finish(outcome)

    async def _end_on_crash(self) -> None:
        error = await self._all_tasks.crash()
        await self._finish(Outcome(ERROR, message="an internal error:\n" + "".join(traceback.format_exception(error))))

    async def _finish(self, outcome: Outcome) -> None:
        self._leaving = asyncio.ensure_future(self._visits.leave())  # while the terminal is restored
        await self._jobs.take_terminal_back()
        self.exit(outcome)
        self._own_tasks.cancel()

    def _redraw(self) -> None:
        picker = self._picker
        if not picker.is_ending:
            self._show_list_or_reader()
            if not picker.page:
                self._panes.redraw()
            if self._reader:
                self._reader.redraw()
            self._redraw_bars()
            problem = picker.problem or picker.results.shortfall
            self._banner.show(problem, picker.health, self._keyboard.progress, picker.page)
            self.paint_now()
            self._panes.fit_list()  # a new width repaints both panes, so the rows go first

    def _redraw_bars(self) -> None:
        picker = self._picker
        self._query_bar.show(picker.request, picker.fields, picker.listing, picker.jumps)
        self._status_line.show(picker.health, picker.root, key_hints(picker, self._key_map, self._panes))

    def _tick(self) -> None:
        self._redraw_bars()
        free_memory(is_idle=self._picker.idle_seconds > delays.IDLE_TICK / 2)

    def _set_up_styles(self, theme: str) -> None:
        for own in OWN_THEMES:
            self.register_theme(own)
        if self.validate_theme(theme) == "terminal":
            self.theme = "terminal"
        else:  # assigning would have every style sheet parsed twice before the first paint
            self.set_reactive(App.theme, theme)
            self.stylesheet.set_variables(self.get_css_variables())
        if height := self._inline_height:
            rules = f"height: {height.replace('%', 'vh')}; min-height: {LEAST_INLINE_HEIGHT};"
            self.stylesheet.add_source(f"Screen {{ {rules} }}")


def _is_colourless() -> bool:
    return bool(os.environ.get("NO_COLOR"))
