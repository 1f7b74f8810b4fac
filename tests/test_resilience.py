"""No silent hang, and no stale "no match"."""

import os
import sys
import threading

import psutil
import pytest

from fff_tui.engine.status import State
from fff_tui.model.history import History
from fff_tui.runtime import locations
from fff_tui.workspace.watcher import Watcher
from tests.conftest import APP, needs, run
from tests.support.agent import wait_until
from tests.support.driving import Driver, StoppedClock
from tests.support.faulty_server import make_faulty_server, starts
from tests.support.oracle import ripgrep
from tests.support.processes import running
from tests.support.repos import stand_in_for_git, write


def with_prelude(code):
    """The app, after some code that breaks a part of it."""
    return [sys.executable, "-P", "-c", f"{code}\nfrom fff_tui.__main__ import main; main()"]


@pytest.fixture
def blind(monkeypatch):
    """No watcher or poll sees anything."""
    monkeypatch.setattr(Watcher, "hint", lambda self, paths=(): None)


@pytest.mark.parametrize(
    ("module", "method"),
    [
        ("workspace.watcher", "Watcher.hint"),  # a pushed change
        ("engine.session", "Session._serve"),
        ("engine.missed_files", "MissedFiles.examine"),
        ("model.marks", "Marks.note_change"),
        ("sources.lines", "RankedLines.apply_changes"),
    ],
)
def test_an_exception_in_the_background_shows_its_cause_and_exits_2(launch, project, module, method):
    prelude = f"from fff_tui.{module} import *\n{method} = lambda *arguments: 1 / 0"
    app = launch(project, "--mode", "text", "TODO", command=with_prelude(prelude))
    app.until(lambda: "1 of 3" in app.text or app.process.poll())  # Git's first answer is a change too
    write(project, {"README.md": "TODO again\n"})
    assert app.exit_code() == 2
    assert b"ZeroDivisionError" in app.output
    assert app.is_restored


def test_a_refused_query_is_answered_another_way_and_is_no_fault(project, tmp_path):
    program = make_faulty_server(tmp_path / "faulty", "refuse")
    with Driver(project, program, server_only=True) as driver:
        for _ in range(4):
            assert sorted(driver.paths("TODO", "text")) == ["README.md", "src/profile_controller.py", "web/app.js"]
        assert (driver.session.status.state, driver.session.status.cause) == (State.CONNECTED, "")
    assert len(starts(program)) == 1


@needs("rg")
def test_huge_repetitions_find_what_ripgrep_finds(drive, repo):
    root = repo({"long.txt": "x" * 10_000 + "\n", "digits.txt": "7" * 2000 + "\n", "a.txt": "needle\n"})
    driver = drive(root)
    driver.warm_up()
    for pattern in (".{10000}", r"\d{2000}", "needle"):
        assert driver.lines(pattern, "regex") == ripgrep(root, [pattern]) != []
    assert not driver.session.status.cause


def test_file_queries_need_no_server(project, tmp_path):
    program = make_faulty_server(tmp_path / "faulty", "die", "die", "die")
    assert run(project, "--server", program, "--filter", "raedme") == (0, "README.md\n", "")


def test_the_screen_still_searches_text_when_no_server_can(project, tmp_path):
    with Driver(project, make_faulty_server(tmp_path / "faulty", "die", "die", "die")) as driver:
        assert driver.paths("[f-g][d-f][s-u][b-d][g-i]", "regex") == ["web/app.js"]
        assert driver.session.status.state is State.FAILED


@pytest.mark.parametrize("kind", ["warm server", "no server", "ignored"])
def test_no_list_is_complete_on_a_view_that_is_five_seconds_old(drive, repo, blind, kind):
    root = repo({".gitignore": "out/\n", "deep/er/a.txt": "hay\n"})
    write(root, {"out/deep/old.txt": "hay\n"})
    clock, options = StoppedClock(), {"no_ignore": kind == "ignored"}
    driver = drive(root, clock=clock, server_only=kind == "warm server")
    if kind == "warm server":
        driver.warm_up()
    assert driver.search("needle", "text", **options) == []
    names = ["out/deep/new.txt", "out/deep/old.txt"] if kind == "ignored" else ["deep/er/a.txt", "deep/er/new.txt"]
    write(root, dict.fromkeys(names, "needle\n"))
    clock.time += 5
    assert sorted(driver.paths("needle", "text", **options)) == names
    write(root, {names[0].replace(".txt", "zebra.txt"): ""})
    clock.time += 5
    assert len(driver.paths("zebra", **options)) == 1


def test_a_change_just_before_a_search_shows_without_another_key(drive, project, blind):
    driver = drive(project, clock=(clock := StoppedClock()))
    driver.search("")
    write(project, {"web/new/zebra.js": ""})
    clock.time += 1
    assert driver.search("zebra") == []
    clock.time += 4
    driver.until(lambda: driver.rows)


@needs("strace")
def test_with_no_inotify_watches_an_edit_is_found_and_the_status_says_why(launch, project, server):
    strace = ["strace", "-f", "--seccomp-bpf", "-o", os.devnull, "-e", "trace=inotify_add_watch"]
    command = [*strace, "-e", "inject=inotify_add_watch:error=ENOSPC", APP]
    app = launch(project, "--server", server, "--mode", "text", "fetch", command=command, size=(200, 30))
    app.see("polling: out of inotify watches")
    write(project, {"src/models/profile.py": "zebra = 1\n"})
    app.send("\x15zebra")
    app.see("zebra = 1")


def test_quickfix_opens_while_files_keep_changing(launch, repo, recorder):
    editor, arguments = recorder("vim")
    root = repo({f"f{n:03}.txt": "needle\n" * 30 for n in range(600)})
    done = threading.Event()

    def grow():
        while not done.wait(0.02):
            with (root / "server.log").open("a") as log:
                log.write("needle\n")

    (writer := threading.Thread(target=grow)).start()
    try:
        app = launch(root, "--mode", "text", "needle", env={"EDITOR": editor})
        app.see("changed just now")
        app.press("ctrl+q")
        app.until(arguments)
    finally:
        done.set()
        writer.join()
    assert arguments()[0] == "-S"


def test_esc_during_a_slow_git_leaves_no_child(launch, project, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    stall = f'case " $* " in *" ls-files "*|*" status "*) read line <{gate};; esac'
    app = launch(project, env={"PATH": stand_in_for_git(tmp_path / "slow", stall)})
    app.see("searching…")
    children = wait_until(lambda: running("ls-files|status", app.descendants()))
    app.press("esc")
    assert app.exit_code() == 130
    assert not any(psutil.pid_exists(child.pid) for child in children)


def test_a_query_of_an_unknown_mode_is_left_out_of_the_history(launch, project):
    for mode, text in (("from-the-future", "strange"), ("text", "familiar")):
        History(locations.history_file(), recording=True).record(project, [], mode, text)
    app = launch(project)
    app.see("1 of 5")
    app.press("ctrl+r")
    app.see("Earlier queries", "familiar")
    assert "strange" not in app.text


def test_a_wrapped_line_is_scrolled_to_its_match(launch, repo, configure):
    configure("wrap = true")
    app = launch(repo({"a.txt": "word " * 2100 + "needle();" + " more" * 2100 + "\n"}), "--mode", "text", "needle")
    app.until(lambda: app.text.count("needle();") == 2, "the match in the row and in the preview")
