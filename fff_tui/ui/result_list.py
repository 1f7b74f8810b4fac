"""The list: its scrolling, its titles, and what it says when it is empty. Only the lines in view are ever drawn."""

import asyncio
import math
import textwrap
from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.strip import Strip

from fff_tui.config.keymap import Keymap
from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.model.results import Results
from fff_tui.query.options import Mode
from fff_tui.runtime import delays
from fff_tui.sources.listing import Listing
from fff_tui.sources.rows import GroupRow, Row
from fff_tui.text import counted
from fff_tui.ui.drawing import Canvas
from fff_tui.ui.frame import TITLE_MARGIN
from fff_tui.ui.row_painter import (
    AFTER_GAP,
    ListLine,
    RowDetails,
    RowPainter,
    describe_git_state,
    namesakes,
    needed_cells,
    summary_spans,
)

SCROLL_MARGIN = 2
WHEEL_ROWS = 3
KEPT_STRIPS = 150
LEAST_LINES_TO_PIN = 4
EMPTY_TEXT_CELLS = 68
FILTERED = ("*.py !tests/ …", "filters go first")
EXAMPLES: dict[str, list[tuple[str, str]]] = {
    Mode.SYMBOLS: [
        ("get_user", "whole, or a part; typos are fine"),
        ("Cart.total", "a member"),
        ("models.py@", "a file's outline"),
    ],
    Mode.TEXT: [("def main(", "spaces and signs count"), FILTERED, ("git:modified …", "only in changed files")],
    Mode.REGEX: [(r"def \w+_view\(", "ripgrep's syntax"), FILTERED],
    Mode.ANY: [('TODO FIXME "not done"', "any one of them"), FILTERED],
    Mode.FUZZY: [("retrun reponse", "all the words, typos included"), FILTERED],
    Mode.ABOUT: [("retry a failed request", "any order, any form"), FILTERED],
}


