"""Builds the commands that open picks in the user's editor, or run a user's action on them."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from fff_tui.errors import UserError
from fff_tui.open import neovim
from fff_tui.runtime.processes import find_program, split_command
from fff_tui.sources.rows import Row

FALLBACKS = ("nvim", "vim", "nano", "vi", "hx", "micro", "code", "notepad")
PLACEHOLDER = re.compile(r"\{(path|line|column|commit|root|query)\}")
PICK_PLACEHOLDER = re.compile(r"\{(path|line|column|commit)\}")
PROGRAM_SUFFIX = re.compile(r"(64)?(\.(exe|cmd|bat|sh|appimage))?$")
MAX_QUICKFIX_CHARACTERS = 300
TAB_CELLS = 8


class Command(NamedTuple):
    arguments: list[str]
    needs_terminal: bool = True
    script: str = ""  # for Vim, to be saved in a file whose path becomes the last argument
    neovim: str = ""  # the address of a running one, which is sent the script instead
    folder: Path | None = None
    waits: bool = False  # its output stays on screen until Enter
    unreached: tuple[Row, ...] = ()  # picks whose place the editor could not be given
    inherited: tuple[int, ...] = ()  # file descriptors


class ColumnUnit(Enum):
    """What an editor's columns count."""

    BYTES = auto()
    CHARACTERS = auto()
    CHARACTERS_FROM_ZERO = auto()
    CELLS = auto()


class Dialect(NamedTuple):
    """How one editor takes files and positions on its command line."""

    at_position: str  # the arguments for one file
    unit: ColumnUnit = ColumnUnit.CHARACTERS
    needs_terminal: bool = True
    repeats: bool = True  # whether every file can be given a position of its own
    before_positions: str = ""
    read_only: str = ""
    read_only_after_file: str = ""
    has_quickfix: bool = False


VIM = Dialect(
    "'+call cursor({line},{column})' -- {path}", ColumnUnit.BYTES, repeats=False, read_only="-R", has_quickfix=True
)
EMACS = Dialect("+{line}:{column} {path}", ColumnUnit.CELLS)
# micro applies +LINE:COLUMN to every file, but its other way would cut the end off a name such as `a:1`.
MICRO = Dialect("{path}:{line}:{column}", before_positions="-parsecursor=true", read_only="-readonly=true")
MICRO_ONE_POSITION = MICRO._replace(at_position="+{line}:{column} {path}", before_positions="", repeats=False)
ENDS_LIKE_A_POSITION = re.compile(r":\d+$")
DIALECTS = {
    name: dialect
    for names, dialect in {
        "vim nvim vimx lvim gvim gview mvim vim.basic vim.gtk vim.gtk3 vim.motif vim.nox": VIM,
        "vi view vim.tiny": Dialect("+{line} {path}", repeats=False, read_only="-R"),
        "kak": Dialect("+{line}:{column} -- {path}", ColumnUnit.BYTES, repeats=False, read_only="-ro"),
        "nano": Dialect("+{line},{column} {path}", ColumnUnit.CELLS, read_only="-v"),
        "emacs": EMACS._replace(read_only_after_file="--eval '(read-only-mode 1)'"),
        "emacsclient": EMACS,
        "micro": MICRO,
        "hx helix": Dialect("{path}:{line}:{column}"),
        "code code-insiders codium cursor": Dialect("-g {path}:{line}:{column}", needs_terminal=False),
        "subl sublime_text zed zeditor": Dialect("{path}:{line}:{column}", needs_terminal=False),
        "idea pycharm webstorm goland clion rider rubymine phpstorm rustrover": Dialect(
            "--line {line} --column {column} {path}", ColumnUnit.CHARACTERS_FROM_ZERO, needs_terminal=False
        ),
        "notepad++": Dialect("-n{line} -c{column} {path}", needs_terminal=False, repeats=False, read_only="-ro"),
    }.items()
    for name in names.split()
}


