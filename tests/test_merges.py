"""The log of a file, of a line and of a piece of code, in histories with real merges. Git's blame is the oracle."""

import itertools
import os
import random
import subprocess
from contextlib import suppress

import pytest

from fff_tui.query.options import Case
from fff_tui.repo import differences
from tests.support.driving import Driver
from tests.support.histories import FIRST_TIME, blamed, printed
from tests.support.repos import git, make_repo, write
from tests.test_commits import EXAMPLES, cloned, logged
from tests.test_safety import Canary, unchanged

TEXT = "".join(f"line {number} of the text\n" for number in range(1, 13))
BRANCHES = ("main", "one", "two")


@pytest.fixture
def drive(cleanup):
    return lambda root: cleanup.enter_context(Driver(root, "bundled"))


def save(root, message, files=()):
    write(root, dict(files))
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", message)


def merge(root, *branches):
    """Leaves the merge uncommitted, with its conflicts."""
    with suppress(subprocess.CalledProcessError):
        git(root, "merge", "--no-ff", "--no-commit", *branches)


def subjects(driver, text="", **options):
    return [row.text for row in printed(driver, text, "commits", **options)]


def paths_in(root, commit):
    return git(root, "ls-tree", "-rz", "--name-only", commit).split("\0")[:-1]


class RandomHistory:
    """Three branches that edit, rename, split and delete files, and merge each other. No two lines are alike."""

    def __init__(self, root, seed, monkeypatch):
        self.chance, self.numbers = random.Random(seed), itertools.count()
        self.root = make_repo(root, {self.new_name(): self.new_lines(12) for _ in range(2)})
        for branch in BRANCHES[1:]:
            git(root, "branch", branch)
        steps = [self.edit] * 5 + [self.rename] * 2 + [self.merge] * 4 + [self.add, self.split, self.delete]
        for number in range(24):
            # Commits that share a second are as usual as they are awkward.
            monkeypatch.setenv("GIT_COMMITTER_DATE", f"{2 * FIRST_TIME + number // (1 + seed % 3)} +0000")
            git(root, "checkout", "--quiet", self.chance.choice(BRANCHES))
            self.chance.choice(steps)()
            save(root, f"Step {number}")
        git(root, "checkout", "--quiet", "main")
        for branch in BRANCHES[1:]:
            self.merge(branch)
            save(root, f"Merge {branch}")

    def new_name(self):
        return self.chance.choice(["{}.py", "src/{}.py", "sp ace/é{}.py"]).format(next(self.numbers))

    def new_lines(self, count):
        return "".join(f"<{next(self.numbers)}> {self.chance.randbytes(8).hex()}\n" for _ in range(count))

    def files(self):
        return sorted(file for file in self.root.rglob("*.py*") if ".git" not in file.parts)

    def add(self):
        write(self.root, {self.new_name(): self.new_lines(self.chance.choice([0, 12]))})

    def edit(self):
        file = self.chance.choice(self.files())
        lines = file.read_text().splitlines(keepends=True)
        at = self.chance.randint(0, len(lines))
        lines[at : at + self.chance.randint(0, 1)] = [self.new_lines(self.chance.randint(0, 2))]
        file.write_text("".join(lines))

    def rename(self):
        os.renames(self.chance.choice(self.files()), self.root / self.new_name())

    def split(self):
        file = self.chance.choice(self.files())
        lines = file.read_text().splitlines(keepends=True)
        write(self.root, {self.new_name(): "".join(lines[2:]), self.new_name(): "".join(lines[:-3])})
        file.unlink()

    def delete(self):
        if len(files := self.files()) > 3:
            self.chance.choice(files).unlink()

    def merge(self, branch=None):
        merge(self.root, branch or self.chance.choice(BRANCHES))
        for file in self.files():  # a conflict is settled by keeping both sides
            lines = file.read_text().splitlines(keepends=True)
            file.write_text("".join(dict.fromkeys(line for line in lines if line[:2] not in ("<<", "==", ">>"))))
        if not self.files():
            self.add()
        self.chance.choice([self.edit, self.rename, *[lambda: None] * 3])()


