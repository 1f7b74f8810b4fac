import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test

from tests.support.driving import Driver
from tests.support.repos import make_repo
from tests.support.terminal import Terminal

APP = str(Path(sys.executable).with_name("fff-tui"))
OFFICIAL = os.environ.get("FFF_MCP")
SERVERS = {"bundled": "bundled"} | ({"official": os.path.abspath(OFFICIAL)} if OFFICIAL else {})
REAL_ENVIRONMENT = dict(os.environ)
SLOW_FILES = {
    "test_cli", "test_cold_start", "test_content", "test_editor", "test_interruptions", "test_merges",
    "test_moving_history", "test_neovim", "test_package", "test_recipes", "test_resilience", "test_session",
    "test_calls", "test_tools", "test_working_tree", "test_differential", "test_watching", "test_safety", "test_branch",
    "test_about", "test_following", "test_name_questions", "test_resolving", "test_revisions", "test_digging",
}  # fmt: skip
PROJECT = {
    "README.md": "# Demo\n\nTODO write more\n",
    "src/profile_controller.py": "class ProfileController:\n    def show(self):\n        return 1  # TODO\n",
    "src/models/profile.py": "def main():\n    pass\n",
    "tests/test_profile.py": "def main():\n    assert True\n",
    "web/app.js": "// TODO port\nfetch('/api/users')\n",
}


def pytest_collection_modifyitems(items):
    """Marks as quick all tests but those with a terminal, an MCP client, generated cases or many processes."""
    for item in items:
        is_slow = "launch" in item.fixturenames or is_hypothesis_test(item.obj)
        if not is_slow and item.path.stem not in SLOW_FILES:
            item.add_marker("quick")


def needs(*programs):
    """Skips a test whose programs are missing, except in CI, which installs them."""
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"needs {' '.join(missing)}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the settings, history and editor of whoever runs it."""
    folder = tmp_path / "home"
    folder.mkdir()
    unwanted = ("FFF_", "XDG_", "GIT_", "NO_COLOR", "VISUAL", "EDITOR", "NVIM")
    unwanted += ("TMUX", "DISPLAY", "WAYLAND", "TERM_PROGRAM")
    for name in os.environ:
        if name.startswith(unwanted) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    for kind, place in {"CONFIG": ".config", "STATE": ".local/state", "CACHE": ".cache"}.items():
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(folder / place))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("FFF_TUI_SERVER", "bundled")
    return folder


@pytest.fixture(params=SERVERS)
def server(request):
    return SERVERS[request.param]


@pytest.fixture
def repo(tmp_path):
    return lambda files, *options, name="repo": make_repo(tmp_path / name, files, *options)


@pytest.fixture
def project(repo):
    return repo(PROJECT)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def drive(server, cleanup):
    return lambda root, **options: cleanup.enter_context(Driver(root, server, **options))


@pytest.fixture
def launch(cleanup):
    def start(root, *arguments, command=(APP,), **options):
        return cleanup.enter_context(Terminal([*command, *arguments], root, **options))

    return start


@pytest.fixture
def configure(home):
    def write(content):
        file = home / ".config/fff-tui/config.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture
def recorder(tmp_path):
    """Makes a program that writes down its arguments, and returns it with a way to read them."""

    def make(name="myedit"):
        program, log = tmp_path / "bin" / name, tmp_path / "arguments"
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\nprintf '%s\\0' \"$@\" >'{log}.part' && mv '{log}.part' '{log}'\n")
        program.chmod(0o755)
        return str(program), lambda: os.fsdecode(log.read_bytes()).split("\0")[:-1] if log.exists() else None

    return make


def run(root, *arguments, **options):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "start_new_session": True} | options
    done = subprocess.run([APP, *arguments], cwd=root, **options)
    return done.returncode, os.fsdecode(done.stdout or b""), os.fsdecode(done.stderr or b"")
