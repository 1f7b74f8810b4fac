"""Reads the paths and line numbers out of what tools print, without knowing which files exist.

It looks for what follows a path, such as `:12:4`, and then back from there to where the path starts. Every repeat in a
pattern is bounded or ends the match, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

LONGEST_PATH = 1024
MOST_BREAKS_IN_PATH = 6

# Patterns are text, so that only a query which gets as far as one pays for compiling it.
_COLOUR_OR_LINK = r"\x1b\[[\d;:]*+[A-Za-z]|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)"
_URL = r"""(?<![\w-])[a-z][a-z-]{1,20}://[^\s"'<>`]*+"""
_MARKERS = rf"""(?x)
    (?P<url>{_URL})
  | (?P<diff>(?:\+\+\+|---|diff\ --git)\ (?=\S))
  | (?P<hunk>@@\ -[\d,]{{1,19}}\ \+\d{{1,9}})
  | (?P<test>(?<=\.py)(?:::\w++)++)                                             # pytest
  | (?P<row>(?<=\s)\d{{1,9}}:\d{{1,9}}(?=\s{{1,9}}(?:error|warning)\s))         # ESLint, under the file's name
  | (?P<sure>
        (?<=\S):\d{{1,9}}(?::\d{{1,9}})?\b                                      # most tools
      | (?:[,:]?\ (?:on\ )?|:)line\ \d{{1,9}}\b(?:,\ col(?:umn)?\ \d{{1,9}})?   # Python, bash, PHP, Perl, .NET
      | :\ \d{{1,9}}(?=:)                                                       # sh
      | :\ ?[\[(]\d{{1,9}},\ ?\d{{1,9}}[\])]                                    # Maven, Kotlin, GHC
      | \(\d[\d,]{{0,39}}\)(?=\ ?:\ (?i:error|warning|fatal|note|info|message)) # tsc, MSVC, C#
      | \#L\d{{1,9}}(?:C\d{{1,9}})?(?!\w|-[^L\d])
    )
  | (?P<doubtful>
        \(\d{{1,9}}(?:,\ ?\d{{1,9}})?\)                                         # PHP's frames, pdb; or a call
      | (?<=[A-Za-z])-\d{{1,9}}-(?![^\s:]{{0,255}}\.\w{{1,9}}[:("])             # ripgrep's context rows
    )
"""
_FORGE = (
    r"(?:raw\.githubusercontent\.com/[^/]+/[^/]+"
    r"|[^/]+/.+?/-/(?:blob|blame|raw|edit)"  # GitLab
    r"|[^/]+/[^/]+/[^/]+/(?:blob|blame|raw|edit|src|annotate)(?:/(?:branch|commit|tag))?"  # GitHub, Bitbucket, Gitea
    r")(?:/refs/(?:heads|tags))?/(?P<revision_and_path>[^/]+/.+)"
    r"|[^/]+/.*?repos/[^/]+/browse/(?P<exact>.+)"  # Bitbucket Server, which names the revision in the query
)
_FIRST_OF_LINES = r"(\d{1,9})(?:C(\d{1,9}))?(?:[-:,]L?\d[\dC]{0,19}){0,20}"
_LOCATION = (
    r"(?s)(.+?)(?::(\d{1,9})(?::(\d{1,9}))?(?:-\d{1,9}(?::\d{1,9})?)?:?"
    r"|#L(\d{1,9})(?:C(\d{1,9}))?(?:-L?[\dC]{1,19})?"
    r"|(?<! )\((\d{1,9})(?:, ?(\d{1,9}))?\):?)"
)
_PATH_ALONE = rf"""{_URL}|(?<=")[^"\n]++(?=")|(?<=')[^'\n]++(?=')|[^\s"'`<>]++"""
_JVM_SOURCES = (".java", ".kt", ".kts", ".scala", ".groovy", ".clj")
_QUOTES = ("'", '"', "`")

MOST_SPACES_IN_NAMES = 40

_DIFF_KEYWORD = (
    r"diff --git|---|\+\+\+|(?:rename|copy) (?:from|to)|index(?= [\da-f]+[.,])"
    r"|(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|Binary files"
)
# Some terminals paste a line break as a space, so the next keyword ends a line too.
_DIFF_LINE = rf"\s*+({_DIFF_KEYWORD}) (.{{1,2048}}?)(?=[\r\n]| (?:{_DIFF_KEYWORD}|@@) |\Z)"
_AFTER_NAME = r"\t|  | \d{4}-\d\d-\d\d "  # `diff -u` adds a date
_GIT_PREFIX = r"[abciow12]/"  # all but the first two under diff.mnemonicPrefix


