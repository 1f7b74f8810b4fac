"""Content search on inputs that break other pickers, with ripgrep as the oracle."""

import asyncio
import os

import pytest

from fff_tui.engine.adapters import COMPARE_WORDS_AFTER_SECONDS
from fff_tui.engine.fff_query import engine_query
from fff_tui.engine.missed_files import MissedFiles
from fff_tui.model import results
from fff_tui.preview.loading import Subject, load_preview
from fff_tui.query.options import Case, Output
from fff_tui.repo.disk import BLOCK_BYTES
from fff_tui.sources import scan
from fff_tui.sources.rows import FileRow, MatchRow
from tests.conftest import needs
from tests.support.driving import StoppedClock
from tests.support.oracle import ripgrep
from tests.support.repos import commit, git, write

AWKWARD = {
    "a.c": "arr[0] = 1;\narr0\n}{\nif !ready\nif ready\n// TODO\na  b\na b\nprint('\\n')\nf(**kwargs)\n",
    "b.js": "get('/api/users')\nTODO\nreturn\tx\nreturn  x\ntrailing  \n\ndef f\n*.py x\nnaïve zq\n",
    "c.php": "use App\\Entity;\nthrow new \\Exception\\E;\n",
    "crlf.txt": "foo\r\nfoo bar\r\n\r\nend foo",
    "fr.txt": "École\nſtrange Kelvin\n",
    "latin1.txt": b"caf\xe9 au lait\n",
    "bom.txt": "\ufefffoo first\n",
    # The content index leaves out pairs of letters that few files have, so these give it something to get wrong.
    **{f"fill/{n}.txt": ("return zq naive x\n" if n % 3 == 0 else f"other {n}\n") for n in range(150)},
}
LITERALS = [
    "arr[0]", "}{", "if !ready", "// TODO", "a  b", "\\n", "**kwargs", "/api/users", "école", "École", "strange",
    "kelvin", " ", "trailing  ", "au lait", "!ready now", "*.py", "todo", "x" * 3000, "App\\Entity", "app\\entity",
    "n\\E;", "\\E", "s" * 4000,
]  # fmt: skip
REGEXES = [
    r"return\s+x", r"\s+$", "foo$", "^$", "^foo", "na(ï|i)ve zq", r"caf.", r"caf\W", r"[^a-z ]{3}", r"\bfoo\b",
    r"(?i)RETURN\tX", r"[[:upper:]]{4}", r"[a-z&&[^aeiou]]{4}", r"\p{Lu}c", r"a++", r"(?x) if \  ready ",
    r"r(.*x|q)$", r"(?P<n>re)turn[\t ]{2}x", r"\x{e9}cole", r"(?U)r.*r", r"\Wready|^\}",
]  # fmt: skip


@needs("rg")
def test_awkward_queries_find_what_ripgrep_finds(drive, repo):
    root = repo(AWKWARD)
    driver = drive(root)
    driver.warm_up()
    for text in LITERALS:
        assert driver.lines(text) == ripgrep(root, [text], "-F"), text
    for pattern in REGEXES:
        assert driver.lines(pattern, "regex") == ripgrep(root, [pattern]), pattern
    assert driver.lines("TODO def", "any") == ripgrep(root, ["TODO", "def"], "-F")
    assert driver.lines('"if !ready" don\'t }{', "any") == ripgrep(root, ["if !ready", "don't", "}{"], "-F")
    assert driver.lines("arr", word=True) == ripgrep(root, ["arr"], "-w") != ripgrep(root, ["arr"])
    assert driver.lines("todo", case=Case.SENSITIVE) == []
    assert driver.lines("ToDo", case=Case.IGNORE) == ripgrep(root, ["TODO"])


@pytest.fixture
def drive(drive):
    """The server answers, as it does from a user's second query on. tests/test_cold_start.py has the first."""

    def start(root, **options):
        driver = drive(root, **options)
        if not options:
            driver.warm_up()
        return driver

    return start


def test_whole_words_are_asked_of_the_server_too(drive, repo):
    driver = drive(repo({"part.c": "return 0;\n", "whole.c": "é rn 0;\n", "letter.c": "érn 0;\n"}))
    assert driver.paths("rn 0", "text", word=True) == ["whole.c"]
    query = engine_query(driver.picker.listing.matcher.pattern)
    page = driver.run(anext(driver.run(driver.engine.adapter()).matching_files(query, 10, (), 10**7, is_exact=True)))
    assert sorted(page) == ["letter.c", "whole.c"]


