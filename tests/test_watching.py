"""The list keeps up with the disk by itself."""

import os

from tests.support.driving import StoppedClock
from tests.support.oracle import git_files
from tests.support.repos import commit, git, write


def listed(driver):
    return sorted(row.path for row in driver.rows)


def test_a_new_file_appears_below_and_the_selection_stays(drive, repo):
    root = repo({"x.txt": "needle\n", "y.txt": "needle one\nneedle two\n"})
    driver = drive(root)
    driver.search("needle", "text")
    driver.call(lambda: (driver.picker.select(2), driver.picker.marks.toggle(driver.picker.row)))
    write(root, {"n/a.txt": "needle\n"})
    driver.until(lambda: len(driver.rows) == 4)
    assert [row.path for row in driver.rows] == ["x.txt", "y.txt", "y.txt", "n/a.txt"]
    write(root, {"y.txt": "needle zero\n\nneedle one\nneedle two\n"})
    driver.until(lambda: len(driver.rows) == 5)
    assert (driver.picker.row.line, driver.picker.row.text) == (4, "needle two")
    assert [(row.path, row.line) for row in driver.picker.marks.rows] == [("y.txt", 4)]
    (root / "x.txt").unlink()
    driver.until(lambda: len(driver.rows) == 4)
    assert driver.picker.row.text == "needle two"


def test_the_selection_stays_among_identical_lines_and_under_a_flood_of_files(drive, repo):
    root = repo({"a.py": "def a():\n  pass\n" * 3} | {f"m{n:03}.txt": "" for n in range(300)})
    driver = drive(root)
    driver.search("pass", "text")
    driver.call(lambda: driver.picker.select(2))
    write(root, {"a.py": "\n\n" + "def a():\n  pass\n" * 3})
    driver.until(lambda: driver.rows[0].line == 4)
    assert driver.picker.row.line == 8
    driver.search("")
    driver.call(lambda: driver.picker.select(101))
    write(root, {f"aa/f{n}": "" for n in range(2000)})
    driver.until(lambda: driver.picker.results.total == 2301)
    assert driver.picker.row.path == "m100.txt"


def test_marks_move_with_their_lines_under_any_query_or_are_dropped_with_a_notice(drive, repo):
    root = repo({"a.txt": "needle one\nneedle two\nneedle three\n", "b.txt": "needle\n"})
    driver = drive(root)
    notices = driver.notices
    for row in driver.search("needle", "text"):
        driver.picker.marks.toggle(row)
    driver.search("other", "text")
    write(root, {"a.txt": "needle two\nneedle three, edited\n"})
    (root / "b.txt").unlink()
    driver.until(lambda: [(row.line, row.text) for row in driver.picker.chosen] == [(1, "needle two")])
    assert notices[0].startswith("Dropped ")
    git(root, "restore", ".")
    restored = [("a.txt", 1), ("a.txt", 2), ("a.txt", 3), ("b.txt", 1)]
    driver.until(lambda: sorted((row.path, row.line) for row in driver.picker.marks.rows) == restored)
    assert notices[-1].startswith("Restored ")


def test_ignored_files_are_watched_while_they_are_included(drive, repo):
    root = repo({".gitignore": ".env\nbuild/\n*.log\n", "src/b/x": ""})
    write(root, {".env": "", "build/old.o": "", "build/a/b/deep.o": ""})
    driver = drive(root, clock=StoppedClock())
    driver.search("needle", "text", no_ignore=True)
    names = [".env", "build/a/b/deep.o", "build/a/new.o", "build/new.o", "src/b/y.log"]
    for count, name in enumerate(names, 1):
        write(root, {name: "needle\n"})
        driver.until(lambda count=count: listed(driver) == names[:count])


def test_a_tracked_file_that_git_would_ignore_is_watched(drive, repo):
    root = repo({"gen/deep/t.txt": "nothing\n"})
    write(root, {".gitignore": "gen/\n"})
    driver = drive(root, clock=StoppedClock())
    driver.warm_up()
    driver.search("needle", "text")
    write(root, {"gen/deep/t.txt": "needle\n"})
    driver.until(lambda: listed(driver) == ["gen/deep/t.txt"])


