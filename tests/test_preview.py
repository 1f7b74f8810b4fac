"""What the preview has to show, without a screen."""

import errno
import os
import sys

import pytest
from PIL import Image

from fff_tui.preview import loading
from fff_tui.preview.colours import Highlighter
from fff_tui.preview.document import Document
from fff_tui.preview.loading import Subject, changed_lines, load_preview
from tests.support.repos import git, write


def load(root, path, state="", as_diff=False):
    return load_preview(Subject(root, path, state, as_diff))


def lines_of(document):
    return [document.line(number) for number in range(1, document.line_count + 1)]


@pytest.mark.parametrize(
    "content", [b"a\n\xc3\xa9\n", b"a\r\n\xc3\xa9\r\n", b"\xef\xbb\xbfa\n\xc3\xa9", "a\r\né\r\n".encode("utf-16")]
)
def test_encodings_and_endings_make_no_difference(repo, content):
    assert lines_of(load(repo({"f": content}), "f").document) == ["a", "é"]


def test_every_line_of_a_long_file_can_be_reached():
    lines = [f"line {number}" for number in range(100_000)]
    assert lines_of(Document("\n".join(lines).encode())) == lines


def test_what_cannot_be_shown_gets_one_line(repo, home, monkeypatch):
    monkeypatch.setattr(loading, "MAX_PREVIEW_BYTES", 1024)
    root = repo({"binary": b"\0" * 10, "huge": "x" * 2048, "empty": "", "text": "hello\n"})
    os.mkfifo(root / "fifo")
    write(home, {"secret": "x"})
    (root / "outside").symlink_to(home / "secret")
    (root / "inside").symlink_to("text")
    assert {name: load(root, name).note for name in ("binary", "huge", "empty", "fifo", "gone", "outside")} == {
        "binary": "Binary file, 10 B",
        "huge": "Too large: 2 KiB, over the limit of 1 KiB",
        "empty": "Empty file",
        "fifo": "Not a regular file",
        "gone": "The file is gone",
        "outside": f"A link that leads out of the repository, to {home / 'secret'}",
    }
    assert lines_of(load(root, "inside").document) == ["hello"]

    def refuse(*_):  # permissions do not bind root
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "open", refuse)
    assert load(root, "text").note == "Cannot be read: Permission denied"


def test_diffs_and_gutter_signs(repo):
    root = repo({"[a]*": "1\n2\n3\n4\n5\n", "a": "other\n"})
    write(root, {"[a]*": "1\ntwo\n3\n5\n6\n", "a": "changed\n", "-new": "x\n"})
    preview = load(root, "[a]*", ".M", as_diff=True)
    assert lines_of(preview.document) == ["@@ -1,5 +1,5 @@", " 1", "-2", "+two", " 3", "-4", " 5", "+6"]
    assert preview.diff_numbers[:8] == [0, 1, 0, 2, 3, 0, 4, 5]
    assert changed_lines(preview.subject) == {2: "~", 3: "_", 5: "+"}
    assert lines_of(load(root, "-new", "??", as_diff=True).document) == ["@@ -0,0 +1 @@", "+x"]
    assert load(root, "clean", as_diff=True).note == "Git has no changes for this file"


def test_the_users_diff_settings_do_not_move_the_signs(repo):
    root = repo({"a": "1\n\n3\n4\n5\n"})
    git(root, "config", "diff.interHunkContext", "10")
    git(root, "config", "diff.suppressBlankEmpty", "true")
    write(root, {"a": "one\n\n3\n4\nfive\n"})
    preview = load(root, "a", ".M", as_diff=True)
    assert (changed_lines(preview.subject), max(preview.diff_numbers)) == ({1: "~", 5: "~"}, 5)


def test_images_are_pictures_with_the_extra_and_a_line_without(repo, monkeypatch):
    root = repo({"broken.png": b"\x89PNG\0"})
    Image.new("RGB", (40, 20), (255, 0, 0)).save(root / "red.png")
    rows = load(root, "red.png").picture.rows(20, 20, (0, 0, 0))
    assert (len(rows), len(rows[0]) - 1, rows[0][1].style.color.triplet) == (5, 20, (255, 0, 0))
    assert (load(root, "broken.png").picture, load(root, "broken.png").note) == (None, "PNG image, 5 B")
    monkeypatch.setitem(sys.modules, "fff_tui.preview.picture", None)
    assert load(root, "red.png").picture is None
    assert load(root, "red.png").note.startswith("PNG image, ")


def test_colours_are_right_inside_a_long_string_and_far_down():
    text = '\n\n"""\n' + "def in_string\n" * 500 + '"""\n' + "\ndef f(): pass\n" * 20_000
    highlighter = Highlighter("a.py", Document(text.encode()))
    for first, last in ((400, 430), (30_000, 30_030), (1, 3)):
        while highlighter.advance(first, last):
            pass
    assert highlighter.colours[400] == [(0, 13, "string")]
    assert highlighter.colours[30_000][0] == (0, 3, "keyword")
    assert highlighter.colours[3] == [(0, 3, "string")]
