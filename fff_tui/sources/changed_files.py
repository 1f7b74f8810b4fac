"""The source of the files that differ between two commits: those of `rev:A..B`, or of a commit and its first parent."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.paths import FileMatcher
from fff_tui.preview.loading import Subject
from fff_tui.query.filters import Filter, is_about_deleted, is_about_ticks, path_test
from fff_tui.query.options import Case, FilesOf, Mode, QueryError
from fff_tui.query.parsing import Query, Term, or_former, parse_query
from fff_tui.repo import differences, git, ranges, revisions
from fff_tui.repo.differences import Differences
from fff_tui.runtime.tasks import gather, slices
from fff_tui.sources.branch import NO_COUNTS, SHALLOW, prefix_of
from fff_tui.sources.listing import Fixed, Gaps, Listing, Outdated, Search, SearchContext, made_by, prompting
from fff_tui.sources.rows import FileRow, Row
from fff_tui.sources.ticks import Ticks

KEPT_COMPARISONS = 4


class _Change(NamedTuple):
    top: Path
    old: str  # empty before a first commit
    new: str
    notes: tuple[str, ...]
    is_range: bool = False
    is_cut_off: bool = False  # its parent may be missing, so that all of its files look new
    empty_reason: str = ""


async def of_commit(context: SearchContext) -> Search:
    question, has_folder = context.request.question, or_former(context.project.workspace.has_folder)
    assert isinstance(question, FilesOf)
    query = parse_query(context.request.text, replace(context.request.options, mode=Mode.FILES), has_folder)
    if query.terms:
        raise QueryError(f"These are the files of a commit. {query.terms[0]} works in the Files tab.")
    return await _begin(context, query, question, partial(_change_of_commit, context, question))


async def of_range(context: SearchContext, query: Query) -> Search:
    term, *others = query.terms
    if others:
        raise QueryError(f"Files are compared in one range, but there are {term} and {others[0]}.")
    if not term.value:
        return prompting(context, "Name a branch or a range, as in rev:topic, rev:main...topic or rev:v1..v2.")
    return await _begin(context, query, FilesOf(""), partial(_change_of_range, context, term))


class ChangedFiles(Fixed):
    """Begins anew when a name has come to mean another commit, or a shallow clone was deepened."""

    def __init__(self, context: SearchContext, listing: Listing, has_changed: Callable[[], bool]) -> None:
        super().__init__(context, listing)
        self._has_changed = has_changed

    async def apply_changes(self, paths: set[str]) -> bool:
        if await asyncio.to_thread(self._has_changed):
            raise Outdated
        return False


async def _begin(context: SearchContext, query: Query, opened: FilesOf, read_change: Callable[[], _Change]) -> Search:
    project, options = context.project, context.request.options
    of_git = [each for each in query.filters if each.kind in ("git", "branch")]
    if refused := [each for each in of_git if not (is_about_ticks(each) or is_about_deleted(each))]:
        raise QueryError(f"{refused[0]} is about the files on disk, and these are the files of a commit.")
    change = await asyncio.to_thread(read_change)
    found = await asyncio.to_thread(_differences, change.top, change.old, change.new)
    prefix = prefix_of(change.top, project.root.path)
    files = {prefix + path: each for path, each in found.files.items()}

    def fingerprints(paths: list[str]) -> dict[str, str]:
        return {path: found.versions[path.removeprefix(prefix)].fingerprint for path in paths}

    ticks = Ticks(project.tick_store, project.root.path, files.keys(), fingerprints)
    await asyncio.to_thread(ticks.load)
    deleted = frozenset(path for path, each in files.items() if each.letter == "D")

    def filled(each: Filter) -> Filter:
        if is_about_ticks(each):
            return each._replace(paths=frozenset(files.keys() - ticks.viewed))
        return each._replace(paths=deleted) if is_about_deleted(each) else each

    passes = path_test(map(filled, query.filters), {})
    matcher = FileMatcher(query.text, keep_case=options.case is Case.SENSITIVE, operators=not options.verbatim)
    scored = await gather(matcher.rank(filter(passes, part), {}) for part in slices(list(files)))
    paths = [path for *_, path in (sorted(scored) if matcher.wanted else scored)]
    selected = opened.file or await _file_with_sought(context, change, found, opened) or ticks.first_left(paths)

    def row_of(path: str) -> Row:
        old_path = files[path].old_path
        return FileRow(path, revision=change.new, change=files[path]._replace(old_path=old_path and prefix + old_path))

    def subject(row: Row, is_toggled: bool) -> Subject | None:
        if row.revision != change.new or row.path not in files:  # it was marked in another list
            return None
        letter, _, _, old_path = files[row.path]
        return Subject(
            change.top,
            row.path.removeprefix(prefix),
            state=letter,
            as_diff=letter == "D" or not is_toggled,
            revision=change.new,
            base=change.old if change.is_range else "",
            old_path=old_path,
            sought=opened.sought,
            line=opened.line if row.path == opened.file else 0,
        )

    hides_viewed = any(map(is_about_ticks, of_git))
    listing = replace(
        context.blank([each for each in query.filters if each not in of_git]),
        keys=paths,
        read=made_by(row_of),
        settled=len(paths),
        selected=row_of(selected) if not matcher.wanted and selected in paths else None,
        total=len(paths),
        gaps=Gaps(older_commits=SHALLOW if change.is_cut_off else ""),
        notes=(*change.notes, *map(str, of_git), *([] if found.has_counts else [NO_COUNTS])),
        empty_reason=ticks.why_none_is_left() if hides_viewed and files else "" if files else change.empty_reason,
        ticks=ticks,
        hides_viewed=hides_viewed,
        path_spans=lambda row: matcher.spans(row.path),
        subject=subject,
    )
    return ChangedFiles(context, listing, lambda: read_change() != change)


def _change_of_commit(context: SearchContext, question: FilesOf) -> _Change:
    known, root = context.project.revisions, context.project.root.path
    known.head(root)  # refuses a plain folder
    top = known.remember(git.owner, root, question.file)[0] if question.file else root  # it may be in a submodule
    if not (commit := known.remember(revisions.resolve, top, question.commit)):
        raise UserError(f"There is no commit {question.commit} in this repository.")
    parent, note = (
        known.remember(revisions.first_parent, top, commit),
        known.remember(revisions.short_hash, top, commit),
    )
    return _Change(top, parent, commit, (f"commit {note}",), is_cut_off=not parent and revisions.is_shallow(top))


def _change_of_range(context: SearchContext, term: Term) -> _Change:
    known, root = context.project.revisions, context.project.root.path
    known.head(root)  # refuses a plain folder
    old, new, old_name = known.remember(ranges.for_diff, root, term.value, context.request.options.base)
    _, dots, name = ranges.ends_of(term.value)
    notes = (str(term),) if dots else (str(term), f"vs {old_name}")
    reason = f"{name} has the same files as {old_name}."
    if old == new and dots != "..":
        reason = f"{name} has no commit that {old_name} lacks. rev:{name}^..{name} shows its last one."
    return _Change(root, old, new, notes, is_range=True, empty_reason=reason)


async def _file_with_sought(context: SearchContext, change: _Change, found: Differences, opened: FilesOf) -> str:
    """Returns the first file in which the sought text came or went."""
    if not (opened.sought and found.has_counts):
        return ""
    first = partial(_first_file_with, ignores_case=context.request.options.case is Case.IGNORE)
    return await asyncio.to_thread(first, change.top, change.old, change.new, opened.sought)


_differences = lru_cache(KEPT_COMPARISONS)(differences.between)
_first_file_with = lru_cache(KEPT_COMPARISONS)(differences.first_file_with)
