"""A script that lists files asks Git about its matches only, and finds what a whole status would."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import CalledProcessError

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fff_tui.repo.lister import Lister
from fff_tui.repo.narrow_status import MOST_PATHS
from tests.conftest import run
from tests.support.repos import git, make_repo, stand_in_for_git, write

WHOLE = "--untracked-files=all --ignored=matching"
TRACKED = ["a/b/x.c", "a/b/y.o", "a/x.c", "b/z", "-n", ":(top)q", "[ab]/*", "é"]
PATHS = st.sampled_from([*TRACKED, "a", "a/b", "b", "a/new.c", "new/deep/x.c", "new/y.o", "b/z/inner"])
RULE_FILES = st.sampled_from([".gitignore", "a/.gitignore", "a/.ignore", "a/b/.rgignore", "new/.ignore", "b/.ignore/x"])
RULES = st.lists(st.sampled_from(["*.o", "!*.o", "new/", "x.c", ".*ignore", "a/", "b", "/*"]), max_size=3).map(
    "\n".join
)


def remove(root, path):
    file = root / path
    shutil.rmtree(file) if file.is_dir() and not file.is_symlink() else file.unlink(missing_ok=True)


def edit(root, path):
    remove(root, path)
    write(root, {path: "edited"})


def link(root, path):
    remove(root, path)
    (root / path).symlink_to(root.parent / "outside")


def nest(root, path):
    remove(root, path)
    make_repo(root / path, {"x.c": ""})


def stage(root, path):
    git(root, "--literal-pathspecs", "add", "--all", "--force", "--", path)


def untrack(root, path):
    git(root, "--literal-pathspecs", "rm", "-r", "--force", "--cached", "--", path)


def split_off(root, path):
    untrack(root, path)
    make_repo(root / path, {})


def assume_unchanged(root, path):
    git(root, "update-index", "--assume-unchanged", "--", path)


@settings(max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.dictionaries(RULE_FILES, RULES, max_size=2),
    st.lists(
        st.tuples(st.sampled_from([remove, edit, link, nest, stage, untrack, split_off, assume_unchanged]), PATHS),
        max_size=6,
    ),
    st.one_of(st.none(), st.lists(PATHS, max_size=6)),
)
def test_a_narrow_reading_agrees_with_a_whole_one(tmp_path, rules, steps, wanted):
    root = make_repo(Path(tempfile.mkdtemp(dir=tmp_path), "repo"), dict.fromkeys(TRACKED, ""))
    os.utime(root / ".git/index", (2e9, 2e9))  # or files of the same second would look copied
    write(root.parent, {"outside/x.c": "", "outside/z": ""})
    write(root, rules)
    for step, path in steps:
        with suppress(OSError, CalledProcessError):  # an earlier step is in its way
            step(root, path)
    lister, whole = Lister(root), Lister(root).read()[0]
    lister.read_ahead(with_status=True, narrowly=True)
    if lister.narrow:
        lister.narrow.set_matches(wanted)
    unasked = set() if wanted is None else set(git(root, "ls-files", "-z").split("\0")) - set(wanted)

    def view(snapshot):
        return {path: snapshot.states.get(path) for path in snapshot.files.paths if path not in unasked}

    narrow = lister.read()[0]
    assert (view(narrow), narrow.skipped) == (view(whole), whole.skipped)
    again = lister.read()[0]
    assert (again.files.paths, again.states, again.ignored) == (whole.files.paths, whole.states, whole.ignored)


@pytest.fixture
def statuses(tmp_path, monkeypatch):
    """Returns what follows the fixed options of each `git status` so far."""
    log = tmp_path / "commands"
    monkeypatch.setenv("PATH", stand_in_for_git(tmp_path / "bin", f'echo "$*" >> "{log}"'))
    return lambda: [line.partition("--no-renames ")[2] for line in log.read_text().splitlines() if " status " in line]


@pytest.fixture
def changed(repo):
    crowd = dict.fromkeys((f"lib/mod{number}.c" for number in range(MOST_PATHS + 2)), "")
    root = repo({"a/parser.c": "", "b/parser.c": "", "gone/parser.c": "", ".gitignore": "*.o\n"} | crowd)
    write(root, {"b/parser.c": "edited", "new/parser.c": "", "a/parser.o": "", "lib/mod7.c": "edited"})
    shutil.rmtree(root / "gone")
    (root / "lib/mod0.c").unlink()
    os.utime(root / ".git/index", (2e9, 2e9))
    return root


def test_a_script_asks_about_its_few_matches(changed, statuses):
    assert run(changed, "--filter", "parser") == (0, "b/parser.c\nnew/parser.c\na/parser.c\n", "")
    assert statuses() == ["--untracked-files=no -- a/parser.c b/parser.c gone/parser.c"]


def test_a_script_with_no_tracked_match_needs_no_status(changed, statuses):
    write(changed, {"fresh.txt": ""})
    assert (run(changed, "--filter", "fresh"), statuses()) == ((0, "fresh.txt\n", ""), [])


@pytest.mark.parametrize(
    ("query", "status"), [("mod", "--untracked-files=no --"), ("git:modified mod", WHOLE), ("lib/ mod", WHOLE)]
)
def test_a_script_asks_about_all_files_for_a_broad_or_filtered_query(changed, statuses, query, status):
    paths = run(changed, "--filter", query)[1].split()
    assert (paths[0], "lib/mod0.c" in paths, statuses()) == ("lib/mod7.c", False, [status])


def test_a_script_finds_text_in_the_mode_that_the_user_configured(changed, configure):
    configure('mode = "text"')
    write(changed, {"new/parser.c": "edited", "a/parser.o": "edited"})
    assert run(changed, "--filter", "edited", "--output", "files")[1] == "b/parser.c\nlib/mod7.c\nnew/parser.c\n"


@pytest.mark.parametrize("rules", [".ignore", "a/.ignore", "../.rgignore"])
def test_a_script_finds_what_ripgreps_rules_bring_back(changed, rules):
    write(changed, {rules: "!*.o\n", ".git/info/exclude": ".ignore\n"})
    assert "a/parser.o" in run(changed, "--filter", "parser")[1].split()


@pytest.mark.parametrize(("query", "hidden"), [("parser", "a/parser.c"), ("mod", "lib/mod1.c")])
def test_ripgreps_rules_count_inside_an_ignored_folder(changed, query, hidden):
    assert hidden in run(changed, "--filter", query)[1].split()
    write(changed, {".git/info/exclude": "/a/\n/lib/\n", "a/.ignore": "parser.c\n", "lib/.ignore": "mod1.c\n"})
    code, output, _ = run(changed, "--filter", query)
    assert (code, hidden in output.split()) == (0, False)


def test_a_file_that_moves_into_an_inner_repository_counts_as_changed(changed):
    split_off(changed, "a")
    os.utime(changed / ".git/index", (2e9, 2e9))
    assert run(changed, "--filter", "parser.c")[1].split()[:2] == ["a/parser.c", "b/parser.c"]
