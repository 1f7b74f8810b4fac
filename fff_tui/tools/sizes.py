"""Keeps a page within what common clients accept."""

import json

from fff_tui.text import visible
from fff_tui.tools.question import Question
from fff_tui.tools.schemas import Json
from fff_tui.tools.spelling import LINE_CHARACTERS

# With its notes, a reply then stays under 50,000. The longest whole match fits, once as text and once as structure.
PAGE_BYTES = 42_000
TEXTS = ("text", "name", "container", "author", "subject")


def size_of(question: Question, result: Json) -> int:
    """The most bytes that the result adds to a reply, in its text and its structure together."""
    structure = _bytes(question.fields([result])) - _bytes(question.fields([])) + len(", ") * 2
    return structure + _bytes([*map(visible, question.lines([result]))])


def squeezed(question: Question, result: Json) -> Json:
    """Makes one result fit a page. Its outermost lines of context go first, then the ends of its long texts."""
    result = result | {"cut": True}
    while size_of(question, result) > PAGE_BYTES:
        if result.get("before") or result.get("after"):
            reach = max(len(result["before"]), len(result["after"])) - 1
            result |= {"before": result["before"][-reach:] if reach else [], "after": result["after"][:reach]}
        elif long := [name for name in TEXTS if len(result.get(name, "")) > LINE_CHARACTERS]:
            result |= {name: f"{result[name][: len(result[name]) * 3 // 4]}…" for name in long}
        else:
            break
    return result


def _bytes(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode())
