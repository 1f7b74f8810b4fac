"""Downloading the official server, from a server on the loopback interface."""

import asyncio
import hashlib
import http.server
import os
import threading
from pathlib import Path

import pytest

from fff_tui.engine import download, servers
from fff_tui.engine.download import Release
from fff_tui.engine.status import SessionError, State
from fff_tui.ui.status_line import connection_text
from tests.support.driving import Driver
from tests.support.faulty_server import make_faulty_server


@pytest.fixture
def host(tmp_path):
    body = Path(make_faulty_server(tmp_path / "source")).read_bytes() + b"#" * 300_000
    resume, requests = threading.Event(), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            content = {"/tampered": body[:-1] + b"!", "/long": body * 2}.get(self.path, body)
            self.send_response({"/moved": 302, "/missing": 404}.get(self.path, 200))
            self.send_header("Location", "/good")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(body) // 2])
            if self.path == "/slow":
                resume.wait()
            if self.path != "/cut":
                self.wfile.write(content[len(body) // 2 :])

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def pin(route):
        url = f"http://127.0.0.1:{server.server_port}/{route}"
        return Release(url, len(body), hashlib.sha256(body).hexdigest(), tmp_path / "cache/fff-mcp")

    pin.resume, pin.requests, pin.body = resume, requests, body
    yield pin
    resume.set()
    server.shutdown()
    server.server_close()


def provide(pinned, on_progress=lambda fraction: None):
    asyncio.run(download.provide(pinned, on_progress))


def test_a_download_follows_redirects_reports_progress_and_is_reused(host):
    pinned, progress = host("moved"), []
    provide(pinned, progress.append)
    provide(pinned)
    assert pinned.file.read_bytes() == host.body
    assert os.access(pinned.file, os.X_OK)
    assert (progress[0], progress[-1], host.requests) == (0, 1, ["/moved", "/good"])


@pytest.mark.parametrize(
    ("route", "cause"),
    [("missing", "404"), ("tampered", "SHA-256"), ("long", "SHA-256"), ("cut", "failed"), ("slow", "more than")],
)
def test_a_failed_download_leaves_nothing(host, route, cause, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.5 if route == "slow" else 60)
    with pytest.raises(SessionError, match=cause):
        provide(host(route))
    assert not list(host(route).file.parent.iterdir())


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("ALL_PROXY", "socks://user:secret@{host}", "Unknown scheme"),
        ("all_proxy", "socks4://{host}", "Unknown scheme"),
        ("HTTP_PROXY", "http://127.0.0.1:port", "Invalid port"),
        ("NO_PROXY", "[::1]", "Invalid port"),
    ],
)
def test_a_proxy_setting_that_cannot_be_used_is_named(host, monkeypatch, name, value, cause):
    pinned = host("good")
    monkeypatch.setenv(name, value.format(host=pinned.url.split("/")[2]))
    with pytest.raises(SessionError, match=f"{cause}.*Check {name}.*--server PATH") as raised:
        provide(pinned)
    assert "secret" not in str(raised.value)
    assert not host.requests


def test_two_downloads_at_once(host):
    async def both():
        await asyncio.gather(*(download.provide(host("good"), lambda fraction: None) for _ in range(2)))

    asyncio.run(both())
    assert [file.read_bytes() for file in host("good").file.parent.iterdir()] == [host.body]


def test_a_corrupt_cached_file_is_named_and_left_alone(host):
    pinned = host("good")
    provide(pinned)
    pinned.file.write_bytes(damaged := host.body[:-1] + b"!")
    with pytest.raises(SessionError, match=str(pinned.file)):
        provide(pinned)
    assert pinned.file.read_bytes() == damaged


def test_the_first_search_downloads_with_a_bar_and_stop_cancels(host, project, monkeypatch):
    monkeypatch.setattr(download, "pinned_release", lambda: host("slow"))
    monkeypatch.setattr(servers, "_installed", tuple)
    with Driver(project, "official", server_only=True) as driver:
        driver.search("")
        assert not host.requests
        driver.begin("fetch", "text")
        driver.until(lambda: driver.session.status.downloaded == 0.5)
        assert connection_text(driver.picker.health.status) == "downloading ██████░░░░░░ 50%"
        driver.run(driver.session.stop())
        assert driver.session.status.state is State.STOPPED
        assert not list(host("slow").file.parent.iterdir())
        host.resume.set()
        assert driver.paths("fetch", "text") == ["web/app.js"]
