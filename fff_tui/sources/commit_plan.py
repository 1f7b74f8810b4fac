"""Works out which commits a query asks for: where Git starts and stops, and what each commit must pass."""

import asyncio
import math
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.match.messages import CommitTest
from fff_tui.query.dates import bound_of
from fff_tui.query.filters import (
    DELETED,
    UNVIEWED,
    WHOLE_ROOT,
    Filter,
    is_about_branch,
    is_about_deleted,
    is_about_ticks,
    needs_states,
    path_test,
)
from fff_tui.query.options import Case, LogOf, Options, QueryError
from fff_tui.query.parsing import CODE_PREFIX, REV, Query, Term
from fff_tui.repo import content_filters, differences, disk, git, ranges, refs, revisions
from fff_tui.repo.log import Walk
from fff_tui.repo.patches import Hunk
from fff_tui.repo.refs import Ref
from fff_tui.sources.branch import Revisions, prefix_of
from fff_tui.sources.listing import SearchContext

DAY_SECONDS = 24 * 3600


class Plan(NamedTuple):
    """All that decides which commits are searched."""

    walk: Walk
    filters: tuple[Filter, ...] = ()  # one of a commit's files must pass them
    states: tuple[tuple[str, str], ...] = ()  # Git's, if a filter asks for them
    test: CommitTest = CommitTest()
    refs: tuple[Ref, ...] = ()
    notes: tuple[str, ...] = ()
    cut_off: disk.Stamp | None = None  # in a shallow clone, tells its present depth from another
    empty_reason: str = ""

    @property
    def log_key(self) -> Hashable:
        """Whatever decides Git's answer besides the walk."""
        tips = self.refs if ranges.ALL_TIPS[0] in self.walk.revisions else ()
        return self.filters, self.states, self.cut_off, tips

    def walking(self, revisions: tuple[str, ...]) -> "Plan":
        return self._replace(walk=self.walk._replace(revisions=revisions))

    def noting(self, note: str) -> "Plan":
        return self._replace(notes=(*self.notes, note))


async def plan_for(context: SearchContext, query: Query, now: float) -> Plan:
    project, options, question = context.project, context.request.options, context.request.question
    if any(map(is_about_deleted, query.filters)):
        raise QueryError(f"{DELETED} lists files. For the commits of a deleted file, type its path, as in ./old.py.")
    if any(map(is_about_ticks, query.filters)):
        raise QueryError(f"{UNVIEWED} lists files. For the branch's commits, type git:branch.")
    log_of = question if isinstance(question, LogOf) else None
    plan = await asyncio.to_thread(_choose_commits, context, query, log_of, now)

    filters = tuple(each for each in query.filters if each.kind not in ("branch", "file"))
    states = (await project.workspace.exact()).states if needs_states(filters) else {}
    plan = plan._replace(states=tuple(states.items()))
    if not log_of:
        return plan._replace(walk=plan.walk._replace(within=_within(options)), filters=filters)
    if not (plan.walk.revisions and path_test(filters, states)(log_of.file)):
        return plan.walking(())
    if log_of.line and plan.walk.code:
        raise QueryError(f"{CODE_PREFIX} searches the commits of a file or of the repository, not those of a line.")
    if log_of.revision:
        return plan._replace(walk=plan.walk._replace(lines=log_of.lines if log_of.line else None))
    return await _from_disk(context, log_of, plan)


