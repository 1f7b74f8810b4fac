"""`fff-tui-server`, as an MCP client sees it."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from hypothesis import given, settings
from mcp import MCPError

from fff_tui.engine.servers import choose_server
from fff_tui.tools.spelling import LONGEST_MATCH, excerpt
from tests.conftest import PROJECT, needs, run
from tests.support import generating
from tests.support.agent import PATIENCE_SECONDS, SERVER, Agent, disagreements, wait_until
from tests.support.driving import Driver
from tests.support.faulty_server import make_faulty_server, starts
from tests.support.oracle import git_files, ripgrep_query, text_files
from tests.support.processes import has_ended, running
from tests.support.repos import commit, git, write
from tests.test_differential import FOLDERS, NAMES


@pytest.fixture
def connect(cleanup):
    return lambda root, **options: cleanup.enter_context(Agent(root, dict(os.environ), **options))


@pytest.mark.parametrize("mode", ["auto", "legacy", "2026-07-28"])
def test_each_tool_answers_with_structure_and_text(connect, project, home, mode):
    write(project, {".fff-tui.toml": 'excludes = ["*.py"]'})
    agent = connect(project, mode=mode)
    tools = agent.portal.call(agent.client.list_tools).tools
    assert len(tools) == 9
    assert all(tool.output_schema for tool in tools)

    reply = agent.call("find_files", query="readme")
    assert reply.structured_content["paths"][0] == reply.content[0].text.split("\n")[0] == "README.md"
    assert reply.structured_content["root"] == str(project)
    assert not reply.structured_content["approximate"]
    assert f"root: {project}" in reply.content[1].text
    path = "src/profile_controller.py"
    reply = agent.call("grep", query="def sho.", context=1)
    before, text, after = PROJECT[path].splitlines()
    assert reply.structured_content["matches"] == [
        {"path": path, "line": 2, "text": text, "before": [before], "after": [after]}
    ]
    assert reply.content[0].text == f"{path}-1-{before}\n{path}:2:{text}\n{path}-3-{after}"
    reply = agent.call("multi_grep", patterns=["TODO", "def "], constraints="*.py !tests/", output_mode="count")
    assert sorted(reply.content[0].text.split("\n")) == ["src/models/profile.py: 1", f"{path}: 2"]

    found = agent.ask("find_symbols", query="show")
    assert [(each["name"], each["kind"], each["container"]) for each in found["matches"]] == [
        ("show", "method", "ProfileController")
    ]
    assert (found["paths"], found["approximate"]) == ([path], False)
    assert agent.call("outline", path=path).content[0].text == (
        "1-3: class ProfileController\n2-3: method ProfileController.show"
    )
    assert agent.ask("find_commits", query="change")["commits"][0]["hash"] == git(project, "rev-parse", "HEAD").strip()
    assert not list(home.rglob("history*"))


def test_the_tools_have_keys(connect, repo):
    agent = connect(repo({"ci.yml": "jobs:\n  lint: 1\n"}))
    assert agent.call("outline", path="ci.yml").content[0].text == "1-2: key jobs\n2-2: key jobs.lint"
    assert agent.call("find_symbols", query="jobs.lint").content[0].text == "ci.yml:2: key jobs.lint: lint: 1"


def test_a_client_with_a_handshake_is_notified(connect, project):
    agent = connect(project)
    assert agent.notice("fff.scan", lambda data: data["phase"] == "ready")["files"] == len(PROJECT)
    agent.ask("grep", query="fetch")
    write(project, {"new.txt": ""})
    assert agent.notice("fff.watch", lambda data: "new.txt" in data["paths"])["complete"]


def test_it_has_the_pickers_files_and_says_what_falls_short(connect, repo):
    found = {"wide.txt": "needle".encode("utf-16"), "n.db": "needle", "tracked.log": "needle", "\udce9.txt": "needle"}
    root = repo(
        found | {"long.txt": "a" * 3000 + "needle" + "b" * 3000, "a.py": "def calculate(): pass", "b.zig": "zog"}
    )
    write(root, {".gitignore": "*.log", ".git/info/exclude": "secret.env", "secret.env": "needle"})
    agent = connect(root)
    reply = agent.call("grep", query="needle")
    page = reply.structured_content
    assert sorted(page["paths"]) == ["\\xe9.txt", "long.txt", "n.db", "tracked.log", "wide.txt"]
    assert all("needle" in match["text"] for match in page["matches"])
    assert [match["path"] for match in page["matches"] if match.get("cut")] == ["long.txt"]
    assert (page["cut"], page["complete"], page["total"]) == (True, True, 5)
    assert "Cut:" in reply.content[0].text
    assert agent.ask("grep", query="neeedle")["matches"] == []

    for tool, query in [("find_files", "trakced"), ("find_symbols", "calculte"), ("find_commits", "chnage")]:
        reply = agent.call(tool, query=query)
        assert reply.structured_content["approximate"]
        assert "Approximate:" in reply.content[0].text
    assert not agent.ask("find_symbols", query="zog")["complete"]

    write(root, {"huge.txt": "needle\n" * 50_000})
    os.truncate(root / "huge.txt", 600 * 2**20)
    reply = agent.call("grep", query="needle")
    assert not reply.structured_content["complete"]
    assert "Incomplete: 1 path could not be searched: huge.txt (Too large" in reply.content[0].text


@pytest.mark.parametrize(("start", "end"), [(0, 5), (900, 905), (100, 1900), (1995, 2000)])
def test_an_excerpt_holds_its_match(start, end):
    line = "".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
    text, is_cut = excerpt(line, start, end)
    assert is_cut
    assert line[start:end] in text
    assert len(excerpt(line * 100, start, len(line) * 100)[0]) < LONGEST_MATCH + 100


def test_the_order_is_the_screens(connect, repo, cleanup):
    root = repo(
        {"a/tests/test_page.py": "Page()\n", "b.md": "Pages\n", "z/model.py": "class Page:\n    def get(): pass\n"}
    )
    agent, driver = connect(root), cleanup.enter_context(Driver(root, "bundled"))
    assert agent.all("paths", "grep", query="Page", maxResults=1) == driver.paths("Page", "text")
    assert agent.ask("grep", query="Page")["paths"][0] == "z/model.py"
    assert agent.all("paths", "find_files", query="py", maxResults=1) == driver.paths("py")
    assert driver.paths("Page.get", "text") == ["z/model.py"]  # a definition, which does not hold the text
    found = agent.ask("multi_grep", patterns=["Page.get"])
    assert (found["matches"], found["paths"], found.get("total", 0)) == ([], [], 0)


def test_constraints_choose_files(connect, repo):
    names = {"src/a.py", "src/deep/b.js", "lib/src/c.py", "lib/a.py", "tests/test_a.py", "Makefile"}
    root = repo(dict.fromkeys(names, 'foo  bar\nif !ready *ptr != y\n*.py "it" \'s\n'))
    write(root, {"src/a.py": "foo\n", "new.py": "foo\n"})
    agent, everything = connect(root), names | {"new.py"}
    in_src, unedited = {"src/a.py", "src/deep/b.js", "lib/src/c.py"}, names - {"src/a.py"}
    for query, expected in {
        "*.js foo": {"src/deep/b.js"},
        "foo !*.py": {"src/deep/b.js", "Makefile"},
        "foo src/": in_src,
        "/src/ f.o": in_src,
        "src/ foo *.js": {"src/deep/b.js"},
        "!tests/ foo": everything - {"tests/test_a.py"},
        "foo !test": everything - {"tests/test_a.py"},
        "src/*.py foo": {"src/a.py"},
        "{lib,tests}/** foo": {"lib/src/c.py", "lib/a.py", "tests/test_a.py"},
        "test_*.py foo": {"tests/test_a.py"},
        "foo git:modified": {"src/a.py", "new.py"},
        "git:branch foo": {"src/a.py", "new.py"},
        "git:hunks foo": {"src/a.py", "new.py"},
        "src/a.py foo": {"src/a.py"},
        f"{root}/src/a.py foo": {"src/a.py"},
        "a.py foo": {"src/a.py", "lib/a.py"},
        "FOO": set(),
        "foo  bar": unedited,
        r"if \!ready": unedited,
        "!ready": unedited,
        "*ptr != y": unedited,
        "*.py": unedited,
    }.items():
        assert set(agent.all("paths", "grep", query=query, output_mode="files_with_matches")) == expected, query
    for patterns, constraints, expected in [
        (["foo"], "Makefile", {"Makefile"}),
        (["foo"], "*.rs", set()),
        (['*.py "it"'], "!git:modified", unedited),
        (['"it" \'s', "zzz"], "", unedited),
    ]:
        assert set(agent.all("paths", "multi_grep", patterns=patterns, constraints=constraints)) == expected
    assert set(agent.all("paths", "find_files", query="status:modified")) == {"src/a.py", "new.py"}
    assert set(agent.all("paths", "find_files", query="*.py !test !lib/")) == {"src/a.py", "new.py"}


def test_a_save_counts_at_once_and_pages_lose_and_repeat_nothing(connect, repo):
    names = [f"m{number:02}.txt" for number in range(12)]
    root = repo(dict.fromkeys(names, "needle\n" * 3) | {"quiet.txt": ""})
    agent = connect(root)
    for number in range(6):
        write(root, {names[number]: f"needle\nneedle\nneedle word{number}\n", f"new{number}": f"word{number}"})
        assert set(agent.ask("grep", query=f"word{number}")["paths"]) == {names[number], f"new{number}"}

    seen, notes = [], []
    for number, page in enumerate(agent.pages("grep", query="needle", maxResults=4)):
        seen += [(match["path"], match["line"]) for match in page["matches"]]
        notes += page["notes"]
        if number == 0:
            write(root, {seen[-1][0]: "\n\n" + "needle\n" * 3, "quiet.txt": "needle"})
        elif number < 4:
            (root / page["paths"][0]).unlink()
    assert sorted(seen) == [*((name, line) for name in names for line in (1, 2, 3)), ("quiet.txt", 1)]
    assert len(notes) == 1
    assert "has changed since its first page" in notes[0]

    for _ in range(4):
        commit(root)
    hashes, expected = [], git(root, "log", "--format=%H").split()
    for page in agent.pages("find_commits", query="", maxResults=2):
        hashes += [each["hash"] for each in page["commits"]]
    assert hashes == expected


def test_nothing_outside_the_root_or_ignored_is_read(connect, repo, tmp_path):
    code = "def secret(): pass\n"
    write(tmp_path, {"outside/a.py": code})
    root = repo({"top.py": code, "src/x.py": code, "sub/src/a.py": "def shown(): pass\n", "sub/moved/a.py": ""})
    write(root, {".gitignore": "hidden.py", "sub/hidden.py": code, ".git/hook.py": code, "sub/moved/a.py": "\n"})
    (root / "sub/link.py").symlink_to("../top.py")
    (root / "sub/linked").symlink_to(tmp_path / "outside")
    commit(root)
    (root / "sub/moved").rename(tmp_path / "moved")
    (root / "sub/moved").symlink_to(tmp_path / "outside")
    write(root, {"top.py": code * 2})
    git(root, "commit", "--message", "Elsewhere", "top.py")

    agent = connect(root / "sub")
    for path in ["../top.py", f"{root}/top.py", "hidden.py", "link.py", "linked/a.py", "moved/a.py", "../.git/hook.py"]:
        assert path in agent.refusal("outline", path=path)
        assert agent.ask("grep", query=f"{path} secret")["matches"] == []
        assert agent.ask("multi_grep", patterns=["secret"], constraints=path)["matches"] == []
        assert agent.call("find_symbols", query=f"{path}@secret").structured_content["matches"] == []
        assert set(agent.ask("find_files", query=f"{path}:1")["paths"]) <= {"link.py", "src/a.py"}
    assert agent.ask("grep", query="secret")["matches"] == agent.ask("find_symbols", query="secret")["matches"] == []
    assert agent.ask("find_commits", query="elsewhere")["commits"] == []
    assert agent.ask("find_commits", query="code:secret")["commits"] == []
    assert sorted(agent.ask("find_files", query="")["paths"]) == ["link.py", "linked", "moved", "src/a.py"]
    assert agent.ask("grep", query="src/*.py def")["paths"] == agent.ask("outline", path="src/a.py")["paths"]


def test_a_folder_outside_git_is_searched_but_not_the_home_directory(connect, tmp_path, home):
    write(tmp_path, {"plain/a.txt": "needle"})
    agent = connect(tmp_path / "plain")
    assert agent.ask("grep", query="needle")["paths"] == ["a.txt"]
    assert "not in a Git repository" in agent.refusal("find_commits", query="")
    done = subprocess.run([SERVER, home], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2
    assert "--any-dir" in done.stderr


def test_bad_calls_are_refused_with_the_reason(connect, project):
    agent = connect(project)
    for tool, arguments, reason in [
        ("grep", {}, "query must be a string"),
        ("grep", {"query": ""}, "nothing to search for"),
        ("grep", {"query": "foo("}, "group"),
        ("grep", {"query": "a\nb"}, "line break"),
        ("grep", {"query": "x" * 5000}, "the limit is 4,096"),
        ("grep", {"query": "x", "cursor": "999"}, "unknown"),
        ("grep", {"query": "x", "maxResults": "many"}, "must be a number"),
        ("grep", {"query": "x", "context": 101}, "from 0 to 100"),
        ("grep", {"query": "x", "path": "src"}, "as in `src/ *.py send`"),
        ("grep", {"query": "x", "glob": "*.py", "limit": 5}, "no argument glob or limit. It takes query,"),
        ("grep", {"pattern": "x"}, "no argument pattern"),
        ("grep", {"query": "x", "constraints": "*.py"}, "put constraints in the query"),
        ("grep", {"query": "x", "context": 2, "output_mode": "count"}, "Leave context out"),
        ("grep", {"query": "x", "context": True}, "must be a number"),
        ("grep", {"query": "x", "context": ""}, "must be a number"),
        ("grep", {"query": "x", "maxResults": 0.4}, "no fraction"),
        ("grep", {"query": "x", "cursor": 0}, "must be a string"),
        ("grep", {"query": "x", "output_mode": "lines"}, "must be one of content,"),
        ("multi_grep", {"patterns": ["x"], "query": "y"}, "no argument query"),
        ("multi_grep", {"patterns": ["x"], "constraints": ["*.py"]}, "must be a string"),
        ("find_files", {"query": "x", "limit": 1}, "maxResults limits"),
        ("find_symbols", {"query": "x", "context": 1}, "no argument context"),
        ("outline", {"path": "web/app.js", "query": "x"}, "no argument query"),
        ("find_commits", {"query": "x", "author": "Ada"}, "words of the message or author"),
        ("multi_grep", {"patterns": []}, "one or more"),
        ("find_symbols", {"query": " "}, "nothing to search for"),
        ("find_commits", {"query": "a\0"}, "NUL"),
    ]:
        assert reason in agent.refusal(tool, **arguments)
    with pytest.raises(MCPError, match="Unknown tool"):
        agent.call("format_disk")
    unset = {"cursor": "", "context": 0, "maxResults": 0, "path": None}
    assert agent.ask("grep", query="fetch", output_mode="count", **unset)["paths"] == ["web/app.js"]


def test_a_cursor_is_refused_with_other_arguments_and_stays_usable(connect, project):
    agent = connect(project)
    first = agent.ask("grep", query="TODO", maxResults=1.0)
    for other in [{"query": "def"}, {"context": 1}, {"output_mode": "count"}]:
        assert f"another {next(iter(other))}" in agent.refusal("grep", cursor=first["cursor"], **other)
    second = agent.ask("grep", cursor=first["cursor"])
    third = agent.ask("grep", query="TODO", output_mode="content", maxResults=5, cursor=second["cursor"])
    assert first["paths"] + second["paths"] + third["paths"] == agent.ask("grep", query="TODO")["paths"]


def test_code_that_finds_nothing_as_a_regex_is_read_as_text(connect, repo):
    lines = ["send(order)", "items[0]", "a + b", "price$ = f(*args", "x[1]", "x1"]
    root = repo({"a.py": "\n".join(lines), "b.js": "send(order)"})
    agent = connect(root)
    for query, line, read_as in [
        ("*.py send(order)", "send(order)", "text `send(order)` in *.py, after no match as a regex"),
        ("items[0]", "items[0]", "text `items[0]`, after no match as a regex"),
        ("!git:staged a + b", "a + b", "text `a + b` in !git:staged, after no match as a regex"),
        ("= f(*args", "price$ = f(*args", "text `= f(*args`, which is not a valid regex"),
        ("x[1]", "x1", "regex `x[1]`"),
    ]:
        page = agent.ask("grep", query=query)
        assert ([match["text"] for match in page["matches"]], page["read_as"]) == ([line], read_as)
    assert agent.ask("grep", query="items[0]", output_mode="count")["counts"] == [1]

    paths = []
    for page in agent.pages("grep", query="send(order)", maxResults=1):
        paths += page["paths"]
        write(root, {"c.py": "sendorder"})  # which the regex matches
    assert sorted(paths) == ["a.py", "b.js"]


def test_a_list_of_definitions_that_is_cut_is_not_complete(connect, repo):
    root = repo({"a.txt": ""})
    git(root, "switch", "--create", "topic")
    write(root, {f"m{number}.py": f"def get_part_{number}(): pass\n#{'x' * 2**20}\n" for number in range(15)})
    commit(root)
    agent = connect(root)
    for query in ["git:branch", "git:branch git:hunks", "git:branch getpart", "getpart"]:
        pages = list(agent.pages("find_symbols", query=query, maxResults=5))
        assert 0 < pages[0]["total"] < 15
        assert all(not page["complete"] and "Narrow the query" in page["notes"][0] for page in pages)
    assert agent.ask("find_symbols", query="git:branch m1*.py")["complete"]
    write(root, {"a.zig": "fn zig() void {}", "b.zig": "fn zag() void {}", "tool": "#!/bin/sh\nrun() { :; }\n"})
    page = agent.ask("find_symbols", query="git:untracked")
    assert (page["paths"], page["complete"]) == (["tool"], False)
    assert "no parser for .zig" in page["notes"][0]
    assert agent.ask("outline", path="tool")["matches"][0]["name"] == "run"


@needs("rg")
def test_lines_equal_ripgreps(connect, repo):
    lines = generating.mixed_lines(len(NAMES) * 12)
    paths = [FOLDERS[number % len(FOLDERS)] + name for number, name in enumerate(NAMES)]
    root = repo({path: b"\n".join(lines[number :: len(paths)]) for number, path in enumerate(paths)})
    agent, files = connect(root), text_files(root, git_files(root))

    @settings(generating.seeded, max_examples=int(os.environ.get("DIFFERENTIAL_EXAMPLES", "15")) * 3)
    @given(generating.queries(can_be_empty=False))
    def check(query):
        found = agent.lines(query.mode, query.patterns, query.case, word=query.word, page_size=25)
        assert not disagreements(found, ripgrep_query(root, query, files))

    check()


class Wire:
    """The server as a process, for what a client's library hides."""

    def __init__(self, cleanup, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = cleanup.enter_context(psutil.Popen(command, text=True, **pipes))
        cleanup.callback(lambda: self.process.poll() is None and self.process.kill())
        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}}
        self.send("initialize", client, id=0)
        self.reply()
        self.send("notifications/initialized", {})

    def send(self, method, params, **more):
        print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}), file=self.process.stdin)
        self.process.stdin.flush()

    def call(self, number, tool, query):
        self.send("tools/call", {"name": tool, "arguments": {"query": query}}, id=number)

    def reply(self):
        return next(message for message in map(json.loads, self.process.stdout) if "id" in message)

    def engines(self):
        return running("fff_tui.server.main", self.process.children())