@pytest.mark.parametrize("seed", range(EXAMPLES))
def test_every_commit_that_blame_names_is_in_the_log(tmp_path, monkeypatch, drive, seed):
    history = RandomHistory(tmp_path / "repo", seed, monkeypatch)
    root, driver = history.root, drive(history.root)
    merges = set(logged(root, "--merges"))
    lines, base = [], history.chance.choice(logged(root)[1:9])
    for path in paths_in(root, "HEAD"):
        rows, blame = printed(driver, "", "commits", file=path), blamed(root, path)
        commits = [row.revision for row in rows]
        assert set(commits) >= {commit for commit, _ in blame}
        assert len(set(commits)) == len(commits)
        for row in rows:
            assert git(root, "log", "-1", "-m", "--format=", "--name-only", row.revision, "--", row.path)
        of_branch = [row.revision for row in printed(driver, "git:branch", "commits", file=path, base=base)]
        assert set(of_branch) <= set(logged(root, f"{base}.."))
        assert set(of_branch) >= {commit for commit, _ in blame}.intersection(logged(root, f"{base}.."))
        times = [int(git(root, "log", "-1", "--format=%ct", commit)) for commit in commits]
        assert times == sorted(times, reverse=True)
        lines += [(path, number, *origin) for number, origin in enumerate(blame, 1)]

    in_merges = [line for line in lines if line[2] in merges]
    for path, number, commit, text in in_merges[:3] + history.chance.sample(lines, min(3, len(lines))):
        rows = printed(driver, "", "commits", file=path, line=number)
        assert commit in [row.revision for row in rows]
        assert all(row.path in paths_in(root, row.revision) for row in rows)

        found = [row.revision for row in printed(driver, f"code:{text}", "commits")]
        assert [each for each in found if each not in merges] == logged(root, "--no-merges", "-M", f"-S{text}")
        in_file = {row.revision for row in printed(driver, f"code:{text}", "commits", file=path)}
        assert merges & in_file <= set(found)
        first = next(each for each in logged(root, "--reverse", "--topo-order") if holds(root, each, text))
        assert first in found
        for each in merges.intersection(found):  # it differs from both parents in where the text is
            assert holds(root, each, text) not in (holds(root, f"{each}^1", text), holds(root, f"{each}^2", text))


def holds(root, commit, text):
    done = subprocess.run(["git", "-C", root, "grep", "-cF", "-e", text, commit], capture_output=True, text=True)
    return [line.partition(":")[2] for line in done.stdout.splitlines()]


@pytest.fixture
def forked(repo):
    """`side` and `main` have each added a call to the same file, far apart."""
    root = repo({"a.py": TEXT})
    git(root, "checkout", "--quiet", "-b", "side")
    save(root, "Side", {"a.py": TEXT + "call(side)\n"})
    git(root, "checkout", "--quiet", "main")
    save(root, "Main", {"a.py": "call(main)\n" + TEXT})
    return root


@pytest.mark.parametrize("attributes", ["", "*.py -diff"])
def test_a_merge_is_listed_for_what_it_wrote_and_not_for_what_it_carried(forked, drive, attributes):
    write(forked, {".git/info/attributes": attributes})
    git(forked, "branch", "later", "side")
    merge(forked, "side")
    text = (forked / "a.py").read_text().replace("line 6 of the text", "Überholt()")
    save(forked, "Writes", {"a.py": text})
    git(forked, "checkout", "--quiet", "later")
    save(forked, "Later", {"a.py": TEXT.replace("line 9", "nine") + "call(side)\n"})
    merge(forked, "main")
    save(forked, "Carries")
    driver = drive(forked)
    assert subjects(driver, "code:Überholt") == subjects(driver, "*.py code:Überholt") == ["Writes"]
    assert subjects(driver, "code:überHOLT(", case=Case.IGNORE) == ["Writes"]
    assert subjects(driver, "code:Überholt", file="a.py") == ["Writes"]
    assert subjects(driver, "*.js code:Überholt") == subjects(driver, "code:überholt") == []
    assert subjects(driver, "code:line 6") == ["Writes", "Change"]
    assert sorted(subjects(driver, "code:call(")) == ["Main", "Side"]
    assert sorted(subjects(driver, file="a.py")) == ["Change", "Later", "Main", "Side", "Writes"]


@pytest.mark.parametrize("renames", ["main", "side"])
def test_a_settled_conflict_is_in_the_log_but_not_for_the_code_that_it_carried(repo, drive, renames):
    root = repo({"old.py": TEXT})
    for branch, start in [("side", "needle\n"), ("main", "")]:
        git(root, "checkout", "--quiet", "-B", branch, "main")
        (root / "old.py").unlink()
        save(root, branch, {"new.py" if branch == renames else "old.py": f"{start}{TEXT}{branch}\n"})
    merge(root, "side")
    save(root, "Keeps both", {"new.py": f"needle\n{TEXT}main\nside\n"})
    driver = drive(root)
    assert sorted(subjects(driver, file="new.py")) == ["Change", "Keeps both", "main", "side"]
    assert subjects(driver, "code:needle", file="new.py") == subjects(driver, "code:needle") == ["side"]


def test_a_branchs_log_of_a_line_is_empty_if_the_base_wrote_it(forked, drive):
    git(forked, "checkout", "--quiet", "side")
    driver = drive(forked)
    for base in ("main", "main~"):
        assert subjects(driver, "git:branch", file="a.py", line=1, base=base) == []
        assert subjects(driver, "git:branch", file="a.py", line=13, base=base) == ["Side"]
    assert subjects(driver, "git:branch", file="a.py", line=13, base="side") == []


def test_a_branchs_log_of_a_file_that_the_base_deleted(forked, drive):
    git(forked, "rm", "--quiet", "a.py")
    save(forked, "Delete")
    save(forked, "Go on")
    git(forked, "checkout", "--quiet", "side")
    merge(forked, "main")
    save(forked, "Keep")
    assert subjects(drive(forked), "git:branch", file="a.py") == ["Side"]


