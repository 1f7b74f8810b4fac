"""What the app shows, in a real terminal."""

import base64
import re
import sys

import psutil
import pytest
from PIL import Image

from fff_tui import __version__
from tests.support.faulty_server import make_faulty_server
from tests.support.processes import running
from tests.support.repos import git, write
from tests.support.terminal import FRAME_END, FRAME_START
from tests.test_files import ODD_NAMES


def selected(terminal):
    return next((line.split("││")[0] for line in terminal.lines if "▌" in line), "")


def select(terminal, text):
    terminal.until(lambda: text in selected(terminal), f"{text!r} to be selected")


def palette(terminal, words):
    terminal.send(f"\x18{words}\r")


def cell_at(terminal, text):
    """The cell where the text last starts on screen."""
    y, line = next((y, line) for y, line in reversed(list(enumerate(terminal.lines))) if text in line)
    return terminal.screen.buffer[y][line.rindex(text)]


def test_from_the_start_screen_to_a_match(launch, project, server):
    write(project, {"web/app.js": "// TODO port\nchanged()\n"})
    app = launch(project, "--server", server, size=(200, 30))
    app.see("○ idle", "5 files", "1 of 5", "M app.js  web/", "changed()", "modified")
    assert not app.servers()
    app.send("profle")
    app.see(
        "● connected", f"bundled {__version__}" if server == "bundled" else "fff-mcp 0.10", str(project), "def main():"
    )
    select(app, "profile.py  src/models/")
    app.press("ctrl+u", "ctrl+t")
    app.send("*.py TODO")
    app.see("1 of 1", "profile_controller.py  src/", "  3  return 1  # TODO", "▸  3")
    assert app.lines[0].rstrip().endswith("*.py")
    assert cell_at(app, "TODO").underscore
    app.until(lambda: cell_at(app, "class").fg != cell_at(app, "(self)").fg, "syntax colours")
    assert len(app.servers()) == 1


def test_list_and_preview_follow_the_disk(launch, project, server):
    app = launch(project, "--server", server, "--mode", "text", "TODO", size=(200, 30))
    app.see("1 of 3")
    app.press("down")
    select(app, "1  // TODO port")
    write(project, {"n/a.txt": "TODO new\n", "web/app.js": "first()\n// TODO port\n"})
    app.see("2 of 4", "? a.txt  n/", "M app.js  web/", "1+ first()", "changed just now")
    select(app, "2  // TODO port")


def test_outside_text_is_shown_literally(launch, repo):
    content = "a \x1b[2J b \x08\r c \x1b]0;title\x07 \u202e [b]x[/oops]\n0:0:0:0 foo\n"
    app = launch(repo(dict.fromkeys(ODD_NAMES, content)))
    app.see("page.tsx  app/[id]/", "oops]y  x[/", "new␊line", "esc␛[2Jape", "caf�", "0:0:0:0 foo")
    app.see("a ␛[2J b ␈␍ c ␛]0;title␇ � [b]x[/oops]")
    app.send("x[/oops")
    app.see("─ x[/oops]y ─")
    app.press("ctrl+y")
    app.see("Copied x[/oops]y")
    assert not re.search(rb"\x1b\[2J|\x1b\]0;", app.output)


def test_long_lines_are_windowed_around_the_match(launch, repo):
    root = repo({"app.min.js": "var a=1;" * 600_000 + "needle();" + "b" * 1000, "b.txt": "é" * 2000 + "needle!"})
    app = launch(root, "--mode", "text", "needle")
    app.until(lambda: app.text.count("needle();") == 2, "the match in the row and in the preview")
    app.press("down")
    app.until(lambda: app.text.count("éneedle!") == 2)


def test_an_empty_list_says_what_was_left_out_and_suggestions_are_labelled(launch, project):
    write(project, {".git/info/exclude": "*.rs\n", "built.rs": "TODO\n"})
    app = launch(project, "--mode", "text", "*.rs TODO")
    app.see("No match.", "Filters: *.rs", "An ignored file matches; Alt+I adds them.")
    app.send("\x15ProfileControler")
    app.see("no exact match · approximate", "class ProfileController")


