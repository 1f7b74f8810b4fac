"""The preview pane on a screen."""

import asyncio
import functools
import os
import pickle
import re

from rich.cells import cell_len

from fff_tui.model.answer import Phase
from fff_tui.preview.loading import Subject
from fff_tui.query.options import NameInFile
from fff_tui.syntax.outline import Definition, SymbolKind
from tests.support.pane import PaneApp
from tests.support.processes import running
from tests.support.repos import commit, git, stand_in_for_git, write

SIZE = (72, 17)
BODY = "".join(f"        step_{number}()\n" for number in range(40))
CLASS = f"class Admin:\n    def first(self):\n{BODY}    def second(self):\n{BODY}"
NUMBERS = "".join(f"line {number}\n" for number in range(1, 101))


def on_screen(test):
    """Runs an async test, which opens the screen itself."""

    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


def file(root, path, state=""):
    return Subject(root, path, state, as_diff=False)


def head(root):
    return git(root, "rev-parse", "HEAD").strip()


def drawn_as(app, class_name):
    """The pieces of text on screen with that class's background, each with its cell and row."""
    background, pieces = app.pane.partial_style(class_name).bgcolor, []
    for y in range(app.pane.size.height):
        x = 0
        for segment in app.pane.render_line(y):
            if segment.style and segment.style.bgcolor == background:
                pieces.append((segment.text, x, y))
            x += segment.cell_length
    return pieces


def place_of(app, text):
    """From the pane's corner, border included."""
    y, row = next((y, row) for y, row in enumerate(app.rows) if text in row)
    return cell_len(row[: row.index(text)]) + 1, y + 1


@on_screen
async def test_the_title_and_the_pinned_lines_say_where_we_are(repo):
    root, app = repo({"some/long/folder/names/that/cannot/all/fit/in/options.py": CLASS}), PaneApp()
    async with app.run_test(size=SIZE):
        app.select(file(root, "some/long/folder/names/that/cannot/all/fit/in/options.py"), line=70)
        await app.see("some/…/names/that/cannot/all/fit/in/options.py › Admin › second")
        assert [row.split()[:3] for row in app.rows[:2]] == [["1", "class", "Admin:"], ["43", "def", "second(self):"]]
        for _ in range(7):
            app.pane.scroll_lines(1)
            assert "▸ 70" in app.text
        app.pane.scroll_lines(-50)
        assert "› Admin › first" in app.text
        app.pane.scroll_lines(-50)
        assert not drawn_as(app, "pinned")


@on_screen
async def test_pinned_lines_take_at_most_a_third(repo):
    nested = "".join(f"{' ' * depth}def f{depth}():\n" for depth in range(8)) + BODY
    root, app = repo({"a.py": nested}), PaneApp()
    async with app.run_test(size=SIZE):
        app.select(file(root, "a.py"), line=30)
        await app.see("› f7")
        assert re.findall(r"def (f\d)", app.text) == ["f3", "f4", "f5", "f6", "f7"]


@on_screen
async def test_a_definition_is_near_the_top_with_its_name_marked(repo):
    root, app = repo({"a.py": CLASS}), PaneApp()
    async with app.run_test(size=SIZE):
        definition = Definition("second", SymbolKind.METHOD, "Admin", 43, 8, 14, 83, 1, False)
        app.select(file(root, "a.py"), line=43, text="    def second(self):", definition=definition)
        await app.see("› second")
        assert [(text, y) for text, _, y in drawn_as(app, "found")] == [("second", 4)]


@on_screen
async def test_a_commit_opens_at_what_was_sought_and_steps_on(repo):
    root, app = repo({"a": NUMBERS, "b": NUMBERS}), PaneApp()
    write(root, {"a": NUMBERS.replace("0\n", "0 edited\n"), "b": NUMBERS.replace("line 50\n", "")})
    commit(root)
    async with app.run_test(size=SIZE):
        app.select(Subject(root, "", "", False, revision=head(root), sought="line 50"))
        await app.see("▸ 50- line 50", "2 files · +10 −11")
        assert app.rows[0].split() == ["a", "+10", "−10"]
        assert {text for text, _, _ in drawn_as(app, "found")} == {"line 50"}
        places = []
        for _ in range(3):
            await app.pane.jump(1)
            places.append(app.pane.pointer[:2])
        assert places == [("a", 50), ("b", 0), ("a", 0)]


@on_screen
async def test_moving_on_ends_the_git_that_is_running(repo, tmp_path, monkeypatch):
    root, app = repo({"a": "text\n"}), PaneApp()
    os.mkfifo(tmp_path / "never")
    stall = f'case " $* " in *" diff "*) read line <{tmp_path}/never;; esac'
    monkeypatch.setenv("PATH", stand_in_for_git(tmp_path / "slow", stall))

    def diffs():
        return running(" diff ")

    async with app.run_test(size=SIZE):
        app.select(Subject(root, "", "", False, revision=head(root)))
        await app.until(diffs)
        app.select(file(root, "a"))
        await app.see("1  text")
        assert not diffs()


