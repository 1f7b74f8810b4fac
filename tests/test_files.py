"""Which files exist, and which of them a query finds first."""

import os
import shutil
import unicodedata
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.match import path_search
from fff_tui.match.path_search import Pass, PathIndex
from fff_tui.match.paths import FileMatcher, search_keys
from fff_tui.query.options import Case
from fff_tui.repo.lister import Lister
from tests.support.oracle import git_files
from tests.support.repos import commit, git, write

ODD_NAMES = [
    "app/[id]/page.tsx", "x[/oops]y", "a:12", "-x", "+3", "sp ace", "cursor: 1", "a git:modified", "new\nline",
    "esc\x1b[2Jape", os.fsdecode(b"caf\xe9"),
]  # fmt: skip
TREE = [
    "README.md", "docs/readme_old.txt", "cmd/main.go", "cmd/main_test.go", "kernel/sched/fair.c", "kernel/sched/core.c",
    "kernel/fairness.c", "net/core/sock.c", "net/ipv4/tcp_ipv4.c", "src/UserAccountService.java", "src/profile.py",
    "src/profile_controller.py", "xt_DSCP.c", "xt_dscp.c", unicodedata.normalize("NFD", "über.md"),
]  # fmt: skip
FIRST = {
    "Readme": "README.md",
    "main": "cmd/main.go",
    "schedfair": "kernel/sched/fair.c",
    "sched fair": "kernel/sched/fair.c",
    "sched/core": "kernel/sched/core.c",
    "fiar.c": "kernel/sched/fair.c",
    "tcpipv4": "net/ipv4/tcp_ipv4.c",
    "tcp ipv4": "net/ipv4/tcp_ipv4.c",
    "profle": "src/profile.py",
    "porfile_cont": "src/profile_controller.py",
    "uas": "src/UserAccountService.java",
    "usracctsvc": "src/UserAccountService.java",
    "xt_DSCP": "xt_DSCP.c",
    "xt_dscp": "xt_dscp.c",
    "über": TREE[-1],
    "./cmd/main.go": "cmd/main.go",
}


def test_the_intended_file_comes_first(drive, repo):
    root = repo(dict.fromkeys(TREE + ODD_NAMES, ""))
    driver = drive(root)
    for is_warm in (False, True):
        for typed, path in FIRST.items():
            assert driver.first_rows(typed)[0].path == path, (typed, is_warm)
        driver.warm_up()
    for name in ODD_NAMES:
        assert driver.paths(name, verbatim="git:" in name)[0] == name
        assert driver.paths(f"{root}/{name}", verbatim="git:" in name)[0] == name


def test_locations(drive, repo):
    root = repo(dict.fromkeys([*TREE, "a:12", "a"], ""))
    driver = drive(root)
    for typed, place in {
        "main.go:80:13": ("cmd/main.go", 80, 13),
        "main.go:80:": ("cmd/main.go", 80, 1),
        "cmd/main.go:80:13:\tx := *p // a/b": ("cmd/main.go", 80, 13),
        "cmd/main.go:80: error: no": ("cmd/main.go", 80, 1),
        "main.go#L80": ("cmd/main.go", 80, 1),
        f"{root}/cmd/main.go:7": ("cmd/main.go", 7, 1),
        "a:12": ("a:12", 0, 1),
    }.items():
        row = driver.search(typed)[0]
        assert (row.path, row.line, row.column) == place


def test_operators_and_filters(drive, repo):
    driver = drive(repo(dict.fromkeys(TREE, "")))
    for typed, expected in {
        "'fair": ["kernel/fairness.c", "kernel/sched/fair.c"],
        "^net": ["net/core/sock.c", "net/ipv4/tcp_ipv4.c"],
        "^README.md$": ["README.md"],
        ".go$ !test": ["cmd/main.go"],
        "core sched/": ["kernel/sched/core.c"],
        "*.go": ["cmd/main.go", "cmd/main_test.go"],
        "*_test* main": ["cmd/main_test.go"],
        "!*.c !src/ !cmd/ !.md": ["docs/readme_old.txt"],
        "sched profile qqzzjj": [],
        "xt": ["docs/readme_old.txt", "xt_DSCP.c", "xt_dscp.c"],
    }.items():
        assert sorted(driver.paths(typed)) == expected, typed
    assert driver.paths("DSCP", case=Case.SENSITIVE) == ["xt_DSCP.c"]


def test_paging_reaches_every_match_once(drive, repo):
    names = [f"pkg{n % 9}/module{n}.py" for n in range(900)]
    driver = drive(repo(dict.fromkeys([*names, "other.txt"], "")))
    driver.warm_up()
    assert sorted(driver.paths("module", page_size=50)) == sorted(names)