def test_a_bad_regex_keeps_the_list_dimmed(launch, project):
    app = launch(project, "--mode", "regex", "fetch", "--layout", "hidden")
    app.see("1 of 1", "/api")
    bright = cell_at(app, "/api").fg
    app.send("(")
    app.see("Invalid regex: unclosed group", "app.js  web/")
    app.until(lambda: cell_at(app, "/api").fg != bright)
    app.send("\x15.*")
    app.see("This pattern matches every line")


def test_scrolling_far_loads_pages(launch, repo):
    app = launch(repo({"a.txt": "".join(f"row {n}\n" for n in range(1, 100_001))}), "--mode", "text", "row")
    app.see("1 of 100,000 in 1 file · page 1/500")
    app.press(*["pagedown"] * 4400)
    app.see("100,000 of 100,000", "▸100000  row 100000")


def test_the_mouse(launch, repo, recorder):
    editor, arguments = recorder()
    root = repo({f"f{n}.txt": "".join(f"f{n} line {line}\n" for line in range(1, 99)) for n in range(9)})
    app = launch(root, env={"EDITOR": editor})
    app.see("f0 line 1")
    app.send(click := "\x1b[<0;10;6M\x1b[<0;10;6m")
    select(app, "f2.txt")
    app.send("\x1b[<65;10;6M")
    app.see("6 of 9", "f5 line 1 ")
    app.send("\x1b[<65;90;10M")
    app.lose("f5 line 3 ")
    app.send(click.replace(";10;", ";20;") * 2)
    app.until(lambda: arguments() == [f"{root}/f2.txt"])
    app.see_it_return()
    app.send("\x1b[<0;20;1M\x1b[<0;20;1m")
    app.see("Type to search the contents")


def test_preview_keys(launch, repo):
    lines = [f"line {n}" for n in range(1, 201)]
    lines[49], lines[149] = "hit one", "hit two " + "word " * 20 + "END"
    root = repo({"a.txt": "\n".join(lines) + "\n"})
    app = launch(root, "--mode", "text", "hit")
    app.see("▸ 50  hit one", "line 38", "line 62")
    app.press("alt+n")
    app.see("▸150  hit two")
    assert "END" not in app.text
    app.press("alt+z")
    app.see("↪ ", "END")
    app.press(*["shift+down"] * 10)
    app.see("line 200")
    app.press("alt+p", "ctrl+g")
    app.see("Git has no changes for this file")
    write(root, {"a.txt": "\n".join(lines).replace("line 49\n", "edited\n") + "\n"})
    app.see("diff · a.txt", "49- line 49", "49+ edited")
    app.press("ctrl+g")
    app.see(" 49~ edited")
    app.press("ctrl+/")
    app.lose("edited")


def test_pictures(launch, repo):
    root = repo({})
    Image.new("RGB", (64, 32), (255, 0, 0)).save(root / "red.png")
    app = launch(root)
    app.see("64×32", "▀▀▀")
    assert cell_at(app, "▀").fg == "ff0000"


def test_search_toggles(launch, repo):
    root = repo({"a/x.txt": "Word\nwords\n", "b/y.txt": "word\n", ".gitignore": ".env\n"})
    write(root, {".env": "word\n", ".fff-tui.toml": "excludes = ['*.min.js']"})
    app = launch(root / "b", "--mode", "text", "word")
    app.see("1 of 3", "!*.min.js")
    for key, shown in [
        ("alt+d", ("./b/", "1 of 1")),
        ("alt+d", ("1 of 3",)),
        ("alt+w", ("whole words", "1 of 2")),
        ("alt+c", ("match case", "1 of 1")),
        ("alt+i", ("+ignored", "  .env")),
    ]:
        app.press(key)
        app.see(*shown)
    app.send("\x06env")
    app.see("narrow ❯ env", "1 of 1")
    app.press("ctrl+f")
    palette(app, "working directory")
    app.see("./b/", "y.txt  b/", "1 of 1")
    palette(app, "rows: lines")
    palette(app, "rows: lines")
    app.see("count only", "y.txt ×1")
    app.press("alt+r")
    app.see(" regex ")
    app.press("shift+tab")
    app.until(lambda: not cell_at(app, "Text").reverse)