def test_every_line_comes_once_across_pages(drive, repo):
    driver = drive(repo({"many.txt": "TODO\n" * 14} | {f"one/{n}.txt": "TODO\n" for n in range(200)}))
    rows = driver.search("TODO", "text", page_size=20)
    assert len(rows) == len({row.key for row in rows}) == 214


def test_later_pages_load_only_as_the_selection_nears_the_end_and_go_below(drive, repo):
    driver = drive(repo({f"{n}.txt": "needle\n" for n in range(1000)}))
    driver.first_rows("needle", "text", page_size=100)
    driver.until(lambda: driver.picker.is_loaded)
    first = list(driver.rows)
    assert len(first) < 300
    assert (driver.picker.results.total, driver.picker.results.done) == (1000, False)
    driver.call(lambda: driver.picker.select(len(first) - 1))
    driver.until(lambda: len(driver.rows) > len(first))
    assert driver.rows[: len(first)] == first


def test_files_that_the_engine_cannot_see_are_found(drive, repo):
    line = "a needle é\n"
    hidden = {
        "utf16le.txt": line.encode("utf-16"),
        "utf16be.txt": b"\xfe\xff" + line.encode("utf-16-be"),
        "bom.txt": line.encode("utf-8-sig"),
        "crlf.txt": line.replace("\n", "\r\n"),
        "unended.txt": line.strip(),
        "x.db": line,
        "big.log": line + "filler line\n" * 1_000_000,
        os.fsdecode(b"caf\xe9.txt"): line,
        "new\nline.txt": line,
        "build/tracked.txt": line,
    }
    root = repo(hidden | {"binary.txt": line + "x\n" * 100_000 + "\0"})
    write(root, {".gitignore": "build/\n*.gen\n", "build/untracked.txt": line})
    git(root, "submodule", "add", repo({"inner.gen": line}, name="library"), "sub")
    repo({"deep.gen": line}, name="repo/nested")
    driver = drive(root)
    driver.warm_up()
    expected = sorted([*hidden, "sub/inner.gen", "nested/deep.gen"])
    assert driver.lines("needle") == [(path, 1, 3, "a needle é") for path in expected]


def test_the_first_rows_do_not_wait_for_the_files_that_the_engine_cannot_see(drive, repo, monkeypatch):
    gate, real = asyncio.Event(), MissedFiles.examine

    async def held_back(*arguments):
        await gate.wait()
        return await real(*arguments)

    monkeypatch.setattr(MissedFiles, "examine", held_back)
    driver = drive(repo({"a.db": "needle\n", "z.txt": "needle\n"}), server_only=True)
    assert [row.path for row in driver.first_rows("needle", "text")] == ["z.txt"]
    driver.call(lambda: (driver.picker.select(0), gate.set()))
    assert [row.path for row in driver.to_the_end()] == ["z.txt", "a.db"]


def test_excluded_files_and_links_out_of_the_root_are_never_searched(drive, repo, home, tmp_path):
    write(home, {".config/git/ignore": "*.secret\n", "outside/key.txt": "needle\n"})
    root = repo({"plain.txt": "needle\n", ".ignore": "vendor/\n", "vendor/lib.txt": "needle\n"})
    write(root, {".git/info/exclude": "private\n", "private": "needle\n", "a.secret": "needle\n"})
    (root / "link").symlink_to(home / "outside/key.txt")
    (root / "folder").symlink_to(home / "outside")
    driver = drive(root)
    driver.warm_up()
    assert driver.paths("needle", "text") == ["plain.txt"]
    (root / "late").symlink_to(home / "outside/key.txt")
    driver.until(lambda: "late" in driver.workspace.latest.files.members)
    assert driver.paths("needle", "text") == ["plain.txt"]
    assert driver.paths("needle", "text", no_ignore=True) == ["plain.txt", "a.secret", "private", "vendor/lib.txt"]


@pytest.mark.parametrize(
    ("typed", "options", "expected"),
    [
        ("*.rs TODO", {}, []),
        ("*.py !tests/ def main", {}, ["src/models/profile.py"]),
        ("*.{md,js} TODO", {}, ["README.md", "web/app.js"]),
        ("*.md *.js TODO", {}, ["README.md", "web/app.js"]),
        ("*.js src/ TODO", {}, []),
        ("models/ def", {}, ["src/models/profile.py"]),
        ("src/*.py def", {}, ["src/profile_controller.py"]),
        ("**/test_* def", {}, ["tests/test_profile.py"]),
        ("git:modified def", {}, ["src/models/profile.py", "tests/test_profile.py"]),
        ("git:staged def", {}, ["tests/test_profile.py"]),
        ("git:untracked def", {}, ["new.py"]),
        ("!git:modified !git:untracked def", {}, ["src/profile_controller.py"]),
        ("*.py x", {"verbatim": True}, ["new.py"]),
        ("\\*.py x", {}, ["new.py"]),
        ("TODO", {"globs": ("*.md", "web/"), "excludes": ("*.js",)}, ["README.md"]),
        ("*.js TODO", {"globs": ("*.md",)}, []),
        ("def", {"folder": "src/models"}, ["src/models/profile.py"]),
    ],
)
def test_filters(drive, project, typed, options, expected):
    write(project, {"src/models/profile.py": "def main(): 1\n", "tests/test_profile.py": "def main(): 2\n"})
    write(project, {"new.py": "def new(): '*.py x'\n"})
    git(project, "add", "tests")
    assert sorted(drive(project).paths(typed, "text", **options)) == expected