@on_screen
async def test_blame(repo):
    root, app = repo({"old": "one\ntwo\nthree\nfour\n"}), PaneApp()
    first = head(root)
    git(root, "mv", "old", "a")
    write(root, {"a": "one\ntwo\nthree\nFOUR\n"})
    git(root, "commit", "-am", "Shout", "--author", "Ada <a@example.invalid>", "--date", "2001-01-01T00:00:00Z")
    write(root, {"a": "zero\none\ntwo\nthree\nFOUR\n", "new": "x\n"})
    async with app.run_test(size=SIZE) as pilot:
        app.select(file(root, "a", ".M"), line=2)
        await app.see("three")
        found = await app.pane.blamed_commit()
        assert (found.hash, app.pane.shows_blame) == (first, False)
        app.pane.toggle_blame()
        await app.see(f"{found.short_hash} Change")
        authors = [row.partition("│")[0].split()[-1:] for row in app.rows[:5]]
        assert authors == [["uncommitted"], ["Tests"], [], [], ["Ada"]]
        assert re.search(r"\d\dy Ada", app.text)
        await pilot.click(app.pane, place_of(app, "zero"))
        assert "not committed yet" in app.text
        assert await app.pane.blamed_commit() is None
        app.select(file(root, "new", "??"))
        await app.until(lambda: re.search(r"uncommitted.* x$", app.rows[0]))
        app.select(Subject(root, "a", "", False, revision=head(root)), line=4)
        await app.see("Shout")


@on_screen
async def test_labels_replace_the_first_letters_of_names_and_nothing_else(repo):
    code = 'def run(self):\n\t"in string"; self.load(名前, other)  # in comment\n\tself.load(other)\n'
    root, app = repo({"a.py": code, "b.py": "# only\n"}), PaneApp()
    async with app.run_test(size=SIZE):
        app.select(file(root, "a.py"), line=3)
        await app.until(lambda: app.pane.previewer.colours(2))
        assert app.pane.show_labels()
        assert [row[6:] for row in app.rows[:3]] == [
            "def lun(self):",
            '    "in string"; self.doad(k 前, sther)  # in comment',
            "    self.foad(jther)",
        ]
        assert [label for label, _, _ in drawn_as(app, "label")] == ["l", "d", "k", "s", "f", "j"]
        assert app.pane.type_label("f") == NameInFile("self.load", "a.py", 3, "\tself.")
        assert not app.pane.has_labels
        app.pane.show_labels()
        assert (app.pane.type_label("?"), app.pane.has_labels) == (None, False)
        app.select(file(root, "b.py"))
        await app.until(lambda: "only" in app.text and app.pane.previewer.colours(1))
        assert not app.pane.show_labels()


@on_screen
async def test_every_name_on_wrapped_rows_can_be_reached(repo):
    names = [f"name{number}" for number in range(60)]
    root, app = repo({"a.c": ",".join(names) + "\n"}), PaneApp()
    async with app.run_test(size=SIZE):
        app.select(file(root, "a.c"))
        await app.see("name1")
        app.pane.toggle_wrap()
        app.pane.show_labels()
        reached = []
        for letter in {label[0] for label, _, _ in drawn_as(app, "label")}:
            app.pane.show_labels()
            reached += filter(None, [app.pane.type_label(letter)])
            for second, _, _ in drawn_as(app, "label"):
                app.pane.show_labels()
                app.pane.type_label(letter)
                reached.append(app.pane.type_label(second))
        assert sorted(name.text for name in reached) == sorted(names)


@on_screen
async def test_clicks_in_a_diff(repo):
    root, app = repo({"a.c": "int a;\n"}), PaneApp()
    write(root, {"a.c": "int a;\n\t名前\t= " + "1 + " * 15 + "node->next;\n"})
    async with app.run_test(size=SIZE) as pilot:
        app.select(Subject(root, "a.c", ".M", as_diff=True))
        await app.see("名前")
        app.pane.toggle_wrap()
        await pilot.click(app.pane, place_of(app, "next"))
        assert (app.pane.pointer.line, app.followed) == (2, [])
        for text in ("ext", "前", "= 1", "int"):
            await pilot.click(app.pane, place_of(app, text), times=2)
        assert [name[:3] for name in app.followed] == [("node.next", "a.c", 2), ("名前", "a.c", 2)]


@on_screen
async def test_a_smaller_pane_keeps_the_current_line_and_drops_the_labels(repo):
    root, app = repo({"a": ("word " * 30 + "\n") * 50}), PaneApp()
    async with app.run_test(size=SIZE) as pilot:
        app.select(file(root, "a"), line=25)
        await app.see("▸ 25")
        app.pane.toggle_wrap()
        assert app.pane.show_labels()
        await pilot.resize_terminal(30, 6)
        assert "▸ 25" in app.text
        assert not app.pane.has_labels


@on_screen
async def test_a_position_is_restored_once_its_row_is_back(repo):
    root, app = repo({"a": NUMBERS, "b": "other\n"}), PaneApp()
    async with app.run_test(size=SIZE) as pilot:
        app.select(file(root, "a"), line=50)
        await app.see("line 50")
        app.pane.toggle_blame()
        app.pane.scroll_lines(20)
        await pilot.click(app.pane, place_of(app, "line 70"))
        await app.see("Tests")
        position, screen = pickle.loads(pickle.dumps(app.pane.position)), app.text
        app.pane.toggle_blame()
        app.pane.toggle_diff()
        app.select(file(root, "b"))
        await app.see("no changes")
        app.picker.phase = Phase.SEARCHING
        app.pane.restore(position)
        await app.see("other")
        app.picker.phase = Phase.COMPLETE
        app.select(file(root, "a"), line=50)
        await app.until(lambda: app.text == screen)
        assert app.pane.pointer.line == 70
