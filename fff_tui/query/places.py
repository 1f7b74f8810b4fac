"""Finds the places in this repository that a pasted line, stack trace, diff or URL points to."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import takewhile
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from fff_tui.repo.snapshot import FileSet
from fff_tui.text import Span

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
MAX_PLACES = 10_000

_MAY_HOLD_PLACE = re.compile(r"[:(/\\#]|line \d|-\d|[-+]{3} ")
_HAS_EXTENSION = re.compile(r"\.[A-Za-z][\w+]{0,11}\Z")
# What follows the last of these is a path inside somebody else's package, or inside a standard library.
_DEPENDENCY = r"""(?ix) .* (?:^|/) (?:
    (?:site|dist)-packages | lib(?:64)?/(?:python|pypy)[\d.]*t? | python[\d.-]*(?:/x64)?/lib | (?:ana|mini)conda\d?/lib
  | node_modules | bower_components | \.yarn | \.deno | vendor | gems | lib/ruby/[\d.]+ | \.?luarocks | \.pub-cache
  | pkg/mod | (?:usr/local/go|go(?:lang)?-?1[\d.]+|go/[\d.]+/\w+|program\ files/go|libexec)/src
  | rustc/[\da-f]+ | rustlib | \.cargo | \.m2 | \.gradle | \.nuget | \.conan2? | vcpkg_installed | _deps
  | pods | checkouts | xcode[^/]*\.app | msvc/[\d.]+ | windows\ kits | hostedtoolcache
  | usr/(?:local/)?(?:include|lib|lib64|share/(?:lua|php|perl)[\d.]*)
)/"""
# The folders in which a repository keeps packages that are installed under their own names.
_PACKAGE_HOMES = frozenset(["", "src", "lib", "Lib", "include", "packages", "python", "vendor", "node_modules"])
_JVM_LIBRARIES = ("java/", "javax/", "jdk/", "sun/", "kotlin/", "kotlinx/", "scala/", "android/", "androidx/")
_WHOLE_REVISION = r"main|master|trunk|develop|HEAD|[\da-f]{7,64}|v?\d+(?:\.\w+)+(?:[-+].*)?|v\d+"
_BRANCH_FOLDER = r"(?:bug|hot)?fix(?:es)?|feat(?:ures?)?|releases?|stable|chore|docs|refactor|topic|users?|wip"

RefNames = Callable[[], Collection[str]]  # of the branches and tags, as a forge spells them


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
    marker: Span = (0, 0)  # where its line number, or whatever else marks it, stands in the text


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
                mention = _url_mention(marker[0])
            case "diff":
                header = _read_diff_header(text, marker.start())
                mention = Mention(header.paths[0], kind=MentionKind.DIFFED, fallbacks=tuple(header.paths[1:]))
                if header.has_new_name:
                    heading, read_to = mention, header.end
            case "hunk":
                mention = heading._replace(line=int(marker[0].rpartition("+")[2]))
            case "test":
                mention = _path_ending(lead)._replace(symbol=marker[0].removeprefix("::").replace("::", "."))
            case "row":
                if is_absolute((above := _path_ending(lead.rstrip())).path) or not heading.path:
                    heading = above
                mention = _with_numbers(heading, marker[0])
            case "sure":
                mention = _with_numbers(_path_ending(lead), marker[0])
            case _:
                mention = _with_numbers(_path_ending(lead), marker[0])._replace(kind=MentionKind.DOUBTFUL)
        yield mention._replace(marker=marker.span())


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


class MentionedPlace(NamedTuple):
    path: str
    line: int  # 0 for none, as is the column
    column: int
    symbol: str = ""  # a dotted name in the file, where that was given instead of a line
    message: str = ""  # of the error that was reported here


def find_places(
    text: str, files: FileSet, root: Path, near: str = "", ref_names: RefNames = tuple
) -> list[MentionedPlace]:
    """Lists each place once, in the order written. `near` is the working directory's path from the root."""
    if not _MAY_HOLD_PLACE.search(text):
        return []
    text = without_colours(text)
    resolver = _MentionResolver(files, root, near, ref_names)
    for mentions in (marked_mentions(text), foreign_paths(text)):
        found: list[tuple[Mention, str]] = []
        for mention in mentions:
            found += [(mention, path) for path in resolver.files_for(mention)]
            if len(found) >= MAX_PLACES:
                break
        if found:
            return _distinct_places(text, found)
    return []


