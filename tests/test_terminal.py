"""Opening, printing, shells, and every way out."""

import os
import shlex
import shutil
import signal

import pytest

from tests.conftest import APP, needs
from tests.support.processes import has_ended
from tests.support.repos import write
from tests.support.terminal import key

SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], 'PS1="%s> "; eval "$(fff-tui --shell bash)"'),
    "zsh": (["zsh", "-f"], 'PS1="%s> "; eval "$(fff-tui --shell zsh)"'),
    "fish": (["fish", "--no-config"], 'function fish_prompt; echo "%s> "; end; fff-tui --shell fish | source'),
}


@pytest.fixture
def shell(launch):
    def start(root, name="bash", **options):
        command, setup = SHELLS[name]
        path = f"{os.path.dirname(APP)}:{os.environ['PATH']}"
        terminal = launch(root, command=command, env={"PATH": path, "BASH_SILENCE_DEPRECATION_WARNING": "1"}, **options)
        terminal.until(lambda: terminal.text.strip())
        terminal.send(setup % 'rea""dy' + "\r")
        terminal.see("ready>")
        return terminal

    return start


@needs("vim")
def test_enter_lands_vim_on_the_match_and_comes_back_to_a_warm_list(launch, repo, server, tmp_path):
    (tmp_path / "my ed").mkdir()
    (tmp_path / "my ed/vim").symlink_to(shutil.which("vim"))
    root = repo({"+3": "one\n\t日é needle\n", "b": "needle\n"})
    app = launch(
        root, "--server", server, "--mode", "text", "needle", env={"EDITOR": f'"{tmp_path}/my ed/vim" -Nu NONE'}
    )
    app.see("1 of 2", "● connected")
    (child,) = app.servers()
    app.press("enter")
    app.see("2L")
    app.send(":echo expand('%:t') line('.') col('.') expand('<cword>')\r")
    app.see("+3 2 8 needle")
    app.send(":call append(0, 'a needle') | wq\r")
    app.see("2 of 3", "● connected")
    assert app.servers() == [child]
    app.press("esc")
    assert app.exit_code() == 0
    assert app.is_restored


@needs("vim")
def test_quickfix_gets_every_result_or_the_marks(launch, repo):
    root = repo({f"f{n:03}": "needle\n" * 3 for n in range(400)})
    app = launch(root, "--mode", "text", "needle", env={"EDITOR": "vim -Nu NONE"})
    for keys, count in ((["ctrl+q"], 1200), (["tab", "tab", "ctrl+q"], 2)):
        app.see("❯ needle", "1 of")
        app.send("".join(map(key, keys)) + ":let &l:statusline = 'has ' . len(getqflist()) . ' entries'\r")
        app.see(f"has {count} entries")
        app.send(":qa\r")


def test_a_burst_of_keys_opens_what_was_typed(launch, repo, recorder, server):
    editor, arguments = recorder()
    root = repo({"file1": "", "filex": ""})
    app = launch(root, "--server", server, "file", env={"EDITOR": editor})
    app.see("1 of 2")
    app.send("1\x7fx\r")
    app.until(arguments)
    assert arguments() == [f"{root}/filex"]


def test_ctrl_o_opens_the_marks_from_several_queries_and_quits(launch, project, recorder):
    editor, arguments = recorder()
    app = launch(project, env={"EDITOR": editor})
    app.see("1 of 5")
    app.send("app.js\t\x15readme\t\x0f")
    assert app.exit_code() == 0
    assert arguments() == [f"{project}/web/app.js", f"{project}/README.md"]
    assert app.is_restored


@pytest.mark.parametrize(
    ("editor", "message"), [("nonesuch", "nonesuch, was not found"), ("false", "ended with code 1")]
)
def test_a_bad_editor_gives_a_message_and_the_app_goes_on(launch, project, editor, message):
    app = launch(project, env={"EDITOR": editor})
    app.see("1 of 5")
    app.press("enter")
    app.see(message)
    app.send("app.js")
    app.see("fetch(")


def test_a_long_stay_in_the_editor_with_many_changes_and_ctrl_c(launch, project, server):
    editor = "sh -c 'trap \"\" INT; echo editing; read line' --"
    app = launch(project, "--server", server, "--mode", "text", "TODO", env={"EDITOR": editor})
    app.see("1 of 3", "● connected")
    app.press("enter")
    app.see("editing")
    write(project, {f"new/{n}.txt": f"marker{n};\n" for n in range(1500)})
    app.servers()[0].kill()
    app.press("ctrl+c", "enter")
    app.see_it_return()
    app.send("\x15marker1234;")
    app.see("1234.txt  new/")


@pytest.mark.parametrize("stdin", ["", "</dev/null", "< <(echo row)"])
def test_a_captured_stdout_gets_only_the_pick_and_the_screen_its_full_size(launch, project, stdin):
    script = f'export COLUMNS=50; x=$({shlex.quote(APP)} {stdin} 2>/dev/null); printf "[%s]" "$x" >../out'
    app = launch(project, command=["bash", "-c", script], size=(160, 40))
    app.see("1 of 5", *["Standard input is ignored"] * ("row" in stdin))
    app.until(lambda: app.lines[39].endswith("F1 help "))
    app.send("app.js\r")
    assert app.exit_code() == 0
    assert (project.parent / "out").read_text() == "[web/app.js]"