class ResultList(Canvas):
    """Shows the picker's results. A line is a row or a header; `Results.line_of` and `Results.at_line` convert."""

    def __init__(
        self, picker: Picker, keymap: Keymap, on_double_click: Callable[[], None], on_scroll: Callable[[], None]
    ) -> None:
        super().__init__()
        self.details = RowDetails(picker.outline_of, self._repaint)
        self.marks_in_view = 0
        self.selected_line = 0  # from the top of the pane
        self._picker = picker
        self._key_map = keymap
        self._on_double_click = on_double_click
        self._on_scroll = on_scroll
        self._results = Results(Listing())
        self._top = 0
        self._restored_line: int | None = None
        self._has_waited = False
        self._wait_timer: asyncio.TimerHandle | None = None
        self._lines: list[ListLine] = []  # those in view
        self._strips: dict[ListLine, Strip] = {}
        self._empty_text: list[list[Segment]] = []

    def page(self, direction: int) -> int:
        """Returns how many matches lie within one page of the selection."""
        results = self._picker.results
        if not results:
            return 0
        selected = self._picker.number
        line = results.line_of(results.picks[selected]) + direction * max(1, self.size.height - SCROLL_MARGIN)
        beyond = max(0, line - results.line_count + 1)
        number = results.pick_near(results.at_line(max(0, line - beyond))[0]) + beyond
        return max(1, abs(number - selected)) * direction

    @property
    def needed_width(self) -> int:
        """The cells in which the rows in view and the titles would be whole, with the border."""
        if not self._lines:
            is_searching = self._picker.phase is Phase.SEARCHING
            return max(self.outer_size.width, 0 if is_searching else EMPTY_TEXT_CELLS)  # the preview is empty too
        rows = max(needed_cells(line, self._results.listing) for line in self._lines)
        return max(rows, *(cell_len(title) + TITLE_MARGIN for title in self.titles)) + 2

    def restore(self, selected_line: int) -> None:
        """Says where in the pane the next results will have their selection."""
        self._restored_line = selected_line

    def stop_waiting(self) -> None:
        if self._wait_timer:
            self._wait_timer.cancel()
        self._wait_timer, self._has_waited = None, False

    def redraw(self) -> None:
        picker, earlier, is_slow = self._picker, self._results, self._is_slow()
        self._scroll_to_selection()
        in_view = self._rows_in_view()
        self.marks_in_view = sum(row in picker.marks for row in in_view)
        self.details.look_at(picker.root, in_view)
        picker.look_at([row.path for row in in_view if row.is_on_disk])
        self.set_titles(_title(picker, is_slow=is_slow), _subtitle(picker, self._key_map))

        is_dimmed = (is_slow and picker.phase is Phase.SEARCHING) or bool(picker.problem)
        count = min(self.size.height, self._results.line_count - self._top)
        lines, empty_text = [self._line_at(y, is_dimmed) for y in range(count)], self._empty_text
        if picker.phase is not Phase.SEARCHING or is_slow:  # or it would blink with every key
            empty_text = [] if self._results else self._draw_empty_text()
        if self._results is not earlier:  # a search's next listing most often has the same rows in view
            if lines == self._lines and self._looks_as_in(earlier):
                self._strips = {line: self._strips[line] for line in lines if line in self._strips}
            else:
                self._repaint()
        if (lines, empty_text) != (self._lines, self._empty_text):
            self._lines, self._empty_text = lines, empty_text
            self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = {}

    def on_resize(self) -> None:
        self._repaint()
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and self._top + offset.y < self._results.line_count:
            self._picker.select(self._results.pick_near(self._results.at_line(self._top + offset.y)[0]))
            if event.chain == 2:
                self._on_double_click()

    def on_mouse_scroll_down(self) -> None:
        self._picker.select(self._picker.number + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._picker.select(self._picker.number - WHEEL_ROWS)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return self.line(self._empty_text[y]) if y < len(self._empty_text) else self.blank_line()
        line = self._lines[y]
        if (strip := self._strips.get(line)) is None:
            if len(self._strips) > KEPT_STRIPS:
                self._strips = {}
            strip = self._strips[line] = RowPainter(self, self._results, self.details, line).draw()
        return strip

    def _repaint(self) -> None:
        self._strips = {}
        self.refresh()

    def _line_at(self, y: int, is_dimmed: bool) -> ListLine:
        picker, results = self._picker, self._results
        position, is_header = results.at_line(self._top + y)
        row = results.rows[position]
        is_header |= y == 0 and row.is_under_header and self._has_room_to_pin()  # it stays while its lines scroll
        shows_state = not row.revision and (is_header or not row.is_under_header)
        tree = results.listing.tree
        state = (picker.git_states.get(row.path) or (tree and tree.states.get(row.path))) if shows_state else None
        state_sign = describe_git_state(state)[0] if state else ""
        is_viewed = bool(results.listing.ticks and row.path in results.listing.ticks.viewed)
        if is_header:
            sign = row.change.letter if row.change else state_sign
            return ListLine(
                position, row, sign, is_dimmed, True, results.lines_in_file_of(position), is_viewed=is_viewed
            )
        has_context = picker.options.context > 0
        return ListLine(
            position,
            row,
            row.sign or state_sign or (AFTER_GAP if has_context and self._follows_gap(position) else ""),
            is_dimmed,
            is_selected=y == self.selected_line,
            is_marked=row in picker.marks,
            is_viewed=is_viewed and not row.is_under_header,
            digits=len(str(results.highest_line)),
            has_context=has_context,
            depth=tree.depths[row.path] if tree else None,
        )

    def _looks_as_in(self, earlier: Results) -> bool:
        """Says whether the lines in view have the same highlights and shortened folders as in the earlier results."""

        def looks(results: Results, line: ListLine) -> object:
            listing, row = results.listing, line.row
            text_spans = listing.text_spans(row, row.start, row.end + self.width) if row.text else []
            folders = set(namesakes(results, line.position))
            spans = listing.path_spans(row), text_spans, summary_spans(row, listing)
            return listing.is_outline, listing.is_merged, spans, folders, listing.message(row)

        return all(looks(earlier, line) == looks(self._results, line) for line in self._lines)

    def _follows_gap(self, position: int) -> bool:
        """Says whether some lines of the file are left out above this one."""
        above, row = self._results.rows[max(0, position - 1)], self._results.rows[position]
        return row.is_under_header and above.path == row.path and above.line + 1 < row.line

    def _has_room_to_pin(self) -> bool:
        """Says whether a header may cover the top line. Over a file's last, it would stand straight above the next."""
        return self.size.height >= LEAST_LINES_TO_PIN and not self._results.at_line(self._top + 1)[1]

    def _is_slow(self) -> bool:
        """Says whether the search has gone on long enough for a sign of waiting."""
        if self._picker.phase.is_final:
            self.stop_waiting()
        elif not self._wait_timer:
            self._wait_timer = asyncio.get_running_loop().call_later(delays.GLANCE, self._show_wait)
        return self._has_waited

    def _show_wait(self) -> None:
        self._has_waited = True
        self._picker.update()

    def _scroll_to_selection(self) -> None:
        picker, results, height = self._picker, self._picker.results, self.size.height
        line = results.line_of(results.picks[picker.number] if results else 0)
        if results is not self._results:  # the selection keeps its place on screen
            on_screen = self.selected_line if picker.is_held else height
            if self._restored_line is not None:
                self._top = line - self._restored_line
            elif not (picker.is_held and results.listing.tree and self._results.listing.tree):  # a folder was opened
                self._top = line - on_screen
            self._results, self._restored_line = results, None
        margin = max(0, min(max(SCROLL_MARGIN, picker.options.context + 1), (height - 1) // 2))
        self._top = min(max(self._top, line + margin - height + 1), line - margin)
        self._top = max(0, min(self._top, results.line_count - height))
        self.selected_line = line - self._top
        self._on_scroll()

    def _rows_in_view(self) -> list[Row]:
        results = self._results
        if not results.rows:
            return []
        last_line = min(self._top + self.size.height, results.line_count) - 1
        return results.rows[results.at_line(self._top)[0] : results.at_line(max(self._top, last_line))[0] + 1]

    def _draw_empty_text(self) -> list[list[Segment]]:
        sentences = _why_empty(self._picker, self._key_map)
        width, lines = max(1, self.size.width - 4), list[list[Segment]]([[]])
        for number, sentence in enumerate(sentences):
            lines += [[self.text(f"  {part}", "muted" if number else "")] for part in textwrap.wrap(sentence, width)]
            lines += [] if number else [[]]
        examples = _examples(self._picker)
        cells = max((len(typed) for typed, _ in examples), default=0)
        return lines + [
            [self.text(f"  {typed:<{cells}}", "key"), self.text(f"   {use}", "muted")] for typed, use in examples
        ]


def _title(picker: Picker, *, is_slow: bool) -> str:
    results, listing = picker.results, picker.listing
    if picker.phase is Phase.SEARCHING and is_slow:
        return picker.activity or "searching…"
    if listing.prompt or (listing.outside and not results):
        return ""
    if not results and listing.hides_viewed and listing.ticks and listing.ticks.why_none_is_left():
        return listing.ticks.progress
    if not results:
        return "no match" if results.total == 0 else ""
    parts = [results.reading] if results.reading else []
    if listing.gaps.is_approximate:
        parts.append("approximate")
    parts.append(_position(picker))
    if listing.ticks and listing.ticks.viewed:
        parts.append(listing.ticks.progress)
    if listing.tree:
        parts.append(f"tree of {counted(listing.tree.file_count, 'file')}")
    if not picker.phase.is_final:
        parts += [picker.activity or "searching…"] if is_slow else []
    elif results.shortfall:
        parts.append("incomplete")
    elif not results.done:
        parts.append(_page(picker))
    return " · ".join(parts)


def _page(picker: Picker) -> str:
    size, total = picker.options.page_size, picker.results.total
    page = f"page {picker.number // size + 1}"
    if total is None:
        return f"{page} · more ↓"
    return f"{page}/{math.ceil(total / size):,}"


def _position(picker: Picker) -> str:
    """Reads as "3 of 120". A total that could still change has a plus sign."""
    results, position = picker.results, f"{picker.number + 1:,} of"
    if picker.request.is_about_name and picker.phase is Phase.COMPLETE and results.done:  # headings do not count
        counts = [not isinstance(results.pick(number), GroupRow) for number in range(len(results))]
        if not all(counts):
            files = f" in {counted(results.file_count, 'file')}" if results.file_count else ""
            return f"{sum(counts[: picker.number + 1]):,} of {sum(counts):,}{files}" if any(counts) else "no uses"
    if results.total is None or picker.phase is Phase.SETTLING:
        return f"{position} {results.total or len(results):,}+"
    if results.file_count is None:
        return f"{position} {results.total:,}"
    return f"{position} {results.total:,} in {counted(results.file_count, 'file')}"


def _subtitle(picker: Picker, keymap: Keymap) -> str:
    marks, listing = picker.marks, picker.listing
    parts = [f"{len(marks):,} marked"] if marks else []
    if unsearched := listing.gaps.unsearched:
        parts.append(f"{unsearched} skipped")
    if picker.results:
        parts += _advice(picker, keymap)
    return " · ".join(parts)


def _advice(picker: Picker, keymap: Keymap) -> list[str]:
    return [f"{advice.finding}; {keymap.label(advice.action)} {advice.effect}" for advice in picker.advice]


def _why_empty(picker: Picker, keymap: Keymap) -> list[str]:
    """Says what an empty list means, and what was left out of the search."""
    results, listing, request = picker.results, picker.listing, picker.request
    if picker.problem or results.shortfall:
        return ["This query cannot be run." if picker.problem else "The search did not finish."]
    if picker.phase is not Phase.COMPLETE:
        return []
    if listing.prompt:
        return [listing.prompt]
    if listing.outside:
        return [f"{request.text} is from {listing.outside}, outside this repository."]
    is_all_viewed = listing.ticks and listing.empty_reason == listing.ticks.why_none_is_left()
    if (listing.is_outline or request.is_about_name or is_all_viewed) and listing.empty_reason:
        return [listing.empty_reason]
    lines = ["No match."]
    if listing.empty_reason:
        lines.append(listing.empty_reason)
    if filters := listing.filters:
        lines.append(f"Filters: {' '.join(map(str, filters))}")
    if request.narrow.strip():
        lines.append(f"Narrowed to rows with {request.narrow}")
    lines += [f"{advice}." for advice in _advice(picker, keymap)]
    if unsearched := listing.gaps.unsearched:
        lines.append(f"Skipped {unsearched}; Status, in the palette, says why.")
    return lines


def _examples(picker: Picker) -> list[tuple[str, str]]:
    is_waiting_for_text = picker.phase is Phase.COMPLETE and picker.listing.prompt and not picker.request.text
    return EXAMPLES.get(picker.options.mode, []) if is_waiting_for_text else []
