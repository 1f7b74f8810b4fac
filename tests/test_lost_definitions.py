"""Definitions that are easy to lose, from the search that picks the files to the rows, marks and output."""

import json

import pytest

from fff_tui.query.options import NameInFile
from fff_tui.sources.rows import SymbolRow
from fff_tui.syntax.extraction import outline_of
from fff_tui.syntax.languages import language_of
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
    return drive(root)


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
            assert (top.path, type(top), *names([top])) == (path, SymbolRow, query.rpartition(".")[2])
            assert driver.picker.listing.chips == []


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
    driver = drive(root)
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
    assert (type(parameter), parameter.line) == (SymbolRow, 2)


def test_uses_leave_out_longer_names(driver):
    def uses(name):
        driver.call(lambda: driver.navigation.uses(NameInFile(name, "post.rb", 0)))
        return sorted((row.path, row.line, row.start) for row in driver.to_the_end() if row.path)

    assert uses("save") == [("post.rb", 3, 6), ("use.rb", 3, 19), ("use.rb", 4, 5)]
    assert driver.picker.listing.left_out == (("Other languages", 1),)
    assert ("post.rb", 4, 6) in uses("save!")


def test_a_long_run_of_comments_is_read_in_silence(root):
    assert run(root, "--mode", "symbols", "--filter", "late") == (0, "notes.py:15003:5:def late():\n", "")


def test_a_marked_definition_and_its_line_stand_for_each_other(driver):
    green, dark_green = driver.search("green", "symbols")
    (line,), marks = driver.search("DARK_GREEN", "text"), driver.picker.marks
    driver.call(lambda: marks.toggle(green))
    assert (line in marks, dark_green in marks) == (True, False)
    driver.call(lambda: marks.toggle(line))
    assert len(marks) == 0
    driver.call(lambda: marks.toggle(line))
    assert (green in marks, dark_green in marks, len(marks)) == (True, True, 1)


HEREDOC = "class A\n  T = <<-EOF\ntext\n  EOF\n  def a\n    if (x\n  end\n  def b\n  end\nend\n"
OUTDENTED = 'class C:\n    def m(self):\n        s = """\ntext\n""" % (a,\nb)\n        loc = 1\n'
RELATIVES = [
    ("a.rs", "impl D { forward! { bool map struct enum identifier ignored_any } }\n", "D"),
    ("a.rs", "sql!(create type mood as enum);\nassert_impl!(impl Send for Foo);\n", ""),
    ("a.rs", "thread_local!(static DEPTH: u8 = 0);\n", "DEPTH"),
    ("a.rs", "m! {\n    fn half() {\n        foo(1,\n    }\n    fn other() {}\n    struct Z;\n}\n", "half other Z"),
    ("a.rs", "m! {\n    pub const X: u8 = 1\n    pub fn third() {}\n    fn fourth() {}\n}\n", "X third fourth"),
    ("a.py", OUTDENTED + "    def n(self):\n        self.f = 1\n    def g[T=int](self): pass\n", "C C.m C.n C.f C.g"),
    ("a.py", "def a():\n    foo(1,\ndone = 2\nend = 3\n", "a done end"),
    ("a.py", 's = """\n>>>>>>> b\n' + "<<<<<<< a\nx\n=======\ny\n" * 600 + '"""\n', "s"),
    ("a.rb", "class A\n  def a\n    foo(1,\n  end\n\nprivate\n\n  def b\n  end\nend\n", "A A.a A.b"),
    ("a.rb", HEREDOC, "A A.T A.a A.b"),
    ("a.rb", 'class A\n  enum status: { on: 1 }\n  attr_accessor "size"\nend\n', "A A.status A.size"),
    ("a.js", "f({ total: _.sumBy(a, x => x), all: Promise.all(a.map(x => x)) });\n", ""),
    ("a.js", "state.server = http.createServer(function () {});\n", ""),
    ("a.js", "f({ save: auth('admin', () => {}), load: auth(wrap(() => {})) });\n", "save load"),
    ("a.js", "export const { a: { b }, c: d = 1 } = o, [e = 1] = o;\n", "b d e"),
    ("a.js", "class A { constructor() { [this.p, this.q] = z; } }\n", "A A.constructor A.p A.q"),
    ("a.ts", "class A { constructor(readonly b: B, public d?: D, e?: E) {} }\n", "A A.constructor A.b A.d"),
    ("a.kt", "context(l: Log) fun same() {}\n", "same"),
    ("a.c", "enum export { EA };\n", "export export.EA"),
    *(("run", f"#!{line}\ndef go(): pass\n", "go") for line in ("/bin/env -Spython3.13t", "/lib/platform-python")),
    ("a.bats", 'setup() {\n  :\n}\n@test "works" {\n  :\n}\nteardown() {\n  :\n}\n', "setup teardown"),
]


@pytest.mark.parametrize(("name", "code", "expected"), RELATIVES, ids=[each[2] or "none" for each in RELATIVES])
def test_exactly_the_real_definitions_are_listed(tmp_path, name, code, expected):
    write(tmp_path, {name: code})
    found = outline_of(code.encode(), language_of(tmp_path / name)).definitions
    assert [".".join(filter(None, (each.container, each.name))) for each in found] == expected.split()