def test_a_filter_may_let_many_files_through(drive, repo):
    files = {f"{n}.{kind}": "needle\n" * (n % 100 == 0) for n in range(600) for kind in ("c", "h")}
    driver = drive(repo(files))
    assert sorted(driver.paths("*.c needle", "text")) == [f"{n}.c" for n in range(0, 600, 100)]


def test_context_and_other_outputs(drive, repo):
    lines, seam = ["x"] * 70_000, BLOCK_BYTES // 2
    lines[0] = lines[3] = lines[seam - 1] = "hit"
    driver = drive(repo({"a.txt": "\n".join(lines)}))
    rows = driver.search("hit", "text", context=2)
    assert [row.line for row in rows] == [1, 2, 3, 4, 5, 6, *range(seam - 2, seam + 3)]
    assert [row.line for row in rows if isinstance(row, MatchRow)] == [1, 4, seam]
    assert len(driver.picker.results) == 3
    assert [(type(row), row.matches) for row in driver.search("hit", "text", output=Output.COUNT)] == [(FileRow, 3)]
    assert [(row.line, row.matches) for row in driver.search("hit", "text", output=Output.FILES)] == [(1, 0)]


def test_a_catastrophic_regex_takes_linear_time(drive, repo):
    driver = drive(repo({"a.txt": "a" * 50 + "!\n" + "x" * 50 + "!\nbaa\n"}))
    assert [row.line for row in driver.search("(a+)+$", "regex")] == [3]
    assert driver.search(r"^(x|xx|\w)+$y", "regex") == []


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("foo(", "unclosed group"), ("(?<=a)b", "look-around"), (r"a\nb", "one line"), ("x" * 5000, "limit is 4,096")],
)
def test_a_bad_query_names_its_fault_and_keeps_the_last_rows(drive, project, typed, cause):
    driver = drive(project)
    rows = driver.search("TODO", "regex")
    assert driver.first_rows(typed, "regex") == rows
    assert cause in driver.picker.problem
    assert driver.picker.chosen == []


@pytest.mark.parametrize(("pattern", "is_hint"), [(".*", True), ("^", True), ("x?", True), ("^$", False), (".", False)])
def test_a_pattern_that_matches_every_line_gets_a_hint(drive, project, pattern, is_hint):
    driver = drive(project)
    assert bool(driver.search(pattern, "regex")) != is_hint
    assert ("every line" in driver.picker.listing.prompt) == is_hint


def test_fuzzy_finds_words_with_typos(drive, project):
    driver = drive(project)
    for typed in ("ProfileControler", "porfilecontorller", "fecth", "retrun todo"):
        (row,) = driver.search(typed, "fuzzy")
        assert row.is_approximate
        assert row.text[row.start : row.end] in ("ProfileController", "fetch", "return")


def test_suggestions_come_only_when_nothing_is_exact(drive, project):
    driver = drive(project)
    assert driver.search("ProfileControler", "text") == []
    driver.until(lambda: driver.picker.results.reading)
    assert [row.text for row in driver.picker.results.rows] == ["class ProfileController:"]
    assert len(driver.search("Profile", "text")) == 1
    assert not driver.picker.results.reading


def test_smart_mode(drive, project):
    driver = drive(project)

    def kinds(typed):
        return [(type(row), row.path) for row in driver.search(typed, "smart")]

    assert kinds("app.js") == kinds("*.js") == kinds("web/app") == [(FileRow, "web/app.js")]
    assert kinds("TODO p.rt") == kinds("fetch('") == kinds("fet+ch") == [(MatchRow, "web/app.js")]
    assert kinds("*.{js,css}") == kinds("web/") == [(FileRow, "web/app.js")]
    assert kinds("^fetch..'?.api") == kinds("(get|fetch)...api") == [(MatchRow, "web/app.js")]
    assert driver.paths("controller", "smart", output=Output.FILES) == ["src/profile_controller.py"]
    assert [row.matches for row in driver.search("controller", "smart", output=Output.COUNT)] == [1]
    assert kinds("controller") == [(kind, "src/profile_controller.py") for kind in (FileRow, MatchRow)]


