"""Textual's POSIX drivers, with an input loop that survives any byte and ends without delay."""

import codecs
import os
import select
import time
from contextlib import suppress

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.drivers.linux_inline_driver import LinuxInlineDriver

# Just after input, a lone Esc is about to be recognised or the app is about to end.
ALERT_SECONDS = 0.25
ALERT_POLL_SECONDS = 0.003
IDLE_POLL_SECONDS = 0.1


def _read_input(driver: LinuxDriver | LinuxInlineDriver) -> None:
    parser = XTermParser()
    decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
    last_input = 0.0
    while not driver.exit_event.is_set():
        is_alert = time.monotonic() - last_input < ALERT_SECONDS
        text = ""
        if select.select([driver.fileno], [], [], ALERT_POLL_SECONDS if is_alert else IDLE_POLL_SECONDS)[0]:
            data = b""
            with suppress(OSError):
                data = os.read(driver.fileno, 4096)
            if not data:  # the terminal is gone
                driver.send_message(events.Callback(driver._app.action_quit))
                return
            text, last_input = decode(data), time.monotonic()
        for event in (*(parser.feed(text) if text else ()), *parser.tick()):
            if isinstance(event, events.CursorPosition):
                driver.cursor_origin = (event.x, event.y) if driver.is_inline else None
            else:
                driver.process_message(event)


class FullScreenDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        _read_input(self)


class InlineDriver(LinuxInlineDriver):
    def run_input_thread(self) -> None:
        _read_input(self)

    def write(self, data: str) -> None:
        # On a resize Textual clears the whole screen, and with it what stood above the prompt.
        super().write("\x1b[J" if data == "\x1b[2J" else data)
