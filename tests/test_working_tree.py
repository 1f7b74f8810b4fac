"""Nothing is said about the working tree that was not found by comparing."""

import os
import shutil
import subprocess
import sys

import pytest

from fff_tui.errors import UserError
from fff_tui.open.private_copy import PrivateCopies
from fff_tui.preview import previewer
from fff_tui.preview.loading import Subject, load_preview
from fff_tui.repo import differences, stale_index
from fff_tui.repo.git import GitReader
from fff_tui.repo.lister import Lister
from tests.conftest import APP, needs, run
from tests.support.driving import Driver
from tests.support.histories import printed
from tests.support.repos import commit, git, git_version, write
from tests.test_commits import cloned
from tests.test_listing import hashed_files, let_the_clock_tick
from tests.test_preview import code_of
from tests.test_safety import unchanged

ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
needs_sparse_index = pytest.mark.skipif(git_version() < (2, 35), reason="this Git has no sparse index")


@pytest.fixture
def drive(cleanup):
    return lambda root: cleanup.enter_context(Driver(root, "bundled"))


def diff_of(root, path):
    return load_preview(Subject(root, path, "", as_diff=True))


def blame_of(preview):
    return previewer._blame_of(preview, GitReader())


def previews(driver, text, *, toggled=False):
    rows, listing = driver.search(text), driver.picker.listing
    return {row.path: load_preview(listing.subject(row, toggled)) for row in rows}


@pytest.mark.parametrize("how", ["cloned", "copied"])
def test_an_edit_that_keeps_the_size_is_never_denied_and_soon_signed(repo, drive, tmp_path, how):
    origin = repo({f"f{number}.py": "limit = 15\n" for number in range(700)})
    root = cloned(origin) if how == "cloned" else shutil.copytree(origin, tmp_path / "copy")
    write(root, {"f1.py": "limit = 16\n"})
    os.utime(root / ".git/index", (1e9, 1e9))  # no file is older than the index, as after a quick clone
    let_the_clock_tick()
    assert Lister(root).read()[0].has_unverified
    assert code_of(diff_of(root, "f1.py")) == ["-limit = 15", "+limit = 16"]
    driver = drive(root)
    driver.search("f1.py")
    driver.until(lambda: driver.workspace.latest.states == {"f1.py": ".M"})
    assert not driver.project.clock.is_resting


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_is_told_not_to_check_is_compared_all_the_same(repo, drive, flag):
    root = repo({"a": "one\n", "b": "same\n"})
    git(root, "update-index", flag, "a", "b")
    write(root, {"a": "zero\none\n"})
    with unchanged(root):
        assert code_of(diff_of(root, "a")) == ["+zero", " one"]
        assert diff_of(root, "b").note == "Git has no changes for this file"
        driver = drive(root)
        assert len(printed(driver, "", "commits", file="a", line=2)) == 1
        assert driver.search("git:branch") == []
    assert "2 files not compared (Git was told not to check)" in driver.picker.listing.empty_reason


def test_a_file_that_git_does_not_know_is_not_called_unchanged(repo, tmp_path):
    root = repo({".gitignore": "*.log\n"})
    write(tmp_path, {"repo/a.log": "a\n", "plain/a": "a\n"})
    assert diff_of(root, "a.log").note.startswith("Git does not track this file")
    assert "not a Git repository" in diff_of(tmp_path / "plain", "a").note


def test_a_change_that_is_only_staged_is_not_denied(repo, drive):
    root = repo({"a": "old\n"})
    write(root, {"a": "staged\n"})
    git(root, "add", "a")
    write(root, {"a": "old\n"})
    assert "another version is staged" in previews(drive(root), "git:staged", toggled=True)["a"].note


def test_a_link_has_a_diff(repo):
    root = repo({"a": "", "b": ""})
    (root / "link").symlink_to("a")
    commit(root)
    (root / "link").unlink()
    (root / "link").symlink_to("b")
    assert code_of(diff_of(root, "link")) == ["-a", "+b"]


@pytest.fixture
def encrypted(repo):
    root = repo({"plain.txt": "open\n"})
    git(root, "config", "filter.crypt.clean", ROT13)
    git(root, "config", "filter.crypt.smudge", ROT13)
    write(root, {".gitattributes": "*.key filter=crypt\n", "a.key": "secret one\nsecret two\n", "digits.key": "1\n"})
    commit(root)
    os.utime(root / "a.key", (1e9, 1e9))
    return root


def test_a_touched_file_under_a_filter_is_neither_changed_nor_unchanged(encrypted, drive):
    reason = "Cannot be compared: filter crypt is never run"
    queries = [("files", "git:modified"), ("files", "git:branch"), ("text", "git:hunks x"), ("commits", "git:modified")]
    for mode, query in queries:
        code, output, errors = run(encrypted, "--mode", mode, "--filter", query)
        assert (code, output, f"a.key: {reason}" in errors) == (2, "", True)
    assert run(encrypted, "--filter", "git:staged") == run(encrypted, "--filter", "git:modified *.txt") == (1, "", "")
    assert diff_of(encrypted, "a.key").note == reason
    driver = drive(encrypted)
    assert driver.search("git:branch") == []
    assert "1 file not compared" in driver.picker.listing.empty_reason
    with pytest.raises(UserError, match="filter crypt"):
        printed(driver, "", "commits", file="a.key", line=1)


