"""Shows the files of any search under their folders. Only the folders in view are ever looked into."""

import posixpath
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from fff_tui.match.file_roles import is_readme
from fff_tui.preview.loading import FolderEntry, Subject
from fff_tui.query.filters import needs_review
from fff_tui.query.options import Mode, Output
from fff_tui.repo.git import FileChange
from fff_tui.repo.snapshot import children, folders_above
from fff_tui.sources.listing import Listing, Report, Search, SearchContext, TreeShape, Wrapper, made_by
from fff_tui.sources.rows import FileRow, FolderRow, Row
from fff_tui.sources.table import SOURCES, Begin

REVEALED_FILES = 200  # of a narrowed list: the folders of the best start open
MANY_FILES = 5000  # rows for more plain files than this are made only when they come into view
MIXED_STATE = ".M"


async def as_tree(context: SearchContext, begin: Begin) -> Search:
    request = context.request
    flat = request._replace(is_tree=False, policy=request.policy._replace(orders_all_files=False))
    if SOURCES[request.options.mode].has_lines:
        needs_lines = request.narrow.strip() or request.options.mode == Mode.SMART
        flat = flat.with_options(output=Output.LINES if needs_lines else Output.COUNT, context=0)
    return Tree(context, await begin(context.asking(flat)))


class Tree(Wrapper):
    """Has rows once the inner search has ended, since a tree that grew would jump about."""

    def __init__(self, context: SearchContext, inner: Search) -> None:
        super().__init__(context, inner)
        self._flat = inner.listing()
        self._best_first: list[str] = []
        self._paths: list[str] = []  # sorted
        self._rows: dict[str, Row] = {}
        self._revealed: set[str] = set()
        self._states: Mapping[str, str] = {}
        self._folder_states: dict[str, str] = {}

    async def run(self, report: Report) -> None:
        await self._inner.run(lambda entries: report(0))
        await self._take_files()

    async def apply_changes(self, paths: set[str]) -> bool:
        if has_changed := await self._inner.apply_changes(paths) or self._states != self._git_states():
            await self._take_files()
        return has_changed

    def listing(self) -> Listing:
        flat, best_first = self._flat, self._best_first
        folders: dict[str, Row] = {}
        depths = dict(self._visible("", 0, folders))

        async def files() -> list[Row]:
            return list(map(self._file_row, best_first))

        subject_of_folder = cache(self._subject_of_folder)
        return replace(
            flat,
            keys=list(depths),
            read=made_by(lambda path: folders.get(path) or self._file_row(path)),
            can_read=lambda key: False,
            settled=0,
            has_likely_top=False,
            has_own_order=True,
            selected=self._file_row(best_first[0]) if best_first and self._is_narrowed else None,
            total=len(depths),
            file_count=None,
            line_counts=None,
            is_outline=False,
            tree=TreeShape(depths, self._folder_states, len(best_first), files),
            path_spans=lambda row: [] if isinstance(row, FolderRow) else flat.path_spans(row),
            subject=lambda row, is_toggled: (subject_of_folder if isinstance(row, FolderRow) else flat.subject)(
                row, is_toggled
            ),
        )

    @property
    def _is_narrowed(self) -> bool:
        request = self.context.request
        return bool(request.text.strip() or request.narrow.strip() or request.question)

    async def _take_files(self) -> None:
        flat, request = self._inner.listing(), self.context.request
        is_plain = request.options.mode == Mode.FILES and not request.narrow.strip() and not needs_review(flat.filters)
        if is_plain and len(flat.keys) > MANY_FILES and isinstance(flat.keys[0], str):
            rows, best_first = {}, list(flat.keys)
        else:
            rows = await _one_row_for_each_file(flat)
            best_first = list(rows)
        self._flat, self._rows, self._best_first, self._paths = flat, rows, best_first, sorted(best_first)
        revealed = best_first[:REVEALED_FILES] if self._is_narrowed else []
        self._revealed = {folder for path in revealed for folder in folders_above(path)}
        self._states = self._git_states()
        self._folder_states = {}
        for path, state in self._states.items():
            if self._holds(path):
                for folder in folders_above(path):
                    is_alike = self._folder_states.get(folder, state) == state
                    self._folder_states[folder] = state if is_alike else MIXED_STATE

    def _git_states(self) -> Mapping[str, str]:
        snapshot = self.context.project.workspace.latest
        return snapshot.states if snapshot else {}

    def _holds(self, path: str) -> bool:
        at = bisect_left(self._paths, path)
        return self._paths[at : at + 1] == [path]

    def _visible(self, folder: str, depth: int, folder_rows: dict[str, Row]) -> Iterator[tuple[str, int]]:
        """Yields the path and the depth of each row below a folder, and notes the rows of the folders."""
        for path, span in self._entries(folder):
            yield path, depth
            if path.endswith("/"):
                is_open = self.context.folds.get(path, path in self._revealed)
                folder_rows[path] = self._folder_row(path, path.removeprefix(folder), span, is_open)
                if is_open:
                    yield from self._visible(path, depth + 1, folder_rows)

    def _entries(self, folder: str) -> list[tuple[str, range]]:
        """Lists what a folder holds, in the order shown. A chain of single folders is one entry."""
        entries = []
        for path, span in sorted(children(self._paths, folder), key=lambda child: _order(child[0][len(folder) :])):
            if path.endswith("/"):
                shared = posixpath.commonprefix([self._paths[span[0]], self._paths[span[-1]]])
                path = shared[: shared.rfind("/") + 1]
            entries.append((path, span))
        return entries

    def _file_row(self, path: str) -> Row:
        return self._rows.get(path) or FileRow(path)

    def _folder_row(self, path: str, name: str, span: range, is_open: bool) -> Row:
        rows = [self._rows[self._paths[at]] for at in span] if self._rows else []
        change = _sum_of([row.change for row in rows if row.change])
        revision = rows[0].revision if rows and all(row.revision for row in rows) else ""
        return FolderRow(path, text=name, matches=len(span), revision=revision, change=change, is_open=is_open)

    def _subject_of_folder(self, row: Row, is_toggled: bool) -> Subject | None:
        """Returns the folder's README, unless the list is of changes; or else what it holds."""
        project, snapshot = self.context.project, self.context.project.workspace.latest
        if snapshot and not (is_toggled or row.change or row.revision):
            inside = (path for path, _ in children(snapshot.files.paths, row.path))
            if readmes := [path for path in inside if is_readme(path[len(row.path) :])]:
                return self.context.blank().subject(FileRow(min(readmes, key=len)), False)
        entries = tuple(FolderEntry(path, len(span)) for path, span in self._entries(row.path))
        return Subject(project.root.path, row.path, "", False, row.revision, entries=entries)


async def _one_row_for_each_file(listing: Listing) -> dict[str, Row]:
    """Returns each file's first row. Where it stands for lines or definitions, it counts them."""
    first: dict[str, Row] = {}
    counts: Counter[str] = Counter()
    async for rows in listing.read(listing.keys):
        for row in rows:
            if row.path and row.is_pickable:
                first.setdefault(row.path, row)
                counts[row.path] += row.matches or row.follows_text
    return {path: replace(row.as_kind(FileRow), matches=counts[path], definition=None) for path, row in first.items()}


def _order(name: str) -> tuple[bool, bool, bool, str]:
    """Sorts folders, then the README, then the other files; and after them all the dotfiles."""
    return name.startswith("."), not name.endswith("/"), not is_readme(name), name.casefold()


def _sum_of(changes: list[FileChange]) -> FileChange | None:
    if not changes:
        return None
    letters = {change.letter for change in changes}
    added, removed = sum(each.added or 0 for each in changes), sum(each.removed or 0 for each in changes)
    return FileChange(letters.pop() if len(letters) == 1 else "M", added, removed)
