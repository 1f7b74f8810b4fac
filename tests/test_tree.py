"""Lists as trees, the start screen, and the widths of the panes."""

import asyncio
import random

import pytest

from fff_tui.config.settings import Settings
from fff_tui.model.events import Events, Restored, Updated
from fff_tui.model.history import History
from fff_tui.model.jump_list import Scroll
from fff_tui.model.picker import Picker
from fff_tui.model.tree_actions import TreeActions
from fff_tui.model.visits import Visits
from fff_tui.query.options import Options, Request
from fff_tui.repo.root import find_root
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.tasks import SMALL_SLICE, Tasks
from fff_tui.sources import tree as tree_source
from fff_tui.sources.newcomer_order import for_newcomers
from fff_tui.sources.project import Project
from fff_tui.sources.rows import FolderRow
from fff_tui.ui.app import PickerApp
from fff_tui.ui.panes import Panes
from fff_tui.ui.result_list import ResultList
from tests.conftest import run
from tests.support.driving import StoppedClock
from tests.support.repos import commit, git, write
from tests.test_preview_pane import on_screen
from tests.test_screen import select

FILES = {
    ".babelrc.json": "{}", ".github/ci.yml": "", "logo.png": b"\0", "README.md": "# Shop\n", "package.json": "{}",
    "docs/guide.md": "pay\n", "tests/test_pay.py": "pay\n", "src/main/shop/cart.py": "def pay(): ...\n",
    "src/main/shop/pay/README.md": "About paying\n", "src/main/shop/pay/card.py": "pay\npay\n", "setup.py": "",
}  # fmt: skip


class Tree:
    """Works the tree's actions on a driver, and reads the rows as indented lines."""

    def __init__(self, driver):
        self.driver, self.picker = driver, driver.picker
        self.actions = TreeActions(driver.picker, self._wait)

    async def _wait(self, condition, progress):
        await asyncio.wait_for(self.picker.until(condition), 30)
        return True

    def do(self, action):
        self.driver.run(action)
        self.driver.to_the_end()

    def select(self, path):
        self.driver.call(lambda: self.picker.select([row.path for row in self.driver.rows].index(path)))

    @property
    def lines(self):
        def name(row):
            return f"{row.text} {row.matches}" if isinstance(row, FolderRow) else row.path.rpartition("/")[2]

        return ["  " * self.picker.listing.tree.depths[row.path] + name(row) for row in self.driver.rows]


def test_the_start_screen_has_the_readme_and_source_first_and_dotfiles_and_assets_last(drive, repo):
    root = repo(FILES)
    expected = [
        "README.md", "setup.py", "src/main/shop/cart.py", "src/main/shop/pay/card.py", "package.json", "docs/guide.md",
        "tests/test_pay.py", "src/main/shop/pay/README.md", ".babelrc.json", "logo.png", ".github/ci.yml",
    ]  # fmt: skip
    assert drive(root).paths("") == run(root, "--filter", "")[1].split() == expected


def test_the_start_screen_passes_over_many_files_to_the_source_below_them(drive, repo):
    notes = [f"note{number:03}.txt" for number in range(3 * SMALL_SLICE)]
    root = repo(dict.fromkeys([*notes, "README.md", "src/app.py"], ""))
    assert drive(root).paths("") == ["README.md", "src/app.py", *notes]
    paths = sorted([*notes, "src/app.py"])
    assert list(for_newcomers(paths)) == [""] * len(notes) + ["src/app.py", *notes]  # each is a chance to pause


def test_the_selection_is_kept_and_revealed_and_folders_open_and_close(drive, repo):
    tree = Tree(drive(root := repo(FILES)))
    tree.driver.search("")
    tree.select("src/main/shop/cart.py")
    tree.do(tree.actions.toggle())
    top = ["tests/ 1", "README.md", "logo.png", "package.json", "setup.py", ".github/ 1", ".babelrc.json"]
    assert tree.lines == ["docs/ 1", "src/main/shop/ 3", "  pay/ 2", "  cart.py", *top]
    assert tree.picker.row.path == "src/main/shop/cart.py"
    tree.do(tree.actions.step_out())
    tree.do(tree.actions.step_out())
    assert (tree.lines, tree.picker.row.text) == (["docs/ 1", "src/main/shop/ 3", *top], "src/main/shop/")

    write(root, {"src/new.py": "", "docs/guide.md": "edited\n"})
    tree.driver.until(lambda: tree.lines[1] == "src/ 4")
    assert tree.picker.listing.tree.states == {"src/": "??", "docs/": ".M"}
    assert len(tree.driver.run(tree.picker.load_all(tree._wait))) == len(FILES) + 1
    tree.select("tests/")
    tree.do(tree.actions.toggle())
    assert (tree.picker.listing.tree, tree.picker.row.path) == (None, "tests/test_pay.py")


