"""Definitions by name, outlines, following a name, and what parsing adds to a list of lines."""

import asyncio
import subprocess
import sys
from contextlib import aclosing

import pytest

from fff_tui.model.answer import Phase
from fff_tui.query.options import EVERY_MATCH, Case, NameInFile, SearchPolicy
from fff_tui.sources import symbols
from fff_tui.sources.driver import begin_on_all_files, settled_rows
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.rows import EnclosingRow, SymbolRow
from fff_tui.syntax.languages import MAX_PARSED_BYTES
from tests.conftest import run
from tests.support.driving import Driver, request_for
from tests.support.processes import running
from tests.support.repos import make_repo, write

QUERY = """\
import os


class QuerySet:
    limit = 1

    def get(self):
        return self.get_rows()

    def get_rows(self):
        return forget()


class Manager:
    def get(self):
        return QuerySet().get()


def forget():
    pass
"""
VIEWS = """\
from shop import other
from shop.db.tools import render
from shop.db.tools import render as draw

class First:
    def save(self):
        pass


class Second:
    def save(self):
        return render(self.save(), draw(), other.render())
"""
FILES = {
    "shop/db/query.py": QUERY,
    "shop/db/tools.py": "def render():\n    pass\n",
    "shop/other.py": "def render():\n    pass\n\n\ndef save():\n    pass\n",
    "shop/views.py": VIEWS,
    "a.py": "from shop.db.query import QuerySet\n\n\ndef render():\n    return QuerySet()\n",
    "queryset.py": "# QuerySet.get is slow\nclass QuerySetLike: ...\n",
    "tests/test_query.py": "class QuerySet:\n    pass\n",
    "vendor/query.py": "class QuerySet:\n    pass\n",
    "README.md": "# QuerySet\n\n## Ordering\n\nforget it\n",
    "a_note.py": "# forget\nx = 'forget'\n",
    "z.py": "# forget this\nforget()\n",
    "c/api.h": "int launch(void);\n",
    "c/main.c": '#include "api.h"\nint main(void) { return launch(); }\n',
    "c/impl/api.c": "int launch(void)\n{\n\treturn 1;\n}\n",
    "lib/app.ex": "def start_link do\nend\n",
    "img/query.py@home": "",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("symbols") / "repo", FILES)


@pytest.fixture
def driver(root, drive):
    return drive(root)


def places(rows):
    return [f"{row.path}:{row.line}" for row in rows]


def names(rows):
    return [row.definition.name for row in rows]


def test_a_name_is_found_in_every_way(driver):
    for text in ("get_rows", "GET_ROWS", "get_r", "rows", "getrows", "get_rwos", "QuerySet.get_rows", "query.rows"):
        assert names(driver.search(text, "symbols")) == ["get_rows"], text
    (row,) = driver.search("rows", "symbols")
    assert (type(row), row.text[row.start : row.end], row.definition.container) == (SymbolRow, "get_rows", "QuerySet")
    assert [row.text[start:end] for start, end in driver.picker.listing.text_spans(row, 0, 99)] == ["rows"]
    assert names(driver.search("get", "symbols")) == ["get", "get", "get_rows", "forget"]
    assert driver.picker.listing.total == 4
    assert places(driver.search("Manager.get", "symbols")) == ["shop/db/query.py:15"]
    assert names(driver.search("x", "symbols")) == ["x"]
    assert driver.search("ge", "symbols") == []
    assert driver.search("Ordering", "symbols") == []
    assert driver.search("QUERYSET", "symbols", case=Case.SENSITIVE) == []


def test_odd_names_are_only_text(driver):
    for text in ("...", "___", "a" * 4000, "größe", "(*[", "a.", "İx", "@", "operator==", "-"):
        assert all(isinstance(row, SymbolRow) for row in driver.search(text, "symbols"))


def test_real_definitions_come_first_and_filters_apply(driver):
    assert driver.paths("QuerySet", "symbols") == [
        *("shop/db/query.py", "tests/test_query.py", "vendor/query.py", "queryset.py")
    ]
    assert driver.paths("launch", "symbols") == ["c/impl/api.c", "c/api.h"]
    assert driver.paths("tests/ QuerySet", "symbols") == ["tests/test_query.py"]


def test_a_typed_capital_and_a_body_outweigh_the_role_of_a_file(repo, drive):
    files = {"a.py": "def rule(): ...\nclass Page: ...", "tests/b.py": "class Rule: ...\ndef page(): ..."}
    driver = drive(repo(files | {"c.h": "int run(void);", "c-test.c": "int run(void) {}"}))
    assert [driver.paths(name, "symbols")[0] for name in ("Rule", "page", "run")] == ["tests/b.py", "a.py", "c-test.c"]


