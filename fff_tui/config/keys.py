"""Keys: their spellings, and the actions that they run."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fff_tui.config.actions import Action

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


def parse_key(typed: str) -> str:
    """The key's one spelling. Raises `ValueError` for what is no key, or would be typed into the query."""
    *modifiers, key = re.split(r"[+-]", typed.strip().lower())
    key = _SPELLINGS.get(key, key)
    spelled = "+".join([*sorted(set(modifiers)), key])
    is_character = re.fullmatch(r"[a-z0-9]|space", key) is not None
    if not set(modifiers) <= set(MODIFIERS) or not (is_character or key in NAMED_KEYS or spelled in WITH_PUNCTUATION):
        raise ValueError(f"{typed!r} is not a key")
    if is_character and not set(modifiers) - {"shift"}:
        raise ValueError(f"{typed!r} types into the query; add ctrl+ or alt+")
    return _REPORTED.get(spelled, spelled)


class OwnAction(NamedTuple):
    """One from the user's configuration."""

    name: str


class Keymap:
    """An action's own keys replace its defaults, and are taken from the actions that had them."""

    def __init__(self, rebound: Mapping[str, tuple[str, ...]], own: Mapping[str, str]) -> None:
        self._actions: dict[str, Action | OwnAction] = {}
        for action in sorted(Action, key=lambda action: action in rebound):
            self._actions |= dict.fromkeys(rebound.get(action, action.keys), action)
        self._actions |= {key: OwnAction(name) for name, key in own.items()}

    def action_for(self, reported: str) -> Action | OwnAction | None:
        return self._actions.get(_REPORTED.get(reported, reported)) or self._actions.get(_SENT_AS.get(reported, ""))

    def labels(self, action: Action | OwnAction) -> list[str]:
        keys = [key for key, bound in self._actions.items() if bound == action]
        return ["+".join(_LABELS.get(part, part.capitalize()) for part in key.split("+")) for key in keys]

    def label(self, action: Action) -> str:
        """One way to run the action, for use in a sentence."""
        return next(iter(self.labels(action)), f"“{action.caption}” in the palette")
