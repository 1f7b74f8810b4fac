"""Textual's POSIX drivers, with an input loop that survives any byte and ends without delay."""

import codecs
import os
import re
import select
import threading
import time
from contextlib import suppress
from typing import Any

from rich.control import Control
from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.drivers.linux_inline_driver import LinuxInlineDriver
from textual.geometry import Offset
from textual.message import Message

POSITION_SECONDS = 0.25
POLL_SECONDS = 0.003
ESCAPED_KEY = re.compile(r"\x1b((?![\[O])[\x01-\x1a\x20-\x7f])")
SHIFT, ALT, CTRL = 1, 2, 4
CLEAR_SCREEN, CLEAR_BELOW, ASK_POSITION = "\x1b[2J", "\x1b[J", "\x1b[6n"


class _ExitEvent(threading.Event):
    """Can be waited for with `select`, so that an idle input thread never has to wake."""

    def __init__(self) -> None:
        super().__init__()
        self.readable, self._writable = os.pipe()

    def set(self) -> None:
        super().set()
        os.write(self._writable, b"!")


def build_driver(app: App[Any], *, inline: bool, mouse: bool, size: tuple[int, int] | None) -> Driver:
    driver = (InlineDriver if inline else FullScreenDriver)(app, mouse=mouse, size=size)
    driver.exit_event = _ExitEvent()
    return driver


def _spell_out_alt(found: re.Match[str]) -> str:
    """Textual takes Esc + key for Alt + key only if nothing follows soon, and then only for some keys."""
    code, modifiers = ord(found[1]), ALT
    if found[1].isupper():
        code, modifiers = ord(found[1].lower()), ALT + SHIFT
    elif code < 0x20 and found[1] not in "\r\t":
        code, modifiers = code + 0x60, ALT + CTRL
    return f"\x1b[{code};{1 + modifiers}u"


def _read_input(driver: LinuxDriver | LinuxInlineDriver) -> None:
    parser = XTermParser()
    decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
    ending = driver.exit_event
    assert isinstance(ending, _ExitEvent)
    while not ending.is_set():
        timeout = None if parser._timeout_time is None else POLL_SECONDS  # a lone Esc is known by the pause after it
        text = ""
        ready = select.select([driver.fileno, ending.readable], [], [], timeout)[0]
        if ending.readable in ready:
            os.read(ending.readable, 1)
        elif ready:
            data = b""
            with suppress(OSError):
                data = os.read(driver.fileno, 4096)
            if not data:  # the terminal is gone
                driver.send_message(events.Callback(driver._app.action_quit))
                return
            text = ESCAPED_KEY.sub(_spell_out_alt, decode(data))
        for event in (*(parser.feed(text) if text else ()), *parser.tick()):
            driver.process_message(event)


class FullScreenDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        _read_input(self)


class InlineDriver(LinuxInlineDriver):
    """Textual asks for the cursor's position on every frame, and a late answer would land on the shell's prompt."""

    _needs_position = True
    _unanswered = 0

    def run_input_thread(self) -> None:
        _read_input(self)

    def write(self, data: str) -> None:
        if data == CLEAR_SCREEN:  # sent on a resize; it would take what stands above the prompt too
            data, self._needs_position = CLEAR_BELOW, True
        elif ASK_POSITION in data and self._needs_position:
            self._needs_position = False
            self._unanswered += 1
        else:
            data = data.replace(ASK_POSITION, "")
        super().write(data)

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self.cursor_origin = (message.x, message.y)
            self._unanswered -= 1
        else:
            super().process_message(message)

    def disable_input(self) -> None:
        deadline = time.monotonic() + POSITION_SECONDS
        while self._unanswered > 0 and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        super().disable_input()

    @property
    def can_suspend(self) -> bool:
        return True

    def suspend_application_mode(self) -> None:
        app = self._app
        x, y = app._previous_cursor_position
        self.write(Control.move(-x, -y - app.INLINE_PADDING).segment.text)
        app._previous_cursor_position, self._needs_position = Offset(), True
        super().suspend_application_mode()
