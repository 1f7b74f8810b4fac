"""The base of a branch, the commits that blame looks through, and lists that follow the refs."""

import pytest

from fff_tui.repo.blame import blame
from fff_tui.repo.git import GitReader
from tests.support.driving import Driver, StoppedClock
from tests.support.repos import commit, git, git_version, write
from tests.test_commits import cloned
from tests.test_merges import save
from tests.test_safety import unchanged

needs_reftable = pytest.mark.skipif(git_version() < (2, 45), reason="this Git has no reftable")
REF_FORMATS = ["files", "no reflog", pytest.param("reftable", marks=needs_reftable)]


@pytest.fixture
def drive(cleanup):
    """With the clock stopped, only the polling of Git's own files can notice a change."""
    return lambda root: cleanup.enter_context(Driver(root, "bundled", clock=StoppedClock()))


@pytest.fixture
def line(repo):
    """Four commits in a row, on `topic`. Each adds a file named after its distance from the head."""
    root = repo({"3": ""})
    git(root, "branch", "--move", "topic")
    for name in "210":
        save(root, name, {name: name})
    return root


@pytest.mark.parametrize(
    ("refs", "base"),
    [
        ({"heads/main": 3, "heads/develop": 1}, "develop"),
        ({"heads/main": 1, "heads/develop": 3}, "main"),
        ({"heads/main": 3, "remotes/origin/main": 1}, "origin/main"),
        ({"heads/main": 1, "remotes/origin/main": 3, "remotes/origin/HEAD": "origin/main"}, "main"),
        ({"remotes/origin/main": 3, "remotes/origin/HEAD": "origin/main", "remotes/upstream/main": 1}, "upstream/main"),
        ({"heads/master": 3, "remotes/fork/develop": 1, "heads/dev/ada": 0}, "fork/develop"),
        ({"heads/main": 1, "heads/develop": 1, "remotes/origin/main": 1}, "main"),
    ],
)
def test_the_base_is_the_nearest_trunk(line, drive, refs, base):
    for ref, place in refs.items():
        if isinstance(place, str):
            git(line, "symbolic-ref", f"refs/{ref}", f"refs/remotes/{place}")
        else:  # each trunk has gone on since
            tip = git(line, "commit-tree", "-p", f"HEAD~{place}", "-m", ref, f"HEAD~{place}^{{tree}}").strip()
            git(line, "update-ref", f"refs/{ref}", tip)
    driver = drive(line)
    assert driver.paths("git:branch") == ["0"]
    assert driver.picker.listing.chips == [f"vs {base}"]
    assert [row.text for row in driver.search("git:branch", "commits")] == ["0"]


@pytest.mark.parametrize("branch", ["main", "dev"])
def test_on_a_trunk_the_work_is_what_the_remotes_main_line_lacks(line, drive, branch):
    git(line, "branch", "--move", branch)
    git(line, "update-ref", "refs/remotes/origin/main", "HEAD~2")
    git(line, "update-ref", "refs/remotes/origin/dev", "HEAD")
    assert drive(line).paths("git:branch") == ["0", "1"]


@pytest.mark.parametrize("remote_branch", ["origin dev", "host main"])
@pytest.mark.parametrize("pushed", ["HEAD", "HEAD~"])
def test_a_branch_that_was_pushed_to_try_it_out_keeps_its_base(line, drive, tmp_path, remote_branch, pushed):
    remote, branch = remote_branch.split()
    git(tmp_path, "init", "--quiet", "--bare", "remote")
    git(line, "remote", "add", remote, tmp_path / "remote")
    git(line, "branch", "main", "HEAD~2")
    git(line, "push", "--quiet", remote, f"{pushed}:refs/heads/{branch}")
    git(line, "update-ref", "refs/remotes/laptop/topic", "HEAD")
    git(line, "symbolic-ref", "refs/remotes/laptop/HEAD", "refs/remotes/laptop/topic")
    assert drive(line).paths("git:branch") == ["0", "1"]


def test_a_review_follows_its_base(line, drive):
    git(line, "update-ref", "refs/remotes/origin/main", "HEAD~2")
    driver = drive(line)
    assert driver.paths("git:branch") == ["0", "1"]
    git(line, "update-ref", "refs/remotes/origin/main", "HEAD~")
    driver.until(lambda: [row.path for row in driver.rows] == ["0"])


@pytest.fixture
def reformatted(repo):
    root = repo({"a.py": "call( 1 )\n"})
    save(root, "Reformat", {"a.py": "call(1)\n"})
    return root, git(root, "rev-parse", "HEAD").strip()


def blamed_subject(root):
    with unchanged(root):
        return blame(GitReader(), root, "a.py")[0].commit.subject


