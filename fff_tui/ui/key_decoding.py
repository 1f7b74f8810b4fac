"""Turns what a terminal sends into key and paste events.

It reads the spellings of xterm, tmux, rxvt and the Linux console, and the kitty keyboard protocol, whichever was
asked for. A sequence that it does not know is dropped, never typed. Keys have the names that Textual gives them.
"""

import re
import sys
import unicodedata
from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple

from textual.events import Key, Paste
from textual.keys import KEY_NAME_REPLACEMENTS

ESC = "\x1b"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
# How long the rest of a sequence or paste may take, once it is too long to have been typed.
STALL_SECONDS = 2.0
LONG_PASTE = 1000


class TerminalReport(NamedTuple):
    """A well-formed message about the mouse, the focus or the cursor."""

    sequence: str


Decoded = Key | Paste | TerminalReport


class Modifier(IntFlag):
    """The protocols' own bits. The higher ones, Caps Lock and Num Lock, make no other key."""

    NONE = 0
    SHIFT = 1
    ALT = 2
    CTRL = 4
    SUPER = 8
    HYPER = 16
    META = 32


ALL_MODIFIERS = sum(Modifier)
TOKEN = re.compile(
    r"""
      (?P<report> \x1b\[ (?: <\d{1,3};\d{1,5};\d{1,5}[Mm] | [IO] | \d{1,5};\d{1,5}R ) )
    | (?P<ignored> \x1b (?: \]\d+; | P[\d>!] ) [^\x07\x1b]* (?: \x07 | \x1b\\ )  # a late answer to an editor
                 | \x1b\[M[^\x1b]{3} )                                           # the oldest mouse protocol
    | (?P<rxvt_alt> \x1b (?= \x1b (?: O | \[ \d{0,2} (?:;\d+)? [A-HZa-d~$^@] ) ) )?  # before a key, not a report
      \x1b (?P<sequence> \[\[[A-E] | \[\d+\$(?!y) | \[[0-?]*[ -/]*[@-Z\\-~] | O\d?[A-Za-z] )
    | (?P<broken> \x1b\[[0-?]+ )
    | (?P<alt> \x1b )? (?P<character> [^\x1b] )
    | \x1b
    """,
    re.VERBOSE | re.ASCII,
)
UNFINISHED = re.compile(r"\x1b{1,2}(?:O\d?|\[\[|\[M[^\x1b]{0,2}|\[\?[\d;]*\$|\[[0-?]*)?\Z", re.ASCII)
PARAMETERS = re.compile(r"\[((?:\d{0,7}[:;])*\d{0,7})([A-Za-z~$^@])", re.ASCII)
KEY_RELEASE = 3
XTERM_OTHER_KEY = 27  # ESC [ 27 ; modifiers ; code ~

CONTROL_KEYS = {"\t": "tab", "\r": "enter", ESC: "escape", "\x08": "backspace", "\x7f": "backspace"}
LETTER_KEYS = {
    "A": "up", "B": "down", "C": "right", "D": "left", "F": "end", "H": "home",
    "P": "f1", "Q": "f2", "R": "f3", "S": "f4",
}  # fmt: skip
FUNCTION_KEY_NUMBERS = (11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34)
NUMBERED_KEYS = {
    1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown", 7: "home", 8: "end",
    **{code: f"f{number}" for number, code in enumerate(FUNCTION_KEY_NUMBERS, 1)},
}  # fmt: skip
# rxvt tells the modifiers of a numbered key by its last character.
NUMBERED_ENDINGS = {"~": Modifier.NONE, "$": Modifier.SHIFT, "^": Modifier.CTRL, "@": Modifier.CTRL | Modifier.SHIFT}
FIXED_SEQUENCES = {
    "[Z": ("tab", Modifier.SHIFT),
    "OM": ("enter", Modifier.NONE),
    **{f"[{letter.lower()}": (LETTER_KEYS[letter], Modifier.SHIFT) for letter in "ABCD"},  # rxvt
    **{f"O{letter.lower()}": (LETTER_KEYS[letter], Modifier.CTRL) for letter in "ABCD"},
    **{f"[[{letter}": (f"f{number}", Modifier.NONE) for number, letter in enumerate("ABCDE", 1)},  # Linux console
    **{f"O{letter}": (key, Modifier.NONE) for letter, key in zip("jklmnopqrstuvwxy", "*+,-./0123456789", strict=True)},
}
KITTY_FUNCTIONAL_CODES = range(57344, 63744)
KITTY_KEYPAD = (*"0123456789./*-+", "enter", *"=,", "left", "right", "up", "down", "pageup", "pagedown", "home", "end")
KITTY_KEYS = {
    **{code: f"f{number}" for number, code in enumerate(range(57376, 57399), 13)},
    **dict(enumerate((*KITTY_KEYPAD, "insert", "delete"), 57399)),
}
# For terminals that do not say which Latin key lies under a Cyrillic one.
LATIN_KEYS = dict(zip("йцукенгшщзхъфывапролджэячсмитьбюії", "qwertyuiop[]asdfghjkl;'zxcvbnm,.s]", strict=True))
# The signs and digits of our chords. Some layouts need Shift to type them, which is then no part of the chord.
CHORD_SIGNS = frozenset("/_],.0123456789")
# What these chords do in a terminal that cannot tell them from the plain key.
SAME_AS = {"shift+backspace": "backspace", "ctrl+left_square_bracket": "escape"}


