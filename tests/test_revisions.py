"""`rev:`, `since:`, `until:` and `author:`, against Git's own answers."""

import json
import os
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.errors import UserError
from fff_tui.query.dates import bound_of
from fff_tui.query.parsing import as_term
from fff_tui.sources.old_versions import OldVersion
from tests.conftest import run
from tests.support.driving import Driver
from tests.support.generating import seeded
from tests.support.histories import AUTHORS, FIRST_TIME, changes_by_git, histories, import_history, printed
from tests.support.repos import commit, git, write
from tests.test_commits import cloned


def commit_by(root, subject, files, author="Grace <grace@navy.invalid>", date="2025-06-01T12:00:00Z"):
    write(root, files)
    git(root, "add", "--all")
    variables = {"GIT_COMMITTER_DATE": date, "GIT_COMMITTER_NAME": "C", "GIT_COMMITTER_EMAIL": "c@example.invalid"}
    command = ["git", "commit", "--quiet", "--allow-empty", "-m", subject, "--author", author, "--date", date]
    subprocess.run(command, cwd=root, env=os.environ | variables, check=True)


@pytest.fixture
def forked(tmp_path):
    """`topic` has left `main`, which has gone on and is checked out."""
    (root := tmp_path / "forked").mkdir()
    git(root, "init", "--quiet", "--initial-branch=main")
    old = "".join(f"line {number}\n" for number in range(9))
    commit_by(root, "Begin", {"a.py": "a\n", "old/b.py": old, "gone.txt": "x\n"}, date="2024-01-31T12:00:00Z")
    git(root, "tag", "--annotate", "--message=One", "v1")
    git(root, "switch", "--quiet", "--create", "topic")
    git(root, "mv", "old", "new")
    git(root, "rm", "--quiet", "gone.txt")
    commit_by(root, "Move", {"a.py": "a\nb\n"}, "ada <ada@old.invalid>", "2025-05-31T23:30:00Z")
    git(root, "switch", "--quiet", "main")
    commit_by(root, "See rev:x author:y", {".mailmap": "Ada Lovelace <ada@new.invalid> <ada@old.invalid>\n"})
    return root.resolve()


@pytest.fixture
def in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def subjects(driver, text, **options):
    return [row.text for row in printed(driver, text, "commits", **options)]


