"""Which key does what, in the list and in the reader, and how keys are spelled."""

import re
from collections.abc import Mapping

from fff_tui.config.actions import Action, OwnAction, ReaderAction

MODIFIERS = ("alt", "ctrl", "shift")
NAMED_KEYS = (
    "backspace", "delete", "down", "end", "enter", "escape", "home", "insert", "left", "pagedown", "pageup",
    "right", "space", "tab", "up", *(f"f{number}" for number in range(1, 25)),
)  # fmt: skip
WITH_PUNCTUATION = ("ctrl+/", "ctrl+]", "alt+,", "alt+.")
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown", "del": "delete"}
# What terminals report for keys that have a plainer name.
_REPORTED = {
    "ctrl+underscore": "ctrl+/", "ctrl+slash": "ctrl+/", "ctrl+@": "ctrl+space",
    "ctrl+right_square_bracket": "ctrl+]", "alt+comma": "alt+,", "alt+full_stop": "alt+.",
    "ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter",
}  # fmt: skip
# What older terminals send for these chords, and so what they do unless they are bound.
_SENT_AS = {
    "shift+enter": "enter", "ctrl+enter": "enter", "ctrl+tab": "tab", "shift+escape": "escape",
    "ctrl+backspace": "backspace", "ctrl+7": "ctrl+/", "ctrl+minus": "ctrl+/", "ctrl+5": "ctrl+]",
    "ctrl+2": "ctrl+space",
}  # fmt: skip
_LABELS = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_TYPED = re.compile(r"[^\s1-9]\S?")  # a command of one or two characters; the other digits begin a count

Bindings = Mapping[str, tuple[str, ...]]  # keys, by the name of their action
AnyAction = Action | ReaderAction | OwnAction


class Keymap:
    """Maps keys to actions. Rebound keys replace an action's defaults, and are taken from the actions that had them."""

    def __init__(self, rebound: Bindings, own: Mapping[str, str], rebound_in_reader: Bindings | None = None) -> None:
        own_actions = {key: OwnAction(name) for name, key in own.items()}
        self._in_list: dict[str, Action | OwnAction] = {}
        for action in sorted(Action, key=lambda action: action in rebound):
            self._in_list |= dict.fromkeys(rebound.get(action, action.keys), action)
        self._in_list |= own_actions
        self._in_reader = self._reader_keys(rebound_in_reader or {}, own_actions)
        self._labels_in_list, self._labels_in_reader = _labels_of(self._in_list), _labels_of(self._in_reader)

    def action_for(self, reported: str) -> Action | OwnAction | None:
        return self._in_list.get(_REPORTED.get(reported, reported)) or self._in_list.get(_SENT_AS.get(reported, ""))

    def reader_action_for(self, reported: str) -> ReaderAction | OwnAction | None:
        """Takes a key's name, or the characters that were typed."""
        return self._in_reader.get(_REPORTED.get(reported, reported)) or self._in_reader.get(_SENT_AS.get(reported, ""))

    def begins_command(self, character: str) -> bool:
        """Says whether the reader must wait for a second character, as after `g`."""
        return any(_is_typed(key) and len(key) == 2 and key[0] == character for key in self._in_reader)

    def labels(self, action: AnyAction, *, in_reader: bool = False) -> list[str]:
        labels = self._labels_in_reader if in_reader or isinstance(action, ReaderAction) else self._labels_in_list
        return labels.get(action, [])

    def label(self, action: Action | ReaderAction) -> str:
        """Names one way to run the action, for use in a sentence."""
        return next(iter(self.labels(action)), f"“{action.caption}” in the palette")

    def _reader_keys(self, rebound: Bindings, own: Mapping[str, OwnAction]) -> dict[str, ReaderAction | OwnAction]:
        """Gives the reader its own keys, and then the list's that are free or that the user chose."""
        unchanged = [action for action in ReaderAction if action.value not in rebound]
        keys: dict[str, ReaderAction | OwnAction] = {key: action for action in unchanged for key in action.keys}
        shared = {action.in_list: action for action in unchanged}
        for key, action in self._in_list.items():
            if isinstance(action, Action) and action in shared and (key not in keys or key not in action.keys):
                keys[key] = shared[action]
        chosen = {key: ReaderAction[name.upper()] for name, its_keys in rebound.items() for key in its_keys}
        for first in {key[0] for key in chosen if _is_typed(key)}:  # or it would never wait for a second character
            keys.pop(first, None)
        return {**keys, **own, **chosen}


def _is_typed(key: str) -> bool:
    return key not in NAMED_KEYS and _TYPED.fullmatch(key) is not None


def _labels_of(bindings: Mapping[str, AnyAction]) -> dict[AnyAction, list[str]]:
    labels: dict[AnyAction, list[str]] = {}
    for key, action in bindings.items():
        labels.setdefault(action, []).append(_label(key))
    return labels


def _label(key: str) -> str:
    return key if _is_typed(key) else "+".join(_LABELS.get(part, part.capitalize()) for part in key.split("+"))


def parse_reader_key(typed: str) -> str:
    """Like `parse_key`, but one or two characters, such as `K` or `gd`, are a key as well."""
    return typed if typed == "space" or (_is_typed(typed) and typed.lower() not in NAMED_KEYS) else parse_key(typed)


def parse_key(typed: str) -> str:
    """Returns the key's one spelling. Raises `ValueError` for what is no key, or would be typed into the query."""
    *modifiers, key = re.split(r"[+-]", typed.strip().lower())
    key = _SPELLINGS.get(key, key)
    spelled = "+".join([*sorted(set(modifiers)), key])
    is_character = re.fullmatch(r"[a-z0-9]|space", key) is not None
    if not set(modifiers) <= set(MODIFIERS) or not (is_character or key in NAMED_KEYS or spelled in WITH_PUNCTUATION):
        raise ValueError(f"{typed!r} is not a key")
    if is_character and not set(modifiers) - {"shift"}:
        raise ValueError(f"{typed!r} types into the query; add ctrl+ or alt+")
    return _REPORTED.get(spelled, spelled)
