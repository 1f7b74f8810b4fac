"""The app's private child, held to the protocol by the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.conftest import PROJECT
from tests.support.repos import write

SERVER = [sys.executable, "-m", "fff_tui.server.main"]


@asynccontextmanager
async def connected(root):
    notices = asyncio.Queue()

    async def on_log(params):
        notices.put_nowait((params.logger, params.data))

    async def until(wanted):
        while not wanted(*await notices.get()):
            pass

    parameters = StdioServerParameters(command=SERVER[0], args=[*SERVER[1:], str(root)])
    async with Client(parameters, logging_callback=on_log, mode="legacy", validate_tool_results=False) as client:
        await until(lambda logger, data: logger == "fff.scan" and data["phase"] == "ready")
        yield client, until


async def all_pages(client, tool, arguments, between=None):
    paths, cursor = [], None
    while True:
        page = (await client.call_tool(tool, {"maxResults": 20, "cursor": cursor} | arguments)).structured_content
        paths += page["paths"]
        if not (cursor := page.get("cursor")):
            return paths
        if between:
            await between(paths)


def test_it_lists_all_files_and_those_that_match(project):
    async def check():
        async with connected(project) as (client, _):
            assert sorted(await all_pages(client, "find_files", {"query": ""})) == sorted(PROJECT)
            assert await all_pages(client, "grep", {"query": r"\x00{0}def\x20sho."}) == ["src/profile_controller.py"]

    asyncio.run(check())


def test_cursors_lose_and_repeat_nothing_when_files_change_between_pages(repo):
    names = [f"pkg/m{number:03}.py" for number in range(130)]
    root = repo(dict.fromkeys(names, "needle\n"))

    async def check():
        async with connected(root) as (client, until):
            assert sorted(await all_pages(client, "find_files", {"query": "", "maxResults": 10})) == names

            async def delete_one_already_sent(paths):
                (root / paths[-1]).unlink()
                await until(lambda logger, data: logger == "fff.watch" and paths[-1] in data["paths"])

            arguments = {"query": "needle", "maxResults": 40}
            assert sorted(await all_pages(client, "grep", arguments, delete_one_already_sent)) == names

    asyncio.run(check())


@pytest.mark.parametrize(("count", "order"), [(400, ["small.txt", "large.txt"]), (200, ["large.txt", "small.txt"])])
def test_a_small_files_match_comes_first_only_among_many_candidates(repo, count, order):
    near_misses = "needl eedle\n" * 8000  # the index cannot rule these out
    decoys = {f"decoy{number}.txt": near_misses for number in range(count)}
    root = repo(decoys | {"large.txt": f"{near_misses}needle\n", "small.txt": "needle\n"})
    for name, seconds in (("large.txt", 2000), ("small.txt", 1000)):  # FFF reads the oldest files last
        os.utime(root / name, (seconds, seconds))

    async def check():
        async with connected(root) as (client, _):
            assert await all_pages(client, "grep", {"query": "needle"}) == order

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
                ("grep", {"query": r"\x00{0}foo("}, "unclosed group"),
                ("grep", {"query": "x" * 4000}, "at most 1000 bytes"),
                ("grep", {"query": "x", "cursor": "999"}, "unknown"),
            ]:
                result = await client.call_tool(tool, arguments | {"maxResults": 20})
                assert result.is_error
                assert cause in result.content[0].text
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool("format_disk", {})
            assert await all_pages(client, "grep", {"query": "fetch"}) == ["web/app.js"]

    asyncio.run(check())


def test_malformed_lines_get_errors_and_the_end_of_input_ends_it(project):
    lines = b'\xff{\n[]\n{"id":1,"method":"nope"}\n{"id":2,"method":"initialize"}\n'
    done = subprocess.run([*SERVER, project], input=lines, capture_output=True, check=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply.get("error", {}).get("code") for reply in replies] == [-32700, -32600, -32601, None]


def test_it_refuses_the_home_directory(home):
    done = subprocess.run([*SERVER, home], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2
    assert "home" in done.stderr
