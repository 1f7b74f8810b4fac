"""What one run of the command knows before its slow imports, and the work that it starts meanwhile."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fff_tui.cli import terminal
from fff_tui.cli.arguments import loader_of, options_of
from fff_tui.engine.grep_process import GrepProcess, start_grep
from fff_tui.errors import UserError
from fff_tui.query.options import Case, Mode, Options
from fff_tui.repo.lister import Lister
from fff_tui.repo.root import Root

if TYPE_CHECKING:
    from fff_tui.config.settings import Settings, SettingsLoader

PLAIN_WORDS = re.compile(r"\w{3,}(?: \w+)*", re.ASCII)  # none of them is a filter


class Invocation(NamedTuple):
    arguments: argparse.Namespace
    loader: "SettingsLoader"
    settings: "Settings"
    root: Root
    lister: Lister
    head_start: GrepProcess | None
    server_only: bool  # a script that names a server is answered by that server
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


def begin(arguments: argparse.Namespace, root: Root, lister: Lister) -> Invocation:
    is_script = arguments.filter is not None
    typed, server_only = arguments.filter or arguments.query, is_script and arguments.server is not None
    loader = loader_of(arguments)
    # What a script finds must not depend on the repository's own settings.
    settings = loader.load(None if is_script else root.path)
    may_grep = root.is_git and not (server_only or arguments.files_from)
    grep = _start_grep(root.path, typed, settings) if may_grep else None
    only = _listed_files(arguments.files_from, root)
    return Invocation(arguments, loader, settings, root, lister, grep, server_only, only)


def _start_grep(top: Path, typed: str, settings: "Settings") -> GrepProcess | None:
    if settings.mode != Mode.TEXT or not PLAIN_WORDS.fullmatch(typed):
        return None
    ignores_case = settings.case == Case.IGNORE or (settings.case == Case.SMART and typed.islower())
    return start_grep(top, (typed,), ignores_case=ignores_case)


def _listed_files(source: str | None, root: Root) -> frozenset[str] | None:
    if source is None:
        return None
    from fff_tui.query.file_list import MAX_LIST_BYTES, read_file_list

    try:
        with open(0 if source == "-" else source, "rb", closefd=source != "-") as file:
            return read_file_list(file.read(MAX_LIST_BYTES + 1), root.path)
    except OSError as error:
        raise UserError(f"--files-from {source}: {error.strerror}.") from error
