"""The source of commits: all of them, or those of some paths, a file, a line or a piece of code."""

import asyncio
from array import array
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.messages import CommitBlock, MessageMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import (
    DELETED,
    WHOLE_ROOT,
    Filter,
    is_about_branch,
    is_about_deleted,
    needs_states,
    path_test,
)
from fff_tui.query.options import Case, LogOf, Options, QueryError
from fff_tui.query.parsing import CODE_PREFIX, Query
from fff_tui.repo import content_filters, differences, disk, git, revisions
from fff_tui.repo.log import Walk
from fff_tui.repo.patches import Hunk
from fff_tui.runtime.tasks import TimeSlice, preload
from fff_tui.sources.branch import SHALLOW, prefix_of
from fff_tui.sources.listing import (
    Gaps,
    Listing,
    Outdated,
    Ranking,
    Report,
    RowStream,
    Search,
    SearchContext,
    prompting,
)
from fff_tui.sources.rows import CommitRow, Row
from fff_tui.sources.scope import undecided
from fff_tui.text import Span


class Plan(NamedTuple):
    """All that decides which commits are searched."""

    walk: Walk
    filters: tuple[Filter, ...]  # one of a commit's files must pass them
    states: tuple[tuple[str, str], ...]  # Git's, if a filter asks for them
    notes: tuple[str, ...]
    cut_off: disk.Stamp | None  # in a shallow clone, tells its present depth from another
    empty_reason: str


class MatchingCommits(NamedTuple):
    block: CommitBlock
    indexes: Sequence[int]
    is_approximate: bool


async def begin(context: SearchContext) -> Search:
    query = context.parse()
    if query.code == "":
        return prompting(context, "Type the text that was added or removed.", query.filters)
    return CommitSearch(context, query, await _plan(context, query))


class CommitSearch(Search):
    """Lists the exact matches in Git's order, then those with typos. An entry is the matches in one block."""

    def __init__(self, context: SearchContext, query: Query, plan: Plan) -> None:
        super().__init__(context)
        self._query, self._plan = query, plan
        self._words = MessageMatcher(query.text, keep_case=context.request.options.case is Case.SENSITIVE)
        self._prefix = prefix_of(plan.walk.top, context.project.root.path)
        self._found: list[MatchingCommits] = []
        self._count = 0
        self._is_counted = False
        self._activity = ""
        self._why_cut = SHALLOW if plan.cut_off else ""
        self._old_paths: dict[str, str] = {}  # by commit
        self._lines: dict[str, int] = {}

    async def run(self, report: Report) -> None:
        try:
            await self._search_log(report, is_approximate=False)
            if self._words.allows_typos and (self.context.request.policy.has_extras or not self._found):
                await preload(_import_rapidfuzz)
                await self._search_log(report, is_approximate=True)
        except UserError as error:
            if not self._found:
                raise
            self._why_cut = str(error)  # the rows that were found stay
        self._is_counted, self._activity = True, ""

    def listing(self) -> Listing:
        question, snapshot = self.context.request.question, self.context.project.workspace.latest
        assert snapshot
        filters = self._query.filters
        if isinstance(question, LogOf) and question.line:
            place = Filter("file", f"{question.file}:{question.line}")
            filters = [place if each.kind == "file" else each for each in filters]
        return replace(
            self.context.blank(filters),
            keys=range(len(self._found)),
            read=self._read,
            settled=len(self._found),
            has_own_order=True,
            total=self._count if self._is_counted else None,
            gaps=Gaps(undecided([each for each in filters if not is_about_branch(each)], snapshot), self._why_cut),
            activity=self._activity,
            notes=self._plan.notes,
            empty_reason=self._plan.empty_reason,
            text_spans=self._text_spans,
            subject=self._subject,
            ranking=lambda row: Ranking(f"{'with a typo' if row.is_approximate else 'exact'}, in Git's order"),
        )

    async def apply_changes(self, paths: set[str]) -> bool:
        if await _plan(self.context, self._query) != self._plan:
            raise Outdated
        return False

    async def _search_log(self, report: Report, *, is_approximate: bool) -> None:
        walk, filters, states, _, cut_off, _ = self._plan
        passes = path_test(filters, dict(states)) if filters else None
        log = self.context.project.logs.get(walk, passes, (filters, states, cut_off))
        self._lines = log.lines
        match, time_slice = self._words.approximate if is_approximate else self._words.exact, TimeSlice()
        async with aclosing(log.blocks()) as blocks:
            async for block in blocks:
                if block and (indexes := match(block)):
                    self._found.append(MatchingCommits(block, array("H", indexes), is_approximate))
                    self._count += len(indexes)
                self._activity = log.activity
                await report(self._count)
                await time_slice.pause_if_over()

    async def _read(self, numbers: Sequence[int]) -> RowStream:
        for number in numbers:
            rows: list[Row] = []
            block, indexes, is_approximate = self._found[number]
            for index, commit in zip(indexes, block.commits(indexes), strict=True):
                path, old_path = block.names[index] if block.names else ("", "")
                if old_path:
                    self._old_paths[commit.hash] = old_path
                path, text = path and self._prefix + path, commit.subject
                rows.append(
                    CommitRow(path, 0, text, is_approximate=is_approximate, revision=commit.hash, commit=commit)
                )
            yield rows

    def _text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return [span for span in self._words.spans(row.text) if span[0] < end and start < span[1]]

    def _subject(self, row: Row, is_toggled: bool) -> Subject:
        walk, path = self._plan.walk, row.path.removeprefix(self._prefix)
        subject = Subject(walk.top, path, "", not (path and is_toggled), row.revision, sought=walk.code)
        return subject._replace(old_path=self._old_paths.get(row.revision, ""), line=self._lines.get(row.revision, 0))


