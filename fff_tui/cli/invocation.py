"""What one run of the command knows before its slow imports, and the work that it starts meanwhile."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fff_tui.cli import terminal
from fff_tui.cli.arguments import options_of
from fff_tui.config.settings import Settings, SettingsLoader
from fff_tui.errors import UserError
from fff_tui.query.options import Options
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root, find_root


class Invocation(NamedTuple):
    arguments: argparse.Namespace
    loader: SettingsLoader
    settings: Settings
    root: Root
    lister: Lister
    only: frozenset[str] | None

    @property
    def ignores_input(self) -> bool:
        return self.arguments.files_from != "-" and terminal.has_piped_input()

    @property
    def options(self) -> Options:
        options = replace(options_of(self.arguments, self.settings), only=self.only)
        if self.arguments.folder is None:
            return options
        inside = Path(self.arguments.folder).expanduser().resolve().relative_to(self.root.path)
        return replace(options, folder="/".join(inside.parts))


def begin(arguments: argparse.Namespace, loader: SettingsLoader) -> Invocation:
    root, is_script = find_root(arguments.repo, any_dir=arguments.any_dir), arguments.filter is not None
    # What a script finds must not depend on the repository's own settings.
    settings = loader.load(None if is_script else root.path)
    lister = Lister(root.path)
    if root.is_git and (arguments.query or is_script):  # with no query, the first paint goes first
        lister.read_ahead()
    return Invocation(arguments, loader, settings, root, lister, _listed_files(arguments.files_from, root))


def _listed_files(source: str | None, root: Root) -> frozenset[str] | None:
    if source is None:
        return None
    from fff_tui.query.file_list import MAX_LIST_BYTES, read_file_list

    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            return read_file_list(file.read(MAX_LIST_BYTES + 1), root.path)
    except OSError as error:
        raise UserError(f"--files-from {source}: {error.strerror}.") from error
