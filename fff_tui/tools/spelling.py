"""Spells names and lines for a reply. JSON cannot hold bytes that are not UTF-8, and a model reads little."""

LINE_CHARACTERS = 512
LEAST_AROUND_MATCH = 40
# Only a pattern such as `.*` matches this much. All of a minified file would drown the reply.
LONGEST_MATCH = 20_000
REMARK_CHARACTERS = 1000


def spell_path(path: str) -> str:
    r"""Spells a stray byte as `\xe9`, so that different names stay different."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def spell_text(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


def clip(remark: str) -> str:
    """Shortens a note or an error in the middle, where it may quote a query or a path of any length."""
    half = REMARK_CHARACTERS // 2
    return spell_text(remark if len(remark) <= REMARK_CHARACTERS else f"{remark[:half]}…{remark[-half:]}")


def excerpt(line: str, start: int = 0, end: int = 0) -> tuple[str, bool]:
    """Returns the line, or the part around its match with `…` for the rest; and whether it was cut."""
    end = min(end, start + LONGEST_MATCH)
    width = max(LINE_CHARACTERS, end - start + 2 * LEAST_AROUND_MATCH)
    if len(line) <= width:
        return spell_text(line), False
    first = max(0, min((start + end - width) // 2, len(line) - width))
    lead = "…" if first else ""
    tail = "…" if first + width < len(line) else ""
    return lead + spell_text(line[first : first + width]) + tail, True
