"""Builds the commands that open picks in the user's editor, or run a user's action on them."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.runtime.programs import find_program, split_command
from fff_tui.sources.rows import Row

FALLBACKS = ("nvim", "vim", "nano", "vi", "hx", "micro", "code", "notepad")
PLACEHOLDER = re.compile(r"\{(path|line|column|root)\}")
QUICKFIX_TEXT = 300
TAB_CELLS = 8


class Command(NamedTuple):
    arguments: list[str]
    needs_terminal: bool = True
    script: str = ""  # to be saved in a file whose path becomes the last argument
    folder: Path | None = None
    waits: bool = False  # its output stays on screen until Enter


class Dialect(NamedTuple):
    at_position: str  # the arguments for one file
    unit: str = "characters"
    needs_terminal: bool = True
    repeats: bool = True  # whether every file can be given a position of its own


VIM = Dialect("'+call cursor({line},{column})' -- {path}", "bytes", repeats=False)
DIALECTS = {
    name: dialect
    for names, dialect in {
        "vim nvim vimx gvim mvim lvim vim.basic vim.gtk3 vim.nox": VIM,
        "vi view vim.tiny": Dialect("+{line} {path}", repeats=False),
        "kak": Dialect("+{line}:{column} -- {path}", "bytes", repeats=False),
        "nano": Dialect("+{line},{column} {path}", "cells"),
        "emacs emacsclient": Dialect("+{line}:{column} {path}", "cells"),
        "micro": Dialect("+{line}:{column} {path}", repeats=False),
        "hx helix": Dialect("{path}:{line}:{column}"),
        "code code-insiders codium cursor": Dialect("-g {path}:{line}:{column}", needs_terminal=False),
        "subl zed": Dialect("{path}:{line}:{column}", needs_terminal=False),
        "idea pycharm webstorm goland clion rider rubymine phpstorm rustrover": Dialect(
            "--line {line} --column {column} {path}", needs_terminal=False
        ),
        "notepad++": Dialect("-n{line} -c{column} {path}", needs_terminal=False, repeats=False),
    }.items()
    for name in names.split()
}


class Editor:
    """Raises `UserError` if there is none that can be run."""

    def __init__(self, setting: str) -> None:
        named = [("the editor setting", setting), *((name, os.environ.get(name, "")) for name in ("VISUAL", "EDITOR"))]
        found = (("PATH", name) for name in FALLBACKS if find_program(name))
        self.source, command = next(((s, c) for s, c in named if c.strip()), None) or next(found, ("", ""))
        if not command:
            raise UserError("No editor was found. Set EDITOR, or `editor` in the configuration.")
        try:
            self.words = _with_program(split_command(command), f"The editor from {self.source}")
        except ValueError as error:
            raise UserError(f"The editor from {self.source} cannot be split into words: {error}.") from error
        self._is_template = any(map(PLACEHOLDER.search, self.words))
        # `editor` and `vi` are often links to something that can do more.
        names = (os.path.realpath(self.words[0]), self.words[0])
        known = (DIALECTS.get(re.sub(r"\.(exe|cmd|sh|appimage)$", "", Path(name).name.lower())) for name in names)
        self._dialect = next(filter(None, known), Dialect("{path}"))

    def open(self, root: Path, rows: Sequence[Row]) -> Command:
        dialect = self._dialect
        by_file: dict[str, Row] = {}
        for row in rows:
            by_file.setdefault(row.path, row)
        firsts = list(by_file.values())
        if self._is_template:
            return Command(_fill_template(self.words, root, firsts, dialect.unit), dialect.needs_terminal)
        arguments = list(self.words)
        for number, row in enumerate(firsts):
            has_position = row.line and (number == 0 or dialect.repeats)
            arguments += _fill(
                shlex.split(dialect.at_position) if has_position else ["{path}"], root, row, dialect.unit
            )
        return Command(arguments, dialect.needs_terminal)

    def quickfix(self, root: Path, rows: Sequence[Row]) -> Command:
        """Vim and Neovim get a quickfix list; other editors get the files."""
        if self._dialect is not VIM:
            return self.open(root, rows)
        # A script rather than an error file, whose format cannot hold every file name.
        entries = (
            f"call add(s:list, {{'filename': {_vim_string(str(root / row.path))}, 'lnum': {row.line or 1}, "
            f"'col': {_column(row, 'bytes')}, 'text': {_vim_string(row.text.strip()[:QUICKFIX_TEXT])}}})"
            for row in rows
        )
        script = "\n".join(["let s:list = []", *entries, "call setqflist(s:list)", "copen", "silent cfirst", ""])
        return Command([*(word for word in self.words if not PLACEHOLDER.search(word)), "-S"], script=script)


def user_command(template: Sequence[str], root: Path, rows: Sequence[Row], *, needs_terminal: bool) -> Command:
    words = _with_program(list(template), "The action's command")
    return Command(_fill_template(words, root, rows, "bytes"), needs_terminal, folder=root)


def _with_program(words: list[str], what: str) -> list[str]:
    words = [os.path.expanduser(word) for word in words]
    if not (program := find_program(words[0])):
        raise UserError(f"{what}, {words[0]}, was not found or is not executable.")
    return [program, *words[1:]]


def _fill_template(words: list[str], root: Path, rows: Sequence[Row], unit: str) -> list[str]:
    """The words from the first to the last that name a pick are repeated for each. Paths go last if none does."""
    if not any("{path}" in word for word in words):
        words = [*words, "{path}"]
    naming = [at for at, word in enumerate(words) if set(PLACEHOLDER.findall(word)) - {"root"}]
    start, end = naming[0], naming[-1] + 1
    groups = dict.fromkeys(tuple(_fill(words[start:end], root, row, unit)) for row in rows)
    before, after = (_fill(part, root, rows[0], unit) for part in (words[:start], words[end:]))
    return [*before, *(argument for group in groups for argument in group), *after]


def _fill(words: Iterable[str], root: Path, row: Row, unit: str) -> list[str]:
    # Absolute paths, or a file named `+3` or `-x` would be read as an option.
    values = {"path": root / row.path, "line": row.line or 1, "column": _column(row, unit), "root": root}
    return [PLACEHOLDER.sub(lambda found: str(values[found[1]]), word) for word in words]


def _column(row: Row, unit: str) -> int:
    # Editors read a file that is not UTF-8 as Latin-1, and hold each odd byte as a two-byte letter.
    before = re.sub("[\udc80-\udcff]", "é", row.before_match)
    if unit == "bytes":
        return len(before.encode()) + 1
    if unit == "characters":
        return len(before) + 1
    from rich.cells import cell_len

    *before_tabs, last = before.split("\t")
    return sum((cell_len(part) // TAB_CELLS + 1) * TAB_CELLS for part in before_tabs) + cell_len(last) + 1


def _vim_string(text: str) -> str:
    encoded = text.encode(errors="surrogateescape")
    return '"' + re.sub(rb"[^\w ./-]", lambda byte: b"\\x%02x" % ord(byte[0]), encoded).decode() + '"'