def test_picks_and_changes_rank_higher_but_do_not_bury_a_better_match(drive, repo):
    root = repo(dict.fromkeys(["a/config.py", "b/config.py", "c/config.py", "configure_everything.py"], ""))
    write(root, {"b/config.py": "changed"})
    driver = drive(root)
    driver.picker.frecency = {"configure_everything.py": 100.0, "c/config.py": 1.0, "gone.py": 5.0}
    assert driver.paths("config") == ["c/config.py", "b/config.py", "a/config.py", "configure_everything.py"]
    assert driver.paths("conf")[0] == "configure_everything.py"
    assert driver.paths("") == ["configure_everything.py", "c/config.py", "b/config.py", "a/config.py"]


@pytest.mark.parametrize(
    ("typed", "path", "marked"),
    [
        ("schedfair", "kernel/sched/fair.c", "schedfair"),
        ("porfile", "src/profile.py", "profile"),
        ("prevew", "preview/Previewer.py", "Preview"),
        ("uas", "us/UserAccountService.java", "UAS"),
        ("core net", "net/core/core.c", "netcore"),
        ("ctrl", "c/t/r/l/controller.py", "ctrl"),
    ],
)
def test_highlights_explain_the_match(typed, path, marked):
    assert "".join(path[start:end] for start, end in sorted(FileMatcher(typed).spans(path))) == marked


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("abcAé_./\n", min_size=1, max_size=18), min_size=1, max_size=30), st.data())
def test_the_name_index_misses_no_match(paths, data):
    letters = list(data.draw(st.sampled_from(paths)))
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.integers(0, max(0, len(letters) - 1)))
        letters[at : at + 2] = data.draw(st.sampled_from([letters[at : at + 2][::-1], letters[at + 1 : at + 2], ["c"]]))
    matcher = FileMatcher("".join(letters))
    proposed = {path for batch in PathIndex(sorted(paths)).propose(matcher, Pass.FUZZY) for path in batch}
    assert {path for *_, path in matcher.rank(paths, {})} <= proposed


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sets(st.text("abc", min_size=1, max_size=3)), min_size=2, max_size=4))
def test_an_index_that_follows_another_has_its_own_paths(versions):
    index = None
    with patch.object(path_search, "SHARD_PATHS", 3):
        for paths in map(sorted, versions):
            index = PathIndex(paths, index)
            proposed = [path for batch in index.propose(FileMatcher("a"), Pass.FUZZY) for path in batch]
            assert proposed == [path for path in paths if "a" in path]


def test_only_the_neighbours_of_a_new_file_are_prepared_again(monkeypatch):
    paths = sorted(f"src/{number}.c" for number in range(5 * path_search.SHARD_PATHS))
    (earlier := PathIndex(paths)).prepare()
    prepared = []
    monkeypatch.setattr(path_search, "search_keys", lambda paths: prepared.extend(paths) or search_keys(paths))
    index = PathIndex(sorted([*paths, "src/3_new.c"]), earlier)
    assert [path for batch in index.propose(FileMatcher("'new"), Pass.LITERAL) for path in batch] == ["src/3_new.c"]
    assert len(set(prepared).intersection(paths)) == path_search.SHARD_PATHS


@pytest.mark.parametrize("folder", ["a", "src", "z"])
def test_files_that_come_one_by_one_leave_no_small_shards(folder):
    index = PathIndex(sorted(f"src/{number}.c" for number in range(path_search.SHARD_PATHS)))
    for number in range(100, 0, -1):
        index = PathIndex(sorted([*index.paths, f"{folder}/5{number:03}.h"]), index)
    assert len(list(index.propose(FileMatcher("c"), Pass.FUZZY))) == 2


def test_the_empty_query_lists_exactly_what_git_does(drive, repo):
    root = repo(dict.fromkeys([*ODD_NAMES, "kept.log", "deleted", "uncached", *(f"f{n}" for n in range(2000))], ""))
    git(root, "submodule", "add", repo({"inner": ""}, name="library"), "sub")
    git(root, "rm", "--cached", "uncached")
    write(root, {".gitignore": "*.log\n", "dropped.log": "", "sub/new": "", "fresh/file": ""})
    (root / "deleted").unlink()
    (root / "link").symlink_to("/")
    listed = drive(root).paths("")
    assert sorted(listed) == sorted(git_files(root))
    assert {"kept.log", "uncached", "link", "sub/inner", "sub/new"} <= set(listed)