@pytest.mark.parametrize(("keys", "code"), [("\x1b", 130), ("\x03", 130), ("qqqzzz\r", 1), ("readme\r", 0)])
def test_exit_codes(launch, project, keys, code):
    app = launch(project, "--print")
    app.see("1 of 5")
    app.send(keys)
    assert app.exit_code() == code
    assert app.is_restored


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGKILL])
def test_signals_restore_the_terminal_and_leave_no_server(launch, project, server, number):
    app = launch(project, "--server", server, "readme")
    app.see("● connected")
    (child,) = app.servers()
    app.process.send_signal(number)
    assert app.exit_code() == (-number if number == signal.SIGKILL else 128 + number)
    app.until(lambda: has_ended(child))
    assert app.is_restored or number == signal.SIGKILL


def test_sigterm_while_the_editor_is_open(launch, project):
    app = launch(project, env={"EDITOR": "sh -c 'echo editing; read line' --"})
    app.see("1 of 5")
    app.press("enter")
    app.see("editing")
    app.process.terminate()
    assert app.exit_code() == 143
    assert app.is_restored


def test_closing_the_terminal_ends_the_app_and_the_server(launch, project):
    app = launch(project, "readme")
    app.see("● connected")
    (child,) = app.servers()
    app.hang_up()
    assert app.process.wait(30) != 0
    assert has_ended(child)


@pytest.mark.parametrize("flags", ["", "--height 12"])
def test_ctrl_z_and_fg(shell, project, flags):
    terminal = shell(project)
    terminal.send(f"fff-tui {flags} readme\r")
    terminal.see("● connected")
    terminal.press("ctrl+z")
    terminal.see("Stopped")
    terminal.send("echo $((6 * 7))in-shell\r")
    terminal.see("42in-shell")
    terminal.send("fg\r")
    terminal.until(lambda: b" help" in terminal.output.rpartition(b"42in-shell")[2])
    terminal.send("\x15app.js")
    terminal.see("fetch(")


@pytest.mark.parametrize("lines_above", [2, 40])
def test_height_draws_below_the_prompt_and_leaves_the_scrollback(shell, project, lines_above):
    terminal = shell(project, size=(100, 24))
    terminal.send(f"seq -f 'kept %g' {lines_above}; fff-tui --height 10 --print\r")
    terminal.see(f"kept {lines_above}", "1 of 5", "F1 help")
    top, bottom = (next(y for y, line in enumerate(terminal.lines) if text in line) for text in ("Files", "F1 help"))
    assert bottom - top == 9
    terminal.send("app.js\r")
    terminal.until(lambda: terminal.text.rstrip().endswith("ready>"))
    shown = [line.rstrip() for line in terminal.lines if line.strip()]
    assert shown[-4:] == [f"kept {lines_above - 1}", f"kept {lines_above}", "web/app.js", "ready>"]
    assert b"?1049h" not in terminal.output


@needs("zsh", "fish")
@pytest.mark.parametrize("name", SHELLS)
def test_ctrl_t_inserts_quoted_paths_and_flags_complete(shell, repo, name):
    names = ["-x", "it's $(a) *", "new\nline"]
    root = repo(dict.fromkeys(names, ""))
    terminal = shell(root, name)
    terminal.send("printf '[%s]' >../out ")
    terminal.press("ctrl+t")
    terminal.see("1 of 3")
    terminal.press("ctrl+z")
    terminal.see("cannot be suspended")
    terminal.press("tab", "tab", "tab", "enter")
    terminal.until(lambda: "1 of 3" not in terminal.text and "../out ./-x" in terminal.text)
    terminal.press("enter")
    out = root.parent / "out"
    terminal.until(lambda: out.exists() and out.read_text() == "[./-x][it's $(a) *][new\nline]")
    terminal.send("fff-tui --verb\t")
    terminal.see("fff-tui --verbatim")
    terminal.send("--mode reg\t")
    terminal.see("--mode regex")
    terminal.send("--server bun\t")
    terminal.see("--server bundled")


def test_it_draws_in_utf_8_whatever_python_is_told(launch, project):
    launch(project, env={"PYTHONIOENCODING": "ascii"}).see("╭─ 1 of 5")


def test_an_action_runs_in_the_root_and_its_output_stays_until_enter(launch, project, configure):
    configure("[actions.Where]\nkey = 'f5'\ncommand = ['sh', '-c', 'echo \"in $(basename \"$PWD\")!\"; exit 3']")
    app = launch(project / "src")
    app.see("1 of 5")
    app.press("f5")
    app.see("in repo!", "Enter returns")
    assert app.is_restored
    app.press("enter")
    app.see("ended with code 3")


def test_enter_uses_up_the_marks(launch, project, recorder):
    editor, arguments = recorder()
    app = launch(project, env={"EDITOR": editor})
    app.see("1 of 5")
    app.press("tab", "tab", "enter")
    app.see_it_return()
    assert len(arguments()) == 2
    app.send("app.js\r")
    app.until(lambda: arguments() == [f"{project}/web/app.js"])


def test_a_lone_esc_counts_however_long_the_users_escape_delay(launch, project):
    app = launch(project, env={"ESCDELAY": "400"})
    app.see("1 of 5")
    app.press("esc")
    assert app.exit_code() == 130
