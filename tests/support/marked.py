"""Small repositories with the answers marked in their text.

`--- path` starts a file. `name‹a›` is the definition called a. `name«a»` must resolve to it, `name«a,b»` to either of
two, `name«?»` to nothing, and `name«!os»` to something outside the repository, from `os`.
"""

import re
from typing import NamedTuple

from fff_tui.resolve.answers import Place

MARK = re.compile(r"([\w$#]+[?!]?)(?:‹([^›]*)›|«([^»]*)»)")


class Marked(NamedTuple):
    files: dict[str, str]
    definitions: dict[str, Place]
    uses: dict[Place, str]


def read_marked(text):
    marked = Marked({}, {}, {})
    parts = re.split(r"(?m)^--- (.*)\n", text)[1:]
    for path, content in zip(parts[::2], parts[1::2], strict=True):
        for number, line in enumerate(content.split("\n"), 1):
            for mark in MARK.finditer(line):
                has_sigil = mark[1].startswith("$") and path.endswith((".php", ".sh"))
                place = Place(path, number, len(MARK.sub(r"\1", line[: mark.start()])) + has_sigil)
                if mark[2]:
                    assert mark[2] not in marked.definitions, mark[2]
                    marked.definitions[mark[2]] = place
                else:
                    marked.uses[place] = mark[3]
        marked.files[path] = MARK.sub(r"\1", content)
    return marked
