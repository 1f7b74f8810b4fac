"""The state behind the screen: the query, its rows, the selection and the marks."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from fff_tui.errors import UserError
from fff_tui.model.answer import Answer, Phase
from fff_tui.model.events import Events, FilesChanged, Notice, Restored
from fff_tui.model.marks import Marks
from fff_tui.model.query_fields import QueryFields
from fff_tui.model.results import MAX_ROWS, Results
from fff_tui.model.resume import Resumable
from fff_tui.model.selection import LEAST_AHEAD, Anchor, Selection
from fff_tui.model.trail import Place, Trail, View
from fff_tui.query.options import Options, Request
from fff_tui.sources import table
from fff_tui.sources.project import Project
from fff_tui.sources.rows import Row
from fff_tui.sources.search import Advice, Inquiry
from fff_tui.text import counted

WATCHED_MARKS = 100
LOOKED_AT_SECONDS = 1  # a query whose rows stayed this long is remembered
ONE_BURST_SECONDS = 2  # changes this close together are counted as one

# Is given a condition and a line of progress to show meanwhile. False if the user gave up.
Wait = Callable[[Callable[[], bool], Callable[[], str]], Awaitable[bool]]


class RecentChange(NamedTuple):
    paths: set[str]
    time: float


class Picker:
    def __init__(self, project: Project, request: Request, events: Events) -> None:
        self.project = project
        self.request = request
        self.events = events
        self.fields = QueryFields(request)
        self.selection = Selection()
        self.marks = self._new_marks()
        self.trail = Trail()
        self.view = View()
        self.left_queries: list[Request] = []  # those worth remembering, until the history takes them
        self.frecency: dict[str, float] = {}
        self.last_change: RecentChange | None = None
        self._answer: Answer | None = None
        self._updated = asyncio.Event()

    @property
    def options(self) -> Options:
        return self.request.options

    @property
    def chosen_options(self) -> Options:
        """Without those that following a name has set, and that end with it."""
        if not self.options.origin:
            return self.options
        before = (place.request.options for place in reversed(self.trail.earlier) if not place.request.options.origin)
        chosen = next(before, Options())
        return replace(self.options, origin="", line=0, word=chosen.word, case=chosen.case)

    @property
    def phase(self) -> Phase:
        return self._answer.phase if self._answer else Phase.SEARCHING

    @property
    def problem(self) -> str:
        """Why the rows are still those of an earlier query."""
        return self._answer.problem if self._answer else ""

    @property
    def results(self) -> Results:
        return self.selection.results

    @property
    def row(self) -> Row | None:
        return self.selection.row

    @property
    def hint(self) -> str:
        return self.results.search.hint if self.results.search else ""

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
        return self.phase is Phase.FAILED or (self.phase is Phase.COMPLETE and self.selection.is_loaded)

    @property
    def is_top_final(self) -> bool:
        return self.phase.is_final or (self.phase is Phase.SETTLING and self.results.is_top_certain)

    @property
    def seconds_shown(self) -> float:
        """For how long the rows on screen have answered the query."""
        if not self._answer or self.phase is Phase.SEARCHING:
            return 0.0
        return self.project.clock.now() - self._answer.shown_at

    @property
    def chosen(self) -> list[Row]:
        """The marks, or else the selection, unless that is left over from an earlier query."""
        return self.marks.rows or ([self.row] if self.row and not self.problem else [])

    @property
    def place(self) -> Place:
        is_answered = self.phase in (Phase.SETTLING, Phase.COMPLETE)
        return Place(self.request, self.selection.anchor() if is_answered else None, replace(self.view))

    def start(self, anchor: Anchor | None = None) -> None:
        self.project.tasks.spawn(self._follow_disk())
        self.project.tasks.spawn(self.marks.run(self.update))
        self._ask(self.request, anchor)

    async def close(self) -> None:
        await self.project.close()

    async def switch(self, project: Project, options: Options) -> None:
        """Goes on with the same query in another project. Marks stay only if its root is the same."""
        await self.close()
        is_same_root, self.project = project.root == self.project.root, project
        if self.marks and not is_same_root:
            self.events.post(
                Notice(f"Left {counted(len(self.marks), 'mark')} behind; --resume in that repository has them.")
            )
        self.marks = self.marks if is_same_root else self._new_marks()
        self.request, self.selection, self.last_change = self.request._replace(options=options), Selection(), None
        self.trail = self.trail if is_same_root else Trail()
        self.start()

    def change(self, **options: Any) -> None:
        """Searches for what is typed now, with these options, unless that is what the list answers."""
        fields = self.fields
        is_same_name = (
            fields.main.text == self.request.text and options.get("mode", self.options.mode) is self.options.mode
        )
        current = self.options if is_same_name else self.chosen_options
        changed = replace(table.entering(options.get("mode", current.mode), current), **options)
        request = Request(fields.main.text, changed, fields.narrow.text if fields.narrow else "")
        if request.options.kind_and_scope != self.options.kind_and_scope:
            self.trail.leave(self.place)
        if request != self.request:
            self._ask(request, None)

    def jump(self, place: Place) -> None:
        """Goes to another list, from which `back` returns."""
        self.trail.leave(self.place)
        self.restore(place)

    def restore(self, place: Place) -> None:
        self.fields = QueryFields(place.request)
        self._ask(place.request, place.anchor)
        if place.view:
            self.events.post(Restored(place.view))

    def search(self, request: Request) -> None:
        self.restore(Place(request))

    def reconnect(self) -> None:
        self.project.engine.session.restart()
        self.project.watcher.hint()
        self._ask(self.request, self.place.anchor)

    def select(self, number: int) -> None:
        self.selection.is_held = True
        self.selection.move_to(number)
        self.want(self.selection.number)

    def want(self, number: int) -> None:
        """Loads the rows up to this one, and some beyond."""
        self.selection.want(number)
        if self._answer:
            self._answer.stir()
        self.update()

    def want_all(self) -> None:
        self.want(MAX_ROWS)

    def toggle_mark(self) -> None:
        if self.row and not self.problem:
            self.selection.is_held = True
            self.marks.toggle(self.row)

    def resume_marks(self, saved: Resumable) -> None:
        self.marks.add(saved.marks, saved.surroundings)
        if saved.unsaved_marks:
            self.events.post(
                Notice(f"Only the first {len(saved.marks):,} marks were kept, not {saved.unsaved_marks:,} more.")
            )

    async def load_all(self, wait: Wait) -> list[Row]:
        """Every match, or none if the user gives up first."""
        self.selection.is_held = True
        self.want_all()
        if not await wait(lambda: self.is_loaded, lambda: f"Collecting {len(self.results):,} rows…") or self.problem:
            return []
        if self.results.shortfall:
            raise UserError(f"The list is incomplete, so nothing was done. {self.results.shortfall}")
        return [self.results.pick(number) for number in range(len(self.results))]

    def look_at(self, paths: list[str]) -> None:
        """These files are on screen, so a change in them should show at once."""
        self.project.watcher.in_view = [*paths, *(row.path for row in islice(self.marks, WATCHED_MARKS))]

    def update(self) -> None:
        self._updated.set()
        self._updated = asyncio.Event()
        self.events.update()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._updated.wait()

    def _ask(self, request: Request, anchor: Anchor | None) -> None:
        if self._answer:
            self._answer.cancel()
        is_typing_on = request.text.startswith(self.request.text) and request.options.mode is self.options.mode
        if self.results and self.seconds_shown > LOOKED_AT_SECONDS and not is_typing_on:
            self.left_queries.append(self.request)
        self.request, self.selection.wanted = request, LEAST_AHEAD
        self.project.clock.note_activity()
        self.project.workspace.follows_ignored &= request.options.no_ignore
        # The frecency is the one of now: a pick must not reorder the list that it was made in.
        self._answer = Answer(Inquiry(self.project, request, self.frecency), self.selection, anchor, self.update)
        self.update()

    def _new_marks(self) -> Marks:
        return Marks(self.project.root.path, self.project.clock, lambda text: self.events.post(Notice(text)))

    async def _follow_disk(self) -> None:
        workspace = self.project.workspace
        git_changes = workspace.git_changes
        async for paths in self.project.changes():
            is_in_git, git_changes = workspace.git_changes != git_changes, workspace.git_changes
            if paths:
                now, last = self.project.clock.now(), self.last_change
                earlier = last.paths if last and now - last.time < ONE_BURST_SECONDS else set()
                self.last_change = RecentChange(paths | earlier, now)
            if self._answer:
                self._answer.note_change(paths)
            self.marks.note_change(paths)
            self.events.post(FilesChanged(paths, is_in_git))
            self.update()
