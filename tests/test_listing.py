"""The set of files, against ripgrep; the quick first view; and a tree that was copied."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fff_tui.repo import disk, layout, runner, stale_index
from fff_tui.repo.git import index
from fff_tui.repo.ignore_rules import any_glob
from fff_tui.repo.lister import Lister
from tests.conftest import needs
from tests.support.repos import commit, git, write


def listed(root):
    return list(Lister(root).read()[0].files.paths)


def ripgrep_files(root, *flags):
    command = ["rg", "--no-config", "--files", "--null", "--hidden", "--glob=!.git", *flags]
    return set(os.fsdecode(subprocess.run(command, cwd=root, capture_output=True).stdout).split("\0")[:-1])


def expected_files(root):
    """What ripgrep lists, and the tracked files that only Git's own rules hide from it."""
    tracked = set(git(root, "ls-files", "-z").split("\0"))
    return sorted(ripgrep_files(root) | (tracked & ripgrep_files(root, "--no-ignore-vcs")))


@needs("rg")
@pytest.mark.parametrize(
    ("rules", "shown", "hidden"),
    [
        ({".gitignore": "gen/", ".ignore": "!gen/"}, "gen/deep/b.o", None),
        ({".gitignore": "gen/\n*.o", ".ignore": "!gen/"}, "gen/a.c", "gen/deep/b.o"),
        ({".gitignore": "gen/", ".ignore": "!gen/", "gen/.gitignore": "a.c"}, "gen/deep/b.o", "gen/a.c"),
        ({".gitignore": "gen/", ".ignore": "!gen/", "gen/deep/.ignore": "*.o"}, "gen/a.c", "gen/deep/b.o"),
        ({".gitignore": "gen/", ".ignore": "!*.c"}, "src/a.c", "gen/a.c"),
        ({".git/info/exclude": "gen/\n*.o", ".ignore": "!gen/"}, "gen/a.c", "gen/deep/b.o"),
        ({".rgignore": "*.c", "src/.ignore": "!a.c"}, "gen/deep/b.o", "src/a.c"),
        ({".rgignore": "!/src/a.c", "src/.ignore": "*.c"}, "src/a.c", None),
        ({"../.ignore": "*.c", "src/.ignore": "!a.c"}, "src/a.c", "gen/a.c"),
        ({"../.rgignore": "/repo/gen/deep"}, "gen/a.c", "gen/deep/b.o"),
        ({"../.ignore": "!gen", ".gitignore": "gen"}, "gen/a.c", None),
        ({"../.gitignore": "*.c"}, "src/a.c", None),
    ],
)
def test_ignore_files_have_ripgreps_precedence(repo, rules, shown, hidden):
    root = repo({})
    write(root, dict.fromkeys(["gen/a.c", "gen/deep/b.o", "src/a.c"], "") | rules)
    files = listed(root)
    assert files == expected_files(root)
    assert shown in files
    assert hidden not in files


@needs("rg")
def test_files_that_a_negation_brings_back_are_watched(repo):
    root = repo({".gitignore": "gen/\n*.o\n", ".ignore": "!gen/\n"})
    repo({"inner.o": ""}, name="repo/gen/nested")
    write(root, {"gen/a": "1"})
    lister = Lister(root)
    assert list(lister.read()[0].files.paths) == expected_files(root)
    write(root, {"gen/a": "22", "gen/b": ""})
    snapshot, changed = lister.read()
    assert (changed, "gen/nested/inner.o" in snapshot.files.members) == ({"gen/a", "gen/b"}, True)
    write(root, {".ignore": ""})
    assert lister.read()[0].files.paths == (".gitignore", ".ignore")