@pytest.mark.parametrize("ending", ["input", "signal"])
def test_the_first_search_starts_the_index_and_no_child_outlives_it(cleanup, project, monkeypatch, ending):
    monkeypatch.setenv("FFF_TUI_SERVER", SERVER)
    wire = Wire(cleanup, SERVER, project)
    assert any('"ready"' in line for line in wire.process.stdout)
    assert not wire.engines()
    wire.call(1, "find_symbols", "main")
    assert wire.reply()["result"]["structuredContent"]["total"] == 2
    wait_until(wire.engines)
    children = wire.process.children(recursive=True)
    if ending == "input":
        wire.process.stdin.close()
    else:
        wire.process.send_signal(signal.SIGTERM)
    assert wire.process.wait(PATIENCE_SECONDS) == 0
    wait_until(lambda: all(map(has_ended, children)))
    assert wire.process.stderr.read() == ""


def test_ping_and_cancellation_are_answered_during_a_search(cleanup, project, tmp_path, monkeypatch):
    program = make_faulty_server(tmp_path / "bin", "mute")
    monkeypatch.setenv("FFF_TUI_SERVER", program)
    wire = Wire(cleanup, SERVER, project)
    wire.call(1, "grep", r"\d\d")  # with no literal part, it waits for the server
    wait_until(lambda: starts(program))
    wire.send("ping", {}, id=2)
    assert wire.reply()["id"] == 2
    wire.send("notifications/cancelled", {"requestId": 1})
    wire.call(3, "grep", "fetch")
    assert next(reply for reply in iter(wire.reply, None) if "result" in reply)["id"] == 3


