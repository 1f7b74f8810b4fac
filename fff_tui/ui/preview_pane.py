"""The selected row's preview. It takes keys and clicks; `preview_view.py` draws the text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual import events

from fff_tui.model.answer import Phase
from fff_tui.model.picker import Picker
from fff_tui.model.results import Results
from fff_tui.preview.loading import Preview
from fff_tui.preview.previewer import PreviewPosition
from fff_tui.sources.rows import FolderRow, GroupRow, Row
from fff_tui.ui.frame import TITLE_MARGIN
from fff_tui.ui.text_pane import TextPane

if TYPE_CHECKING:
    from fff_tui.match.lines import Matcher
    from fff_tui.query.options import NameInFile


class PreviewPane(TextPane):
    def __init__(
        self, picker: Picker, on_name: Callable[["NameInFile"], None], on_scroll: Callable[[], None], *, wrap: bool
    ) -> None:
        super().__init__(picker, on_scroll, wrap=wrap)
        self._follow_name = on_name
        self._as_diff = False
        self._lists_folders = False  # even those that have a README
        self._results: Results | None = None
        self._position_to_restore: PreviewPosition | None = None
        self._clicked: NameInFile | None = None

    @property
    def has_labels(self) -> bool:
        return bool(self._view and self._view.labels)

    @property
    def position(self) -> PreviewPosition:
        if self._position_to_restore:
            return self._position_to_restore
        if not (view := self._view) or not view.row:
            return PreviewPosition(None, 0, (1, 0), self._as_diff, self.shows_blame)
        line, row = view.viewport.top
        return PreviewPosition(view.row.key, view.current, (line, row), self._as_diff, self.shows_blame)

    def at_pointer(self, row: Row) -> Row:
        """Returns the row, moved to the pointer's line if the preview is of that row."""
        return self._view.row_at_pointer(row) if self._view and row.path and self._row_key == row.key else row

    def restore(self, position: PreviewPosition) -> None:
        """Restores the toggles now, and the rest once the row is selected again and its preview has loaded."""
        self._as_diff = position.as_diff
        self.previewer.want_blame(position.shows_blame)
        self._position_to_restore = position if position.row else None
        self.hide_labels()
        self._repaint()
        self.call_later(self.redraw)

    def redraw(self) -> None:
        row, results, previewer = self._picker.row, self._picker.results, self.previewer
        listing, view = results.listing, self._view
        is_toggled = self._lists_folders if isinstance(row, FolderRow) else self._as_diff
        subject = (
            listing.subject(row, is_toggled) if row and self.size.height and not isinstance(row, GroupRow) else None
        )
        # New rows are painted before their preview is read.
        previewer.want(self._as_toggled(subject), at_once=results is self._results)
        self._results = results
        if not previewer.is_current:  # the row belongs to a file that is still being read
            self._caught_up.clear()
            if previewer.preview is not self._preview:
                self._show(previewer.preview, None, None)
            return
        if previewer.preview is not self._preview or (view and (view.row, view.matcher) != (row, listing.matcher)):
            self._show(previewer.preview, row, listing.matcher)
        self._restore_position()
        self._caught_up.set()

    def on_click(self, event: events.Click) -> None:
        if not (view := self._view) or not (offset := event.get_content_offset(self)):
            return
        if event.chain == 1:
            # Moving the pointer can shift a long line or unpin one, so the name is noted first.
            self._clicked, view.labels = view.name_at(*offset), None
            view.point_at(offset.y)
            self.arrange_text()
        elif event.chain == 2 and self._clicked:
            self._follow_name(self._clicked)

    def toggle_diff(self) -> None:
        if isinstance(self._picker.row, FolderRow):
            self._lists_folders = not self._lists_folders
        else:
            self._as_diff = not self._as_diff
        self._on_arranged()

    def show_labels(self) -> bool:
        """Labels the names in view, and says whether there are any."""
        if self._view:
            self._view.show_labels()
            self.arrange_text()
        return self.has_labels

    def type_label(self, letter: str) -> "NameInFile | None":
        """Returns the name whose label this letter completes. The labels stay only if some go on with it."""
        name = self._view.labels.type(letter) if self._view and self._view.labels else None
        self.arrange_text()
        return name

    def hide_labels(self) -> None:
        if self._view:
            self._view.labels = None
            self.arrange_text()

    def arrange_text(self) -> None:
        super().arrange_text()
        self.set_titles(self.title(self.size.width - TITLE_MARGIN), self.details)

    def _show(self, preview: Preview | None, row: Row | None, matcher: "Matcher | None") -> None:
        last, self._view, self._preview = self._view, None, preview
        if preview and preview.document and not preview.note:
            from fff_tui.ui.preview_view import TextView  # the first paint does not need it

            self.width = self.size.width
            self._view = TextView(self, self.previewer, preview, row, matcher, wrap=self._wrap)
            self._view.start(last)
        self.arrange_text()

    def _restore_position(self) -> None:
        if not (position := self._position_to_restore) or self._picker.phase is Phase.SEARCHING:
            return
        if (view := self._view) and view.row and view.row.key == position.row:
            self._position_to_restore = None
            view.return_to(position.current, position.top)
            self.hide_labels()
        elif self._picker.is_loaded:  # the row is gone
            self._position_to_restore = None