class Editor:
    """The user's editor. Making one raises `UserError` if none can be run."""

    def __init__(self, setting: str) -> None:
        address = neovim.running_address()
        self.source, command = _choose_editor(setting, is_in_neovim=bool(address))
        try:
            words = split_command(command)
        except ValueError as error:
            raise UserError(f"The editor from {self.source} cannot be split into words: {error}.") from error
        names = _names_of(words[0])
        self._dialect = next((DIALECTS[name] for name in names if name in DIALECTS), Dialect("{path}"))
        self._is_template = any(map(PLACEHOLDER.search, words))
        has_own_arguments = self._is_template or any(word.startswith(("--server", "--remote")) for word in words)
        self._neovim = address if "nvim" in names and not has_own_arguments else ""
        self.words = words if self._neovim else _with_program(words, f"The editor from {self.source}")

    def open(self, root: Path, rows: Sequence[Row], *, read_only: bool = False) -> Command:
        """Builds the command that opens the rows. An editor with no flag for `read_only` opens them as usual."""
        dialect = self._dialect
        if dialect is MICRO and any(ENDS_LIKE_A_POSITION.search(row.path) for row in rows):
            dialect = MICRO_ONE_POSITION
        words = [self.words[0], *shlex.split(dialect.read_only if read_only else ""), *self.words[1:]]
        places = _one_place_per_file(rows)
        needs_list = dialect.has_quickfix and any(row.line for row in rows[1:])
        if self._neovim:
            script = _buffers_script(root, places, read_only=read_only)
            return self._in_neovim(script + _quickfix_script(root, rows) if needs_list else script)
        if needs_list:
            return self._with_quickfix_list([*words, *(str(root / row.path) for row in places)], root, rows)
        if self._is_template:
            arguments = _fill_template(words, root, places, dialect.unit)
        else:
            arguments = words + _file_arguments(dialect, root, places, read_only=read_only)
        reached = set(places if dialect.repeats else places[:1])
        unreached = tuple(row for row in rows if row.line and row not in reached)
        return Command(arguments, dialect.needs_terminal, unreached=unreached)

    def quickfix(self, root: Path, rows: Sequence[Row]) -> Command:
        """Vim and Neovim get a quickfix list; other editors get the files."""
        if self._neovim:
            return self._in_neovim(_quickfix_script(root, rows))
        if self._dialect.has_quickfix:
            return self._with_quickfix_list(self.words, root, rows)
        return self.open(root, rows)

    def _with_quickfix_list(self, words: Sequence[str], root: Path, rows: Sequence[Row]) -> Command:
        template_words = {word for word in self.words if word == "--" or PLACEHOLDER.search(word)}
        arguments = [word for word in words if word not in template_words]
        return Command([*arguments, "-S"], script=_quickfix_script(root, rows))

    def _in_neovim(self, script: str) -> Command:
        return Command(self.words, needs_terminal=False, script=script, neovim=self._neovim)


def user_command(
    template: Sequence[str], root: Path, rows: Sequence[Row], *, needs_terminal: bool, query: str = ""
) -> Command:
    words = _with_program(list(template), "The action's command")
    return Command(_fill_template(words, root, rows, ColumnUnit.BYTES, query), needs_terminal, folder=root)


def with_keys(command: Command, keys: str) -> Command:
    """Has a running Neovim take these as typed, once its script has run."""
    return command._replace(script=f"{command.script}call nvim_input({_vim_string(keys)})\n") if keys else command


def _choose_editor(setting: str, *, is_in_neovim: bool) -> tuple[str, str]:
    """Returns where the editor's command comes from, and the command."""
    if setting.strip():
        return "the editor setting", setting
    for variable in ("VISUAL", "EDITOR"):
        if os.environ.get(variable, "").strip():
            return variable, os.environ[variable]
    if is_in_neovim:
        return "NVIM", "nvim"
    if installed := next(filter(find_program, FALLBACKS), None):
        return "PATH", installed
    raise UserError("No editor was found. Set EDITOR, or `editor` in the configuration.")


def _names_of(program: str) -> list[str]:
    """Lists the names of a program and of the links to it, its own first: `vi` often leads to a better editor."""
    paths = [Path(find_program(os.path.expanduser(program)) or program)]
    while paths[0].is_absolute() and paths[0].exists() and paths[0].is_symlink():
        paths.insert(0, paths[0].parent / paths[0].readlink())
    return [PROGRAM_SUFFIX.sub("", path.name.lower()) for path in paths]


