"""The state behind the screen: the newest query's rows, the selection and the marks."""

import asyncio
import importlib
import posixpath
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.engine.status import State
from fff_tui.errors import UserError
from fff_tui.model.marks import Marks
from fff_tui.model.results import MAX_ROWS, Results
from fff_tui.query.options import Mode, Options
from fff_tui.sources.rows import Kind, Row
from fff_tui.text import counted
from fff_tui.workspace.watcher import Watcher
from fff_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from fff_tui.sources.search import Search

LEAST_AHEAD = 60  # rows kept loaded below the selection: more than a tall terminal shows
SUGGESTION_PAUSE_SECONDS = 0.3
SUGGESTED_ROWS = 50
WATCHED_PATHS = 100
# The first rows are painted before more are looked for, and before a file query sets the server to work.
PAINT_SECONDS = 0.02


class Request(NamedTuple):
    text: str
    options: Options
    narrow: str = ""


class Picker:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        self.workspace = workspace
        self.request = request
        self.results = Results()
        self.selected = 0
        self.marks = Marks(workspace.root.path)
        self.frecency: dict[str, float] = {}
        self.hint = ""  # shown in place of rows when nothing was searched
        self.problem = ""  # why the rows are still those of an earlier query
        self.settled = asyncio.Event()  # set while the rows answer the request
        self.caught_up = asyncio.Event()  # set while all the rows that are wanted are loaded
        self.last_change: tuple[set[str], float] | None = None
        self.on_update: Callable[[], None] = lambda: None
        self.on_disk_change: Callable[[set[str]], None] = lambda paths: None
        self.on_notice: Callable[[str], None] = lambda text: None
        self.on_crash: Callable[[BaseException], None] = lambda error: None
        self.on_screen: Callable[[], Iterable[str]] = tuple
        self.watcher = Watcher(workspace, self._watched, lambda: self.request.options.no_ignore, self._follow_disk)
        self._wanted = 0
        self._ranked_by: dict[str, float] = {}
        self._stirred = asyncio.Event()
        self._is_outdated = self._is_refreshing = False
        self._task: asyncio.Task[None] | None = None
        self._watching: asyncio.Task[None] | None = None

    @property
    def row(self) -> Row | None:
        return self.results.pick(self.selected) if self.results else None

    @property
    def chosen(self) -> list[Row]:
        """The marks, or else the selection, unless that is left over from an earlier query."""
        return self.marks.rows or ([self.row] if self.row and not self.problem else [])

    def start(self) -> None:
        self._watching = asyncio.create_task(self.watcher.run())
        self._watching.add_done_callback(self._report_crash)
        self.search(self.request)

    async def close(self) -> None:
        for task in (self._task, self._watching):
            if task:
                task.cancel()
        await self.workspace.close()

    def search(self, request: Request) -> None:
        self.request = request
        self._ranked_by = self.frecency  # a pick must not reorder the list that it was made in
        self.settled.clear()
        if request.text.strip() and request.options.mode is not Mode.FILES:
            self.workspace.session.start()
        self._restart(is_refresh=False)

    def refresh(self) -> None:
        """Searches again, and keeps the selection on its item."""
        if self._is_refreshing or not self.settled.is_set():
            self._is_outdated = True  # interrupting would starve the list under a stream of changes
            self._stirred.set()
        else:
            self._restart(is_refresh=True)

    async def stop_server(self) -> None:
        if self._task and self._needs_server:
            self._task.cancel()
            self.results.end("The server was stopped before the list was complete.")
            self.problem = "" if self.settled.is_set() else "The server was stopped before it answered."
            self._is_refreshing = False
            self.settled.set()
            self.caught_up.set()
        await self.workspace.session.stop()
        self.on_update()

    async def reconnect(self) -> None:
        await self.workspace.session.restart()
        self.workspace.forget_ignored()
        self.watcher.check_now()
        self._restart(is_refresh=self.settled.is_set() and not self.problem)

    def select(self, number: int) -> None:
        self.selected = max(0, min(number, len(self.results) - 1))
        self.want(self.selected)
        self.on_update()

    def want(self, number: int) -> None:
        """Loads the rows up to this one, and some beyond."""
        self._wanted = max(self._wanted, number + max(LEAST_AHEAD, self.request.options.page_size // 2))
        if not (self.results.done or self.problem) and len(self.results) < self._wanted:
            self.caught_up.clear()
            self._stirred.set()

    def want_all(self) -> None:
        self.want(MAX_ROWS)

    def toggle_mark(self) -> None:
        if self.row and not self.problem:
            self.marks.toggle(self.row)

    @property
    def _needs_server(self) -> bool:
        return bool(self.request.text.strip()) or not self.workspace.root.is_git

    def _restart(self, *, is_refresh: bool) -> None:
        if self._task:
            self._task.cancel()
        self._is_outdated, self._is_refreshing = False, is_refresh
        self.caught_up.clear()
        self._task = asyncio.create_task(self._run(is_refresh))
        self._task.add_done_callback(self._report_crash)

    def _report_crash(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.on_crash(error)

    async def _run(self, is_refresh: bool) -> None:
        try:
            results, hint = await self._begin(is_refresh)
        except UserError as error:
            self.problem = str(error)
            results = Results()
        else:
            await self._show_first_rows(results, hint, is_refresh)
        self._is_refreshing = False
        self.settled.set()
        if not is_refresh:
            self.on_update()
            await asyncio.sleep(PAINT_SECONDS)
            if self.request.text.strip():
                self.workspace.session.start()

        while not self._is_outdated:
            if results.done or len(results) >= self._wanted:
                self.caught_up.set()
            self.on_update()
            if not self.caught_up.is_set():
                await results.load_more()
            elif self._could_suggest(results):
                results = await self._suggest()
            else:
                self._stirred.clear()
                await self._stirred.wait()
        self._task = None
        self._restart(is_refresh=True)

    async def _begin(self, is_refresh: bool) -> tuple[Results, str]:
        session = self.workspace.session
        if not (self.request.text or self.workspace.root.is_git or session.status.state is not State.IDLE):
            return Results(), "Type to search this folder."
        search = await self._prepare(self.request.options)
        if not (search.file_matcher or search.matcher):
            return Results(search), "Type to search the contents of the files."
        if search.matcher and search.matcher.matches_every_line:
            return Results(search), "This pattern matches every line. Add something for it to look for."
        rows = self.results.rows if is_refresh else []
        listed = list(dict.fromkeys(row.path for row in rows if row.text or row.kind is not Kind.FILE))
        return Results(search, search.rows(frecency=self._ranked_by, listed_before=listed)), ""

    async def _prepare(self, options: Options) -> "Search":
        if not self.workspace.latest:
            self.workspace.begin_listing()
        if not self.results.search:
            # The matching libraries load while Git works, and not ahead of the first paint.
            await asyncio.to_thread(importlib.import_module, "fff_tui.sources.search")
        from fff_tui.sources.search import Search

        snapshot = await self.workspace.snapshot()
        return Search(self.workspace, snapshot, self.request.text, options, self.request.narrow)

    async def _show_first_rows(self, results: Results, hint: str, is_refresh: bool) -> None:
        """The earlier rows stay until there are new ones, so the list never flickers."""
        while not results.done and len(results) < (max(self._wanted, len(self.results)) if is_refresh else 1):
            await results.load_more()
        if is_refresh and self.results.is_suggestion and not results:
            return
        if is_refresh and self.row:
            await self._load_as_far_as(self.row, results)
        kept = results.find(self.row, self.results) if is_refresh and self.row else None
        if not is_refresh:
            self._wanted = self.selected = 0
        self.results, self.hint, self.problem = results, hint, ""
        self.select(self.selected if kept is None else kept)

    async def _load_as_far_as(self, row: Row, results: Results) -> None:
        """Many new files can push the selected one far down. Lines need none of this: their files keep their order."""
        snapshot, looked_at = self.workspace.latest, 0
        if row.kind is Kind.FILE and not row.text and snapshot and row.path in snapshot.files.members:
            while not results.done and all(other.path != row.path for other in results.rows[looked_at:]):
                looked_at = len(results.rows)
                await results.load_more()

    def _could_suggest(self, results: Results) -> bool:
        found_nothing = results.search is not None and results.total == 0 and not (self.hint or self.request.narrow)
        return found_nothing and self.request.options.mode is Mode.TEXT and not results.is_suggestion

    async def _suggest(self) -> Results:
        await asyncio.sleep(SUGGESTION_PAUSE_SECONDS)  # the user may be in the middle of a word
        search = await self._prepare(replace(self.request.options, mode=Mode.FUZZY, context=0))
        results = Results(search, search.rows(frecency={}))
        results.is_suggestion = True
        while not results.done and len(results) < SUGGESTED_ROWS:
            await results.load_more()
        if results or self.results.is_suggestion:
            self.results = results
            self.select(self.selected)
        return results

    def _watched(self) -> set[str]:
        paths = {*self.on_screen(), *(row.path for row in self.marks.rows[:WATCHED_PATHS])}
        if self.request.options.no_ignore and (snapshot := self.workspace.latest):
            # Neither Git nor a server reports on ignored files. A folder changes when an entry comes or goes.
            paths |= {*snapshot.ignored[:WATCHED_PATHS], *(posixpath.dirname(path) for path in paths)} - {""}
        return paths

    def _follow_disk(self, paths: set[str]) -> None:
        if paths:
            earlier, when = self.last_change or (set(), 0.0)
            self.last_change = (paths | earlier if time.monotonic() - when < 2 else paths), time.monotonic()
        if (gained := self.marks.follow(paths)) < 0:
            self.on_notice(f"Dropped {counted(-gained, 'mark')}: the line or file is no longer there.")
        elif gained:
            self.on_notice(f"Restored {counted(gained, 'mark')}: the line or file is back.")
        self.on_disk_change(paths)
        status = self.workspace.session.status
        stopped_by_user = status.state is State.STOPPED and not status.cause
        if not (self._needs_server and (stopped_by_user or status.state is State.FAILED)):
            self.refresh()
        self.on_update()