def test_a_merge_that_adds_and_deletes_files_among_three_parents(forked, drive):
    git(forked, "checkout", "--quiet", "-b", "third", "main~")
    save(forked, "Third", {"c.py": "third\n"})
    git(forked, "checkout", "--quiet", "main")
    merge(forked, "side", "third")
    (forked / "a.py").unlink()
    save(forked, "Octopus", {"new.py": "born here\n"})
    driver = drive(forked)
    assert subjects(driver, "code:born") == subjects(driver, file="new.py") == ["Octopus"]
    assert subjects(driver, "code:line 6") == ["Octopus", "Change"]
    assert subjects(driver, "code:third") == ["Third"]


@pytest.fixture
def renamed_aside(repo):
    root = repo({"old.py": TEXT})
    git(root, "checkout", "--quiet", "-b", "side")
    git(root, "mv", "old.py", "new.py")
    save(root, "Rename")
    git(root, "checkout", "--quiet", "main")
    save(root, "Edit", {"old.py": TEXT.replace("line 3", "three")})
    merge(root, "side")
    save(root, "Merge")
    return root


def test_an_edit_beside_a_rename_is_in_the_log(renamed_aside, drive):
    driver = drive(renamed_aside)
    rows = printed(driver, "", "commits", file="new.py")
    assert {row.text: row.path for row in rows} == {"Rename": "new.py", "Edit": "old.py", "Change": "old.py"}
    assert subjects(driver, "code:three") == subjects(driver, "code:three", file="new.py") == ["Edit"]


def test_merges_are_read_without_running_or_writing(renamed_aside, drive, tmp_path):
    canary, root = Canary(tmp_path), renamed_aside
    write(root, {".git/info/attributes": "* filter=x diff=x merge=x\n"})
    for key in ("filter.x.smudge", "diff.x.textconv", "diff.x.command", "merge.x.driver"):
        git(root, "config", key, canary.path)
    with unchanged(root):
        driver = drive(root)
        assert len(subjects(driver, file="new.py")) == 3
        assert subjects(driver, "code:three") == ["Edit"]
    canary.check_bait(root, "log", "-Sthree")


def test_a_blobless_clone_lists_what_it_can_of_a_file_and_says_what_it_lacks(renamed_aside, drive):
    root = cloned(renamed_aside, "--filter=blob:none")
    save(root, "Move it all", {"b.py": "b\n"})
    git(root, "mv", "b.py", "c.py")
    save(root, "Move b")
    with unchanged(root):
        driver = drive(root)
        assert subjects(driver, file="c.py") == ["Move b", "Move it all"]
        assert {"Rename", "Change"} <= {row.text for row in driver.search("", "commits", file="new.py")}


def test_a_copy_or_an_empty_file_has_only_its_own_commits(repo, drive):
    root = repo({"pkg/__init__.py": "", "pkg/.keep": "", "a.py": TEXT})
    (root / "pkg/.keep").unlink()
    save(root, "Add", {"pkg/py.typed": "", "copy.py": TEXT})
    git(root, "mv", "pkg", "lib")
    save(root, "Move")
    driver = drive(root)
    assert subjects(driver, file="copy.py") == ["Add"]
    assert subjects(driver, file="lib/py.typed") == ["Move", "Add"]
    assert subjects(driver, file="lib/__init__.py") == ["Move", "Change"]


def test_a_file_keeps_its_past_when_it_is_restored_but_not_that_of_a_namesake(repo, drive):
    root = repo({"a.py": TEXT, "b.py": "another file\n"})
    git(root, "rm", "--quiet", "a.py")
    save(root, "Delete a")
    git(root, "rm", "--quiet", "b.py")
    save(root, "Delete b")
    save(root, "Restore a", {"a.py": TEXT})
    git(root, "mv", "a.py", "b.py")
    save(root, "Rename")
    assert subjects(drive(root), file="b.py") == ["Rename", "Restore a", "Delete a", "Change"]


def test_a_rename_among_more_files_than_a_command_can_name(repo, drive, monkeypatch):
    monkeypatch.setattr(differences, "MAX_PATHSPEC_CHARACTERS", 30)
    root = repo({f"old/{number}.py": TEXT + f"own {number}\n" * 3 for number in range(9)})
    git(root, "mv", "old", "new")
    save(root, "Move", {"new/7.py": TEXT + "own 7\n" * 4})
    assert [row.path for row in printed(drive(root), "", "commits", file="new/7.py")] == ["new/7.py", "old/7.py"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [("Übersicht", "übersicht"), ("ПРИВЕТ", "привет"), ("ΟΔΟΣ", "οδος"), ("é.*[x]{1}\\ $日(", "É.*[X]{1}\\ $日(")],
)
def test_code_is_found_in_any_case_of_any_script(repo, drive, written, typed):
    root = repo({"a": "éax\n"})
    save(root, "Add", {"a": "éax\nother\n", "b": f"{written}\n"})
    driver = drive(root)
    assert subjects(driver, f"code:{typed}") == []
    assert subjects(driver, f"code:{typed}", case=Case.IGNORE) == ["Add"]
    driver.search("", "commits", commit="HEAD", sought=typed, case=Case.IGNORE)
    assert driver.picker.listing.selected.path == "b"
