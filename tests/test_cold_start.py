"""Before a server is warm, Git proposes the files. No result may differ."""

import asyncio
import os
import string
import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.engine import engine, file_check, git_grep, grep_process
from fff_tui.engine.status import State
from fff_tui.repo import disk
from fff_tui.repo.git import split_at_nul
from tests.conftest import needs, run
from tests.support.driving import Driver
from tests.support.faulty_server import make_faulty_server, starts
from tests.support.oracle import ripgrep
from tests.support.repos import git, stand_in_for_git, write
from tests.test_content import AWKWARD, LITERALS, REGEXES

NO_SERVER = "/nonexistent/fff-mcp"


@pytest.fixture
def cold(cleanup):
    return lambda root: cleanup.enter_context(Driver(root, NO_SERVER))


@pytest.fixture
def greps(monkeypatch):
    """The literals that Git was asked for."""
    asked = []

    def start_grep(top, literals, **options):
        asked.append(literals)
        return grep_process.start_grep(top, literals, **options)

    monkeypatch.setattr(engine, "start_grep", start_grep)
    return asked


@needs("rg")
def test_awkward_queries_find_what_ripgrep_finds(cold, repo):
    root = repo(AWKWARD)
    for setting, value in {"grep.patternType": "perl", "color.ui": "always", "grep.column": "true"}.items():
        git(root, "config", setting, value)
    driver = cold(root)
    for text in LITERALS:
        assert driver.lines(text) == ripgrep(root, [text], "-F"), text
    for pattern in REGEXES:
        assert driver.lines(pattern, "regex") == ripgrep(root, [pattern]), pattern


def proposed_by_git(root, literals, *, ignores_case):
    grep = grep_process.start_grep(root, tuple(literals), ignores_case=ignores_case)
    return set(split_at_nul(b"".join(grep.process.blocking_chunks())))


@pytest.mark.parametrize("ignores_case", [False, True])
def test_no_sign_in_a_literal_means_anything_to_git(repo, ignores_case):
    pairs = [*product(string.punctuation + " ", string.punctuation), *product("\\", string.ascii_letters + "019")]
    texts = {str(number): f"{a}{b}_{number}_{a}{b}z" for number, (a, b) in enumerate(pairs)}
    assert proposed_by_git(repo(texts | {"hay": "_1_z"}), texts.values(), ignores_case=ignores_case) == set(texts)


def test_a_lookalike_counts_at_any_place_in_a_literal(repo):
    for word in ("skiSKs", "askew", "ks", "k"):
        spellings = product(*(letter + {"s": "\u017f", "k": "\u212a"}.get(letter.lower(), "") for letter in word))
        files = {str(number): f"a {''.join(letters)}\n" for number, letters in enumerate(spellings)}
        root = repo(files | {"hay": "hay\n"}, name=word)
        assert proposed_by_git(root, [word], ignores_case=True) == set(files)


@pytest.mark.parametrize("server", ["bundled", NO_SERVER])
def test_a_git_without_pcre_loses_no_line(repo, tmp_path, server):
    refusal = 'case "$*" in *--perl-regexp*) echo "fatal: not compiled with USE_LIBPCRE" >&2; exit 128; esac'
    environment = os.environ | {"PATH": stand_in_for_git(tmp_path / "bin", refusal), "FFF_TUI_SERVER": server}
    root = repo({"a.txt": "needle\n", "b.txt": "hay\n"})
    assert run(root, "--mode", "text", "--filter", "needle", env=environment)[:2] == (0, "a.txt:1:1:needle\n")


def test_git_grep_keeps_its_heap_as_far_as_the_user_allows(project, tmp_path):
    recording = f'case "$*" in *" grep "*) env > "{tmp_path}/variables"; esac'
    environment = os.environ | {"PATH": stand_in_for_git(tmp_path / "bin", recording), "MALLOC_TRIM_THRESHOLD_": "4096"}
    run(project, "--mode", "text", "--filter", "fetch", env=environment)
    wanted = grep_process.KEPT_HEAP | {"MALLOC_TRIM_THRESHOLD_": "4096"}
    assert {f"{name}={value}" for name, value in wanted.items()} <= set((tmp_path / "variables").read_text().split())


def test_files_that_git_grep_cannot_see_are_found(cold, repo):
    line = "a needle\n"
    tracked = {"le.txt": line.encode("utf-16"), "be.txt": b"\xfe\xff" + line.encode("utf-16-be"), "new\nline": line}
    root = repo(tracked | {"assumed": "", "said.bin": line, ".gitattributes": "*.bin binary\n", "link": ""})
    git(root, "update-index", "--assume-unchanged", "assumed")
    git(root, "submodule", "add", repo({"inner": line}, name="library"), "sub")
    repo({"deep": line}, name="repo/nested")
    write(root, {".gitignore": "gen/\n", ".ignore": "!gen/\n"})
    write(root, dict.fromkeys(["assumed", "untracked", "gen/revived", "sub/new"], line))
    expected = sorted(
        [*tracked, "assumed", "said.bin", "sub/inner", "sub/new", "nested/deep", "untracked", "gen/revived"]
    )
    assert sorted(cold(root).paths("needle", "text")) == expected
    printed = run(root, "--mode", "text", "--output", "files", "--print0", "--filter", "needle")[1]
    assert printed.split("\0")[:-1] == expected


