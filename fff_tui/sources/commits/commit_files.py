"""The files that one commit changed, against its first parent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.paths import FileMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import is_about_branch, path_test
from fff_tui.query.options import Case, Mode, QueryError
from fff_tui.query.parsing import Query, or_former, parse_query
from fff_tui.repo import differences, git, revisions
from fff_tui.runtime.slicing import gather, slices
from fff_tui.sources.commits.source import SHALLOW, prefix_of
from fff_tui.sources.review.branch import NO_COUNTS, Revisions
from fff_tui.sources.rows import Row
from fff_tui.sources.search import Effect, Inquiry, RowStream, Search
from fff_tui.text import Span

PATHS_PER_SLICE = 100
ROWS_AT_ONCE = 1500
KEPT_COMMITS = 4


class Changed(NamedTuple):
    top: Path
    commit: str
    found: differences.Differences
    is_cut_off: bool  # its parent may be missing, so that all of its files look new
    short_hash: str
    sought_in: str  # the first file in which the sought text came or went


async def begin(inquiry: Inquiry) -> Search:
    project, options = inquiry.project, inquiry.request.options
    as_files = replace(options, mode=Mode.FILES, file="")
    query = parse_query(inquiry.request.text, as_files, or_former(project.workspace.has_folder))
    if asking := next((each for each in query.filters if each.kind == "git" or is_about_branch(each)), None):
        raise QueryError(f"{asking} is about the files on disk, and these are the files of a commit.")
    search = CommitFiles(inquiry, query, await asyncio.to_thread(_read, inquiry))
    await search.rank()
    return search


def _read(inquiry: Inquiry) -> Changed:
    """`Options.file` says in which repository the commit is."""
    project, options = inquiry.project, inquiry.request.options
    known, root = project.part(Revisions), project.root.path
    known.head(root)  # refuses a plain folder
    top = known.remember(git.owner, root, options.file)[0] if options.file else root
    if not (commit := known.remember(revisions.resolve, top, options.commit)):
        raise UserError(f"There is no commit {options.commit} in this repository.")
    parent = known.remember(revisions.first_parent, top, commit)
    return _changed_by(top, commit, parent, "" if options.file else options.sought, options.case is Case.IGNORE)


@lru_cache(maxsize=KEPT_COMMITS)
def _changed_by(top: Path, commit: str, parent: str, sought: str, ignores_case: bool) -> Changed:
    found, is_cut_off = differences.between(top, parent, commit), not parent and revisions.is_shallow(top)
    sought_in = ""
    if sought and found.has_counts:
        sought_in = differences.first_file_with(top, parent, commit, sought, ignores_case=ignores_case)
    return Changed(top, commit, found, is_cut_off, revisions.short_hash(top, commit), sought_in)


class CommitFiles(Search):
    is_top_certain = True

    def __init__(self, inquiry: Inquiry, query: Query, changed: Changed) -> None:
        super().__init__(inquiry, query.filters)
        self.progress.skipped = dict(SHALLOW) if changed.is_cut_off else {}
        self.chips.append(f"commit {changed.short_hash}")
        if not changed.found.has_counts:
            self.chips.append(NO_COUNTS)
        keep_case = self.options.case is Case.SENSITIVE
        self._matcher = FileMatcher(query.text, keep_case=keep_case, operators=not self.options.verbatim)
        self._changed = changed
        self._prefix = prefix_of(changed.top, self.project.root.path)
        self._paths: list[str] = []

    @property
    def total(self) -> int:
        return len(self._paths)

    async def rank(self) -> None:
        passes = path_test(self.filters, {})
        parts = slices([self._prefix + path for path in self._changed.found.files], PATHS_PER_SLICE)
        scored = await gather(self._matcher.rank(filter(passes, part), {}) for part in parts)
        self._paths = [path for *_, path in (sorted(scored) if self._matcher.wanted else scored)]
        selected = self.options.file or self._changed.sought_in
        if not self._matcher.wanted and selected in self._paths:
            self.preferred = self._as_row(selected)

    async def rows(self, listed: Sequence[Row] = ()) -> RowStream:
        for paths in slices(self._paths, ROWS_AT_ONCE):
            yield list(map(self._as_row, paths))

    def printed(self, *, in_order: bool) -> RowStream:
        return self.rows()

    async def follow(self, paths: set[str]) -> Effect:
        was_deepened = self._changed.is_cut_off and await asyncio.to_thread(_read, self.inquiry) != self._changed
        return Effect.QUERY if was_deepened else Effect.NONE

    def path_spans(self, row: Row) -> list[Span]:
        return self._matcher.spans(row.path)

    def subject(self, row: Row, *, as_diff: bool) -> Subject:
        path = row.path.removeprefix(self._prefix)
        change = self._changed.found.files[path]
        shows_diff = change.letter == "D" or not as_diff
        subject = Subject(self._changed.top, path, "", shows_diff, row.revision, old_path=change.old_path)
        line = self.options.line if row.path == self.options.file else 0
        return subject._replace(sought=self.options.sought, line=line)

    def _as_row(self, path: str) -> Row:
        change = self._changed.found.files[path.removeprefix(self._prefix)]
        change = change._replace(old_path=change.old_path and self._prefix + change.old_path)
        return Row(path, revision=self._changed.commit, change=change)
