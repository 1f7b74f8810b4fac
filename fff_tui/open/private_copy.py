"""Read-only copies of files from history, for the editor to open."""

import os
import select
import stat
import sys
import tempfile
from pathlib import Path, PurePath

from fff_tui.errors import UserError
from fff_tui.open.editor import Command
from fff_tui.repo import disk, git, revisions

MAX_COPY_BYTES = 256 * disk.MIB
PIPE_TIMEOUT_SECONDS = 0.2  # a Git process that is just starting holds the pipe too


class PrivateCopies:
    def __init__(self) -> None:
        self._folders: list[tempfile.TemporaryDirectory[str]] = []
        self._pipe: tuple[int, int] | None = None
        self._must_keep = False
        self._copies: dict[tuple[Path, str, str], Path] = {}

    def copy(self, root: Path, revision: str, path: str) -> Path:
        """Copies the file as the commit left it, or as it was before if the commit deleted it. Raises `UserError`."""
        reader = git.GitReader()
        top, inner = revisions.owner_at(root, revision, path)
        details = revisions.commit_details(reader, top, revision)
        key = top, details.commit.hash, inner
        if key not in self._copies or not self._copies[key].exists():
            content = revisions.file_version(reader, top, details, inner, MAX_COPY_BYTES).content
            try:
                file = self._new_folder(root, details.commit.short_hash) / PurePath(inner).name
                with open(file, "xb") as stream:
                    stream.write(content)
                file.chmod(stat.S_IRUSR)
            except OSError as error:
                raise UserError(f"No copy of {path} could be made: {error.strerror}.") from error
            self._copies[key] = file
        return self._copies[key]

    def lend(self, command: Command) -> Command:
        """Notes that the command opens copies. It inherits a pipe, which stays open while any fork of it lives."""
        self._must_keep |= not command.needs_terminal  # such an editor passes files to a window that is open
        if sys.platform == "win32" or self._must_keep:
            return command
        self._pipe = self._pipe or os.pipe()
        return command._replace(inherited=self._pipe[1:])

    def close(self) -> None:
        """Removes the copies, unless an editor may still need them."""
        if self._pipe:
            (ours, theirs), self._pipe = self._pipe, None
            os.close(theirs)
            self._must_keep |= not select.select([ours], [], [], PIPE_TIMEOUT_SECONDS)[0]
            os.close(ours)
        while self._folders and not self._must_keep:
            self._folders.pop().cleanup()

    def _new_folder(self, root: Path, short_hash: str) -> Path:
        """Makes a folder for one copy alone, so that no editor takes another copy for its settings."""
        if Path(tempfile.gettempdir()).resolve().is_relative_to(root):
            raise UserError("The folder for temporary files is inside the repository. Set TMPDIR to another.")
        self._folders.append(private := tempfile.TemporaryDirectory(prefix="fff-tui-", ignore_cleanup_errors=True))
        folder = Path(private.name, short_hash)
        folder.mkdir()
        return folder