def test_context_rows_are_shown_and_skipped_over(launch, repo):
    app = launch(repo({"a": "1\nhit\n3\n4\n5\nhit\n"}), "--mode", "text", "hit")
    app.see("1 of 2")
    palette(app, "context")
    app.send("1\r")
    app.see("context 1", "  1  1", "⋮   5  5")
    app.press("down")
    select(app, "6  hit")


def test_copy_uses_the_terminals_clipboard(launch, project):
    app = launch(project, "--mode", "text", "fetch")
    app.see("1 of 1")
    app.press("ctrl+y")
    app.until(lambda: b"\x1b]52;c;" + base64.b64encode(b"web/app.js:2") in app.output)


def test_help_and_actions_come_from_the_configuration(launch, project, configure, recorder):
    program, arguments = recorder()
    configure(f"[keys]\nmark = 'f9'\n[actions.Blame]\nkey = 'f5'\ncommand = ['{program}', '-L{{line}}', '{{path}}']")
    app = launch(project, "--mode", "text", "fetch", size=(140, 50))
    app.see("1 of 1")
    app.press("f1")
    app.until(lambda: re.search(r"F9 +Mark and move down", app.text) and re.search(r"F5 +Blame", app.text))
    app.press("ctrl+c", "f5")
    app.until(lambda: arguments() == ["-L2", f"{project}/web/app.js"])


def test_alt_keys_work_in_a_burst_and_can_all_be_bound(launch, project, configure):
    configure("[keys]\ntoggle_word = 'alt+1'\ntoggle_ignored = 'alt+enter'\ntoggle_verbatim = 'alt+shift+v'")
    app = launch(project, "--mode", "text", "TODO")
    app.see("1 of 3")
    app.press("alt+c", "alt+c", "alt+1", "alt+enter", "alt+V", "down")
    app.see("ignore case", "whole words", "+ignored", "verbatim", "2 of 3", "❯ TODO ")


def test_status_stop_reconnect_and_rescan(launch, project, server):
    app = launch(project, "--server", server, "--mode", "text", "TODO", size=(200, 30))
    app.see("1 of 3", "● connected")
    (first,) = app.servers()
    palette(app, "status")
    app.see("Status", f"connected, process {first.pid}, 5 files", "stderr.log")
    app.press("ctrl+c")
    palette(app, "stop")
    app.see("■ stopped", "Ctrl+L reconnects")
    app.until(lambda: not first.is_running())
    app.press("ctrl+l")
    app.see("● connected")
    (second,) = app.servers()
    palette(app, "rescan")
    app.until(lambda: not second.is_running() and app.servers())
    app.see("● connected", "1 of 3")


def test_a_killed_server_is_replaced_and_the_query_and_marks_stay(launch, project, server):
    app = launch(project, "--server", server, "--mode", "text", "TOD", size=(200, 30))
    app.see("1 of 3", "● connected")
    app.press("tab")
    app.servers()[0].kill()
    app.see("restarted: server was killed")
    app.send("O p")
    app.see("❯ TODO p", "1 of 1", "1 marked", "● connected")


def test_a_crash_loop_is_shown_with_its_cause(launch, project, tmp_path):
    program = make_faulty_server(tmp_path / "faulty", "die", "die", "die")
    app = launch(project, "--server", program, "--mode", "text", "TODO")
    app.see("✖ failed", "Ctrl+L reconnects", "cannot open the index")
    assert "No match" not in app.text
    app.press("ctrl+l")
    app.see("● connected", "1 of 3")