FOLDERS = st.lists(st.sampled_from(["a", "b", ".h"]), max_size=3).map(lambda names: "".join(f"{n}/" for n in names))
FILES = st.builds(str.__add__, FOLDERS, st.sampled_from(["x.c", "y.o", "X.c", "z"]))
PARTS = st.sampled_from(["a", "b", ".h", "*", "**", "*.c", "x.*", "y.o", "?", "[ab]", "z", "repo"])
RULES = st.builds(
    lambda *pieces: "".join(pieces),
    st.sampled_from(["", "!"]),
    st.sampled_from(["", "", "/"]),
    st.one_of(PARTS, st.lists(PARTS, min_size=1, max_size=3).map("/".join)),
    st.sampled_from(["", "", "/"]),
)
RULE_FILES = st.one_of(
    st.sampled_from([".gitignore", ".ignore"]),
    st.builds(str.__add__, FOLDERS, st.sampled_from([".gitignore", ".ignore", ".rgignore"])),
    st.sampled_from(["../.ignore", "../.rgignore", ".git/info/exclude"]),
)


@needs("rg")
@settings(max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.dictionaries(FILES, st.booleans(), min_size=4, max_size=14),
    st.dictionaries(RULE_FILES, st.lists(RULES, min_size=1, max_size=4).map("\n".join), min_size=2, max_size=6),
)
def test_the_files_are_ripgreps(tmp_path, is_tracked, rules):
    root = Path(tempfile.mkdtemp(dir=tmp_path), "repo").resolve()
    write(root, dict.fromkeys(is_tracked, ""))
    git(root, "init", "--quiet", "--template=")
    git(root, "update-index", "--add", "--", *filter(is_tracked.get, is_tracked))
    write(root, rules)
    assert listed(root) == expected_files(root)


def test_a_file_renamed_only_in_case(repo):
    root = repo({"top.txt": ""})
    git(root, "config", "core.ignoreCase", "true")
    if (root / "TOP.TXT").exists():
        pytest.skip("this disk ignores case, so the old name still opens the file")
    (root / "top.txt").rename(root / "Top.txt")
    assert listed(root) == ["Top.txt"]


@pytest.fixture
def deep(repo):
    """Makes a file at some depth, by steps, since its path may be too long to name."""
    root = repo({".ignore": "*.o\n"})

    def make(name, depth):
        folder = os.open(root, os.O_RDONLY)
        for _ in range(depth):
            os.mkdir(name, dir_fd=folder)
            inner = os.open(name, os.O_RDONLY, dir_fd=folder)
            os.close(folder)
            folder = inner
        os.close(os.open("file", os.O_CREAT, dir_fd=folder))
        os.close(folder)
        return root, f"{name}/" * depth + "file"

    yield make
    subprocess.run(["rm", "-rf", *root.glob("d*")], check=True)  # too deep for `shutil.rmtree`


@pytest.mark.parametrize("rules", [{}, {".gitignore": "/d*", ".rgignore": "!/d*"}])
@pytest.mark.parametrize(
    ("name", "depth"),
    [("d", 1050), ("d" * 19, 204), ("d" * 19, 210)],
    ids=["deeper than calls may nest", "too long with the root", "too long by itself"],
)
@pytest.mark.parametrize("narrowly", [False, True])
def test_a_deep_file_is_found_or_counted(deep, name, depth, rules, narrowly):
    root, path = deep(name, depth)
    write(root, rules)
    if narrowly:
        (root / ".ignore").unlink()
    lister = Lister(root)
    lister.read_ahead(with_status=True, narrowly=narrowly)
    snapshot, _ = lister.read()
    if os.path.exists(root / path):
        assert (path in snapshot.files.members, snapshot.skipped) == (True, {})
    else:
        assert [path.startswith(skipped) for skipped in snapshot.skipped] == [True]
    assert (any_glob([f"{name}/"])(path), any_glob(["e/"])(path)) == (True, False)


def test_the_first_view_has_the_tracked_files_and_no_states(repo):
    root = repo({"a": "", "b.log": "", "sub/.ignore": "c", "sub/c": "", "../.ignore": "*.log"})
    write(root, {"a": "changed"})
    lister = Lister(root)
    first = lister.tracked()
    assert (first.files.paths, first.is_whole, first.states) == (("a", "sub/.ignore"), False, {})
    whole, changed = lister.read()
    assert (whole.is_whole, whole.states, changed) == (True, {"a": ".M"}, set())
    assert whole.files.paths == first.files.paths