def test_a_changed_file_under_a_filter_is_listed_without_its_lines(encrypted, drive):
    write(encrypted, {"a.key": "secret one\nsecret two\nsecret three\n", "plain.txt": "no secret\n"})
    assert run(encrypted, "--filter", "git:modified *.key") == (0, "a.key\n", "")
    driver = drive(encrypted)
    assert [row.change for row in driver.search("git:branch *.key")] == [("M", None, None, "")]
    assert driver.paths("git:hunks secret", "text") == ["plain.txt"]
    assert list(driver.picker.listing.gaps.skipped) == ["a.key"]


def test_blame_under_a_filter_says_why_there_is_none(encrypted, launch):
    terminal = launch(encrypted, "a.key")
    terminal.see("secret two", "~ a.key")
    terminal.press("alt+g")
    terminal.see("Cannot be compared: filter crypt is never run")
    assert "uncommitted" not in terminal.text
    terminal.press("ctrl+u")
    terminal.send("digits")  # the filter leaves this one as it is
    terminal.see("Tests")


def test_a_filter_that_is_not_set_up_is_no_obstacle(repo):
    root = repo({".gitattributes": "* filter=absent\n", "a": "1\n"})
    write(root, {"a": "2\n"})
    assert run(root, "--filter", "git:modified") == (0, "a\n", "")
    assert code_of(diff_of(root, "a")) == ["-1", "+2"]


@pytest.mark.parametrize("options", [(), pytest.param(("--sparse-index",), marks=needs_sparse_index)])
def test_a_branch_that_changes_files_outside_a_sparse_checkout(repo, drive, cleanup, options):
    root = repo({"in/a": "a\n", "out/b": "old\n", "out/gone": "gone\n"})
    git(root, "checkout", "--quiet", "-b", "topic")
    (root / "out/gone").unlink()
    write(root, {"out/b": "new\n", "out/c": "added\n"})
    commit(root)
    git(root, "sparse-checkout", "init", "--cone", *options)
    git(root, "sparse-checkout", "set", "in")
    with unchanged(root):
        driver = drive(root)
        diffs = {path: code_of(preview) for path, preview in previews(driver, "git:branch").items()}
        assert diffs == {"out/b": ["-old", "+new"], "out/c": ["+added"], "out/gone": ["-gone"]}
        assert previews(driver, "git:branch out/b", toggled=True)["out/b"].document.line(1) == "new"
        assert [each.commit.subject for each in blame_of(previews(driver, "git:branch out/b")["out/b"])] == ["Change"]
        assert diff_of(root, "in/a").note == "Git has no changes for this file"
        assert run(root, "--filter", "git:branch") == (0, "out/b\nout/c\n", "")
        code, _, errors = run(root, "--mode", "text", "--filter", "git:hunks new")
        assert (code, "out/b: Outside the sparse checkout" in errors) == (2, True)
    row, copies = driver.rows[0], PrivateCopies()
    cleanup.callback(copies.close)
    assert (row.is_on_disk, copies.copy(root, row.revision, row.path).read_text()) == (False, "new\n")
    git(root, "reset", "--quiet", "--soft", "main")
    code, _, errors = run(root, "--filter", "git:staged")
    assert (code, "out/b: Outside the sparse checkout" in errors) == (2, True)


def test_a_submodule_that_moved_is_listed_with_both_commits(repo, drive):
    library, root = repo({"inner": "1\n"}, name="library"), repo({"a": ""})
    git(root, "submodule", "--quiet", "add", library, "lib")
    commit(root)
    git(root, "checkout", "--quiet", "-b", "topic")
    write(root, {"lib/inner": "2\n"})
    commit(root / "lib")
    new, old = git(root / "lib", "rev-list", "HEAD").split()
    expected = {"lib": [f"-Subproject commit {old}", f"+Subproject commit {new}"]}
    for step, queries in [
        (("status",), ["git:branch", "git:modified"]),
        (("add", "lib"), ["git:branch", "git:modified", "git:staged lib"]),
        (("commit", "--message", "Move"), ["git:branch"]),
        (("submodule", "deinit", "lib"), ["git:branch"]),
    ]:
        git(root, *step)
        with unchanged(root):
            driver = drive(root)
            for query in queries:
                assert {path: code_of(preview) for path, preview in previews(driver, query).items()} == expected
            assert run(root, "--filter", "git:branch") == (0, "lib\n", "")
    with pytest.raises(UserError, match="a submodule has no blame"):
        blame_of(previews(driver, "git:branch")["lib"])
    assert drive(root).paths("") == ["a", ".gitmodules"]