def test_a_crash_in_the_background_is_reported_and_ends_it(cleanup, project):
    broken = "from fff_tui.tools.main import main; import fff_tui.tools.folder as f; del f.Folder.relative; main()"
    wire = Wire(cleanup, sys.executable, "-c", broken, project)
    assert any('"ready"' in line for line in wire.process.stdout)
    write(project, {"new.txt": ""})
    wire.call(1, "grep", "absent")
    assert wire.process.wait(PATIENCE_SECONDS) == 2
    assert "AttributeError" in wire.process.stderr.read()


def test_naming_it_as_the_server_means_the_bundled_one(project):
    assert choose_server(SERVER).program == choose_server("bundled").program
    assert run(project, "--server", SERVER, "--mode", "text", "--filter", "fetch")[0] == 0


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_does_not_check_is_not_read_through_a_link(connect, repo, tmp_path, flag):
    root = repo({"moved/a.py": ""})
    git(root, "update-index", flag, "moved/a.py")
    (root / "moved").rename(tmp_path / "outside")
    (root / "moved").symlink_to(tmp_path / "outside")
    write(tmp_path, {"outside/a.py": "secret"})
    assert connect(root).ask("grep", query="secret")["matches"] == []


def test_definitions_that_share_a_line_are_all_given_in_file_order(connect, project):
    write(project, {"colours.c": "int late;\nenum colour { RED, GREEN };\nint later;\n"})
    agent = connect(project)
    for tool, arguments in [("outline", {"path": "colours.c"}), ("find_symbols", {"query": "git:untracked"})]:
        matches = agent.all("matches", tool, maxResults=2, **arguments)
        assert [match["name"] for match in matches] == ["late", "colour", "RED", "GREEN", "later"]