def test_a_second_query_narrows_the_rows(drive, project):
    driver = drive(project)
    assert driver.paths("TODO", "text", narrow="port") == ["web/app.js"]
    assert driver.paths("TODO", "text", narrow="contorller") == ["src/profile_controller.py"]
    assert sorted(driver.paths("TODO", "text", narrow="!port")) == ["README.md", "src/profile_controller.py"]
    assert driver.paths("TODO", "text", narrow="^todo") == ["README.md"]
    assert driver.paths("TODO", "text", narrow="todo$") == ["src/profile_controller.py"]
    assert driver.paths("profile", narrow="test") == ["tests/test_profile.py"]
    assert driver.paths("TODO", "text", narrow="!*.md !web/") == ["src/profile_controller.py"]
    assert driver.paths("*.js *.md TODO", "text", narrow="*.{py,md} todo") == ["README.md"]


def test_limits_are_reported(drive, repo, monkeypatch):
    monkeypatch.setattr(scan, "MAX_SEARCH_BYTES", 1000)
    monkeypatch.setattr(results, "MAX_ROWS", 10)
    driver = drive(repo({"big.txt": "needle\n" * 200, "small.txt": "needle\n" + "x\n" * 20}))
    assert driver.paths("needle", "text") == ["small.txt"]
    assert driver.picker.listing.gaps.skipped == {"big.txt": "Too large: 1.4 KiB, over the limit of 1000 B"}
    driver.begin("x", "text")
    assert len(driver.to_the_end()) == 10
    assert "limit of 10 rows" in driver.picker.results.shortfall


def test_a_huge_line_is_skipped_only_if_it_matches_and_is_not_ascii(drive, repo, monkeypatch):
    monkeypatch.setattr(scan, "MAX_WIDE_LINE_BYTES", 1024)
    driver = drive(repo({"ascii": "x" * 2000 + "needle", "wide": "😀" * 500 + "needle", "other": "😀" * 500}))
    assert driver.paths("needle", "text") == ["ascii"]
    assert driver.picker.listing.gaps.skipped == {"wide": "It matches in a line of over 1 KiB that is not ASCII"}


def test_searching_writes_nothing_in_the_repository(drive, project):
    commit(project)
    (project / "README.md").touch()  # now Git would like to refresh its index

    def state():
        return {path: path.lstat().st_ctime_ns for path in [project, *project.rglob("*")]}

    before, driver = state(), drive(project)
    driver.warm_up()
    driver.search("git:modified TODO", "text")
    driver.search("TODO", "text")
    load_preview(Subject(project, "README.md", ".M", as_diff=True))
    assert state() == before


def test_the_rare_word_that_spares_the_official_server_its_suggestions_is_never_a_match(repo, drive):
    word = "MAXIMUM_CONNECTION_POOL_SIZE"
    root = repo({"rare.py": f"{word} = walrus\n", **{f"twin{number}.py": word.lower() for number in range(3)}})
    driver = drive(root)
    driver.warm_up()
    adapter = driver.run(driver.engine.adapter())
    driver.until(lambda: adapter.rare_word_files or adapter.child.server.is_bundled)
    assert driver.paths("walrus", "text") == driver.paths(word, "text") == ["rare.py"]
    assert driver.paths("penguin", "text") == []
    assert driver.paths("walrus penguin", "about") == ["rare.py"]
    assert driver.picker.listing.absent_words == ("penguin",)


def test_no_file_is_lost_when_another_rare_word_is_chosen(repo, drive):
    root = repo({"a.py": "THE_LONGEST_WORD_IN_THE_TREE = walrus\n", "b.py": "A_SOMEWHAT_SHORTER_ONE = walrus\n"})
    driver = drive(root, clock=(clock := StoppedClock()))
    driver.warm_up()
    adapter = driver.run(driver.engine.adapter())
    driver.until(lambda: adapter.rare_word_files == {"a.py"} or adapter.child.server.is_bundled)
    write(root, {"a.py": "walrus\n"})
    clock.time += COMPARE_WORDS_AFTER_SECONDS + 1
    driver.until(lambda: "b.py" in adapter.rare_word_files or adapter.child.server.is_bundled)
    assert sorted(driver.paths("walrus", "text")) == ["a.py", "b.py"]
    assert driver.paths("penguin", "text") == []
