"""The files that a query's filters let through, and those of them that are worth reading for a pattern."""

from collections.abc import AsyncGenerator, Container, Hashable, Iterable, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.query.filters import (
    MODIFIED,
    STAGED,
    Filter,
    is_about_branch,
    is_about_deleted,
    needs_review,
    needs_states,
    path_test,
)
from fff_tui.query.parsing import Query
from fff_tui.repo.git import ONLY_UNCOMPARED
from fff_tui.repo.snapshot import NO_FILES, NOT_CHECKED_OUT, FileSet, WorkspaceSnapshot
from fff_tui.runtime.tasks import select, slices
from fff_tui.sources.listing import Outdated, SearchContext

if TYPE_CHECKING:
    from fff_tui.match.regex.pattern import Pattern
    from fff_tui.sources.branch import Review

FEW_NAMED = 2000
FEW_FILES = 500  # so few are read sooner than the engine's pages are sifted for them
PATHS_PER_BATCH = 2000


class ResolvedFilters(NamedTuple):
    filters: list[Filter]  # each knows its paths
    fileless: FileSet  # listed although no file is on disk: deleted files, sparse ones and submodules
    review: "Review | None" = None


async def resolve_filters(context: SearchContext, filters: list[Filter]) -> ResolvedFilters:
    """Asks Git for what the `git:` filters need to know."""
    project, request = context.project, context.request
    if not needs_review(filters):
        moved = (await project.workspace.exact()).moved_submodules if needs_states(filters) else NO_FILES
        return ResolvedFilters(filters, moved)
    review = await project.reviews.for_filters(filters, request.options.base)
    lists_deleted = request.policy.has_extras or any(map(is_about_deleted, filters))
    fileless = review.fileless_with_deleted if lists_deleted else review.fileless
    return ResolvedFilters(review.fill_in(filters), fileless, review)


def undecided(filters: Sequence[Filter], snapshot: WorkspaceSnapshot, in_review: Container[str] = ()) -> dict[str, str]:
    """Returns the files of which a Git filter cannot say whether they belong in its list, each with the reason."""
    named = {each.pattern for each in filters if each.kind in ("git", "branch")}
    reasons: dict[str, str] = {}
    states = snapshot.states
    if MODIFIED in named or any(map(is_about_branch, filters)):
        reasons |= {path: why for path, why in snapshot.uncompared.items() if states.get(path) == ONLY_UNCOMPARED}
    if named & {MODIFIED, STAGED} or any(map(is_about_branch, filters)):
        reasons |= dict.fromkeys(snapshot.staged_elsewhere, NOT_CHECKED_OUT)
    if not reasons:
        return {}
    passes = path_test((each for each in filters if each.kind not in ("git", "branch")), {})
    return {path: why for path, why in reasons.items() if passes(path) and (MODIFIED in named or path not in in_review)}


