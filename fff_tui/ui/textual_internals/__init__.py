"""Everything that touches Textual's private parts. The drivers stand apart only because Windows cannot import them."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import Console
from textual._compositor import Compositor, CompositorUpdate
from textual._styles_cache import StylesCache
from textual.app import App
from textual.dom import DOMNode
from textual.driver import Driver
from textual.events import Key
from textual.geometry import Region
from textual.screen import Screen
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

    def get_default_screen(self) -> Screen[None]:
        self._disable_notifications = self._disable_tooltips = True  # we show neither, and each is a widget to lay out
        screen = Screen[None](id="_default")
        screen._compositor = _QuickCompositor()
        return screen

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


class _Lines(CompositorUpdate):
    def __init__(self, parts: list[tuple[Region, list[Strip]]]) -> None:
        self._parts = parts

    def render_segments(self, console: Console) -> str:
        return "".join(
            f"\x1b[{y};{region.x + 1}H{line.render(console)}"
            for region, lines in self._parts
            for y, line in enumerate(lines, region.y + 1)
        )


class _QuickCompositor(Compositor):
    def render_partial_update(self) -> Any:
        """Draws only the widgets that have changed, if nothing covers them. Textual would draw all behind them too."""
        parts = []
        for dirty in self._dirty_regions:
            if not (widget := self._only_widget_in(dirty)):
                return super().render_partial_update()
            region, _ = self.visible_widgets[widget]
            parts.append((dirty, widget.render_lines(dirty.translate(-region.offset))))
        self._dirty_regions.clear()
        return _Lines(parts) if parts else None

    def _only_widget_in(self, area: Region) -> Widget | None:
        for widget, (region, clip) in self.visible_widgets.items():  # from front to back
            if region.overlaps(area):
                return widget if region.contains_region(area) and clip.contains_region(area) else None
        return None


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