def test_a_longer_literal_uses_the_files_of_the_shorter_and_what_changed_since(cold, repo, greps):
    root = repo({"a.txt": "needles\n", "b.txt": "Needle\n", "c.txt": "hay\n"})
    driver = cold(root)
    assert driver.paths("need", "text") == ["a.txt", "b.txt"]
    write(root, {"c.txt": "needles\n"})
    driver.call(driver.picker.look_for_changes)
    driver.until(lambda: len(driver.rows) == 3)
    assert sorted(driver.paths("needles", "text")) == ["a.txt", "c.txt"]
    assert driver.paths("Needle", "text") == ["b.txt"]
    assert greps == [("need",)]
    assert driver.paths("Nee", "text") == ["b.txt"]
    assert len(driver.paths("nee", "text")) == 3
    assert greps == [("need",), ("Nee",), ("nee",)]


def test_a_server_takes_over_in_the_middle_of_a_list(drive, repo, monkeypatch):
    names = sorted(f"f{number}.txt" for number in range(300))

    async def stall_halfway(self, grep, prefix):
        self._paths += names[:150]
        await asyncio.Future()

    monkeypatch.setattr(git_grep.GrepPass, "_collect", stall_halfway)
    monkeypatch.setattr(engine, "PATIENCE_WITH_GIT_SECONDS", 0)
    driver = drive(repo(dict.fromkeys(names, "needle\n")))
    assert sorted(driver.paths("needle", "text")) == names


def test_git_takes_over_from_a_server_for_common_text(drive, repo, monkeypatch, greps):
    monkeypatch.setattr(engine, "COMMON_TEXT_FILES", 20)
    names = sorted(f"f{number}.txt" for number in range(300))
    driver = drive(repo(dict.fromkeys(names, "needle\n") | {"rare": "zebra\n"}))
    driver.warm_up()
    assert (driver.paths("zebra", "text"), greps) == (["rare"], [])
    assert (sorted(driver.paths("needle", "text", page_size=10)), greps) == (names, [("needle",)])


def test_the_screen_starts_its_server_after_the_first_search(drive, project):
    driver = drive(project)
    driver.search("TODO", "text")
    assert driver.session.status.state is State.IDLE
    driver.until(lambda: driver.engine.is_warm)


def test_a_script_starts_a_server_only_if_it_names_one(project, tmp_path):
    program = make_faulty_server(tmp_path / "counted")
    flags, environment = ("--mode", "text", "--filter", "fetch"), os.environ | {"FFF_TUI_SERVER": program}
    without = run(project, *flags, env=environment)
    assert starts(program) == []
    assert run(project, "--server", program, *flags) == without
    assert len(starts(program)) == 1


def test_a_file_too_large_for_the_engine_is_read_only_if_it_may_match(drive, repo, monkeypatch):
    root = repo({"big.log": "filler line\n" * 1_000_000 + "Needle_42\n", "a.txt": "zebra\n"})
    driver, read, real = drive(root), [], disk.text_blocks
    driver.warm_up()
    monkeypatch.setattr(
        disk, "text_blocks", lambda file, limit: read.append(os.path.basename(file)) or real(file, limit)
    )

    async def until_it_is_spared():
        while True:
            read.clear()
            driver.picker.search(driver.picker.request)
            await driver.picker.until(lambda: driver.picker.is_loaded)
            if "big.log" not in read:
                return

    driver.search("zebra", "text")
    driver.run(until_it_is_spared())
    assert driver.paths("edle_4", "text") == ["big.log"]
    with (root / "big.log").open("a") as log:
        log.write("zebra\n")
    assert sorted(driver.paths("zebra", "text")) == ["a.txt", "big.log"]