def test_without_a_definition_whole_word_lines_are_offered(driver):
    for text, label, path in (
        ("start_link", "no parser for .ex", "lib/app.ex"),
        ("*.py slow", "no definition", "queryset.py"),
    ):
        assert driver.search(text, "symbols") == []
        results = driver.picker.results
        assert (results.reading, results.rows[0].path) == (f"{label} · whole-word lines", path)
    for options, hint in (({}, "Type the name"), ({"globs": ("*.ex",)}, ".ex"), ({"file": "lib/app.ex"}, ".ex")):
        driver.search("", "symbols", **options)
        assert hint in driver.picker.listing.prompt


def test_an_outline_is_a_tree_that_typing_narrows(driver):
    rows = driver.search("", "symbols", file="shop/db/query.py", line=11)
    assert names(rows) == ["QuerySet", "limit", "get", "get_rows", "Manager", "get", "forget"]
    assert driver.picker.listing.selected == rows[3]
    rows = driver.search("forget", "symbols", file="shop/db/query.py")
    assert names(rows) == ["forget"]
    for text, mode, options in (("rows", "symbols", {"file": "shop/db/query.py"}), ("db/query.py@rows", "files", {})):
        rows = driver.search(text, mode, **options)
        assert [(type(row), row.line) for row in rows] == [(EnclosingRow, 4), (SymbolRow, 10)]
        assert driver.picker.listing.selected == rows[1]
    assert names(driver.search("README.md@", "symbols")) == ["QuerySet", "Ordering"]
    assert driver.paths("query.py@home") == ["img/query.py@home"]


def test_a_name_that_is_not_resolved_goes_to_the_likeliest_definition(driver):
    def follow(text, origin="shop/views.py"):  # as from an old version, which has no line on disk
        return places(driver.search(text, "symbols", origin=origin))

    assert follow("render") == follow("draw") == ["shop/db/tools.py:1", "shop/other.py:1", "a.py:4"]
    assert follow("other.render")[0] == "shop/other.py:1"
    assert follow("render", "a.py")[0] == "a.py:4"
    assert follow("unknown.forget") == ["shop/db/query.py:19"]
    assert follow("launch", "c/main.c") == ["c/impl/api.c:1", "c/api.h:1"]
    assert driver.picker.listing.chips == ["by name"]
    assert follow("Forget") == []


@pytest.mark.parametrize("mode", ["text", "smart"])
def test_the_defining_file_leads_a_list_of_lines(driver, mode):
    for text, line in (("QuerySet", 4), ("queryset", 4), ("class QuerySet", 4), ("forget(", 19), ("QuerySet.get", 7)):
        rows = driver.search(text, mode)
        listing = driver.picker.listing
        assert rows[0].path == "shop/db/query.py", text
        assert driver.picker.row == next(row for row in rows if row.definition)
        assert driver.picker.row.line == line
        assert len({row.key for row in rows}) == len(rows) == listing.total


def test_lists_follow_the_disk(repo, drive):
    root = repo({"a.py": "target()\n", "b.py": "def target_two(): ...\n", ".gitignore": "i.py", "i.py": "target = 1"})
    driver = drive(root)
    assert driver.paths("target", "symbols", no_ignore=True) == ["i.py", "b.py"]
    assert driver.paths("target", "symbols") == ["b.py"]
    write(root, {"c.py": "def target(): ...\n"})
    driver.until(lambda: sorted(places(driver.rows)) == ["b.py:1", "c.py:1"] and driver.picker.is_loaded)
    write(root, {"c.py": "\ndef target(): ...\n"})
    driver.until(lambda: "c.py:2" in places(driver.rows))
    assert driver.paths("target", "text")[0] == "c.py"
    write(root, {"c.py": "\n\ndef target(): ...\n"})
    driver.until(lambda: [row.line for row in driver.rows if row.definition] == [3])
    driver.search("", "symbols", file="c.py")
    write(root, {"c.py": "def other(): ...\n"})
    driver.until(lambda: names(driver.rows) == ["other"])