def test_dot_ignore_files(repo):
    names = ["a.log", "keep.log", "x/a.log", "x/b.tmp", "b.tmp", "out/keep.log", "y/out", "doc/a/b.md", "y/doc/c.md"]
    root = repo(dict.fromkeys(names, "") | {".gitignore": "x/.ignore\n"})
    write(
        root, {".ignore": "\ufeff# note\r\n*.log  \r\n!keep.log\r\nout/\r\n/doc/**\r\n", "x/.ignore": "*.tmp\n!a.log"}
    )
    expected = [".gitignore", ".ignore", "b.tmp", "keep.log", "x/a.log", "y/doc/c.md", "y/out"]
    assert list(Lister(root).read()[0].files.paths) == expected


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("*\n!src/\n!src/**\n", ["src/a/deep.py", "src/a/junk.o"]),
        ("src/**\n!src/**/\n!*.py", [".ignore", "src/a/deep.py"]),
    ],
)
def test_dot_ignore_rules_for_all_that_is_inside_a_folder(repo, rules, expected):
    root = repo({".ignore": rules, "src/a/deep.py": "", "src/a/junk.o": ""})
    assert list(Lister(root).read()[0].files.paths) == expected


def test_a_folder_with_brackets_is_a_name_in_a_filter(drive, repo):
    driver = drive(repo(dict.fromkeys(["app/[id]/page.tsx", "app/i/page.tsx"], "needle")))
    for glob in ("app/[id]/", "app/[id]/*.tsx"):
        assert driver.paths(glob) == driver.paths(f"{glob} needle", "text") == ["app/[id]/page.tsx"]


@pytest.mark.parametrize("kind", ["split index", "linked worktree", "submodule", "sha256"])
def test_git_marks(repo, tmp_path, drive, kind):
    root = inner = repo(
        dict.fromkeys(["clean", "edited", "staged"], "old\n"), *["--object-format=sha256"] * (kind == "sha256")
    )
    if kind == "split index":
        git(root, "update-index", "--split-index")
    elif kind == "linked worktree":
        git(root, "worktree", "add", root := tmp_path / "linked")
        inner = root
    elif kind == "submodule":
        root = repo({}, name="outer")
        git(root, "submodule", "add", inner, "sub")
        commit(root)
        inner = root / "sub"
    write(inner, dict.fromkeys(["edited", "staged", ".new"], "needle\n"))
    git(inner, "add", "staged")
    driver, prefix = drive(root), "sub/" * (kind == "submodule")
    expected = {f"{prefix}.new": "??", f"{prefix}edited": ".M", f"{prefix}staged": "M."}
    assert sorted(driver.paths("needle", "text")) == list(expected)
    assert driver.workspace.latest.states == expected


def test_sparse_checkouts_and_conflicts(repo):
    root = repo({"in/a": "1\n", "out/b": ""})
    git(root, "checkout", "-b", "other")
    write(root, {"in/a": "2\n"})
    commit(root)
    git(root, "checkout", "main")
    write(root, {"in/a": "3\n"})
    commit(root)
    git(root, "sparse-checkout", "set", "--sparse-index", "in")
    with pytest.raises(Exception, match="merge"):
        git(root, "merge", "other")
    snapshot, _ = Lister(root).read()
    assert (snapshot.files.paths, snapshot.states) == (("in/a",), {"in/a": "UU"})


def test_ignored_files_on_request(drive, repo):
    root = repo({".gitignore": ".env\nnode_modules\n", "env.py": ""})
    write(root, {".env": "", "node_modules/env/index.js": ""})
    driver = drive(root)
    assert driver.paths("env") == ["env.py"]
    assert sorted(driver.paths("env", no_ignore=True)) == [".env", "env.py", "node_modules/env/index.js"]
    assert driver.paths("node_modules/", no_ignore=True) == ["node_modules/env/index.js"]


def test_outside_git_the_files_are_the_servers(drive, tmp_path):
    write(folder := tmp_path / "plain", {"a.txt": "needle\n", "deep/b.db": "needle\n", ".hidden": "needle\n"})
    driver = drive(folder, any_dir=True)
    assert (driver.search(""), driver.session.child) == ([], None)
    assert sorted(driver.paths("needle", "text")) == ["a.txt", "deep/b.db"]
    write(folder, {"c.txt": "needle\n"})
    driver.until(lambda: len(driver.rows) == 3)
    assert sorted(driver.paths("")) == ["a.txt", "c.txt", "deep/b.db"]


def test_a_nested_repository_that_was_added_and_then_lost_its_git_folder(drive, repo):
    repo({"kept.txt": "needle\n"}, name="repo/vendor")
    root = repo({".gitignore": "*.o\n"})
    shutil.rmtree(root / "vendor/.git")
    write(root, {"vendor/built.o": "needle\n"})
    repo({"deep.txt": "needle\n"}, name="repo/vendor/inner")
    driver = drive(root)
    assert sorted(driver.paths("")) == [".gitignore", "vendor/inner/deep.txt", "vendor/kept.txt"]
    assert sorted(driver.paths("needle", "text")) == ["vendor/inner/deep.txt", "vendor/kept.txt"]
