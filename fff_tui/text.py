"""Makes outside text safe to put on a terminal."""

Span = tuple[int, int]  # a stretch of text, in characters

_BIDI_AND_BREAKS = (0x061C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = (
    {code: 0x2400 + code for code in range(0x20) if code != ord("\t")}
    | {0x7F: ord("␡")}
    | dict.fromkeys((*range(0x80, 0xA0), *_BIDI_AND_BREAKS, *range(0xD800, 0xE000)), ord("�"))
)


def visible(text: str) -> str:
    """Replaces each control character but tab with one symbol, so that positions stay as they were."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def visible_lines(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