def _choose_commits(context: SearchContext, query: Query, log_of: LogOf | None, now: float) -> Plan:
    """Reads the words that choose commits whatever they change. It blocks."""
    known, root, options = context.project.revisions, context.project.root.path, context.request.options
    known.head(root)  # refuses a plain folder
    top, file = root, ""
    if log_of and log_of.revision:
        top, file = known.remember(revisions.owner_at, root, log_of.revision, log_of.file)
    elif log_of:
        top, file = known.remember(git.owner, root, log_of.file)
    start, notes = known.head(top), [*map(str, query.terms)]
    # A file's later commits belong in its log. The number of a line holds only in its own version.
    if log_of and log_of.revision and (log_of.line or not _is_behind(known, top, log_of.revision, start)):
        start = log_of.revision
        notes.append(f"from {known.remember(revisions.short_hash, top, start)}")

    test, code = _commit_test(query.terms, options, now), query.code or ""
    # By whole days, so that `since:2w` is the same walk for each key that is typed.
    since = 0 if file or test.since < 0 else int(test.since // DAY_SECONDS * DAY_SECONDS)
    ignores_case = bool(code) and options.case is Case.IGNORE
    plan = Plan(
        Walk(top, (start,) if start else (), file, code=code, ignores_case=ignores_case, since=since),
        test=test,
        refs=known.remember(refs.branches_and_tags, top),
        notes=tuple(notes),
        empty_reason="" if start else "This repository has no commits yet.",
    )
    named, branch = (
        [term for term in query.terms if term.name == REV],
        next(filter(is_about_branch, query.filters), None),
    )
    if named and (branch or (log_of and log_of.line)):
        raise QueryError(f"{named[0]} and {branch or 'the log of a line'} each say where to start. Keep one.")
    if named:
        plan = _in_ranges(plan, known, named)
    elif branch:
        plan = _on_branch(plan, known, branch, options.base)
    if plan.walk.revisions and (cut_off := revisions.shallow_stamp(top)):
        is_cut: bool = known.remember(ranges.reaches_shallow_edge, top, plan.walk.bounds)
        return plan._replace(cut_off=cut_off if is_cut else None)
    return plan


def _is_behind(known: Revisions, top: Path, commit: str, head: str) -> bool:
    return bool(head) and known.remember(ranges.is_ancestor, top, commit, head)


def _commit_test(terms: tuple[Term, ...], options: Options, now: float) -> CommitTest:
    if negated := next((term for term in terms if term.excludes and term.name in ("since", "until")), None):
        raise QueryError(f"There is no {negated}. since: and until: are each other's opposites.")
    authors = [term for term in terms if term.name == "author"]
    return CommitTest(
        max((bound_of(term, now) for term in terms if term.name == "since"), default=-math.inf),
        min((bound_of(term, now) for term in terms if term.name == "until"), default=math.inf),
        tuple(term.value for term in authors if not term.excludes),
        tuple(term.value for term in authors if term.excludes),
        keep_case=options.case is Case.SENSITIVE,
    )


def _in_ranges(plan: Plan, known: Revisions, terms: list[Term]) -> Plan:
    top, included, excluded = plan.walk.top, list[str](), list[str]()
    for term in terms:
        if term.excludes:
            excluded.append(f"^{known.remember(ranges.commit_named, top, term.value)}")
        else:
            included += known.remember(ranges.for_log, top, term.value)
    starts = included or plan.walk.revisions
    return plan.walking((*starts, *excluded) if starts else ())._replace(
        empty_reason="" if starts else plan.empty_reason
    )


def _on_branch(plan: Plan, known: Revisions, branch: Filter, chosen: str) -> Plan:
    head = next(iter(plan.walk.revisions), "")
    base = known.remember(revisions.find_base, plan.walk.top, head, chosen)
    plan = plan.noting(f"vs {base.name}")
    if branch.excludes:
        return plan.walking((base.fork,))
    if head == base.fork:
        return plan.walking(())._replace(empty_reason=f"This branch has no commit that {base.name} lacks.")
    return plan.walking((head, f"^{base.tip}"))


def _within(options: Options) -> tuple[str, ...]:
    if options.only and WHOLE_ROOT not in options.only:
        return tuple(differences.pathspecs(options.only))
    return (f"{options.folder}/",) if options.folder else ()


async def _from_disk(context: SearchContext, question: LogOf, plan: Plan) -> Plan:
    """Turns a name and some lines on disk into those in the last commit."""
    project, walk = context.project, plan.walk
    on_disk, state = walk.file, (await project.workspace.whole()).states.get(question.file, "")
    is_new = state == git.UNTRACKED
    if "A" in state:
        change = (await project.reviews.current(None)).changes.get(question.file)
        if change and change.old_path:
            walk = walk._replace(file=change.old_path.removeprefix(prefix_of(walk.top, project.root.path)))
        else:
            is_new = True
    if not question.line:
        plan = plan._replace(walk=walk)
        return plan._replace(empty_reason=f"{question.file} is not committed yet.") if is_new else plan

    hunks = [] if is_new else await asyncio.to_thread(_uncommitted_hunks, project.revisions, walk, on_disk)
    old = [] if is_new else [lines for line in question.lines if (lines := differences.old_lines(hunks, line))]
    if not old:
        which = f"Line {question.line} of {question.file} is" if len(question.lines) == 1 else f"{question.place} is"
        raise UserError(f"{which} not committed yet.")
    plan = plan._replace(walk=walk._replace(lines=range(old[0].start, old[-1].stop)))
    if any(line in hunk.new for hunk in hunks for line in question.lines):
        return plan.noting("the line before its uncommitted edit" if len(question.lines) == 1 else "as last committed")
    return plan


def _uncommitted_hunks(known: Revisions, walk: Walk, on_disk: str) -> list[Hunk]:
    if reason := content_filters.why_not_comparable(walk.top, on_disk):
        raise UserError(f"The commits of a line of {on_disk} are unknown. {reason}.")
    if not (blob := git.object_id(walk.top, f"{known.head(walk.top)}:{walk.file}")):
        raise UserError(f"{on_disk} is not committed yet.")
    return differences.hunks_from_blob(walk.top, blob, on_disk) if disk.stamp(walk.top / on_disk) else []
