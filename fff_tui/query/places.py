"""Finds the places in this repository that a pasted line, stack trace or URL points to.

Paths are compared as text with the list of files. Looking one up on disk could mount a share or contact its host.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fff_tui.query.mentions import Mention, MentionKind, foreign_paths, is_absolute, marked_mentions, without_colours
from fff_tui.repo.snapshot import FileSet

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


class MentionedPlace(NamedTuple):
    path: str
    line: int  # 0 for none, as is the column
    column: int
    symbol: str = ""  # a dotted name in the file, where that was given instead of a line


def find_places(
    text: str, files: FileSet, root: Path, near: str = "", ref_names: RefNames = tuple
) -> list[MentionedPlace]:
    """Lists each place once, in the order written. `near` is the working directory's path from the root."""
    if not _MAY_HOLD_PLACE.search(text):
        return []
    text = without_colours(text)
    resolver = _MentionResolver(files, root, near, ref_names)
    for mentions in (marked_mentions(text), foreign_paths(text)):
        places: list[MentionedPlace] = []
        for mention in mentions:
            for path in resolver.files_for(mention):
                places.append(MentionedPlace(path, mention.line, mention.column, mention.symbol))
            if len(places) >= MAX_PLACES:
                break
        if places:
            # A diff's header says nothing more than its hunks do.
            with_line = {place.path for place in places if place.line}
            return [each for each in dict.fromkeys(places) if each.line or each.symbol or each.path not in with_line]
    return []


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
        """Returns the longest run of whole names that ends both this path and some files, and those files."""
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
            if may_search and len(self._longest_tail(wider)[0]) > len(path):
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
        tail, fitting = self._longest_tail(path)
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
        tail, fitting = self._longest_tail(inner)
        homes = ((file, posixpath.basename(file.removesuffix(inner).rstrip("/"))) for file in fitting)
        return self._nearest_first([file for file, home in homes if home in _PACKAGE_HOMES]) if tail == inner else []

    def _in_package(self, path: str) -> Sequence[str]:
        tail, fitting = self._longest_tail(path)
        if tail == path:
            return fitting
        if path.endswith(".java") or path.startswith(_JVM_LIBRARIES):
            return ()
        # Kotlin and Scala let a project leave out the folders that all its packages share.
        return [file for file in fitting if file.endswith((f"/kotlin/{tail}", f"/scala/{tail}", f"src/{tail}"))]

    def _existing(self, *paths: str) -> list[str]:
        return [path for path in dict.fromkeys(paths) if path in self._files.members]

    def _longest_tail(self, path: str) -> tuple[str, Sequence[str]]:
        if self._files not in _SUFFIX_INDEXES:
            _SUFFIX_INDEXES[self._files] = _SuffixIndex(self._files.paths)
        return _SUFFIX_INDEXES[self._files].longest(path)

    def _nearest_first(self, paths: Sequence[str]) -> list[str]:
        names = self._near.split("/")
        folders = ["/".join(names[:depth]) + "/" for depth in range(1, len(names) + 1)]
        return sorted(paths, key=lambda path: (-sum(map(path.startswith, folders)), path.count("/"), path))


def _tails_of(path: str) -> list[str]:
    """Lists the path and what is left of it after each slash, longest first."""
    return [path, *(path[at + 1 :] for at, character in enumerate(path) if character == "/")]
