"""The commands that open picks."""

import asyncio
import os
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fff_tui.errors import UserError
from fff_tui.open.editor import Editor, user_command
from fff_tui.open.launch import run_command
from fff_tui.sources.rows import CommitRow, FileRow, MatchRow
from tests.conftest import APP, needs

ODD_NAMES = ["+3", "-x", "a b", "a:1", "new\nline", "it's", "%#", "$(x)", "né", "back\\slash", "\udcff"]
ROOT = Path("/r")
HIT = MatchRow("+3", 7, "\t日é hit", 4, 7)  # byte 8, character 5, cell 13


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("vim", ["+call cursor(7,8)", "--", "/r/+3"]),
        ("nvim", ["+call cursor(7,8)", "--", "/r/+3"]),
        ("vi", ["+7", "/r/+3"]),
        ("kak", ["+7:8", "--", "/r/+3"]),
        ("nano", ["+7,13", "/r/+3"]),
        ("emacsclient", ["+7:13", "/r/+3"]),
        ("micro", ["-parsecursor=true", "/r/+3:7:5"]),
        ("hx", ["/r/+3:7:5"]),
        ("code", ["-g", "/r/+3:7:5"]),
        ("zed", ["/r/+3:7:5"]),
        ("zeditor", ["/r/+3:7:5"]),
        ("sublime_text", ["/r/+3:7:5"]),
        ("vim.bat", ["+call cursor(7,8)", "--", "/r/+3"]),
        ("pycharm", ["--line", "7", "--column", "4", "/r/+3"]),
        ("idea64.exe", ["--line", "7", "--column", "4", "/r/+3"]),
        ("unheard-of", ["/r/+3"]),
    ],
)
def test_each_editor_gets_the_position_in_its_own_terms(recorder, name, arguments):
    program, _ = recorder(name)
    assert Editor(program).open(ROOT, [HIT]).arguments == [program, *arguments]
    assert Editor(program).open(ROOT, [FileRow("a")]).arguments == [program, "/r/a"]


def test_the_setting_beats_visual_which_beats_editor(monkeypatch):
    monkeypatch.setenv("EDITOR", "true 1")
    assert Editor("").words[1:] == ["1"]
    monkeypatch.setenv("VISUAL", "true 2")
    assert (Editor("").words[1:], Editor("true 3").words[1:]) == (["2"], ["3"])
    with pytest.raises(UserError, match="nonesuch, was not found"):
        Editor("nonesuch")


def test_templates_keep_a_name_as_one_argument():
    rows = [MatchRow("$(x) {line}", 2), FileRow("b")]
    assert Editor("true --at={line}:{column} {path}").open(ROOT, rows).arguments[1:] == [
        "--at=2:1",
        "/r/$(x) {line}",
        "--at=1:1",
        "/r/b",
    ]
    command = user_command(["true", "{root}", "{path}:{line}"], ROOT, rows, needs_terminal=True)
    assert command.arguments[1:] == ["/r", "/r/$(x) {line}:2", "/r/b:1"]


def test_an_action_gets_each_path_once_or_each_with_its_line():
    rows = [HIT, replace(HIT, line=9)]
    for template, expected in [([], ["/r/+3"]), (["{path}", "{line}", "end"], ["/r/+3", "7", "/r/+3", "9", "end"])]:
        assert user_command(["true", *template], ROOT, rows, needs_terminal=True).arguments[1:] == expected


def test_other_editors_get_the_files_in_place_of_a_quickfix_list():
    assert Editor("true").quickfix(ROOT, [HIT, replace(HIT, line=9), FileRow("b")]).arguments[1:] == ["/r/+3", "/r/b"]


@needs("vim", "nvim")
@pytest.mark.parametrize("name", ["vim", "nvim"])
def test_the_quickfix_list_holds_any_name_and_text(name, repo, tmp_path):
    names = [*ODD_NAMES, 'q"|!touch pwned|"']
    root = repo(dict.fromkeys(names, "\n\n"))
    command = Editor(name).quickfix(root, [MatchRow(path, 2, '"\\|<CR>', 1) for path in names])
    (script := tmp_path / "list.vim").write_text(command.script)
    report = (
        "call writefile(map(getqflist(), {_, e -> bufname(e.bufnr) . '|' . e.lnum . '|' . e.col . e.text}), '../out')"
    )
    subprocess.run([name, "-Nu", "NONE", "-es", *command.arguments[1:], script, "-c", report, "-c", "qa!"], cwd=root)
    lines = os.fsdecode((tmp_path / "out").read_bytes()).split("\n")[:-1]
    assert [line.replace("\0", "\n").removeprefix(f"{root}/") for line in lines] == [f'{n}|2|2"\\|<CR>' for n in names]


