"""The model by itself: the query, its phases, and coming back to a place."""

import threading

import pytest

from fff_tui.model.answer import Phase
from fff_tui.model.jump_list import Bookmark
from fff_tui.model.line_editor import LineEditor
from fff_tui.model.results import Anchor, Results
from fff_tui.repo.lister import Lister
from fff_tui.sources import lines
from tests.support.repos import git, write


def edited(text, *edits):
    """The cursor is spelled as `|`."""
    field = LineEditor(text.replace("|", ""))
    field.cursor = text.index("|")
    for edit in edits:
        getattr(field, edit)()
    return f"{field.text[: field.cursor]}|{field.text[field.cursor :]}"


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("a|b", "cursor_left", "|ab"),
        ("|ab", "cursor_left", "|ab"),
        ("a|b", "cursor_right", "ab|"),
        ("ab|", "cursor_right", "ab|"),
        ("src/my_file.py|", "word_left", "src/my_file.|py"),
        ("src/été.|py", "word_left", "src/|été.py"),
        ("|src", "word_left", "|src"),
        ("|src/my_file.py", "word_right", "src|/my_file.py"),
        ("src|/my_file.py", "word_right", "src/my_file|.py"),
        ("a|  ", "word_right", "a  |"),
        ("a b|c", "line_start", "|a bc"),
        ("a b|c", "line_end", "a bc|"),
        ("a日|b", "delete_left", "a|b"),
        ("|ab", "delete_left", "|ab"),
        ("a|b", "delete_right", "a|"),
        ("ab|", "delete_right", "ab|"),
        ("*.py src/a.py  |x", "delete_word", "*.py |x"),
        ("one|", "delete_word", "|"),
        ("one t|wo", "delete_to_start", "|wo"),
    ],
)
def test_editing(before, edit, after):
    assert edited(before, edit) == after


def test_text_goes_in_at_the_cursor():
    field = LineEditor("ad")
    field.cursor_left()
    field.insert("b")
    field.paste("\nc\r\n")
    assert (field.text, field.cursor) == ("abcd", 3)


def test_the_phases_of_a_request(drive, project):
    driver = drive(project)
    driver.search("")
    driver.picker.fields.main.insert("TODO")
    phases = []

    def record():
        if driver.picker.phase not in phases:
            phases.append(driver.picker.phase)
        return driver.picker.phase.is_final

    async def toggle():
        driver.query.toggle_mode()
        await driver.picker.until(record)

    driver.run(toggle())
    assert phases == [Phase.SEARCHING, Phase.SETTLING, Phase.COMPLETE]
    assert len(driver.first_rows("(", "regex")) == 3
    assert driver.picker.phase is Phase.FAILED


def test_any_request_is_restored_with_its_selection(drive, repo):
    root = repo({f"f{n:03}.txt": "needle a\nneedle b\n" for n in range(300)})
    driver = drive(root)
    driver.search("needle", "text", narrow="b$", word=True)
    driver.call(lambda: driver.picker.select(250))
    place, row = driver.picker.bookmark, driver.picker.row
    driver.search("f1")
    write(root, {row.path: "new\nneedle a\nneedle b\n"})
    driver.call(lambda: driver.picker.restore(place))
    driver.until(lambda: driver.picker.is_loaded)
    picker = driver.picker
    assert (picker.fields.main.text, picker.fields.narrow.text, picker.options.word) == ("needle", "b$", True)
    assert (picker.number, picker.row.path, picker.row.line) == (250, row.path, 3)


def test_one_save_is_one_refresh_that_reads_only_that_file(drive, repo, monkeypatch):
    root = repo({"a.txt": "needle\n", "b.txt": "needle\n", "other.txt": "hay\n"})
    driver = drive(root)
    driver.warm_up()
    driver.search("needle", "text")
    lists, counted, real_init, real_tally = [], [], Results.__init__, lines.tally_file
    monkeypatch.setattr(Results, "__init__", lambda self, *a: lists.append(self) or real_init(self, *a))
    monkeypatch.setattr(lines, "tally_file", lambda *a: counted.append(a[1]) or real_tally(*a))

    def save(name, content):
        (root.parent / "new").write_text(content)
        (root.parent / "new").replace(root / name)
        driver.until(lambda: name in driver.workspace.latest.states and name in counted)
        driver.run(driver.workspace.refresh())
        driver.run(driver.workspace.changes.delivered())

    save("other.txt", "straw\n")
    save("a.txt", "needle\nneedle\n")
    driver.until(lambda: len(driver.rows) == 3)
    save("other.txt", "hay\nstraw\n")
    assert len(lists) == 1
    assert set(counted) == {"a.txt", "other.txt"}


@pytest.fixture
def held_status(monkeypatch):
    """Git's whole answer comes only once this is set."""
    gate, real = threading.Event(), Lister.read
    monkeypatch.setattr(Lister, "read", lambda self: gate.wait(30) and real(self))
    yield gate
    gate.set()


@pytest.mark.parametrize(
    ("mode", "typed", "expected"),
    [
        ("text", "widget", ["s/b.py", "s/widget2.py"]),
        ("smart", "widget", ["s/b.py", "s/widget2.py"]),
        ("files", "s/widget2.py(1,1): error TS1005", ["s/widget2.py"]),
    ],
)
def test_what_was_listed_before_gits_whole_answer_is_corrected(drive, repo, held_status, mode, typed, expected):
    root = repo({"s/b.py": "widget\n", "s/c.py": "widget\n"})
    write(root, {"s/.ignore": "c.py\n", "s/widget2.py": "widget\n" if mode == "text" else "x\n"})
    driver = drive(root)
    driver.begin(typed, mode)
    driver.until(lambda: driver.workspace.latest and (mode == "files" or len(driver.rows) == 2))
    driver.call(lambda: driver.picker.select(0))
    held_status.set()
    assert sorted(row.path for row in driver.to_the_end()) == expected


def test_every_row_is_collected_though_the_search_begins_anew(drive, repo):
    root = repo(dict.fromkeys([*(f"f{n}" for n in range(30)), "other"], ""))
    write(root, {f"f{n}": "needle\n" * 100 for n in range(30)})
    driver = drive(root)
    driver.search("git:modified needle", "text")
    before = driver.picker.results
    write(root, {"other": "hay\n"})
    driver.until(lambda: driver.picker.results is not before and driver.picker.is_loaded)
    assert len(driver.rows) == 3000


def test_the_second_querys_git_filter_follows_git(drive, repo):
    root = repo({"a.py": ""})
    write(root, {"a.py": "needle\n"})
    driver = drive(root)
    assert driver.search("needle", "text", narrow="git:staged") == []
    git(root, "add", "a.py")
    driver.until(lambda: driver.rows)


def test_a_selection_with_no_order_to_return_to_lets_the_list_settle(drive, repo):
    driver = drive(repo({f"a/f{n:04}.txt": "needles\n" for n in range(1500)} | {"z.py": "needle\n"}))
    row = driver.search("needle", "text", page_size=20)[5]
    driver.call(lambda: driver.picker.restore(Bookmark(driver.picker.request, Anchor(row, 5))))
    assert (driver.to_the_end()[0].path, driver.picker.row) == ("z.py", row)
