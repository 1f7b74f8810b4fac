"""Says what a key means where the user is: in the list, in the tree, in the reader, or at a prompt."""

import time
from typing import NamedTuple

from textual.events import Key

from fff_tui.config.actions import Action, OwnAction, ReaderAction
from fff_tui.config.keymap import Keymap
from fff_tui.model.jump_list import Page
from fff_tui.model.picker import Picker
from fff_tui.runtime import delays
from fff_tui.sources.rows import GroupRow
from fff_tui.ui.key_decoding import LATIN_KEYS

MOST_DIGITS = 8
ALONG_THE_TRAIL = (ReaderAction.BACK, ReaderAction.FORWARD, Action.BACK, Action.FORWARD)
INTERRUPT = "ctrl+c"  # it quits even where Esc goes back


class TypedText(NamedTuple):
    text: str
    is_paste: bool = False


Keystroke = TypedText | Action | ReaderAction | OwnAction


def typed_character(event: Key) -> str:
    """Returns the character that a key types, or nothing if it is a chord or a named key."""
    is_typed = event.is_printable and not event.key.startswith(("alt+", "ctrl+", "super+"))
    return event.character or "" if is_typed else ""


class KeyMeanings:
    def __init__(self, picker: Picker, keymap: Keymap) -> None:
        self.reader_keys = ReaderKeys(keymap)
        self._picker = picker
        self._keymap = keymap
        self._stepped_at = 0.0  # when the last key went along the trail, or 0 if it did not

    def plainly(self, item: Keystroke | Key) -> Keystroke | None:
        """Returns the list's action for a key, or the text that it types."""
        if not isinstance(item, Key):
            return item
        character = typed_character(item)
        return self._keymap.action_for(item.key) or (TypedText(character) if character else None)

    def take(self, item: Keystroke | Key, *, in_modal: bool) -> Keystroke | None:
        """Returns what a key means now. Each key must be given once, in its turn."""
        stepped_at, self._stepped_at = self._stepped_at, 0.0
        is_reading = self._picker.page is not None
        if not isinstance(item, Key):
            # Pasted text is no command, and a click in the reader may come just before it is left.
            return None if not in_modal and isinstance(item, TypedText if is_reading else ReaderAction) else item
        chord = None if typed_character(item) else self._keymap.reader_action_for(item.key)
        if in_modal:
            return Action.QUIT if is_reading and chord is ReaderAction.CLOSE else self.plainly(item)
        stroke = self.reader_keys.take(item) if is_reading else self._in_list(item, chord, stepped_at)
        if stroke in ALONG_THE_TRAIL and self.plainly(item) not in ALONG_THE_TRAIL:  # by one of the reader's own keys
            self._stepped_at = time.monotonic()
        return stroke

    def _in_list(self, key: Key, in_reader: ReaderAction | OwnAction | None, stepped_at: float) -> Keystroke | None:
        picker, stroke, field = self._picker, self.plainly(key), self._picker.fields.current
        is_from_reader = picker.jumps.steps_back_to(Page) > 0
        is_repeat = time.monotonic() - stepped_at < delays.PATIENCE  # or one Ctrl+O too many would open and quit
        if in_reader is ReaderAction.BACK and (is_repeat or is_from_reader) and stroke is Action.OPEN_AND_QUIT:
            return Action.BACK
        if in_reader is ReaderAction.FORWARD and is_repeat and stroke is Action.MARK:
            return Action.FORWARD
        if stroke is Action.QUIT and is_from_reader and key.key != INTERRUPT and not picker.fields.narrow:
            return Action.BACK_TO_READER
        if field.cursor == len(field.text) and not key.key.startswith("ctrl+"):  # the arrows have no more to do there
            if stroke is Action.CURSOR_RIGHT:
                return Action.STEP_IN
            if stroke is Action.CURSOR_LEFT and (picker.request.is_tree or isinstance(picker.row, GroupRow)):
                return Action.STEP_OUT
        return stroke


class ReaderKeys:
    """Reads the reader's commands as Vim does: a count, and then one or two characters."""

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