def _quickfix_script(root: Path, rows: Sequence[Row]) -> str:
    """Writes a script that fills the quickfix list. An error file could not hold every file name."""
    entries = (
        f"call add(s:list, {{'filename': {_vim_string(str(root / row.path))}, 'lnum': {row.line or 1}, "
        f"'col': {_column(row, ColumnUnit.BYTES)}, 'text': {_vim_string(row.text.strip()[:MAX_QUICKFIX_CHARACTERS])}}})"
        for row in rows
    )
    return "\n".join(["let s:list = []", *entries, "call setqflist(s:list)", "copen", "silent cfirst", ""])


def _buffers_script(root: Path, places: Sequence[Row], *, read_only: bool) -> str:
    """Gives each file a buffer and shows the first. A name is never part of a command, so it needs no escaping."""
    buffers = [f"bufadd({_vim_string(str(root / row.path))})" for row in places]
    lines = [f"call setbufvar({buffer}, '&buflisted', 1)" for buffer in buffers]
    lines += [f"execute 'hide buffer' {buffers[0]}", "setlocal readonly" if read_only else ""]
    if places[0].line:
        lines.append(f"call cursor({places[0].line}, {_column(places[0], ColumnUnit.BYTES)})")
    return "\n".join([*lines, ""])


def _one_place_per_file(rows: Sequence[Row]) -> list[Row]:
    places: dict[str, Row] = {}
    for row in rows:
        if row.path not in places or not places[row.path].line:
            places[row.path] = row
    return list(places.values())


def _file_arguments(dialect: Dialect, root: Path, places: Sequence[Row], *, read_only: bool) -> list[str]:
    has_positions = any(row.line for row in places)
    arguments = shlex.split(dialect.before_positions if has_positions else "")
    at_position = shlex.split(dialect.at_position)
    after_file = shlex.split(dialect.read_only_after_file if read_only else "")
    for number, row in enumerate(places):
        is_placed = has_positions and (dialect.repeats or number == 0)
        arguments += _fill(at_position if is_placed else ["{path}"], root, row, dialect.unit) + after_file
    return arguments


def _with_program(words: list[str], what: str) -> list[str]:
    words = [os.path.expanduser(word) for word in words]
    if not (program := find_program(words[0])):
        raise UserError(f"{what}, {words[0]}, was not found or is not executable.")
    return [program, *words[1:]]


def _fill_template(words: list[str], root: Path, rows: Sequence[Row], unit: ColumnUnit, query: str = "") -> list[str]:
    """Fills in the placeholders. The words from the first to the last that name a pick are repeated for each."""
    if not any("{path}" in word or "{commit}" in word for word in words):
        words = [*words, "{path}"]
    naming = [at for at, word in enumerate(words) if PICK_PLACEHOLDER.search(word)]
    start, end = naming[0], naming[-1] + 1
    groups = dict.fromkeys(tuple(_fill(words[start:end], root, row, unit, query)) for row in rows)
    before, after = (_fill(part, root, rows[0], unit, query) for part in (words[:start], words[end:]))
    return [*before, *(argument for group in groups for argument in group), *after]


def _fill(words: Iterable[str], root: Path, row: Row, unit: ColumnUnit, query: str = "") -> list[str]:
    values = {
        "path": root / row.path,  # absolute, or a file named `+3` or `-x` would be read as an option
        "line": row.line or 1,
        "column": _column(row, unit),
        "commit": row.revision,
        "root": root,
        "query": query,
    }
    kept = (word for word in words if row.path or "{path}" not in word)  # a commit has no path
    return [PLACEHOLDER.sub(lambda found: str(values[found[1]]), word) for word in kept]


def _column(row: Row, unit: ColumnUnit) -> int:
    # Editors read a file that is not UTF-8 as Latin-1, and hold each odd byte as a two-byte letter.
    before = re.sub("[\udc80-\udcff]", "é", row.before_match)
    if unit is ColumnUnit.BYTES:
        return len(before.encode()) + 1
    if unit is ColumnUnit.CHARACTERS:
        return len(before) + 1
    if unit is ColumnUnit.CHARACTERS_FROM_ZERO:
        return len(before)
    from rich.cells import cell_len

    *before_tabs, last = before.split("\t")
    return sum((cell_len(part) // TAB_CELLS + 1) * TAB_CELLS for part in before_tabs) + cell_len(last) + 1


def _vim_string(text: str) -> str:
    encoded = text.encode(errors="surrogateescape")
    return '"' + re.sub(rb"[^\w ./-]", lambda byte: b"\\x%02x" % ord(byte[0]), encoded).decode() + '"'
