"""Keeps the preview up with the selection. Only the newest file is read, and its text comes before its details."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from fff_tui.errors import UserError
from fff_tui.preview.loading import (
    Outliner,
    PatchesOnDisk,
    Preview,
    Subject,
    changed_lines,
    is_quick_to_load,
    load_preview,
)
from fff_tui.repo import content_filters, git
from fff_tui.repo.disk import Document
from fff_tui.repo.git import GitReader
from fff_tui.repo.runner import NotFetched
from fff_tui.runtime import delays
from fff_tui.runtime.tasks import in_thread, preload
from fff_tui.syntax.languages import has_definitions

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.preview.colours import Colours, Highlighter
    from fff_tui.preview.diff_colours import DiffHighlighter
    from fff_tui.preview.diff_details import DiffDetails
    from fff_tui.repo.blame import Blame
    from fff_tui.syntax.outline import Outline

RUN_AHEAD = 100  # lines
LINES_BELOW_PANE = 10  # are outlined too, since they name a hunk whose header is the last in view


class PreviewPosition(NamedTuple):
    """What the pane showed of a row, to come back to."""

    row: object  # its key, or None
    current: int
    top: tuple[int, int]
    as_diff: bool
    shows_blame: bool


class Previewer:
    """`on_colours` is told of new syntax colours, and `on_detail` of every other addition."""

    def __init__(
        self,
        on_load: Callable[[], None],
        on_colours: Callable[[], None],
        on_detail: Callable[[], None],
        outline_of: Outliner,
        patches_on_disk: PatchesOnDisk,
    ) -> None:
        self.colours_ahead = False  # whether lines are coloured before they come into view
        self.preview: Preview | None = None
        self.signs: dict[int, str] = {}
        self.outline: Outline | None = None  # of a whole file
        self.diff_details: DiffDetails | None = None
        self.entry_outlines: dict[str, Outline] = {}  # of a folder's files
        self.blame: Blame | None = None
        self.blame_problem = ""
        self.wants_blame = False
        self._on_load = on_load
        self._on_colours = on_colours
        self._on_detail = on_detail
        self._outline_of = outline_of
        self._patches_on_disk = patches_on_disk
        self.wanted: Subject | None = None
        self._window = (1, 0)
        self._pinned: list[int] = []
        self._highlighter: Highlighter | DiffHighlighter | None = None
        self._has_new_colours = False
        self._borrowed: dict[int, Colours] = {}
        self._load_reader, self._signs_reader, self._blame_reader = GitReader(), GitReader(), GitReader()
        self._must_load = asyncio.Event()
        self._must_colour = asyncio.Event()
        self._must_sign = asyncio.Event()
        self._must_outline = asyncio.Event()
        self._must_outline_entries = asyncio.Event()
        self._must_blame = asyncio.Event()
        self._must_find_moves = asyncio.Event()
        self._blame_turn = asyncio.Lock()
        self._has_blame = False

    @property
    def is_current(self) -> bool:
        return (self.preview and self.preview.subject) == self.wanted

    def want(self, subject: Subject | None, *, at_once: bool) -> None:
        if subject != self.wanted:
            self.wanted = subject
            self._load_reader.cancel()
            if subject is None or (at_once and is_quick_to_load(subject)):
                self._show(subject and load_preview(subject))  # in time for the frame that moves the selection
            else:
                self._must_load.set()

    def take_over(self, other: "Previewer") -> None:
        """Starts with what another has loaded, so that the text is there at once, and in colour."""
        if other.preview and other.is_current:
            self._load_reader.cancel()
            self.wanted = other.wanted
            self._show(other.preview)
            self._borrowed = dict(other._highlighter.colours) if other._highlighter else {}
            self.signs, self.outline, self.blame = other.signs, other.outline, other.blame
            self.diff_details = other.diff_details

    def want_blame(self, is_wanted: bool) -> None:
        self.wants_blame = is_wanted
        if is_wanted:
            self._must_blame.set()
        else:
            self._blame_reader.cancel()

    async def await_blame(self) -> "Blame | None":
        """Returns the blame of the file shown, even if it is hidden on screen, or None if the user moves on."""
        preview = self.preview
        if not preview or not preview.subject.path or preview.note:
            return None
        await self._add_blame(preview)
        return self.blame if _content_key(preview) == _content_key(self.preview) else None

    def reload(self) -> None:
        self._must_load.set()

    def look_at(self, first: int, last: int, pinned: list[int]) -> None:
        if ((first, last), pinned) != (self._window, self._pinned):
            self._window, self._pinned = (first, last), pinned
            self._must_colour.set()
            if self.diff_details:
                self._must_outline.set()

    def colours(self, line: int) -> "Colours":
        own = self._highlighter.colours.get(line) if self._highlighter else None
        return self._borrowed.get(line, []) if own is None else own

    def outline_at(self, line: int) -> "Outline | None":
        """Returns the outline of the version that has a line of the document, if that is known by now."""
        return self.diff_details.outline_at(line) if self.diff_details and line else self.outline

    async def await_outline(self, line: int) -> "Outline | None":
        if details := self.diff_details:
            if line and details.lacking_outline([line]):
                await details.add_outline(line, self._outline_of)
        elif self.preview and self.preview.document and not self.outline:
            await self._add_outline(self.preview)
        return self.outline_at(line)

    async def stops(self, matcher: "Matcher | None", in_view: Container[int] = ()) -> list[int]:
        """Lists the lines worth jumping to: matches, or else the start of each change."""
        preview = self.preview
        if not preview or not (document := preview.document):
            return []
        if diff := preview.diff:  # a long hunk has further stops, so that no change is passed unseen
            unseen = (line for line in diff.change_lines if line not in in_view)
            return diff.sought_lines or sorted({*diff.hunk_lines, *unseen})
        if matcher:
            return [line async for lines in in_thread(_matching_lines(document, matcher)) for line in lines]
        if self.wants_blame and (blame := self.blame):
            return [index + 1 for index in range(len(blame)) if not index or blame[index] != blame[index - 1]]
        return sorted(line for line in self.signs if line - 1 not in self.signs)

    async def run(self) -> None:
        try:
            await asyncio.gather(
                self._keep_loading(),
                self._keep_adding(self._must_colour, self._add_colours),
                self._keep_adding(self._must_sign, self._add_signs),
                self._keep_adding(self._must_outline, self._add_outline),
                self._keep_outlining_entries(),
                self._keep_adding(self._must_find_moves, self._add_moves),
                self._keep_adding(self._must_blame, self._add_wanted_blame),
            )
        finally:
            for reader in (self._load_reader, self._signs_reader, self._blame_reader):
                reader.cancel()

    async def _keep_loading(self) -> NoReturn:
        while True:
            await self._must_load.wait()
            self._must_load.clear()
            subject = self.wanted
            self._load_reader = reader = GitReader()
            if subject and not is_quick_to_load(subject):
                preview: Preview | None = await asyncio.to_thread(load_preview, subject, reader)
            else:
                preview = subject and load_preview(subject)
            if not reader.is_cancelled:
                self._show(preview)
                self._on_load()

    def _show(self, preview: Preview | None) -> None:
        if _content_key(self.preview) != _content_key(preview):
            self._highlighter, self.signs, self.outline, self.blame, self.blame_problem = None, {}, None, None, ""
            self._borrowed, self.diff_details = {}, _new_details(preview)
        if preview and preview.subject.revision:
            self.signs = preview.signs
        self.entry_outlines = {}
        self.preview, self._has_blame = preview, False
        self._signs_reader.cancel()
        self._blame_reader.cancel()
        for event in (self._must_colour, self._must_sign, self._must_outline, self._must_blame, self._must_find_moves):
            event.set()
        if preview and preview.subject.entries:
            self._must_outline_entries.set()

    async def _keep_adding(self, is_due: asyncio.Event, add: Callable[[Preview], Awaitable[None]]) -> NoReturn:
        """Adds one kind of detail whenever it is due. Each kind has its own loop, so that none waits for another."""
        while True:
            await is_due.wait()
            is_due.clear()
            preview = self.preview
            if not self._highlighter:
                await asyncio.sleep(delays.KEY_REPEAT)
            if preview and preview is self.preview and preview.document and not preview.note:
                await add(preview)

    async def _keep_outlining_entries(self) -> NoReturn:
        while True:
            await self._must_outline_entries.wait()
            self._must_outline_entries.clear()
            await asyncio.sleep(delays.KEY_REPEAT)
            if not (preview := self.preview) or preview.subject.revision:
                continue
            for path, _ in preview.subject.entries[: self._window[1]]:
                is_worth_it = has_definitions(path) or path.endswith(".md")
                outline = await self._outline_of(preview.subject.root / path) if is_worth_it else None
                if preview is not self.preview:
                    break
                if outline:
                    self.entry_outlines[path] = outline
                    self._on_detail()

    async def _add_colours(self, preview: Preview) -> None:
        assert preview.document
        highlighter = self._highlighter or await _new_highlighter(preview)
        if preview is not self.preview:
            return
        self._highlighter, line_count = highlighter, preview.document.line_count

        async def colour(ranges: list[tuple[int, int]], is_wanted: Callable[[], bool]) -> None:
            ranges = [(max(1, first), min(last, line_count)) for first, last in ranges]
            for first, last in ranges:
                while is_wanted() and any(line not in highlighter.colours for line in range(first, last + 1)):
                    await asyncio.to_thread(highlighter.advance, first, last)
                    self._has_new_colours = True

        if self.colours_ahead:
            await asyncio.sleep(delays.FRAME)  # the lexer's thread would hold up the paint of what has just moved
        window = first, last = self._window
        await colour([window, *((line, line) for line in self._pinned)], lambda: preview is self.preview)
        if self._has_new_colours:
            self._has_new_colours = False
            self._on_colours()
        if self.colours_ahead:  # by whole runs, so that most moves find nothing to do
            below, above = (last // RUN_AHEAD + 2) * RUN_AHEAD, (first // RUN_AHEAD - 1) * RUN_AHEAD
            await colour([(last, below), (above, first)], lambda: not self._must_colour.is_set())

    async def _add_signs(self, preview: Preview) -> None:
        subject, signs = preview.subject, preview.signs
        if (subject.state or subject.base) and not (subject.revision or preview.diff):
            self._signs_reader = GitReader()
            signs = await asyncio.to_thread(changed_lines, subject, self._signs_reader)
        if preview is self.preview and signs != self.signs:
            self.signs = signs
            self._on_detail()

    async def _add_outline(self, preview: Preview) -> None:
        assert preview.document
        subject = preview.subject
        if details := self.diff_details:
            lines = range(self._window[0], min(self._window[1] + LINES_BELOW_PANE, preview.document.line_count) + 1)
            while preview is self.preview and (line := details.lacking_outline(lines)):
                await details.add_outline(line, self._outline_of)
                self._on_detail()
            return
        version = preview.document.content if subject.revision else None
        outline = await self._outline_of(subject.root / subject.path, version)
        if preview is self.preview and outline != self.outline:
            self.outline = outline
            self._on_detail()

    async def _add_moves(self, preview: Preview) -> None:
        if self.diff_details and await self.diff_details.add_moves(preview.subject, self._patches_on_disk):
            self._on_detail()

    async def _add_wanted_blame(self, preview: Preview) -> None:
        if self.wants_blame and preview.subject.path:
            await self._add_blame(preview)

    async def _add_blame(self, preview: Preview) -> None:
        async with self._blame_turn:
            if self._has_blame or preview is not self.preview:
                return
            self._blame_reader = reader = GitReader()
            blame, problem = None, ""
            try:
                blame = await asyncio.to_thread(_blame_of, preview, reader)
            except NotFetched:
                problem = "no blame: this partial clone lacks earlier versions"
            except UserError as error:
                problem = str(error)
            if not reader.is_cancelled:
                self.blame, self.blame_problem, self._has_blame = blame, problem, True
                self._on_detail()


def _new_details(preview: Preview | None) -> "DiffDetails | None":
    if not (preview and preview.diff):
        return None
    from fff_tui.preview.diff_details import DiffDetails

    return DiffDetails(preview.diff)


async def _new_highlighter(preview: Preview) -> "Highlighter | DiffHighlighter":
    assert preview.document
    if preview.diff:
        return (await preload(_import_diff_highlighter))(preview.diff)
    return (await preload(_import_highlighter))(preview.subject.path.rpartition("/")[2], preview.document)


def _import_highlighter() -> "type[Highlighter]":
    from fff_tui.preview.colours import Highlighter

    return Highlighter


def _import_diff_highlighter() -> "type[DiffHighlighter]":
    from fff_tui.preview.diff_colours import DiffHighlighter

    return DiffHighlighter


def _blame_of(preview: Preview, reader: GitReader) -> "Blame":
    from fff_tui.repo.blame import blame

    assert preview.document
    root, path = preview.subject.root, preview.subject.path
    if preview.diff and all(section.file.is_deleted for section in preview.diff.sections):
        return []
    if not preview.text_revision and not os.path.lexists(root / path):  # it is outside a sparse checkout
        return blame(reader, root, path, "HEAD")
    if preview.diff and any(section.file.is_submodule for section in preview.diff.sections):
        raise UserError("a submodule has no blame")
    if not preview.text_revision:
        target = Path(os.path.realpath(root / path))  # a link's preview is that of its target
        path = target.relative_to(root).as_posix() if target.is_relative_to(root) else path
        top, inner = git.owner(root, path)
        if not git.can_blame(top, inner):
            return [None] * (preview.diff.highest_number if preview.diff else preview.document.line_count)
        if reason := content_filters.why_not_comparable(top, inner):
            raise UserError(reason)
    return blame(reader, root, path, preview.text_revision)


def _matching_lines(document: Document, matcher: "Matcher") -> Iterator[list[int]]:
    first = 1
    for block in document.blocks():
        yield [first + index for index, _, _ in matcher.matching_lines(block)]
        first += block.count(b"\n")


def _content_key(preview: Preview | None) -> object:
    """Returns a value that is equal for two previews of the same text, so that their details can be kept."""
    if not preview or not preview.document:
        return None
    sections = preview.diff and preview.diff.sections
    return preview.subject.path, preview.text_revision, preview.document.content, sections
