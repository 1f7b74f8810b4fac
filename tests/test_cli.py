"""The command line, as scripts use it."""

import json
import os
import subprocess

import pytest

from tests.conftest import APP, needs, run
from tests.support.faulty_server import make_faulty_server, starts
from tests.support.repos import git, write
from tests.test_files import ODD_NAMES


@pytest.fixture
def search(server):
    return lambda root, query, *flags: run(root, "--server", server, "--filter", query, *flags)


def test_lines_are_sorted_and_relative_to_the_working_directory(search, project):
    write(project, {"src/z.txt": "\té TODO\n"})
    assert search(project / "src", "TODO", "--mode", "text") == (
        0,
        "../README.md:3:1:TODO write more\nprofile_controller.py:3:21:        return 1  # TODO\n"
        "z.txt:1:5:\té TODO\n../web/app.js:1:4:// TODO port\n",
        "",
    )


def test_json_counts_and_limits(search, project):
    _, output, _ = search(project, "fetch", "--mode", "text", "--json")
    line = {"root": str(project), "path": "web/app.js", "line": 2, "column": 1, "text": "fetch('/api/users')"}
    assert json.loads(output) == line
    assert search(project, "*.js .*", "--mode", "regex", "--output", "count")[1] == "web/app.js:2\n"
    assert search(project, "profle", "--limit", "1")[1] == "src/models/profile.py\n"
    assert search(project, "def", "--mode", "text", "--output", "files", "--limit", "2")[1].count("\n") == 2


def test_odd_names_are_printed_exactly(search, repo):
    root = repo(dict.fromkeys(ODD_NAMES, "needle\n"))
    assert sorted(search(root, "", "--print0")[1].split("\0")) == sorted(["", *ODD_NAMES])
    lines = search(root, "needle", "--mode", "text", "--json")[1].splitlines()
    assert [json.loads(line)["path"] for line in lines] == sorted(ODD_NAMES)


@needs("rg")
def test_context_looks_like_ripgreps(search, repo):
    root = repo({"a": "1\nhit\n3\n4\n5\n6\nhit\nhit\n9\n", "b": "hit\n"})
    command = ["rg", "--no-config", "--column", "--no-heading", "--sort=path", "--context=1", "hit", "a", "b"]
    expected = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    assert search(root, "hit", "--mode", "text", "--context", "1")[1] == expected
    assert search(root, "hit", "--mode", "text", "--context", "1", "--limit", "1")[1] == "a-1-1\na:2:1:hit\na-3-3\n"


def test_no_match_is_1_and_never_a_suggestion(search, project):
    assert search(project, "ProfileControler", "--mode", "text") == (1, "", "")
    code, output, notes = search(project, "ProfileControler", "--mode", "fuzzy", "--json")
    assert (code, json.loads(output)["approximate"]) == (0, True)
    assert "approximate" in notes


def test_two_dashes_may_be_the_value_of_an_option(repo):
    root = repo({"a.sql": "-- why\nselect 1\n", "--": "select 2\n"})
    for query in (["--filter", "--"], ["--filter=--"], ["--verbatim", "--filter", "--"]):
        assert run(root, "--mode", "text", *query) == (0, "a.sql:1:1:-- why\n", "")
    assert run(root, "--mode", "text", "--exclude=--", "--filter", "select") == (0, "a.sql:2:1:select 1\n", "")
    for option in ("--definition=--", "--limit=--", "--case=--"):
        code, _, errors = run(root, option)
        assert (code, "'--'" in errors, "Traceback" in errors) == (2, True, False)


def test_a_query_may_start_with_a_dash(search, repo):
    assert search(repo({"a.c": "p->next\n"}), "->next", "--mode", "text")[1] == "a.c:1:2:p->next\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mode", "regex", "--filter", "foo("], "unclosed group"),
        (["--mode", "text", "--filter", ""], "nothing to search for"),
        (["--filter", "x" * 5000], "limit is 4,096"),
        (["--filter", "x", "--context", "21"], "--context: 21 is not a whole number from 0 to 20"),
        (["--filter", "x", "--server", "/nowhere/fff-mcp"], "not an executable file"),
        (["--filter", "x", "--repo", "nowhere"], "no such directory"),
        (["--limit", "3"], "goes with --filter"),
        (["--nonsense"], "--nonsense"),
        ([], "no terminal"),
    ],
)
def test_errors_are_2_with_the_cause(project, flags, cause):
    code, output, message = run(project, *flags)
    assert (code, output) == (2, "")
    assert cause in message
    assert "Traceback" not in message


