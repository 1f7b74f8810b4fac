"""Starting, stopping and replacing the server."""

import asyncio
import os
import random
import re
import signal

import psutil
import pytest

from fff_tui.engine import client, servers
from fff_tui.engine import session as session_module
from fff_tui.engine.servers import choose_server
from fff_tui.engine.status import SessionError, State
from fff_tui.match.lines import build_matcher
from fff_tui.model.history import History
from fff_tui.query.options import Mode, Options
from fff_tui.repo.root import find_root
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.processes import kill_service
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources.project import Project
from tests.support.driving import Driver
from tests.support.faulty_server import make_faulty_server, starts
from tests.support.processes import running

TODO_FILES = ["README.md", "src/profile_controller.py", "web/app.js"]


@pytest.fixture
def faulty(project, tmp_path, cleanup):
    def start(*faults):
        program = make_faulty_server(tmp_path / "faulty", *faults)
        return cleanup.enter_context(Driver(project, program, server_only=True)), program

    return start


def test_nothing_starts_before_the_first_search(drive, project):
    driver = drive(project)
    assert len(driver.paths("")) == 5
    assert (driver.session.status.state, driver.session.child) == (State.IDLE, None)
    assert sorted(driver.paths("TODO", "text")) == TODO_FILES
    driver.until(lambda: driver.session.status.state is State.CONNECTED)


def test_stop_ends_the_child_and_reconnect_brings_another(drive, project):
    driver = drive(project)
    driver.search("TODO", "text")
    driver.warm_up()
    first = driver.session.child.process.pid
    driver.run(driver.session.stop())
    assert driver.session.status.state is State.STOPPED
    assert not psutil.pid_exists(first)
    driver.call(driver.picker.reconnect)
    assert sorted(row.path for row in driver.to_the_end()) == TODO_FILES
    driver.until(lambda: driver.session.is_connected)
    assert driver.session.child.process.pid != first


def test_one_request_is_in_flight_and_only_the_newest_follows(drive, project, monkeypatch):
    driver, sent, gate, real_call = drive(project, server_only=True), [], asyncio.Event(), client.ServerConnection.call

    async def call(self, tool, arguments):
        if tool == "grep":
            sent.append(arguments["query"])
            await gate.wait()
        return await real_call(self, tool, arguments)

    monkeypatch.setattr(client.ServerConnection, "call", call)
    driver.begin("first", "text")
    driver.until(lambda: sent)
    for text in ("second", "third", "fetch"):
        driver.begin(text, "text")
        driver.until(lambda text=text: any(c.arguments["query"] == text for c in driver.session.calls))
    gate.set()
    assert [row.path for row in driver.to_the_end()] == ["web/app.js"]
    assert list(dict.fromkeys(sent)) == ["first", "fetch"]


def test_the_child_gets_safe_flags_and_few_variables(faulty, project, monkeypatch):
    for name in ("FFF_ENABLE_HOME_SCAN", "GIT_DIR", "API_TOKEN"):
        monkeypatch.setenv(name, "1")
    driver, program = faulty()
    driver.search("TODO", "text")
    (start,) = starts(program)
    assert start["arguments"][:4] == ["--no-update-check", "--idle-timeout-secs", "0", "--log-file"]
    assert start["arguments"][-1] == str(project)
    assert not {"FFF_ENABLE_HOME_SCAN", "GIT_DIR", "API_TOKEN", "FFF_TUI_SERVER"} & set(start["environment"])


def test_the_bundled_server_imports_nothing_from_the_repository(repo, monkeypatch):
    root = repo({"json.py": "raise SystemExit('needle')\n", "fff_tui/__init__.py": "raise SystemExit\n"})
    monkeypatch.chdir(root)
    with Driver(root, "bundled", server_only=True) as driver:
        assert driver.paths("needle", "text") == ["json.py"]


