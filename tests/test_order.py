"""A request has one order: on screen, for scripts and agents, and when the user comes back to it."""

import os

import pytest

from fff_tui.model import resume
from fff_tui.model.answer import Phase
from fff_tui.model.jump_list import Bookmark
from fff_tui.model.results import MAX_ROWS, Anchor
from fff_tui.query.options import NameInFile, Options, Output
from fff_tui.sources.rows import FileRow, RowKey
from tests.support.histories import printed
from tests.support.repos import git, write

# The short path matches best, and is listed after thousands that match nearly as well.
KCONFIGS = [*(f"arch/board{number}/sub{number % 7}/Kconfig.part" for number in range(2500)), "zz/Kconfig"]


def test_files_have_the_order_of_their_scores_on_screen_and_in_a_script(drive, repo):
    names = [*KCONFIGS, *(f"drivers/d{number}/Kconfig" for number in range(400)), "mm/Kconfig"]
    driver = drive(repo(dict.fromkeys(names, "")))
    on_screen = driver.paths("kconfg")
    assert on_screen == [row.path for row in printed(driver, "kconfg", "files")]
    assert sorted(on_screen) == sorted(names)
    assert on_screen[:2] == ["mm/Kconfig", "zz/Kconfig"]
    assert driver.picker.results.total == len(names)


def test_files_that_came_while_the_app_ran_rank_as_after_a_restart(drive, repo):
    root = repo({f"lib/part{number}/config.py": "" for number in range(600)})
    running = drive(root)
    running.search("confg")
    write(root, {f"app/new{number}/config.py": "" for number in range(40)})
    running.until(lambda: len(running.workspace.latest.files.paths) == 640)
    running.search("other")
    assert running.paths("confg") == drive(root).paths("confg")


def test_definitions_come_back_in_their_order(drive, repo):
    # The first file has the best definition and the worst, so the list is not grouped by file.
    files = {
        "a.py": "def save(): ...\nclass A:\n    save = 1\n",
        "lib/b.py": "def save(): ...\n",
        "use.py": "x.save()\n",
    }
    driver = drive(repo(files))
    driver.call(lambda: driver.navigation.follow(NameInFile("x.save", "use.py", 0)))
    before = [(row.path, row.line) for row in driver.to_the_end()]
    assert before == [("a.py", 1), ("lib/b.py", 1), ("a.py", 3)]
    driver.call(lambda: (driver.picker.select(1), driver.navigation.outline("a.py", 1)))
    driver.to_the_end()
    driver.call(driver.navigation.back)
    assert [(row.path, row.line) for row in driver.to_the_end()] == before
    assert driver.picker.number == 1


def test_a_review_keeps_its_order_when_a_file_is_edited(drive, repo):
    root = repo(dict.fromkeys("abcdef", "old\n"))
    git(root, "checkout", "--quiet", "-b", "work")
    write(root, dict.fromkeys("abcd", "new\n"))
    for age, name in enumerate("abcd"):
        os.utime(root / name, (1e9 - age, 1e9 - age))
    driver = drive(root)
    for text, added in (("git:branch", "e"), ("git:modified", "f")):
        before = driver.paths(text)
        driver.call(lambda: driver.picker.select(3))
        write(root, {before[3]: f"edited under {text}\nand longer\n", added: "new\n"})
        driver.until(lambda old=before: len(driver.rows) > len(old) and driver.picker.phase is Phase.COMPLETE)
        assert [row.path for row in driver.rows] == [*before, added]
        assert driver.picker.number == 3


def test_an_outline_takes_a_new_definition_in_its_place(drive, repo):
    root = repo({"a.py": "def first(): ...\ndef last(): ...\n"})
    driver = drive(root)
    driver.search("", "symbols", file="a.py")
    driver.call(lambda: driver.picker.select(1))
    write(root, {"a.py": "def first(): ...\ndef middle(): ...\ndef last(): ...\n"})
    driver.until(lambda: len(driver.rows) == 3)
    assert [row.definition.name for row in driver.rows] == ["first", "middle", "last"]
    assert driver.picker.row.definition.name == "last"


@pytest.mark.parametrize(
    ("text", "mode"), [("confg", "files"), ("save", "text"), ("save", "symbols"), ("save", "smart")]
)
def test_a_long_list_comes_back_as_it_was(drive, repo, text, mode):
    content = "class Model:\n    def save(self): ...\n" + "# filler\n" * 2000
    driver = drive(repo({f"part{number % 7}/{'x' * (number % 5)}config{number}.py": content for number in range(300)}))
    before = driver.search(text, mode)
    driver.call(lambda: (driver.picker.select(3), driver.navigation.outline(before[0].path, 1)))
    driver.to_the_end()
    driver.picker.frecency = {before[-1].path: 10}  # as after a pick, which would move that file to the top
    driver.call(driver.navigation.back)
    moved = {before[4].key, RowKey(before[-1].path, 2, 8)} if mode == "smart" else set()  # it lists five definitions
    after = [row.key for row in driver.to_the_end() if row.key not in moved]
    assert after == [row.key for row in before if row.key not in moved]
    assert driver.picker.number == 3


def test_a_list_that_is_left_before_its_rows_are_back_keeps_its_selection(drive, repo):
    driver = drive(repo({f"config{number}.py": "def save(): ...\n" for number in range(9)}))
    driver.search("config")
    driver.call(lambda: (driver.picker.select(5), driver.navigation.outline("config1.py", 1)))
    driver.to_the_end()
    driver.call(lambda: (driver.navigation.back(), driver.navigation.forward(), driver.navigation.back()))
    driver.to_the_end()
    assert driver.picker.number == 5
    driver.call(lambda: (driver.picker.ask_again(), driver.picker.ask_again()))
    driver.to_the_end()
    assert driver.picker.number == 5


def test_a_list_that_is_saved_on_its_way_back_from_the_tree_does_not_resume_at_its_end(drive, repo):
    driver = drive(repo(dict.fromkeys("abc", "needle\n")))
    driver.search("needle", "text")
    picker = driver.picker
    on_its_way = Bookmark(picker.request, Anchor(FileRow("a"), MAX_ROWS, is_of_any_kind=True))
    saved = resume.decode(resume.encode(on_its_way, picker.marks, picker.jumps, None, {}), Options())
    driver.call(lambda: driver.navigation.resume(saved))
    driver.to_the_end()
    assert picker.row.path == "a"


def test_smart_lists_a_file_once_when_it_gains_a_matching_line(drive, repo):
    root = repo({"src/app.py": "", "src/lib/wrapper.py": "", "notes.txt": ""})
    driver = drive(root)
    assert driver.paths("src/app", "smart", output=Output.FILES) == ["src/app.py", "src/lib/wrapper.py"]
    write(root, {"src/lib/wrapper.py": "src/app\n"})
    driver.until(lambda: driver.rows[1].line and driver.picker.is_loaded)
    assert [row.path for row in driver.rows] == ["src/app.py", "src/lib/wrapper.py"]
