"""Reads which file a pasted diff's header is about, whatever prefixes and quotes its names have."""

import re
from itertools import takewhile
from typing import NamedTuple

MOST_SPACES_IN_NAMES = 40

_KEYWORD = (
    r"diff --git|---|\+\+\+|(?:rename|copy) (?:from|to)|index(?= [\da-f]+[.,])"
    r"|(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|Binary files"
)
# Some terminals paste a line break as a space, so the next keyword ends a line too.
_LINE = rf"\s*+({_KEYWORD}) (.{{1,2048}}?)(?=[\r\n]| (?:{_KEYWORD}|@@) |\Z)"
_AFTER_NAME = r"\t|  | \d{4}-\d\d-\d\d "  # `diff -u` adds a date
_GIT_PREFIX = r"[abciow12]/"  # all but the first two under diff.mnemonicPrefix


class DiffHeader(NamedTuple):
    paths: list[str]  # the likeliest first
    end: int  # in the text
    has_new_name: bool  # a `---` line alone may as well be a removed `-- comment`


def read_diff_header(text: str, start: int) -> DiffHeader:
    lines: dict[str, str] = {}
    end = start
    while (line := re.compile(_LINE).match(text, end)) and line[1] not in lines:
        if lines and (line[1] == "diff --git" or "+++" in lines):  # the next file's
            break
        lines[line[1]], end = line[2], line.end()
    return DiffHeader(_paths(lines), end, "+++" in lines or "diff --git" in lines)


def _paths(lines: dict[str, str]) -> list[str]:
    if moved_to := lines.get("rename to") or lines.get("copy to"):
        return [_name(moved_to), _name(lines.get("rename from", ""))]
    if both := lines.get("diff --git"):
        spaces = [at for at, character in enumerate(both) if character == " "][:MOST_SPACES_IN_NAMES]
        paths = (_without_prefixes(_name(both[:at]), _name(both[at + 1 :])) for at in spaces)
        if path := max(paths, key=len, default=""):
            return [path]
    old, new = (_name(lines.get(side, "")) for side in ("---", "+++"))
    if new.startswith("/"):  # another machine's path, like any other
        return [new]
    if path := _without_prefixes(old, new):
        return [path]
    name = new or old  # nothing tells a prefix from a folder
    bare = re.sub(f"^{_GIT_PREFIX}", "", name)
    return [bare, name] if name.startswith(("a/", "b/")) else [name, bare]


def _without_prefixes(old: str, new: str) -> str:
    """The path that both names stand for, or nothing."""
    if old[:1] != new[:1] and re.match(_GIT_PREFIX, old) and re.match(_GIT_PREFIX, new):
        return new[2:] if old[2:] == new[2:] else ""
    pairs = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    shared = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return "/".join(reversed(shared))


def _name(written: str) -> str:
    name = re.split(_AFTER_NAME, written)[0].rstrip()
    if name.startswith('"'):
        from fff_tui.repo.patches import unquoted_path  # every file query imports this module, and few need that one

        name = unquoted_path(name.encode(errors="replace"))
    return "" if name == "/dev/null" else name
