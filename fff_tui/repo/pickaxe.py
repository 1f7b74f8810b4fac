"""Asks Git for the changes that add or remove a text, as `git log -S` does."""

import re
from functools import cache

REGEX_SIGNS = frozenset(r"\.[()*+?{|^$")
LAST_CASED_LETTER = 0x1E943


def options(text: str, *, ignores_case: bool) -> list[str]:
    """The text is joined to `-S`, since on its own a text such as `--` would be read as an option."""
    if not ignores_case:
        return [f"-S{text}"]
    if text.isascii():
        return ["--regexp-ignore-case", f"-S{text}"]
    # Git knows the case of other letters only in some locales and builds, so each is spelled out.
    return ["--regexp-ignore-case", "--pickaxe-regex", f"-S{''.join(map(_in_any_case, text))}"]


def _in_any_case(character: str) -> str:
    if character.isascii():
        return f"\\{character}" if character in REGEX_SIGNS else character
    return f"({'|'.join(re.findall(character, _characters(), re.IGNORECASE) or [character])})"


@cache
def _characters() -> str:
    return "".join(map(chr, range(LAST_CASED_LETTER + 1)))
