"""Picks go to the Neovim in whose terminal the app runs."""

import json
import os
import shutil

import pytest

from fff_tui.errors import UserError
from fff_tui.open import neovim
from fff_tui.open.editor import Editor
from fff_tui.sources.rows import FileRow, MatchRow
from tests.conftest import APP, needs
from tests.test_editor import ODD_NAMES

pytestmark = needs("nvim")
WHERE = ":echo 'at' expand('%:t') line('.') col('.') 'of' winnr('$') len(getqflist())\r"
FILES = {"a b%": "one\né needle\n\nneedle\n", "other": "first window\n"}


@pytest.fixture
def nvim(launch):
    def start(root, *arguments, **environment):
        return launch(root, command=["nvim", "-n", "--clean", *arguments], env=environment)

    return start


@pytest.fixture
def running(nvim, repo, tmp_path, monkeypatch):
    """A Neovim of the test's own, which `NVIM` names."""
    root, note = repo(dict.fromkeys([*ODD_NAMES, "*", 'q"|!touch pwned|"'], "\n\n")), tmp_path / "address"
    editor = nvim(root, "+set shortmess+=F", f"+call writefile([v:servername], '{note}')")
    editor.until(lambda: note.exists() and note.read_text())
    monkeypatch.setenv("NVIM", note.read_text().strip())
    return editor, root


@pytest.mark.parametrize(
    ("layout", "keys", "place"),
    [
        ("split", "\r", "at a b% 2 4 of 2 0"),
        ("enew", "\r", "at a b% 2 4 of 2 0"),
        ("tabnew", "\x0f", "at a b% 2 4 of 1 0"),
        ("split", "\x11", "at a b% 2 4 of 3 2"),
        ("split", "\t\t\r", "at a b% 2 4 of 3 2"),
    ],
)
def test_picks_and_the_keys_after_them_go_to_the_running_neovim(nvim, repo, layout, keys, place):
    editor = nvim(repo(FILES), "other", f"+{layout}", f"+terminal {APP} --mode text needle", "+startinsert")
    editor.see("1 of 2")
    editor.send(keys + WHERE)
    editor.see(place)


def test_any_name_stays_text(running, tmp_path):
    editor, root = running
    for name in set(os.listdir(root)) - {".git"}:
        command = Editor("").open(root, [MatchRow(name, 2)], read_only=True)
        report = f"call writefile([expand('%:p', 1), line('.'), &readonly], '{tmp_path}/out')"
        neovim.run_script(command.neovim, command.script + report)
        editor.pump(0)
        assert os.fsdecode((tmp_path / "out").read_bytes()).replace("\0", "\n") == f"{root}/{name}\n2\n1\n"
    assert not (root / "pwned").exists()


def test_unsaved_work_stays_and_an_error_is_told(running, tmp_path):
    _, root = running
    command = Editor("").open(root, [FileRow("+3"), FileRow("-x")])
    neovim.run_script(command.neovim, "set nohidden | call setline(1, 'unsaved')")
    report = f"call writefile([json_encode(map(getbufinfo({{'buflisted': 1}}), 'v:val.changed'))], '{tmp_path}/out')"
    neovim.run_script(command.neovim, command.script + report)
    assert json.loads((tmp_path / "out").read_text()) == [1, 0, 0]
    with pytest.raises(UserError, match="E492"):
        neovim.run_script(command.neovim, "Nonesuch")


def test_only_a_plain_neovim_gives_way_to_the_running_one(running, tmp_path, monkeypatch):
    editor, root = running
    (tmp_path / "vi").symlink_to(shutil.which("nvim"))

    def goes_there(setting):
        return bool(Editor(setting).open(root, [FileRow("a")]).neovim)

    assert all(map(goes_there, ["", "nvim --clean", f"{tmp_path}/vi"]))
    assert not any(map(goes_there, ["true", "nvim -O {path}", "nvim --server elsewhere --remote"]))
    editor.send(":qa\r")
    assert editor.exit_code() == 0
    assert not goes_there("nvim")