@pytest.mark.parametrize(
    "content",
    ["{0}\n", "\ufeff# Black\r\n{0}  # why\r\n", "not a hash\n{1}\n" + "1" * 40 + "\n1234567\n", "{2}"],
)
def test_blame_looks_through_the_commits_of_the_usual_file(reformatted, content):
    root, commit = reformatted
    assert blamed_subject(root) == "Reformat"
    write(root, {".git-blame-ignore-revs": content.format(commit, commit[:10], commit.upper())})
    assert blamed_subject(root) == "Change"


def test_a_configured_ignore_file_is_used_if_it_is_there(reformatted):
    root, commit = reformatted
    git(root, "config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    git(root, "config", "blame.ignoreRevsFile", "tools/ignored")
    assert blamed_subject(root) == "Reformat"
    write(root, {"tools/ignored": commit})
    assert blamed_subject(root) == "Change"


def test_an_ignored_commit_that_a_partial_clone_lacks_is_not_fetched(reformatted):
    root = cloned(reformatted[0], "--filter=blob:limit=1m")
    write(root, {".git-blame-ignore-revs": f"{'1' * 40}\n{reformatted[1]}\n"})
    assert blamed_subject(root) == "Change"


@pytest.fixture(params=REF_FORMATS)
def any_format(request, repo):
    if request.param == "no reflog":
        git(repo({}, name="other"), "config", "--global", "core.logAllRefUpdates", "false")
    root = repo({"a": "a\n"}, *(["--ref-format=reftable"] if request.param == "reftable" else []))
    git(root, "checkout", "--quiet", "-b", "ada/topic")
    save(root, "Second", {"a": "b\n"})
    return root


@pytest.mark.parametrize("is_linked", [False, True])
def test_commits_follow_a_head_that_moves_without_the_index(any_format, drive, tmp_path, is_linked):
    root = any_format
    if is_linked:
        git(root, "worktree", "add", "-b", "ada/linked", root := tmp_path / "linked")
    driver = drive(root)
    assert [row.text for row in driver.search("", "commits")] == ["Second", "Change"]
    amended = git(root, "commit-tree", "-p", "HEAD~", "-m", "Amended", "HEAD^{tree}").strip()
    git(root, "update-ref", "HEAD", amended)
    driver.until(lambda: [row.text for row in driver.rows] == ["Amended", "Change"])
    git(root, "reset", "--quiet", "--soft", "HEAD~")
    driver.until(lambda: [row.text for row in driver.rows] == ["Change"])


def test_commits_follow_a_clone_that_is_deepened(line, drive):
    root = cloned(line, "--depth=1")
    driver = drive(root)
    assert len(driver.search("", "commits")) == 1
    git(root, "fetch", "--quiet", "--deepen=1")
    driver.until(lambda: len(driver.rows) == 2)
    assert len(driver.paths("", "commits", commit="HEAD~")) == 3
    git(root, "fetch", "--quiet", "--unshallow")
    driver.until(lambda: [row.path for row in driver.rows] == ["1"])
    assert (len(driver.search("", "commits")), driver.picker.listing.gaps.unsearched) == (4, "")


def test_blame_follows_an_amended_commit(any_format, launch):
    terminal = launch(any_format, "a", size=(160, 30))
    terminal.see("1 of 1")
    terminal.press("alt+g")
    terminal.see("Tests", "Second")
    git(any_format, "commit", "--quiet", "--amend", "--message=Amended", "--author=Ada <ada@example.invalid>")
    terminal.see("Ada", "Amended")


@pytest.mark.parametrize(("flags", "base", "total"), [((), "release", 2), (("--base", "main"), "main", 1)])
def test_a_resumed_review_keeps_its_base_and_files(line, launch, tmp_path, flags, base, total):
    git(line, "branch", "release", "HEAD~3")
    git(line, "branch", "main", "HEAD~")
    write(tmp_path, {"listed": "0\n1\n2\nnew\n"})
    write(line, {"new": "", "unlisted": ""})
    scope = ("--base", "release", "--exclude", "2", "--exclude", "new", "--files-from", tmp_path / "listed")
    first = launch(line, *scope, "git:branch", size=(160, 30))
    first.see("vs release", "1 of 2")
    first.press("esc")
    first.exit_code()
    launch(line, "--resume", *flags, size=(160, 30)).see(f"vs {base}", f"1 of {total} ")


def test_a_base_that_is_a_tag_is_followed_when_it_moves(drive, repo):
    root = repo({"a": ""})
    git(root, "tag", "release/1")
    write(root, {"b": ""})
    commit(root)
    driver = drive(root)
    assert driver.paths("git:branch", base="release/1") == ["b"]
    git(root, "tag", "--force", "release/1")
    driver.until(lambda: not driver.rows)
