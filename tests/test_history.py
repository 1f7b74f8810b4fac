"""The file of picks and queries."""

import json
import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fff_tui.model import resume
from fff_tui.model.history import HALF_LIFE_SECONDS, History
from fff_tui.model.jump_list import JumpList
from fff_tui.model.marks import Marks
from fff_tui.query.options import DefinitionOf, FilesOf, InFile, LogOf, Mode, Options, OutlineOf, Request, UsesOf
from fff_tui.repo.differences import Versions
from fff_tui.runtime import locations
from fff_tui.runtime.clock import Clock
from fff_tui.sources.rows import FileRow, MatchRow
from tests.conftest import run
from tests.support.repos import commit, git, write

ROOT = Path("/proj")


@pytest.fixture
def history():
    return History(locations.history_file(), recording=True)


def execute(file, script):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


def test_picks_add_up_per_repository_in_a_private_file(history):
    history.record(ROOT, ["a", "b"], "text", "one")
    history.record(ROOT, ["a"], "files", "two")
    history.record(Path("/other"), ["c"])
    assert history.frecency(ROOT) == pytest.approx({"a": 2, "b": 1}, abs=0.01)
    assert history.queries(ROOT) == [("files", "two"), ("text", "one")]
    assert history.roots() == [Path("/other"), ROOT]
    assert (history.file.stat().st_mode & 0o777, history.file.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_format_1_opens_whole_and_old_picks_fade(history, monkeypatch):
    execute(history.file, Path(__file__).with_name("history_v1.sql").read_text())
    monkeypatch.setattr(time, "time", lambda: 1798000000 + HALF_LIFE_SECONDS)
    history.record(ROOT, ["src/a.py"])
    assert history.frecency(ROOT) == pytest.approx({"src/a.py": 3, os.fsdecode(b"caf\xe9"): 0.5})
    assert (history.queries(ROOT), history.roots(), history.warning) == ([("regex", "^def ")], [ROOT], "")


def test_format_1_is_read_as_it_is_and_gains_a_last_list_when_written(history):
    execute(history.file, Path(__file__).with_name("history_v1.sql").read_text())
    before = history.file.read_bytes()
    assert (history.last_list(ROOT), len(history.frecency(ROOT)), history.file.read_bytes()) == ("", 2, before)
    history.record_queries(ROOT, [("text", "new")], "{}")
    assert sorted(history.queries(ROOT)) == [("regex", "^def "), ("text", "new")]
    assert (history.last_list(ROOT), len(history.frecency(ROOT)), history.roots()) == ("{}", 2, [ROOT])
    assert not history.warning


def test_format_2_opens_whole(history):
    execute(history.file, Path(__file__).with_name("history_v2.sql").read_text())
    (request, anchor, _), marks, *_ = resume.decode(history.last_list(ROOT), Options())
    assert request == Request("^def ", Options(Mode.REGEX, word=True, globs=("*.py",), folder="src"))
    assert (anchor.number, anchor.row) == (1, MatchRow("src/a.py", 7, "def b():", 0, 4))
    assert marks == [FileRow(os.fsdecode(b"caf\xe9"))]
    assert (history.queries(ROOT), history.roots(), list(history.frecency(ROOT))) == (
        [("regex", "^def ")],
        [ROOT],
        ["src/a.py"],
    )
    assert resume.decode(history.last_list(ROOT).replace('"regex"', '"unheard-of"'), Options()) is None


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_format_gains_ticks_and_loses_nothing(history, version):
    execute(history.file, Path(__file__).with_name(f"history_v{version}.sql").read_text())

    def everything():
        return list(history.frecency(ROOT)), history.queries(ROOT), history.roots(), history.last_list(ROOT)

    before, content = everything(), history.file.read_bytes()
    assert (history.ticks(ROOT), history.file.read_bytes()) == (set(), content)
    history.record_ticks(ROOT, [("a", "diff")], is_viewed=True)
    assert History(history.file, recording=False).ticks(ROOT) == {("a", "diff")}
    assert (everything(), history.warning) == (before, "")


def test_format_3_opens_whole(history, repo):
    root = repo({"old.py": "one\n"})
    git(root, "rm", "--quiet", "old.py")
    write(root, {"src/a.py": "two\n"})
    (root / "src/a.py").chmod(0o755)
    commit(root)
    old, new = git(root, "rev-parse", "HEAD^:old.py", "HEAD:src/a.py").split()
    execute(history.file, Path(__file__).with_name("history_v3.sql").read_text())
    assert history.ticks(ROOT) == {("src/a.py", Versions("old.py", old, new, "100644>100755").fingerprint)}
    assert list(history.frecency(ROOT)) == ["src/a.py"]


def test_ticks_are_per_repository_without_limit_and_cleared_with_the_rest(history):
    ticks = {(os.fsdecode(b"caf\xe9%d" % number), "diff") for number in range(2500)}
    history.record_ticks(ROOT, ticks, is_viewed=True)
    history.record_ticks(ROOT, [gone := ticks.pop()], is_viewed=False)
    history.record_ticks(Path("/other"), [gone], is_viewed=True)
    assert History(history.file, recording=True).ticks(ROOT) == ticks
    assert history.clear()
    assert history.ticks(ROOT) == history.ticks(Path("/other")) == set()


def test_ticks_that_cannot_be_saved_last_for_the_run(history):
    history.record_ticks(ROOT, [("a", "1"), ("b", "1")], is_viewed=True)
    unsaved = History(history.file, recording=False)
    unsaved.record_ticks(ROOT, [("c", "1")], is_viewed=True)
    unsaved.record_ticks(ROOT, [("a", "1")], is_viewed=False)
    assert (unsaved.ticks(ROOT), history.ticks(ROOT)) == ({("b", "1"), ("c", "1")}, {("a", "1"), ("b", "1")})


def test_several_pickers_at_once_lose_nothing(history):
    def pick(_):
        own = History(history.file, recording=True)
        own.record(ROOT, ["a"])
        return own.warning

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(pick, range(30))) == {""}
    assert history.frecency(ROOT)["a"] == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize("damage", ["garbage", "one byte", "truncated", "scrambled", "newer", "foreign"])
