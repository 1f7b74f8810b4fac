"""Textual's POSIX drivers, with an input loop of our own."""

import codecs
import os
import re
import select
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

from rich.control import Control
from rich.text import Text
from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.drivers.linux_inline_driver import LinuxInlineDriver
from textual.geometry import Offset
from textual.message import Message

from fff_tui.model.outcome import ERROR
from fff_tui.ui.key_decoding import KeyDecoder, Report

POSITION_SECONDS = 0.25
POLL_SECONDS = 0.003
KITTY_REQUEST = re.compile(r"\A\x1b\[>\d+u\Z")
# Unambiguous chords, each with its key on the Latin layout. Textual would have plain text sent as codes too.
OUR_KITTY_REQUEST = "\x1b[>5u"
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


def _run_input(driver: LinuxDriver | LinuxInlineDriver) -> None:
    try:
        _read_input(driver)
    except Exception:  # Textual would end the app as if the user had cancelled
        message = Text(f"fff-tui: an internal error while reading keys:\n{traceback.format_exc()}")
        driver._app.call_later(driver._app.exit, return_code=ERROR, message=message)


def _read_input(driver: LinuxDriver | LinuxInlineDriver) -> None:
    keys, reports = KeyDecoder(constants.ESCAPE_DELAY), XTermParser()
    decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
    ending = driver.exit_event
    assert isinstance(ending, _ExitEvent)
    while not ending.is_set():
        ready = select.select([driver.fileno, ending.readable], [], [], keys.patience)[0]
        if ending.readable in ready:
            os.read(ending.readable, 1)
            continue
        if not ready:
            decoded = keys.flush()
        elif data := _read(driver.fileno):
            decoded = keys.feed(decode(data))
        else:
            driver.send_message(events.Callback(driver._app.action_quit))
            return
        for item in decoded:
            for message in reports.feed(item.sequence) if isinstance(item, Report) else [item]:
                driver.process_message(message)


def _read(terminal: int) -> bytes:
    """Empty once the terminal is gone."""
    with suppress(OSError):
        return os.read(terminal, 4096)
    return b""


class FullScreenDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        _run_input(self)

    def write(self, data: str) -> None:
        super().write(KITTY_REQUEST.sub(OUR_KITTY_REQUEST, data))


class InlineDriver(LinuxInlineDriver):
    """Textual asks for the cursor's position on every frame, and a late answer would land on the shell's prompt."""

    _needs_position = True
    _unanswered = 0

    def run_input_thread(self) -> None:
        _run_input(self)

    def write(self, data: str) -> None:
        if data == CLEAR_SCREEN:  # sent on a resize; it would take what stands above the prompt too
            data, self._needs_position = CLEAR_BELOW, True
        elif ASK_POSITION in data and self._needs_position:
            self._needs_position = False
            self._unanswered += 1
        else:
            data = data.replace(ASK_POSITION, "")
        super().write(KITTY_REQUEST.sub(OUR_KITTY_REQUEST, data))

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
