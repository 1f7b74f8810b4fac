"""The commands that open picks."""

import os
import subprocess
from pathlib import Path

import pytest

from fff_tui.errors import UserError
from fff_tui.open.editor import Editor, user_command
from fff_tui.sources.rows import Kind, Row
from tests.conftest import needs
from tests.test_files import ODD_NAMES

ROOT = Path("/r")
HIT = Row("+3", Kind.MATCH, 7, "\t日é hit", 4, 7)  # byte 8, character 5, cell 13


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("vim", ["+call cursor(7,8)", "--", "/r/+3"]),
        ("nvim", ["+call cursor(7,8)", "--", "/r/+3"]),
        ("vi", ["+7", "/r/+3"]),
        ("kak", ["+7:8", "--", "/r/+3"]),
        ("nano", ["+7,13", "/r/+3"]),
        ("emacsclient", ["+7:13", "/r/+3"]),
        ("micro", ["+7:5", "/r/+3"]),
        ("hx", ["/r/+3:7:5"]),
        ("code", ["-g", "/r/+3:7:5"]),
        ("zed", ["/r/+3:7:5"]),
        ("pycharm", ["--line", "7", "--column", "5", "/r/+3"]),
        ("unheard-of", ["/r/+3"]),
    ],
)
def test_each_editor_gets_the_position_in_its_own_terms(recorder, name, arguments):
    program, _ = recorder(name)
    assert Editor(program).open(ROOT, [HIT]).arguments == [program, *arguments]
    assert Editor(program).open(ROOT, [Row("a")]).arguments == [program, "/r/a"]


def test_the_setting_beats_visual_which_beats_editor(monkeypatch):
    monkeypatch.setenv("EDITOR", "true 1")
    assert Editor("").words[1:] == ["1"]
    monkeypatch.setenv("VISUAL", "true 2")
    assert (Editor("").words[1:], Editor("true 3").words[1:]) == (["2"], ["3"])
    with pytest.raises(UserError, match="nonesuch, was not found"):
        Editor("nonesuch")


def test_templates_keep_a_name_as_one_argument():
    rows = [Row("$(x) {line}", Kind.MATCH, 2), Row("b")]
    assert Editor("true --at={line}:{column} {path}").open(ROOT, rows).arguments[1:] == [
        "--at=2:1",
        "/r/$(x) {line}",
        "--at=1:1",
        "/r/b",
    ]
    command = user_command(["true", "{root}", "{path}:{line}"], ROOT, rows, needs_terminal=True)
    assert command.arguments[1:] == ["/r", "/r/$(x) {line}:2", "/r/b:1"]


def test_an_action_gets_each_path_once_or_each_with_its_line():
    rows = [HIT, HIT._replace(line=9)]
    for template, expected in [([], ["/r/+3"]), (["{path}", "{line}", "end"], ["/r/+3", "7", "/r/+3", "9", "end"])]:
        assert user_command(["true", *template], ROOT, rows, needs_terminal=True).arguments[1:] == expected


def test_other_editors_get_the_files_in_place_of_a_quickfix_list():
    assert Editor("true").quickfix(ROOT, [HIT, HIT._replace(line=9), Row("b")]).arguments[1:] == ["/r/+3", "/r/b"]


@needs("vim", "nvim")
@pytest.mark.parametrize("name", ["vim", "nvim"])
def test_the_quickfix_list_holds_any_name_and_text(name, repo, tmp_path):
    names = [*ODD_NAMES, 'q"|!touch pwned|"']
    root = repo(dict.fromkeys(names, "\n\n"))
    command = Editor(name).quickfix(root, [Row(path, Kind.MATCH, 2, '"\\|<CR>', 1) for path in names])
    (script := tmp_path / "list.vim").write_text(command.script)
    report = (
        "call writefile(map(getqflist(), {_, e -> bufname(e.bufnr) . '|' . e.lnum . '|' . e.col . e.text}), '../out')"
    )
    subprocess.run([name, "-Nu", "NONE", "-es", *command.arguments[1:], script, "-c", report, "-c", "qa!"], cwd=root)
    lines = os.fsdecode((tmp_path / "out").read_bytes()).split("\n")[:-1]
    assert [line.replace("\0", "\n").removeprefix(f"{root}/") for line in lines] == [f'{n}|2|2"\\|<CR>' for n in names]
