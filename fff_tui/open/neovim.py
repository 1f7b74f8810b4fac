"""Talks to the Neovim in whose terminal the app runs."""

import os
import socket
import sys
from contextlib import suppress

from fff_tui.errors import UserError

CONNECT_SECONDS = 2
# In MessagePack: a request with the number 1, for nvim_exec(script, false), and how its reply starts.
REQUEST_START, REQUEST_END = b"\x94\x00\x01\xa9nvim_exec\x92\xdb", b"\xc2"
SUCCESS = b"\x94\x01\x01\xc0"
# Goes to a window for files: the last used in this tab, another there, one in the last used tab, or else a new one.
TO_FILE_WINDOW = """
stopinsert
let s:windows = []
for s:tab in filter([tabpagenr(), tabpagenr('#')], 'v:val')
  let s:numbers = [tabpagewinnr(s:tab), tabpagewinnr(s:tab, '#')] + range(1, tabpagewinnr(s:tab, '$'))
  let s:windows += map(filter(s:numbers, 'v:val'), 'win_getid(v:val, s:tab)')
endfor
call filter(s:windows, 'win_gettype(v:val) == "" && getbufvar(winbufnr(v:val), "&buftype") == ""')
call filter(s:windows, '!gettabwinvar(win_id2tabwin(v:val)[0], v:val, "&winfixbuf", 0)')
if empty(s:windows)
  topleft new
else
  call win_gotoid(s:windows[0])
endif
"""
KEY_NAMES = {"enter": "CR", "escape": "Esc", "backspace": "BS", "delete": "Del", "ctrl": "C", "alt": "M", "shift": "S"}


def running_address() -> str:
    """Returns Neovim's address if one listens there. The variable can outlive its Neovim, as in tmux."""
    if (address := os.environ.get("NVIM")) and sys.platform != "win32":
        with suppress(OSError, OverflowError), _connect(address):
            return address
    return ""


def run_script(address: str, script: str) -> None:
    """Runs Vim script in a window for files. It returns only once any question of Neovim's has been answered."""
    text = (TO_FILE_WINDOW + script).encode()
    try:
        with _connect(address) as connection:
            connection.sendall(REQUEST_START + len(text).to_bytes(4) + text + REQUEST_END)
            reply = connection.recv(4096)
    except OSError as error:
        raise UserError(f"Neovim could not be reached: {error.strerror}.") from error
    if not reply.startswith(SUCCESS):
        reason = reply.rpartition(b"Vim")[2].partition(b":")[2].decode(errors="ignore")
        raise UserError(f"Neovim could not open it. {reason}")


def key_notation(name: str) -> str:
    """Writes a key as Vim does: `ctrl+w` becomes `<C-w>`."""
    return "<" + "-".join(KEY_NAMES.get(part, part) for part in name.split("+")) + ">"


def _connect(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    if port.isdecimal() and "/" not in address:
        connection = socket.create_connection((host, int(port)), CONNECT_SECONDS)
    else:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(address)
        except OSError:
            connection.close()
            raise
    connection.settimeout(None)
    return connection