def test_a_file_that_is_saved_just_after_it_came_into_view_is_read_again(drive, repo):
    root = repo({"a.py": "def first(): ...\n"})
    driver = drive(root, clock=StoppedClock())
    driver.search("", "symbols", file="a.py")
    write(root, {"a.py": "def first(): ...\ndef last(): ...\n"})
    driver.until(lambda: len(driver.rows) == 2)


def test_the_start_screen_keeps_up_with_the_disk_with_no_server(drive, project):
    driver = drive(project, clock=StoppedClock())
    driver.search("")
    write(project, {"src/models/new.py": ""})
    driver.until(lambda: driver.rows[0].path == "src/models/new.py")
    commit(project)
    driver.until(lambda: not driver.workspace.latest.states)
    assert driver.session.child is None


def test_a_checkout_of_two_thousand_files(drive, repo):
    root = repo({"a.txt": "needle\n", "b.txt": "nothing\n"})
    git(root, "checkout", "-b", "big")
    write(root, {f"d{n % 40}/f{n}.txt": "needle\n" for n in range(2000)} | {"b.txt": "needle\n"})
    commit(root)
    git(root, "checkout", "main")
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    git(root, "checkout", "big")
    expected = sorted(git_files(root))
    driver.until(lambda: listed(driver) == expected)
    git(root, "checkout", "main")
    driver.until(lambda: listed(driver) == ["a.txt"])


def test_ignore_file_edits_in_a_row(drive, repo):
    root = repo({"tracked.log": "needle\n"})
    write(root, {"a.log": "needle\n", "b.tmp": "needle\n"})
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    for name, rules, expected in [
        (".gitignore", "*.log\n", ["b.tmp", "tracked.log"]),
        (".gitignore", "*.tmp\n", ["a.log", "tracked.log"]),
        (".git/info/exclude", "a.log\n", ["tracked.log"]),
        (".ignore", "tracked.log\n", []),
    ]:
        write(root, {name: rules})
        driver.until(lambda expected=expected: listed(driver) == expected)
        assert sorted(driver.paths("needle", "text")) == expected


def test_saves_while_the_index_is_being_built(drive, repo):
    root = repo({f"f{n}.txt": "some filler words\n" * 50 for n in range(1500)})
    driver = drive(root)
    driver.begin("zebra", "text")
    driver.until(lambda: driver.session.child)
    saved = []

    def save_another():
        saved.append(f"f{len(saved)}.txt")
        write(root, {saved[-1]: "zebra\n"})
        return driver.session.is_connected or len(saved) == 300

    driver.until(save_another)
    driver.to_the_end()
    driver.until(lambda: listed(driver) == sorted(saved))


def test_a_save_between_two_pages(drive, repo):
    names = [f"f{n:03}.txt" for n in range(700)]
    root = repo(dict.fromkeys(names, "needle\n"))
    driver = drive(root)
    driver.warm_up()
    gone = [row.path for row in driver.first_rows("needle", "text", page_size=50)[:20]]
    write(root, dict.fromkeys(gone, "nothing\n"))
    driver.to_the_end()
    driver.until(lambda: listed(driver) == sorted(set(names) - set(gone)))


def test_truncating_a_match_and_searching_at_once(drive, repo):
    root = repo({"a.txt": "needle\n" * 1300, "big.txt": "needle\n" + "x\n" * 18_000, "b.txt": "needle\n"})
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    write(root, {"a.txt": "hi\n", "big.txt": "hi\n"})
    assert driver.paths("needle", "text") == ["b.txt"]


def test_files_that_git_or_the_engine_overlook_are_watched_too(drive, repo):
    root = repo({"a.db": "nothing\n", "assumed.txt": "nothing\n", "ignored.log": "nothing\n", "was.txt": "\0"})
    write(root, {".gitignore": "*.log\n"})
    git(root, "update-index", "--assume-unchanged", "assumed.txt")
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    write(
        root, dict.fromkeys(["a.db", "assumed.txt", "ignored.log"], "needle\n") | {"was.txt": "needle".encode("utf-16")}
    )
    driver.until(lambda: listed(driver) == ["a.db", "assumed.txt", "ignored.log", "was.txt"])


def test_a_file_replaced_by_a_fifo_hangs_nothing(drive, repo):
    root = repo({"a.txt": "needle\n", "b.txt": "needle\n"})
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    (root / "a.txt").unlink()
    os.mkfifo(root / "a.txt")
    assert driver.paths("needl", "text") == ["b.txt"]
    assert "no answer" not in driver.session.status.cause