PICKS = [MatchRow("a", 2, "\té one", 3), MatchRow("b", 3, "x two", 2)]
SAME_FILE = MatchRow("a", 4, "three")
FILES = {"c:1": "odd\n", "a": "\n\té one\n\nthree\n", "b": "\n\nx two\n"}


@pytest.mark.parametrize(
    ("name", "unreached"),
    [("vim", ()), ("nano", (SAME_FILE,)), ("unheard-of", (SAME_FILE,)), ("kak", (PICKS[1], SAME_FILE))],
)
def test_picks_that_an_editor_cannot_be_given_are_named(recorder, name, unreached):
    editor = Editor(recorder(name)[0])
    assert editor.open(ROOT, [FileRow("a"), *PICKS, SAME_FILE]).unreached == unreached
    assert editor.open(ROOT, [FileRow("a"), FileRow("b")]).unreached == ()


@pytest.fixture
def edit(launch, repo, tmp_path):
    def start(editor, rows, **options):
        root = repo(FILES)
        command = Editor(editor).open(root, rows, **options)
        (script := tmp_path / "list.vim").write_text(command.script)
        return launch(root, command=[*command.arguments, script] if command.script else command.arguments)

    return start


@needs("vim", "nvim")
@pytest.mark.parametrize("name", ["vim", "nvim"])
def test_vim_reaches_every_pick(edit, name):
    vim = edit(f"{name} -nNu NONE", [*PICKS, SAME_FILE], read_only=True)
    vim.see("Quickfix List")
    for move, place in [("", "a 2 one 1"), ("silent cnext|", "b 3 two 1"), ("silent cnext|", "a 4 three 1")]:
        vim.send(f":{move}echo expand('%:t') line('.') expand('<cword>') &readonly\r")
        vim.see(place)


@needs("vim")
def test_two_marks_in_one_file_reach_vim(launch, repo):
    app = launch(repo({"a": "needle\n\nneedle\n"}), "--mode", "text", "needle", env={"EDITOR": "vim -nNu NONE"})
    app.see("1 of 2")
    app.press("tab", "tab", "enter")
    app.see("Quickfix List")
    app.send(":echo 'at' line('.') 'of' map(getqflist(), 'v:val.lnum')\r")
    app.see("at 1 of [1, 3]")


EDITORS = {  # what shows that it is ready, and the keys for the other file
    "nano": ("nano -I", "Where Is", "\x1b."),
    "micro": ("micro -clipboard=internal", "ft:", "\x1b."),
    "emacs": ("emacs -nw -Q", "(Fundamental", "\x18o"),
}


@needs(*EDITORS)
@pytest.mark.parametrize("name", EDITORS)
def test_two_picks_each_get_their_place(edit, name):
    command, ready, other_file = EDITORS[name]
    editor = edit(command, PICKS)
    editor.see(ready)
    editor.send("@")
    editor.until(lambda: "é @one" in editor.text or "x @two" in editor.text)
    second = "x @two" if "é @one" in editor.text else "é @one"
    editor.send(other_file + "@")
    editor.see(second)


@needs("micro")
def test_micro_opens_a_name_that_ends_like_a_position(edit):
    micro = edit(EDITORS["micro"][0], [MatchRow("c:1", 1, "odd", 1)])
    micro.see("odd", "(1,2)")


@needs("micro")
def test_micro_does_not_save_our_flags_as_settings(edit, home):
    micro = edit(EDITORS["micro"][0], PICKS[:1], read_only=True)
    micro.see("[ro]")
    micro.press("ctrl+q")
    assert micro.exit_code() == 0
    assert not any("true" in file.read_text() for file in home.rglob("settings.json"))


@needs(*EDITORS)
@pytest.mark.parametrize(("name", "sign"), [("nano", "View"), ("micro", "[ro]"), ("emacs", "%%-")])
def test_read_only(edit, name, sign):
    edit(EDITORS[name][0], PICKS[:1], read_only=True).see(sign, "é one")


