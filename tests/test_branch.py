"""Reviewing a branch, and searching a list of files."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.errors import UserError
from fff_tui.preview.loading import Subject
from fff_tui.query.file_list import MAX_LIST_BYTES, read_file_list
from fff_tui.query.options import Output
from fff_tui.repo import runner
from fff_tui.sources.rows import ContextRow, MatchRow
from tests.conftest import run
from tests.support.driving import Driver, StoppedClock
from tests.support.generating import seeded
from tests.support.histories import changes_by_git, edited, histories, import_history, printed, put_on_disk
from tests.support.repos import commit, git, write
from tests.test_commits import EXAMPLES, cloned
from tests.test_safety import unchanged

MOVED = "".join(f"line {number}\n" for number in range(9))
CHANGES = {
    "edited.py": ("M", 2, 1, ""),
    "gone.py": ("D", 0, 1, ""),
    "new.py": ("A", 2, 0, ""),
    "renamed.py": ("R", 0, 0, "moved.py"),
}


@pytest.fixture
def branch(repo):
    files = {"edited.py": "TODO old\nb\nc\nd\ne\nTODO far\n", "gone.py": "TODO gone\n", "moved.py": MOVED}
    root = repo(files | {"same.py": "TODO same\n", "same.bin": b"\0"})
    git(root, "checkout", "--quiet", "-b", "topic")
    git(root, "mv", "moved.py", "renamed.py")
    git(root, "rm", "--quiet", "gone.py")
    commit(root)
    write(root, {"edited.py": "TODO old\nTODO one\nTODO two\nc\nd\ne\nTODO far\n", "new.py": "x\nTODO new"})
    return root


@pytest.fixture
def drive(cleanup):
    return lambda root, **options: cleanup.enter_context(Driver(root, "bundled", **options))


def changes(driver, text="git:branch", **options):
    return {row.path: row.change for row in driver.search(text, **options)}


def added_lines(root, base, path, old_path):
    patch = git(root, "--literal-pathspecs", "diff", "-M", "-U0", base, "--", path, old_path or path)
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE)
    return [line for start, count in hunks for line in range(int(start), int(start) + int(count or 1))]


@settings(seeded, max_examples=EXAMPLES)
@given(history=histories(), data=st.data())
def test_random_branches_differ_as_git_says(history, data):
    with tempfile.TemporaryDirectory() as folder:
        root = import_history(Path(folder, "repo"), history)
        base = data.draw(st.sampled_from(range(int(git(root, "rev-list", "--count", "HEAD")))))
        base = git(root, "rev-list", "HEAD").split()[base]
        staged = data.draw(edited(history[-1].files))
        put_on_disk(root, history[-1].files, staged)
        git(root, "add", "--all")
        on_disk = data.draw(edited(staged))
        committed_edits = git(root, "diff", "-z", "--name-only", "--diff-filter=M", base, "HEAD").split("\0")[:-1]
        for path in committed_edits[:: data.draw(st.integers(1, 3))] if data.draw(st.booleans()) else ():
            on_disk.pop(path, None)
        put_on_disk(root, staged, on_disk)
        with Driver(root, "bundled") as driver:
            found = changes(driver, base=base)
            hunks = printed(driver, "git:hunks ^", "regex", base=base)
            commits = [row.revision for row in printed(driver, "git:branch", "commits", base=base)]
        expected = changes_by_git(root, base)
        untracked = {path: ("A", text.count("\n"), 0, "") for path, text in on_disk.items() if path not in staged}
        assert found == expected | untracked
        lines = [(path, line) for path, change in expected.items() if path not in untracked
                 for line in added_lines(root, base, path, change[3])]  # fmt: skip
        lines += [(path, line + 1) for path, change in untracked.items() for line in range(change[1])]
        assert sorted((row.path, row.line) for row in hunks) == sorted(lines)
        assert commits == git(root, "rev-list", f"{base}..").split()


def test_the_files_of_a_branch(branch, drive):
    driver = drive(branch)
    assert changes(driver, "git:hunks") == changes(driver) == CHANGES
    listing, fork = driver.picker.listing, git(branch, "rev-parse", "main").strip()
    subjects = {row.path: listing.subject(row, False) for row in driver.rows}
    assert listing.chips == ["vs main"]
    assert subjects["renamed.py"] == Subject(branch, "renamed.py", "", True, base=fork, old_path="moved.py")
    assert subjects["gone.py"] == Subject(branch, "gone.py", ".D", True, base=fork)
    assert driver.paths("gone git:branch") == ["gone.py"]
    assert driver.paths("!git:branch") == ["same.bin", "same.py"]
    assert set(driver.paths("git:branch TODO", "text")) == {"edited.py", "new.py"}
    assert driver.picker.listing.subject(driver.rows[0], True).base == fork
    assert set(driver.paths("TODO", "text", narrow="git:branch")) == {"edited.py", "new.py"}


def test_only_a_whole_changed_text_file_starts_as_a_diff(branch, drive):
    write(branch, {"same.bin": b"\0\0"})
    driver = drive(branch)

    def as_diffs(*query, toggled=False):
        rows, listing = driver.search(*query), driver.picker.listing
        return {row.path for row in rows if listing.subject(row, toggled).as_diff}

    assert as_diffs("git:branch") == set(CHANGES)
    assert as_diffs("git:branch", toggled=True) == {"gone.py", "same.bin"}
    assert as_diffs("!git:branch") == as_diffs("git:branch TODO", "text") == set()


@pytest.mark.parametrize(
    ("mode", "typed", "label", "places"),
    [
        ("text", "git:hunks", "the changed lines", [("edited.py", 2), ("edited.py", 3), ("new.py", 1), ("new.py", 2)]),
        ("regex", "git:untracked", "the files of git:untracked", [("new.py", 0)]),
        ("text", "git:branch ", "the files of git:branch", [(path, 0) for path in CHANGES]),
        ("files", "git:deleted", "read as git:branch git:deleted", [("gone.py", 0)]),
        ("text", "git:deleted", "read as git:branch git:deleted", [("gone.py", 0)]),
    ],
)
def test_a_git_filter_that_finds_nothing_is_read_another_way(branch, drive, mode, typed, label, places):
    driver = drive(branch)
    assert driver.search(typed, mode) == []
    assert driver.picker.results.reading == label
    assert sorted((row.path, row.line) for row in driver.picker.results.rows) == places


def test_a_reading_that_needs_a_base_is_no_error_without_one(repo):
    root = repo({"a": "a\n"})
    git(root, "branch", "--move", "other")
    assert run(root, "--filter", "git:deleted") == (1, "", "")


def test_an_unchanged_branch_says_why_it_is_empty(repo, drive):
    driver = drive(repo({"a": "a\n"}))
    for mode, reason in [("files", "Nothing differs from main."), ("commits", "no commit that main lacks")]:
        assert driver.search("git:branch", mode) == []
        assert reason in driver.picker.listing.empty_reason


def test_scripts_get_deleted_paths_only_when_they_ask(branch):
    (branch / "same.py").unlink()
    assert sorted(run(branch, "--filter", "git:branch")[1].split()) == ["edited.py", "new.py", "renamed.py"]
    assert run(branch, "--filter", "git:deleted") == run(branch, "--filter", "sme git:deleted") == (0, "same.py\n", "")
    assert run(branch, "--filter", "git:deleted git:branch") == (0, "gone.py\nsame.py\n", "")
    assert run(branch, "--filter", "git:deleted git:untracked") == (0, "new.py\nsame.py\n", "")


def test_hunks_keep_totals_counts_and_context_right(branch, drive):
    driver = drive(branch)
    hits = driver.lines("git:hunks TODO")
    assert [hit[:2] for hit in hits] == [("edited.py", 2), ("edited.py", 3), ("new.py", 2)]
    listing = driver.picker.listing
    assert (listing.total, listing.file_count, listing.line_counts["edited.py"]) == (3, 2, 2)
    for rows_of in (driver.search, lambda *query, **options: printed(driver, *query, **options)):
        counted = rows_of("git:hunks TODO", "text", output=Output.COUNT)
        assert sorted((row.path, row.line, row.matches) for row in counted) == [("edited.py", 2, 2), ("new.py", 2, 1)]
        assert rows_of("git:hunks far", "text", output=Output.FILES) == []
        rows = [row for row in rows_of("git:hunks TODO", "text", context=1) if row.path == "edited.py"]
        expected = [(1, ContextRow), (2, MatchRow), (3, MatchRow), (4, ContextRow)]
        assert [(row.line, type(row)) for row in rows] == expected
    assert [(row.path, row.line) for row in driver.search("git:hunks new", "smart")] == [("new.py", 0), ("new.py", 2)]
    with pytest.raises(UserError, match="no !git:hunks"):
        printed(driver, "!git:hunks TODO", "text")


def test_the_base_is_the_chosen_one_or_the_remotes_default(branch, drive):
    git(branch, "update-ref", "refs/remotes/origin/trunk", "topic")
    git(branch, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    driver = drive(branch)
    assert changes(driver).keys() == {"edited.py", "new.py"}
    assert driver.picker.listing.chips == ["vs origin/trunk"]
    assert changes(driver, base="topic~1") == CHANGES
    for base in ("--output=x", "-h", "^main", "main..topic", "main:same.py", "missing"):
        with pytest.raises(UserError, match="--base REV"):
            printed(driver, "git:branch", "files", base=base)


def test_without_a_base_the_list_says_so(branch, tmp_path):
    git(branch, "branch", "--move", "main", "other")
    git(tmp_path, "init", "--quiet", "unborn")
    for root in (branch, tmp_path / "unborn"):
        code, _, errors = run(root, "--filter", "git:branch")
        assert code == 2
        assert "--base" in errors
    assert run(tmp_path / "unborn", "--filter", "git:deleted") == (1, "", "")


def test_the_review_follows_the_disk(branch, drive):
    driver = drive(branch)
    assert len(driver.lines("git:hunks TODO")) == 3
    write(branch, {"edited.py": "TODO old\nb\nc\nd\ne\nTODO far\nTODO last\n"})
    driver.until(lambda: [hit[:2] for hit in driver.hits] == [("edited.py", 7), ("new.py", 2)])
    assert changes(driver)["edited.py"] == ("M", 1, 0, "")
    (branch / "same.py").unlink()
    driver.until(lambda: ("same.py", ("D", 0, 1, "")) in [(row.path, row.change) for row in driver.rows])


def test_a_key_asks_git_nothing(branch, drive, monkeypatch):
    driver = drive(branch, clock=StoppedClock())
    assert changes(driver) == CHANGES
    asked, real = [], runner.run
    monkeypatch.setattr(runner, "run", lambda top, *more, **options: asked.append(more) or real(top, *more, **options))
    assert driver.paths("git:branch edit") == ["edited.py"]
    assert "diff" not in [command[0] for command in asked]


def test_a_copied_tree_and_an_undone_change_show_no_false_changes(branch, drive, tmp_path):
    write(branch, {"same.bin": b"\0\1", "same.py": "other\n"})
    git(branch, "commit", "--quiet", "--message", "Soon undone", "same.bin", "same.py")
    write(branch, {"same.bin": b"\0", "same.py": "TODO same\n"})
    copy = shutil.copytree(branch, tmp_path / "copy", copy_function=shutil.copy)
    with unchanged(copy):
        assert changes(drive(copy)) == CHANGES


def test_a_conflict_and_a_submodule_are_reviewed(branch, repo, drive):
    git(branch, "submodule", "--quiet", "add", repo({"inner.py": "a\n"}, name="lib"), "lib")
    commit(branch)
    git(branch, "checkout", "--quiet", "main")
    write(branch, {"edited.py": "TODO old\nTODO main\n"})
    git(branch, "commit", "--quiet", "--all", "--message", "Diverge")
    git(branch, "checkout", "--quiet", "topic")
    with pytest.raises(subprocess.CalledProcessError):
        git(branch, "rebase", "main")
    write(branch, {"lib/inner.py": "a\nTODO inner\n"})
    expected = changes_by_git(branch, "main", "--ignore-submodules=dirty") | {"lib/inner.py": ("M", 1, 0, "")}
    driver = drive(branch)
    assert changes(driver) == expected
    assert [hit[:2] for hit in driver.lines("git:hunks TODO") if hit[0] == "lib/inner.py"] == [("lib/inner.py", 2)]


def test_a_blobless_clone_lists_the_files_without_counts(branch, drive):
    commit(branch)
    root = cloned(branch, "--filter=blob:none")
    with unchanged(root):
        driver = drive(root)
        found = changes(driver, base="origin/main")
        assert found == {path: (letter, None, None, old) for path, (letter, _, _, old) in CHANGES.items()}
        with pytest.raises(UserError, match="partial clone"):
            printed(driver, "git:hunks TODO", "text", base="origin/main")


def test_a_list_of_files_limits_every_mode(project, drive):
    driver, only = drive(project), frozenset({"README.md", "src/", "missing"})
    assert sorted(driver.paths("", only=only)) == ["README.md", "src/models/profile.py", "src/profile_controller.py"]
    assert list(map(str, driver.picker.listing.filters)) == ["2 files and 1 folder"]
    assert sorted(driver.paths("TODO", "text", only=only)) == ["README.md", "src/profile_controller.py"]
    assert driver.paths("", only=frozenset()) == driver.paths("", "commits", only=frozenset()) == []
    assert len(driver.paths("", only=frozenset({"./"}))) == len(driver.paths(""))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a\nsrc/a\n\ntop\n", {"src/a", "top"}),
        (b"\xef\xbb\xbf./a\r\n../a\r\n", {"src/a", "a"}),
        ("a\r\n".encode("utf-16"), {"src/a"}),
        (b'"src/\\303\\251\\t\\"x"\n"\\000"\n', {'src/é\t"x'}),
        (b'new\nline\0"a"\0', {"new\nline", '"a"'}),
        (b"deep\n.\n..\n", {"src/deep/", "src/", "./"}),
        (b"ROOT/top\nROOT/../link/a\n/elsewhere\n../../x\n", {"top", "a"}),
        (b"a \r  top\t\rspaced \r", {"src/a", "top", "spaced "}),
        (b"src/deleted\n", {"src/deleted"}),
        (b"", set()),
    ],
)
def test_reading_a_list_of_files(repo, monkeypatch, data, expected):
    root = repo({"a": "", "top": "", "spaced ": "", "src/a": "", "src/deep/b": ""})
    (root.parent / "link").symlink_to(root)
    monkeypatch.chdir(root / "src")
    assert read_file_list(data.replace(b"ROOT", os.fsencode(root)), root) == expected


def test_a_list_over_the_limit_is_refused(tmp_path):
    with pytest.raises(UserError, match="limit of 32 MiB"):
        read_file_list(bytes(MAX_LIST_BYTES + 1), tmp_path)


def test_hunks_keep_the_definitions_that_were_added_or_changed(repo, drive):
    code = "def load_same():\n    a\n\ndef load_edited():\n    b\n\ndef load_cut():\n    c\n    d\n    e\n"
    root = repo({"a.py": code, "b.py": code})
    write(root, {"a.py": code.replace(" b\n", " x\n").replace("    d\n", "") + "\ndef load_new():\n    f\n"})
    driver = drive(root)
    names = sorted(row.definition.name for row in driver.search("git:hunks load", "symbols"))
    assert names == ["load_cut", "load_edited", "load_new"]
    assert len(printed(driver, "git:hunks load", "symbols")) == driver.picker.listing.total == 3


def test_smart_counts_changed_lines_in_a_file_whose_name_matches_too(repo):
    root = repo({"a.py": ""})
    write(root, {"request.py": "request\nrequest\n"})
    assert run(root, "--mode", "smart", "--output", "count", "--filter", "git:hunks request")[1] == "request.py:2\n"
