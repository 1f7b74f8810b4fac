"""Has Git compare two versions of a file, or two commits."""

import os
import stat
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fff_tui.repo import content_filters, disk, git, patches
from fff_tui.repo.differences import MAX_DIFFED_BYTES, pickaxe_options
from fff_tui.repo.git import GitReader
from fff_tui.repo.patches import FilePatch

MAX_FILE_PATCH_BYTES = 3 * MAX_DIFFED_BYTES
MAX_COMMIT_PATCH_BYTES = 4 * disk.MIB
CONTEXT_LINES = 3


class Patch(NamedTuple):
    files: list[FilePatch]
    cut_at: int = 0  # the limit in bytes, if Git had more to print


@dataclass
class Comparison:
    reader: GitReader
    top: Path
    old: str  # a commit or a tree; empty for an untracked file
    new: str  # a commit; empty for the disk
    path: str = ""  # from `top`; empty for all files
    old_path: str = ""

    @classmethod
    def with_disk(
        cls, reader: GitReader, root: Path, path: str, old_path: str, base: str, is_tracked: bool
    ) -> "Comparison":
        found = disk.stamp(root / path)
        if not found and not is_tracked:
            raise disk.NoText("The file is gone")
        if found and stat.S_IFMT(found.mode) not in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):  # Git waits on a FIFO
            raise disk.NoText("Not a regular file")
        if found and found.size > MAX_DIFFED_BYTES:
            raise disk.NoText(f"Too large to diff: over {disk.human_size(MAX_DIFFED_BYTES)}")
        top, inner = git.owner(root, path)
        if not os.path.lexists(top / ".git"):
            raise disk.NoText("This folder is not a Git repository, so there is nothing to compare with")
        if not is_tracked:
            return cls(reader, top, "", "", inner)
        if reason := content_filters.why_not_comparable(top, inner):
            raise disk.NoText(reason)
        folder = path.removesuffix(inner)
        if base and folder:  # a submodule is compared with the commit that the base records for it
            recorded = git.object_id(root, f"{base}:{folder.rstrip('/')}")
            base = git.object_id(top, f"{recorded or base}^{{commit}}")
        old = base or git.object_id(top, "HEAD") or git.empty_tree(top)
        return cls(reader, top, old, "", inner, old_path.removeprefix(folder))

    def patch(self, context: int = CONTEXT_LINES) -> Patch:
        if not self.path:
            return self._run(context, "--find-renames", *self._sides, "--")
        if not self.old:
            patch = self._run(context, "--no-index", "--", os.devnull, f"./{self.path}", fine=(0, 1))
            return patch._replace(files=[file._replace(path=self.path) for file in patch.files])
        patch = self._of_file(context, self.old_path)
        if not self.old_path and any(file.is_new for file in patch.files):
            # The index knows of a `git mv`, and is quicker to ask than the disk.
            sides = self._sides if self.new else ("--cached", *self._sides)
            if source := git.rename_source(self.reader, self.top, self.path, *sides):
                return self._of_file(context, source)
        return patch if patch.files or self.new else self._of_overlooked_file(context)

    def patch_of_files_with(self, text: str) -> Patch:
        """Only the files in which the text came or went."""
        sought = pickaxe_options(text, ignores_case=True)
        return self._run(CONTEXT_LINES, "--find-renames", *sought, *self._sides, "--")

    def names(self) -> list[str]:
        """The files that differ, which Git can tell without their content."""
        paths = [self.path] if self.path else []
        output = self.reader.read(self.top, "diff", "--no-renames", "--name-only", "-z", *self._sides, "--", *paths)
        return os.fsdecode(output).split("\0")[:-1]

    @property
    def _sides(self) -> list[str]:
        return ["--end-of-options", *filter(None, (self.old, self.new))]

    def _of_file(self, context: int, old_path: str) -> Patch:
        # The two names are known to belong together, however little is left of the content.
        patch = self._run(context, "--find-renames=1%", *self._sides, "--", *filter(None, (self.path, old_path)))
        return patch._replace(files=[file for file in patch.files if file.path == self.path])

    def _of_overlooked_file(self, context: int) -> Patch:
        """Git shows no change in a file that it does not track, was told not to look at, or has in a sparse folder."""
        if not os.path.lexists(self.top / self.path) and (head := git.object_id(self.top, "HEAD")):
            return replace(self, new=head).patch(context)
        entry = git.index_entry(self.top, self.path)
        if not (entry.files or entry.submodules):
            raise disk.NoText("Git does not track this file, so there is nothing to compare it with")
        is_overlooked = entry.unchecked and os.path.isfile(self.top / self.path)
        if is_overlooked and (blob := git.object_id(self.top, f"{self.old}:{self.path}")):
            return self._run(context, blob, "--", self.path)
        return Patch([])

    def _run(self, context: int, *arguments: str, fine: tuple[int, ...] = (0,)) -> Patch:
        command = ("diff", *patches.FORMAT_OPTIONS, f"--unified={context}", *arguments)
        limit = MAX_FILE_PATCH_BYTES if self.path else MAX_COMMIT_PATCH_BYTES
        output = self.reader.read(self.top, *command, limit=limit, fine=fine)
        whole_lines = output[: output.rfind(b"\n", 0, limit) + 1]
        return Patch(patches.parse(whole_lines), cut_at=limit if len(output) > limit else 0)