@pytest.fixture
def forking(tmp_path):
    """A link to a program that returns at once, as gvim does, and runs a command when the test lets it."""

    def make(name, target, command):
        os.mkfifo(gate := tmp_path / "gate")
        program = tmp_path / target
        program.write_text(f"#!/bin/sh\ntrap '' HUP\n(read line <'{gate}'; {command}) </dev/null >/dev/null 2>&1 &\n")
        program.chmod(0o755)
        (tmp_path / name).symlink_to(program)
        (scratch := tmp_path / "scratch").mkdir()
        return {"EDITOR": str(tmp_path / name), "TMPDIR": str(scratch)}, lambda: gate.write_text("\n")

    return make


@needs("vim")
def test_a_vim_that_forks_gets_its_quickfix_list(launch, project, tmp_path, forking):
    out = tmp_path / "out"
    report = f"call writefile([len(getqflist())], '{out}')"
    environment, go_on = forking("gvim", "vim.gtk3", f'vim -Nu NONE -es "$@" -c "{report}" -c qa')
    app = launch(project, "--mode", "text", "TODO", env=environment)
    app.see("1 of 3")
    app.press("ctrl+q", "ctrl+c")
    assert app.exit_code() == 0
    go_on()
    app.until(lambda: out.exists() and out.read_text() == "3\n")
    assert not list((tmp_path / "scratch").glob("*.vim"))


@pytest.mark.parametrize("keys", [["ctrl+o"], ["enter", "ctrl+c"]])
def test_a_private_copy_outlives_the_app_only_for_an_editor_that_does(launch, project, tmp_path, forking, keys):
    environment, go_on = forking("editor", "unheard-of", f"cat \"$1\" >'{tmp_path}/out'")
    (project / "web/app.js").unlink()
    for editor, copies in [("true", 0), (environment["EDITOR"], 1)]:
        app = launch(project, "git:deleted", env=environment | {"EDITOR": editor})
        app.see("1 of 1")
        app.press(*keys)
        assert app.exit_code() == 0
        assert len(list((tmp_path / "scratch").rglob("app.js"))) == copies
    go_on()
    app.until(lambda: (tmp_path / "out").exists() and "fetch" in (tmp_path / "out").read_text())


def test_an_editor_is_known_by_any_link_on_the_way_to_it(recorder, tmp_path):
    (tmp_path / "emacs").symlink_to(recorder("emacs-nox")[0])
    (tmp_path / "editor").symlink_to("emacs")
    assert Editor(str(tmp_path / "editor")).open(ROOT, [HIT]).arguments[1:] == ["+7:13", "/r/+3"]


def test_the_editor_gets_the_terminals_real_name_when_output_is_piped(launch, project):
    editor = "sh -c 'exec 3>&1; echo \"on $(tty <&3).\"' --"
    app = launch(project, command=["sh", "-c", f"{shlex.quote(APP)} | cat"], env={"EDITOR": editor})
    app.see("1 of 5")
    app.press("ctrl+o")
    app.see(f"on {os.ttyname(app.slave)}.")


def test_an_editor_in_the_working_directory_is_never_picked_up(recorder, monkeypatch):
    program, _ = recorder("nvim")
    monkeypatch.chdir(Path(program).parent)
    monkeypatch.setenv("PATH", ".::../bin")
    for setting, message in [("", "No editor was found"), ("nvim", "was not found")]:
        with pytest.raises(UserError, match=message):
            Editor(setting)


def test_a_batch_file_is_not_given_a_name_that_it_would_run(recorder):
    program, arguments = recorder("code.cmd")
    with pytest.raises(UserError, match="batch file"):
        asyncio.run(run_command(Editor(program).open(ROOT, [FileRow("a&b")])))
    assert arguments() is None


COMMIT = CommitRow("", revision="abc")


@pytest.mark.parametrize(
    ("template", "rows", "expected"),
    [
        (["{query}"], [FileRow("a"), FileRow("b")], ["two {path} words", "/r/a", "/r/b"]),
        (["show", "{commit}"], [FileRow("a", revision="abc"), CommitRow("", revision="def")], ["show", "abc", "def"]),
        (["{commit}", "--", "{path}"], [COMMIT], ["abc", "--"]),
        (["{commit}", "{path}"], [FileRow("a")], ["", "/r/a"]),
        (["log"], [COMMIT], ["log"]),
    ],
)
def test_an_action_gets_the_query_and_the_commit(template, rows, expected):
    command = user_command(["true", *template], ROOT, rows, needs_terminal=True, query="two {path} words")
    assert command.arguments[1:] == expected
