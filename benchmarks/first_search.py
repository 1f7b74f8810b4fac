"""Times the first search of a run, on the screen and with --filter, beside fzf, ripgrep and fd."""

import compileall
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import fff_tui
from benchmarks import queries
from benchmarks.common import APP, FZF_WITH_RIPGREP, milliseconds, parser_for, print_table
from benchmarks.queries import Timed
from benchmarks.stopwatch import SIZE, is_complete, shows_match, shows_row, time_command, time_until, wait_until_idle
from fff_tui.engine.grep_process import KEPT_HEAP, grep_arguments
from tests.support.terminal import Terminal

TYPING_STARTS_SECONDS = 0.7
KEY_INTERVAL_SECONDS = 0.09
COMMON_NAME = "probe"  # in Linux
# The floors take the arguments of our own `git grep`.
GREP = f"""
import os, subprocess, sys
os.environ.update(LC_ALL="C", GIT_OPTIONAL_LOCKS="0", **{KEPT_HEAP})
GIT, greps = ["chrt", "--batch", "0", "git"], [["grep", *sys.argv[1:], "--no-null"]] if sys.argv[1:] else []
"""
BARE_TEXTUAL = f"""{GREP}
grep = greps and subprocess.Popen(["nice", *GIT, *greps[0]], stdout=subprocess.PIPE, text=True)
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self): yield Static("painted")
    def on_ready(self): grep and self.run_worker(self.show, thread=True)
    def show(self):
        found = ""
        for line in grep.stdout: self.call_from_thread(self.query_one(Static).update, found := found + line)
Bare().run()
"""
BARE_GIT = f"""{GREP}
others = ["status", "-z", "-uall"] if greps else ["ls-files", "-z", "--others", "--exclude-standard"]
commands = [["ls-files", "-z"], others, *greps]
for git in [subprocess.Popen([*GIT, *each], stdout=subprocess.DEVNULL) for each in commands]: git.wait()
"""
MEASURES = {
    "paint": "Launch → first paint",
    "launch": "Launch with a file query → its row",
    "escape": "Esc → back at the prompt",
    "row": "Launch with a text query → its row",
    "complete": "The same → the list is complete",
    "typed": "Typed from 0.7 s after launch: last key → its row",
    "text": "`--mode text --filter`",
    "file": "`--filter` for a file",
}


def time_launch(root: Path, command: list[str], condition: Callable[[Terminal], Callable[[], bool]]) -> float:
    with Terminal(command, root, size=SIZE) as terminal:
        return time_until(terminal, condition(terminal), since=terminal.started)


def time_typing(root: Path, command: list[str], timed: Timed) -> float:
    with Terminal(command, root, size=SIZE) as terminal:
        output, due = b"", terminal.started + TYPING_STARTS_SECONDS
        for letter in timed.query:
            while (left := due - time.perf_counter()) > 0:
                output += terminal.read(left)
            terminal.send(letter)
            sent, due = time.perf_counter(), due + KEY_INTERVAL_SECONDS
        return time_until(terminal, shows_match(terminal, timed), since=sent, earlier=output)


def time_file_launch(root: Path, command: list[str], timed: Timed, prompt_line: int) -> dict[str, float]:
    with Terminal(command, root, size=SIZE) as terminal:
        launch = time_until(terminal, shows_row(terminal, timed.row, prompt_line), since=terminal.started)
        wait_until_idle(terminal, 0.2)
        started = time.perf_counter()
        terminal.press("esc")
        while terminal.process.poll() is None:
            terminal.read(0.001)
        return {"launch": launch, "escape": time.perf_counter() - started}


def time_first_definition(root: Path) -> float:
    started = time.perf_counter()
    command = [APP, "--mode", "symbols", "--filter", COMMON_NAME]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as script:
        assert script.stdout.readline()
        seconds = time.perf_counter() - started
        script.terminate()
    return seconds


def measure_app(root: Path, text: Timed, file: Timed) -> dict[str, float]:
    as_text = [APP, "--mode", "text"]
    return time_file_launch(root, [APP, file.query], file, 1) | {
        "paint": time_launch(root, [APP], lambda terminal: shows_row(terminal, "❯", -1)),
        "row": time_launch(root, [*as_text, text.query], lambda terminal: shows_match(terminal, text)),
        "complete": time_launch(root, [*as_text, text.query], lambda terminal: is_complete(terminal, text)),
        "typed": time_typing(root, as_text, text),
        "text": time_command(root, [*as_text, "--filter", text.query]),
        "file": time_command(root, [APP, "--filter", file.query]),
    }


def measure_peers(root: Path, text: Timed, file: Timed) -> dict[str, float]:
    ripgrep = time_command(root, ["rg", "--line-number", "--smart-case", "-F", text.query])
    return time_file_launch(root, ["sh", "-c", f"fd --type f | fzf --reverse --query {file.query}"], file, 0) | {
        "row": time_launch(root, [*FZF_WITH_RIPGREP, "--query", text.query], lambda screen: shows_match(screen, text)),
        "complete": ripgrep,
        "typed": time_typing(root, FZF_WITH_RIPGREP, text),
        "text": ripgrep,
        "file": time_command(root, ["sh", "-c", f"fd --type f | fzf -f {file.query}"]),
    }


def measure_floors(root: Path, text: Timed, _: Timed) -> dict[str, float]:
    textual, git = [sys.executable, "-c", BARE_TEXTUAL], [sys.executable, "-c", BARE_GIT]
    grep = grep_arguments((text.query,), ignores_case=True)
    return {
        "paint": time_launch(root, textual, lambda terminal: shows_row(terminal, "painted", -1)),
        "row": time_launch(root, [*textual, *grep], lambda terminal: shows_row(terminal, text.row, -1)),
        "text": time_command(root, [*git, *grep]),
        "file": time_command(root, git),
    }


def main() -> None:
    arguments = parser_for(__doc__, queries=30).parse_args()
    root, count, chance = arguments.corpus, arguments.queries, random.Random(arguments.seed)
    os.environ["FFF_TUI_SERVER"] = arguments.official or "bundled"
    compileall.compile_dir(Path(fff_tui.__file__).parent, quiet=1)
    texts, files = queries.content_queries(root, chance, count, str), queries.file_queries(root, chance, count)
    columns = {"fff-tui": measure_app, "fzf, rg, fd": measure_peers, "floor": measure_floors}
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for text, file in zip(texts, files, strict=True):  # the programs take turns, so a busy moment costs them all alike
        for column, measure_all in columns.items():
            for measure, value in measure_all(root, text, file).items():
                seconds[column][measure].append(value)
    rows = [
        [title, *(milliseconds(values[measure]) if measure in values else "" for values in seconds.values())]
        for measure, title in MEASURES.items()
    ]
    if any(path.startswith("drivers/") for path in queries.tracked_files(root)):
        first_rows = milliseconds([time_first_definition(root) for _ in range(5)])
        rows.append([f"`--mode symbols --filter {COMMON_NAME}` → the first row, 5 runs", first_rows, "", ""])
    print_table(["Measure", *seconds], rows)


if __name__ == "__main__":
    main()