FAULTS = {
    "die": "exited with code 1. Its log ends:\ncannot open the index",
    "crash": "was killed (Bus error). Its log ends:\nthread 'main' panicked",
    "garbage": "not MCP",
    "prose": "no known shape",
    "wrong-type": "broke the protocol",
    "hang": "no answer in 2 s",
    "mute": "no answer in 2 s",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_and_the_search_retried(faulty, fault, monkeypatch):
    if fault in ("hang", "mute"):
        monkeypatch.setattr(session_module, "TIMEOUT_SECONDS", 2)
    driver, program = faulty(fault)
    assert sorted(driver.paths("TODO", "text")) == TODO_FILES
    assert FAULTS[fault] in driver.session.status.cause
    assert len(starts(program)) == 2


def test_a_crash_loop_stops_with_its_cause_until_the_user_reconnects(faulty):
    driver, program = faulty("crash", "crash", "crash")
    driver.begin("TODO", "text")
    driver.to_the_end()
    assert driver.session.status.state is State.FAILED
    assert "3 failures in a row. The server was killed" in driver.picker.results.shortfall
    assert driver.picker.results.total is None
    driver.begin("fetch", "text")
    driver.to_the_end()
    assert len(starts(program)) == 3
    driver.call(driver.picker.reconnect)
    assert [row.path for row in driver.to_the_end()] == ["web/app.js"]


def test_a_server_that_exits_when_idle_is_started_again_by_the_next_search(faulty, tmp_path):
    driver, _ = faulty("idle-exit")
    os.mkfifo(tmp_path / "faulty/exit")
    driver.call(driver.session.start)
    driver.run(anext(driver.run(driver.engine.adapter()).matching_files("first", 10, (), 10**7, is_exact=True)))
    (tmp_path / "faulty/exit").write_text("")
    driver.until(lambda: driver.session.status.state is State.STOPPED)
    assert driver.session.status.cause == "The server exited while idle."
    assert driver.paths("fetch", "text") == ["web/app.js"]


def test_a_cursor_from_a_dead_child_restarts_the_paging(drive, repo):
    driver = drive(repo({f"f{number}.txt": "needle\n" for number in range(600)}), server_only=True)
    driver.first_rows("needle", "text", page_size=50)
    assert not driver.picker.results.done
    os.kill(driver.session.child.process.pid, signal.SIGKILL)
    assert sorted(row.path for row in driver.to_the_end()) == sorted(f"f{number}.txt" for number in range(600))


def test_paging_survives_any_number_of_forgotten_cursors(drive, repo):
    names = sorted(f"f{number}.txt" for number in range(750))
    driver = drive(repo(dict.fromkeys(names, "needle\n")), server_only=True)
    driver.warm_up()

    async def page_through():
        found, adapter = set(), await driver.engine.adapter()
        async for paths in driver.engine.candidates(build_matcher(Mode.TEXT, "needle", Options()).pattern, 50):
            for _ in range(0 if found.issuperset(paths) else 21):  # both servers keep 20
                await adapter.find_files("", 1, names)
            found.update(paths)
        return found

    assert sorted(driver.run(page_through())) == names


def test_kills_at_every_key_end_with_the_right_rows_and_no_stray_process(server, repo):
    root = repo({f"dir{n % 7}/file{n}.txt": f"needle{n % 10} here\n" for n in range(300)})
    chance, killed = random.Random(4), set()

    def kill():
        if (child := driver.session.child) and child.process.returncode is None and child.process.pid not in killed:
            killed.add(child.process.pid)
            kill_service(child.process)
            return True
        return False

    with Driver(root, server, server_only=True) as driver:
        for trial in range(14):
            word, moment = f"needle{trial % 10}", trial % 7
            for length in range(1, 8):
                driver.begin(word[:length], "text")
                driver.run(asyncio.sleep(chance.random() * 0.01))  # the pace of typing
                if length - 1 == moment:
                    driver.until(kill)
            expected = sorted(f"dir{n % 7}/file{n}.txt" for n in range(trial % 10, 300, 10))
            assert sorted(row.path for row in driver.to_the_end()) == expected
            assert not driver.picker.results.shortfall
    assert len(killed) == 14
    assert not running(f" {re.escape(str(root))}$")


def test_closing_at_any_moment_leaves_no_child(project, server):
    async def close_after(steps):
        opened = Project(
            find_root(project, any_dir=False),
            server,
            Tasks(),
            Clock(),
            lambda: None,
            History(history_file(), recording=False),
        )
        session, seen = opened.engine.session, []
        session.start()
        for _ in range(steps):
            await asyncio.sleep(0.004)
            seen.append(session.child)
        await opened.close()
        assert all(child.process.returncode is not None for child in seen if child)
        assert session.status.state is State.STOPPED

    for steps in range(0, 40, 3):
        asyncio.run(close_after(steps))


@pytest.fixture
def install(home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    if next(servers._installed(), None):
        pytest.skip("an fff-mcp is installed system-wide")
    return lambda version: make_faulty_server(home / ".cargo/bin", version=version)


def test_auto_prefers_an_installed_server_that_it_understands(install, monkeypatch):
    assert choose_server("auto").is_bundled
    assert choose_server("official").is_download
    program = install("0.10.2")
    assert choose_server("auto").program == choose_server("official").program == (program,)
    assert choose_server("bundled").is_bundled
    install("0.12.0")
    assert choose_server("auto").is_bundled
    assert "version 0.12.0" in choose_server("auto").reason
    assert choose_server(program).label == "fff-mcp 0.12.0"
    monkeypatch.setattr(servers, "LIBRARY", "/nowhere")
    assert choose_server("auto").is_download
    with pytest.raises(SessionError, match="no FFF library"):
        choose_server("bundled")


def test_an_old_or_missing_server_is_refused_with_the_reason(install):
    with pytest.raises(SessionError, match="answers with nothing while it is still scanning"):
        choose_server(install("0.9.6"))
    with pytest.raises(SessionError, match="not an executable file"):
        choose_server("/nowhere/fff-mcp")


def test_a_server_in_the_working_directory_is_never_picked_up(install, project, monkeypatch):
    make_faulty_server(project)
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", ".::/usr/bin:/bin")
    assert choose_server("auto").is_bundled
