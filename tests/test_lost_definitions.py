"""Definitions that are easy to lose, from the search that picks the files to the rows, marks and output."""

import json

import pytest

from fff_tui.model.exploring import Exploring
from fff_tui.sources.rows import Kind
from tests.conftest import run
from tests.support.repos import make_repo, write

FILES = {
    "net/socket.rs": "cfg_net! { pub struct Socket; impl Socket { fn bind() {} } }\n",
    "net/statics.rs": "lazy_static! { static ref TABLE: u8 = 1; }\nbitflags! { struct Mode: u8 { const READ = 1; } }\n",
    "net/task/join/handle.rs": "cfg_rt! {\n    pub struct Handle;\n}\n",
    "net/mocks.rs": "pub(super) struct Handle;\n",
    "colors.c": "enum color { RED, GREEN, DARK_GREEN };\nstruct pt { int x, y; };\n",
    "pair.py": "class Pair:\n    def __init__(self):\n        self.left, self.right = 1, 2\n",
    "pets.kt": "class Cat { val name = 1 }\nclass Dog { val age = 2 }\nfun feed() {}\ncontext(l: Log)\nfun walk() {}\n",
    "shapes.cppm": "export module m;\nexport class Shape {};\nexport struct Corner {};\n",
    "view.h": "class View {\nQ_PROPERTY(int size READ size)\npublic slots:\nvoid first();\n};\n",
    "map.js": "Map.prototype.zoom = debounce(function () {}, 5);\nmodule.exports = { store: wrap(async () => {}) };\n",
    "post.rb": "class Post\n  scope :recent, -> { all }\n  def save; end\n  def save!; end\nend\n",
    "use.rb": "post.save!\npost.save?\npost.save! || post.save\npost.save!=1\n",
    "use.ts": "post.save!.call();\n$save = 1;\n",
    "bin/deploy": "#!/usr/bin/env python3\ndef rollout(target):\n    return target\n",
    "a_caller.py": "rollout()\n",
    "Rakefile": "def package; end\n",
    "notes.py": "def early():\n    pass\n" + "# a comment\n" * 15_000 + "def late():\n    pass\n",
    "faulty.py": "def before():\n    a = $\n" + "    # a comment\n" * 15_000 + "    pass\ndef after(): pass\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("lost") / "repo", FILES)


@pytest.fixture
def driver(root, drive):
    return drive(root, server_only=False)


def names(rows):
    return [row.text[row.start : row.end] for row in rows]


def test_symbols_finds_each(driver):
    expected = {
        "net/socket.rs": "Socket Socket.bind",
        "net/statics.rs": "TABLE Mode Mode.READ",
        "net/task/join/handle.rs": "Handle",
        "colors.c": "RED GREEN pt.x pt.y",
        "pair.py": "Pair.left Pair.right",
        "pets.kt": "Cat Cat.name Dog Dog.age feed walk",
        "shapes.cppm": "Shape Corner",
        "view.h": "View.first",
        "map.js": "Map.zoom store",
        "post.rb": "Post.recent",
        "bin/deploy": "rollout",
        "Rakefile": "package",
        "notes.py": "early late",
        "faulty.py": "before after",
    }
    for path, queries in expected.items():
        for query in queries.split():
            top = driver.search(query, "symbols")[0]
            assert (top.path, top.kind, *names([top])) == (path, Kind.SYMBOL, query.rpartition(".")[2])
            assert driver.picker.results.search.chips == []


def test_a_line_has_a_row_for_each_definition(driver, root):
    assert names(driver.search("green", "symbols")) == ["GREEN", "DARK_GREEN"]
    assert names(driver.search("colors.c@", "symbols")) == ["color", "RED", "GREEN", "DARK_GREEN", "pt", "x", "y"]
    printed = run(root, "--mode", "symbols", "--json", "--filter", "green")[1].splitlines()
    assert [(row["name"], row["column"]) for row in map(json.loads, printed)] == [("GREEN", 19), ("DARK_GREEN", 26)]


def test_changed_files_list_their_definitions_in_order(repo, drive):
    root = repo({"a.txt": ""})
    write(root, {"colors.c": "enum color { RED, GREEN };\n", "deploy": FILES["bin/deploy"]})
    assert names(drive(root).search("git:untracked", "symbols")) == ["color", "RED", "GREEN", "rollout"]


def test_the_mark_and_the_selection_stay_on_one_of_a_lines_definitions(repo, drive):
    root = repo({"colors.c": FILES["colors.c"]})
    driver = drive(root, server_only=False)
    marks = driver.picker.marks
    middle = driver.search("colors.c@", "symbols")[2]
    driver.call(lambda: (driver.picker.select(2), marks.toggle(middle)))
    assert names([driver.picker.row]) == names(row for row in driver.rows if row in marks) == ["GREEN"]
    driver.until(lambda: marks.surroundings(1))
    write(root, {"colors.c": "\n" + FILES["colors.c"]})
    driver.until(lambda: driver.picker.row.line == marks.rows[0].line == 2)
    assert names([driver.picker.row]) == names(row for row in driver.rows if row in marks) == ["GREEN"]


def test_a_script_without_a_suffix_is_code_everywhere(driver):
    assert names(driver.search("deploy@", "symbols")) == ["rollout"]
    assert driver.search("rollout", "text")[0].definition.name == "rollout"
    (parameter,) = driver.search("target", "symbols", origin="bin/deploy", line=3)
    assert (parameter.kind, parameter.line) == (Kind.SYMBOL, 2)


def test_uses_leave_out_longer_names(driver):
    def uses(name):
        driver.call(lambda: Exploring(driver.picker).uses(name, "post.rb"))
        return sorted((row.path, row.line, row.start) for row in driver.to_the_end())

    assert uses("save") == [("post.rb", 3, 6), ("use.rb", 3, 19), ("use.rb", 4, 5), ("use.ts", 1, 5)]
    assert driver.picker.results.search.total == 4
    assert ("post.rb", 4, 6) in uses("save!")


def test_a_long_run_of_comments_is_read_in_silence(root):
    assert run(root, "--mode", "symbols", "--filter", "late") == (0, "notes.py:15003:5:def late():\n", "")
