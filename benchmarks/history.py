"""Measures the commits mode: its first rows, queries, the longest stall of the event loop, and memory.

Name a repository, or a number of commits to generate.
"""

import argparse
import asyncio
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import psutil

from benchmarks.common import print_table
from fff_tui.model.history import History
from fff_tui.query.options import Mode, Options, Request
from fff_tui.repo.root import find_root
from fff_tui.runtime import delays
from fff_tui.runtime.clock import Clock
from fff_tui.runtime.locations import history_file
from fff_tui.runtime.tasks import Tasks
from fff_tui.sources import driver
from fff_tui.sources.listing import SearchContext
from fff_tui.sources.project import Project

QUERIES = ["", "fix", "fix parser", "parser", "pasrer", "no-such-word", "zürich", "code:value 77"]
COMMON_WORDS = ["the", "fix", "add", "test", "remove", "cache", "parser", "update"]
VOCABULARY = 30_000
FILES = 50
TICK_SECONDS = 0.001


def commits_to_import(count: int) -> Iterator[bytes]:
    """Messages of about 300 bytes, whose words are as unevenly common as in prose."""
    chance = random.Random(1)
    words = COMMON_WORDS + [
        "".join(chance.choices("etaoinshrdlucmp", k=chance.randint(3, 9))) for _ in range(VOCABULARY)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        subject, body = (" ".join(chance.choices(words, cum_weights=weights, k=size)) for size in (7, 40))
        message, content = f"{subject}\n\n{body}\n", f"value {number}\n"
        author = f"Author {number % 300} <a@example.invalid> {10**9 + number * 999} +0000"
        yield (
            f"commit refs/heads/main\ncommitter {author}\n"
            f"data {len(message)}\n{message}M 100644 inline {number % FILES}.txt\ndata {len(content)}\n{content}"
        ).encode()


def generate(root: Path, count: int) -> None:
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.writelines(commits_to_import(count))
    subprocess.run(["git", "-C", root, "reset", "--quiet", "--hard"], check=True)


async def measure(project: Project, text: str) -> list[object]:
    """A stall is in processor time, so that other programs do not add to it."""
    stall, first, started, used = 0.0, 0.0, time.perf_counter(), time.process_time()

    async def watch_loop() -> None:
        nonlocal stall
        while True:
            before = time.thread_time()
            await asyncio.sleep(TICK_SECONDS)
            stall = max(stall, time.thread_time() - before)

    watching = asyncio.create_task(watch_loop())
    search = await driver.begin(SearchContext(project, Request(text, Options(Mode.COMMITS))))
    async for listing in driver.listings(search, delays.REORDER):
        first = first or (time.perf_counter() - started if listing.keys else 0)
    watching.cancel()
    spans = (first, time.perf_counter() - started, time.process_time() - used, stall)
    times = [f"{seconds * 1000:,.0f} ms" for seconds in spans]
    return [text or "(empty)", f"{listing.total:,}", *times, f"{psutil.Process().memory_info().rss / 2**20:.0f} MiB"]


async def measure_all(root: Path, queries: list[str]) -> None:
    project = Project(
        find_root(root, any_dir=False),
        "bundled",
        Tasks(),
        Clock(),
        lambda: None,
        History(history_file(), recording=False),
    )
    await project.workspace.whole()
    print(f"Memory before: {psutil.Process().memory_info().rss / 2**20:.0f} MiB\n")
    rows = [await measure(project, text) for text in queries]
    print_table(["Query", "Commits", "First rows", "Complete", "Processor time", "Longest stall", "Memory"], rows)
    await project.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", help="a Git repository, or a number such as 50000")
    parser.add_argument("queries", nargs="*", default=QUERIES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fff-tui-benchmark-") as folder:
        is_generated = arguments.history.isdecimal()
        if is_generated:
            generate(Path(folder), int(arguments.history))
        asyncio.run(measure_all(Path(folder if is_generated else arguments.history), arguments.queries))


if __name__ == "__main__":
    main()
