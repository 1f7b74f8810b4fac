"""The order of a list of lines, and what an empty list offers instead."""

import pytest

from fff_tui.model.answer import advise
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.rows import MatchRow
from tests.conftest import run
from tests.support.repos import write

SHOP = {
    "django/db/models/query.py": "import os\n"
    + "\n" * 631
    + "def get_queryset(self):\n    return os.path.join(args[0])\n",
    "django/db/models/sql/query.py": "def get(self):\n    return len(self) + self.name\n",
    "src/app.py": "def run():\n    open(name)\n",
    "tests/test_app.py": "class TestA:\n    def test_a(self): ...\n    def test_b(self): get()\n",
    "docs/get.md": "def open\n",
}


def files_of(rows):
    return list(dict.fromkeys(row.path for row in rows))


def test_files_come_in_order_of_use(drive, repo, monkeypatch):
    order = [
        "near/a.py", "z/changed.py", "z/picked.py", "z/page.py", "z/whole.py", "tests/test_a.py", "docs/a.md",
        "a/part.py", "a/tests/test_part.py", "a/declared_vendored.py", "vendor/a.js", "a/bundle.js", "a/declared.py",
        "a/marked.py", "package-lock.json",
    ]  # fmt: skip
    files = {name: "pages\n" if "part" in name else "a page\n" for name in order} | {
        "a/bundle.js": "a page " + "x;" * 1000,
        "a/marked.py": "# @generated\na page\n",
        ".gitattributes": "declared.py linguist-generated\ndeclared_v*.py linguist-vendored=true\n",
    }
    root = repo(files)
    write(root, {"z/changed.py": "a page!\n"})
    monkeypatch.chdir(root / "near")
    for server_only in (True, False):
        driver = drive(root, server_only=server_only)
        driver.picker.frecency = {"z/picked.py": 1.0}
        for page_size in (1, 200):
            assert files_of(driver.search("page", "text", page_size=page_size)) == order


def test_an_attribute_can_clear_a_guess(drive, repo):
    root = repo({"vendor/ours.py": "x\n", "tests/test_a.py": "x\n", ".gitattributes": "vendor/** -linguist-vendored"})
    assert drive(root).paths("x", "text", word=True) == ["vendor/ours.py", "tests/test_a.py"]


def test_totals_are_exact_before_the_rows_are_loaded(drive, repo):
    driver = drive(repo({f"f{n}.txt": "needle\n" * 30 for n in range(100)}))
    driver.begin("needle", "text")
    driver.until(lambda: driver.picker.is_loaded)
    results = driver.picker.results
    assert (results.total, results.listing.file_count, results.listing.line_counts["f7.txt"]) == (3000, 100, 30)
    assert len(results) < 1000


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("*.py !migrations/ def run", ["src/app.py"]),
        ("db/models/ get", ["django/db/models/sql/query.py", "django/db/models/query.py"]),
        ("!db/models/ *.py get", ["tests/test_app.py"]),
        ("models/sql/*.py get", ["django/db/models/sql/query.py"]),
    ],
)
def test_folders_are_filters(drive, repo, typed, expected):
    assert files_of(drive(repo(SHOP)).search(typed, "text")) == expected


@pytest.mark.parametrize(
    ("mode", "typed", "label", "places"),
    [
        ("text", "get_queryset *.py", "read as *.py get_queryset", [("django/db/models/query.py", 633)]),
        ("symbols", "get_queryset *.py", "read as *.py get_queryset", [("django/db/models/query.py", 633)]),
        ("text", "!test_* get(", "read as !**/test_* get(", [("django/db/models/sql/query.py", 1)]),
        ("text", "django/db get(", "read as django/db/ get(", [("django/db/models/sql/query.py", 1)]),
        ("text", "src/app.py def run", "read as **/src/app.py def run", [("src/app.py", 1)]),
        ("text", "def run():\n    open(name)\n}", "each pasted line", [("src/app.py", 1), ("src/app.py", 2)]),
        ("text", "src/app.py", "the file of that name", [("src/app.py", 0)]),
        ("text", "open(name) ", "without the outer spaces", [("src/app.py", 2)]),
        ("regex", "args[0]", "read as literal text", [("django/db/models/query.py", 634)]),
        ("text", 'File "/app/src/app.py", line 2, in run', "pasted places", [("src/app.py", 2)]),
        ("regex", "at run (/ci/src/app.py:2:3", "pasted places", [("src/app.py", 2)]),
    ],
)
def test_another_reading_is_shown_under_its_name_and_never_printed(drive, repo, mode, typed, label, places):
    root = repo(SHOP)
    driver = drive(root)
    assert driver.search(typed, mode) == []
    assert driver.picker.results.reading == label
    assert [(row.path, row.line) for row in driver.picker.results.rows] == places
    if "\n" not in typed and not typed.startswith("at "):
        code, output, message = run(root, "--mode", mode, "--filter", typed)
        assert (code, output, message.rstrip().endswith(label)) == (1, "", True)


def test_the_literal_comes_first_even_when_it_appears_later(drive, repo):
    root = repo(SHOP)
    driver = drive(root)
    driver.search("get_queryset *.py", "text")
    write(root, {"notes.txt": "rg get_queryset *.py\n"})
    driver.until(lambda: [row.path for row in driver.rows] == ["notes.txt"])


@pytest.mark.parametrize("typed", ["self.name", "os.path", "len(self)", "args[0]", "open(name"])
def test_smart_has_the_literals_lines(drive, repo, typed):
    driver = drive(repo(SHOP))
    literal = [row.key for row in driver.search(typed, "text")]
    assert [row.key for row in driver.search(typed, "smart") if isinstance(row, MatchRow)] == literal != []
    assert driver.picker.listing.total == len(driver.rows)


def test_a_traceback_gives_its_frames_in_order(drive, repo):
    frames = [("/app/src/app.py", 2), ("/usr/lib/python3.11/site-packages/x/query.py", 1), ("/app/src/app.py", 1)]
    trace = "Traceback:\n" + "".join(f'  File "{path}", line {line}, in f\n    {"x" * 1500}\n' for path, line in frames)
    driver = drive(repo(SHOP))
    for mode in ("files", "text", "smart"):
        driver.search(trace, mode)
        assert [((row.path, row.line), row.text) for row in driver.picker.results.rows] == [
            (("src/app.py", 2), "    open(name)"),
            (("src/app.py", 1), "def run():"),
        ]


def test_places_in_file_queries(drive, repo, monkeypatch):
    root = repo(SHOP)
    monkeypatch.chdir(root / "django/db/models/sql")
    driver = drive(root)
    assert driver.paths("query.py")[0] == driver.paths("query.py:2")[0] == "django/db/models/sql/query.py"
    assert driver.paths("query.py:633")[0] == "django/db/models/query.py"
    assert [(row.path, row.line) for row in driver.search("tests/test_app.py::TestA::test_b")] == [
        ("tests/test_app.py", 3)
    ]


def test_advice_is_given_only_where_it_helps(drive, repo):
    root = repo(SHOP | {".gitignore": "out/\n"})
    write(root, {"out/built.js": "zebra\n"})
    driver = drive(root)

    def advice(typed, mode):
        driver.search(typed, mode)
        context = SearchContext(driver.project, driver.picker.request)
        return [each.finding for each in driver.run(advise(context, driver.picker.listing))]

    assert advice("zebra", "text") == advice("built", "files") == ["An ignored file matches"]
    assert advice("giraffe", "text") == advice("*.py zebra", "text") == []