class KeyDecoder:
    """Decodes input that may be cut anywhere. Call `flush` when nothing has come for `timeout` seconds."""

    def __init__(self, escape_seconds: float) -> None:
        self._escape_seconds = escape_seconds
        self._pending = ""

    @property
    def timeout(self) -> float | None:
        if not self._pending:
            return None
        could_be_typed = self._pending.lstrip(ESC) in ("", "[", "O")
        return self._escape_seconds if could_be_typed else STALL_SECONDS

    @property
    def read_size(self) -> int:
        """How many bytes to read next. They cannot reach past the end of a key, or of a paste unless that is long."""
        if len(self._pending) > LONG_PASTE:
            return sys.maxsize
        is_amid_paste = self._pending.startswith(PASTE_START) and ESC not in self._pending[1 - len(PASTE_END) :]
        return len(PASTE_END) if is_amid_paste else 1

    def feed(self, text: str) -> list[Decoded]:
        self._pending += text
        return list(self._decode(expect_more=True))

    def flush(self) -> list[Decoded]:
        return list(self._decode(expect_more=False))

    def _decode(self, *, expect_more: bool) -> Iterator[Decoded]:
        text, at = self._pending, 0
        while at < len(text):
            if text.startswith(PASTE_START, at):
                pasted, end, _ = text[at + len(PASTE_START) :].partition(PASTE_END)
                if expect_more and not end:
                    break
                yield Paste(pasted.replace("\0", ""))
                at += len(PASTE_START + pasted + end)
            elif expect_more and UNFINISHED.match(text, at):
                break
            else:
                token = TOKEN.match(text, at)
                assert token  # its last two branches take any character
                yield from _read_token(token)
                at = token.end()
        self._pending = text[at:]


def _read_token(token: re.Match[str]) -> Iterator[Decoded]:
    held = Modifier.ALT if token["alt"] or token["rxvt_alt"] else Modifier.NONE
    if token["report"]:
        yield TerminalReport(token[0])
    elif token["sequence"]:
        yield from _read_sequence(token["sequence"], held)
    elif not (token["ignored"] or token["broken"]):
        yield from _press(token["character"] or ESC, held)


def _read_sequence(sequence: str, held: Modifier) -> Iterator[Key]:
    if sequence in FIXED_SEQUENCES:
        key, modifiers = FIXED_SEQUENCES[sequence]
        yield from _press(key, modifiers | held)
        return
    if not (found := PARAMETERS.fullmatch("[" + sequence[1:])):  # after ESC O, too, a letter names the key
        return
    fields = [[int(number or 0) for number in field.split(":")] for field in found[1].split(";")]
    codes, state, text = (*fields, [0], [0])[:3]
    ending = found[2]
    if ending in LETTER_KEYS and len(fields) == 1:  # older terminals leave out the "1;" before the modifiers
        state = codes
    if state[1:] == [KEY_RELEASE]:
        return
    held |= Modifier(max(state[0] - 1, 0) & ALL_MODIFIERS)
    if ending == "u":
        yield from _read_kitty_key(codes, held, text)
    elif ending == "~" and codes[0] == XTERM_OTHER_KEY:
        yield from _read_kitty_key(text[:1], held, [])
    elif ending in NUMBERED_ENDINGS:
        yield from _press(NUMBERED_KEYS.get(codes[0], ""), held | NUMBERED_ENDINGS[ending])
    elif ending == "Z":
        yield from _press("tab", held | Modifier.SHIFT)
    else:
        yield from _press(LETTER_KEYS.get(ending, ""), held)


def _read_kitty_key(codes: list[int], held: Modifier, text_codes: list[int]) -> Iterator[Key]:
    text = "".join(map(_character, text_codes))
    if text and min(text) >= " " and Modifier.CTRL not in held:  # Alt may have helped to make the text
        for character in text:
            yield from _press(character, Modifier.NONE)
        return
    key, shifted, on_latin_layout = map(_character, (*codes, 0, 0)[:3])
    if codes[0] in KITTY_FUNCTIONAL_CODES:
        key = KITTY_KEYS.get(codes[0], "")
    elif held == Modifier.SHIFT:
        key = shifted or key
    elif held & Modifier.SHIFT and (shifted or key) in CHORD_SIGNS:
        key, held = shifted or key, held & ~Modifier.SHIFT
    elif held and not key.isascii():
        key = on_latin_layout or key
    yield from _press(key, held)


def _character(code: int) -> str:
    """Returns the character with this code, or nothing if there is none."""
    is_valid = 0 < code <= sys.maxunicode and unicodedata.category(chr(code)) != "Cs"
    return chr(code) if is_valid else ""


def _press(key: str, held: Modifier) -> Iterator[Key]:
    """Yields the events for a character or a key's name. An unknown key is given as empty, and yields none."""
    key = CONTROL_KEYS.get(key, key)
    if len(key) == 1:
        if key < " ":
            key, held = chr(ord(key) + ord("@")).lower(), held | Modifier.CTRL
        if held in (Modifier.NONE, Modifier.SHIFT):
            for character in key.upper() if held else key:
                yield Key(_name(character), character)
            return
        if key.isupper():
            key, held = key.lower()[0], held | Modifier.SHIFT
        key = _name(LATIN_KEYS.get(key, key))
    if key:
        chord = "+".join([*sorted(str(modifier.name).lower() for modifier in held), key])
        yield Key(SAME_AS.get(chord, chord), None)


def _name(character: str) -> str:
    if character.isalnum():
        return character
    name = re.sub("[- ]", "_", unicodedata.name(character, character).lower())
    return KEY_NAME_REPLACEMENTS.get(name, name)