def test_a_common_name_is_found_by_shape_past_the_budget(repo, drive, monkeypatch):
    monkeypatch.setattr(symbols, "COMMON_NAME_FILES", 3)
    fields = {f"f{number}.h": "struct a {\n\tint node;\n};\n" for number in range(8)}
    driver = drive(repo(fields | {"include/y/z.h": "struct node {\n};\n", "x/y/z.c": "static int Node(void)\n{\n}\n"}))
    for _ in ("cold", "warm"):
        assert driver.paths("node", "symbols", policy=SearchPolicy(parse_bytes=40)) == [
            "include/y/z.h",
            "x/y/z.c",
            "f0.h",
            "f1.h",
            "f2.h",
            "f3.h",
        ]
        assert driver.picker.listing.chips == ["the likeliest files only"]
        driver.warm_up()


def test_a_file_past_the_limit_is_counted_if_it_may_define_the_name(repo, drive):
    padding = "\n" * MAX_PARSED_BYTES
    driver = drive(repo({"a.py": "name = 1", "big.py": f"name = 2{padding}", "use.py": f"x = name(){padding}"}))
    assert driver.paths("name", "symbols") == ["a.py"]
    assert list(driver.picker.listing.gaps.skipped) == ["big.py"]


def test_the_workers_end_with_the_project(root):
    with Driver(root, "bundled") as driver:
        driver.search("render", "symbols", origin="a.py")
        assert len(running("fff_tui.syntax.worker")) == 2
        driver.begin("QuerySet", "symbols")
        driver.until(lambda: driver.picker.phase is not Phase.SEARCHING)
    assert running("fff_tui.syntax.worker") == []


def test_a_script_gets_the_best_first(root):
    assert run(root, "--mode", "symbols", "--filter", "launch")[:2] == (
        0,
        "c/impl/api.c:1:5:int launch(void)\nc/api.h:1:5:int launch(void);\n",
    )
    assert run(root, "--filter", "db/query.py@get", "--limit", "1")[1] == "shop/db/query.py:7:9:    def get(self):\n"


def test_a_script_that_searches_text_parses_nothing(root):
    command = [sys.executable, "-v", "-m", "fff_tui", "--mode", "text", "--filter", "QuerySet"]
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    assert "'fff_tui.sources.lines'" in done.stderr
    assert "fff_tui.syntax.parsers" not in done.stderr


def test_a_lower_case_attribute_macro_hides_no_function(repo):
    code = "static void printflike(1, 2)\nlog_it(const char *format, ...)\n{\n}\n\nvoid\nafter(int a)\n{\n}\n"
    printed = run(repo({"a.c": code}), "--mode", "symbols", "--filter", "a.c@")[1]
    assert [line.split(":")[1] for line in printed.splitlines()] == ["2", "7"]


def test_a_name_can_be_written_as_in_code(driver):
    for text in ("class QuerySet", "class QuerySet(Base):", "db.QuerySet", "shop.db.query.QuerySet", "QuerySet()"):
        assert places(driver.search(text, "symbols"))[0] == "shop/db/query.py:4", text
        assert driver.picker.listing.chips == []
    for text in ("async def get_rows(", "self.get_rows", "query.QuerySet.get_rows"):
        assert places(driver.search(text, "symbols")) == ["shop/db/query.py:10"], text
    assert driver.paths("tools.render", "symbols") == ["shop/db/tools.py"]
    assert driver.paths("def save", "symbols") == driver.paths("save", "symbols")
    assert names(driver.search("thing.get_rows", "symbols")) == ["get_rows"]
    assert driver.picker.listing.chips == ["none in thing"]
    assert names(driver.search("QuerySet.get_rwos", "symbols")) == ["get_rows"]


def test_a_keyword_prefers_its_kind(repo, drive):
    driver = drive(repo({"a.py": "def page(): ...", "b.py": "class Page: ..."}))
    assert [driver.paths(text, "symbols")[0] for text in ("page", "class page")] == ["a.py", "b.py"]


LOCALS = {
    "a.py": 'def f(klass, b: dict[str, Other]):\n    """\n    val = 1\n    """\n    val = g(size=1)\n'
    "    return klass, val, Other, size, inner, flag\n    g().flag\n    query_set.get()\n",
    "a.go": "package a\nfunc (c *Other) F(n int) {\n\tv, err := g()\n\th(c, n, err, Other)\n}\n",
    "A.java": "class A {\n void f(Other o) {\n  int n = 1;\n  g(o, n, Other, flag);\n }\n}\n",
    "b.py": "class Other:\n    klass = val = 1\n    flag = 1\n    def get(self):\n        def inner(): ...\n",
    "z/q.py": "class QuerySet:\n    def get(self): ...\n",
    "conf.yaml": "inner: 1\n",
}


