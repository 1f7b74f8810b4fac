"""Everything that touches Textual's private parts. The drivers stand apart only because Windows cannot import them."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from textual._styles_cache import StylesCache
from textual.app import App
from textual.dom import DOMNode
from textual.driver import Driver
from textual.strip import Strip
from textual.widget import Widget

Result = TypeVar("Result")


class BaseApp(App[Result], inherit_bindings=False):
    def _build_driver(self, headless: bool, inline: bool, mouse: bool, size: tuple[int, int] | None) -> Driver:
        if headless or sys.platform == "win32":
            return super()._build_driver(headless, inline, mouse, size)
        from fff_tui.ui.textual_internals.posix_drivers import build_driver

        self._driver = build_driver(self, inline=inline, mouse=mouse, size=size)
        return self._driver


def styled_node(widget: Widget, class_name: str) -> DOMNode:
    """Textual's component classes work like this too, but all of them before the first paint."""
    node = DOMNode(classes=class_name)
    node._attach(widget)
    widget.app.stylesheet.apply(node, animate=False)
    return node


def release_strips(strips: Iterable[Strip]) -> None:
    """Textual keeps a painted strip in its own cache, a cycle that only a full garbage collection would free."""
    for strip in strips:
        strip._divide_cache.clear()


def forget_closed_widgets() -> None:
    """Textual's cache would keep the last frame of each."""
    StylesCache.get_inner_outer.cache_clear()
