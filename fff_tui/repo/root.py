"""Decides which folder is searched."""

from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.repo import git


class Root(NamedTuple):
    path: Path
    is_git: bool
    any_dir: bool


def find_root(start: str | Path, *, any_dir: bool) -> Root:
    try:
        folder = Path(start).expanduser().resolve(strict=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise UserError(f"{start}: no such directory. Name a Git repository with --repo DIR.") from error
    if not folder.is_dir():
        raise UserError(f"{start} is not a directory. Name a Git repository with --repo DIR.")

    top = git.worktree_top(folder)
    root = Root(top or folder, top is not None, any_dir)
    if root.path == Path.home().resolve():
        problem = "is your home directory, which is usually too large to index"
    elif root.path == root.path.parent:
        problem = "is the root of the file system, which is too large to index"
    elif top is None:
        problem = "is not in a Git repository's worktree"
    else:
        return root
    if any_dir:
        return root
    raise UserError(
        f"{root.path} {problem}. Run fff-tui inside a repository, name one with --repo DIR, "
        "or add --any-dir to search here anyway."
    )