def test_following_keeps_to_what_a_name_can_reach(repo, drive):
    driver = drive(repo(LOCALS))
    for origin, line, expected in (
        ("a.py", 6, {"klass": ["a.py:1"], "val": ["a.py:5"], "Other": ["b.py:1"], "size": [], "flag": []}),
        ("a.py", 7, {"flag": ["b.py:3"]}),
        ("a.py", 8, {"query_set.get": ["z/q.py:2", "b.py:4"]}),
        ("a.go", 4, {"c": ["a.go:2"], "n": ["a.go:2"], "err": ["a.go:3"], "Other": ["b.py:1"]}),
        ("A.java", 4, {"o": ["A.java:2"], "n": ["A.java:3"], "Other": ["b.py:1"], "flag": ["b.py:3"]}),
        ("a.py", 6, {"inner": []}),
    ):
        assert {name: places(driver.search(name, "symbols", origin=origin, line=line)) for name in expected} == expected
    assert driver.picker.results.reading.startswith("no definition")  # although a YAML file holds it


def test_a_git_filter_alone_lists_what_changed(repo, drive):
    root = repo({"a.py": "def z():\n    pass\n\n\ndef kept():\n    pass\n", "b.py": "def other(): ...\n"})
    write(root, {"a.py": "def z():\n    return 1\n\n\ndef kept():\n    pass\n\n\ndef added(): ...\n"})
    driver = drive(root)
    assert names(driver.search("git:modified ", "symbols")) == ["z", "kept", "added"]
    assert names(driver.search("git:hunks", "symbols")) == ["z", "added"]


def test_a_slow_file_waits_for_the_others(repo, drive):
    driver = drive(repo({"a.js": "function needle(){" + "(" * 200_000, "b.js": "function needle() {}"}))
    assert "b.js" in [row.path for row in driver.first_rows("needle", "symbols")]
    assert not driver.picker.listing.gaps.skipped


def test_a_list_with_skipped_files_does_not_deny_a_definition(repo, drive):
    driver = drive(repo({"big.py": "name = 2" + "\n" * MAX_PARSED_BYTES}))
    assert driver.search("name", "symbols") == []
    assert driver.picker.results.reading.startswith("no answer from 1 skipped file")


def test_in_smart_a_file_of_the_name_leads_a_member(repo, drive):
    driver = drive(repo({"a.py": "class A:\n    def pager(self): ...\n", "x/pager.py": "class Pager: ...\n"}))
    assert driver.paths("pager", "smart")[0] == "x/pager.py"
    assert driver.picker.listing.selected is None


def test_a_skipped_file_is_reported_for_a_qualified_name(repo):
    root = repo({"big.py": "class Foo:\n    def run(self): ...\n" + "# filler\n" * 300_000})
    code, _, errors = run(root, "--mode", "symbols", "--filter", "Foo.run")
    assert (code, "big.py" in errors) == (2, True)


def test_uses_come_back_and_whole_words_can_be_turned_off(repo, drive):
    driver = drive(repo({"a.py": "# save it\nsave()\nsaved = 1\n"}))
    driver.call(lambda: driver.navigation.uses(NameInFile("save", "a.py", 2)))
    assert [row.line for row in driver.to_the_end()] == [0, 2, 0]
    driver.call(lambda: driver.navigation.outline("a.py", 1))
    driver.to_the_end()
    driver.call(driver.navigation.back)
    assert ([row.line for row in driver.to_the_end()], driver.picker.row.line) == ([0, 2, 0], 2)
    driver.call(driver.query.toggle_word)
    assert [row.line for row in driver.to_the_end()] == [1, 2, 3]


def test_a_script_gets_the_top_row_of_a_very_common_name_before_the_rest_is_parsed(repo, drive, monkeypatch):
    monkeypatch.setattr(symbols, "SLOW_NAME_FILES", 25)
    users = {f"user{number}.c": "struct driver d = {\n\t.probe = f,\n};\n" for number in range(30)}
    driver = drive(repo(users | {"probe.c": "int probe(void)\n{\n}\n", "z.h": "int probe(void);\n"}))
    monkeypatch.setattr(symbols.SymbolSearch, "_parse_rest", lambda *_: asyncio.Future())

    async def first_row():
        context = SearchContext(driver.project, request_for("probe", "symbols", policy=EVERY_MATCH))
        async with aclosing(settled_rows(await begin_on_all_files(context), takes_likely_top=True)) as stream:
            return (await anext(stream))[0]

    assert driver.run(first_row()).path == "probe.c"