def test_the_first_view_does_not_wait_for_a_reading_under_way(repo, monkeypatch):
    root = repo({"a": ""})
    git(root, "submodule", "add", repo({"inner": ""}, name="library"), "sub")
    write(root, {"new": ""})
    lister, read = Lister(root), stale_index.StatusReader.read
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(
            stale_index.StatusReader, "read", lambda *given: pool.submit(lister.tracked).result(30) and read(*given)
        )
        lister.read_ahead(with_status=True)
        assert lister.tracked().files.paths == (".gitmodules", "a")
        assert lister.read()[0].files.paths == (".gitmodules", "a", "new", "sub/inner")


@pytest.mark.parametrize("submodules", [[], ["sub"]])
def test_an_index_is_read_alike_wherever_it_is_cut(repo, monkeypatch, submodules):
    files = (
        ".ignore",
        "160000 x",
        "H x",
        "a",
        "b/.rgignore",
        "conflict",
        "no-ignore",
        "tab\there",
        "z/.gitignore",
        "é",
    )
    root = repo(dict.fromkeys(files, ""))
    blob, head = git(root, "rev-parse", "HEAD:a", "HEAD").split()
    entries = [f"0 {blob}\tconflict", *(f"100644 {blob} {stage}\tconflict" for stage in "123")]
    entries += [f"160000 {head}\t{path}" for path in submodules]
    subprocess.run(["git", "update-index", "--index-info"], cwd=root, input="\n".join(entries).encode(), check=True)
    git(root, "update-index", "--assume-unchanged", ".ignore", "z/.gitignore")
    expected = files, submodules, [".ignore", "z/.gitignore"], [".ignore", "b/.rgignore", "z/.gitignore"]
    for chunk, piece in [(7, 1000), *((1000, size) for size in range(1, 1000, 23))]:
        monkeypatch.setattr(runner, "CHUNK_BYTES", chunk)
        monkeypatch.setattr("fff_tui.repo.git.PIECE_BYTES", piece)
        assert index(root) == expected, (chunk, piece)


INDEX_KINDS = {
    "version 2": ((), ("--index-version=2",)),
    "version 3": ((), ("--skip-worktree", "f1")),
    "version 4": ((), ("--index-version=4",)),
    "sha256": (("--object-format=sha256",), ()),
}


@pytest.mark.parametrize("kind", [*INDEX_KINDS, "split"])
def test_a_submodule_is_found_at_any_place_in_any_kind_of_index(repo, monkeypatch, kind):
    monkeypatch.setattr(layout, "SCANNED_BYTES", 40)
    at_init, at_update = INDEX_KINDS.get(kind, ((), ("--split-index",)))
    files = tuple(f"f{'1' * length}" for length in range(9))
    root = repo(dict.fromkeys(files, "x" * 0o160000), *at_init)  # the size reads like a submodule's mode
    git(root, "update-index", *at_update)
    assert layout.may_have_submodules(root) == (kind in ("version 4", "split"))
    for path in ["a", *(f"{file}.sub" for file in files)]:
        git(root, "update-index", "--add", "--cacheinfo", f"160000,{git(root, 'rev-parse', 'HEAD').strip()},{path}")
        git(root, "update-index", *at_update)
        assert index(root)[:2] == (files, [path])
        git(root, "update-index", "--force-remove", path)


@pytest.fixture
def copied(repo, tmp_path, monkeypatch):
    def make(kind="version 2", few=5):
        monkeypatch.setattr(stale_index, "FEW_FILES", few)
        names = [*(f"f{n}" for n in range(20)), "long/" * 40 + "name", "same", "grown", "staged", "gone", "later"]
        original = repo(dict.fromkeys(names, "old\n"), *INDEX_KINDS[kind][0])
        write(original, {"staged": "staged\n"})
        git(original, "add", "staged")
        git(original, "update-index", *INDEX_KINDS[kind][1])
        write(original, {"same": "new\n", "grown": "longer\n", "untracked": ""})
        (original / "gone").unlink()
        root = Path(shutil.copytree(original, tmp_path / "copy")).resolve()
        for name in set(names) - {"gone"}:
            os.utime(root / name, (1e9, 1e9))
        let_the_clock_tick()
        return root

    return make


