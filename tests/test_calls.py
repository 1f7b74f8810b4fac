"""Calls of `fff-tui-server` side by side, and its pages."""

import json
import os
import shutil
from itertools import zip_longest

import psutil
import pytest

from fff_tui.tools.calls import KEPT_CURSORS
from fff_tui.tools.spelling import LONGEST_MATCH
from tests.support.agent import PATIENCE_SECONDS, Agent, wait_until
from tests.support.faulty_server import make_faulty_server
from tests.support.histories import Made, import_history
from tests.support.processes import has_ended
from tests.support.repos import commit, git, write

MOST_REPLY_BYTES = 50_000
EACH_TOOL = [
    ("find_files", {"query": "py"}, "paths"),
    ("grep", {"query": "def"}, "matches"),
    ("multi_grep", {"patterns": ["quick", "slow"]}, "matches"),
    ("find_symbols", {"query": "quick"}, "matches"),
    ("outline", {"path": "m1.py"}, "matches"),
    ("find_commits", {"query": ""}, "commits"),
    ("find_commits", {"query": "*.py"}, "commits"),
    ("find_commits", {"query": "code:quick"}, "commits"),
]


class SlowGit:
    """Git, except that a command is written down, and waits for `release` if it holds the word `held`."""

    def __init__(self, folder):
        self._log, self._gate = folder / "commands", folder / "gate"
        program = f"""#!/bin/sh
            printf '%s %s\\0' $$ "$*" >>'{self._log}'
            case "$*" in *held*) until [ -e '{self._gate}' ]; do sleep 0.05; done;; esac
            exec '{shutil.which("git")}' "$@"
        """
        write(folder, {"git": program, "commands": ""})
        (folder / "git").chmod(0o755)

    def commands(self, word):
        entries = (entry.split(" ", 1) for entry in self._log.read_text(errors="replace").split("\0")[:-1])
        return {int(pid): command for pid, command in entries if word in command}

    def waiting(self, word):
        return psutil.Process(next(iter(wait_until(lambda: self.commands(word)))))

    def release(self):
        self._gate.touch()


@pytest.fixture
def slow_git(tmp_path):
    yield (slow := SlowGit(tmp_path / "slow"))
    slow.release()


@pytest.fixture
def connect(cleanup, tmp_path):
    def start(root, **variables):
        path = f"{tmp_path / 'slow'}{os.pathsep}{os.environ['PATH']}"
        return cleanup.enter_context(Agent(root, os.environ | {"PATH": path} | variables))

    return start


@pytest.fixture
def story(tmp_path):
    files = {f"m{number}.py": f"def quick(): pass\ndef slow(): pass\ndef held{number}(): pass\n" for number in range(8)}
    commits = [Made(f"Add {name}", dict(list(files.items())[: place + 1])) for place, name in enumerate(files)]
    return import_history(tmp_path / "story", commits)


def result(call):
    return call.result(PATIENCE_SECONDS).structured_content


def test_slow_searches_of_history_hold_up_no_call_and_stop_no_other(connect, story, slow_git, cleanup):
    agent = connect(story)
    cleanup.callback(slow_git.release)
    cancelled, twin, *others = [agent.begin("find_commits", query=f"code:held{n}") for n in (0, 0, *range(1, 8))]
    processes = [slow_git.waiting(f"held{number}") for number in range(8)]
    for tool, arguments, field in EACH_TOOL:
        assert agent.ask(tool, **arguments)[field]

    cancelled.cancel()
    others.pop().cancel()
    wait_until(lambda: has_ended(processes[-1]))
    slow_git.release()
    for number, call in enumerate([twin, *others]):
        assert [each["subject"] for each in result(call)["commits"]] == [f"Add m{number}.py"]
        assert result(call)["complete"]


def test_a_slow_grep_holds_up_no_call_and_is_stopped_by_none(connect, story, slow_git, tmp_path, cleanup):
    agent = connect(story, FFF_TUI_SERVER=make_faulty_server(tmp_path / "bin", "mute"))  # so only Git can answer
    cleanup.callback(slow_git.release)
    slow = agent.begin("grep", query="held3")
    process = slow_git.waiting("held3")
    for tool, arguments, field in EACH_TOOL:
        assert agent.ask(tool, **arguments)[field]
    assert not has_ended(process)
    slow_git.release()
    assert result(slow)["paths"] == ["m3.py"]


def test_pages_go_on_when_other_calls_come_between(connect, story):
    agent = connect(story)
    listings = [agent.pages(tool, **arguments, maxResults=1) for tool, arguments, _ in EACH_TOOL]
    for (tool, arguments, field), *pages in zip(EACH_TOOL, *zip_longest(*listings), strict=True):
        assert [each for page in pages if page for each in page[field]] == agent.all(field, tool, **arguments)


