"""Keeps the preview up with the selection: only the newest file is read, and details follow the text."""

import asyncio
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NoReturn

from fff_tui.preview.document import Document
from fff_tui.preview.loading import Preview, Subject, changed_lines, is_quick_to_load, load_preview
from fff_tui.runtime.slicing import in_thread, load_module

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.preview.colours import Colours, Highlighter

# While a key is held down, each file is gone before its colours could be seen.
DETAIL_DELAY_SECONDS = 0.04
LIST_FIRST_SECONDS = 0.008  # new rows are painted before their preview


class Previewer:
    def __init__(self, on_load: Callable[[], None], on_detail: Callable[[], None]) -> None:
        self.preview: Preview | None = None
        self.signs: dict[int, str] = {}
        self._on_load = on_load
        self._on_detail = on_detail
        self._wanted: Subject | None = None
        self._window = (1, 0)
        self._highlighter: Highlighter | None = None
        self._has_signs = False
        self._must_load = asyncio.Event()
        self._must_detail = asyncio.Event()

    @property
    def is_current(self) -> bool:
        return (self.preview and self.preview.subject) == self._wanted

    def want(self, subject: Subject | None, *, at_once: bool) -> None:
        if subject != self._wanted:
            self._wanted = subject
            if subject is None or (at_once and is_quick_to_load(subject)):
                self._show(subject and load_preview(subject))  # in time for the frame that moves the selection
            else:
                self._must_load.set()

    def reload(self) -> None:
        self._must_load.set()

    def look_at(self, first: int, last: int) -> None:
        if (first, last) != self._window:
            self._window = first, last
            self._must_detail.set()

    def colours(self, line: int) -> "Colours":
        return self._highlighter.colours.get(line, []) if self._highlighter else []

    async def stops(self, matcher: "Matcher | None") -> list[int]:
        """The lines worth jumping to: matches, or else the start of each change."""
        preview = self.preview
        if not preview or not (document := preview.document):
            return []
        if preview.subject.as_diff:
            return [
                n for n, place in enumerate(preview.diff_numbers[:-1], 1) if not place and document.line(n)[:1] == "@"
            ]
        if not matcher:
            return sorted(line for line in self.signs if line - 1 not in self.signs)
        return [line async for lines in in_thread(_matching_lines(document, matcher)) for line in lines]

    async def run(self) -> None:
        await asyncio.gather(self._keep_loading(), self._keep_detailing())

    async def _keep_loading(self) -> NoReturn:
        while True:
            await self._must_load.wait()
            await asyncio.sleep(LIST_FIRST_SECONDS)
            self._must_load.clear()
            subject = self._wanted
            preview = await asyncio.to_thread(load_preview, subject) if subject else None
            if subject is self._wanted:
                self._show(preview)
                self._on_load()

    def _show(self, preview: Preview | None) -> None:
        if _text_of(self.preview) != _text_of(preview):
            self._highlighter, self.signs = None, {}
        self.preview, self._has_signs = preview, False
        self._must_detail.set()

    async def _keep_detailing(self) -> NoReturn:
        while True:
            await self._must_detail.wait()
            self._must_detail.clear()
            preview = self.preview
            if not self._highlighter:
                await asyncio.sleep(DETAIL_DELAY_SECONDS)
            if preview and preview is self.preview and not preview.subject.as_diff:
                await self._add_details(preview)

    async def _add_details(self, preview: Preview) -> None:
        if not (document := preview.document) or preview.note:
            return
        syntax = await load_module("fff_tui.preview.colours")
        if preview is not self.preview:
            return
        highlighter = self._highlighter or syntax.Highlighter(preview.subject.path.rpartition("/")[2], document)
        self._highlighter = highlighter
        while preview is self.preview:
            first, last = self._window
            if not await asyncio.to_thread(highlighter.advance, first, min(last, document.line_count)):
                break
        self._on_detail()
        if preview is self.preview and not self._has_signs:
            signs = await asyncio.to_thread(changed_lines, preview.subject) if preview.subject.state else {}
            if preview is self.preview and (signs or self.signs):
                self.signs = signs
                self._on_detail()
            self._has_signs = preview is self.preview


def _matching_lines(document: Document, matcher: "Matcher") -> Iterator[list[int]]:
    first = 1
    for block in document.blocks():
        yield [first + index for index, _, _ in matcher.matching_lines(block)]
        first += block.count(b"\n")


def _text_of(preview: Preview | None) -> tuple[str, bytes] | None:
    return (preview.subject.path, preview.document.content) if preview and preview.document else None