@settings(seeded, max_examples=12)
@given(history=histories(), data=st.data())
def test_random_ranges_mean_what_they_mean_to_git(history, data):
    with tempfile.TemporaryDirectory() as folder:
        root = import_history(Path(folder, "repo"), history)
        hashes = git(root, "rev-list", "HEAD").split()
        for name in ("left", "right"):
            git(root, "branch", name, data.draw(st.sampled_from(hashes)))
        with Driver(root, "bundled") as driver:

            def agree(text, *arguments):
                found = [row.revision for row in printed(driver, text, "commits")]
                assert found == git(root, "log", "--format=%H", *arguments).split(), text

            for spec in ("left..right", "left...right", "left..", "...right", f"{hashes[-1][:7]}..left~0"):
                rows = printed(driver, f"rev:{spec}", "files")
                assert [(row.path, tuple(row.change)) for row in rows] == list(changes_by_git(root, spec).items())
                agree(f"rev:{spec}", spec)
            agree("rev:left rev:right", "left", "right")
            agree("!rev:left", "HEAD", "^left")
            agree("rev:*", "--all")
            if all(len(each.parents) < 2 for each in history):  # Git leaves out a merge's own edits
                agree("rev:left...right code:needle", "-M", "-Sneedle", "left...right")
            moment = datetime.fromtimestamp(FIRST_TIME + data.draw(st.integers(0, 9))).astimezone().isoformat()
            agree(f"since:{moment}", f"--since={moment}")
            agree(f"until:{moment}", f"--until={moment}")
            author = data.draw(st.sampled_from(AUTHORS))
            agree(f'rev:right author:"{author.upper()}"', f"--author={author}", "right")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rev:topic", ["Move", "Begin"]),
        ("rev:topic new/", ["Move"]),
        ("rev:* author:lovelace", ["Move"]),
        ("rev:* author:@new.invalid", ["Move"]),
        ("rev:* author:old.invalid", []),
        ('rev:* author:"ada love', ["Move"]),
        ("rev:* author:'ada love'", ["Move"]),
        ("rev:* !author:grace", ["Move"]),
        ("rev:* author:ada author:grace begin", ["Begin"]),
        ("rev:* since:2025-06-01", ["See rev:x author:y"]),
        ("rev:* since:2025 until:2025-05", ["Move"]),
        ("until:2025-06-01", ["See rev:x author:y", "Begin"]),
        ("since:1d", []),
        (r"\rev:x \author:y", ["See rev:x author:y"]),
        ('"author:y"', ["See rev:x author:y"]),
    ],
)
def test_terms_choose_commits(forked, drive, in_utc, text, expected):
    assert subjects(drive(forked), text) == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("since:2w", "2025-03-17 10:00:00"),
        ("since:2.weeks.ago", "2025-03-17 10:00:00"),
        ("since:90min", "2025-03-31 08:30:00"),
        ("since:1mo", "2025-02-28 10:00:00"),
        ("until:1y", "2024-03-31 10:00:00"),
        ("since:yesterday", "2025-03-30 00:00:00"),
        ("until:today", "2025-03-31 23:59:59"),
        ("until:2024-02", "2024-02-29 23:59:59"),
        ("until:2024", "2024-12-31 23:59:59"),
        ("since:2024-06-01T08:15+02:00", "2024-06-01 06:15:00"),
    ],
)
def test_dates(in_utc, word, expected):
    assert str(datetime.fromtimestamp(bound_of(as_term(word), datetime(2025, 3, 31, 10).timestamp()))) == expected


@pytest.mark.parametrize("mode", ["files", "commits"])
@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ("nope", "nope"),
        ("main..nope", "nope"),
        ("--output=made..main", "--output=made"),
        ("main...--all", "--all"),
        ("-p", "-p"),
        ("^main", "^main"),
        ("main^!", "main^!"),
        ("main@{upstream}", "main@{upstream}"),
        ("main:a.py", "main:a.py"),
    ],
)
def test_a_missing_revision_is_named_and_is_never_an_option(forked, drive, mode, spec, named):
    with pytest.raises(UserError) as error:
        printed(drive(forked), f"rev:{spec}", mode)
    assert str(error.value).startswith(f"There is no revision {named} ")
    assert git(forked, "status", "--porcelain") == ""


@pytest.mark.parametrize("word", ["since:2025-02-30", "until:soon", "since:--all", "since:999999y", "since:3m"])
def test_a_date_that_does_not_exist_is_named(forked, word):
    code, output, errors = run(forked, "--mode", "commits", "--filter", word)
    assert (code, output, word in errors) == (2, "", True)


def test_the_files_of_a_range_take_words_and_filters(forked, drive):
    driver = drive(forked)
    assert driver.paths("rev:topic") == driver.paths("rev:main...topic") == ["a.py", "gone.txt", "new/b.py"]
    assert driver.paths("rev:main..topic") == [".mailmap", "a.py", "gone.txt", "new/b.py"]
    assert driver.paths("new/ rev:topic") == driver.paths("rev:topic bpy") == ["new/b.py"]
    assert driver.paths("rev:topic git:deleted") == ["gone.txt"]
    assert driver.paths("rev:main", base="v1") == [".mailmap"]
    assert driver.paths("rev:v1") == []
    assert "v1 has no commit that main lacks" in driver.picker.listing.empty_reason
    write(forked, {"rev:topic": ""})
    assert run(forked, "--filter", r"\rev:topic")[:2] == (0, "rev:topic\n")


