"""The files that the worker reads and parses. Each is kept until it changes, or until the room is needed."""

import gc
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from fff_tui.repo import disk
from fff_tui.repo.revisions import text_at
from fff_tui.repo.runner import ObjectReader
from fff_tui.repo.snapshot import FileSet
from fff_tui.resolve.modules import Origin, one_included_file
from fff_tui.resolve.rules import rules_of
from fff_tui.resolve.tree import SourceFile
from fff_tui.syntax.languages import MAX_PARSED_BYTES, language_of

LIBRARY = Path(__file__).with_name("library")
KEPT_TEXT_BYTES = 16 * disk.MIB
KEPT_PARSED_BYTES = disk.MIB  # a tree takes about 30 times the size of its text


@dataclass
class Entry:
    stamp: disk.Stamp | None
    content: bytes
    searches: dict[bytes, list[Any]] = field(default_factory=dict)


class Repository:
    def __init__(self, root: Path, files: FileSet) -> None:
        self.root, self.files = root, files
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._parsed: OrderedDict[str, SourceFile] = OrderedDict()
        self._checked: set[str] = set()

    def change_files(self, files: FileSet) -> None:
        self.files = files
        one_included_file.cache_clear()

    def expect_changes(self) -> None:
        """Has each file compared with the disk again before its next use."""
        self._checked.clear()

    def origin(self, path: str) -> Origin:
        return CachedOrigin(self, path)

    def entry(self, path: str) -> Entry:
        """Returns a file's text, which is empty if it cannot be read or is too large."""
        entry = self._entries.get(path)
        if entry and path in self._checked:
            return entry
        self._checked.add(path)
        stamp = self._stamp(path)
        if not entry or entry.stamp != stamp:
            entry = self._entries[path] = Entry(stamp, self._read(path))
        self._entries.move_to_end(path)
        return entry

    def parsed(self, path: str) -> SourceFile | None:
        content, file = self.entry(path).content, self._parsed.get(path)
        if not file or file.content is not content:
            if not ((language := language_of(self.root / path)) and rules_of(language)):
                return None
            file = self._parsed[path] = SourceFile(path, content, language)
        self._parsed.move_to_end(path)
        return file

    def trim(self) -> None:
        """Drops what was used longest ago. Call it only between questions, whose nodes must keep their identity."""
        size = sum(len(file.content) for file in self._parsed.values())
        if size > 2 * KEPT_PARSED_BYTES:
            while size > KEPT_PARSED_BYTES:
                size -= len(self._parsed.popitem(last=False)[1].content)
            gc.collect()  # nodes and their files refer to each other
        size = sum(len(entry.content) for entry in self._entries.values())
        while size > KEPT_TEXT_BYTES:
            size -= len(self._entries.popitem(last=False)[1].content)

    def close(self) -> None:
        pass

    def _stamp(self, path: str) -> disk.Stamp | None:
        return disk.stamp(f"{self.root}/{path}")

    def _read(self, path: str) -> bytes:
        try:
            return disk.read_text(f"{self.root}/{path}", MAX_PARSED_BYTES)
        except disk.NoText:
            return b""


class RepositoryAt(Repository):
    """The files of a commit, which is that of the submodule at `prefix` if there is one."""

    def __init__(self, root: Path, files: FileSet, revision: str, prefix: str) -> None:
        super().__init__(root, files)
        self._revision, self._prefix = revision, prefix
        self._objects = ObjectReader(root / prefix)

    def close(self) -> None:
        self._objects.close()

    def _stamp(self, path: str) -> None:
        return None

    def _read(self, path: str) -> bytes:
        return text_at(self._objects, self._revision, path.removeprefix(self._prefix), MAX_PARSED_BYTES)


class CachedOrigin(Origin):
    def __init__(self, repository: Repository, path: str) -> None:
        super().__init__(repository.root, repository.files, path)
        self._repository = repository

    def at(self, path: str) -> Origin:
        return CachedOrigin(self._repository, path)

    def content(self, path: str) -> bytes:
        return self._repository.entry(path).content if path in self.files.members or path == self.path else b""

    def find_all(self, pattern: bytes, path: str) -> list[Any]:
        searches = self._repository.entry(path).searches
        if pattern not in searches:
            searches[pattern] = super().find_all(pattern, path)
        return searches[pattern]


@cache
def library_file(name: str) -> SourceFile:
    language = language_of(name.removesuffix(".txt"))
    assert language
    return SourceFile("", (LIBRARY / f"{name}.txt").read_bytes(), language, is_library=True)
