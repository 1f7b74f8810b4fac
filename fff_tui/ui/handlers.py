"""What each action does. The editing ones are in `keyboard.py`, since dialogs take them too."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fff_tui.config.actions import Action
from fff_tui.model.actions import ListActions, NavigationActions, QueryActions
from fff_tui.model.picker import Picker
from fff_tui.ui.job_control import JobControl
from fff_tui.ui.keyboard import Handler
from fff_tui.ui.leads import Leads
from fff_tui.ui.panes import Panes
from fff_tui.ui.picks import Picks

if TYPE_CHECKING:
    from fff_tui.ui.menus import Menus


def build_handlers(
    picker: Picker,
    moving: ListActions,
    query: QueryActions,
    navigation: NavigationActions,
    picks: Picks,
    leads: Leads,
    panes: Panes,
    jobs: JobControl,
    menus: Callable[[], "Menus"],
) -> dict[Action, Handler]:
    """The menus are made on first use, since the first paint does not need them."""
    results, preview = panes.results, panes.preview

    def reconnect() -> None:
        picker.reconnect()
        preview.previewer.reload()

    return {
        Action.ACCEPT: picks.accept,
        Action.OPEN_AND_QUIT: picks.open_and_quit,
        Action.MARK: moving.mark,
        Action.MARK_ALL: moving.mark_all,
        Action.CLEAR_MARKS: lambda: picker.marks.keep_only([]),
        Action.QUICKFIX: picks.quickfix,
        Action.COPY: picks.copy,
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
        Action.TOGGLE_MODE: query.toggle_mode,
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
        Action.CHOOSE_CONTEXT: lambda: menus().choose_context(),
        Action.HISTORY: lambda: menus().history(),
        Action.FOLLOW: leads.follow,
        Action.USES: leads.uses,
        Action.OUTLINE: leads.outline,
        Action.LOG: leads.log,
        Action.BLAME: preview.toggle_blame,
        Action.PREVIEW_UP: lambda: preview.scroll_step(-1),
        Action.PREVIEW_DOWN: lambda: preview.scroll_step(1),
        Action.NEXT_MATCH: lambda: preview.jump(1),
        Action.PREVIOUS_MATCH: lambda: preview.jump(-1),
        Action.TOGGLE_DIFF: preview.toggle_diff,
        Action.TOGGLE_WRAP: preview.toggle_wrap,
        Action.TOGGLE_PREVIEW: panes.toggle_preview,
        Action.HELP: lambda: menus().help(),
        Action.PALETTE: lambda: menus().palette(),
        Action.RECONNECT: reconnect,
        Action.STATUS: lambda: menus().status(),
        Action.STOP: picker.stop_server,
        Action.RESCAN: reconnect,  # the official server has no other way, and a new child starts as quickly
        Action.CHOOSE_REPOSITORY: lambda: menus().choose_repository(),
        Action.CHOOSE_SERVER: lambda: menus().choose_server(),
        Action.CHOOSE_THEME: lambda: menus().choose_theme(),
        Action.CLEAR_HISTORY: lambda: menus().clear_history(),
        Action.SUSPEND: jobs.suspend,
    }
