"""Textual's POSIX drivers, with an input loop of our own.

Nothing can put a key back into a terminal. So the loop reads no further than a key that may start an editor, and what
was typed after it stays there for whoever reads next.
"""

import codecs
import fcntl
import os
import re
import select
import signal
import struct
import termios
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import TextIOWrapper
from typing import Any

from rich.control import Control
from rich.text import Text
from textual import constants, events
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.drivers.linux_inline_driver import LinuxInlineDriver
from textual.geometry import Offset
from textual.message import Message
from textual.messages import TerminalSupportsSynchronizedOutput

from fff_tui.errors import ERROR
from fff_tui.ui.key_decoding import Decoded, KeyDecoder, TerminalReport

POSITION_SECONDS = 0.25
POLL_SECONDS = 0.003
READ_BYTES = 4096
KITTY_REQUEST = re.compile(r"\A\x1b\[>\d+u\Z")
# Unambiguous chords, each with its key on the Latin layout. Textual would have plain text sent as codes too.
OUR_KITTY_REQUEST = "\x1b[>5u"
IS_KITTY_DISABLED = getattr(constants, "DISABLE_KITTY_KEY", False)  # Textual 8.2.5 has no such switch
KITTY_OFF, KITTY_ON = ("", "") if IS_KITTY_DISABLED else ("\x1b[=0u", "\x1b[=5u")
FOCUS_OFF, FOCUS_ON = "\x1b[?1004l", "\x1b[?1004h"
CLEAR_SCREEN, CLEAR_BELOW, ASK_POSITION = "\x1b[2J", "\x1b[J", "\x1b[6n"


class _ExitEvent(threading.Event):
    """Can be waited for with `select`, so that an idle input thread never has to wake."""

    def __init__(self) -> None:
        super().__init__()
        self.readable, self._writable = os.pipe()

    def set(self) -> None:
        super().set()
        self.wake()

    def wake(self) -> None:
        os.write(self._writable, b"!")


def build_driver(
    app: App[Any],
    *,
    inline: bool,
    mouse: bool,
    size: tuple[int, int] | None,
    pauses_after: Callable[[events.Key], bool] = lambda key: False,
) -> "PausingDriver":
    driver = (InlineDriver if inline else FullScreenDriver)(app, mouse=mouse, size=size)
    driver.exit_event, driver.pauses_after = _ExitEvent(), pauses_after
    return driver


class PausingDriver(Driver):
    """The input loop that both drivers share."""

    fileno: int
    exit_event: threading.Event
    pauses_after: Callable[[events.Key], bool]
    _key_thread: Any
    _enable_mouse_support: Callable[[], None]
    _disable_mouse_support: Callable[[], None]
    _is_paused = False

    @property
    def unread(self) -> int:
        """The number of bytes that wait in the terminal."""
        with suppress(OSError):
            return int(struct.unpack("i", fcntl.ioctl(self.fileno, termios.FIONREAD, bytes(4)))[0])
        return 0

    def take_unread(self) -> list[Decoded]:
        keys = KeyDecoder(0)
        data = _read(self.fileno, READ_BYTES) if self._is_paused and self.unread else b""
        return keys.feed(data.decode(errors="replace")) + keys.flush()

    def resume_input(self) -> None:
        if self._is_paused:
            assert isinstance(self.exit_event, _ExitEvent)
            self._is_paused = False
            self.exit_event.wake()
            self.write(KITTY_ON + FOCUS_ON)
            self._enable_mouse_support()

    def send_message(self, message: Message) -> None:
        self._send_together([message])

    def _send_together(self, messages: Iterable[Message]) -> None:
        """Posts them in one turn of the loop. Textual takes two for each, and a turn may wait behind a paint."""

        def post() -> None:
            for message in messages:
                self._app.post_message(message)

        self._loop.call_soon_threadsafe(post)

    def run_input_thread(self) -> None:
        try:
            self._read_input()
        except Exception:  # Textual would end the app as if the user had cancelled
            message = Text(f"fff-tui: an internal error while reading keys:\n{traceback.format_exc()}")
            self._app.call_later(self._app.exit, return_code=ERROR, message=message)

    def _stop_reading(self, *, keeps_keys: bool) -> None:
        """Replaces Textual's `disable_input`, which always throws away what waits in the terminal."""
        signal.signal(signal.SIGWINCH, signal.SIG_DFL)
        with suppress(OSError, termios.error):  # the terminal may be gone
            self.exit_event.set()
            if self._key_thread:
                self._key_thread.join()
            self.exit_event.clear()
            self._disable_mouse_support()
            if not keeps_keys:
                termios.tcflush(self.fileno, termios.TCIFLUSH)

    def _read_input(self) -> None:
        keys, reports = KeyDecoder(constants.ESCAPE_DELAY), XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        ending = self.exit_event
        assert isinstance(ending, _ExitEvent)
        while not ending.is_set():
            watched = [ending.readable] if self._is_paused else [ending.readable, self.fileno]
            ready = select.select(watched, [], [], None if self._is_paused else keys.timeout)[0]
            if ending.readable in ready:
                os.read(ending.readable, 1)
                continue
            try:
                decoded = self._read_burst(keys, decode) if ready else keys.flush()
            except EOFError:
                self.send_message(events.Callback(self._app.action_quit))
                return
            if self._has_pausing_key(decoded):
                self._is_paused = True
                self._loop.call_soon_threadsafe(self._ask_for_plain_keys)
            self._pass_on(decoded, reports)

    def _pass_on(self, decoded: list[Decoded], reports: XTermParser) -> None:
        """Keys go through Textual's queue as clicks do, or they would overtake them."""
        keys = [item for item in decoded if not isinstance(item, TerminalReport)]
        if len(keys) == len(decoded):
            self._send_together(keys)  # so that a burst is searched for and painted once
            return
        for item in decoded:
            for message in reports.feed(item.sequence) if isinstance(item, TerminalReport) else [item]:
                self.process_message(message)

    def _read_burst(self, keys: KeyDecoder, decode: Callable[[bytes], str]) -> list[Decoded]:
        """Reads what has arrived, up to a key that pauses."""
        decoded: list[Decoded] = []
        left = self.unread or 1
        while left > 0:
            if not (data := _read(self.fileno, min(left, keys.read_size))):
                raise EOFError
            left -= len(data)
            decoded += (new := keys.feed(decode(data)))
            if self._has_pausing_key(new):
                break
        return decoded

    def _has_pausing_key(self, decoded: list[Decoded]) -> bool:
        return any(isinstance(item, events.Key) and self.pauses_after(item) for item in decoded)

    def _ask_for_plain_keys(self) -> None:
        """Turns off the reports and the key protocol, which an editor would take for typing."""
        if self._is_paused:
            self.write(KITTY_OFF + FOCUS_OFF)
            self._disable_mouse_support()


