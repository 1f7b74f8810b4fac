"""Times fff-tui, fzf and skim side by side, through a pseudo-terminal."""

import compileall
import random
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import fff_tui
from benchmarks import queries
from benchmarks.common import APP, milliseconds, parser_for, print_table, servers_of
from benchmarks.queries import Timed
from benchmarks.stopwatch import (
    SIZE,
    cpu_seconds,
    is_complete,
    megabytes,
    pasted,
    processes,
    shows_match,
    shows_row,
    time_command,
    time_until,
    wait_until_idle,
)
from tests.support.terminal import Terminal, key

RIPGREP = "rg --line-number --no-heading --color=always --smart-case"
BARE_TEXTUAL = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self): yield Static("painted")
Bare().run()
"""
PEERS = [name for name in ("fzf", "sk") if shutil.which(name)]
LAUNCHES = 11
AFTER_MISS_SECONDS = 0.6  # long enough for the search for suggestions to have begun
COMMON_NAMES = {
    "kmalloc": "slab.h",
    "inode": "fs.h",
    "list_head": "types.h",
    "page": "mm_types.h",
    "GFP_KERNEL": "gfp_types.h",
}
REST_SECONDS = 9
RESTS = 5
KEY_INTERVAL_SECONDS = 0.08
MEASURES = {
    "text": "Rare identifier in `text` → its row",
    "miss": "The same, straight after a query that found nothing",
    "complete": "Rare identifier → the list is complete",
    "rested": "The same after a rest, when Git must be asked first",
    "symbol": "Name in `symbols` → its definition",
    "common": "The same for five common names",
    "literal": "Regex with a literal part → its row",
    "classes": "Regex with none → its row",
    "files": "File query → its row",
    "down": "Down → preview of the next file",
    "stall": "Slowest echo of a key while typing",
    "paint": "Launch → first paint",
    "launch": "Launch with a query → its row",
    "escape": "Esc → back at the prompt",
    "memory": "Memory, all processes",
    "idle": "CPU while idle",
}


def time_queries(terminal: Terminal, timed: Sequence[Timed], prompt_line: int) -> list[float]:
    seconds = []
    for query, row, _ in timed:
        terminal.press("ctrl+u")
        wait_until_idle(terminal)
        seconds.append(time_until(terminal, shows_row(terminal, row, prompt_line), pasted(query)))
    return seconds


def time_definitions(terminal: Terminal, timed: Sequence[Timed]) -> list[float]:
    seconds = []
    for query, file, _ in timed:
        terminal.press("ctrl+u")
        wait_until_idle(terminal)
        seconds.append(time_until(terminal, lambda file=file: f"{file}:" in terminal.lines[3], pasted(query)))
    return seconds


def time_after_miss(terminal: Terminal, timed: Sequence[Timed]) -> list[float]:
    seconds = []
    for each in timed:
        terminal.send(key("ctrl+u") + pasted(f"zq{each.query}zq"))
        stay(terminal, AFTER_MISS_SECONDS)
        seconds.append(time_until(terminal, shows_match(terminal, each), key("ctrl+u") + pasted(each.query)))
    return seconds


def time_completion(terminal: Terminal, timed: Sequence[Timed], rest: float = 0) -> list[float]:
    seconds = []
    for each in timed:
        terminal.press("ctrl+u")
        wait_until_idle(terminal)
        stay(terminal, rest)
        seconds.append(time_until(terminal, is_complete(terminal, each), pasted(each.query)))
    return seconds


def stay(terminal: Terminal, seconds: float) -> None:
    until = time.perf_counter() + seconds
    while (left := until - time.perf_counter()) > 0:
        terminal.pump(left)


def time_previews(terminal: Terminal) -> list[float]:
    terminal.send(key("ctrl+u") + pasted("*.c kernel/"))
    seconds = []
    for _ in range(40):
        wait_until_idle(terminal)
        title = terminal.lines[2].partition("╮")[2]
        seconds.append(time_until(terminal, lambda old=title: terminal.lines[2].partition("╮")[2] != old, key("down")))
    return seconds


def time_echoes(terminal: Terminal, timed: Sequence[Timed]) -> list[float]:
    """Types at a steady pace, whatever the program is doing."""
    delays = []
    for query, *_ in timed:
        terminal.press("ctrl+u")
        wait_until_idle(terminal)
        sent, chunks = [], []
        for letter in [*query, "", "", "", ""]:
            sent.append(time.perf_counter())
            terminal.send(letter)
            while (left := sent[-1] + KEY_INTERVAL_SECONDS - time.perf_counter()) > 0:
                data = terminal.read(left)
                chunks.append((time.perf_counter(), data))
        echoed = 0
        for arrived, data in chunks:
            terminal.feed(data)
            while echoed < len(query) and f"❯ {query[: echoed + 1]}" in terminal.lines[1]:
                delays.append(arrived - sent[echoed])
                echoed += 1
        assert echoed == len(query), terminal.text
    return delays


def idle_share(terminal: Terminal, seconds: float) -> str:
    wait_until_idle(terminal, 2)
    before, started = cpu_seconds(terminal), time.perf_counter()
    while time.perf_counter() - started < seconds:
        terminal.pump(1)
    return f"{(cpu_seconds(terminal) - before) / (time.perf_counter() - started):.1%}"


def time_escape(terminal: Terminal) -> float:
    started = time.perf_counter()
    terminal.press("esc")
    while terminal.process.poll() is None:
        terminal.read(0.001)
    return time.perf_counter() - started


def measure_app(root: Path, server: str, sets: dict[str, list[Timed]], idle_seconds: float) -> dict[str, str]:
    found = {}
    with Terminal([APP, "--server", server, "--mode", "text", "warm_up"], root, size=SIZE) as terminal:
        terminal.see("connected")
        wait_until_idle(terminal, 2)
        found["text"] = milliseconds(time_queries(terminal, sets["text"], 1))
        found["miss"] = milliseconds(time_after_miss(terminal, sets["miss"]))
        found["complete"] = milliseconds(time_completion(terminal, sets["complete"]))
        found["rested"] = milliseconds(time_completion(terminal, sets["text"][:RESTS], REST_SECONDS))
        echoes = time_echoes(terminal, sets["typed text"])
        terminal.press("ctrl+u", "alt+r")
        for kind in ("literal", "classes"):
            found[kind] = milliseconds(time_queries(terminal, sets[kind], 1))
        terminal.press("ctrl+u", "ctrl+t", "shift+tab")
        found["symbol"] = milliseconds(time_definitions(terminal, sets["symbol"]))
        found["common"] = milliseconds(time_definitions(terminal, [Timed(*pair) for pair in COMMON_NAMES.items()]))
        terminal.press("ctrl+u", "ctrl+t")
        found["files"] = milliseconds(time_queries(terminal, sets["files"], 1))
        echoes += time_echoes(terminal, sets["typed files"])
        found["stall"] = f"{max(echoes) * 1000:.0f} ms of {len(echoes)} keys"
        found["down"] = milliseconds(time_previews(terminal))
        found["memory"] = " + ".join(f"{megabytes([process]):.0f}" for process in processes(terminal)) + " MB"
        found["idle"] = idle_share(terminal, idle_seconds)
    return found


def measure_peer(root: Path, name: str, sets: dict[str, list[Timed]]) -> dict[str, str]:
    found = {}
    for kind in ("text", "literal", "classes"):
        search = f"test -n {{q}} && {RIPGREP} {'-F' * (kind == 'text')} -- {{q}} </dev/null || true"
        recipe = ["--disabled", "--bind", f"change:reload:{search}"] if name == "fzf" else ["-i", "-c", search]
        environment = {"FZF_DEFAULT_COMMAND": "true"}
        with Terminal([name, "--reverse", "--ansi", *recipe], root, environment, SIZE) as terminal:
            wait_until_idle(terminal, 1)
            found[kind] = milliseconds(time_queries(terminal, sets[kind], 0))
            if (name, kind) == ("fzf", "text"):  # skim can drop a paste that comes straight after a key
                found["miss"] = milliseconds(time_after_miss(terminal, sets["miss"]))
                found["symbol"] = milliseconds(time_queries(terminal, sets["symbol"], 0))
    with Terminal(["sh", "-c", f"fd --type f | {name} --reverse"], root, size=SIZE) as terminal:
        wait_until_idle(terminal, 1)
        found["files"] = milliseconds(time_queries(terminal, sets["files"], 0))
        found["memory"] = f"{megabytes(terminal.descendants()):.0f} MB"
    return found


def measure_launches(
    root: Path, servers: dict[str, str], peers: list[str], timed: list[Timed]
) -> dict[str, dict[str, str]]:
    """The programs take turns, so that a busy moment on the machine costs them all alike."""
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)

    def launch(column: str, measure: str, command: list[str], text: str, prompt_line: int) -> None:
        with Terminal(command, root, size=SIZE) as terminal:
            shown = shows_row(terminal, text, prompt_line)
            seconds[column, measure].append(time_until(terminal, shown, since=terminal.started))
            if measure == "launch":
                wait_until_idle(terminal, 0.5)
                seconds[column, "escape"].append(time_escape(terminal))

    for query, row, _ in timed:
        launch("bare Textual", "paint", [sys.executable, "-c", BARE_TEXTUAL], "painted", -1)
        for column, server in servers.items():
            launch(column, "paint", [APP, "--server", server], "❯", -1)
            launch(column, "launch", [APP, "--server", server, query], row, 1)
        for name in peers:
            launch(name, "launch", ["sh", "-c", f"fd --type f | {name} --reverse --query {query}"], row, 0)
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for (column, measure), values in seconds.items():
        columns[column][measure] = milliseconds(values)
    return columns


def main() -> None:
    parser = parser_for(__doc__, queries=30)
    parser.add_argument("--idle-seconds", type=float, default=120)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    arguments = parser.parse_args()
    root, count, chance = arguments.corpus, arguments.queries, random.Random(arguments.seed)
    compileall.compile_dir(Path(fff_tui.__file__).parent, quiet=1)
    names = queries.file_queries(root, chance, count + LAUNCHES + 8)
    sets = {
        "text": queries.content_queries(root, chance, count, str),
        "symbol": queries.content_queries(root, chance, count, str, only_one_file=True),
        "miss": queries.content_queries(root, chance, count, str),
        "complete": queries.content_queries(root, chance, count, str),
        "literal": queries.content_queries(root, chance, count, queries.with_literal_part),
        "classes": queries.content_queries(root, chance, count, queries.with_no_literal),
        "typed text": queries.content_queries(root, chance, 8, str),
        "files": names[:count],
        "typed files": names[-8:],
    }
    servers = servers_of(arguments)
    columns = {name: measure_app(root, server, sets, arguments.idle_seconds) for name, server in servers.items()}
    columns |= {name: measure_peer(root, name, sets) for name in arguments.peers}
    ripgrep = [
        time_command(root, ["rg", "--line-number", "--smart-case", "-F", each.query]) for each in sets["complete"]
    ]
    columns["ripgrep"] = dict.fromkeys(("complete", "rested"), milliseconds(ripgrep))
    for column, found in measure_launches(root, servers, arguments.peers, names[count : count + LAUNCHES]).items():
        columns.setdefault(column, {}).update(found)
    rows = ([title, *(found.get(measure, "") for found in columns.values())] for measure, title in MEASURES.items())
    print_table(["Measure", *columns], rows)


if __name__ == "__main__":
    main()
