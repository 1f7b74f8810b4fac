"""The commits mode: its lists are Git's own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings

from fff_tui.errors import UserError
from fff_tui.preview.loading import Subject
from fff_tui.query.options import Case
from fff_tui.repo import log
from tests.conftest import run
from tests.support.driving import Driver
from tests.support.generating import seeded
from tests.support.histories import FIRST_TIME, Made, blamed, changes_by_git, histories, import_history, printed
from tests.support.processes import running
from tests.support.repos import commit, git, write
from tests.test_safety import Canary, append_config, unchanged

EXAMPLES = int(os.environ.get("DIFFERENTIAL_EXAMPLES", "8"))
TEXT = "".join(f"line {number}\n" for number in range(1, 9))
STORY = [
    Made("Add the parser", {"old/parse.py": TEXT + "def gone(): pass\n", "README": "hello\n"}, author="Ada Lovelace"),
    Made("Drop a function\n\nNobody recieves it.", {"old/parse.py": TEXT, "README": "hello\n"}),
    Made("Move the parsre", {"src/parser.py": TEXT, "README": "hello\n"}),
    Made("Spell out three", {"src/parser.py": TEXT.replace("3", "three"), "README": "hello\n"}),
    Made("Greet the Parser's users", {"src/parser.py": TEXT.replace("3", "three"), "README": "hi\n"}),
]
ADD, DROP, MOVE, SPELL, GREET = (made.message.partition("\n")[0] for made in STORY)


@pytest.fixture
def story(tmp_path):
    return import_history(tmp_path / "story", STORY)


@pytest.fixture
def drive(cleanup):
    return lambda root, **options: cleanup.enter_context(Driver(root, "bundled", **options))


def subjects(driver, text="", **options):
    return [row.text for row in driver.search(text, "commits", **options)]


def logged(root, *arguments):
    return git(root, "log", "--format=%H", "--no-patch", *arguments).split()


def cloned(origin, *options):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, "clone", "--quiet", *options, origin.as_uri(), "clone")
    return origin.parent / "clone"


@settings(seeded, max_examples=EXAMPLES)
@given(history=histories())
def test_random_histories_give_gits_lists(history):
    with tempfile.TemporaryDirectory() as folder:
        root = import_history(Path(folder, "repo"), history)
        with Driver(root, "bundled") as driver:

            def found(text, **options):
                return [row.revision for row in printed(driver, text, "commits", **options) if not row.is_approximate]

            def touching(*pathspecs):
                listed = git(root, "log", "-c", "--full-history", "--name-only", "--format=%x00%H", "--", *pathspecs)
                return [record.split()[0] for record in listed.split("\0") if len(record.split()) > 1]

            assert found("") == logged(root)
            assert found("PARSER fix") == logged(root, "-i", "--all-match", "--grep=parser", "--grep=fix")
            assert found("x.y") == logged(root, "-F", "--grep=x.y")
            assert found("émile") == logged(root, "--author=Émile")
            # `test_merges.py` judges the merges, which `git log -S` leaves out.
            merges = set(logged(root, "--merges"))
            assert [each for each in found("code:needle") if each not in merges] == logged(root, "-Sneedle")
            with_word = [each for each in found("cache code:e and t") if each not in merges]
            assert with_word == logged(root, "--grep=cache", "-Se and t")
            assert found("*.js") == touching("*.js")
            assert found("!src/ *.py") == touching("*.py", ":!src")
            assert found("", folder="src") == touching("src")
            assert found("", only=frozenset({"-x", "old/"})) == touching("-x", "old")
            for path, text in list(history[-1].files.items())[-2:]:
                assert set(found("", file=path)) >= {commit for commit, _ in blamed(root, path)}
                if last := text.count("\n"):
                    rows = printed(driver, "", "commits", file=path, line=last)
                    expected = [each for each in logged(root, f"-L{last},{last}:{path}") if each not in merges]
                    assert [row.revision for row in rows if row.revision not in merges][: len(expected)] == expected
                    assert blamed(root, path)[last - 1][0] in [row.revision for row in rows]
                    assert rows[-1].path in git(root, "ls-tree", "-rz", "--name-only", rows[-1].revision).split("\0")
            for revision in logged(root)[:-1][:3]:
                files = {row.path: row.change for row in printed(driver, "", "commits", commit=revision)}
                assert files == changes_by_git(root, f"{revision}^", revision)


def test_a_row_tells_of_its_commit(story, drive):
    driver = drive(story)
    (row,) = driver.search("lovelace", "commits")
    full, short = git(story, "log", "-1", "--format=%H %h", "HEAD~4").split()
    assert (row.path, row.revision, row.commit) == ("", full, (full, short, "Ada Lovelace", FIRST_TIME, ADD))
    assert subjects(driver, short) == subjects(driver, full.upper()) == [ADD]
    assert subjects(driver, full[1:12]) == []


def test_typos_come_after_the_exact_matches_and_scripts_get_them_only_alone(story, drive):
    driver = drive(story)
    rows, listing = driver.search("parser", "commits"), driver.picker.listing
    assert [(row.text, row.is_approximate) for row in rows] == [(GREET, False), (ADD, False), (MOVE, True)]
    assert [listing.text_spans(row, 0, len(row.text)) for row in rows] == [[(10, 16)], [(8, 14)], [(9, 15)]]
    assert listing.total == 3
    assert [row.text for row in printed(driver, "parser", "commits")] == [GREET, ADD]
    assert [(row.text, row.is_approximate) for row in printed(driver, "drop receive", "commits")] == [(DROP, True)]
    assert subjects(driver, '"the parser"') == [GREET, ADD]
    assert [row.text for row in printed(driver, "Parser", "commits", case=Case.SENSITIVE)] == [GREET]


def test_paths_that_are_gone_and_code_that_is_gone(story, drive):
    driver = drive(story)
    for query in ("old/", "old/parse.py", "./old/parse.py", "**/parse.py", "old/*.py"):
        assert subjects(driver, query) == [MOVE, DROP, ADD]
    assert subjects(driver, "function old/") == [DROP]
    assert subjects(driver, "src/ code:def gone") == subjects(driver, "code:DEF GONE") == []
    assert subjects(driver, "code:DEF GONE", case=Case.IGNORE) == [DROP, ADD]
    for text in ("--output=x", "--", "-q", "-h"):
        assert subjects(driver, f"code:{text}") == []
    assert subjects(driver, "old/ code:def gone") == [DROP, ADD]
    row = driver.rows[0]
    expected = Subject(story, "", "", True, row.revision, sought="def gone")
    assert driver.picker.listing.subject(row, False) == expected


def test_a_file_is_followed_across_renames(story, drive):
    driver = drive(story)
    git(story, "mv", "src/parser.py", "staged.py")
    driver.run(driver.workspace.refresh())
    rows = driver.search("", "commits", file="staged.py")
    new, old = "src/parser.py", "old/parse.py"
    assert [(row.text, row.path) for row in rows] == [(SPELL, new), (MOVE, new), (DROP, old), (ADD, old)]
    expected = Subject(story, new, "", True, rows[1].revision, old_path=old)
    assert driver.picker.listing.subject(rows[1], False) == expected
    assert subjects(driver, "code:gone", file="staged.py") == [DROP, ADD]


def test_a_line_is_named_by_its_number_on_disk(story, drive):
    write(story, {"src/parser.py": "new\nnew\n" + TEXT.replace("3", "three") + "end\n"})
    driver = drive(story)
    rows = driver.search("", "commits", file="src/parser.py", line=5)
    assert [(row.text, row.path) for row in rows] == [(SPELL, "src/parser.py"), (ADD, "old/parse.py")]
    assert subjects(driver, file="src/parser.py", line=3) == [ADD]
    assert driver.picker.listing.chips == []
    write(story, {"README": "ho\n"})
    assert subjects(driver, file="README", line=1) == [GREET, ADD]
    assert driver.picker.listing.chips == ["the line before its uncommitted edit"]
    for line in (2, 11):
        with pytest.raises(UserError, match="not committed yet"):
            printed(driver, "", "commits", file="src/parser.py", line=line)


def test_each_commit_of_a_line_knows_where_the_line_is(tmp_path, drive):
    versions = ["a\nb = 0\nreturn total(x)\n", "1\n2\n3\na\nc = 1\nreturn total(y)\n", "1\n2\n3\na\nreturn total(z)\n"]
    driver = drive(import_history(tmp_path / "repo", [Made("Edit", {"f": text}) for text in versions]))
    rows, listing = driver.search("", "commits", file="f", line=5), driver.picker.listing
    assert [listing.subject(row, False).line for row in rows] == [5, 6, 3]
    assert list(map(str, listing.filters)) == ["f:5"]


def test_the_log_of_an_untracked_file_says_why_it_is_empty(story, drive):
    write(story, {"new.py": "x\n"})
    driver = drive(story)
    assert subjects(driver, file="new.py") == []
    assert driver.picker.listing.empty_reason == "new.py is not committed yet."


@pytest.mark.parametrize(
    ("typed", "read_as", "expected"),
    [
        ("code:def gone old/", "old/ code:def gone", [DROP, ADD]),
        ('code:"def gone"', "code:def gone", [DROP, ADD]),
        ("code:'def gone' *.py author:ada", "author:ada *.py code:def gone", [ADD]),
    ],
)
def test_habits_from_other_tools_are_read_another_way(story, drive, typed, read_as, expected):
    driver = drive(story)
    assert subjects(driver, typed) == []
    assert driver.picker.results.reading == f"read as {read_as}"
    assert [row.text for row in driver.picker.results.rows] == expected


def test_the_file_with_the_sought_text_is_selected(story, drive):
    driver = drive(story)
    driver.search("", "commits", commit=logged(story)[-1], sought="def gone")
    assert driver.picker.listing.selected.path == "old/parse.py"


def test_the_files_of_a_commit(story, drive):
    driver = drive(story)
    first, moved = logged(story)[-1], logged(story)[2]
    assert driver.paths("", "commits", commit=first, file="old/parse.py") == ["README", "old/parse.py"]
    assert driver.picker.listing.selected == driver.rows[1]
    assert (
        driver.paths("redme", "commits", commit=first) == driver.paths("!old/", "commits", commit=first) == ["README"]
    )
    (row,), listing = driver.search("", "commits", commit=moved), driver.picker.listing
    assert listing.subject(row, False) == Subject(story, row.path, "R", True, moved, old_path="old/parse.py")
    assert not listing.subject(row, True).as_diff
    with pytest.raises(UserError, match="no commit --all"):
        printed(driver, "", "commits", commit="--all")


def test_a_file_in_a_submodule_has_that_history(story, repo, drive):
    root = repo({"top": ""})
    git(root, "submodule", "--quiet", "add", story, "lib")
    commit(root)
    driver = drive(root)
    rows = driver.search("", "commits", file="lib/README")
    assert [(row.text, row.path) for row in rows] == [(GREET, "lib/README"), (ADD, "lib/README")]
    assert driver.picker.listing.subject(rows[0], False)[:2] == (root / "lib", "README")
    assert driver.paths("", "commits", commit=rows[0].revision, file="lib/README") == ["lib/README"]


def test_the_list_follows_commits_checkouts_and_a_rebase_in_progress(story, drive):
    driver = drive(story)

    def shows(*expected):
        driver.until(lambda: [row.text for row in driver.rows] == list(expected))

    assert subjects(driver) == [GREET, SPELL, MOVE, DROP, ADD]
    git(story, "checkout", "--quiet", "--detach", "HEAD~3")
    shows(DROP, ADD)
    write(story, {"README": "other\n"})
    commit(story)
    shows("Change", DROP, ADD)
    with pytest.raises(subprocess.CalledProcessError):
        git(story, "rebase", "main")
    shows(GREET, SPELL, MOVE, DROP, ADD)
    git(story, "rebase", "--abort")
    shows("Change", DROP, ADD)


def test_the_list_follows_a_branch_that_moves_without_its_files(story, drive):
    git(story, "commit", "--quiet", "--allow-empty", "--message", "Empty")
    driver = drive(story)
    assert subjects(driver)[0] == "Empty"
    git(story, "reset", "--quiet", "--soft", "HEAD~")
    driver.until(lambda: driver.rows[0].text == GREET)


def test_settings_and_hostile_messages_change_nothing(tmp_path, drive):
    hostile = b"\x1b[31m%H\x1f\xff \x01\n\ncommit " + b"0" * 40 + b"\nM\n\n"
    root = import_history(tmp_path / "repo", [*STORY, Made(hostile, {"README": "gone\n"}), Made("", {"README": ""})])
    git(root, "notes", "add", "-m", "a note", "HEAD")
    questions = [("", {}), ("old/", {}), ("code:gone", {}), ("", {"folder": "src"}), ("", {"file": "src/parser.py"})]
    questions += [("", {"file": "README", "line": 1, "only": frozenset()}), ("", {"commit": logged(root)[4]})]
    expected = [printed(drive(root), text, "commits", **options) for text, options in questions]
    assert [row.text for row in expected[0][:3]] == ["", "\x1b[31m%H\x1f\udcff \x01", GREET]
    append_config(
        root,
        "[log]\nfollow\nshowRoot = false\ndecorate = full\nabbrevCommit\ndate = relative\n[color]\nui = always\n"
        "[i18n]\nlogOutputEncoding = UTF-16\n[diff]\nrenames = false\norderFile = missing\nnoprefix\nrelative\n"
        "[notes]\ndisplayRef = *\n[format]\npretty = oneline\n",
    )
    driver = drive(root)
    assert [printed(driver, text, "commits", **options) for text, options in questions] == expected


def test_the_log_of_a_line_keeps_a_line_break_in_its_files_name(drive, repo):
    driver = drive(repo({"new\nline": "a\n"}))
    assert [row.path for row in driver.search("", "commits", file="new\nline", line=1)] == ["new\nline"]


def test_a_shallow_clone_says_that_it_is_incomplete(story):
    code, output, errors = run(cloned(story, "--depth=2"), "--mode", "commits", "--json", "--filter", "")
    assert (code, output.count("\n")) == (2, 2)
    assert "shallow" in errors


def test_a_blobless_clone_is_never_filled(story, drive):
    root = cloned(story, "--filter=blob:none")
    with unchanged(root):
        driver = drive(root)
        assert subjects(driver, "old/") == [MOVE, DROP, ADD]
        assert driver.paths("", "commits", commit=logged(root)[-1]) == ["README", "old/parse.py"]
        assert driver.picker.listing.chips[1:] == ["no line counts in a partial clone"]
        with pytest.raises(UserError, match="partial clone"):
            printed(driver, "code:gone", "commits")


def test_the_rows_before_a_missing_object_are_kept(story, drive):
    blob = git(story, "rev-parse", "HEAD~4:old/parse.py").strip()
    (story / ".git/objects" / blob[:2] / blob[2:]).unlink()
    driver = drive(story)
    assert subjects(driver, "code:three") == [SPELL]
    assert "unable to read" in driver.picker.listing.gaps.older_commits
    code, output, _ = run(story, "--mode", "commits", "--json", "--filter", "code:three")
    assert (code, output.count("\n")) == (2, 1)


def test_without_commits_and_without_git(tmp_path, drive):
    write(tmp_path, {"unborn/a": "a\n", "plain/a": "a\n"})
    git(tmp_path / "unborn", "init", "--quiet")
    driver = drive(tmp_path / "unborn")
    assert subjects(driver) == subjects(driver, "code:a") == subjects(driver, file="a") == []
    assert driver.picker.listing.empty_reason == "This repository has no commits yet."
    code, _, errors = run(tmp_path / "plain", "--any-dir", "--mode", "commits", "--filter", "a")
    assert code == 2
    assert "not a Git repository" in errors


def test_a_code_search_shows_progress_and_ends_with_the_next_key(story, drive, monkeypatch):
    monkeypatch.setattr(log, "FIRST_RUN_COMMITS", 1)
    blob = git(story, "rev-parse", "HEAD~4:old/parse.py").strip()
    driver = drive(story)
    stuck = story / ".git/objects" / blob[:2] / blob[2:]
    stuck.unlink()
    os.mkfifo(stuck)  # Git waits for this object for ever

    def searching():
        return running(" -Shi")

    driver.begin("code:hi", "commits")
    driver.until(lambda: driver.rows and driver.rows[0].text == GREET and searching())
    assert driver.picker.activity == "searched back to 2017-07"
    assert subjects(driver, "three") == [SPELL]
    driver.until(lambda: not searching())


def test_no_program_runs_and_nothing_is_written(story, drive, tmp_path):
    canary = Canary(tmp_path)
    write(story, {".git/info/attributes": "* filter=x diff=x\n", "README": "ho\n", "new": "line\n"})
    git(story, "branch", "base", "HEAD~3")
    for key in ("filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.x.command", "diff.external"):
        git(story, "config", key, canary.path)
    with unchanged(story):
        driver = drive(story)
        for text in ("", "code:gone", "src/", "git:branch"):
            assert subjects(driver, text, base="base")
        for options in ({"file": "README"}, {"file": "src/parser.py", "line": 1}, {"commit": logged(story)[0]}):
            assert driver.search("", "commits", **options)
        assert driver.paths("git:branch", base="base")
        assert driver.lines("git:hunks line", base="base")
    canary.check_bait(story, "log", "-Sgone")


def test_a_plain_search_loads_none_of_this(story):
    command = [sys.executable, "-X", "importtime", "-m", "fff_tui", "--filter", "parser"]
    imported = subprocess.run(command, cwd=story, capture_output=True, text=True, stdin=subprocess.DEVNULL).stderr
    assert "fff_tui.sources.scope" in imported
    assert not [name for name in ("repo.log", "repo.differences", "repo.revisions") if f"fff_tui.{name}\n" in imported]