def test_an_unusable_file_is_named_and_never_overwritten(history, project, damage):
    history.record(project, [f"file{n}" for n in range(500)])
    whole = history.file.read_bytes()
    if damage in ("newer", "foreign"):
        execute(history.file, f"PRAGMA user_version = {99 if damage == 'newer' else 0}")
    else:
        scrambled = whole[:4096] + b"\xff" * 4096 + whole[8192:]
        contents = {"garbage": b"not a database" * 50, "one byte": b"x", "truncated": whole[:5000]}
        history.file.write_bytes(contents.get(damage, scrambled))
    before = history.file.read_bytes()
    history.record(project, ["a"], "files", "a")
    assert not history.clear()
    assert str(history.file) in history.warning
    assert run(project, "--filter", "readme")[:2] == (0, "README.md\n")
    assert history.file.read_bytes() == before


def test_a_read_only_file_is_still_read(history, monkeypatch):
    history.record(ROOT, ["a"])
    # Permissions do not bind root, so the connection itself is made read-only.
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda file, **more: connect(f"file:{file}?mode=ro", uri=True, **more))
    history.record(ROOT, ["b"])
    assert list(history.frecency(ROOT)) == ["a"]
    assert str(history.file) in history.warning


def test_recording_can_be_turned_off_and_the_history_cleared(history, project):
    assert run(project, "--select-1", "--no-history", "readme")[0] == 0
    assert not history.file.exists()
    run(project, "--select-1", "--mode", "text", "/api/users")
    assert list(history.frecency(project)) == ["web/app.js"]
    assert run(project, "--clear-history") == (0, "", "")
    assert history.frecency(project) == {}
    assert b"/api/users" not in history.file.read_bytes()


@pytest.mark.parametrize(
    ("mode", "saved", "question", "word"),
    [
        ("text", {"file": "a.py"}, InFile("a.py"), True),
        ("text", {"origin": "a.py"}, UsesOf("a.py"), False),
        ("text", {"origin": "a.py", "file": "b.py"}, InFile("b.py"), True),
        ("symbols", {"origin": "a.py", "line": 3}, DefinitionOf("a.py", 3), False),
        ("symbols", {"file": "a.py", "line": 3}, OutlineOf("a.py", 3), True),
        ("symbols", {"file": "a.py", "revision": "abc"}, OutlineOf("a.py", 0, "abc"), True),
        ("commits", {"file": "a.py", "line": 3}, LogOf("a.py", 3), True),
        ("commits", {"commit": "abc", "file": "a.py", "sought": "x"}, FilesOf("abc", "a.py", 0, "x"), True),
    ],
)
def test_a_question_is_read_from_the_options_of_a_saved_list(mode, saved, question, word):
    options = {"mode": mode, "word": True, "file": "", "line": 0, "commit": "", "sought": "", "origin": ""} | saved
    fields = {"text": "x", "narrow": "", "options": options, "selected": None, "marks": []}
    bookmark = resume.decode(json.dumps(fields), Options()).bookmark
    assert (bookmark.request.question, bookmark.request.options.word) == (question, word)
    marks = Marks(ROOT, Clock(), print)
    assert resume.decode(resume.encode(bookmark, marks, JumpList(), None, {}), Options()).bookmark == bookmark
