"""Everything that touches Textual's private parts. The drivers stand apart only because Windows cannot import them."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from rich.segment import Segment
from textual._styles_cache import StylesCache
from textual.app import App
from textual.color import Color
from textual.css.styles import StylesBase
from textual.dom import DOMNode
from textual.driver import Driver
from textual.events import Key
from textual.geometry import Size, Spacing
from textual.strip import Strip
from textual.widget import Widget

from fff_tui.ui.key_decoding import Decoded

if TYPE_CHECKING:
    from fff_tui.ui.textual_internals.posix_drivers import PausingDriver

Result = TypeVar("Result")


class BaseApp(App[Result], inherit_bindings=False):
    """An app that on POSIX stops reading after some keys, so that an editor can read those that follow."""

    pauses_after: Callable[[Key], bool]
    _input: "PausingDriver | None" = None

    @property
    def unread(self) -> int:
        return self._input.unread if self._input else 0

    def take_unread(self) -> list[Decoded]:
        return self._input.take_unread() if self._input else []

    def resume_input(self) -> None:
        if self._input:
            self._input.resume_input()

    def paint_now(self) -> None:
        """Paints what has changed, unless that needs a layout. Textual takes five turns of the loop to get there."""
        screen = self.screen
        if any(widget._layout_required for widget in screen.walk_children(Widget, with_self=True)):
            return
        for widget in screen._compositor.visible_widgets:
            if widget._repaint_regions:  # also if it has asked already, or the frame would be half old
                widget._repaint_required = False
                screen._dirty_widgets.add(widget)
        screen._on_timer_update()

    def _build_driver(self, headless: bool, inline: bool, mouse: bool, size: tuple[int, int] | None) -> Driver:
        if headless or sys.platform == "win32":
            return super()._build_driver(headless, inline, mouse, size)
        from fff_tui.ui.textual_internals.posix_drivers import build_driver

        driver = build_driver(self, inline=inline, mouse=mouse, size=size, pauses_after=self.pauses_after)
        self._driver = self._input = driver
        return driver


class QuickFrame(StylesCache):
    """Puts the border beside lines that are styled already. Textual's way, line by line, is half of a paint's time.

    It applies no opacity, tint or outline.
    """

    def __init__(self) -> None:
        super().__init__()
        self._top = 0
        self._edges: tuple[list[Segment], list[Segment]] | None = None
        self._above: tuple[Strip, Strip] | None = None  # the last content line, and the same with its border

    def render(self, *arguments: Any, **options: Any) -> list[Strip]:
        self._edges = self._above = None
        return super().render(*arguments, **options)

    def render_line(
        self,
        styles: StylesBase,
        y: int,
        size: Size,
        content_size: Size,
        padding: Spacing,
        base_background: Color,
        background: Color,
        content_line: Callable[[int], Strip],
        *rest: Any,
    ) -> Strip:
        common = styles, y, size, content_size, padding, base_background, background
        if not y or y == size.height - 1 or not self._edges:
            top, right, bottom, left = styles.gutter
            line = super().render_line(*common, content_line, *rest)
            if top <= y < size.height - bottom and top <= 1 and bottom <= 1:
                self._top, self._edges = top, (list(line.crop(0, left)), list(line.crop(size.width - right)))
            return line
        (before, after), content = self._edges, content_line(y - self._top)
        if not self._above or self._above[0] is not content:
            fitted = (
                content if content.cell_length == content_size.width else content.adjust_cell_length(content_size.width)
            )
            self._above = content, Strip([*before, *fitted, *after], size.width)
        return self._above[1]


def styled_node(widget: Widget, class_name: str) -> DOMNode:
    """Returns a node with a class's styles. Textual's component classes would all be made before the first paint."""
    node = DOMNode(classes=class_name)
    node._attach(widget)
    widget.app.stylesheet.apply(node, animate=False)
    return node


def release_strips(strips: Iterable[Strip]) -> None:
    """Breaks the cycle between a painted strip and its own cache, which only a full garbage collection would free."""
    for strip in strips:
        strip._divide_cache.clear()


def forget_closed_widgets() -> None:
    """Clears the cache in which Textual would keep the last frame of each."""
    StylesCache.get_inner_outer.cache_clear()
