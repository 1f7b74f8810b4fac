"""Read-only copies of files from history, for the editor to open."""

import stat
import tempfile
from pathlib import Path, PurePath

from fff_tui.errors import UserError
from fff_tui.repo import disk, git, versions

MAX_COPY_BYTES = 256 * disk.MIB


class PrivateCopies:
    def __init__(self) -> None:
        self._folders: list[tempfile.TemporaryDirectory[str]] = []
        self._copies: dict[tuple[Path, str, str], Path] = {}

    def copy(self, root: Path, revision: str, path: str) -> Path:
        """The file as the commit left it, or as it was before if the commit deleted it. Raises `UserError`."""
        reader = git.Reader()
        top, inner = versions.owner_at(root, revision, path)
        details = versions.details(reader, top, revision)
        key = top, details.commit.hash, inner
        if key not in self._copies or not self._copies[key].exists():
            content = versions.version(reader, top, details, inner, MAX_COPY_BYTES).content
            try:
                file = self._new_folder(root, details.commit.short_hash) / PurePath(inner).name
                with open(file, "xb") as stream:
                    stream.write(content)
                file.chmod(stat.S_IRUSR)
            except OSError as error:
                raise UserError(f"No copy of {path} could be made: {error.strerror}.") from error
            self._copies[key] = file
        return self._copies[key]

    def close(self) -> None:
        while self._folders:
            self._folders.pop().cleanup()

    def _new_folder(self, root: Path, short_hash: str) -> Path:
        """Each copy is alone in its folder, so no path leads out, and no editor takes one for another's settings."""
        if Path(tempfile.gettempdir()).resolve().is_relative_to(root):
            raise UserError("The folder for temporary files is inside the repository. Set TMPDIR to another.")
        self._folders.append(private := tempfile.TemporaryDirectory(prefix="fff-tui-", ignore_cleanup_errors=True))
        folder = Path(private.name, short_hash)
        folder.mkdir()
        return folder