def test_the_trees_of_matching_lines_of_a_review_and_of_a_commit(drive, repo):
    tree = Tree(drive(root := repo(FILES)))
    tree.driver.search("pay", "text")
    tree.driver.call(lambda: tree.picker.select([row.line for row in tree.driver.rows].index(2)))
    tree.do(tree.actions.toggle())
    tree.do(tree.actions.toggle())
    assert (tree.picker.row.path, tree.picker.row.line) == ("src/main/shop/pay/card.py", 2)
    tree.select("docs/guide.md")
    tree.do(tree.actions.toggle())
    assert tree.lines[:6] == ["docs/ 1", "  guide.md", "src/main/shop/ 3", "  pay/ 2", "    README.md", "    card.py"]
    assert (tree.picker.row.path, tree.driver.rows[5].matches) == ("docs/guide.md", 2)
    tree.select("src/main/shop/pay/card.py")
    tree.do(tree.actions.toggle())
    assert (tree.picker.row.path, tree.picker.row.text) == ("src/main/shop/pay/card.py", "pay")

    git(root, "checkout", "--quiet", "-b", "topic")
    write(root, {"src/main/a.py": "1\n2\n"})
    (root / "src/main/shop/pay/card.py").unlink()
    commit(root)
    tree.driver.until(lambda: len(tree.driver.rows) == 4)
    for text, mode in [("git:branch", "files"), ("", "commits")]:
        tree.driver.search(text, mode)
        tree.do(tree.actions.toggle())
        assert tree.lines == ["src/main/ 2", "  shop/pay/ 1", "    card.py", "  a.py"]
        assert [row.change[:3] for row in tree.driver.rows[:2]] == [("M", 2, 2), ("D", 0, 2)]


@pytest.mark.parametrize("many", [5, 5000])
def test_with_every_folder_open_a_tree_holds_just_what_git_lists(drive, repo, monkeypatch, many):
    monkeypatch.setattr(tree_source, "MANY_FILES", many)
    generator, names = random.Random(7), ["a", "a-b", "a.b", "a0", "A", "é", " ", "[x]"]
    paths = {"/".join(generator.choices(names, k=generator.randint(1, 5))) + ".txt" for _ in range(80)}
    tree = Tree(drive(repo(dict.fromkeys(paths, ""))))
    tree.driver.search("")
    tree.do(tree.actions.toggle())
    while closed := next((row for row in tree.driver.rows if isinstance(row, FolderRow) and not row.is_open), None):
        assert closed.matches == sum(path.startswith(closed.path) for path in paths)
        tree.do(tree.actions.toggle_folder(closed))
    assert sorted(row.path for row in tree.driver.rows if not isinstance(row, FolderRow)) == sorted(paths)


def test_on_screen_typing_narrows_the_tree_and_a_folder_previews_its_readme(launch, repo):
    root = repo(FILES)
    write(root, {"src/main/shop/cart.py": "def pay(): pass\n"})
    app = launch(root)
    select(app, "cart.py")
    app.press("alt+e", "up")
    app.see("M ▾ src/main/shop/ 3", "tree of 11 files", "About paying")
    app.press("tab", "up", "enter")
    app.see("card.py")
    assert "marked" not in app.text
    app.press("left", "left", "left")
    app.lose("cart.py  pay ││")
    app.send("card")
    select(app, "card.py")
    app.see("tree of 3 files")
    app.press("ctrl+c")
    app.exit_code()
    app = launch(root, "--resume")
    select(app, "card.py")
    app.see("tree of 3 files")
    app.press("ctrl+u")
    app.see("tree of 11 files")
    select(app, "card.py")


def test_the_list_takes_the_width_that_its_rows_need_and_each_tab_has_a_key(launch, repo):
    app = launch(repo({"a.py": "found = 1\n", f"{'deep/' * 12}z.py": ""}), size=(200, 20))

    def list_width():
        return app.lines[2].find("╮") + 1

    app.until(lambda: 70 < list_width() < 80)
    app.send("a.py")
    app.until(lambda: list_width() == 32)
    app.press("ctrl+u", "alt+3")
    app.send("found")
    app.until(lambda: "1 of 1 in 1 file" in app.text and list_width() == 100)
    for number, tab in enumerate(["Files", "Symbols", "Text", "Commits", "Smart"], 1):
        app.press(f"alt+{number}")
        app.until(lambda tab=tab: app.screen.buffer[0][app.lines[0].index(tab)].reverse, tab)


def test_the_rows_of_a_pasted_trace_show_its_message(launch, repo):
    app = launch(repo({"a.py": "inner()\n", "b.py": "data['user']\n"}), size=(160, 20))
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\n  File "b.py", line 1\nKeyError: \'user\'\n'
    app.see("1 of 2")
    app.send(f"\x1b[200~{trace}\x1b[201~")
    app.see("a.py:1  inner()")
    select(app, "b.py:1  KeyError: 'user'")


@on_screen
async def test_the_list_shrinks_in_a_pause_and_not_with_every_key(repo):
    clock, tasks, events, history = StoppedClock(), Tasks(), Events(), History(history_file(), recording=False)
    root = find_root(repo({"a.py": "", f"{'deep/' * 12}z.py": ""}), any_dir=False)
    picker = Picker(Project(root, "bundled", tasks, clock, events.update, history), Request("", Options()), events)
    app = PickerApp(picker, Visits(picker, Settings(), None, history, tasks, None, None), tasks)

    async def width_once(condition):
        async with asyncio.timeout(30):
            while not condition():
                await pilot.pause(0.01)
        await pilot.pause()
        return app.query_one(ResultList).outer_size.width

    async with app.run_test(size=(200, 20)) as pilot:
        await width_once(lambda: picker.is_loaded and 70 < app.query_one(ResultList).outer_size.width < 80)
        picker.search(Request("a", Options()))
        app.query_one(Panes).fit_list()  # as a redraw does while a slower search runs
        assert await width_once(lambda: picker.is_loaded and len(picker.results) == 1) > 70
        clock.time += 1
        await width_once(lambda: app.query_one(ResultList).outer_size.width == 32)
    await tasks.close()


@on_screen
async def test_the_scroll_to_restore_reaches_the_screen_before_a_search_can_go_on():
    events, has_rows = Events(), asyncio.Event()
    events.update()
    events.post(Restored(Scroll()))
    asyncio.get_running_loop().call_soon(has_rows.set)
    assert [type(await events.next()), type(await events.next()), has_rows.is_set()] == [Updated, Restored, False]
