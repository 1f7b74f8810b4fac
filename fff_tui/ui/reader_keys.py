"""Reads the reader's commands from keys, as Vim does: a count, and then one or two characters."""

from textual.events import Key

from fff_tui.config.actions import OwnAction, ReaderAction
from fff_tui.config.keymap import Keymap
from fff_tui.ui.key_decoding import LATIN_KEYS

MOST_DIGITS = 8


def typed_character(event: Key) -> str:
    """Returns the character that a key types, or nothing if it is a chord or a named key."""
    is_typed = event.is_printable and not event.key.startswith(("alt+", "ctrl+", "super+"))
    return event.character or "" if is_typed else ""


class ReaderKeys:
    def __init__(self, keymap: Keymap) -> None:
        self.count = 0  # that was typed before the last command, if any
        self.first = ""  # the first character of a command of two
        self._digits = ""
        self._keymap = keymap

    @property
    def pending(self) -> str:
        return self._digits + self.first

    def take(self, event: Key) -> ReaderAction | OwnAction | None:
        """Returns the action that this key completes. Esc, or a key that completes none, forgets what was begun."""
        character = _on_latin_layout(typed_character(event).strip())
        if not self.first and character.isascii() and character.isdigit() and (self._digits or character != "0"):
            self._digits = (self._digits + character)[:MOST_DIGITS]
            return None
        is_cancelled = event.key == "escape" and self.pending
        action = None if is_cancelled else self._keymap.reader_action_for(self.first + (character or event.key))
        if not (action or self.first) and character and self._keymap.begins_command(character):
            self.first = character
        else:
            self.count, self._digits, self.first = int(self._digits or 0), "", ""
        return action


def _on_latin_layout(character: str) -> str:
    latin = LATIN_KEYS.get(character.lower())
    return character if not latin else latin.upper() if character.isupper() else latin