def let_the_clock_tick():
    time.sleep(2 * disk.CLOCK_SLACK_NS / 1e9)


def hashed_files(root, monkeypatch, lister):
    """The files that Git opens during a `read`."""
    log, wrapper = root.parent / "opened", root.parent / "traced/git"
    log.write_text("")
    script = f'#!/bin/sh\nexec strace -f -A -o "{log}" -e trace=open,openat "{shutil.which("git")}" "$@"\n'
    write(wrapper.parent, {"git": script})
    wrapper.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
        lister.read()
    return set(re.findall(r'"(\w+)", O_RDONLY(?:\|O_CLOEXEC)?\) = \d', log.read_text()))


KNOWN_AT_ONCE = {"grown": ".M", "staged": "M.", "untracked": "??"}


@pytest.mark.parametrize("kind", INDEX_KINDS)
def test_a_copied_tree_is_verified_on_demand(copied, kind):
    root = copied(kind)
    paths = [os.fsdecode(path) for _, path in layout.index_entries((root / ".git/index").read_bytes())]
    assert paths == git(root, "ls-files").split()
    lister = Lister(root)
    snapshot, _ = lister.read()
    assert (snapshot.states, snapshot.has_unverified, "gone" in snapshot.files.members) == (KNOWN_AT_ONCE, True, False)
    lister.verify()
    snapshot, changed = lister.read()
    assert (snapshot.states, snapshot.has_unverified, changed) == (KNOWN_AT_ONCE | {"same": ".M"}, False, {"same"})


@needs("strace")
def test_a_copied_tree_is_not_hashed(copied, monkeypatch):
    root = copied()
    lister = Lister(root)
    assert hashed_files(root, monkeypatch, lister) == hashed_files(root, monkeypatch, lister) == set()
    lister.verify()
    assert hashed_files(root, monkeypatch, lister) == {"same"}
    git(root, "update-index", "--add", "untracked")
    assert hashed_files(root, monkeypatch, lister) - {"untracked"} == {"same"}


@pytest.mark.parametrize("is_settled", [False, True])
def test_a_later_edit_in_a_copied_tree_is_noticed(copied, monkeypatch, is_settled):
    root = copied()
    if is_settled:
        monkeypatch.setattr(stale_index, "GIT_TICK_NS", 0)
    lister = Lister(root)
    lister.read()
    write(root, {"later": "new\n"})
    if not is_settled:
        os.utime(root / "later", (1e9, 1e9))  # so soon after the copy, Git alone would see no difference
    let_the_clock_tick()
    snapshot, changed = lister.read()
    assert (snapshot.states, changed) == (KNOWN_AT_ONCE | {"later": ".M"}, {"later"})
    git(root, "update-index", "--add", "untracked")
    snapshot, _ = lister.read()
    assert (snapshot.states, snapshot.has_unverified) == (KNOWN_AT_ONCE | {"later": ".M", "untracked": "A."}, True)
    commit(root)
    snapshot, _ = lister.read()
    assert snapshot.states == {}


def test_a_few_stale_files_are_judged_at_once(copied):
    snapshot, _ = Lister(copied(few=100)).read()
    assert (snapshot.states, snapshot.has_unverified) == (KNOWN_AT_ONCE | {"same": ".M"}, False)


@needs("strace")
def test_files_touched_while_the_app_runs_are_hashed_only_once(repo, monkeypatch):
    monkeypatch.setattr(stale_index, "FEW_FILES", 5)
    root = repo({f"f{n}": "old\n" for n in range(20)})
    os.utime(root / ".git/index", (time.time() + 60,) * 2)  # as if the files had been there for a while
    lister = Lister(root)
    lister.read()
    write(root, {"f0": "new\n"})
    for file in root.glob("f*"):
        os.utime(file, (1e9, 1e9))
    let_the_clock_tick()
    monkeypatch.setattr(stale_index, "SLOW_STATUS_SECONDS", 0)
    assert len(hashed_files(root, monkeypatch, lister)) == 20
    assert hashed_files(root, monkeypatch, lister) == {"f0"}
    snapshot, _ = lister.read()
    assert (snapshot.states, snapshot.has_unverified) == ({"f0": ".M"}, False)