@pytest.mark.parametrize("name", ["main", "HEAD", "@", "heads/main"])
def test_any_name_of_the_trunk_is_compared_with_the_remotes(forked, drive, name):
    write(root := cloned(forked), {"unpushed": ""})
    commit(root)
    git(root, "branch", "develop")
    assert drive(root).paths(f"rev:{name}") == ["unpushed"]


def test_lists_follow_a_branch_that_moves(forked, drive):
    git(forked, "branch", "ada/work", "v1")
    driver = drive(forked)
    assert driver.paths("rev:main...ada/work") == []
    git(forked, "branch", "--force", "ada/work", "topic")
    driver.until(lambda: len(driver.rows) == 3)
    assert len(driver.search("rev:*", "commits")) == 3
    made = git(forked, "commit-tree", "-p", "topic", "-m", "More", "topic^{tree}").strip()
    git(forked, "branch", "--force", "ada/work", made)
    driver.until(lambda: [ref.name for ref in driver.rows[0].refs] == ["ada/work"] and driver.rows[0].text == "More")


def test_rows_have_their_branches_and_tags(forked):
    git(root := cloned(forked), "tag", "light")
    _, output, _ = run(root, "--mode", "commits", "--json", "--filter", "rev:*")
    refs = [json.loads(line)["refs"] for line in output.splitlines()]
    assert refs == [["main", "light", "origin/main"], ["origin/topic"], ["v1"]]
    assert run(root, "--filter", "rev:topic")[2].endswith("There is origin/topic.\n")


def test_a_shallow_clone_says_what_it_lacks(forked):
    root = cloned(forked, "--depth=1", "--no-single-branch", "--no-tags")
    assert "share no commit in this shallow clone" in run(root, "--filter", "rev:main...origin/topic")[2]
    assert "no revision main^ in this shallow clone" in run(root, "--filter", "rev:main^..main")[2]
    assert run(root, "--filter", "rev:main..origin/topic")[:2] == (0, ".mailmap\na.py\ngone.txt\nnew/b.py\n")
    code, _, errors = run(root, "--mode", "commits", "--filter", "rev:main..origin/topic")
    assert (code, "shallow" in errors) == (2, True)
    commit(root)
    assert run(root, "--mode", "commits", "--filter", "rev:origin/main..")[0] == 0
    assert run(root, "--mode", "commits", "--filter", "since:1w")[0] == 0


def test_a_partial_clone_says_what_it_lacks(forked, launch):
    root = cloned(forked, "--filter=blob:none")
    objects = git(root, "count-objects", "--verbose")
    app = launch(root, "rev:origin/topic")
    app.see("1 of 3", "no line counts in a partial clone", "not in this partial clone")
    assert git(root, "count-objects", "--verbose") == objects


def test_a_version_in_a_partial_clone_names_the_files_that_it_lacks(repo, drive):
    origin = repo({"a.py": "def f():\n    pass\n\nf()\n", "b.py": "from a import f\nf()\n"})
    write(origin, {"b.py": ""})
    commit(origin)
    root = cloned(origin, "--filter=blob:none")
    driver, old = drive(root), git(root, "rev-parse", "HEAD^").strip()
    rows = driver.search("f", "text", origin="a.py", line=1, lead="def ", revision=old)
    assert [(row.path, row.line) for row in rows if row.path] == [("a.py", 4)]
    assert list(driver.picker.listing.gaps.skipped) == ["b.py"]


def test_a_version_finds_a_word_with_backslashes(repo, drive):
    root = repo({"a.php": "use App\\Entity;\n", "b.php": ""})
    old = git(root, "rev-parse", "HEAD").strip()
    write(root, {"a.php": ""})
    commit(root)
    driver = drive(root)
    version, snapshot = OldVersion(root, old, "a.php"), driver.run(driver.workspace.exact())
    assert driver.run(version.holders("App\\Entity", [], snapshot)) == ["a.php"]