def test_a_search_for_code_reads_each_commit_once_and_only_as_far_as_its_pages(connect, tmp_path, slow_git):
    root = import_history(tmp_path / "long", [Made("Edit", {"a": "needle\n" * (1 + n // 25)}) for n in range(2500)])
    agent, expected = connect(root), git(root, "log", "--format=%H", "-Sneedle").split()
    hashes, runs, whole_runs = [], [], 0
    for page in agent.pages("find_commits", query="code:needle", maxResults=20):
        hashes += [each["hash"] for each in page["commits"]]
        agent.ask("find_commits", query="code:absent")  # time enough for Git to search on, if it did
        whole_runs = whole_runs or len(slow_git.commands("absent"))
        runs.append(len(slow_git.commands("needle")))
        write(root, {f"new{len(hashes)}": ""})
        commit(root)
    assert hashes == expected
    assert runs[0] < runs[-1] <= whole_runs


def test_only_the_newest_cursors_are_kept(connect, story):
    agent = connect(story)
    cursors = [agent.ask("find_commits", query="code:quick", maxResults=1)["cursor"] for _ in range(KEPT_CURSORS + 1)]
    assert "unknown or used up" in agent.refusal("find_commits", cursor=cursors[0])
    assert agent.ask("find_commits", cursor=cursors[1])["commits"][0]["subject"] == "Add m6.py"


def small_pages(agent, tool, **arguments):
    """Every page, each checked for its size as it is sent."""
    while True:
        reply = agent.call(tool, **arguments)
        assert len(reply.model_dump_json().encode()) < MOST_REPLY_BYTES
        yield (page := reply.structured_content)
        if "cursor" not in page:
            return
        arguments["cursor"] = page["cursor"]


def test_a_large_page_is_shortened_and_loses_nothing(connect, tmp_path):
    code = "".join(f'def name_{number}(): return "{"語" * 40}"\n' for number in range(400))
    files = {f"{'folder/' * 20}{number}.txt": "text" for number in range(400)} | {"a.py": code}
    root = import_history(tmp_path / "large", [Made("word " * 30, {})] * 399 + [Made("word", files)])
    agent = connect(root)
    for tool, arguments, field in [
        ("grep", {"query": "name_", "context": 3}, "matches"),
        ("multi_grep", {"patterns": ["text"], "output_mode": "count"}, "paths"),
        ("find_files", {"query": "*.txt"}, "paths"),
        ("find_symbols", {"query": "name_"}, "matches"),
        ("outline", {"path": "a.py"}, "matches"),
        ("find_commits", {"query": "word"}, "commits"),
    ]:
        pages = list(small_pages(agent, tool, **arguments, maxResults=10_000))
        found = [json.dumps(each) for page in pages for each in page[field]]
        assert len(found) == len(set(found)) == 400
        assert not any(page["cut"] for page in pages)


def test_a_result_too_large_for_a_page_says_that_it_is_cut(connect, tmp_path):
    wide = "\n".join(["x" * 500] * 100)
    files = {
        "wide.txt": f"{wide}\nneedle\n{wide}\n",
        "whole.txt": "y" * LONGEST_MATCH,
        "quotes.txt": '"' * LONGEST_MATCH,
        "a.py": f"def {'name' * 20_000}(): pass\n",
    }
    agent = connect(import_history(tmp_path / "large", [Made("Add", files, author="Ada" * 30_000)]))
    (page,) = small_pages(agent, "grep", query="needle", context=100)
    (match,) = page["matches"]
    assert (match["text"], match["cut"]) == ("needle", True)
    assert 10 < len(match["before"]) == len(match["after"]) < 100
    assert "less context" in page["notes"][0]
    (page,) = small_pages(agent, "grep", query="y{2,}")
    assert (page["matches"][0]["text"], page["cut"]) == (files["whole.txt"], False)
    for tool, arguments in [("grep", {"query": '"+'}), ("outline", {"path": "a.py"}), ("find_commits", {"query": ""})]:
        (page,) = small_pages(agent, tool, **arguments)
        assert page["cut"]
    assert len(agent.refusal("grep", **{"x" * 100_000: 1})) < 2000


def test_an_outline_names_its_file_and_a_git_filter_alone_is_not_approximate(connect, repo):
    root = repo({"app.py": "def run(): ...\n"})
    write(root, {"app.py": "def run(): ...\ndef stop(): ...\n"})
    agent = connect(root)
    assert agent.ask("find_files", query="app.py@run")["paths"] == ["app.py"]
    changed = agent.ask("find_symbols", query="git:modified")
    assert ([match["name"] for match in changed["matches"]], changed["approximate"]) == (["run", "stop"], False)
