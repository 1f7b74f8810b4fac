"""A mark stays on its own line, or is dropped with a notice."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.model import marks, resume
from fff_tui.model.marks import fingerprint, track
from fff_tui.query.options import Options
from fff_tui.repo import disk
from tests.support.repos import write

FUNCTIONS = "".join(f"def f{n}():\n    return None\n" for n in range(27))


def is_tracking(driver):
    marks = driver.picker.marks
    return len(marks.surroundings(len(marks))) == len(marks)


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
    driver.until(lambda: is_tracking(driver))
    write(root, {"a.py": "\n" + FUNCTIONS.replace("None", "0", 1)})
    driver.until(lambda: driver.notices)
    assert driver.notices == ["Dropped 1 mark: the line or file is no longer there."]
    assert [row.line for row in driver.picker.marks.rows] == [13]


def test_marked_files_are_read_once_for_each_change_and_never_on_the_event_loop(drive, repo, monkeypatch):
    root = repo({"a.log": "".join(f"entry {n}\n" for n in range(30))})
    driver, readers, real = drive(root), [], marks.read_fingerprints
    rows, real_blocks, threads = driver.search("entry", "text"), disk.text_blocks, set()
    monkeypatch.setattr(marks, "read_fingerprints", lambda file: readers.append(file) or real(file))
    monkeypatch.setattr(disk, "text_blocks", lambda *a: threads.add(threading.current_thread()) or real_blocks(*a))
    driver.call(lambda: [driver.picker.marks.toggle(row) for row in rows])
    driver.until(lambda: is_tracking(driver))
    assert len(readers) == 1
    write(root, {"a.log": "first\n" + (root / "a.log").read_text()})
    driver.until(lambda: [row.line for row in driver.picker.marks.rows] == list(range(2, 32)))
    assert threads
    assert threading.main_thread() not in threads


@pytest.mark.parametrize(
    ("now", "lines"),
    [
        ("def a():\n    return 0\ndef b():\n    return None\n", []),
        ("\ndef a():\n    return None\ndef b():\n    return None\n", [3]),
        ("def b():\n    return None\n", []),
    ],
)
def test_a_resumed_mark_is_on_its_own_line_or_dropped(drive, repo, now, lines):
    root = repo({"a.py": "def a():\n    return None\ndef b():\n    return None\n"})
    first = drive(root)
    first.search("return None", "text")
    first.call(lambda: first.picker.marks.toggle(first.picker.row))
    first.until(lambda: is_tracking(first))
    saved = resume.decode(
        resume.encode(first.picker.bookmark, first.picker.marks, first.picker.jumps, None, {}), Options()
    )
    write(root, {"a.py": now})
    driver = drive(root)
    driver.call(lambda: driver.navigation.resume(saved))
    driver.until(lambda: is_tracking(driver) and (lines or driver.notices))
    assert [row.line for row in driver.picker.marks.rows] == lines


def test_a_mark_in_an_ignored_file_is_followed_when_those_are_left_out_again(drive, repo):
    root = repo({".gitignore": "gen/\n"})
    write(root, {"gen/g.py": "a\nneedle\n"})
    driver = drive(root)
    driver.search("needle", "text", no_ignore=True)
    driver.call(lambda: driver.picker.marks.toggle(driver.picker.row))
    driver.search("needle", "text")
    driver.until(lambda: is_tracking(driver))

    def has_moved():
        write(root, {"gen/g.py": "new\na\nneedle\n"})  # the poll needs to have seen it once before
        return driver.picker.marks.rows[:1] and driver.picker.marks.rows[0].line == 3

    driver.until(has_moved)
    write(root, {"gen/g.py": ""})  # as in the middle of a slow save
    driver.until(lambda: driver.notices and not driver.picker.marks)
    write(root, {"gen/g.py": "needle\n"})
    driver.until(lambda: [row.line for row in driver.picker.marks] == [1])


def test_a_dropped_mark_is_watched_however_many_others_remain(drive, repo):
    root = repo(dict.fromkeys("abc", "needle\n"))
    driver = drive(root)
    driver.picker.marks.add(driver.search("needle", "text"))
    driver.until(lambda: is_tracking(driver))
    write(root, {"a": ""})
    driver.until(lambda: len(driver.picker.marks) == 2)
    assert driver.picker.marks.paths_to_watch(2) == ["b", "c", "a"]


def test_a_mark_that_the_editor_could_not_take_stays_through_the_edit(launch, repo, tmp_path):
    write(tmp_path, {"bin/nano": '#!/bin/sh\nprintf "top\\nneedle 1\\nneedle 2\\n" >"$2"; echo saved; read line\n'})
    (tmp_path / "bin/nano").chmod(0o755)
    app = launch(
        repo({"a": "needle 1\nneedle 2\n"}), "--mode", "text", "needle", env={"EDITOR": f"{tmp_path}/bin/nano"}
    )
    app.see("1 of 2", "watching")
    app.press("tab", "tab", "enter")
    app.see("saved")
    app.press("enter")
    app.see("●    3  needle 2", "1 mark left")