def test_typing_and_quitting_work_while_the_server_hangs(launch, project, tmp_path):
    app = launch(project, "--server", make_faulty_server(tmp_path / "faulty", "hang"), "--mode", "regex", r"\w\d")
    app.see("searching…", "● connected")
    (child,) = running("faulty_server", app.descendants())
    app.send("\r more")
    app.see(r"❯ \w\d more")
    app.press("down", "ctrl+c")
    assert app.exit_code() == 130
    assert not child.is_running()


def test_switching_repository_and_server(launch, project, repo, tmp_path):
    other = repo({"elsewhere.txt": "TODO there\n"}, name="other")
    app = launch(project, "--mode", "text", "TODO", size=(200, 30))
    app.see("1 of 3", "● connected")
    app.press("alt+w", "tab")
    (first,) = app.servers()
    palette(app, "switch repo")
    app.send(f"{tmp_path}/oth\t")
    app.until(lambda: app.text.count(f"/{other.name}/") == 2, "the completion in the field and the list")
    app.press("enter")
    app.see("elsewhere.txt  ", "1 of 1", "whole words")
    assert not first.is_running()
    assert not re.search("README|marked", app.text)
    palette(app, "switch server")
    app.send(make_faulty_server(tmp_path / "wrapped") + "\r")
    app.see("● connected  fff-mcp 0.10.5", "elsewhere.txt  ")
    palette(app, "switch repo")
    app.see("recent")
    app.press("enter")
    app.see("3  TODO write")
    palette(app, "switch repo")
    app.send(f"{tmp_path}\r")
    app.see("is not in a Git repository", "3  TODO write")


def test_it_remembers_picks_and_queries(launch, project):
    first = launch(project, "--print", "--mode", "text", "assert")
    first.see("1 of 1")
    first.press("enter")
    assert first.exit_code() == 0
    app = launch(project)
    select(app, "test_profile.py")
    app.see("○ idle")
    app.press("ctrl+r")
    app.see("Earlier queries", "assert")
    app.press("enter")
    select(app, "2  assert True")
    palette(app, "clear history")
    app.press("down", "enter", "ctrl+u", "ctrl+t")
    select(app, "README.md")


def test_a_damaged_history_is_named_and_search_goes_on(launch, project, home):
    write(home, {".local/state/fff-tui/history.sqlite3": "not a database at all"})
    app = launch(project, "readme", size=(250, 30))
    app.see("History is not being saved", "history.sqlite3", "# Demo")


def test_skipped_files_are_counted(launch, project):
    with (project / "huge.log").open("w") as file:
        file.write("x" * 200_000)
        file.truncate(513 * 1024 * 1024)
    git(project, "config", "core.bigFileThreshold", "1m")
    app = launch(project, "--mode", "text", "fetch")
    app.see("1 path skipped")
    palette(app, "status")
    app.see("huge.log: Too large")


@pytest.mark.parametrize(("flags", "environment"), [(["--theme", "terminal"], {}), ([], {"NO_COLOR": "1"})])
def test_the_terminals_palette_and_no_color(launch, project, flags, environment):
    app = launch(project, *flags, "--mode", "text", "TODO", env=environment)
    app.see("1 of 3", "class Profile")
    app.press("tab", "f1")
    app.see("Keys")
    app.press("ctrl+c")
    app.see("● ", "▌", "1 marked")
    assert not re.search(rb"[\[;][34]8;[25];", app.output)
    assert bool(re.search(rb"[\[;][39][0-7](;[\d;]*)?m", app.output)) == (not environment)


def test_themes_can_be_switched(launch, project):
    app = launch(project)
    app.see("# Demo")
    palette(app, "theme")
    app.send("light\r")
    app.until(lambda: "Theme" not in app.text and cell_at(app, "Demo").bg == cell_at(app, "app.js").bg == "fcfbf8")