def _read(terminal: int, size: int) -> bytes:
    """Reads bytes, or none once the terminal is gone."""
    with suppress(OSError):
        return os.read(terminal, size)
    return b""


def _write(terminal: int, data: bytes) -> None:
    """Writes all of it, unless the terminal is gone."""
    with suppress(OSError):
        while data:
            try:
                data = data[os.write(terminal, data) :]
            except BlockingIOError:  # as an editor may leave it
                select.select([], [terminal], [])


class FullScreenDriver(PausingDriver, LinuxDriver):
    """Asks the terminal nothing, since the answer could come among the keys for an editor."""

    _file: TextIOWrapper
    _unsent = ""

    def write(self, data: str) -> None:
        """Sends a frame as soon as it is whole. Textual's thread for this would wait behind the work that follows."""
        self._unsent += KITTY_REQUEST.sub(OUR_KITTY_REQUEST, data)
        if data == SYNC_END or not self._unsent.startswith(SYNC_START):
            whole, self._unsent = self._unsent, ""
            _write(self._file.fileno(), whole.encode(self._file.encoding, "replace"))

    def disable_input(self) -> None:
        self._stop_reading(keeps_keys=self._is_paused)

    def _request_terminal_sync_mode_support(self) -> None:
        self.send_message(TerminalSupportsSynchronizedOutput())  # one that does not ignores the mode

    def _query_in_band_window_resize(self) -> None:
        pass


class InlineDriver(PausingDriver, LinuxInlineDriver):
    """Asks for the cursor's position only when it may have moved, since a late answer lands on the shell's prompt."""

    _needs_position = True
    _unanswered = 0

    def write(self, data: str) -> None:
        if data == CLEAR_SCREEN:  # sent on a resize; it would take what stands above the prompt too
            data, self._needs_position = CLEAR_BELOW, True
        elif ASK_POSITION in data and self._needs_position and not self._is_paused:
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
        self._stop_reading(keeps_keys=self._is_paused and self._unanswered <= 0)

    def _request_terminal_sync_mode_support(self) -> None:
        pass  # Textual does not use the answer below the prompt

    @property
    def can_suspend(self) -> bool:
        return True

    def suspend_application_mode(self) -> None:
        app = self._app
        x, y = app._previous_cursor_position
        self.write(Control.move(-x, -y - app.INLINE_PADDING).segment.text)
        app._previous_cursor_position, self._needs_position = Offset(), True
        super().suspend_application_mode()
