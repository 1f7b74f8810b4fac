"""The state behind the screen: the query, its rows, the selection and the marks. The screen asks only this."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fff_tui.engine.status import Status
from fff_tui.errors import UserError
from fff_tui.model.answer import Advice, Answer, Phase
from fff_tui.model.events import Event, Events, FilesChanged, Notice, Restored
from fff_tui.model.jump_list import Bookmark, JumpList, Page, Scroll, Step
from fff_tui.model.line_editor import QueryFields
from fff_tui.model.marks import Marks
from fff_tui.model.results import LEAST_AHEAD, MAX_ROWS, Anchor, Results, Selection
from fff_tui.model.resume import Resumable
from fff_tui.preview.loading import Subject
from fff_tui.query.options import Options, Request
from fff_tui.repo.snapshot import folders_above
from fff_tui.runtime import delays
from fff_tui.runtime.tasks import preload
from fff_tui.sources.listing import Listing, SearchContext
from fff_tui.sources.project import Project
from fff_tui.sources.rows import GroupRow, Row
from fff_tui.syntax.outline import Outline, Unparsed
from fff_tui.text import counted

if TYPE_CHECKING:
    from fff_tui.repo.patches import FilePatch

WATCHED_MARKS = 100
LOOKED_AT_SECONDS = 1  # a query whose rows stayed this long is remembered
ONE_BURST_SECONDS = 2  # changes this close together are counted as one

# Is given a condition and a line of progress to show meanwhile. False if the user gave up.
Wait = Callable[[Callable[[], bool], Callable[[], str]], Awaitable[bool]]


class RecentChange(NamedTuple):
    paths: set[str]
    time: float


class Health(NamedTuple):
    """How the server and the watcher are doing."""

    status: Status
    server_notice: str
    watcher_problem: str
    file_count: int | None
    last_change: RecentChange | None  # since the server's last fault


class Picker:
    def __init__(self, project: Project, request: Request, events: Events) -> None:
        self.project = project
        self.request = request
        self.fields = QueryFields(request.text, request.narrow)
        self.marks = self._new_marks()
        self.jumps = JumpList()
        self.page: Page | None = None  # what the reader shows, while it covers the list
        self.folds: dict[str, bool] = {}  # whether a folder of the tree is open, where the user has chosen
        self.scroll = Scroll()
        self.ignores_space = False  # in diffs
        self.left_queries: list[Request] = []  # those worth remembering, until the history takes them
        self.frecency: dict[str, float] = {}
        self._events = events
        self._selection = Selection()
        self._last_change: RecentChange | None = None
        self._asked = Bookmark(request)
        self._answer: Answer | None = None
        self._covered: Bookmark | None = None  # the list that is still there under the reader
        self._in_view: list[str] = []
        self._updated = asyncio.Event()

    # The list

    @property
    def options(self) -> Options:
        return self.request.options

    @property
    def phase(self) -> Phase:
        return self._answer.phase if self._answer else Phase.SEARCHING

    @property
    def problem(self) -> str:
        """Why the rows are still those of an earlier query."""
        return self._answer.problem if self._answer else ""

    @property
    def results(self) -> Results:
        return self._selection.results

    @property
    def listing(self) -> Listing:
        return self.results.listing

    @property
    def activity(self) -> str:
        """How far a slow search has got, if it says."""
        return self._answer.activity if self._answer else ""

    @property
    def advice(self) -> list[Advice]:
        return self._answer.advice if self._answer and self.phase is Phase.COMPLETE else []

    @property
    def is_loaded(self) -> bool:
        """Whether the list is final, and all the rows that are wanted are there."""
        return self.phase is Phase.FAILED or (self.phase is Phase.COMPLETE and self._selection.is_loaded)

    @property
    def is_top_final(self) -> bool:
        has_top = self.phase is Phase.SETTLING and (self.listing.settled > 0 or self.listing.has_likely_top)
        return self.phase.is_final or (has_top and self.project.workspace.age <= delays.MAX_AGE)

    @property
    def may_become_smart(self) -> bool:
        return bool(self._answer and self._answer.may_become_smart)

    @property
    def seconds_shown(self) -> float:
        """For how long the rows on screen have answered the query."""
        if not self._answer or self.phase is Phase.SEARCHING:
            return 0.0
        return self.project.clock.now() - self._answer.shown_at

    def change(self, **options: Any) -> None:
        """Searches for what is typed now, with these options, unless that is what the list answers."""
        before, narrow = self.request, self.fields.narrow
        request = before.in_mode(options.get("mode", before.options.mode)).with_options(**options)
        request = request._replace(text=self.fields.main.text, narrow=narrow.text if narrow else "")
        if request.is_about_name and (request.text != before.text or {"case", "word"} & options.keys()):
            request = request._replace(question=None)  # it is no longer the name that was followed
        if _kind_and_scope(request) != _kind_and_scope(before):
            self.jumps.leave(self.bookmark)
        if request != before:
            self.folds = {folder: True for folder, is_open in self.folds.items() if is_open}  # or they hide matches
            # A tree that is cleared at a stroke shows the row among its neighbours.
            is_cleared = request.is_tree and not request.text and len(before.text) > 1
            self._ask(Bookmark(request, Anchor(self.row, 0) if is_cleared and self.row else None))

    def jump(self, request: Request, anchor: Anchor | None = None, *, found: Listing | None = None) -> None:
        """Goes to another list, from which `back` returns. `found` is its final listing, if that is known."""
        self.jumps.leave(self.here())
        self.restore(Bookmark(request, anchor), found)

    def restore(self, step: Step, found: Listing | None = None) -> None:
        """Shows a list or a page, and leaves the trail as it is."""
        self.page = step if isinstance(step, Page) else None
        if self.page:
            self.hold()
        if isinstance(step, Bookmark) and step is not self._covered:
            self.fields = QueryFields(step.request.text, step.request.narrow)
            self._ask(step, found)
            if step.scroll:
                self.post(Restored(step.scroll))
        self.look_at(self._in_view)
        self.update()

    def search(self, request: Request) -> None:
        self.restore(Bookmark(request))

    def fold(self, folder: str, *, is_open: bool) -> None:
        self.folds[folder] = is_open
        if self._answer:
            self._answer.list_again()

    # The reader

    def read(self, page: Page) -> None:
        """Goes to a page, from which `back` returns."""
        self.jumps.leave(self.here())
        self.restore(page)

    @property
    def reviewed_page(self) -> Page | None:
        """The reader's page, if it shows a changed file and the list of a review led straight to it."""
        page, last = self.page, self.jumps.earlier[-1] if self.jumps.earlier else None
        is_from_row = page and isinstance(last, Bookmark) and last.anchor and last.anchor.row.file == page.row.file
        return page if page and page.row.change and is_from_row else None

    def turn_to(self, page: Page) -> None:
        """Puts the page of the row that is now selected in the place of the one that the list led to."""
        self.jumps.earlier[-1] = self._covered = self.bookmark
        self.jumps.later = []
        self.restore(page)

    def uncover(self) -> None:
        """Asks again for the list that led to the page, if another has taken its place behind the reader."""
        if isinstance(last := self.jumps.earlier[-1], Bookmark) and last is not self._covered:
            self.fields = QueryFields(last.request.text, last.request.narrow)
            self._ask(last)
            self._covered = last

    def here(self) -> Step:
        """Returns the present place, as a step of the trail."""
        if self.page:
            return self.page
        self._covered = self.bookmark
        return self._covered

    def subject_of(self, row: Row) -> Subject | None:
        return self.page.subject if self.page else self.listing.subject(row, False)

    def context_for(self, request: Request) -> SearchContext:
        # The frecency is the one of now: a pick must not reorder the list that it was made in.
        return SearchContext(self.project, request, self.frecency, self.folds)

    # The selection and the marks

    @property
    def row(self) -> Row | None:
        return self._selection.row

    @property
    def number(self) -> int:
        """The selected row's place among those that can be picked."""
        return self._selection.number

    @property
    def is_held(self) -> bool:
        return self._selection.is_held

    @property
    def chosen(self) -> list[Row]:
        """What is being read, or the marks, or else the selection, unless that is left over from an earlier query."""
        if self.page:
            return [self.page.row]
        row = None if self.problem or isinstance(self.row, GroupRow) else self.row
        return self.marks.rows or ([row] if row else [])

    @property
    def bookmark(self) -> Bookmark:
        if self.phase in (Phase.SEARCHING, Phase.FAILED):  # the selection on screen is still another list's
            return self._asked
        return Bookmark(self.request, self._selection.anchor(), replace(self.scroll))

    def hold(self) -> None:
        """Keeps the rows in their present order."""
        self._selection.is_held = True

    def select(self, number: int) -> None:
        self.hold()
        self._selection.move_to(number)
        self.want(self.number)

    def want(self, number: int = MAX_ROWS) -> None:
        """Loads the rows up to this one, and some beyond."""
        self._selection.want(number)
        if self._answer:
            self._answer.wake()
        self.update()

    async def load_all(self, wait: Wait) -> list[Row]:
        """Returns every match, or none if the user gives up first."""
        self.hold()
        self.want()
        if not await wait(lambda: self.is_loaded, lambda: f"Collecting {len(self.results):,} rows…") or self.problem:
            return []
        if self.results.shortfall:
            raise UserError(f"The list is incomplete, so nothing was done. {self.results.shortfall}")
        if tree := self.listing.tree:  # those in closed folders too
            return await tree.files()
        return [row for row in self.results.rows if row.is_pickable and not isinstance(row, GroupRow)]

    def resume(self, saved: Resumable) -> None:
        """Brings back what was saved besides the list: the open folders, the trail, the reader and the marks."""
        self.folds |= dict.fromkeys(saved.open_folders, True)
        if saved.earlier or saved.later:
            self.jumps.earlier += saved.earlier
            self.jumps.later = list(saved.later)
            self.page = saved.page
        self.marks.add(saved.marks, saved.surroundings)
        if saved.unsaved_marks:
            self.notify(f"Only the first {len(saved.marks):,} marks were kept, not {saved.unsaved_marks:,} more.")

    # The project

    @property
    def root(self) -> Path:
        return self.project.root.path

    @property
    def git_states(self) -> Mapping[str, str]:
        return self.project.workspace.latest.states if self.project.workspace.latest else {}

    @property
    def health(self) -> Health:
        session, snapshot, change = self.project.engine.session, self.project.workspace.latest, self._last_change
        return Health(
            session.status,
            session.server.notice if session.server else "",
            self.project.watcher.problem,
            len(snapshot.files.paths) if snapshot else None,
            change if change and change.time > session.faulted_at else None,
        )

    @property
    def idle_seconds(self) -> float:
        return self.project.clock.now() - self.project.clock.last_activity

    def note_key(self) -> None:
        self.project.clock.note_activity()

    def look_at(self, paths: list[str]) -> None:
        """Says which files are on screen, so that a change in them shows at once."""
        self._in_view = paths
        being_read = [self.page.row.path] if self.page else []
        self.project.watcher.in_view = [*paths, *self.marks.paths_to_watch(WATCHED_MARKS), *being_read]

    def look_for_changes(self) -> None:
        self.project.watcher.hint()

    async def outline_of(self, file: Path, content: bytes | None = None) -> Outline | None:
        """Outlines a file on disk, or another version of it."""
        await preload(_import_parsers)
        parsers = self.project.parsers
        try:
            return await (parsers.outline(file) if content is None else parsers.outline_of_text(file.name, content))
        except Unparsed:
            return None

    async def patches_on_disk(self, fork: str, *, ignores_space: bool) -> "list[FilePatch]":
        return await self.project.reviews.patches(fork, ignores_space=ignores_space)

    def ask_again(self, anchor: Anchor | None = None) -> None:
        self._ask(self.bookmark._replace(anchor=anchor) if anchor else self.bookmark)

    def reconnect(self) -> None:
        self.project.engine.session.restart()
        self.look_for_changes()
        self.ask_again()

    async def stop_server(self) -> None:
        await self.project.engine.session.stop()

    def start(self, anchor: Anchor | None = None) -> None:
        self.project.tasks.spawn(self._pass_on_changes())
        self.project.tasks.spawn(self.marks.run(self.update))
        self._ask(Bookmark(self.request, anchor))

    async def close(self) -> None:
        await self.project.close()

    async def switch(self, project: Project, options: Options) -> None:
        """Goes on with the same query in another project. What names a file stays only if the root is the same."""
        await self.close()
        is_same_root, self.project = project.root == self.project.root, project
        self.request, self._selection, self._last_change = self.request._replace(options=options), Selection(), None
        if not is_same_root:
            if self.marks:
                self.notify(f"Left {counted(len(self.marks), 'mark')} behind; --resume in that repository has them.")
            self.request = self.request._replace(question=None, is_tree=False)
            self.marks, self.jumps, self.page, self.folds = self._new_marks(), JumpList(), None, {}
        self.start()

    # Events

    @property
    def is_ending(self) -> bool:
        return self._events.has_outcome

    def post(self, event: Event) -> None:
        self._events.post(event)

    def notify(self, text: str, *, is_error: bool = False, is_long: bool = False) -> None:
        self.post(Notice(text, is_error, is_long))

    def update(self) -> None:
        """Says that something on screen may have changed."""
        self._updated.set()
        self._updated = asyncio.Event()
        self._events.update()

    async def next_event(self) -> Event:
        return await self._events.next()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._updated.wait()

    def _ask(self, wanted: Bookmark, found: Listing | None = None) -> None:
        request, anchor, self._asked = wanted.request, wanted.anchor, wanted
        if self._answer:
            self._answer.cancel()
        is_typing_on = request.text.startswith(self.request.text) and request.options.mode == self.options.mode
        if self.results and self.seconds_shown > LOOKED_AT_SECONDS and not is_typing_on:
            self.left_queries.append(self.request)
        self.request, self._selection.wanted, self._covered = request, LEAST_AHEAD, None
        if request.is_tree and anchor:
            self.folds |= dict.fromkeys(folders_above(anchor.row.path), True)
        self.note_key()
        self.project.workspace.includes_ignored &= request.options.no_ignore
        self._answer = Answer(self.context_for(request), self._selection, anchor, self.update, found)
        self.update()

    def _new_marks(self) -> Marks:
        return Marks(self.root, self.project.clock, self.notify)

    async def _pass_on_changes(self) -> None:
        workspace = self.project.workspace
        git_changes = workspace.git_changes
        async for paths in self.project.changes():
            is_in_git, git_changes = workspace.git_changes != git_changes, workspace.git_changes
            if paths:
                now, last = self.project.clock.now(), self._last_change
                earlier = last.paths if last and now - last.time < ONE_BURST_SECONDS else set()
                self._last_change = RecentChange(paths | earlier, now)
            if self._answer:
                self._answer.note_change(paths)
            self.marks.note_change(paths)
            self.post(FilesChanged(paths, is_in_git))
            self.update()


def _kind_and_scope(request: Request) -> object:
    """When this changes, the user has left one list for another."""
    return request.options.mode, request.options.folder, request.file


def _import_parsers() -> None:
    import fff_tui.syntax.parsers  # noqa: F401