@needs("rg")
def test_large_files_that_the_server_is_spared_lose_no_line(drive, repo):
    def large(megabytes, last_line):
        return "filler line\n" * int(megabytes * 90_000) + f"{last_line}\n"

    files = {"a.txt": large(0.6, "Walrus_tusk 0xbeef"), "b.txt": large(1.5, "otter"), "c.txt": large(3, "-> heron")}
    root = repo(files | {"small.txt": "zebra otter\n", "blob": b"\0otter" * 900_000})
    driver = drive(root)

    def check():
        driver.warm_up()
        adapter, missed = driver.run(driver.engine.adapter()), driver.engine._missed_files
        if adapter.child.server.is_bundled:
            driver.until(lambda: missed.largest_to_read(["nowhere"], adapter) == file_check.LARGE_BYTES)
        for text in ("zebra", "rus_tu", "Walrus", "0xbeef", "otter", "->", "> her", "gecko", "ibis"):
            assert driver.lines(text) == ripgrep(root, [text], "-F"), text
        for pattern in ("zebra|heron", r"w\w+_tusk", "[g-i][a-f][p-s][n-p]"):
            assert driver.lines(pattern, "regex") == ripgrep(root, [pattern]), pattern

    def save(files):
        write(root, files)
        driver.run(driver.workspace.refresh())

    check()
    save({"small.txt": large(2, "zebra gecko"), "c.txt": large(3, "-> gecko"), "new.txt": large(4, "zebra")})
    check()
    driver.run(driver.session.stop())
    save({"b.txt": large(5, "ibis"), "a.txt": "ibis\n"})
    check()
    driver.run(driver.session.stop())
    driver.engine.note_changes = lambda paths: None  # as when a clean filter hides the edit from Git
    save({"a.txt": large(6, "gecko")})
    check()


def test_only_a_binary_file_is_known_to_have_no_words(tmp_path):
    (tmp_path / "binary").write_bytes(b"word\0")
    vocabularies = [file_check.vocabulary(str(tmp_path / name)) for name in ("binary", "moved away", "")]
    assert vocabularies == [" ", None, None]


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.text("abGZ0x_ .", min_size=1, max_size=30), st.data())
def test_a_files_vocabulary_never_rules_out_text_that_it_holds(tmp_path_factory, content, data):
    (file := tmp_path_factory.getbasetemp() / "vocabulary").write_text(content)
    start = data.draw(st.integers(0, len(content) - 1))
    literal = content[start : data.draw(st.integers(start + 1, len(content)))]
    assert all(
        word.decode() in file_check.vocabulary(str(file)) for word in file_check.needed_words(literal.swapcase())
    )


@pytest.mark.parametrize("text", ["needle", "Needle", "return some needle", "long_" * 20])
def test_a_search_that_was_begun_before_the_imports_is_the_one_used(repo, text):
    root = repo({"a.txt": f"{text}\n", "b.txt": "hay\n"})
    trace = (
        "from fff_tui.engine import engine",
        "engine.start_grep = None",
        "from fff_tui.__main__ import main",
        "main()",
    )
    script = [sys.executable, "-P", "-c", "\n".join(trace), "--mode", "text", "--filter", text]
    assert subprocess.run(script, cwd=root, capture_output=True, text=True).stdout == f"a.txt:1:1:{text}\n"


def test_a_script_starts_git_before_the_slow_imports(project):
    trace = (
        "import sys",
        "from fff_tui.repo import lister",
        "lister.HEAD_START_SECONDS = 30",
        "slow = {'asyncio', 'dataclasses', 'platformdirs', 'tempfile', 'wcmatch', 'fff_tui.config.settings'}",
        "is_status = lambda event, details: event == 'subprocess.Popen' and 'status' in details[1]",
        "sys.addaudithook(lambda *call: is_status(*call) and print(slow & set(sys.modules), file=sys.stderr))",
        "from fff_tui.__main__ import main",
        "main()",
    )
    script = [sys.executable, "-P", "-c", "\n".join(trace), "--filter", ""]
    assert subprocess.run(script, cwd=project, capture_output=True, text=True, check=True).stderr == "set()\n"


def test_a_regex_loads_only_a_part_of_pydantic_and_the_rest_can_follow():
    steps = (
        "import sys",
        "from fff_tui.match.regex import compile_test",
        "print(compile_test('a+b')('aab'), 'pydantic_core' in sys.modules)",
        "from mcp import types",
        "print(types.TextContent(type='text', text='x').text, compile_test('a+b')('b'))",
    )
    assert subprocess.check_output([sys.executable, "-c", "\n".join(steps)], text=True) == "True False\nx False\n"


def test_a_new_query_ends_the_search_for_suggestions_at_once(drive, repo, monkeypatch):
    stalled, collect = [], git_grep.GrepPass._collect

    async def stall(self, grep, prefix):
        stalled.append(grep.process)
        await asyncio.Future()

    driver = drive(repo({"a.txt": "needle\n", "b.txt": "zebra\n"}))
    driver.warm_up()
    monkeypatch.setattr(git_grep.GrepPass, "_collect", stall)
    driver.begin("needel", "text")
    driver.until(lambda: stalled)
    monkeypatch.setattr(git_grep.GrepPass, "_collect", collect)

    def ask_for_another():
        driver.picker.search(driver.picker.request._replace(text="zebra"))
        assert stalled[0]._is_cancelled

    driver.call(ask_for_another)
    assert [row.path for row in driver.to_the_end()] == ["b.txt"]
    driver.begin("needel", "text")
    driver.until(lambda: [row.path for row in driver.picker.results.rows] == ["a.txt"])
