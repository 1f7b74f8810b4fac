"""The files that a query's filters let through."""

from collections.abc import Sequence
from typing import NamedTuple

from fff_tui.query.filters import Filter, is_about_deleted, needs_review, needs_states, path_test
from fff_tui.query.parsing import Query
from fff_tui.repo.snapshot import NO_FILES, FileSet, Snapshot
from fff_tui.runtime.slicing import gather, load_module, slices
from fff_tui.sources.search import Inquiry

PATHS_PER_SLICE = 500
FEW_NAMED = 2000


class Resolved(NamedTuple):
    filters: list[Filter]  # each knows its paths
    fileless: FileSet  # listed although no file is on disk: deleted files, sparse ones and submodules


async def resolve(inquiry: Inquiry, filters: list[Filter]) -> Resolved:
    """A script gets deleted paths only if it asks for them."""
    if not needs_review(filters):
        moved = (await inquiry.project.workspace.exact()).moved_submodules if needs_states(filters) else NO_FILES
        return Resolved(filters, moved)
    branch = await load_module("fff_tui.sources.review.branch")
    review = await branch.review_for(inquiry.project, filters, inquiry.request.options.base)
    lists_deleted = not inquiry.is_for_script or any(map(is_about_deleted, filters))
    return Resolved(
        branch.with_paths(filters, review), review.fileless_with_deleted if lists_deleted else review.fileless
    )


def _few_named(filters: list[Filter]) -> list[str] | None:
    lists = (each.paths for each in filters if each.kind in ("branch", "only") and not each.excludes)
    few = (paths for paths in lists if len(paths) <= FEW_NAMED and not any(path.endswith("/") for path in paths))
    return next(map(sorted, few), None)


class Scope:
    def __init__(
        self, inquiry: Inquiry, query: Query, snapshot: Snapshot, resolved: Resolved, *, is_typed: bool
    ) -> None:
        self._is_typed = is_typed
        self.is_filtered = bool(query.filters)
        self.passes = path_test(resolved.filters, snapshot.states)
        self.fileless = resolved.fileless
        self.few = _few_named(resolved.filters)  # if known, a short list that holds every path that passes
        self._inquiry = inquiry
        self._query = query
        self._workspace = inquiry.project.workspace
        self._begun_on = snapshot

    @classmethod
    async def of(cls, inquiry: Inquiry, query: Query, *, is_typed: bool = True) -> "Scope":
        """`is_typed` says that the query is the request's text, parsed."""
        workspace = inquiry.project.workspace
        if inquiry.request.options.no_ignore:
            await workspace.ignored_files()
        resolved = await resolve(inquiry, query.filters)
        snapshot = await (workspace.exact() if query.asks_git else workspace.snapshot())
        return cls(inquiry, query, snapshot, resolved, is_typed=is_typed)

    @property
    def snapshot(self) -> Snapshot:
        return self._workspace.latest or self._begun_on

    @property
    def ignored(self) -> FileSet:
        return self._workspace.ignored if self._inquiry.request.options.no_ignore else NO_FILES

    @property
    def is_outdated(self) -> bool:
        """Whether the same words now select other files. A word is a filter only while its folder exists."""
        now, then = self.snapshot, self._begun_on
        if self._query.asks_git and now.states != then.states:
            return True
        return self._is_typed and now.files is not then.files and self._inquiry.parse().filters != self._query.filters

    def holds(self, path: str) -> bool:
        return (path in self.snapshot.files.members or path in self.ignored.members) and self.passes(path)

    async def passing(self, paths: Sequence[str], enough: float = float("inf")) -> list[str]:
        return await gather((list(filter(self.passes, part)) for part in slices(paths, PATHS_PER_SLICE)), enough)