class MentionKind(Enum):
    PRINTED = auto()
    DOUBTFUL = auto()  # it may as well be code, as `foo.bar(1)` is
    SERVED = auto()  # the path of a URL, as in a browser's stack trace
    PACKAGE = auto()  # a JVM frame's package, as folders, and its file
    FROM_TOP = auto()  # from the top of the repository
    AFTER_REVISION = auto()  # the same, after a revision whose name may have slashes too
    DIFFED = auto()  # from the top, unless the diff was made in a folder


class Mention(NamedTuple):
    path: str  # with `/` between folders
    line: int = 0
    column: int = 0
    symbol: str = ""
    kind: MentionKind = MentionKind.PRINTED
    wider: tuple[str, ...] = ()  # what the path is if a space or sign before it is part of it; longest first
    fallbacks: tuple[str, ...] = ()  # what a diff may mean if there is no such file


class _DiffHeader(NamedTuple):
    paths: list[str]  # the likeliest first
    end: int  # in the text
    has_new_name: bool  # a `---` line alone may as well be a removed `-- comment`


def split_location(text: str) -> tuple[str, int, int]:
    """Splits `a.py:12:4` into its path, line and column. A missing number is 0."""
    if not (found := re.fullmatch(_LOCATION, text)):
        return text, 0, 0
    return found[1], int(found[2] or found[4] or found[6]), int(found[3] or found[5] or found[7] or 0)


def without_colours(text: str) -> str:
    return re.sub(_COLOUR_OR_LINK, "", text) if "\x1b" in text else text


def is_absolute(path: str) -> bool:
    """Tells whether a path is absolute, on this machine or any other."""
    return path.startswith(("/", "~/")) or path[1:3] == ":/"


def marked_mentions(text: str) -> Iterator[Mention]:
    """Yields the paths that come with a line or a test's name, or in a diff's header or a URL, in order."""
    heading = Mention("")  # the file that later hunks or rows belong to
    read_to = 0
    for marker in re.finditer(_MARKERS, text):
        if marker.start() < read_to:  # inside a diff's header
            continue
        lead = text[max(read_to, marker.start() - LONGEST_PATH) : marker.start()]
        read_to = marker.end()
        match marker.lastgroup:
            case "url":
                yield _url_mention(marker[0])
            case "diff":
                header = _read_diff_header(text, marker.start())
                yield (diffed := Mention(header.paths[0], kind=MentionKind.DIFFED, fallbacks=tuple(header.paths[1:])))
                if header.has_new_name:
                    heading, read_to = diffed, header.end
            case "hunk":
                yield heading._replace(line=int(marker[0].rpartition("+")[2]))
            case "test":
                yield _path_ending(lead)._replace(symbol=marker[0].removeprefix("::").replace("::", "."))
            case "row":
                if is_absolute((above := _path_ending(lead.rstrip())).path) or not heading.path:
                    heading = above
                yield _with_numbers(heading, marker[0])
            case "sure":
                yield _with_numbers(_path_ending(lead), marker[0])
            case "doubtful":
                yield _with_numbers(_path_ending(lead), marker[0])._replace(kind=MentionKind.DOUBTFUL)


def foreign_paths(text: str) -> Iterator[Mention]:
    """Yields the paths that have no line but are plainly not from the root: absolute ones, and Windows ones."""
    for found in re.finditer(_PATH_ALONE, text):
        word = found[0].lstrip("([").rstrip(".,:;)]")
        path = word.replace("\\", "/")
        is_regex = word.startswith("\\") and not word.startswith("\\\\")
        if (is_absolute(path) or path != word) and not is_regex and len(path) <= LONGEST_PATH:
            yield Mention(path, kind=MentionKind.DOUBTFUL)


def _with_numbers(mention: Mention, numbers: str) -> Mention:
    line, column, *_ = *map(int, re.findall(r"\d{1,9}", numbers)), 0
    return mention._replace(line=line, column=column)


def _path_ending(lead: str) -> Mention:
    """Returns the path that the text ends with."""
    lead = lead.replace("\\", "/")
    if lead.endswith(_QUOTES):
        return Mention(lead[:-1].rpartition(lead[-1])[2])
    word = lead.rsplit(maxsplit=1)[-1] if lead[-1:].strip() else ""
    method, bracket, name = word.rpartition("(")
    if bracket and name.endswith(_JVM_SOURCES) and "/" not in name and "." in method:
        folders = method.rpartition("/")[2].split(".")[:-2]  # less the module, the class and the method
        return Mention("/".join([*folders, name]), kind=MentionKind.PACKAGE)
    start = _start_of_path(word)
    if word[:start].endswith(("node:", "internal:", "ext:")):  # built into Node, Ruby or Deno
        return Mention("")
    path = word[start:]
    before = lead[: len(lead) - len(path)].rpartition("\n")[2]
    starts = [0, *(found.end() for found in re.finditer(r"""[\s(\[=,:@"']""", before))]
    wider = tuple(before[at:] + path for at in starts[-MOST_BREAKS_IN_PATH:] if at < len(before))
    return Mention(path, wider=wider)