def test_a_failing_server_is_an_error_with_its_log(project, tmp_path):
    program = make_faulty_server(tmp_path / "faulty", "die", "die", "die")
    code, output, message = run(project, "--server", program, "--mode", "text", "--filter", "TODO")
    assert (code, output) == (2, "")
    assert "cannot open the index" in message


def test_a_skipped_file_makes_the_result_incomplete(project):
    with (project / "huge.log").open("w") as file:
        file.write("x" * 200_000)
        file.truncate(513 * 1024 * 1024)
    code, output, message = run(project, "--mode", "text", "--filter", "fetch")
    assert (code, output.count("\n")) == (2, 1)
    assert "huge.log: Too large: 513 MiB, over the limit of 512 MiB" in message


def test_refused_directories_say_what_to_do_and_start_nothing(tmp_path, home):
    program = make_faulty_server(tmp_path / "faulty")
    (tmp_path / "plain").mkdir()
    git(home, "init")
    for folder, cause in [(tmp_path / "plain", "not in a Git repository"), (home, "home directory"), ("/", "root of")]:
        code, _, message = run(folder, "--server", program, "--filter", "x")
        assert code == 2
        assert cause in message
        assert "--any-dir" in message
    assert starts(program) == []


def test_any_dir_allows_the_home_directory(search, home):
    write(home, {"notes.txt": "needle\n"})
    assert search(home, "needle", "--mode", "text", "--any-dir")[:2] == (0, "notes.txt:1:1:needle\n")


def test_the_root_is_the_real_top_whatever_git_variables_say(project, repo, tmp_path):
    (tmp_path / "link").symlink_to(project / "src")
    other = repo({"other": ""}, name="other")
    environment = os.environ | {"GIT_DIR": str(other / ".git"), "GIT_WORK_TREE": str(other)}
    _, output, _ = run(tmp_path, "--repo", "link", "--filter", "readme", "--json", env=environment)
    assert json.loads(output) == {"root": str(project), "path": "README.md"}


def test_git_settings_in_the_environment_count(project, tmp_path):
    write(tmp_path, {"ignored": "*.tmp\n"})
    write(project, {"zebra.tmp": "", "zebra.txt": ""})
    setting = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": "../ignored"}
    assert run(project, "--filter", "zebra", env=os.environ | setting)[1] == "zebra.txt\n"


def test_gits_own_folder_is_refused_with_advice(project):
    code, _, message = run(project / ".git", "--filter", "x")
    assert (code, "--any-dir" in message) == (2, True)


def test_a_closed_pipe_ends_it_quietly(repo):
    root = repo({"a.txt": "needle\n" * 100_000})
    script = f"set -o pipefail; '{APP}' --mode text --filter needle </dev/null | head -1"
    done = subprocess.run(["bash", "-c", script], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "a.txt:1:1:needle\n", "")


def test_piped_input_gets_a_notice(project):
    _, output, message = run(project, "--filter", "", stdin=None, input=b"from-the-pipe\n")
    assert "from-the-pipe" not in output
    assert "Standard input is ignored" in message


def test_select_1_needs_no_terminal_for_a_single_match(project):
    assert run(project, "--select-1", "--mode", "text", "fetch")[:2] == (0, "web/app.js:2:1:fetch('/api/users')\n")
    assert "no terminal" in run(project, "--select-1", "profile")[2]


def test_doctor_describes_the_set_up_and_starts_nothing(project, tmp_path, home, monkeypatch):
    program = make_faulty_server(tmp_path / "faulty")
    monkeypatch.setenv("EDITOR", "true -x")
    code, output, _ = run(project, "--doctor", "--server", program)
    assert code == 0
    for fact in (str(project), "fff-mcp 0.10.5, because you named it", "true -x (from EDITOR)", "history.sqlite3"):
        assert fact in output
    assert (starts(program), list(home.iterdir())) == ([], [])
    monkeypatch.setenv("EDITOR", "nonesuch")
    code, output, _ = run(project, "--doctor")
    assert code == 2
    assert "problem: The editor from EDITOR, nonesuch, was not found" in output


def test_scripts_get_the_line_of_a_pasted_place(project):
    found = json.loads(run(project, "--json", "--filter", "app.js(2,5): error TS1005")[1])
    assert (found["path"], found["line"], found["column"]) == ("web/app.js", 2, 5)


@pytest.mark.parametrize("words", [["--shell", "bash"], ["--shell=bash"], ["--doctor"], ["--filter", "a"]])
def test_an_unknown_mode_is_refused(project, words):
    code, output, errors = run(project, *words, "--mode", "bogus")
    assert (code, output, "bogus" in errors) == (2, "", True)