@pytest.mark.parametrize("how", [("--all",), ("--only", "b"), ()])
def test_a_hook_sees_what_is_about_to_be_committed(repo, tmp_path, how):
    root, other = repo(dict.fromkeys("abc", "old\n")), repo({"d": "old\n"}, name="other")
    write(tmp_path, {"repo/a": "new\n", "repo/b": "new\n", "other/d": "new\n"})
    git(root, "add", "a")
    git(other, "add", "d")
    hook = f"""#!/bin/sh
git diff --cached --name-only >../expected
{APP} --filter git:staged | sort >../found
cd ../other && {APP} --filter git:staged >../elsewhere
"""
    write(root, {".git/hooks/pre-commit": hook})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    git(root, "commit", "--message", "Change", *how)
    assert (tmp_path / "found").read_text() == (tmp_path / "expected").read_text() != ""
    assert (tmp_path / "elsewhere").read_text() == "d\n"


@needs("strace")
@pytest.mark.parametrize("query", ["git:hunks *.py x", "git:branch *.py x"])
@pytest.mark.parametrize("old_name", ["model.bin", "old.bin"])
def test_a_large_changed_binary_is_never_read(repo, tmp_path, query, old_name):
    root = repo({"a.py": "a\n", old_name: bytes(differences.MAX_DIFFED_BYTES + 1)})
    (root / old_name).rename(root / "model.bin")
    commit(root)
    git(root, "reset", "--quiet", "--soft", "HEAD~")
    write(root, {"a.py": "a\nx\n", "model.bin": bytes(differences.MAX_DIFFED_BYTES + 2)})
    os.utime(root / ".git/index", (4e9, 4e9))  # as if the files had been there for a while
    log = tmp_path / "opened"
    tracing = ["strace", "-f", "-o", log, "-e", "trace=open,openat", sys.executable, "-m", "fff_tui"]
    done = subprocess.run([*tracing, "--mode", "text", "--filter", query], cwd=root, capture_output=True)
    assert done.stdout == b"a.py:2:1:x\n"
    assert "a.py" in log.read_text()
    assert "model.bin" not in log.read_text()


@needs("strace")
def test_a_large_file_that_kept_its_size_is_hashed_once_for_each_change(repo, monkeypatch):
    monkeypatch.setattr(stale_index, "FEW_BYTES", 10)
    root = repo({"large": "the first content\n"})
    lister = Lister(root)
    lister.read()
    for content, states in [("the other content\n", {"large": ".M"}), ("the first content\n", {})]:
        write(root, {"large": content})
        os.utime(root / "large", (1e9, 1e9))
        let_the_clock_tick()
        assert "large" in hashed_files(root, monkeypatch, lister)
        assert lister.read()[0].states == states
        assert not states or "large" not in hashed_files(root, monkeypatch, lister)


CONFLICTS = {
    "a.py": "def before():\n    pass\n\n\ndef clash({0}):\n    return {1}\n\n\ndef after():\n    pass\n",
    "a.js": "function before() {{}}\n\nfunction clash({0}) {{\n  return {1};\n}}\n\nfunction after() {{}}\n",
    "a.go": "package a\n\nfunc before() {{}}\n\nfunc clash({0}) int {{\n\treturn {1}\n}}\n\nfunc after() {{}}\n",
    "a.rs": "fn before() {{}}\n\nfn clash({0}) -> u8 {{\n    {1}\n}}\n\nfn after() {{}}\n",
    "a.c": "void before() {{}}\n\nint clash({0})\n{{\n\treturn {1};\n}}\n\nvoid after() {{}}\n",
    "A.java": "class A {{\n void before() {{}}\n\n int clash({0}) {{\n  return {1};\n }}\n\n void after() {{}}\n}}\n",
    "a.rb": "def before\nend\n\ndef clash({0})\n  {1}\nend\n\ndef after\nend\n",
}


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("part", ["body", "signature"])
def test_a_function_in_conflict_is_among_the_changed_definitions(repo, drive, part, style):
    def version(number):
        values = (f"x{number}", 0) if part == "signature" else ("", number)
        return {path: code.format(*values) for path, code in CONFLICTS.items()}

    root = repo(version(0))
    for branch, number in [("topic", 1), ("main", 2)]:
        git(root, "checkout", "--quiet", "-B", branch, "main")
        write(root, version(number))
        commit(root)
    git(root, "checkout", "--quiet", "topic")
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "-c", f"merge.conflictStyle={style}", "merge", "main")
    driver = drive(root)
    for query in ("git:hunks", "git:hunks clash"):
        found = {(row.path, row.definition.name) for row in driver.search(query, "symbols")}
        assert found - {("A.java", "A")} == {(path, "clash") for path in CONFLICTS}
    assert sorted(driver.paths("after", "symbols")) == sorted(CONFLICTS)
