"""A mark stays on its own line, or is dropped with a notice."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.model import line_tracking
from fff_tui.model.line_tracking import fingerprint, track
from fff_tui.repo import disk
from tests.support.repos import write

FUNCTIONS = "".join(f"def f{n}():\n    return None\n" for n in range(27))


def tracked(before, now, line):
    return track([line], *([fingerprint(text) for text in each.split()] for each in (before, now))).get(line)


@pytest.mark.parametrize(
    ("before", "now", "line", "expected"),
    [
        ("f x g x", "f y g x", 2, None),  # its twin is no substitute
        ("f x g x", "f y g x h x", 2, None),  # nor is a new one
        ("f x g x", "f y g x", 4, 4),
        ("f x g x", "g x", 2, None),
        ("f x g x", "g x", 4, 2),
        ("f x g x h x", "new f x g x h x more", 4, 5),
        ("a b c d e f", "d e f a b c", 2, 5),  # moved with its neighbours
        ("a x b c d e", "a y b c d e x", 2, None),  # the same text, but somewhere else
        ("a x b", "c x d", 2, 2),
        ("a x b x", "c x d x e", 2, None),
    ],
)
def test_where_a_line_goes(before, now, line, expected):
    assert tracked(before, now, line) == expected


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["keep", "keep", "edit", "drop", "insert"]), min_size=1, max_size=12))
def test_a_line_is_never_taken_for_the_same_text_under_another_heading(changes):
    before, now, expected = [], [], {}
    for number, change in enumerate(changes):
        before += [f"def{number}", "pass"]
        now += {"edit": [f"def{number}", "done"], "drop": [], "insert": ["other"]}.get(change, [])
        if change in ("keep", "insert"):
            now += [f"def{number}", "pass"]
            expected[len(before)] = len(now)
    found = track(range(2, len(before) + 1, 2), *([fingerprint(text) for text in each] for each in (before, now)))
    assert found == expected


def test_an_edited_line_loses_its_mark_though_another_reads_the_same(drive, repo):
    root = repo({"a.py": FUNCTIONS})
    driver = drive(root)
    rows = driver.search("return None", "text")
    driver.call(lambda: driver.picker.marks.add([rows[0], rows[5]]))
    driver.until(lambda: driver.picker.marks.is_tracking)
    write(root, {"a.py": "\n" + FUNCTIONS.replace("None", "0", 1)})
    driver.until(lambda: driver.notices)
    assert driver.notices == ["Dropped 1 mark: the line or file is no longer there."]
    assert [row.line for row in driver.picker.marks.rows] == [13]


def test_marked_files_are_read_once_for_each_change_and_never_on_the_event_loop(drive, repo, monkeypatch):
    root = repo({"a.log": "".join(f"entry {n}\n" for n in range(30))})
    driver, readers, real = drive(root), [], line_tracking.read_fingerprints
    rows, real_blocks, threads = driver.search("entry", "text"), disk.text_blocks, set()
    monkeypatch.setattr(line_tracking, "read_fingerprints", lambda file: readers.append(file) or real(file))
    monkeypatch.setattr(disk, "text_blocks", lambda *a: threads.add(threading.current_thread()) or real_blocks(*a))
    driver.call(lambda: [driver.picker.marks.toggle(row) for row in rows])
    driver.until(lambda: driver.picker.marks.is_tracking)
    assert len(readers) == 1
    write(root, {"a.log": "first\n" + (root / "a.log").read_text()})
    driver.until(lambda: [row.line for row in driver.picker.marks.rows] == list(range(2, 32)))
    assert threads
    assert threading.main_thread() not in threads
