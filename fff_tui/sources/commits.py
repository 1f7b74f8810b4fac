"""The source of commits: all of them, or those of some paths, a file, a line or a piece of code."""

import time
from array import array
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match import typos
from fff_tui.match.messages import CommitBlock, MessageMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import Filter, is_about_branch, path_test
from fff_tui.query.options import Case, LogOf
from fff_tui.query.parsing import Query
from fff_tui.repo import refs
from fff_tui.runtime.tasks import TimeSlice, preload
from fff_tui.sources.branch import SHALLOW, prefix_of
from fff_tui.sources.commit_plan import Plan, plan_for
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

PROMPTS = {
    "rev": "Name a branch or a range, as in rev:topic, rev:main..topic or rev:* for all branches.",
    "since": "Give a date or an age, as in since:2025-06-01 or since:2w.",
    "until": "Give a date or an age, as in until:2025-06-01 or until:2w.",
    "author": 'Give a part of a name or an address, as in author:ada or author:"Ada Lovelace".',
}


class MatchingCommits(NamedTuple):
    block: CommitBlock
    indexes: Sequence[int]
    is_approximate: bool


async def begin(context: SearchContext) -> Search:
    query = context.parse()
    if query.code == "":
        return prompting(context, "Type the text that was added or removed.", query.filters)
    if unfinished := next((term for term in query.terms if not term.value), None):
        return prompting(context, PROMPTS[unfinished.name], query.filters)
    now = time.time()
    return CommitSearch(context, query, await plan_for(context, query, now), now)


class CommitSearch(Search):
    """Lists the exact matches in Git's order, then those with typos. An entry is the matches in one block."""

    def __init__(self, context: SearchContext, query: Query, plan: Plan, now: float) -> None:
        super().__init__(context)
        self._query, self._plan, self._now = query, plan, now
        self._refs = refs.by_commit(plan.refs)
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
                await preload(typos.distances)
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
            place = Filter("file", question.place)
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
        if await plan_for(self.context, self._query, self._now) != self._plan:
            raise Outdated
        return False

    async def _search_log(self, report: Report, *, is_approximate: bool) -> None:
        plan = self._plan
        passes = path_test(plan.filters, dict(plan.states)) if plan.filters else None
        log = self.context.project.logs.get(plan.walk, passes, plan.log_key)
        self._lines = log.lines
        match, time_slice = self._words.approximate if is_approximate else self._words.exact, TimeSlice()
        async with aclosing(log.blocks()) as blocks:
            async for block in blocks:
                if block and (indexes := plan.test.among(block, match(block))):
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
                rows.append(
                    CommitRow(
                        path and self._prefix + path,
                        text=commit.subject,
                        is_approximate=is_approximate,
                        revision=commit.hash,
                        commit=commit,
                        refs=self._refs.get(commit.hash, ()),
                    )
                )
            yield rows

    def _text_spans(self, row: Row, start: int, end: int) -> list[Span]:
        return [span for span in self._words.spans(row.text) if span[0] < end and start < span[1]]

    def _subject(self, row: Row, is_toggled: bool) -> Subject:
        walk, path = self._plan.walk, row.path.removeprefix(self._prefix)
        subject = Subject(walk.top, path, "", not (path and is_toggled), row.revision, sought=walk.code)
        return subject._replace(old_path=self._old_paths.get(row.revision, ""), line=self._lines.get(row.revision, 0))