def _distinct_places(text: str, found: list[tuple[Mention, str]]) -> list[MentionedPlace]:
    """Makes a place of each mention and its file. One that recurs has the first message that it was given."""
    messages: dict[Span, str] = {}
    if " " in text.strip():
        from fff_tui.query.error_messages import messages_at  # few queries get this far

        messages = messages_at(text, sorted({mention.marker for mention, _ in found if any(mention.marker)}))
    places: dict[MentionedPlace, str] = {}
    with_line = {path for mention, path in found if mention.line}
    for mention, path in found:
        if mention.line or mention.symbol or path not in with_line:  # a diff's header says no more than its hunks
            place = MentionedPlace(path, mention.line, mention.column, mention.symbol)
            places[place] = places.get(place) or messages.get(mention.marker, "")
    return [place._replace(message=message) for place, message in places.items()]


def from_root(text: str, root: Path) -> str:
    """Reads a path as a shell would, and makes it relative to the root. Other text is left as it is."""
    if not (os.path.isabs(text) or text.startswith(("./", "../", "~/"))):
        return text
    try:
        inside = PurePath(os.path.abspath(os.path.expanduser(text))).relative_to(root)
    except (OSError, ValueError):  # the working directory is gone, or the path is outside the root
        return text.removeprefix("./")
    if text.startswith("./") and not _exists_without_links(root, inside):
        return text.removeprefix("./")
    return inside.as_posix()


def _exists_without_links(root: Path, inside: PurePath) -> bool:
    """Tells whether a path exists, without looking through a link, which could lead out of the root."""
    folders = (root / folder for folder in reversed(inside.parents[:-1]))
    return all(not os.path.islink(folder) for folder in folders) and os.path.lexists(root / inside)