class Scope:
    def __init__(
        self,
        context: SearchContext,
        query: Query,
        snapshot: WorkspaceSnapshot,
        resolved: ResolvedFilters,
        is_typed: bool,
    ) -> None:
        self.is_filtered = bool(query.filters)
        self.passes = path_test(resolved.filters, snapshot.states)
        self.fileless = resolved.fileless
        self.short_list = _few_named(resolved.filters)  # if known, it holds every path that passes, sorted
        self._review = review = resolved.review
        is_review = any(is_about_branch(each) and not each.excludes for each in query.filters)
        self.reviewed = review.paths if review and is_review else None  # it holds every path that passes
        self._undecided = undecided(query.filters, snapshot, review.paths if review else ())
        self._context = context
        self._query = query
        self._workspace = context.project.workspace
        self._begun_on = snapshot
        self._is_typed = is_typed
        self._paths: list[str] | None = None
        states = frozenset(snapshot.states.items()) if query.asks_git else None
        # Two scopes with the same hold the same files, but for those that changed in between.
        self.identity: Hashable = tuple(resolved.filters), states, context.request.options.no_ignore

    @classmethod
    async def of(cls, context: SearchContext, query: Query, *, is_typed: bool = True) -> "Scope":
        """`is_typed` says that the query is what the request's text says."""
        workspace = context.project.workspace
        if context.request.options.no_ignore:
            await workspace.ignored_files()
        resolved = await resolve_filters(context, query.filters)
        snapshot = await (workspace.exact() if query.asks_git else workspace.snapshot())
        return cls(context, query, snapshot, resolved, is_typed)

    @property
    def snapshot(self) -> WorkspaceSnapshot:
        return self._workspace.latest or self._begun_on

    @property
    def ignored(self) -> FileSet:
        return self._workspace.ignored if self._context.request.options.no_ignore else NO_FILES

    @property
    def unlisted(self) -> dict[str, str]:
        """The paths that may belong in the scope and are not in it, each with the reason."""
        return self.snapshot.skipped | self._undecided

    @property
    def unreadable(self) -> dict[str, str]:
        """The same, and the changed files whose content is not on disk."""
        sparse = filter(self.passes, self._review.sparse if self._review else ())
        return self.unlisted | dict.fromkeys(sparse, NOT_CHECKED_OUT)

    def check(self) -> None:
        """Raises `Outdated` if the same words now select other files, as `src/` does once that folder is gone."""
        now, then = self.snapshot, self._begun_on
        if self._query.asks_git and now.states != then.states:
            raise Outdated
        if self._is_typed and now.files is not then.files and self._context.parse().filters != self._query.filters:
            raise Outdated

    def holds(self, path: str) -> bool:
        return (path in self.snapshot.files or path in self.ignored) and self.passes(path)

    def lists(self, path: str) -> bool:
        """Whether a list of files has it, although it may not be on disk."""
        return self.holds(path) or (path in self.fileless and self.passes(path))

    async def paths(self) -> list[str]:
        """Returns all that it held when this was first asked."""
        if self._paths is None:
            paths = [*(await self._workspace.whole()).files.paths, *self.ignored.paths]
            self._paths = await select(self.passes, paths) if self.is_filtered else paths
        return self._paths

    async def candidates(self, pattern: "Pattern", matched: set[str] | None = None) -> AsyncGenerator[list[str]]:
        """Yields batches of paths in the scope, each path once. Every file that matches is among them.

        `matched` is given those that a server has read and found to match.
        """
        request, engine = self._context.request, self._context.project.engine
        seen: set[str] = set()
        unknown: list[str] = []  # at launch, the engine may name a file before Git has listed it

        def admit(paths: Iterable[str]) -> list[str]:
            new = [path for path in dict.fromkeys(paths) if path not in seen]
            seen.update(new)
            listed: list[str] = []
            for path in new:
                (listed if path in self.snapshot.files else unknown).append(path)
            return list(filter(self.passes, listed))

        first = self.snapshot.files
        if self.is_filtered and len(few := await select(self.passes, first.paths, FEW_FILES)) < FEW_FILES:
            yield admit(few)
            if (files := (await self._workspace.whole()).files) is not first:
                yield admit(files.members - first.members)
        else:
            pages = engine.candidates(
                pattern, request.options.page_size, matched, avoids_server=request.policy.avoids_server
            )
            async with aclosing(pages):
                async for page in pages:
                    for part in slices(page, PATHS_PER_BATCH):
                        if paths := admit(part):
                            yield paths
        files = (await self._workspace.whole()).files
        yield [path for path in unknown if path in files and self.passes(path)]
        yield await select(self.passes, self.ignored.paths)


def _few_named(filters: list[Filter]) -> list[str] | None:
    lists = (each.paths for each in filters if each.kind in ("branch", "only") and not each.excludes)
    few = (paths for paths in lists if len(paths) <= FEW_NAMED and not any(path.endswith("/") for path in paths))
    return next(map(sorted, few), None)
