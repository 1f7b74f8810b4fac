"""What is added to a diff once it is on screen: the outlines of its two sides, and the lines that only moved."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fff_tui.errors import UserError
from fff_tui.preview.diff import CHANGES, Comparison, DiffLayout
from fff_tui.preview.loading import Outliner, PatchesOnDisk, Subject
from fff_tui.preview.moves import ChangedLine, Move, find_moves
from fff_tui.repo.git import GitReader
from fff_tui.repo.patches import FilePatch
from fff_tui.syntax.languages import language_of
from fff_tui.syntax.outline import CALLABLES, Outline

LEADING_LINES = 5  # of a hunk's changes, such as decorators, that may come before its function

Side = tuple[int, bool]  # the first line of a file's section, and whether the old version is meant


class DiffDetails:
    """Its methods take lines of the diff."""

    def __init__(self, diff: DiffLayout) -> None:
        self._diff = diff
        self._outlines: dict[Side, Outline | None] = {}
        self._moves: dict[ChangedLine, Move] = {}

    def outline_at(self, line: int) -> Outline | None:
        """Returns the outline of the version that has a line, if that is known by now."""
        return self._outlines.get(self._side_of(line))

    def scopes_of_hunk(self, header: int) -> list[str]:
        """Names the function that a hunk changes. Git's own heading is only the last line at the margin above it."""
        diff = self._diff
        changes, section = diff.changes_of_hunk(header), diff.line(header).section
        chains = [
            outline.scopes_at(diff.line(line).own_number)
            for line in changes
            if diff.document.line(line).strip() and (outline := self.outline_at(line))
        ]
        if chains:
            in_function = (chain for chain in chains[:LEADING_LINES] if any(scope.kind in CALLABLES for scope in chain))
            return [scope.name for scope in next(in_function, chains[0])]
        is_refused = any(self._outlines.get(self._side_of(line), True) is None for line in changes)
        return [diff.document.line(header)] if is_refused or not (section and language_of(section.file.path)) else []

    def move_of(self, line: int) -> Move | None:
        shown = self._diff.line(line)
        if not (self._moves and shown.section and shown.part in CHANGES):
            return None
        return self._moves.get(ChangedLine(shown.is_old, shown.section.file.path, shown.own_number))

    def lacking_outline(self, lines: Iterable[int]) -> int:
        """Returns the first of these lines whose version is still to be outlined, or 0."""
        coded = (line for line in lines if self._diff.line(line).own_number)
        return next((line for line in coded if self._side_of(line) not in self._outlines), 0)

    async def add_outline(self, line: int, outline_of: Outliner) -> None:
        diff, shown = self._diff, self._diff.line(line)
        assert shown.section
        file = diff.top / ((shown.is_old and shown.section.file.old_path) or shown.section.file.path)
        content = await asyncio.to_thread(diff.side, shown.section, is_old=shown.is_old) if language_of(file) else b""
        self._outlines[self._side_of(line)] = await outline_of(file, content) if content else None

    async def add_moves(self, subject: Subject, patches_on_disk: PatchesOnDisk) -> bool:
        """Says whether there is news."""
        diff, known, around = self._diff, self._moves, list[FilePatch]()
        if not diff.hunk_lines:
            return False
        with suppress(UserError):  # as in a partial clone; the moves within the file are still found
            if subject.path and diff.new:
                around = await asyncio.to_thread(_patches_between, diff.top, diff.old, diff.new, subject.ignores_space)
            elif subject.base and not diff.new and diff.top == subject.root:
                around = await patches_on_disk(subject.base, ignores_space=subject.ignores_space)
        shown = [section.file for section in diff.sections]
        self._moves = await asyncio.to_thread(find_moves, shown, around, ignores_space=subject.ignores_space)
        return self._moves != known

    def _side_of(self, line: int) -> Side:
        shown = self._diff.line(line)
        return shown.section.first_line if shown.section else 0, shown.is_old


@lru_cache(maxsize=1)  # a review's files share it
def _patches_between(top: Path, old: str, new: str, ignores_space: bool) -> list[FilePatch]:
    return Comparison(GitReader(), top, old, new, ignores_space=ignores_space).patch(context=0).files