def test_any_size_and_any_input(launch, project):
    app = launch(project, size=(80, 24))
    app.see("# Demo")
    assert not any("README.md" in line and "# Demo" in line for line in app.lines)  # the preview is below
    for size in [(10, 3), (1, 1), (200, 2), (3, 40), (35, 8), (10, 3)]:
        app.resize(*size)
        drawn = len(app.output)
        app.press("down", "f1", "down", "ctrl+c", "ctrl+x", "ctrl+c", "alt+z", "shift+down", "up")
        app.until(lambda drawn=drawn: len(app.output) > drawn)
    app.send("app")
    app.see("app.js")
    app.resize(120, 30)
    app.see("fetch(")
    app.send(b"\x15\xff\xfe\x1b[200~" + b"pasted line\n" * 8500 + b"\x1b[201~")
    app.see("the limit is 4,096")
    app.send("\x15" + "x" * 3000 + "\x15readme")
    select(app, "README.md")


def test_many_queries_leave_memory_flat(launch, repo):
    root = repo({f"f{n}.txt": f"word{n}x\n" * 20 + "common\n" * 50 for n in range(120)})
    app = launch(root, "--mode", "text", "common", size=(60, 12))
    app.see("● connected")  # the server starts at the first pause, and its client alone takes 45 MB

    def memory_after(numbers):
        for number in numbers:
            app.send(f"\x15\x1b[200~word{number}x\x1b[201~")
            app.see(f"f{number}.txt  ")
        return psutil.Process(app.process.pid).memory_info().rss

    early = memory_after(range(20))
    assert memory_after(range(20, 120)) - early < 4 * 1024 * 1024


def test_highlights_follow_the_query_while_the_rows_stay_the_same(launch, project):
    app = launch(project, "--layout", "hidden", "readm")
    app.see("1 of 1", "README.md")
    assert not cell_at(app, "E.md").underscore
    app.send("e")
    app.until(lambda: cell_at(app, "E.md").underscore, "the last letter's highlight")


def test_a_tab_after_wide_characters_reaches_the_next_stop(launch, repo):
    app = launch(repo({"a.txt": "名前\tend\n"}))
    app.see("名前    end")


def test_a_list_that_is_repainted_stays_behind_the_banner(launch, repo):
    app = launch(repo({"a.txt": "needle\n", "b.txt": "needle\n"}), "--mode", "regex", "needle")
    app.see("1 of 2")
    app.send("(")
    app.see("✖")
    banner = app.lines[-2]
    app.press("down")
    app.see("2 of 2")
    assert "✖" in banner
    assert app.lines[-2] == banner


@pytest.mark.parametrize("width", [30, 31])
def test_a_border_keeps_its_corners_around_a_long_title_of_wide_characters(launch, repo, width):
    names = [f"a{'漢' * 40}.txt", f"folder/{'字' * 40}.txt"]
    app = launch(repo(dict(zip(names, ["first", "second"], strict=True))), "--layout", "below", size=(width, 24))
    app.see("first")
    assert re.search(r"^╭─ a漢+…漢+\.txt ─+╮$", app.text, re.MULTILINE)
    app.press("down")
    app.see("second")
    assert re.search(r"^╭─ …/字+ ?… ─╮$", app.text, re.MULTILINE)
    assert all(line[-1] in "╮│╯" for line in app.lines[2:-1])


def test_large_frames_arrive_whole_on_a_terminal_that_an_editor_left_non_blocking(launch, repo):
    root = repo({f"{name}.txt": f"{name * 100}\n" * 200 for name in "abcd"})
    editor = f"{sys.executable} -c 'import os; os.set_blocking(2, False)'"
    app = launch(root, env={"EDITOR": editor}, size=(400, 150))
    app.see("1 of 4")
    app.press("enter")
    app.see_it_return()
    for number, name in enumerate("bcd", 2):
        app.press("down")
        app.until(lambda name=name: app.text.count(name * 100) > 140)
        app.see(f"{number} of 4")
    assert app.output.count(FRAME_START) - app.output.count(FRAME_END) <= 1