def _start_of_path(word: str) -> int:
    """Finds where the path in a word starts. Paired brackets belong to it, as in `app/(shop)/[id]/page.tsx`."""
    open_brackets = 0
    for at in reversed(range(len(word))):
        character = word[at]
        if character in ")]":
            open_brackets += 1
        elif character in "([":
            if not open_brackets:
                return at + 1
            open_brackets -= 1
        elif character == ":":
            is_drive = at > 0 and re.compile(r"\b[A-Za-z]:/").match(word, at - 1)
            return at - 1 if is_drive else at + 1
        elif character in "\"'`<>|=,;{‘“" or (character == "@" and at and word.find("/", 0, at) < 0):
            return at + 1
    return 0


def _url_mention(url: str) -> Mention:
    scheme, _, rest = url[:LONGEST_PATH].rstrip(".,:;]").partition("://")
    if rest.count(")") > rest.count("("):
        rest = rest.rpartition(")")[0]
    rest, _, fragment = rest.partition("#")
    rest, line, column = split_location(rest)
    rest = unquote(rest.partition("?")[0], errors="surrogateescape").replace("\\", "/")
    forge = re.fullmatch(_FORGE, rest) if scheme in ("http", "https") and not line else None
    # Any other anchor is a heading's. Bitbucket may put the file's name first, and its Server puts nothing.
    starts = ["L", "lines-", re.escape(rest.rpartition("/")[2]) + "-", *([""] if forge and forge["exact"] else [])]
    if found := re.fullmatch(f"(?:{'|'.join(starts)}){_FIRST_OF_LINES}", unquote(fragment)):
        line, column = int(found[1]), int(found[2] or 0)
    if forge:
        kind = MentionKind.FROM_TOP if forge["exact"] else MentionKind.AFTER_REVISION
        return Mention(forge["exact"] or forge["revision_and_path"], line, column, kind=kind)
    path = rest.partition("/")[2]  # without the host
    if scheme == "file":
        return Mention(path if is_absolute(path) else f"/{path}", line, column)
    return Mention(path if line else "", line, column, kind=MentionKind.SERVED)


def _read_diff_header(text: str, start: int) -> _DiffHeader:
    """Reads which file a pasted diff is about. Unlike Git's own output, it may have any prefixes and spacing."""
    lines: dict[str, str] = {}
    end = start
    while (line := re.compile(_DIFF_LINE).match(text, end)) and line[1] not in lines:
        if lines and (line[1] == "diff --git" or "+++" in lines):  # the next file's
            break
        lines[line[1]], end = line[2], line.end()
    return _DiffHeader(_paths_in_header(lines), end, "+++" in lines or "diff --git" in lines)


def _paths_in_header(lines: dict[str, str]) -> list[str]:
    if moved_to := lines.get("rename to") or lines.get("copy to"):
        return [_name_in_header(moved_to), _name_in_header(lines.get("rename from", ""))]
    if both := lines.get("diff --git"):
        spaces = [at for at, character in enumerate(both) if character == " "][:MOST_SPACES_IN_NAMES]
        paths = (_without_prefixes(_name_in_header(both[:at]), _name_in_header(both[at + 1 :])) for at in spaces)
        if path := max(paths, key=len, default=""):
            return [path]
    old, new = (_name_in_header(lines.get(side, "")) for side in ("---", "+++"))
    if new.startswith("/"):  # another machine's path, like any other
        return [new]
    if path := _without_prefixes(old, new):
        return [path]
    name = new or old  # nothing tells a prefix from a folder
    bare = re.sub(f"^{_GIT_PREFIX}", "", name)
    return [bare, name] if name.startswith(("a/", "b/")) else [name, bare]


def _without_prefixes(old: str, new: str) -> str:
    """Returns the path that both names stand for, or nothing."""
    if old[:1] != new[:1] and re.match(_GIT_PREFIX, old) and re.match(_GIT_PREFIX, new):
        return new[2:] if old[2:] == new[2:] else ""
    pairs = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    shared = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return "/".join(reversed(shared))


def _name_in_header(written: str) -> str:
    name = re.split(_AFTER_NAME, written)[0].rstrip()
    if name.startswith('"'):
        from fff_tui.repo.patches import unquoted_path  # every file query imports this module, and few need that one

        name = unquoted_path(name.encode(errors="replace"))
    return "" if name == "/dev/null" else name
