"""The bundled server, held to the protocol by the SDK's own client."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.support.repos import write

SERVER = str(Path(sys.executable).with_name("fff-tui-server"))


@asynccontextmanager
async def connected(root, **options):
    notices = asyncio.Queue()

    async def on_log(params):
        notices.put_nowait((params.logger, params.data))

    async def until(wanted):
        while not wanted(*await notices.get()):
            pass

    parameters = StdioServerParameters(command=SERVER, args=[str(root)])
    async with Client(parameters, logging_callback=on_log, **options) as client:
        await until(lambda logger, data: logger == "fff.scan" and data["phase"] == "ready")
        yield client, until


async def all_pages(client, tool, arguments, between=None):
    paths, cursor = [], None
    while True:
        page = (await client.call_tool(tool, arguments | {"cursor": cursor})).structured_content
        paths += page["paths"]
        if not (cursor := page.get("cursor")):
            return paths
        if between:
            await between(paths)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_tools_answer_with_structure_and_text(project, mode):
    async def check():
        async with connected(project, mode=mode) as (client, _):
            assert [tool.name for tool in (await client.list_tools()).tools] == ["find_files", "grep", "multi_grep"]
            found = await client.call_tool("find_files", {"query": "readme"})
            assert found.structured_content["paths"][0] == found.content[0].text.split("\n")[0] == "README.md"
            found = await client.call_tool("grep", {"query": "def sho.", "context": 1})
            assert found.structured_content["matches"] == [
                {
                    "path": "src/profile_controller.py",
                    "line": 2,
                    "text": "    def show(self):",
                    "before": ["class ProfileController:"],
                    "after": ["        return 1  # TODO"],
                }
            ]
            arguments = {"patterns": ["TODO", "def "], "constraints": "*.py !tests/", "output_mode": "count"}
            counts = (await client.call_tool("multi_grep", arguments)).content[0].text.split("\n")
            assert sorted(counts) == ["src/models/profile.py: 1", "src/profile_controller.py: 2"]
            assert await all_pages(client, "multi_grep", {"patterns": ["TODO"], "constraints": "*.rs"}) == []

    asyncio.run(check())


def test_cursors_lose_and_repeat_nothing_when_files_change_between_pages(repo):
    names = [f"pkg/m{number:03}.py" for number in range(130)]
    root = repo(dict.fromkeys(names, "needle\n"))

    async def check():
        async with connected(root) as (client, until):
            assert sorted(await all_pages(client, "find_files", {"query": "pkg", "maxResults": 10})) == names

            async def delete_one_already_sent(paths):
                (root / paths[-1]).unlink()
                await until(lambda logger, data: logger == "fff.watch" and paths[-1] in data["paths"])

            arguments = {"query": "needle", "maxResults": 40}
            assert sorted(await all_pages(client, "grep", arguments, delete_one_already_sent)) == names

    asyncio.run(check())


def test_a_truncated_file_does_not_crash_it(repo):
    root = repo({"a.txt": "needle\n" * 1500})

    async def check():
        async with connected(root) as (client, _):
            assert await all_pages(client, "grep", {"query": "needle"}) == ["a.txt"]
            write(root, {"a.txt": ""})
            assert await all_pages(client, "grep", {"query": "needle"}) == []

    asyncio.run(check())


def test_bad_calls_are_errors_and_it_goes_on(project):
    async def check():
        async with connected(project) as (client, _):
            for tool, arguments, cause in [
                ("grep", {}, "query must be a string"),
                ("grep", {"query": "foo("}, "unclosed group"),
                ("grep", {"query": "x" * 4000}, "at most 1000 bytes"),
                ("grep", {"query": "x", "cursor": "999"}, "unknown"),
                ("grep", {"query": "x", "maxResults": "many"}, "must be a number"),
                ("multi_grep", {"patterns": []}, "one or more"),
            ]:
                result = await client.call_tool(tool, arguments)
                assert result.is_error
                assert cause in result.content[0].text
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool("format_disk", {})
            assert await all_pages(client, "grep", {"query": "fetch"}) == ["web/app.js"]

    asyncio.run(check())


def test_malformed_lines_get_errors_and_the_end_of_input_ends_it(project):
    lines = b'\xff{\n[]\n{"id":1,"method":"nope"}\n{"id":2,"method":"ping"}\n'
    done = subprocess.run([SERVER, project], input=lines, capture_output=True, check=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply.get("error", {}).get("code") for reply in replies] == [-32700, -32600, -32601, None]


def test_it_refuses_the_home_directory(home):
    done = subprocess.run([SERVER, home], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2
    assert "home" in done.stderr
