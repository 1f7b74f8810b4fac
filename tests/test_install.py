"""Installs that differ from the usual one."""

import os
import sys
from pathlib import Path

import pytest

from fff_tui.engine import servers
from fff_tui.engine.servers import choose_server
from fff_tui.engine.status import SessionError
from fff_tui.runtime import processes
from tests.support.driving import Driver
from tests.support.faulty_server import make_faulty_server


def test_the_screen_searches(launch, project):
    """CI also runs this with a Python that has the lowest allowed version of every dependency."""
    command = [os.environ.get("SCREEN_PYTHON", sys.executable), "-P", "-m", "fff_tui"]
    for flags in (["--mode", "text", "fetch"], ["--theme", "terminal", "--height", "20", "app.js"]):
        app = launch(project, "--print", *flags, command=command)
        app.see("1 of 1", "/api/users", "F1 help")
        app.press("enter")
        assert app.exit_code() == 0
        assert "web/app.js" in app.text


@pytest.fixture
def nothing_installed(monkeypatch):
    monkeypatch.setattr(servers, "_installed", tuple)


def test_a_python_that_needs_a_library_path_starts_the_server(project, tmp_path, monkeypatch):
    python = tmp_path / "python"
    is_safe = f'[ "$LD_LIBRARY_PATH" = "{tmp_path}" ] || [ "$PWD" = / ]'  # in /, a relative entry does no harm
    python.write_text(f'#!/bin/sh\n{is_safe} && exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(processes, "BARE_PYTHON", (str(python), *processes.BARE_PYTHON[1:]))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}::lib")  # only the first is outside the working directory
    with Driver(project, "bundled", server_only=True) as driver:
        assert driver.paths("fetch", "text") == ["web/app.js"]
        assert driver.session.is_connected


@pytest.mark.parametrize("kept_bytes", [0, 100_000])
def test_a_library_that_cannot_be_loaded_is_passed_over(nothing_installed, tmp_path, monkeypatch, kept_bytes):
    assert choose_server("auto").notice == ""
    (damaged := tmp_path / "damaged.so").write_bytes(Path(servers.LIBRARY).read_bytes()[:kept_bytes])
    monkeypatch.setattr(servers, "LIBRARY", str(damaged))
    server = choose_server("auto")
    assert server.is_download
    with pytest.raises(SessionError) as raised:
        choose_server("bundled")
    for message in (server.reason, server.notice, str(raised.value)):
        assert all(part in message for part in ("cannot be loaded", "damaged.so", "Reinstall"))


def test_what_the_build_noted_becomes_a_notice(nothing_installed, tmp_path, monkeypatch):
    (note := tmp_path / "note").write_text("The fetch failed. Try again.")
    monkeypatch.setattr(servers, "LIBRARY", str(tmp_path / "absent"))
    monkeypatch.setattr(servers, "BUILD_NOTE", str(note))
    assert "The fetch failed. Try again." in choose_server("auto").notice
    assert choose_server("official").notice == ""


def test_the_folder_of_the_windows_installer_is_searched(tmp_path, monkeypatch):
    program = make_faulty_server(tmp_path / "fff-mcp/bin")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert program in list(servers._installed())


def test_a_server_named_without_a_folder_is_never_taken_from_the_working_directory(tmp_path, monkeypatch):
    make_faulty_server(tmp_path / "bin")
    monkeypatch.chdir(tmp_path / "bin")
    monkeypatch.setenv("PATH", ".::../bin")
    with pytest.raises(SessionError, match="not an executable file"):
        choose_server("fff-mcp")
