"""Reply parsing, on replies recorded from the official server."""

import json
import re
from pathlib import Path

import pytest

from fff_tui.engine.replies import Reply, ReplyPage, parse_counts, parse_files
from fff_tui.engine.status import ServerFault

RECORDED = json.loads(Path(__file__).with_name("recorded_replies.json").read_text())
FILES = set(RECORDED["files"])
PROFILES = ["src/profiler.py", "src/models/profile.py", "src/profile_controller.py"]
ODD = [" lead.txt", "0 matches.", "cursor: 1", "new\nline.txt", "né.txt", "t git:clean", "x: 3", "z - hot", "→ Read me"]


def modules(start, stop):
    return [f"pkg/m{number:02}.py" for number in range(start, stop)]


EXPECTED = [
    ReplyPage(PROFILES),
    ReplyPage(["README.md"]),
    ReplyPage(modules(0, 8), "2", 20),
    ReplyPage(modules(8, 16), "3", 20),
    ReplyPage(modules(16, 20)),
    ReplyPage(modules(0, 8), "4", 20),
    ReplyPage(list(FILES)),
    ReplyPage([], None, 0),
    ReplyPage(PROFILES),
    ReplyPage(modules(0, 9), "5"),
    ReplyPage(modules(9, 18), "6"),
    ReplyPage(modules(18, 20)),
    ReplyPage(["todo.txt"]),
    ReplyPage(ODD),
    *[ReplyPage([])] * 5,
]


@pytest.mark.parametrize(
    ("call", "expected"),
    list(zip(RECORDED["calls"], EXPECTED, strict=True)),
    ids=[c["about"] for c in RECORDED["calls"]],
)
def test_recorded_reply(call, expected):
    page = (parse_files if call["tool"] == "find_files" else parse_counts)(Reply(call["text"]), FILES)
    assert (sorted(page.paths), page.cursor, page.total) == (sorted(expected.paths), expected.cursor, expected.total)


def test_names_that_look_like_the_reply_itself():
    known = {"cursor", "0 matches.", "0 content matches. x", "a.py"}
    assert parse_counts(Reply("a.py: 2\ncursor: 1"), known) == ReplyPage(["a.py", "cursor"])
    assert parse_counts(Reply("0 matches.: 1"), known) == ReplyPage(["0 matches."])
    assert parse_counts(Reply("0 content matches. x: 1"), known) == ReplyPage(["0 content matches. x"])


def test_heat_and_rows_without_a_git_status():
    reply = Reply("a.py - hot git:modified\nconflict.py\nb.py git:clean")
    assert parse_files(reply, {"a.py", "b.py", "conflict.py"}).paths == ["a.py", "conflict.py", "b.py"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [(call, page) for call, page in zip(RECORDED["calls"], EXPECTED, strict=True) if call["tool"] == "find_files"],
    ids=lambda value: value["about"] if isinstance(value, dict) else "",
)
def test_later_versions_give_clean_files_no_status(call, expected):
    text = re.sub(r"(?m) git:clean$", "", call["text"])
    paths = parse_files(Reply(text), FILES).paths
    assert sorted(paths) == sorted(expected.paths)


def test_rows_without_a_status_may_be_files_that_are_not_listed_yet():
    assert parse_files(Reply("new.txt\nmy notes/b.md - hot\nMakefile"), ()).paths == [
        "new.txt",
        "my notes/b.md",
        "Makefile",
    ]
    assert parse_files(Reply("a.py\nnew.py git:untracked"), {"a.py"}).paths == ["a.py", "new.py"]
    assert parse_files(Reply("1/9 matches\nodd name\ncursor: 2"), ()) == ReplyPage([], "2", 9)


@pytest.mark.parametrize("parse", [parse_files, parse_counts])
@pytest.mark.parametrize("reply", [Reply(""), Reply("Sorry."), Reply("", {"paths": [1]}), Reply("", [])])
def test_an_unknown_shape_is_a_fault_and_not_an_empty_page(parse, reply):
    with pytest.raises(ServerFault, match="no known shape"):
        parse(reply, FILES)
