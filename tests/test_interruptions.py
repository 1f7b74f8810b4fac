"""A signal in the middle of a long write must not cut it short, even when Python is told not to buffer."""

import json
import select
import subprocess
import sys

import psutil
import pytest

from tests.conftest import APP

LINES = [f"needle {number} {'x' * 400}" for number in range(2000)]


@pytest.fixture(autouse=True)
def unbuffered(monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


def interrupt_write(process, reader):
    """The output is larger than what its pipe or terminal holds, so once it begins the writer is blocked."""
    assert select.select([reader], [], [], 30)[0]
    writer = psutil.Process(process.pid)
    writer.suspend()
    while writer.status() != psutil.STATUS_STOPPED:
        pass
    writer.resume()


def test_printed_results_stay_whole(repo):
    root = repo({"a": "\n".join(LINES)})
    command = [APP, "--mode", "text", "--filter", "needle"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as app:
        interrupt_write(app, app.stdout)
        printed = app.stdout.read().splitlines()
    assert [line.split(":")[-1] for line in printed] == LINES


def test_a_reply_of_the_server_stays_whole(repo):
    names = [f"{number:04}{'x' * 200}" for number in range(1000)]
    root = repo(dict.fromkeys(names, "needle"))
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find_files"}}
    call["params"]["arguments"] = {"query": "", "maxResults": len(names)}
    command = [sys.executable, "-m", "fff_tui.server.main", root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(json.dumps(call), file=server.stdin, flush=True)
        interrupt_write(server, server.stdout)
        reply, _ = server.communicate()
    assert sorted(json.loads(reply)["result"]["structuredContent"]["paths"]) == names


def test_a_frame_stays_whole(launch, repo):
    root = repo({"a": "\n".join(LINES), "b": "\n".join(LINES).replace("x", "y")})
    app = launch(root, "--height", "90", size=(600, 100))
    app.see("1 of 2", "needle 80 xxx")
    app.press("down")
    while "needle 80 yyy" not in app.text:
        interrupt_write(app.process, app.master)
        app.pump(0)
    app.lose("xxx")
    assert app.text.count("Smart") == 1