def _import_rapidfuzz() -> None:
    import rapidfuzz  # noqa: F401


async def _plan(context: SearchContext, query: Query) -> Plan:
    project, options, question = context.project, context.request.options, context.request.question
    known, root = project.revisions, project.root.path
    top, file = root, ""
    if isinstance(question, LogOf) and project.root.is_git:
        top, file = await asyncio.to_thread(known.remember, git.owner, root, question.file)
    head = await asyncio.to_thread(known.head, top)
    code = query.code or ""
    walk = Walk(top, (head,) if head else (), code=code, ignores_case=bool(code) and options.case is Case.IGNORE)
    cut_off, notes = revisions.shallow_stamp(top), []
    empty_reason = "" if head else "This repository has no commits yet."

    if branch := next(filter(is_about_branch, query.filters), None):
        base = await asyncio.to_thread(known.base, top, options.base)
        walk = walk._replace(revisions=(base.fork,) if branch.excludes else (head, f"^{base.tip}"))
        cut_off = cut_off if branch.excludes else None
        notes.append(f"vs {base.name}")
        if head == base.fork and not branch.excludes:
            walk, empty_reason = walk._replace(revisions=()), f"This branch has no commit that {base.name} lacks."

    filters = [each for each in query.filters if each.kind not in ("branch", "file")]
    if any(map(is_about_deleted, filters)):
        raise QueryError(f"{DELETED} lists files. For the commits of a deleted file, type its path, as in ./old.py.")
    states = (await project.workspace.exact()).states if needs_states(filters) else {}
    if not (file and isinstance(question, LogOf)):
        walk = walk._replace(within=_within(options))
    elif head and path_test(filters, states)(question.file):
        walk, is_new, is_edited = await _of_file(context, question, walk._replace(file=file), head)
        notes += ["the line before its uncommitted edit"] if is_edited else []
        if is_new:
            empty_reason = f"{question.file} is not committed yet."
        filters = []
    else:
        walk = walk._replace(revisions=())
    return Plan(walk, tuple(filters), tuple(states.items()), tuple(notes), cut_off, empty_reason)


def _within(options: Options) -> tuple[str, ...]:
    if options.only and WHOLE_ROOT not in options.only:
        return tuple(differences.pathspecs(options.only))
    return (f"{options.folder}/",) if options.folder else ()


async def _of_file(context: SearchContext, question: LogOf, walk: Walk, head: str) -> tuple[Walk, bool, bool]:
    """Turns a name and a line on disk into those in the last commit. Also says if the file or the line is new."""
    project = context.project
    on_disk, state = walk.file, (await project.workspace.whole()).states.get(question.file, "")
    is_new = state == git.UNTRACKED
    if "A" in state:
        change = (await project.reviews.current(None)).changes.get(question.file)
        if change and change.old_path:
            walk = walk._replace(file=change.old_path.removeprefix(prefix_of(walk.top, project.root.path)))
        else:
            is_new = True
    if not question.line:
        return walk, is_new, False
    if walk.code:
        raise QueryError(f"{CODE_PREFIX} searches the commits of a file or of the repository, not those of a line.")
    hunks = [] if is_new else await asyncio.to_thread(_uncommitted_hunks, walk, head, on_disk)
    if is_new or not (lines := differences.old_lines(hunks, question.line)):
        raise UserError(f"Line {question.line} of {question.file} is not committed yet.")
    return walk._replace(lines=lines), False, any(question.line in hunk.new for hunk in hunks)


def _uncommitted_hunks(walk: Walk, head: str, on_disk: str) -> list[Hunk]:
    if reason := content_filters.why_not_comparable(walk.top, on_disk):
        raise UserError(f"The commits of a line of {on_disk} are unknown. {reason}.")
    if not (blob := git.object_id(walk.top, f"{head}:{walk.file}")):
        raise UserError(f"{on_disk} is not committed yet.")
    return differences.hunks_from_blob(walk.top, blob, on_disk) if disk.stamp(walk.top / on_disk) else []
