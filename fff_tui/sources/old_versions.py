"""The files of a commit, for following a name in a version that is not checked out."""

import asyncio
import threading
from pathlib import Path

from fff_tui.repo import differences, git, layout, revisions, runner
from fff_tui.repo.snapshot import FileSet, WorkspaceSnapshot
from fff_tui.syntax.languages import MAX_PARSED_BYTES

FILE_MODES = ("100644", "100755")  # unlike links and submodules
KEPT_VERSIONS = 2  # the two sides of a diff
FEW_PATHS = 2000  # for more, Git searches the whole commit sooner than it matches their names
NOT_FETCHED = "Not in this partial clone, and never fetched"


class OldVersion:
    """A commit's files, by their paths from the root. Making one blocks, and so does `text`."""

    def __init__(self, root: Path, revision: str, path: str) -> None:
        """`path` is one of its files, which tells whether the commit is a submodule's."""
        self.revision = revision
        self._top, inner = revisions.owner_at(root, revision, path)
        self.prefix = path.removesuffix(inner)
        self._objects = runner.ObjectReader(self._top)
        entries = git.split_at_nul(runner.run(self._top, "ls-tree", "-r", "-z", revision).stdout)
        entries = [entry for entry in entries if entry.startswith(FILE_MODES)]
        self.files = FileSet(map(self._path_of, entries))
        absent = self._absent_blobs()
        lacking = (entry for entry in entries if entry.partition("\t")[0].rpartition(" ")[2] in absent)
        self.missing = dict.fromkeys(map(self._path_of, lacking), NOT_FETCHED) if absent else {}

    def text(self, path: str, limit: int = MAX_PARSED_BYTES) -> bytes:
        """Returns nothing for a file that is binary, missing or over the limit."""
        if path in self.missing:
            return b""
        return revisions.text_at(self._objects, self.revision, path.removeprefix(self.prefix), limit)

    async def holders(self, word: str, on_disk: list[str], snapshot: WorkspaceSnapshot) -> list[str]:
        """Lists the files that may hold a word, given those that do on disk. Git reads only the ones that differ."""
        others = await asyncio.to_thread(self._unlike_disk, snapshot)
        found = [path for path in on_disk if path in self.files.members and path not in others]
        inner = sorted(path.removeprefix(self.prefix) for path in others.difference(self.missing))
        groups = [[]] if len(inner) > FEW_PATHS and not self.missing else differences.pathspec_groups(inner)
        # Even with -F, Git misreads text that holds `\E`. It may lack -P, and here no server can stand in.
        piece = max(word.split("\\"), key=len)
        for group in groups:
            command = ("grep", "-z", "-l", "-I", "-F", "-e", piece, self.revision, "--", *group)
            output = await runner.read_output(self._top, *command, ok_codes=(0, 1))
            found += [self.prefix + name.partition(":")[2] for name in git.split_at_nul(output)]
        return list(dict.fromkeys(found))

    def close(self) -> None:
        self._objects.close()

    def _path_of(self, entry: str) -> str:
        return self.prefix + entry.partition("\t")[2]

    def _absent_blobs(self) -> set[str]:
        if not layout.is_partial_clone(self._top):
            return set()
        listing = ("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", self.revision, "--")
        return {line[1:] for line in git.answer(self._top, *listing).split("\n") if line.startswith("?")}

    def _unlike_disk(self, snapshot: WorkspaceSnapshot) -> set[str]:
        files = self.files.members
        if self.prefix or not (head := revisions.head(self._top)):
            return set(files)
        changed = {*git.changed_between(self._top, self.revision, head), *snapshot.states, *snapshot.unchecked}
        return (changed & files) | (files - snapshot.files.members)


class OldVersions:
    """Keeps the last few."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._kept: dict[str, OldVersion] = {}

    def get(self, revision: str, path: str) -> OldVersion:
        """Returns the version that has this file. It blocks."""
        with self._lock:
            known = self._kept.pop(revision, None)
            self._kept[revision] = known or OldVersion(self._root, revision, path)
            if len(self._kept) > KEPT_VERSIONS:
                self._kept.pop(next(iter(self._kept))).close()
            return self._kept[revision]

    def close(self) -> None:
        for version in list(self._kept.values()):
            version.close()