class _SuffixIndex:
    """Groups the files by how their paths end. A group is split by the next folder when that is first needed."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._longer: dict[str, dict[str, list[str]]] = {}

    def longest(self, path: str) -> tuple[str, Sequence[str]]:
        tail, fitting = "", self._paths  # the tail starts with a slash
        for name in reversed(path.split("/")):
            if tail not in self._longer:
                groups: dict[str, list[str]] = defaultdict(list)
                for file in fitting:
                    if len(file) > len(tail):
                        groups[file[: len(file) - len(tail)].rpartition("/")[2]].append(file)
                self._longer[tail] = groups
            if name not in self._longer[tail]:
                break
            tail, fitting = f"/{name}{tail}", self._longer[tail][name]
        return tail[1:], fitting if tail else ()


_SUFFIX_INDEXES: WeakKeyDictionary[FileSet, _SuffixIndex] = WeakKeyDictionary()


def longest_tail(files: FileSet, path: str) -> tuple[str, Sequence[str]]:
    """Returns the longest run of whole names that ends both this path and some files, and those files."""
    if files not in _SUFFIX_INDEXES:
        _SUFFIX_INDEXES[files] = _SuffixIndex(files.paths)
    return _SUFFIX_INDEXES[files].longest(path)


class _MentionResolver:
    """Says which files a mention may mean."""

    def __init__(self, files: FileSet, root: Path, near: str, ref_names: RefNames) -> None:
        self._files = files
        self._root = root
        self._near = near
        self._ref_names = ref_names

    def files_for(self, mention: Mention) -> list[str]:
        if not mention.path:
            return []
        path = posixpath.normpath(mention.path)
        if mention.kind is MentionKind.FROM_TOP:
            return self._existing(path)
        if mention.kind is MentionKind.AFTER_REVISION:
            return self._after_revision(path)
        if mention.kind is MentionKind.DIFFED and (exact := self._existing(path, *mention.fallbacks)):
            return exact[:1]
        if mention.kind is MentionKind.PACKAGE:
            return self._nearest_first(self._in_package(path))

        # Code that is being typed must not cost an index of all files.
        may_search = is_absolute(path) or mention.kind not in (MentionKind.DOUBTFUL, MentionKind.DIFFED)
        may_search = may_search and bool(_HAS_EXTENSION.search(path))
        for wider in mention.wider:
            if found := self._existing(posixpath.join(self._near, wider), wider):
                return found
            if may_search and len(longest_tail(self._files, wider)[0]) > len(path):
                return self.files_for(mention._replace(path=wider, wider=()))

        if is_absolute(path):
            if (inside := path.removeprefix(self._root.as_posix() + "/")) != path:
                return self._existing(inside) or self._in_dependency(inside)
            exact = []
        else:
            exact = self._existing(posixpath.normpath(posixpath.join(self._near, path)), path)
        if exact and "/" in mention.path:
            return exact
        if re.match(_DEPENDENCY, path):
            return self._in_dependency(path)
        if not may_search:
            return exact or (self._existing(*_tails_of(path))[:1] if mention.line and is_absolute(path) else [])
        return list(dict.fromkeys(exact + self._nearest_first(self._by_tail(path, mention))))

    def _after_revision(self, path: str) -> list[str]:
        first, tails = path.partition("/")[0], _tails_of(path)[1:]
        if re.fullmatch(_WHOLE_REVISION, first):
            return self._existing(*tails[:1])
        if not self._existing(*tails):  # which spares asking Git
            return []
        if after_ref := [tail for tail in tails if path.removesuffix(f"/{tail}") in self._ref_names()]:
            return self._existing(*after_ref)[:1]
        # The branch is not in this clone. A bare name is too little to tell `jo/fix/a.c` from `topic/gone/a.c`.
        has_slash = re.fullmatch(_BRANCH_FOLDER, first)
        if has_slash and re.fullmatch(_WHOLE_REVISION, tails[0].partition("/")[0]):  # as `release/2.0`
            return self._existing(*tails[1:2])
        return self._existing(*tails[:1], *(tail for tail in tails if has_slash or "/" in tail))[:1]

    def _by_tail(self, path: str, mention: Mention) -> Sequence[str]:
        tail, fitting = longest_tail(self._files, path)
        # Only another machine's root explains why every folder differs: `runtime/proc.go` is not `cmd/proc.go`.
        is_moved = is_absolute(path) and mention.line > 0
        if "/" in tail or is_moved or tail == path.rpartition("../")[2]:
            return fitting
        is_in_root = posixpath.basename(posixpath.dirname(path)) == self._root.name
        return self._existing(tail) if is_in_root or is_absolute(path) or mention.kind is MentionKind.SERVED else []

    def _in_dependency(self, path: str) -> list[str]:
        """Finds a dependency's file here, if the package's name and all below it are the same."""
        if not (found := re.match(_DEPENDENCY, path)) or "/" not in (inner := path[found.end() :]):
            return []
        tail, fitting = longest_tail(self._files, inner)
        homes = ((file, posixpath.basename(file.removesuffix(inner).rstrip("/"))) for file in fitting)
        return self._nearest_first([file for file, home in homes if home in _PACKAGE_HOMES]) if tail == inner else []

    def _in_package(self, path: str) -> Sequence[str]:
        tail, fitting = longest_tail(self._files, path)
        if tail == path:
            return fitting
        if path.endswith(".java") or path.startswith(_JVM_LIBRARIES):
            return ()
        # Kotlin and Scala let a project leave out the folders that all its packages share.
        return [file for file in fitting if file.endswith((f"/kotlin/{tail}", f"/scala/{tail}", f"src/{tail}"))]

    def _existing(self, *paths: str) -> list[str]:
        return [path for path in dict.fromkeys(paths) if path in self._files]

    def _nearest_first(self, paths: Sequence[str]) -> list[str]:
        names = self._near.split("/")
        folders = ["/".join(names[:depth]) + "/" for depth in range(1, len(names) + 1)]
        return sorted(paths, key=lambda path: (-sum(map(path.startswith, folders)), path.count("/"), path))


def _tails_of(path: str) -> list[str]:
    """Lists the path and what is left of it after each slash, longest first."""
    return [path, *(path[at + 1 :] for at, character in enumerate(path) if character == "/")]
