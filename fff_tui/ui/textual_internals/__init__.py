"""Everything that touches Textual's private parts. The drivers stand apart only because Windows cannot import them."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from textual._styles_cache import StylesCache
from textual.app import App
from textual.dom import DOMNode
from textual.driver import Driver
from textual.events import Key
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

    def _build_driver(self, headless: bool, inline: bool, mouse: bool, size: tuple[int, int] | None) -> Driver:
        if headless or sys.platform == "win32":
            return super()._build_driver(headless, inline, mouse, size)
        from fff_tui.ui.textual_internals.posix_drivers import build_driver

        driver = build_driver(self, inline=inline, mouse=mouse, size=size, pauses_after=self.pauses_after)
        self._driver = self._input = driver
        return driver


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
