"""Actions take the selected row at the line that the preview marks."""

import base64
import json
from pathlib import Path

import pytest

from tests.conftest import APP
from tests.support.repos import commit, git, write
from tests.support.terminal import key

BEFORE = "".join(f"line {number}\n" for number in range(1, 41))
# Its hunks: a line added at 5, old line 20 removed above what is now 21, and the last line removed.
AFTER = BEFORE.replace("line 5\n", "  added\nline 5\n").replace("line 20\n", "").replace("line 40\n", "")
NEXT = key("alt+n")


@pytest.fixture
def review(repo):
    root = repo({"kept.txt": BEFORE, "gone.txt": BEFORE, "code.py": "def first():\n    pass\n"})
    git(root, "checkout", "--quiet", "-b", "topic")
    write(root, {"kept.txt": AFTER})
    (root / "gone.txt").unlink()
    commit(root)
    return root


@pytest.fixture
def opened(launch, review, recorder):
    """Starts the app, and gives it with a way to wait for the line that the editor is sent to."""
    editor, arguments = recorder()

    def start(*flags):
        app = launch(review, *flags, env={"EDITOR": f"{editor} {{path}} {{line}}"})

        def line_in_editor():
            app.until(arguments)
            path, line = arguments()
            return Path(path).read_text().splitlines()[int(line) - 1]

        return app, line_in_editor

    return start


def click(app, text):
    app.see(text)
    y = next(y for y, line in enumerate(app.lines) if text in line)
    x = app.lines[y].rindex(text)
    app.send(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")
    app.until(lambda: "▸" in app.lines[y], "the pointer")


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("\r", "  added"),
        (NEXT + "\r", "  added"),
        (NEXT * 2 + "\r", "line 21"),
        (NEXT * 3 + "\x0f", "line 39"),
        (NEXT + "\x11", "  added"),
        ("\t" + NEXT + "\r", "  added"),
    ],
)
def test_in_a_review_even_when_typed_ahead(opened, keys, line):
    app, line_in_editor = opened()
    app.see("F1 help")
    app.send("git:branch kept.txt" + keys)
    assert line_in_editor() == line


@pytest.mark.parametrize(
    ("flags", "has_blame"),
    [
        (["kept.txt"], False),
        (["kept.txt"], True),
        (["git:branch gone.txt"], False),
        (["--mode", "text", "added"], False),
    ],
)
def test_a_clicked_line(opened, flags, has_blame):
    app, line_in_editor = opened(*flags)
    app.see("line 12")
    if has_blame:
        app.press("alt+g")
        app.see("Tests")
    click(app, "line 12")
    app.press("enter")
    assert line_in_editor() == "line 12"


def test_a_removed_line_of_a_commit_leads_to_its_place_in_that_version(opened, review):
    write(review, {"kept.txt": "rewritten\n"})
    app, line_in_editor = opened("--mode", "commits", "code:line 20")
    app.see("gone.txt", "▸")
    app.send(NEXT + "\r")
    app.until(lambda: "M kept.txt" in app.text)
    app.press("enter")
    assert line_in_editor() == "line 21"


def test_copying_and_the_users_actions(launch, review, recorder, configure):
    program, arguments = recorder()
    configure(f"[actions.Note]\nkey = 'f5'\ncommand = '{program} {{path}}:{{line}}:{{column}}'")
    app = launch(review, "--mode", "text", "ine 3")
    app.see("line 30")
    app.send(NEXT + "\x19" + key("f5"))
    app.until(lambda: arguments() == [f"{review}/kept.txt:30:2"])
    app.until(lambda: base64.b64encode(b"kept.txt:30") in app.output)


@pytest.mark.parametrize(
    ("flags", "keys", "text", "fields"),
    [
        ("'git:branch kept.txt'", "", "kept.txt", {}),
        ("'git:branch kept.txt'", NEXT, "kept.txt", {"line": 5, "column": 1}),
        ("kept.txt:99:2", "", "kept.txt", {"line": 99, "column": 2}),
        ("--mode text --output count 'ine 3'", "", "kept.txt:11", {"count": 11}),
        ("--mode text 'ine 3'", NEXT, "kept.txt:30:2:line 30", {"line": 30, "column": 2, "text": "line 30"}),
    ],
)
def test_printing(launch, review, flags, keys, text, fields):
    for output, read, expected in [
        ("--print", str.strip, text),
        ("--json", json.loads, {"root": str(review), "path": "kept.txt", **fields}),
    ]:
        app = launch(review, command=["sh", "-c", f"{APP} {output} {flags} >../out"])
        app.see("1 of")
        app.send(keys + "\r")
        assert app.exit_code() == 0
        assert read((review.parent / "out").read_text()) == expected
