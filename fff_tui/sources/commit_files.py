"""The source of the files that one commit changed, against its first parent."""

import asyncio
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.paths import FileMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import is_about_branch, path_test
from fff_tui.query.options import Case, FilesOf, Mode, QueryError
from fff_tui.query.parsing import or_former, parse_query
from fff_tui.repo import differences, git, revisions
from fff_tui.runtime.tasks import gather, slices
from fff_tui.sources.branch import NO_COUNTS, SHALLOW, prefix_of
from fff_tui.sources.listing import Fixed, Gaps, Search, SearchContext, made_by
from fff_tui.sources.rows import FileRow, Row

KEPT_COMMITS = 4


class _CommitChanges(NamedTuple):
    top: Path
    commit: str
    found: differences.Differences
    is_cut_off: bool  # its parent may be missing, so that all of its files look new
    short_hash: str
    sought_in: str  # the first file in which the sought text came or went


async def begin(context: SearchContext) -> Search:
    project, options, question = context.project, context.request.options, context.request.question
    assert isinstance(question, FilesOf)
    has_folder = or_former(project.workspace.has_folder)
    query = parse_query(context.request.text, replace(options, mode=Mode.FILES), has_folder)
    if asking := next((each for each in query.filters if each.kind == "git" or is_about_branch(each)), None):
        raise QueryError(f"{asking} is about the files on disk, and these are the files of a commit.")
    changes = await asyncio.to_thread(_read, context, question)
    prefix, passes = prefix_of(changes.top, project.root.path), path_test(query.filters, {})
    matcher = FileMatcher(query.text, keep_case=options.case is Case.SENSITIVE, operators=not options.verbatim)
    parts = slices([prefix + path for path in changes.found.files])
    scored = await gather(matcher.rank(filter(passes, part), {}) for part in parts)
    paths = [path for *_, path in (sorted(scored) if matcher.wanted else scored)]
    selected = question.file or changes.sought_in

    def row_of(path: str) -> Row:
        change = changes.found.files[path.removeprefix(prefix)]
        change = change._replace(old_path=change.old_path and prefix + change.old_path)
        return FileRow(path, revision=changes.commit, change=change)

    def subject(row: Row, is_toggled: bool) -> Subject:
        path = row.path.removeprefix(prefix)
        change, line = changes.found.files[path], question.line if row.path == question.file else 0
        as_diff = change.letter == "D" or not is_toggled
        return Subject(changes.top, path, "", as_diff, row.revision, "", change.old_path, question.sought, line)

    listing = replace(
        context.blank(query.filters),
        keys=paths,
        read=made_by(row_of),
        settled=len(paths),
        selected=row_of(selected) if not matcher.wanted and selected in paths else None,
        total=len(paths),
        gaps=Gaps(older_commits=SHALLOW if changes.is_cut_off else ""),
        notes=(f"commit {changes.short_hash}", *([] if changes.found.has_counts else [NO_COUNTS])),
        path_spans=lambda row: matcher.spans(row.path),
        subject=subject,
    )
    # A commit never changes, but a shallow clone can be deepened.
    return Fixed(context, listing, is_outdated_by=lambda paths: changes.is_cut_off)


def _read(context: SearchContext, question: FilesOf) -> _CommitChanges:
    known, root = context.project.revisions, context.project.root.path
    known.head(root)  # refuses a plain folder
    top = known.remember(git.owner, root, question.file)[0] if question.file else root  # it may be in a submodule
    if not (commit := known.remember(revisions.resolve, top, question.commit)):
        raise UserError(f"There is no commit {question.commit} in this repository.")
    parent, sought = known.remember(revisions.first_parent, top, commit), "" if question.file else question.sought
    return _changes_of(top, commit, parent, sought, context.request.options.case is Case.IGNORE)


@lru_cache(maxsize=KEPT_COMMITS)
def _changes_of(top: Path, commit: str, parent: str, sought: str, ignores_case: bool) -> _CommitChanges:
    found, is_cut_off = differences.between(top, parent, commit), not parent and revisions.is_shallow(top)
    sought_in = ""
    if sought and found.has_counts:
        sought_in = differences.first_file_with(top, parent, commit, sought, ignores_case=ignores_case)
    return _CommitChanges(top, commit, found, is_cut_off, revisions.short_hash(top, commit), sought_in)
